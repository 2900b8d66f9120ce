//! Each criterion's order of the good matches.

use super::*;
use crate::catalogue::Scope;
use crate::model::hybrid::leaning::Leaning;
use crate::model::hybrid::ranking::Outlook;
use crate::model::{Advice, Ground};

/// The papers that score a quarter of the best, or less the more their authors are liked.
fn good_matches(outlook: &Outlook) -> Vec<(DocumentId, f64)> {
    let all = outlook.best(&Scope::default(), 60).unwrap();
    let good = all.iter().filter(|scored| {
        let fondness = outlook.affinity(scored.document).max(0.0);
        scored.score >= 0.25 * all[0].score * (1.0 - fondness).powi(2)
    });
    good.map(|scored| (scored.document, f64::from(scored.score / all[0].score))).collect()
}

/// How far a paper is from the nearest other that the reader has rated.
fn distance(world: &World, paper: DocumentId) -> f64 {
    let others = world.shelf(ME).iter().filter(|rated| rated.document != paper);
    1.0 - others.map(|rated| world.cosine(paper, rated.document)).fold(0.0, f64::max)
}

/// The reader's own evidence on each of `papers`, and whether they want more of the measure.
fn evidence(
    (world, outlook): (&World, &Outlook),
    criterion: Criterion,
    papers: &[DocumentId],
) -> (Vec<f64>, bool) {
    let measure = |paper| match criterion {
        Criterion::Novelty => distance(world, paper),
        Criterion::Recency => world.date(paper),
        Criterion::Author => outlook.affinity(paper).into(),
        _ => outlook.lens(None).content(outlook, paper).into(),
    };
    let values: Vec<_> = papers.iter().map(|&paper| measure(paper)).collect();
    if matches!(criterion, Criterion::Topic | Criterion::Author) {
        let largest = values.iter().map(|value| value.abs()).fold(0.0, f64::max);
        return (values.iter().map(|value| value / largest).collect(), true);
    }
    let point = |r: &Rated| Some((measure(r.document) as f32, r.rating.scores.get(criterion)?));
    let points: Vec<_> = world.shelf(ME).iter().filter_map(point).collect();
    let strength = f64::from(Leaning::of(&points).or_more());
    let median = best(values.iter().map(|&value| ((), value)), 99)[(values.len() - 1) / 2].1;
    let middle = 0.99 * median + 0.01 * mean(&values);
    let standard = |value: &f64| ((value - middle) / (2.0 * deviation(&values))).tanh();
    (values.iter().map(|value| strength * standard(value)).collect(), strength > 0.0)
}

#[test]
fn a_criterion_orders_what_its_evidence_favours_by_that_others_scores_and_relevance() {
    for world in [1, 2, 3].map(World::new) {
        let model = world.model();
        let outlook = Outlook::new(&model, Some(ME), None).unwrap();
        let (papers, relevance): (Vec<_>, Vec<_>) = good_matches(&outlook).into_iter().unzip();
        for (criterion, list) in &outlook.by_criterion(&Scope::default(), 10).unwrap()[1..] {
            let (own, more) = evidence((&world, &outlook), *criterion, &papers);
            let mut favoured = Vec::new();
            for (at, &paper) in papers.iter().enumerate() {
                let standing = world.community.standings.get(paper);
                let others = f64::from(standing.merit[*criterion as usize]) / 2.0;
                if own[at] > 0.0 || own[at] == 0.0 && others > 0.0 {
                    favoured.push((paper, own[at] + others + 0.25 * relevance[at]));
                }
                let ground = match criterion {
                    _ if own[at] <= 0.0 => standing.praise(*criterion),
                    Criterion::Novelty => Some(Ground::Unfamiliar(more)),
                    Criterion::Recency => Some(Ground::Dated(more)),
                    _ => None,
                };
                assert_eq!(
                    outlook.pool.borrow().as_ref().unwrap().ground(paper, *criterion),
                    ground
                );
            }
            let expected: Vec<_> = best(favoured, 99).into_iter().map(|pair| pair.0).collect();
            let found: Vec<_> = list.iter().map(|scored| scored.document).collect();
            assert_eq!(found, expected, "{criterion:?}");
        }
    }
}

