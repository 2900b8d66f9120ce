//! How alike two readers are.
//!
//! similarity = co × (0.3 + se) + 0.1 × se, where `co` is the cosine of their liked sets and `se`
//! that of their liked text. Both come from sums of whole numbers, so a pair's similarity is the
//! same to the last bit from either side and by any route.

use multiversion::multiversion;
use rustc_hash::FxHashMap;

use super::Fame;
use crate::catalogue::Catalogue;
use crate::ids::DocumentId;
use crate::math::{self, Entry, Numbering, Packed, Rows, Scratch, Vector};

const SIGNATURE_TERMS: usize = 64;
/// With more, the sum of the products of two readers' levels could outgrow 32 bits.
const MOST_LIKES: usize = 66_000;
/// What more than one reader in this many holds is quicker to multiply as a dense column.
const COMMON: usize = 16;

/// What readers are compared by.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Taste {
    /// The strongest terms of the mean liked text, at length 1.
    pub signature: Packed,
    /// The liked documents, each weighted by how much sharing it says, at length 1.
    pub likes: Packed,
}

/// A reader as others see them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Peer {
    pub name: String,
    pub taste: Taste,
}

/// The signature and the likes of a [`Taste`].
pub type Sides<'a> = [Vector<'a>; 2];

impl Taste {
    /// `text` is the mean of the liked text.
    pub fn new(
        text: &Scratch,
        likes: impl Iterator<Item = DocumentId>,
        catalogue: &Catalogue,
        fame: &Fame,
    ) -> Self {
        let usage = catalogue.usage();
        let shared = text.iter().filter(|term| usage[term.0 as usize].energy.is_finite());
        let likes = likes.map(|id| (id.0, fame.get(id).rarity * fame.get(id).telling));
        Self {
            signature: Packed::unit(&math::strongest(shared, SIGNATURE_TERMS)),
            likes: Packed::unit(&math::strongest(likes, MOST_LIKES)),
        }
    }

    pub fn sides(&self) -> Sides<'_> {
        [self.signature.view(), self.likes.view()]
    }
}

#[inline]
fn similarity(products: [u32; 2], ours: [f32; 2], theirs: [f32; 2]) -> f32 {
    let [se, co] = [0, 1].map(|side| products[side] as f32 * (ours[side] * theirs[side]));
    co * (0.3 + se) + 0.1 * se
}

fn scales(sides: Sides) -> [f32; 2] {
    sides.map(|side| side.scale)
}

/// `N` tastes, laid out to be compared with many in one pass.
pub struct Probe<const N: usize> {
    /// By dimension. The last is zeros, which stand for every higher one.
    signatures: Vec<[u8; N]>,
    /// Few of another reader's likes are among these, out of very many documents.
    liked: Numbering,
    likes: Vec<[u8; N]>,
    scales: [[f32; 2]; N],
}

impl<const N: usize> Probe<N> {
    pub fn new(tastes: [&Taste; N]) -> Self {
        let tastes = tastes.map(Taste::sides);
        let side = |side: usize| tastes.iter().map(move |sides| sides[side].entries);
        let liked = Numbering::of(math::width(side(1)), side(1).flatten().map(|like| like.index()));
        let mut signatures = vec![[0; N]; math::width(side(0)) + 1];
        let mut likes = vec![[0; N]; liked.size()];
        for (at, [signature, own]) in tastes.iter().enumerate() {
            signature
                .entries
                .iter()
                .for_each(|e| signatures[e.index() as usize][at] = e.level() as u8);
            own.entries.iter().for_each(|e| likes[liked.get(e.index())][at] = e.level() as u8);
        }
        Self { signatures, liked, likes, scales: tastes.map(scales) }
    }

