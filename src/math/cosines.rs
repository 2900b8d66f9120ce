//! The inner products of all pairs of two lists of sparse vectors.

use multiversion::multiversion;
use nalgebra::DMatrix;

use super::{Entry, Numbering, Vector};

/// This many vectors are laid out densely, side by side, and multiplied at once.
const LANES: usize = 32;

/// The inner product of each of `left` (rows) with each of `right` (columns), over indices below
/// `width`. `left` should be the shorter list.
pub fn cosines(left: &[Vector], right: &[Vector], width: usize) -> DMatrix<f32> {
    products(left, right, width, false)
}

/// [`cosines`] of `vectors` with themselves, for half the work.
pub fn gram(vectors: &[Vector], width: usize) -> DMatrix<f32> {
    let mut products = products(vectors, vectors, width, true);
    products.fill_lower_triangle_with_upper_triangle();
    products
}

/// With `upper`, most of what lies below the diagonal is left out.
fn products(left: &[Vector], right: &[Vector], width: usize, upper: bool) -> DMatrix<f32> {
    let mut products = DMatrix::zeros(left.len(), right.len());
    let (mut numbers, mut levels) = (Vec::new(), Vec::new());
    let entries = left.iter().flat_map(|vector| vector.entries);
    let slots = Numbering::of(width, entries.map(|entry| entry.index()));
    // The slots of each vector's indices, end to end.
    right.iter().for_each(|vector| slots.translate(vector.entries, &mut numbers));
    let mut own = Vec::new();
    for (start, block) in (0..).step_by(LANES).zip(left.chunks(LANES)) {
        // A slot has a lane for each vector. Slot 0, for the indices that none has, stays zero.
        levels.clear();
        levels.resize(slots.size(), [0u8; LANES]);
        let mut scales = [0.0; LANES];
        for (lane, vector) in block.iter().enumerate() {
            scales[lane] = vector.scale;
            own.clear();
            slots.translate(vector.entries, &mut own);
            for (entry, &slot) in vector.entries.iter().zip(&own) {
                let level = &mut levels[slot as usize][lane];
                *level = level.saturating_add(entry.level() as u8);
            }
        }
        levels[0] = [0; LANES];
        let mut rest = numbers.as_slice();
        for (column, vector) in right.iter().enumerate() {
            let theirs = rest.split_off(..vector.entries.len()).unwrap_or_default();
            if upper && column < start {
                continue;
            }
            let sums = multiply(&levels, theirs, vector.entries);
            let cells = &mut products.as_mut_slice()[column * left.len() + start..][..block.len()];
            for ((cell, sum), scale) in cells.iter_mut().zip(sums).zip(scales) {
                *cell = sum as f32 * (scale * vector.scale);
            }
        }
    }
    products
}

#[multiversion(targets("x86_64+avx2"))]
fn multiply(levels: &[[u8; LANES]], slots: &[u32], entries: &[Entry]) -> [u32; LANES] {
    let mut sums = [0u32; LANES];
    for (&slot, entry) in slots.iter().zip(entries) {
        let (theirs, level) = (&levels[slot as usize], entry.level());
        for (sum, &theirs) in sums.iter_mut().zip(theirs) {
            *sum = sum.wrapping_add(u32::from(theirs) * level);
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, vec};

    use super::*;
    use crate::math::Packed;

    proptest::proptest! {
        #![proptest_config(crate::seeded(32))]
        #[test]
        fn every_product_is_the_sum_over_shared_indices(
            weights in vec(btree_map(0..50u32, 0.1..9.0f32, 0..20), 0..70),
        ) {
            let packed: Vec<_> =
                weights.into_iter().map(|w| Packed::unit(&Vec::from_iter(w))).collect();
            let vectors: Vec<_> = packed.iter().map(Packed::view).collect();
            let expected = DMatrix::from_fn(vectors.len(), vectors.len(), |a, b| {
                let pairs = vectors[a].iter().flat_map(|x| vectors[b].iter().map(move |y| (x, y)));
                pairs.filter(|(x, y)| x.0 == y.0).map(|(x, y)| x.1 * y.1).sum::<f32>()
            });
            for found in [gram(&vectors, 50), cosines(&vectors, &vectors, 50)] {
                assert!((found - &expected).iter().all(|error| error.abs() < 1e-5));
            }
        }
    }
}
