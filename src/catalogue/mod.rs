//! Every document as vectors, in files that are mapped and never loaded.
//!
//! The *fit* holds the frozen statistics and the documents as they were then. The *recent* segment
//! holds those that have changed since, weighted by the same statistics.

pub mod arrays;
mod features;
mod matching;
mod segment;
mod weighting;

use std::path::Path;
use std::sync::Arc;

use arrays::{Array, Arrays};
pub use features::{Count, Facts, Features, author_hash, venue_hash};
pub use matching::Scope;
use segment::Segment;
use weighting::Weighting;

use crate::ids::DocumentId;
use crate::math::{self, Entry, Packed, Vector, Weights};
use crate::{Error, Result};

/// A side of a document that has a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Text,
    Authors,
}

impl Field {
    const ALL: [Self; 2] = [Self::Text, Self::Authors];

    fn of(self, features: &Features) -> &[Count] {
        match self {
            Self::Text => &features.terms,
            Self::Authors => &features.authors,
        }
    }
}

/// How the library uses one text dimension.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Usage {
    /// Its mean weight.
    pub mean: f32,
    /// Its mean squared weight over [`Catalogue::mean_cosine`]. Infinite if only one document has it.
    pub energy: f32,
}

struct Fit {
    weightings: [Weighting; 2],
    usage: Array<Usage>,
    /// One number: see [`Catalogue::mean_cosine`].
    mean_cosine: Array<f32>,
    segment: Segment,
}

/// The documents' vectors, postings and facts.
pub struct Catalogue {
    fit: Arc<Fit>,
    recent: Segment,
}

impl Catalogue {
    /// Fits the statistics to `documents`, which are in the order of their ids.
    pub fn fit(documents: &[(DocumentId, Features)]) -> Self {
        let weightings = Field::ALL.map(|field| {
            Weighting::fit(field, &documents.iter().map(|(_, f)| field.of(f)).collect::<Vec<_>>())
        });
        let segment = Segment::build(documents, &weightings);
        let (usage, mean_cosine) = usage(&segment, weightings[Field::Text as usize].width());
        let (usage, mean_cosine) = (usage.into(), vec![mean_cosine].into());
        let recent = Segment::build(&[], &weightings);
        Self { fit: Arc::new(Fit { weightings, usage, mean_cosine, segment }), recent }
    }

    /// The same fit with all the documents `changed` since. A removed one has default features.
    pub fn with_recent(&self, changed: &[(DocumentId, Features)]) -> Self {
        Self { fit: self.fit.clone(), recent: Segment::build(changed, &self.fit.weightings) }
    }

    /// Maps the two files, unless one is missing or damaged.
    pub fn open(fit: &Path, recent: &Path) -> Option<Self> {
        let mut file = Arrays::open(fit)?;
        let weightings =
            [Weighting::take(Field::Text, &mut file)?, Weighting::take(Field::Authors, &mut file)?];
        let fit = Fit {
            weightings,
            usage: file.take()?,
            mean_cosine: file.take()?,
            segment: Segment::take(&mut file)?,
        };
        Some(Self { fit: Arc::new(fit), recent: Segment::take(&mut Arrays::open(recent)?)? })
    }

    pub fn save_fit(&self, path: &Path) -> Result<()> {
        arrays::write(path, &self.fit_arrays()).map_err(Error::at(path))
    }

    pub fn save_recent(&self, path: &Path) -> Result<()> {
        arrays::write(path, &self.recent.arrays()).map_err(Error::at(path))
    }

    /// A hash of the whole fit, which names its file.
    pub fn checksum(&self) -> i64 {
        let hash = |seed, bytes: &&[u8]| xxhash_rust::xxh3::xxh3_64_with_seed(bytes, seed);
        self.fit_arrays().iter().fold(0, hash) as i64
    }

    fn fit_arrays(&self) -> Vec<&[u8]> {
        let statistics = self.fit.weightings.iter().flat_map(Weighting::arrays);
        statistics
            .chain([self.fit.usage.bytes(), self.fit.mean_cosine.bytes()])
            .chain(self.fit.segment.arrays())
            .collect()
    }

    #[inline]
    fn find(&self, document: DocumentId) -> Option<(&Segment, usize)> {
        let segments = [&self.recent, &self.fit.segment];
        segments.into_iter().find_map(|segment| Some((segment, segment.position(document)?)))
    }

