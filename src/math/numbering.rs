//! Sets of indices at two bits an index, so that looking one up stays in the processor's cache.

use multiversion::multiversion;

use super::{Entry, Vector, each_mark};

/// Numbers a set of indices from 1, in their order. Number 0 stands for all others.
pub struct Numbering {
    /// For each 32 indices: which are in the set, and how many came before.
    words: Vec<[u32; 2]>,
    count: u32,
}

impl Numbering {
    /// Leaves out the indices from `size` on.
    pub fn of(size: usize, indices: impl Iterator<Item = u32>) -> Self {
        let mut words = vec![[0; 2]; size.div_ceil(32)];
        indices.for_each(|index| {
            if let Some([bits, _]) = words.get_mut(index as usize / 32) {
                *bits |= 1 << (index % 32);
            }
        });
        Self { count: count(&mut words), words }
    }

    /// How many numbers there are, with 0.
    pub fn size(&self) -> usize {
        self.count as usize + 1
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> usize {
        let [bits, before] = self.words.get(index as usize / 32).copied().unwrap_or_default();
        let so_far = bits << (31 - index % 32);
        ((before + so_far.count_ones()) * (so_far >> 31)) as usize
    }

    #[inline]
    pub fn contains(&self, index: u32) -> bool {
        self.words.get(index as usize / 32).is_some_and(|[bits, _]| bits >> (index % 32) & 1 == 1)
    }

    /// The indices, in the order of their numbers.
    pub fn indices(&self) -> Vec<u32> {
        let mut indices = Vec::with_capacity(self.size());
        for (start, &[bits, _]) in (0..).step_by(32).zip(&self.words) {
            each_mark(bits.into(), |at| indices.push(start + at));
        }
        indices
    }

    /// Appends the number of each entry's index.
    pub fn translate(&self, entries: &[Entry], numbers: &mut Vec<u32>) {
        let start = numbers.len();
        numbers.resize(start + entries.len(), 0);
        translate(self, entries, &mut numbers[start..]);
    }
}

#[multiversion(targets("x86_64+avx2+bmi2+popcnt"))]
fn count(words: &mut [[u32; 2]]) -> u32 {
    let mut count = 0;
    for [bits, before] in words {
        *before = count;
        count += bits.count_ones();
    }
    count
}

#[multiversion(targets("x86_64+avx2+bmi2+popcnt"))]
fn translate(numbering: &Numbering, entries: &[Entry], numbers: &mut [u32]) {
    for (number, entry) in numbers.iter_mut().zip(entries) {
        *number = numbering.get(entry.index()) as u32;
    }
}

/// A sparse vector of any signs, laid out to be multiplied with many.
pub struct Weights {
    numbering: Numbering,
    by_number: Vec<f32>,
}

impl Weights {
    /// The weights of an index that comes twice add up.
    pub fn of(weights: &[(u32, f32)]) -> Self {
        let indices = weights.iter().map(|weight| weight.0);
        let numbering = Numbering::of(indices.clone().max().unwrap_or(0) as usize + 1, indices);
        let mut by_number = vec![0.0; numbering.size()];
        weights.iter().for_each(|&(index, weight)| by_number[numbering.get(index)] += weight);
        Self { numbering, by_number }
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> f32 {
        self.by_number[self.numbering.get(index)]
    }

    /// The inner product with `vector`.
    pub fn dot(&self, vector: Vector) -> f32 {
        dot(self, vector.entries) * vector.scale
    }
}

#[multiversion(targets("x86_64+avx2+bmi2+popcnt"))]
fn dot(weights: &Weights, entries: &[Entry]) -> f32 {
    let mut sum = 0.0;
    for entry in entries {
        sum += weights.get(entry.index()) * entry.level() as f32;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::seeded(64))]
        #[test]
        fn an_index_has_its_place_in_the_set(set in proptest::collection::btree_set(0..200u32, 0..90)) {
            let numbering = Numbering::of(160, set.iter().rev().copied());
            for index in 0..300 {
                let place = set.range(..160).position(|&member| member == index);
                assert_eq!(numbering.get(index), place.map_or(0, |at| at + 1));
            }
        }
    }
}
