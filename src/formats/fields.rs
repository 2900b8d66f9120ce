//! The names under which tables and plain JSON objects hold the fields of a record.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{limits, names, table};
use crate::Record;

/// A place in a record.
#[derive(Clone, Copy)]
pub enum Field {
    Text(fn(&mut Record) -> &mut String),
    /// A list, and how to split one that comes as a single text.
    List(fn(&mut Record) -> &mut Vec<String>, fn(&str) -> Vec<String>),
    Other(fn(&mut Record, Value)),
}

/// Each field's names, the best first. The two-letter ones are Web of Science's.
const NAMES: &[(&str, Field)] = &[
    (TITLES, Field::Text(|r| &mut r.title)),
    ("id document", Field::Text(|r| &mut r.id)),
    ("abstract abstractnote summary ab description", Field::Text(|r| &mut r.summary)),
    (
        "authorfullnames authors author authornames creators creator af au groupauthors",
        Field::List(|r| &mut r.authors, names::authors),
    ),
    (
        "date year publicationyear pubyear yearpublished py publicationdate published",
        Field::Text(|r| &mut r.date),
    ),
    (
        "venue journal publicationtitle sourcetitle journalbook journaltitle journalname \
         booktitle publication conference so",
        Field::Text(|r| &mut r.venue),
    ),
    ("volume vol vl journalvolume", Field::Text(|r| &mut r.volume)),
    ("issue is journalissue", Field::Text(|r| &mut r.issue)),
    ("pages pagestart startpage firstpage bp", Field::Text(|r| &mut r.pages)),
    ("pageend endpage lastpage ep", Field::Other(|r, last| add_last_page(r, &text(last)))),
    ("artno articlenumber ar", Field::Text(|r| &mut r.pages)),
    ("doi itemdoi di doilink", Field::Text(|r| &mut r.doi)),
    ("arxiv arxivid", Field::Text(|r| &mut r.arxiv)),
    ("pmid pubmedid pm", Field::Other(set_pmid)),
    ("url link", Field::Text(|r| &mut r.url)),
    (
        "keywords keyword tags authorkeywords manualtags automatictags indexkeywords \
         keywordsplus meshterms de",
        Field::List(|r| &mut r.keywords, names::keywords),
    ),
    ("categories category", Field::List(|r| &mut r.categories, names::keywords)),
    ("attributes", Field::Other(set_attributes)),
    ("citationkey citekey bibtexkey key", Field::Text(|r| &mut r.key)),
    ("kind", Field::Text(|r| &mut r.kind)),
    ("edition", Field::Text(|r| &mut r.edition)),
    ("file", Field::Text(|r| &mut r.file)),
    ("withdrawn", Field::Other(|r, flag| r.withdrawn = table::flag(&text(flag)) == Some(true))),
];

/// The names of a title.
pub const TITLES: &str = "title articletitle documenttitle papertitle itemtitle primarytitle ti";

/// The field that a [`table::label`] names, and its rank. Fields are filled in the order of rank.
pub fn named(label: &str) -> Option<(usize, Field)> {
    static FIELDS: LazyLock<FxHashMap<&str, (usize, Field)>> = LazyLock::new(|| {
        let all =
            NAMES.iter().flat_map(|(names, field)| names.split(' ').map(move |n| (n, *field)));
        all.enumerate().map(|(rank, (name, field))| (name, (rank, field))).collect()
    });
    FIELDS.get(label).copied()
}

impl Field {
    /// Fills the field if it is empty. Keywords add up, but the first list of authors stands.
    pub fn fill(self, record: &mut Record, value: Value) {
        match self {
            Self::Text(place) if place(record).is_empty() => *place(record) = text(value),
            Self::Text(_) => {}
            Self::List(place, split) => {
                let values = list(value, split);
                if !std::ptr::eq(place(record), &record.authors) || record.authors.is_empty() {
                    place(record).extend(values);
                }
            }
            Self::Other(set) => set(record, value),
        }
    }
}

/// A JSON value as text. A list gives its first value, and an object its `name`.
pub fn text(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        Value::Array(values) => values.into_iter().next().map(text).unwrap_or_default(),
        Value::Object(mut object) => object.remove("name").map(text).unwrap_or_default(),
    }
}

/// The values of a JSON list, of a text that holds one, or of a text that `split` parts.
pub fn list(value: Value, split: fn(&str) -> Vec<String>) -> Vec<String> {
    match value {
        Value::Array(values) => values.into_iter().map(text).collect(),
        value => match text(value) {
            text if text.is_empty() => Vec::new(),
            // Left whole, for the cleaning step to refuse.
            text if text.len() > limits::FIELD => vec![text],
            text => (serde_json::from_str(&text).ok())
                .or_else(|| python_list(&text))
                .unwrap_or_else(|| split(&text)),
        },
    }
}

/// The values of `['a', "b's"]`, which is how pandas saves a list.
fn python_list(text: &str) -> Option<Vec<String>> {
    const QUOTES: [char; 2] = ['\'', '"'];
    let inner =
        text.strip_prefix('[')?.strip_prefix(QUOTES)?.strip_suffix(']')?.strip_suffix(QUOTES)?;
    let values = inner.split("', ").flat_map(|part| part.split("\", "));
    Some(values.map(|value| value.trim_start_matches(QUOTES).to_owned()).collect())
}

/// A spreadsheet takes a PubMed id for a number, and may save it as `123456.0` or `123,456`.
fn set_pmid(record: &mut Record, value: Value) {
    if record.pmid.is_empty() {
        let text = text(value);
        let digits = text
            .strip_suffix(".0")
            .unwrap_or(&text)
            .replace([',', '.', ' ', '\u{a0}', '\u{202f}'], "");
        record.pmid = if digits.parse::<u64>().is_ok() { digits } else { text };
    }
}

/// Makes the record's first page a range.
pub fn add_last_page(record: &mut Record, last: &str) {
    let first = &record.pages;
    if !first.is_empty() && !last.is_empty() && first != last && !first.contains(['-', '–']) {
        record.pages = format!("{first}-{last}");
    }
}

/// Sets the attributes from a JSON object, or from a text that holds one.
pub fn set_attributes(record: &mut Record, value: Value) {
    let object = match value {
        Value::Object(object) => object,
        value => serde_json::from_str(&text(value)).unwrap_or_default(),
    };
    let values = |(name, value)| (name, list(value, |text| vec![text.to_owned()]));
    record.attributes = object.into_iter().map(values).collect();
}
