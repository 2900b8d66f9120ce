//! The input files, and what each round draws from them to fill in a step's braces.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use fastrand::Rng;
use itertools::Itertools;
use serde::Deserialize;

use crate::corpus::Corpus;
use crate::{Options, Result};

/// So many papers are remembered, which is also how many the avid reader likes.
const SAMPLE: usize = 20_000;
const QUERIES: usize = 200;

#[derive(Deserialize)]
struct Paper {
    id: String,
    #[serde(default)]
    title: String,
}

pub struct Inputs {
    pub folder: PathBuf,
    pub papers: PathBuf,
    pub ratings: PathBuf,
    /// How many papers and ratings they hold.
    pub counts: (usize, usize),
    pub readers: Vec<String>,
    sample: Vec<Paper>,
    /// Two long words of a title each. They are left in `queries.txt`, to be put to other engines.
    queries: Vec<String>,
    random: Mutex<Rng>,
}

/// One round's reader, papers and words.
pub struct Draw<'a> {
    inputs: &'a Inputs,
    pub reader: &'a str,
    pub words: &'a str,
    papers: [&'a Paper; 2],
    /// The number of a paper that the library lacks.
    new: usize,
    /// The last link that the server gave.
    pub link: String,
}

impl Inputs {
    pub fn prepare(folder: &Path, options: &Options, is_fresh: bool) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let corpus = Corpus(options.size.unwrap_or_default() as usize);
        let papers = given_or(&options.papers, folder.join("papers.jsonl"), |out| {
            corpus.write_papers(0..corpus.0, out)
        })?;
        let (count, sample) = sample(&papers)?;
        let ratings =
            given_or(&options.ratings, folder.join("ratings.csv"), |out| match corpus.0 {
                0 => Corpus(sample.len()).write_ratings(&|at| cell(&sample[at].id), out),
                _ => corpus.write_ratings(&|number| format!("p{number}"), out),
            })?;
        let (rows, readers) = readers(&ratings)?;
        let queries: Vec<_> = sample.iter().filter_map(query).take(QUERIES).collect();
        if queries.len() < 2 || readers.is_empty() {
            return Err("there are too few titles or ratings to time".into());
        }
        fs::write(folder.join("queries.txt"), queries.join("\n"))?;
        // In a library that is used again, the same draws would repeat ratings that it has.
        let random = Mutex::new(if is_fresh { Rng::with_seed(1) } else { Rng::new() });
        let (folder, counts) = (folder.to_owned(), (count, rows));
        Ok(Self { folder, papers, ratings, counts, readers, sample, queries, random })
    }

    pub fn draw(&self, round: usize) -> Draw<'_> {
        let mut random = self.random.lock().expect("no draw panics");
        let at = random.usize(1..self.sample.len());
        Draw {
            inputs: self,
            reader: &self.readers[random.usize(..self.readers.len())],
            words: &self.queries[round % self.queries.len()],
            papers: [&self.sample[at], &self.sample[at - 1]],
            new: random.usize(1 << 32..1 << 48),
            link: String::new(),
        }
    }
}

impl Draw<'_> {
    pub fn document(&self) -> &str {
        &self.papers[0].id
    }

    /// What stands for `{name}`. A file is written first.
    pub fn value(&self, name: &str) -> Result<String> {
        let Inputs { folder, papers, ratings, counts, readers, sample, .. } = self.inputs;
        let (corpus, new) = (Corpus(counts.0), self.new);
        let file = |contents: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
            write(&folder.join(name), contents).map(|()| folder.join(name).display().to_string())
        };
        let likes = |rows: &dyn Fn(usize) -> [String; 2], count: usize| {
            let rows =
                (0..count).map(|at| rows(at).map(|it| cell(&it)).join(",") + ",5").join("\n");
            file(&|out| writeln!(out, "reader,document,overall\n{rows}"))
        };
        Ok(match name {
            "papers" => papers.display().to_string(),
            "ratings" => ratings.display().to_string(),
            "new-backup" | "backup" => {
                let path = folder.join("backup.sqlite.gz");
                if name == "new-backup" && path.exists() {
                    fs::remove_file(&path)?;
                }
                path.display().to_string()
            }
            "owner" => readers[0].clone(),
            "doc" => self.document().into(),
            "other" => self.papers[1].id.clone(),
            "title" => self.papers[0].title.clone(),
            "words" => self.words.into(),
            "word" => self.words.split(' ').next().unwrap_or_default().into(),
            "new" => format!("p{new}"),
            "new-paper" => file(&|out| corpus.write_papers(new..new + 1, out))?,
            "2%-more-papers" => file(&|out| corpus.write_papers(new..new + counts.0 / 50, out))?,
            "famous-paper" => file(&|out| {
                let paper = docrec::Record { id: "famous".into(), ..corpus.paper(new) };
                Ok(serde_json::to_writer(out, &paper)?)
            })?,
            "one-rating" => likes(&|_| [readers[0].clone(), self.document().into()], 1)?,
            "everyone-rates-it" => {
                likes(&|at| [readers[at].clone(), "famous".into()], readers.len())?
            }
            "20000-likes" => {
                likes(&|at| ["avid".into(), sample[at].id.clone()], SAMPLE.min(counts.0 / 2))?
            }
            _ => return Err(format!("nothing stands for {{{name}}}").into()),
        })
    }
}

fn given_or(
    given: &Option<PathBuf>,
    own: PathBuf,
    contents: impl Fn(&mut dyn Write) -> io::Result<()>,
) -> io::Result<PathBuf> {
    if given.is_none() && !own.exists() {
        write(&own, &contents)?;
        // Or the kernel would be writing it out during the first job.
        File::open(&own)?.sync_all()?;
    }
    Ok(given.clone().unwrap_or(own))
}

fn write(path: &Path, contents: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path.with_extension("part"))?);
    contents(&mut out).and_then(|()| out.flush())?;
    fs::rename(path.with_extension("part"), path)
}

fn cell(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// How many papers there are, and a sample in no order, with half as many again as the avid like.
fn sample(path: &Path) -> Result<(usize, Vec<Paper>)> {
    let named = |error: &dyn std::fmt::Display| format!("{}: {error}", path.display());
    let (mut random, mut sample, mut count) = (Rng::with_seed(0), Vec::new(), 0);
    for line in BufReader::new(File::open(path).map_err(|error| named(&error))?).lines() {
        let (line, at) = (line?, random.usize(..=count));
        count += 1;
        if at < SAMPLE * 3 / 2 {
            sample.push(serde_json::from_str(&line).map_err(|error| named(&error))?);
            let last = sample.len() - 1;
            sample.swap(at, last);
            sample.truncate(SAMPLE * 3 / 2);
        }
    }
    Ok((count, sample))
}

fn query(paper: &Paper) -> Option<String> {
    let is_long = |word: &&str| word.len() > 5 && word.chars().all(|c| c.is_ascii_alphabetic());
    let (first, second) = paper.title.split(' ').filter(is_long).unique().next_tuple()?;
    Some(format!("{first} {second}").to_lowercase())
}

/// How many rows there are, and whose.
fn readers(path: &Path) -> Result<(usize, Vec<String>)> {
    let mut table = csv::Reader::from_path(path).map_err(|e| format!("{}: {e}", path.display()))?;
    let column = table.headers()?.iter().position(|label| label == "reader");
    let column = column.ok_or("the ratings need a column named reader")?;
    let (mut names, mut count) = (BTreeSet::new(), 0);
    for row in table.records() {
        names.insert(row?[column].to_owned());
        count += 1;
    }
    Ok((count, names.into_iter().collect()))
}
