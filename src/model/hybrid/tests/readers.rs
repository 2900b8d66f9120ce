//! Likes, standings, similarities and votes.

use super::*;
use crate::math::Entry;
use crate::model::hybrid::leaning::Leaning;
use crate::model::hybrid::votes::Votes;
use crate::model::hybrid::{Circle, Crowd, Fame, Probe, Standing, Standings};
use crate::model::{Ground, Model};

/// The fame of papers with so many `likers`, which somebody has rated.
fn fame(readers: u32, likers: &[u32]) -> Fame {
    let standing = |&likers| Standing { likers, raters: [1; 5], ..Standing::default() };
    let standings = (0..).map(DocumentId).zip(likers.iter().map(standing));
    Fame::of(&Standings::new(readers, standings.collect()))
}

#[test]
fn likers_count_exactly_up_to_a_hundred_and_then_in_steps_of_a_twentieth() {
    let fame = fame(1_000, &[0, 1, 2, 100, 103, 400]);
    // 400 is nearest to 100 × 1.05²⁸.
    let counts = [0.0, 1.0, 2.0, 100.0, 105.0, 100.0 * 1.05f64.powi(28)];
    let mut mass = 0.0;
    for (at, likers) in (0..).zip(counts) {
        let (renown, n) = (fame.get(DocumentId(at)), likers.max(1.0));
        let (share, telling) = (likers / 1_000.0, (1.0 - (n - 1.0) / 1_000.0).powi(2));
        near(renown.share, share, 1e-5, ("share", at));
        near(renown.telling, telling, 1e-5, ("telling", at));
        near(renown.rarity, n.powf(-0.25), 1e-5, ("rarity", at));
        near(renown.modesty, n.powf(-0.05), 1e-5, ("modesty", at));
        mass += telling * share * share;
    }
    near(fame.mass, mass, 1e-5, "mass");
    assert_eq!([0, 6].map(|at| fame.get(DocumentId(at)).level), [1, 0]);
}

#[test]
fn merit_is_damped_by_three_average_scores() {
    // The mean is 3.
    let shelves =
        vec![scored([(0, 5.0), (1, 1.0), (3, 3.0)]), Vec::new(), scored([(0, 4.0), (1, 2.0)])];
    let standings = Standings::of(&RatingTable { names: Vec::new(), shelves });
    for (at, merit) in (0..).zip([3.0 / 5.0, -3.0 / 5.0, 0.0, 0.0]) {
        near(standings.get(DocumentId(at)).merit[0], merit, 1e-6, at);
    }
    assert_eq!((standings.readers, standings.favourites()), (2, &[(DocumentId(0), 2)][..]));
    let fames = [0, 1].map(|at| standings.get(DocumentId(at)).fame());
    assert_eq!(fames, [Ground::Likers(2), Ground::Unexplored]);

    let standing = Standing { likers: 0, raters: [2; 5], merit: [0.5, 0.5, 0.0, -0.5, 0.0] };
    let praise = Criterion::ALL.into_iter().filter_map(|criterion| standing.praise(criterion));
    assert_eq!(praise.collect::<Vec<_>>(), [Ground::Praised(Criterion::Topic, 2)]);
}

#[test]
fn scores_that_rise_with_a_measure_or_are_low_throughout_ask_for_more_of_it() {
    // The measures lie one deviation, of 3, either side of 7.
    let of = |low, high| Leaning::of(&[(4.0, Score::nearest(low)), (10.0, Score::nearest(high))]);
    let cases =
        [(2.0, 5.0, 1.5), (5.0, 2.0, -1.5), (1.0, 1.0, 2.0), (1.0, 2.0, 2.0), (4.0, 4.0, 0.0)];
    for (low, high, evidence) in cases {
        let (leaning, strength) = (of(low, high), evidence / 3.0);
        near(leaning.or_more(), strength + 1.0 / 3.0, 1e-6, (low, high));
        for (x, part) in [(7.0, 0.0), (10.0, 0.5), (99.0, 1.0), (-99.0, -1.0)] {
            near(leaning.fit(x), strength * part, 1e-6, (low, high, x));
        }
    }
    assert_eq!((Leaning::of(&[]).or_more(), Leaning::of(&[]).fit(5.0)), (1.0, 0.0));
    let falling: Vec<_> =
        (0..4).map(|at| (at as f32, Score::nearest([5.0, 1.0][at / 2]))).collect();
    near(Leaning::of(&falling).or_more(), (1.0 - 4.0 / 1.25f64.sqrt()) / 5.0, 1e-6, "falling");
}

