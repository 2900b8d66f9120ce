//! Predicted scores in a library so large that the other readers' part is frozen.

use std::fs;

use serde_json::json;

use crate::harness::Docrec;

/// Nobody has rated `p400`.
fn crowded() -> Docrec {
    let papers =
        (0..=400).map(|n| json!({"id": format!("p{n}"), "title": format!("word{n} on{n}")}));
    let docrec = Docrec::with(papers);
    // Everyone gives the even papers 4 and the odd ones 2.
    let rows =
        (0..130).flat_map(|r| (0..400).map(move |n| format!("r{r},p{n},{}\n", 4 - n % 2 * 2)));
    docrec.rate_all(&format!("reader,document,overall\n{}", rows.collect::<String>()));
    docrec
}

#[test]
fn a_score_that_was_taken_back_after_the_fit_moves_no_prediction() {
    let docrec = crowded();
    docrec.ok(&["add-rating", "p400", "1"]);
    docrec.ok(&["predict", "p0"]);
    docrec.ok(&["undo"]);
    let predicted: f64 = docrec.column("overall", &["predict", "p400"])[0].parse().unwrap();
    assert!((predicted - 3.0).abs() < 0.1, "the mean of all scores is 3, not {predicted}");
}

#[test]
fn a_large_library_keeps_the_crowds_part_and_follows_ones_own_ratings_at_once() {
    let docrec = crowded();
    let predicted = |paper, criterion| -> f64 {
        docrec.column(criterion, &["predict", paper])[0].parse().unwrap()
    };

    let (first, file) =
        (predicted("p0", "overall"), docrec.library().join("derived/models/stars.fit"));
    assert!((first - (3.0 + 130.0 / 133.0)).abs() < 0.01, "{first}");
    let frozen = fs::read(&file).unwrap();
    assert_eq!(predicted("p0", "overall"), first);

    for paper in ["p2", "p4", "p6"] {
        docrec.ok(&["add-rating", paper, "1", "--novelty", "5"]);
    }
    assert!(predicted("p0", "overall") < first - 1.0);
    assert_eq!(predicted("p0", "novelty"), 5.0, "nobody had scored novelty at the fit");
    assert!(fs::read(&file).unwrap() == frozen);
    docrec.ok(&["check"]);

    // Where the raters of the first papers are listed. The file keeps its date, as when a disk rots.
    let (mut damaged, date) = (frozen.clone(), file.metadata().unwrap().modified().unwrap());
    damaged[4_000..8_000].fill(0xff);
    fs::write(&file, damaged).unwrap();
    fs::File::open(&file).unwrap().set_modified(date).unwrap();
    assert!((1.0..=5.0).contains(&predicted("p0", "overall")));

    docrec.ok(&["readers", "remove", "r0"]);
    assert!(!file.exists(), "it held their scores");
    // As when a prediction that began before the removal ends after it.
    fs::write(&file, &frozen).unwrap();
    predicted("p0", "overall");
    assert!(fs::read(&file).unwrap() != frozen);
}
