//! The model beside its formulas, which are worked out again densely and in double precision.

mod criteria;
mod interests;
mod lists;
mod meaning;
mod readers;
mod reasons;
mod rocchio;
mod scores;
mod stars;

use std::fmt::Debug;

use super::Hybrid;
use crate::catalogue::{Catalogue, Features, Field};
use crate::ids::{DocumentId, ReaderId};
use crate::model::{Rated, RatingTable};
use crate::text::Analyzer;
use crate::update::Snapshot;
use crate::{Criterion, Rating, Record, Score, Scores};

const PAPERS: u32 = 90;
/// More than the papers have words.
const WIDTH: usize = 256;
const ME: ReaderId = ReaderId(0);

/// Papers on three loose subjects, by their number modulo 3, and readers of the first seventy.
struct World {
    catalogue: Catalogue,
    community: Snapshot,
    /// By paper.
    text: Vec<Vec<f64>>,
}

impl World {
    /// Each reader scores about half of their own subject, mostly well, and a little of the rest.
    fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut rate = |reader: u32, paper: u32| {
            let (chance, least) = if paper % 3 == reader % 3 { (0.5, 3) } else { (0.2, 1) };
            let lenient = u8::from(reader.is_multiple_of(2));
            let scores = Scores::from_fn(|criterion| {
                let given = criterion == Criterion::Overall || random.bool();
                let stars = (random.u8(least..=least + 2) + lenient).into();
                given.then(|| Score::nearest(stars))
            });
            let rating = Rating { scores, time: random.i64(1..20), ..Rating::default() };
            (random.f64() < chance).then_some(Rated { document: DocumentId(paper), rating })
        };
        let shelf = |reader| (0..70).filter_map(|paper| rate(reader, paper)).collect();
        Self::of(&papers(seed), (0..10).map(shelf).collect())
    }

    fn of(papers: &[Record], shelves: Vec<Vec<Rated>>) -> Self {
        let analyzer = Analyzer::new(String::new());
        let features = papers.iter().map(|paper| Features::of(paper, &analyzer));
        let catalogue = Catalogue::fit(&(0..).map(DocumentId).zip(features).collect::<Vec<_>>());
        let names = (0..shelves.len()).map(|reader| format!("r{reader}")).collect();
        let community = Snapshot::fit(&catalogue, RatingTable { names, shelves });
        let text = |at| dense(catalogue.vector(Field::Text, DocumentId(at)).iter());
        Self { text: (0..papers.len() as u32).map(text).collect(), catalogue, community }
    }

    fn model(&self) -> Hybrid<'_> {
        Hybrid::new(&self.catalogue, &self.community, None)
    }

    fn shelf(&self, reader: ReaderId) -> &[Rated] {
        self.community.ratings.shelf(Some(reader))
    }

    /// The papers whose score for the topic is `wanted`.
    fn on_topic(&self, reader: ReaderId, wanted: fn(f64) -> bool) -> Vec<DocumentId> {
        let passes = |rated: &&Rated| rated.rating.stars(Criterion::Topic).is_some_and(wanted);
        self.shelf(reader).iter().filter(passes).map(|rated| rated.document).collect()
    }

    fn unrated(&self, reader: ReaderId) -> Vec<DocumentId> {
        let is_new = |id: &DocumentId| self.shelf(reader).iter().all(|r| r.document != *id);
        (0..self.text.len() as u32).map(DocumentId).filter(is_new).collect()
    }

    /// A paper's likers, and 1 for none.
    fn likers(&self, paper: DocumentId) -> f64 {
        let likes = |rated: &&Rated| rated.document == paper && rated.rating.is_like();
        self.community.ratings.all().filter(likes).count().max(1) as f64
    }

    fn text(&self, paper: DocumentId) -> &[f64] {
        &self.text[paper.0 as usize]
    }

    fn cosine(&self, a: DocumentId, b: DocumentId) -> f64 {
        dot(self.text(a), self.text(b))
    }

    fn authors(&self, paper: DocumentId) -> Vec<f64> {
        dense(self.catalogue.vector(Field::Authors, paper).iter())
    }

    fn date(&self, paper: DocumentId) -> f64 {
        self.catalogue.facts(paper).years().unwrap().into()
    }

    /// The weighted mean of some papers' text.
    fn centre(&self, papers: impl IntoIterator<Item = (DocumentId, f64)>) -> Vec<f64> {
        let (mut sum, mut total) = (vec![0.0; WIDTH], 0.0);
        for (paper, weight) in papers {
            (sum, total) = (plus(&sum, weight, self.text(paper)), total + weight);
        }
        sum.iter().map(|x| x / total.max(f64::MIN_POSITIVE)).collect()
    }

    fn library_mean(&self) -> Vec<f64> {
        self.centre((0..self.text.len() as u32).map(|at| (DocumentId(at), 1.0)))
    }

    fn is_shared(&self, term: usize) -> bool {
        self.text.iter().filter(|text| text[term] > 0.0).count() > 1
    }
}

