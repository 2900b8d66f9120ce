//! Searching for documents, and showing them.

use serde::Serialize;

use super::find::Finder;
use super::{Library, View};
use crate::catalogue::{Field, Scope};
use crate::ids::DocumentId;
use crate::math::{self, Weights};
use crate::model::hybrid::Meaning;
use crate::model::{Community, Scored};
use crate::text::Query;
use crate::{Error, ModelOptions, Rating, Record, Result, Scores, identity};

/// `similar` scores at least this many candidates exactly.
const CANDIDATES: usize = 300;

/// A document that a search found.
#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    /// The document.
    pub document: Record,
    /// How well it matches: BM25 for a search, the cosine for similar documents. With
    /// embeddings, each is joined with the match in meaning.
    pub score: f32,
}

/// A document as one reader sees it.
#[derive(Clone, Debug, Serialize)]
pub struct Details {
    /// The document.
    #[serde(flatten)]
    pub document: Record,
    /// What the reader has said about it.
    pub rating: Option<Rating>,
    /// The scores that they are expected to give, if they have scored others and not this one.
    pub predicted: Option<Scores>,
}

impl Library {
    /// The best `top` matches for words, `"phrases"`, `-word`, `author:NAME`, `category:NAME` and
    /// `year:2019-2021`. An id or an identifier finds its document.
    pub fn search(&self, query: &str, top: usize) -> Result<Vec<Hit>> {
        self.read(|view| {
            let named = match identity::Identifier::parse(query) {
                Some(_) => Finder::new(view.store).find(query).ok().map(|target| target.document),
                None => view.store.document_named(query.trim())?,
            };
            let mut found = self.matches(view, &Query::parse(query)?, top)?;
            if let Some(named) = named {
                let best = found.first().map_or(1.0, |hit| hit.1);
                found.retain(|hit| hit.0 != named);
                found.insert(0, (named, best));
            }
            view.hits(found.into_iter().take(top))
        })
    }

    /// The `top` documents whose text is most like this one's.
    pub fn similar(&self, document: &str, top: usize) -> Result<Vec<Hit>> {
        self.read(|view| {
            let (catalogue, own) =
                (view.catalogue, Finder::new(view.store).find(document)?.document);
            let terms: Vec<_> = catalogue.vector(Field::Text, own).iter().collect();
            let wanted = CANDIDATES.max(top.saturating_mul(4));
            let mut candidates =
                catalogue.candidates(Field::Text, &terms, &Scope::default(), &[own], wanted);
            let terms = Weights::of(&terms);
            let meaning = view.embeddings()?.and_then(|vectors| Meaning::new(vectors, &[own], &[]));
            if let Some(meaning) = &meaning {
                candidates.extend(meaning.nearest(catalogue, &Scope::default(), &[own], wanted));
                candidates.sort_unstable();
                candidates.dedup();
            }
            let mut found = catalogue.products(&terms, candidates);
            if let Some(mut meaning) = meaning {
                meaning.calibrate(&mut found);
            }
            let capped = found.into_iter().map(|(document, score)| (document, score.min(1.0)));
            view.hits(view.best_first(capped.filter(|found| found.1 > 0.0), top).into_iter())
        })
    }

    /// The document that `name` names: by id, identifier, citation key or a piece of its title.
    pub fn document(&self, name: &str) -> Result<Record> {
        self.stored(|store| {
            let found = store.document(Finder::new(store).find(name)?.document)?;
            found.ok_or_else(|| Error::UnknownDocument(name.into()))
        })
    }

    /// A document, with the reader's rating of it or else the predicted one.
    pub fn show(&self, reader: &str, document: &str) -> Result<Details> {
        self.read(|view| {
            let id = Finder::new(view.store).find(document)?.document;
            let (mut rating, mut predicted) = (None, None);
            if let Some(reader) = view.store.reader(reader)? {
                rating = view.store.rating(reader, id)?;
                let scored = |rating: &Rating| !rating.scores.is_empty();
                if !rating.as_ref().is_some_and(scored)
                    && view.store.shelf(reader)?.iter().any(|r| scored(&r.rating))
                {
                    predicted =
                        view.model(&ModelOptions::default())?.predict(Some(reader), &[id])?.pop();
                }
            }
            Ok(Details { document: view.record(id)?, rating, predicted })
        })
    }
}

impl View<'_> {
    /// The `count` best of `found`, with equals in an order that follows their names.
    pub(super) fn best_first(
        &self,
        found: impl Iterator<Item = (DocumentId, f32)>,
        count: usize,
    ) -> Vec<(DocumentId, f32)> {
        let scored =
            |(document, score)| Scored { document, score, tie: self.catalogue.facts(document).tie };
        let best = math::top(found.map(scored).collect(), count, Scored::order);
        best.into_iter().map(|scored| (scored.document, scored.score)).collect()
    }

    /// The index and the catalogue can still hold a document that is being removed.
    fn hits(&self, found: impl Iterator<Item = (DocumentId, f32)>) -> Result<Vec<Hit>> {
        let hit =
            |(id, score)| Ok(self.store.document(id)?.map(|document| Hit { document, score }));
        found.map(hit).filter_map(Result::transpose).collect()
    }
}
