//! What every model must do, and how the papers' models keep their fits.

use std::collections::HashSet;
use std::path::PathBuf;

use clap::ValueEnum;
use docrec::ModelKind;
use serde_json::{Value, json};

use crate::harness::{Docrec, planted};

/// The name of every model but `except`.
fn models(except: &[ModelKind]) -> Vec<String> {
    let kinds = ModelKind::value_variants().iter().filter(|kind| !except.contains(kind));
    kinds.map(|kind| kind.to_possible_value().unwrap().get_name().into()).collect()
}

fn papers_models() -> Vec<String> {
    models(&[ModelKind::Hybrid, ModelKind::Popular])
}

/// Two subjects of 15 papers, each with its own category and venue.
fn papers() -> Vec<Value> {
    let mut papers = planted(2, 15);
    for (at, paper) in papers.iter_mut().enumerate() {
        paper["categories"] = json!([format!("c{}", at / 15), format!("d{}", at % 2)]);
        paper["venue"] = json!(format!("Journal {}", at / 15));
    }
    papers
}

/// Five readers like subject 0 and dislike subject 1, and three the reverse. `me` is like the five.
fn ratings() -> Vec<String> {
    let row = |reader: &str, taste: usize, at: usize| {
        let score = if at / 15 == taste { 5 - at % 2 } else { 1 + at % 2 };
        format!("{reader},s{}-{},{score},{}\n", at / 15, at % 15, 1 + at % 5)
    };
    let theirs = (0..8).flat_map(|n| {
        let read = (0..30).filter(move |at| (at + n) % 4 != 0);
        read.map(move |at| row(&format!("r{n}"), usize::from(n >= 5), at))
    });
    theirs.chain([0, 1, 2, 15, 16, 17].map(|at| row("me", 0, at))).collect()
}

fn library(papers: Vec<Value>, ratings: &[String]) -> Docrec {
    let docrec = Docrec::with(papers);
    docrec.rate_all(&format!("reader,document,overall,topic\n{}", ratings.concat()));
    docrec
}

fn community() -> Docrec {
    library(papers(), &ratings())
}

fn numbers(docrec: &Docrec, column: &str, arguments: &[&str]) -> Vec<f64> {
    docrec.column(column, arguments).iter().map(|text| text.parse().unwrap()).collect()
}

/// Each fit's file and its bytes.
fn fits(docrec: &Docrec) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = std::fs::read_dir(docrec.library().join("derived/models")).into_iter().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
}

#[test]
fn every_model_finds_the_planted_subject() {
    let docrec = community();
    for model in &models(&[]) {
        let list = docrec.ids(&["recommend", "--model", model, "--top", "5"]);
        assert!(list.iter().all(|id| id.starts_with("s0-")), "{model}: {list:?}");
        let stars = |id| numbers(&docrec, "overall", &["predict", id, "--model", model])[0];
        assert!(stars("s0-8") > stars("s1-8"), "{model}");
    }
}

#[test]
fn every_model_lists_each_unrated_paper_once_with_a_reason_under_every_diversity() {
    let docrec = community();
    docrec.import([json!({"id": "bare"})], &[]);
    for model in &models(&[]) {
        for diversity in ["none", "content", "criteria"] {
            let rows = docrec.rows(&[
                "recommend",
                "--model",
                model,
                "--diversity",
                diversity,
                "--top",
                "40",
            ]);
            let ids: HashSet<_> = rows.iter().map(|row| row["document"].as_str()).collect();
            assert_eq!((rows.len(), ids.len()), (25, 25), "{model} {diversity}");
            assert!(!ids.contains("s0-0") && !ids.contains("s1-0"), "{model} {diversity}");
            assert!(rows.iter().all(|row| row["score"].parse::<f64>().is_ok_and(f64::is_finite)));
            assert!(rows.iter().all(|row| !row["reason"].is_empty()));
        }
    }
}

