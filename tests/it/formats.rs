//! Bibliographies as programs and people write them.

use std::fs;
use std::io::{Cursor, Read, Write};

use docrec::{Error, Record, formats};
use serde_json::{Value, json};

/// The records of an input, and its rejections as they are printed.
pub fn read(input: impl Read + Send) -> docrec::Result<(Vec<Record>, Vec<String>)> {
    let (mut records, mut rejections) = (Vec::new(), Vec::new());
    formats::read("in", input, &mut |entry| {
        match entry {
            Ok(record) => records.push(record),
            Err(rejection) => rejections.push(rejection.to_string()),
        }
        Ok(())
    })?;
    Ok((records, rejections))
}

/// The records of a text in which none is bad.
pub fn records(text: &str) -> Vec<Record> {
    let (records, rejections) = read(text.as_bytes()).unwrap();
    assert_eq!(rejections, [""; 0], "{text}");
    records
}

fn assert_reads(text: &str, expected: Value) {
    assert_eq!(json!(records(text)), expected);
}

pub fn assert_outcome(input: impl AsRef<[u8]>, titles: &[&str], rejections: &[&str]) {
    let (records, rejected) = read(input.as_ref()).unwrap();
    assert_eq!(records.iter().map(|record| &record.title).collect::<Vec<_>>(), titles);
    assert_eq!(rejected, rejections);
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A workbook of one sheet. Each row comes with its number.
pub fn workbook(rows: &[(u32, &[&str])]) -> Vec<u8> {
    let mut sheet = String::new();
    for (number, cells) in rows {
        sheet += &format!("<row r=\"{number}\">");
        for (column, text) in ('B'..).zip(*cells) {
            sheet += &match text.parse::<f64>() {
                Ok(_) => format!("<c r=\"{column}{number}\"><v>{text}</v></c>"),
                _ => {
                    format!("<c r=\"{column}{number}\" t=\"inlineStr\"><is><t>{text}</t></is></c>")
                }
            };
        }
        sheet += "</row>";
    }
    let link = |kind, target| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(
            r#"<Relationships><Relationship Id="a" Type="{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/s.xml")),
        (
            "xl/workbook.xml",
            r#"<workbook><sheets><sheet name="S" r:id="a"/></sheets></workbook>"#.into(),
        ),
        ("xl/worksheets/s.xml", format!("<worksheet><sheetData>{sheet}</sheetData></worksheet>")),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn bibtex_fields_become_plain_text() {
    let text = r#"Sent by someone@example.org
        @string{phys = "Journal of " # {Physics}}
        % @article{old, title = {Commented out}}
        @Article( key:1 ,
          Title = "The {"}best{"} {Bose}--{Einstein} gas", journal = Phys # " B",
          author = {Garc{\'\i}a, Ana AND {Food and Drug Administration} and others}
          year = 2020, month = {Sep--Oct}, pages = {1--9}, % a remark
          keywords = {cold atoms, {gases, ideal}}, url = {https://example.org/~a\_b},
          eprint = {2001.00001v2}, note = {Replies to the paper at doi:10.1000/other})"#;
    assert_reads(
        text,
        json!([{
            "key": "key:1", "kind": "article-journal", "title": "The \"best\" Bose–Einstein gas",
            "venue": "Journal of Physics B", "authors": ["García, Ana", "Food and Drug Administration"],
            "date": "2020-09", "pages": "1-9", "keywords": ["cold atoms", "gases, ideal"],
            "url": "https://example.org/~a_b", "arxiv": "2001.00001",
        }]),
    );
}

#[test]
fn a_bad_bibtex_entry_costs_no_other() {
    let text = "@misc{title = {No key}, year = {in press}} @misc{a, title = unknown}\n\
        @misc{open, title = {Never {closed},\n year = 2020}\n\
        @comment{@misc{b, title = {Hidden}}}\n@misc{untitled, year = 2020}\n\
        @proceedings{a, year = {2020}}, booktitle = {Stands in}}";
    let rejections = [
        "in:2: (open) a brace or quotation mark is not closed",
        "in:5: (untitled) the record has no title: give it one",
    ];
    assert_outcome(text, &["No key", "unknown", "Stands in"], &rejections);
}

#[test]
fn ris_records_are_whole() {
    let text = "Provider: a database\n\n1.\nTY  - JOUR\nT1  - A wrapped\n  title\n\nA1  - WHO,\n\
        AB  - Trials in the\nUS - AND ELSEWHERE\nKW  - one\ntwo\nVL  - \nSP  - 3\nEP  - 7\n\
        PY  - 2018\nDA  - SEP 22\nDB  - Scopus\nC2  - 123\nER  -\n2.\nTY  - BOOK\nBT  - No end";
    assert_reads(
        text,
        json!([
            {
                "title": "A wrapped title", "authors": ["WHO"], "abstract": "Trials in the US - AND ELSEWHERE",
                "keywords": ["one", "two"], "pages": "3-7", "date": "2018-09-22", "pmid": "123",
                "kind": "article-journal",
            },
            { "title": "No end", "venue": "No end", "kind": "book" },
        ]),
    );
}

#[test]
fn medline_records_start_at_either_id() {
    let text = "PMC - PMC1\nPMID- 11\nTI  - First\n      part.\nFAU - Curie, Marie\nAU  - Curie M\n\
        CN  - Radium Group\nDP  - 1898 Jul 18\nAID - S1 [pii]\nAID - 10.1000/A [doi]\n\
        MH  - *Radium/analysis\n\nPMC - PMC2\nTI  - Second\nAU  - Bohr N\nPT  - Retracted Publication\n";
    assert_reads(
        text,
        json!([
            {
                "pmid": "11", "title": "First part.", "authors": ["Curie, Marie", "Radium Group"],
                "date": "1898-07-18", "doi": "10.1000/a", "keywords": ["Radium"], "kind": "article-journal",
            },
            { "title": "Second", "authors": ["Bohr, N"], "kind": "article-journal", "withdrawn": true },
        ]),
    );
}

#[test]
fn a_csl_id_is_a_citation_key() {
    let item = json!({
        "id": "waals1873", "type": "thesis", "title": "On <i>gases</i>", "volume": 2,
        "author": [{ "family": "Waals", "non-dropping-particle": "van der", "given": "J." }],
        "issued": { "date-parts": [["1873", 6]] }, "note": "PMID: 5",
    });
    assert_reads(
        &format!("{item:#}"),
        json!([{
            "key": "waals1873", "kind": "thesis", "title": "On gases", "volume": "2",
            "authors": ["van der Waals, J."], "date": "1873-06", "pmid": "5",
        }]),
    );
}

#[test]
fn json_takes_numbers_and_nulls_and_reports_bad_lines() {
    let loose =
        r#"{"id": 7, "Title": "T", "abstract": null, "year": 2020.0, "authors": "Bohr; Born"}"#;
    assert_reads(
        loose,
        json!([{ "id": "7", "title": "T", "date": "2020", "authors": ["Bohr", "Born"] }]),
    );
    let lines = "{\"title\": \"cut\n{\"title\": \"A\"}\n\n{\"venue\": \"V\"}\n{\"title\": \"B\"}";
    let rejections = [
        "in:1: not valid JSON: EOF while parsing a string",
        "in:4: the record has no id and no title: give it one",
    ];
    assert_outcome(lines, &["A", "B"], &rejections);
    let array = "[{\"title\": \"A}\"},\n{\"title\": oops},\n{\"title\": \"B\"}]";
    assert_outcome(array, &["A}", "B"], &["in:2: not valid JSON: expected value"]);
}

#[test]
fn tables_are_read_by_the_names_of_their_columns() {
    let home_made = "My papers\n\nYear;TITLE;Journal;Tags\n2020;\"A; b\nc\";J;x, y\n;;;\n";
    assert_reads(
        home_made,
        json!([{ "title": "A; b c", "date": "2020", "venue": "J", "keywords": ["x", "y"] }]),
    );
    let web_of_science = "PT\tAU\tTI\tID\tBP\tEP\nJ\tBohr, N\t\"Light\" and life\tATOMS\t1\t4\n";
    assert_reads(
        web_of_science,
        json!([
            { "title": "\"Light\" and life", "authors": ["Bohr, N"], "keywords": ["ATOMS"], "pages": "1-4" },
        ]),
    );
    let resaved = "PMID,Title\n1230.0,A\n\"4,560\",B\n";
    assert_reads(
        resaved,
        json!([{ "pmid": "1230", "title": "A" }, { "pmid": "4560", "title": "B" }]),
    );
    let zotero = "Key,Item Type,Publication Title,Title\nABCD1234,book,Venue,Work\n";
    assert_reads(zotero, json!([{ "title": "Work", "venue": "Venue" }]));
    let sheet = workbook(&[
        (1, &["List"]),
        (3, &["Title", "Year"]),
        (4, &["A, \"b\""]),
        (6, &["", "1999"]),
    ]);
    assert_outcome(sheet, &["A, \"b\""], &["in:6: the record has no title: give it one"]);
}

#[test]
fn an_unclosed_quote_costs_one_row() {
    let text = "year,title,venue\n2020,\"Open\n2021,\"B\",J\n2022,C,J\n";
    assert_outcome(text, &["B", "C"], &["in:2: (2020) a quotation mark is not closed"]);
}

#[test]
fn encodings_line_ends_and_gzip_make_no_difference() {
    let text = "TY  - JOUR\nTI  - Études sur la théorie\nER  - \n";
    let utf16: Vec<_> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin: Vec<_> = text.chars().map(|c| c as u8).collect();
    let [windows, mac] =
        ["\r\n", "\r"].map(|end| format!("\u{feff}{}", text.replace('\n', end)).into_bytes());
    for bytes in [gzip(&utf16), utf16, latin, windows, mac] {
        assert_outcome(bytes, &["Études sur la théorie"], &[]);
    }
}

#[test]
fn a_file_that_is_no_bibliography_says_what_is_read() {
    for text in [
        &b"Dear all,\nTitle\nsee below"[..],
        b"{\"name\": \"package\"}",
        b"\x89PNG\0\0",
        b"a,b\n1,2",
    ] {
        let message = read(text).unwrap_err().to_string();
        assert!(
            message.starts_with("in: no bibliography found. docrec reads BibTeX, RIS"),
            "{message}"
        );
    }
}

#[test]
fn a_folder_passes_over_other_files_and_reports_broken_ones() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("inner")).unwrap();
    fs::write(folder.path().join("notes.txt"), "Buy milk").unwrap();
    let nothing = formats::read_path(folder.path(), &mut |_| Ok(()));
    assert!(matches!(nothing, Err(Error::NoBibliography { .. })));

    fs::write(folder.path().join("cut.gz"), &gzip(b"@misc{a, title={Lost}}")[..15]).unwrap();
    fs::write(folder.path().join("inner/refs"), "@misc{a, title={Found}}").unwrap();
    let mut entries = Vec::new();
    formats::read_path(folder.path(), &mut |entry| {
        entries.push(entry);
        Ok(())
    })
    .unwrap();
    let [Err(broken), Ok(found)] = &entries[..] else { panic!("{entries:?}") };
    assert!(broken.file.ends_with("cut.gz"));
    assert_eq!(found.title, "Found");
}

#[test]
fn an_escaped_brace_is_text_unless_it_plainly_ends_the_value() {
    let text = r#"@misc{a, title = {Sets \} and, more}, year = 2020}
        @misc{b, title = "A \} b"}
        @misc{c, title = {Smile :-\}}, year = 2020}
        @misc{d, file = {C:\papers\}, title = {\{Pairs\}}}
        @misc{e, title = {Last}, file = {C:\papers\}}"#;
    assert_outcome(text, &["Sets } and, more", "A } b", "Smile :-}", "{Pairs}", "Last"], &[]);
}

#[test]
fn a_pdf_is_found_by_its_path_with_or_without_escapes_and_a_description() {
    let scratch = tempfile::tempdir().unwrap();
    // Every whole path on Windows has a colon and backslashes.
    let pdf = scratch.path().join(if cfg!(windows) { "a b.pdf" } else { r"C:\a b.pdf" });
    fs::write(&pdf, "%PDF").unwrap();
    let plain = pdf.to_str().unwrap();
    let escaped = plain.replace('\\', r"\\").replace(':', r"\:");
    for field in [plain, &escaped, &format!("gone.pdf;Full Text:{escaped}:application/pdf")] {
        let entry = format!("@misc{{a, title = {{Moss}}, file = {{{field}}}}}");
        assert_eq!(records(&entry)[0].file, plain, "{field}");
    }
}

#[test]
fn a_comma_that_pushes_empty_cells_off_the_row_is_reported() {
    let text = "title,year,doi\nMoss, lichen and stone,2020,\nFerns,2021,,\n\"A, b\",2022,,\n";
    let rejection = "in:2: (Moss) the row has more cells than the header: put quotes around text with a separator";
    assert_outcome(text, &["Ferns", "A, b"], &[rejection]);
}

#[test]
fn a_tag_after_the_last_ris_record_is_no_record() {
    let text =
        "TY  - JOUR\nTI  - A\nER  -\nNL  - J\n\nTY  - JOUR\nTT  - B\nER  -\nNL  - J\nLink: x";
    assert_outcome(text, &["A", "B"], &[]);
}

#[test]
fn an_abstract_that_is_repeated_is_read_once() {
    let text = "TY  - JOUR\nTI  - A\nAB  - One.\nAB  - One.\nAB  - Two.\nER  -";
    assert_eq!(records(text)[0].summary, "One. Two.");
}

#[test]
fn medline_records_of_eric_have_no_pubmed_id() {
    let text = "OWN - ERIC\nTI  - First\nAID - http://dx.doi.org/10.1000/a\nAB  - Text.\n\
        ISSN - ISSN-0000-0000\n\nOWN - ERIC\nTI  - Second\n";
    assert_reads(
        text,
        json!([
            { "title": "First", "abstract": "Text.", "doi": "10.1000/a", "kind": "article-journal" },
            { "title": "Second", "kind": "article-journal" },
        ]),
    );
}

#[test]
fn a_placeholder_is_no_value_in_any_format() {
    for text in [
        "TY  - GEN\nTI  - A\nAU  - NA\nAB  - NA\nT2  - NA\nVL  - N/A\nKW  - NA\nER  -",
        "@misc{title = {A}, author = {[Anonymous]}, abstract = {[No abstract available]}}",
        "title,abstract,journal\nA,NA,NA",
    ] {
        assert_reads(text, json!([{ "title": "A" }]));
    }
}

#[test]
fn a_note_that_points_to_another_work_gives_no_identifier() {
    let pmid = |note| records(&format!("@misc{{title = {{A}}, note = {{{note}}}}}")).remove(0).pmid;
    assert_eq!(["Comment on PMID:12", "See PMID: 12", "PMID: 12"].map(pmid), ["", "", "12"]);
}

#[test]
fn a_list_that_pandas_saved_is_a_list() {
    let text = "title,authors\nA,\"['Bohr, Niels', \"\"Ann O'Neil\"\", 'Li Wei']\"";
    assert_eq!(records(text)[0].authors, ["Bohr, Niels", "Ann O'Neil", "Li Wei"]);
}

#[test]
fn text_pasted_from_a_document_is_read_as_it_was() {
    assert_eq!(records("TY  - JOUR\nTI  - A\nAB  – Text.\nER  -")[0].summary, "Text.");
    assert_outcome("```csv\ntitle,year\nA,2020\n```\n", &["A"], &[]);
}
