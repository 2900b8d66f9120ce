//! What the XML formats share: telling them apart, and reading them a record at a time.

use std::io::BufRead;

use quick_xml::events::Event;

use super::element::{Element, local};
use super::elements::Elements;
use super::{Output, input};
use crate::{Record, Result};

/// The name of the first element of a document, without its prefix, or nothing.
pub(super) fn root(head: &str) -> String {
    let mut reader = quick_xml::Reader::from_str(head);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => return local(tag.name().0).to_owned(),
            Ok(Event::Text(text)) if text.trim().is_empty() => {}
            Ok(Event::Decl(_) | Event::DocType(_) | Event::Comment(_) | Event::PI(_)) => {}
            _ => return String::new(),
        }
    }
}

/// Passes on the record that `record` makes of each element with one of the names, if it makes one.
/// Its error is one that the document reports, and ends the reading.
pub(super) fn read(
    text: impl BufRead,
    names: &[&str],
    out: &mut Output,
    mut record: impl FnMut(&Element) -> Result<Option<Record>, String>,
) -> Result<()> {
    Elements::new(text, names).try_for_each(|(line, found)| match found.as_ref().map(&mut record) {
        Ok(Ok(Some(record))) => out.record(Some(line), record),
        Ok(Ok(None)) => Ok(()),
        Ok(Err(problem)) => Err(out.unreadable(problem)),
        Err(problem) => out.reject(Some(line), "", problem),
    })
}

/// The elements with the given names in a document, which must be whole and have one of `roots`.
pub(crate) fn outline(bytes: &[u8], roots: &[&str], names: &[&str]) -> Result<Element, Flaw> {
    let text = input::Peeked::new(bytes, input::ENCODING_HEAD).and_then(input::decode);
    let text = text.map_err(|_| Flaw::CutShort)?;
    if !roots.contains(&root(text.head_text()).as_str()) {
        return Err(Flaw::Foreign);
    }
    let mut elements = Elements::new(text, names);
    let found = elements.by_ref().filter_map(|(_, found)| found.ok()).collect();
    if elements.is_unfinished() { Err(Flaw::CutShort) } else { Ok(Element::around(found)) }
}

/// Why a document has no outline.
pub(crate) enum Flaw {
    /// It is some other kind of document.
    Foreign,
    CutShort,
}
