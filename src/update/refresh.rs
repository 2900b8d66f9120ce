//! Bringing one reader's profile, and the neighbour lists that they are on, up to date.

use super::Upkeep;
use super::roster::Comparison;
use crate::Result;
use crate::catalogue::Catalogue;
use crate::ids::ReaderId;
use crate::model::hybrid::{Circle, Learned, Taste};

/// How a reader's similarity to the others has changed.
#[derive(Debug, Default)]
pub struct Moves {
    /// By reader id: the similarities before, and after.
    pub similarities: [Vec<f32>; 2],
    /// How many other readers' neighbour lists they entered, left or moved in.
    pub lists: usize,
}

impl Upkeep<'_> {
    /// Relearns `reader` from their ratings, inside the caller's transaction.
    pub fn refresh(&self, catalogue: &Catalogue, reader: ReaderId) -> Result<Moves> {
        let (store, shelf) = (self.store, self.store.shelf(reader)?);
        let fame = self.folder.resident.fame(store)?;
        let Learned { profile, taste } = Learned::from_shelf(&shelf, catalogue, &fame);
        store.put_profile(reader, &profile)?;
        let moves = self.relist(reader, Some(&taste))?;
        if shelf.is_empty() {
            store.forget(reader)?;
        }
        Ok(moves)
    }

    /// One pass over the other readers gives this reader's list, for a `new` taste or the one that
    /// they have, and since similarity is symmetric, every list whose floor they have crossed.
    fn relist(&self, reader: ReaderId, new: Option<&Taste>) -> Result<Moves> {
        let store = self.store;
        let old = &store.peer(reader)?.map(|peer| peer.taste).unwrap_or_default();
        let (new, roster) = (new.unwrap_or(old), self.folder.resident.roster(store)?);
        let Comparison { rows, floors } = roster.compare(store, reader, [old, new])?;
        store.put_taste(reader, new, &Circle::of(&rows[1]))?;
        let mut lists = 0;
        for (other, ((&was, &is), floor)) in (0..).zip(rows[0].iter().zip(&rows[1]).zip(floors)) {
            lists += usize::from((was != is) & ((was > floor) | (is > floor)));
            if (was > floor) != (is > floor) {
                self.cross(ReaderId(other), reader, is > floor)?;
            }
        }
        Ok(Moves { similarities: rows, lists })
    }

    /// Puts `reader` on the list of `owner`, or takes them off. A list that has used up its slack
    /// is made again.
    fn cross(&self, owner: ReaderId, reader: ReaderId, enters: bool) -> Result<()> {
        let mut circle = self.store.circle(owner)?;
        circle.members.retain(|&member| member != reader);
        if enters {
            circle.members.insert(circle.members.partition_point(|&other| other < reader), reader);
        }
        if circle.suffices() {
            self.store.put_members(owner, &circle.members)
        } else {
            self.relist(owner, None).map(drop)
        }
    }
}
