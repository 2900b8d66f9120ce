//! Leafing through the library or a collection.

use super::Library;
use super::find::{self, Finder};
use crate::{Record, Result};

impl Library {
    /// How many documents the library or the reader's own collection holds, and `top` of them
    /// after the first `skip`, the latest first.
    pub fn browse(
        &self,
        reader: &str,
        within: Option<&str>,
        skip: usize,
        top: usize,
    ) -> Result<(usize, Vec<Record>)> {
        self.stored(|store| {
            let (total, page) = match within {
                Some(name) => {
                    let all = find::collection(store, store.reader(reader)?, name, true)?;
                    (all.len(), all.into_iter().rev().skip(skip).take(top).collect())
                }
                None => (store.document_count()?, store.latest_documents(skip, top)?),
            };
            let page = page.into_iter().map(|id| store.document(id));
            Ok((total, page.filter_map(Result::transpose).collect::<Result<_>>()?))
        })
    }

    /// The names of the reader's collections in which a document is filed.
    pub fn collections_holding(&self, reader: &str, document: &str) -> Result<Vec<String>> {
        self.stored(|store| {
            let (reader, document) =
                (store.reader(reader)?, Finder::new(store).find(document)?.document);
            let mut names = Vec::new();
            for (id, owner, name) in store.collections()? {
                if Some(owner) == reader && store.filed(id)?.contains(&document) {
                    names.push(name);
                }
            }
            Ok(names)
        })
    }
}
