//! What is said for a paper, in a list and in a breakdown.

use std::borrow::Cow;

use super::*;
use crate::Result;
use crate::catalogue::Scope;
use crate::embedding::Embeddings;
use crate::math::Packed;
use crate::model::Ground::{Akin, Meaning, Peers, Remote, Resembles, Terms, Unexplored};
use crate::model::hybrid::ranking::Outlook;
use crate::model::hybrid::{Fame, Interest, Peer, Profile, Standing, Wishes};
use crate::model::{Advice, Community, Ground, Pick, Scored};

/// The reason for a paper that scores well.
fn grounds(outlook: &Outlook, paper: u32) -> Vec<Ground> {
    let scored = Scored { document: DocumentId(paper), score: 1.0, tie: 0 };
    outlook.grounds(&[Pick::from(scored)]).unwrap().remove(0)
}

fn liking(papers: impl IntoIterator<Item = u32>) -> Vec<Rated> {
    scored(papers.into_iter().map(|paper| (paper, 5.0)))
}

#[test]
fn a_paper_is_akin_to_a_like_from_a_cosine_of_four_tenths_and_below_that_only_has_meaning() {
    // The mean is 0, and the cosines with the liked paper are 0.8, 0.28 and their negatives.
    let planted = [
        (0, [100, 0]),
        (2, [80, 60]),
        (3, [28, 96]),
        (4, [-100, 0]),
        (5, [-80, -60]),
        (6, [-28, -96]),
    ];
    let vectors = Embeddings::collect(|take| {
        planted.iter().for_each(|(paper, vector)| take(DocumentId(*paper), vector));
        Ok::<_, ()>(())
    });
    let world = World::of(&worded(["quark", "quark", "", "", "", "", ""]), vec![liking([0])]);
    let (model, vectors) = (world.model(), vectors.unwrap());
    let mut outlook = Outlook::new(&model, Some(ME), None).unwrap();
    outlook.embeddings = Some(&vectors);
    assert_eq!(grounds(&outlook, 1), [Resembles(DocumentId(0)), Terms(vec![0])]);
    assert_eq!(grounds(&outlook, 2), [Akin(DocumentId(0))]);
    assert_eq!(grounds(&outlook, 3), [Meaning, Remote]);
    assert_eq!(grounds(&outlook, 4), [Unexplored, Remote]);
}

#[test]
fn a_likeness_that_adds_nothing_to_the_score_is_not_given_as_its_reason() {
    // The fit has seen the word once, so it has no weight until the next.
    let papers = worded(["quark", "lemur", "lemur"]);
    let mut world = World::of(&papers, vec![liking([0])]);
    let copy = Features::of(&papers[0], &Analyzer::new(String::new()));
    world.catalogue = world.catalogue.with_recent(&[(DocumentId(3), copy)]);
    let model = world.model();
    assert_eq!(grounds(&Outlook::new(&model, Some(ME), None).unwrap(), 3), [Unexplored]);
}

#[test]
fn three_voters_make_a_good_match_of_any_text_and_one_does_where_the_likes_have_none() {
    let cases = [
        ("quark", 2, vec![Peers(2), Remote]),
        ("quark", 3, vec![Peers(3)]),
        ("", 1, vec![Peers(1)]),
        ("", 0, vec![Unexplored, Remote]),
    ];
    for (liked, voters, expected) in cases {
        let shelves = [vec![liking([0])], vec![liking([0, 1]); voters]].concat();
        let world = World::of(&worded([liked, "", liked]), shelves);
        let model = world.model();
        assert_eq!(grounds(&Outlook::new(&model, Some(ME), None).unwrap(), 1), expected);
    }
}

#[test]
fn a_voter_is_not_named_for_a_paper_whose_fame_outweighs_the_vote() {
    let (peers, crowd) = (vec![liking(0..12); 40], vec![liking([12]); 40]);
    let shelves = [vec![liking(0..8), liking(0..13)], peers, crowd].concat();
    let world = World::of(&worded([""; 13]), shelves);
    let model = world.model();
    let (outlook, famous) = (Outlook::new(&model, Some(ME), None).unwrap(), DocumentId(12));
    let votes = (outlook.votes.heads(famous), outlook.votes.get(famous));
    assert!(votes.0 == 1 && votes.1 < 0.0, "{votes:?}");
    assert_eq!(grounds(&outlook, 12), [Ground::Likers(41), Remote]);
}

/// A community in which everyone has declared one interest.
struct Declaring<'a>(&'a Snapshot, Interest);

impl Community for Declaring<'_> {
    fn ratings(&self) -> Result<&RatingTable> {
        self.0.ratings()
    }

    fn shelf(&self, reader: ReaderId) -> Result<Cow<'_, [Rated]>> {
        self.0.shelf(reader)
    }

    fn profile(&self, reader: ReaderId) -> Result<Option<Cow<'_, Profile>>> {
        self.0.profile(reader)
    }

    fn peer(&self, reader: ReaderId) -> Result<Option<Cow<'_, Peer>>> {
        self.0.peer(reader)
    }

    fn circle(&self, reader: ReaderId) -> Result<Cow<'_, [ReaderId]>> {
        self.0.circle(reader)
    }

    fn standing(&self, document: DocumentId) -> Result<Standing> {
        self.0.standing(document)
    }

    fn fame(&self) -> Result<&Fame> {
        self.0.fame()
    }

    fn wishes(&self, _: ReaderId) -> Result<Wishes> {
        Ok(Wishes { interests: vec![self.1.clone()], ..Wishes::default() })
    }
}

#[test]
fn a_breakdown_scores_a_match_of_a_declared_interest_by_it_and_knows_what_describes_it() {
    let papers = worded(["quark", "quark", "lemur", "lemur", "moss", "moss"]);
    let World { catalogue, community, .. } = &World::of(&papers, vec![liking([0])]);
    let lemurs =
        Interest::declare("lemurs".into(), vec![DocumentId(2)], Packed::default(), catalogue);
    let community = Declaring(community, lemurs);
    let model = Hybrid::new(catalogue, &community, None);
    let breakdown = |paper| model.breakdown(Some(ME), DocumentId(paper)).unwrap();
    let (outlook, all) = (Outlook::new(&model, Some(ME), None).unwrap(), Scope::default());
    let firsts = [outlook.best(&all, 1).unwrap()[0], outlook.best_for(0, &all, 1)[0]];
    for (first, paper) in firsts.into_iter().zip([1, 3]) {
        assert!(first.document == DocumentId(paper) && first.score > 0.0, "{first:?}");
        near(breakdown(paper).merit.sum(), first.score.into(), 1e-6, paper);
    }
    assert_eq!([0, 1, 2, 3].map(|paper| breakdown(paper).seed), [false, false, true, false]);
}
