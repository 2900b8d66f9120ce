//! How much will this reader want this document? A file or folder a model, and no SQL.

mod content;
pub mod hybrid;
mod ibcf;
mod knn;
mod mcf;
mod options;
mod popular;
mod ratings;
mod semantic;
#[cfg(test)]
mod tests;
mod threshold;
mod ubcf;
mod uscf;

use std::borrow::Cow;
use std::cmp::Ordering;

pub use options::{ModelKind, ModelOptions};
pub use ratings::{Rated, RatingTable};
use rayon::prelude::*;
pub use semantic::{Archive, Attribute, AttributeClass, Basis, Fits, Recipe, Records};
use serde::Serialize;

use crate::catalogue::Scope;
use crate::embedding::Embeddings;
use crate::ids::{DocumentId, ReaderId};
use crate::{Criterion, Result, Score, Scores};

/// All that models may know of the readers. The store backs it for single answers, and a snapshot
/// in memory for bulk work.
pub trait Community: Sync {
    /// Every current rating. The first call may have to load them.
    fn ratings(&self) -> Result<&RatingTable>;
    /// One reader's ratings, in the order of the documents' ids.
    fn shelf(&self, reader: ReaderId) -> Result<Cow<'_, [Rated]>>;
    fn profile(&self, reader: ReaderId) -> Result<Option<Cow<'_, hybrid::Profile>>>;
    fn peer(&self, reader: ReaderId) -> Result<Option<Cow<'_, hybrid::Peer>>>;
    /// The stored neighbour list, in no order.
    fn circle(&self, reader: ReaderId) -> Result<Cow<'_, [ReaderId]>>;
    fn standing(&self, document: DocumentId) -> Result<hybrid::Standing>;
    fn fame(&self) -> Result<&hybrid::Fame>;
    /// What the readers as a whole say of the documents, for predicted scores.
    fn stars(&self) -> Result<hybrid::Stars> {
        self.ratings().map(hybrid::Stars::fit)
    }
    /// What the reader has boosted, and the interests that they have declared.
    fn wishes(&self, _: ReaderId) -> Result<hybrid::Wishes> {
        Ok(hybrid::Wishes::default())
    }
    /// The documents' sentence embeddings, if they are on.
    fn embeddings(&self) -> Result<Option<&Embeddings>> {
        Ok(None)
    }
}

/// A reader, and the documents whose scores are to be predicted for them.
pub type Question = (Option<ReaderId>, Vec<DocumentId>);

/// A recommender. The reader is `None` if the library does not know them.
pub trait Model: Sync {
    /// Prepares to make lists for one reader.
    fn advise(&self, reader: Option<ReaderId>) -> Result<Box<dyn Advice + '_>>;
    /// The same for lists that are held to one interest.
    fn advise_on(&self, _: Option<ReaderId>, _: hybrid::Interest) -> Result<Box<dyn Advice + '_>> {
        Err(crate::Error::Invalid(
            "only the hybrid model knows interests: leave out --model or --interest".into(),
        ))
    }
    /// The scores that the reader would give each of `documents`.
    fn predict(&self, reader: Option<ReaderId>, documents: &[DocumentId]) -> Result<Vec<Scores>>;
    /// [`Model::predict`] for many readers, on every core.
    fn predict_all(&self, questions: &[Question]) -> Result<Vec<Vec<Scores>>> {
        let answer = |(reader, documents): &Question| self.predict(*reader, documents);
        // The first reader goes alone, so that what all of them need is loaded once.
        let first = questions.first().map(answer).transpose()?;
        let rest = questions.par_iter().skip(1).map(answer).collect::<Result<Vec<_>>>()?;
        Ok(first.into_iter().chain(rest).collect())
    }
    /// The reader's nearest readers, nearest first.
    fn neighbours(&self, reader: ReaderId) -> Result<Vec<Neighbour>>;
}

/// A model's view of one reader. It never offers a document that they have rated or marked.
pub trait Advice {
    /// The best `count` documents of `scope`, best first.
    fn best(&self, scope: &Scope, count: usize) -> Result<Vec<Scored>>;

