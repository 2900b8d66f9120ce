//! What a list draws on, how it is shared, and what fills it up.

use super::*;
use crate::catalogue::Scope;
use crate::model::hybrid::Interest;
use crate::model::hybrid::ranking::Outlook;
use crate::model::threshold::Threshold;
use crate::model::{Advice, Gap, Ground, Model, Pick, Scored};

#[test]
fn a_library_too_large_to_score_whole_still_offers_the_most_voted_and_the_boosted() {
    let mut papers = vec![Record::default(); 3_200];
    papers[3_100].authors = vec!["Abel".into()];
    let mut random = fastrand::Rng::with_seed(1);
    let mut shelf = |chance| scored((0..400).filter(|_| random.f64() < chance).map(|p| (p, 5.0)));
    let world = World::of(&papers, [0.05].into_iter().chain([0.2; 20]).map(&mut shelf).collect());
    let model = world.model();
    let mut outlook = Outlook::new(&model, Some(ME), None).unwrap();
    outlook.wishes.authors = vec![0];
    assert_eq!(outlook.gap(), None, "votes alone make a list personal");

    let votes = |paper| (paper, outlook.votes.get(paper).into());
    let ranked = best(world.unrated(ME).into_iter().map(votes), 300);
    for (skipped, count) in [(0, 40), (0, 50), (0, 110), (100, 10)] {
        let scope = Scope::default().without(ranked[..skipped].iter().map(|r| r.0).collect());
        let list = outlook.best(&scope, count).unwrap();
        assert_eq!(list.len(), count);
        list.iter().zip(&ranked[skipped..]).for_each(|(a, b)| near(a.score, b.1, 1e-6, count));
    }
    assert!(outlook.lens(None).found.iter().any(|found| found.0 == DocumentId(3_100)));

    // Twenty starters follow, which score no more than the last real match.
    let matches = outlook.lens(None).matches(&outlook, &Scope::default(), 500).len();
    let list = outlook.best(&Scope::default(), matches + 20).unwrap();
    assert!(list.len() == matches + 20 && list[matches..].iter().all(|last| last.score <= 0.0));
}

#[test]
fn a_list_is_shared_among_several_interests_or_a_declared_one_unless_it_is_held_to_one() {
    let world = World::new(1);
    let model = world.model();
    let found = |claim| Interest { claim, ..Interest::default() };
    let declared = Interest { declared: Some(Default::default()), ..found(0.5) };
    let claims = |interests: &[Interest], held| {
        let mut outlook = Outlook::new(&model, Some(ME), held).unwrap();
        outlook.interests = interests.into();
        outlook.claims()
    };
    assert_eq!(claims(&[found(0.4), found(0.1), found(0.0)], None), [0.4, 0.1]);
    assert_eq!(claims(&[found(0.4), found(0.0)], None), [0.0; 0]);
    assert_eq!(claims(std::slice::from_ref(&declared), None), [0.5]);
    assert_eq!(claims(&[declared], Some(found(0.5))), [0.0; 0]);
}

#[test]
fn a_paper_counts_for_an_interest_from_85_hundredths_of_its_bar() {
    let world = World::new(1);
    let model = world.model();
    let (outlook, papers) = (Outlook::new(&model, Some(ME), None).unwrap(), world.unrated(ME));
    let kinships = outlook.kinships(&papers).into_iter();
    let expected = kinships.map(|kin| Some(kin.interest).filter(|_| kin.closeness >= 0.85));
    assert_eq!(outlook.interests_of(&papers), expected.collect::<Vec<_>>());
}

#[test]
fn a_boost_is_named_and_makes_a_good_match_but_no_word_is_named_that_is_not_shared() {
    let paper =
        |words: &str| Record { summary: words.into(), venue: words.into(), ..Record::default() };
    let world =
        World::of(&["quark", "quark", "lemur", "lemur", ""].map(paper), vec![scored([(0, 5.0)])]);
    let model = world.model();
    let mut outlook = Outlook::new(&model, Some(ME), None).unwrap();
    outlook.wishes.venues = vec![world.catalogue.facts(DocumentId(2)).venue];
    let grounds = |paper, score| {
        let scored = Scored { document: DocumentId(paper), score, tie: 0 };
        outlook.grounds(&[Pick::from(scored)]).unwrap().remove(0)
    };
    assert_eq!(grounds(2, 1.0), [Ground::Boosted]);
    assert_eq!(grounds(2, 0.0), [Ground::Boosted, Ground::Remote]);
    assert_eq!(grounds(4, 1.0), [Ground::Unexplored, Ground::Remote]);

    let mut stranger = Outlook::new(&model, None, None).unwrap();
    assert_eq!(stranger.gap(), Some(Gap::NoRatings));
    stranger.wishes.terms = vec![vec![0]];
    assert_eq!((stranger.gap(), outlook.gap()), (None, None));
}

#[test]
fn a_threshold_that_every_paper_reaches_changes_nothing() {
    let two_subjects =
        scored((0..45u32).filter(|paper| !paper.is_multiple_of(3)).map(|p| (p, 5.0)));
    let (world, scope) = (World::of(&papers(1), vec![two_subjects]), Scope::default());
    let papers = world.unrated(ME);
    let answers = |model: &dyn Model| {
        let advice = model.advise(Some(ME)).unwrap();
        assert!(advice.claims().len() > 1);
        let predicted = model.predict_all(&[(Some(ME), papers.clone())]).unwrap();
        assert_eq!(predicted[0].len(), papers.len());
        assert_eq!(model.predict(Some(ME), &papers).unwrap(), predicted[0]);
        let gap = model.advise(None).unwrap().gap();
        (
            advice.claims(),
            advice.best_for(1, &scope, 5),
            advice.interests_of(&papers),
            predicted,
            gap,
        )
    };
    let (model, least) = (Box::new(world.model()), Score::nearest(1.0));
    let cut = Threshold { model, catalogue: &world.catalogue, least };
    assert_eq!(answers(&cut), answers(&world.model()));
}