#[test]
fn every_model_keeps_to_a_collection_and_to_a_threshold() {
    let docrec = community();
    docrec.import(papers().into_iter().skip(13).take(7), &["--collection", "some"]);
    let within = ["s0-13", "s0-14", "s1-3", "s1-4"];
    let pairs = docrec.write("pairs.csv", format!("reader,document\nme,{}", within.join("\nme,")));
    for model in &models(&[]) {
        let list = |more: &[&str]| {
            let mut ids =
                docrec.ids(&[&["recommend", "--model", model, "--within", "some"], more].concat());
            ids.sort();
            ids
        };
        assert_eq!(list(&[]), within, "{model}");
        let stars = numbers(&docrec, "overall", &["predict", "--pairs", pairs, "--model", model]);
        let passing: Vec<_> =
            within.iter().zip(stars).filter(|s| s.1 >= 3.0).map(|s| *s.0).collect();
        assert!((1..4).contains(&passing.len()), "{model}");
        assert_eq!(list(&["--threshold", "3"]), passing, "{model}");
    }
    let empty = docrec.json(&["recommend", "--model", "ubcf", "--threshold", "5"]);
    assert_eq!((&empty["picks"], &empty["notice"]), (&json!([]), &json!("all-filtered")));
}

#[test]
fn every_model_answers_in_bulk_as_it_does_one_by_one() {
    let docrec = community();
    let others: String = (0..8).map(|n| format!("r{n},s0-9\n")).collect();
    let pairs = format!("reader,document\nme,s1-7\nstranger,s1-7\nme,s1-7\n{others}");
    let pairs = docrec.write("pairs.csv", pairs);
    for model in &models(&[]) {
        let bulk = docrec.rows(&["predict", "--pairs", pairs, "--model", model]);
        let single = docrec.rows(&["predict", "s1-7", "--model", model]);
        assert_eq!([&bulk[0], &bulk[2]], [&single[0]; 2], "{model}");
        for cell in bulk.iter().flat_map(|row| [&row["overall"], &row["topic"]]) {
            assert!((1.0..=5.0).contains(&cell.parse::<f64>().unwrap()), "{model}");
        }
        let mut all = docrec.rows(&["recommend", "--all-readers", "--model", model]);
        all.retain(|row| row["reader"] == "me");
        assert_eq!(all, docrec.rows(&["recommend", "--model", model]), "{model}");
    }
}

#[test]
fn every_model_gives_the_same_list_whatever_the_order_of_the_imports() {
    let backwards: Vec<_> = ratings().into_iter().rev().collect();
    let both = [community(), library(papers().into_iter().rev().collect(), &backwards)];
    for model in &models(&[]) {
        let [a, b] =
            [0, 1].map(|at| both[at].ids(&["recommend", "--model", model, "--lsa-rank", "4"]));
        assert_eq!(a, b, "{model}");
    }
}

#[test]
fn every_model_serves_an_empty_library_a_stranger_and_a_reader_alone() {
    let docrec = Docrec::with([json!({"id": "a"})]);
    let nothing = Docrec::new();
    docrec::Library::create(nothing.library()).unwrap();
    let notice = |docrec: &Docrec, model: &str| {
        docrec.json(&["recommend", "--model", model])["notice"].clone()
    };
    for model in &models(&[]) {
        assert_eq!(notice(&nothing, model), "empty-library", "{model}");
        assert_eq!(notice(&docrec, model), "no-ratings", "{model}");
        assert_eq!(numbers(&docrec, "overall", &["predict", "a", "--model", model]), [3.0]);
        let warned = docrec.run(&["predict", "a", "--model", model]).err.contains("no evidence");
        assert_eq!(warned, papers_models().contains(model), "{model}");
    }
    docrec.import([json!({"id": "b"})], &["--liked"]);
    papers_models().iter().for_each(|model| assert_eq!(notice(&docrec, model), "no-stars"));
    docrec.ok(&["add-rating", "b", "4"]);
    for model in &papers_models() {
        assert_eq!(notice(&docrec, model), "no-evidence", "{model}");
        assert!(docrec.ok(&["recommend", "--model", model]).contains("--model hybrid"));
        let ran = docrec.run(&["predict", "a", "--model", model]);
        assert!(ran.out.contains("4.00") && ran.err.contains("--model hybrid"), "{model}");
    }
}

