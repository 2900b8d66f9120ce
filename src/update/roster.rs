//! Every reader's taste in memory, for a process that answers many times.
//!
//! A roster is never changed. The tastes written since it was read have higher stamps, and come
//! from the store, so an empty roster gives the same answers as a full one.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::Kept;
use crate::Result;
use crate::ids::ReaderId;
use crate::model::hybrid::{Crowd, Fame, Peer, Probe, Taste};
use crate::store::Store;

/// A command asks this many times at most, and is quicker without a roster.
const FEW_USES: usize = 3;
/// A roster is read again when it is this many stamps behind.
const BEHIND: i64 = 256;

#[derive(Default)]
pub struct Roster {
    stamp: i64,
    /// These two go by reader id.
    peers: Vec<Peer>,
    floors: Vec<f32>,
    crowd: OnceLock<Crowd>,
}

/// One reader beside all others, by their ids.
pub struct Comparison {
    /// The similarities to the reader's old taste, and to the new.
    pub rows: [Vec<f32>; 2],
    /// The floors of the others' lists.
    pub floors: Vec<f32>,
}

impl Roster {
    /// As of the caller's transaction.
    pub fn read(store: &Store) -> Result<Self> {
        let (all, mut roster) = (store.peers()?, Self::default());
        let limit = all.iter().map(|row| row.0.0 as usize + 1).max().unwrap_or(0);
        roster.stamp = store.tastes_version()?.1;
        (roster.peers, roster.floors) = (vec![Peer::default(); limit], vec![0.0; limit]);
        for (ReaderId(id), peer, floor) in all {
            (roster.peers[id as usize], roster.floors[id as usize]) = (peer, floor);
        }
        Ok(roster)
    }

    /// The readers for whom [`Roster::peer`] is out of date, sorted.
    pub fn outdated(&self, store: &Store) -> Result<Vec<ReaderId>> {
        let mut readers =
            if self.peers.is_empty() { Vec::new() } else { store.tastes_after(self.stamp)? };
        readers.sort_unstable();
        Ok(readers)
    }

    pub fn peer(&self, reader: ReaderId) -> Option<&Peer> {
        self.peers.get(reader.0 as usize).filter(|peer| !peer.name.is_empty())
    }

    /// Compares two tastes of `reader` with everyone else's.
    pub fn compare(
        &self,
        store: &Store,
        reader: ReaderId,
        tastes: [&Taste; 2],
    ) -> Result<Comparison> {
        let all = || self.peers.iter().map(|peer| peer.taste.sides()).collect::<Vec<_>>();
        let crowd = self.crowd.get_or_init(|| Crowd::new(&all()));
        let mut rows = tastes.map(|taste| crowd.row(taste.sides()));
        let (probe, mut floors) = (Probe::new(tastes), self.floors.clone());
        store.each_taste(self.stamp, |ReaderId(other), floor, taste| {
            let ([was, is], [before, after]) = (probe.similarities(taste), &mut rows);
            for (column, value) in [(before, was), (after, is), (&mut floors, floor)] {
                column.resize(column.len().max(other as usize + 1), 0.0);
                column[other as usize] = value;
            }
        })?;
        rows.iter_mut().filter_map(|row| row.get_mut(reader.0 as usize)).for_each(|own| *own = 0.0);
        Ok(Comparison { rows, floors })
    }
}

/// What a process keeps of the readers, by the epoch of the tastes.
#[derive(Default)]
pub struct Resident {
    uses: AtomicUsize,
    /// Held by the one thread that reads a new roster. The others make do with the old.
    reading: Mutex<()>,
    roster: Kept<i64, Arc<Roster>>,
    fame: Kept<i64, Arc<Fame>>,
}

impl Resident {
    /// Reads a new roster if that pays. It is called outside any transaction, so that it sees
    /// nothing that may be rolled back.
    pub fn prepare(&self, store: &Store) -> Result<()> {
        if self.uses.fetch_add(1, Ordering::Relaxed) < FEW_USES {
            return Ok(());
        }
        let Ok(_alone) = self.reading.try_lock() else { return Ok(()) };
        store.read(|| {
            let (epoch, stamp) = store.tastes_version()?;
            if self.roster.get(&epoch).is_none_or(|roster| stamp - roster.stamp >= BEHIND) {
                self.roster.keep(epoch, Arc::new(Roster::read(store)?));
            }
            Ok(())
        })
    }

    /// A roster that is not ahead of the caller's transaction. It may be empty.
    pub fn roster(&self, store: &Store) -> Result<Arc<Roster>> {
        let (epoch, stamp) = store.tastes_version()?;
        Ok(self.roster.get(&epoch).filter(|roster| roster.stamp <= stamp).unwrap_or_default())
    }

    /// The frozen like counts of the caller's transaction.
    pub fn fame(&self, store: &Store) -> Result<Arc<Fame>> {
        let (epoch, _) = store.tastes_version()?;
        self.fame.get_or(epoch, || store.fame().map(Arc::new))
    }
}
