//! What must hold for any input, besides that nothing panics, hangs or fills the memory.

use docrec::Record;
use docrec::formats::{self, ExportFormat, Writer};
use docrec::identity::{bond, match_keys};

/// Imports `input`. Its records must be free of control characters, bear comparison with each
/// other, and stay one record when they are exported and imported again.
pub fn import(input: &[u8]) {
    let records = records(input);
    for (record, next) in records.iter().zip(records.iter().cycle().skip(1)).take(3) {
        match_keys(record);
        bond(record, std::slice::from_ref(next));
    }
    if let Some(record) = records.last() {
        use ExportFormat::*;
        let format = [Bibtex, Ris, CslJson, Csv, Jsonl][input.len() % 5];
        let mut exported = Vec::new();
        let mut writer = Writer::new(format, &mut exported);
        writer.write(record).and_then(|()| writer.finish()).unwrap();
        let count = self::records(&exported).len();
        assert!(count <= 1, "{count} records in {}", String::from_utf8_lossy(&exported));
    }
}

fn records(input: &[u8]) -> Vec<Record> {
    let mut records = Vec::new();
    let _ = formats::read("input", input, &mut |entry| {
        match entry {
            Ok(record) => records.push(record),
            Err(rejection) => assert_printable(&rejection.to_string()),
        }
        Ok(())
    });
    for r in &records {
        let texts = [&r.id, &r.title, &r.summary, &r.venue, &r.doi, &r.url, &r.key, &r.file];
        let lists = r.authors.iter().chain(&r.keywords).chain(r.attributes.values().flatten());
        texts.into_iter().chain(lists).for_each(|text| assert_printable(text));
    }
    records
}

/// Panics if `text` could steer a terminal.
pub fn assert_printable(text: &str) {
    assert!(!text.contains(char::is_control), "{text:?}");
}
