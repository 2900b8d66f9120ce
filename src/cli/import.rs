//! `import` and `import-ratings`.

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use docrec::formats::{self, Scale};
use docrec::{Error, ImportOptions, ImportReport, Library, RatingsReport};
use serde::Serialize;
use tempfile::TempDir;

use super::context::{Context, Report};
use super::screen::{DIM, PLAIN, Screen, remark};
use super::{Failure, Outcome, counted};

const PROBLEMS_SHOWN: usize = 1_000;

#[derive(Args)]
#[command(after_help = format!("The format is told from the content. docrec reads {}. Folders and Zotero's database are read again by each `docrec fetch`.

Examples:
  docrec import library.bib --liked
  docrec import ~/Zotero --liked-in Thesis
  docrec import new.jsonl --collection 'this week'", formats::READABLE))]
pub struct Import {
    /// Files or folders, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// File the papers in this collection
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// Record the papers as your own: likes without stars
    #[arg(long)]
    liked: bool,
    /// Record as your own only the papers in this Zotero collection; may be repeated
    #[arg(long, value_name = "COLLECTION")]
    liked_in: Vec<String>,
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Import nothing, and stop `fetch` from reading these folders or databases again
    #[arg(long, conflicts_with_all = ["collection", "liked", "liked_in", "dry_run"])]
    forget: bool,
}

#[derive(Args)]
#[command(after_help = "\
The columns are reader, document, overall, topic, novelty, recency, author and time. Only document
and one score are needed. Good rows go in, and bad ones are listed by line.

Example:
  docrec import-ratings ratings.csv")]
pub struct ImportRatings {
    /// CSV, TSV or xlsx tables, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The range of the table's scores, such as 0-10, if it is not 1-5
    #[arg(long, value_name = "LOW-HIGH", allow_hyphen_values = true)]
    scale: Option<Scale>,
}

#[derive(Serialize)]
struct Imported {
    #[serde(flatten)]
    report: ImportReport,
    dry_run: bool,
}

impl Import {
    pub fn run(self, context: &Context) -> Outcome {
        context.expect_plain_format()?;
        let Self { files, collection, liked, liked_in, dry_run, forget } = self;
        let reader = context.reader.clone();
        if forget {
            let library = context.open()?;
            files.iter().try_for_each(|path| library.forget_import(&reader, path))?;
            remark("Forgotten. The papers stay in the library.");
            return Ok(());
        }
        let options = ImportOptions {
            reader,
            collection,
            liked,
            liked_in,
            dry_run,
            ..ImportOptions::default()
        };
        let is_worth_one = || !dry_run && files.iter().any(|file| is_readable(file));
        let (library, _scratch) = library_or_stand_in(context, is_worth_one)?;
        let mut report = library.import(&files, &options)?;
        if report.liked == 0 && report.read > 0 && !options.liked_in.is_empty() {
            let (names, list) = (options.liked_in.join("' or '"), context.command("collections"));
            report.problems.push(format!(
                "no paper of yours is in a Zotero collection '{names}'. `{list}` lists their names"
            ));
        }
        let imported = Imported { report, dry_run };
        concluded(context, &imported, &imported.report.problems)
    }
}

/// The library, which is begun if that `is_worth` it, or else an empty one in a scratch folder, so
/// that a failure leaves none behind.
fn library_or_stand_in(
    context: &Context,
    is_worth: impl FnOnce() -> bool,
) -> Outcome<(Library, Option<TempDir>)> {
    match context.open() {
        Err(Failure::Library(Error::NoLibrary(_))) => {
            if is_worth() {
                return Ok((context.create()?, None));
            }
            let scratch = tempfile::tempdir()?;
            Ok((Library::create(scratch.path())?, Some(scratch)))
        }
        library => Ok((library?, None)),
    }
}

