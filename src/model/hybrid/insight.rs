//! The model laid open: a reader's profile, and one score taken apart.

use super::interests::{self, Kinship};
use super::lens::Merit;
use super::ranking::{BELONGS, Lift, Outlook};
use super::{Hybrid, Interest, reasons, rocchio};
use crate::Result;
use crate::catalogue::{Catalogue, Field};
use crate::ids::{DocumentId, ReaderId};
use crate::math::{self, Scratch};

const TERMS: usize = 12;

/// One document's score for one reader, in its parts.
pub struct Breakdown {
    pub merit: Merit,
    /// The part of `merit.text` that comes from sentence embeddings.
    pub meaning: f32,
    pub lift: Lift,
    /// The text dimensions that add most to the score, and what they add.
    pub terms: Vec<(u32, f32)>,
    /// The author dimensions that the reader likes.
    pub authors: Vec<(u32, f32)>,
    pub voters: usize,
    pub kinship: Kinship,
    /// Whether it describes a declared interest, and so is never listed.
    pub seed: bool,
}

impl Hybrid<'_> {
    /// The reader's declared interests, then the found ones, then the likes that are in none.
    pub fn interests(&self, reader: Option<ReaderId>) -> Result<Vec<Interest>> {
        let (profile, wishes) = self.outline(reader)?;
        Ok(interests::with_found(wishes.interests, &profile))
    }

    pub fn breakdown(&self, reader: Option<ReaderId>, document: DocumentId) -> Result<Breakdown> {
        let outlook = Outlook::new(self, reader, None)?;
        let kinship = outlook.kinships(&[document])[0];
        // The whole profile knows nothing of a declared interest, which scores its own matches.
        let declared =
            outlook.interests.get(kinship.interest).is_some_and(|i| i.declared.is_some());
        let lens =
            outlook.lens((declared && kinship.closeness >= BELONGS).then_some(kinship.interest));
        let content = lens.content(&outlook, document);
        let mut terms = reasons::parts(&outlook, lens, Field::Text, document, TERMS);
        let worth = |part| lens.merit(&outlook, document, part).text;
        terms.iter_mut().for_each(|term| term.1 = worth(lens.join(document, term.1).words));
        Ok(Breakdown {
            merit: lens.merit(&outlook, document, content),
            meaning: worth(lens.join(document, 0.0).meaning),
            lift: outlook.lift(document),
            terms,
            authors: reasons::parts(&outlook, lens, Field::Authors, document, TERMS),
            voters: outlook.votes.heads(document),
            kinship,
            seed: outlook
                .interests
                .iter()
                .any(|i| i.declared.is_some() && i.examples.contains(&document)),
        })
    }
}

/// The terms of a Rocchio profile of `likes` papers as a list weighs them, heaviest first.
pub fn weighted_terms(
    profile: &[(u32, f32)],
    likes: f32,
    catalogue: &Catalogue,
) -> Vec<(u32, f32)> {
    let sum = Scratch::of(catalogue.width(Field::Text), profile.iter().copied());
    let terms = rocchio::query(&sum, 0.0, likes, catalogue);
    math::top(terms, usize::MAX, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)))
}
