//! `uscf`: user semantic collaborative filtering (Ben Ticha et al. 2015).
//!
//! A reader's profile is a block for each attribute, at length 1. Blocks are made from the current
//! ratings and documents, through a frozen [`Basis`].

use nalgebra::DMatrix;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::knn::{ReaderLikeness, Seat, Sheet};
use super::semantic::{Frequencies, Values};
use super::{Attribute, AttributeClass, Basis, Fits, Recipe};
use crate::math::cluster::{self, Membership};
use crate::math::{self, Sparse, entries, product};
use crate::{Error, Result};

const DEFAULT_RANK: usize = 200;
/// The highest rank, and the most numbers that the vectors of documents and values may hold.
const MOST: (usize, usize) = (4_000, 500_000_000);
/// Blocks are in single precision, where a product below this cannot be told from zero.
const NOISE: f64 = 1e-6;

/// Every reader's profile: the matrix Q.
pub struct Profiles {
    /// Seats by the dimensions of the LSA and cluster blocks.
    dense: DMatrix<f64>,
    unreduced: Vec<Unreduced>,
    /// Eq. 9's weights, seats by places.
    rocchio: Sparse<f32>,
    /// By seat.
    lengths: Vec<f64>,
}

/// A Rocchio block without LSA. It would be as wide as the vocabulary, so it is kept as its factors.
struct Unreduced {
    /// Places by values, each row at length 1.
    documents: Sparse<f32>,
    values: Sparse<f32>,
    /// By seat: what brings the block to length 1, or 0 for an empty one.
    scales: Vec<f64>,
}

impl Profiles {
    pub fn new(
        sheet: &Sheet,
        fits: &Fits,
        wanted: &[Attribute],
        rank: Option<usize>,
    ) -> Result<Self> {
        let values = fits.values()?;
        let usage = usage(sheet, values);
        let rocchio = rocchio(&usage);
        let (mut blocks, mut unreduced) = (Vec::new(), Vec::new());
        for (attribute, frequencies) in values.select(wanted)? {
            let class = attribute.class.unwrap_or_else(|| frequencies.class());
            let block = Block {
                fits,
                attribute: Attribute { class: Some(class), ..attribute },
                frequencies,
            };
            match class {
                AttributeClass::Dependent if rank == Some(0) => {
                    unreduced.push(Unreduced::new(&block.frequencies, &rocchio));
                }
                AttributeClass::Dependent => blocks.push(product(&rocchio, &block.latent(rank)?)),
                AttributeClass::Multi => blocks.push(block.centres(&usage, Membership::Fuzzy)?),
                AttributeClass::Single => blocks.push(block.centres(&usage, Membership::Hard)?),
            }
        }
        let dense = joined(blocks, sheet.readers.len());
        let length = |(seat, square): (Seat, &f64)| {
            let filled = unreduced.iter().filter(|block| block.scales[seat] > 0.0).count();
            (square + filled as f64).sqrt().max(NOISE)
        };
        let lengths =
            dense.component_mul(&dense).column_sum().iter().enumerate().map(length).collect();
        Ok(Self { dense, unreduced, rocchio, lengths })
    }
}

impl ReaderLikeness for Profiles {
    /// Eq. 10.
    fn rows(&self, _: &Sheet, seats: &[Seat]) -> Vec<Vec<f64>> {
        let mut products = DMatrix::zeros(self.lengths.len(), seats.len());
        if !self.dense.is_empty() {
            products.gemm(1.0, &self.dense, &self.dense.select_rows(seats).transpose(), 0.0);
        }
        self.unreduced.iter().for_each(|block| block.add(&self.rocchio, seats, &mut products));
        let row = |(at, &seat): (usize, &Seat)| {
            let cosine = |(&product, length): (&f64, &f64)| {
                if product > NOISE {
                    (product / (self.lengths[seat] * length)).min(1.0)
                } else {
                    0.0
                }
            };
            products.column(at).as_slice().iter().zip(&self.lengths).map(cosine).collect()
        };
        seats.iter().enumerate().map(row).collect()
    }
}

/// Section 4.2's usage vectors, as columns: seats by places, each score less its reader's mean.
fn usage(sheet: &Sheet, values: &Values) -> Sparse<f32> {
    let placed = |(id, deviation): (usize, f64)| Some((values.place(id)?, deviation as f32));
    let rows =
        (0..sheet.readers.len()).map(|seat| sheet.overall().deviations(seat).filter_map(placed));
    math::sparse(rows, values.documents.len())
}

