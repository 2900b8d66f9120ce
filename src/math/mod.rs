//! Sparse vectors and selection. Nothing here knows about papers.

pub mod cluster;
mod cosines;
mod matrix;
mod numbering;
mod scratch;
mod select;
mod sparse;
pub mod svd;

pub use cosines::{cosines, gram};
pub use matrix::{
    Sparse, entries, product, row_products, shared_cosines, sparse, transposed, unit_columns,
    unit_rows,
};
pub use numbering::{Numbering, Weights};
pub use scratch::Scratch;
pub use select::{each_mark, highest, keep_first, marked, strongest, top};
pub use sparse::{Entry, INDEX_LIMIT, Packed, Rows, Vector, warm, width};

/// Scales `weights` to length 1, unless all are zero.
pub fn normalise(weights: &mut [(u32, f32)]) {
    let length = weights.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
    if length > 0.0 {
        weights.iter_mut().for_each(|(_, weight)| *weight /= length);
    }
}

/// The mean and the standard deviation, both 0 without values.
pub fn spread(values: impl Iterator<Item = f32> + Clone) -> (f32, f32) {
    let count = values.clone().count().max(1) as f64;
    let mean = values.clone().map(f64::from).sum::<f64>() / count;
    let variance = values.map(|value| (f64::from(value) - mean).powi(2)).sum::<f64>() / count;
    (mean as f32, variance.sqrt() as f32)
}
