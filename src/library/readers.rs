//! Listing, admitting, renaming and removing readers.

use serde::Serialize;

use super::Library;
use crate::ids::ReaderId;
use crate::store::Store;
use crate::update::{Effort, ratings};
use crate::{Error, Occasion, Purpose, Result, Token};

/// One reader of a library.
#[derive(Clone, Debug, Serialize)]
pub struct ReaderSummary {
    /// Their name.
    pub reader: String,
    /// How many documents they have rated or marked.
    pub ratings: u32,
    /// Whether they hold a token for the server.
    pub token: bool,
    /// Whether the server may name them and their likes to other readers.
    pub shares: bool,
}

impl Library {
    /// Every reader, by name.
    pub fn readers(&self) -> Result<Vec<ReaderSummary>> {
        self.stored(Store::reader_summaries)
    }

    /// A new token for the reader, who is added if new. It replaces their last one for `purpose`,
    /// and cannot be had again: only a hash is kept.
    pub fn issue_token(&self, reader: &str, purpose: Purpose) -> Result<Token> {
        let token = Token::random()?;
        self.administer(|store| {
            if purpose == Purpose::Access {
                // Whoever had the last token could have made a digest's address with it.
                store.drop_tokens(ratings::enrol(store, reader)?)?;
            }
            store.put_token(ratings::enrol(store, reader)?, purpose, &token.pass().hash())
        })?;
        Ok(token)
    }

    /// The reader whose token for `purpose` has this [`Token::pass`].
    pub fn holder(&self, pass: &Token, purpose: Purpose) -> Result<Option<String>> {
        self.stored(|store| store.holder(&pass.hash(), purpose))
    }

    /// Ends the reader's tokens. Their ratings stay.
    pub fn revoke(&self, reader: &str) -> Result<()> {
        self.administer(|store| store.drop_tokens(known(store, reader)?))
    }

    /// Gives a reader another name. All that is theirs follows, tokens included.
    pub fn rename_reader(&self, reader: &str, name: &str) -> Result<()> {
        ratings::vet_name(name)?;
        self.administer(|store| match store.reader(name)? {
            Some(_) => Err(Error::Invalid(format!("there is a reader '{name}' already"))),
            None => store.rename_reader(known(store, reader)?, name),
        })
    }

    /// Removes a reader with their ratings, collections and tokens, after a backup. Documents stay.
    pub fn remove_reader(&self, reader: &str) -> Result<()> {
        if self.stored(|store| store.has_ratings(known(store, reader)?))? {
            self.add_backup(Occasion::Removal)?;
        }
        self.with_upkeep(|upkeep| {
            // Under the lock, no refit is under way that would bring their profile back.
            let (lock, store) = (upkeep.lock()?, upkeep.store);
            upkeep.settle(&lock, Effort::Needed)?;
            store.write(|| {
                let (reader, state) = (known(store, reader)?, store.state()?);
                store.drop_ratings(reader)?;
                if let Some(catalogue) = self.folder.catalogue(&state) {
                    upkeep.refresh(&catalogue, reader)?;
                }
                store.drop_reader(reader)
            })?;
            upkeep.discard_stars()?;
            upkeep.settle(&lock, Effort::Full)
        })
    }

    /// Whether the reader lets the server name them and their likes to other readers.
    pub fn shares(&self, reader: &str) -> Result<bool> {
        self.stored(|store| store.shares(reader))
    }

    /// Sets what [`Library::shares`] says.
    pub fn set_sharing(&self, reader: &str, shares: bool) -> Result<()> {
        self.administer(|store| store.set_shares(ratings::enrol(store, reader)?, shares))
    }

    /// A write from which nothing is derived.
    fn administer(&self, work: impl FnOnce(&Store) -> Result<()>) -> Result<()> {
        self.connected(|store| store.write(|| work(store)))
    }
}

fn known(store: &Store, name: &str) -> Result<ReaderId> {
    let unknown =
        || Error::Invalid(format!("there is no reader '{name}'. `docrec readers` lists them"));
    store.reader(name)?.ok_or_else(unknown)
}
