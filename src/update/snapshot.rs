//! Everything that is learned from the ratings, made at once and held in memory.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::Result;
use crate::catalogue::Catalogue;
use crate::ids::{DocumentId, ReaderId};
use crate::model::hybrid::{
    Circle, Crowd, Fame, Learned, Peer, Profile, Sides, Standing, Standings,
};
use crate::model::{Community, Rated, RatingTable};

/// A community that owes nothing to the store: a refit saves one, `check` compares with one.
pub struct Snapshot {
    pub ratings: RatingTable,
    pub standings: Standings,
    pub fame: Fame,
    /// The readers who have ratings, in the order of their ids.
    pub members: Vec<Member>,
}

pub struct Member {
    pub id: ReaderId,
    pub profile: Profile,
    pub peer: Peer,
    pub circle: Circle,
}

impl Snapshot {
    /// Fits the standings to `ratings`, and learns every reader.
    pub fn fit(catalogue: &Catalogue, ratings: RatingTable) -> Self {
        let standings = Standings::of(&ratings);
        Self::frozen(catalogue, ratings, standings, |_| None)
    }

    /// Learns every reader under given standings, keeping the floors that `floor` gives.
    pub fn frozen(
        catalogue: &Catalogue,
        ratings: RatingTable,
        standings: Standings,
        floor: impl Fn(ReaderId) -> Option<f32> + Sync,
    ) -> Self {
        let fame = Fame::of(&standings);
        let learn = |&(id, shelf): &(ReaderId, &[Rated])| {
            let Learned { profile, taste } = Learned::from_shelf(shelf, catalogue, &fame);
            let peer = Peer { name: ratings.names[id.0 as usize].clone(), taste };
            Member { id, profile, peer, circle: Circle::default() }
        };
        let mut members: Vec<_> =
            ratings.readers().collect::<Vec<_>>().par_iter().map(learn).collect();
        let mut tastes = vec![Sides::default(); ratings.shelves.len()];
        members.iter().for_each(|member| tastes[member.id.0 as usize] = member.peer.taste.sides());
        let crowd = Crowd::new(&tastes);
        members.par_iter_mut().for_each(|member| {
            let mut row = crowd.row(member.peer.taste.sides());
            row[member.id.0 as usize] = 0.0;
            member.circle = match floor(member.id) {
                Some(floor) => Circle::above(floor, &row),
                None => Circle::of(&row),
            };
        });
        Self { ratings, standings, fame, members }
    }

    fn member(&self, reader: ReaderId) -> Option<&Member> {
        let at = self.members.binary_search_by_key(&reader, |member| member.id).ok()?;
        Some(&self.members[at])
    }
}

impl Community for Snapshot {
    fn ratings(&self) -> Result<&RatingTable> {
        Ok(&self.ratings)
    }

    fn shelf(&self, reader: ReaderId) -> Result<Cow<'_, [Rated]>> {
        Ok(self.ratings.shelf(Some(reader)).into())
    }

    fn profile(&self, reader: ReaderId) -> Result<Option<Cow<'_, Profile>>> {
        Ok(self.member(reader).map(|member| Cow::Borrowed(&member.profile)))
    }

    fn peer(&self, reader: ReaderId) -> Result<Option<Cow<'_, Peer>>> {
        Ok(self.member(reader).map(|member| Cow::Borrowed(&member.peer)))
    }

    fn circle(&self, reader: ReaderId) -> Result<Cow<'_, [ReaderId]>> {
        Ok(self.member(reader).map_or(&[][..], |member| &member.circle.members).into())
    }

    fn standing(&self, document: DocumentId) -> Result<Standing> {
        Ok(self.standings.get(document))
    }

    fn fame(&self) -> Result<&Fame> {
        Ok(&self.fame)
    }
}
