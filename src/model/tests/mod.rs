//! The baselines' lists and reasons, and when they have nothing to go on.

mod attributes;
mod neighbours;

use super::*;
use crate::Record;
use crate::catalogue::{Catalogue, Facts, Features};
use crate::update::Snapshot;

/// Eight papers with no text, of which the later win ties.
struct Blanks;

impl Records for Blanks {
    fn by_name(&self) -> Result<Vec<DocumentId>> {
        Ok((0..8).map(DocumentId).collect())
    }

    fn each_record(&self, _: &mut dyn FnMut(DocumentId, Record)) -> Result<()> {
        Ok(())
    }

    fn all_features(&self) -> Result<Vec<(DocumentId, Features)>> {
        let facts = |id: u32| Facts { tie: 8 - id, listed: 1, ..Facts::default() };
        let features = |id| Features { facts: facts(id), ..Features::default() };
        Ok((0..8).map(|id| (DocumentId(id), features(id))).collect())
    }
}

/// Asks a model's advice for the first reader.
fn ask<T>(kind: ModelKind, shelves: &[&str], question: impl Fn(&dyn Advice) -> T) -> T {
    let options = ModelOptions { kind, ..ModelOptions::default() };
    built(&options, shelves, |model, _| question(&*model.advise(Some(ReaderId(0))).unwrap()))
}

/// A shelf has a digit for each paper's stars on every criterion, `o` for a paper that is owned,
/// and `-` for one that is not rated.
fn built<T>(options: &ModelOptions, shelves: &[&str], work: impl Fn(&dyn Model, &Fits) -> T) -> T {
    built_on(Fits::new(&Blanks), options, shelves, work)
}

fn built_on<T>(
    fits: Fits,
    options: &ModelOptions,
    shelves: &[&str],
    work: impl Fn(&dyn Model, &Fits) -> T,
) -> T {
    let rated = |(id, mark): (u32, char)| {
        let stars = mark.to_digit(10).map(|stars| Score::nearest(stars.into()));
        let scores = Scores::from_fn(|_| stars);
        let rating =
            crate::Rating { scores, owned: (mark == 'o').then_some(1), ..Default::default() };
        (mark != '-').then_some(Rated { document: DocumentId(id), rating })
    };
    let ratings = RatingTable {
        names: (0..shelves.len()).map(|at| format!("r{at}")).collect(),
        shelves: shelves.iter().map(|s| (0..).zip(s.chars()).filter_map(rated).collect()).collect(),
    };
    let catalogue = Catalogue::fit(&Blanks.all_features().unwrap());
    let community = Snapshot::fit(&catalogue, ratings);
    let model = options.build(&catalogue, &community, &fits).unwrap();
    work(&*model, &fits)
}

#[test]
fn popular_lists_by_likes_at_every_length_and_breaks_ties_as_all_lists_do() {
    let expected = [(1, 3.0), (4, 2.0), (3, 2.0), (2, 2.0), (5, 1.0), (7, 0.0), (6, 0.0)];
    ask(ModelKind::Popular, &["5", "555555", "55555", "55----1"], |advice| {
        for count in 1..=7 {
            let list = advice.best(&Scope::default(), count).unwrap();
            let list: Vec<_> = list.iter().map(|s| (s.document.0, s.score)).collect();
            assert_eq!(list, expected[..count]);
        }
        assert!(advice.claims().is_empty());
    });
}

#[test]
fn a_model_of_neighbours_says_when_a_reader_has_no_stars_or_no_link_to_an_unrated_paper() {
    let cases = [("52", None), ("oo", Some(Gap::NoStars)), ("-----52", Some(Gap::Isolated))];
    for kind in [ModelKind::Ubcf, ModelKind::McfCosine, ModelKind::Ibcf] {
        for (mine, gap) in cases {
            assert_eq!(ask(kind, &[mine, "53511", "4552"], |advice| advice.gap()), gap, "{kind:?}");
        }
    }
    assert_eq!(ask(ModelKind::Ibcf, &["551", "551"], |advice| advice.gap()), Some(Gap::Isolated));
}

