//! Following sources, fetching from them, and pruning what they brought.

use std::process::Stdio;

use serde_json::json;

use crate::mock::{Fault, Paper};
use crate::online::{Online, ago, ids, on_subject, sorted};

fn week(count: usize) -> Vec<Paper> {
    (0..count).map(|n| Paper::new(n, ago(n % 6))).collect()
}

#[test]
fn a_newcomer_gets_this_weeks_ranked_list_in_three_commands() {
    let new: Vec<_> = (0..20).map(|n| on_subject(n % 5, n, n % 6)).collect();
    let online = Online::with_likes(new.clone());
    let suggested = online.json(0, &["follow"]);
    assert_eq!(suggested["suggestions"], json!([{"source": "arxiv:cs.LG", "papers": 5}]));
    assert!(online.mock.requests().is_empty());

    let fetched = &online.json(0, &["follow", "cs.LG"])["sources"][0];
    assert_eq!([&fetched["added"], &fetched["background"]], [20, 40]);
    let best = online.docrec.ids(&["recommend", "--since", "7d", "--top", "4"]);
    assert_eq!(sorted(best), ids(new.iter().step_by(5)));
    for filter in [&["--since", "7d"][..], &["--since", "2000"], &["--unseen"]] {
        assert_eq!(online.listed(filter), ids(&new), "the background sample is not news");
    }
    assert_eq!(online.json(0, &["follow"])["suggestions"], json!([]));
    online.docrec.ok(&["check"]);
}

#[test]
fn every_kind_of_source_brings_its_week_and_then_only_what_is_new() {
    let sources = ["cs.LG", "arxiv:neurons", "pubmed:neurons", "biorxiv:neuroscience"];
    for source in sources.into_iter().chain(["medrxiv:all", "openalex:neurons", "feed"]) {
        let online = Online::new(week(35));
        let feed = format!("{}/feed", online.mock.address);
        let source = if source == "feed" { &feed } else { source };
        assert_eq!(online.added(0, &["follow", source]), [35], "{source}");
        online.mock.publish([Paper::new(77, ago(0))]);
        assert_eq!(online.added(0, &["fetch"]), [1], "{source}");
        assert_eq!(online.listed(&["--since", "7d"]).len(), 36, "{source}");
    }
}

#[test]
fn a_fetch_catches_up_after_weeks_away_and_a_backfill_is_not_this_weeks_news() {
    let online = Online::new([Paper::new(90, ago(45)), Paper::new(91, ago(62))]);
    assert_eq!(online.added(0, &["follow", "cs.LG"]), [0]);
    online.wait(30);
    let missed: Vec<_> = [0, 3, 12, 20, 29].map(|days| Paper::new(days, ago(days))).into();
    online.mock.publish(missed.clone());
    assert_eq!(online.added(0, &["fetch"]), [5]);

    assert_eq!(online.added(0, &["follow", "cs.LG", "--since", "10w"]), [1]);
    assert_eq!(online.listed(&["--since", "7d"]), ids(&missed[..2]));
    assert_eq!(online.listed(&["--since", "10w"]).len(), 7, "a sampled paper can come as news");
    assert!(online.run(1, &["follow", "cs.LG", "--since", "2999"]).err.contains("still to come"));
}

#[test]
fn a_paper_that_is_listed_late_is_recent_from_the_day_it_came() {
    let online = Online::new([]);
    online.run(0, &["follow", "arxiv:neurons"]);
    let late = Paper::new(1, ago(5));
    online.mock.publish([late.clone()]);
    online.run(0, &["fetch"]);
    assert_eq!(online.listed(&["--since", "1d"]), [late.arxiv()]);
}

#[test]
fn a_source_that_several_follow_is_fetched_once_and_until_the_last_one_stops() {
    let online = Online::new(week(3));
    for reader in ["ada", "bo"] {
        online.run(0, &["follow", "cs.LG", "--reader", reader]);
    }
    let before = online.mock.requests().len();
    assert_eq!(online.added(0, &["fetch", "--all-readers"]), [0]);
    assert_eq!(online.mock.requests().len(), before + 1);
    assert!(online.added(0, &["fetch", "--reader", "cy"]).is_empty());

    online.run(0, &["follow", "--stop", "cs.lg", "--reader", "ada"]);
    assert_eq!(online.docrec.column("source", &["follow", "--reader", "bo"]), ["arxiv:cs.LG"]);
    let again = online.run(1, &["follow", "--stop", "cs.LG", "--reader", "ada"]);
    assert!(again.err.contains("ada does not follow arxiv:cs.LG"));
    online.run(0, &["follow", "--stop", "cs.LG", "--reader", "bo"]);
    assert!(online.added(0, &["fetch", "--all-readers"]).is_empty());
    assert_eq!(online.listed(&[]).len(), 3);
}

