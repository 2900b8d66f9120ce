//! `hybrid`, the default model: the votes of similar readers plus the match with a Rocchio profile.

mod circle;
mod criteria;
mod fame;
mod insight;
mod interests;
mod leaning;
mod lens;
mod meaning;
mod profile;
mod ranking;
mod reasons;
mod rocchio;
mod standing;
mod stars;
mod taste;
#[cfg(test)]
mod tests;
mod votes;
mod wishes;

use std::borrow::Cow;
use std::sync::OnceLock;

pub use circle::{Circle, NEIGHBOURS};
pub use fame::{Fame, Renown};
pub use insight::weighted_terms;
pub use interests::{Interest, kinships};
pub use meaning::Meaning;
pub use profile::{Learned, Profile};
pub use standing::{Standing, Standings};
pub use stars::{Rater, Stars};
pub use taste::{Crowd, Peer, Probe, Sides, Taste};
pub use wishes::Wishes;

use super::{Advice, Community, Model, Neighbour};
use crate::catalogue::Catalogue;
use crate::ids::{DocumentId, ReaderId};
use crate::{Result, Scores, math};

pub struct Hybrid<'a> {
    catalogue: &'a Catalogue,
    community: &'a dyn Community,
    neighbours: usize,
    stars: OnceLock<Stars>,
}

impl<'a> Hybrid<'a> {
    pub fn new(
        catalogue: &'a Catalogue,
        community: &'a dyn Community,
        neighbours: Option<usize>,
    ) -> Self {
        let neighbours = neighbours.unwrap_or(NEIGHBOURS);
        Self { catalogue, community, neighbours, stars: Default::default() }
    }

    /// What has been learned of the reader, and what they have asked for.
    fn outline(&self, reader: Option<ReaderId>) -> Result<(Cow<'a, Profile>, Wishes)> {
        let Some(reader) = reader else { return Ok(Default::default()) };
        Ok((self.community.profile(reader)?.unwrap_or_default(), self.community.wishes(reader)?))
    }

    fn votes(&self, reader: Option<ReaderId>, fame: &'a Fame) -> Result<votes::Votes<'a>> {
        let (own, nearest) = match reader {
            Some(reader) => (self.community.peer(reader)?, self.nearest(reader)?),
            None => Default::default(),
        };
        let own = own.as_ref().map_or(&[][..], |own| own.taste.likes.view().entries);
        let nearest: Vec<_> = nearest
            .iter()
            .map(|(similarity, peer)| (*similarity, peer.taste.likes.view().entries))
            .collect();
        Ok(votes::Votes::solve(own, &nearest, fame, self.catalogue.id_limit()))
    }

    /// The reader's nearest readers with their similarity, nearest first and then by name.
    fn nearest(&self, reader: ReaderId) -> Result<Vec<(f32, Cow<'a, Peer>)>> {
        let Some(own) = self.community.peer(reader)? else { return Ok(Vec::new()) };
        let probe = Probe::new([&own.taste]);
        let members = if self.neighbours <= NEIGHBOURS {
            self.community.circle(reader)?
        } else {
            self.community.ratings()?.readers().map(|r| r.0).filter(|&r| r != reader).collect()
        };
        let peers = members.iter().filter_map(|&member| self.community.peer(member).transpose());
        let peers = peers.collect::<Result<Vec<_>>>()?;
        math::warm(
            peers.iter().flat_map(|peer| [peer.taste.signature.words(), peer.taste.likes.words()]),
        );
        let peers = peers.into_iter().map(|peer| (probe.similarities(peer.taste.sides())[0], peer));
        Ok(math::top(peers.filter(|peer| peer.0 > 0.0).collect(), self.neighbours, |a, b| {
            b.0.total_cmp(&a.0).then_with(|| a.1.name.cmp(&b.1.name))
        }))
    }
}

impl Model for Hybrid<'_> {
    fn advise(&self, reader: Option<ReaderId>) -> Result<Box<dyn Advice + '_>> {
        Ok(Box::new(ranking::Outlook::new(self, reader, None)?))
    }

    fn advise_on(
        &self,
        reader: Option<ReaderId>,
        interest: Interest,
    ) -> Result<Box<dyn Advice + '_>> {
        Ok(Box::new(ranking::Outlook::new(self, reader, Some(interest))?))
    }

    fn predict(&self, reader: Option<ReaderId>, documents: &[DocumentId]) -> Result<Vec<Scores>> {
        // No lock is held meanwhile, because a thread that waits for rayon may take up another reader.
        let load = || self.community.stars().map(|stars| self.stars.get_or_init(|| stars));
        let stars = self.stars.get().map_or_else(load, Ok)?;
        let shelf = reader.map(|id| self.community.shelf(id)).transpose()?.unwrap_or_default();
        let rater = Rater { id: reader, shelf: &shelf, catalogue: self.catalogue };
        Ok(stars.predict(rater, documents, 0))
    }

    fn neighbours(&self, reader: ReaderId) -> Result<Vec<Neighbour>> {
        let named = |(similarity, peer): (f32, Cow<Peer>)| Neighbour {
            reader: peer.name.clone(),
            similarity: similarity.into(),
        };
        Ok(self.nearest(reader)?.into_iter().map(named).collect())
    }
}
