//! Input that is too large, too tangled, or made to steer a terminal.

use std::io::{self, Read};

use docrec::formats::limits;
use serde_json::json;

use crate::formats::{assert_outcome, gzip, read, workbook};
use crate::harness::{Docrec, Ran};

#[test]
fn a_record_past_a_limit_is_rejected_alone() {
    let (long, deep) = ("x".repeat(limits::FIELD + 1), "{".repeat(limits::NESTING + 2));
    let many = "k,".repeat(limits::ITEMS + 1);
    let text = format!(
        "@misc{{a, title={{{long}}}}}\n@misc{{b, title={deep}\n\
        @misc{{c, title={{T}}, keywords={{{many}}}}}\n@misc{{d, title={{Fine}}}}"
    );
    let rejections = [
        "in:1: (a) a field is larger than the limit of 1 MiB",
        "in:2: (b) braces are nested too deeply",
        "in:3: (c) the record has over 50000 authors, keywords and the like",
    ];
    assert_outcome(text, &["Fine"], &rejections);
}

#[test]
fn json_that_would_fill_the_memory_is_not_parsed() {
    let crowd = "[],".repeat(limits::CONTAINERS);
    let text = format!("{{\"title\": \"Fine\"}}\n{{\"title\": \"T\", \"x\": [{crowd}0]}}\n");
    let rejection = "in:2: the object has over 500000 lists and objects, or 5000000 values: \
        write a record a line";
    assert_outcome(text, &["Fine"], &[rejection]);
}

#[test]
fn endless_input_is_refused() {
    let line = read(b"TY  - JOUR\n".chain(io::repeat(b'x'))).unwrap_err();
    assert_eq!(line.to_string(), "in: line 2 is larger than the limit of 64 MiB");
    let mebibyte = gzip(format!("\n{}", "x".repeat(1 << 20)).as_bytes());
    let bomb = read(&[gzip(b"TY  - JOUR\nER  - "), mebibyte.repeat(200)].concat()[..]).unwrap_err();
    assert_eq!(bomb.to_string(), "in: unpacks to over 200 times its size: unpack it first");
}

#[test]
fn a_file_of_bad_records_is_given_up() {
    let table = format!("title,score\n{}", ",x\n".repeat(limits::BAD_RECORDS as usize + 1));
    let docrec = Docrec::new();
    for command in ["import", "import-ratings"] {
        let complaint = docrec.fails(1, &[command, docrec.write("in", &table)]);
        assert!(complaint.contains("in: stopped at 100000 more bad records than good ones"));
    }
}

#[test]
fn a_small_file_cannot_unfold_into_a_huge_library() {
    let (shared, long) = ("x".repeat(limits::SHARED), "x".repeat(limits::SHARED + 1));
    let entry = format!("@misc{{k, title={{T}}, unused=a{}}}\n", "#a".repeat(999));
    let text = format!("@string{{a={{{shared}}}}}\n{}", entry.repeat(33));
    let rejection = "in:34: (k) the file's @strings expand to over 128 MiB: split the file";
    assert_outcome(text, &["T"; 32], &[rejection]);

    let book = format!("@book{{b, title={{{long}}}}}\n@misc{{c, title={{T}}, crossref={{b}}}}");
    let feed = format!(
        "<rss><publicationName>{long}</publicationName><item><title>T</title></item></rss>"
    );
    for text in [book, feed] {
        let last = read(text.as_bytes()).unwrap().0.pop().unwrap();
        assert_eq!((&*last.title, &*last.venue), ("T", ""));
    }

    let sheet = workbook(&[(1, &["Title"][..]), (1_000_000, &["Far down"])].repeat(9));
    let refusal = "in: the unpacked workbook is larger than the limit of 512 MiB";
    assert_eq!(read(&sheet[..]).unwrap_err().to_string(), refusal);
}

#[test]
fn what_a_crowd_of_records_shares_is_not_matched_on_and_each_is_still_found_by_the_rest() {
    let title = "A long and distinctive title of a paper";
    let paper = |n: usize| json!({"title": title, "key": "ref", "doi": format!("10.1000/{n}")});
    let docrec = Docrec::with((0..250).map(paper));
    let added = |paper| docrec.import([paper], &[])["added"] == 1;
    assert!(!added(json!({"title": title, "abstract": "The 251st joins one by its title."})));
    assert!(added(json!({"title": title, "abstract": "The next does not."})));
    assert!(!added(json!({"title": title, "doi": "10.1000/7", "abstract": "Its DOI tells."})));
    assert_eq!(docrec.import((0..250).map(paper), &[])["added"], 0);
    // A name counts, whoever else has it as a key.
    assert!(added(json!({"id": "ref", "title": "Moss"})));
    assert!(!added(json!({"id": "ref", "title": "Moss on stone"})));
}

#[test]
fn a_paper_that_is_revised_without_end_keeps_a_hundred_records_and_its_latest_text() {
    for name in ["id", "arxiv"] {
        let version = |n| json!({name: "2101.00001", "title": "Moss", "abstract": format!("v{n}")});
        let docrec = Docrec::with((1..=120).map(version));
        assert_eq!(docrec.rows(&["merges"]).len(), 100);
        assert_eq!(docrec.column("abstract", &["export"]), ["v120"]);
    }
}

#[test]
fn a_zotero_collection_that_holds_itself_ends() {
    let docrec = Docrec::new();
    let looped = "CREATE TABLE old AS SELECT * FROM collections; DROP TABLE collections;
        CREATE TABLE collections AS SELECT * FROM old;
        INSERT INTO collections VALUES (8, 'A', NULL, ''), (8, 'A', 8, ''), (8, 'B', 8, '')";
    crate::shelving::zotero(&docrec).execute_batch(looped).unwrap();
    assert_eq!(docrec.json(&["import", "Zotero"])["added"], 2);
}

#[test]
fn no_text_of_the_users_steers_the_terminal() {
    const TEXT: &str = "Q\u{1b}[5m\u{9b}2J\u{7}\u{7f}\u{202e}Z";
    let paper =
        json!({"id": "a", "title": TEXT, "authors": [TEXT], "file": TEXT, "abstract": "moss"});
    let docrec = Docrec::with([paper, json!({"id": TEXT, "title": "Moss on stone"})]);
    docrec.ok(&["add-rating", "a", "5"]);
    let (option, source) = (format!("--{TEXT}"), format!("pubmed:{TEXT}"));
    let commands: [&[&str]; 11] = [
        &[TEXT],
        &["show", &option],
        &["add-rating", "a", TEXT],
        &["import", TEXT],
        &["import-ratings", TEXT],
        &["recommend", "--reader", TEXT],
        &["recommend", "--library", TEXT],
        &["follow", &source],
        &["search", "moss", TEXT],
        &["show", "a"],
        &["export"],
    ];
    for arguments in commands {
        for format in ["table", "json", "csv"] {
            let mut command = docrec.command(arguments);
            // In a pipe, clap would strip some of it.
            command.args(["--format", format]).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");
            let Ran { out, err, .. } = Ran::of(command);
            let shown = out + &err;
            let steers = shown.contains(['\u{9b}', '\u{7}', '\u{7f}', '\u{202e}']);
            assert!(!steers && !shown.contains("\u{1b}[5m"), "{arguments:?} {format}: {shown:?}");
        }
    }
}
