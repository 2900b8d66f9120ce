//! `backup`, `restore`, and the backups that docrec makes unasked.

use std::fs;

use serde_json::json;

use super::{rated, spoil, tree};
use crate::harness::{Docrec, word};
use crate::online::Online;
use crate::web::server::{Server, each};

impl Docrec {
    /// Makes the records, the ratings' log and the backups `days` older.
    fn age(&self, days: i64) {
        let seconds = days * 86_400;
        let sql = format!(
            "UPDATE records SET added = added - {seconds};
            UPDATE rating_changes SET time = time - {seconds}"
        );
        self.sql().execute_batch(&sql).unwrap();
        for backup in docrec::Library::backups(self.library()).iter().rev() {
            let time = jiff::Timestamp::from_second(backup.time - seconds).unwrap();
            let name =
                format!("{}-{}.sqlite.gz", time.strftime("%FT%H%M%SZ"), backup.occasion.name());
            fs::rename(&backup.file, backup.file.with_file_name(name)).unwrap();
        }
    }
}

#[test]
fn a_restore_brings_back_the_backup_and_can_itself_be_taken_back() {
    let docrec = rated();
    let thesaurus = docrec.library().join("thesaurus.txt");
    fs::write(&thesaurus, format!("{}, quokka", word(200))).unwrap();
    docrec.ok(&["collections", "add", "Thesis", "s0-1"]);
    docrec.ok(&["rebuild"]);
    let all =
        || (docrec.exported(), docrec.ids(&["recommend"]), docrec.ids(&["search", "quokka"]).len());
    let early = all();
    docrec.ok(&["backup", "early.gz"]);
    fs::write(&thesaurus, "").unwrap();
    docrec.import([json!({"id": "late", "title": "Axolotl"})], &["--liked"]);
    docrec.ok(&["merge", "s0-1", "s0-2"]);
    docrec.ok(&["rebuild"]);
    let late = all();
    assert!(early.2 > 0 && late.2 == 0);

    let restored = docrec.json(&["restore", "early.gz"]);
    assert_eq!((&restored["documents"], &restored["ratings"]), (&json!(45), &json!(18)));
    assert_eq!(all(), early);
    docrec.ok(&["check"]);
    docrec.ok(&["restore", restored["replaced"].as_str().unwrap()]);
    assert_eq!(all(), late);
    docrec.ok(&["check"]);
}

#[test]
fn a_backup_overwrites_nothing_and_gets_a_dated_name_in_a_folder() {
    let docrec = rated();
    assert!(docrec.fails(1, &["backup", docrec.write("taken", "mine")]).contains("exists"));
    assert_eq!(fs::read_to_string(docrec.path("taken")).unwrap(), "mine");
    assert!(docrec.fails(1, &["backup", "no/such.gz"]).contains("no"));
    fs::create_dir(docrec.path("disk")).unwrap();
    docrec.ok(&["backup", "disk"]);
    let [_, file] = &tree(&docrec.path("disk"))[..] else { panic!("a draft was left") };
    assert_eq!(Docrec::from_backup(file).exported(), docrec.exported());

    // It is also a database that gunzip alone makes a library of.
    let by_hand = Docrec::new();
    fs::create_dir(by_hand.library()).unwrap();
    let mut unpacked = flate2::read::GzDecoder::new(fs::File::open(file).unwrap());
    std::io::copy(&mut unpacked, &mut fs::File::create(by_hand.database()).unwrap()).unwrap();
    assert!(by_hand.select("SELECT reader FROM profiles").is_empty());
    assert_eq!(by_hand.json(&["check"])["ratings"], 18);
    by_hand.ok(&["backup"]);
}