#[test]
fn a_failing_source_is_reported_loses_nothing_and_does_not_stop_the_others() {
    let faults = [Fault::Status(503), Fault::Throttled(7200), Fault::Dropped, Fault::Halved];
    for fault in faults.into_iter().chain([Fault::WebPage, Fault::FirstPage]) {
        let online = Online::new(week(70));
        online.docrec.ok(&["follow", "cs.LG", &format!("{}/feed", Online::new([]).mock.address)]);
        online.mock.fail(1, usize::MAX, fault);
        let report = online.json(1, &["fetch"]);
        let [arxiv, feed] = [0, 1].map(|at| &report["sources"][at]);
        assert_eq!(arxiv["added"], 30, "{fault:?}");
        assert!(feed["problem"].is_null());
        assert!(online.docrec.column("problem", &["follow"])[0].starts_with("arXiv: "));

        online.mock.heal();
        assert_eq!(online.added(0, &["fetch"]), [40, 0], "{fault:?}");
        assert_eq!(online.docrec.column("problem", &["follow"]), ["", ""]);
    }
}

#[test]
fn a_background_sample_that_failed_comes_with_the_next_fetch_and_only_once() {
    let online = Online::with_likes(week(2));
    online.mock.fail(2, usize::MAX, Fault::Status(500));
    assert_eq!(online.added(1, &["follow", "cs.LG"]), [2]);
    online.mock.heal();
    assert_eq!(online.json(0, &["fetch"])["sources"][0]["background"], 40);
    online.mock.publish([Paper::new(500, ago(62))]);
    assert_eq!(online.json(0, &["follow", "cs.AI"])["sources"][0]["background"], 0);
}

