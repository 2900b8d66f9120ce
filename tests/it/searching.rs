//! `search` and `similar`, and the thesaurus behind them.

use serde_json::json;

use crate::harness::Docrec;

fn shelf() -> Docrec {
    Docrec::with([
        json!({"id": "a", "title": "Neural networks for <i>tumour</i> imaging", "authors": ["Author Alpha"], "date": "2018"}),
        json!({"id": "b", "title": "Networks of neural crest cells", "authors": ["Beta, Author"], "date": "2021-03"}),
        json!({"id": "c", "title": "IL-6 in hepatitis B", "abstract": "A written report on automobiles.", "date": "2021"}),
        json!({"id": "d", "title": "IL-2 in hepatitis C", "categories": ["q-bio.CB"]}),
    ])
}

#[test]
fn words_phrases_and_filters_find_what_they_say() {
    let docrec = shelf();
    let searches: [(&str, &[&str]); 14] = [
        ("network neural", &["a", "b"]),
        ("\"neural network\"", &["a"]),
        ("neural -crest", &["a"]),
        ("tumors", &["a"]),
        ("writing", &["c"]),
        ("il-6", &["c"]),
        ("hepatitis c", &["d"]),
        ("author:beta", &["b"]),
        ("author:\"Author Beta\"", &["b"]),
        ("alpha networks", &["a"]),
        ("year:2020-", &["b", "c"]),
        ("category:q-bio", &["d"]),
        ("crest unicorn", &["b"]),
        ("the", &[]),
    ];
    for (query, expected) in searches {
        let mut found = docrec.ids(&["search", query]);
        found.sort();
        assert_eq!(found, expected, "{query}");
    }
}

#[test]
fn nothing_that_a_person_types_is_a_syntax_error() {
    let docrec = shelf();
    for query in [
        "crest (cells",
        "\"crest",
        "crest: AND OR",
        "++crest^ * ~",
        "title:crest",
        "crest author:\"beta",
    ] {
        assert_eq!(docrec.ids(&["search", query])[0], "b", "{query}");
    }
    assert!(docrec.fails(1, &["search", "year:recent"]).contains("year:2020"));
}

#[test]
fn an_edit_of_the_thesaurus_counts_in_the_next_command() {
    let docrec = shelf();
    assert!(docrec.ids(&["search", "cars"]).is_empty());
    std::fs::write(docrec.library().join("thesaurus.txt"), "\u{feff}Car, automobile\r\n").unwrap();
    assert_eq!(docrec.ids(&["search", "cars"]), ["c"]);
    docrec.ok(&["check"]);
}

#[test]
fn similar_gives_the_cosine_of_the_weighted_terms() {
    let docrec = Docrec::with(
        [("a", "kelp reef"), ("b", "kelp tide"), ("c", "moss")]
            .map(|(id, text)| json!({"id": id, "abstract": text})),
    );
    let weight = |documents: f64| (1.0 + (4.0 / (1.0 + documents)).ln()).powf(0.75);
    let expected = weight(2.0).powi(2) / (weight(2.0).powi(2) + weight(1.0).powi(2));
    let rows = docrec.rows(&["similar", "a"]);
    assert_eq!((rows.len(), rows[0]["document"].as_str()), (1, "b"));
    assert!((rows[0]["score"].parse::<f64>().unwrap() - expected).abs() < 0.003);
}

#[test]
fn two_french_likes_do_not_recommend_every_french_paper() {
    let titles = [
        "Les volcans dans les îles et leur lave",
        "Une étude sur la lave des volcans",
        "Les impôts dans les villes et leur effet sur une réforme",
        "Lava and volcans",
    ];
    let docrec = Docrec::with(
        titles
            .iter()
            .enumerate()
            .map(|(id, title)| json!({"id": format!("d{id}"), "title": title})),
    );
    assert_eq!(docrec.ids(&["similar", "d0"]), ["d1", "d3"]);
}

#[test]
fn equal_matches_come_in_one_order_however_the_papers_came_in() {
    let papers = || (0..60).map(|n| json!({"id": format!("p{n}"), "title": format!("Zebra {n}")}));
    let [forwards, backwards] = [Docrec::with(papers()), Docrec::with(papers().rev())]
        .map(|docrec| docrec.ids(&["search", "zebra", "--top", "5"]));
    assert_eq!((forwards.len(), &forwards), (5, &backwards));
}