#[test]
fn what_is_no_sound_library_is_not_restored() {
    let docrec = rated();
    docrec.ok(&["backup", "good.gz"]);
    let good = fs::read(docrec.path("good.gz")).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    let mut bad = vec![Vec::new(), b"Dear diary".into(), good[..good.len() - 9].into(), flipped];
    for sql in [
        "DROP TABLE filed",
        "DELETE FROM readers",
        "UPDATE records SET body = '{'",
        "DELETE FROM state",
    ] {
        let other = Docrec::from_backup(docrec.path("good.gz"));
        other.sql().execute_batch(&format!("PRAGMA foreign_keys = OFF; {sql}")).unwrap();
        other.checkpoint();
        bad.push(fs::read(other.database()).unwrap());
    }
    bad.push(bad[4][..20_000].into());
    let before = docrec.exported();
    for (at, bytes) in bad.iter().enumerate() {
        let complaint = docrec.fails(1, &["restore", docrec.write("bad", bytes)]);
        assert!(complaint.contains("bad: this is no sound backup"), "{at}: {complaint}");
    }
    assert!(docrec.fails(1, &["restore", "library/library.sqlite"]).contains("own database"));
    assert_eq!(docrec.exported(), before);
    assert!(
        docrec.backups("before-restore").is_empty()
            && !docrec.path("library/.docrec-restoring").exists()
    );
}

#[test]
fn a_restore_into_a_folder_with_other_files_leaves_them() {
    let (source, docrec) = (rated(), Docrec::new());
    source.ok(&["backup", "old.gz"]);
    fs::create_dir_all(docrec.path("library/derived")).unwrap();
    let own = docrec.path(docrec.write("library/derived/notes.txt", "mine"));
    docrec.ok(&["restore", source.path("old.gz").to_str().unwrap()]);
    docrec.ok(&["rebuild"]);
    assert_eq!(fs::read_to_string(own).unwrap(), "mine");
}

#[test]
fn a_running_server_follows_a_restore_and_its_tokens_stay_as_they_are() {
    let docrec = rated();
    let server = Server::start(&docrec);
    let revoked = server.colleague(&docrec, "ada");
    docrec.ok(&["backup", "early.gz"]);
    docrec.ok(&["readers", "revoke", "ada"]);
    let (me, bo) = (&server.owner, server.colleague(&docrec, "bo"));
    let found = |word: &str| each(&me.get(&format!("/api/search?q={word}")), "id");
    docrec.import([json!({"id": "late", "title": "Quokka"})], &[]);
    me.ok("PUT /api/rating", json!({"document": "late", "overall": 5}));
    assert_eq!(found("quokka"), ["late"]);

    docrec.ok(&["restore", "early.gz"]);
    docrec.import([json!({"id": "other", "title": "Axolotl"})], &[]);
    assert_eq!((found("quokka"), found("axolotl")), (vec![], vec!["other".into()]));
    me.ok("PUT /api/rating", json!({"document": "s2-2", "overall": 5}));
    assert_eq!(each(&me.get("/api/feed?top=10")["papers"], "id"), docrec.ids(&["recommend"]));
    assert_eq!((revoked.status("/api/me"), bo.status("/api/me")), (401, 200));
    assert_eq!(docrec.json(&["check"])["ratings"], 19);
}

#[test]
fn each_rating_given_during_a_restore_is_in_the_library_or_in_what_it_replaced() {
    let docrec = rated();
    docrec.ok(&["backup", "early.gz"]);
    let server = Server::start(&docrec);
    let (replaced, count) = std::thread::scope(|scope| {
        let restoring = scope.spawn(|| docrec.json(&["restore", "early.gz"])["replaced"].clone());
        let papers = (0..15).take_while(|_| !restoring.is_finished());
        let rate = |n| {
            server.owner.ok("PUT /api/rating", json!({"document": format!("s2-{n}"), "overall": 4}))
        };
        let count = papers.map(rate).count();
        (Docrec::from_backup(restoring.join().unwrap().as_str().unwrap()), count)
    });
    let new = |docrec: &Docrec| docrec.json(&["check"])["ratings"].as_u64().unwrap() - 18;
    assert_eq!(new(&docrec) + new(&replaced), count as u64);
}

