//! Handing out all documents, or a part of them.

use itertools::Itertools;

use super::{Library, find};
use crate::text::Query;
use crate::{Record, Result};

/// A part of the library. The default is all of it.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only documents of this collection.
    pub within: Option<String>,
    /// Only documents that match this search.
    pub matching: Option<String>,
    /// Other readers' collections cannot be named.
    pub discreet: bool,
}

impl Library {
    /// Hands `visit` every document, oldest first.
    pub fn export(&self, mut visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
        self.stored(|store| store.each_document(|_, record| visit(record)))
    }

    /// Hands `visit` the selected documents, oldest first.
    pub fn export_some(
        &self,
        reader: &str,
        selection: &Selection,
        mut visit: impl FnMut(Record) -> Result<()>,
    ) -> Result<()> {
        let Selection { within, matching, discreet } = selection;
        if within.is_none() && matching.is_none() {
            return self.export(visit);
        }
        self.read_once(|view| {
            let (store, reader) = (view.store, view.store.reader(reader)?);
            let filed = within.iter().map(|name| find::collection(store, reader, name, *discreet));
            let found =
                matching.iter().map(|text| view.upkeep.index()?.matching(&Query::parse(text)?));
            let sets: Vec<_> = filed.chain(found).collect::<Result<_>>()?;
            let counted = sets.iter().flatten().sorted_unstable().dedup_with_count();
            counted
                .filter(|&(count, _)| count == sets.len())
                .try_for_each(|(_, &id)| store.document(id)?.map_or(Ok(()), &mut visit))
        })
    }
}
