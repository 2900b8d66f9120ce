//! `edit`, `remove`, `merges`, `merge` and `split`.

use std::io;

use clap::Args;
use docrec::formats::CORRECTABLE;
use docrec::{Library, Merge, Record, Removal, RemovedRating, Selection};
use serde::Serialize;

use super::context::{Context, Report, quoted};
use super::rate::{DOCUMENT_HELP, described};
use super::screen::{BOLD, DIM, Item, PLAIN, Screen, byline};
use super::{Outcome, counted};

#[derive(Args)]
#[command(after_help = format!("\
The fields are {CORRECTABLE}. Semicolons part the items of a list. Corrections outlast any import.

Examples:
  docrec edit smith2020 title='Moss on stone' date=2020-03
  docrec edit smith2020 authors='Ana Souza; Li Wei' doi="))]
pub struct Edit {
    #[arg(value_name = "DOC", help = DOCUMENT_HELP)]
    document: String,
    /// A field and its value. With no value, the field is cleared
    #[arg(value_name = "FIELD=VALUE", value_parser = assignment, required_unless_present = "revert")]
    fields: Vec<(String, String)>,
    /// Take back all corrections of the paper
    #[arg(long, conflicts_with = "fields")]
    revert: bool,
}

#[derive(Args)]
pub struct Remove {
    #[arg(required = true, value_name = "DOC", help = DOCUMENT_HELP)]
    documents: Vec<String>,
    /// Remove them even if other readers' ratings go too
    #[arg(long)]
    force: bool,
}

#[derive(Args)]
pub struct Merges {
    /// Only this paper
    #[arg(value_name = "DOC")]
    document: Option<String>,
}

#[derive(Args)]
pub struct MakeMerge {
    #[arg(value_name = "DOC", help = DOCUMENT_HELP)]
    one: String,
    /// The same work under another name
    #[arg(value_name = "OTHER")]
    other: String,
}

#[derive(Args)]
#[command(after_help = "\
Ratings return to the records that they were given to, and no import joins the parts again.

Examples:
  docrec split smith2020        Every record becomes a paper
  docrec split smith2020 3      The third becomes a paper, and the others stay one")]
pub struct Split {
    #[arg(value_name = "DOC", help = DOCUMENT_HELP)]
    document: String,
    /// The records that leave together, as `docrec merges` numbers them
    #[arg(value_name = "NUMBER")]
    numbers: Vec<usize>,
}

#[derive(Serialize)]
#[serde(transparent)]
struct Merged(Vec<Merge>);

/// A plain list of papers.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Documents(Vec<Record>);

impl Documents {
    pub fn of(library: &Library, reader: &str, selection: &Selection) -> Outcome<Self> {
        let mut all = Vec::new();
        library.export_some(reader, selection, |record| {
            all.push(record);
            Ok(())
        })?;
        Ok(Self(all))
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (field, value) = text.split_once('=').ok_or("give FIELD=VALUE, such as date=2020")?;
    Ok((field.into(), value.into()))
}

impl Edit {
    pub fn run(self, context: &Context) -> Outcome {
        context.expect_plain_format()?;
        let library = context.open()?;
        let edited = if self.revert {
            library.revert(&self.document)
        } else {
            library.edit(&self.document, &self.fields)
        };
        context.print(&library.show(&context.reader, &edited?.id)?)
    }
}

impl Remove {
    pub fn run(self, context: &Context) -> Outcome {
        context.expect_plain_format()?;
        context.print(&context.open()?.remove(&context.reader, &self.documents, self.force)?)
    }
}

impl Merges {
    pub fn run(self, context: &Context) -> Outcome {
        context.print(&Merged(context.open()?.merges(self.document.as_deref())?))
    }
}

impl MakeMerge {
    pub fn run(self, context: &Context) -> Outcome {
        context.expect_plain_format()?;
        context.print(&Merged(vec![context.open()?.merge(&self.one, &self.other)?]))
    }
}

impl Split {
    pub fn run(self, context: &Context) -> Outcome {
        context.expect_plain_format()?;
        context.print(&Documents(context.open()?.split(&self.document, &self.numbers)?))
    }
}

fn list(screen: &mut Screen, documents: &[Record]) -> io::Result<()> {
    screen.papers(documents.iter().map(|document| Item {
        document,
        label: None,
        note: None,
        ends_good_matches: false,
    }))
}

impl Report for Merged {
    fn columns(&self) -> Vec<&'static str> {
        vec!["document", "number", "title", "authors", "date", "venue", "doi", "arxiv", "pmid"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let rows = self.0.iter().flat_map(|Merge { document, records }| {
            (1..).zip(records).map(|(number, r): (usize, _)| {
                let (number, authors) = (&number.to_string(), &r.authors.join("; "));
                let row = [&document.id, number, &r.title, authors, &r.date, &r.venue];
                row.into_iter().chain([&r.doi, &r.arxiv, &r.pmid]).cloned().collect()
            })
        });
        rows.collect()
    }

