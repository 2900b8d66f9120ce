//! From a profile to a score.

use super::*;
use crate::catalogue::Scope;
use crate::model::hybrid::ranking::Outlook;
use crate::model::hybrid::{Wishes, weighted_terms};
use crate::model::{Advice, Gap, Ground, Pick};

/// A Rocchio profile of `likes` papers.
struct Rocchio<'a> {
    world: &'a World,
    sum: Vec<f64>,
    likes: f64,
    /// The library's mean, as far as it is subtracted.
    ordinary: Vec<f64>,
}

impl<'a> Rocchio<'a> {
    fn new(world: &'a World, liked: Vec<(DocumentId, f64)>) -> Self {
        let (likes, disliked) = (liked.len() as f64, world.on_topic(ME, |stars| stars <= 2.0));
        let f = disliked.len() as f64 / (disliked.len() as f64 + 20.0);
        let fade = 1.0 - (likes / f64::from(PAPERS)).powi(8);
        let ordinary: Vec<_> = world.library_mean().iter().map(|x| fade * x).collect();
        let away = world.centre(disliked.into_iter().map(|paper| (paper, 1.0)));
        let mut sum = plus(&plus(&world.centre(liked), -f, &away), f - 1.0, &ordinary);
        (0..WIDTH).filter(|&term| !world.is_shared(term)).for_each(|term| sum[term] = 0.0);
        Self { world, sum, likes, ordinary }
    }

    fn whole(world: &'a World) -> Self {
        let weighted = |paper| (paper, world.likers(paper).powf(-0.25));
        Self::new(world, world.on_topic(ME, |s| s >= 4.0).into_iter().map(weighted).collect())
    }

    fn query(&self) -> Vec<f64> {
        let (world, library) = (self.world, self.world.library_mean());
        let tempered = (1.0 - 2.0 * self.likes / f64::from(PAPERS)).max(0.0);
        let discount = 5.0 * self.likes * tempered * tempered / dot(&library, &library);
        let weight = |term: usize| {
            let q = mean(&world.text.iter().map(|text| text[term].powi(2)).collect::<Vec<_>>());
            let x = self.sum[term] / (1.0 + discount * q).sqrt();
            f64::from(world.is_shared(term)) * x.signum() * x.abs().powf(1.0 - 0.3 * tempered)
        };
        unit((0..WIDTH).map(weight).collect())
    }

    /// Each unrated paper with its text match, and its votes, text and credit.
    fn merits(&self, outlook: &Outlook, gated: bool) -> Vec<(DocumentId, f64, [f64; 3])> {
        let (query, world) = (self.query(), self.world);
        let votes = |paper| f64::from(outlook.votes.get(paper));
        let matched = |paper| (paper, dot(&query, world.text(paper)));
        let matches = best(world.unrated(ME).into_iter().map(matched), usize::MAX);
        let head = matches.iter().filter(|found| found.1 > 0.0).take(30);
        let usual = head.clone().map(|found| votes(found.0).max(0.0)).sum::<f64>()
            / head.map(|found| found.1).sum::<f64>();
        let merit = |&(paper, content): &(DocumentId, f64)| {
            let heeded = (content / (0.7 * matches[0].1)).clamp(0.0, 1.0).powi(4);
            let unrated = world.community.ratings.all().all(|rated| rated.document != paper);
            let votes = votes(paper) * if gated { heeded } else { 1.0 };
            let text = 0.27 * (self.likes / 10.0).powf(0.4) * content;
            (paper, content, [votes, text, f64::from(unrated) * usual * content])
        };
        matches.iter().map(merit).collect()
    }

    /// The best thirty of a first list count as four more likes.
    fn fed_back(self, outlook: &Outlook, gated: bool) -> Self {
        let first = self.merits(outlook, gated).into_iter().map(|(id, _, m)| (id, m[0] + m[1]));
        let head = (0..).zip(best(first.filter(|first| first.1 > 0.0), 30));
        let head = self.world.centre(head.map(|(rank, (paper, _))| {
            let words = self.world.text(paper).iter().filter(|&&weight| weight > 0.0).count();
            (paper, (words as f64).sqrt() / f64::from(rank + 4))
        }));
        Self { sum: plus(&self.sum, 4.0 / self.likes, &plus(&head, -1.0, &self.ordinary)), ..self }
    }
}

