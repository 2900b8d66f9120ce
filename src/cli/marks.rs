//! `save`, `dismiss`, `history` and `undo`.

use std::io;

use clap::Args;
use docrec::{HistoryEntry, Mark, Rating, Record, Reverted, Since, Undone};
use serde::Serialize;

use super::context::{Context, Report};
use super::rate::{DOCUMENT_HELP, described};
use super::recommend::positive;
use super::screen::{BOLD, Item, PLAIN, Screen};
use super::{Failure, Outcome, counted};

#[derive(Args)]
#[command(after_help = "Without DOC, it lists the papers that you have saved.")]
pub struct Save {
    #[arg(value_name = "DOC", help = DOCUMENT_HELP)]
    document: Option<String>,
    /// Take it off the saved list
    #[arg(long, requires = "document")]
    remove: bool,
}

#[derive(Args)]
pub struct Dismiss {
    #[arg(value_name = "DOC", help = DOCUMENT_HELP)]
    document: String,
    /// Let it be recommended again
    #[arg(long)]
    remove: bool,
}

#[derive(Args)]
pub struct History {
    /// How many papers
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = positive)]
    top: usize,
}

#[derive(Args)]
#[command(after_help = "\
Run it again to go further back. An imported table of up to 200,000 ratings is one change.")]
pub struct Undo;

#[derive(Serialize)]
struct Marked {
    document: Record,
    rating: Option<Rating>,
    #[serde(skip)]
    verb: &'static str,
}

#[derive(Serialize)]
#[serde(transparent)]
struct Entries {
    entries: Vec<HistoryEntry>,
    /// What to say if there are none.
    #[serde(skip)]
    otherwise: &'static str,
}

impl Save {
    pub fn run(self, context: &Context) -> Outcome {
        let Some(document) = self.document else {
            let entries = context.open()?.saved(&context.reader, usize::MAX)?;
            let otherwise = "Nothing is saved. `docrec save DOC` keeps a paper for later.";
            return context.print(&Entries { entries, otherwise });
        };
        mark(context, &document, Mark::Saved, self.remove)
    }
}

impl Dismiss {
    pub fn run(self, context: &Context) -> Outcome {
        mark(context, &self.document, Mark::Dismissed, self.remove)
    }
}

impl History {
    pub fn run(self, context: &Context) -> Outcome {
        let entries = context.open()?.history(&context.reader, self.top)?;
        context.print(&Entries { entries, otherwise: "You have rated and marked nothing yet." })
    }
}

impl Undo {
    pub fn run(self, context: &Context) -> Outcome {
        context.expect_plain_format()?;
        let nothing = || Failure::Partly(format!("{} has nothing to undo", context.reader));
        context.print(&context.open()?.undo(&context.reader)?.ok_or_else(nothing)?)
    }
}

fn mark(context: &Context, document: &str, mark: Mark, remove: bool) -> Outcome {
    context.expect_plain_format()?;
    let reader = &context.reader;
    let change = match remove {
        true => context.open()?.unmark(reader, document, mark)?,
        false => context.looking_up(document, |library, id| library.mark(reader, id, mark))?,
    };
    let verb = match (mark, remove) {
        (Mark::Saved, false) => "Saved for later",
        (Mark::Saved, true) => "No longer saved",
        (Mark::Dismissed, false) => "Dismissed, which is not a dislike",
        (Mark::Dismissed, true) => "No longer dismissed",
    };
    context.print(&Marked { document: change.document, rating: change.after, verb })
}

/// A paper in a sentence.
pub fn named(paper: &Record) -> String {
    format!("“{}” ({})", paper.short_title(70), paper.short_id())
}

fn state(rating: Option<Rating>) -> String {
    rating.as_ref().map_or("unrated".into(), described)
}

impl Report for Marked {
    fn columns(&self) -> Vec<&'static str> {
        vec!["document", "rating"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        vec![vec![self.document.id.clone(), state(self.rating)]]
    }

    fn show(&self, screen: &mut Screen, _: &Context) -> io::Result<()> {
        screen.say(&BOLD, &format!("{}: {}", self.verb, named(&self.document)))
    }
}

impl Report for Entries {
    fn columns(&self) -> Vec<&'static str> {
        vec!["document", "date", "rating", "title"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let row = |HistoryEntry { document, rating, time }: &HistoryEntry| {
            let day = Since::at(*time).to_string();
            vec![document.id.clone(), day, described(rating), document.title.clone()]
        };
        self.entries.iter().map(row).collect()
    }

    fn show(&self, screen: &mut Screen, _: &Context) -> io::Result<()> {
        if self.entries.is_empty() {
            return screen.say(&PLAIN, self.otherwise);
        }
        let note = |e: &HistoryEntry| format!("{}: {}", Since::at(e.time), described(&e.rating));
        let notes: Vec<_> = self.entries.iter().map(note).collect();
        screen.papers(self.entries.iter().zip(&notes).map(|(entry, note)| Item {
            document: &entry.document,
            label: None,
            ends_good_matches: false,
            note: Some(note),
        }))
    }
}

impl Report for Undone {
    fn columns(&self) -> Vec<&'static str> {
        vec!["document", "undone", "restored"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let row = |r: &Reverted| vec![r.document.id.clone(), state(r.undone), state(r.restored)];
        self.papers.iter().map(row).collect()
    }

    fn show(&self, screen: &mut Screen, _: &Context) -> io::Result<()> {
        let (day, papers) = (Since::at(self.time), counted(self.count, "paper"));
        screen.say(&BOLD, &format!("Undid your change of {day} to {papers}:"))?;
        for Reverted { document, undone, restored } in &self.papers {
            let (paper, was, is) = (named(document), state(*undone), state(*restored));
            screen.hanging("  ", &PLAIN, &format!("{paper}: {was} → {is}"))?;
        }
        match self.count - self.papers.len() {
            0 => Ok(()),
            more => screen.hanging("  ", &PLAIN, &format!("and {more} more")),
        }
    }
}