    pub fn similarities(&self, other: Sides) -> [f32; N] {
        let add = |sums: [u32; N], ours: [u8; N], theirs: &Entry| -> [u32; N] {
            std::array::from_fn(|at| sums[at].wrapping_add(u32::from(ours[at]) * theirs.level()))
        };
        let last = self.signatures.len() - 1;
        let se = other[0].entries.iter().fold([0; N], |sums, term| {
            add(sums, self.signatures[last.min(term.index() as usize)], term)
        });
        let shared = other[1].entries.iter().filter(|like| self.liked.contains(like.index()));
        let co = shared
            .fold([0; N], |sums, like| add(sums, self.likes[self.liked.get(like.index())], like));
        std::array::from_fn(|at| similarity([se[at], co[at]], self.scales[at], scales(other)))
    }
}

/// Many tastes, inverted so that one can be compared with all.
pub struct Crowd {
    holders: [Holders; 2],
    scales: Vec<[f32; 2]>,
}

/// Who holds each index of one side, and at what level.
struct Holders {
    lists: Rows,
    /// The long lists again, with a level for each reader.
    columns: FxHashMap<u32, Vec<u8>>,
}

impl Crowd {
    pub fn new(tastes: &[Sides]) -> Self {
        let holders = [0, 1].map(|side| {
            let labelled = (0..).zip(tastes).map(|(at, sides)| (at, sides[side].entries, 1.0));
            Holders::new(Rows::invert(labelled), tastes.len())
        });
        Self { holders, scales: tastes.iter().copied().map(scales).collect() }
    }

    /// The similarity of `taste` to each of them.
    pub fn row(&self, taste: Sides) -> Vec<f32> {
        let [se, co] =
            [0, 1].map(|side| self.holders[side].products(taste[side], self.scales.len()));
        let (ours, pairs) = (scales(taste), se.into_iter().zip(co).zip(&self.scales));
        pairs.map(|((se, co), &theirs)| similarity([se, co], ours, theirs)).collect()
    }
}

impl Holders {
    fn new(lists: Rows, readers: usize) -> Self {
        let all = (0..lists.starts.len() as u32).map(|index| (index, lists.row(index)));
        let columns = all.filter(|(_, list)| list.len() * COMMON > readers).map(|(index, list)| {
            let mut levels = vec![0; readers];
            list.iter().for_each(|holder| levels[holder.index() as usize] = holder.level() as u8);
            (index, levels)
        });
        Self { columns: columns.collect(), lists }
    }

    fn products(&self, vector: Vector, readers: usize) -> Vec<u32> {
        let (mut products, mut columns, mut lists) = (vec![0u32; readers], Vec::new(), Vec::new());
        for entry in vector.entries {
            match self.columns.get(&entry.index()) {
                Some(column) => columns.push((column.as_slice(), entry.level() as u8)),
                None => lists.push((self.lists.row(entry.index()), entry.level())),
            }
        }
        math::warm(lists.iter().map(|list| list.0));
        for (holders, level) in lists {
            for holder in holders {
                let product = &mut products[holder.index() as usize];
                *product = product.wrapping_add(level * holder.level());
            }
        }
        for some in columns.chunks(4) {
            let four = std::array::from_fn(|at| some.get(at).copied().unwrap_or((some[0].0, 0)));
            add_columns(&mut products, four);
        }
        products
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_columns(products: &mut [u32], columns: [(&[u8], u8); 4]) {
    let [a, b, c, d] = columns.map(|(column, level)| {
        column.iter().map(move |&theirs| u32::from(u16::from(theirs) * u16::from(level)))
    });
    for (product, (((a, b), c), d)) in products.iter_mut().zip(a.zip(b).zip(c).zip(d)) {
        *product = product.wrapping_add(a + b + c + d);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readers_who_share_the_most_likes_have_a_cosine_of_one_by_either_route() {
        let likes = Packed::unit(&(0..MOST_LIKES as u32).map(|id| (id, 1.0)).collect::<Vec<_>>());
        let taste = Taste { signature: Packed::unit(&[(0, 1.0)]), likes };
        let probed = Probe::new([&taste]).similarities(taste.sides())[0];
        assert!((probed - 1.4).abs() < 1e-4, "1 × (0.3 + 1) + 0.1 × 1, not {probed}");
        assert_eq!(Crowd::new(&[taste.sides()]).row(taste.sides()), [probed]);
    }
}