#[test]
fn the_profile_and_its_discount_fade_as_the_likes_fill_the_library() {
    let alone = |likes| {
        let shelf = scored((0..likes).map(|paper| (paper, 4.0)).chain([(88, 2.0), (89, 3.0)]));
        World::of(&papers(1), vec![shelf])
    };
    for world in [World::new(1), alone(3), alone(50), alone(85)] {
        let (expected, profile) = (Rocchio::whole(&world), &world.community.members[0].profile);
        let terms = weighted_terms(&profile.terms, profile.likes as f32, &world.catalogue);
        assert!(terms.is_sorted_by(|a, b| a.1 >= b.1));
        let (sum, query) = (dense(profile.terms.clone()), dense(terms));
        for (term, weight) in expected.query().into_iter().enumerate() {
            near(sum[term], expected.sum[term], 1e-5, (profile.likes, term));
            near(query[term], weight, 1e-3, (profile.likes, term));
        }
    }
}

#[test]
fn feedback_takes_only_papers_that_match_and_fades_as_the_profile_does() {
    let mut mostly_blank = papers(1);
    mostly_blank[30..].iter_mut().for_each(|paper| *paper = Record::default());
    for (papers, likes) in [(mostly_blank, 3), (papers(1), 80)] {
        let world = World::of(&papers, vec![scored((0..likes).map(|paper| (paper, 4.0)))]);
        let model = world.model();
        let outlook = Outlook::new(&model, Some(ME), None).unwrap();
        let expected = Rocchio::whole(&world).fed_back(&outlook, false).query();
        for (found, weight) in dense(outlook.lens(None).terms.clone()).into_iter().zip(expected) {
            near(found, weight, 1e-3, likes);
        }
    }
}

#[test]
fn middling_scores_stand_in_for_likes_only_where_there_are_none() {
    let profile = |stars: &[f64]| {
        let world = World::of(&papers(1), vec![scored((0..).zip(stars.iter().copied()))]);
        let profile = &world.community.members[0].profile;
        (profile.likes, profile.disliked.len())
    };
    assert_eq!(profile(&[2.0, 2.5, 3.0, 3.5]), (3, 1));
    assert_eq!(profile(&[2.0, 2.5, 3.0, 4.0]), (1, 1));
}

#[test]
fn a_score_is_votes_text_and_credit_raised_by_authors_and_date() {
    let world = World::new(2);
    let model = world.model();
    let outlook = Outlook::new(&model, Some(ME), None).unwrap();
    let regard = world.shelf(ME).iter().fold(vec![0.0; WIDTH], |sum, rated| {
        let meant = if rated.rating.scores.get(Criterion::Author).is_some() { 3.0 } else { 1.0 };
        let stars = rated.rating.stars(Criterion::Author).unwrap();
        plus(&sum, meant * (stars - 3.0) / 2.0, &world.authors(rated.document))
    });
    let group = &outlook.interests[0].examples;
    let narrow = Rocchio::new(&world, group.iter().map(|&paper| (paper, 1.0)).collect());
    let lists = [
        (Rocchio::whole(&world), false, outlook.best(&Scope::default(), 40).unwrap()),
        (narrow, true, outlook.best_for(0, &Scope::default(), 99)),
    ];
    for (profile, gated, list) in lists {
        let merits = profile.fed_back(&outlook, gated).merits(&outlook, gated);
        let scores = merits.into_iter().map(|(paper, _, parts)| {
            let (merit, sum) = (parts.iter().sum::<f64>(), dot(&regard, &world.authors(paper)));
            let date = f64::from(outlook.profile.recency.fit(world.date(paper) as f32));
            (paper, merit + merit.abs() * 0.3 * (sum / (1.0 + sum.abs()) + date))
        });
        let expected = best(scores, if gated { 99 } else { 40 });
        assert_eq!(list.len(), expected.len());
        for (found, (paper, score)) in list.iter().zip(expected) {
            near(found.score, score, 2e-5, (gated, paper));
        }
    }
}

#[test]
fn a_breakdown_has_the_heaviest_terms_which_add_up_as_the_text_does() {
    let world = World::new(2);
    let model = world.model();
    let outlook = Outlook::new(&model, Some(ME), None).unwrap();
    let profile = Rocchio::whole(&world).fed_back(&outlook, false);
    let (query, merits) = (profile.query(), profile.merits(&outlook, false));
    for &(paper, content, [votes, text, credit]) in &merits[..3] {
        let found = model.breakdown(Some(ME), paper).unwrap();
        near(found.merit.sum(), votes + text + credit, 2e-5, paper);
        let parts = (0..WIDTH).map(|at| (at, text / content * query[at] * world.text(paper)[at]));
        let parts = best(parts.filter(|part| part.1 > 0.0), 12);
        assert_eq!((found.terms.len(), found.seed), (parts.len(), false));
        found.terms.iter().zip(parts).for_each(|(a, b)| near(a.1, b.1, 2e-5, paper));
    }
}