#[test]
fn where_a_reader_has_no_evidence_the_scores_of_others_stand_in() {
    let same_day = |paper| Record { date: "2020".into(), authors: Vec::new(), ..paper };
    let papers: Vec<_> = papers(1).into_iter().map(same_day).collect();
    let mut theirs = scored([(0, 5.0), (3, 5.0), (6, 5.0), (9, 5.0)]);
    for (rated, stars) in theirs[1..].iter_mut().zip([5.0, 3.0, 1.0]) {
        let scores = rated.rating.scores.with(Criterion::Recency, Score::nearest(stars));
        rated.rating.scores = scores.with(Criterion::Author, Score::nearest(6.0 - stars));
    }
    let world = World::of(&papers, vec![scored([(0, 5.0)]), theirs]);
    let model = world.model();
    let outlook = Outlook::new(&model, Some(ME), None).unwrap();
    let scope = Scope::default().within([3, 6, 9].map(DocumentId).into());
    let lists = outlook.by_criterion(&scope, 3).unwrap();
    for (criterion, paper) in [(Criterion::Recency, 3), (Criterion::Author, 9)] {
        let found: Vec<_> = lists[criterion as usize].1.iter().map(|s| s.document.0).collect();
        assert_eq!(found, [paper]);
        let ground = outlook.pool.borrow().as_ref().unwrap().ground(DocumentId(paper), criterion);
        assert_eq!(ground, Some(Ground::Praised(criterion, 1)));
    }
}

/// The papers on the topic's list, when lists of `count` are asked for.
fn by_topic(world: &World, reader: Option<ReaderId>, scope: &Scope, count: usize) -> Vec<u32> {
    let model = world.model();
    let lists = Outlook::new(&model, reader, None).unwrap().by_criterion(scope, count).unwrap();
    lists[Criterion::Topic as usize].1.iter().map(|scored| scored.document.0).collect()
}

/// A shelf of scores for the topic alone.
fn topical(scores: impl IntoIterator<Item = (u32, f64)>) -> Vec<Rated> {
    let mut shelf = scored(scores);
    for Rated { rating, .. } in &mut shelf {
        rating.scores = Scores::default().with(Criterion::Topic, rating.scores.overall().unwrap());
    }
    shelf
}

#[test]
fn a_criterion_draws_on_the_best_fifty_however_many_match_as_well() {
    let papers = worded((0..200).map(|at| if at < 70 { "quark" } else { "lemur" }));
    let world = World::of(&papers, vec![scored([(0, 5.0)])]);
    let lengths = [10, 60].map(|count| by_topic(&world, Some(ME), &Scope::default(), count).len());
    assert_eq!(lengths, [50, 60]);
}

#[test]
fn for_a_stranger_a_criterion_draws_on_every_starter() {
    // The starter in place 80 scores 1 / (1 + 80 / 20), less than a quarter of the first.
    let dated = |at: u32| Record { date: (2020 - at).to_string(), ..Record::default() };
    let papers: Vec<_> = (0..90).map(dated).collect();
    let world = World::of(&papers, vec![topical([(80, 5.0), (81, 1.0)])]);
    assert_eq!(by_topic(&world, None, &Scope::default(), 90), [80]);
}

#[test]
fn where_the_best_match_scores_nothing_the_scores_of_others_give_the_order() {
    let papers = worded(["quark", "quark", "", "", ""]);
    let scope = Scope::default().within([2, 3, 4].map(DocumentId).into());
    for (stars, expected) in [([5.0, 4.0, 1.0], [2, 3]), ([4.0, 5.0, 1.0], [3, 2])] {
        let world = World::of(&papers, vec![scored([(0, 5.0)]), topical((2..).zip(stars))]);
        assert_eq!(by_topic(&world, Some(ME), &scope, 3), expected);
    }
}

#[test]
fn equal_scores_or_equal_dates_make_no_date_suit_better_than_another() {
    // Single precision cannot hold the mean of these three days.
    let equal_scores = [2020.0, 2020.003, 2020.008].map(|date| (date, Score::nearest(5.0)));
    assert_eq!(Leaning::of(&equal_scores).fit(2024.0), 0.0);
    // Two scores whose mean is 2 ask for more by 2 × ½ / 3, and a third is taken for granted.
    let equal_dates = Leaning::of(&[1.0, 3.0].map(|stars| (2020.0, Score::nearest(stars))));
    assert_eq!(equal_dates.fit(2024.0), 0.0);
    near(equal_dates.or_more(), 2.0 / 3.0, 1e-6, "strength");
}
