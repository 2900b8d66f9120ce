use lopdf::{Document, Object, Stream, dictionary};

use crate::formats::{Entry, read, read_path};

const TITLE: &str = "Moss grows faster on the northern side of limestone walls";
const PROSE: &str =
    "We measured the growth of moss on forty walls over the course of three wet years";

/// A PDF whose page has lines of these sizes, and that draws a form which draws itself twice.
fn pdf(info: &[(&str, &str)], xmp: &str, lines: &[(u32, &str)], operators: &str) -> Vec<u8> {
    let mut content = String::from("BT 50 780 Td ");
    for (size, text) in lines {
        content += &format!("/F {size} Tf 0 -{} Td ({text}) Tj ", size + 3);
    }
    let stream = |entries, text: &str| Stream::new(entries, text.into());
    let mut document = Document::with_version("1.5");
    let pages = document.new_object_id();
    let content =
        document.add_object(stream(dictionary! {}, &format!("{content} ET {operators} /X Do")));
    let form = document.add_object(stream(dictionary! {"Subtype" => "Form"}, "/X Do /X Do"));
    let names = dictionary! {"Differences" => vec![1.into(), "unheard-of".into(), "fi".into()]};
    let font = dictionary! {"Type" => "Font", "Subtype" => "Type1", "Encoding" => names};
    let resources =
        dictionary! {"Font" => dictionary! {"F" => font}, "XObject" => dictionary! {"X" => form}};
    let page = document
        .add_object(dictionary! {"Type" => "Page", "Parent" => pages, "Contents" => content});
    let tree = dictionary! {"Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1, "Resources" => resources};
    document.set_object(pages, tree);
    let xmp = document.add_object(stream(dictionary! {}, xmp));
    let root =
        document.add_object(dictionary! {"Type" => "Catalog", "Pages" => pages, "Metadata" => xmp});
    document.trailer.set("Root", root);
    let info = info.iter().map(|&(key, text)| (key, Object::string_literal(text)));
    let info = document.add_object(lopdf::Dictionary::from_iter(info));
    document.trailer.set("Info", info);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

fn entry(bytes: &[u8]) -> Entry {
    let mut found = None;
    read("paper.pdf", bytes, &mut |entry| {
        found = Some(entry);
        Ok(())
    })
    .unwrap();
    found.unwrap()
}

fn article() -> Vec<u8> {
    let lines = [
        (8, "Wall Ecology 12, 2020. doi:10.1000/"),
        (8, "moss.2020.7"),
        (24, "Wall Ecology"),
        (16, "Research Article"),
        (16, "Moss grows faster on the north-"),
        (16, "ern side of limestone walls*"),
        (11, "Ana de Souza1, Karl J. Berg2 and Li"),
        (11, "Wei1"),
        (11, "University of the North"),
        (10, "Abstract"),
        (9, PROSE),
        (9, PROSE),
        (9, "Keywords: moss"),
    ];
    let info = [("Title", "Microsoft Word - final2.doc"), ("Author", "Type Setter")];
    pdf(
        &info,
        "",
        &lines,
        "BT /F 20 Tf 0 1 -1 0 30 200 Tm (arXiv:2001.00007v2 [q-bio.PE] 1 Jan 2020) Tj ET",
    )
}

#[test]
fn the_page_overrules_junk_metadata_and_the_banner() {
    let record = entry(&article()).unwrap();
    assert_eq!(record.title, TITLE);
    assert_eq!(record.authors, ["Ana de Souza", "Karl J. Berg", "Li Wei"]);
    assert_eq!(record.summary, format!("{PROSE} {PROSE}"));
    assert_eq!([record.doi, record.arxiv, record.id], ["10.1000/moss.2020.7", "2001.00007", ""]);
}

#[test]
fn a_file_keeps_its_path() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, article()).unwrap();
    let mut path = String::new();
    read_path(file.path(), &mut |entry| {
        path = entry.unwrap().file;
        Ok(())
    })
    .unwrap();
    assert_eq!(path, file.path().to_str().unwrap());
}

#[test]
fn a_scan_is_described_by_its_metadata() {
    let xmp =
        format!("<m xmlns:p='p' p:doi='10.1000/Scan'><p:title><li>{TITLE}</li></p:title></m>");
    let record = entry(&pdf(&[], &xmp, &[], "")).unwrap();
    assert_eq!([record.title, record.doi], [TITLE, "10.1000/scan"]);
}

