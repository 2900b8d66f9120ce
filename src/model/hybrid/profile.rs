//! What one reader's ratings teach: a pure function of their shelf and the frozen statistics.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::interests::{self, Interest};
use super::leaning::Leaning;
use super::{Fame, Taste, rocchio};
use crate::Criterion;
use crate::catalogue::{Catalogue, Facts, Field};
use crate::ids::DocumentId;
use crate::math::{self, Scratch};
use crate::model::Rated;

const AUTHORS: usize = 256;
const DISLIKES_KEPT: usize = 200;

/// A reader's profiles of text, authors and dates, and their interests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The Rocchio profile, by text dimension. Empty until something is liked.
    pub terms: Vec<(u32, f32)>,
    /// How many papers it is the mean of.
    pub likes: u32,
    /// By author dimension: how much of the liked papers they wrote, less the disliked.
    pub authors: Vec<(u32, f32)>,
    pub recency: Leaning,
    /// Examples of the liked papers, in groups.
    pub interests: Vec<Interest>,
    /// Examples of the disliked papers.
    pub disliked: Vec<DocumentId>,
    /// Everything rated or marked, in the order of the ids.
    pub known: Vec<DocumentId>,
}

/// All that is stored for one reader but their neighbour list.
#[derive(Clone, Debug, PartialEq)]
pub struct Learned {
    pub profile: Profile,
    pub taste: Taste,
}

impl Learned {
    pub fn from_shelf(shelf: &[Rated], catalogue: &Catalogue, fame: &Fame) -> Self {
        // Sums run in the order of the ties, which does not depend on ids or on the order of edits.
        let teaching = shelf.iter().filter(|rated| rated.rating.retired.is_none());
        let mut ordered: Vec<_> =
            teaching.clone().map(|r| (r, catalogue.facts(r.document))).collect();
        ordered.sort_unstable_by_key(|(rated, facts)| (facts.tie, rated.document));
        let texts = catalogue.vectors(Field::Text, ordered.iter().map(|(rated, _)| rated.document));
        let on_topic = |wanted: fn(f64) -> bool| -> Vec<&Rated> {
            let written = ordered.iter().zip(&texts).filter(|(_, text)| !text.is_empty());
            written
                .map(|((rated, _), _)| *rated)
                .filter(|rated| rated.rating.stars(Criterion::Topic).is_some_and(wanted))
                .collect()
        };
        let mut disliked: Vec<_> =
            on_topic(|stars| stars <= 2.0).iter().map(|r| r.document).collect();
        let mut liked = on_topic(|stars| stars >= 4.0);
        if liked.is_empty() {
            liked = on_topic(|stars| stars > 2.0);
        }
        // A paper that everyone likes says less about this reader's subject.
        let weighted: Vec<_> =
            liked.iter().map(|r| (r.document, fame.get(r.document).rarity)).collect();
        let mut centre = Scratch::new(catalogue.width(Field::Text));
        rocchio::add_mean(&mut centre, &weighted, 1.0, catalogue);
        let likes = teaching.filter(|rated| rated.rating.is_like()).map(|rated| rated.document);
        let taste = Taste::new(&centre, likes, catalogue, fame);
        let terms = rocchio::contrast(centre, liked.len() as f32, &disliked, catalogue);
        disliked.truncate(DISLIKES_KEPT);
        let profile = Profile {
            terms,
            likes: liked.len() as u32,
            authors: authors(&ordered, catalogue),
            recency: recency(&ordered),
            interests: interests::find(&liked, catalogue),
            disliked,
            known: shelf.iter().map(|rated| rated.document).collect(),
        };
        Self { profile, taste }
    }
}

/// An author score counts three times as much as an overall score that stands in for one.
fn authors(shelf: &[(&Rated, Facts)], catalogue: &Catalogue) -> Vec<(u32, f32)> {
    let bylines = catalogue.vectors(Field::Authors, shelf.iter().map(|(rated, _)| rated.document));
    let mut sums = FxHashMap::<u32, f32>::default();
    sums.reserve(bylines.iter().map(|byline| byline.entries.len()).sum());
    for ((Rated { rating, .. }, _), byline) in shelf.iter().zip(bylines) {
        let stars = rating.stars(Criterion::Author).unwrap_or(3.0) as f32;
        let meant = if rating.scores.get(Criterion::Author).is_some() { 3.0 } else { 1.0 };
        for (author, part) in byline.iter().filter(|_| (stars - 3.0).abs() >= 1.0) {
            *sums.entry(author).or_default() += part * meant * (stars - 3.0) / 2.0;
        }
    }
    let mut strongest = math::strongest(sums.into_iter(), AUTHORS);
    strongest.sort_unstable_by_key(|author| author.0);
    strongest
}

fn recency(shelf: &[(&Rated, Facts)]) -> Leaning {
    let scored = shelf.iter().filter_map(|(rated, facts)| {
        Some((facts.years()?, rated.rating.scores.get(Criterion::Recency)?))
    });
    Leaning::of(&scored.collect::<Vec<_>>())
}
