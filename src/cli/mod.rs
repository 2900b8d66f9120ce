//! The command line: arguments in, one [`docrec::Library`] call, a table, JSON or CSV out.

mod backup;
mod collections;
mod context;
mod curate;
mod demo;
mod digest;
mod embed;
mod evaluate;
mod export;
mod fetch;
mod filters;
mod follow;
mod generate;
mod import;
mod maintain;
mod marks;
mod predict;
mod profile;
mod rate;
mod readers;
mod recommend;
mod screen;
mod search;
mod serve;
mod triage;

use std::ffi::OsString;
use std::io;

use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use context::{Context, Globals};
use docrec::formats;
pub use screen::complain;

const EXAMPLES: &str = "\
Examples:
  docrec demo                               See it work on a sample library
  docrec import library.bib --liked         Bring in the papers that you have
  docrec add-rating 1706.03762 5            Rate one, by id, DOI, arXiv id or a piece of its title
  docrec follow cs.LG                       Have new papers come, then sort them with `docrec triage`
  docrec recommend --diversity criteria     See what to read next, and why";

/// A paper recommender that lives on your own machine and learns from each rating at once
#[derive(Parser)]
#[command(name = "docrec", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Show docrec at work on a built-in sample, away from your own library
    Demo(demo::Demo),
    /// Add papers from files or folders
    Import(import::Import),
    /// Add or replace ratings from a table
    ImportRatings(import::ImportRatings),
    /// Rate a paper. Your next list already knows
    AddRating(rate::AddRating),
    /// Take back a rating
    RemoveRating(rate::RemoveRating),
    /// Say what to read next, and why
    Recommend(recommend::Recommend),
    /// Take a paper's score apart
    Why(profile::Why),
    /// See and correct what docrec has learned about you
    Profile(profile::Profile),
    /// Declare an interest, or retire one
    Interest(profile::Interest),
    /// Follow an arXiv category, a search or a feed, or list what you follow
    Follow(follow::Follow),
    /// Bring in what is new in your sources
    Fetch(fetch::Fetch),
    /// Sort the new papers one at a time, with single keys
    Triage(triage::Triage),
    /// Write the close matches among the new papers as Markdown, HTML or Atom
    Digest(digest::MakeDigest),
    /// Keep a paper for later, or list those kept
    Save(marks::Save),
    /// Take a paper off your lists without disliking it
    Dismiss(marks::Dismiss),
    /// List what you rated, saved and dismissed last
    History(marks::History),
    /// Take back your last rating, mark or import of ratings
    Undo(marks::Undo),
    /// Remove old fetched papers that nobody touched
    Prune(fetch::Prune),
    /// Predict the scores that a reader would give
    Predict(predict::Predict),
    /// List the readers whose taste is nearest to yours
    #[command(alias = "neighbors")]
    Neighbours(predict::Neighbours),
    /// Measure which model suits your library, on its own ratings
    Evaluate(evaluate::Evaluate),
    /// Find papers by words, phrases, authors and years
    Search(search::Search),
    /// Show one paper, with your scores or the predicted ones
    Show(search::Show),
    /// List the papers most like one
    Similar(search::Similar),
    /// List, fill, rename and delete collections
    #[command(alias = "collection")]
    Collections(collections::Collections),
    /// Correct a paper's fields
    Edit(curate::Edit),
    /// Remove papers, with their ratings
    Remove(curate::Remove),
    /// List the papers that were made from several records
    Merges(curate::Merges),
    /// Make two papers one
    Merge(curate::MakeMerge),
    /// Undo a wrong merge for good
    Split(curate::Split),
    /// Write out the papers
    Export(export::Export),
    /// Write out the ratings
    ExportRatings(export::ExportRatings),
    /// Match papers by meaning as well as by words, with a small language model
    Embed(embed::Embed),
    /// Open a reading room for the browser, with a JSON API
    Serve(serve::Serve),
    /// List the readers, give one a token for the server, or revoke, rename or remove one
    Readers(readers::Readers),
    /// Save the library in one file
    Backup(backup::MakeBackup),
    /// Go back to a backup, or list them
    Restore(backup::Restore),
    /// Verify the database, and that all derived state equals a recomputation
    Check(maintain::Check),
    /// Refit the statistics and recompute all derived state
    Rebuild(maintain::Rebuild),
    /// Write a shell's completions, or the man page
    Generate(generate::Generate),
}

