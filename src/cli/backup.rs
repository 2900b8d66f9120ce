//! `backup` and `restore`.

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use docrec::{Backup, Library, Totals};
use indicatif::DecimalBytes;
use serde::Serialize;

use super::Outcome;
use super::context::{Context, Report, quoted};
use super::maintain::holdings;
use super::screen::{PLAIN, Screen};

#[derive(Args)]
#[command(after_help = "\
A backup holds everything that docrec cannot work out again. The library can be in use meanwhile.

Examples:
  docrec backup                   Among the backups that docrec keeps in the library's folder
  docrec backup /mnt/elsewhere    On another disk")]
pub struct MakeBackup {
    /// A new file, or a folder to put one in
    #[arg(value_name = "FILE")]
    to: Option<PathBuf>,
}

#[derive(Args)]
#[command(after_help = "\
What the library held until then is kept as another backup. A server can go on running.

Examples:
  docrec restore                                   List the library's own backups
  docrec restore papers.sqlite.gz --library /tmp/a  Look at one without touching your library")]
pub struct Restore {
    /// A backup, or a copy of library.sqlite
    file: Option<PathBuf>,
}

#[derive(Serialize)]
struct Listed {
    file: String,
    time: i64,
    occasion: &'static str,
    bytes: u64,
}

#[derive(Serialize)]
struct Backups {
    backups: Vec<Listed>,
}

#[derive(Serialize)]
struct Restored {
    #[serde(flatten)]
    totals: Totals,
    replaced: Option<String>,
}

impl MakeBackup {
    pub fn run(self, context: &Context) -> Outcome {
        context.expect_plain_format()?;
        context.print(&Listed::from(context.open()?.back_up(self.to.as_deref())?))
    }
}

impl Restore {
    pub fn run(self, context: &Context) -> Outcome {
        context.expect_plain_format()?;
        let Some(file) = self.file else {
            let backups = Library::backups(&context.folder).into_iter().map(Listed::from).collect();
            return context.print(&Backups { backups });
        };
        let docrec::Restored { totals, replaced } = Library::restore(&context.folder, file)?;
        context.print(&Restored { totals, replaced: replaced.as_deref().map(text) })
    }
}

fn text(path: &Path) -> String {
    path.display().to_string()
}

const COLUMNS: [&str; 4] = ["file", "time", "occasion", "bytes"];

impl From<Backup> for Listed {
    fn from(Backup { file, time, occasion, bytes }: Backup) -> Self {
        Self { file: text(&file), time, occasion: occasion.name(), bytes }
    }
}

impl Report for Listed {
    fn columns(&self) -> Vec<&'static str> {
        COLUMNS.into()
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let Self { file, time, occasion, bytes } = self;
        vec![vec![file.clone(), time.to_string(), occasion.to_string(), bytes.to_string()]]
    }

    fn show(&self, screen: &mut Screen, context: &Context) -> io::Result<()> {
        screen.say(&PLAIN, &format!("Saved {}. To go back to it:", DecimalBytes(self.bytes)))?;
        screen.command(&restoring(&self.file, context))
    }
}

impl Report for Backups {
    fn columns(&self) -> Vec<&'static str> {
        COLUMNS.into()
    }

    fn rows(&self) -> Vec<Vec<String>> {
        self.backups.iter().flat_map(Listed::rows).collect()
    }

    fn show(&self, screen: &mut Screen, context: &Context) -> io::Result<()> {
        if self.backups.is_empty() {
            return screen.say(&PLAIN, "The library's folder holds no backups.");
        }
        screen.say(&PLAIN, "The library's backups, the latest first. Times are in UTC.")?;
        self.backups.iter().try_for_each(|backup| screen.command(&restoring(&backup.file, context)))
    }
}

impl Report for Restored {
    fn columns(&self) -> Vec<&'static str> {
        vec!["documents", "readers", "ratings", "replaced"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let Totals { documents, readers, ratings } = self.totals;
        let counts = [documents, readers, ratings].map(|count| count.to_string());
        vec![counts.into_iter().chain([self.replaced.clone().unwrap_or_default()]).collect()]
    }

    fn show(&self, screen: &mut Screen, _: &Context) -> io::Result<()> {
        screen.say(&PLAIN, &format!("Restored {}.", holdings(self.totals)))?;
        let Some(replaced) = &self.replaced else { return Ok(()) };
        screen.say(&PLAIN, "What the library held until now is kept in:")?;
        screen.command(replaced)
    }
}

fn restoring(file: &str, context: &Context) -> String {
    context.command(&format!("restore {}", quoted(file)))
}
