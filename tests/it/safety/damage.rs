//! Damaged and missing files heal, or get a message with the remedy. Nothing is overwritten.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{rated, spoil, tree};
use crate::harness::{Docrec, planted, word};
use crate::web::server::{Server, each};

/// In the order of their ids, since documents with equal scores have none.
fn answers(docrec: &Docrec) -> [Vec<String>; 3] {
    let search = ["search", &word(200), "--top", "1000"];
    [&["recommend"][..], &["similar", "s0-0"], &search]
        .map(|line| crate::online::sorted(docrec.ids(line)))
}

fn derived_files(docrec: &Docrec) -> Vec<PathBuf> {
    let mut all = tree(&docrec.path("library/derived"));
    all.retain(|path| path.is_file() && path.metadata().unwrap().len() > 0);
    // A new index has other names, but the same endings.
    all.sort_by_key(|path| (path.extension().map(ToOwned::to_owned), path.clone()));
    all
}

/// Inverts the middle half.
fn scramble(bytes: &mut [u8]) {
    let quarter = bytes.len() / 4;
    bytes[quarter..3 * quarter].iter_mut().for_each(|byte| *byte = !*byte);
}

#[test]
fn any_derived_file_that_is_deleted_cut_or_overwritten_comes_back() {
    let docrec = rated();
    docrec.ok(&["rebuild"]);
    let before = answers(&docrec);
    let harms: [fn(&Path); 3] = [
        |path| fs::remove_file(path).unwrap(),
        |path| spoil(path, false, |bytes| bytes.truncate(bytes.len() / 2)),
        |path| spoil(path, false, |bytes| scramble(bytes)),
    ];
    for at in 0..derived_files(&docrec).len() {
        for harm in harms {
            let Some(path) = derived_files(&docrec).into_iter().nth(at) else { continue };
            harm(&path);
            assert_eq!(answers(&docrec), before, "{path:?}");
        }
    }
    docrec.ok(&["check"]);
}

/// A library whose fit is too large to be verified by every command, and the file of that.
fn with_large_fit() -> (Docrec, PathBuf) {
    let wordy = planted(3, 20).into_iter().enumerate().map(|(at, mut paper)| {
        let own = (0..200).map(|number| word(1000 + 200 * at + number)).collect::<Vec<_>>();
        paper["abstract"] = format!("{} {}", paper["abstract"], own.join(" ")).into();
        paper
    });
    let docrec = Docrec::with(wordy);
    docrec.rate_all("document,overall\ns0-0,5\ns1-1,4\n");
    let mut files = derived_files(&docrec);
    files.retain(|path| path.parent() == Some(&docrec.path("library/derived")));
    let fit = files.into_iter().max_by_key(|path| path.metadata().unwrap().len()).unwrap();
    assert!(fit.metadata().unwrap().len() > 256 << 10);
    (docrec, fit)
}

/// Where the arrays of a derived file lie, the longest first.
fn arrays(bytes: &[u8]) -> Vec<Range<usize>> {
    let after = |at: usize| {
        let length = u64::from_le_bytes(*bytes[at..].first_chunk()?) as usize;
        (at + 8 < bytes.len()).then(|| at + 8..at + 8 + length)
    };
    let mut all: Vec<_> =
        std::iter::successors(after(0), |last| after(last.end.next_multiple_of(8))).collect();
    all.sort_by_key(|array| std::cmp::Reverse(array.len()));
    all
}

#[test]
fn one_byte_written_into_a_large_fit_is_noticed_and_a_copy_is_not_taken_for_damage() {
    let (docrec, fit) = with_large_fit();
    let (before, sound) = (answers(&docrec), fs::read(&fit).unwrap());
    spoil(&fit, false, |bytes| *bytes.iter_mut().nth_back(999).unwrap() ^= 1);
    assert_eq!(answers(&docrec), before);
    assert!(fs::read(&fit).unwrap() == sound);

    spoil(&fit, false, |_| {});
    let written =
        || docrec.path("library/library.sqlite-wal").metadata().unwrap().modified().unwrap();
    let last_write = written();
    assert_eq!((answers(&docrec), written()), (before, last_write));
}

