//! Any sequence of edits ends equal to a recomputation.

use std::collections::BTreeMap;

use docrec::{Criterion, ImportOptions, Library, ModelOptions, Rating, Request, Score, Scores};
use proptest::prelude::*;

use crate::harness::{Docrec, planted, seeded, word};

const SUBJECTS: usize = 3;
const EACH: usize = 40;

#[derive(Clone, Debug)]
enum Edit {
    Rate { reader: usize, paper: usize, criterion: usize, stars: u8 },
    Unrate { reader: usize, nth: usize },
    Rewrite { paper: usize, word: usize },
}

fn edit(readers: usize) -> impl Strategy<Value = Edit> {
    let (reader, paper) = (0..readers, 0..SUBJECTS * EACH);
    prop_oneof![
        6 => (reader.clone(), paper.clone(), 0..7usize, 1..=5u8).prop_map(|(reader, paper, criterion, stars)| {
            Edit::Rate { reader, paper, criterion: criterion.saturating_sub(2), stars }
        }),
        4 => (reader, 0..50usize).prop_map(|(reader, nth)| Edit::Unrate { reader, nth }),
        1 => (paper, 0..999usize).prop_map(|(paper, word)| Edit::Rewrite { paper, word }),
    ]
}

fn id(paper: usize) -> String {
    format!("s{}-{}", paper / EACH, paper % EACH)
}

/// A library, and a plain map of the scores that it should hold.
struct Trial {
    library: Library,
    truth: BTreeMap<(String, String), Scores>,
    _folder: tempfile::TempDir,
}

impl Trial {
    fn new(papers: &str, truth: BTreeMap<(String, String), Scores>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let library = Library::create(folder.path()).unwrap();
        library.import_bytes("papers", papers.as_bytes(), &ImportOptions::default()).unwrap();
        let mut table = Vec::new();
        let rows = truth.iter().map(|((reader, paper), scores)| {
            (reader.as_str(), paper.as_str(), Rating { scores: *scores, ..Rating::default() })
        });
        docrec::formats::write_ratings(&mut table, rows).unwrap();
        library.import_ratings("ratings", table.as_slice(), "me", None).unwrap();
        Self { library, truth, _folder: folder }
    }

    /// `readers` readers who like `each` papers at random.
    fn crowded(readers: usize, each: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(3);
        let like = Scores::default().with(Criterion::Overall, Score::nearest(5.0));
        let likes = (0..readers * each)
            .map(|at| ((format!("r{}", at / each), id(random.usize(..SUBJECTS * EACH))), like));
        Self::new(
            &planted(SUBJECTS, EACH).iter().map(|paper| format!("{paper}\n")).collect::<String>(),
            likes.collect(),
        )
    }

    fn apply(&mut self, edit: &Edit) {
        match *edit {
            Edit::Rate { reader, paper, criterion, stars } => {
                let key = (format!("r{reader}"), id(paper));
                let given =
                    Scores::default().with(Criterion::ALL[criterion], Score::nearest(stars.into()));
                self.library
                    .add_rating(&key.0, &key.1, Rating { scores: given, ..Rating::default() })
                    .unwrap();
                let scores = self.truth.entry(key).or_default();
                *scores = scores.with(Criterion::ALL[criterion], Score::nearest(stars.into()));
            }
            Edit::Unrate { reader, nth } => {
                let own: Vec<_> = self
                    .truth
                    .keys()
                    .filter(|key| key.0 == format!("r{reader}"))
                    .cloned()
                    .collect();
                if let Some(key) = own.get(nth % own.len().max(1)) {
                    self.library.remove_rating(&key.0, &key.1).unwrap();
                    self.truth.remove(key);
                }
            }
            Edit::Rewrite { paper, word: number } => {
                let line = format!(
                    r#"{{"id": "{}", "abstract": "{} {}"}}"#,
                    id(paper),
                    word(number),
                    word(number / 3)
                );
                self.library
                    .import_bytes("edit", line.as_bytes(), &ImportOptions::default())
                    .unwrap();
            }
        }
    }

    fn answers(&self) -> Vec<String> {
        let mut answers = Vec::new();
        let mut note = |list: docrec::List| {
            answers.extend(
                list.picks
                    .iter()
                    .map(|pick| format!("{} {} {}", list.reader, pick.document.id, pick.score)),
            );
            Ok(())
        };
        self.library.recommend_all("me", &Request::default(), &mut note).unwrap();
        answers.push(format!(
            "{:?}",
            self.library.neighbours("r0", &ModelOptions::default()).unwrap()
        ));
        answers
    }

