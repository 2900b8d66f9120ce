//! The search index follows the library, and is made again only when it must be.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use super::*;
use crate::files;
use crate::text::Index;

fn rewrite(path: &Path, change_first: fn(&mut u8)) {
    let mut bytes = fs::read(path).unwrap();
    change_first(&mut bytes[0]);
    fs::remove_file(path).and_then(|()| fs::write(path, bytes)).unwrap();
}

impl Bench {
    /// A bench, and how many documents each update of its index takes in.
    fn counting() -> (Self, Arc<Mutex<Vec<usize>>>) {
        let (mut bench, indexed) = (Bench::new(), Arc::new(Mutex::new(Vec::new())));
        let heard = indexed.clone();
        bench.folder.listener =
            Some(Box::new(move |step| heard.lock().unwrap().extend(step.total)));
        (bench, indexed)
    }

    /// The index as it is on disk: its revision, and how many documents it holds.
    fn indexed(&self) -> (i64, usize) {
        let index = Index::open(&self.folder.derived().join("index"), &self.analyzer).unwrap();
        let revision = index.stamp().split(' ').next().unwrap().parse().unwrap();
        (revision, index.verified_documents().unwrap().unwrap().len())
    }

    /// Changes a bit in the index's postings, and returns their file.
    fn spoil_postings(&self) -> PathBuf {
        let index = self.index();
        let name = index.files().find(|name| name.extension().unwrap() == "idx").unwrap();
        let path = self.folder.derived().join("index").join(name);
        drop(index);
        self.folder.index.clear();
        rewrite(&path, |byte| *byte ^= 1);
        path
    }

    fn index(&self) -> Arc<Index> {
        self.store.read(|| self.upkeep().index()).unwrap()
    }
}

#[test]
fn the_index_follows_a_bulk_write_and_can_be_searched_once_that_rests() {
    let (mut bench, (begins, begun)) = (Bench::new(), mpsc::channel());
    bench.folder.listener = Some(Box::new(move |_| begins.send(()).unwrap()));
    let (folder, analyzer) = (&bench.folder, &bench.analyzer);
    std::thread::scope(|scope| {
        let (working, ended) = mpsc::channel();
        scope.spawn(move || {
            let store = &Store::open(&folder.database()).unwrap();
            Upkeep { folder, store, analyzer }.index_alongside(&ended).unwrap();
        });
        // Whoever reports on the first index has seen the revision at which the write starts.
        begun.recv_timeout(Duration::from_secs(60)).unwrap();
        bench.add(40..45);
        bench.add(45..50);
        let is_searchable = |_| {
            std::thread::sleep(Duration::from_millis(100));
            let index = Index::open(&folder.derived().join("index"), analyzer);
            index.is_ok_and(|index| index.stamp().starts_with("3 "))
        };
        assert!((0..600).any(is_searchable));
        drop(working);
    });
    assert_eq!(bench.indexed(), (3, 50));
}

#[test]
fn the_index_takes_in_only_what_has_changed_and_an_older_one_does_while_it_is_locked() {
    let (bench, indexed) = Bench::counting();
    let first = bench.index();
    assert!(Arc::ptr_eq(&first, &bench.index()));

    bench.add(40..43);
    let lock = crate::store::Lock::wait(&bench.folder.lock("index")).unwrap();
    assert_eq!(bench.index().stamp(), first.stamp());
    drop(lock);
    bench.index();
    assert_eq!((bench.indexed(), &indexed.lock().unwrap()[..]), ((2, 43), &[40, 3][..]));

    assert!(!bench.upkeep().discard_damaged().unwrap());
    bench.upkeep().discard_index().unwrap();
    bench.index();
    assert_eq!(*indexed.lock().unwrap(), [40, 3, 43]);
}

#[test]
fn an_index_from_another_history_is_made_again_even_if_it_is_ahead() {
    let (ours, theirs) = (Bench::new(), Bench::new());
    theirs.add(40..41);
    theirs.index();
    let [to, from] = [&ours, &theirs].map(|bench| bench.folder.derived().join("index"));
    fs::rename(from, to).unwrap();
    ours.index();
    assert_eq!(ours.indexed(), (1, 40));
}

#[test]
fn an_index_ahead_of_a_transaction_serves_it_and_a_sound_one_is_never_made_again() {
    let (bench, indexed) = Bench::counting();
    let early = Store::open(&bench.folder.database()).unwrap();
    let overtaken = || {
        early.state()?;
        bench.add(40..41);
        bench.index();
        Upkeep { store: &early, ..bench.upkeep() }.index()
    };
    assert!(early.read(overtaken).unwrap().stamp().starts_with("2 "));

    // A copy has new dates, so its checksums decide. Then it is sealed again.
    let folder = bench.folder.derived().join("index");
    let files = || {
        files::entries(&folder)
            .filter(|path| path.metadata().unwrap().len() > 0)
            .collect::<Vec<_>>()
    };
    let is_sealed = || files().iter().all(|path| files::is_sealed(&path.metadata().unwrap()));

    bench.folder.index.clear();
    files().iter().for_each(|path| rewrite(path, |_| {}));
    assert!(!is_sealed());
    bench.index();
    assert!(is_sealed());
    assert_eq!(*indexed.lock().unwrap(), [41]);

    bench.spoil_postings();
    bench.index();
    assert_eq!(*indexed.lock().unwrap(), [41, 41]);
}

#[test]
fn rot_under_a_seal_is_found_when_all_is_verified() {
    let bench = Bench::new();
    let postings = bench.spoil_postings();
    files::seal(&postings);
    assert!(bench.upkeep().discard_damaged().unwrap() && !postings.exists());
}

#[test]
fn a_bulk_write_does_not_seal_an_index_that_was_written_to() {
    let bench = Bench::new();
    let postings = bench.spoil_postings();
    bench.add(40..41);
    bench.upkeep().index_until_lull(&|| false).unwrap();
    assert!(!files::is_sealed(&postings.metadata().unwrap()));
}