#[test]
fn a_small_library_gets_one_backup_on_each_day_that_it_is_rated_and_keeps_five() {
    let docrec = rated();
    assert!(docrec.backups("routine").is_empty(), "an import makes none of new ratings");
    for day in 0..7 {
        docrec.ok(&["add-rating", &format!("s2-{day}"), "4"]);
        docrec.ok(&["add-rating", &format!("s2-{day}"), "5"]);
        assert_eq!(docrec.backups("routine").len(), 5.min(day + 1));
        docrec.age(1);
    }
    let latest = Docrec::from_backup(&docrec.backups("routine")[0]);
    assert!(latest.ok(&["export-ratings"]).contains("me,s2-6,4,"));
}

#[test]
fn backups_that_outgrow_their_room_are_cut_to_the_latest_two() {
    let docrec = rated();
    let mut made = Vec::new();
    for _ in 0..4 {
        let file = docrec.json(&["backup"])["file"].as_str().unwrap().to_owned();
        fs::File::options().write(true).open(&file).unwrap().set_len(17 << 20).unwrap();
        made.insert(0, file);
    }
    assert_eq!(docrec.backups("routine"), made[..2]);
}

#[test]
fn a_rating_in_a_library_of_middle_size_makes_a_backup_once_a_week() {
    let docrec = rated();
    docrec.sql().execute_batch("CREATE TABLE ballast AS SELECT zeroblob(5000000)").unwrap();
    for (days, backups) in [(6, 0), (1, 1), (6, 1), (2, 2)] {
        docrec.age(days);
        assert_eq!(docrec.run(&["add-rating", &format!("s2-{days}"), "4"]).err, "");
        assert_eq!(docrec.backups("routine").len(), backups);
    }
}

#[test]
fn a_rating_in_a_large_library_only_reminds_and_an_import_saves_old_ratings() {
    let docrec = rated();
    docrec.sql().execute_batch("CREATE TABLE ballast AS SELECT zeroblob(70000000)").unwrap();
    assert_eq!(docrec.run(&["add-rating", "s2-0", "4"]).err, "");
    docrec.age(8);
    assert!(docrec.run(&["add-rating", "s2-1", "4"]).err.contains("no backup for 8 days"));
    assert!(docrec.backups("routine").is_empty());

    docrec.sql().execute_batch("DROP TABLE ballast").unwrap();
    docrec.import([json!({"id": "a"})], &[]);
    let backups = docrec.backups("routine");
    assert_eq!(Docrec::from_backup(&backups[0]).json(&["check"])["ratings"], 20);
    assert_eq!(docrec.run(&["add-rating", "s2-2", "4"]).err, "");
    docrec.import([json!({"id": "b"})], &[]);
    assert_eq!(docrec.backups("routine"), backups);
}

#[test]
fn a_fetch_and_an_idle_server_make_the_days_backup() {
    let online = Online::with_likes([]);
    online.run(0, &["follow", "cs.LG"]);
    for _ in 0..2 {
        online.run(0, &["fetch"]);
        assert_eq!(online.docrec.backups("routine").len(), 1);
    }
    online.docrec.age(1);
    docrec::Library::open(online.docrec.library()).unwrap().tidy().unwrap();
    assert_eq!(online.docrec.backups("routine").len(), 2);
}

#[test]
fn ratings_are_saved_before_they_are_removed() {
    let docrec = rated();
    docrec.ok(&["remove", "s2-9"]);
    docrec.fails(1, &["remove", "s1-0"]);
    assert!(docrec.backups("before-removal").is_empty());
    for line in [["remove", "s1-0", "--force"], ["readers", "remove", "bo"]] {
        let before = docrec.exported();
        docrec.ok(&line);
        assert_eq!(Docrec::from_backup(&docrec.backups("before-removal")[0]).exported(), before);
    }
}

