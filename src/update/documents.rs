//! Taking records in: one work, one document.

use std::cmp::Reverse;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::grouping::{join, regroup};
use super::ratings::Target;
use crate::catalogue::Features;
use crate::identity::{self, Bond, Identifier, fold};
use crate::ids::{DocumentId, RecordId};
use crate::record::short_code;
use crate::store::{self, NewRecord, Store, StoredRecord};
use crate::text::{self, Analyzer};
use crate::{Record, Result, Shelving};

/// A title, identifier or citation key that more records have than this tells nothing of a work.
const CROWD: u32 = 250;
/// A document keeps this many records of one name. Each further one takes the place of the latest.
const VERSIONS: usize = 100;

/// The lookup key of an id, an identifier or a citation key.
pub fn name_key(name: &str) -> u64 {
    xxh3_64(name.to_lowercase().as_bytes())
}

/// The keys by which `record` is found when it is called `name`.
pub fn lookup_keys(record: &Record, name: &str) -> Vec<u64> {
    let named = Record { id: name.into(), ..Record::default() };
    let mut keys = identity::match_keys(record);
    keys.extend(Identifier::of_work(record).map(|identifier| name_key(identifier.as_str())));
    keys.extend(
        [name, &named.short_id(), &record.key].into_iter().filter(|n| !n.is_empty()).map(name_key),
    );
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// A record with everything worked out that does not need the store.
pub struct Prepared {
    pub record: Record,
    pub shelving: Shelving,
    name: String,
    body: String,
    title: String,
    keys: Vec<u64>,
    features: Features,
}

impl Prepared {
    pub fn new(mut record: Record, analyzer: &Analyzer) -> Self {
        let (shelving, body) = (std::mem::take(&mut record.shelving), store::to_json(&record));
        let given = [&record.id, &record.arxiv].into_iter().find(|name| !name.is_empty());
        let name = given.cloned().unwrap_or_else(|| short_code(body.as_bytes(), 0));
        let title = fold(&record.title);
        let features = Features::of(&record, analyzer);
        let mut prepared =
            Self { record, shelving, name: String::new(), body, title, keys: Vec::new(), features };
        prepared.rename(name);
        prepared
    }

    /// Whether `known` is this very item: the same in Zotero, the same text, or a PDF that has moved.
    fn is(&self, known: &StoredRecord) -> bool {
        if !self.shelving.origin.is_empty() {
            return known.origin == self.shelving.origin;
        }
        let (file, old) = (&self.record.file, &known.record);
        let moved = || {
            self.shelving.guessed
                && !file.is_empty()
                && Record { file: file.clone(), ..old.clone() } == self.record
                && !Path::new(&old.file).exists()
        };
        *old == self.record || moved()
    }

    /// How firmly it is the work of one document's records. A correction counts in place of what
    /// it corrects, except for a record that still has the old title.
    fn bond(&self, records: &[StoredRecord]) -> Option<Bond> {
        let as_imported = || {
            let corrected = records.iter().any(|known| !known.corrections.is_empty());
            let alike = records.iter().any(|known| known.record.title == self.record.title);
            let known = || records.iter().map(|known| known.record.clone()).collect::<Vec<_>>();
            (corrected && alike).then(|| identity::bond(&self.record, &known()))?
        };
        identity::bond(&self.record, &StoredRecord::corrected(records)).or_else(as_imported)
    }

    fn rename(&mut self, name: String) {
        self.features.facts.tie = text::hash(&name);
        self.keys = lookup_keys(&self.record, &name);
        self.keys
            .extend(Some(&self.shelving.origin).filter(|o| !o.is_empty()).map(|o| name_key(o)));
        self.name = name;
    }
}

/// What became of a record.
pub enum Outcome {
    Added(Target),
    /// The library had the work already.
    Merged(Target),
    /// Its id belongs to another paper, which has this title.
    Clash(String),
}

/// Takes records in, inside the caller's transaction.
pub struct Intake<'a> {
    store: &'a Store,
    analyzer: &'a Analyzer,
    fetched: bool,
    /// A record of a known work is matched and not stored, so that it changes no document.
    pub adds_only: bool,
    next: RecordId,
    changed: Vec<DocumentId>,
}

