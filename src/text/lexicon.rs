//! The words met so far with their meanings, so that each is stemmed once.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::vocabulary::{Meaning, Vocabulary};
use super::words;

const MOST: usize = 1 << 20;
/// Longer words are rare, and are not remembered.
const KEY: usize = 16;
const NEW: u32 = u32::MAX;

#[derive(Default)]
pub struct Lexicon {
    /// In the order of their first use, so that the common ones lie together.
    meanings: Vec<Meaning>,
    places: FxHashMap<(u64, u64), u32>,
    /// Work space for one text.
    padded: Vec<u8>,
    edges: Vec<usize>,
    spans: Vec<Range<usize>>,
    keys: Vec<(u64, u64)>,
    found: Vec<u32>,
}

impl Lexicon {
    pub fn is_full(&self) -> bool {
        self.meanings.len().max(self.padded.capacity()) > MOST
    }

    /// Where each word of `text` stands, and what it means. All are looked up and read before any is used,
    /// so that memory fetches many at once.
    pub fn read(
        &mut self,
        text: &str,
        vocabulary: &Vocabulary,
    ) -> impl Iterator<Item = (&Range<usize>, &Meaning)> {
        words::split(text, &mut self.edges, &mut self.spans);
        text.as_bytes().clone_into(&mut self.padded);
        self.padded.extend([0; KEY]);
        // One wide load and a mask make the key.
        let key = |span: &Range<usize>| {
            let bytes = self.padded[span.start..].first_chunk().filter(|_| span.len() <= KEY)?;
            let key = u128::from_le_bytes(*bytes) & u128::MAX >> (8 * (KEY - span.len()));
            Some((key as u64, (key >> 64) as u64))
        };
        self.keys.clear();
        self.keys.extend(self.spans.iter().map(|span| key(span).unwrap_or_default()));
        self.found.clear();
        self.found.extend(self.keys.iter().map(|key| *self.places.get(key).unwrap_or(&NEW)));
        let new = self.found.iter_mut().zip(&self.spans).filter(|(found, _)| **found == NEW);
        for (found, span) in new {
            let mut learn = || {
                self.meanings.push(vocabulary.meaning(&text[span.clone()]));
                self.meanings.len() as u32 - 1
            };
            *found = match key(span) {
                Some(key) => *self.places.entry(key).or_insert_with(learn),
                None => learn(),
            };
        }
        let initials = self.found.iter().map(|&at| self.meanings[at as usize].term.bytes().next());
        std::hint::black_box(initials.flatten().fold(0, |all, byte| all ^ byte));
        self.spans.iter().zip(self.found.iter().map(|&at| &self.meanings[at as usize]))
    }
}
