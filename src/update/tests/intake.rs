//! When a record is one that the library has.

use super::*;
use crate::update::documents::{Outcome, lookup_keys, name_key, unrelated};

const TITLE: &str = "Deep learning for protein folding";

fn paper(title: &str, author: &str, doi: &str) -> Record {
    let authors = author.split_terminator(';').map(String::from).collect();
    Record { id: "x".into(), title: title.into(), authors, doi: doi.into(), ..Record::default() }
}

impl Bench {
    /// What becomes of `new` after `known`, and each document's title and number of records.
    fn after(
        &self,
        known: &[Record],
        new: &Record,
        adds_only: bool,
    ) -> (&str, Vec<(String, usize)>) {
        let trial = || {
            let mut intake = Intake::new(&self.store, &self.analyzer, false)?;
            for record in known {
                intake.take(&mut Prepared::new(record.clone(), &self.analyzer))?;
            }
            intake.adds_only = adds_only;
            let outcome = match intake.take(&mut Prepared::new(new.clone(), &self.analyzer))? {
                Outcome::Added(_) => "added",
                Outcome::Merged(_) => "merged",
                Outcome::Clash(_) => "clash",
            };
            let mut documents = Vec::new();
            for &(id, _) in &self.store.document_names()?[40..] {
                let title = self.store.document(id)?.unwrap().title;
                documents.push((title, self.store.records(id)?.len()));
            }
            Ok((outcome, documents))
        };
        self.store.rehearse(trial).unwrap()
    }
}

#[test]
fn a_known_id_revises_its_paper_if_an_identifier_or_the_title_and_authors_bear_it_out() {
    let (bench, longer) = (Bench::new(), format!("{TITLE} revisited"));
    let (alike, other) = ("Deep learning for protein design", "Tides on Mars");
    let known = paper(TITLE, "Ada Byron", "10.1000/a");
    let cases = [
        (&known, paper(&longer, "Bo Kline", ""), true),
        (&known, paper("Protein folding", "Bo Kline", ""), true),
        (&known, paper(alike, "Bo Kline", ""), false),
        (&known, paper(alike, "Ada Byron", ""), true),
        (&known, paper(alike, "", ""), true),
        (&paper(TITLE, "", ""), paper(alike, "Bo Kline", ""), true),
        (&known, paper(other, "Ada Byron", "10.1000/b"), false),
        (&known, paper(other, "Bo Kline", "10.1000/a"), true),
    ];
    for (known, new, revises) in cases {
        let expected = if revises {
            ("merged", vec![(new.title.clone(), 2)])
        } else {
            ("clash", vec![(TITLE.into(), 1)])
        };
        assert_eq!(bench.after(std::slice::from_ref(known), &new, false), expected, "{new:?}");
    }
}

#[test]
fn an_intake_that_only_adds_neither_stores_a_known_work_nor_joins_documents() {
    let bench = Bench::new();
    let preprint =
        Record { id: "y".into(), arxiv: "2101.00001".into(), ..paper("Tides on Mars", "", "") };
    let known = [paper(TITLE, "Ada Byron", "10.1000/a"), preprint];
    let both = Record { id: "z".into(), arxiv: known[1].arxiv.clone(), ..known[0].clone() };
    let records = |new, adds_only| {
        let (outcome, documents) = bench.after(&known, new, adds_only);
        (outcome, documents.iter().map(|document| document.1).collect::<Vec<_>>())
    };
    assert_eq!(records(&known[0], false), ("merged", vec![1, 1]));
    assert_eq!(records(&both, true), ("merged", vec![1, 1]));
    assert_eq!(records(&both, false), ("merged", vec![3]));
    let new = Record { id: "z".into(), ..paper("Moss", "", "") };
    assert_eq!(records(&new, true), ("added", vec![1, 1, 1]));
}

#[test]
fn each_revision_outranks_the_last() {
    let titles = ["Tides", "Tides on Mars", "Tides on Mars and Venus", "Tides on Mars again"];
    let [known @ .., new] = titles.map(|title| paper(title, "", ""));
    assert_eq!(Bench::new().after(&known, &new, false), ("merged", vec![(new.title.clone(), 4)]));
}

#[test]
fn a_record_is_found_by_its_id_its_citation_key_and_its_doi_in_any_case() {
    let record = Record { key: "Byron2020".into(), ..paper(TITLE, "", "10.1000/a") };
    let keys = lookup_keys(&record, "Some-Name");
    let finds = |name| keys.contains(&name_key(name));
    assert_eq!(
        ["some-NAME", "byron2020", "10.1000/A", "", "other"].map(finds),
        [true, true, true, false, false]
    );
}

#[test]
fn a_record_with_a_long_id_is_found_by_the_short_one_that_lists_show() {
    let record = Record { id: "https://example.org/papers?id=1".into(), ..Record::default() };
    assert_eq!(record.short_id().len(), 7);
    assert!(lookup_keys(&record, &record.id).contains(&name_key(&record.short_id())));
}

#[test]
fn a_revision_may_have_any_title_of_its_paper_but_a_record_without_one_vouches_for_none() {
    let (bench, mars) = (Bench::new(), paper("Tides on Mars", "", ""));
    let titled = |title| paper(title, "", "10.1000/a");
    assert_eq!(bench.after(&[titled(TITLE), titled("")], &mars, false).0, "clash");
    assert_eq!(bench.after(&[titled(&mars.title), titled(TITLE)], &mars, false).0, "merged");
}

#[test]
fn titles_that_share_half_of_their_pairs_of_letters_are_related() {
    assert_eq!(["tidal", "tiger"].map(|title| unrelated("tides", title)), [false, true]);
}

#[test]
fn an_old_record_that_comes_again_does_not_outrank_its_revision() {
    let known = ["Tides", "Tides on Mars"].map(|title| paper(title, "", ""));
    let documents = Bench::new().after(&known, &known[0], false).1;
    assert_eq!(documents, [("Tides on Mars".into(), 2)]);
}

#[test]
fn of_two_papers_that_fit_equally_a_record_joins_the_one_with_its_very_title_or_else_the_older() {
    let (bench, upper, lower) = (Bench::new(), TITLE.to_uppercase(), TITLE.to_lowercase());
    let unnamed = |title, doi| Record { id: String::new(), ..paper(title, "Ada Byron", doi) };
    let known = [unnamed(TITLE, "10.1000/a"), unnamed(&upper, "10.1000/b")];
    for (title, expected) in [(TITLE, [2, 1]), (&upper, [1, 2]), (&lower, [2, 1])] {
        let documents = bench.after(&known, &unnamed(title, ""), false).1;
        assert_eq!(documents.iter().map(|d| d.1).collect::<Vec<_>>(), expected, "{title}");
    }
}