#[test]
fn every_model_counts_a_new_paper_and_new_ratings_without_a_refit() {
    let docrec = community();
    docrec.ok(&["recommend", "--model", "uscf"]);
    let before = fits(&docrec);
    assert_eq!(before.len(), 3, "text, categories and venue");
    let mut new = papers().swap_remove(0);
    new["id"] = json!("new");
    docrec.import([new], &[]);
    docrec.ok(&["add-rating", "new", "5", "--reader", "r1"]);
    docrec.ok(&["add-rating", "s0-4", "5"]);
    for model in &models(&[]) {
        let list = docrec.ids(&["recommend", "--model", model, "--top", "40"]);
        assert!(list.contains(&"new".into()) && !list.contains(&"s0-4".into()), "{model}");
    }
    for model in &papers_models() {
        let stars = numbers(&docrec, "overall", &["predict", "new", "--model", model]);
        assert!(stars[0] > 3.6, "{model}: {stars:?} is near the reader's mean of 24 / 7");
    }
    // A reader known only by the new paper has a profile in each block only if it is folded in.
    docrec.ok(&["add-rating", "new", "5", "--reader", "newcomer"]);
    docrec.ok(&["add-rating", "s1-0", "1", "--reader", "newcomer"]);
    for attribute in ["text", "categories", "venue"] {
        let command =
            ["neighbours", "--reader", "newcomer", "--model", "uscf", "--attributes", attribute];
        let nearest = docrec.column("reader", &command).swap_remove(0);
        assert!(nearest.as_str() < "r5", "{attribute}: {nearest}");
    }
    assert_eq!(fits(&docrec), before);
    docrec.ok(&["check"]);
}

#[test]
fn a_fit_is_redone_when_a_twentieth_of_what_it_was_made_from_has_changed() {
    let docrec = community();
    let fitted = || {
        docrec.ok(&["recommend", "--model", "uscf"]);
        fits(&docrec)
    };
    let changed =
        |before: &[_], after: &[_]| before.iter().zip(after).filter(|(a, b)| a != b).count();
    let first = fitted();
    let rows: String = (0..10).map(|n| format!("late,s0-{n},{}\n", 1 + n % 5)).collect();
    docrec.rate_all(&format!("reader,document,overall\n{rows}"));
    let second = fitted();
    assert_eq!(changed(&first, &second), 2, "the clusters follow the ratings, and LSA does not");
    docrec.import([json!({"id": "x"}), json!({"id": "y"})], &[]);
    assert_eq!(changed(&second, &fitted()), 3);
}

#[test]
fn check_finds_a_damaged_fit_which_is_never_used_and_rebuild_drops_them_all() {
    let docrec = community();
    let command = ["neighbours", "--model", "uscf", "--attributes", "text"];
    let answer = docrec.rows(&command);
    let (path, mut bytes) = fits(&docrec).remove(0);
    let middle = bytes.len() / 2;
    bytes[middle] ^= 0x40;
    std::fs::write(path, bytes).unwrap();
    let ran = docrec.run(&["check"]);
    assert!(ran.code == 1 && (ran.out + &ran.err).contains("model fit"));
    assert_eq!(docrec.rows(&command), answer);
    docrec.ok(&["check"]);
    docrec.ok(&["rebuild"]);
    assert!(fits(&docrec).is_empty());
    assert_eq!(docrec.rows(&command), answer);
}

#[test]
fn criteria_take_turns_only_where_they_have_evidence() {
    let docrec = community();
    for model in &papers_models() {
        let rows =
            docrec.rows(&["recommend", "--model", model, "--diversity", "criteria", "--top", "4"]);
        let labels: Vec<_> = rows.iter().map(|row| row["criterion"].as_str()).collect();
        assert_eq!(labels, ["topic", "overall", "topic", "overall"], "{model}");
        assert!(rows.iter().all(|row| row["reason"].contains(&row["criterion"])), "{model}");
    }
}

#[test]
fn an_unknown_attribute_lists_the_known_ones_and_a_high_rank_is_lowered() {
    let docrec = community();
    for model in ["uscf", "content"] {
        let error = docrec.fails(1, &["recommend", "--model", model, "--attributes", "text+genre"]);
        assert!(error.contains("'genre'") && error.contains("categories, text, venue"), "{error}");
    }
    docrec.fails(2, &["recommend", "--model", "uscf", "--attributes", "text+"]);
    docrec.fails(2, &["recommend", "--threshold", "6"]);
    let lowered = docrec.run(&["recommend", "--model", "uscf", "--lsa-rank", "9999"]);
    assert!(lowered.code == 0 && lowered.err.contains("from 9999 to 30"), "{}", lowered.err);
    assert_eq!(docrec.run(&["recommend", "--model", "uscf"]).err, "");
}
