//! Which attributes count, and what is fitted to them.

use super::*;
use crate::Error;
use crate::math::cluster::Membership;
use crate::math::sparse;
use crate::model::semantic::Values;

/// So many papers, of which the first have these keywords.
struct Tagged(u32, Vec<String>);

impl Tagged {
    fn of(keywords: &[&str]) -> Self {
        Self(keywords.len() as u32, keywords.iter().map(|&words| words.into()).collect())
    }
}

impl Records for Tagged {
    fn by_name(&self) -> Result<Vec<DocumentId>> {
        Ok((0..self.0).map(DocumentId).collect())
    }

    fn each_record(&self, visit: &mut dyn FnMut(DocumentId, Record)) -> Result<()> {
        for (id, words) in (0..).zip(&self.1) {
            let keywords = words.split_whitespace().map(String::from).collect();
            visit(DocumentId(id), Record { keywords, ..Record::default() });
        }
        Ok(())
    }

    fn all_features(&self) -> Result<Vec<(DocumentId, Features)>> {
        Ok(Vec::new())
    }
}

fn keywords() -> Vec<Attribute> {
    vec!["keywords:dependent".parse().unwrap()]
}

fn uscf(rank: usize) -> ModelOptions {
    let (kind, attributes) = (ModelKind::Uscf, keywords());
    ModelOptions { kind, attributes, lsa_rank: Some(rank), ..ModelOptions::default() }
}

#[test]
fn an_attribute_is_chosen_if_it_links_a_quarter_of_the_papers() {
    let chosen = |papers| {
        let values = Values::read(&Tagged(papers, vec!["x".into(); 2])).unwrap();
        values.select(&[]).unwrap().len()
    };
    assert_eq!([7, 8, 9].map(chosen), [1, 1, 0]);
}

#[test]
fn a_reason_names_the_nearest_paper_when_its_score_is_the_prediction() {
    // Papers 1 and 2 are equally far from paper 3, so that their scores cancel.
    let papers = Tagged::of(&["x y", "x", "y", "x y", ""]);
    let options = ModelOptions { kind: ModelKind::Content, ..ModelOptions::default() };
    let pick = Pick::from(Scored { document: DocumentId(3), score: 3.0, tie: 0 });
    let grounds = built_on(Fits::new(&papers), &options, &["351"], |model, _| {
        model.advise(Some(ReaderId(0)))?.grounds(&[pick])
    });
    let ground = Ground::Alike(DocumentId(0), Criterion::Overall, Score::nearest(3.0));
    assert_eq!(grounds.unwrap(), [[ground]]);
}

/// Each paper's weight in each cluster. Five papers have x and four y, and `usage` is the first's.
fn memberships(kind: Membership, usage: &[(u32, f32)]) -> Vec<Vec<f32>> {
    let papers = Tagged::of(&["x", "x", "x", "x", "x y", "y", "y", "y", "z"]);
    let values = Values::read(&papers).unwrap();
    let frequencies = values.select(&keywords()).unwrap().remove(0).1;
    let usage = sparse((0..9).map(|place| usage.get(place).copied()), 2);
    let weights =
        Basis::clusters(&frequencies, &values, &usage, kind).memberships(&frequencies, &values);
    weights.column_iter().map(|column| column.as_slice().into()).collect()
}

#[test]
fn an_unscored_paper_is_shared_among_its_values_of_which_k_means_pools_those_of_under_five() {
    let [hard, fuzzy] = [Membership::Hard, Membership::Fuzzy].map(|kind| memberships(kind, &[]));
    assert_eq!([0, 4, 5, 8].map(|at| &hard[at][..]), [[1., 0.], [0.5, 0.5], [0., 1.], [0., 1.]]);
    assert_eq!([4, 8].map(|at| &fuzzy[at][..]), [[0.5, 0.5, 0., 0.], [0., 0., 1., 0.]]);
}

#[test]
fn a_scored_paper_goes_to_the_cluster_that_is_scored_as_it_is() {
    // One reader has scored three papers on x. The other has scored the rest, and one on y.
    let weights = memberships(Membership::Hard, &[0, 0, 0, 1, 1, 1].map(|reader| (reader, 1.0)));
    assert_eq!(weights[2..7], [[1., 0.], [0., 1.], [0., 1.], [0., 1.], [0., 1.]]);
}

#[test]
fn a_rank_is_remarked_on_only_if_the_data_has_less() {
    let papers = Tagged::of(&["x", "y", "x y", ""]);
    let remarks =
        |rank| built_on(Fits::new(&papers), &uscf(rank), &["5"], |_, fits| fits.remarks());
    assert_eq!(remarks(2), [""; 0]);
    assert!(remarks(3)[0].contains("lowered from 3 to 2"));
}

/// Fails where a fit would begin, with its rank, since the largest fits take minutes.
struct Unwilling;

impl Archive for Unwilling {
    fn load(&self, _: &Recipe) -> Result<Option<Basis>> {
        Ok(None)
    }

    fn make(&self, recipe: &Recipe, _: &dyn Fn() -> Basis) -> Result<Basis> {
        Err(Error::Invalid(format!("fitting rank {}", recipe.rank)))
    }
}

#[test]
fn a_rank_is_refused_above_4000_or_500_million_numbers_unless_the_data_has_less() {
    let catalogue = Catalogue::fit(&[]);
    let community = Snapshot::fit(&catalogue, RatingTable::default());
    let cases = [
        (4_001, 4_001, 4_000, "fitting rank 4000"),
        (4_001, 4_001, 4_001, "give at most 4000,"),
        (4_001, 4_000, 9_999, "fitting rank 9999"),
        (122_000, 4_000, 4_000, "give at most 3968,"),
    ];
    for (papers, values, rank, expected) in cases {
        let papers = Tagged(papers, (0..values).map(|value| format!("k{value}")).collect());
        let fits = Fits::new(&papers).kept_in(&Unwilling);
        let answer = uscf(rank).build(&catalogue, &community, &fits).err().unwrap().to_string();
        assert!(answer.contains(expected), "{answer}");
    }
}