#[test]
fn similarity_joins_the_cosines_of_liked_sets_and_liked_text_by_either_route() {
    let world = World::new(1);
    let sides = |reader| {
        let weighted = |paper| (paper, world.likers(paper).powf(-0.25));
        let text = world.centre(world.on_topic(reader, |s| s >= 4.0).into_iter().map(weighted));
        let shared = (0..).zip(text).filter(|&(term, _)| world.is_shared(term as usize));
        let signature = best(shared, 64).into_iter().map(|(term, weight)| (term, weight as f32));
        let likes =
            world.shelf(reader).iter().filter(|rated| rated.rating.is_like()).map(|rated| {
                let n = world.likers(rated.document);
                (rated.document.0, (n.powf(-0.25) * (1.0 - (n - 1.0) / 10.0).powi(2)) as f32)
            });
        [unit(dense(signature)), unit(dense(likes))]
    };
    let tastes: Vec<_> = world.community.members.iter().map(|member| &member.peer.taste).collect();
    // Among many readers without a taste, what few hold is kept as lists and not as columns.
    let mut padded: Vec<_> = tastes.iter().map(|taste| taste.sides()).collect();
    padded.resize(40, Default::default());
    let (row, ours) = (Crowd::new(&padded).row(padded[0]), sides(ME));
    for (at, taste) in tastes.iter().enumerate() {
        let theirs = sides(ReaderId(at as u32));
        let [se, co] = [0, 1].map(|side| dot(&ours[side], &theirs[side]));
        near(row[at], co * (0.3 + se) + 0.1 * se, 2e-3, at);
        assert_eq!(Probe::new([tastes[0]]).similarities(taste.sides()), [row[at]]);
    }
}

#[test]
fn a_list_has_a_floor_from_224_members_on_and_suffices_down_to_200() {
    let row = |others: u16| (0..=others).map(f32::from).collect::<Vec<_>>();
    assert_eq!(Circle::of(&row(223)), Circle::above(0.0, &row(223)));
    assert_eq!(Circle::of(&row(224)).floor, 1f32.next_down());
    assert_eq!(Circle::of(&row(300)), Circle::above(77f32.next_down(), &row(300)));
    let suffices = |floor| Circle::above(floor, &row(300)).suffices();
    assert_eq!([100.0, 101.0].map(suffices), [true, false]);
}

#[test]
fn more_neighbours_than_a_list_holds_are_all_who_are_alike() {
    let papers =
        ["quark", "lemur"].map(|word| Record { summary: word.into(), ..Record::default() });
    let liked = |reader: u32| scored([(u32::from(reader == 240), 5.0)]);
    let mut shelves: Vec<_> = (0..=240).map(liked).collect();
    // So that the first 230 others are nearer than the rest.
    shelves[231..240].iter_mut().for_each(|shelf| *shelf = scored([(0, 5.0), (1, 5.0)]));
    let world = World::of(&papers, shelves);
    let count = |wanted| {
        Hybrid::new(&world.catalogue, &world.community, wanted).neighbours(ME).unwrap().len()
    };
    assert_eq!([Some(3), None, Some(300)].map(count), [3, 200, 239]);
}

