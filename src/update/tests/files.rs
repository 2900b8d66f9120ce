//! The library's folder, the catalogue's files, and the fit of predicted scores.

use std::cell::Cell;
use std::fs;

use super::*;
use crate::update::{FitFiles, check};

#[test]
fn up_to_a_twentieth_of_new_papers_keep_the_fit_and_only_the_files_in_use_stay() {
    let bench = Bench::new();
    let derived = bench.folder.derived();
    for (papers, fitted) in [(40..41, 40), (41..42, 40), (42..43, 43)] {
        [".tmpdraft", "notes"].iter().for_each(|name| fs::write(derived.join(name), "").unwrap());
        bench.add(papers);
        bench.settle(Effort::Needed);
        let state = bench.state();
        assert_eq!(
            (state.fit_documents, state.recent_revision),
            (fitted, state.documents_revision)
        );

        let mut left: Vec<_> = fs::read_dir(&derived).unwrap().map(|e| e.unwrap().path()).collect();
        left.sort();
        let [fit, recent] = bench.folder.catalogue_files(state.fit.unwrap(), state.recent_revision);
        assert_eq!(left, [fit, recent, derived.join("notes")]);
    }
}

#[test]
fn above_50000_ratings_the_stars_are_kept_until_a_refit_or_a_twentieth_has_changed() {
    let bench = Bench::new();
    bench.like("ann", 1..=40);
    let (upkeep, table) = (bench.upkeep(), bench.store.rating_table().unwrap());
    let start = bench.state().ratings_revision;
    let is_fitted = |standings_ratings, refitted_at, changes| {
        let (standings_revision, ratings_revision) = (start + refitted_at, start + changes);
        let state =
            State { standings_ratings, standings_revision, ratings_revision, ..bench.state() };
        let read = Cell::new(false);
        let ratings = || {
            read.set(true);
            Ok(&table)
        };
        FitFiles { upkeep: &upkeep, state }.stars(ratings).unwrap();
        read.get()
    };
    let steps = [
        (50_001, 0, 0, true),
        (50_001, 0, 2, false),
        (50_000, 0, 2, true),
        (50_001, 0, 3, true),
        (50_001, 3, 4, false),
        (50_001, 4, 4, true),
    ];
    for step @ (ratings, refitted_at, changes, expected) in steps {
        assert_eq!(is_fitted(ratings, refitted_at, changes), expected, "{step:?}");
    }
    upkeep.discard_stars().unwrap();
    assert!(is_fitted(50_001, 4, 4));
}

#[test]
fn check_names_each_part_that_differs_from_a_recomputation() {
    let bench = Bench::new();
    let [ann, _] = [("ann", 1), ("bob", 5)].map(|(name, paper)| bench.like(name, [paper]));
    bench.settle(Effort::Full);
    let (state, upkeep) = (bench.state(), bench.upkeep());
    let catalogue = bench.folder.catalogue(&state).unwrap();
    let faults = |catalogue| check(&upkeep, &state, catalogue).unwrap().join("; ");
    assert_eq!(faults(&catalogue), "");

    let sound = bench.store.features(DocumentId(2)).unwrap();
    let mut changed = [(); 3].map(|()| sound.clone());
    changed[0].terms.pop();
    changed[1].authors = sound.terms.clone();
    changed[2].facts.date = 1;
    let stale = changed.map(|features| catalogue.with_recent(&[(DocumentId(2), features)]));
    for catalogue in &stale {
        assert_eq!(faults(catalogue), "the terms of document p1 differ from its text");
    }
    let miscounted =
        || bench.store.put_features(DocumentId(3), &sound).map(|()| faults(&catalogue));
    let fault = bench.store.rehearse(miscounted).unwrap();
    assert_eq!(fault, "the terms of document p2 differ from its text");
    let haunted = catalogue.with_recent(&[(DocumentId(99), sound)]);
    assert_eq!(faults(&haunted), "the catalogue lists a document that was removed");

    let store = &bench.store;
    let (taste, circle) = (store.peer(ann).unwrap().unwrap().taste, store.circle(ann).unwrap());
    let short = crate::model::hybrid::Circle { floor: 1e-6, ..circle.clone() };
    let tamperings = [
        (ann, &Default::default(), &circle, "the profile of reader ann differs from their ratings"),
        (ann, &taste, &short, "the neighbours of reader ann are not the nearest"),
        (bench.like("cy", []), &taste, &circle, "a reader without ratings has a profile"),
    ];
    for (reader, taste, circle, fault) in tamperings {
        let tampered = || store.put_taste(reader, taste, circle).map(|()| faults(&catalogue));
        assert_eq!(store.rehearse(tampered).unwrap(), fault);
    }
}

