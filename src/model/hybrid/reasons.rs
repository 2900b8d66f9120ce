//! The parts of a score that are worth telling.

use super::lens::Lens;
use super::ranking::Outlook;
use crate::catalogue::Field;
use crate::ids::DocumentId;
use crate::math;
use crate::model::{Ground, Pick};
use crate::{Criterion, Result};

/// Below this cosine, two papers are not said to be close.
const CLOSE: f32 = 0.1;
/// From this cosine of their embeddings, two papers are said to be close in meaning.
const AKIN: f32 = 0.4;
/// This many voters make a good match of any text.
const QUORUM: usize = 3;
const TERMS: usize = 4;
const AUTHORS: usize = 2;

pub fn grounds(outlook: &Outlook, picks: &[Pick]) -> Result<Vec<Vec<Ground>>> {
    let documents: Vec<_> = picks.iter().map(|pick| pick.scored.document).collect();

    let pool = outlook.pool.borrow();
    let mut all = Vec::new();
    for (pick, kinship) in picks.iter().zip(outlook.kinships(&documents)) {
        let (document, lens) = (pick.scored.document, outlook.lens(pick.interest));
        let strongest = |field, count| {
            parts(outlook, lens, field, document, count).into_iter().map(|p| p.0).collect()
        };
        let special =
            pick.criterion.zip(pool.as_ref()).and_then(|(c, pool)| pool.ground(document, c));
        let mut grounds: Vec<_> = special.into_iter().collect();
        let lift = outlook.lift(document);
        let declared = pick
            .interest
            .map(|at| outlook.interests[at].declared.as_ref().map(|named| named.0.clone()));
        grounds.extend(declared.map(Ground::Interest));
        grounds.extend((lift.boost > 0.0).then_some(Ground::Boosted));
        if lift.authors > 0.0 {
            grounds.push(Ground::Authors(strongest(Field::Authors, AUTHORS)));
        }
        let text = lens.join(document, lens.cosine(outlook, document));
        let meaning = lens.meaning.as_ref().filter(|_| text.meaning > 0.0);
        let akin = meaning.and_then(|m| m.nearest_example(document)).filter(|n| n.1 >= AKIN);
        if text.sum() > 0.0 {
            let near = kinship.nearest.filter(|n| n.1 >= CLOSE).map(|n| Ground::Resembles(n.0));
            let near = near.or(akin.map(|nearest| Ground::Akin(nearest.0)));
            let near = near.or((text.meaning > text.words.max(0.0)).then_some(Ground::Meaning));
            grounds.extend(near.filter(|_| pick.criterion != Some(Criterion::Novelty)));
            let terms = || Ground::Terms(strongest(Field::Text, TERMS));
            grounds.extend((text.words > 0.0).then(terms));
        }
        let (voted, voters) = (outlook.votes.get(document) > 0.0, outlook.votes.heads(document));
        grounds.extend(voted.then_some(Ground::Peers(voters)));
        if grounds.is_empty() {
            grounds.push(outlook.model.community.standing(document)?.fame());
        }
        let vouched = voted && (voters >= QUORUM || outlook.interests.is_empty());
        let related = kinship.closeness >= 1.0 || akin.is_some();
        let close = pick.scored.score > 0.0 && (related || vouched || lift.boost > 0.0);
        grounds.extend((!close).then_some(Ground::Remote));
        all.push(grounds);
    }
    Ok(all)
}

/// The document's dimensions that add most to its product with the reader's profile, and what they add.
pub fn parts(
    outlook: &Outlook,
    lens: &Lens,
    field: Field,
    document: DocumentId,
    count: usize,
) -> Vec<(u32, f32)> {
    let parts = outlook.model.catalogue.vector(field, document).iter();
    let profile = |dimension| match field {
        Field::Text => lens.weights.get(dimension),
        Field::Authors => outlook.regard(dimension),
    };
    let parts = parts.map(|(dimension, weight)| (dimension, weight * profile(dimension)));
    math::top(parts.filter(|part| part.1 > 0.0).collect(), count, |a, b| {
        b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
    })
}
