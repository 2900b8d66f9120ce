//! Zotero and folders, likes, collections and exports.

use std::fs;

use docrec::Library;
use rusqlite::Connection;
use serde_json::json;

use crate::harness::Docrec;

const BIB: &str = "
@inproceedings{souza20, title = {Mosses on stone}, crossref = {Bryo}}
@article{wei19, title = {Mosses on bark}, year = 2019}
@proceedings{bryo, title = {Bryophyte Days}, year = 2020, doi = {10.1000/days}}";

pub fn zotero(docrec: &Docrec) -> Connection {
    fs::create_dir(docrec.path("Zotero")).unwrap();
    let zotero = Connection::open(docrec.path("Zotero/zotero.sqlite")).unwrap();
    let sql = [
        "PRAGMA synchronous = OFF;",
        include_str!("../fixtures/zotero/schema.sql"),
        include_str!("../fixtures/zotero/items.sql"),
        "INSERT INTO deletedItems VALUES (7); DELETE FROM retractedItems;",
    ];
    zotero.execute_batch(&sql.concat()).unwrap();
    zotero
}

fn bibliography() -> Docrec {
    let docrec = Docrec::new();
    docrec.ok(&["import", docrec.write("refs.bib", BIB)]);
    docrec
}

/// How many records a rereading read, and how many it added.
fn reread(docrec: &Docrec) -> Vec<(usize, usize)> {
    let reports = Library::open(docrec.library()).unwrap().reread(None).unwrap();
    assert!(reports.iter().all(|(_, report)| report.problems.is_empty()));
    reports.iter().map(|(_, report)| (report.read, report.added)).collect()
}

fn keys(docrec: &Docrec, options: &[&str]) -> Vec<String> {
    let bibtex = docrec.ok(&[options, &["--format", "bibtex"]].concat());
    let key = |line: &str| Some(line.strip_prefix('@')?.split(['{', ',']).nth(1)?.to_owned());
    bibtex.lines().filter_map(key).collect()
}

#[test]
fn a_title_corrected_in_zotero_updates_the_same_document() {
    let docrec = Docrec::new();
    let zotero = zotero(&docrec);
    zotero.execute_batch("DELETE FROM itemData WHERE fieldID = 6").unwrap();
    docrec.ok(&["import", "Zotero"]);
    docrec.ok(&["add-rating", "Moss on stone", "4"]);
    let ids = docrec.ids(&["export"]);
    for title in ["Ferns of the coast", "Moss on stone", "Liverworts"] {
        zotero.execute("UPDATE itemDataValues SET value = ? WHERE valueID = 1", [title]).unwrap();
        assert_eq!(docrec.json(&["import", "Zotero"])["added"], 0);
        assert_eq!(docrec.ids(&["export"]), ids);
        assert_eq!(docrec.json(&["show", title])["rating"]["overall"], 4.0);
    }
    assert!(docrec.ids(&["merges"]).is_empty());
    docrec.ok(&["check"]);
}

#[test]
fn likes_keep_zoteros_date_skip_other_peoples_items_and_yield_to_a_rating() {
    let docrec = Docrec::new();
    let _zotero = zotero(&docrec);
    assert!(docrec.ok(&["import", "Zotero", "--liked"]).contains("fetch --abstracts"));
    assert_eq!(docrec.json(&["show", "moss20"])["rating"]["owned"], 86_400);
    assert_eq!(docrec.ids(&["recommend"]), ["2405.01234"]);
    docrec.ok(&["add-rating", "moss20", "1"]);
    docrec.ok(&["import", "Zotero", "--liked"]);
    assert_eq!(docrec.column("overall", &["export-ratings"]), ["1"]);
}

#[test]
fn likes_can_be_held_to_some_collections() {
    let docrec = Docrec::new();
    zotero(&docrec).execute_batch("DELETE FROM groupItems").unwrap();
    assert!(docrec.fails(1, &["import", "Zotero", "--liked-in", "The"]).contains("'The'"));
    assert_eq!(docrec.json(&["import", "Zotero", "--liked-in", "thesis"])["liked"], 1);
    assert_eq!(docrec.ids(&["export-ratings"]), docrec.ids(&["export", "--within", "Thesis"]));
}

#[test]
fn rereading_zotero_brings_only_changes_and_respects_a_removal() {
    let docrec = Docrec::new();
    let zotero = zotero(&docrec);
    docrec.ok(&["import", "Zotero", "--liked"]);
    docrec.ok(&["import", "Zotero/zotero.sqlite", "--liked"]);
    docrec.ok(&["remove", "moss20"]);
    assert_eq!(reread(&docrec), [(0, 0)]);
    zotero.execute_batch("DELETE FROM deletedItems WHERE itemID = 5; UPDATE itemData SET valueID = 2 WHERE itemID = 5").unwrap();
    assert_eq!(reread(&docrec), [(1, 1)]);
    assert_eq!(docrec.ids(&["export-ratings"]), docrec.ids(&["show", "Small Plants"]));
    docrec.ok(&["import", "Zotero/", "--forget"]);
    assert_eq!(reread(&docrec), []);
    docrec.ok(&["check"]);
}

