//! Predicted scores.

use super::*;
use crate::catalogue::arrays::{self, Arrays};
use crate::model::hybrid::{Rater, Stars};

/// A reader, a paper and a value.
type Cell = (usize, DocumentId, f64);

fn of_reader(cells: &[Cell], reader: usize) -> Vec<f64> {
    cells.iter().filter(|cell| cell.0 == reader).map(|cell| cell.2).collect()
}

fn damped(values: &[f64], damping: f64) -> f64 {
    values.iter().sum::<f64>() / (values.len() as f64 + damping)
}

/// The variance within readers over that between them, by one-way analysis of variance.
fn damping(cells: &[Cell], readers: usize) -> f64 {
    let groups: Vec<_> = (0..readers).map(|reader| of_reader(cells, reader)).collect();
    let sum =
        |part: fn(&[f64]) -> f64| groups.iter().map(|g| g.len() as f64 * part(g)).sum::<f64>();
    let (k, n) = (readers as f64, cells.len() as f64);
    let within = sum(|group| deviation(group).powi(2)) / (n - k);
    let among = sum(|group| mean(group).powi(2)) / (k - 1.0);
    let size = (n - sum(|group| group.len() as f64) / n) / (k - 1.0);
    if readers < 2 { 5.0 } else { (within / ((among - within) / size).max(1e-9)).clamp(2.0, 25.0) }
}

/// Solves a positive definite system by Gauss and Jordan. Each row ends with its right side.
fn solve(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    for at in 0..rows.len() {
        let pivot: Vec<_> = rows[at].iter().map(|x| x / rows[at][at]).collect();
        rows = rows.iter().map(|row| plus(row, -row[at], &pivot)).collect();
        rows[at] = pivot;
    }
    rows.iter().map(|row| row[rows.len()]).collect()
}

/// What the first reader would give every paper, going by the first so many `readers`.
fn predictions(world: &World, readers: usize, criterion: Criterion) -> Vec<f64> {
    let mut cells = Vec::new();
    for (reader, shelf) in world.community.ratings.shelves[..readers].iter().enumerate() {
        let cell = |r: &Rated| Some((reader, r.document, r.rating.scores.on(criterion)?.get()));
        cells.extend(shelf.iter().filter_map(cell));
    }
    let overall = mean(&cells.iter().map(|cell| cell.2).collect::<Vec<_>>());
    let less = |cells: &[Cell], part: &dyn Fn(usize, DocumentId) -> f64| -> Vec<Cell> {
        cells.iter().map(|&(reader, paper, x)| (reader, paper, x - part(reader, paper))).collect()
    };
    let centred = less(&cells, &|_, _| overall);
    let (damping, papers) = (damping(&centred, readers), || (0..PAPERS).map(DocumentId));
    let leniency = |cells: &[Cell]| -> Vec<_> {
        (0..readers).map(|reader| damped(&of_reader(cells, reader), damping)).collect()
    };
    let column = |cells: &[Cell], paper| -> Vec<Cell> {
        cells.iter().copied().filter(|cell| cell.1 == paper).collect()
    };

    let rough = leniency(&centred);
    let fair = less(&centred, &|reader, _| rough[reader]);
    let merit = |paper| damped(&column(&fair, paper).iter().map(|c| c.2).collect::<Vec<_>>(), 3.0);
    let merit: Vec<_> = papers().map(merit).collect();
    let surprises = less(&centred, &|_, paper| merit[paper.0 as usize]);
    let lenient = leniency(&surprises);
    let residuals = less(&surprises, &|reader, _| lenient[reader]);

    let row = |reader| {
        let row = dense(residuals.iter().filter(|c| c.0 == reader).map(|c| (c.1.0, c.2 as f32)));
        plus(&[0.0; WIDTH], (dot(&row, &row) + 10.0).sqrt().recip(), &row)
    };
    let alike: Vec<_> = (0..readers).map(|v| f64::from(v > 0) * dot(&row(0), &row(v))).collect();
    let hearsay = |paper| {
        let said = column(&residuals, paper);
        said.iter().map(|cell| alike[cell.0] * cell.2).sum::<f64>()
            / (8.0 + said.iter().map(|cell| alike[cell.0].abs()).sum::<f64>())
    };

    let own: Vec<_> = surprises.iter().filter(|cell| cell.0 == 0).collect();
    let (mine, dates): (Vec<_>, Vec<_>) = own.iter().map(|c| (c.2, world.date(c.1))).unzip();
    let is_unlike =
        mine.len() as f64 * mean(&mine).powi(2) > 16.0 * (deviation(&mine).powi(2) + 0.5);
    let shared = 2.5 / if is_unlike { damping.min(3.0) } else { damping };
    // The kernel is the inner product of these.
    let features = papers().map(|paper| {
        let mut features = vec![0.0; readers];
        for (reader, ..) in column(&cells, paper) {
            features[reader] = (of_reader(&cells, reader).len() as f64).sqrt().recip();
        }
        features = if features.iter().any(|&x| x > 0.0) { unit(features) } else { features };
        features.extend([shared.sqrt(), 0.5f64.sqrt() * merit[paper.0 as usize]]);
        features.extend(match criterion {
            Criterion::Author => world.authors(paper),
            Criterion::Recency => {
                vec![((world.date(paper) - mean(&dates)) / deviation(&dates)).tanh()]
            }
            _ => world.text(paper).into(),
        });
        features
    });
    let features: Vec<_> = features.collect();
    let kernel =
        |a: DocumentId, b: DocumentId| dot(&features[a.0 as usize], &features[b.0 as usize]);
    let equation = |a: &&Cell| {
        let left = own.iter().map(|b| kernel(a.1, b.1) + 2.5 * f64::from(a.1 == b.1));
        left.chain([a.2 - hearsay(a.1)]).collect()
    };
    let weights = solve(own.iter().map(equation).collect());
    let predict = |paper: DocumentId| {
        let personal = dot(&weights, &own.iter().map(|c| kernel(paper, c.1)).collect::<Vec<_>>());
        (overall + merit[paper.0 as usize] + hearsay(paper) + personal).clamp(1.0, 5.0)
    };
    papers().map(predict).collect()
}