/// Eq. 9's weights: 1 / |R| for a document at or above the reader's mean, and −1 / |NR| below it.
fn rocchio(usage: &Sparse<f32>) -> Sparse<f32> {
    let mut weights = usage.clone();
    for mut row in weights.outer_iterator_mut() {
        let relevant = row.data().iter().filter(|&&deviation| deviation >= 0.0).count() as f32;
        let others = row.nnz() as f32 - relevant;
        row.map_inplace(|&deviation| if deviation >= 0.0 { 1.0 / relevant } else { -1.0 / others });
    }
    weights
}

/// Algorithm 1: the `blocks` side by side, each at length 1, with a row for each of `seats`.
fn joined(blocks: Vec<DMatrix<f32>>, seats: usize) -> DMatrix<f64> {
    let width = blocks.iter().map(DMatrix::nrows).sum();
    let mut cells = Vec::with_capacity(seats * width);
    for block in blocks {
        cells.extend(math::unit_columns(block).transpose().iter().map(|&cell| f64::from(cell)));
    }
    DMatrix::from_vec(seats, width, cells)
}

/// An attribute whose block needs a fit.
struct Block<'a> {
    fits: &'a Fits<'a>,
    attribute: Attribute,
    frequencies: Frequencies,
}

impl Block<'_> {
    /// The documents in the latent space.
    fn latent(self, asked: Option<usize>) -> Result<DMatrix<f32>> {
        let (rows, columns) = self.frequencies.tf.shape();
        let (name, most) = (self.attribute.names.join("+"), MOST.0.min(MOST.1 / (rows + columns)));
        let rank = asked.unwrap_or(DEFAULT_RANK.min(most));
        if rank.min(rows).min(columns) > most {
            return Err(Error::Invalid(format!(
                "an LSA rank of {rank} is too high for {name}: give at most {most}, or 0 for no reduction"
            )));
        }
        let recipe = Recipe { attribute: self.attribute, rank, ratings: None };
        let basis = self.fits.basis(recipe, || Basis::latent(&self.frequencies, rank))?;
        if asked.is_some() && basis.rank() < rank {
            let found = basis.rank();
            self.fits.remark(format!(
                "The LSA rank of {name} is lowered from {rank} to {found}, which is all that the data has."
            ));
        }
        Ok(basis.project(&self.frequencies))
    }

    /// Each reader's coordinate in each centre.
    fn centres(self, usage: &Sparse<f32>, kind: Membership) -> Result<DMatrix<f32>> {
        let values = self.fits.values()?;
        let parts: [&[u8]; 3] = [
            bytemuck::cast_slice(usage.indptr().into_raw_storage()),
            bytemuck::cast_slice(usage.indices()),
            bytemuck::cast_slice(usage.data()),
        ];
        let ratings = Some(parts.iter().fold(0, |seed, bytes| xxh3_64_with_seed(bytes, seed)));
        let fit = || Basis::clusters(&self.frequencies, values, &math::transposed(usage), kind);
        let basis = self.fits.basis(Recipe { attribute: self.attribute, rank: 0, ratings }, fit)?;
        Ok(cluster::centres(usage, &basis.memberships(&self.frequencies, values)))
    }
}

impl Unreduced {
    fn new(frequencies: &Frequencies, rocchio: &Sparse<f32>) -> Self {
        let documents = math::unit_rows(frequencies.tf_idf());
        let scale = |seat: Seat| {
            let mut block = math::Scratch::new(documents.cols());
            for (place, weight) in entries(rocchio, seat) {
                block.add(entries(&documents, place).map(|(at, cell)| (at as u32, weight * cell)));
            }
            let length = block.iter().map(|cell| f64::from(cell.1).powi(2)).sum::<f64>().sqrt();
            if length > NOISE { length.recip() } else { 0.0 }
        };
        let scales = (0..rocchio.rows()).into_par_iter().map(scale).collect();
        Self { values: math::transposed(&documents), documents, scales }
    }

    /// Adds the product of every reader's block (rows) with those of `seats` (columns). With the
    /// weights W and the documents X, the blocks are W X, and their products W X Xᵀ Wᵀ.
    fn add(&self, rocchio: &Sparse<f32>, seats: &[Seat], products: &mut DMatrix<f64>) {
        let mut weights = DMatrix::zeros(seats.len(), rocchio.cols());
        for (at, &seat) in seats.iter().enumerate() {
            entries(rocchio, seat).for_each(|(place, weight)| weights[(at, place)] = weight);
        }
        let raw = product(rocchio, &product(&self.documents, &product(&self.values, &weights)));
        for (at, &seat) in seats.iter().enumerate() {
            for (other, scale) in self.scales.iter().enumerate() {
                products[(other, at)] += f64::from(raw[(at, other)]) * self.scales[seat] * scale;
            }
        }
    }
}
