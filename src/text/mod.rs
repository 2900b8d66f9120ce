//! How text becomes terms: the analyzer, and the search index built on it.

mod analyzer;
mod index;
mod lexicon;
mod query;
mod vocabulary;
mod words;

pub use analyzer::Analyzer;
pub use index::{Index, Writer};
pub use query::Query;
pub use vocabulary::STARTER_THESAURUS;

/// The number that stands for a term or an author in a document's features.
pub fn hash(term: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(term.as_bytes()) as u32
}
