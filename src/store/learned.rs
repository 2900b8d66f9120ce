//! Standings, profiles, tastes and neighbour lists.

use rusqlite::Row;

use super::{Store, blob, number, numbers, undecodable};
use crate::Result;
use crate::ids::{DocumentId, ReaderId};
use crate::math::{Packed, Vector};
use crate::model::hybrid::{Circle, Fame, Peer, Profile, Sides, Standing, Standings, Taste};

macro_rules! select_peers {
    ($rest:literal) => {
        concat!(
            "SELECT name, signature, likes, id, floor FROM tastes JOIN readers ON id = reader ",
            $rest
        )
    };
}

impl Store {
    pub fn standing(&self, document: DocumentId) -> Result<Standing> {
        let sql = "SELECT standing FROM standings WHERE document = ?";
        Ok(self.one(sql, [document], |row| number(row, 0))?.unwrap_or_default())
    }

    pub fn standings(&self) -> Result<Standings> {
        let all = self.all("SELECT document, standing FROM standings", (), |row| {
            Ok((row.get(0)?, number(row, 1)?))
        })?;
        Ok(Standings::new(self.fame()?.readers, all))
    }

    pub fn fame(&self) -> Result<Fame> {
        let fame = self.one("SELECT readers, mass, levels FROM fame", (), |row| row.try_into())?;
        let (readers, mass, levels) = fame.unwrap_or_default();
        Ok(Fame::new(readers, mass, levels))
    }

    /// Replaces the frozen counts, and forgets everything that was learned from the old ones.
    pub fn start_afresh(&self, standings: &Standings, fame: &Fame) -> Result<()> {
        self.connection().execute_batch(
            "DELETE FROM standings; DELETE FROM fame; DELETE FROM profiles; DELETE FROM tastes;
             DELETE FROM neighbours; DELETE FROM pending",
        )?;
        self.run(
            "INSERT INTO fame (readers, mass, levels) VALUES (?, ?, ?)",
            (fame.readers, fame.mass, &fame.levels),
        )?;
        let rows = standings.iter().map(|(id, standing)| (id, bytemuck::bytes_of(standing)));
        self.run_each("INSERT INTO standings VALUES (?, ?)", rows)
    }

    pub fn profile(&self, reader: ReaderId) -> Result<Option<Profile>> {
        let decode = |row: &Row| postcard::from_bytes(blob(row, 0)?).map_err(undecodable);
        self.one("SELECT profile FROM profiles WHERE reader = ?", [reader], decode)
    }

    pub fn put_profile(&self, reader: ReaderId, profile: &Profile) -> Result<()> {
        let bytes =
            postcard::to_extend(profile, Vec::with_capacity(8 << 10)).map_err(undecodable)?;
        self.run("INSERT OR REPLACE INTO profiles VALUES (?, ?)", (reader, bytes))?;
        self.run("DELETE FROM pending WHERE reader = ?", [reader]).map(drop)
    }

    pub fn peer(&self, reader: ReaderId) -> Result<Option<Peer>> {
        self.one(select_peers!("WHERE reader = ?"), [reader], peer)
    }

    /// Every reader who has a taste, with the floor of their list.
    pub fn peers(&self) -> Result<Vec<(ReaderId, Peer, f32)>> {
        self.all(select_peers!(""), (), |row| Ok((row.get(3)?, peer(row)?, row.get(4)?)))
    }

    /// The readers whose taste was written after `stamp`.
    pub fn tastes_after(&self, stamp: i64) -> Result<Vec<ReaderId>> {
        self.all("SELECT reader FROM tastes WHERE stamp > ?", [stamp], |row| row.get(0))
    }

    /// Visits each taste that was written after `stamp`, with its reader and the floor of their list.
    pub fn each_taste(
        &self,
        stamp: i64,
        mut visit: impl FnMut(ReaderId, f32, Sides),
    ) -> Result<()> {
        let sql = "SELECT reader, floor, signature, likes FROM tastes WHERE stamp > ?";
        self.each(sql, [stamp], |row| {
            visit(row.get(0)?, row.get(1)?, [blob(row, 2)?, blob(row, 3)?].map(Vector::from_bytes));
            Ok(())
        })
    }

    pub fn put_taste(&self, reader: ReaderId, taste: &Taste, circle: &Circle) -> Result<()> {
        let row = (reader, circle.floor, taste.signature.bytes(), taste.likes.bytes());
        self.run("INSERT OR REPLACE INTO tastes VALUES (NULL, ?, ?, ?, ?)", row)?;
        self.put_members(reader, &circle.members)
    }

    pub fn circle(&self, reader: ReaderId) -> Result<Circle> {
        let sql =
            "SELECT floor, members FROM tastes JOIN neighbours USING (reader) WHERE reader = ?";
        let circle = self.one(sql, [reader], |row| {
            Ok(Circle { floor: row.get(0)?, members: numbers(row, 1)? })
        })?;
        Ok(circle.unwrap_or_default())
    }

    pub fn put_members(&self, reader: ReaderId, members: &[ReaderId]) -> Result<()> {
        let members: &[u8] = bytemuck::cast_slice(members);
        let sql = "INSERT INTO neighbours VALUES (?1, ?2) ON CONFLICT DO UPDATE SET members = ?2";
        self.run(sql, (reader, members)).map(drop)
    }

    /// Drops what was learned of a reader who has no ratings left.
    pub fn forget(&self, reader: ReaderId) -> Result<()> {
        for table in ["profiles", "tastes", "neighbours", "pending"] {
            self.run(&format!("DELETE FROM {table} WHERE reader = ?"), [reader])?;
        }
        self.start_epoch()
    }

    /// Outdates every copy of the tastes that is held in memory.
    pub(super) fn start_epoch(&self) -> Result<()> {
        self.run("UPDATE fame SET epoch = random()", ()).map(drop)
    }

    /// The epoch of the tastes, and their latest stamp.
    pub fn tastes_version(&self) -> Result<(i64, i64)> {
        let sql = "SELECT epoch, (SELECT coalesce(max(stamp), 0) FROM tastes) FROM fame";
        Ok(self.one(sql, (), |row| row.try_into())?.unwrap_or_default())
    }
}

fn peer(row: &Row) -> rusqlite::Result<Peer> {
    let [signature, likes] = [blob(row, 1)?, blob(row, 2)?].map(Packed::from_bytes);
    Ok(Peer { name: row.get(0)?, taste: Taste { signature, likes } })
}
