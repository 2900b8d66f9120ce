//! Showing a reader their profile, and why a document scores as it does.

use serde::Serialize;

use super::find::Finder;
use super::{Library, View};
use crate::catalogue::{Field, author_hash};
use crate::ids::DocumentId;
use crate::model::Community;
use crate::model::hybrid::{self, Interest};
use crate::recommend::reason::{Wording, uncapitalised};
use crate::{Criterion, Rating, Record, Result, math};

const TERMS: usize = 24;
const AVOIDED: usize = 8;
const AUTHORS: usize = 12;
const EXAMPLES: usize = 2;

/// What docrec has learned of a reader, and what they have told it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ReaderProfile {
    /// Their name.
    pub reader: String,
    /// How many liked papers the profile rests on.
    pub likes: usize,
    /// How many papers belong to retired interests.
    pub retired: usize,
    /// Their interests: the declared ones, then the found ones by weight.
    pub interests: Vec<InterestSummary>,
    /// The words that count most for a paper.
    pub terms: Vec<Weighted>,
    /// The words of disliked papers that count most against one.
    pub avoided: Vec<Weighted>,
    /// The authors who count most, for or against.
    pub authors: Vec<Weighted>,
    /// How they have used each criterion that they have given.
    pub criteria: Vec<CriterionUse>,
    /// What they have boosted.
    pub boosted: Vec<String>,
    /// What they have muted.
    pub muted: Vec<String>,
}

/// One of a reader's subjects.
#[derive(Clone, Debug, Serialize)]
pub struct InterestSummary {
    /// From 1. It names the interest until the next rating.
    pub number: usize,
    /// The name that the reader gave it, or its strongest words.
    pub name: String,
    /// Whether the reader declared it.
    pub declared: bool,
    /// About how many papers it rests on.
    pub papers: usize,
    /// Its part of the interests' claims on a list, by its size and by recent activity.
    pub weight: f32,
    /// The titles of some of its papers.
    pub examples: Vec<String>,
}

/// A word or an author, and how much it counts.
#[derive(Clone, Debug, Serialize)]
pub struct Weighted {
    /// As a paper spells it.
    pub name: String,
    /// Negative if it counts against a paper.
    pub weight: f32,
}

/// A reader's scores on one criterion.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CriterionUse {
    /// The criterion.
    pub criterion: Criterion,
    /// How many they have given.
    pub scores: usize,
    /// Their mean.
    pub mean: f32,
}

/// One document's score under the default model. The five parts add up to it.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// The document.
    pub document: Record,
    /// Its score.
    pub score: f32,
    /// From its text's match with the profile.
    pub text: f32,
    /// The part of `text` that comes from sentence embeddings and not from words.
    pub meaning: f32,
    /// From similar readers' likes. A paper that nobody has rated gets what such a match usually does.
    pub readers: f32,
    /// From what the reader thinks of its authors.
    pub authors: f32,
    /// From the reader's recency scores.
    pub date: f32,
    /// From a boosted word, author or venue.
    pub boost: f32,
    /// The words that add most to `text`.
    pub terms: Vec<Weighted>,
    /// Its authors whose work the reader liked.
    pub liked_authors: Vec<Weighted>,
    /// How many similar readers liked it; 0 if that is too few to tell discreetly.
    pub voters: usize,
    /// The interest of which it is a good match.
    pub interest: Option<String>,
    /// The liked paper that it is most like, and their cosine.
    pub nearest: Option<Weighted>,
    /// The reader's own rating, which keeps it off their lists.
    pub rating: Option<Rating>,
    /// Whether a muted word, author or venue keeps it off their lists.
    pub muted: bool,
    /// Whether it describes one of their declared interests, which keeps it off their lists too.
    pub describes_interest: bool,
}

impl Library {
    /// The reader's interests, words, authors and criteria.
    pub fn profile(&self, reader: &str) -> Result<ReaderProfile> {
        self.read(|view| {
            let mut shown = ReaderProfile { reader: reader.into(), ..ReaderProfile::default() };
            let Some(reader) = view.store.reader(reader)? else { return Ok(shown) };
            let (profile, shelf) =
                (view.profile(reader)?.unwrap_or_default(), view.store.shelf(reader)?);
            let terms =
                hybrid::weighted_terms(&profile.terms, profile.likes as f32, view.catalogue);
            let (wanted, avoided) = terms.split_at(terms.partition_point(|term| term.1 > 0.0));
            let by_size = |a: &(u32, f32), b: &(u32, f32)| {
                b.1.abs().total_cmp(&a.1.abs()).then(a.0.cmp(&b.0))
            };
            shown.likes = profile.likes as usize;
            shown.retired = shelf.iter().filter(|rated| rated.rating.retired.is_some()).count();
            shown.interests =
                view.summaries(&view.hybrid().interests(Some(reader))?, shown.likes)?;
            shown.terms =
                view.named(Field::Text, wanted.iter().copied().take(TERMS), &profile.known)?;
            shown.avoided = view.named(
                Field::Text,
                avoided.iter().rev().copied().take(AVOIDED),
                &profile.disliked,
            )?;
            shown.authors = view.named(
                Field::Authors,
                math::top(profile.authors.clone(), AUTHORS, by_size),
                &profile.known,
            )?;
            for criterion in Criterion::ALL {
                let given = shelf
                    .iter()
                    .filter_map(|rated| Some(rated.rating.scores.get(criterion)?.get() as f32));
                let (scores, (mean, _)) = (given.clone().count(), math::spread(given));
                shown.criteria.extend((scores > 0).then_some(CriterionUse {
                    criterion,
                    scores,
                    mean,
                }));
            }
            for (subject, boosted) in view.store.steering(reader)? {
                if boosted { &mut shown.boosted } else { &mut shown.muted }.push(subject);
            }
            Ok(shown)
        })
    }

