//! Every writing command is killed at random moments, and has the disk fail at each of its steps.
//!
//! `DOCREC_KILLS=2000` sets the number of kills, and `DOCREC_FAULT_EVERY=1` leaves out no step.
//! `DOCREC_COMMANDS` is a pattern that narrows the commands.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use super::disk::{self, Fault};
use super::{formats, rated, setting, spoil, tree};
use crate::harness::{Docrec, Ran, planted, word};
use crate::mock::Mock;
use crate::online::on_subject;
use crate::web::server::Server;

/// What the user gave, without the times, which differ from run to run.
const CONTENTS: &str = "
    SELECT 'record', r.name, d.name, r.corrections FROM records r JOIN documents d ON d.id = r.document
    UNION SELECT 'rating', who.name, what.name, json_array(overall, saved IS NULL, owned IS NULL)
        FROM ratings JOIN readers who ON who.id = reader JOIN records what ON what.id = record
    UNION SELECT 'filed', collection, name, 0 FROM filed JOIN records ON id = record
    UNION SELECT 'news', name, 0, 0 FROM arrivals JOIN records ON id = record";

/// A command, and the library that it starts from.
struct Case {
    line: &'static str,
    start: Docrec,
    /// What it starts from. None if it may stop part of the way, and is then to be run again.
    before: Option<BTreeSet<String>>,
    after: BTreeSet<String>,
    steps: usize,
    duration: Duration,
}

struct Cases {
    all: Vec<Case>,
    mock: Mock,
}

impl Cases {
    fn new() -> Self {
        let mut cases = Self { all: Vec::new(), mock: Mock::start([on_subject(0, 0, 1)]) };
        let base = rated();
        let papers = planted(4, 15).into_iter().skip(40).map(|paper| format!("{paper}\n"));
        base.write("more.jsonl", papers.collect::<String>());
        base.write("more.csv", "reader,document,overall\nme,s2-1,4\nme,s0-0,2\ncy,s2-1,5\n");
        for line in ["backup old.gz", "merge s0-1 s0-2", "add-rating s1-14 3", "follow cs.LG"] {
            assert_eq!(Ran::of(cases.command(&base, line)).code, 0, "{line}");
        }
        cases.mock.publish((1..4).map(|number| on_subject(number, number, 0)));
        for line in [
            "import more.jsonl --liked --collection New",
            "import-ratings more.csv",
            "add-rating s2-2 5",
            "undo",
            "merge s1-0 s1-1",
            "split s0-1",
            "edit s0-3 title=Quokka",
            "remove s0-0 --force",
            "readers remove ada",
            "rebuild",
            "backup",
            "restore old.gz",
        ] {
            cases.add(line, copy(&base), true);
        }
        cases.add("fetch", copy(&base), false);
        cases.add("add-rating tide4 5", formats::first(), true);
        let [empty, damaged] = [(); 2].map(|()| copy(&base));
        fs::remove_dir_all(empty.library()).unwrap();
        cases.add("import more.jsonl", empty, false);
        damaged.checkpoint();
        spoil(&damaged.database(), false, |bytes| bytes[..100].fill(7));
        cases.add("restore ./old.gz", damaged, false);
        cases
    }

    fn add(&mut self, line: &'static str, start: Docrec, atomic: bool) {
        let wanted = std::env::var("DOCREC_COMMANDS").unwrap_or_default();
        if !regex::Regex::new(&wanted).unwrap().is_match(line) {
            return;
        }
        let (timed, counted, begun) = (copy(&start), copy(&start), Instant::now());
        let (ran, duration) = (Ran::of(self.command(&timed, line)), begun.elapsed());
        assert_eq!(ran.code, 0, "{line}: {}", ran.err);
        let steps = disk::run(self.command(&counted, line), Fault::Kill, usize::MAX).1;
        let (before, after) =
            (atomic.then(|| copy(&start).select(CONTENTS)), timed.select(CONTENTS));
        self.all.push(Case { line, start, before, after, steps, duration });
    }

    fn command(&self, docrec: &Docrec, line: &str) -> Command {
        let mut command = docrec.command(&line.split(' ').collect::<Vec<_>>());
        command.env("DOCREC_OFFLINE", "0").env("DOCREC_SERVICES", &self.mock.address);
        command
    }

    /// The next command recovers unaided, and the library holds all of the change or none of it.
    fn judge(&self, case: &Case, docrec: &Docrec, ran: &Ran, turn: usize) {
        assert!(!ran.err.contains("panicked at"), "{}", ran.err);
        assert!(ran.code < 1 || ran.code == 1 && ran.err.contains("error: "), "{}", ran.err);
        if case.before.is_none() && ran.code != 0 {
            let again = Ran::of(self.command(docrec, case.line));
            assert_eq!(again.code, 0, "again: {}", again.err);
        }
        match turn % 3 {
            0 => assert!(!docrec.ids(&["recommend"]).is_empty()),
            1 => drop(docrec.ok(&["search", &word(200)])),
            _ => {}
        }
        docrec.ok(&["check"]);
        let now = docrec.select(CONTENTS);
        let is_done = now == case.after;
        assert!(is_done || ran.code != 0 && Some(&now) == case.before.as_ref(), "{}", ran.err);
        let backups = docrec::Library::backups(docrec.library());
        for backup in &backups {
            let mut unpacked = flate2::read::GzDecoder::new(fs::File::open(&backup.file).unwrap());
            std::io::copy(&mut unpacked, &mut std::io::sink()).unwrap();
        }
        if is_done && ["remove", "restore old"].iter().any(|verb| case.line.contains(verb)) {
            assert!(backups.iter().any(|backup| backup.occasion != docrec::Occasion::Routine));
        }
    }
}

