//! The neighbours' votes, with weights that are solved together.
//!
//! The reader's likes L are explained as a mix of the neighbours' likes, less some of what everyone
//! likes. Over w ≥ 0 and c ≤ 0, this is minimised:
//!
//! Σ_d telling_d (L_d − Σ_v w_v L_vd − c share_d)² + Σ_v (13 / √s_v) (w_v − 0.2 s_v shelf_v^-¼)²
//!
//! So ten neighbours who all say the same count for less than ten who each explain something else.

use super::{Fame, Renown};
use crate::catalogue::Scope;
use crate::ids::DocumentId;
use crate::math::{self, Entry, Numbering};

const SWEEPS: usize = 4;
const PENALTY: f32 = 13.0;
const PRIOR: f32 = 0.2;
/// Sums over documents are in fixed point, so that the order of their ids does not matter.
const UNIT: f32 = (1 << 24) as f32;
/// The same for `telling`, small enough for its products with weights to be summed.
const TELLING: f32 = (1 << 14) as f32;

/// What the neighbours say of each document.
pub struct Votes<'a> {
    fame: &'a Fame,
    /// The documents that the reader or a neighbour likes. Number 0 stands for all others.
    numbers: Numbering,
    /// From number 1 on.
    documents: Vec<DocumentId>,
    /// By number: Σ_v w_v L_vd, and how many neighbours with a weight like it.
    tallies: Vec<(f32, u32)>,
    /// c, the weight of what everyone likes.
    crowd: f32,
}

/// A paper's part in the fit, in fixed point.
#[derive(Clone, Copy, Default)]
struct Term {
    telling: i32,
    /// Σ_v w_v L_vd − L_d.
    excess: i32,
}

struct Voter<'a> {
    /// The numbers of their papers.
    likes: &'a [u32],
    prior: f32,
    penalty: f32,
    /// Σ telling, and Σ telling × share, over their likes.
    mass: f32,
    fame: f32,
    weight: f32,
}

impl<'a> Votes<'a> {
    /// `neighbours` are similarities and likes, nearest first. Document ids are below `size`.
    pub fn solve(
        own: &[Entry],
        neighbours: &[(f32, &[Entry])],
        fame: &'a Fame,
        size: usize,
    ) -> Self {
        let shelves = [own].into_iter().chain(neighbours.iter().map(|neighbour| neighbour.1));
        let numbers = Numbering::of(size, shelves.clone().flatten().map(|like| like.index()));
        let mut likes = Vec::with_capacity(shelves.clone().map(<[Entry]>::len).sum());
        shelves.for_each(|shelf| numbers.translate(shelf, &mut likes));
        let documents: Vec<DocumentId> = bytemuck::cast_vec(numbers.indices());
        let renowns = documents.iter().map(|&document| fame.get(document));
        let parts: Vec<_> = [[0; 2]].into_iter().chain(renowns.map(parts)).collect();
        let mut terms: Vec<_> =
            parts.iter().map(|part| Term { telling: part[0], excess: 0 }).collect();

        let (own, mut rest) = likes.split_at(own.len());
        let voters = neighbours.iter().map(|&(similarity, shelf)| {
            let likes = rest.split_off(..shelf.len()).unwrap_or_default();
            let (mass, fame) = totals(&parts, likes);
            let prior = PRIOR * similarity / (shelf.len().max(1) as f32).sqrt().sqrt();
            Voter { likes, prior, penalty: PENALTY / similarity.sqrt(), mass, fame, weight: 0.0 }
        });
        let mut voters: Vec<_> = voters.collect();
        let (own_fame, mut crowd) = (totals(&parts, own).1, 0.0);
        shift(&mut terms, own, -1.0);
        for _ in 0..SWEEPS {
            voters.iter_mut().for_each(|voter| voter.descend(&mut terms, crowd));
            let explained: f32 = voters.iter().map(|voter| voter.weight * voter.fame).sum();
            crowd =
                if fame.mass > 0.0 { ((own_fame - explained) / fame.mass).min(0.0) } else { 0.0 };
        }

        let mut tallies = vec![(0.0, 0); terms.len()];
        for voter in voters.iter().filter(|voter| voter.weight > 0.0) {
            for &number in voter.likes {
                let (sum, heads) = &mut tallies[number as usize];
                (*sum, *heads) = (*sum + voter.weight, *heads + 1);
            }
        }
        tallies[0] = (0.0, 0);
        Self { fame, numbers, documents, tallies, crowd }
    }

    /// Whether no neighbour has a vote.
    pub fn is_empty(&self) -> bool {
        self.tallies.iter().all(|tally| tally.1 == 0)
    }

    /// (Σ_v w_v L_vd + c share_d) × n_d^-0.05.
    pub fn get(&self, document: DocumentId) -> f32 {
        self.worth(document, self.tallies[self.numbers.get(document.0)].0)
    }

    /// How many neighbours vote for `document`.
    pub fn heads(&self, document: DocumentId) -> usize {
        self.tallies[self.numbers.get(document.0)].1 as usize
    }

    /// The `count` documents of `scope` with the most votes, leaving out `except`.
    pub fn highest(&self, scope: &Scope, except: &[DocumentId], count: usize) -> Vec<DocumentId> {
        let (documents, all) = (&self.documents, scope.is_everything());
        let worth = |(&document, tally): (&DocumentId, &(f32, u32))| {
            if all || scope.contains(document) { self.worth(document, tally.0) } else { 0.0 }
        };
        let mut worths: Vec<_> = documents.iter().zip(&self.tallies[1..]).map(worth).collect();
        let places = except.iter().filter_map(|id| self.numbers.get(id.0).checked_sub(1));
        places.for_each(|at| worths[at] = 0.0);
        math::highest(&worths, count).into_iter().map(|at| documents[at as usize]).collect()
    }

    #[inline]
    fn worth(&self, document: DocumentId, sum: f32) -> f32 {
        let renown = self.fame.get(document);
        (sum + self.crowd * renown.share) * renown.modesty
    }
}

impl Voter<'_> {
    /// One step of coordinate descent: the best weight for this voter, given all the others.
    fn descend(&mut self, terms: &mut [Term], crowd: f32) {
        let own = self.likes.iter().map(|&number| terms[number as usize]);
        let excess: i64 = own.map(|term| i64::from(term.telling) * i64::from(term.excess)).sum();
        let slope = self.penalty * (self.prior - self.weight)
            - excess as f32 / (TELLING * UNIT)
            - crowd * self.fame;
        let step = (slope / (self.mass + self.penalty)).max(-self.weight);
        if step != 0.0 {
            self.weight += step;
            shift(terms, self.likes, step);
        }
    }
}

/// A paper's telling, and that times its share.
fn parts(renown: &Renown) -> [i32; 2] {
    [(renown.telling * TELLING) as i32, (renown.telling * renown.share * UNIT) as i32]
}

/// The sums of these papers' [`parts`].
fn totals(parts: &[[i32; 2]], numbers: &[u32]) -> (f32, f32) {
    let own = numbers.iter().map(|&number| parts[number as usize].map(i64::from));
    let [mass, fame] = own.fold([0; 2], |sum, part| [sum[0] + part[0], sum[1] + part[1]]);
    (mass as f32 / TELLING, fame as f32 / UNIT)
}

/// Adds `step` to the weight of each of these papers.
fn shift(terms: &mut [Term], numbers: &[u32], step: f32) {
    let step = (step * UNIT) as i32;
    for &number in numbers {
        let excess = &mut terms[number as usize].excess;
        *excess = excess.wrapping_add(step);
    }
}
