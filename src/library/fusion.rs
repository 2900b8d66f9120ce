//! Search by words and by meaning at once, joined by reciprocal rank fusion (Cormack et al. 2009).

use itertools::Itertools;

use super::{Library, View};
use crate::Result;
use crate::catalogue::Scope;
use crate::ids::DocumentId;
use crate::model::Community;
use crate::text::{Index, Query};

/// How far down each ranking is read, at least.
const DEPTH: usize = 50;
/// A place r, from 0, is worth 1 / (this + r).
const FLATNESS: f32 = 10.0;
/// A document that the words did not find needs this cosine.
const RELATED: f32 = 0.25;
/// Where the model cannot be run, this many of the first hits say what the words mean.
const STAND_INS: usize = 3;

impl Library {
    /// The best `top` matches, best first.
    pub(super) fn matches(
        &self,
        view: &View,
        query: &Query,
        top: usize,
    ) -> Result<Vec<(DocumentId, f32)>> {
        let index = view.upkeep.index()?;
        let by_words = |count| Ok(view.best_first(index.search(query, count)?.into_iter(), count));
        let vectors = if query.words.is_empty() { None } else { view.embeddings()? };
        let Some(vectors) = vectors else { return by_words(top) };
        let depth = DEPTH.max(top);
        let by_words = by_words(depth)?.into_iter().map(|hit| hit.0).collect_vec();
        let text = query.phrases.iter().chain([&query.words]).join(" ");
        let direction = match self.vector_of(view.store, &text) {
            Some(vector) => vectors.centred(&vector),
            None => {
                vectors.towards(&by_words.iter().take(STAND_INS).map(|&id| (id, 1.0)).collect_vec())
            }
        };
        let cosine = |document| vectors.cosine(&direction, document);
        let mut near =
            vectors.nearest(&direction, view.catalogue, &allowed(&index, query)?, &[], depth);
        near.retain(|&document| cosine(document) >= Some(RELATED));
        let all = by_words.iter().copied().chain(near).unique();
        let by_meaning = all.filter_map(|document| Some((document, cosine(document)?)));
        let by_meaning = view.best_first(by_meaning, usize::MAX).into_iter().map(|found| found.0);

        // Places by meaning are among the documents that have a vector, so they are spread over all.
        let embedded = by_words.iter().filter(|&&document| vectors.has(document)).count();
        let spread = by_words.len().max(1) as f32 / embedded.max(1) as f32;
        let worth = |stretch: f32| {
            move |(place, document): (usize, DocumentId)| {
                (document, 1.0 / (FLATNESS + (place as f32 + 0.5) * stretch - 0.5))
            }
        };
        let by_words = by_words.iter().copied().enumerate().map(worth(1.0));
        // A document without a vector is taken to have the same place in both rankings.
        let stand_ins = by_words.clone().filter(|found| !vectors.has(found.0));
        let parts = by_words.chain(stand_ins).chain(by_meaning.enumerate().map(worth(spread)));
        Ok(view.best_first(parts.into_grouping_map().sum().into_iter(), top))
    }
}

/// The documents that meet all of `query` but its loose words.
fn allowed(index: &Index, query: &Query) -> Result<Scope> {
    let mut scope = Scope::default();
    let demands = Query { words: String::new(), excluded: Vec::new(), ..query.clone() };
    if demands != Query::default() {
        scope = scope.within(index.matching(&demands)?);
    }
    for phrase in &query.excluded {
        let unwanted = Query { phrases: vec![phrase.clone()], ..Query::default() };
        scope = scope.without(index.matching(&unwanted)?);
    }
    Ok(scope)
}
