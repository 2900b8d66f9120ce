//! What everyone's scores on one criterion say: damped means, and the residuals that they leave.

use sprs::{CsMatI, CsVecViewI};

use crate::Criterion;
use crate::catalogue::arrays::{Array, Arrays};
use crate::ids::{DocumentId, ReaderId};
use crate::model::RatingTable;

/// A document's mean is damped as by this many average scores.
pub const DAMPING: f32 = 3.0;
/// Shrinks the similarity of readers who have few ratings.
const SHRINKAGE: f32 = 10.0;
/// The neighbours' residual is damped as by this much similarity to readers who have none.
const DOUBT: f32 = 8.0;

type Matrix = CsMatI<f32, u32>;

pub struct Baseline {
    /// The mean score, and how many average scores damp a reader's mean.
    numbers: [f32; 2],
    /// By document.
    merit: Array<f32>,
    /// Documents by readers, in compressed rows: what the means leave unexplained.
    starts: Array<u32>,
    raters: Array<u32>,
    residuals: Array<f32>,
    /// By reader: 1 / the shrunk length of their residuals, and 1 / their number of scores.
    taste_scale: Array<f32>,
    pub weight: Array<f32>,
}

impl Baseline {
    /// None if nobody has scored `criterion`.
    pub fn fit(ratings: &RatingTable, criterion: Criterion) -> Option<Self> {
        let mean = ratings.mean(criterion)? as f32;
        let (mut starts, mut documents, mut centred) = (vec![0], Vec::new(), Vec::new());
        for shelf in &ratings.shelves {
            for rated in shelf {
                let Some(score) = rated.rating.scores.on(criterion) else { continue };
                documents.push(rated.document.0);
                centred.push(score.get() as f32 - mean);
            }
            starts.push(documents.len() as u32);
        }
        let shape = (ratings.shelves.len(), ratings.id_limit());
        let mut by_reader = Matrix::new(shape, starts, documents, centred);
        let mut by_document = by_reader.to_other_storage();
        let damping = reader_damping(&by_reader);
        let rough = damped_means(&by_reader, &vec![0.0; shape.1], damping);
        let merit = damped_means(&by_document, &rough, DAMPING);
        let leniency = damped_means(&by_reader, &merit, damping);
        subtract(&mut by_reader, &leniency, &merit);
        subtract(&mut by_document, &merit, &leniency);
        let rows = || by_reader.outer_iterator();
        let taste_scale: Vec<_> = rows().map(|row| taste_scale(row.data())).collect();
        let weight: Vec<_> = rows().map(|row| (row.nnz().max(1) as f32).recip()).collect();
        let (starts, raters, residuals) = by_document.into_raw_storage();
        Some(Self {
            numbers: [mean, damping],
            merit: merit.into(),
            starts: starts.into(),
            raters: raters.into(),
            residuals: residuals.into(),
            taste_scale: taste_scale.into(),
            weight: weight.into(),
        })
    }

    pub fn arrays(&self) -> [&[u8]; 7] {
        let Self { numbers, merit, starts, raters, residuals, taste_scale, weight } = self;
        let numbers = bytemuck::bytes_of(numbers);
        [
            numbers,
            merit.bytes(),
            starts.bytes(),
            raters.bytes(),
            residuals.bytes(),
            taste_scale.bytes(),
            weight.bytes(),
        ]
    }

    pub fn take(file: &mut Arrays) -> Option<Self> {
        let taken = Self {
            numbers: *file.take()?.first()?,
            merit: file.take()?,
            starts: file.take()?,
            raters: file.take()?,
            residuals: file.take()?,
            taste_scale: file.take()?,
            weight: file.take()?,
        };
        (taken.taste_scale.len() == taken.weight.len()).then_some(taken)
    }

    pub fn damping(&self) -> f32 {
        self.numbers[1]
    }

    pub fn merit(&self, document: DocumentId) -> f32 {
        self.merit.get(document.0 as usize).copied().unwrap_or(0.0)
    }

    /// The document's damped mean.
    pub fn expected(&self, document: DocumentId) -> f32 {
        self.numbers[0] + self.merit(document)
    }

    /// What `reader`'s own score, if the fit has one, adds to the document's damped mean.
    pub fn own_part(&self, document: DocumentId, reader: Option<ReaderId>) -> f32 {
        let (raters, residuals) = self.raters(document);
        let at = reader.and_then(|reader| raters.binary_search(&reader.0).ok());
        at.map_or(0.0, |at| residuals[at] / (raters.len() as f32 - 1.0 + DAMPING))
    }

