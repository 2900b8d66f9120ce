//! Performing a job: its rounds, and each kind of step.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use docrec::{Criterion, Library, Rating, Request, Score, Scores};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;

use crate::Result;
use crate::corpus::Corpus;
use crate::draw::{Draw, Inputs};
use crate::plan::{Job, Step};
use crate::server::{self, Server};
use crate::system::{self, Cost};

/// A job that names no number gets so many rounds, or as many as begin within `MOMENT`.
const ROUNDS: usize = 15;
const MOMENT: Duration = Duration::from_secs(1);
/// How long a crowd of clients keeps at it.
const CROWDED: Duration = Duration::from_secs(10);

pub struct Stage<'a> {
    binary: &'a Path,
    pub library: PathBuf,
    pub inputs: &'a Inputs,
    pub cap: Duration,
    feed: String,
    braces: Regex,
    resident: OnceLock<Library>,
}

/// What became of one step.
#[derive(Clone, Default)]
pub struct Timings {
    pub costs: Vec<Cost>,
    /// Why the job ended here, if it did.
    pub stop: Option<Stop>,
}

#[derive(Clone)]
pub enum Stop {
    Capped(Duration),
    Failed(String),
}

/// One job under way. It has a server of its own, so the peak memory is its own too.
struct Performance<'a> {
    stage: &'a Stage<'a>,
    job: &'a Job,
    server: Option<Server>,
    timings: Mutex<Vec<Timings>>,
}

impl<'a> Stage<'a> {
    pub fn new(
        binary: &'a Path,
        library: PathBuf,
        inputs: &'a Inputs,
        cap: Duration,
    ) -> Result<Self> {
        let (feed, braces) = (server::feed(Corpus(inputs.counts.0))?, Regex::new(r"\{[\w%-]+\}")?);
        Ok(Self { binary, library, inputs, cap, feed, braces, resident: OnceLock::new() })
    }

    /// The program, with the feed standing in for every service.
    pub fn command(&self) -> Command {
        let mut command = Command::new(self.binary);
        command.env_clear().env("DOCREC_LIBRARY", &self.library).env("DOCREC_SERVICES", &self.feed);
        command.env("XDG_CACHE_HOME", &self.inputs.folder).stdin(Stdio::null());
        command
    }

    /// The timings of each of the job's steps.
    pub fn perform(&self, job: &Job) -> Result<Vec<Timings>> {
        let asks = job.steps.iter().any(|step| step.request().is_some());
        let server = asks.then(|| Server::start(self)).transpose()?;
        let timings = Mutex::new(vec![Timings::default(); job.steps.len()]);
        let performance = Performance { stage: self, job, server, timings };
        if performance.round(0, None, |step| step.is("first")) {
            performance.rounds()?;
        }
        performance.round(0, None, |step| step.is("last"));
        Ok(performance.timings.into_inner()?)
    }

    fn fill(&self, text: &str, draw: &Draw, escape: impl Fn(&str) -> String) -> Result<String> {
        self.braces.find_iter(text).try_fold(text.to_owned(), |text, found| {
            let value = match found.as_str().trim_matches(['{', '}']) {
                "link" => draw.link.clone(),
                "feed" => escape(&format!("{}/feed", self.feed)),
                name => escape(&draw.value(name)?),
            };
            Ok(text.replace(found.as_str(), &value))
        })
    }

    fn process(&self, step: &Step, draw: &Draw) -> Result<Cost> {
        let words = step.text.split(' ').map(|word| self.fill(word, draw, str::to_owned));
        let (mut command, complaints) = (self.command(), self.inputs.folder.join("stderr"));
        command.args(words.collect::<Result<Vec<_>>>()?).env("DOCREC_READER", draw.reader);
        command.stdout(Stdio::null()).stderr(File::create(&complaints)?);
        if step.is("typing") {
            system::type_at(&mut command, "q\n")?;
        }
        if step.is("cold") {
            system::evict(&self.library)?;
        }
        match system::run(&mut command, Some(self.cap).filter(|_| !step.is("uncapped")))? {
            (cost, true) => Ok(cost),
            _ => Err(format!("{:.200}", fs::read_to_string(complaints)?).into()),
        }
    }

