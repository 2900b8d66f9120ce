//! Lists of what to read next.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::relay::{Handover, relay};
use super::{Filters, Library, View, find};
use crate::catalogue::Scope;
use crate::ids::{DocumentId, ReaderId};
use crate::model::{Gap, Ground, Model, Pick};
use crate::recommend::reason::Wording;
use crate::text::Query;
use crate::{Criterion, Diversity, ModelOptions, Record, Result, Shape, recommend};

/// Lists for many readers are made this many at a time.
const BATCH: usize = 128;

/// What kind of list is wanted.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Its length and diversity.
    pub shape: Shape,
    /// The model that scores it.
    pub model: ModelOptions,
    /// Only documents of this collection.
    pub within: Option<String>,
    /// Only documents that match all of this search.
    pub matching: Option<String>,
    /// Only documents that pass these.
    pub filters: Filters,
    /// Only this interest, by its name or number, or what is like this collection.
    pub interest: Option<String>,
    /// Keep other readers private: use none of their collections, and count them only from three up.
    pub discreet: bool,
}

/// One reader's recommendations.
#[derive(Clone, Debug, Serialize)]
pub struct List {
    /// Their name.
    pub reader: String,
    /// How it is varied.
    pub diversity: Diversity,
    /// The documents, in the order in which to read them.
    pub picks: Vec<Recommendation>,
    /// Why the list is empty or impersonal, if it is.
    pub notice: Option<Notice>,
}

/// One document of a list.
#[derive(Clone, Debug, Serialize)]
pub struct Recommendation {
    /// Its place, from 1.
    pub rank: usize,
    /// The document.
    #[serde(serialize_with = "shared")]
    pub document: Arc<Record>,
    /// The model's score.
    pub score: f32,
    /// With criteria diversity, the criterion that picked it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub criterion: Option<Criterion>,
    /// Why it is on the list.
    pub reason: String,
    /// Whether it is a good match, and not on the list only for want of one.
    pub close: bool,
}

fn shared<S: Serializer>(record: &Arc<Record>, serializer: S) -> Result<S::Ok, S::Error> {
    Record::serialize(record, serializer)
}

/// Why a list is empty or impersonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Notice {
    /// The library has no documents.
    EmptyLibrary,
    /// The reader has rated every document.
    AllRated,
    /// No unrated document passes the filters.
    AllFiltered,
    /// The reader has rated nothing, so this is a starter list.
    NoRatings,
    /// The reader has liked nothing, so this is a starter list away from their dislikes.
    NoLikes,
    /// The model reads overall scores, and the reader has given none. `hybrid` needs none.
    NoStars,
    /// The model finds no link from the reader's scores to an unrated document. `hybrid` may.
    NoEvidence,
}

/// A list before its documents have been read.
struct Draft {
    picks: Vec<(Pick, Vec<Ground>)>,
    diversity: Diversity,
    gap: Option<Gap>,
    /// Whether a scope or a threshold may have kept documents off it.
    filtered: bool,
}

impl Library {
    /// What `reader` should read next, and why. A reader with no ratings gets a starter list.
    pub fn recommend(&self, reader: &str, request: &Request) -> Result<List> {
        self.read(|view| {
            let id = view.store.reader(reader)?;
            let (model, scope) = (view.model(&request.model)?, view.scope(id, request)?);
            let draft = view.draft(&*model, id, &scope, request)?;
            let mut wording = Wording::new(view.catalogue, view.upkeep.analyzer, request.discreet);
            view.word(reader, draft, &mut wording)
        })
    }

