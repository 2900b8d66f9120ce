//! Listing and changing collections.

use itertools::Itertools;
use serde::Serialize;

use super::Library;
use super::find::{self, Finder};
use crate::ids::{ReaderId, RecordId};
use crate::store::Store;

use crate::update::ratings;
use crate::{Error, Result, formats};

/// A named set of documents.
#[derive(Clone, Debug, Serialize)]
pub struct Collection {
    /// Its name. `Thesis/Methods` is a part of `Thesis`.
    pub name: String,
    /// The reader whose it is.
    pub owner: String,
    /// How many documents are filed under this very name.
    pub documents: usize,
}

impl Library {
    /// Every reader's collections, by name.
    pub fn collections(&self) -> Result<Vec<Collection>> {
        self.stored(|store| {
            let describe = |(id, owner, name)| {
                let (owner, documents) = (store.reader_name(owner)?, store.filed(id)?.len());
                Ok(Collection { name, owner, documents })
            };
            store.collections()?.into_iter().map(describe).collect()
        })
    }

    /// Files documents in the reader's collection, which is made if it is new.
    pub fn add_to_collection(
        &self,
        reader: &str,
        name: &str,
        documents: &[impl AsRef<str>],
    ) -> Result<()> {
        let name = vetted(name)?;
        self.refile(reader, |store, owner| {
            let targets = Finder::new(store).find_all(documents)?;
            file(store, owner, &name, &targets.iter().map(|target| target.record).collect_vec())
        })
    }

    /// Takes documents out of the reader's collection. They stay in the library.
    pub fn take_from_collection(
        &self,
        reader: &str,
        name: &str,
        documents: &[impl AsRef<str>],
    ) -> Result<()> {
        self.refile(reader, |store, owner| {
            let (branch, finder) =
                (find::branch(store, Some(owner), name, true)?, Finder::new(store));
            let filed = find::collection(store, Some(owner), name, true)?;
            let mut leaving = Vec::new();
            for called in documents.iter().map(AsRef::as_ref) {
                let document = finder.find(called)?.document;
                if !filed.contains(&document) {
                    return Err(Error::Invalid(format!("'{called}' is not in '{name}'")));
                }
                leaving.push(document);
            }
            branch.iter().try_for_each(|&(id, _)| store.unfile(id, &leaving))
        })
    }

    /// Renames the reader's collection, and those below it.
    pub fn rename_collection(&self, reader: &str, name: &str, new_name: &str) -> Result<()> {
        let new_name = vetted(new_name)?;
        self.refile(reader, |store, owner| {
            let branch = find::branch(store, Some(owner), name, true)?;
            for (id, below) in branch.into_iter().rev() {
                let name = format!("{new_name}{below}");
                if own(store, owner, &name)?.is_some_and(|(other, _)| other != id) {
                    let problem =
                        format!("there is a collection '{name}' already: pick another name");
                    return Err(Error::Invalid(problem));
                }
                store.rename_collection(id, &name)?;
            }
            Ok(())
        })
    }

    /// Deletes the reader's collection, and those below it. The documents stay in the library.
    pub fn delete_collection(&self, reader: &str, name: &str) -> Result<()> {
        self.refile(reader, |store, owner| {
            let branch = find::branch(store, Some(owner), name, true)?;
            branch.into_iter().try_for_each(|(id, _)| store.delete_collection(id))
        })
    }

    /// Nothing is derived from collections, so a change needs no upkeep.
    fn refile(
        &self,
        reader: &str,
        work: impl FnOnce(&Store, ReaderId) -> Result<()>,
    ) -> Result<()> {
        self.connected(|store| store.write(|| work(store, ratings::enrol(store, reader)?)))
    }
}

/// A collection's name as it is stored.
pub fn vetted(name: &str) -> Result<String> {
    let normal = formats::name(name);
    ratings::vet_name(name).and(ratings::vet_name(&normal)).map(|()| normal)
}

/// Files records in the owner's collection of that name, in whatever case it was first written.
pub fn file(store: &Store, owner: ReaderId, name: &str, records: &[RecordId]) -> Result<()> {
    store.file(owner, &own(store, owner, name)?.map_or(name.into(), |known| known.1), records)
}

fn own(store: &Store, owner: ReaderId, name: &str) -> Result<Option<(i64, String)>> {
    let mut all = store.collections()?.into_iter();
    let found = all.find(|known| known.1 == owner && find::below(&known.2, name) == Some(""));
    Ok(found.map(|(id, _, name)| (id, name)))
}
