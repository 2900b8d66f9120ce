//! The figures, as Markdown.

use std::time::Duration;

use itertools::Itertools;

use crate::Result;
use crate::draw::Inputs;
use crate::plan::{Job, Step};
use crate::stage::{Stop, Timings};

pub fn begin(Inputs { counts: (papers, ratings), readers, .. }: &Inputs) {
    println!("## {papers} papers, {} readers, {ratings} ratings\n", readers.len());
    println!("| Job | Runs | Median | 99th percentile | Slowest | Median CPU | Peak memory |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
}

pub fn end(stored: u64, input: u64) {
    let ratio = stored as f64 / input as f64;
    println!(
        "\nOn disk: {} for {} of input, {ratio:.1} times as much.\n",
        size(stored),
        size(input)
    );
}

/// Prints the job's rows, and tells whether it went without a failure.
pub fn show(job: &Job, outcome: Result<Vec<Timings>>, with_heading: bool) -> bool {
    let failed = |error| Timings { costs: Vec::new(), stop: Some(Stop::Failed(error)) };
    let timings = outcome.unwrap_or_else(|error| vec![failed(error.to_string())]);
    if with_heading {
        println!("| **{}** | | | | | | |", job.heading);
    }
    for (step, timings) in job.steps.iter().zip(&timings) {
        if !step.is("quietly") || timings.stop.is_some() {
            println!(
                "| `{}` | {} | {} |",
                job.label(step),
                timings.costs.len(),
                cells(step, timings)
            );
        }
    }
    !timings.iter().any(|timings| matches!(timings.stop, Some(Stop::Failed(_))))
}

fn cells(step: &Step, Timings { costs, stop }: &Timings) -> String {
    let note = match (stop, costs.iter().map(|cost| cost.peak).max()) {
        (Some(Stop::Capped(cap)), _) => format!("stopped at the cap of {} s", cap.as_secs()),
        (Some(Stop::Failed(why)), _) => format!("FAILED: {}", why.split_whitespace().join(" ")),
        (None, None) => if step.is("skip") { "skipped" } else { "not reached" }.into(),
        (None, Some(peak)) => {
            let walls = costs.iter().map(|cost| cost.wall).sorted().collect_vec();
            let cpus = costs.iter().map(|cost| cost.cpu).sorted().collect_vec();
            let at = |all: &[Duration], percent: usize| {
                time(all[(all.len() * percent).div_ceil(100) - 1])
            };
            let tail = if costs.len() < 100 { String::new() } else { at(&walls, 99) };
            return [at(&walls, 50), tail, at(&walls, 100), at(&cpus, 50), size(peak)].join(" | ");
        }
    };
    format!("{note} | | | |")
}

fn time(duration: Duration) -> String {
    match duration.as_secs_f64() * 1e3 {
        // Less than the asking takes means that it was not measured.
        ..0.02 => String::new(),
        ms @ ..10.0 => format!("{ms:.2} ms"),
        ms @ ..100.0 => format!("{ms:.1} ms"),
        ms @ ..1_000.0 => format!("{ms:.0} ms"),
        ms => format!("{:.2} s", ms / 1e3),
    }
}

fn size(bytes: u64) -> String {
    format!("{:.0} MB", bytes as f64 / 1e6)
}