#[test]
fn rereading_a_folder_takes_its_new_files_with_the_same_options() {
    let docrec = Docrec::new();
    fs::create_dir_all(docrec.path("papers/old")).unwrap();
    docrec.write("papers/old/refs.bib", BIB);
    docrec.ok(&["import", "papers", "--collection", "desk", "--reader", "ada"]);
    assert_eq!(reread(&docrec), [(0, 0)]);
    docrec.write("papers/new.jsonl", r#"{"title": "Ferns"}"#);
    assert_eq!(reread(&docrec), [(1, 1)]);
    assert_eq!(docrec.ok(&["collections", "--format", "csv"]).lines().nth(1), Some("desk,ada,4"));
}

#[test]
fn collections_are_filled_emptied_renamed_and_deleted() {
    let docrec = bibliography();
    docrec.ok(&["collections", "add", " The\u{301}se ", "souza20"]);
    docrec.ok(&["collections", "add", "thése", "bryo"]);
    docrec.ok(&["collections", "add", "Thése/Bark", "wei19"]);
    assert_eq!(docrec.column("documents", &["collections"]), ["2", "1"]);
    docrec.ok(&["collections", "remove", "Thése", "bryo"]);
    assert!(docrec.fails(1, &["collections", "remove", "Thése", "bryo"]).contains("is not in"));
    docrec.fails(1, &["collections", "delete", "Thése", "--reader", "ada"]);
    let renamed = docrec.column("collection", &["collections", "rename", "Thése", "Book"]);
    assert_eq!(renamed, ["Book", "Book/Bark"]);
    assert!(docrec.fails(1, &["collections", "rename", "Book/Bark", "book"]).contains("already"));
    assert_eq!(keys(&docrec, &["collections", "list", "Book"]), ["wei19", "souza20"]);
    assert!(docrec.rows(&["collections", "delete", "Book"]).is_empty());
    assert_eq!(docrec.ids(&["export"]).len(), 3);
    docrec.ok(&["check"]);
}

#[test]
fn every_list_of_papers_exports_with_its_citation_keys() {
    let docrec = bibliography();
    docrec.ok(&["add-rating", "wei19", "5"]);
    docrec.ok(&["collections", "add", "club", "souza20", "bryo"]);
    assert_eq!(keys(&docrec, &["export", "--matching", "mosses"]), ["wei19", "souza20"]);
    for list in [
        &["search", "stone"][..],
        &["similar", "wei19"],
        &["recommend", "--top", "1"],
        &["export", "--within", "club", "--matching", "mosses"],
    ] {
        assert_eq!(keys(&docrec, list), ["souza20"], "{list:?}");
        for format in ["ris", "csl-json", "jsonl"] {
            let (text, other) = (docrec.ok(&[list, &["--format", format]].concat()), Docrec::new());
            other.ok(&["import", other.write("list", text)]);
            assert_eq!(other.column("title", &["show", "souza20"]), ["Mosses on stone"]);
        }
    }
}

#[test]
fn a_paper_inherits_its_venue_and_date_but_no_doi_through_crossref() {
    let paper = bibliography().json(&["show", "souza20"]);
    let inherited = json!([paper["venue"], paper["date"], paper["doi"]]);
    assert_eq!(inherited, json!(["Bryophyte Days", "2020", null]));
}

#[test]
fn no_break_spaces_part_bibtex_authors_too() {
    let docrec = Docrec::new();
    let entry = "@book{k, title = {Moss}, author = {Souza, Ana\u{a0}and\u{a0}Wei, Li}}";
    docrec.ok(&["import", docrec.write("refs.bib", entry)]);
    assert_eq!(docrec.json(&["show", "k"])["authors"], json!(["Souza, Ana", "Wei, Li"]));
}

#[test]
fn ratings_export_for_everyone_unless_a_reader_is_named() {
    let docrec = bibliography();
    docrec.rate_all("reader,document,overall\nJosé,wei19,4\nme,bryo,2\n");
    assert_eq!(docrec.column("reader", &["export-ratings"]), ["José", "me"]);
    assert_eq!(docrec.column("reader", &["export-ratings", "--reader", "Jose\u{301} "]), ["José"]);
    assert_eq!(docrec.column("reader", &["--reader", "me", "export-ratings"]), ["me"]);
    let mut by_variable = docrec.command(&["export-ratings"]);
    by_variable.env("DOCREC_READER", "me");
    assert!(crate::harness::Ran::of(by_variable).out.contains("José"));
}

#[test]
fn a_file_that_cannot_be_read_leaves_no_library_behind() {
    let docrec = Docrec::new();
    assert!(docrec.fails(1, &["import", "missing.bib"]).contains("missing.bib"));
    docrec.fails(1, &["import", docrec.write("letter.txt", "Dear editor")]);
    docrec.fails(1, &["import-ratings", "missing.csv"]);
    assert!(!docrec.library().exists());
}

#[test]
fn a_pdf_gives_its_path_to_the_citation_and_is_followed_when_it_moves() {
    use lopdf::{Object, dictionary};
    let (docrec, title) = (Docrec::new(), "Growth of mosses on weathered limestone walls");
    let mut pdf = lopdf::Document::with_version("1.4");
    let info =
        pdf.add_object(dictionary! { "Title" => Object::string_literal(title.to_lowercase()) });
    pdf.trailer.set("Info", info);
    pdf.save(docrec.path("a.pdf")).unwrap();
    docrec.ok(&["import", "a.pdf"]);
    assert_eq!(docrec.import([json!({"title": title, "key": "moss"})], &[])["merged"], 1);
    fs::rename(docrec.path("a.pdf"), docrec.path("b.pdf")).unwrap();
    docrec.ok(&["import", "b.pdf"]);
    let paper = docrec.json(&["show", "moss"]);
    assert_eq!(paper["title"], title);
    assert!(paper["file"].as_str().unwrap().ends_with("b.pdf"));
}