    fn show(&self, screen: &mut Screen, context: &Context) -> io::Result<()> {
        for Merge { document, records } in &self.0 {
            screen.hanging(&format!("{}  ", document.short_id()), &BOLD, &document.title)?;
            for (number, r) in (1..).zip(records) {
                screen.hanging(&format!("{number:>4}. "), &PLAIN, &r.short_title(200))?;
                let mut facts = vec![byline(r), r.doi.clone(), r.arxiv.clone(), r.pmid.clone()];
                facts.retain(|fact| !fact.is_empty());
                if !facts.is_empty() {
                    screen.hanging("      ", &DIM, &facts.join(" · "))?;
                }
            }
            screen.gap()?;
        }
        let example = match self.0.as_slice() {
            [] => return screen.say(&PLAIN, "No records have been merged."),
            [only] if only.records.len() == 1 => return Ok(()),
            [only] => format!("{} {}", quoted(&only.document.short_id()), only.records.len()),
            _ => "DOC NUMBER".into(),
        };
        screen.say(&PLAIN, "To take out a record that is another work:")?;
        screen.command(&context.command(&format!("split {example}")))
    }
}

impl Report for Documents {
    fn columns(&self) -> Vec<&'static str> {
        vec!["document", "title"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        self.0.iter().map(|part| vec![part.id.clone(), part.title.clone()]).collect()
    }

    fn show(&self, screen: &mut Screen, _: &Context) -> io::Result<()> {
        screen.say(&PLAIN, &counted(self.0.len(), "paper"))?;
        list(screen, &self.0)
    }

    fn papers(&self) -> Option<Vec<&Record>> {
        Some(self.0.iter().collect())
    }
}

impl Report for Removal {
    fn columns(&self) -> Vec<&'static str> {
        vec!["document", "title", "ratings"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let row = |paper: &Record| {
            let ratings = self.ratings.iter().filter(|rating| rating.document == paper.id).count();
            vec![paper.id.clone(), paper.title.clone(), ratings.to_string()]
        };
        self.documents.iter().map(row).collect()
    }

    fn show(&self, screen: &mut Screen, _: &Context) -> io::Result<()> {
        screen.say(
            &PLAIN,
            &format!(
                "Removed {}. A source can bring one back; `dismiss` hides it instead:",
                counted(self.documents.len(), "paper")
            ),
        )?;
        list(screen, &self.documents)?;
        if self.ratings.is_empty() {
            return Ok(());
        }
        screen.gap()?;
        screen.say(&PLAIN, &format!("{} went too:", counted(self.ratings.len(), "rating")))?;
        let row =
            |r: &RemovedRating| vec![r.reader.clone(), r.document.clone(), described(&r.rating)];
        screen
            .table(&["reader", "document", "rating"], &Vec::from_iter(self.ratings.iter().map(row)))
    }
}
