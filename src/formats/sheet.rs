//! Tables of papers: those of Zotero, Scopus, Web of Science and PubMed, and home-made ones.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use itertools::Itertools;
use serde_json::json;

use super::clean::PLACEHOLDERS;
use super::input::Peeked;
use super::table::{self, Header};
use super::{FileFormat, Output, TextFormat, date, fields, names, xlsx};
use crate::{Error, Record, Result};

pub const FORMAT: TextFormat = TextFormat { recognises: |head| header(head).is_some(), read };
pub const WORKBOOK: FileFormat = FileFormat { recognises: xlsx::is_archive, read: read_workbook };

fn header(head: &str) -> Option<Header> {
    let header = Header::find(head, |labels| {
        let has =
            |names: &str| labels.iter().any(|label| names.split(' ').contains(&label.as_str()));
        let known = labels.iter().filter(|label| fields::named(label).is_some()).count();
        if has(fields::TITLES) || (has("id") && has("abstract")) { known } else { 0 }
    })?;
    // In prose, too, a line may be just "Title".
    let first = head.trim_start().lines().next()?;
    (header.labels.len() > 1 || table::label(first) == header.labels[0]).then_some(header)
}

fn read(text: &mut (dyn BufRead + Send), out: &mut Output) -> Result<()> {
    let text = Peeked::new(text, 256 << 10).map_err(|error| out.unreadable(error))?;
    let header = header(text.head_text()).ok_or_else(|| out.no_bibliography())?;
    read_rows(&header, text, out)
}

fn read_workbook(path: &Path, out: &mut Output) -> Result<()> {
    let file = BufReader::new(File::open(path).map_err(Error::at(path))?);
    let sheets = xlsx::sheets(file).map_err(|error| out.unreadable(error))?;
    let tables = sheets.iter().filter_map(|sheet| Some((header(sheet)?, sheet))).collect_vec();
    if tables.is_empty() {
        return Err(out.no_bibliography());
    }
    tables.iter().try_for_each(|(header, sheet)| read_rows(header, sheet.as_bytes(), out))
}

fn read_rows(header: &Header, text: impl BufRead, out: &mut Output) -> Result<()> {
    let has = |name: &str| header.labels.iter().any(|label| label == name);
    // Web of Science's `ID` holds keywords, and Zotero's `Key` is no citation key.
    let meaning = |label: &str| match label {
        "id" if has("ti") && has("pt") => fields::named("keywordsplus"),
        "key" if has("itemtype") => None,
        label => fields::named(label),
    };
    let columns = header.labels.iter().enumerate();
    let columns = columns.filter_map(|(column, label)| Some((meaning(label)?, column)));
    let columns = columns.sorted_by_key(|((rank, _), _)| *rank).collect_vec();
    let mut rows = header.rows(text);
    while let Some(row) = rows.next().map_err(|error| out.unreadable(error))? {
        if let Some(problem) = row.problem() {
            out.reject(Some(row.line), row.get(0), problem)?;
            continue;
        }
        let mut record = Record::default();
        for &((_, field), column) in &columns {
            let text = row.get(column);
            if !text.is_empty() && !PLACEHOLDERS.contains(&text) {
                field.fill(&mut record, text.into());
            }
        }
        if date::counts_days(&record.date) {
            out.reject(Some(row.line), row.get(0), date::unclear(&record.date))?;
        } else {
            out.record(Some(row.line), record)?;
        }
    }
    Ok(())
}

/// The header of the rows that [`write`] gives.
pub const HEADER: &str = "document,title,abstract,authors,date,venue,volume,issue,pages,doi,arxiv,\
    pmid,url,keywords,categories,attributes,key,kind,edition,file,withdrawn";

/// Writes one record as a row of CSV.
pub fn write(out: &mut impl Write, r: &Record) -> io::Result<()> {
    let authors = list_cell(&r.authors, names::authors);
    let [keywords, categories] =
        [&r.keywords, &r.categories].map(|l| list_cell(l, names::keywords));
    let attributes =
        if r.attributes.is_empty() { String::new() } else { json!(r.attributes).to_string() };
    #[rustfmt::skip]
    let cells = [
        r.id.as_str(), &r.title, &r.summary, &authors, &r.date, &r.venue, &r.volume, &r.issue, &r.pages,
        &r.doi, &r.arxiv, &r.pmid, &r.url, &keywords, &categories, &attributes, &r.key, &r.kind,
        &r.edition, &r.file, if r.withdrawn { "true" } else { "" },
    ];
    table::write_row(out, cells)
}

/// The values with semicolons between them, or as JSON where that would not read back the same.
fn list_cell(values: &[String], split: fn(&str) -> Vec<String>) -> String {
    let joined = values.join("; ");
    if fields::list(joined.as_str().into(), split) == values {
        joined
    } else {
        json!(values).to_string()
    }
}