    fn verify(&self) {
        assert_eq!(self.library.check().unwrap(), [""; 0]);
        let stored = self.library.export_ratings().unwrap().into_iter().flat_map(|of| {
            of.ratings
                .into_iter()
                .map(move |(paper, rating)| ((of.reader.clone(), paper), rating.scores))
        });
        assert_eq!(stored.collect::<BTreeMap<_, _>>(), self.truth);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn edits_end_where_a_fresh_import_in_another_order_does(edits in prop::collection::vec(edit(8), 1..40)) {
        let mut trial = Trial::crowded(6, 10);
        for edit in &edits {
            trial.apply(edit);
        }
        trial.verify();
        let mut papers = Vec::new();
        trial.library.export(|record| {
            papers.insert(0, serde_json::to_string(&record).unwrap() + "\n");
            Ok(())
        }).unwrap();
        trial.library.rebuild().unwrap();
        prop_assert_eq!(trial.answers(), Trial::new(&papers.concat(), trial.truth.clone()).answers());
    }
}

proptest! {
    #![proptest_config(seeded(2))]

    /// With more readers than a list holds and too many ratings for a refit, only the updater acts.
    #[test]
    fn incomplete_neighbour_lists_stay_exact(edits in prop::collection::vec(edit(260), 80)) {
        let mut trial = Trial::crowded(260, 24);
        for edit in &edits {
            trial.apply(edit);
        }
        trial.verify();
    }
}

#[test]
fn a_list_that_loses_its_slack_is_made_again() {
    let trial = Trial::crowded(0, 0);
    // Enough other ratings that no refit comes to the rescue.
    let ballast = (0..50).flat_map(|reader| {
        (0..EACH * SUBJECTS).map(move |paper| format!("b{reader},{},1\n", id(paper)))
    });
    let likes = (0..260).flat_map(|reader| {
        [0, 1 + reader % 100].map(|paper| format!("r{reader},{},5\n", id(paper)))
    });
    let table: String =
        ["reader,document,overall\n".into()].into_iter().chain(ballast).chain(likes).collect();
    trial.library.import_ratings("ratings", table.as_bytes(), "me", None).unwrap();
    let nearest = |trial: &Trial| trial.library.neighbours("r0", &ModelOptions::default()).unwrap();
    for neighbour in &nearest(&trial)[..30] {
        let number: usize = neighbour.reader[1..].parse().unwrap();
        for paper in [0, 1 + number % 100] {
            trial.library.remove_rating(&neighbour.reader, &id(paper)).unwrap();
        }
    }

    assert_eq!(nearest(&trial).len(), 200);
    assert_eq!(trial.library.check().unwrap(), [""; 0]);
}

#[test]
fn check_finds_tampering_and_rebuild_mends_it() {
    let tamperings = [
        ("UPDATE neighbours SET members = x'' WHERE reader = 3", "neighbours of reader"),
        (
            "UPDATE profiles SET profile = (SELECT profile FROM profiles WHERE reader = 1) WHERE reader = 2",
            "profile of reader",
        ),
        ("UPDATE features SET terms = x'' WHERE document = 5", "terms of document"),
    ];
    let docrec = Docrec::sample();
    for (sql, fault) in tamperings {
        rusqlite::Connection::open(docrec.library().join("library.sqlite"))
            .unwrap()
            .execute(sql, ())
            .unwrap();
        assert!(docrec.fails(1, &["check"]).contains(fault), "{sql}");
        docrec.ok(&["rebuild"]);
        docrec.ok(&["check"]);
    }
}

#[test]
fn deleted_derived_files_come_back_by_themselves() {
    let docrec = Docrec::sample();
    let answers = || (docrec.ids(&["recommend"]), docrec.ids(&["search", "protein"]));
    let before = answers();
    std::fs::remove_dir_all(docrec.library().join("derived")).unwrap();
    assert_eq!(answers(), before);
    docrec.ok(&["check"]);
}

#[test]
fn a_new_paper_counts_at_once_under_the_frozen_statistics() {
    let docrec = Docrec::with(planted(4, 30));
    let twins = ["x", "y"]
        .map(|id| serde_json::json!({"id": id, "title": format!("Axolotl regrowth {id}{id}")}));
    docrec.import(twins, &[]);
    docrec.ok(&["add-rating", "x", "5"]);
    assert_eq!(docrec.ids(&["recommend"])[0], "y");
    assert_eq!(docrec.ids(&["search", "axolotl"]).len(), 2);
    docrec.ok(&["check"]);
}

#[test]
fn writers_at_once_wait_for_each_other() {
    let docrec = Docrec::with(planted(2, 10));
    std::thread::scope(|scope| {
        for writer in 0..6 {
            let docrec = &docrec;
            scope.spawn(move || {
                for paper in 0..4 {
                    docrec.ok(&[
                        "add-rating",
                        &format!("s0-{paper}"),
                        "4",
                        "--reader",
                        &format!("w{writer}"),
                    ]);
                }
            });
        }
    });
    assert_eq!(docrec.rows(&["export-ratings"]).len(), 24);
    assert_eq!(docrec.rows(&["restore"]).len(), 1, "the day's backup is made once");
    docrec.ok(&["check"]);
}
