//! Prediction from the reader's own scores of the most similar documents.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;

use super::{Estimate, Key, Method, Seat, Sheet, Similarity};
use crate::ids::DocumentId;
use crate::math::{self, entries};
use crate::model::Ground;
use crate::{Criterion, Score};

/// So many similarities are kept for the next reader, at 8 bytes each.
const KEPT: usize = 30_000_000;

/// How alike documents are.
pub trait DocumentLikeness: Sync {
    /// The reason that names a similar document, and the reader's score of it.
    const GROUND: fn(DocumentId, Criterion, Score) -> Ground;

    /// The similarity of the document with this id to every document, by id. It is symmetric.
    fn row(&self, document: usize) -> Vec<f64>;
}

/// The other documents that have a positive similarity with one, by id.
type Row = Vec<(u32, Similarity)>;

/// The similarity-weighted mean of the reader's scores, over some similarity of documents.
pub struct ByDocuments<L> {
    likeness: L,
    /// By id: the position in the order of names, which breaks ties.
    places: Vec<Option<u32>>,
    rows: Vec<OnceLock<Row>>,
    kept: AtomicUsize,
}

impl<L: DocumentLikeness> ByDocuments<L> {
    pub fn new(likeness: L, places: Vec<Option<u32>>) -> Self {
        let rows = vec![OnceLock::new(); places.len()];
        Self { likeness, places, rows, kept: AtomicUsize::new(0) }
    }

    fn row(&self, document: usize) -> Cow<'_, Row> {
        let Some(slot) = self.rows.get(document) else { return Cow::default() };
        if let Some(row) = slot.get() {
            return Cow::Borrowed(row);
        }
        let all = (0..).zip(self.likeness.row(document).into_iter().map(Similarity::new));
        let mut row: Row = all.filter(|o| o.1.is_positive() && o.0 as usize != document).collect();
        if self.kept.fetch_add(row.len(), Ordering::Relaxed) > KEPT {
            return Cow::Owned(row);
        }
        row.shrink_to_fit();
        Cow::Borrowed(slot.get_or_init(|| row))
    }

    /// Visits each pair of positions in `left` and `right` whose documents are similar. Neither has
    /// repeats. It computes a row for each of `left`.
    fn pairs(
        &self,
        left: &[usize],
        right: &[usize],
        mut visit: impl FnMut(usize, usize, Similarity),
    ) {
        let mut positions = vec![None; right.iter().max().map_or(0, |last| last + 1)];
        (0u32..).zip(right).for_each(|(at, &document)| positions[document] = Some(at));
        for (at, &document) in left.iter().enumerate() {
            for &(other, similarity) in self.row(document).iter() {
                if let Some(&Some(position)) = positions.get(other as usize) {
                    visit(at, position as usize, similarity);
                }
            }
        }
    }

    /// For each of `targets`, some of `own` that include the `size` most similar.
    fn nearest(&self, targets: &[usize], own: &[usize], size: usize) -> Vec<Vec<Key>> {
        let mut lists = vec![Vec::new(); targets.len()];
        let mut note = |target: usize, at: usize, similarity: Similarity| {
            let list = &mut lists[target];
            list.push(similarity.key(at));
            if list.len() / 2 >= size {
                math::keep_first(list, size, Key::cmp);
            }
        };
        if targets.len() <= own.len() {
            self.pairs(targets, own, note);
        } else {
            self.pairs(own, targets, |at, target, similarity| note(target, at, similarity));
        }
        lists
    }
}

impl<L: DocumentLikeness> Method for ByDocuments<L> {
    type Basis = Seat;

    fn prepare(&self, _: &Sheet, seats: &[Seat]) -> Vec<Seat> {
        seats.to_vec()
    }

    /// p(u, s) = Σ sim(s, t) × r(u, t) / Σ sim(s, t), over the `size` most similar documents t
    /// among those that u scored.
    fn estimate(
        &self,
        sheet: &Sheet,
        &seat: &Seat,
        criterion: Criterion,
        documents: &[DocumentId],
        size: usize,
    ) -> Vec<Option<Estimate>> {
        let scored = entries(&sheet.on(criterion).by_reader, seat);
        let (own, scores): (Vec<_>, Vec<_>) =
            scored.sorted_by_key(|s| self.places.get(s.0)).unzip();
        let ids = documents.iter().map(|document| document.0 as usize);
        let targets: Vec<_> = ids.clone().sorted_unstable().dedup().collect();
        let estimate = |mut keys: Vec<Key>| {
            let stars = Similarity::weighted_mean(&mut keys, size, |at| scores[at])?;
            // The reason names the nearest of the documents that hold the prediction up.
            let at =
                keys.iter().min_by_key(|key| (scores[key.place()] < stars - 1e-9, **key))?.place();
            let ground =
                L::GROUND(DocumentId(own[at] as u32), criterion, Score::nearest(scores[at]));
            Some(Estimate { stars, ground })
        };
        let found: Vec<_> = self.nearest(&targets, &own, size).into_iter().map(estimate).collect();
        ids.map(|id| found[targets.partition_point(|&target| target < id)].clone()).collect()
    }

    fn has_evidence(&self, sheet: &Sheet, &seat: &Seat) -> bool {
        let leads_on =
            |id| self.row(id).iter().any(|other| sheet.is_unrated(seat, other.0 as usize));
        entries(&sheet.overall().by_reader, seat).any(|(id, _)| leads_on(id))
    }

    fn neighbours(&self, _: &Seat, _: usize) -> Vec<(Seat, Similarity)> {
        Vec::new()
    }
}
