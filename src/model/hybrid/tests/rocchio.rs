//! Which terms a profile keeps, of more than it has room for.

use std::collections::BTreeMap;

use super::*;
use crate::math::Scratch;
use crate::model::hybrid::rocchio::{add_mean, contrast};

/// Two hundred papers, each with up to forty of 1,500 words.
fn catalogue() -> Catalogue {
    let (analyzer, mut random) = (Analyzer::new(String::new()), fastrand::Rng::with_seed(1));
    let paper = |at| {
        let mut word = || format!("word{} ", (1_500.0 * random.f64().powi(2)) as u32);
        let paper = Record { summary: (0..40).map(|_| word()).collect(), ..Record::default() };
        (DocumentId(at), Features::of(&paper, &analyzer))
    };
    Catalogue::fit(&(0..200).map(paper).collect::<Vec<_>>())
}

/// The terms of the profile of a reader who likes the first papers and dislikes the next.
fn kept(catalogue: &Catalogue, likes: u32, dislikes: u32) -> Vec<u32> {
    let liked: Vec<_> = (0..likes).map(|at| (DocumentId(at), 1.0)).collect();
    let disliked: Vec<_> = (likes..likes + dislikes).map(DocumentId).collect();
    let mut mean = Scratch::new(catalogue.width(Field::Text));
    add_mean(&mut mean, &liked, 1.0, catalogue);
    contrast(mean, likes as f32, &disliked, catalogue).iter().map(|term| term.0).collect()
}

#[test]
fn of_the_terms_that_a_reader_has_not_met_a_profile_holds_the_commonest_256() {
    let catalogue = catalogue();
    let met = catalogue.vector(Field::Text, DocumentId(0)).iter().map(|term| term.0);
    let (met, mut unmet) = (met.collect::<Vec<_>>(), kept(&catalogue, 1, 0));
    unmet.retain(|term| !met.contains(term));
    unmet.sort_unstable();
    assert_eq!(unmet, (0..256).filter(|term| !met.contains(term)).collect::<Vec<_>>());
}

#[test]
fn a_profile_holds_the_512_terms_that_stand_out_most_after_the_discount() {
    // Twenty dislikes are trusted by half, and forty likes of 200 discount by 5 × 40 × 0.6².
    let catalogue = catalogue();
    let mut sums: BTreeMap<_, _> = (0..256).map(|term| (term, 0.0)).collect();
    for paper in 0..60 {
        let part = if paper < 40 { 1.0 / 40.0 } else { -0.5 / 20.0 };
        for (term, weight) in catalogue.vector(Field::Text, DocumentId(paper)).iter() {
            *sums.entry(term).or_default() += part * f64::from(weight);
        }
    }
    let strength = |term: &u32| {
        let usage = catalogue.usage()[*term as usize];
        let excess = sums[term] - 0.5 * f64::from(usage.mean);
        excess.abs() / (1.0 + 72.0 * f64::from(usage.energy)).sqrt()
    };
    let kept = kept(&catalogue, 40, 20);
    let weakest = kept.iter().map(strength).fold(f64::MAX, f64::min);
    let passed_over = sums.keys().filter(|term| !kept.contains(term));
    let next = passed_over.map(strength).fold(0.0, f64::max);
    assert_eq!(kept.len(), 512);
    assert!(0.0 < next && next < weakest + 1e-6, "{next} was passed over for {weakest}");
}