/// The fit stops at a hundredth of its error.
#[track_caller]
fn agrees(world: &World, criteria: &[Criterion], least: usize, readers: usize) {
    // A reader alone need not be known to the fit.
    let id = Some(ME).filter(|_| readers > 1);
    let rater = Rater { id, shelf: world.shelf(ME), catalogue: &world.catalogue };
    let papers: Vec<_> = (0..PAPERS).map(DocumentId).collect();
    let found = Stars::fit(&world.community.ratings).predict(rater, &papers, least);
    for &criterion in criteria {
        for (found, expected) in found.iter().zip(predictions(world, readers, criterion)) {
            near(found.get(criterion).unwrap().get(), expected, 0.01, criterion);
        }
    }
}

#[test]
fn stars_are_damped_means_then_the_residuals_of_alike_raters_then_a_ridge_fit() {
    agrees(&World::new(1), &Criterion::ALL, 0, 10);
}

#[test]
fn where_too_few_others_have_scored_a_paper_only_the_readers_own_scores_count() {
    agrees(&World::new(1), &[Criterion::Overall], 1, 1);
}

#[test]
fn the_damping_is_light_for_a_reader_four_standard_errors_from_the_rest() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut shelf = |papers, least| scored((0..papers).map(|p| (p, least + 2.0 * random.f64())));
    let others: Vec<_> = (0..12).map(|_| shelf(50, 3.0)).collect();
    for (papers, least) in [(5, 1.0), (8, 1.5), (10, 2.0), (24, 2.0), (24, 2.4)] {
        let shelves = [vec![shelf(papers, least)], others.clone()].concat();
        agrees(&World::of(&super::papers(1), shelves), &[Criterion::Overall], 0, 13);
    }
}

#[test]
fn a_fit_predicts_from_its_file_as_it_did_and_a_readers_own_score_is_no_crowd() {
    let shelves =
        [&[(0, 1.0), (1, 2.0)][..], &[(1, 5.0), (2, 4.0)], &[(1, 4.0), (2, 5.0), (3, 1.0)]];
    let world = World::of(&papers(1), shelves.map(|shelf| scored(shelf.iter().copied())).into());
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("stars");
    arrays::write(&file, &Stars::fit(&world.community.ratings).arrays()).unwrap();
    let stars = Stars::take(&mut Arrays::open(&file).unwrap()).unwrap();
    let rater = Rater { id: Some(ME), shelf: world.shelf(ME), catalogue: &world.catalogue };
    for (paper, readers) in [(0, 1), (1, 3), (2, 3)] {
        let found = stars.predict(rater, &[DocumentId(paper)], 1)[0].overall().unwrap().get();
        near(found, predictions(&world, readers, Criterion::Overall)[paper as usize], 0.01, paper);
    }
}

#[test]
fn a_score_that_was_taken_back_loses_its_part_in_the_papers_damped_mean() {
    // The mean is 3 and no reader is lenient, so the merit is 2 / (3 + 3) and the residual 2 − ⅓.
    let shelves = [5.0, 3.0, 3.0].map(|stars| scored([(0, stars), (1, 6.0 - stars)]));
    let world = World::of(&papers(1), shelves.into());
    let stars = Stars::fit(&world.community.ratings);
    for (id, expected) in [(None, 3.0 + 1.0 / 3.0), (Some(ME), 3.0)] {
        let rater = Rater { id, shelf: &[], catalogue: &world.catalogue };
        near(
            stars.predict(rater, &[DocumentId(0)], 0)[0].overall().unwrap().get(),
            expected,
            1e-5,
            id,
        );
    }
}

#[test]
fn a_file_that_names_a_rater_beyond_its_readers_gives_the_damped_mean() {
    let shelves = [5.0, 3.0, 3.0].map(|stars| scored([(0, stars), (1, 6.0 - stars)]));
    let world = World::of(&papers(1), shelves.into());
    let (fit, folder) = (Stars::fit(&world.community.ratings), tempfile::tempdir().unwrap());
    let (mut arrays, file) = (fit.arrays(), folder.path().join("stars"));
    let raters = std::mem::replace(&mut arrays[4], bytemuck::cast_slice(&[0u32, 1, 3, 0, 1, 2]));
    assert_eq!(bytemuck::cast_slice::<_, u32>(raters), [0, 1, 2, 0, 1, 2]);
    arrays::write(&file, &arrays).unwrap();
    let stars = Stars::take(&mut Arrays::open(&file).unwrap()).unwrap();
    let rater = Rater { id: None, shelf: &[], catalogue: &world.catalogue };
    let found = stars.predict(rater, &[DocumentId(0)], 0)[0].overall().unwrap();
    near(found.get(), 3.0 + 2.0 / (3.0 + 3.0), 1e-5, "the damped mean");
}
