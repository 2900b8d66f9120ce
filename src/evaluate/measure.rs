//! What is measured, and each held-out rating's part in it.

use itertools::Itertools;
use serde::Serialize;

use crate::catalogue::{Catalogue, Field};
use crate::ids::DocumentId;
use crate::model::Rated;

/// A way of judging a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The root mean squared error of the predicted overall scores (Ben Ticha et al., eq. 12).
    Rmse,
    /// Their mean absolute error.
    Mae,
    /// The liked share of the top N of a reader's held-out documents (Wiranto et al., section IV).
    Precision,
    /// The same, of those predicted at 4 or more (Ben Ticha et al., eq. 13). Empty lists are left out.
    ThresholdPrecision,
    /// The share of lists that the threshold leaves empty.
    EmptyLists,
    /// The share of a reader's held-out likes that are in their top N of the whole library.
    Recall,
    /// The same likes, each worth 1 / log₂(1 + its place), as a share of the best possible.
    Ndcg,
    /// One less the mean text cosine of two documents of that list.
    ListDiversity,
    /// The share of the library that is on anybody's list.
    Coverage,
}

impl Measure {
    /// Every measure.
    pub const ALL: [Self; 9] = [
        Self::Rmse,
        Self::Mae,
        Self::Precision,
        Self::ThresholdPrecision,
        Self::EmptyLists,
        Self::Recall,
        Self::Ndcg,
        Self::ListDiversity,
        Self::Coverage,
    ];
    /// Those that judge predicted scores.
    pub const OF_SCORES: [Self; 2] = [Self::Rmse, Self::Mae];
    /// Those that judge a list drawn from the reader's held-out documents.
    pub const OF_HELD_OUT: [Self; 3] =
        [Self::Precision, Self::ThresholdPrecision, Self::EmptyLists];
    /// Those that judge a list drawn from the whole library.
    pub const OF_LIBRARY: [Self; 4] =
        [Self::Recall, Self::Ndcg, Self::ListDiversity, Self::Coverage];

    /// Its name in headings.
    pub fn title(self) -> &'static str {
        match self {
            Self::Rmse => "RMSE",
            Self::Mae => "MAE",
            Self::Precision => "precision",
            Self::ThresholdPrecision => "precision from 4 up",
            Self::EmptyLists => "empty lists",
            Self::Recall => "recall",
            Self::Ndcg => "nDCG",
            Self::ListDiversity => "diversity",
            Self::Coverage => "coverage",
        }
    }

    /// Whether a lower value is the better one.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::Rmse | Self::Mae | Self::EmptyLists)
    }
}

/// One document's part in a measure, which is Σ amount / Σ weight. A list's weights add up to 1.
#[derive(Clone, Copy)]
pub struct Part {
    pub measure: Measure,
    pub document: DocumentId,
    pub amount: f64,
    pub weight: f64,
}

/// RMSE and MAE. `predicted` is in the order of `held`.
pub fn errors(held: &[Rated], predicted: &[f64]) -> Vec<Part> {
    let parts = |(&Rated { document, rating }, predicted): (&Rated, &f64)| {
        let error = predicted - rating.scores.overall()?.get();
        let part = |measure, amount| Part { measure, document, amount, weight: 1.0 };
        Some([part(Measure::Rmse, error * error), part(Measure::Mae, error.abs())])
    };
    held.iter().zip(predicted).filter_map(parts).flatten().collect()
}

/// The liked share of `list`, as `measure`. `likes` is sorted.
pub fn precision(measure: Measure, list: &[DocumentId], likes: &[DocumentId]) -> Vec<Part> {
    let weight = 1.0 / list.len() as f64;
    let part = |&document: &DocumentId| {
        let amount = weight * f64::from(likes.binary_search(&document).is_ok());
        Part { measure, document, amount, weight }
    };
    list.iter().map(part).collect()
}

/// Recall and nDCG of a list that had room for `top` documents.
pub fn retrieval(list: &[DocumentId], top: usize, likes: &[DocumentId]) -> Vec<Part> {
    let gain = |place: usize| (place as f64 + 2.0).log2().recip();
    let ideal: f64 = (0..top.min(likes.len())).map(gain).sum();
    let weight = 1.0 / likes.len() as f64;
    let parts = |&document: &DocumentId| {
        let place = list.iter().position(|&listed| listed == document);
        [
            (Measure::Recall, place.map(|_| weight)),
            (Measure::Ndcg, place.map(|place| gain(place) / ideal)),
        ]
        .map(|(measure, amount)| Part {
            measure,
            document,
            amount: amount.unwrap_or(0.0),
            weight,
        })
    };
    likes.iter().flat_map(parts).collect()
}

/// One less the mean cosine of the pairs of `list` that have text, if there is such a pair.
pub fn diversity(catalogue: &Catalogue, list: &[DocumentId]) -> Option<f64> {
    let worded = list.iter().copied().filter(|&id| !catalogue.vector(Field::Text, id).is_empty());
    let worded = worded.collect_vec();
    let cosines = catalogue.gram(&worded);
    let pairs = (0..worded.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    mean(pairs.map(|pair| (1.0 - f64::from(cosines[pair])).max(0.0)))
}

pub fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids<const N: usize>(numbers: [u32; N]) -> [DocumentId; N] {
        numbers.map(DocumentId)
    }

    #[track_caller]
    fn assert_is(parts: &[Part], measure: Measure, expected: f64) {
        let own = || parts.iter().filter(|part| part.measure == measure);
        let value = own().map(|p| p.amount).sum::<f64>() / own().map(|p| p.weight).sum::<f64>();
        assert!((value - expected).abs() < 1e-4, "{measure:?}: {value}");
    }

    #[test]
    fn precision_divides_by_the_length_of_the_list() {
        let parts = precision(Measure::Precision, &ids([7, 2, 9]), &ids([1, 2, 3, 7]));
        assert_is(&parts, Measure::Precision, 2.0 / 3.0);
    }

    #[test]
    fn likes_in_second_and_fourth_place_of_three_give_these_figures() {
        // (1/log₂3 + 1/log₂5) / (1 + 1/log₂3 + 1/2) = 1.0616 / 2.1309
        let parts = retrieval(&ids([8, 1, 9, 2]), 4, &ids([1, 2, 3]));
        assert_is(&parts, Measure::Recall, 2.0 / 3.0);
        assert_is(&parts, Measure::Ndcg, 0.4982);
    }

    #[test]
    fn a_list_full_of_likes_is_ideal_though_it_misses_some() {
        let parts = retrieval(&ids([3, 1]), 2, &ids([1, 2, 3, 4]));
        assert_is(&parts, Measure::Recall, 0.5);
        assert_is(&parts, Measure::Ndcg, 1.0);
    }
}
