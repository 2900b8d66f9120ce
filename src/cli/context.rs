//! The options that every command takes, and the ways in which a command answers.

use std::io::{self, IsTerminal, StdoutLock, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use clap::builder::FalseyValueParser;
use clap::{Args, ValueEnum};
use docrec::formats::{self, ExportFormat};
use docrec::sources::Client;
use docrec::{Library, Progress, Record};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::marks::named;
use super::screen::{Screen, remark};
use super::{Failure, Outcome};

const DEFAULT_READER: &str = "me";

#[derive(Args, Clone)]
#[command(next_help_heading = "Everywhere")]
pub struct Globals {
    /// The library's folder [default: docrec, in your data folder]
    #[arg(long, global = true, env = "DOCREC_LIBRARY", value_name = "DIR", hide_env_values = true)]
    pub library: Option<PathBuf>,
    /// Who is reading
    #[arg(long, global = true, env = "DOCREC_READER", value_name = "NAME", default_value = DEFAULT_READER, hide_env_values = true)]
    pub reader: String,
    /// The form of the output. Lists of papers take the bibliography formats too, and digests the last three
    #[arg(long, global = true, value_enum, ignore_case = true, default_value_t = Format::Table)]
    pub format: Format,
    /// Never use the network
    #[arg(long, global = true, env = "DOCREC_OFFLINE", value_parser = FalseyValueParser::new(), hide_env_values = true)]
    pub offline: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    Jsonl,
    Bibtex,
    Ris,
    CslJson,
    Markdown,
    Html,
    Atom,
}

impl Format {
    /// The bibliography format of this name, if it is one that only papers can be written in.
    pub fn bibliography(self) -> Option<ExportFormat> {
        match self {
            Self::Table | Self::Json | Self::Csv | Self::Markdown | Self::Html | Self::Atom => None,
            Self::Jsonl => Some(ExportFormat::Jsonl),
            Self::Bibtex => Some(ExportFormat::Bibtex),
            Self::Ris => Some(ExportFormat::Ris),
            Self::CslJson => Some(ExportFormat::CslJson),
        }
    }
}

/// The resolved global options.
pub struct Context {
    pub folder: PathBuf,
    pub reader: String,
    pub format: Format,
    offline: bool,
    bar: Arc<Mutex<Option<ProgressBar>>>,
}

/// Something that a command prints.
pub trait Report: Serialize {
    /// The header of its CSV.
    fn columns(&self) -> Vec<&'static str>;
    fn rows(&self) -> Vec<Vec<String>>;
    fn show(&self, screen: &mut Screen, context: &Context) -> io::Result<()>;
    /// Its papers, if it can be printed as a bibliography.
    fn papers(&self) -> Option<Vec<&Record>> {
        None
    }
}

impl Context {
    pub fn new(globals: Globals) -> Outcome<Self> {
        let nowhere =
            || Failure::Usage("you have no data folder: name a library with --library DIR".into());
        let folder = globals.library.or_else(default_folder).ok_or_else(nowhere)?;
        // A name with a control character stays as it is, to be refused.
        let odd = globals.reader.contains(char::is_control);
        let reader = if odd { globals.reader } else { formats::name(&globals.reader) };
        Ok(Self {
            folder,
            reader,
            format: globals.format,
            offline: globals.offline,
            bar: Arc::default(),
        })
    }

    pub fn open(&self) -> Outcome<Library> {
        Ok(self.watched(Library::open(&self.folder)?))
    }

    pub fn create(&self) -> Outcome<Library> {
        Ok(self.watched(Library::create(&self.folder)?))
    }

    /// The way to the services. It sets nothing up until it is used.
    pub fn client(&self) -> Client {
        Client::from_env(self.offline)
    }

    /// Runs `action` on a document, which is looked up first if the library lacks its identifier.
    pub fn looking_up<T>(
        &self,
        document: &str,
        action: impl Fn(&Library, &str) -> docrec::Result<T>,
    ) -> Outcome<T> {
        let may_be_found = Library::can_look_up(document);
        let library = if may_be_found { self.create()? } else { self.open()? };
        let (done, found) =
            library.looking_up(document, &self.client(), |id| action(&library, id))?;
        if let Some(paper) = found {
            self.clear_progress();
            remark(&format!("Looked up {} and added it to the library.", named(&paper)));
        }
        Ok(done)
    }

    fn watched(&self, library: Library) -> Library {
        let bar = self.bar.clone();
        let library = library.on_remark(move |text| {
            clear(&bar);
            super::screen::remark(text);
        });
        if !io::stderr().is_terminal() {
            return library;
        }
        let bar = self.bar.clone();
        library.on_progress(move |progress| {
            draw(
                bar.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(new_bar),
                progress,
            );
        })
    }

    /// Standard output, with the progress bar out of the way.
    pub fn output(&self) -> io::BufWriter<StdoutLock<'static>> {
        self.clear_progress();
        io::BufWriter::with_capacity(64 << 10, io::stdout().lock())
    }

    pub fn clear_progress(&self) {
        clear(&self.bar);
    }

    pub fn screen(&self) -> Screen {
        Screen::new(self.output())
    }

    /// Refuses a bibliography format before any work is done.
    pub fn expect_plain_format(&self) -> Outcome {
        match self.format {
            Format::Table | Format::Json | Format::Csv => Ok(()),
            _ => Err(Failure::Usage("this command prints --format table, json or csv".into())),
        }
    }

    pub fn print(&self, report: &impl Report) -> Outcome {
        if let Some((format, papers)) = self.format.bibliography().zip(report.papers()) {
            let mut writer = formats::Writer::new(format, self.output());
            papers.into_iter().try_for_each(|paper| writer.write(paper))?;
            return Ok(writer.finish()?);
        }
        self.expect_plain_format()?;
        match self.format {
            Format::Json => self.print_json(report),
            Format::Csv => {
                let mut csv = self.output();
                formats::write_row(&mut csv, report.columns())?;
                report.rows().into_iter().try_for_each(|row| formats::write_row(&mut csv, row))?;
                Ok(csv.flush()?)
            }
            _ => {
                let mut screen = self.screen();
                report.show(&mut screen, self)?;
                Ok(screen.flush()?)
            }
        }
    }

    pub fn print_json(&self, value: &impl Serialize) -> Outcome {
        let mut out = self.output();
        // JSON escapes only some of the characters that steer a terminal.
        for line in serde_json::to_string_pretty(value).map_err(io::Error::from)?.lines() {
            writeln!(out, "{}", formats::harmless(line))?;
        }
        Ok(out.flush()?)
    }

    /// A command line that runs `arguments` on this library as this reader, ready to paste.
    pub fn command(&self, arguments: &str) -> String {
        let program = std::env::args_os().next().map_or("docrec".into(), PathBuf::from);
        let mut line = format!("{} {arguments}", quoted(&program.to_string_lossy()));
        let set = |variable| std::env::var_os(variable).filter(|value| !value.is_empty());
        if set("DOCREC_LIBRARY").map(PathBuf::from).or_else(default_folder).as_ref()
            != Some(&self.folder)
        {
            line += &format!(" --library {}", quoted(&self.folder.to_string_lossy()));
        }
        if set("DOCREC_READER").unwrap_or(DEFAULT_READER.into()) != *self.reader {
            line += &format!(" --reader {}", quoted(&self.reader));
        }
        line
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.clear_progress();
    }
}

fn default_folder() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("docrec"))
}

/// `word` as one argument of a shell.
pub fn quoted(word: &str) -> String {
    let plain =
        |c: char| c.is_alphanumeric() || "._-/:@+".contains(c) || cfg!(windows) && c == '\\';
    if !word.is_empty() && word.chars().all(plain) {
        word.into()
    } else if cfg!(windows) {
        format!("\"{}\"", word.replace('"', "\"\""))
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

fn clear(bar: &Mutex<Option<ProgressBar>>) {
    if let Some(bar) = bar.lock().unwrap_or_else(PoisonError::into_inner).take() {
        bar.finish_and_clear();
    }
}

fn new_bar() -> ProgressBar {
    let bar = ProgressBar::new_spinner();
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

fn draw(bar: &ProgressBar, Progress { task, done, total }: Progress) {
    if bar.message() != task {
        let template = match (total, done) {
            (Some(_), _) => "{msg} {wide_bar} {human_pos}/{human_len} ",
            (None, 0) => "{spinner} {msg}",
            (None, _) => "{spinner} {msg} {human_pos}",
        };
        bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        bar.set_message(task);
        bar.set_length(total.unwrap_or(0) as u64);
    }
    bar.set_position(done as u64);
}
