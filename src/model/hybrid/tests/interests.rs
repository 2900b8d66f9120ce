//! Groups of likes, their claims, and what belongs to them.

use itertools::Itertools;

use super::*;
use crate::math::Packed;
use crate::model::hybrid::interests::{find, with_found};
use crate::model::hybrid::{Interest, kinships};

/// The mean of the `count` highest cosines with `examples`, or of half of them if they are few.
fn likeness(world: &World, paper: DocumentId, examples: &[DocumentId], count: usize) -> f64 {
    let others = examples.iter().filter(|&&other| other != paper);
    let cosines: Vec<_> = others.map(|&other| ((), world.cosine(paper, other))).collect();
    let count = count.min(cosines.len().div_ceil(2)).max(1);
    best(cosines, count).iter().map(|pair| pair.1).sum::<f64>() / count as f64
}

/// Joins the two most akin groups while their mean cosine exceeds that of strangers by 0.008.
fn groups(world: &World, liked: &[DocumentId]) -> Vec<Vec<DocumentId>> {
    let ordinary = unit(world.library_mean());
    let excess = |a, b| {
        let filed = match [a, b].map(|paper| world.catalogue.facts(paper).category) {
            [0, _] | [_, 0] => 0.0,
            [a, b] if a == b => 0.003,
            _ => -0.012,
        };
        world.cosine(a, b) - dot(world.text(a), &ordinary) * dot(world.text(b), &ordinary) + filed
    };
    let table =
        liked.iter().map(|&a| liked.iter().map(|&b| excess(a, b)).collect_vec()).collect_vec();
    let mut groups = (0..liked.len()).map(|at| vec![at]).collect_vec();
    loop {
        let pairs = (0..groups.len()).flat_map(|b| (0..b).map(move |a| (a, b))).map(|(a, b)| {
            let cells = groups[a].iter().cartesian_product(&groups[b]);
            ((a, b), mean(&cells.map(|(&a, &b)| table[a][b]).collect_vec()))
        });
        let Some(((a, b), _)) = best(pairs, 1).pop().filter(|pair| pair.1 > 0.008) else { break };
        let gone = groups.remove(b);
        groups[a].extend(gone);
    }
    groups.iter().map(|group| group.iter().map(|&at| liked[at]).sorted().collect()).collect()
}

/// A like's part in recent activity, which halves with every 15 later likes.
fn activity(shelf: &[Rated], paper: DocumentId) -> f64 {
    let time = shelf.iter().find(|rated| rated.document == paper).unwrap().rating.time;
    let weight = |later: usize| 0.5f64.powf(later as f64 / 15.0);
    let later = shelf.iter().filter(|rated| rated.rating.time > time).count();
    let same = shelf.iter().filter(|rated| rated.rating.time == time).count();
    mean(&(later..later + same).map(weight).collect_vec())
        / (0..shelf.len()).map(weight).sum::<f64>()
}

/// The interests of a reader who likes all of `shelf`: examples, claim, bar, and whether mixed.
fn expected(world: &World, shelf: &[Rated]) -> Vec<(Vec<DocumentId>, f64, f64, bool)> {
    let liked = shelf.iter().map(|rated| rated.document).collect_vec();
    let latest = shelf.iter().max_set_by_key(|rated| rated.rating.time);
    let subjects = groups(world, &liked).into_iter().filter(|group| {
        let is_fresh = latest.len() == 1 && group.contains(&latest[0].document);
        is_fresh || group.len() > 2 || group.len() == 2 && world.cosine(group[0], group[1]) > 0.18
    });
    let claims = subjects.map(|group| {
        let share = group.len() as f64 / liked.len() as f64;
        let recent: f64 = group.iter().map(|&paper| activity(shelf, paper)).sum();
        (group, 0.5 * share + 0.8 * (recent - share).max(0.0))
    });
    let mut found = Vec::new();
    for (group, claim) in best(claims, 8) {
        let own = group.iter().map(|&paper| likeness(world, paper, &group, 3));
        let bar = own.sorted_by(f64::total_cmp).nth(group.len() / 4).unwrap().clamp(0.12, 0.18);
        found.push((group, claim, bar, false));
    }
    let is_stray = |paper: &DocumentId| found.iter().all(|found| !found.0.contains(paper));
    let rest = liked.iter().copied().filter(is_stray).collect_vec();
    let claim = (0.5 * rest.len() as f64 / liked.len() as f64).min(0.03);
    match rest.len() {
        0 => {}
        1 | 2 => found.push((rest, 0.0, 0.18, true)),
        _ => found.push((rest, claim, 0.12, true)),
    }
    found
}

