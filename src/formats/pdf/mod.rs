//! A paper's PDF: what its metadata and its first page agree on.

mod font;
mod front;
mod lines;
mod load;
mod metadata;
mod page;
#[cfg(test)]
mod tests;
mod title;

use std::panic;
use std::path::Path;

use regex::Regex;

use super::{FileFormat, Output};
use crate::Record;
use crate::identity::{Identifier, Name, fold};
use lines::{Line, running_text};

pub const FORMAT: FileFormat =
    FileFormat { recognises: |head| head.trim_ascii_start().starts_with(b"%PDF-"), read };

/// Bytes that one stream may unpack to.
const STREAM_LIMIT: usize = 16 << 20;
/// Lines read from the page. More than a page of text holds are the labels of a figure.
const LINE_LIMIT: usize = 1000;

fn read(path: &Path, out: &mut Output) -> crate::Result<()> {
    // A fault in the parser must cost only this file.
    let outcome =
        panic::catch_unwind(|| paper(path)).unwrap_or_else(|_| Err(damaged("unreadable")));
    match outcome {
        Ok(record) => out.record(None, record),
        Err(problem) => out.reject(None, "", problem),
    }
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the PDF is damaged ({cause}): download it again")
}

fn paper(path: &Path) -> Result<Record, String> {
    let path = std::path::absolute(path).map_err(|error| error.to_string())?;
    let document = load::document(&path)?;
    let page = page::first_page(&document).unwrap_or_default();
    let (lines, margins): (Vec<_>, Vec<_>) =
        page.into_iter().take(LINE_LIMIT).partition(|line| line.upright);
    let mut record = describe(metadata::claims(&document), &lines);
    front::identify(&mut record, &lines, &margins);
    if record.title.is_empty() {
        let nothing =
            "the PDF gave no title or identifier, and may be a scan: import its citation instead";
        record.id = Identifier::of(&record).next().ok_or(nothing)?.as_str().to_owned();
    }
    record.shelving.guessed = true;
    Ok(Record { file: path.display().to_string(), ..record })
}

/// Holds the metadata's claims against the page. Its author is often only the typesetter.
fn describe(mut claimed: Record, lines: &[Line]) -> Record {
    let (title, below_title) = match title::find(lines, &claimed) {
        Some(heading) => (heading.text, &lines[heading.lines.end..]),
        None if title::is_plausible(&claimed.title) && claimed.title != claimed.venue => {
            (claimed.title.clone(), &[][..])
        }
        None => Default::default(),
    };
    let printed = letters(&running_text(lines));
    claimed.authors.retain(|author| {
        author.contains(' ') && printed.contains(&letters(Name::parse(author).family()))
    });
    let authors = front::authors(below_title);
    if authors.len() > claimed.authors.len() {
        claimed.authors = authors;
    }
    Record { title, summary: front::summary(lines, below_title).unwrap_or_default(), ..claimed }
}

/// Text as it is compared, since spaces in a PDF are only guessed from gaps.
fn letters(text: &str) -> String {
    fold(text).replace(' ', "")
}

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?ix){source}")).expect("the pattern is valid")
}
