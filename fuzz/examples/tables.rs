//! Tables of papers and of ratings. An input that starts with `<` is a workbook's parts, with a
//! zero byte between them, since mutations would not survive an archive's checksums.
#![no_main]

use std::io::{Cursor, Write};

use docrec::formats::{read_pairs, read_ratings};
use docrec_fuzz::{assert_printable, import};
use zip::write::{SimpleFileOptions, ZipWriter};

const PARTS: [&str; 6] = [
    "xl/worksheets/sheet1.xml",
    "xl/sharedStrings.xml",
    "xl/styles.xml",
    "xl/workbook.xml",
    "xl/_rels/workbook.xml.rels",
    "_rels/.rels",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let table = if input.starts_with(b"<") { &workbook(input) } else { input };
    import(table);
    let scale = input.len().is_multiple_of(2).then(|| "0-10".parse().unwrap());
    let _ = read_pairs("input", table);
    let _ = read_ratings("input", table, scale, &mut |row| {
        assert_printable(&row.map_or_else(|rejection| rejection.to_string(), |row| row.document));
        Ok(())
    });
});

fn workbook(parts: &[u8]) -> Vec<u8> {
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in PARTS.into_iter().zip(parts.split(|&byte| byte == 0)) {
        archive.start_file(name, stored).unwrap();
        archive.write_all(part).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
