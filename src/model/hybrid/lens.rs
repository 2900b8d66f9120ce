//! A text profile made ready for one list, and the score that it gives.

use super::meaning::{Match, Meaning};
use super::ranking::Outlook;
use super::{Interest, rocchio};
use crate::catalogue::{Field, Scope};
use crate::ids::DocumentId;
use crate::math::{self, Scratch, Weights};
use crate::model::Scored;

/// The head of a first list counts as this many more likes.
const FEEDBACK_LIKES: f32 = 4.0;
const HEAD: usize = 30;
/// From this many likes on, feedback moves a profile too little to be worth a second search.
const SETTLED: f32 = 16.0;
/// How many text matches are scored exactly, at least.
const CANDIDATES: usize = 120;
/// The weight of a boosted word in a query of length 1.
const BOOSTED: f32 = 0.2;

/// The reader's whole profile, or that of one of their interests.
pub struct Lens<'a> {
    /// By text dimension. A boosted one may come twice.
    pub terms: Vec<(u32, f32)>,
    pub weights: Weights,
    /// The same profile in sentence embeddings, if the library has them.
    pub meaning: Option<Meaning<'a>>,
    /// What a perfect text match is worth beside the votes.
    blend: f32,
    /// The votes that a text match usually gets, which a paper that nobody has rated is credited with.
    usual: f32,
    /// For an interest, the text match from which votes count in full; they do not say which subject they are for.
    gate: Option<f32>,
    /// The likely best of the whole library, with their text matches.
    pub found: Vec<(DocumentId, f32)>,
}

/// The parts that add up to a document's merit.
#[derive(Clone, Copy, Debug)]
pub struct Merit {
    pub votes: f32,
    pub text: f32,
    pub credit: f32,
}

impl Merit {
    pub fn sum(self) -> f32 {
        self.votes + self.text + self.credit
    }
}

impl<'a> Lens<'a> {
    /// `profile` is a Rocchio profile of `likes` papers: those of `interest`, or else all.
    pub fn new(
        outlook: &Outlook<'a>,
        profile: &[(u32, f32)],
        likes: f32,
        interest: Option<&Interest>,
    ) -> Self {
        let narrow = interest.is_some();
        let meaning = outlook.embeddings.and_then(|vectors| {
            let interests = interest.map_or(&outlook.profile.interests[..], std::slice::from_ref);
            let liked: Vec<_> = interests.iter().flat_map(|i| &i.examples).copied().collect();
            Meaning::new(vectors, &liked, &outlook.profile.disliked)
        });
        let catalogue = outlook.model.catalogue;
        let mut sum = Scratch::of(catalogue.width(Field::Text), profile.iter().copied());
        let blend = 0.27 * (likes.max(1.0) / 10.0).powf(0.4);
        let mut lens = Self {
            terms: Vec::new(),
            weights: Weights::of(&[]),
            meaning,
            blend,
            usual: 0.0,
            gate: None,
            found: Vec::new(),
        };
        lens.aim(outlook, rocchio::query(&sum, 0.0, likes, catalogue));
        lens.look(outlook, lens.candidates(outlook, &Scope::default(), 0), narrow);
        if !lens.terms.is_empty() {
            let (head, pull) = (lens.head(outlook), FEEDBACK_LIKES / likes);
            rocchio::add_mean(&mut sum, &head, pull, catalogue);
            if let Some(meaning) = &mut lens.meaning {
                meaning.widen(&head, pull);
            }
            lens.aim(outlook, rocchio::query(&sum, pull, likes, catalogue));
            let again = (likes < SETTLED).then(|| lens.candidates(outlook, &Scope::default(), 0));
            lens.look(
                outlook,
                again.unwrap_or_else(|| lens.found.iter().map(|found| found.0).collect()),
                narrow,
            );
            lens.usual = lens.usual_votes(outlook);
        }
        lens
    }

    /// The text match: without embeddings, the cosine with the profile.
    #[inline]
    pub fn content(&self, outlook: &Outlook, document: DocumentId) -> f32 {
        self.join(document, self.cosine(outlook, document)).sum()
    }

    /// The parts of the text match of a document whose words have the cosine `words`.
    #[inline]
    pub fn join(&self, document: DocumentId, words: f32) -> Match {
        self.meaning.as_ref().map_or(Match { words, meaning: 0.0 }, |m| m.join(document, words))
    }

