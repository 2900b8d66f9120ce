//! `generate`: completions and the man page, both made from the commands' own definitions.

use std::io::{self, Write};

use clap::{Args, Command, CommandFactory, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;

use super::context::Context;
use super::{Cli, Outcome};

const ENVIRONMENT: &str = ".SH ENVIRONMENT
DOCREC_LIBRARY, DOCREC_READER and DOCREC_OFFLINE stand in for the options of those names.\n";

#[derive(Args)]
#[command(after_help = "\
Examples:
  docrec generate bash > ~/.local/share/bash-completion/completions/docrec
  docrec generate fish > ~/.config/fish/completions/docrec.fish
  docrec generate man > ~/.local/share/man/man1/docrec.1")]
pub struct Generate {
    /// A shell, or man
    #[arg(value_parser = ["bash", "elvish", "fish", "powershell", "zsh", "man"])]
    what: String,
}

impl Generate {
    pub fn run(self, context: &Context) -> Outcome {
        // clap_complete panics if it cannot write, so the text is made in memory.
        let mut text = Vec::new();
        match Shell::from_str(&self.what, false) {
            Ok(shell) => clap_complete::generate(shell, &mut Cli::command(), "docrec", &mut text),
            Err(_) => text = man_page()?.into(),
        }
        let mut out = context.output();
        out.write_all(&text)?;
        Ok(out.flush()?)
    }
}

/// One page, with a section for each command.
fn man_page() -> io::Result<String> {
    let (docrec, mut start) = (Cli::command(), Vec::new());
    let man = Man::new(docrec.clone());
    man.render_title(&mut start)?;
    man.render_name_section(&mut start)?;
    let mut page = String::from_utf8_lossy(&start).into_owned() + &sections(docrec.clone())?;
    add_commands(&mut page, &docrec, "docrec")?;
    Ok(page + ENVIRONMENT)
}

fn add_commands(page: &mut String, parent: &Command, path: &str) -> io::Result<()> {
    for command in parent.get_subcommands() {
        let name = format!("{path} {}", command.get_name());
        let command = command.clone().bin_name(&name);
        let mut command = command.disable_help_flag(true).disable_help_subcommand(true);
        command.build();
        *page += &format!(".SH \"{}\"\n", name.to_uppercase());
        *page += &sections(command.clone())?.replace(".SH", ".SS");
        add_commands(page, &command, &name)?;
    }
    Ok(())
}

fn sections(command: Command) -> io::Result<String> {
    let (has_examples, mut text) = (command.get_after_help().is_some(), Vec::new());
    let man = Man::new(command);
    man.render_synopsis_section(&mut text)?;
    man.render_description_section(&mut text)?;
    man.render_options_section(&mut text)?;
    if has_examples {
        man.render_extra_section(&mut text)?;
    }
    let line = |line: &str| match line {
        ".SH EXTRA" => ".PP\n".into(),
        // Examples are in columns, which must not be filled.
        _ if line.starts_with("  ") => format!(".nf\n{line}\n.fi\n"),
        _ => format!("{line}\n"),
    };
    Ok(String::from_utf8_lossy(&text).lines().map(line).collect())
}
