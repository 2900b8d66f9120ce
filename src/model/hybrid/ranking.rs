//! One reader's profile, neighbours and wishes, laid out to make a list.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::criteria::Pool;
use super::interests::{self, Interest, Kinship};
use super::lens::Lens;
use super::votes::Votes;
use super::{Fame, Hybrid, Profile, Wishes};
use crate::catalogue::{Field, Scope};
use crate::embedding::Embeddings;
use crate::ids::{DocumentId, ReaderId};
use crate::math;
use crate::model::{Advice, Gap, Ground, Pick, Scored};
use crate::{Criterion, Result};

/// How far a reader's authors, their taste in dates and a boost can raise a score.
const AUTHORS: f32 = 0.3;
const RECENCY: f32 = 0.3;
const BOOST: f32 = 1.0;
/// A paper counts for an interest from this closeness on, a little below that of a good match.
pub const BELONGS: f32 = 0.85;
/// How many papers by boosted authors are considered.
const BOOSTED: usize = 100;

pub struct Outlook<'a> {
    pub model: &'a Hybrid<'a>,
    pub fame: &'a Fame,
    pub embeddings: Option<&'a Embeddings>,
    pub reader: Option<ReaderId>,
    pub profile: Cow<'a, Profile>,
    pub wishes: Wishes,
    /// The declared interests, then those found.
    pub interests: Vec<Interest>,
    /// What is never recommended, in the order of the ids.
    pub known: Vec<DocumentId>,
    pub votes: Votes<'a>,
    /// The documents with the most votes, which every lens considers.
    pub voted: OnceCell<Vec<DocumentId>>,
    authors: FxHashMap<u32, f32>,
    /// The interest that the list is held to.
    held: Option<usize>,
    /// For each interest, and last for the whole profile.
    lenses: Vec<OnceCell<Lens<'a>>>,
    /// The evidence behind the last rankings by criterion, which their reasons quote.
    pub pool: RefCell<Option<Pool>>,
}

/// What raises or lowers a document's merit, each as a share of it.
#[derive(Clone, Copy, Debug)]
pub struct Lift {
    pub authors: f32,
    pub date: f32,
    pub boost: f32,
}

impl Lift {
    /// The score: merit + |merit| × the lifts.
    pub fn raise(self, merit: f32) -> f32 {
        merit + merit.abs() * (self.authors + self.date + self.boost)
    }
}

impl<'a> Outlook<'a> {
    pub fn new(
        model: &'a Hybrid<'a>,
        reader: Option<ReaderId>,
        held: Option<Interest>,
    ) -> Result<Self> {
        let (community, fame) = (model.community, model.community.fame()?);
        let (profile, mut wishes) = model.outline(reader)?;
        let declared: Vec<_> = held.iter().cloned().chain(wishes.interests.drain(..)).collect();
        let mut known = profile.known.clone();
        known.extend(declared.iter().flat_map(|interest| &interest.examples));
        known.sort_unstable();
        let mut interests = interests::with_found(declared, &profile);
        interests.truncate(if held.is_some() { 1 } else { usize::MAX });
        Ok(Self {
            votes: model.votes(reader, fame)?,
            voted: OnceCell::new(),
            authors: profile.authors.iter().copied().collect(),
            lenses: (0..=interests.len()).map(|_| OnceCell::new()).collect(),
            held: held.map(|_| 0),
            pool: RefCell::default(),
            embeddings: community.embeddings()?,
            model,
            fame,
            reader,
            profile,
            wishes,
            interests,
            known,
        })
    }

