//! Ratings tables as people keep them.

use docrec::formats::{self, RatingRow};
use serde_json::json;

use crate::formats::workbook;
use crate::harness::Docrec;

fn rows(table: &[u8], scale: Option<&str>) -> docrec::Result<Vec<Result<RatingRow, String>>> {
    let mut rows = Vec::new();
    formats::read_ratings("in", table, scale.map(|scale| scale.parse().unwrap()), &mut |row| {
        rows.push(row.map_err(|rejection| rejection.to_string()));
        Ok(())
    })?;
    Ok(rows)
}

/// Each row as `document=overall`, or its rejection.
fn overall(table: impl AsRef<[u8]>, scale: Option<&str>) -> Vec<String> {
    let show =
        |row: RatingRow| format!("{}={}", row.document, row.rating.scores.overall().unwrap());
    rows(table.as_ref(), scale)
        .unwrap()
        .into_iter()
        .map(|row| row.map_or_else(|e| e, show))
        .collect()
}

#[test]
fn a_home_made_table_is_read_as_it_is() {
    let table = "Papers of 2025;;\r\n\r\n My Rating ;Title;Author;DOI\r\n4,5;Light;N. Bohr;\r\n;;;\r\n\
        4/5;Rays;M. Curie;10.1000/a\r\n★★☆☆☆;Gases;;n/a\r\n";
    assert_eq!(overall(table, None), ["Light=4.5", "10.1000/a=4", "Gases=2"]);
}

#[test]
fn a_workbook_is_read_with_its_row_numbers() {
    let sheet = workbook(&[(2, &["Document", "Overall"]), (3, &["12", "3.5"]), (9, &["13"])]);
    assert_eq!(overall(sheet, None), ["12=3.5", "in:9: (13) the row has no score"]);
}

#[test]
fn a_bad_score_is_rejected_by_line() {
    let read = overall("document,overall\na,7\nb,NaN\nc,4/10\nd,4,5\ne,2\n", None);
    assert_eq!(
        read[0],
        "in:2: (a) overall: '7' is not a score from 1 to 5: mend it, or give --scale"
    );
    assert!(read[1].starts_with("in:3: (b) overall: 'NaN' is not a score"));
    assert!(read[2].starts_with("in:4: (c) overall: '4/10' is not a score"));
    assert!(read[3].starts_with("in:5: (d) the row has more cells than the header"));
    assert_eq!(read[4], "e=2");
}

#[test]
fn another_scale_is_given_and_never_guessed() {
    let table = "id\tRating (0-10)\na\t0\nb\t5/10\nc\t10\n";
    assert_eq!(overall(table, Some("0-10")), ["a=1", "b=3", "c=5"]);
    let refusal = rows(table.as_bytes(), None).unwrap_err().to_string();
    assert_eq!(refusal, "in: the header says that scores run 0-10: give --scale 0-10");
    assert_eq!(overall("id,score\na,-1\n", Some("-2-2")), ["a=2"]);
    assert!("5-1".parse::<formats::Scale>().is_err());
}

#[test]
fn a_marked_paper_needs_no_score() {
    let table = b"document,time,owned,saved\na,1970-01-02,yes,no\nb,01/02/2024,yes,\n";
    let rows = rows(table, None).unwrap();
    let rating = rows[0].as_ref().unwrap().rating;
    assert_eq!((rating.time, rating.owned, rating.saved), (86_400, Some(86_400), None));
    assert!(rows[1].as_ref().unwrap_err().contains("'01/02/2024' is not a clear date"));
}

#[test]
fn a_table_without_a_header_says_what_it_needs() {
    assert!(rows(b"a,4\nb,5\n", None).unwrap_err().to_string().contains("a column for the paper"));
}

#[test]
fn a_name_is_spelled_one_way() {
    let rows =
        rows("reader,document,overall\njose\u{301},Deep\u{a0}learning,4".as_bytes(), None).unwrap();
    let row = rows[0].as_ref().unwrap();
    assert_eq!((row.reader.as_deref(), &*row.document), (Some("josé"), "Deep learning"));
}

#[test]
fn a_count_of_days_is_not_taken_for_seconds() {
    let sheet = workbook(&[(1, &["id", "score", "time"]), (2, &["a", "4", "45366"])]);
    for table in [&sheet[..], b"id,score,date\na,4,45366", b"id,score,time\na,4,45366"] {
        assert!(overall(table, None)[0].contains("'45366' is not a clear date"));
    }
    let papers = "title,date\nMoss,45366\nFerns,2024";
    let rejection = "in:2: (Moss) '45366' is not a clear date, but a spreadsheet's count of days: \
        write it as 2025-06-30";
    crate::formats::assert_outcome(papers, &["Ferns"], &[rejection]);
    assert_eq!(overall("id,score,time\na,4,7\nb,5,1700000000", None), ["a=4", "b=5"]);
}

#[test]
fn pairs_keep_their_lines() {
    let pairs = formats::read_pairs("in", &b"reader,document\nu,a\n\n,b\n"[..]).unwrap();
    assert_eq!(pairs, [(2, Some("u".into()), "a".into()), (4, None, "b".into())]);
}

fn numbered_papers() -> Docrec {
    Docrec::with([
        json!({"id": "1", "title": "Moss on stone walls"}),
        json!({"id": "2", "title": "Deep learning for protein folding", "authors": ["Li Wei"]}),
    ])
}

#[test]
fn a_title_finds_the_paper_whose_doi_the_library_lacks() {
    let docrec = numbered_papers();
    docrec.rate_all("doi,title,rating\n10.1000/a,Moss on Stone Walls.,4\n");
    assert_eq!(docrec.ids(&["export-ratings"]), ["1"]);
    let piece = docrec.write("piece.csv", "doi,title,rating\n10.1000/b,Deep learning,4\n");
    assert!(docrec.fails(1, &["import-ratings", piece]).contains("no document is called"));
}

#[test]
fn a_row_number_does_not_rate_the_paper_that_has_it_as_id() {
    let docrec = numbered_papers();
    let table = "id,title,rating\n2,Moss on stone walls,1\n2,Bird song,1\n1,Moss on stone,5\n";
    let complaint = docrec.fails(1, &["import-ratings", docrec.write("list.csv", table)]);
    assert_eq!(complaint.matches("the row has another title").count(), 2, "{complaint}");
    assert_eq!(docrec.ids(&["export-ratings"]), ["1"]);
}

#[test]
fn a_row_number_does_not_replace_a_like_titled_paper_by_other_authors() {
    let docrec = numbered_papers();
    let table =
        docrec.write("b.csv", "id,title,authors\n2,Deep learning for protein design,Jo Ng\n");
    assert!(docrec.fails(1, &["import", table]).contains("belongs to another paper"));
    assert_eq!(docrec.json(&["show", "2"])["title"], "Deep learning for protein folding");
}