    /// The share of a list that each of the reader's interests is owed. None if they have just one.
    fn claims(&self) -> Vec<f32> {
        Vec::new()
    }

    /// The best `count` documents for one of the interests in [`Advice::claims`].
    fn best_for(&self, _interest: usize, _: &Scope, _count: usize) -> Vec<Scored> {
        Vec::new()
    }

    /// The interest of which each document is a good match.
    fn interests_of(&self, documents: &[DocumentId]) -> Vec<Option<usize>> {
        vec![None; documents.len()]
    }

    /// For each criterion that has evidence, its own best documents, best first.
    fn by_criterion(&self, scope: &Scope, count: usize) -> Result<Vec<(Criterion, Vec<Scored>)>> {
        Ok(vec![(Criterion::Overall, self.best(scope, count)?)])
    }

    /// Why each of `picks` is on the list.
    fn grounds(&self, picks: &[Pick]) -> Result<Vec<Vec<Ground>>>;

    /// What keeps the model from knowing this reader, if anything does.
    fn gap(&self) -> Option<Gap>;
}

/// An interest with at least this claim is shown once in a list, however short.
pub const NOTABLE: f32 = 0.03;

/// Why a list is not personal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    NoRatings,
    NoLikes,
    /// The model reads overall scores, and the reader has given none.
    NoStars,
    /// Nothing links the reader's scores to a document that they have not rated.
    Isolated,
}

/// A document and how much a reader should want it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    pub document: DocumentId,
    pub score: f32,
    /// [`crate::catalogue::Facts::tie`].
    pub tie: u32,
}

impl Scored {
    /// Best first.
    pub fn order(a: &Self, b: &Self) -> Ordering {
        b.score.total_cmp(&a.score).then(a.tie.cmp(&b.tie))
    }
}

/// A document on a list, and the criterion or the interest that put it there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    pub scored: Scored,
    pub criterion: Option<Criterion>,
    pub interest: Option<usize>,
}

impl From<Scored> for Pick {
    fn from(scored: Scored) -> Self {
        Self { scored, criterion: None, interest: None }
    }
}

/// One piece of a reason, in the model's own terms.
#[derive(Clone, Debug, PartialEq)]
pub enum Ground {
    /// It is near this document, which the reader rated well.
    Resembles(DocumentId),
    /// Its embedding is near that of this document, which the reader rated well.
    Akin(DocumentId),
    /// Its embedding does more for it than its words, without being near any one paper's.
    Meaning,
    /// These dimensions of its text weigh most in the reader's profile.
    Terms(Vec<u32>),
    /// These dimensions of its authors weigh most in the reader's profile.
    Authors(Vec<u32>),
    /// This many similar readers liked it.
    Peers(usize),
    /// This many readers of the library liked it.
    Likers(usize),
    /// This many readers scored it above the average on a criterion.
    Praised(Criterion, usize),
    /// Its date is later (true) or earlier than most good matches'.
    Dated(bool),
    /// It is further from (true) or nearer to what the reader has rated than most good matches.
    Unfamiliar(bool),
    /// Its score on a criterion is predicted from this many similar readers' scores.
    Voters(Criterion, usize),
    /// It shares attributes with this document, to which the reader gave this score.
    Alike(DocumentId, Criterion, Score),
    /// Readers score it as they do this document, to which the reader gave this score.
    ScoredAlike(DocumentId, Criterion, Score),
    /// The model has no evidence on it, and predicts a mean.
    Average,
    /// It was let in for one of the reader's interests, which has this name if they declared it.
    Interest(Option<String>),
    /// It has a word, an author or a venue that the reader has boosted.
    Boosted,
    /// It is on the list only for want of good matches.
    Remote,
    /// Nothing speaks for it but that it is unrated.
    Unexplored,
}

/// Another reader, and how alike they are.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Neighbour {
    /// Their name.
    pub reader: String,
    /// The model's similarity.
    pub similarity: f64,
}
