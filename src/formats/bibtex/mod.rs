//! BibTeX and BibLaTeX.

mod crossref;
pub(super) mod latex;
mod syntax;
mod write;

use std::io::BufRead;
use std::path::{Component, Path, PathBuf, Prefix, absolute};

pub use write::write;

use super::input::Lines;
use super::tags::{Tags, note_identifiers};
use super::{Output, TextFormat, kinds, limits};
use crate::{Record, Result};
use crossref::Crossrefs;
use latex::{decode, decode_verbatim};
use syntax::{Macros, Parser, entry_start, split};

pub const FORMAT: TextFormat = TextFormat { recognises, read };

fn recognises(head: &str) -> bool {
    let at_line_start = |at: usize| {
        let before = head[..at].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\n', '\r'])
    };
    head.match_indices('@').any(|(at, _)| at_line_start(at) && entry_start(&head[at..]).is_some())
}

/// Cuts the text wherever a line starts an entry, so that an unclosed brace costs only its own.
fn read(text: &mut (dyn BufRead + Send), out: &mut Output) -> Result<()> {
    let (mut lines, mut line) = (Lines::new(text), String::new());
    let (mut chunk, mut start, mut entries) = (String::new(), 1, Entries::default());
    while lines.read(&mut line).map_err(|error| out.unreadable(error))? {
        if entry_start(line.trim_start()).is_some() {
            entries.read(&chunk, start, out)?;
            chunk.clear();
            start = lines.number;
        }
        chunk.extend([&line, "\n"]);
        if chunk.len() > limits::LINE {
            let entry = format!("the entry on line {start}");
            return Err(out.unreadable(limits::exceeded(&entry, limits::LINE)));
        }
    }
    entries.read(&chunk, start, out)?;
    entries.crossrefs.finish(out)
}

#[derive(Default)]
struct Entries {
    macros: Macros,
    tags: Tags,
    crossrefs: Crossrefs,
}

impl Entries {
    /// Reads the entries in `chunk`, which starts on `line`. Text between them is a comment.
    fn read(&mut self, chunk: &str, mut line: u64, out: &mut Output) -> Result<()> {
        let (mut rest, mut counted) = (chunk, 0);
        while let Some(at) = rest.find(['@', '%']) {
            let Some((kind, close, body)) = entry_start(&rest[at..]) else {
                let skipped =
                    if rest[at..].starts_with('%') { rest[at..].find('\n') } else { None };
                rest = &rest[at + skipped.unwrap_or(1)..];
                continue;
            };
            let position = chunk.len() - rest.len() + at;
            line += chunk[counted..position].matches('\n').count() as u64;
            counted = position;
            let mut parser = Parser { rest: body, close };
            match self.entry(kind, &mut parser, out.name) {
                Ok(Some(record)) => self.crossrefs.pass(line, record, &self.tags, out)?,
                Ok(None) => {}
                Err((key, problem)) => return out.reject(Some(line), key, problem),
            }
            rest = parser.rest;
        }
        Ok(())
    }

    /// The entry's record if it is a work, or its key and what is wrong with it.
    fn entry<'a>(
        &mut self,
        kind: &str,
        parser: &mut Parser<'a>,
        file: &str,
    ) -> Result<Option<Record>, (&'a str, String)> {
        let is = |name: &str| kind.eq_ignore_ascii_case(name);
        if ["comment", "preamble", "control", "set", "xdata"].into_iter().any(is) {
            parser.skip_body();
            return Ok(None);
        }
        let key = if is("string") { "" } else { parser.key() };
        self.tags.clear();
        parser.fields(&mut self.tags, &mut self.macros).map_err(|why| (key, why.to_owned()))?;
        if self.tags.is_too_large() {
            return Err((key, limits::exceeded("the entry", limits::RECORD).to_string()));
        }
        if !is("string") {
            return Ok(Some(record(kind, key, &self.tags, file)));
        }
        for (name, value) in self.tags.pairs() {
            if value.len() > limits::SHARED {
                return Err((key, format!("a @string is longer than {} bytes", limits::SHARED)));
            }
            self.macros.define(name, value);
        }
        Ok(None)
    }
}

