//! Libraries of earlier and later formats.

use std::collections::BTreeSet;
use std::fs;

use super::rated;
use crate::harness::Docrec;
use crate::web::server::Server;

/// Each table of format 1 that is not derived, with the columns that a migration must carry over.
const GIVEN: [&str; 20] = [
    "id, document, name, precedence, fetched, added, origin, corrections FROM records",
    "id, name FROM documents",
    "record, other FROM apart",
    "id, name, shares FROM readers",
    "hash, reader, purpose FROM tokens",
    "reader, document, record, overall, topic, novelty, recency, author, time FROM ratings",
    "reader, record, owned, saved, dismissed, retired FROM ratings",
    "id, owner, name FROM collections",
    "collection, record FROM filed",
    "reader, path, options FROM places",
    "name, cursor, fetched FROM sources",
    "reader, source FROM follows",
    "service FROM sampled",
    "record FROM background",
    "record, time, listed FROM arrivals",
    "record, reader, time, rank, reason FROM seen",
    "reader, subject, boosted FROM steering",
    "reader, name, sentence FROM interests",
    "model, document, vector FROM embedder, embeddings",
    "reader, revision, time FROM rating_changes",
];

/// A library as version 0.1.0 left it, beside its `export` and `export-ratings`.
pub fn first() -> Docrec {
    let (docrec, packed) = (Docrec::new(), include_bytes!("../../fixtures/format-1.zip"));
    zip::ZipArchive::new(std::io::Cursor::new(packed)).unwrap().extract(docrec.path("")).unwrap();
    docrec
}

fn given(docrec: &Docrec) -> [BTreeSet<String>; 20] {
    GIVEN.map(|columns| docrec.select(&format!("SELECT {columns}")))
}

fn format(docrec: &Docrec) -> u32 {
    docrec.sql().query_row("PRAGMA user_version", (), |row| row.get(0)).unwrap()
}

/// Each statement of the schema without its comments, quotes and spacing, which `ALTER` changes.
fn schema(docrec: &Docrec) -> BTreeSet<String> {
    let connection = docrec.sql();
    let mut statement =
        connection.prepare("SELECT sql FROM sqlite_schema WHERE sql NOT NULL").unwrap();
    let all = statement.query_map((), |row| row.get::<_, String>(0)).unwrap();
    let noise = regex::Regex::new(r#"--.*|[\s"]"#).unwrap();
    all.map(|sql| noise.replace_all(&sql.unwrap(), "").into_owned()).collect()
}

#[test]
fn a_library_of_format_1_opens_with_all_that_it_held() {
    let (docrec, fresh, before) = (first(), rated(), given(&first()));
    assert!(before.iter().all(|rows| !rows.is_empty()));

    assert!(docrec.ids(&["recommend", "--top", "3"]).contains(&"moss3".into()));
    assert_eq!((format(&docrec), schema(&docrec)), (format(&fresh), schema(&fresh)));
    assert_eq!(given(&docrec), before);
    for (command, file) in [("export", "papers.jsonl"), ("export-ratings", "ratings.csv")] {
        assert_eq!(docrec.ok(&[command]), fs::read_to_string(docrec.path(file)).unwrap());
    }
    assert!(docrec.ids(&["search", "bryophyte"]).contains(&"moss1".into()));
    docrec.ok(&["check"]);

    let backups = docrec.backups("before-upgrade");
    assert_eq!(backups.len(), usize::from(format(&fresh) > 1));
    backups.iter().for_each(|file| assert_eq!(given(&Docrec::from_backup(file)), before));

    assert_eq!(docrec.rows(&["undo"])[0]["document"], "moss2");
    assert!(docrec.ok(&["export-ratings"]).contains("me,moss2,4.5,"));
    let twin = serde_json::json!({"title": "Moss on limestone walls", "doi": "10.5555/moss.1"});
    assert_eq!(docrec.import([twin], &[])["merged"], 1);
    docrec.ok(&["check"]);
}

#[test]
fn a_backup_holds_every_table_that_is_not_derived() {
    let docrec = first();
    docrec.ok(&["backup", "all.gz"]);
    assert_eq!(given(&Docrec::from_backup(docrec.path("all.gz"))), given(&first()));
}

#[test]
fn a_database_of_format_1_is_restored_over_a_library_of_today() {
    let (old, docrec) = (first(), rated());
    let before = fs::read(old.database()).unwrap();
    docrec.ok(&["restore", old.database().to_str().unwrap()]);
    assert_eq!(
        docrec.ok(&["export-ratings"]),
        fs::read_to_string(old.path("ratings.csv")).unwrap()
    );
    assert_eq!(fs::read(old.database()).unwrap(), before);
    docrec.ok(&["check"]);
}

#[test]
fn a_later_format_and_another_programs_database_are_left_alone() {
    for (change, cause) in [
        ("PRAGMA user_version = 99", "Upgrade docrec"),
        ("PRAGMA application_id = 7; PRAGMA user_version = 99", "another program's"),
        ("PRAGMA application_id = 0; PRAGMA user_version = 0", "another program's"),
    ] {
        let (docrec, other) = (rated(), Docrec::with([serde_json::json!({"id": "a"})]));
        docrec.ok(&["backup", "old.gz"]);
        docrec.sql().execute_batch(change).unwrap();
        docrec.checkpoint();
        let before = fs::read(docrec.database()).unwrap();
        for line in [&["recommend"][..], &["add-rating", "s0-0", "1"], &["restore", "old.gz"]] {
            assert!(docrec.fails(1, line).contains(cause), "{line:?}");
        }
        assert!(other.fails(1, &["restore", docrec.database().to_str().unwrap()]).contains(cause));
        docrec.checkpoint();
        assert_eq!(fs::read(docrec.database()).unwrap(), before);
    }
}

#[test]
fn a_running_server_stops_writing_once_a_later_version_has_upgraded_the_library() {
    let docrec = rated();
    let server = Server::start(&docrec);
    let rating = |stars: u8| serde_json::json!({"document": "s2-0", "overall": stars});
    server.owner.ok("PUT /api/rating", rating(5));
    docrec.sql().execute_batch("PRAGMA user_version = 99").unwrap();
    assert_eq!(server.owner.send("PUT /api/rating", rating(1)).status, 500);
}
