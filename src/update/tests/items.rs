//! What follows from the source of a record: Zotero, a PDF, a followed feed or a guest.

use std::fs;

use super::*;
use crate::update::documents::Outcome;
use crate::update::grouping;
use crate::update::ratings::Target;
use crate::{Shelving, Time};

const TITLE: &str = "Growth of mosses on weathered limestone walls";

#[derive(Clone, Copy, PartialEq)]
enum Sender {
    Owner,
    Guest,
    Source,
}

fn paper(title: &str, shelving: Shelving) -> Record {
    Record { title: title.into(), shelving, ..Record::default() }
}

impl Bench {
    fn take(&self, sender: Sender, record: &Record) -> Target {
        let take = || {
            let mut intake = Intake::new(&self.store, &self.analyzer, sender == Sender::Source)?;
            intake.adds_only = sender == Sender::Guest;
            let outcome = intake.take(&mut Prepared::new(record.clone(), &self.analyzer))?;
            intake.finish().map(|()| outcome)
        };
        match self.store.write(take).unwrap() {
            Outcome::Added(target) | Outcome::Merged(target) => target,
            Outcome::Clash(title) => panic!("it clashes with {title}"),
        }
    }

    fn shown(&self, target: Target) -> Record {
        self.store.document(target.document).unwrap().unwrap()
    }
}

#[test]
fn a_pdf_has_moved_if_only_its_path_is_new_and_nothing_is_left_at_the_old_one() {
    let scratch = TempDir::new().unwrap();
    let path = |name| scratch.path().join(name).to_str().unwrap().to_owned();
    fs::write(path("kept.pdf"), "").unwrap();
    let guessed = Shelving { guessed: true, ..Shelving::default() };
    let pdf = |name| Record { file: path(name), ..paper(TITLE, guessed.clone()) };
    let cases = [
        ("gone.pdf", pdf("new.pdf"), true),
        ("kept.pdf", pdf("new.pdf"), false),
        ("gone.pdf", Record { summary: "Moss grows.".into(), ..pdf("new.pdf") }, false),
        ("gone.pdf", Record { shelving: Shelving::default(), ..pdf("new.pdf") }, false),
        ("gone.pdf", Record { file: String::new(), ..pdf("new.pdf") }, false),
    ];
    for (old, new, moved) in cases {
        let bench = Bench::new();
        let targets = [&pdf(old), &new].map(|record| bench.take(Sender::Owner, record));
        assert_eq!(targets[0].document, targets[1].document);
        let records = bench.store.records(targets[0].document).unwrap();
        let files: Vec<_> = records.into_iter().map(|stored| stored.record.file).collect();
        assert_eq!(files, if moved { vec![new.file] } else { vec![path(old), new.file] });
    }
}

#[test]
fn an_item_is_followed_through_a_change_of_every_field_unless_a_guest_brings_it() {
    let (bench, origin) = (Bench::new(), String::from("zotero ABCD2345 0"));
    let item = |title| paper(title, Shelving { origin: origin.clone(), ..Shelving::default() });
    let first = bench.take(Sender::Owner, &item(TITLE));
    for (sender, title) in [(Sender::Guest, TITLE), (Sender::Owner, "Tides on Mars")] {
        assert_eq!(bench.take(sender, &item("Tides on Mars")), first);
        assert_eq!(bench.shown(first).title, title);
    }
}

#[test]
fn a_fetched_paper_can_be_pruned_until_the_user_imports_it_too() {
    let (bench, record) = (Bench::new(), paper(TITLE, Shelving::default()));
    let prunable = [Sender::Source, Sender::Source, Sender::Owner, Sender::Source].map(|sender| {
        let document = bench.take(sender, &record).document;
        bench.store.untouched(Time::MAX).unwrap().contains(&document)
    });
    assert_eq!(prunable, [true, true, false, false]);
}

#[test]
fn the_record_of_a_guest_or_a_pdf_yields_to_a_later_one_and_the_owners_does_not() {
    let cases = [
        (Sender::Owner, false, "Mosses"),
        (Sender::Guest, false, TITLE),
        (Sender::Owner, true, TITLE),
    ];
    for (sender, guessed, title) in cases {
        let bench = Bench::new();
        let with_doi = |title, guessed| Record {
            doi: "10.1000/a".into(),
            ..paper(title, Shelving { guessed, ..Shelving::default() })
        };
        let first = bench.take(sender, &with_doi("Mosses", guessed));
        bench.take(Sender::Owner, &with_doi(TITLE, false));
        assert_eq!(bench.shown(first).title, title);
    }
}

#[test]
fn a_record_with_the_title_that_was_corrected_still_joins_its_paper() {
    let (bench, record) = (Bench::new(), paper(TITLE, Shelving::default()));
    let first = bench.take(Sender::Owner, &record);
    let corrections = [("title".into(), "Tides on Mars".into())].into();
    let correct = || grouping::correct(&bench.store, &bench.analyzer, first, Some(&corrections));
    bench.store.write(correct).unwrap();
    bench.take(Sender::Owner, &Record { summary: "Moss grows.".into(), ..record });
    let Record { title, summary, .. } = bench.shown(first);
    assert_eq!([title, summary], ["Tides on Mars", "Moss grows."]);
}

#[test]
fn an_owned_paper_counts_from_when_it_was_added_unless_it_was_rated() {
    let bench = Bench::new();
    let (store, ann, papers) = (&bench.store, bench.like("ann", [1]), [1, 2].map(DocumentId));
    let own =
        |time| store.write(|| ratings::own(store, ann, papers.map(|p| (p.founder(), time)).into()));
    assert_eq!([7, 9].map(|time| own(time).unwrap()), [true, false]);
    let found = papers.map(|paper| store.ratings_of(ann, paper).unwrap()[0].1);
    let before = [rating(5.0, 1), Rating { time: 7, ..Rating::default() }];
    assert_eq!(found, before.map(|rating| Rating { owned: Some(7), ..rating }));
}
