//! The scores that were given, as a matrix for each criterion.

use std::sync::OnceLock;

use crate::Criterion;
use crate::catalogue::Catalogue;
use crate::ids::ReaderId;
use crate::math::{Sparse, entries, sparse, transposed};
use crate::model::{Rated, RatingTable};

/// A reader's place in the bytewise order of names, so that the lower seat wins a tie.
pub type Seat = usize;

/// The readers and their scores.
pub struct Sheet<'a> {
    pub catalogue: &'a Catalogue,
    pub ratings: &'a RatingTable,
    /// By seat: those who have rated or marked anything.
    pub readers: Vec<ReaderId>,
    /// Each is made when it is first read: most lists need only one.
    criteria: [OnceLock<Marks>; 5],
}

/// The scores on one criterion. Nothing stands in for a score that was not given.
pub struct Marks {
    /// Seats by document ids.
    pub by_reader: Sparse<f64>,
    /// Document ids by seats.
    pub by_document: Sparse<f64>,
    /// By seat; 0 for a reader who has given none.
    pub means: Vec<f64>,
    /// The mean of all. Overall always has one.
    pub global: Option<f64>,
}

impl<'a> Sheet<'a> {
    pub fn new(catalogue: &'a Catalogue, ratings: &'a RatingTable) -> Self {
        let mut readers: Vec<_> = ratings.readers().map(|(reader, _)| reader).collect();
        readers.sort_by_key(|reader| &ratings.names[reader.0 as usize]);
        Self { catalogue, ratings, readers, criteria: Default::default() }
    }

    pub fn on(&self, criterion: Criterion) -> &Marks {
        let Self { catalogue, ratings, readers, criteria } = self;
        criteria[criterion as usize].get_or_init(|| {
            let given = |r: &Rated| Some((r.document.0, r.rating.scores.get(criterion)?.get()));
            let rows = readers.iter().map(|&id| ratings.shelf(Some(id)).iter().filter_map(given));
            let marks = Marks::new(sparse(rows, ratings.id_limit().max(catalogue.id_limit())));
            Marks { global: marks.global.or_else(|| ratings.mean(criterion)), ..marks }
        })
    }

    pub fn overall(&self) -> &Marks {
        self.on(Criterion::Overall)
    }

    /// None for a reader without ratings.
    pub fn seat(&self, reader: Option<ReaderId>) -> Option<Seat> {
        let name = |reader: ReaderId| self.ratings.names.get(reader.0 as usize);
        self.readers.binary_search_by_key(&name(reader?), |&other| name(other)).ok()
    }

    pub fn name(&self, seat: Seat) -> &str {
        &self.ratings.names[self.readers[seat].0 as usize]
    }

    pub fn shelf(&self, seat: Seat) -> &[Rated] {
        self.ratings.shelf(Some(self.readers[seat]))
    }

    /// Whether the reader has neither rated nor marked the document with this id.
    pub fn is_unrated(&self, seat: Seat, document: usize) -> bool {
        self.shelf(seat).binary_search_by_key(&document, |r| r.document.0 as usize).is_err()
    }
}

impl Marks {
    fn new(by_reader: Sparse<f64>) -> Self {
        let mean = |scores: &[f64]| {
            (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64)
        };
        let means = by_reader.outer_iterator().map(|row| mean(row.data()).unwrap_or(0.0)).collect();
        let (by_document, global) = (transposed(&by_reader), mean(by_reader.data()));
        Self { by_reader, by_document, means, global }
    }

    /// A reader's scores less their mean, by document id.
    pub fn deviations(&self, seat: Seat) -> impl Iterator<Item = (usize, f64)> + Clone + '_ {
        // The mean of equal scores can differ from them by a rounding error.
        let exact = |deviation: f64| if deviation.abs() < 1e-9 { 0.0 } else { deviation };
        entries(&self.by_reader, seat).map(move |(id, score)| (id, exact(score - self.means[seat])))
    }

    /// The mean of a reader's scores, if they have given any.
    pub fn mean(&self, seat: Seat) -> Option<f64> {
        Some(self.means[seat]).filter(|&mean| mean > 0.0)
    }
}
