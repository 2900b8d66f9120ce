//! The values that each document has of each attribute.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Attribute, Frequencies};
use crate::catalogue::Features;
use crate::ids::DocumentId;
use crate::text::hash;
use crate::{Error, Record, Result};

/// An attribute is chosen if it links at least this share of the documents to others.
const COVERAGE: f64 = 0.25;

/// The documents of a library, for the models that read their attributes.
pub trait Records: Sync {
    /// Every document, in the bytewise order of names.
    fn by_name(&self) -> Result<Vec<DocumentId>>;
    fn each_record(&self, visit: &mut dyn FnMut(DocumentId, Record)) -> Result<()>;
    fn all_features(&self) -> Result<Vec<(DocumentId, Features)>>;
}

/// The hashes of a document's values of one attribute, and how often it has each.
type Bag = Vec<(u32, u8)>;

/// Every attribute of every document.
///
/// A document's *place* is its position in the bytewise order of names. Matrices go by place, so
/// that neither a fit nor a tie depends on the order of the imports.
pub struct Values {
    /// By place.
    pub documents: Vec<DocumentId>,
    /// By document id.
    pub places: Vec<Option<u32>>,
    attributes: BTreeMap<String, Vec<(DocumentId, Bag)>>,
}

/// By id: the position of each of `documents`.
pub fn places(documents: &[DocumentId]) -> Vec<Option<u32>> {
    let mut places = vec![None; documents.iter().max().map_or(0, |id| id.0 as usize + 1)];
    (0..).zip(documents).for_each(|(place, id)| places[id.0 as usize] = Some(place));
    places
}

impl Values {
    pub fn read(records: &dyn Records) -> Result<Self> {
        let mut attributes = BTreeMap::<_, Vec<_>>::new();
        let mut note = |key: &str, id, bag: Bag| {
            if !bag.is_empty() {
                attributes.entry(key.to_owned()).or_default().push((id, bag));
            }
        };
        records.each_record(&mut |id, record| {
            let Record { keywords, categories, venue, attributes: more, .. } = &record;
            let fields = [
                ("keywords", &keywords[..]),
                ("categories", categories),
                ("venue", std::slice::from_ref(venue)),
            ];
            for (key, values) in fields.into_iter().chain(more.iter().map(|(k, v)| (&**k, &**v))) {
                let values = values.iter().map(|value| value.trim()).filter(|v| !v.is_empty());
                note(key, id, values.map(|value| (hash(&value.to_lowercase()), 1)).collect());
            }
        })?;
        for (id, features) in records.all_features()? {
            for (key, counts) in [("text", features.terms), ("authors", features.authors)] {
                note(key, id, counts.iter().map(|count| (count.hash(), count.times)).collect());
            }
        }
        let documents = records.by_name()?;
        Ok(Self { places: places(&documents), documents, attributes })
    }

    /// The place of the document with this id.
    pub fn place(&self, id: usize) -> Option<u32> {
        *self.places.get(id)?
    }

    /// Each of the `wanted` attributes with its matrix. If none is wanted, those that tell
    /// something of enough documents.
    pub fn select(&self, wanted: &[Attribute]) -> Result<Vec<(Attribute, Frequencies)>> {
        let read = |attribute: Attribute| self.frequencies(&attribute).map(|f| (attribute, f));
        if !wanted.is_empty() {
            return wanted.iter().cloned().map(read).collect();
        }
        let all = self
            .attributes
            .par_iter()
            .map(|(key, _)| Attribute { names: vec![key.clone()], class: None });
        let tells = |found: &Result<(_, Frequencies)>| {
            !found.as_ref().is_ok_and(|f| f.1.coverage() < COVERAGE)
        };
        all.map(read).filter(tells).collect()
    }

    fn frequencies(&self, attribute: &Attribute) -> Result<Frequencies> {
        let mut bags = vec![Bag::new(); self.documents.len()];
        for name in &attribute.names {
            for (id, bag) in self.attributes.get(name).ok_or_else(|| self.unknown(name))? {
                if let Some(place) = self.place(id.0 as usize) {
                    bags[place as usize].extend_from_slice(bag);
                }
            }
        }
        Ok(Frequencies::new(bags))
    }

    fn unknown(&self, name: &str) -> Error {
        let known = if self.attributes.is_empty() {
            "Import some papers first".into()
        } else {
            format!("The known ones are {}", self.attributes.keys().join(", "))
        };
        Error::Invalid(format!("no document has the attribute '{name}'. {known}"))
    }
}
