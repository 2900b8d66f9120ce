//! Long work never locks a rating out.
//!
//! The work is held at each of its stages until other processes have rated and asked for a list.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use docrec::{ImportOptions, Library};
use serde_json::json;

use super::rated;
use crate::harness::{Docrec, planted, word};
use crate::web::server::Server;

/// Fails, where the command would wait for ever.
fn succeeds(docrec: &Docrec, line: &[&str]) {
    let mut child = docrec.command(line).stdout(Stdio::null()).spawn().unwrap();
    let ended = (0..12_000).find_map(|_| {
        std::thread::sleep(Duration::from_millis(10));
        child.try_wait().unwrap()
    });
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(ended.is_some_and(|status| status.success()), "{line:?}: {ended:?}");
}

/// Runs `work`, and returns the stages at which two ratings went in.
fn interrupted(work: impl FnOnce(&Library)) -> BTreeSet<&'static str> {
    let (docrec, stages) = (Arc::new(rated()), Arc::new(Mutex::new(BTreeSet::new())));
    let server = Server::start(&docrec);
    let (others, seen, owner) = (docrec.clone(), stages.clone(), server.owner.clone());
    let library = Library::open(docrec.library()).unwrap().on_progress(move |progress| {
        let mut seen = seen.lock().unwrap();
        if seen.insert(progress.task) {
            let paper = format!("s2-{}", seen.len());
            succeeds(&others, &["add-rating", &paper, "5", "--reader", "ada"]);
            succeeds(&others, &["recommend"]);
            owner.ok("PUT /api/rating", json!({"document": paper, "overall": 4}));
            owner.get("/api/feed");
        }
    });
    work(&library);
    let stages = stages.lock().unwrap().clone();
    let kept = docrec.ids(&["export-ratings"]).iter().filter(|id| id.starts_with("s2-")).count();
    assert_eq!(kept, 2 * stages.len());
    docrec.ok(&["check"]);
    stages
}

#[test]
fn ratings_get_in_during_an_import_and_its_refit() {
    let papers: String = planted(6, 15)[45..].iter().map(|paper| format!("{paper}\n")).collect();
    let stages = interrupted(|library| {
        library.import_bytes("more", papers.as_bytes(), &ImportOptions::default()).unwrap();
    });
    assert!(stages.is_superset(&["Importing", "Learning profiles"].into()), "{stages:?}");
}

#[test]
fn ratings_get_in_during_an_import_of_ratings() {
    let table: String = (0..40).map(|n| format!("r{n},s0-{},5\n", n % 15)).collect();
    let table = format!("reader,document,overall\n{table}");
    let stages = interrupted(|library| {
        library.import_ratings("more", table.as_bytes(), "me", None).unwrap();
    });
    assert!(stages.contains("Learning profiles"), "{stages:?}");
}

#[test]
fn ratings_get_in_during_a_rebuild_a_check_and_a_backup() {
    let stages = interrupted(|library| {
        library.rebuild().unwrap();
        assert_eq!(library.check().unwrap(), [""; 0]);
        library.back_up(None).unwrap();
    });
    assert!(stages.len() >= 6, "{stages:?}");
}

/// An import from a pipe that stays open after `count` papers.
fn importing(docrec: &Docrec, options: &[&str], count: usize) -> Child {
    let mut import = docrec.command(&[&["import", "-"], options].concat());
    let mut child = import.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    // The format and the encoding are told from the first 8 MiB.
    let room = " ".repeat((9 << 20) / count);
    for n in 0..count {
        let line = format!("{{\"id\": \"n{n}\",{room}\"title\": \"Zebra {}\"}}\n", word(n));
        child.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
    }
    child
}

#[test]
fn a_search_finds_what_an_import_has_brought_before_it_stalled() {
    let docrec = rated();
    let mut import = importing(&docrec, &[], 300);
    let found = (0..600).any(|_| {
        // A rating has the import commit what it holds.
        succeeds(&docrec, &["add-rating", "s2-1", "5"]);
        std::thread::sleep(Duration::from_millis(200));
        !docrec.ids(&["search", "zebra"]).is_empty()
    });
    drop(import.stdin.take());
    assert!(import.wait().unwrap().success() && found);
}

#[test]
fn ratings_get_in_during_a_dry_run_which_changes_nothing() {
    let papers: String = planted(6, 15)[40..].iter().map(|paper| format!("{paper}\n")).collect();
    let stages = interrupted(|library| {
        let options = ImportOptions { dry_run: true, ..ImportOptions::default() };
        library.import_bytes("more", papers.as_bytes(), &options).unwrap();
        assert_eq!(library.totals().unwrap().documents, 45);
    });
    assert!(stages.contains("Importing"), "{stages:?}");
}

#[test]
fn one_undo_takes_back_an_import_of_likes_that_a_rating_got_into() {
    let docrec = rated();
    let mut import = importing(&docrec, &["--liked", "--reader", "eve"], 600);
    for score in ["3", "4", "5"] {
        succeeds(&docrec, &["add-rating", "s2-1", score]);
    }
    drop(import.stdin.take());
    assert!(import.wait().unwrap().success());
    assert_eq!(docrec.ids(&["export-ratings", "--reader", "eve"]).len(), 600);
    docrec.ok(&["undo", "--reader", "eve"]);
    assert_eq!(docrec.ids(&["export-ratings", "--reader", "eve"]), [""; 0]);
}
