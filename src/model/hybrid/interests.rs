//! A reader's separate subjects, found by grouping the papers that they like.
//!
//! One profile is an average, in which a small or a new subject drowns. So each group has a claim
//! on the list, by its size and by the reader's latest ratings.

use std::cmp::Reverse;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::Profile;
use crate::catalogue::{Catalogue, Field};
use crate::ids::DocumentId;
use crate::math::{self, Packed, Scratch, Vector};
use crate::model::{NOTABLE, Rated};

/// The latest likes are all examples, and the others are sampled.
const LATEST: usize = 64;
const SAMPLED: usize = 136;
/// Groups join while their papers' mean cosine exceeds that of strangers by this much.
const KINSHIP: f32 = 0.008;
/// Added to that excess by two papers' first categories, which decide where words hardly can.
const SAME_CATEGORY: f32 = 0.003;
const OTHER_CATEGORY: f32 = -0.012;
const MOST: usize = 8;
/// A like counts half as much towards recent activity after this many later ones.
const HALF_LIFE: f32 = 15.0;
/// A paper is compared with this many of an interest's nearest examples.
const NEAREST: usize = 3;
/// The range of the likeness that a good match needs.
const BAR: (f32, f32) = (0.12, 0.18);

/// A group of liked papers, or a subject that the reader has declared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interest {
    pub examples: Vec<DocumentId>,
    /// The share of the reader's likes that the examples stand for.
    pub share: f32,
    /// The share of a list that it is owed.
    pub claim: f32,
    /// How like its nearest examples a good match is.
    pub bar: f32,
    /// Whether these are the likes that belong to no group.
    pub mixed: bool,
    /// The name and the sentence of a declared interest.
    #[serde(skip)]
    pub declared: Option<(String, Packed)>,
}

impl Interest {
    /// An interest that the reader has named, and described by papers or by a sentence.
    pub fn declare(
        name: String,
        mut examples: Vec<DocumentId>,
        sentence: Packed,
        catalogue: &Catalogue,
    ) -> Self {
        examples.retain(|&document| !catalogue.vector(Field::Text, document).is_empty());
        examples.sort_unstable_by_key(|&document| catalogue.facts(document).tie);
        examples.truncate(LATEST + SAMPLED);
        Self {
            examples,
            share: 0.0,
            claim: 0.0,
            bar: BAR.0,
            mixed: false,
            declared: Some((name, sentence)),
        }
    }

    /// Its own Rocchio profile, and how many likes that stands on.
    pub fn rocchio(
        &self,
        disliked: &[DocumentId],
        catalogue: &Catalogue,
    ) -> (Vec<(u32, f32)>, f32) {
        let vectors = self.vectors(catalogue);
        let likes = vectors.len().max(1) as f32;
        let mut mean = Scratch::new(catalogue.width(Field::Text));
        vectors.into_iter().for_each(|vector| mean.add_scaled(vector, 1.0 / likes));
        (super::rocchio::contrast(mean, likes, disliked, catalogue), likes)
    }

    /// The vectors of the examples, then of the sentence.
    pub fn vectors<'a>(&'a self, catalogue: &'a Catalogue) -> Vec<Vector<'a>> {
        let sentence =
            self.declared.iter().map(|(_, sentence)| sentence.view()).filter(|v| !v.is_empty());
        let mut vectors = catalogue.vectors(Field::Text, self.examples.iter().copied());
        vectors.extend(sentence);
        vectors
    }
}

/// The `declared` interests with their claims, then those found in the reader's likes.
pub fn with_found(mut declared: Vec<Interest>, profile: &Profile) -> Vec<Interest> {
    let claim = 1.0 / (declared.len() + 2 * usize::from(profile.likes > 0)) as f32;
    declared.iter_mut().for_each(|interest| interest.claim = claim);
    declared.extend(profile.interests.iter().cloned());
    declared
}

/// Where a document stands among a reader's interests.
#[derive(Clone, Copy, Debug, Default)]
pub struct Kinship {
    /// The interest that it is most like.
    pub interest: usize,
    /// 1 or more for a good match of that interest.
    pub closeness: f32,
    /// The nearest example of all, and its cosine.
    pub nearest: Option<(DocumentId, f32)>,
}

