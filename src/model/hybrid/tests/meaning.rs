//! How meaning joins the match of words.

use super::*;
use crate::embedding::Embeddings;
use crate::model::hybrid::Meaning;

#[test]
fn meaning_counts_six_tenths_among_the_best_which_score_together_what_their_words_did() {
    let mut random = fastrand::Rng::with_seed(1);
    let vectors = Embeddings::collect(|take| {
        (0..80).for_each(|id| take(DocumentId(id), &[(); 8].map(|()| random.i8(-100..100))));
        Ok::<_, ()>(())
    });
    let vectors = vectors.unwrap();
    // One of the four likes has no vector, and five dislikes are trusted by a fifth.
    let (liked, disliked) = ([0, 1, 2, 85].map(DocumentId), [3, 4, 5, 6, 7].map(DocumentId));
    let mut meaning = Meaning::new(&vectors, &liked, &disliked).unwrap();
    assert!(Meaning::new(&vectors, &liked[3..], &disliked).is_none());
    meaning.widen(&[(DocumentId(8), 1.0)], 0.5);
    let mut sum = vec![0.0; 8];
    vectors.add_mean(&mut sum, &liked.map(|id| (id, 1.0)), 1.0);
    vectors.add_mean(&mut sum, &disliked.map(|id| (id, 1.0)), -0.2);
    vectors.add_mean(&mut sum, &[(DocumentId(8), 1.0)], 0.5);
    let likeness = |id| {
        let cosine = f64::from(vectors.cosine(&vectors.direction(&sum), id)?);
        Some(cosine.signum() * cosine.powi(2))
    };

    let words: Vec<_> = (10..90).map(|id| (DocumentId(id), 0.3 * random.f32())).collect();
    let level = |of_words: f64, of_meaning: f64| {
        let scores = words.iter().filter_map(|&(id, words)| {
            Some(((), (of_words * f64::from(words) + of_meaning * likeness(id)?).max(0.0)))
        });
        best(scores, 30).iter().map(|pair| pair.1).sum::<f64>() / 30.0
    };
    let weight = 0.6 * 0.75 * level(1.0, 0.0) / level(0.0, 1.0);
    let scale = level(1.0, 0.0) / level(1.0, weight);
    let mut joined = words.clone();
    meaning.calibrate(&mut joined);
    for (&(id, words), (_, found)) in words.iter().zip(joined) {
        let words = f64::from(words);
        near(found, likeness(id).map_or(words, |l| scale * (words + weight * l)), 1e-5, id);
    }
    let (world, scope) = (World::of(&papers(1), Vec::new()), crate::catalogue::Scope::default());
    let nearest = best((0..80).map(DocumentId).map(|id| (id, likeness(id).unwrap())), 2);
    assert_eq!(meaning.nearest(&world.catalogue, &scope, &[nearest[0].0], 1), [nearest[1].0]);
    assert_eq!(meaning.nearest_example(DocumentId(1)).unwrap().0, DocumentId(1));
}