impl<'a> Intake<'a> {
    /// `fetched` says that the records come from a followed source and not from the user.
    pub fn new(store: &'a Store, analyzer: &'a Analyzer, fetched: bool) -> Result<Self> {
        let next = store.next_record()?;
        Ok(Self { store, analyzer, fetched, adds_only: false, next, changed: Vec::new() })
    }

    pub fn take(&mut self, new: &mut Prepared) -> Result<Outcome> {
        let candidates = self.candidates(new)?;
        let holding = |test: &dyn Fn(&StoredRecord) -> bool| {
            candidates.iter().find_map(|all| Some((all.iter().find(|known| test(known))?, all)))
        };
        let outcome = if let Some((known, records)) = holding(&|known| new.is(known)) {
            if !self.fetched {
                self.store.claim_record(known.id)?;
            }
            let target = Target { document: known.document, record: known.id };
            if known.record == new.record || self.adds_only {
                return Ok(Outcome::Merged(target));
            }
            self.rewrite(new, known, records).map(|()| Outcome::Merged(target))?
        } else if let Some((named, records)) = holding(&|known| known.name == new.record.id) {
            self.revise(new, named.id, records)?
        } else {
            self.admit(new, &candidates)?
        };
        match outcome {
            Outcome::Merged(target) if !self.adds_only => {
                self.bridge(new, target, &candidates).map(Outcome::Merged)
            }
            outcome => Ok(outcome),
        }
    }

    /// Adds a record that the library has not seen, to the document that it is most surely of.
    fn admit(&mut self, new: &mut Prepared, candidates: &[Vec<StoredRecord>]) -> Result<Outcome> {
        let ranked = candidates.iter().filter_map(|records| {
            let same_title = records.iter().any(|known| known.record.title == new.record.title);
            Some(((new.bond(records)?, same_title, Reverse(records[0].document)), records))
        });
        let home = ranked.max_by_key(|(rank, _)| *rank).map(|(_, records)| records);
        let document = home.map(|records| records[0].document);
        // A name that docrec made must not be another document's.
        if candidates.iter().flatten().any(|r| r.name == new.name && Some(r.document) != document) {
            new.rename(short_code(new.body.as_bytes(), self.next.0.into()));
        }
        let precedence = -i64::from(new.shelving.guessed) - i64::from(self.adds_only);
        match home {
            Some(records) => self.attach(new, records, precedence),
            None => {
                let target = self.store_record(new, DocumentId(self.next.0), precedence)?;
                self.store.put_document(target.document, &new.name, &new.title, &new.features)?;
                Ok(Outcome::Added(target))
            }
        }
    }

    /// Joins to the record's document every other that shares an identifier with the record, except
    /// those that the user has split from it, and other parts of one book.
    fn bridge(
        &self,
        new: &Prepared,
        mut target: Target,
        candidates: &[Vec<StoredRecord>],
    ) -> Result<Target> {
        let home = target.document;
        for records in candidates.iter().filter(|records| records[0].document != home) {
            let (other, known) = (records[0].document, StoredRecord::corrected(records));
            if !identity::identified(&new.record, &known) {
                continue;
            }
            let own = StoredRecord::corrected(&self.store.records(target.document)?);
            if !identity::siblings(&own, &known) && !self.store.are_apart(target.document, other)? {
                target.document = join(self.store, self.analyzer, target.document, other)?;
            }
        }
        Ok(target)
    }

    /// Logs the documents that have changed.
    pub fn finish(self) -> Result<()> {
        self.store.log_documents(&self.changed)
    }