    /// The cosine of the document's words with the profile's.
    #[inline]
    pub fn cosine(&self, outlook: &Outlook, document: DocumentId) -> f32 {
        self.weights.dot(outlook.model.catalogue.vector(Field::Text, document))
    }

    pub fn merit(&self, outlook: &Outlook, document: DocumentId, content: f32) -> Merit {
        let heeded = self.gate.map_or(1.0, |gate| (content / gate).clamp(0.0, 1.0).powi(4));
        let unrated = outlook.fame.get(document).level == 0;
        let credit = if unrated { self.usual * content } else { 0.0 };
        Merit { votes: heeded * outlook.votes.get(document), text: self.blend * content, credit }
    }

    /// The documents of `scope` that may be among the best `count`, with their text matches.
    pub fn matches(
        &self,
        outlook: &Outlook,
        scope: &Scope,
        count: usize,
    ) -> Vec<(DocumentId, f32)> {
        if scope.is_everything() && count <= CANDIDATES / 3 {
            return self.found.clone();
        }
        let cosines = outlook
            .model
            .catalogue
            .products(&self.weights, self.candidates(outlook, scope, count))
            .into_iter();
        cosines.map(|(document, words)| (document, self.join(document, words).sum())).collect()
    }

    fn candidates(&self, outlook: &Outlook, scope: &Scope, count: usize) -> Vec<DocumentId> {
        let (catalogue, known) = (outlook.model.catalogue, &outlook.known);
        let wanted = CANDIDATES.max(count.saturating_mul(3));
        let voted = || outlook.votes.highest(scope, known, wanted * 2 / 3);
        let usual = scope.is_everything() && wanted == CANDIDATES;
        let mut candidates = if usual { outlook.voted.get_or_init(voted).clone() } else { voted() };
        if !self.terms.is_empty() {
            candidates.extend(catalogue.candidates(Field::Text, &self.terms, scope, known, wanted));
        }
        if let Some(meaning) = &self.meaning {
            candidates.extend(meaning.nearest(catalogue, scope, known, wanted));
        }
        candidates.extend(outlook.boosted_authors(scope));
        candidates.sort_unstable();
        candidates.dedup();
        candidates.retain(|&document| catalogue.facts(document).listed == 1);
        candidates
    }

    fn aim(&mut self, outlook: &Outlook, mut terms: Vec<(u32, f32)>) {
        terms.extend(outlook.wishes.terms.iter().flatten().map(|&dimension| (dimension, BOOSTED)));
        (self.weights, self.terms) = (Weights::of(&terms), terms);
    }

    fn look(&mut self, outlook: &Outlook, candidates: Vec<DocumentId>, narrow: bool) {
        self.found = outlook.model.catalogue.products(&self.weights, candidates);
        if let Some(meaning) = &mut self.meaning {
            meaning.calibrate(&mut self.found);
        }
        let best = self.found.iter().fold(f32::MIN_POSITIVE, |best, found| found.1.max(best));
        self.gate = narrow.then_some(0.7 * best);
    }

    /// The best documents so far, weighted by their rank and by how much text they have.
    fn head(&self, outlook: &Outlook) -> Vec<(DocumentId, f32)> {
        let best =
            self.best(outlook, |document, content| self.merit(outlook, document, content).sum());
        let weighted = best.iter().enumerate().map(|(rank, Scored { document, .. })| {
            let length = outlook.model.catalogue.vector(Field::Text, *document).entries.len();
            (*document, (length.max(1) as f32).sqrt() / (rank as f32 + 4.0))
        });
        weighted.collect()
    }

    fn usual_votes(&self, outlook: &Outlook) -> f32 {
        let best = self.best(outlook, |_, content| content);
        let votes: f32 =
            best.iter().map(|scored| outlook.votes.get(scored.document).max(0.0)).sum();
        votes / best.iter().map(|scored| scored.score).sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// The first of `found` by `score`, of those for which it is positive.
    fn best(&self, outlook: &Outlook, score: impl Fn(DocumentId, f32) -> f32) -> Vec<Scored> {
        let scored = self.found.iter().map(|&(document, content)| Scored {
            document,
            score: score(document, content),
            tie: outlook.model.catalogue.facts(document).tie,
        });
        math::top(scored.filter(|scored| scored.score > 0.0).collect(), HEAD, Scored::order)
    }
}
