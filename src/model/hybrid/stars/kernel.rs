//! The ridge fit over one reader's own ratings.

use nalgebra::DVector;

use super::baseline::Baseline;
use crate::Criterion;
use crate::catalogue::{Catalogue, Field};
use crate::ids::DocumentId;
use crate::math::Scratch;

const RIDGE: f32 = 2.5;
/// The part of the kernel that learns how far a reader follows the documents' merit.
const MERIT: f32 = 0.5;
/// How many years apart two dates are one unit apart in the recency kernel, at least.
const YEARS: f32 = 0.25;

/// Two documents are alike if they share raters, and if their text (for `author`, their authors;
/// for `recency`, their dates) is alike. The kernel matrix is applied and never formed.
pub struct Kernel<'a> {
    baseline: &'a Baseline,
    catalogue: &'a Catalogue,
    field: Option<Field>,
    /// The part that all documents share, which learns the reader's leniency.
    shared: f32,
    /// The mean and the deviation of the rated documents' dates.
    dates: (f32, f32),
    rated: Vec<Point<'a>>,
}

struct Point<'a> {
    raters: &'a [u32],
    /// Brings the weighted raters to length 1.
    scale: f32,
    vector: crate::math::Vector<'a>,
    date: f32,
    merit: f32,
}

impl<'a> Kernel<'a> {
    pub fn new(
        baseline: &'a Baseline,
        criterion: Criterion,
        catalogue: &'a Catalogue,
        rated: &[DocumentId],
        damping: f32,
    ) -> Self {
        let field = match criterion {
            Criterion::Author => Some(Field::Authors),
            Criterion::Recency => None,
            _ => Some(Field::Text),
        };
        let dates = crate::math::spread(rated.iter().filter_map(|&d| catalogue.facts(d).years()));
        let mut kernel =
            Self { baseline, catalogue, field, shared: RIDGE / damping, dates, rated: Vec::new() };
        kernel.rated = kernel.points(rated);
        kernel
    }

    /// Kernel ridge regression: learns the `values` of the rated documents, and gives those of `targets`.
    pub fn regress(&self, values: Vec<f32>, targets: &[DocumentId]) -> Vec<f32> {
        let weights =
            conjugate_gradients(values.into(), |x| self.apply(x, &self.rated) + RIDGE * x);
        self.apply(&weights, &self.points(targets)).data.into()
    }

    fn points(&self, documents: &[DocumentId]) -> Vec<Point<'a>> {
        let weight = &*self.baseline.weight;
        let point = |&document: &DocumentId| {
            let raters = self.baseline.raters(document).0;
            let squares: f32 = raters.iter().map(|&v| weight[v as usize]).sum();
            let date = self.catalogue.facts(document).years().filter(|_| self.field.is_none());
            Point {
                raters,
                merit: self.baseline.merit(document),
                scale: squares.max(f32::MIN_POSITIVE).sqrt().recip(),
                vector: self
                    .field
                    .map(|field| self.catalogue.vector(field, document))
                    .unwrap_or_default(),
                date: date
                    .map_or(0.0, |date| ((date - self.dates.0) / self.dates.1.max(YEARS)).tanh()),
            }
        };
        documents.iter().map(point).collect()
    }

    /// For each of `targets`: Σ weight × its kernel with each rated document.
    fn apply(&self, weights: &DVector<f32>, targets: &[Point]) -> DVector<f32> {
        let mut raters = vec![0.0; self.baseline.weight.len()];
        let mut content = Scratch::new(self.field.map_or(0, |field| self.catalogue.width(field)));
        let (mut date, mut merit) = (0.0, 0.0);
        for (point, &weight) in self.rated.iter().zip(weights) {
            point.raters.iter().for_each(|&v| raters[v as usize] += weight * point.scale);
            content.add_scaled(point.vector, weight);
            date += weight * point.date;
            merit += MERIT * weight * point.merit;
        }
        raters.iter_mut().zip(&*self.baseline.weight).for_each(|(sum, weight)| *sum *= weight);
        let shared = self.shared * weights.sum();
        let product = |point: &Point| {
            let common: f32 = point.raters.iter().map(|&v| raters[v as usize]).sum();
            shared
                + common * point.scale
                + content.dot(point.vector)
                + date * point.date
                + merit * point.merit
        };
        DVector::from_iterator(targets.len(), targets.iter().map(product))
    }
}

/// Solves A x = b, where `apply` multiplies by the positive definite A.
fn conjugate_gradients(
    b: DVector<f32>,
    apply: impl Fn(&DVector<f32>) -> DVector<f32>,
) -> DVector<f32> {
    let (mut x, mut direction) = (DVector::zeros(b.len()), b.clone());
    let (mut error, mut residual) = (b.norm_squared(), b);
    let enough = error * 1e-4;
    for _ in 0..30 {
        if error <= enough {
            break;
        }
        let moved = apply(&direction);
        let step = error / direction.dot(&moved);
        x.axpy(step, &direction, 1.0);
        residual.axpy(-step, &moved, 1.0);
        let before = std::mem::replace(&mut error, residual.norm_squared());
        direction.axpy(1.0, &residual, error / before);
    }
    x
}