/// The same files with the same times.
fn copy(from: &Docrec) -> Docrec {
    let (to, root) = (Docrec::new(), from.path(""));
    for path in tree(&root) {
        let target = to.path("").join(path.strip_prefix(&root).unwrap());
        if path.is_dir() {
            fs::create_dir_all(target).unwrap();
        } else {
            let file = fs::File::create(&target).unwrap();
            std::io::copy(&mut fs::File::open(&path).unwrap(), &mut &file).unwrap();
            file.set_modified(path.metadata().unwrap().modified().unwrap()).unwrap();
        }
    }
    to
}

/// Runs every trial even if some fail, and then names those.
#[derive(Default)]
struct Tally(Vec<String>);

impl Tally {
    fn attempt(&mut self, name: String, trial: impl FnOnce()) {
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(trial)).is_err() {
            eprintln!("that was {name}");
            self.0.push(name);
        }
    }
}

#[test]
fn a_command_that_is_killed_or_whose_disk_fails_loses_nothing() {
    let (cases, mut failed) = (Cases::new(), Tally::default());
    kill_at_random(&cases, setting("DOCREC_KILLS", cases.all.len()), &mut failed);
    fail_at_steps(&cases, setting("DOCREC_FAULT_EVERY", 150), &mut failed);
    assert_eq!(failed.0, [""; 0]);
}

fn kill_at_random(cases: &Cases, count: usize, failed: &mut Tally) {
    let (mut random, mut kills) = (fastrand::Rng::with_seed(9), 0);
    for (turn, case) in cases.all.iter().cycle().enumerate() {
        if kills >= count {
            return println!("{kills} kills in {turn} runs");
        }
        let (docrec, delay) = (copy(&case.start), case.duration.mul_f64(random.f64()));
        let mut command = cases.command(&docrec, case.line);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        std::thread::sleep(delay);
        child.kill().unwrap();
        let ran = Ran::from(child.wait_with_output().unwrap());
        kills += usize::from(ran.code < 0);
        let name = format!("`{}` killed after {delay:?}", case.line);
        failed.attempt(name, || cases.judge(case, &docrec, &ran, turn));
    }
}

fn fail_at_steps(cases: &Cases, every: usize, failed: &mut Tally) {
    let (mut random, mut faults) = (fastrand::Rng::with_seed(9), 0);
    for case in cases.all.iter().filter(|_| every > 0) {
        let all = [Fault::Kill, Fault::Hiccup, Fault::Full].into_iter();
        let all = all.flat_map(|fault| (0..case.steps).map(move |step| (fault, step)));
        for (fault, step) in all.filter(|_| random.usize(..every) == 0) {
            let docrec = copy(&case.start);
            let (ran, steps) = disk::run(cases.command(&docrec, case.line), fault, step);
            faults += usize::from(steps > step);
            let name = format!("`{}` with {fault:?} at step {step}", case.line);
            failed.attempt(name, || cases.judge(case, &docrec, &ran, step));
        }
        println!("`{}` has {} steps; {faults} faults so far", case.line, case.steps);
    }
}

#[test]
fn a_killed_server_keeps_every_rating_that_it_confirmed() {
    let (start, mut random) = (rated(), fastrand::Rng::with_seed(9));
    let kills = setting("DOCREC_KILLS", 30).div_ceil(10);
    for _ in 0..kills {
        let docrec = copy(&start);
        let server = Server::start(&docrec);
        let (owner, (sender, confirmations)) = (server.owner.clone(), std::sync::mpsc::channel());
        let client = std::thread::spawn(move || {
            for number in 0.. {
                let id = format!("new{number}");
                let upload = json!({"id": id, "title": word(number)});
                let calls = [
                    ("POST /api/uploads/papers?name=a.jsonl", upload),
                    ("PUT /api/rating", json!({"document": id, "overall": 5})),
                ];
                for (call, body) in calls {
                    let Ok(reply) = owner.attempt(call, body) else { return };
                    assert_eq!(reply.status, 200, "{}", reply.text);
                }
                sender.send(id).unwrap();
            }
        });
        let begun = Instant::now();
        let first = confirmations.recv().unwrap();
        std::thread::sleep(begun.elapsed().mul_f64(2.0 * random.f64()));
        drop(server);
        client.join().unwrap();
        let kept = docrec.ids(&["export-ratings"]);
        assert!(confirmations.iter().chain([first]).all(|id| kept.contains(&id)));
        docrec.ok(&["check"]);
    }
    println!("{kills} kills of the server");
}

#[test]
fn a_full_disk_is_named_and_the_command_works_once_there_is_room() {
    let start = rated();
    for line in [&["add-rating", "s2-2", "5"][..], &["rebuild"], &["backup"]] {
        let steps = disk::run(copy(&start).command(line), Fault::Full, usize::MAX).1;
        let (docrec, mut refusals) = (copy(&start), 0);
        for step in (0..steps).step_by(steps / 5) {
            let ran = disk::run(docrec.command(line), Fault::Full, step).0;
            let remedies = ["Free some space", "has room"];
            assert!(ran.code == 0 || remedies.iter().any(|r| ran.err.contains(r)), "{}", ran.err);
            refusals += ran.code;
        }
        assert!(refusals > 0, "{line:?}");
        docrec.ok(line);
        docrec.ok(&["check"]);
    }
}
