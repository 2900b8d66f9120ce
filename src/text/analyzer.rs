//! The one analyzer, which profiles, the index and queries share.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::lexicon::Lexicon;
use super::vocabulary::{Meaning, STOP_WORDS, Suffix, Use, Vocabulary};

/// Raise this when the same text would give other terms; libraries then analyse theirs again.
const VERSION: u64 = 2;

/// One term of a text.
pub struct Token<'a> {
    pub term: &'a str,
    pub hash: u32,
    /// Where its word or words stand in the text.
    pub span: Range<usize>,
    /// How many words precede it, stop words included.
    pub position: usize,
    /// False for numbers and small letters, which only searches use.
    pub subject: bool,
}

/// Splits text into words, drops stop words, stems, and folds synonyms. Cheap to clone.
#[derive(Clone)]
pub struct Analyzer(Arc<Shared>);

struct Shared {
    thesaurus: String,
    vocabulary: OnceLock<Vocabulary>,
    /// One for each thread that has been scanning at the same time.
    lexicons: Mutex<Vec<Lexicon>>,
}

impl Analyzer {
    pub fn new(thesaurus: String) -> Self {
        Self(Arc::new(Shared {
            thesaurus,
            vocabulary: OnceLock::new(),
            lexicons: Mutex::default(),
        }))
    }

    pub fn thesaurus(&self) -> &str {
        &self.0.thesaurus
    }

    /// Differs between two analyzers that may give different terms.
    pub fn fingerprint(&self) -> i64 {
        let texts = [STOP_WORDS, self.thesaurus()];
        texts.iter().fold(VERSION, |seed, text| xxh3_64_with_seed(text.as_bytes(), seed)) as i64
    }

    /// Calls `visit` with each term of `text`. A name with a suffix, such as IL-6, gives its
    /// parts and also the whole.
    pub fn scan(&self, text: &str, mut visit: impl FnMut(Token)) {
        let vocabulary = self.0.vocabulary.get_or_init(|| Vocabulary::new(self.thesaurus()));
        let lexicons = || self.0.lexicons.lock().unwrap_or_else(PoisonError::into_inner);
        let mut lexicon = lexicons().pop().filter(|l| !l.is_full()).unwrap_or_default();
        let shouted = text.len() > 20 && !text.bytes().any(|byte| byte.is_ascii_lowercase());
        let mut before = None::<(&Range<usize>, &Meaning)>;
        for (position, (span, meaning)) in lexicon.read(text, vocabulary).enumerate() {
            let Meaning { term, hash, usage, suffix } = meaning;
            if *usage != Use::None && !(*usage == Use::Acronym && shouted) {
                let subject = *usage != Use::Search;
                visit(Token { term, hash: *hash, span: span.clone(), position, subject });
            }
            // Pairs of Chinese characters overlap, and take no suffix.
            if *suffix != Suffix::Never
                && let Some((start, head)) = before
                && text.as_bytes()[start.end - 1].is_ascii()
                && joins(head, &text[start.end..span.start], meaning, &text[span.end..])
            {
                let term = &(head.term.to_lowercase() + term);
                let (hash, span) = (super::hash(term), start.start..span.end);
                visit(Token { term, hash, span, position, subject: true });
            }
            before = Some((span, meaning));
        }
        lexicons().push(lexicon);
    }
}

/// Whether `suffix`, which follows `head` after `gap` and precedes `rest`, belongs to it.
fn joins(head: &Meaning, gap: &str, suffix: &Meaning, rest: &str) -> bool {
    let starts_something = match rest.as_bytes() {
        [b'-' | b'%', ..] => true,
        [b'.' | b',', next, ..] => next.is_ascii_alphanumeric(),
        _ => false,
    };
    match gap.trim_end_matches(['$', '\\', '{']) {
        "-" | "‐" | "‑" | "–" => head.term.starts_with(char::is_alphabetic),
        " " => {
            suffix.suffix == Suffix::AfterHyphenOrSpace
                && head.usage == Use::Subject
                && !starts_something
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::STARTER_THESAURUS;

    fn terms(text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        let analyzer = Analyzer::new(STARTER_THESAURUS.into());
        analyzer.scan(text, |token| terms.extend(token.subject.then(|| token.term.to_owned())));
        terms
    }

    #[test]
    fn forms_of_a_word_share_a_term() {
        assert_eq!(terms("write, written and writing"), ["write"; 3]);
        assert_eq!(terms("Tumours"), terms("tumor"));
        assert_eq!(terms("naïve"), terms("naive"));
    }

    #[test]
    fn names_that_readers_keep_apart_stay_apart() {
        assert_eq!(terms("IL-2 and IL6"), ["IL", "il2", "il6"]);
        assert_eq!(
            terms("hepatitis B, hepatitis C"),
            ["hepat", "b", "hepatb", "hepat", "c", "hepatc"]
        );
        assert_eq!(terms("TNF-α"), ["tnf", "alpha", "tnfalpha"]);
        assert_eq!(terms("TNFβ"), ["tnfbeta"]);
        assert_eq!(terms("all children with ALL").last().unwrap(), "ALL");
        assert_eq!(terms("all of them"), [""; 0]);
    }

    #[test]
    fn a_thesaurus_may_be_saved_as_a_spreadsheet_saves_it() {
        for thesaurus in ["moss,bryum\rfern,osmunda", "\"moss\";\"bryum\"\r\n\"fern\";osmunda"] {
            let (analyzer, mut terms) = (Analyzer::new(thesaurus.into()), Vec::new());
            analyzer.scan("bryum osmunda", |token| terms.push(token.term.to_owned()));
            assert_eq!(terms, ["moss", "fern"]);
        }
    }

    #[test]
    fn a_title_in_capitals_has_no_acronyms_for_stop_words() {
        assert_eq!(terms("ALL ABOUT THE GENOME OF YEAST"), ["genom", "yeast"]);
    }

    #[test]
    fn other_languages_lose_their_stop_words_or_come_in_pairs() {
        assert_eq!(terms("dans les volcans"), ["volcan"]);
        assert_eq!(terms("深度学习 x2"), ["深度", "度学", "学习", "x2"]);
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded(256))]
        #[test]
        fn every_token_lies_in_its_text(text in "(\\PC|[ aB2α深-]){0,40}") {
            Analyzer::new(String::new()).scan(&text, |token| {
                assert!(text.get(token.span).is_some() && !token.term.is_empty());
            });
        }
    }
}
