//! `search`, `show` and `similar`.

use std::io;

use clap::Args;
use docrec::{Details, Hit, Record};
use serde::Serialize;

use super::Outcome;
use super::context::{Context, Report};
use super::rate::{DOCUMENT_HELP, described};
use super::recommend::positive;
use super::screen::{BOLD, Item, PLAIN, Screen, spelt};

#[derive(Args)]
#[command(after_help = "\
Papers with every word come up; if there are none, those with any.

Examples:
  docrec search protein folding
  docrec search '\"neural network\" -convolutional'
  docrec search 'author:\"Geoffrey Hinton\" year:2010-2015'
  docrec search diffusion category:cs.CV year:2024-")]
pub struct Search {
    /// Words, "phrases", -word, author:NAME, category:NAME and year:FROM-TO
    #[arg(required = true)]
    query: Vec<String>,
    /// Only papers by this author
    #[arg(long, value_name = "NAME")]
    author: Vec<String>,
    /// Only papers of this year, or these: 2020, 2018-2020, 2018-
    #[arg(long, value_name = "YEARS")]
    year: Option<String>,
    /// How many papers
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = positive)]
    top: usize,
}

#[derive(Args)]
pub struct Show {
    #[arg(value_name = "DOC", help = DOCUMENT_HELP)]
    document: String,
}

#[derive(Args)]
pub struct Similar {
    #[arg(value_name = "DOC", help = DOCUMENT_HELP)]
    document: String,
    /// How many papers
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = positive)]
    top: usize,
}

#[derive(Serialize)]
#[serde(transparent)]
struct Found {
    hits: Vec<Hit>,
    #[serde(skip)]
    otherwise: &'static str,
}

impl Search {
    pub fn run(self, context: &Context) -> Outcome {
        let authors =
            self.author.iter().map(|name| format!("author:\"{}\"", name.replace('"', " ")));
        let filters = authors.chain(self.year.map(|years| format!("year:{years}")));
        let query = filters.chain(self.query).collect::<Vec<_>>().join(" ");
        let otherwise = "Nothing matches. Try fewer words or filters; words as common as “the” are not indexed.";
        context.print(&Found { hits: context.open()?.search(&query, self.top)?, otherwise })
    }
}

impl Show {
    pub fn run(self, context: &Context) -> Outcome {
        context.print(&context.open()?.show(&context.reader, &self.document)?)
    }
}

impl Similar {
    pub fn run(self, context: &Context) -> Outcome {
        let otherwise = "No other paper shares a word with this one.";
        context
            .print(&Found { hits: context.open()?.similar(&self.document, self.top)?, otherwise })
    }
}

impl Report for Found {
    fn papers(&self) -> Option<Vec<&Record>> {
        Some(self.hits.iter().map(|hit| &hit.document).collect())
    }

    fn columns(&self) -> Vec<&'static str> {
        vec!["rank", "document", "score", "title", "authors", "date"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let row = |(rank, Hit { document: d, score }): (usize, &Hit)| {
            vec![
                rank.to_string(),
                d.id.clone(),
                format!("{score:.6}"),
                d.title.clone(),
                d.authors.join("; "),
                d.date.clone(),
            ]
        };
        (1..).zip(&self.hits).map(row).collect()
    }

    fn show(&self, screen: &mut Screen, _: &Context) -> io::Result<()> {
        if self.hits.is_empty() {
            return screen.say(&PLAIN, self.otherwise);
        }
        screen.papers(self.hits.iter().map(|hit| Item {
            document: &hit.document,
            label: None,
            note: None,
            ends_good_matches: false,
        }))
    }
}

/// Each fact's column in CSV, its label on the screen, and its value.
fn facts(details: &Details) -> [(&'static str, &'static str, String); 13] {
    let d = &details.document;
    [
        ("document", "Id", d.id.clone()),
        ("authors", "Authors", d.authors.join("; ")),
        ("date", "Date", d.date.clone()),
        ("venue", "Venue", d.venue.clone()),
        ("doi", "DOI", d.doi.clone()),
        ("arxiv", "arXiv", d.arxiv.clone()),
        ("pmid", "PMID", d.pmid.clone()),
        ("url", "URL", d.url.clone()),
        ("file", "File", d.file.clone()),
        ("keywords", "Keywords", d.keywords.join("; ")),
        ("categories", "Categories", d.categories.join("; ")),
        ("rating", "Rating", details.rating.as_ref().map(described).unwrap_or_default()),
        ("predicted", "Predicted", details.predicted.as_ref().map(spelt).unwrap_or_default()),
    ]
}

impl Report for Details {
    fn papers(&self) -> Option<Vec<&Record>> {
        Some(vec![&self.document])
    }

    fn columns(&self) -> Vec<&'static str> {
        facts(self).into_iter().map(|fact| fact.0).chain(["title", "abstract"]).collect()
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let texts = [self.document.title.clone(), self.document.summary.clone()];
        vec![facts(self).into_iter().map(|fact| fact.2).chain(texts).collect()]
    }

    fn show(&self, screen: &mut Screen, _: &Context) -> io::Result<()> {
        screen.say(&BOLD, &self.document.short_title(usize::MAX))?;
        facts(self).iter().try_for_each(|(_, label, value)| screen.field(label, value))?;
        if self.document.withdrawn {
            screen.field(
                "Withdrawn",
                "retracted, or a notice about another paper; it is never recommended",
            )?;
        }
        if !self.document.summary.is_empty() {
            screen.gap()?;
            screen.say(&PLAIN, &self.document.summary)?;
        }
        Ok(())
    }
}
