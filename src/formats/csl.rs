//! CSL-JSON, as Zotero and pandoc read and write it.

use serde_json::{Value, json};

use super::tags::note_identifiers;
use super::{JsonShape, fields, kinds, names};
use crate::Record;
use crate::identity::Name;

pub const SHAPE: JsonShape = JsonShape {
    envelopes: &["/items", "/references"],
    recognises,
    record: |item| Ok(record(item)),
};

fn recognises(item: &Value) -> bool {
    let has = |keys: &[&str]| keys.iter().any(|key| item.get(key).is_some());
    let typed = item["type"].as_str().is_some_and(|kind| {
        kind.starts_with("article")
            || kind == "document"
            || kinds::named(|k| std::slice::from_ref(&k.csl), kind).is_some()
    });
    has(&["container-title", "citation-key"])
        || item["issued"].is_object()
        || item["author"][0].get("family").is_some()
        || (typed && !has(&["authors", "date", "year", "venue", "journal", "doi", "keywords"]))
}

fn record(mut item: Value) -> Record {
    let mut custom = take(&mut item, "custom");
    let authors = match take(&mut custom, "authors") {
        Value::Array(names) => names.into_iter().map(fields::text).collect(),
        _ => authors(take(&mut item, "author")),
    };
    let keywords = match take(&mut custom, "keywords") {
        Value::Null => take(&mut item, "keyword"),
        exact => exact,
    };
    let categories = fields::list(take(&mut item, "categories"), names::keywords);
    let date = date(take(&mut item, "issued"));
    let mut text = |keys: &[&str]| {
        let mut texts = keys.iter().map(|key| fields::text(take(&mut item, key)));
        texts.find(|text| !text.is_empty()).unwrap_or_default()
    };
    let mut record = Record {
        id: fields::text(take(&mut custom, "id")),
        title: text(&["title"]),
        summary: text(&["abstract"]),
        authors,
        date,
        venue: text(&["container-title", "event-title", "container-title-short"]),
        volume: text(&["volume"]),
        issue: text(&["issue"]),
        pages: text(&["page"]),
        doi: text(&["DOI"]),
        arxiv: fields::text(take(&mut custom, "arxiv")),
        pmid: text(&["PMID"]),
        url: text(&["URL"]),
        keywords: fields::list(keywords, names::keywords),
        categories,
        key: text(&["citation-key"]),
        kind: Some(text(&["type"])).filter(|kind| kind != "document").unwrap_or_default(),
        edition: text(&["edition"]),
        withdrawn: take(&mut custom, "withdrawn") == true,
        ..Record::default()
    };
    fields::set_attributes(&mut record, take(&mut custom, "attributes"));
    // An item's id is its citation key, unless it is an address or a row number.
    let id = text(&["id"]);
    if record.key.is_empty() && !id.contains('/') && id.parse::<u64>().is_err() {
        record.key.clone_from(&id);
    }
    if record.title.is_empty() && record.id.is_empty() && !record.kind.starts_with("article") {
        record.title.clone_from(&record.venue);
    }
    for note in [id, text(&["number"]), text(&["note"])] {
        note_identifiers(&mut record, &note);
    }
    record
}

fn take(object: &mut Value, key: &str) -> Value {
    object.get_mut(key).map(Value::take).unwrap_or_default()
}

fn authors(list: Value) -> Vec<String> {
    let Value::Array(people) = list else { return fields::list(list, names::authors) };
    let name = |person: Value| {
        let words = |keys: &[&str]| {
            let words: Vec<_> =
                keys.iter().filter_map(|key| Some(person[key].as_str()?.trim())).collect();
            words.join(" ")
        };
        let family = words(&["dropping-particle", "non-dropping-particle", "family"]);
        let mut parts = vec![family, words(&["suffix"]), words(&["given"])];
        parts.retain(|part| !part.is_empty());
        match person["literal"].as_str() {
            Some(literal) => literal.to_owned(),
            None if parts.is_empty() => fields::text(person),
            None => parts.join(", "),
        }
    };
    people.into_iter().map(name).collect()
}

fn date(mut issued: Value) -> String {
    if let Some(parts) = issued["date-parts"][0].as_array() {
        return parts.iter().cloned().map(fields::text).collect::<Vec<_>>().join("-");
    }
    let spelled = [take(&mut issued, "raw"), take(&mut issued, "literal"), issued];
    spelled.into_iter().map(fields::text).find(|text| !text.is_empty()).unwrap_or_default()
}

/// The item for a record. `custom` holds what CSL has no variable for, or would spell another way.
pub fn item(r: &Record, key: &str) -> Value {
    let people: Value = r.authors.iter().map(|name| person(name)).collect();
    let keyword = r.keywords.join(", ");
    let parts: Vec<_> = r.date.split('-').filter_map(|part| part.parse::<u16>().ok()).collect();
    let kind = [&r.kind, kinds::of(r).csl, "document"].into_iter().find(|kind| !kind.is_empty());
    let custom = json!({
        "id": r.id, "arxiv": r.arxiv, "attributes": r.attributes,
        "withdrawn": r.withdrawn.then_some(true),
        "authors": (authors(people.clone()) != r.authors).then_some(&r.authors),
        "keywords": (fields::list(keyword.clone().into(), names::keywords) != r.keywords).then_some(&r.keywords),
    });
    without_empty(json!({
        "id": key, "citation-key": key, "type": kind, "title": r.title, "abstract": r.summary,
        "author": people, "issued": (!parts.is_empty()).then(|| json!({ "date-parts": [parts] })),
        "container-title": r.venue, "volume": r.volume, "issue": r.issue, "page": r.pages,
        "edition": r.edition, "DOI": r.doi, "PMID": r.pmid, "URL": r.url, "keyword": keyword,
        "categories": r.categories, "custom": without_empty(custom),
    }))
}

fn person(text: &str) -> Value {
    let name = Name::parse(text);
    match name.given() {
        "" => json!({ "literal": text }),
        given => json!({ "family": name.family(), "given": given }),
    }
}

fn without_empty(mut object: Value) -> Value {
    let empty = [Value::Null, json!(""), json!([]), json!({})];
    if let Some(object) = object.as_object_mut() {
        object.retain(|_, value| !empty.contains(value));
    }
    object
}