/// Whether a file has a good record, or is empty. A pipe can be read only once, so it is taken on trust.
fn is_readable(path: &Path) -> bool {
    if path == "-" || path.exists() && !path.is_file() && !path.is_dir() {
        return true;
    }
    let (mut found, mut empty) = (false, true);
    let outcome = formats::read_path(path, &mut |entry| {
        found = entry.is_ok();
        empty = false;
        if found { Err(Error::Invalid("one record is enough".into())) } else { Ok(()) }
    });
    found || empty && outcome.is_ok()
}

impl ImportRatings {
    pub fn run(self, context: &Context) -> Outcome {
        context.expect_plain_format()?;
        let ((library, _scratch), mut total) =
            (library_or_stand_in(context, || false)?, RatingsReport::default());
        for file in &self.files {
            let name = file.to_string_lossy();
            match formats::open(file)
                .and_then(|table| library.import_ratings(&name, table, &context.reader, self.scale))
            {
                Ok(report) => {
                    total.read += report.read;
                    total.stored += report.stored;
                    total.rejected += report.rejected;
                    total.new_readers.extend(report.new_readers);
                    total.problems.extend(report.problems);
                }
                Err(error) => total.problems.push(error.to_string()),
            }
        }
        concluded(context, &total, &total.problems)
    }
}

/// Lists the problems, prints the report, and fails if there were any.
pub fn concluded(context: &Context, report: &impl Report, problems: &[String]) -> Outcome {
    context.clear_progress();
    // The last may say why the reading stopped.
    let last = problems.iter().skip(PROBLEMS_SHOWN).next_back();
    problems.iter().take(PROBLEMS_SHOWN).chain(last).for_each(|problem| remark(problem));
    let printed = context.print(report);
    match problems.len() {
        0 => printed,
        count @ ..=PROBLEMS_SHOWN => {
            Err(Failure::Partly(format!("{}, listed above", counted(count, "problem"))))
        }
        count => Err(Failure::Partly(format!(
            "{}; --format json lists them all",
            counted(count, "problem")
        ))),
    }
}

impl Report for Imported {
    fn columns(&self) -> Vec<&'static str> {
        vec!["read", "added", "merged", "rejected"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let ImportReport { read, added, merged, rejected, .. } = self.report;
        vec![[read, added, merged, rejected].map(|count| count.to_string()).into()]
    }

    fn show(&self, screen: &mut Screen, context: &Context) -> io::Result<()> {
        let ImportReport { read, added, merged, rejected, liked, without_abstract, .. } =
            self.report;
        let summary = format!(
            "Read {}: {added} added, {merged} already in the library, {rejected} rejected.",
            counted(read, "record")
        );
        screen.say(&PLAIN, &summary)?;
        if liked > 0 {
            screen.say(&PLAIN, &format!("{} recorded as your own.", counted(liked, "paper")))?;
        }
        if without_abstract > 0 {
            let advice = "A title is enough to go on, but abstracts give better lists. Import an export that has them, or have them looked up by DOI, arXiv id or PMID:";
            screen.say(
                &DIM,
                &format!("{without_abstract} of those added came without an abstract. {advice}"),
            )?;
            screen.command(&context.command("fetch --abstracts"))?;
        }
        if self.dry_run {
            screen.say(&DIM, "This was a dry run: nothing has changed.")
        } else {
            Ok(())
        }
    }
}

impl Report for RatingsReport {
    fn columns(&self) -> Vec<&'static str> {
        vec!["read", "stored", "rejected"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        vec![[self.read, self.stored, self.rejected].map(|count| count.to_string()).into()]
    }

    fn show(&self, screen: &mut Screen, _: &Context) -> io::Result<()> {
        let Self { read, stored, rejected, new_readers, .. } = self;
        screen.say(
            &PLAIN,
            &format!("Read {}: {stored} stored, {rejected} rejected.", counted(*read, "rating")),
        )?;
        match new_readers.len() {
            0 => Ok(()),
            count @ ..=8 => screen.say(
                &PLAIN,
                &format!("{}: {}.", counted(count, "new reader"), new_readers.join(", ")),
            ),
            count => screen.say(&PLAIN, &format!("{}.", counted(count, "new reader"))),
        }
    }
}