/// The kinship of each of `documents`.
pub fn kinships(
    interests: &[Interest],
    documents: &[DocumentId],
    catalogue: &Catalogue,
) -> Vec<Kinship> {
    let rows = catalogue.vectors(Field::Text, documents.iter().copied());
    let columns: Vec<_> = interests.iter().map(|interest| interest.vectors(catalogue)).collect();
    let cosines = math::cosines(&rows, &columns.concat(), catalogue.width(Field::Text));
    let (mut kinships, mut start) = (vec![Kinship::default(); documents.len()], 0);
    for (at, interest) in interests.iter().enumerate() {
        let own = start..start + columns[at].len();
        for (row, kinship) in kinships.iter_mut().enumerate() {
            let cosines = own.clone().map(|column| cosines[(row, column)]);
            // Of one or two stray likes, the nearest decides.
            let grouped = interest.claim > 0.0 || interest.declared.is_some();
            let closeness =
                likeness(cosines.clone(), if grouped { NEAREST } else { 1 }) / interest.bar;
            if closeness > kinship.closeness {
                (kinship.interest, kinship.closeness) = (at, closeness);
            }
            for (&example, cosine) in interest.examples.iter().zip(cosines) {
                if cosine > kinship.nearest.map_or(0.0, |nearest| nearest.1) {
                    kinship.nearest = Some((example, cosine));
                }
            }
        }
        start = own.end;
    }
    kinships
}

/// The mean of the `count` highest `cosines`, of half of them if they are few.
fn likeness(cosines: impl Iterator<Item = f32>, count: usize) -> f32 {
    // No cosine is negative, so they are in the order of their bits, which are quicker to compare.
    let (mut highest, mut seen) = ([0u32; NEAREST], 0usize);
    for mut cosine in cosines.map(f32::to_bits) {
        highest
            .iter_mut()
            .for_each(|held| (*held, cosine) = (cosine.max(*held), cosine.min(*held)));
        seen += 1;
    }
    let (count, highest) = (count.min(seen.div_ceil(2)).max(1), highest.map(f32::from_bits));
    highest[..count].iter().sum::<f32>() / count as f32
}

/// A liked paper, with the shares of all likes and of recent activity that it stands for.
struct Example {
    document: DocumentId,
    share: f32,
    activity: f32,
}

/// The groups among `liked`, by their claims, and last the papers that are in none.
pub fn find(liked: &[&Rated], catalogue: &Catalogue) -> Vec<Interest> {
    let examples = examples(liked);
    let documents: Vec<_> = examples.iter().map(|example| example.document).collect();
    let cosines = catalogue.gram(&documents);
    let interest = |members: &[usize]| {
        let total =
            |part: fn(&Example) -> f32| members.iter().map(|&at| part(&examples[at])).sum::<f32>();
        let (share, activity) = (total(|example| example.share), total(|example| example.activity));
        let examples = members.iter().map(|&at| documents[at]).collect();
        let claim = 0.5 * share + 0.8 * (activity - share).max(0.0);
        Interest {
            examples,
            share,
            claim,
            bar: bar(members, &cosines),
            mixed: false,
            declared: None,
        }
    };
    // The latest like may be the start of a subject, and is given the chance to be.
    let fresh = examples.get(1).is_some_and(|next| examples[0].activity > next.activity);
    let is_subject = |group: &Vec<usize>| match group[..] {
        _ if fresh && group.contains(&0) => true,
        [_] => false,
        [a, b] => cosines[(a, b)] > BAR.1,
        _ => true,
    };
    let groups = groups(&documents, &cosines, catalogue).into_iter().filter(is_subject);
    let mut found: Vec<_> = groups.map(|group| interest(&group)).collect();
    found.sort_by(|a, b| b.claim.total_cmp(&a.claim));
    found.truncate(MOST);
    let mut rest = documents.clone();
    rest.retain(|document| !found.iter().any(|interest| interest.examples.contains(document)));
    if !rest.is_empty() {
        let share = 1.0 - found.iter().map(|interest| interest.share).sum::<f32>();
        // A few papers of a broad field can be too unlike to group, and still deserve a place.
        let (claim, bar) =
            if rest.len() >= NEAREST { ((0.5 * share).min(NOTABLE), BAR.0) } else { (0.0, BAR.1) };
        found.push(Interest { examples: rest, share, claim, bar, mixed: true, declared: None });
    }
    found
}

