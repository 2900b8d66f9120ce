//! Generated papers and readers, written as they are made.
//!
//! Of T topics, paper n has topic n mod T. Its words come from its topic's, from a common stock with
//! Zipf's frequencies, and from an endless tail, so that the vocabulary grows as Heaps's law says.

use std::collections::BTreeMap;
use std::io::{self, Write};

use docrec::Record;
use fastrand::Rng;

const RATINGS_EACH: usize = 100;
const STOP_WORDS: [&str; 10] =
    ["the", "of", "and", "to", "in", "that", "we", "for", "with", "this"];

/// A library's size.
#[derive(Clone, Copy)]
pub struct Corpus(pub usize);

impl Corpus {
    fn topics(self) -> usize {
        self.0.isqrt()
    }

    /// The paper with this number, which may lie past the library's end.
    pub fn paper(self, number: usize) -> Record {
        let (random, topic) = (&mut Rng::with_seed(number as u64), number % self.topics());
        let mut used = Vec::new();
        let (title, summary) = (random.usize(6..15), random.usize(110..280));
        let author = |random: &mut Rng| {
            let person =
                topic + self.topics() * zipf(random, 8 * self.topics()).max(random.usize(..50));
            format!("G{} F{}", word(person % 997), word(person))
        };
        Record {
            id: format!("p{number}"),
            title: text(random, topic, title, &mut used),
            summary: text(random, topic, summary, &mut used),
            authors: (0..random.usize(1..8)).map(|_| author(random)).collect(),
            date: format!("{}-{:02}", 2026 - zipf(random, 20), random.u8(1..=12)),
            categories: vec![format!("field.{}", topic % 40)],
            ..Record::default()
        }
    }

    pub fn write_papers(
        self,
        numbers: impl Iterator<Item = usize>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        numbers
            .map(|n| self.paper(n))
            .try_for_each(|it| writeln!(out, "{}", serde_json::to_string(&it)?))
    }

    /// A reader for every ten papers, up to 10,000. Each likes three topics, and the better known
    /// papers of a topic are rated more often.
    pub fn write_ratings(
        self,
        id: &dyn Fn(usize) -> String,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (random, topics) = (&mut Rng::with_seed(0), self.topics());
        writeln!(out, "reader,document,overall,topic,novelty,recency,author")?;
        for reader in 0..(self.0 / 10).clamp(1, 10_000) {
            let (liked, mut shelf) = ([(); 3].map(|()| random.usize(..topics)), BTreeMap::new());
            while shelf.len() < RATINGS_EACH.min(self.0 / 2) {
                let known = liked[random.usize(..3)] + topics * zipf(random, self.0 / topics);
                let (paper, usual) =
                    if random.f32() < 0.6 { (known, 4) } else { (random.usize(..self.0), 2) };
                shelf.insert(paper, [(); 5].map(|()| usual + random.i8(-1..=1)));
            }
            for (paper, [a, b, c, d, e]) in shelf {
                writeln!(out, "r{reader},{},{a},{b},{c},{d},{e}", id(paper))?;
            }
        }
        Ok(())
    }
}

fn text(random: &mut Rng, topic: usize, length: usize, used: &mut Vec<usize>) -> String {
    let mut text = String::new();
    for _ in 0..length {
        let rank = match random.u8(..100) {
            0..30 => {
                text.extend([STOP_WORDS[zipf(random, STOP_WORDS.len())], " "]);
                continue;
            }
            30..45 if used.len() > 20 => used[random.usize(..used.len())],
            30..60 => Rng::with_seed((topic << 16 | zipf(random, 500)) as u64).usize(300..20_000),
            60..72 => zipf(random, 2_000),
            _ => (1_000.0 / (1.0 - random.f64())) as usize - 1_000,
        };
        used.push(rank);
        text.extend([&word(rank), " "]);
    }
    text.pop();
    text
}

/// A rank below `limit`, with a chance of about 1 / (rank + 1).
fn zipf(random: &mut Rng, limit: usize) -> usize {
    (((limit + 1) as f64).powf(random.f64()) as usize - 1).min(limit - 1)
}

/// At least three syllables, and an ending that no stemmer takes off.
fn word(mut rank: usize) -> String {
    let mut word = String::with_capacity(12);
    while rank > 0 || word.len() < 6 {
        word.extend([b"bcdfghjlmnprstvz"[rank % 16], b"aeiou"[rank / 16 % 5]].map(char::from));
        rank /= 80;
    }
    word + "k"
}