#[test]
fn a_waiting_fetch_blocks_nobody_and_resumes_after_a_kill() {
    let papers: Vec<_> = (0..56).map(|n| Paper::new(n, ago(n / 2))).collect();
    let online = Online::new(papers.clone());
    online.mock.fail(2, 1, Fault::Silent);
    let mut command = online.command(&["follow", "cs.LG", "--since", "27d"]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while online.mock.requests().len() < 3 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    online.docrec.ok(&["add-rating", &papers[55].arxiv(), "5"]);
    online.docrec.import([json!({"id": "own", "title": "Ferns"})], &["--liked"]);
    assert!(child.try_wait().unwrap().is_none());
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(online.listed(&[]), ids(&papers[28..55]));

    assert_eq!(online.added(0, &["fetch"]), [28]);
    let resumed = online.mock.requests()[3].url.to_string();
    assert!(resumed.contains(&format!("from={}", ago(13))), "{resumed}");
    online.docrec.ok(&["check"]);
}

#[test]
fn a_withdrawal_hides_a_stored_paper_and_brings_no_other() {
    let (kept, stored) = (Paper::new(1, ago(2)), Paper::new(2, ago(2)));
    let online = Online::new([kept.clone(), stored.clone()]);
    online.run(0, &["follow", "cs.LG"]);
    let withdrawn = |paper| Paper { revised: Some(ago(0)), withdrawn: true, ..paper };
    online.mock.publish([stored, Paper::new(3, ago(400))].map(withdrawn));
    assert_eq!(online.added(0, &["fetch"]), [0]);
    assert_eq!(online.listed(&[]), [kept.arxiv()]);
    assert_eq!(online.docrec.ok(&["export"]).lines().count(), 2);
}

#[test]
fn a_revised_paper_is_not_new() {
    let revised = Paper { revised: Some(ago(0)), ..on_subject(0, 1, 19) };
    let online = Online::with_likes([revised]);
    online.run(0, &["follow", "cs.LG"]);
    assert!(online.listed(&["--since", "7d"]).is_empty());
    assert_eq!(online.docrec.json(&["digest"])["considered"], 0);
}

#[test]
fn a_fetch_rereads_the_readers_own_folders() {
    let online = Online::new([]);
    std::fs::create_dir(online.docrec.path("papers")).unwrap();
    online.docrec.write("papers/a.bib", "@article{a, title = {Ferns of the north}}");
    online.docrec.ok(&["import", "papers"]);
    online.docrec.write("papers/b.bib", "@article{b, title = {Mosses in caves}}");
    assert!(online.added(0, &["fetch", "--reader", "ada"]).is_empty());
    assert_eq!(online.added(0, &["fetch"]), [1]);
}

#[test]
fn offline_nothing_is_sent() {
    let online = Online::new(week(3));
    assert!(online.run(0, &["follow", "cs.LG", "--offline"]).err.contains("Offline"));
    for arguments in [&["fetch"][..], &["add-rating", "2405.01234", "5"]] {
        assert!(online.run(1, &[arguments, &["--offline"]].concat()).err.contains("offline"));
        let output = online.command(arguments).env("DOCREC_OFFLINE", "1").output().unwrap();
        assert_eq!(output.status.code(), Some(1));
    }
    assert!(online.mock.requests().is_empty());
}

#[test]
fn an_identifier_that_the_library_lacks_is_looked_up_once() {
    let papers = week(4);
    let online = Online::new(papers.clone());
    let link = format!("https://arxiv.org/abs/{}v2", papers[3].arxiv());
    for (paper, arguments) in papers.iter().zip([
        &["add-rating", &papers[0].arxiv(), "5"][..],
        &["add-rating", &papers[1].doi(), "2"],
        &["save", &papers[2].pmid()],
        &["dismiss", &link],
    ]) {
        let said = online.run(0, arguments).err;
        assert!(said.contains(&format!("Looked up “{}”", paper.title)), "{said}");
        let asked = online.mock.requests().len();
        assert_eq!(online.run(0, arguments).err, "");
        assert_eq!(online.mock.requests().len(), asked);
    }
    let ratings = sorted(online.docrec.column("rating", &["history"]));
    assert_eq!(ratings, ["dismissed", "overall 2", "overall 5", "saved"]);
    online.docrec.ok(&["check"]);
}

#[test]
fn a_look_up_that_finds_nothing_changes_nothing_and_only_identifiers_are_sent() {
    let online = Online::new([]);
    online.docrec.import([], &[]);
    for name in ["42", "a private title", "https://example.org/paper"] {
        assert!(online.run(1, &["add-rating", name, "5"]).err.contains("no document is called"));
    }
    assert!(online.mock.requests().is_empty());
    assert!(online.run(1, &["save", "2405.01234"]).err.contains("no service knows it"));
    online.mock.fail(0, usize::MAX, Fault::Status(503));
    assert!(online.run(1, &["save", "2405.01234"]).err.contains("arXiv: answered 503"));
    assert_eq!(online.docrec.ok(&["export"]), "");
}

#[test]
fn missing_abstracts_are_filled_in_by_any_identifier() {
    let papers = week(3);
    let online = Online::new(papers.clone());
    let own = [
        json!({"id": "0", "title": papers[0].title, "arxiv": papers[0].arxiv()}),
        json!({"id": "1", "title": papers[1].title, "doi": papers[1].doi()}),
        json!({"id": "2", "title": papers[2].title, "pmid": papers[2].pmid()}),
        json!({"id": "unknown", "title": "Ferns", "doi": "10.1000/ferns"}),
        json!({"id": "bare", "title": "Mosses"}),
    ];
    online.docrec.import(own, &["--liked"]);
    online.mock.fail(0, 3, Fault::Status(500));
    assert_eq!(online.json(1, &["fetch", "--abstracts"])["filled"], 2);
    let report = online.json(0, &["fetch", "--abstracts"]);
    assert_eq!(report, json!({"missing": 3, "unidentified": 1, "filled": 1, "problems": []}));
    for (id, paper) in papers.iter().enumerate() {
        assert_eq!(online.docrec.json(&["show", &id.to_string()])["abstract"], paper.summary);
    }
    assert_eq!(online.docrec.ok(&["export"]).lines().count(), 5);
    online.docrec.ok(&["check"]);
}

#[test]
fn pruning_takes_only_old_fetched_papers_that_nobody_touched() {
    let papers: Vec<_> = (0..7).map(|n| on_subject(n, n, 2)).collect();
    let (online, id) = (Online::with_likes(papers.clone()), |at: usize| papers[at].arxiv());
    online.run(0, &["follow", "cs.LG"]);
    assert_eq!(online.docrec.ids(&["digest"]), [id(0)]);
    online.docrec.ok(&["add-rating", &id(1), "1", "--reader", "ada"]);
    online.docrec.ok(&["save", &id(2)]);
    online.docrec.ok(&["dismiss", &id(3)]);
    online.docrec.import([json!({"title": papers[4].title, "arxiv": id(4)})], &[]);
    assert_eq!(online.docrec.json(&["prune"])["pruned"], 0);

    online.wait(91);
    assert_eq!(online.docrec.json(&["prune", "--dry-run"])["pruned"], 2);
    assert_eq!(online.docrec.json(&["prune"])["pruned"], 2);
    let left = online.docrec.ok(&["export"]);
    assert_eq!(left.lines().count(), 5 + 40 + 5);
    assert!(!left.contains(&id(5)) && !left.contains(&id(6)));
    online.docrec.ok(&["check"]);
}