#[test]
fn an_identifier_without_a_title_becomes_the_id() {
    let record = entry(&pdf(&[("Title", "doi:10.1000/only")], "", &[(9, PROSE)], "")).unwrap();
    assert_eq!([record.id, record.title], ["10.1000/only", ""]);
}

#[test]
fn ligatures_and_accents_become_letters() {
    let title = r"BT /F 16 Tf 50 700 Td [(A \002eld guide to M\302) 500 (alaga)] TJ ET";
    assert_eq!(entry(&pdf(&[], "", &[], title)).unwrap().title, "A field guide to Málaga");
}

#[test]
fn a_title_in_the_wrong_encoding_yields_to_the_page() {
    let xmp = format!("<title>{}</title>", TITLE.replace("limestone", "limeâ€“stone"));
    assert_eq!(entry(&pdf(&[], &xmp, &[(16, TITLE)], "")).unwrap().title, TITLE);
}

#[test]
fn cited_dois_are_not_the_papers_own() {
    let lines = [(16, TITLE), (9, "As 10.1000/first showed"), (9, "and 10.1000/second denied")];
    assert_eq!(entry(&pdf(&[], "", &lines, "")).unwrap().doi, "");
}

#[test]
fn garbage_is_never_a_title() {
    for junk in [
        "",
        "untitled",
        "Microsoft Word - a b.doc",
        "moss_final draft",
        "Journal of Wall Ecology",
        "ab12 1..9",
    ] {
        let lines = [(20, "Journal of Wall Ecology"), (9, PROSE), (9, PROSE)];
        let rejection = entry(&pdf(&[("Title", junk)], "", &lines, "")).unwrap_err();
        assert!(rejection.problem.contains("gave no title"), "{junk}");
    }
}

#[test]
fn a_file_whose_table_points_past_its_objects_is_still_read() {
    let mut shifted = article();
    let start = memchr::memmem::find(&shifted, b"1 0 obj").unwrap();
    let end = memchr::memmem::rfind(&shifted, b"endobj\n").unwrap();
    let table = memchr::memmem::rfind(&shifted[..end], b"endobj\n").unwrap() + 7;
    // Objects move, and the table stays where the file's end says that it is.
    let first = memchr::memmem::find(&shifted, b"endobj\n").unwrap() + 7;
    shifted[start..table].rotate_left(first - start);
    assert_eq!(entry(&shifted).unwrap().title, TITLE);
}

/// The article with a stream of objects, whose `index` gives each one's number and place.
fn with_objects(index: &str, members: &str) -> Entry {
    let entries = dictionary! {"Type" => "ObjStX", "N" => 2, "First" => index.len() as i64};
    let mut packed = Stream::new(entries, [index, members].concat().into());
    packed.compress().unwrap();
    let (mut document, mut bytes) = (Document::load_mem(&article()).unwrap(), Vec::new());
    document.add_object(packed);
    document.save_to(&mut bytes).unwrap();
    // lopdf would not have saved it under its real type.
    let at = memchr::memmem::find(&bytes, b"ObjStX").unwrap();
    bytes[at + 5] = b'm';
    entry(&bytes)
}

#[test]
fn objects_that_unpack_past_the_limit_are_refused() {
    let problem = with_objects("", &" ".repeat(9 << 20)).unwrap_err().problem;
    assert_eq!(problem, "a stream of the PDF's objects is larger than the limit of 8 MiB");
}

#[test]
fn objects_that_share_their_bytes_count_for_all_of_them() {
    let index = |step: usize| (0..5000).map(move |n| format!("{} {} ", 100 + n, n * step));
    let large = format!("{}[{}]", " ".repeat(5000), "0 ".repeat(500_000));
    for step in [0, 1] {
        let problem = with_objects(&index(step).collect::<String>(), &large).unwrap_err().problem;
        assert_eq!(problem, "the PDF holds over 5000000 values: import its citation instead");
    }
    let apart = with_objects(&index(4).collect::<String>(), &"[0] ".repeat(5000));
    assert_eq!(apart.unwrap().title, TITLE);
}

#[test]
fn a_damaged_file_gives_its_title_or_a_rejection() {
    let whole = article();
    assert!(entry(&whole[..40]).unwrap_err().problem.contains("damaged"));
    for length in (50..whole.len()).step_by(97) {
        assert!(entry(&whole[..length]).ok().is_none_or(|record| record.title == TITLE));
    }
    let nested = pdf(&[("Title", TITLE)], &"<a>".repeat(100_000), &[], &"[".repeat(100_000));
    assert_eq!(entry(&nested).unwrap().title, TITLE);
}