/// Age counts in later likes and not by the clock, so a profile changes only when its ratings do.
/// Likes of one moment, as from an import, share their activity evenly.
fn examples(liked: &[&Rated]) -> Vec<Example> {
    let mut order: Vec<_> = (0..liked.len()).collect();
    order.sort_by_key(|&at| Reverse(liked[at].rating.time));
    let older_than = |later: usize| 0.5f32.powf(later as f32 / HALF_LIFE);
    let (mut activity, mut later) = (vec![0.0; liked.len()], 0);
    for moment in order.chunk_by(|&a, &b| liked[a].rating.time == liked[b].rating.time) {
        let part = (older_than(later) - older_than(later + moment.len()))
            / (1.0 - older_than(liked.len()));
        moment.iter().for_each(|&at| activity[at] = part / moment.len() as f32);
        later += moment.len();
    }
    let (latest, earlier) = order.split_at_mut(LATEST.min(liked.len()));
    // `liked` is in the order of a hash, so its first are a fair sample.
    earlier.sort_unstable();
    let sampled = &earlier[..SAMPLED.min(earlier.len())];
    let stands_for = earlier.len() as f32 / sampled.len() as f32;
    let chosen =
        latest.iter().map(|&at| (at, 1.0)).chain(sampled.iter().map(|&at| (at, stands_for)));
    let example = |(at, count): (usize, f32)| Example {
        document: liked[at].document,
        share: count / liked.len() as f32,
        activity: count * activity[at],
    };
    chosen.map(example).collect()
}

/// Average linkage on the cosines, less the part that lies along the library's mean.
fn groups(
    documents: &[DocumentId],
    cosines: &DMatrix<f32>,
    catalogue: &Catalogue,
) -> Vec<Vec<usize>> {
    let (usage, count) = (catalogue.usage(), documents.len());
    let ordinary = |&document: &DocumentId| {
        let terms = catalogue.vector(Field::Text, document).iter();
        terms.map(|(term, weight)| weight * usage[term as usize].mean).sum::<f32>()
            / catalogue.mean_cosine().sqrt()
    };
    let ordinary: Vec<_> = documents.iter().map(ordinary).collect();
    let categories: Vec<_> = documents.iter().map(|&d| catalogue.facts(d).category).collect();
    let filed = |a: u32, b: u32| match (a, b) {
        (0, _) | (_, 0) => 0.0,
        _ if a == b => SAME_CATEGORY,
        _ => OTHER_CATEGORY,
    };
    let mut distances = Vec::with_capacity(count * count / 2);
    for (a, cosines) in cosines.as_slice().chunks(count.max(1)).enumerate() {
        let later = cosines[a + 1..].iter().zip(&ordinary[a + 1..]).zip(&categories[a + 1..]);
        distances.extend(later.map(|((cosine, other), &category)| {
            1.0 - cosine + ordinary[a] * other - filed(categories[a], category)
        }));
    }
    let tree = kodama::linkage(&mut distances, count, kodama::Method::Average);
    let mut groups: Vec<_> = (0..count).map(|at| vec![at]).collect();
    for step in tree.steps().iter().take_while(|step| step.dissimilarity < 1.0 - KINSHIP) {
        let joined =
            [step.cluster1, step.cluster2].map(|group| std::mem::take(&mut groups[group])).concat();
        groups.push(joined);
    }
    groups.retain(|group| !group.is_empty());
    groups
}

/// A good match is about as like the group as the group's own looser members are.
fn bar(members: &[usize], cosines: &DMatrix<f32>) -> f32 {
    let own = |&member: &usize| {
        let others = members.iter().filter(|&&other| other != member);
        likeness(others.map(|&other| cosines[(other, member)]), NEAREST)
    };
    let mut likenesses: Vec<_> = members.iter().map(own).collect();
    likenesses.sort_unstable_by(f32::total_cmp);
    likenesses[members.len() / 4].clamp(BAR.0, BAR.1)
}
