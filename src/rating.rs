//! Criteria, scores and what a reader has said about a document.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Seconds since 1970, UTC.
pub type Time = i64;

/// The seconds of a day.
pub(crate) const DAY: Time = 24 * 60 * 60;

/// The present moment.
pub fn now() -> Time {
    jiff::Timestamp::now().as_second()
}

/// One of the five questions that a rating can answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Criterion {
    /// Was it worth reading?
    Overall,
    /// Is this my subject?
    Topic,
    /// Was it new to me?
    Novelty,
    /// Is it recent enough for me?
    Recency,
    /// Do I want more from these authors?
    Author,
}

impl Criterion {
    /// Every criterion, in the order of a ratings table's columns.
    pub const ALL: [Self; 5] =
        [Self::Overall, Self::Topic, Self::Novelty, Self::Recency, Self::Author];

    /// The criterion's name in options, columns and labels.
    pub fn name(self) -> &'static str {
        ["overall", "topic", "novelty", "recency", "author"][self as usize]
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A number from 1 to 5.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Score(f64);

/// What was offered as a score and is not one.
#[derive(Debug, thiserror::Error)]
#[error("'{0}' is not a score: give a number from 1 to 5")]
pub struct NotAScore(pub String);

impl Score {
    /// The score nearest to an estimate.
    pub fn nearest(estimate: f64) -> Self {
        Self(if estimate.is_nan() { 3.0 } else { estimate.clamp(1.0, 5.0) })
    }

    /// The number.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Score {
    type Error = NotAScore;

    fn try_from(value: f64) -> Result<Self, NotAScore> {
        if (1.0..=5.0).contains(&value) {
            Ok(Self(value))
        } else {
            Err(NotAScore(value.to_string()))
        }
    }
}

impl FromStr for Score {
    type Err = NotAScore;

    fn from_str(text: &str) -> Result<Self, NotAScore> {
        let value = text.trim().parse::<f64>().ok();
        let score = value.and_then(|value| value.try_into().ok());
        score.ok_or_else(|| NotAScore(text.to_owned()))
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A score, or none, for each criterion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Named", into = "Named")]
pub struct Scores([f64; 5]);

impl Scores {
    /// The scores that `score` gives for each criterion.
    pub fn from_fn(mut score: impl FnMut(Criterion) -> Option<Score>) -> Self {
        Self(Criterion::ALL.map(|criterion| score(criterion).map_or(0.0, Score::get)))
    }

    /// The score on one criterion.
    pub fn get(&self, criterion: Criterion) -> Option<Score> {
        let value = self.0[criterion as usize];
        (value != 0.0).then_some(Score(value))
    }

    /// These scores with one more.
    pub fn with(mut self, criterion: Criterion, score: Score) -> Self {
        self.0[criterion as usize] = score.0;
        self
    }

    /// These scores, and `earlier`'s where these have none.
    pub fn or(self, earlier: Self) -> Self {
        Self::from_fn(|criterion| self.get(criterion).or(earlier.get(criterion)))
    }

    /// The criteria that have a score.
    pub fn given(&self) -> impl Iterator<Item = (Criterion, Score)> + '_ {
        let scored = |criterion| Some((criterion, self.get(criterion)?));
        Criterion::ALL.into_iter().filter_map(scored)
    }

    /// Whether no criterion has a score.
    pub fn is_empty(&self) -> bool {
        self.given().next().is_none()
    }

    /// The score on one criterion, with [`Scores::overall`] for the overall one.
    pub fn on(&self, criterion: Criterion) -> Option<Score> {
        if criterion == Criterion::Overall { self.overall() } else { self.get(criterion) }
    }

    /// The overall score. The mean of the given criteria stands in for a missing one.
    pub fn overall(&self) -> Option<Score> {
        self.get(Criterion::Overall).or_else(|| {
            let count = self.given().count();
            (count > 0).then(|| Score(self.0.iter().sum::<f64>() / count as f64))
        })
    }
}

/// [`Scores`] as JSON shows them.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Named {
    overall: Option<Score>,
    topic: Option<Score>,
    novelty: Option<Score>,
    recency: Option<Score>,
    author: Option<Score>,
}

impl From<Scores> for Named {
    fn from(scores: Scores) -> Self {
        let [overall, topic, novelty, recency, author] = Criterion::ALL.map(|c| scores.get(c));
        Self { overall, topic, novelty, recency, author }
    }
}

impl From<Named> for Scores {
    fn from(n: Named) -> Self {
        let scores = [n.overall, n.topic, n.novelty, n.recency, n.author];
        Self::from_fn(|criterion| scores[criterion as usize])
    }
}

/// Everything that one reader has said about one document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rating {
    /// The scores given.
    #[serde(flatten)]
    pub scores: Scores,
    /// When the rating last changed.
    pub time: Time,
    /// Since when the paper is the reader's own: a like without stars.
    pub owned: Option<Time>,
    /// When it was saved for later.
    pub saved: Option<Time>,
    /// When it was dismissed, which is not a dislike.
    pub dismissed: Option<Time>,
    /// Since when its subject is retired, so that it teaches the profile nothing.
    pub retired: Option<Time>,
}

impl Rating {
    /// A rating that gives `scores` now.
    pub fn of(scores: Scores) -> Self {
        Self { scores, time: now(), ..Self::default() }
    }

    /// This rating, keeping whatever `earlier` says and it does not.
    pub fn or(self, earlier: Self) -> Self {
        Self {
            scores: self.scores.or(earlier.scores),
            time: self.time,
            owned: earlier.owned.or(self.owned),
            saved: self.saved.or(earlier.saved),
            dismissed: self.dismissed.or(earlier.dismissed),
            // Scoring a paper again takes its subject up again.
            retired: self.retired.or(earlier.retired.filter(|_| self.scores.is_empty())),
        }
    }

    /// The score that teaches `criterion`: its own, else the overall one, else 5 for an owned paper.
    pub fn stars(&self, criterion: Criterion) -> Option<f64> {
        let score = self.scores.get(criterion).or_else(|| self.scores.overall());
        score.map(Score::get).or(self.owned.map(|_| 5.0))
    }

    /// Of two ratings of one work, one with scores outweighs a mere mark, and then the later wins.
    pub(crate) fn weight(&self) -> (bool, Time) {
        (!self.scores.is_empty(), self.time)
    }

    /// What the ratings of two records of one work say together: the weightier's scores, and the
    /// marks of both. Of equals, `other` is the weightier.
    pub(crate) fn joined(self, other: Self) -> Self {
        let weightier = if other.weight() >= self.weight() { other } else { self };
        Self {
            owned: self.owned.into_iter().chain(other.owned).min(),
            saved: self.saved.max(other.saved),
            dismissed: self.dismissed.max(other.dismissed),
            ..weightier
        }
    }

    /// Whether the reader liked the paper: 4 or more overall, or owned and not scored.
    pub fn is_like(&self) -> bool {
        self.stars(Criterion::Overall).is_some_and(|stars| stars >= 4.0)
    }
}