#[test]
fn a_new_folder_gets_the_starter_thesaurus_and_another_thesaurus_is_another_engine() {
    let Bench { folder, .. } = &Bench::new();
    assert_eq!(fs::read_to_string(folder.thesaurus()).unwrap(), crate::text::STARTER_THESAURUS);
    let engine = || Folder::engine(&folder.analyzer().unwrap());
    let starter = engine();
    fs::remove_file(folder.thesaurus()).unwrap();
    assert_eq!(engine(), starter);
    fs::write(folder.thesaurus(), "lemur, sifaka").unwrap();
    assert_ne!(engine(), starter);
    fs::remove_file(folder.thesaurus()).and_then(|()| fs::create_dir(folder.thesaurus())).unwrap();
    assert!(folder.analyzer().is_err(), "one that cannot be read is not passed over");
}

#[test]
#[cfg(unix)]
fn a_damaged_catalogue_is_discarded_and_forgotten_and_can_be_taken_from_another_folder() {
    let (bench, other) = (Bench::new(), Bench::new());
    let (folder, state) = (&bench.folder, bench.state());
    let [fit, _] = folder.catalogue_files(state.fit.unwrap(), state.recent_revision);
    assert!(folder.catalogue(&state).is_some());
    fs::remove_file(&fit).and_then(|()| fs::write(&fit, "rot")).unwrap();
    assert_eq!(folder.damaged_files(&state), [fit]);
    assert!(bench.upkeep().discard_damaged().unwrap() && folder.catalogue(&state).is_none());

    let take = || folder.take_catalogue(&state, &other.folder, &other.state()).is_ok();
    assert!(take() && folder.catalogue(&state).is_some());
    assert!(take(), "files that are there already will do");
    fs::remove_dir_all(folder.derived()).unwrap();
    assert!(!take());
}

#[test]
fn an_empty_database_is_a_loss_only_in_a_folder_that_has_been_used() {
    let scratch = TempDir::new().unwrap();
    let folder = Folder::new(scratch.path());
    assert!(!folder.has_database().unwrap());
    folder.create().unwrap();
    assert!(folder.has_database().unwrap());
    fs::create_dir(folder.derived()).unwrap();
    assert!(matches!(folder.has_database(), Err(crate::Error::Damaged { .. })));
    fs::write(folder.database(), "x").unwrap();
    assert!(folder.has_database().unwrap());
}

#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_looked_into_is_an_error_and_not_an_absent_library() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = Folder::new(file.path()).has_database().unwrap_err().to_string();
    assert!(error.contains(file.path().to_str().unwrap()), "{error}");
}

#[test]
fn a_rebuild_counts_the_terms_again() {
    let bench = Bench::new();
    let (store, upkeep) = (&bench.store, bench.upkeep());
    let sound = store.features(DocumentId(1)).unwrap();
    store.write(|| store.put_features(DocumentId(1), &Default::default())).unwrap();
    upkeep.rebuild(&upkeep.lock().unwrap()).unwrap();
    assert_eq!(store.features(DocumentId(1)).unwrap(), sound);
}