    /// The records of each document that shares a key with `new`.
    fn candidates(&self, new: &Prepared) -> Result<Vec<Vec<StoredRecord>>> {
        let (mut documents, own_name) = (Vec::new(), name_key(&new.name));
        for &key in &new.keys {
            let most = if key == own_name { u32::MAX } else { CROWD };
            documents.extend(self.store.documents_by_rare_key(key, most)?);
        }
        documents.sort_unstable();
        documents.dedup();
        documents.into_iter().map(|document| self.store.records(document)).collect()
    }

    /// Follows a change of the item that `known` came from. A change by hand outranks other records.
    fn rewrite(
        &mut self,
        new: &Prepared,
        known: &StoredRecord,
        all: &[StoredRecord],
    ) -> Result<()> {
        let precedence = if new.shelving.guessed { known.precedence } else { above(all) };
        self.store.rewrite_record(known.id, precedence, &new.body)?;
        self.store.add_keys(known.id, &lookup_keys(&new.record, &known.name))?;
        self.changed.push(known.document);
        regroup(self.store, self.analyzer, known.document)
    }

    /// A record with a known id is a newer description of that document, if it is of the same paper.
    fn revise(&mut self, new: &Prepared, named: RecordId, all: &[StoredRecord]) -> Result<Outcome> {
        let document = all[0].document;
        let merged = StoredRecord::merge(all.to_vec()).unwrap_or_default();
        if merged == new.record {
            return Ok(Outcome::Merged(Target { document, record: named }));
        }
        let related = |known: &Record| {
            let (title, authors) = (fold(&known.title), &new.record.authors);
            // Two home-made tables both number their rows from 1, and share the words of a field.
            let by_others = !authors.is_empty()
                && !known.authors.is_empty()
                && !identity::same_authors(authors, &known.authors);
            Identifier::of(known).any(|a| Identifier::of(&new.record).any(|b| a == b))
                || if by_others {
                    nested(&new.title, &title)
                } else {
                    !unrelated(&new.title, &title)
                }
        };
        let titled = all.iter().map(|known| &known.record).filter(|r| !r.title.is_empty());
        if !titled.chain([&merged]).any(related) {
            return Ok(Outcome::Clash(merged.title));
        }
        self.attach(new, all, above(all))
    }

    fn attach(&mut self, new: &Prepared, all: &[StoredRecord], precedence: i64) -> Result<Outcome> {
        let document = all[0].document;
        if self.adds_only {
            return Ok(Outcome::Merged(document.into()));
        }
        if let Some(last) = all.iter().filter(|known| known.name == new.name).nth(VERSIONS - 1) {
            self.rewrite(new, last, all)?;
            return Ok(Outcome::Merged(Target { document, record: last.id }));
        }
        let target = self.store_record(new, document, precedence)?;
        regroup(self.store, self.analyzer, document)?;
        Ok(Outcome::Merged(target))
    }

    fn store_record(
        &mut self,
        new: &Prepared,
        document: DocumentId,
        precedence: i64,
    ) -> Result<Target> {
        let record = self.next;
        let (name, body, keys, origin) = (&new.name, &new.body, &new.keys, &new.shelving.origin);
        self.store.add_record(
            record,
            document,
            &NewRecord { name, precedence, fetched: self.fetched, body, origin, keys },
        )?;
        self.next.0 += 1;
        self.changed.push(document);
        Ok(Target { document, record })
    }
}

/// The precedence that outranks all of `records`.
fn above(records: &[StoredRecord]) -> i64 {
    records.iter().map(|stored| stored.precedence).max().unwrap_or(0) + 1
}

/// Whether two folded titles have too little in common to be spellings of one.
pub fn unrelated(a: &str, b: &str) -> bool {
    !nested(a, b) && strsim::sorensen_dice(a, b) < 0.5
}

fn nested(a: &str, b: &str) -> bool {
    a.contains(b) || b.contains(a)
}
