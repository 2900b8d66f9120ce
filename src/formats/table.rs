//! Tables as people keep them: any separator, a title above the header, and stray quotes.
//!
//! Cells are split here because a CSV parser lets one unclosed quote swallow the rows after it.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, BufRead, Write};

use super::input::Lines;
use super::{clean, limits};

/// A tab is first, so that a table of one column keeps its commas.
const SEPARATORS: [char; 4] = ['\t', ',', ';', '|'];
/// How far down the header may be.
const HEADER_ROWS: usize = 30;

/// A CSV cell that a spreadsheet shows as text and never runs. Importing it gives `text` back.
pub fn cell(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Writes [`cell`]s as a row of CSV, on one line and without control characters.
pub fn write_row(
    out: &mut impl Write,
    cells: impl IntoIterator<Item = impl AsRef<str>>,
) -> io::Result<()> {
    for (column, text) in cells.into_iter().enumerate() {
        let (gap, text) = (if column == 0 { "" } else { "," }, cell(text.as_ref()));
        let text = clean::harmless(&text);
        // A spreadsheet may split at any separator, and would run a formula that followed one.
        out.write_all(gap.as_bytes())?;
        if text.bytes().map(char::from).any(|c| c == '"' || SEPARATORS.contains(&c)) {
            write!(out, "\"{}\"", text.replace('"', "\"\""))?;
        } else {
            out.write_all(text.as_bytes())?;
        }
    }
    out.write_all(b"\n")
}

/// A negative number is not one.
fn is_formula(text: &str) -> bool {
    let digits = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && !text.strip_prefix('-').is_some_and(digits)
}

/// A column's name in lower case, without spaces, punctuation or a remark in brackets.
pub fn label(name: &str) -> String {
    let name = name.split(" (").next().unwrap_or(name).split(" [").next().unwrap_or(name);
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a cell says yes or no.
pub fn flag(text: &str) -> Option<bool> {
    let among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let yes = among(&["true", "yes", "y", "x", "1", "✓"]);
    (yes || among(&["false", "no", "n", "0"])).then_some(yes)
}

/// Whether a cell says that it has no value.
pub fn is_blank(text: &str) -> bool {
    ["", "-", "–", "—", "NA", "N/A", "#N/A", "null", "none"]
        .iter()
        .any(|w| w.eq_ignore_ascii_case(text))
}

/// The row that names a table's columns.
pub struct Header {
    /// The columns' names as they are written.
    pub names: Vec<String>,
    /// Their [`label`]s.
    pub labels: Vec<String>,
    /// The line that holds them.
    pub line: u64,
    separator: char,
}

impl Header {
    /// The first of the rows in `head` whose labels `merit` rates highest, if any is above 0.
    pub fn find(head: &str, merit: impl Fn(&[String]) -> usize) -> Option<Self> {
        let (mut best, mut highest) = (None, 0);
        for separator in SEPARATORS {
            let mut rows = Rows::new(head.as_bytes(), separator);
            for _ in 0..HEADER_ROWS {
                let Ok(Some(row)) = rows.next() else { break };
                let names: Vec<_> = row.cells().take(limits::COLUMNS).map(str::to_owned).collect();
                let labels: Vec<_> = names.iter().map(|name| label(name)).collect();
                let merit = merit(&labels);
                if merit > highest {
                    (best, highest) =
                        (Some(Self { names, labels, line: row.line, separator }), merit);
                }
            }
        }
        best
    }

    /// The rows of `text` below this header.
    pub fn rows<R: BufRead>(&self, text: R) -> Rows<R> {
        Rows {
            header: self.names.clone(),
            header_line: self.line,
            ..Rows::new(text, self.separator)
        }
    }
}

/// One row of cells.
#[derive(Default)]
pub struct Row {
    /// The line on which it starts.
    pub line: u64,
    /// The cells, each followed by one byte that parts it from the next.
    text: String,
    ends: Vec<usize>,
    stray_quote: bool,
    columns: usize,
}

impl Row {
    /// The text of a cell, which is empty past the end of the row.
    pub fn get(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else { return "" };
        let text = &self.text[column.checked_sub(1).map_or(0, |c| self.ends[c] + 1)..end];
        if let [b'0'..=b'z'] | [b'0'..=b'z', .., b'0'..=b'z'] = text.as_bytes() {
            return text;
        }
        let text = text.trim();
        text.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(text)
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|column| self.get(column))
    }

    /// Why the cells cannot be matched to the columns.
    pub fn problem(&self) -> Option<&'static str> {
        // Spare cells at the end may be empty, unless they were pushed there by a comma in prose.
        let filled = |column| !self.get(column).is_empty();
        let in_prose = |&end: &usize| self.text[end..].starts_with(", ");
        if self.stray_quote && self.ends.len() != self.columns {
            Some("a quotation mark is not closed")
        } else if self.ends.len() > self.columns
            && ((self.columns..self.ends.len()).any(filled) || self.ends.iter().any(in_prose))
        {
            Some("the row has more cells than the header: put quotes around text with a separator")
        } else {
            None
        }
    }
}