fn papers(seed: u64) -> Vec<Record> {
    const NAMES: [&str; 12] = [
        "Abel", "Bose", "Curie", "Dirac", "Euler", "Fermi", "Gauss", "Hertz", "Ising", "Joule",
        "Klein", "Laue",
    ];
    let mut random = fastrand::Rng::with_seed(seed + 100);
    let paper = |at: u32| {
        let word =
            |nth| if nth < 8 { 60 * (at % 3) + random.u32(..60) } else { random.u32(180..220) };
        let words: Vec<_> = (0..9 + at % 5).map(word).map(|word| format!("word{word}")).collect();
        Record {
            id: format!("p{at}"),
            summary: words.join(" "),
            authors: (0..2).map(|_| NAMES[random.usize(..12)].into()).collect(),
            date: format!("{}-{:02}", random.u32(2010..2025), random.u32(1..=12)),
            categories: (!at.is_multiple_of(4))
                .then(|| format!("c{}", random.u32(..2)))
                .into_iter()
                .collect(),
            ..Record::default()
        }
    };
    (0..PAPERS).map(paper).collect()
}

/// A paper for each abstract.
fn worded<'a>(abstracts: impl IntoIterator<Item = &'a str>) -> Vec<Record> {
    abstracts
        .into_iter()
        .map(|words| Record { summary: words.into(), ..Record::default() })
        .collect()
}

/// A shelf of overall scores, all of one moment.
fn scored(scores: impl IntoIterator<Item = (u32, f64)>) -> Vec<Rated> {
    let rated = |(paper, stars)| {
        let scores = Scores::default().with(Criterion::Overall, Score::nearest(stars));
        Rated { document: DocumentId(paper), rating: Rating { scores, ..Rating::default() } }
    };
    scores.into_iter().map(rated).collect()
}

fn dense(weights: impl IntoIterator<Item = (u32, f32)>) -> Vec<f64> {
    let mut vector = vec![0.0; WIDTH];
    weights.into_iter().for_each(|(at, weight)| vector[at as usize] += f64::from(weight));
    vector
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut sum = 0.0;
    for at in 0..a.len() {
        sum += a[at] * b[at];
    }
    sum
}

/// a + factor × b.
fn plus(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

fn unit(vector: Vec<f64>) -> Vec<f64> {
    let length = dot(&vector, &vector).sqrt();
    vector.iter().map(|x| x / length).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn deviation(values: &[f64]) -> f64 {
    (dot(values, values) / values.len() as f64 - mean(values).powi(2)).max(0.0).sqrt()
}

/// The `count` items with the highest values, highest first.
fn best<T>(items: impl IntoIterator<Item = (T, f64)>, count: usize) -> Vec<(T, f64)> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_by(|a, b| b.1.total_cmp(&a.1));
    items.truncate(count);
    items
}

#[track_caller]
fn near(found: impl Into<f64>, expected: f64, tolerance: f64, what: impl Debug) {
    let found = found.into();
    assert!((found - expected).abs() <= tolerance, "{what:?} is {found}, not {expected}");
}