    /// Takes any document's score apart. With `discreet`, other readers count only from three up.
    pub fn why(&self, reader: &str, document: &str, discreet: bool) -> Result<Explanation> {
        self.read(|view| {
            let (reader, id) =
                (view.store.reader(reader)?, Finder::new(view.store).find(document)?.document);
            let (parts, interests) =
                (view.hybrid().breakdown(reader, id)?, view.hybrid().interests(reader)?);
            let kinship = parts.kinship;
            let interest = interests
                .get(kinship.interest)
                .filter(|i| i.claim > 0.0 && kinship.closeness >= 1.0);
            let titled = |(other, weight)| {
                view.record(other).map(|r| Weighted { name: r.short_title(100).into(), weight })
            };
            let (mut rating, mut muted) = (None, false);
            if let Some(reader) = reader {
                rating = view.store.rating(reader, id)?;
                muted = view.steered(reader, false)?.favour(id, view.catalogue);
            }
            // One or two colleagues' likes are left out: any part that held them would give them away.
            let hidden = discreet && parts.voters < crate::recommend::reason::CROWD;
            let readers = if hidden { 0.0 } else { parts.merit.votes + parts.merit.credit };
            let (text, size) = (parts.merit.text, (parts.merit.text + readers).abs());
            Ok(Explanation {
                document: view.record(id)?,
                score: parts.lift.raise(text + readers),
                text,
                meaning: parts.meaning,
                readers,
                authors: size * parts.lift.authors,
                date: size * parts.lift.date,
                boost: size * parts.lift.boost,
                terms: view.named(Field::Text, parts.terms, &[id])?,
                liked_authors: view.named(Field::Authors, parts.authors, &[id])?,
                voters: if hidden { 0 } else { parts.voters },
                interest: interest.map(|interest| view.interest_name(interest)).transpose()?,
                nearest: kinship
                    .nearest
                    .filter(|nearest| nearest.0 != id)
                    .map(titled)
                    .transpose()?,
                rating,
                muted,
                describes_interest: parts.seed,
            })
        })
    }
}

impl View<'_> {
    fn summaries(&self, interests: &[Interest], likes: usize) -> Result<Vec<InterestSummary>> {
        let claims: f32 = interests.iter().map(|interest| interest.claim).sum();
        let summary = |(number, interest): (usize, &Interest)| {
            let titles = interest
                .examples
                .iter()
                .take(EXAMPLES)
                .map(|&id| Ok(self.record(id)?.short_title(100).into()));
            Ok(InterestSummary {
                number,
                name: self.interest_name(interest)?,
                declared: interest.declared.is_some(),
                papers: interest
                    .examples
                    .len()
                    .max((interest.share * likes as f32).round() as usize),
                weight: interest.claim / claims,
                examples: titles.collect::<Result<_>>()?,
            })
        };
        (1..).zip(interests.iter().filter(|interest| interest.claim > 0.0)).map(summary).collect()
    }

    /// Spells each dimension as the one of `documents` that makes most of it does. A dimension
    /// that none of them has is left out.
    pub(super) fn named(
        &self,
        field: Field,
        weights: impl IntoIterator<Item = (u32, f32)>,
        documents: &[DocumentId],
    ) -> Result<Vec<Weighted>> {
        let weights: Vec<_> = weights.into_iter().collect();
        let places = math::Scratch::of(
            self.catalogue.width(field),
            weights.iter().enumerate().map(|(at, w)| (w.0, at as f32 + 1.0)),
        );
        let mut spellers = vec![(0.0, None); weights.len() + 1];
        for &document in documents {
            for (dimension, weight) in self.catalogue.vector(field, document).iter() {
                let speller = &mut spellers[places.get(dimension) as usize];
                *speller = if weight > speller.0 { (weight, Some(document)) } else { *speller };
            }
        }
        let (mut named, mut wording) =
            (Vec::new(), Wording::new(self.catalogue, self.upkeep.analyzer, false));
        for ((dimension, weight), (_, speller)) in weights.into_iter().zip(&spellers[1..]) {
            let Some(document) = *speller else { continue };
            let record = self.record(document)?;
            let name = if field == Field::Authors {
                record
                    .authors
                    .into_iter()
                    .find(|name| self.catalogue.dimension(field, author_hash(name)) == dimension)
            } else {
                wording.learn(document, record);
                wording.words(document, &[dimension]).pop().map(uncapitalised)
            };
            named.extend(name.map(|name| Weighted { name, weight }));
        }
        Ok(named)
    }
}
