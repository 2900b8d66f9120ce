//! A library's vectors, at a byte a number, and their cosines about the library's mean.
//!
//! All the papers of a field point much the same way, so what tells them apart is what is left
//! when the mean is taken off.

use crate::catalogue::{Catalogue, Scope};
use crate::ids::DocumentId;

/// The mean is damped as if by this many zero vectors, or two papers would be opposites.
const DAMPING: f32 = 10.0;

/// `vector`, scaled to fill a byte a number. Its length is not kept.
pub fn quantised(vector: &[f32]) -> Vec<i8> {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, x| x.abs().max(largest));
    vector.iter().map(|x| (x / largest * 127.0).round() as i8).collect()
}

fn dot(a: &[i8], b: &[i8]) -> f32 {
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>() as f32
}

/// Every stored vector.
#[derive(Default)]
pub struct Embeddings {
    /// In the order of the ids.
    rows: Vec<Row>,
    numbers: Vec<i8>,
    /// The mean of the vectors at length 1.
    mean: Vec<f32>,
}

/// A document's centred vector is (numbers × scale − mean) / distance.
struct Row {
    document: DocumentId,
    scale: f32,
    distance: f32,
}

/// A vector of length 1 that documents are compared with.
pub struct Direction {
    numbers: Vec<i8>,
    scale: f32,
    /// Its product with the library's mean.
    offset: f32,
}

impl Embeddings {
    /// Takes the vectors that `supply` hands over in the order of their ids, but for empty ones.
    pub fn collect<E>(
        supply: impl FnOnce(&mut dyn FnMut(DocumentId, &[i8])) -> Result<(), E>,
    ) -> Result<Self, E> {
        let mut table = Self::default();
        supply(&mut |document, numbers| table.push(document, numbers))?;
        let count = table.rows.len() as f32 + DAMPING;
        table.mean.iter_mut().for_each(|sum| *sum /= count);
        let centre = table.direction(&table.mean);
        for at in 0..table.rows.len() {
            // |v − m|² = 1 − 2 v·m + |m|², and the offset of the mean's own direction is |m|.
            let (along, length) = (table.product(at, &centre), centre.offset);
            table.rows[at].distance =
                (1.0 - 2.0 * along * length + length * length).max(1e-4).sqrt();
        }
        Ok(table)
    }

    fn push(&mut self, document: DocumentId, numbers: &[i8]) {
        if self.rows.is_empty() {
            self.mean = vec![0.0; numbers.len()];
        }
        let scale = dot(numbers, numbers).sqrt().recip();
        if scale.is_finite() && numbers.len() == self.width() {
            self.mean.iter_mut().zip(numbers).for_each(|(sum, &x)| *sum += scale * f32::from(x));
            self.numbers.extend(numbers);
            self.rows.push(Row { document, scale, distance: 1.0 });
        }
    }

    /// How many numbers a vector has.
    pub fn width(&self) -> usize {
        self.mean.len()
    }

    pub fn has(&self, document: DocumentId) -> bool {
        self.position(document).is_some()
    }

    /// Adds `factor` × the weighted mean of the centred vectors of those documents that have one.
    pub fn add_mean(&self, sum: &mut [f32], documents: &[(DocumentId, f32)], factor: f32) {
        let known = documents.iter().filter_map(|&(id, weight)| Some((self.position(id)?, weight)));
        let total: f32 = known.clone().map(|(_, weight)| weight).sum();
        for (at, weight) in known {
            let Row { scale, distance, .. } = self.rows[at];
            for ((sum, &x), mean) in sum.iter_mut().zip(self.numbers(at)).zip(&self.mean) {
                *sum += factor * weight / total * (scale * f32::from(x) - mean) / distance;
            }
        }
    }

    /// The direction of a sum of centred vectors.
    pub fn direction(&self, sum: &[f32]) -> Direction {
        let numbers = quantised(sum);
        let scale = dot(&numbers, &numbers).max(1.0).sqrt().recip();
        let offset: f32 =
            numbers.iter().zip(&self.mean).map(|(&x, mean)| f32::from(x) * mean).sum();
        Direction { numbers, scale, offset: scale * offset }
    }

    /// The direction of the weighted mean of some documents.
    pub fn towards(&self, documents: &[(DocumentId, f32)]) -> Direction {
        let mut sum = vec![0.0; self.width()];
        self.add_mean(&mut sum, documents, 1.0);
        self.direction(&sum)
    }

    /// The direction of a vector that has come straight from the model.
    pub fn centred(&self, vector: &[f32]) -> Direction {
        let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt();
        let centred = vector.iter().zip(&self.mean).map(|(x, mean)| x / length - mean);
        self.direction(&centred.collect::<Vec<_>>())
    }

    /// The cosine of a document's centred vector with `direction`, if it has one.
    pub fn cosine(&self, direction: &Direction, document: DocumentId) -> Option<f32> {
        self.position(document).map(|at| self.cosine_at(at, direction))
    }

    /// The `count` listed documents of `scope` that lie most in `direction`, in no order. `except`
    /// is sorted.
    pub fn nearest(
        &self,
        direction: &Direction,
        catalogue: &Catalogue,
        scope: &Scope,
        except: &[DocumentId],
        count: usize,
    ) -> Vec<DocumentId> {
        let limit = self.rows.last().map_or(0, |row| row.document.0 as usize + 1);
        let mut cosines = vec![0.0; limit];
        for (at, row) in
            self.rows.iter().enumerate().filter(|(_, row)| scope.contains(row.document))
        {
            cosines[row.document.0 as usize] = self.cosine_at(at, direction);
        }
        let mut nearest = scope.highest(&mut cosines, except, count);
        nearest.retain(|&document| catalogue.facts(document).listed == 1);
        nearest
    }

    fn position(&self, document: DocumentId) -> Option<usize> {
        self.rows.binary_search_by_key(&document, |row| row.document).ok()
    }

    fn numbers(&self, at: usize) -> &[i8] {
        &self.numbers[at * self.width()..][..self.width()]
    }

    fn product(&self, at: usize, direction: &Direction) -> f32 {
        dot(self.numbers(at), &direction.numbers) * self.rows[at].scale * direction.scale
    }

    fn cosine_at(&self, at: usize, direction: &Direction) -> f32 {
        (self.product(at, direction) - direction.offset) / self.rows[at].distance
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cosines_are_about_the_damped_mean_and_unusable_vectors_are_left_out() {
        let vectors: [&[i8]; 6] = [&[], &[100, 0], &[0, 50], &[0, 0], &[30, 40], &[1, 2, 3]];
        let table = Embeddings::collect(|take| {
            (0..).zip(vectors).for_each(|(id, vector)| take(DocumentId(id), vector));
            Ok::<_, ()>(())
        });
        let table = table.unwrap();
        let first = table.towards(&[(DocumentId(1), 1.0)]);
        // The mean is (1.6, 1.8) / 13, which leaves (11.4, −1.8), (−1.6, 11.2) and (6.2, 8.6).
        let expected = [None, Some(1.0), Some(-0.2941), None, Some(0.4511), None];
        for (id, expected) in (0..).zip(expected) {
            let cosine = table.cosine(&first, DocumentId(id));
            assert_eq!(cosine.is_some(), expected.is_some(), "{id}");
            assert!((cosine.unwrap_or(0.0) - expected.unwrap_or(0.0)).abs() < 0.005, "{cosine:?}");
        }
    }
}