#[test]
fn a_reason_names_the_nearest_paper_that_holds_the_prediction_up() {
    // Paper 2 has the cosines 2/√5 with paper 0 and 1/√5 with paper 1.
    for (mine, paper, stars) in [("52", 0, 5.0), ("25", 1, 5.0), ("44", 0, 4.0)] {
        let pick = Pick::from(Scored { document: DocumentId(2), score: 0.0, tie: 0 });
        let grounds = ask(ModelKind::Ibcf, &[mine, "53511", "4552"], |a| a.grounds(&[pick]));
        let ground =
            Ground::ScoredAlike(DocumentId(paper), Criterion::Overall, Score::nearest(stars));
        assert_eq!(grounds.unwrap(), [[ground]]);
    }
}

#[test]
fn popular_predicts_damped_means_and_a_criterion_lists_what_is_scored_above_the_mean() {
    // The mean is 3.
    let shelves = ["", "4531", "41"];
    let options = ModelOptions { kind: ModelKind::Popular, ..ModelOptions::default() };
    built(&options, &shelves, |model, _| {
        let predicted = model.predict(None, &[0, 3].map(DocumentId)).unwrap();
        for (scores, expected) in predicted.iter().zip([3.0 + 2.0 / 5.0, 3.0 - 2.0 / 4.0]) {
            assert!((scores.overall().unwrap().get() - expected).abs() < 1e-6);
        }
        let advice = model.advise(None).unwrap();
        let lists = advice.by_criterion(&Scope::default(), 2).unwrap();
        assert_eq!(lists.iter().map(|list| list.1.len()).collect::<Vec<_>>(), [8, 1, 1, 1, 1]);
        assert_eq!((lists[1].1[0].document, advice.gap()), (DocumentId(0), Some(Gap::NoRatings)));
    });
}

#[test]
fn a_setting_that_a_model_has_no_use_for_is_remarked_on() {
    let cases = [
        (ModelKind::Ubcf, None, 0),
        (ModelKind::Ubcf, Some(5), 1),
        (ModelKind::Content, Some(5), 0),
    ];
    for (kind, lsa_rank, remarks) in cases {
        let options = ModelOptions { kind, lsa_rank, ..ModelOptions::default() };
        assert_eq!(built(&options, &["5"], |_, fits| fits.remarks().len()), remarks, "{kind:?}");
    }
}

#[test]
fn a_weighted_mean_of_fours_reaches_a_threshold_of_four_on_every_criterion() {
    let threshold = Some(Score::nearest(4.0));
    let options = ModelOptions { kind: ModelKind::Ibcf, threshold, ..ModelOptions::default() };
    built(&options, &["44", "53511", "4552"], |model, _| {
        let advice = model.advise(Some(ReaderId(0))).unwrap();
        let scope = Scope::default().within(vec![DocumentId(2)]);
        let lists = advice.by_criterion(&scope, 1).unwrap();
        assert_eq!(lists.iter().map(|list| list.1.len()).collect::<Vec<_>>(), [1; 5]);
    });
}

#[test]
fn where_nothing_is_scored_every_model_predicts_3_overall_and_nothing_else() {
    let expected = Scores::default().with(Criterion::Overall, Score::nearest(3.0));
    for &kind in <ModelKind as clap::ValueEnum>::value_variants() {
        let options = ModelOptions { kind, ..ModelOptions::default() };
        let found = built(&options, &["o"], |model, _| model.predict(None, &[DocumentId(1)]));
        assert_eq!(found.unwrap(), [expected], "{kind:?}");
    }
}

/// Advice that has one list, and leaves the rest to the trait.
struct Plain(Vec<Scored>);

impl Advice for Plain {
    fn best(&self, _: &Scope, count: usize) -> Result<Vec<Scored>> {
        Ok(self.0[..count].into())
    }

    fn grounds(&self, picks: &[Pick]) -> Result<Vec<Vec<Ground>>> {
        Ok(vec![Vec::new(); picks.len()])
    }

    fn gap(&self) -> Option<Gap> {
        None
    }
}

#[test]
fn a_model_with_one_list_offers_it_as_the_overall_one_and_puts_no_paper_in_an_interest() {
    let papers = [4, 2].map(DocumentId);
    let list = papers.map(|document| Scored { document, score: 1.0, tie: 0 });
    let advice = Plain(list.into());
    let lists = advice.by_criterion(&Scope::default(), 1).unwrap();
    assert_eq!(lists, [(Criterion::Overall, vec![list[0]])]);
    assert_eq!(advice.interests_of(&papers), [None, None]);
}