#[test]
fn rot_in_a_large_fit_breaks_no_rating_and_is_found_by_check_and_by_the_daily_backup() {
    let (docrec, fit) = with_large_fit();
    let (sound, mut healed) = (fs::read(&fit).unwrap(), 0);
    spoil(&fit, true, |bytes| *bytes.iter_mut().nth_back(999).unwrap() ^= 1);
    assert!(docrec.fails(1, &["check"]).contains("the file of the fit is damaged"));
    docrec.ok(&["add-rating", "s2-0", "4"]);
    docrec.ok(&["check"]);

    for (at, array) in arrays(&sound).into_iter().take(5).enumerate() {
        spoil(&fit, true, |bytes| bytes[array].fill(0x7e));
        for line in [&["add-rating", &format!("s2-{}", at + 1), "4"][..], &["recommend"]] {
            let ran = docrec.run(line);
            assert_eq!(ran.code, 0, "array {at}: {}", ran.err);
            healed += usize::from(ran.err.contains("is being made again"));
        }
        docrec.ok(&["rebuild"]);
    }
    assert!(healed > 0);
    assert_eq!(docrec.json(&["check"])["ratings"], 8);
}

#[test]
fn an_index_is_not_trusted_for_lacking_the_files_that_would_show_its_damage() {
    let docrec = rated();
    let index = |ending: &str| {
        let mut all = derived_files(&docrec).into_iter();
        all.find(|path| path.to_str().unwrap().ends_with(ending)).unwrap()
    };
    // Tantivy takes a segment without positions for one that never had any.
    fs::remove_file(index(".pos")).unwrap();
    docrec.ok(&["check"]);
    fs::remove_file(index(".managed.json")).unwrap();
    let postings = index(".idx");
    spoil(&postings, false, |bytes| bytes[0] ^= 1);
    docrec.ok(&["search", &word(200)]);
    assert!(!postings.exists());
}

#[test]
fn rot_in_the_index_breaks_no_search() {
    let docrec = rated();
    for at in 0..derived_files(&docrec).len() {
        let Some(path) = derived_files(&docrec).into_iter().nth(at) else { continue };
        spoil(&path, true, |bytes| scramble(bytes));
        docrec.ok(&["search", &format!("\"{} {}\" {}", word(200), word(201), word(202))]);
        docrec.ok(&["search", &word(200)]);
        if docrec.run(&["check"]).code != 0 {
            docrec.ok(&["rebuild"]);
        }
    }
    docrec.ok(&["check"]);
}

/// Windows neither deletes nor replaces a mapped file.
#[test]
fn files_that_a_server_has_mapped_are_made_again_and_the_old_ones_go_after_it() {
    let docrec = rated();
    docrec.ok(&["rebuild"]);
    let (before, files) = (answers(&docrec), derived_files(&docrec).len());
    let server = Server::start(&docrec);
    let served = || {
        let found = server.owner.get(&format!("/api/search?q={}", word(200)));
        [&server.owner.get("/api/feed")["papers"], &found].map(|list| each(list, "id").len())
    };
    let lengths = served();
    docrec.ok(&["rebuild"]);
    assert_eq!((answers(&docrec), served()), (before.clone(), lengths));
    // The text is read again, into a fit of the same name.
    docrec.write("library/thesaurus.txt", "quokka, setonix\r\n");
    assert_eq!((served(), answers(&docrec)), (lengths, before));
    docrec.ok(&["check"]);
    drop(server);
    docrec.ok(&["rebuild"]);
    assert_eq!(derived_files(&docrec).len(), files);
}

#[test]
fn a_changed_analyzer_counts_from_the_next_command() {
    let docrec = rated();
    let before = answers(&docrec);
    docrec
        .sql()
        .execute_batch("UPDATE state SET engine = engine + 1; DELETE FROM features")
        .unwrap();
    assert_eq!(answers(&docrec), before);
    docrec.write("library/thesaurus.txt", format!("{}, quokka", word(200)));
    let found = docrec.ids(&["search", "quokka", "--top", "1000"]);
    assert_eq!(crate::online::sorted(found), before[2]);
    docrec.ok(&["check"]);
}

#[test]
fn a_damaged_database_is_named_with_the_remedy_and_is_kept_by_the_restore() {
    let harms: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes[..100].fill(7),
        |bytes| bytes[8192..].fill(0),
        |bytes| bytes.truncate(bytes.len() / 3),
        |bytes| bytes.clear(),
    ];
    for harm in harms {
        let docrec = rated();
        docrec.ok(&["backup"]);
        let before = docrec.exported();
        docrec.checkpoint();
        spoil(&docrec.database(), false, harm);
        let damaged = fs::read(docrec.database()).unwrap();
        for line in [
            &["recommend"][..],
            &["add-rating", "s0-0", "1"],
            &["check"],
            &["rebuild"],
            &["backup"],
        ] {
            let complaint = docrec.fails(1, line);
            assert!(complaint.contains("`docrec restore` lists"), "{line:?}: {complaint}");
        }
        let [backup] = &docrec.backups("routine")[..] else { panic!("a backup of the damage") };
        let restored = docrec.json(&["restore", backup]);
        let kept = Path::new(restored["replaced"].as_str().unwrap()).join("library.sqlite");
        assert!(fs::read(kept).unwrap() == damaged);
        assert_eq!(docrec.exported(), before);
        docrec.ok(&["check"]);
    }
}

