//! The vectors of a set of documents, by document and by dimension.

use rayon::prelude::*;

use super::arrays::{Array, Arrays};
use super::{Facts, Features, Field, Weighting};
use crate::ids::DocumentId;
use crate::math::{Entry, Packed, Rows};

/// [`Rows`], built or mapped.
struct Table {
    starts: Array<u32>,
    entries: Array<Entry>,
}

impl Table {
    #[inline]
    fn row(&self, index: usize) -> &[Entry] {
        Entry::row(&self.starts, &self.entries, index)
    }

    fn take(file: &mut Arrays) -> Option<Self> {
        Some(Self { starts: file.take()?, entries: file.take()? })
    }
}

impl From<Rows> for Table {
    fn from(rows: Rows) -> Self {
        Self { starts: rows.starts.into(), entries: rows.entries.into() }
    }
}

/// Documents in the order of their ids, with a vector and postings for each [`Field`].
pub struct Segment {
    pub documents: Array<DocumentId>,
    pub facts: Array<Facts>,
    /// A document's vectors lie together, since they are read together.
    vectors: Table,
    postings: [Table; 2],
}

impl Segment {
    pub fn build(documents: &[(DocumentId, Features)], weightings: &[Weighting; 2]) -> Self {
        let weigh = |(_, features): &(_, Features)| {
            Field::ALL.map(|field| weightings[field as usize].vector(field.of(features)))
        };
        let vectors: Vec<_> = documents.par_iter().with_min_len(512).map(weigh).collect();
        let invert = |field: Field| {
            let labelled = documents.iter().zip(&vectors).map(|((id, _), vectors)| {
                let vector = vectors[field as usize].view();
                (id.0, vector.entries, vector.scale * 255.0)
            });
            Table::from(heaviest_first(Rows::invert(labelled)))
        };
        let join = || Rows::join(vectors.iter().flatten().map(Packed::words)).into();
        let (text, (authors, vectors)) =
            rayon::join(|| invert(Field::Text), || (invert(Field::Authors), join()));
        Self {
            documents: documents.iter().map(|(id, _)| *id).collect::<Vec<_>>().into(),
            facts: documents.iter().map(|(_, features)| features.facts).collect::<Vec<_>>().into(),
            vectors,
            postings: [text, authors],
        }
    }

    /// Where `document` stands among this segment's.
    #[inline]
    pub fn position(&self, document: DocumentId) -> Option<usize> {
        let documents = &*self.documents;
        let (first, last) = (documents.first()?.0 as usize, documents.last()?.0 as usize);
        let (ahead, behind) =
            ((document.0 as usize).checked_sub(first)?, last.checked_sub(document.0 as usize)?);
        // Ids rise by one at least, so with few gaps there is little to search, and with none nothing.
        let (from, to) =
            ((documents.len() - 1).saturating_sub(behind), ahead.min(documents.len() - 1));
        if from == ahead {
            return Some(from);
        }
        Some(from + documents.get(from..=to)?.binary_search(&document).ok()?)
    }

    #[inline]
    pub fn words(&self, field: Field, position: usize) -> &[Entry] {
        self.vectors.row(position * Field::ALL.len() + field as usize)
    }

    /// The documents that use `dimension`, heaviest first, with weights in 255ths.
    pub fn postings(&self, field: Field, dimension: u32) -> &[Entry] {
        self.postings[field as usize].row(dimension as usize)
    }

    pub fn arrays(&self) -> Vec<&[u8]> {
        let tables = [&self.vectors].into_iter().chain(&self.postings);
        let tables = tables.flat_map(|table| [table.starts.bytes(), table.entries.bytes()]);
        [self.documents.bytes(), self.facts.bytes()].into_iter().chain(tables).collect()
    }

    pub fn take(file: &mut Arrays) -> Option<Self> {
        let taken = Self {
            documents: file.take()?,
            facts: file.take()?,
            vectors: Table::take(file)?,
            postings: [Table::take(file)?, Table::take(file)?],
        };
        (file.is_spent() && taken.documents.len() == taken.facts.len()).then_some(taken)
    }
}

fn heaviest_first(mut postings: Rows) -> Rows {
    let mut rest = postings.entries.as_mut_slice();
    let lengths = postings.starts.windows(2).map(|ends| (ends[1] - ends[0]) as usize);
    let lists: Vec<_> = lengths.filter_map(|length| rest.split_off_mut(..length)).collect();
    lists.into_par_iter().for_each(|list| list.sort_unstable_by_key(|entry| !entry.level()));
    postings
}