impl Cli {
    /// Reads the command line. A reader named on it, unlike a default one, narrows `export-ratings`.
    pub fn read() -> Self {
        let matches = Self::command().try_get_matches().unwrap_or_else(|error| refuse(&error));
        let mut cli = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        if let Command::ExportRatings(command) = &mut cli.command {
            command.own = matches.value_source("reader") == Some(ValueSource::CommandLine);
        }
        cli
    }

    pub fn run(self) -> Outcome {
        let context = &Context::new(self.globals)?;
        match self.command {
            Command::Demo(command) => command.run(context),
            Command::Import(command) => command.run(context),
            Command::ImportRatings(command) => command.run(context),
            Command::AddRating(command) => command.run(context),
            Command::RemoveRating(command) => command.run(context),
            Command::Recommend(command) => command.run(context),
            Command::Why(command) => command.run(context),
            Command::Profile(command) => command.run(context),
            Command::Interest(command) => command.run(context),
            Command::Follow(command) => command.run(context),
            Command::Fetch(command) => command.run(context),
            Command::Triage(command) => command.run(context),
            Command::Digest(command) => command.run(context),
            Command::Save(command) => command.run(context),
            Command::Dismiss(command) => command.run(context),
            Command::History(command) => command.run(context),
            Command::Undo(command) => command.run(context),
            Command::Prune(command) => command.run(context),
            Command::Predict(command) => command.run(context),
            Command::Neighbours(command) => command.run(context),
            Command::Evaluate(command) => command.run(context),
            Command::Search(command) => command.run(context),
            Command::Show(command) => command.run(context),
            Command::Similar(command) => command.run(context),
            Command::Collections(command) => command.run(context),
            Command::Edit(command) => command.run(context),
            Command::Remove(command) => command.run(context),
            Command::Merges(command) => command.run(context),
            Command::Merge(command) => command.run(context),
            Command::Split(command) => command.run(context),
            Command::Export(command) => command.run(context),
            Command::ExportRatings(command) => command.run(context),
            Command::Embed(command) => command.run(context),
            Command::Serve(command) => command.run(context),
            Command::Readers(command) => command.run(context),
            Command::Backup(command) => command.run(context),
            Command::Restore(command) => command.run(context),
            Command::Check(command) => command.run(context),
            Command::Rebuild(command) => command.run(context),
            Command::Generate(command) => command.run(context),
        }
    }
}

/// Ends with clap's message, which quotes the arguments. So it is made from harmless ones.
fn refuse(error: &clap::Error) -> ! {
    let harmless = |text: OsString| formats::harmless(&text.to_string_lossy()).into_owned();
    match Cli::command().try_get_matches_from(std::env::args_os().map(harmless)) {
        Err(error) => error.exit(),
        Ok(_) => clap::Error::new(error.kind()).exit(),
    }
}

type Outcome<T = ()> = Result<T, Failure>;

/// Why a command did not do all that it was asked.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Library(docrec::Error),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    #[error("{0}")]
    Usage(String),
    /// The details have been printed.
    #[error("{0}")]
    Partly(String),
    #[error("nobody is reading the output")]
    ClosedPipe,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Self::ClosedPipe
        } else {
            Self::Output(error)
        }
    }
}

impl From<docrec::Error> for Failure {
    fn from(error: docrec::Error) -> Self {
        match error {
            docrec::Error::Io { source, .. } if source.kind() == io::ErrorKind::BrokenPipe => {
                Self::ClosedPipe
            }
            error => Self::Library(error),
        }
    }
}

/// An output error met inside a library call.
fn unwritable(error: io::Error) -> docrec::Error {
    docrec::Error::at("standard output".as_ref())(error)
}

/// "1 paper", "2 papers".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count as u64), if count == 1 { "" } else { "s" })
}
