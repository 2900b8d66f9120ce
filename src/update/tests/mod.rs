//! The rules by which the updater spares itself work, which no answer shows.

mod files;
mod index;
mod intake;
mod items;
mod readers;

use tempfile::TempDir;

use super::documents::{Intake, Prepared};
use super::{Effort, Folder, Upkeep, ratings};
use crate::ids::{DocumentId, ReaderId};
use crate::store::{State, Store};
use crate::text::Analyzer;
use crate::{Criterion, Rating, Record, Score, Scores};

/// A library's parts, without the upkeep that `Library` does by itself.
struct Bench {
    folder: Folder,
    store: Store,
    analyzer: Analyzer,
    _scratch: TempDir,
}

impl Bench {
    /// Forty papers, fitted, whose ids run from 1.
    fn new() -> Self {
        let scratch = TempDir::new().unwrap();
        let folder = Folder::new(scratch.path());
        folder.create().unwrap();
        let store = Store::open(&folder.database()).unwrap();
        let bench =
            Self { folder, store, analyzer: Analyzer::new(String::new()), _scratch: scratch };
        bench.add(0..40);
        bench.settle(Effort::Full);
        bench
    }

    fn upkeep(&self) -> Upkeep<'_> {
        Upkeep { folder: &self.folder, store: &self.store, analyzer: &self.analyzer }
    }

    fn state(&self) -> State {
        self.store.state().unwrap()
    }

    fn settle(&self, effort: Effort) {
        self.upkeep().settle(&self.upkeep().lock().unwrap(), effort).unwrap();
    }

    fn add(&self, papers: std::ops::Range<u32>) {
        let add = || {
            let mut intake = Intake::new(&self.store, &self.analyzer, false)?;
            for at in papers {
                let (id, summary) = (format!("p{at}"), format!("word{at} kind{}", at % 4));
                let record = Record { id, summary, ..Record::default() };
                intake.take(&mut Prepared::new(record, &self.analyzer))?;
            }
            intake.finish()
        };
        self.store.write(add).unwrap();
    }

    /// Leaves the reader to be refreshed.
    fn like(&self, name: &str, papers: impl IntoIterator<Item = u32>) -> ReaderId {
        let like = || {
            let reader = ratings::enrol(&self.store, name)?;
            let targets = papers.into_iter().map(|id| (DocumentId(id).into(), ()));
            ratings::revise(&self.store, reader, targets, |_, ()| Some(rating(5.0, 1)))?;
            self.store.postpone([reader]).map(|()| reader)
        };
        self.store.write(like).unwrap()
    }
}

fn rating(stars: f64, time: crate::Time) -> Rating {
    let scores = Scores::default().with(Criterion::Overall, Score::nearest(stars));
    Rating { scores, time, ..Rating::default() }
}
