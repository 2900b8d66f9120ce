//! Refits, the roster, and ratings of merged records.

use std::sync::Arc;

use super::*;
use crate::ids::RecordId;
use crate::update::ratings::Target;
use crate::update::{Roster, grouping};

#[test]
fn a_refit_is_due_past_a_twentieth_and_a_rating_starts_one_only_up_to_5000() {
    let bench = Bench::new();
    let cases = [
        (1_000, 50, [false, false, false]),
        (1_000, 51, [false, true, true]),
        (4_000, 1_000, [false, true, true]),
        (4_000, 1_001, [false, false, true]),
    ];
    for (standings_ratings, changes, expected) in cases {
        let (standings_revision, ratings_revision) = (7_000, 7_000 + changes);
        let state =
            State { standings_ratings, standings_revision, ratings_revision, ..bench.state() };
        let efforts = [Effort::Needed, Effort::Quick, Effort::Full];
        assert_eq!(efforts.map(|effort| bench.upkeep().is_due(&state, effort)), expected);
    }
}

#[test]
fn waiting_readers_are_refreshed_singly_up_to_16_or_one_for_each_10000_ratings() {
    let bench = Bench::new();
    let cases = [
        (1_000, 16, false),
        (1_000, 17, true),
        (200_000, 20, false),
        (200_000, 21, true),
        (19, 1, true),
    ];
    for (paper, (standings_ratings, readers, refits)) in (1..).zip(cases) {
        let before = State {
            standings_ratings,
            standings_revision: bench.state().ratings_revision,
            ..bench.state()
        };
        bench.store.write(|| bench.store.set_derived_state(&before)).unwrap();
        for reader in 0..readers {
            bench.like(&format!("r{reader}"), [paper]);
        }
        bench.settle(Effort::Needed);
        let after = bench.state();
        assert_eq!(after.pending_readers, 0);
        assert_eq!(after.standings_revision > before.standings_revision, refits, "{readers}");
    }
}

#[test]
fn a_roster_is_read_from_the_fourth_use_and_again_when_it_is_256_tastes_behind() {
    let bench = Bench::new();
    let (resident, store) = (&bench.folder.resident, &bench.store);
    let [ann, bob] = ["ann", "bob"].map(|name| bench.like(name, [1, 2]));
    bench.settle(Effort::Full);
    let used = || resident.prepare(store).and_then(|()| resident.roster(store)).unwrap();
    let knows_bob = |roster: Arc<Roster>| roster.peer(bob).is_some_and(|peer| peer.name == "bob");
    assert_eq!([(); 4].map(|()| knows_bob(used())), [false, false, false, true]);

    let catalogue = bench.folder.catalogue(&bench.state()).unwrap();
    let (taste, circle) = (store.peer(ann).unwrap().unwrap().taste, store.circle(ann).unwrap());
    let rewrite =
        |times| store.write(|| (0..times).try_for_each(|_| store.put_taste(ann, &taste, &circle)));
    rewrite(255).unwrap();
    assert_eq!(used().outdated(store).unwrap(), [ann]);
    let moves = store.write(|| bench.upkeep().refresh(&catalogue, bob)).unwrap();
    assert_eq!((used().outdated(store).unwrap(), moves.lists), (Vec::new(), 0));
    assert!(knows_bob(used()) && used().peer(ReaderId(0)).is_none());
}

#[test]
fn a_rating_counts_the_lists_that_its_reader_enters_leaves_or_moves_in() {
    let bench = Bench::new();
    // Papers share a word if their ids are equal modulo 4.
    for (name, paper) in [("ann", 1), ("bob", 1), ("cy", 2), ("di", 3)] {
        bench.like(name, [paper]);
    }
    bench.settle(Effort::Full);
    let catalogue = bench.folder.catalogue(&bench.state()).unwrap();
    let refresh = |reader| bench.store.write(|| bench.upkeep().refresh(&catalogue, reader));
    let lists = [1, 2, 2].map(|paper| refresh(bench.like("me", [paper])).unwrap().lists);
    assert_eq!(lists, [2, 3, 0]);
    let faults = || crate::update::check(&bench.upkeep(), &bench.state(), &catalogue).unwrap();
    assert_eq!(faults(), [""; 0]);

    let (me, all) = (bench.like("me", []), [1, 2].map(|id| (DocumentId(id).into(), ())));
    bench.store.write(|| ratings::revise(&bench.store, me, all, |_, ()| None)).unwrap();
    assert_eq!((refresh(me).unwrap().lists, faults()), (3, Vec::new()));
}

#[test]
fn a_name_has_1_to_100_printable_characters() {
    let names = ["é".repeat(100), "é".repeat(101), " ".into(), "a\tb".into()];
    assert_eq!(names.map(|name| ratings::vet_name(&name).is_ok()), [true, false, false, false]);
}

#[test]
fn what_is_new_goes_to_the_named_record_and_the_rest_stays_unless_it_would_outweigh_that() {
    let Bench { store, analyzer, .. } = &Bench::new();
    let document = DocumentId(1);
    let mark = |time| Rating { time, saved: Some(time), ..Rating::default() };
    let saved = |rating| Rating { saved: Some(9), ..rating };
    // The first record has a 2 from time 5. What the second is then told, and what each holds.
    let cases = [
        (rating(4.0, 9), vec![(1, rating(2.0, 5)), (2, rating(4.0, 9))]),
        (rating(4.0, 5), vec![(2, rating(4.0, 5))]),
        (saved(rating(4.0, 3)), vec![(2, saved(rating(4.0, 3)))]),
        (saved(rating(2.0, 9)), vec![(1, rating(2.0, 9)), (2, mark(9))]),
        (mark(9), vec![(2, mark(9))]),
    ];
    let trial = || {
        grouping::join(store, analyzer, document, DocumentId(2))?;
        for (at, (after, expected)) in cases.into_iter().enumerate() {
            let reader = ratings::enrol(store, &format!("r{at}"))?;
            let tell = |record, rating| {
                let target = Target { document, record: RecordId(record) };
                ratings::revise(store, reader, [(target, rating)], |_, rating| Some(rating))
            };
            assert_eq!(
                [tell(1, rating(2.0, 5))?, tell(2, after)?, tell(2, after)?],
                [true, true, false]
            );
            let mut rows: Vec<_> =
                store.ratings_of(reader, document)?.iter().map(|r| (r.0.0, r.1)).collect();
            rows.sort_by_key(|row| row.0);
            assert_eq!(rows, expected, "{at}");
        }
        Ok(())
    };
    store.write(trial).unwrap();
}

#[test]
fn upkeep_is_left_to_whoever_holds_its_lock_and_otherwise_done_at_once() {
    let bench = Bench::new();
    bench.like("ann", [1]);
    let waiting = || {
        bench.upkeep().settle_if_free(Effort::Needed).unwrap();
        bench.state().pending_readers
    };
    let lock = bench.upkeep().lock().unwrap();
    assert_eq!(waiting(), 1);
    drop(lock);
    assert_eq!(waiting(), 0);
}
