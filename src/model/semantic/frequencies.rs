//! One attribute as a matrix of documents by values (Ben Ticha et al. 2015, sections 4.1 and 5.1).

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::AttributeClass;
use crate::math::{self, Sparse, entries};

/// An attribute with more values than this is dependent, and no clustering has more clusters.
pub const FEW: usize = 256;
/// Values still grow with the library if more than this share of all occurrences stand alone.
const GROWTH: f64 = 0.1;

/// How often each document has each value of an attribute.
pub struct Frequencies {
    /// By column, commonest first: the value's hash, and how many documents have it.
    pub values: Vec<(u32, u32)>,
    /// Eq. 4: places by columns, each count over the highest of its document.
    pub tf: Sparse<f32>,
}

impl Frequencies {
    /// From each document's values and counts. A value that is listed twice counts once.
    pub fn new(mut bags: Vec<Vec<(u32, u8)>>) -> Self {
        bags.par_iter_mut().for_each(|bag| {
            bag.sort_unstable_by_key(|&(value, times)| (value, Reverse(times)));
            bag.dedup_by_key(|found| found.0);
        });
        let mut holders = FxHashMap::<u32, u32>::default();
        bags.iter().flatten().for_each(|found| *holders.entry(found.0).or_default() += 1);
        let mut values: Vec<_> = holders.into_iter().collect();
        values.sort_unstable_by_key(|&(value, holders)| (Reverse(holders), value));
        let columns: FxHashMap<u32, u32> = values.iter().map(|value| value.0).zip(0..).collect();
        bags.par_iter_mut().for_each(|bag| {
            bag.iter_mut().for_each(|found| found.0 = columns[&found.0]);
            bag.sort_unstable_by_key(|found| found.0);
        });
        let rows = bags.into_iter().map(|bag| {
            let most = f32::from(bag.iter().map(|found| found.1).max().unwrap_or(1));
            bag.into_iter().map(move |(column, times)| (column, f32::from(times) / most))
        });
        Self { tf: math::sparse(rows, values.len()), values }
    }

    /// Eq. 5.
    pub fn idf(&self) -> Vec<f32> {
        self.values.iter().map(|value| (self.tf.rows() as f32 / value.1 as f32).ln()).collect()
    }

    /// Eq. 6.
    pub fn tf_idf(&self) -> Sparse<f32> {
        let (idf, mut weights) = (self.idf(), self.tf.clone());
        let cells = weights.data_mut().iter_mut().zip(self.tf.indices());
        cells.for_each(|(weight, &column)| *weight *= idf[column as usize]);
        weights
    }

    /// The class that the data suggests. The share of occurrences whose value occurs only once is
    /// the chance that the next one is new (Good 1953).
    pub fn class(&self) -> AttributeClass {
        let lone = self.values.iter().filter(|value| value.1 == 1).count();
        if self.values.len() > FEW || lone as f64 > GROWTH * self.tf.nnz() as f64 {
            AttributeClass::Dependent
        } else if self.tf.max_outer_nnz() > 1 {
            AttributeClass::Multi
        } else {
            AttributeClass::Single
        }
    }

    /// The share of the documents that have a value in common with some others, but not with all.
    pub fn coverage(&self) -> f64 {
        let count = self.tf.rows();
        let links =
            |(column, _): (usize, f32)| (2..count).contains(&(self.values[column].1 as usize));
        let linked = (0..count).filter(|&place| entries(&self.tf, place).any(links));
        linked.count() as f64 / count.max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(documents: impl IntoIterator<Item = Vec<u32>>) -> Frequencies {
        let bag = |values: Vec<u32>| values.into_iter().map(|value| (value, 1)).collect();
        Frequencies::new(documents.into_iter().map(bag).collect())
    }

    fn weights(frequencies: &Frequencies, place: usize) -> Vec<(u32, f32)> {
        let named = |(column, weight): (usize, f32)| (frequencies.values[column].0, weight);
        entries(&frequencies.tf_idf(), place).map(named).collect()
    }

    #[test]
    fn the_papers_table_1_gets_the_weights_of_equations_4_to_6() {
        let table = of([vec![2, 4], vec![3, 4], vec![1, 2, 4]]);
        assert_eq!(weights(&table, 2), [(4, 0.0), (2, 1.5f32.ln()), (1, 3f32.ln())]);
        let counted = Frequencies::new(vec![vec![(1, 4), (2, 1)], vec![]]);
        assert_eq!(weights(&counted, 0), [(1, 2f32.ln()), (2, 2f32.ln() / 4.0)]);
    }

    #[test]
    fn the_class_follows_how_values_repeat() {
        assert_eq!(of((0..60).map(|n| vec![n % 4])).class(), AttributeClass::Single);
        assert_eq!(of((0..60).map(|n| vec![n % 4, n % 3])).class(), AttributeClass::Multi);
        assert_eq!(of((0..60).map(|n| vec![n % 40])).class(), AttributeClass::Dependent);
        let with_values = |values: u32| of((0..900).map(|n| vec![n % values])).class();
        assert_eq!(
            [256, 257].map(with_values),
            [AttributeClass::Single, AttributeClass::Dependent]
        );
        let with_lone = |lone| of((0..60).map(|n| vec![if n < lone { n } else { 99 }])).class();
        assert_eq!([6, 7].map(with_lone), [AttributeClass::Single, AttributeClass::Dependent]);
    }

    #[test]
    fn a_value_of_one_document_or_of_all_links_none() {
        assert_eq!(of([vec![1, 9], vec![1, 9], vec![2, 9], vec![9]]).coverage(), 0.5);
    }
}
