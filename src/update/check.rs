//! Proving that the derived state equals a recomputation from the contents and the stored fit.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Snapshot, Upkeep};
use crate::catalogue::{Catalogue, Features, Field};
use crate::ids::DocumentId;
use crate::store::State;
use crate::{Result, files};

impl Upkeep<'_> {
    /// Verifies every derived file, sealed or not, and deletes those that are damaged so that they
    /// are made again. Returns whether there were any.
    pub fn discard_damaged(&self) -> Result<bool> {
        let catalogue = self.folder.damaged_files(&self.store.state()?);
        let damaged = catalogue.into_iter().chain(self.damaged_fits());
        let deleted = damaged.filter(|path| files::discard(path).is_ok()).count();
        self.folder.forget_files();
        Ok(self.discard_damaged_index() || deleted > 0)
    }
}

/// What is wrong with the derived state, as of the caller's transaction.
pub fn check(upkeep: &Upkeep, state: &State, catalogue: &Catalogue) -> Result<Vec<String>> {
    if !upkeep.folder.damaged_files(state).is_empty() {
        return Ok(vec!["the file of the fit is damaged".into()]);
    }
    let names = upkeep.store.document_names()?;
    let mut faults = documents(upkeep, &names, catalogue)?;
    faults.extend(readers(upkeep, catalogue)?);
    let damaged = upkeep.damaged_fits();
    faults.extend(damaged.map(|path| format!("the model fit {} is damaged", path.display())));
    let mut indexed = upkeep.index()?.verified_documents().ok().flatten().unwrap_or_default();
    indexed.sort_unstable();
    if !indexed.iter().eq(names.iter().map(|(id, _)| id)) {
        faults.push("the search index is damaged or does not hold the library's documents".into());
    }
    Ok(faults)
}

fn documents(
    upkeep: &Upkeep,
    names: &[(DocumentId, String)],
    catalogue: &Catalogue,
) -> Result<Vec<String>> {
    upkeep.folder.report("Checking documents", 0, None);
    let check = |(id, name): &(DocumentId, String)| {
        let record = upkeep.store.document(*id)?.unwrap_or_default();
        let features = Features::of(&record, upkeep.analyzer);
        let weighed = |field| {
            catalogue.weigh(field, &features).view().iter().eq(catalogue.vector(field, *id).iter())
        };
        let stored = record.id == *name && features == upkeep.store.features(*id)?;
        let sound = stored
            && features.facts == catalogue.facts(*id)
            && weighed(Field::Text)
            && weighed(Field::Authors);
        Ok((!sound).then(|| format!("the terms of document {name} differ from its text")))
    };
    let mut faults: Vec<_> =
        names.par_iter().map(check).filter_map(Result::transpose).collect::<Result<_>>()?;
    if catalogue.listed().any(|(id, _)| names.binary_search_by_key(&id, |named| named.0).is_err()) {
        faults.push("the catalogue lists a document that was removed".into());
    }
    Ok(faults)
}

fn readers(upkeep: &Upkeep, catalogue: &Catalogue) -> Result<Vec<String>> {
    upkeep.folder.report("Checking profiles", 0, None);
    let (store, mut floors) = (upkeep.store, FxHashMap::default());
    store.each_taste(0, |reader, floor, _| floors.extend([(reader, floor)]))?;
    let (ratings, standings) = (store.rating_table()?, store.standings()?);
    let expected =
        Snapshot::frozen(catalogue, ratings, standings, |reader| floors.get(&reader).copied());
    let mut faults = Vec::new();
    for member in &expected.members {
        let name = &member.peer.name;
        let profile = store.profile(member.id).ok().flatten();
        if profile.as_ref() != Some(&member.profile)
            || store.peer(member.id)?.as_ref() != Some(&member.peer)
        {
            faults.push(format!("the profile of reader {name} differs from their ratings"));
        }
        if store.circle(member.id)? != member.circle || !member.circle.suffices() {
            faults.push(format!("the neighbours of reader {name} are not the nearest"));
        }
    }
    if store.fame()? != expected.fame {
        faults.push("the frozen like counts are damaged".into());
    }
    if floors.len() > expected.members.len() {
        faults.push("a reader without ratings has a profile".into());
    }
    Ok(faults)
}