    /// Who scored the document, and their residuals. Nobody, where a file is damaged.
    pub fn raters(&self, document: DocumentId) -> (&[u32], &[f32]) {
        let row = || {
            let &[start, end] = self.starts.get(document.0 as usize..)?.first_chunk()?;
            let span = start as usize..end as usize;
            let raters = self.raters.get(span.clone())?;
            let is_sound = (raters.iter().copied().max()? as usize) < self.weight.len();
            is_sound.then_some((raters, self.residuals.get(span)?))
        };
        row().unwrap_or_default()
    }

    /// The shrunk cosine of `reader`'s `residuals` on the `rated` documents with each other reader's.
    pub fn similarities(
        &self,
        reader: Option<ReaderId>,
        rated: &[DocumentId],
        residuals: &[f32],
    ) -> Vec<f32> {
        let mut products = vec![0.0; self.taste_scale.len()];
        for (&document, ours) in rated.iter().zip(residuals) {
            let (raters, theirs) = self.raters(document);
            raters
                .iter()
                .zip(theirs)
                .for_each(|(&v, theirs)| products[v as usize] += ours * theirs);
        }
        if let Some(own) = reader.and_then(|reader| products.get_mut(reader.0 as usize)) {
            *own = 0.0;
        }
        let scale = taste_scale(residuals);
        products
            .iter()
            .zip(&*self.taste_scale)
            .map(|(product, theirs)| product * theirs * scale)
            .collect()
    }

    /// The similarity-weighted mean of the residuals of the document's raters, damped.
    pub fn residual(&self, document: DocumentId, similarity: &[f32]) -> f32 {
        let (raters, residuals) = self.raters(document);
        let (sum, weight) =
            raters.iter().zip(residuals).fold((0.0, DOUBT), |(sum, weight), (&v, r)| {
                (sum + similarity[v as usize] * r, weight + similarity[v as usize].abs())
            });
        sum / weight
    }
}

fn taste_scale(residuals: &[f32]) -> f32 {
    (residuals.iter().map(|r| r * r).sum::<f32>() + SHRINKAGE).sqrt().recip()
}

/// The variance within readers over that between them, by one-way analysis of variance.
fn reader_damping(centred: &Matrix) -> f32 {
    let rows = centred.outer_iterator().filter(|row| row.nnz() > 0);
    let sums: Vec<_> =
        rows.map(|row| (row.nnz() as f64, f64::from(row.data().iter().sum::<f32>()))).collect();
    let (readers, total) = (sums.len() as f64, centred.nnz() as f64);
    if readers < 2.0 || readers == total {
        return 5.0;
    }
    let explained: f64 = sums.iter().map(|(count, sum)| sum * sum / count).sum();
    let squares: f64 = centred.data().iter().map(|&value| f64::from(value * value)).sum();
    let within = (squares - explained) / (total - readers);
    let spread = total - sums.iter().map(|(count, _)| count * count).sum::<f64>() / total;
    let between = (explained - (readers - 1.0) * within) / spread;
    (within / between.max(1e-9)).clamp(2.0, 25.0) as f32
}

/// The mean as if there were `damping` more values of 0.
pub fn damped_mean(values: impl Iterator<Item = f32>, damping: f32) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / (count + damping)
}

/// For each outer vector: the damped mean of its values less `offsets`.
fn damped_means(matrix: &Matrix, offsets: &[f32], damping: f32) -> Vec<f32> {
    let mean = |line: CsVecViewI<f32, u32>| {
        damped_mean(line.iter().map(|(at, value)| value - offsets[at]), damping)
    };
    matrix.outer_iterator().map(mean).collect()
}

fn subtract(matrix: &mut Matrix, outer: &[f32], inner: &[f32]) {
    for (mut line, offset) in matrix.outer_iterator_mut().zip(outer) {
        line.iter_mut().for_each(|(at, value)| *value -= offset + inner[at]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_damping_is_5_until_there_are_two_readers_and_one_has_two_scores() {
        let damping = |readers: &[&[f32]]| {
            let append = |matrix: Matrix, scores: &&[f32]| matrix.append_outer(scores);
            reader_damping(&readers.iter().fold(Matrix::empty(sprs::CSR, 3), append))
        };
        assert_eq!(damping(&[&[-1.0, 0.5, 0.5], &[]]), 5.0);
        assert_eq!(damping(&[&[-1.0], &[0.5], &[0.5]]), 5.0);
        // The mean squares are 1 within and 1.5 among readers, whose variance is (1.5 − 1) / 3.
        assert_eq!(damping(&[&[-1.5, -0.5, 0.5], &[-0.5, 0.5, 1.5]]), 6.0);
    }
}
