//! RSS 1, RSS 2 and Atom, with the Dublin Core and PRISM fields that journals add.

use std::io::BufRead;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::element::Element;
use super::{Output, TextFormat, arxiv, clean, fields, limits, names, xml};
use crate::identity::find_identifiers;
use crate::{Record, Result};

pub const FORMAT: TextFormat = TextFormat {
    recognises: |head| match xml::root(head).as_str() {
        "RDF" => head.contains("purl.org/rss/") || head.contains("<channel"),
        root => ROOTS.contains(&root),
    },
    read,
};

/// The names of a feed's outermost element.
pub(crate) const ROOTS: [&str; 3] = ["rss", "feed", "RDF"];

/// Where an entry keeps its abstract, the likeliest first. `content` can be the whole text.
const SUMMARIES: [&str; 5] =
    ["summary", "dc:description", "description", "content:encoded", "content"];
const DATES: &str =
    "published dc:date pubDate prism:publicationDate prism:coverDate updated a10:updated";

fn read(text: &mut (dyn BufRead + Send), out: &mut Output) -> Result<()> {
    let mut journal = String::new();
    xml::read(text, &["item", "entry", "publicationName"], out, |element| {
        if element.name() == "publicationName" {
            journal =
                Some(element.text()).filter(|n| n.len() <= limits::SHARED).unwrap_or_default();
            Ok(None)
        } else if element.text_at("id").contains("arxiv.org/api/errors") {
            Err(format!("the reply is arXiv's error: {}", element.text_at("summary")))
        } else {
            Ok(Some(record(element, &journal)))
        }
    })
}

fn record(entry: &Element, journal: &str) -> Record {
    let term = |category: &Element| match category.attribute("term") {
        "" => category.text(),
        term => term.to_owned(),
    };
    let venue = entry.text_at("prism:publicationName");
    let mut record = Record {
        title: entry.text_at("title dc:title"),
        authors: authors(entry),
        date: entry.text_at(DATES),
        venue: if venue.is_empty() { journal.to_owned() } else { venue },
        volume: entry.text_at("prism:volume"),
        issue: entry.text_at("prism:number"),
        pages: entry.text_at("prism:startingPage"),
        url: link(entry).unwrap_or_default(),
        keywords: entry.all("category").chain(entry.all("dc:subject")).map(term).collect(),
        ..Record::default()
    };
    fields::add_last_page(&mut record, &entry.text_at("prism:endingPage"));
    // Only the entry's own names count: its text may cite other papers.
    let own_names =
        entry.joined(&["prism:doi", "dc:identifier", "id", "guid"], " ") + " " + &record.url;
    find_identifiers(&mut record, &own_names);
    let texts = SUMMARIES.iter().flat_map(|path| entry.texts(path)).collect_vec();
    if record.arxiv.is_empty() {
        record.summary =
            texts.iter().find_map(|text| summary(text, &record.title)).unwrap_or_default();
    } else {
        record.summary = texts.into_iter().next().unwrap_or_default();
        arxiv::amend(&mut record, entry);
    }
    if record.date.is_empty() || record.authors.is_empty() {
        read_citation(&mut record, &entry.text_at("description"));
    }
    record
}

/// The entry's page, if it is on the web.
fn link(entry: &Element) -> Option<String> {
    let pages = entry.all("link").filter(|link| matches!(link.attribute("rel"), "" | "alternate"));
    let links = pages.flat_map(|link| [link.attribute("href").to_owned(), link.text()]);
    let mut candidates = links.chain(entry.texts("guid")).chain(entry.texts("id"));
    candidates.find(|url| url.starts_with("http://") || url.starts_with("https://"))
}

fn authors(entry: &Element) -> Vec<String> {
    let paths = ["author/name", "dc:creator", "author", "authors"];
    let mut lists = paths.iter().map(|path| entry.texts(path).collect_vec());
    let list = lists.find(|list| !list.is_empty()).unwrap_or_default();
    // RSS 2 writes `address@host (Name)`.
    let name = |text: &str| match text.split_once('@') {
        Some((_, rest)) => rest.split(['(', ')']).nth(1).unwrap_or_default().to_owned(),
        None => text.to_owned(),
    };
    match &list[..] {
        [line] if !entry.text_at("id").contains("arxiv.org") => names::authors(&name(line)),
        _ => list.iter().map(|text| name(text)).collect(),
    }
}

/// The abstract in an entry's text. Many journals give a citation, a teaser or the title instead.
fn summary(text: &str, title: &str) -> Option<String> {
    static HEADING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"<(?:p|h[1-6]|b|strong)>\s*abstract:?\s*</[a-z0-9]+>"));
    static CITATION: LazyLock<Regex> = LazyLock::new(|| {
        let place = r"ahead of print|earlyview|early view|volume \d+, issue \d+|published online:";
        pattern(&format!(r"^(?:publication date:|[ -~]{{0,150}}?, (?:{place}))"))
    });
    // PubMed's feeds end with the identifiers.
    let text = HEADING.find(text).map_or(text, |heading| &text[heading.end()..]);
    let mut text = text.split("<p style=\"color: lightgray\">PMID:").next()?.to_owned();
    let mut title = title.to_owned();
    clean::prose(&mut text);
    clean::prose(&mut title);
    let is_short = text.split(' ').count() < 60;
    let is_citation =
        CITATION.is_match(&text) && (is_short || text.starts_with("Publication date:"));
    (!text.is_empty() && text != title && text != "No abstract" && !is_citation).then_some(text)
}

/// ScienceDirect gives the date, the journal and the authors only as labelled paragraphs.
fn read_citation(record: &mut Record, text: &str) {
    let labelled = |label| Some(text.split_once(label)?.1.split('<').next()?.trim());
    let Some(date) = labelled("Publication date:") else { return };
    record.absorb(Record {
        date: date.to_owned(),
        venue: labelled("Source:</b>")
            .and_then(|s| s.split(", Volume").next())
            .unwrap_or_default()
            .into(),
        authors: labelled("Author(s):").map(names::authors).unwrap_or_default(),
        ..Record::default()
    });
}

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i-u){source}")).expect("the pattern is valid")
}
