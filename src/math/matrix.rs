//! Sparse matrices, held by rows, and their products with dense ones.
//!
//! A dense matrix holds one vector in each column, since nalgebra stores a column in one piece.

use nalgebra::DMatrix;
use rayon::prelude::*;

/// A vector shorter than this is rounding error, and has no direction.
const NEGLIGIBLE: f32 = 1e-6;

/// So many cells of a vector are summed at a time.
const LANES: usize = 32;

/// Those cells, in whole cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Slice([f32; LANES]);

/// A sparse matrix in compressed rows.
pub type Sparse<T> = sprs::CsMatI<T, u32, usize>;

/// The matrix of these `rows`. Each holds distinct columns below `width`, in any order.
pub fn sparse<T, Row>(rows: impl IntoIterator<Item = Row>, width: usize) -> Sparse<T>
where
    Row: IntoIterator<Item = (u32, T)>,
{
    let (mut starts, mut cells, mut sorted) = (vec![0], (Vec::new(), Vec::new()), Vec::new());
    for row in rows {
        sorted.extend(row);
        sorted.sort_unstable_by_key(|cell| cell.0);
        cells.extend(sorted.drain(..));
        starts.push(cells.0.len());
    }
    Sparse::new((starts.len() - 1, width), starts, cells.0, cells.1)
}

/// The transpose, again held by rows.
pub fn transposed<T: Clone + Default>(matrix: &Sparse<T>) -> Sparse<T> {
    matrix.transpose_view().to_other_storage()
}

/// The columns and values of one row. A row past the end is empty.
pub fn entries<T: Copy>(
    matrix: &Sparse<T>,
    row: usize,
) -> impl ExactSizeIterator<Item = (usize, T)> + Clone + '_ {
    let span = if row < matrix.rows() { matrix.indptr().outer_inds_sz(row) } else { 0..0 };
    let columns = matrix.indices()[span.clone()].iter().map(|&column| column as usize);
    columns.zip(matrix.data()[span].iter().copied())
}

/// The cosine of one row with each row, on only the columns that the two share. `columns` is the
/// transpose of `rows`.
pub fn shared_cosines(
    rows: &Sparse<f64>,
    columns: &Sparse<f64>,
    row: usize,
) -> impl Iterator<Item = Option<f64>> {
    let mut sums = vec![[0.0; 3]; rows.rows()];
    for (column, a) in entries(rows, row) {
        for (other, b) in entries(columns, column) {
            let [ab, aa, bb] = sums[other];
            sums[other] = [ab + a * b, aa + a * a, bb + b * b];
        }
    }
    sums.into_iter().map(|[ab, aa, bb]| (aa * bb > 0.0).then(|| ab / (aa * bb).sqrt()))
}

/// For each row of `weights`, the sum of the `vectors` that it weighs, on every core.
///
/// It goes a slice of the vectors at a time, so that a sum stays in registers and all that it
/// reads stays in the cache.
pub fn product(weights: &Sparse<f32>, vectors: &DMatrix<f32>) -> DMatrix<f32> {
    let size = vectors.nrows();
    let mut sums = zeros(size, weights.rows());
    let mut slices = vec![Slice([0.0; LANES]); vectors.ncols()];
    for start in (0..size).step_by(LANES) {
        let span = start..size.min(start + LANES);
        let pairs = slices.par_iter_mut().zip(vectors.as_slice().par_chunks(size));
        pairs.with_min_len(1_024).for_each(|(slice, vector)| {
            slice.0[..span.len()].copy_from_slice(&vector[span.clone()]);
        });
        let columns = sums.as_mut_slice().par_chunks_mut(size).with_min_len(16);
        columns.enumerate().for_each(|(row, sum)| {
            let cells = weights.indptr().outer_inds_sz(row);
            let (indices, factors) = (&weights.indices()[cells.clone()], &weights.data()[cells]);
            sum[span.clone()].copy_from_slice(&weighed(&slices, indices, factors).0[..span.len()]);
        });
    }
    sums
}

/// Σ factor × the slice at its index. Each lane adds in order, so every processor rounds alike.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn weighed(slices: &[Slice], indices: &[u32], factors: &[f32]) -> Slice {
    let mut sum = [0.0; LANES];
    for (&index, factor) in indices.iter().zip(factors) {
        sum.iter_mut().zip(&slices[index as usize].0).for_each(|(sum, cell)| *sum += factor * cell);
    }
    Slice(sum)
}

/// A matrix of zeros that no thread has had to write.
pub fn zeros(rows: usize, columns: usize) -> DMatrix<f32> {
    DMatrix::from_vec(rows, columns, vec![0.0; rows * columns])
}

/// Each column at length 1, or zero.
pub fn unit_columns(mut vectors: DMatrix<f32>) -> DMatrix<f32> {
    let size = vectors.nrows().max(1);
    vectors.as_mut_slice().chunks_mut(size).for_each(to_unit);
    vectors
}

/// Each row at length 1, or zero.
pub fn unit_rows(mut matrix: Sparse<f32>) -> Sparse<f32> {
    for row in 0..matrix.rows() {
        let span = matrix.indptr().outer_inds_sz(row);
        to_unit(&mut matrix.data_mut()[span]);
    }
    matrix
}

fn to_unit(vector: &mut [f32]) {
    let length = vector.iter().map(|cell| cell * cell).sum::<f32>().sqrt();
    let factor = if length > NEGLIGIBLE { length.recip() } else { 0.0 };
    vector.iter_mut().for_each(|cell| *cell *= factor);
}

/// The inner product of one row with each row. `columns` is the transpose of `rows`.
pub fn row_products<T>(rows: &Sparse<T>, columns: &Sparse<T>, row: usize) -> Vec<f64>
where
    T: Copy + Into<f64>,
{
    let mut products = vec![0.0; rows.rows()];
    for (column, a) in entries(rows, row) {
        entries(columns, column).for_each(|(other, b)| products[other] += a.into() * b.into());
    }
    products
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_equals_the_dense_one_whether_or_not_the_lanes_divide_its_size() {
        let weights = DMatrix::from_fn(7, 9, |row, column| ((row * column) % 4) as f32);
        let cells = |row| (0..9).map(|at| (at as u32, weights[(row, at)])).collect::<Vec<_>>();
        for size in [0, 1, LANES, 2 * LANES + 3] {
            let vectors = DMatrix::from_fn(size, 9, |cell, at| cell as f32 - 3.0 * at as f32);
            let found = product(&sparse((0..7).map(cells), 9), &vectors);
            assert_eq!(found, &vectors * weights.transpose());
        }
    }
}
