//! Dense work space for sparse sums.

use std::cell::RefCell;
use std::hint::select_unpredictable;

use super::Vector;

thread_local! {
    /// Buffers of zeros, kept so that a sum costs what it touches and not its dimension.
    static SPARE: RefCell<Vec<Vec<f32>>> = const { RefCell::new(Vec::new()) };
}

/// A dense vector that remembers which of its cells were written.
pub struct Scratch {
    cells: Vec<f32>,
    touched: Vec<u32>,
}

impl Scratch {
    /// At least `size` zeros.
    pub fn new(size: usize) -> Self {
        let spare = SPARE.with_borrow_mut(Vec::pop).filter(|cells| cells.len() >= size);
        Self { cells: spare.unwrap_or_else(|| vec![0.0; size]), touched: Vec::new() }
    }

    /// `weights`, spread over `size` cells.
    pub fn of(size: usize, weights: impl ExactSizeIterator<Item = (u32, f32)>) -> Self {
        let mut scratch = Self::new(size);
        scratch.add(weights);
        scratch
    }

    /// The value of a cell; 0 past the end.
    #[inline]
    pub fn get(&self, index: u32) -> f32 {
        self.cells.get(index as usize).copied().unwrap_or(0.0)
    }

    /// Adds to each of these cells.
    #[inline]
    pub fn add(&mut self, weights: impl ExactSizeIterator<Item = (u32, f32)>) {
        let mut count = self.touched.len();
        self.touched.resize(count + weights.len(), 0);
        let (cells, touched) = (self.cells.as_mut_slice(), self.touched.as_mut_slice());
        for (index, weight) in weights {
            let Some(cell) = cells.get_mut(index as usize) else { continue };
            // Whether a cell is new cannot be predicted, so this avoids a branch.
            touched[count] = index;
            count += usize::from(cell.to_bits() == 0);
            // A written cell that sums to nothing holds −0, so that +0 always means untouched.
            let sum = (*cell + weight).to_bits();
            *cell = f32::from_bits(select_unpredictable(sum == 0, (-0.0f32).to_bits(), sum));
        }
        self.touched.truncate(count);
    }

    /// Adds `factor` × `vector`.
    pub fn add_scaled(&mut self, vector: Vector, factor: f32) {
        self.add(Vector { scale: factor * vector.scale, ..vector }.iter());
    }

    /// The inner product with `vector`.
    pub fn dot(&self, vector: Vector) -> f32 {
        vector.iter().map(|(index, weight)| self.get(index) * weight).sum()
    }

    /// The cells that were written, in the order of their first writing.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u32, f32)> + Clone + '_ {
        self.touched.iter().map(|&index| (index, self.cells[index as usize]))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.touched.iter().for_each(|&index| self.cells[index as usize] = 0.0);
        SPARE.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.cells)));
    }
}
