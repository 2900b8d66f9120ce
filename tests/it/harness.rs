//! The real binary, run on a library in a scratch folder.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

pub type Row = HashMap<String, String>;

pub struct Docrec {
    scratch: TempDir,
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Docrec {
    /// A folder with no library in it yet.
    pub fn new() -> Self {
        Self { scratch: TempDir::new().unwrap() }
    }

    /// A library of these documents.
    pub fn with(documents: impl IntoIterator<Item = Value>) -> Self {
        let docrec = Self::new();
        docrec.import(documents, &[]);
        docrec
    }

    /// The built-in sample, with its ratings.
    pub fn sample() -> Self {
        let docrec = Self::new();
        docrec.ok(&["import", concat!(env!("CARGO_MANIFEST_DIR"), "/data/papers.jsonl")]);
        docrec.ok(&["import-ratings", concat!(env!("CARGO_MANIFEST_DIR"), "/data/ratings.csv")]);
        docrec
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn library(&self) -> PathBuf {
        self.path("library")
    }

    /// Writes a file where the commands run, and returns its name.
    pub fn write<'a>(&self, name: &'a str, content: impl AsRef<[u8]>) -> &'a str {
        std::fs::write(self.path(name), content).unwrap();
        name
    }

    /// The command, cut off from the user's own library, folders and network. `DOCREC_BIN` names
    /// another build to test, such as a release for the long runs.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let built = env!("CARGO_BIN_EXE_docrec").into();
        let mut command = Command::new(std::env::var_os("DOCREC_BIN").unwrap_or(built));
        command.args(arguments).current_dir(self.scratch.path());
        command.env("DOCREC_LIBRARY", self.library()).env("COLUMNS", "100");
        command.env("HOME", self.path("home")).env("XDG_CACHE_HOME", self.path("cache"));
        command
            .env("DOCREC_OFFLINE", "true")
            .env_remove("DOCREC_READER")
            .env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command(arguments))
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.code, 0, "{arguments:?}: {}", ran.err);
        ran.out
    }

    /// The complaint of a command that must exit with `code`.
    #[track_caller]
    pub fn fails(&self, code: i32, arguments: &[&str]) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.code, code, "{arguments:?}: {}{}", ran.out, ran.err);
        ran.err
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[arguments, &["--format", "json"]].concat())).unwrap()
    }

    #[track_caller]
    pub fn rows(&self, arguments: &[&str]) -> Vec<Row> {
        let csv = self.ok(&[arguments, &["--format", "csv"]].concat());
        csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
    }

    #[track_caller]
    pub fn column(&self, name: &str, arguments: &[&str]) -> Vec<String> {
        self.rows(arguments).into_iter().map(|row| row[name].clone()).collect()
    }

    /// The ids of the documents that a command lists.
    #[track_caller]
    pub fn ids(&self, arguments: &[&str]) -> Vec<String> {
        self.column("document", arguments)
    }

    #[track_caller]
    pub fn import(&self, documents: impl IntoIterator<Item = Value>, options: &[&str]) -> Value {
        let lines: String = documents.into_iter().map(|document| format!("{document}\n")).collect();
        self.json(&[&["import", self.write("documents.jsonl", lines)], options].concat())
    }

    /// Imports a table of ratings.
    #[track_caller]
    pub fn rate_all(&self, table: &str) {
        self.ok(&["import-ratings", self.write("ratings.csv", table)]);
    }
}

impl Ran {
    pub fn of(mut command: Command) -> Self {
        command.output().unwrap().into()
    }
}

impl From<Output> for Ran {
    /// The code of a process that was killed is -1.
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

/// A made-up word, different for each number, that stemming leaves alone.
pub fn word(number: usize) -> String {
    let letter = |digit: usize| char::from(b"bcdfghjkmnpqrtvw"[digit % 16]);
    format!(
        "z{}o{}a{}u{}x",
        letter(number),
        letter(number / 16),
        letter(number / 256),
        letter(number / 4096)
    )
}

/// `each` papers on each of `subjects` subjects, with the ids `s0-0`, `s0-1` and so on. An
/// abstract has twelve of its subject's forty words, and eight of two hundred common ones.
pub fn planted(subjects: usize, each: usize) -> Vec<Value> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut paper = |subject: usize, number: usize| {
        let mut words: Vec<_> =
            (0..12).map(|_| word(200 + 40 * subject + random.usize(..40))).collect();
        words.extend((0..8).map(|_| word(random.usize(..200))));
        json!({"id": format!("s{subject}-{number}"), "title": words[..3].join(" "), "abstract": words[3..].join(" ")})
    };
    (0..subjects * each).map(|at| paper(at / each, at % each)).collect()
}

/// Property tests try the same `cases` every time.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