    /// The lens of one interest, or else of the list as a whole.
    pub fn lens(&self, interest: Option<usize>) -> &Lens<'a> {
        // Until something is liked, the first declared interest stands for the reader.
        let stand_in = (self.profile.likes == 0 && !self.interests.is_empty()).then_some(0);
        let (interest, catalogue) = (interest.or(self.held).or(stand_in), self.model.catalogue);
        self.lenses[interest.unwrap_or(self.interests.len())].get_or_init(|| {
            let Some(interest) = interest.map(|at| &self.interests[at]) else {
                return Lens::new(
                    self,
                    &self.profile.terms,
                    self.profile.likes.max(1) as f32,
                    None,
                );
            };
            let (profile, likes) = interest.rocchio(&self.profile.disliked, catalogue);
            Lens::new(self, &profile, likes, Some(interest))
        })
    }

    /// The weight of an author dimension in the reader's profile.
    #[inline]
    pub fn regard(&self, author: u32) -> f32 {
        self.authors.get(&author).copied().unwrap_or(0.0)
    }

    /// From −1 to 1: what the reader thinks of the document's authors.
    pub fn affinity(&self, document: DocumentId) -> f32 {
        let authors = self.model.catalogue.vector(Field::Authors, document).iter();
        let sum = authors.fold(0.0, |sum, (author, part)| sum + part * self.regard(author));
        sum / (1.0 + sum.abs())
    }

    pub fn lift(&self, document: DocumentId) -> Lift {
        let date = self
            .model
            .catalogue
            .facts(document)
            .years()
            .map_or(0.0, |date| self.profile.recency.fit(date));
        let boost = if self.wishes.favour(document, self.model.catalogue) { BOOST } else { 0.0 };
        Lift { authors: AUTHORS * self.affinity(document), date: RECENCY * date, boost }
    }

    /// The score of a document whose text match is `content`.
    pub fn scored(&self, lens: &Lens, document: DocumentId, content: f32) -> Scored {
        let score = self.lift(document).raise(lens.merit(self, document, content).sum());
        Scored { document, score, tie: self.model.catalogue.facts(document).tie }
    }

    pub fn boosted_authors(&self, scope: &Scope) -> Vec<DocumentId> {
        let query: Vec<_> = self.wishes.authors.iter().map(|&dimension| (dimension, 1.0)).collect();
        if query.is_empty() {
            return Vec::new();
        }
        let catalogue = self.model.catalogue;
        let mut found = catalogue.candidates(Field::Authors, &query, scope, &self.known, BOOSTED);
        found.retain(|&document| self.wishes.favour(document, catalogue));
        found
    }

    pub fn kinships(&self, documents: &[DocumentId]) -> Vec<Kinship> {
        interests::kinships(&self.interests, documents, self.model.catalogue)
    }

    fn ranked(&self, interest: Option<usize>, scope: &Scope, count: usize) -> Vec<Scored> {
        let lens = self.lens(interest);
        let scored = lens
            .matches(self, scope, count)
            .into_iter()
            .map(|(document, content)| self.scored(lens, document, content));
        math::top(scored.collect(), count, Scored::order)
    }

    /// For when the ratings speak for too little: the most liked documents and then the newest,
    /// away from the reader's dislikes.
    fn starters(&self, scope: &Scope, taken: &[Scored], count: usize) -> Vec<Scored> {
        let catalogue = self.model.catalogue;
        let mut skipped: Vec<_> = taken.iter().map(|scored| scored.document).collect();
        skipped.extend(&self.known);
        skipped.sort_unstable();
        let open = catalogue
            .listed()
            .filter(|&(id, _)| scope.contains(id) && skipped.binary_search(&id).is_err());
        // Level n + 1 means n likers. One or two readers' likes are their own business.
        let keyed = open.map(|(id, facts)| {
            (Reverse((self.fame.get(id).level.max(3), facts.date)), facts.tie, id)
        });
        let pool = math::top(keyed.collect(), count.saturating_mul(4), Ord::cmp);
        let documents: Vec<_> = pool.iter().map(|entry| entry.2).collect();
        let likeness = catalogue.cosines(&self.profile.disliked, &documents);
        let scored = pool.iter().enumerate().map(|(place, &(_, tie, document))| {
            let nearest_dislike = likeness.column(place).iter().copied().fold(0.0, f32::max);
            Scored {
                document,
                score: (1.0 - nearest_dislike).powi(16) / (1.0 + place as f32 / 20.0),
                tie,
            }
        });
        math::top(scored.collect(), count, Scored::order)
    }
}

impl Advice for Outlook<'_> {
    fn best(&self, scope: &Scope, count: usize) -> Result<Vec<Scored>> {
        let mut best = self.ranked(None, scope, count);
        if best.len() < count {
            // After real matches, starters only fill the list, and score nothing.
            let (floor, starters) = (
                best.last().map(|last| last.score.min(0.0)),
                self.starters(scope, &best, count - best.len()),
            );
            best.extend(
                starters
                    .into_iter()
                    .map(|starter| Scored { score: floor.unwrap_or(starter.score), ..starter }),
            );
        }
        Ok(best)
    }

    fn claims(&self) -> Vec<f32> {
        let claims: Vec<_> = self
            .interests
            .iter()
            .map(|interest| interest.claim)
            .filter(|&claim| claim > 0.0)
            .collect();
        let declared = self.interests.iter().any(|interest| interest.declared.is_some());
        if self.held.is_none() && (claims.len() > 1 || declared) { claims } else { Vec::new() }
    }

    fn best_for(&self, interest: usize, scope: &Scope, count: usize) -> Vec<Scored> {
        self.ranked(Some(interest), scope, count)
    }

    fn interests_of(&self, documents: &[DocumentId]) -> Vec<Option<usize>> {
        self.kinships(documents)
            .iter()
            .map(|kin| (kin.closeness >= BELONGS).then_some(kin.interest))
            .collect()
    }

    fn by_criterion(&self, scope: &Scope, count: usize) -> Result<Vec<(Criterion, Vec<Scored>)>> {
        super::criteria::rankings(self, scope, count)
    }

    fn grounds(&self, picks: &[Pick]) -> Result<Vec<Vec<Ground>>> {
        super::reasons::grounds(self, picks)
    }

    fn gap(&self) -> Option<Gap> {
        let informed =
            !self.interests.is_empty() || !self.votes.is_empty() || !self.wishes.terms.is_empty();
        match self.profile.known.is_empty() {
            _ if informed => None,
            true => Some(Gap::NoRatings),
            false => Some(Gap::NoLikes),
        }
    }
}
