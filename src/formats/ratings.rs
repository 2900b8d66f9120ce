//! Tables of ratings, and of reader and document pairs.

use std::borrow::Cow;
use std::io::{self, BufRead, Cursor, Read, Write};

use super::table::{self, Header, Row};
use super::{Rejection, Scale, clean, date, fields, input, limits, unreadable, xlsx};
use crate::{Criterion, Rating, Result, Score, Scores, Time, now};

const READERS: &str = "reader readerid readername user userid username rater reviewer";
/// The columns that can name a paper, the surest first. After them come titles.
const DOCUMENTS: &str = "document documentid doc docid paperid itemid doi arxiv arxivid pmid \
    pubmedid id citationkey citekey paper item article";
const OVERALL: &str = "rating score stars myrating myscore";
const TIMES: &str = "time timestamp rated ratedat ratedon daterated dateread date";
const MARKS: [&str; 4] = ["owned", "saved", "dismissed", "retired"];

/// One row of a ratings table.
#[derive(Clone, Debug, PartialEq)]
pub struct RatingRow {
    /// The line on which the row starts.
    pub line: u64,
    /// Who rated, if the table says.
    pub reader: Option<String>,
    /// The paper's id, DOI, title or other name.
    pub document: String,
    /// The paper's title, if the row gives one beside that name.
    pub title: String,
    /// What the row says. Its time is the present if the row has none.
    pub rating: Rating,
}

/// Streams the rows of a CSV, TSV or xlsx table. Scores run from 1 to 5 unless `scale` is given.
pub fn read_ratings(
    name: &str,
    input: impl Read,
    scale: Option<Scale>,
    sink: &mut dyn FnMut(Result<RatingRow, Rejection>) -> Result<()>,
) -> Result<()> {
    let needs = "a column for the paper (document, doi or title) and one for a score (overall, \
        topic, novelty, recency or author)";
    let (present, mut tally) = (now(), limits::Tally::default());
    each_table(name, input, Columns::rates, needs, &mut |header, columns, text| {
        if let (None, Some(stated)) = (scale, columns.other_scale(header)) {
            let problem =
                format!("the header says that scores run {stated}: give --scale {stated}");
            return Err(unreadable(name, problem));
        }
        let mut rows = header.rows(text);
        while let Some(row) = rows.next().map_err(|error| unreadable(name, error))? {
            let rated = columns.rating_row(row, scale.unwrap_or_default(), present);
            tally.count(rated.is_ok()).map_err(|problem| unreadable(name, problem))?;
            let reject = |why| Rejection::new(name, Some(row.line), columns.document(row), why);
            sink(rated.map_err(reject))?;
        }
        Ok(())
    })
}

/// The line, reader and document of each row of a table.
pub fn read_pairs(name: &str, input: impl Read) -> Result<Vec<(u64, Option<String>, String)>> {
    let mut pairs = Vec::new();
    each_table(
        name,
        input,
        |_| true,
        "the columns reader and document",
        &mut |header, columns, text| {
            let mut rows = header.rows(text);
            while let Some(row) = rows.next().map_err(|error| unreadable(name, error))? {
                let failed = |problem| unreadable(name, format!("line {}: {problem}", row.line));
                let (reader, document) = columns.pair(row).map_err(failed)?;
                pairs.push((row.line, reader, document));
            }
            Ok(())
        },
    )?;
    Ok(pairs)
}

/// Writes each reader, document and rating as CSV that [`read_ratings`] gives back unchanged.
pub fn write_ratings<'a>(
    out: impl Write,
    rows: impl Iterator<Item = (&'a str, &'a str, Rating)>,
) -> io::Result<()> {
    let mut csv = io::BufWriter::new(out);
    let criteria = Criterion::ALL.map(Criterion::name);
    let header = ["reader", "document"].into_iter().chain(criteria).chain(["time"]).chain(MARKS);
    table::write_row(&mut csv, header)?;
    let written =
        |time| jiff::Timestamp::from_second(time).map_or(time.to_string(), |t| t.to_string());
    // Most scores are whole, and an import gives all of its rows one time.
    let spelt = |score: Score| match score.get().fract() == 0.0 {
        true => Cow::from(["1", "2", "3", "4", "5"][score.get() as usize - 1]),
        false => score.to_string().into(),
    };
    let mut last = (0, written(0));
    for (reader, document, rating) in rows {
        if last.0 != rating.time {
            last = (rating.time, written(rating.time));
        }
        let scores = Criterion::ALL.map(|c| rating.scores.get(c).map(spelt).unwrap_or_default());
        let marks = [rating.owned, rating.saved, rating.dismissed, rating.retired];
        let marks = marks.map(|time| time.map(written).unwrap_or_default());
        let cells = [reader, document].into_iter().chain(scores.iter().map(|score| &**score));
        table::write_row(
            &mut csv,
            cells.chain([&*last.1]).chain(marks.iter().map(|mark| &**mark)),
        )?;
    }
    csv.flush()
}

type TableReader<'a> = &'a mut dyn FnMut(&Header, Columns, &mut dyn BufRead) -> Result<()>;

