//! Random sequences of all operations, checked after each against a model made of plain maps.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use docrec::{Criterion, ImportOptions, Library, Mark, Rating, Request, Score, Scores, Selection};
use fastrand::Rng;

use crate::harness::{Docrec, word};

const READERS: [&str; 3] = ["ada", "bo", "cy"];

/// What one reader has said under one record's name.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Row {
    /// The step at which it was given, from which the score and the time follow.
    scored: Option<usize>,
    saved: bool,
}

type Rows = BTreeMap<usize, Row>;

#[derive(Clone, Default)]
struct Reader {
    rows: Rows,
    /// For each change, the rows that it changed as they were.
    log: Vec<Vec<(usize, Option<Row>)>>,
    filed: BTreeSet<usize>,
}

/// Records are numbers, and a document is known by its lowest.
#[derive(Clone, Default)]
struct Model {
    document: BTreeMap<usize, usize>,
    readers: BTreeMap<&'static str, Reader>,
}

impl Model {
    fn records(&self, of: usize) -> Vec<usize> {
        self.document
            .iter()
            .filter(|pair| *pair.1 == self.document[&of])
            .map(|pair| *pair.0)
            .collect()
    }

    fn change(&mut self, reader: &'static str, change: impl FnOnce(&mut Rows)) {
        let reader = self.readers.entry(reader).or_default();
        let before = reader.rows.clone();
        change(&mut reader.rows);
        let changed = self.document.keys().filter(|id| before.get(id) != reader.rows.get(id));
        let changed: Vec<_> = changed.map(|id| (*id, before.get(id).copied())).collect();
        reader.log.extend((!changed.is_empty()).then_some(changed));
    }

    fn undo(&mut self, reader: &str) -> bool {
        let Some(reader) = self.readers.get_mut(reader) else { return false };
        while let Some(mut rows) = reader.log.pop() {
            rows.retain(|row| self.document.contains_key(&row.0));
            for &(id, row) in &rows {
                reader.rows.remove(&id);
                reader.rows.extend(row.map(|row| (id, row)));
            }
            if !rows.is_empty() {
                return true;
            }
        }
        false
    }

    /// By document: the latest score counts, with the marks of all.
    fn ratings(&self, reader: &str) -> Rows {
        let mut joined = Rows::new();
        for (id, row) in self.readers.get(reader).iter().flat_map(|reader| &reader.rows) {
            let all = joined.entry(self.document[id]).or_default();
            *all = Row { scored: all.scored.max(row.scored), saved: all.saved || row.saved };
        }
        joined
    }
}

fn name(record: usize) -> String {
    format!("p{record}")
}

fn number(name: &str) -> usize {
    name[1..].parse().unwrap()
}

/// No two steps give the same score or time.
fn rating(step: usize) -> Rating {
    let score = Score::nearest(1.0 + (step * 97 % 256) as f64 / 64.0);
    let scores = Scores::default().with(Criterion::Overall, score);
    Rating { scores, time: 4_000_000_000 + step as i64, ..Rating::default() }
}

struct Run {
    docrec: Docrec,
    library: Library,
    model: Model,
    backups: Vec<(PathBuf, Model)>,
    random: Rng,
    step: usize,
}

impl Run {
    fn import(&mut self, count: usize) {
        let ids = (0..count).map(|at| 100 * self.step + at);
        let paper = |id: usize| {
            let text = [id % 3, 3 + id % 7, 10 + id % 11].map(word).join(" ");
            format!(
                "{}\n",
                serde_json::json!({"id": name(id), "title": word(100 + id), "abstract": text + " moss"})
            )
        };
        let lines: String = ids.clone().map(paper).collect();
        self.library.import_bytes("papers", lines.as_bytes(), &ImportOptions::default()).unwrap();
        self.model.document.extend(ids.map(|id| (id, id)));
    }

    /// A record. Half of the time it is among the first few, so that operations meet.
    fn pick(&mut self) -> usize {
        let among = if self.random.bool() { 5 } else { self.model.document.len() };
        *self.model.document.keys().nth(self.random.usize(..among)).unwrap()
    }

    fn rate(&mut self, reader: &'static str, id: usize) {
        let (library, step, all) = (&self.library, self.step, self.model.records(id));
        let present = self.model.ratings(reader).get(&all[0]).copied();
        let score = |rows: &mut Rows| rows.entry(id).or_default().scored = Some(step);
        match self.random.usize(..8) {
            0..3 => {
                library.add_rating(reader, &name(id), rating(step)).unwrap();
                self.model.change(reader, score);
            }
            3 => {
                let (mut table, name) = (Vec::new(), name(id));
                docrec::formats::write_ratings(
                    &mut table,
                    [(reader, name.as_str(), rating(step))].into_iter(),
                )
                .unwrap();
                library.import_ratings("table", table.as_slice(), "me", None).unwrap();
                self.model.change(reader, score);
            }
            4 => {
                library.mark(reader, &name(id), Mark::Saved).unwrap();
                if !present.is_some_and(|row| row.saved) {
                    self.model.change(reader, |rows| rows.entry(id).or_default().saved = true);
                }
            }
            5 => {
                assert_eq!(library.remove_rating(reader, &name(id)).is_ok(), present.is_some());
                self.model.change(reader, |rows| rows.retain(|id, _| !all.contains(id)));
            }
            _ => assert_eq!(library.undo(reader).unwrap().is_some(), self.model.undo(reader)),
        }
    }

