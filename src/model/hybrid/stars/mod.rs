//! Predicted scores: on each criterion damped means, then the residuals of the document's other
//! raters, then a ridge fit over the reader's own ratings.
//!
//! [`Stars`] is what the readers as a whole say, and can be frozen. The one reader's part is solved
//! from their ratings of the moment.

mod baseline;
mod kernel;

use baseline::{Baseline, DAMPING, damped_mean};
use kernel::Kernel;
use rayon::prelude::*;

use crate::catalogue::Catalogue;
use crate::catalogue::arrays::Arrays;
use crate::ids::{DocumentId, ReaderId};
use crate::model::{Rated, RatingTable};
use crate::{Criterion, Score, Scores};

/// By criterion, unless nobody has scored it.
pub struct Stars(Vec<Option<Baseline>>);

/// The reader whose scores are to be predicted.
#[derive(Clone, Copy)]
pub struct Rater<'a> {
    pub id: Option<ReaderId>,
    pub shelf: &'a [Rated],
    pub catalogue: &'a Catalogue,
}

impl Stars {
    pub fn fit(ratings: &RatingTable) -> Self {
        Self(
            Criterion::ALL.par_iter().map(|&criterion| Baseline::fit(ratings, criterion)).collect(),
        )
    }

    /// Each criterion is led by a byte that says whether it has a baseline.
    pub fn arrays(&self) -> Vec<&[u8]> {
        let mut arrays = Vec::new();
        for baseline in &self.0 {
            arrays.push(if baseline.is_some() { &[1][..] } else { &[0] });
            arrays.extend(baseline.iter().flat_map(Baseline::arrays));
        }
        arrays
    }

    pub fn take(file: &mut Arrays) -> Option<Self> {
        let next = |_| match *file.take::<u8>()? {
            [0] => Some(None),
            _ => Baseline::take(file).map(Some),
        };
        Criterion::ALL.iter().map(next).collect::<Option<_>>().map(Self)
    }

    /// The scores that `rater` would give each of `documents`. On a criterion where one of them has
    /// fewer than `least` other scores, only the rater's own count.
    pub fn predict(&self, rater: Rater, documents: &[DocumentId], least: usize) -> Vec<Scores> {
        let is_crowded = |baseline: &&Baseline| {
            let others = |&document: &DocumentId| {
                let raters = baseline.raters(document).0.iter();
                raters.filter(|&&other| Some(ReaderId(other)) != rater.id).take(least).count()
            };
            documents.iter().all(|document| others(document) == least)
        };
        let predict =
            |&criterion: &Criterion| match self.0[criterion as usize].as_ref().filter(is_crowded) {
                Some(baseline) => rater.predict(baseline, criterion, documents),
                None => rater.predict_alone(criterion, documents).unwrap_or_default(),
            };
        let all: Vec<_> = Criterion::ALL.par_iter().map(predict).collect();
        let scores =
            |at: usize| Scores::from_fn(|criterion| all[criterion as usize].get(at).copied());
        (0..documents.len()).map(scores).collect()
    }
}

impl Rater<'_> {
    fn predict(
        self,
        baseline: &Baseline,
        criterion: Criterion,
        documents: &[DocumentId],
    ) -> Vec<Score> {
        let surprise = |Rated { document, rating }: &Rated| {
            Some((
                *document,
                rating.scores.on(criterion)?.get() as f32 - baseline.expected(*document),
            ))
        };
        let (rated, surprises): (Vec<_>, Vec<_>) = self.shelf.iter().filter_map(surprise).unzip();
        let leniency = damped_mean(surprises.iter().copied(), baseline.damping());
        let residuals: Vec<_> = surprises.iter().map(|surprise| surprise - leniency).collect();
        let similarity = baseline.similarities(self.id, &rated, &residuals);
        let hearsay = |document| baseline.residual(document, &similarity);
        let left = rated.iter().zip(&surprises).map(|(&d, surprise)| surprise - hearsay(d));
        let damping = own_damping(baseline.damping(), &surprises);
        let kernel = Kernel::new(baseline, criterion, self.catalogue, &rated, damping);
        let personal = kernel.regress(left.collect(), documents);
        // A frozen fit can hold a score that the reader has taken back since.
        let taken_back =
            |d| if rated.binary_search(&d).is_ok() { 0.0 } else { baseline.own_part(d, self.id) };
        let sum = |(&d, personal): (&DocumentId, f32)| {
            baseline.expected(d) - taken_back(d) + hearsay(d) + personal
        };
        documents.iter().zip(personal).map(|pair| Score::nearest(sum(pair).into())).collect()
    }

    /// As if they were the library's only reader.
    fn predict_alone(self, criterion: Criterion, documents: &[DocumentId]) -> Option<Vec<Score>> {
        let ratings = RatingTable { names: vec![String::new()], shelves: vec![self.shelf.into()] };
        let baseline = Baseline::fit(&ratings, criterion)?;
        Some(Self { id: Some(ReaderId(0)), ..self }.predict(&baseline, criterion, documents))
    }
}

/// In a library of alike readers the `usual` damping is heavy, and would mute one who is plainly
/// unlike them. So it is light where the reader's mean lies four standard errors from the rest.
fn own_damping(usual: f32, surprises: &[f32]) -> f32 {
    let (mean, deviation) = crate::math::spread(surprises.iter().copied());
    let evidence = surprises.len() as f32 * mean * mean;
    if evidence > 16.0 * (deviation * deviation + 0.5) { usual.min(DAMPING) } else { usual }
}