    /// A document's vector, at length 1 or empty.
    #[inline]
    pub fn vector(&self, field: Field, document: DocumentId) -> Vector<'_> {
        Vector::from_words(self.words(field, document))
    }

    /// Each document's vector, fetched faster than one by one.
    pub fn vectors(
        &self,
        field: Field,
        documents: impl IntoIterator<Item = DocumentId>,
    ) -> Vec<Vector<'_>> {
        let rows: Vec<_> = documents.into_iter().map(|id| self.words(field, id)).collect();
        math::warm(rows.iter().copied());
        rows.into_iter().map(Vector::from_words).collect()
    }

    #[inline]
    fn words(&self, field: Field, document: DocumentId) -> &[Entry] {
        self.find(document).map_or(&[], |(segment, at)| segment.words(field, at))
    }

    #[inline]
    pub fn facts(&self, document: DocumentId) -> Facts {
        self.find(document).map_or_else(Facts::default, |(segment, at)| segment.facts[at])
    }

    /// The vector that `features` have under the frozen statistics.
    pub fn weigh(&self, field: Field, features: &Features) -> Packed {
        self.fit.weightings[field as usize].vector(field.of(features))
    }

    /// The dimension of the term or author with this hash.
    pub fn dimension(&self, field: Field, hash: u32) -> u32 {
        self.fit.weightings[field as usize].dimension(hash)
    }

    /// How many dimensions the vectors of `field` have.
    pub fn width(&self, field: Field) -> usize {
        self.fit.weightings[field as usize].width()
    }

    /// By text dimension. Commoner terms come first.
    pub fn usage(&self) -> &[Usage] {
        &self.fit.usage
    }

    /// The mean text cosine of two documents of the library.
    pub fn mean_cosine(&self) -> f32 {
        self.fit.mean_cosine.first().copied().unwrap_or(0.0)
    }

    /// The documents that use `dimension`, and perhaps some that did so before they changed.
    pub fn holders(&self, field: Field, dimension: u32) -> impl Iterator<Item = DocumentId> + '_ {
        let postings =
            [&self.fit.segment, &self.recent].map(|segment| segment.postings(field, dimension));
        postings.into_iter().flatten().map(|entry| DocumentId(entry.index()))
    }

    /// One more than the highest document id.
    pub fn id_limit(&self) -> usize {
        let last = |segment: &Segment| segment.documents.last().map_or(0, |id| id.0 as usize + 1);
        last(&self.recent).max(last(&self.fit.segment))
    }

    /// How many documents the statistics were fitted to.
    pub fn fitted(&self) -> usize {
        self.fit.segment.documents.len()
    }

    /// About how many documents there are.
    pub fn size(&self) -> usize {
        self.fit.segment.documents.len() + self.recent.documents.len()
    }

    /// Every document that may be recommended.
    pub fn listed(&self) -> impl Iterator<Item = (DocumentId, Facts)> + '_ {
        fn all(segment: &Segment) -> impl Iterator<Item = (DocumentId, Facts)> + '_ {
            segment.documents.iter().copied().zip(segment.facts.iter().copied())
        }
        let unchanged =
            all(&self.fit.segment).filter(|&(id, _)| self.recent.position(id).is_none());
        unchanged.chain(all(&self.recent)).filter(|(_, facts)| facts.listed == 1)
    }

    /// Each of `documents`, with the inner product of its text and `query`.
    pub fn products(&self, query: &Weights, documents: Vec<DocumentId>) -> Vec<(DocumentId, f32)> {
        let vectors = self.vectors(Field::Text, documents.iter().copied());
        documents.into_iter().zip(vectors.into_iter().map(|vector| query.dot(vector))).collect()
    }

    /// The text cosine of each of `rows` with each of `columns`. `rows` should be the shorter.
    pub fn cosines(&self, rows: &[DocumentId], columns: &[DocumentId]) -> nalgebra::DMatrix<f32> {
        let [rows, columns] =
            [rows, columns].map(|ids| self.vectors(Field::Text, ids.iter().copied()));
        math::cosines(&rows, &columns, self.width(Field::Text))
    }

    /// The text cosine of each pair of `documents`.
    pub fn gram(&self, documents: &[DocumentId]) -> nalgebra::DMatrix<f32> {
        math::gram(&self.vectors(Field::Text, documents.iter().copied()), self.width(Field::Text))
    }
}

/// Each dimension's usage, and the squared length of the mean vector. Sums are in fixed point, so
/// that the order of the documents does not matter.
fn usage(segment: &Segment, width: usize) -> (Vec<Usage>, f32) {
    const UNIT: f32 = (1 << 24) as f32;
    let (mut sums, count) = (vec![[0u64; 2]; width], segment.documents.len());
    for position in 0..count {
        for (dimension, weight) in Vector::from_words(segment.words(Field::Text, position)).iter() {
            let [sum, squares] = &mut sums[dimension as usize];
            *sum += u64::from((weight * UNIT) as u32);
            *squares += u64::from((weight * weight * UNIT) as u32);
        }
    }
    let means: Vec<_> =
        sums.iter().map(|sums| sums.map(|sum| sum as f32 / UNIT / count.max(1) as f32)).collect();
    let mean_cosine = means.iter().map(|[mean, _]| mean * mean).sum::<f32>().max(f32::MIN_POSITIVE);
    let usage = (0..).zip(means).map(|(dimension, [mean, square])| {
        let alone = segment.postings(Field::Text, dimension).len() == 1;
        Usage { mean, energy: if alone { f32::INFINITY } else { square / mean_cosine } }
    });
    (usage.collect(), mean_cosine)
}