#[test]
fn a_boost_doubles_a_score_and_needs_every_word_of_a_phrase() {
    let mut papers = papers(1);
    papers[7].venue = "Nature".into();
    let world = World::of(&papers, vec![scored([(0, 5.0)])]);
    let (model, catalogue) = (world.model(), &world.catalogue);
    let words = catalogue.vector(Field::Text, DocumentId(3)).iter().map(|term| term.0);
    let (phrase, venue) = (words.take(2).collect::<Vec<_>>(), catalogue.facts(DocumentId(7)).venue);
    let has = |paper| {
        let written = phrase.iter().all(|&term| world.text(paper)[term as usize] > 0.0);
        written || world.authors(paper)[11] > 0.0 || paper.0 == 7
    };
    let mut outlook = Outlook::new(&model, Some(ME), None).unwrap();
    let terms = vec![phrase.clone()];
    outlook.wishes = Wishes { terms, authors: vec![11], venues: vec![venue], interests: vec![] };
    let all = || (0..PAPERS).map(DocumentId);
    assert_eq!(outlook.wishes.documents(catalogue), all().filter(|&p| has(p)).collect::<Vec<_>>());
    for paper in all() {
        let lift = outlook.lift(paper);
        near(lift.raise(2.0) - 2.0 * lift.authors, if has(paper) { 4.0 } else { 2.0 }, 1e-6, paper);
    }
}

#[test]
fn starters_go_by_likes_from_three_up_then_by_date_and_keep_away_from_dislikes() {
    let mut papers = papers(1);
    (0..).zip(&mut papers).for_each(|(at, paper)| paper.date = (2020 - at).to_string());
    let likes = |papers: &[u32]| scored(papers.iter().map(|&paper| (paper, 5.0)));
    let shelves = vec![scored([(0, 1.0)]), likes(&[50, 60]), likes(&[50, 60]), likes(&[50])];
    let world = World::of(&papers, shelves);
    let model = world.model();
    let outlook = Outlook::new(&model, Some(ME), None).unwrap();
    assert_eq!(outlook.gap(), Some(Gap::NoLikes));

    let places = (0..).zip([50].into_iter().chain(1..40).map(DocumentId));
    let scores = places.map(|(place, paper)| {
        (
            paper,
            (1.0 - world.cosine(paper, DocumentId(0))).powi(16) / (1.0 + f64::from(place) / 20.0),
        )
    });
    let list = outlook.best(&Scope::default(), 10).unwrap();
    assert_eq!(list.len(), 10);
    for (found, (paper, score)) in list.iter().zip(best(scores, 10)) {
        assert_eq!(found.document, paper);
        near(found.score, score, 1e-4, paper);
    }
}

#[test]
fn a_reason_has_each_part_that_speaks_for_a_paper_and_no_other() {
    let world = World::new(2);
    let model = world.model();
    let outlook = Outlook::new(&model, Some(ME), None).unwrap();
    let (liked, lens) = (world.on_topic(ME, |stars| stars >= 4.0), outlook.lens(None));
    for scored in outlook.best(&Scope::default(), world.unrated(ME).len()).unwrap() {
        let paper = scored.document;
        let grounds = outlook.grounds(&[Pick::from(scored)]).unwrap().remove(0);
        let has = |test: fn(&Ground) -> bool| grounds.iter().any(test);
        let nearest = best(liked.iter().map(|&like| (like, world.cosine(paper, like))), 1)[0];
        let matches = lens.content(&outlook, paper) > 0.0;
        let voters = if outlook.votes.get(paper) > 0.0 { outlook.votes.heads(paper) } else { 0 };
        let related = outlook.kinships(&[paper])[0].closeness >= 1.0;
        let facts = [
            (grounds.contains(&Ground::Resembles(nearest.0)), matches && nearest.1 >= 0.1),
            (has(|g| matches!(g, Ground::Terms(terms) if !terms.is_empty())), matches),
            (has(|g| matches!(g, Ground::Authors(_))), outlook.affinity(paper) > 0.0),
            (grounds.contains(&Ground::Peers(voters)), voters > 0),
            (has(|g| matches!(g, Ground::Boosted | Ground::Meaning)), false),
            (!grounds.contains(&Ground::Remote), scored.score > 0.0 && (related || voters >= 3)),
        ];
        assert!(facts.iter().all(|(said, so)| said == so), "{paper:?} {grounds:?} {facts:?}");
    }
}