#[test]
fn a_daily_backup_that_fails_is_mentioned_and_the_rating_stands() {
    let docrec = rated();
    docrec.write("library/backups", "in the way");
    let ran = docrec.run(&["add-rating", "s2-0", "4"]);
    assert!(ran.code == 0 && ran.err.contains("backup could not be made"), "{}", ran.err);
    docrec.fails(1, &["remove", "s2-0"]);
    assert_eq!(docrec.json(&["check"])["ratings"], 19);
}

#[cfg(unix)]
#[test]
fn every_file_and_folder_of_a_library_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let docrec = Docrec::new();
    fs::create_dir(docrec.library()).unwrap();
    fs::set_permissions(docrec.library(), fs::Permissions::from_mode(0o755)).unwrap();
    docrec.import(crate::harness::planted(2, 5), &[]);
    docrec.ok(&["add-rating", "s0-0", "5"]);
    docrec.ok(&["backup", "old.gz"]);
    let restored = Docrec::from_backup(docrec.path("old.gz"));
    docrec.ok(&["restore", "old.gz"]);
    docrec.ok(&["recommend", "--model", "uscf", "--attributes", "text"]);
    let all = [tree(&docrec.library()), tree(&restored.library()), vec![docrec.path("old.gz")]];
    for path in all.concat() {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_damaged_database_is_replaced_only_while_nobody_has_it_open() {
    let docrec = rated();
    docrec.ok(&["backup", "old.gz"]);
    docrec.checkpoint();
    let server = Server::start(&docrec);
    spoil(&docrec.database(), false, |bytes| bytes[..100].fill(7));
    assert!(docrec.fails(1, &["restore", "old.gz"]).contains("Stop that one"));
    drop(server);
    assert_eq!(docrec.json(&["restore", "old.gz"])["ratings"], 18);
}

#[test]
fn damage_that_a_restore_would_refuse_makes_no_backup() {
    for damage in
        ["UPDATE records SET body = '{' WHERE id = 3", "INSERT INTO lookups VALUES (1, 999)"]
    {
        let docrec = rated();
        docrec.sql().execute_batch(&format!("PRAGMA foreign_keys = OFF; {damage}")).unwrap();
        assert!(docrec.fails(1, &["backup"]).contains("The database is damaged"), "{damage}");
        assert_eq!(docrec.backups("routine"), [""; 0]);
    }
}

#[test]
fn removals_do_not_push_out_the_latest_routine_backup() {
    let docrec = rated();
    let file = docrec.json(&["backup"])["file"].as_str().unwrap().to_owned();
    fs::File::options().write(true).open(&file).unwrap().set_len(17 << 20).unwrap();
    for paper in ["s2-0", "s2-1", "s2-2"] {
        docrec.ok(&["add-rating", paper, "4"]);
        docrec.ok(&["remove", paper, "--force"]);
    }
    assert_eq!(docrec.backups("routine"), [file]);
}

#[test]
#[cfg(unix)]
fn no_rating_is_confirmed_into_a_library_that_was_deleted_and_restored() {
    let docrec = rated();
    docrec.ok(&["backup", "saved.gz"]);
    let library = docrec::Library::open(docrec.library()).unwrap();
    fs::remove_dir_all(docrec.library()).unwrap();
    docrec.ok(&["restore", "saved.gz"]);
    let rating = docrec::Rating { owned: Some(1), ..Default::default() };
    let refusal = library.add_rating("me", "s2-0", rating).unwrap_err().to_string();
    assert!(refusal.contains("moved or deleted while in use"), "{refusal}");
}

#[test]
fn a_rating_with_a_mistyped_folder_begins_no_library() {
    let docrec = Docrec::new();
    assert!(docrec.fails(1, &["add-rating", "he2016", "5"]).contains("there is no library"));
    assert!(!docrec.library().exists());
}
