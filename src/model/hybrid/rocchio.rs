//! The Rocchio profile: what the liked text has more of than the disliked text and the library.

use crate::catalogue::{Catalogue, Field};
use crate::ids::DocumentId;
use crate::math::{self, Scratch};

const TERMS: usize = 512;
/// With this many dislikes, they count as much as the library's mean.
const DISLIKES_TRUSTED: f32 = 20.0;
/// How fast common terms lose their weight as likes add up.
const DISCOUNT: f32 = 5.0;
/// Flattens the weights, so that no single term decides.
const POWER: f32 = 0.7;

/// Adds `factor` × the weighted mean of the documents' text vectors.
pub fn add_mean(
    sum: &mut Scratch,
    documents: &[(DocumentId, f32)],
    factor: f32,
    catalogue: &Catalogue,
) {
    let total: f32 = documents.iter().map(|document| document.1).sum();
    let vectors = catalogue.vectors(Field::Text, documents.iter().map(|document| document.0));
    for (vector, (_, weight)) in vectors.into_iter().zip(documents) {
        sum.add_scaled(vector, factor * weight / total);
    }
}

/// How much of the contrast is with the dislikes, and not with the library's mean.
pub fn trust(dislikes: usize) -> f32 {
    dislikes as f32 / (dislikes as f32 + DISLIKES_TRUSTED)
}

/// The strongest terms of `liked` − (f × mean disliked + (1 − f) × library mean), where
/// f = dislikes / (dislikes + 20). None if nothing is liked.
pub fn contrast(
    mut liked: Scratch,
    likes: f32,
    disliked: &[DocumentId],
    catalogue: &Catalogue,
) -> Vec<(u32, f32)> {
    if liked.iter().len() == 0 {
        return Vec::new();
    }
    let trust = trust(disliked.len());
    add_mean(
        &mut liked,
        &disliked.iter().map(|&d| (d, 1.0)).collect::<Vec<_>>(),
        -trust,
        catalogue,
    );
    // Of the terms that the reader has not met, only the commonest can be among the strongest.
    liked.add((0..TERMS as u32 / 2).map(|dimension| (dimension, 0.0)));
    let mut terms = strongest(&liked, 1.0 - trust, likes, catalogue);
    let (usage, away) = (catalogue.usage(), (1.0 - trust) * foreign(likes, catalogue));
    for (dimension, weight) in &mut terms {
        *weight = liked.get(*dimension) - away * usage[*dimension as usize].mean;
    }
    terms
}

/// The query for `sum` − `away` × the library's mean, at length 1.
pub fn query(sum: &Scratch, away: f32, likes: f32, catalogue: &Catalogue) -> Vec<(u32, f32)> {
    let mut terms = strongest(sum, away, likes, catalogue);
    let power = 1.0 - (1.0 - POWER) * tempered(likes, catalogue);
    terms.iter_mut().for_each(|(_, weight)| *weight = weight.abs().powf(power).copysign(*weight));
    math::normalise(&mut terms);
    terms
}

/// The share of the library that the reader likes. The library's statistics are there to tell their
/// subject from others, which they do less and less as they come from the reader's own papers.
fn own(likes: f32, catalogue: &Catalogue) -> f32 {
    (likes / catalogue.fitted().max(1) as f32).min(1.0)
}

/// How much of the library's mean is subtracted: all of it, until that would leave nothing.
fn foreign(likes: f32, catalogue: &Catalogue) -> f32 {
    1.0 - own(likes, catalogue).powi(8)
}

/// How far weights are discounted and flattened: not at all once half of the library is liked.
fn tempered(likes: f32, catalogue: &Catalogue) -> f32 {
    (1.0 - 2.0 * own(likes, catalogue)).max(0.0)
}

/// Each weight is divided by √(1 + 5 × likes × the term's energy). With many likes, that is much of
/// what a trained classifier does to terms that every document has.
fn strongest(sum: &Scratch, away: f32, likes: f32, catalogue: &Catalogue) -> Vec<(u32, f32)> {
    let (usage, away) = (catalogue.usage(), away * foreign(likes, catalogue));
    // Above zero, so that a term of one document, whose energy is infinite, still gets no weight.
    let discount = DISCOUNT * likes * tempered(likes, catalogue).powi(2) + f32::EPSILON;
    let discounted = sum.iter().map(|(dimension, weight)| {
        let usage = usage[dimension as usize];
        (dimension, (weight - away * usage.mean) / (1.0 + discount * usage.energy).sqrt())
    });
    let mut terms = math::strongest(discounted, TERMS);
    terms.retain(|term| term.1 != 0.0);
    terms
}
