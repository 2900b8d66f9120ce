//! Choosing the sources that new papers come from.

use std::cmp::Reverse;

use itertools::Itertools;
use jiff::ToSpan;
use serde::Serialize;

use super::{Library, Since};
use crate::sources::{Cursor, Source};
use crate::store::{Lock, StoredSource};
use crate::update::ratings;
use crate::{Error, Result, Time};

/// A new source is read from this many days ago.
const FIRST_DAYS: i32 = 7;
const SUGGESTIONS: usize = 8;
/// Suggestions look at this many papers at most.
const CONSULTED: usize = 2_000;

/// A source that a reader follows.
#[derive(Clone, Debug, Serialize)]
pub struct Followed {
    /// The source, as it is typed.
    pub source: String,
    /// When it was last read to its end.
    pub fetched: Option<Time>,
    /// Why the last fetch failed, if it did.
    pub problem: Option<String>,
}

/// A source that a reader might follow.
#[derive(Clone, Debug, Serialize)]
pub struct Suggestion {
    /// The source, as it is typed.
    pub source: String,
    /// How many of their papers belong to it.
    pub papers: usize,
}

impl Library {
    /// Has the next fetch read `source` for the reader: from `since`, or else from a week ago or
    /// from where its other followers are. Returns whether the reader is new to it.
    pub fn follow(&self, reader: &str, source: &Source, since: Option<Since>) -> Result<bool> {
        let today = Since::today().0;
        if let Some(day) = since.filter(|day| day.0 > today) {
            return Err(Error::Invalid(format!("{day} is still to come: give an earlier day")));
        }
        let cursor =
            Cursor::since(since.map_or(today.saturating_sub(FIRST_DAYS.days()), |day| day.0));
        // A fetch that is under way would write its own place over this one.
        let _alone = since.map(|_| self.fetching()).transpose()?;
        self.connected(|store| {
            store.write(|| {
                let is_new = store.follow(ratings::enrol(store, reader)?, source, cursor)?;
                let is_past = |known: &StoredSource| {
                    known.source == *source && known.cursor.start() > cursor.start()
                };
                if since.is_some() && store.sources(Some(reader))?.iter().any(is_past) {
                    store.move_cursor(source, cursor)?;
                    store.set_fetched(source, None, None)?;
                }
                Ok(is_new)
            })
        })
    }

    /// Stops following a source. Its papers stay.
    pub fn unfollow(&self, reader: &str, source: &Source) -> Result<()> {
        let followed = self.connected(|store| store.write(|| store.unfollow(reader, source)))?;
        followed.then_some(()).ok_or_else(|| {
            Error::Invalid(format!(
                "{reader} does not follow {source}. `docrec follow` lists the sources"
            ))
        })
    }

    /// The sources that the reader follows, by name.
    pub fn sources(&self, reader: &str) -> Result<Vec<Followed>> {
        let followed = |StoredSource { source, fetched, problem, .. }| Followed {
            source: source.to_string(),
            fetched,
            problem,
        };
        Ok(self.stored(|store| store.sources(Some(reader)))?.into_iter().map(followed).collect())
    }

    /// The sources, not yet followed, that most of the reader's latest likes belong to. For a
    /// reader with no likes, the library's latest papers stand in.
    pub fn suggested_sources(&self, reader: &str) -> Result<Vec<Suggestion>> {
        self.stored(|store| {
            let mut likes = store.reader(reader)?.map_or(Ok(Vec::new()), |id| store.shelf(id))?;
            likes.retain(|rated| rated.rating.is_like());
            likes.sort_by_key(|rated| rated.rating.time);
            let mut documents = likes.iter().rev().map(|rated| rated.document).collect_vec();
            if documents.is_empty() {
                documents = store.latest_documents(0, CONSULTED)?;
            }
            let mut names = Vec::new();
            for &id in documents.iter().take(CONSULTED) {
                let sources = Source::of(&store.document(id)?.unwrap_or_default());
                names.extend(sources.iter().map(Source::to_string).unique());
            }
            let mut counts = names.into_iter().counts();
            for known in store.sources(Some(reader))? {
                counts.remove(&known.source.to_string());
            }
            let ranked = counts.into_iter().map(|(name, count)| (Reverse(count), name)).sorted();
            let suggestion = |(Reverse(papers), source)| Suggestion { source, papers };
            Ok(ranked.take(SUGGESTIONS).map(suggestion).collect())
        })
    }

    /// The lock under which sources are read and their places move.
    pub(super) fn fetching(&self) -> Result<Lock> {
        Lock::wait(&self.folder.lock("fetch"))
    }
}
