//! The options, and a run on each size of library.

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Duration;

use clap::Parser;
use regex::Regex;

use crate::draw::Inputs;
use crate::stage::Stage;
use crate::{plan, system, table};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// As in the binary, for the calls that are made in this process.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SIZES: [usize; 3] = [1_000, 100_000, 1_000_000];

/// Times docrec on generated papers and readers, or on yours.
#[derive(Parser)]
pub struct Options {
    /// Only the jobs with a heading or a step that matches this regular expression
    only: Option<Regex>,
    /// How many papers to generate [default: 1000, 100000 and 1000000 in turn]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1_000..))]
    pub size: Option<u32>,
    /// Papers in JSON Lines, each with an id, in place of generated ones
    #[arg(long, value_name = "FILE", conflicts_with = "size")]
    pub papers: Option<PathBuf>,
    /// Their ratings in CSV, in place of generated ones
    #[arg(long, value_name = "FILE", requires = "papers")]
    pub ratings: Option<PathBuf>,
    /// Keep the data and the library in this folder, and use them again unless Building is chosen
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Stop a step after this many seconds
    #[arg(long, default_value_t = 30)]
    cap: u64,
    /// The program to time. The resident library is always this build's
    #[arg(long, env = "DOCREC_BIN", default_value = env!("CARGO_BIN_EXE_docrec"))]
    binary: PathBuf,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

pub fn main() -> ExitCode {
    let options = Options::parse();
    let is_one = options.size.is_some() || options.papers.is_some();
    let outcome = if is_one { measure(&options) } else { each_size() };
    outcome.map_or_else(complain, |()| ExitCode::SUCCESS)
}

fn complain(error: impl std::fmt::Display) -> ExitCode {
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

/// A process for each size, so that none inherits another's peak memory. A debug build, as under
/// `cargo test --all-targets`, takes only the smallest.
fn each_size() -> Result<()> {
    for size in if cfg!(debug_assertions) { &SIZES[..1] } else { &SIZES } {
        let mut again = Command::new(std::env::current_exe()?);
        again.arg(format!("--size={size}")).args(std::env::args_os().skip(1));
        if !again.status()?.success() {
            return Err(format!("the run on {size} papers failed").into());
        }
    }
    Ok(())
}

fn measure(options: &Options) -> Result<()> {
    // Not the system's temporary folder, which may be in memory and sync for free.
    std::fs::create_dir_all(env!("CARGO_TARGET_TMPDIR"))?;
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let name = options.size.map_or("given".into(), |size| size.to_string());
    let folder = std::path::absolute(options.keep.as_deref().unwrap_or(scratch.path()).join(name))?;
    let jobs = plan::jobs();
    let chosen = |job: &&plan::Job| options.only.as_ref().is_none_or(|only| job.matches(only));
    let (building, library) = (&jobs[0], folder.join("library"));
    if library.exists() && chosen(&building) {
        std::fs::remove_dir_all(&library)?;
    }
    let is_fresh = !library.exists();
    let inputs = Inputs::prepare(&folder, options, is_fresh)?;
    let stage = Stage::new(&options.binary, library, &inputs, Duration::from_secs(options.cap))?;
    table::begin(&inputs);
    if is_fresh && !table::show(building, stage.perform(building), true) {
        return Err("the library could not be built".into());
    }
    let (stored, missing) = (system::size(&stage.library)?, plan::left_out(&jobs, &stage)?);
    let (mut heading, mut failures) = (building.heading, 0);
    for job in jobs[1..].iter().filter(chosen) {
        let is_new = std::mem::replace(&mut heading, job.heading) != job.heading;
        failures += usize::from(!table::show(job, stage.perform(job), is_new));
    }
    table::end(stored, system::size(&inputs.papers)? + system::size(&inputs.ratings)?);
    match (failures, missing.join(", ")) {
        (0, missing) if missing.is_empty() => Ok(()),
        (0, missing) => Err(format!("jobs.txt leaves out: {missing}").into()),
        _ => Err(format!("{failures} jobs failed").into()),
    }
}
