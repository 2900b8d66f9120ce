//! `export` and `export-ratings`.

use clap::Args;
use docrec::formats::{self, ExportFormat};
use docrec::{Rating, Selection};
use serde::Serialize;

use super::context::{Context, Format};
use super::curate::Documents;
use super::{Failure, Outcome, unwritable};

#[derive(Args)]
#[command(after_help = "\
The default is JSON Lines, which holds every field and imports back unchanged.

Examples:
  docrec export --format bibtex > library.bib
  docrec export --within Thesis --matching year:2020- --format ris")]
pub struct Export {
    /// Only papers of this collection
    #[arg(long, value_name = "COLLECTION")]
    within: Option<String>,
    /// Only papers that match this search
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    matching: Option<String>,
}

#[derive(Args)]
#[command(after_help = "\
The default is CSV, which imports back unchanged. It has everyone's ratings, likes and marks, or with
--reader on the command line only that reader's.

Example:
  docrec export-ratings > ratings.csv")]
pub struct ExportRatings {
    /// Whether only the reader's are wanted.
    #[arg(skip)]
    pub own: bool,
}

impl Export {
    pub fn run(self, context: &Context) -> Outcome {
        let (library, reader) = (context.open()?, &context.reader);
        let selection = Selection { within: self.within, matching: self.matching, discreet: false };
        let format = match context.format {
            Format::Json => return context.print(&Documents::of(&library, reader, &selection)?),
            Format::Csv => ExportFormat::Csv,
            Format::Markdown | Format::Html | Format::Atom => {
                return Err(Failure::Usage("that format is for `docrec digest`".into()));
            }
            other => other.bibliography().unwrap_or(ExportFormat::Jsonl),
        };
        let mut writer = formats::Writer::new(format, context.output());
        library
            .export_some(reader, &selection, |record| writer.write(&record).map_err(unwritable))?;
        Ok(writer.finish()?)
    }
}

impl ExportRatings {
    pub fn run(self, context: &Context) -> Outcome {
        #[derive(Serialize)]
        struct Row<'a> {
            reader: &'a str,
            document: &'a str,
            #[serde(flatten)]
            rating: Rating,
        }
        context.expect_plain_format()?;
        let mut all = context.open()?.export_ratings()?;
        all.retain(|of| !self.own || of.reader == context.reader);
        let rows = all.iter().flat_map(|of| {
            of.ratings.iter().map(|(id, rating)| (of.reader.as_str(), id.as_str(), *rating))
        });
        if context.format == Format::Json {
            let rows = rows.map(|(reader, document, rating)| Row { reader, document, rating });
            return context.print_json(&rows.collect::<Vec<_>>());
        }
        Ok(formats::write_ratings(context.output(), rows)?)
    }
}
