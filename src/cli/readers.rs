//! `readers`: who reads this library, and who may come in through the server.

use std::io;

use clap::{Args, Subcommand};
use docrec::{Purpose, ReaderSummary};
use serde::Serialize;

use super::context::{Context, Report};
use super::screen::{DIM, PLAIN, Screen};
use super::{Outcome, counted};

#[derive(Args)]
#[command(after_help = "\
Examples:
  docrec readers add ada       Give Ada a token for `docrec serve`
  docrec readers revoke ada    Shut her out, and keep her ratings")]
pub struct Readers {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the readers (the default)
    List,
    /// Give a reader a new token for the server, in place of any that they had
    Add { name: String },
    /// End a reader's token and the address of their digest. Their ratings stay
    Revoke { name: String },
    /// Give a reader another name
    Rename { name: String, new_name: String },
    /// Remove a reader with their ratings and collections, after a backup
    Remove { name: String },
}

#[derive(Serialize)]
struct Roll(Vec<ReaderSummary>);

#[derive(Serialize)]
struct Done {
    reader: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<String>,
    #[serde(skip)]
    verdict: &'static str,
}

impl Readers {
    pub fn run(self, context: &Context) -> Outcome {
        context.expect_plain_format()?;
        let done = |reader, token, verdict| context.print(&Done { reader, token, verdict });
        match self.action.unwrap_or(Action::List) {
            Action::List => context.print(&Roll(context.open()?.readers()?)),
            Action::Add { name } => {
                let token = context.create()?.issue_token(&name, Purpose::Access)?;
                done(
                    name,
                    Some(token.to_string()),
                    "can come in at the server's address, followed by:",
                )
            }
            Action::Revoke { name } => {
                context.open()?.revoke(&name)?;
                done(name, None, "has no token now.")
            }
            Action::Rename { name, new_name } => {
                context.open()?.rename_reader(&name, &new_name)?;
                done(new_name, None, "is the reader's name now.")
            }
            Action::Remove { name } => {
                context.open()?.remove_reader(&name)?;
                done(name, None, "is removed.")
            }
        }
    }
}

impl Report for Roll {
    fn columns(&self) -> Vec<&'static str> {
        vec!["reader", "ratings", "token", "shares"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let row = |ReaderSummary { reader, ratings, token, shares }: &ReaderSummary| {
            vec![reader.clone(), ratings.to_string(), token.to_string(), shares.to_string()]
        };
        self.0.iter().map(row).collect()
    }

    fn show(&self, screen: &mut Screen, _: &Context) -> io::Result<()> {
        if self.0.is_empty() {
            return screen.say(&PLAIN, "No readers yet. A first rating adds one.");
        }
        self.0.iter().try_for_each(|one| {
            let token = if one.token { ", has a token" } else { "" };
            let shares = if one.shares { ", shares" } else { "" };
            let ratings = counted(one.ratings as usize, "rating");
            screen.say(&PLAIN, &format!("{}: {ratings}{token}{shares}", one.reader))
        })
    }
}

impl Report for Done {
    fn columns(&self) -> Vec<&'static str> {
        vec!["reader", "token"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        vec![vec![self.reader.clone(), self.token.clone().unwrap_or_default()]]
    }

    fn show(&self, screen: &mut Screen, _: &Context) -> io::Result<()> {
        screen.say(&PLAIN, &format!("{} {}", self.reader, self.verdict))?;
        let Some(token) = &self.token else { return Ok(()) };
        screen.command(&format!("/?token={token}"))?;
        screen.say(&DIM, "Pass it on privately. Only a hash is kept, so it cannot be shown again.")
    }
}