/// Reads the one table of a text, or each sheet of a workbook, whose columns will do.
fn each_table(
    name: &str,
    input: impl Read,
    will_do: fn(&Columns) -> bool,
    needs: &str,
    read: TableReader,
) -> Result<()> {
    let failed = |error| unreadable(name, error);
    let merit = |labels: &[String]| {
        let columns = Columns::of(labels);
        if !columns.documents.is_empty() && will_do(&columns) { columns.count() } else { 0 }
    };
    let no_header = || unreadable(name, format!("no header row found: the table needs {needs}"));
    let (bytes, _) = input::unpack(input).map_err(failed)?;
    if !xlsx::is_archive(bytes.head()) {
        let mut text = input::decode(bytes).map_err(failed)?;
        let header = Header::find(text.head_text(), merit).ok_or_else(no_header)?;
        return read(&header, Columns::of(&header.labels), &mut text);
    }
    let mut file = Vec::new();
    limits::capped(bytes, limits::UNPACKED).read_to_end(&mut file).map_err(failed)?;
    let sheets = xlsx::sheets(Cursor::new(file)).map_err(|error| unreadable(name, error))?;
    let mut tables = sheets.iter().filter_map(|s| Some((Header::find(s, merit)?, s))).peekable();
    tables.peek().ok_or_else(no_header)?;
    tables.try_for_each(|(header, sheet)| {
        let columns = Columns { has_dates: true, ..Columns::of(&header.labels) };
        read(&header, columns, &mut sheet.as_bytes())
    })
}

/// Where a table keeps each thing.
struct Columns {
    reader: Option<usize>,
    documents: Vec<usize>,
    scores: [Option<usize>; 5],
    time: Option<usize>,
    marks: [Option<usize>; 4],
    /// Beside a title, `author` may hold names, and `date` the year of publication.
    title: Option<usize>,
    /// Whether the times are dates, which a spreadsheet may have saved as counts of days.
    has_dates: bool,
}

impl Columns {
    fn of(labels: &[String]) -> Self {
        let position = |name: &str| labels.iter().position(|label| label == name);
        let all = |names: &str| names.split(' ').filter_map(position).collect::<Vec<_>>();
        let first = |names: &str| all(names).first().copied();
        let score = |c: Criterion| {
            let others = if c == Criterion::Overall { first(OVERALL) } else { None };
            first(&format!("{c}score {c}rating {c}")).or(others)
        };
        Self {
            reader: first(READERS),
            documents: [all(DOCUMENTS), all(fields::TITLES), all("key url link")].concat(),
            scores: Criterion::ALL.map(score),
            time: first(TIMES),
            marks: MARKS.map(position),
            has_dates: first("time timestamp").is_none(),
            title: first(fields::TITLES),
        }
    }

    fn rates(&self) -> bool {
        self.scores.iter().chain(&self.marks).any(Option::is_some)
    }

    fn count(&self) -> usize {
        let others = self.scores.iter().chain(&self.marks).chain([&self.reader, &self.time]);
        self.documents.len() + others.flatten().count()
    }

    /// The scale in a name such as `Rating (0-10)`, unless it is 1 to 5.
    fn other_scale(&self, header: &Header) -> Option<Scale> {
        let stated =
            |&column: &usize| header.names[column].split(['(', ')', '[', ']']).nth(1)?.parse().ok();
        self.scores.iter().flatten().filter_map(stated).find(|scale| *scale != Scale::default())
    }

    fn document<'a>(&self, row: &'a Row) -> &'a str {
        let mut names = self.documents.iter().map(|&column| row.get(column));
        let first = names.clone().next().unwrap_or_default();
        names.find(|name| !table::is_blank(name)).unwrap_or(first)
    }

    fn pair(&self, row: &Row) -> Result<(Option<String>, String), String> {
        if let Some(problem) = row.problem() {
            return Err(problem.into());
        }
        let reader = self.reader.map(|column| row.get(column)).filter(|name| !name.is_empty());
        match self.document(row) {
            "" => Err("the row names no paper".into()),
            document => Ok((reader.map(clean::name), clean::name(document))),
        }
    }

    fn rating_row(&self, row: &Row, scale: Scale, present: Time) -> Result<RatingRow, String> {
        let (reader, document) = self.pair(row)?;
        let filled = |column: Option<usize>| Some(row.get(column?)).filter(|t| !table::is_blank(t));
        let mut scores = Scores::default();
        for (criterion, column) in Criterion::ALL.into_iter().zip(self.scores) {
            let Some(text) = filled(column) else { continue };
            match scale.score(text) {
                Ok(score) => scores = scores.with(criterion, score),
                Err(_) if self.describes_paper(criterion, text) => {}
                Err(problem) => return Err(format!("{criterion}: {problem}")),
            }
        }
        let time = filled(self.time).filter(|text| !(self.title.is_some() && text.len() == 4));
        let time = time.map_or(Ok(present), |text| self.moment(text))?;
        let mut rating = Rating { scores, time, ..Rating::default() };
        let marks =
            [&mut rating.owned, &mut rating.saved, &mut rating.dismissed, &mut rating.retired];
        for (mark, column) in marks.into_iter().zip(self.marks) {
            let Some(text) = filled(column) else { continue };
            *mark = match table::flag(text) {
                Some(set) => set.then_some(time),
                None => Some(self.moment(text)?),
            };
        }
        if scores.is_empty() && rating.owned.or(rating.saved).or(rating.dismissed).is_none() {
            return Err("the row has no score".into());
        }
        let title = filled(self.title).map(clean::name).filter(|title| *title != document);
        Ok(RatingRow { line: row.line, reader, document, title: title.unwrap_or_default(), rating })
    }

    /// Whether a cell holds the paper's author or topic in words, as a reading list does.
    fn describes_paper(&self, criterion: Criterion, text: &str) -> bool {
        self.title.is_some()
            && matches!(criterion, Criterion::Author | Criterion::Topic)
            && text.starts_with(char::is_alphabetic)
            && text.parse::<f64>().is_err()
    }

    fn moment(&self, text: &str) -> Result<Time, String> {
        let is_small = || self.has_dates && text.parse().is_ok_and(|count: f64| count < 1e5);
        let moment = date::moment(text).filter(|_| !date::counts_days(text) && !is_small());
        moment.ok_or_else(|| date::unclear(text))
    }
}
