//! What people type. The first byte chooses the parser, and a line end parts two texts.
#![no_main]

#[path = "../../src/web/math.rs"]
mod math;

use std::sync::LazyLock;

use docrec::formats::{self, Scale, write_row};
use docrec::identity::{Identifier, Name, find_identifiers, is_notice, same_authors};
use docrec::sources::Source;
use docrec::text::{Analyzer, Query};
use docrec::{Attribute, Record, Score, Since};

static ANALYZER: LazyLock<Analyzer> = LazyLock::new(|| Analyzer::new(String::new()));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [parser, text @ ..] = input else { return };
    let text = &*String::from_utf8_lossy(text);
    let (first, second) = text.split_once('\n').unwrap_or((text, text));
    match parser {
        b'a' => scan(&ANALYZER, text),
        b'd' => dates(text),
        b'i' => {
            Identifier::parse(text);
            find_identifiers(&mut Record::default(), text);
            is_notice(text);
        }
        b'm' => assert!(!math::typeset(text).0.contains("<script")),
        b'n' => {
            Name::parse(text).key();
            same_authors(&[first.into()], &[second.into()]);
            docrec_fuzz::import(&table(["title", "authors"], ["A title", text]));
        }
        b'o' => drop((text.parse::<Scale>(), text.parse::<Score>(), text.parse::<Attribute>())),
        b'q' => drop(Query::parse(text)),
        b's' => {
            if let Ok(source) = text.parse::<Source>() {
                assert_eq!(source.to_string().parse().ok(), Some(source));
            }
        }
        b't' => scan(&Analyzer::new(second.into()), first),
        _ => {}
    }
});

fn scan(analyzer: &Analyzer, text: &str) {
    analyzer.scan(text, |token| assert!(text.get(token.span).is_some()));
}

fn dates(text: &str) {
    let _ = text.parse::<Since>();
    let table = table(["id", "title", "date", "overall"], ["a", "A title", text, "5"]);
    let _ = formats::read_ratings("input", &table[..], None, &mut |_| Ok(()));
    docrec_fuzz::import(&table);
}

fn table<const N: usize>(header: [&str; N], row: [&str; N]) -> Vec<u8> {
    let mut table = Vec::new();
    write_row(&mut table, header).and_then(|()| write_row(&mut table, row)).unwrap();
    table
}
