//! Sparse vectors of positive weights, at four bytes an entry.
//!
//! The layout is the same in memory, in a mapped file and in a database blob, so none is decoded.

use bytemuck::{Pod, Zeroable};

/// Every index is below this.
pub const INDEX_LIMIT: u32 = 1 << 24;

/// A 24-bit index and an 8-bit level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Entry([u8; 4]);

impl Entry {
    /// The entry nearest to `level` that is not zero.
    #[inline]
    pub fn new(index: u32, level: f32) -> Self {
        Self((u32::from(((level + 0.5) as u8).max(1)) << 24 | index).to_le_bytes())
    }

    #[inline]
    pub fn index(self) -> u32 {
        u32::from_le_bytes(self.0) & (INDEX_LIMIT - 1)
    }

    #[inline]
    pub fn level(self) -> u32 {
        u32::from_le_bytes(self.0) >> 24
    }

    /// One row of the parts of a [`Rows`]; empty past the end.
    #[inline]
    pub fn row<'a>(starts: &[u32], entries: &'a [Self], index: usize) -> &'a [Self] {
        match starts.get(index..index + 2) {
            Some(&[start, end]) => entries.get(start as usize..end as usize),
            _ => None,
        }
        .unwrap_or_default()
    }
}

/// A borrowed vector. An entry's weight is its level × `scale`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vector<'a> {
    pub scale: f32,
    pub entries: &'a [Entry],
}

impl<'a> Vector<'a> {
    /// Reads the bytes of a [`Packed`].
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        Self::from_words(bytemuck::try_cast_slice(bytes).unwrap_or_default())
    }

    /// Reads the scale from the first word, and the entries from the rest.
    #[inline]
    pub fn from_words(words: &'a [Entry]) -> Self {
        words.split_first().map_or_else(Self::default, |(scale, entries)| Self {
            scale: f32::from_le_bytes(scale.0),
            entries,
        })
    }

    pub fn is_empty(self) -> bool {
        self.entries.is_empty()
    }

    /// Each index with its weight.
    pub fn iter(self) -> impl ExactSizeIterator<Item = (u32, f32)> + Clone + 'a {
        self.entries.iter().map(move |entry| (entry.index(), entry.level() as f32 * self.scale))
    }
}

/// An owned [`Vector`]: its scale, then its entries.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Packed(Vec<Entry>);

impl Packed {
    /// Quantises positive `weights`, keeping their order.
    pub fn new(weights: &[(u32, f32)]) -> Self {
        // Positive numbers are in the order of their bits, which are quicker to compare.
        let most = weights.iter().map(|(_, weight)| weight.to_bits()).max();
        let step = f32::from_bits(most.unwrap_or(0)) / 255.0;
        let entries = weights.iter().map(|&(index, weight)| Entry::new(index, weight / step));
        Self([Entry(step.to_le_bytes())].into_iter().chain(entries).collect())
    }

    /// The same at length 1.
    pub fn unit(weights: &[(u32, f32)]) -> Self {
        let mut packed = Self::new(weights);
        let squares: u64 = packed.0[1..].iter().map(|entry| u64::from(entry.level().pow(2))).sum();
        packed.0[0] = Entry((1.0 / (squares.max(1) as f32).sqrt()).to_le_bytes());
        packed
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytemuck::try_cast_slice(bytes).unwrap_or_default().to_vec())
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn words(&self) -> &[Entry] {
        &self.0
    }

    pub fn view(&self) -> Vector<'_> {
        Vector::from_words(&self.0)
    }
}

/// Rows of entries, end to end. Row `i` is `entries[starts[i]..starts[i + 1]]`.
pub struct Rows {
    pub starts: Vec<u32>,
    pub entries: Vec<Entry>,
}

impl Rows {
    /// Joins `rows`.
    pub fn join<'a>(rows: impl Iterator<Item = &'a [Entry]> + Clone) -> Self {
        let size = rows.clone().map(<[Entry]>::len).sum();
        let mut joined = Self { starts: vec![0], entries: Vec::with_capacity(size) };
        for row in rows {
            joined.entries.extend_from_slice(row);
            joined.starts.push(joined.entries.len() as u32);
        }
        joined
    }

    /// For each index, the `vectors` that hold it, as their label and their level
    /// times the factor that comes with them.
    pub fn invert<'a>(vectors: impl Iterator<Item = (u32, &'a [Entry], f32)> + Clone) -> Self {
        let width = width(vectors.clone().map(|vector| vector.1));
        let mut next = vec![0u32; width + 1];
        for (_, entries, _) in vectors.clone() {
            entries.iter().for_each(|entry| next[entry.index() as usize + 1] += 1);
        }
        (0..width).for_each(|index| next[index + 1] += next[index]);
        let starts = next.clone();
        let mut inverted = vec![Entry::zeroed(); starts[width] as usize];
        for (label, entries, factor) in vectors {
            for entry in entries {
                let place = &mut next[entry.index() as usize];
                inverted[*place as usize] = Entry::new(label, entry.level() as f32 * factor);
                *place += 1;
            }
        }
        Self { starts, entries: inverted }
    }

    /// Empty past the end.
    pub fn row(&self, index: u32) -> &[Entry] {
        Entry::row(&self.starts, &self.entries, index as usize)
    }
}

/// One more than the highest index in `rows`.
pub fn width<'a>(rows: impl Iterator<Item = &'a [Entry]>) -> usize {
    rows.flatten().map(|entry| entry.index() as usize + 1).max().unwrap_or(0)
}

/// Reads a word of each cache line of `rows`. Memory then fetches many at once, where the work that
/// follows would wait for each in turn.
pub fn warm<'a>(rows: impl Iterator<Item = &'a [Entry]>) {
    let words = rows.map(|row| {
        let lines = row.chunks(16).map(|line| line[0]).chain(row.last().copied());
        lines.fold(0, |all, entry| all ^ entry.level())
    });
    std::hint::black_box(words.fold(0, |all, word| all ^ word));
}
