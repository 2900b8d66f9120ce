//! Bringing in what is new from the followed sources.
//!
//! Each page commits with its source's place, and no lock that a rating needs is held while a
//! service is asked.

use rayon::prelude::*;
use serde::Serialize;

use super::{Library, Since};
use crate::identity::Identifier;
use crate::sources::{Client, Page, Service, Source};
use crate::store::StoredSource;
use crate::update::Upkeep;
use crate::update::documents::{Intake, Outcome, Prepared, name_key};
use crate::{Error, Record, Result};

/// What a fetch did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FetchReport {
    /// What each source brought.
    pub sources: Vec<Fetched>,
}

/// What one source brought.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Fetched {
    /// The source as it is typed, or the path of a folder or database.
    pub source: String,
    /// How many papers were new to the library.
    pub added: usize,
    /// How many came as its service's background sample.
    pub background: usize,
    /// The records that could not be read.
    pub rejected: Vec<String>,
    /// What went wrong. The next fetch takes up what is left.
    pub problem: Option<String>,
}

impl FetchReport {
    /// How many papers were new to the library.
    pub fn added(&self) -> usize {
        self.sources.iter().map(|source| source.added).sum()
    }

    /// How many sources could not be read to their end.
    pub fn failed(&self) -> usize {
        self.sources.iter().filter(|source| source.problem.is_some()).count()
    }
}

impl Library {
    /// Brings in all that is new in the sources of `reader`, or of everyone, and in the folders
    /// and Zotero databases imported before. A source that fails is
    /// reported, keeps its place and does not stop the others.
    pub fn fetch(&self, reader: Option<&str>, client: &Client) -> Result<FetchReport> {
        let mut sources = Vec::new();
        for (source, read) in self.reread(reader)? {
            let (added, mut rejected) = (read.added, read.problems);
            // A problem that is no record's is that of the place as a whole.
            let problem = (rejected.len() > read.rejected).then(|| rejected.pop()).flatten();
            sources.push(Fetched { source, added, background: 0, rejected, problem });
        }
        sources.extend(self.fetch_chosen(reader, client, |_| true)?.sources);
        if !sources.is_empty() {
            self.back_up_in_passing();
        }
        Ok(FetchReport { sources })
    }

    /// As [`Library::fetch`], for some of the followed sources.
    pub fn fetch_sources(&self, sources: &[Source], client: &Client) -> Result<FetchReport> {
        self.fetch_chosen(None, client, |source| sources.contains(source))
    }

    fn fetch_chosen(
        &self,
        reader: Option<&str>,
        client: &Client,
        chosen: impl Fn(&Source) -> bool,
    ) -> Result<FetchReport> {
        let _alone = self.fetching()?;
        let sources = self.with_upkeep(|upkeep| {
            let sources = upkeep.store.sources(reader)?;
            let sources = sources.iter().filter(|known| chosen(&known.source));
            sources.map(|known| fetch_one(upkeep, client, known)).collect()
        })?;
        self.bulk(|_| Ok(()))?;
        self.embed_arrivals().map(|()| FetchReport { sources })
    }
}

fn fetch_one(upkeep: &Upkeep, client: &Client, known: &StoredSource) -> Result<Fetched> {
    let (source, store, start) = (&known.source, upkeep.store, crate::now());
    let mut report = Fetched { source: source.to_string(), ..Fetched::default() };
    upkeep.folder.report("Fetching", 0, None);
    let mut outcome = source.fetch(client, known.cursor, Since::at(start).0, &mut |page| {
        report.rejected.extend(page.rejections.iter().map(ToString::to_string));
        report.added += store_page(upkeep, known, page)?;
        upkeep.folder.report("Fetching", report.added, None);
        Ok(())
    });
    let fetched = if outcome.is_ok() { Some(start) } else { known.fetched };
    if let (Ok(()), Some(service)) = (&outcome, source.service()) {
        outcome = sample(upkeep, client, service).map(|added| report.background = added);
    }
    report.problem = match outcome {
        Ok(()) => None,
        Err(error @ (Error::Service { .. } | Error::Offline(_))) => Some(error.to_string()),
        Err(error) => return Err(error),
    };
    store.write(|| store.set_fetched(source, fetched, report.problem.as_deref()))?;
    Ok(report)
}

/// Returns how many papers were added.
fn store_page(upkeep: &Upkeep, known: &StoredSource, page: Page) -> Result<usize> {
    let (source, store) = (&known.source, upkeep.store);
    // What the last whole fetch did not bring was listed after it.
    let listed = source.listed_from(page.cursor).max(known.fetched.map(|time| Since::at(time).0));
    let mut papers = prepare(upkeep, page.records)?;
    store.write(|| {
        let mut added = 0;
        for (outcome, paper) in take_in(upkeep, &mut papers, true)?.into_iter().zip(&papers) {
            let is_news = source.is_news(&paper.record, page.cursor);
            added += usize::from(matches!(outcome, Outcome::Added(_)));
            match outcome {
                Outcome::Added(new) if is_news => store.add_arrival(new.record, listed)?,
                Outcome::Merged(old) if is_news && store.leave_background(old.document)? => {
                    store.add_arrival(old.record, listed)?;
                }
                _ => {}
            }
        }
        store.move_cursor(source, page.cursor)?;
        Ok(added)
    })
}

/// Brings a service's background sample, once. Returns how many papers were added.
fn sample(upkeep: &Upkeep, client: &Client, service: Service) -> Result<usize> {
    let store = upkeep.store;
    if store.is_sampled(service)? {
        return Ok(0);
    }
    upkeep.folder.report("Fetching a background sample", 0, None);
    let mut papers = prepare(upkeep, service.background(client, Since::today().0)?)?;
    store.write(|| {
        let mut added = 0;
        for outcome in take_in(upkeep, &mut papers, true)? {
            if let Outcome::Added(new) = outcome {
                store.add_background(new.record)?;
                added += 1;
            }
        }
        store.set_sampled(service)?;
        Ok(added)
    })
}

/// Analyses what a service sent, without the withdrawals of papers that the library lacks.
fn prepare(upkeep: &Upkeep, records: Vec<Record>) -> Result<Vec<Prepared>> {
    let mut wanted = Vec::with_capacity(records.len());
    for record in records {
        let mut is_wanted = !record.withdrawn;
        for identifier in Identifier::of(&record).filter(|_| record.withdrawn) {
            is_wanted |= !upkeep.store.documents_by_key(name_key(identifier.as_str()))?.is_empty();
        }
        wanted.extend(is_wanted.then_some(record));
    }
    Ok(wanted.into_par_iter().map(|record| Prepared::new(record, upkeep.analyzer)).collect())
}

/// Takes papers in, inside the caller's transaction, and says what became of each.
pub(super) fn take_in(
    upkeep: &Upkeep,
    papers: &mut [Prepared],
    fetched: bool,
) -> Result<Vec<Outcome>> {
    let mut intake = Intake::new(upkeep.store, upkeep.analyzer, fetched)?;
    let outcomes = papers.iter_mut().map(|paper| intake.take(paper)).collect::<Result<_>>()?;
    intake.finish()?;
    Ok(outcomes)
}