/// The rows of a table, without empty ones, rules and repeats of the header.
pub struct Rows<R> {
    lines: Lines<R>,
    /// Lines read in search of a closing quote, and not yet used.
    ahead: VecDeque<String>,
    line: String,
    row: Row,
    separator: char,
    header: Vec<String>,
    header_line: u64,
}

impl<R: BufRead> Rows<R> {
    fn new(text: R, separator: char) -> Self {
        let (ahead, line, row, header) = Default::default();
        Self { lines: Lines::new(text), ahead, line, row, separator, header, header_line: 0 }
    }

    /// The next row.
    pub fn next(&mut self) -> io::Result<Option<&Row>> {
        loop {
            if let Some(line) = self.ahead.pop_front() {
                self.line = line;
            } else if !self.lines.read(&mut self.line)? {
                return Ok(None);
            }
            self.split()?;
            let row = &self.row;
            let empty = row.text.chars().all(|c| c.is_whitespace() || "-=:,;|`".contains(c));
            if !empty && row.line > self.header_line && !row.cells().eq(&self.header) {
                return Ok(Some(&self.row));
            }
        }
    }

    fn split(&mut self) -> io::Result<()> {
        self.row.line = self.lines.number - self.ahead.len() as u64;
        (self.row.stray_quote, self.row.columns) = (false, self.header.len());
        self.row.text.clear();
        self.row.ends.clear();
        if self.line.len() < limits::FIELD && !self.line.contains('"') {
            let separates = |(at, byte)| (byte == self.separator as u8).then_some(at);
            self.row.ends.extend(self.line.bytes().enumerate().filter_map(separates));
            self.row.ends.push(self.line.len());
            std::mem::swap(&mut self.row.text, &mut self.line);
            return Ok(());
        }
        let mut at = 0;
        while at <= self.line.len() {
            let rest = self.line[at..].trim_start_matches(' ');
            let start = self.line.len() - rest.len() + 1;
            let quoted = if rest.starts_with('"') { self.quoted(start)? } else { None };
            at = 1 + quoted.unwrap_or_else(|| {
                let rest = &self.line[at..];
                let length = rest.bytes().position(|byte| byte == self.separator as u8);
                let length = length.unwrap_or(rest.len());
                self.row.text.push_str(&rest[..length]);
                at + length
            });
            self.row.ends.push(self.row.text.len());
            self.row.text.push(self.separator);
            if self.row.text.len() + self.row.ends.len() * size_of::<usize>() > limits::RECORD {
                return Err(limits::exceeded(&format!("row {}", self.row.line), limits::RECORD));
            }
        }
        Ok(())
    }

    /// Takes the quoted cell whose text starts at `start`, and gives its end in what is then the
    /// current line. A quote that does not close before a separator is only text.
    fn quoted(&mut self, start: usize) -> io::Result<Option<usize>> {
        let kept = self.row.text.len();
        let mut used = 0;
        while self.row.text.len() - kept <= limits::FIELD {
            let (line, from) =
                if used == 0 { (&self.line, start) } else { (&self.ahead[used - 1], 0) };
            if let Some(after) = unquote(&line[from..], &mut self.row.text) {
                let after = after.trim_start_matches(' ');
                if !after.is_empty() && !after.starts_with(self.separator) {
                    break;
                }
                let end = line.len() - after.len();
                if let Some(last) = self.ahead.drain(..used).next_back() {
                    self.line = last;
                }
                return Ok(Some(end));
            }
            self.row.text.push('\n');
            if used == self.ahead.len() {
                let mut next = String::new();
                if !self.lines.read(&mut next)? {
                    break;
                }
                self.ahead.push_back(next);
            }
            used += 1;
        }
        self.row.text.truncate(kept);
        self.row.stray_quote = true;
        Ok(None)
    }
}

/// Copies text up to a closing quote, and gives what follows that.
fn unquote<'a>(mut text: &'a str, cell: &mut String) -> Option<&'a str> {
    while let Some((before, after)) = text.split_once('"') {
        cell.push_str(before);
        let Some(more) = after.strip_prefix('"') else { return Some(after) };
        cell.push('"');
        text = more;
    }
    cell.push_str(text);
    None
}