    /// A step that this process takes itself.
    fn call(&self, name: &str, draw: &Draw) -> Result<()> {
        let (reader, document) = (draw.reader, draw.document());
        let five = Rating::of(Scores::default().with(Criterion::Overall, Score::nearest(5.0)));
        match name {
            "Floor: one sync" => {
                let mut options = File::options();
                let mut file =
                    options.create(true).write(true).open(self.inputs.folder.join("sync"))?;
                file.write_all(&[1; 4_096]).and_then(|()| file.sync_data())?;
            }
            "Floor: reading the input" => {
                for path in [&self.inputs.papers, &self.inputs.ratings] {
                    io::copy(
                        &mut io::BufReader::with_capacity(1 << 18, File::open(path)?),
                        &mut io::sink(),
                    )?;
                }
            }
            "Library: add_rating" => drop(self.resident()?.add_rating(reader, document, five)?),
            "Library: undo" => drop(self.resident()?.undo(reader)?),
            "Library: recommend" => drop(self.resident()?.recommend(reader, &Request::default())?),
            "Library: search" => drop(self.resident()?.search(draw.words, 10)?),
            "Library: similar" => drop(self.resident()?.similar(document, 10)?),
            "Library: show" => drop(self.resident()?.show(reader, document)?),
            _ => return Err("there is no such call".into()),
        }
        Ok(())
    }

    fn resident(&self) -> docrec::Result<&Library> {
        let open = || Library::open(&self.library).map(|it| self.resident.get_or_init(|| it));
        self.resident.get().map_or_else(open, Ok)
    }
}

impl Performance<'_> {
    fn rounds(&self) -> Result<()> {
        let repeat = |times, limit, token: Option<&str>| {
            let (start, usual) =
                (Instant::now(), |step: &Step| !step.is("first") && !step.is("last"));
            (0..times).all(|round| start.elapsed() < limit && self.round(round, token, usual));
        };
        match (self.job.clients.zip(self.server.as_ref()), self.job.times) {
            (Some((clients, server)), _) => {
                let readers = self.stage.inputs.readers.iter().take(clients);
                let tokens =
                    readers.map(|reader| server.admit(reader)).collect::<Result<Vec<_>>>()?;
                std::thread::scope(|scope| {
                    for token in tokens.iter().cycle().take(clients) {
                        scope.spawn(|| repeat(usize::MAX, CROWDED, Some(token)));
                    }
                });
            }
            (None, Some(times)) => repeat(times, 2 * self.stage.cap, None),
            (None, None) => repeat(ROUNDS, MOMENT, None),
        }
        Ok(())
    }

    /// Takes the steps that are `due`, and tells whether all of them came to their end.
    fn round(&self, round: usize, token: Option<&str>, due: impl Fn(&Step) -> bool) -> bool {
        let (mut draw, mut total) = (self.stage.inputs.draw(round), Cost::default());
        let steps = self.job.steps.iter().enumerate();
        steps.filter(|(_, step)| due(step) && !step.is("skip")).all(|(at, step)| {
            let start = Instant::now();
            let cost =
                if step.text == "total" { Ok(total) } else { self.take(step, &mut draw, token) };
            let timings = &mut self.timings.lock().expect("no step panics")[at];
            match &cost {
                Ok(cost) => {
                    total = Cost {
                        wall: total.wall + cost.wall,
                        cpu: total.cpu + cost.cpu,
                        peak: total.peak.max(cost.peak),
                    };
                    timings.costs.push(*cost);
                }
                Err(_) if start.elapsed() >= self.stage.cap && !step.is("uncapped") => {
                    timings.stop = Some(Stop::Capped(self.stage.cap));
                }
                Err(error) => timings.stop = Some(Stop::Failed(error.to_string())),
            }
            cost.is_ok()
        })
    }

    fn take(&self, step: &Step, draw: &mut Draw, token: Option<&str>) -> Result<Cost> {
        let (stage, own) = (self.stage, std::process::id());
        if let Some((request, server)) = step.request().zip(self.server.as_ref()) {
            self.ask(server, request, draw, token)
        } else if step.text == "serve" {
            let start = Instant::now();
            let server = Server::start(stage)?;
            Ok(Cost { wall: start.elapsed(), ..system::watch(server.child.id(), || Ok(()))?.0 })
        } else if step.text.starts_with(char::is_uppercase) {
            Ok(system::watch(own, || stage.call(&step.text, draw))?.0)
        } else {
            stage.process(step, draw)
        }
    }

    fn ask(
        &self,
        server: &Server,
        request: [&str; 3],
        draw: &mut Draw,
        token: Option<&str>,
    ) -> Result<Cost> {
        let ([method, path, body], stage) = (request, self.stage);
        let path =
            stage.fill(path, draw, |it| utf8_percent_encode(it, NON_ALPHANUMERIC).collect())?;
        let body = match body.strip_prefix('@') {
            Some(file) => fs::read(stage.fill(file, draw, str::to_owned)?)?,
            None => {
                stage.fill(body, draw, |it| it.replace('\\', r"\\").replace('"', "\\\""))?.into()
            }
        };
        let (cost, reply) =
            system::watch(server.child.id(), || server.ask(token, method, &path, body))?;
        draw.link = server::link(&reply).unwrap_or_default();
        // Among many clients, the server's time is not this request's.
        Ok(Cost { cpu: if token.is_some() { Duration::ZERO } else { cost.cpu }, ..cost })
    }
}
