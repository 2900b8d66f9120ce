//! Finding the documents that best match a weighted query without visiting them all.

use super::{Catalogue, Field};
use crate::ids::DocumentId;
use crate::math::{self, Entry};

/// A scope of this many documents is cheaper to score whole than to search.
const SCORED_WHOLE: usize = 3_000;
/// How many of the query's strongest terms look for candidates.
const SEARCH_TERMS: usize = 96;
/// How many postings are read for each candidate wanted.
const POSTINGS_EACH: usize = 170;

/// The documents that a list may draw on.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    only: Option<Vec<DocumentId>>,
    /// What is left out of the whole library, when there is no `only`.
    except: Vec<DocumentId>,
}

impl Scope {
    /// The documents of this scope that are also among `documents`.
    pub fn within(self, mut documents: Vec<DocumentId>) -> Self {
        documents.retain(|&document| self.contains(document));
        documents.sort_unstable();
        documents.dedup();
        Self { only: Some(documents), except: Vec::new() }
    }

    /// The documents of this scope that are not among `documents`.
    pub fn without(mut self, documents: Vec<DocumentId>) -> Self {
        self.except.extend(documents);
        self.except.sort_unstable();
        match self.only.take() {
            Some(only) => self.within(only),
            None => self,
        }
    }

    #[inline]
    pub fn contains(&self, document: DocumentId) -> bool {
        match &self.only {
            Some(only) => only.binary_search(&document).is_ok(),
            None => self.except.binary_search(&document).is_err(),
        }
    }

    /// Whether it is the whole library.
    pub fn is_everything(&self) -> bool {
        self.only.is_none() && self.except.is_empty()
    }

    /// The `count` documents of this scope with the highest positive `scores`, which go by id, and
    /// any that tie with the last, leaving out `except`.
    pub fn highest<T: Copy + Default + PartialOrd>(
        &self,
        scores: &mut [T],
        except: &[DocumentId],
        count: usize,
    ) -> Vec<DocumentId> {
        for document in self.except.iter().chain(except) {
            scores.get_mut(document.0 as usize).map(std::mem::take);
        }
        let Some(only) = &self.only else {
            return math::highest(scores, count).into_iter().map(DocumentId).collect();
        };
        let score = |id: &DocumentId| scores.get(id.0 as usize).copied().unwrap_or_default();
        let scores: Vec<_> = only.iter().map(score).collect();
        math::highest(&scores, count).into_iter().map(|at| only[at as usize]).collect()
    }
}

impl Catalogue {
    /// The documents of `scope` that may be recommended.
    pub fn documents(&self, scope: &Scope) -> Vec<DocumentId> {
        match &scope.only {
            Some(some) => some.iter().copied().filter(|&id| self.facts(id).listed == 1).collect(),
            None => self.listed().map(|(id, _)| id).filter(|&id| scope.contains(id)).collect(),
        }
    }

    /// About `count` documents of `scope` that are likely to match `query` best, in no order and
    /// to be scored exactly. A small scope is returned whole. `except` is sorted.
    ///
    /// Each strong term reads the heaviest of its postings, in proportion to its weight.
    pub fn candidates(
        &self,
        field: Field,
        query: &[(u32, f32)],
        scope: &Scope,
        except: &[DocumentId],
        count: usize,
    ) -> Vec<DocumentId> {
        let size = scope.only.as_ref().map_or(self.size(), Vec::len);
        if size <= SCORED_WHOLE.max(count) {
            let mut all = self.documents(scope);
            all.retain(|document| except.binary_search(document).is_err());
            return all;
        }
        let mut terms =
            math::strongest(query.iter().copied().filter(|term| term.1 > 0.0), SEARCH_TERMS);
        math::normalise(&mut terms);
        let budget =
            ((count + except.len() / 8) * POSTINGS_EACH) as f32 * self.size() as f32 / size as f32;
        // A score is a cosine in 16 bits, so that those of all documents stay in the cache.
        let mut scores = vec![0u16; self.id_limit()];
        for (postings, weight) in self.heads(field, terms, budget) {
            let factor = (weight * f32::from(u16::MAX)) as u32;
            for entry in postings {
                if let Some(score) = scores.get_mut(entry.index() as usize) {
                    *score = score.saturating_add((((entry.level() * factor) >> 8) as u16).max(1));
                }
            }
        }
        let mut found = scope.highest(&mut scores, except, count);
        found.retain(|&id| self.facts(id).listed == 1);
        found
    }

    /// The heaviest postings of each term, with its weight: about `budget` in all. Of equally
    /// heavy ones it is all or none, so that the order of the ids does not matter.
    fn heads(&self, field: Field, terms: Vec<(u32, f32)>, mut budget: f32) -> Vec<(&[Entry], f32)> {
        let mut weight_left: f32 = terms.iter().map(|term| term.1).sum();
        let with_postings = |(dimension, weight)| {
            let all = self.fit.segment.postings(field, dimension);
            (all.len() as f32 / weight, dimension, weight, all)
        };
        let mut terms: Vec<_> = terms.into_iter().map(with_postings).collect();
        // Short lists go first, so that what they leave of the budget goes to the long ones.
        terms.sort_unstable_by_key(|term| (term.0.to_bits(), term.1));
        let shares = terms.into_iter().map(|(_, dimension, weight, all)| {
            let share = all.len().min((budget * weight / weight_left.max(weight)) as usize);
            (budget, weight_left) = (budget - share as f32, weight_left - weight);
            let cut = all.get(share).map_or(0, |entry| entry.level());
            ([&all[..share], self.recent.postings(field, dimension)], cut, weight)
        });
        let shares: Vec<_> = shares.collect();
        math::warm(shares.iter().map(|share| share.0[0]));
        let heads = shares.into_iter().flat_map(|(lists, cut, weight)| {
            lists.map(|list| (&list[..list.partition_point(|entry| entry.level() > cut)], weight))
        });
        heads.collect()
    }
}
