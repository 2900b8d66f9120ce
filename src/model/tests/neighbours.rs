//! Whose scores a prediction from neighbours rests on.

use super::*;
use crate::model::knn::Sheet;

fn of(kind: ModelKind) -> ModelOptions {
    ModelOptions { kind, ..ModelOptions::default() }
}

#[test]
fn each_reader_is_predicted_from_their_own_scores() {
    // Paper 2 has the cosines 2/√5 with paper 0 and 1/√5 with paper 1.
    built(&of(ModelKind::Ibcf), &["52", "25", "53511", "4552"], |model, _| {
        for (reader, expected) in [(0, (2.0 * 5.0 + 2.0) / 3.0), (1, (2.0 * 2.0 + 5.0) / 3.0)] {
            let found = model.predict(Some(ReaderId(reader)), &[DocumentId(2)]).unwrap()[0];
            assert!((found.overall().unwrap().get() - expected).abs() < 1e-6, "{found:?}");
        }
    });
}

#[test]
fn a_paper_that_only_unrelated_readers_scored_gets_the_readers_own_mean() {
    ask(ModelKind::Ubcf, &["54", "--1"], |advice| {
        let list = advice.best(&Scope::default().within(vec![DocumentId(2)]), 1).unwrap();
        assert_eq!(list[0].score, 4.5);
        assert_eq!(advice.grounds(&[list[0].into()]).unwrap(), [[Ground::Average]]);
    });
}

#[test]
fn a_paper_that_two_readers_only_own_leaves_their_distance_alone_with_or_without_a_threshold() {
    for threshold in [None, Some(Score::nearest(5.0))] {
        let options = ModelOptions { threshold, ..of(ModelKind::McfDistance) };
        let found = built(&options, &["5o", "4o"], |model, _| model.neighbours(ReaderId(0)));
        let [Neighbour { reader, similarity }] = &found.unwrap()[..] else { panic!("not one") };
        assert_eq!(reader, "r1");
        assert!((similarity - 1.0 / (1.0 + 5f64.sqrt())).abs() < 1e-8, "{similarity}");
    }
}

#[test]
fn a_criterion_ranks_five_papers_for_each_place_of_a_list() {
    ask(ModelKind::Ubcf, &["", "5"], |advice| {
        let overall = |count| advice.by_criterion(&Scope::default(), count).unwrap()[0].1.len();
        assert_eq!([1, 2].map(overall), [5, 8]);
    });
}

#[test]
fn equal_scores_do_not_deviate_from_their_mean_however_it_rounds() {
    let scores = Scores::default().with(Criterion::Overall, Score::nearest(3.3));
    let rated = |id| Rated { document: DocumentId(id), rating: crate::Rating::of(scores) };
    let ratings =
        RatingTable { names: vec!["ann".into()], shelves: vec![[0, 1, 2].map(rated).into()] };
    let catalogue = Catalogue::fit(&[]);
    let sheet = Sheet::new(&catalogue, &ratings);
    assert_ne!(sheet.overall().mean(0), Some(3.3));
    assert_eq!(sheet.overall().deviations(0).collect::<Vec<_>>(), [(0, 0.0), (1, 0.0), (2, 0.0)]);
}