    fn curate(&mut self, reader: &'static str, id: usize) {
        let (other, all) = (self.pick(), self.model.records(id));
        let (library, model) = (&self.library, &mut self.model);
        match self.random.usize(..9) {
            0..3 => {
                assert_eq!(library.merge(&name(id), &name(other)).is_ok(), !all.contains(&other));
                let both = [all, model.records(other)].concat();
                model.document.extend(both.iter().map(|&id| (id, *both.iter().min().unwrap())));
            }
            3 | 4 => {
                assert_eq!(library.split(&name(id), &[]).is_ok(), all.len() > 1);
                model.document.extend(all.iter().map(|&id| (id, id)));
            }
            5 => {
                library.remove(reader, &[name(id)], true).unwrap();
                model.document.retain(|id, _| !all.contains(id));
                for reader in model.readers.values_mut() {
                    reader.rows.retain(|id, _| !all.contains(id));
                    reader.filed.retain(|id| !all.contains(id));
                }
            }
            6 => drop(library.edit(&name(id), &[("title".into(), word(self.step))]).unwrap()),
            7 => {
                library.add_to_collection(reader, reader, &[name(id)]).unwrap();
                model.readers.entry(reader).or_default().filed.insert(id);
            }
            _ => {
                let count = self.random.usize(1..5);
                self.import(count);
            }
        }
    }

    fn maintain(&mut self, reader: &'static str) {
        let folder = self.docrec.library();
        match self.random.usize(..9) {
            0 => self.library.rebuild().unwrap(),
            1 => self.library = Library::open(folder).unwrap(),
            2 => drop(std::fs::remove_dir_all(folder.join("derived"))),
            3 => drop(
                self.docrec
                    .write("library/thesaurus.txt", [1, 2 + self.step % 5].map(word).join(", ")),
            ),
            4 => {
                let _ = self.library.remove_reader(reader);
                self.model.readers.remove(reader);
            }
            5 | 6 => {
                let file = self.docrec.path(&name(self.step));
                self.library.back_up(Some(&file)).unwrap();
                self.backups.push((file, self.model.clone()));
            }
            _ => {
                let Some((file, model)) = self.random.choice(&self.backups).cloned() else {
                    return;
                };
                let replaced = Library::restore(folder, file).unwrap().replaced.unwrap();
                self.backups.push((replaced, std::mem::replace(&mut self.model, model)));
            }
        }
    }

    fn compare(&self, reader: &str) {
        let (library, model) = (&self.library, &self.model);
        let documents: BTreeSet<_> = model.document.values().copied().collect();
        let found = library.search("moss", 999).unwrap();
        assert_eq!(
            found.iter().map(|hit| number(&hit.document.id)).collect::<BTreeSet<_>>(),
            documents
        );

        let stored = library.export_ratings().unwrap();
        for reader in READERS {
            let own = stored.iter().filter(|of| of.reader == reader).flat_map(|of| &of.ratings);
            let own = own.map(|(id, said)| (number(id), (said.scores, said.saved.is_some())));
            let expected = model.ratings(reader).into_iter().map(|(id, row)| {
                (id, (row.scored.map(|step| rating(step).scores).unwrap_or_default(), row.saved))
            });
            assert_eq!(own.collect::<BTreeMap<_, _>>(), expected.collect(), "{reader}");
        }

        let (rated, list) = (model.ratings(reader), library.recommend(reader, &Request::default()));
        for id in list.unwrap().picks.iter().map(|pick| number(&pick.document.id)) {
            assert!(documents.contains(&id) && !rated.contains_key(&id), "{id}");
        }

        let (within, mut filed) =
            (Selection { within: Some(reader.into()), ..Selection::default() }, BTreeSet::new());
        let _ = library.export_some(reader, &within, |record| {
            filed.insert(number(&record.id));
            Ok(())
        });
        let expected = model.readers.get(reader).into_iter().flat_map(|reader| &reader.filed);
        assert_eq!(filed, expected.map(|id| model.document[id]).collect());
    }
}

/// `DOCREC_SEQUENCES=100` runs more of them.
#[test]
fn any_sequence_of_operations_agrees_with_the_model_and_with_a_recomputation() {
    for seed in 0..super::setting("DOCREC_SEQUENCES", 6) {
        let (docrec, random) = (Docrec::new(), Rng::with_seed(seed as u64));
        let (library, (model, backups, step)) =
            (Library::create(docrec.library()).unwrap(), Default::default());
        let mut run = Run { docrec, library, model, backups, random, step };
        run.import(45);
        for step in 1..=60 {
            println!("seed {seed}, step {step}");
            let (reader, id) = (READERS[run.random.usize(..3)], run.pick());
            run.step = step;
            match run.random.usize(..10) {
                0..5 => run.rate(reader, id),
                5..8 => run.curate(reader, id),
                _ => run.maintain(reader),
            }
            run.compare(reader);
            if step % 10 == 0 {
                assert_eq!(run.library.check().unwrap(), [""; 0]);
            }
        }
    }
}