#[test]
fn damage_to_derived_tables_costs_nothing() {
    let docrec = rated();
    let before = docrec.exported();
    docrec.checkpoint();
    let sql = "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'profiles'";
    let page: u32 = docrec.sql().query_row(sql, (), |row| row.get(0)).unwrap();
    spoil(&docrec.database(), false, |bytes| bytes[page as usize..][..500].fill(0));
    assert!(docrec.fails(1, &["check"]).contains("damaged"));
    docrec.ok(&["backup", "saved.gz"]);
    docrec.ok(&["restore", "saved.gz"]);
    assert_eq!(docrec.exported(), before);
    docrec.ok(&["check"]);
}

#[test]
fn the_database_is_whole_without_its_log_once_it_is_closed_or_the_server_rests() {
    let docrec = rated();
    let copied = || {
        fs::copy(docrec.database(), docrec.path("copy.sqlite")).unwrap();
        Docrec::from_backup(docrec.path("copy.sqlite")).json(&["check"])["ratings"].clone()
    };
    docrec.ok(&["add-rating", "s2-0", "5"]);
    assert_eq!(copied(), 19);
    // As a kill leaves it.
    docrec.sql().execute_batch("DELETE FROM ratings WHERE document = 31").unwrap();
    docrec.ok(&["export-ratings"]);
    assert_eq!(copied(), 18);

    let server = crate::web::server::Server::start(&docrec);
    server.owner.ok("PUT /api/rating", serde_json::json!({"document": "s2-1", "overall": 4}));
    let is_emptied = |_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        docrec.path("library/library.sqlite-wal").metadata().unwrap().len() == 0
    };
    assert!((0..600).any(is_emptied));
    drop(server);
    assert_eq!(copied(), 19);
}

#[test]
fn a_deleted_database_is_not_silently_begun_again() {
    let docrec = rated();
    docrec.ok(&["backup"]);
    fs::remove_file(docrec.database()).unwrap();
    assert!(docrec.fails(1, &["import", "documents.jsonl"]).contains("missing or empty"));
    assert_eq!(docrec.json(&["restore", &docrec.backups("routine")[0]])["ratings"], 18);
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_library_answers_and_refuses_changes() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;
    const CAP_DAC_OVERRIDE: libc::c_ulong = 1;

    let docrec = rated();
    let reading = [
        &["recommend"][..],
        &["search", &word(200)],
        &["show", "s0-0"],
        &["export-ratings"],
        &["recommend", "--model", "uscf"],
    ];
    let before = reading.map(|line| docrec.ok(line));
    let permit = |folder: u32, file: u32| {
        for path in tree(&docrec.library()) {
            let mode = if path.is_dir() { folder } else { file };
            fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
        }
    };
    let run = |line: &[&str]| {
        let mut command = docrec.command(line);
        // SAFETY: one system call, by which root too has to heed permissions.
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0);
                Ok(())
            })
        };
        crate::harness::Ran::of(command)
    };
    // As a kill leaves it.
    docrec.sql().execute_batch("INSERT INTO pending VALUES (1)").unwrap();
    permit(0o500, 0o400);
    for (line, before) in reading.iter().zip(before) {
        let ran = run(line);
        assert_eq!(ran.out, before, "{line:?}: {}", ran.err);
    }
    assert_eq!(run(&["backup", "saved.gz"]).err, "");
    for line in [&["add-rating", "s2-0", "5"][..], &["import", "documents.jsonl"], &["rebuild"]] {
        let ran = run(line);
        assert!(ran.code == 1 && ran.err.contains("permissions"), "{line:?}: {}", ran.err);
    }
    permit(0o700, 0o600);
    assert_eq!(docrec.json(&["check"])["ratings"], 18);
    assert_eq!(Docrec::from_backup(docrec.path("saved.gz")).exported(), docrec.exported());
}