    /// Hands `visit` the list of each reader who has a rating, by name. Filters are read as `asker`'s.
    pub fn recommend_all(
        &self,
        asker: &str,
        request: &Request,
        mut visit: impl FnMut(List) -> Result<()>,
    ) -> Result<()> {
        self.read_once(|view| {
            view.expect_all_readers()?;
            let (model, readers) = (view.model(&request.model)?, view.store.active_readers()?);
            let scope = view.scope(view.store.reader(asker)?, request)?;
            let mut wording = Wording::new(view.catalogue, view.upkeep.analyzer, request.discreet);
            let draft = |(id, _): &(ReaderId, _)| view.draft(&*model, Some(*id), &scope, request);
            let drafts = |send: Handover<Vec<Draft>>| {
                let mut batches = readers.chunks(BATCH);
                batches
                    .try_for_each(|batch| send(batch.par_iter().map(draft).collect::<Result<_>>()?))
            };
            relay(1, drafts, |drafts| {
                for (at, ((_, name), draft)) in
                    readers.iter().zip(drafts.iter().flatten()).enumerate()
                {
                    self.folder.report("Recommending", at, Some(readers.len()));
                    visit(view.word(name, draft, &mut wording)?)?;
                }
                Ok(())
            })
        })
    }
}

impl Draft {
    fn mentioned(&self) -> impl Iterator<Item = DocumentId> + '_ {
        self.picks
            .iter()
            .flat_map(|(pick, grounds)| Wording::mentioned(grounds).chain([pick.scored.document]))
    }
}

impl View<'_> {
    pub(super) fn scope(&self, reader: Option<ReaderId>, request: &Request) -> Result<Scope> {
        let mut scope = Scope::default();
        if let Some(name) = &request.within {
            scope = scope.within(find::collection(self.store, reader, name, request.discreet)?);
        }
        if let Some(query) = &request.matching {
            scope = scope.within(self.upkeep.index()?.matching(&Query::parse(query)?)?);
        }
        self.filter(scope, reader, &request.filters)
    }

    fn draft(
        &self,
        model: &dyn Model,
        reader: Option<ReaderId>,
        scope: &Scope,
        request: &Request,
    ) -> Result<Draft> {
        let advice = match &request.interest {
            Some(name) => {
                model.advise_on(reader, self.interest(reader, name, request.discreet)?)?
            }
            None => model.advise(reader)?,
        };
        let muted =
            reader.map(|reader| self.steered(reader, false)).transpose()?.unwrap_or_default();
        let scope = &scope.clone().without(muted.documents(self.catalogue));
        let picks = recommend::select(&*advice, self.catalogue, scope, request.shape)?;
        let grounds = advice.grounds(&picks)?;
        Ok(Draft {
            picks: picks.into_iter().zip(grounds).collect(),
            diversity: request.shape.diversity,
            gap: advice.gap(),
            filtered: !scope.is_everything() || request.model.threshold.is_some(),
        })
    }

    fn word(&self, reader: &str, draft: Draft, wording: &mut Wording) -> Result<List> {
        for document in draft.mentioned() {
            if wording.record(document).is_none() {
                wording.learn(document, self.record(document)?);
            }
        }
        // The catalogue can still list a document that is being removed.
        let present = draft.picks.iter().filter_map(|(pick, grounds)| {
            let document =
                wording.record(pick.scored.document).filter(|record| !record.id.is_empty())?;
            Some((
                pick,
                document.clone(),
                wording.reason(pick.scored.document, grounds),
                !grounds.contains(&Ground::Remote),
            ))
        });
        let picks: Vec<_> = (1..)
            .zip(present)
            .map(|(rank, (pick, document, reason, close))| Recommendation {
                rank,
                document,
                score: pick.scored.score,
                criterion: pick.criterion,
                reason,
                close,
            })
            .collect();
        let notice = match draft.gap {
            _ if self.catalogue.listed().next().is_none() => Some(Notice::EmptyLibrary),
            _ if picks.is_empty() && !draft.filtered => Some(Notice::AllRated),
            // Without overall scores, the other criteria can still make a list the reader's own.
            Some(Gap::NoStars | Gap::Isolated)
                if picks.iter().any(|p| p.criterion.is_some_and(|c| c != Criterion::Overall)) =>
            {
                None
            }
            Some(Gap::NoStars) => Some(Notice::NoStars),
            Some(Gap::Isolated) => Some(Notice::NoEvidence),
            _ if picks.is_empty() => Some(Notice::AllFiltered),
            Some(Gap::NoRatings) => Some(Notice::NoRatings),
            Some(Gap::NoLikes) => Some(Notice::NoLikes),
            None => None,
        };
        Ok(List { reader: reader.into(), diversity: draft.diversity, picks, notice })
    }
}