fn record(kind: &str, key: &str, tags: &Tags, file: &str) -> Record {
    let text = |names| decode(tags.first(names));
    let code = |names| decode_verbatim(tags.first(names));
    let pages = tags.first(&["pages", "eid", "art_number", "articleno"]);
    let mut record = Record {
        id: code(&["docrecid"]),
        title: text(&["title"]),
        summary: text(&["abstract"]),
        authors: authors(tags.first(&["author"])),
        date: match tags.first(&["date"]) {
            date if date.starts_with(|c: char| c.is_ascii_digit()) => date.to_owned(),
            date => [tags.first(&["year"]), tags.first(&["month"]), tags.first(&["day"]), date]
                .join(" "),
        },
        venue: text(&["journal", "journaltitle", "booktitle", "eventtitle", "shortjournal"]),
        volume: text(&["volume"]),
        issue: text(&["number", "issue"]),
        pages: decode(&pages.replace("---", "--").replace("--", "-")),
        doi: code(&["doi"]),
        arxiv: code(&["arxiv", "arxivid"]),
        pmid: code(&["pmid", "pubmed_id", "pubmedid"]),
        url: code(&["url", "bdsk-url-1", "ee"]),
        keywords: tags
            .all(&["keywords", "keyword", "author_keywords", "keywords-plus"])
            .flat_map(list)
            .collect(),
        categories: list(tags.first(&["categories", "primaryclass", "eprintclass"])),
        key: key.to_owned(),
        kind: kinds::named(|k| k.bibtex, kind).map_or("", |kind| kind.csl).to_owned(),
        edition: text(&["edition"]),
        file: attachment(tags.first(&["file"]), file).unwrap_or_default(),
        ..Record::default()
    };
    if record.title.is_empty() && record.id.is_empty() {
        record.title = text(&["booktitle", "maintitle"]);
    }
    let subtitle = text(&["subtitle"]);
    if !subtitle.is_empty() {
        record.title = format!("{}: {subtitle}", record.title);
    }
    add_identifiers(&mut record, tags);
    record
}

fn add_identifiers(record: &mut Record, tags: &Tags) {
    let archive = tags.first(&["eprinttype", "archiveprefix"]).to_lowercase();
    let field =
        if matches!(&*archive, "pubmed" | "pmid") { &mut record.pmid } else { &mut record.arxiv };
    if field.is_empty() {
        *field = decode_verbatim(tags.first(&["eprint"]));
    }
    // Google Scholar puts an arXiv id in the journal's name, and DBLP in the volume.
    let places =
        tags.all(&["journal", "volume"]).filter(|v| v.contains("arXiv:") || v.starts_with("abs/"));
    for note in tags.all(&["note", "howpublished"]).chain(places) {
        note_identifiers(record, &decode_verbatim(note));
    }
}

fn authors(source: &str) -> Vec<String> {
    let and = |rest: &[u8]| match rest {
        [before, b'a' | b'A', b'n' | b'N', b'd' | b'D', after, ..] => {
            (before.is_ascii_whitespace() && after.is_ascii_whitespace()).then_some(4)
        }
        _ => None,
    };
    // A list pasted from a web page may have no-break spaces.
    let source = source.replace(['\u{a0}', '\u{202f}'], " ");
    split(&source, and).into_iter().filter(|name| *name != "others").map(author).collect()
}

/// A name, which BibLaTeX may spell as `family=Berg, given=Jan, prefix=van`.
fn author(source: &str) -> String {
    let part = |name| source.split(',').find_map(|part| part.trim().strip_prefix(name));
    match source.contains("family=").then(|| part("family=").zip(part("given="))).flatten() {
        Some((family, given)) => {
            decode(&format!("{} {family}, {given}", part("prefix=").unwrap_or("")))
        }
        None => decode(source),
    }
}

/// The items of a list: apart at semicolons, or else at commas.
fn list(source: &str) -> Vec<String> {
    let at = |mark| split(source, |rest| (rest[0] == mark).then_some(1));
    let items = Some(at(b';')).filter(|items| items.len() > 1).unwrap_or_else(|| at(b','));
    items.into_iter().map(decode).collect()
}

/// The first PDF of a field such as `Full Text:files/8/a.pdf:application/pdf;...`, if it exists.
/// A relative path starts at the `.bib` file.
fn attachment(field: &str, bibliography: &str) -> Option<String> {
    let bibliography = absolute(bibliography).ok()?;
    let folder = bibliography.parent()?;
    let paths = field.split(';').flat_map(|file| {
        let described = file.split_once(':').and_then(|(_, rest)| rest.rsplit_once(':'));
        let path = described.map_or(file, |(path, _)| path);
        // Most programs write a Windows path as `C\:\\papers`, and some as it is.
        [path.replace("\\:", ":").replace("\\\\", "\\"), path.to_owned()]
    });
    let pdfs = paths.filter(|path| path.to_lowercase().ends_with(".pdf"));
    let pdfs = pdfs.flat_map(|path| absolute(folder.join(path)));
    // Merely looking at another machine's share has Windows send it the user's credentials.
    let is_near = |pdf: &PathBuf| share(pdf).is_none() || share(pdf) == share(&bibliography);
    pdfs.filter(is_near).find(|pdf| pdf.is_file())?.into_os_string().into_string().ok()
}

/// The start of a Windows path that is not on a drive, such as `\\host\share`.
fn share(path: &Path) -> Option<Prefix<'_>> {
    let Component::Prefix(start) = path.components().next()? else { return None };
    Some(start.kind()).filter(|kind| !matches!(kind, Prefix::Disk(_) | Prefix::VerbatimDisk(_)))
}

#[cfg(all(test, windows))]
#[test]
fn only_a_path_on_a_drive_is_on_no_share() {
    let is_shared = |path| share(&absolute(path).unwrap()).is_some();
    assert_eq!([r"C:\a.pdf", r"\\?\C:\a.pdf", "a.pdf"].map(is_shared), [false; 3]);
    assert_eq!([r"\\h\s\a.pdf", "//h/s/a.pdf", r"\\?\UNC\h\s\a.pdf"].map(is_shared), [true; 3]);
}
