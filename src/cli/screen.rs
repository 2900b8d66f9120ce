//! Text for people: it fits the terminal, honours `NO_COLOR`, and passes on no control character.

use std::io::{self, BufWriter, StdoutLock, Write};

use console::{Style, Term, measure_text_width, truncate_str};
use docrec::formats::harmless;
use docrec::identity::Name;
use docrec::{Record, Scores};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dim();
pub const ACCENT: Style = Style::new().cyan();
const LABEL: Style = Style::new().magenta();
const WIDEST: usize = 110;

/// Standard output, as wide as the terminal.
pub struct Screen {
    out: BufWriter<StdoutLock<'static>>,
    width: usize,
}

/// One paper of a numbered list.
pub struct Item<'a> {
    pub document: &'a Record,
    /// Shown beside the id.
    pub label: Option<String>,
    /// Shown underneath.
    pub note: Option<&'a str>,
    /// Whether a rule above it says that the good matches have ended.
    pub ends_good_matches: bool,
}

impl Screen {
    pub fn new(out: BufWriter<StdoutLock<'static>>) -> Self {
        let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let measured = || Term::stdout().size_checked().map(|(_, columns)| columns.into());
        Self { out, width: asked.or_else(measured).unwrap_or(100).clamp(30, WIDEST) }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    pub fn gap(&mut self) -> io::Result<()> {
        writeln!(self.out)
    }

    /// A paragraph.
    pub fn say(&mut self, style: &Style, text: &str) -> io::Result<()> {
        self.hanging("", style, text)
    }

    /// A paragraph under a dim label.
    pub fn field(&mut self, label: &str, text: &str) -> io::Result<()> {
        if text.is_empty() { Ok(()) } else { self.hanging(&format!("  {label:<11}"), &PLAIN, text) }
    }

    /// A line to paste, which is never broken.
    pub fn command(&mut self, line: &str) -> io::Result<()> {
        writeln!(self.out, "  {}", ACCENT.apply_to(harmless(line)))
    }

    /// A paragraph whose first line starts with `lead`, and whose others line up with it.
    pub fn hanging(&mut self, lead: &str, style: &Style, text: &str) -> io::Result<()> {
        let (lead, text) = (harmless(lead), harmless(text));
        let indent = measure_text_width(&lead);
        let options = textwrap::Options::new(self.width.saturating_sub(indent).max(10))
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (at, line) in textwrap::wrap(&text, options).iter().enumerate() {
            match at {
                0 if indent > 0 => write!(self.out, "{}", DIM.apply_to(&lead))?,
                _ => write!(self.out, "{:indent$}", "")?,
            }
            writeln!(self.out, "{}", style.apply_to(line))?;
        }
        Ok(())
    }

    /// Numbered papers: the title, then the id to type back with the authors and year, then a note.
    pub fn papers<'a>(&mut self, items: impl ExactSizeIterator<Item = Item<'a>>) -> io::Result<()> {
        let digits = items.len().to_string().len();
        let margin = " ".repeat(digits + 2);
        for (at, Item { document, label, note, ends_good_matches }) in items.enumerate() {
            if ends_good_matches {
                self.hanging(
                    &margin,
                    &DIM,
                    if at == 0 {
                        "── nothing is close; these are the nearest ──"
                    } else {
                        "── the good matches end here ──"
                    },
                )?;
            }
            let title = if document.title.is_empty() { "(no title)" } else { &document.title };
            self.hanging(&format!("{:>digits$}. ", at + 1), &BOLD, title)?;
            let id = document.short_id();
            let mut line = format!("{margin}{}", ACCENT.apply_to(harmless(&id)));
            line.extend(label.map(|label| format!("  {}", LABEL.apply_to(harmless(&label)))));
            line.extend(
                Some(byline(document))
                    .filter(|b| !b.is_empty())
                    .map(|b| format!("  {}", harmless(&b))),
            );
            writeln!(self.out, "{}", truncate_str(&line, self.width, "…"))?;
            note.map_or(Ok(()), |note| self.hanging(&margin, &DIM, note))?;
        }
        Ok(())
    }

    /// Rows of cells in aligned columns, under a dim header.
    pub fn table(&mut self, header: &[&str], rows: &[Vec<String>]) -> io::Result<()> {
        let header: Vec<_> = header.iter().map(|name| name.to_string()).collect();
        let all = || [&header].into_iter().chain(rows);
        let width = |at: usize| all().map(|row| measure_text_width(&row[at])).max().unwrap_or(0);
        let widths: Vec<_> = (0..header.len()).map(width).collect();
        for (at, row) in all().enumerate() {
            let padded = |(cell, &width): (&String, _)| {
                console::pad_str(&harmless(cell), width, console::Alignment::Left, None)
                    .into_owned()
            };
            let line = row.iter().zip(&widths).map(padded).collect::<Vec<_>>().join("  ");
            let style = if at == 0 { DIM } else { PLAIN };
            writeln!(
                self.out,
                "{}",
                style.apply_to(truncate_str(line.trim_end(), self.width, "…"))
            )?;
        }
        Ok(())
    }
}

/// "Vaswani et al. · 2017 · NeurIPS".
pub fn byline(document: &Record) -> String {
    let family = |at: usize| Name::parse(&document.authors[at]).family();
    let authors = match document.authors.len() {
        0 => String::new(),
        1 => family(0).into(),
        2 => format!("{} and {}", family(0), family(1)),
        _ => format!("{}, {} et al.", family(0), family(1)),
    };
    let year = document.year().map(|year| year.to_string()).unwrap_or_default();
    let parts = [authors.as_str(), &year, &document.venue];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// "overall 5, topic 3.5".
pub fn spelt(scores: &Scores) -> String {
    let each = scores
        .given()
        .map(|(criterion, score)| format!("{criterion} {}", (score.get() * 100.0).round() / 100.0));
    each.collect::<Vec<_>>().join(", ")
}

/// Tells the user of a failure, on standard error.
pub fn complain(text: &str) {
    let prefix = Style::new().for_stderr().red().bold().apply_to("error:");
    let lines: Vec<_> = text.lines().map(harmless).collect();
    let _ = writeln!(io::stderr(), "{prefix} {}", lines.join("\n"));
}

/// Tells the user something that is not the command's data, on standard error.
pub fn remark(text: &str) {
    let _ = writeln!(io::stderr(), "{}", harmless(text));
}
