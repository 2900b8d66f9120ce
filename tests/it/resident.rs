//! A library that stays open, and so keeps its readers in memory, answers as a new process does.

use std::fs;

use docrec::{Criterion, Library, ModelOptions, Rating, Request, Score, Scores};
use serde_json::Value;

use crate::harness::{Docrec, planted};

/// Two copies of one library. One is kept open, and the other is opened anew for each call.
struct Twins {
    kept: Library,
    folders: [Docrec; 2],
}

impl Twins {
    /// Six readers who like papers, and enough dislikes by others that no rating starts a refit.
    fn new() -> Self {
        let original = Docrec::with(planted(2, 40));
        let likes = (0..36).map(|at| format!("r{},{},5\n", at / 6, paper(at * 7 % 20)));
        let ballast = (0..5_040).map(|at| format!("b{},{},1\n", at / 80, paper(at % 80)));
        let rows: String = likes.chain(ballast).collect();
        original.rate_all(&format!("reader,document,overall\n{rows}"));
        let copy = Docrec::new();
        fs::create_dir(copy.library()).unwrap();
        for entry in fs::read_dir(original.library()).unwrap().map(Result::unwrap) {
            if entry.path().is_file() {
                fs::copy(entry.path(), copy.library().join(entry.file_name())).unwrap();
            }
        }
        copy.ok(&["check"]);
        Self { kept: Library::open(original.library()).unwrap(), folders: [original, copy] }
    }

    fn fresh(&self, twin: usize) -> Library {
        Library::open(self.folders[twin].library()).unwrap()
    }

    /// Does `work` to both, behind the back of the handle that is kept.
    fn elsewhere(&self, work: impl Fn(&Library)) {
        (0..2).for_each(|twin| work(&self.fresh(twin)));
    }

    /// The neighbours, the list and the report of a like must all agree.
    #[track_caller]
    fn agree(&self, reader: &str, liked: usize) {
        let calls: [&dyn Fn(&Library) -> Value; 3] = [
            &|library| json(library.neighbours(reader, &ModelOptions::default())),
            &|library| json(library.recommend(reader, &Request::default())),
            &|library| json(library.add_rating(reader, &paper(liked), stars(5.0))),
        ];
        let answers = calls.map(|call| (call(&self.kept), call(&self.fresh(1))));
        assert!(answers[0].0.as_array().unwrap().len() > 2, "{reader} has neighbours");
        answers.iter().for_each(|(kept, fresh)| assert_eq!(kept, fresh));
    }
}

fn json(answer: docrec::Result<impl serde::Serialize>) -> Value {
    serde_json::to_value(answer.unwrap()).unwrap()
}

fn paper(number: usize) -> String {
    format!("s{}-{}", number % 2, number / 2)
}

fn stars(stars: f64) -> Rating {
    let scores = Scores::default().with(Criterion::Overall, Score::nearest(stars));
    Rating { scores, time: 1, ..Rating::default() }
}

fn rate(library: &Library, reader: &str, number: usize, score: f64) {
    library.add_rating(reader, &paper(number), stars(score)).unwrap();
}

#[test]
fn an_open_library_follows_others_ratings_a_rename_a_removal_and_a_refit() {
    let twins = Twins::new();
    twins.agree("r0", 30);
    twins.agree("r1", 30);

    twins.elsewhere(|library| {
        [("r2", 30), ("new", 30), ("new", 7)].iter().for_each(|r| rate(library, r.0, r.1, 5.0));
    });
    twins.agree("r0", 31);
    twins.elsewhere(|library| library.rename_reader("r2", "a2").unwrap());
    twins.agree("r0", 32);
    twins.elsewhere(|library| library.remove_reader("new").unwrap());
    twins.agree("r0", 33);
    // They may get the number of the reader who was removed.
    twins.elsewhere(|library| rate(library, "later", 33, 5.0));
    twins.agree("r0", 34);
    twins.elsewhere(|library| drop(library.remove_rating("later", &paper(33)).unwrap()));
    twins.agree("r1", 34);
    twins.elsewhere(|library| library.rebuild().unwrap());
    twins.agree("r0", 35);
    assert_eq!(twins.kept.check().unwrap(), [""; 0]);
}

#[test]
fn an_open_library_agrees_before_and_after_it_reads_its_readers_again() {
    let twins = Twins::new();
    twins.agree("r0", 30);
    twins.agree("r1", 30);
    // A rating that changes nothing still writes a taste, and 256 of those outdate the readers.
    twins.elsewhere(|library| rate(library, "brief", 30, 5.0));
    let other = twins.fresh(0);
    (0..249).for_each(|_| rate(&other, "brief", 30, 5.0));
    for liked in 31..35 {
        twins.elsewhere(|library| rate(library, "r3", liked, 5.0));
        twins.agree("r0", liked);
    }
    assert_eq!(twins.kept.check().unwrap(), [""; 0]);
}