#[test]
fn the_votes_are_those_that_minimise_their_stated_loss() {
    let likers = [1, 1, 1, 7, 8, 6, 4, 3, 5, 3];
    let shelves: [(f64, &[u32]); 4] =
        [(0.8, &[0, 1, 3, 4]), (0.5, &[0, 1, 2, 4, 5, 6]), (0.3, &[2, 3, 5]), (0.0004, &[6, 7])];
    let fame = fame(20, &likers);
    let entries = |papers: &[u32]| papers.iter().map(|&at| Entry::new(at, 1.0)).collect::<Vec<_>>();
    let liked = shelves.map(|(similarity, papers)| (similarity as f32, entries(papers)));
    let neighbours: Vec<_> = liked.iter().map(|(s, papers)| (*s, papers.as_slice())).collect();

    // One reader likes what few do, so that c is negative. The other likes what many do.
    for own in [&[0, 1, 2][..], &[0, 3, 4, 5, 8]] {
        // The weights of the neighbours, and last c.
        let mix = |w: [f64; 5], paper: u32| {
            let voters = shelves.iter().zip(w).filter(|(shelf, _)| shelf.1.contains(&paper));
            voters.map(|(_, w)| w).sum::<f64>() + w[4] * f64::from(likers[paper as usize]) / 20.0
        };
        let loss = |w: [f64; 5]| {
            let misses = (0..).zip(likers).map(|(paper, n)| {
                let miss = f64::from(own.contains(&paper)) - mix(w, paper);
                (1.0 - f64::from(n - 1) / 20.0).powi(2) * miss * miss
            });
            let penalties = shelves.iter().zip(w).map(|(&(s, papers), w)| {
                13.0 / s.sqrt() * (w - 0.2 * s * (papers.len() as f64).powf(-0.25)).powi(2)
            });
            misses.chain(penalties).sum::<f64>()
        };
        // Along each weight the loss is a parabola, which three points fix.
        let mut w = [0.0; 5];
        for at in (0..5).cycle().take(200) {
            let [left, middle, right] = [-1.0, 0.0, 1.0].map(|x| {
                w[at] = x;
                loss(w)
            });
            let lowest = (left - right) / (2.0 * (left + right - 2.0 * middle));
            w[at] = if at < 4 { lowest.max(0.0) } else { lowest.min(0.0) };
        }
        assert_eq!((w[3], w[4] < 0.0), (0.0, own.len() == 3));

        let votes = Votes::solve(&entries(own), &neighbours, &fame, likers.len());
        let worth = |paper| mix(w, paper) * f64::from(likers[paper as usize]).powf(-0.05);
        for paper in 0..10 {
            near(votes.get(DocumentId(paper)), worth(paper), 2e-4, paper);
            let heads = shelves[..3].iter().filter(|shelf| shelf.1.contains(&paper)).count();
            assert_eq!(votes.heads(DocumentId(paper)), heads);
        }
        let scope = crate::catalogue::Scope::default().without(vec![DocumentId(0)]);
        let top = best((2..10).map(|paper| (DocumentId(paper), worth(paper))), 1)[0].0;
        assert_eq!(votes.highest(&scope, &[DocumentId(1)], 1), [top]);
        assert!(!votes.is_empty() && Votes::solve(&entries(own), &[], &fame, 10).is_empty());
    }
}

#[test]
fn a_profile_leans_by_recency_scores_and_heeds_authors_from_a_star_off_the_middle() {
    let paper = |(author, date): (&str, &str)| Record {
        authors: vec![author.into()],
        date: date.into(),
        ..Record::default()
    };
    let papers = [("Abel", "2010"), ("Bose", "2020"), ("Curie", "2015")].map(paper);
    let mut shelf = scored([(0, 2.0), (1, 3.5), (2, 4.0)]);
    for (rated, stars) in shelf.iter_mut().zip([2.0, 5.0]) {
        rated.rating.scores = rated.rating.scores.with(Criterion::Recency, Score::nearest(stars));
    }
    let world = World::of(&papers, vec![shelf]);
    let profile = &world.community.members[0].profile;
    near(profile.recency.fit(2020.5), 0.25, 1e-4, "recency");
    for (at, regard) in (0..).zip([-0.5, 0.0, 0.5]) {
        near(
            dot(&dense(profile.authors.clone()), &world.authors(DocumentId(at))),
            regard,
            1e-5,
            at,
        );
    }
}
