//! Asking the services for a paper that the library lacks, or for missing abstracts.

use serde::Serialize;

use super::Library;
use super::fetch::take_in;
use crate::identity::Identifier;
use crate::sources::{self, Client};
use crate::update::Upkeep;
use crate::update::documents::{Outcome, Prepared};
use crate::{Error, Record, Result};

/// A shorter bare number is a mistyped id more often than a PMID.
const SHORTEST_PMID: usize = 7;
/// Abstracts are asked for and committed this many at a time.
const BATCH: usize = 200;

/// What a search for missing abstracts did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct AbstractsReport {
    /// How many papers had none.
    pub missing: usize,
    /// How many of those have no DOI, arXiv id or PMID to ask by.
    pub unidentified: usize,
    /// How many have one now.
    pub filled: usize,
    /// The services that failed, and why.
    pub problems: Vec<String>,
}

impl Library {
    /// Runs `action` on a document. If the library lacks it and it is named by a DOI, arXiv id,
    /// PMID or a URL of one, it is first looked up and added, and returned beside the result.
    pub fn looking_up<T>(
        &self,
        document: &str,
        client: &Client,
        action: impl Fn(&str) -> Result<T>,
    ) -> Result<(T, Option<Record>)> {
        match action(document) {
            Err(Error::UnknownDocument(name)) => {
                let paper = self.obtain(name, client)?;
                Ok((action(&paper.id)?, Some(paper)))
            }
            outcome => Ok((outcome?, None)),
        }
    }

    /// Whether [`Library::looking_up`] would ask the services for a document of this name.
    pub fn can_look_up(name: &str) -> bool {
        identifier(name).is_some()
    }

    fn obtain(&self, name: String, client: &Client) -> Result<Record> {
        let Some(identifier) = identifier(&name) else {
            return Err(Error::UnknownDocument(name));
        };
        let missing = |why: String| Error::NotObtained { name: name.clone(), why };
        self.folder.report("Looking it up", 0, None);
        let found = sources::look_up(client, &[identifier])
            .map_err(|error| missing(format!("it could not be looked up: {error}")))?;
        let unknown = || missing("no service knows it: check the identifier".into());
        let record = found.into_iter().next().ok_or_else(unknown)?;
        self.write(|view| {
            let mut paper = [Prepared::new(record.clone(), view.upkeep.analyzer)];
            match take_in(view.upkeep, &mut paper, false)?.pop() {
                Some(Outcome::Added(target) | Outcome::Merged(target)) => {
                    view.record(target.document)
                }
                _ => Err(unknown()),
            }
        })
    }

    /// Asks the services for the abstracts that papers with a DOI, arXiv id or PMID lack. A
    /// service that fails is reported, and does not stop the others.
    pub fn fill_abstracts(&self, client: &Client) -> Result<AbstractsReport> {
        let _alone = self.fetching()?;
        let mut report = AbstractsReport::default();
        let mut lacking = Vec::new();
        self.export(|paper| {
            lacking.extend(paper.summary.is_empty().then_some(paper));
            Ok(())
        })?;
        report.missing = lacking.len();
        lacking.retain(|paper| Identifier::of(paper).next().is_some());
        report.unidentified = report.missing - lacking.len();
        // The services that always have the abstract go first.
        let kinds: [fn(&Record) -> Identifier; 3] = [
            |paper| Identifier::Arxiv(paper.arxiv.clone()),
            |paper| Identifier::Pmid(paper.pmid.clone()),
            |paper| Identifier::Doi(paper.doi.clone()),
        ];
        for kind in kinds {
            let wanted: Vec<_> =
                lacking.iter().map(kind).filter(|id| !id.as_str().is_empty()).collect();
            match self.with_upkeep(|upkeep| fill(upkeep, client, &wanted)) {
                Err(error @ (Error::Service { .. } | Error::Offline(_))) => {
                    report.problems.push(error.to_string());
                }
                outcome => outcome?,
            }
            lacking.retain(|old| self.document(&old.id).is_ok_and(|now| now.summary.is_empty()));
        }
        report.filled = report.missing - report.unidentified - lacking.len();
        self.bulk(|_| Ok(()))?;
        self.embed_arrivals().map(|()| report)
    }
}

fn fill(upkeep: &Upkeep, client: &Client, wanted: &[Identifier]) -> Result<()> {
    for (at, batch) in wanted.chunks(BATCH).enumerate() {
        upkeep.folder.report("Asking for abstracts", at * BATCH, Some(wanted.len()));
        let found = sources::look_up(client, batch)?.into_iter();
        let mut papers: Vec<_> = found
            .filter(|record| !record.summary.is_empty())
            .map(|record| Prepared::new(record, upkeep.analyzer))
            .collect();
        upkeep.store.write(|| take_in(upkeep, &mut papers, true))?;
    }
    Ok(())
}

fn identifier(name: &str) -> Option<Identifier> {
    Identifier::parse(name).filter(|_| name.len() >= SHORTEST_PMID)
}
