//! Content and criteria diversity (Wiranto et al. 2014, sections II and III).

use serde::{Deserialize, Serialize};

use crate::catalogue::Catalogue;
use crate::ids::DocumentId;
use crate::model::{Pick, Scored};
use crate::{Criterion, Result};

/// From this cosine up, two abstracts take one place.
const NEAR_COPY: f32 = 0.75;
/// Only so many places of a list are varied; the rest follow by score.
pub const VARIED: usize = 200;
/// The deepest that a list looks for something that is no copy.
const DEEPEST: usize = 2_000;
/// The order in which the criteria take turns.
const TURNS: [Criterion; 5] = [
    Criterion::Topic,
    Criterion::Novelty,
    Criterion::Recency,
    Criterion::Author,
    Criterion::Overall,
];

/// How a list is varied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Diversity {
    /// By score alone
    None,
    /// Alike papers push each other down, and near-copies take one place
    #[default]
    Content,
    /// Topic, novelty, recency, author and overall take turns, and each pick is labelled
    Criteria,
}

/// Picks `top` of the `best`, looking further down while copies would fill the list.
pub fn by_content(
    best: impl Fn(usize) -> Result<Vec<Scored>>,
    catalogue: &Catalogue,
    top: usize,
    strength: f32,
) -> Result<Vec<Scored>> {
    let varied = top.min(VARIED);
    let mut depth = top + (varied as f32 * (1.2 + 8.0 * strength)).round() as usize;
    loop {
        let mut pool = best(depth)?;
        let rest = pool.split_off(pool.len().min(depth - (top - varied)));
        let documents: Vec<_> = pool.iter().map(|scored| scored.document).collect();
        let cosines = catalogue.gram(&documents);
        let scores: Vec<_> = pool.iter().map(|scored| scored.score).collect();
        let (order, copies) = spread(&scores, |a, b| cosines[(a, b)], varied, strength);
        if copies == 0 || pool.len() + rest.len() < depth || depth >= DEEPEST {
            return Ok(order.into_iter().map(|at| pool[at]).chain(rest).take(top).collect());
        }
        depth *= 3;
    }
}

/// Reorders candidates that come best first. Each of the first `count` places goes to the highest
/// score × (1 − cosine with the nearest pick)^(5 × strength), and to a near-copy only when nothing
/// else is left. Also returns how many did.
fn spread(
    scores: &[f32],
    cosine: impl Fn(usize, usize) -> f32,
    count: usize,
    strength: f32,
) -> (Vec<usize>, usize) {
    let value = |at: usize, nearest: f32| {
        let kept = (1.0 - nearest).max(0.0).powf(5.0 * strength);
        (nearest < NEAR_COPY, scores[at].min(scores[at] * kept))
    };
    let mut waiting: Vec<_> = (0..scores.len()).map(|at| (at, 0.0, value(at, 0.0))).collect();
    let (mut order, mut copies) = (Vec::new(), 0);
    while order.len() < count && !waiting.is_empty() {
        let better =
            |best: usize, next: usize| if waiting[next].2 > waiting[best].2 { next } else { best };
        let (picked, nearest, _) = waiting.remove((1..waiting.len()).fold(0, better));
        copies += usize::from(nearest >= NEAR_COPY);
        order.push(picked);
        for (at, nearest, worth) in &mut waiting {
            if cosine(*at, picked) > *nearest {
                *nearest = cosine(*at, picked);
                *worth = value(*at, *nearest);
            }
        }
    }
    order.extend(waiting.into_iter().map(|(at, ..)| at));
    (order, copies)
}

/// Whether `list` has `document` already, or a near-copy of it.
pub fn repeats(catalogue: &Catalogue, document: DocumentId, list: &[DocumentId]) -> bool {
    let likeness = || catalogue.cosines(&[document], &list[..list.len().min(VARIED)]);
    list.contains(&document) || likeness().iter().any(|&cosine| cosine >= NEAR_COPY)
}

/// Takes the best of each ranking in turn, passing over what the list has already or nearly so.
/// A criterion whose ranking has run out gives up its turn.
pub fn by_criteria(
    mut rankings: Vec<(Criterion, Vec<Scored>)>,
    catalogue: &Catalogue,
    top: usize,
) -> Vec<Pick> {
    rankings.sort_by_key(|(criterion, _)| TURNS.iter().position(|turn| turn == criterion));
    let (mut picks, mut taken) = (Vec::new(), Vec::new());
    for copies_allowed in [false, true] {
        let mut queues: std::collections::VecDeque<_> =
            rankings.iter().map(|(criterion, ranking)| (*criterion, ranking.iter())).collect();
        while picks.len() < top
            && let Some((criterion, mut ranking)) = queues.pop_front()
        {
            let fresh = |scored: &&Scored| {
                if copies_allowed {
                    !taken.contains(&scored.document)
                } else {
                    !repeats(catalogue, scored.document, &taken)
                }
            };
            if let Some(&scored) = ranking.find(fresh) {
                picks.push(Pick { scored, criterion: Some(criterion), interest: None });
                taken.push(scored.document);
                queues.push_back((criterion, ranking));
            }
        }
    }
    picks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Packed, cosines};

    #[test]
    fn the_papers_three_documents_give_d1_then_d2() {
        let documents = [[2.0, 5.0, 6.0], [5.0, 3.0, 4.0], [4.0, 5.0, 5.0]]
            .map(|weights| Packed::unit(&(0..).zip(weights).collect::<Vec<_>>()));
        let vectors = [0, 2, 1].map(|at| documents[at].view());
        let cosine = cosines(&vectors, &vectors, 3);
        for (pair, expected) in [((0, 2), 0.860), ((0, 1), 0.962), ((1, 2), 0.957)] {
            assert!((cosine[pair] - expected).abs() < 0.002, "{pair:?}: {}", cosine[pair]);
        }
        let (order, _) =
            spread(&[4.6, 4.5, 4.4], |a, b| cosine[(a, b)], 2, super::super::DEFAULT_STRENGTH);
        assert_eq!(order, [0, 2, 1], "D3 scores higher, but D2 is less like D1");
    }
}