#[test]
fn likes_are_grouped_by_average_linkage_and_claim_by_their_share_and_their_recency() {
    let (world, mut random) = (World::of(&papers(1), Vec::new()), fastrand::Rng::with_seed(1));
    for likes in [2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 20, 24] {
        let liked = random.choose_multiple(0..PAPERS, likes).into_iter().sorted();
        let mut shelf = scored(liked.map(|paper| (paper, 5.0)));
        shelf.iter_mut().for_each(|rated| rated.rating.time = random.i64(..likes as i64));
        let found = find(&shelf.iter().collect_vec(), &world.catalogue);
        let expected = expected(&world, &shelf);
        assert_eq!(found.len(), expected.len(), "{likes}");
        for (examples, claim, bar, mixed) in expected {
            let same = |found: &&Interest| found.examples.iter().sorted().eq(&examples);
            let interest = found.iter().find(same).unwrap();
            near(interest.share, examples.len() as f64 / likes as f64, 1e-5, "share");
            near(interest.claim, claim, 1e-5, "claim");
            near(interest.bar, bar, 1e-5, "bar");
            assert_eq!(interest.mixed, mixed);
        }
    }
}

#[test]
fn of_many_likes_the_latest_64_count_singly_and_136_stand_for_the_rest() {
    let word = |at| ["quark", "lemur"][usize::from(at < 272)];
    let papers = (0..336).map(|at| Record { summary: word(at).into(), ..Record::default() });
    let world = World::of(&papers.collect_vec(), Vec::new());
    let mut shelf = scored((0..336).map(|paper| (paper, 5.0)));
    shelf[272..].iter_mut().for_each(|rated| rated.rating.time = 1);
    let found = find(&shelf.iter().collect_vec(), &world.catalogue);
    let (share, recent) = (64.0 / 336.0, 64.0 * activity(&shelf, DocumentId(300)));
    assert_eq!(found.iter().map(|found| found.examples.len()).collect_vec(), [64, 136]);
    near(found[0].claim, 0.5 * share + 0.8 * (recent - share), 1e-4, "the new subject");
    near(found[1].claim, 0.5 * (1.0 - share), 1e-4, "the old subject");

    let all = (0..336).map(DocumentId).collect();
    let declared = Interest::declare("all".into(), all, Packed::default(), &world.catalogue);
    assert_eq!(declared.examples.len(), 200);
}

#[test]
fn declared_interests_share_a_list_with_the_likes_which_count_as_two() {
    let claims = |declared, likes| {
        let profile = crate::model::hybrid::Profile { likes, ..Default::default() };
        with_found(vec![Interest::default(); declared], &profile)[0].claim
    };
    assert_eq!([claims(1, 0), claims(2, 0), claims(2, 9), claims(3, 1)], [1.0, 0.5, 0.25, 0.2]);
}

#[test]
fn closeness_is_the_likeness_to_an_interests_nearest_examples_over_its_bar() {
    let world = World::of(&papers(1), Vec::new());
    let interest = |first: u32, claim, bar| {
        let examples = (first..24).step_by(3).map(DocumentId).collect();
        Interest { examples, claim, bar, ..Interest::default() }
    };
    let declared = Some(("named".into(), Packed::default()));
    let interests = [
        interest(0, 0.3, 0.12),
        interest(1, 0.0, 0.18),
        Interest { declared, ..interest(14, 0.0, 0.15) },
    ];
    let papers = (24..PAPERS).map(DocumentId).collect_vec();
    for (&paper, found) in papers.iter().zip(kinships(&interests, &papers, &world.catalogue)) {
        // Of stray likes, the nearest decides.
        let each = interests.iter().zip([3, 1, 3]).map(|(interest, count)| {
            likeness(&world, paper, &interest.examples, count) / f64::from(interest.bar)
        });
        let (interest, closeness) = best(each.enumerate(), 1)[0];
        near(found.closeness, closeness, 1e-4, paper);
        assert_eq!(found.interest, interest);
        let examples = interests.iter().flat_map(|interest| &interest.examples);
        let nearest = best(examples.map(|&id| (id, world.cosine(paper, id))), 1)[0];
        assert_eq!(found.nearest.map(|nearest| nearest.0), (nearest.1 > 0.0).then_some(nearest.0));
    }
}

#[test]
fn three_stray_likes_claim_half_of_their_share() {
    let word =
        |at: usize| if at < 3 { ["moss", "fern", "reed"][at] } else { ["quark", "lemur"][at % 2] };
    let papers = (0..100).map(|at| Record { summary: word(at).into(), ..Record::default() });
    let world = World::of(&papers.collect_vec(), Vec::new());
    let shelf = scored((0..100).map(|paper| (paper, 5.0)));
    let strays = find(&shelf.iter().collect_vec(), &world.catalogue).pop().unwrap();
    assert_eq!((strays.mixed, strays.examples), (true, [0, 1, 2].map(DocumentId).into()));
    near(strays.claim, 0.015, 1e-5, "claim");
}

#[test]
fn the_first_of_equal_interests_takes_a_paper_and_one_that_shares_no_word_has_no_nearest() {
    let world = World::of(&worded(["quark", "quark", "quark", "lemur"]), Vec::new());
    let interests = [0, 1].map(|paper| Interest {
        examples: vec![DocumentId(paper)],
        bar: 0.12,
        ..Interest::default()
    });
    let found = kinships(&interests, &[2, 3].map(DocumentId), &world.catalogue);
    let found = found.iter().map(|kin| (kin.interest, kin.nearest.map(|nearest| nearest.0)));
    assert_eq!(found.collect_vec(), [(0, Some(DocumentId(0))), (0, None)]);
}
