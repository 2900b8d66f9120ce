//! `check` and `rebuild`.

use std::io;

use clap::Args;
use docrec::Totals;
use serde::Serialize;

use super::context::{Context, Report};

use super::screen::{PLAIN, Screen, remark};
use super::{Failure, Outcome, counted};

const FAULTS_SHOWN: usize = 20;

#[derive(Args)]
pub struct Check;

#[derive(Args)]
pub struct Rebuild;

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    totals: Totals,
    #[serde(skip)]
    verdict: &'static str,
}

impl Check {
    pub fn run(self, context: &Context) -> Outcome {
        let library = context.open()?;
        let faults = library.check()?;
        if faults.is_empty() {
            let verdict = "The database is sound, and all derived state equals a recomputation";
            return context.print(&Summary { totals: library.totals()?, verdict });
        }
        context.clear_progress();
        faults.iter().take(FAULTS_SHOWN).for_each(|fault| remark(fault));
        let (found, rebuild) = (counted(faults.len(), "fault"), context.command("rebuild"));
        Err(Failure::Partly(format!("{found} found. `{rebuild}` remakes all derived state")))
    }
}

impl Rebuild {
    pub fn run(self, context: &Context) -> Outcome {
        context.expect_plain_format()?;
        let library = context.open()?;
        library.rebuild()?;
        context.print(&Summary { totals: library.totals()?, verdict: "Rebuilt" })
    }
}

impl Report for Summary {
    fn columns(&self) -> Vec<&'static str> {
        vec!["documents", "readers", "ratings"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let Totals { documents, readers, ratings } = self.totals;
        vec![[documents, readers, ratings].map(|count| count.to_string()).into()]
    }

    fn show(&self, screen: &mut Screen, _: &Context) -> io::Result<()> {
        screen.say(&PLAIN, &format!("{}: {}.", self.verdict, holdings(self.totals)))
    }
}

/// "120 papers and 868 ratings by 41 readers".
pub fn holdings(Totals { documents, readers, ratings }: Totals) -> String {
    format!(
        "{} and {} by {}",
        counted(documents, "paper"),
        counted(ratings, "rating"),
        counted(readers, "reader")
    )
}
