//! Times every command, model and route, and prints a Markdown table for each size of library.
//!
//! `jobs.txt` says what is timed, and `cargo bench -- --help` lists the options. It needs Linux.

#[cfg(target_os = "linux")]
mod corpus;
#[cfg(target_os = "linux")]
mod draw;
#[cfg(target_os = "linux")]
mod plan;
#[cfg(target_os = "linux")]
mod run;
#[cfg(target_os = "linux")]
mod server;
#[cfg(target_os = "linux")]
mod stage;
#[cfg(target_os = "linux")]
mod system;
#[cfg(target_os = "linux")]
mod table;

#[cfg(target_os = "linux")]
use run::{Options, Result, main};

/// It succeeds, so that `cargo test --all-targets` does.
#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("Nothing was timed: the benchmark needs Linux.");
}
