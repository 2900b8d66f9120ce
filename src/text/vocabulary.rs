//! What one word stands for: its stem, its synonym's, or nothing.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::words::is_unspaced;

/// The thesaurus that a new library starts with.
pub const STARTER_THESAURUS: &str = include_str!("../../data/thesaurus.txt");
pub const STOP_WORDS: &str = include_str!("../../data/stopwords.txt");

const LONGEST_WORD: usize = 64;
const ROMAN: [&str; 7] = ["ii", "iii", "iv", "vi", "vii", "viii", "ix"];
/// The names of α to ω, with the final sigma in its place.
const GREEK: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa",
    "lambda", "mu", "nu", "xi", "omicron", "pi", "rho", "sigma", "sigma", "tau", "upsilon", "phi",
    "chi", "psi", "omega",
];

/// What a word is good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// A stop word.
    None,
    /// A stop word in capitals, such as ALL or WHO: a term, unless the whole text is in capitals.
    Acronym,
    /// A number or a small letter: it can be searched for, but says nothing of the subject.
    Search,
    /// A term.
    Subject,
}

/// Whether a word tells the one before it from its siblings, as in IL-6 or hepatitis B.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suffix {
    Never,
    AfterHyphen,
    AfterHyphenOrSpace,
}

/// The analysis of one word.
#[derive(Clone, Debug)]
pub struct Meaning {
    pub term: Box<str>,
    pub hash: u32,
    pub usage: Use,
    pub suffix: Suffix,
}

/// The stop list, the stemmer and the thesaurus.
pub struct Vocabulary {
    stop_words: FxHashSet<&'static str>,
    stemmer: Stemmer,
    synonyms: FxHashMap<String, String>,
}

impl Vocabulary {
    /// Each line of `thesaurus` lists words that fold into its first.
    pub fn new(thesaurus: &str) -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        let mut synonyms = FxHashMap::default();
        for line in uncommented(thesaurus) {
            let words = line.split([',', ';', '\t', '=', '"']).map(str::trim);
            let words = words.filter(|word| !word.is_empty());
            let mut stems = words.map(|w| stemmer.stem(&plain(w.to_lowercase())).into_owned());
            let Some(head) = stems.next() else { continue };
            let head: String = synonyms.get(&head).cloned().unwrap_or(head);
            synonyms.extend(stems.map(|stem| (stem, head.clone())));
        }
        let stop_words = uncommented(STOP_WORDS).flat_map(str::split_whitespace).collect();
        Self { stop_words, stemmer, synonyms }
    }

    pub fn meaning(&self, word: &str) -> Meaning {
        let lower = word.to_lowercase();
        let stopped = self.stop_words.contains(lower.as_str());
        let plain = plain(lower);
        let capitals = word.bytes().all(|byte| byte.is_ascii_uppercase());
        let letter = plain.len() == 1 && !plain.starts_with(|c: char| c.is_ascii_digit());
        let usage = match plain.as_str() {
            "" | "a" | "i" => Use::None,
            _ if word.len() > LONGEST_WORD => Use::None,
            _ if letter && capitals => Use::Subject,
            _ if letter || plain.bytes().all(|byte| byte.is_ascii_digit()) => Use::Search,
            _ if stopped && capitals => Use::Acronym,
            _ if stopped => Use::None,
            _ => Use::Subject,
        };
        let term: Box<str> = match usage {
            Use::Acronym => word.into(),
            Use::None | Use::Search => plain.as_str().into(),
            Use::Subject => {
                let stem = self.stemmer.stem(&plain);
                self.synonyms.get(&*stem).map_or(&*stem, String::as_str).into()
            }
        };
        Meaning { hash: super::hash(&term), term, usage, suffix: suffix(word, &plain) }
    }
}

fn uncommented(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).filter_map(|line| line.split('#').next())
}

fn suffix(word: &str, plain: &str) -> Suffix {
    if word == "a" || word == "i" {
        Suffix::Never
    } else if plain.len() == 1 || ROMAN.contains(&plain) || GREEK.contains(&plain) {
        Suffix::AfterHyphenOrSpace
    } else if plain.starts_with(|c: char| c.is_ascii_digit()) && plain.len() <= 7 {
        Suffix::AfterHyphen
    } else {
        Suffix::Never
    }
}

/// A lower-case word without accents, and with a lone Greek letter spelt out.
fn plain(word: String) -> String {
    if word.is_ascii() || word.starts_with(is_unspaced) {
        return word;
    }
    let bare: String = word.nfkd().filter(|&c| !is_combining_mark(c)).collect();
    let mut greek = bare.chars().filter(|c| ('α'..='ω').contains(c));
    match (greek.next(), greek.next()) {
        (Some(letter), None) => bare.replace(letter, GREEK[letter as usize - 'α' as usize]),
        _ => bare,
    }
}
