//! Backups as files, and the folder of those that docrec keeps by itself.
//!
//! A backup is a database without its derived rows, gzipped. Gzip's checksum finds any damage to it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use jiff::fmt::strtime;
use serde::Serialize;
use tempfile::NamedTempFile;

use super::{Lock, Store};
use crate::rating::DAY;
use crate::{Error, Result, Time, files};

/// The name of the thesaurus, which lies beside the database.
pub const THESAURUS: &str = "thesaurus.txt";
const ENDING: &str = ".sqlite.gz";
const STAMP: &str = "%Y-%m-%dT%H%M%S";
/// How the names of unfinished backups start.
const DRAFT: &str = ".docrec-draft";
const SQLITE: &[u8; 16] = b"SQLite format 3\0";
/// How many backups of one occasion are kept, if there is room.
const KEPT: usize = 5;
/// Backups may fill this many bytes, or half as many as the database if that is more.
const ROOM: u64 = 16 << 20;

/// Why a backup was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Occasion {
    /// A day had passed, or somebody asked.
    Routine,
    /// Ratings were about to be removed with their papers or their reader.
    Removal,
    /// The database was about to get a newer format.
    Upgrade,
    /// Another backup was about to be restored. docrec never deletes these.
    Restore,
}

impl Occasion {
    const ALL: [Self; 4] = [Self::Routine, Self::Removal, Self::Upgrade, Self::Restore];

    /// Its word in the name of a file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Routine => "routine",
            Self::Removal => "before-removal",
            Self::Upgrade => "before-upgrade",
            Self::Restore => "before-restore",
        }
    }
}

/// One backup of a library.
#[derive(Clone, Debug)]
pub struct Backup {
    /// Its file.
    pub file: PathBuf,
    /// When it was made.
    pub time: Time,
    /// Why.
    pub occasion: Occasion,
    /// The size of the file.
    pub bytes: u64,
}

impl Backup {
    /// The backup in a file that has the name of one.
    fn named(file: PathBuf) -> Option<Self> {
        let (stamp, word) = file.file_name()?.to_str()?.strip_suffix(ENDING)?.split_once("Z-")?;
        let occasion = Occasion::ALL.into_iter().find(|occasion| occasion.name() == word)?;
        let time = strtime::parse(format!("{STAMP}%z"), format!("{stamp}+0000")).ok()?;
        let (time, bytes) = (time.to_timestamp().ok()?.as_second(), file.metadata().ok()?.len());
        Some(Self { file, time, occasion, bytes })
    }
}

/// The backups of one database.
pub struct Backups {
    database: PathBuf,
    pub folder: PathBuf,
}

impl Backups {
    pub fn of(database: &Path) -> Self {
        Self { database: database.to_owned(), folder: database.with_file_name("backups") }
    }

    /// The latest first.
    pub fn list(&self) -> Vec<Backup> {
        let mut all: Vec<_> = files::entries(&self.folder).filter_map(Backup::named).collect();
        all.sort_by_key(|backup| -backup.time);
        all
    }

    /// When the latest was made, or 0. One from a day when the clock was ahead does not count.
    pub fn last(&self) -> Time {
        let mut times = self.list().into_iter().map(|backup| backup.time);
        times.find(|&time| time < crate::now() + DAY).unwrap_or(0)
    }

    /// The size of the database with its log, and when either was last written.
    pub fn extent(&self) -> (u64, Time) {
        let parts = with_logs(&self.database).into_iter().take(2).flat_map(fs::metadata);
        parts.fold((0, 0), |(bytes, last), part| {
            let written = part.modified().ok().and_then(|time| Timestamp::try_from(time).ok());
            (bytes + part.len(), last.max(written.map_or(Time::MAX, Timestamp::as_second)))
        })
    }

    /// Makes a backup, and then lets older ones go.
    pub fn add(&self, store: &Store, occasion: Occasion) -> Result<Backup> {
        let _alone = Lock::wait(&self.database.with_file_name("backup.lock"))?;
        files::make_folder(&self.folder).map_err(Error::at(&self.folder))?;
        files::remove_all(&self.folder, DRAFT);
        // Names give the order, even of two that are made within a second.
        let time = crate::now().max(self.last() + 1);
        let backup = store.back_up(&self.folder.join(name(time, occasion.name()) + ENDING))?;
        self.thin_out(&backup.file);
        Ok(Backup { time, occasion, ..backup })
    }

    /// Moves a database that cannot be used, with its logs and its thesaurus, to a folder of its
    /// own among the backups.
    pub fn set_aside(&self) -> Result<Option<PathBuf>> {
        let mut parts = Vec::from(with_logs(&self.database));
        parts.push(self.database.with_file_name(THESAURUS));
        parts.retain(|part| part.exists());
        if parts.is_empty() {
            return Ok(None);
        }
        let mut names = (crate::now()..).map(|time| self.folder.join(name(time, "damaged")));
        let folder = names.find(|folder| !folder.exists()).unwrap_or_default();
        files::make_folder(&folder).map_err(Error::at(&folder))?;
        for part in parts {
            let kept = folder.join(part.file_name().unwrap_or_default());
            fs::rename(&part, kept).map_err(Error::at(&part))?;
        }
        files::sync_folder(&folder);
        Ok(Some(folder))
    }

    /// The `fresh` one and the latest routine one before it stay, and others while there is room.
    fn thin_out(&self, fresh: &Path) {
        let mut all = self.list();
        all.retain(|backup| backup.occasion != Occasion::Restore);
        let routine = all.iter().find(|old| old.occasion == Occasion::Routine && old.file != fresh);
        let routine = routine.map(|backup| backup.file.clone());
        all.sort_by_key(|backup| (backup.file != fresh, Some(&backup.file) != routine.as_ref()));
        let (room, mut used) = (ROOM.max(self.extent().0 / 2), 0);
        for (at, backup) in all.iter().enumerate() {
            let later = all[..at].iter().filter(|other| other.occasion == backup.occasion).count();
            used += backup.bytes;
            if later >= KEPT || at >= 2 && used > room {
                let _ = fs::remove_file(&backup.file);
            }
        }
    }
}

impl Store {
    /// Writes a backup to a new file, or under a dated name into a folder. It is whole and on disk
    /// before it gets its name.
    pub fn back_up(&self, to: &Path) -> Result<Backup> {
        let (time, occasion) = (crate::now(), Occasion::Routine);
        let dated = || to.join(name(time, "docrec") + ENDING);
        let file = if to.is_dir() { dated() } else { to.to_owned() };
        if to == "-" {
            return Err(Error::Invalid(
                "a backup cannot go to standard output: name a file".into(),
            ));
        } else if file.exists() {
            let taken = file.display();
            return Err(Error::Invalid(format!("{taken} exists already: name a new file")));
        }
        let folder = files::folder_of(&file);
        let draft = || NamedTempFile::with_prefix_in(DRAFT, folder).map_err(Error::at(folder));
        fs::metadata(folder).map_err(Error::at(folder))?;
        let (plain, packed) = (draft()?, draft()?);
        let thesaurus = fs::read(self.path.with_file_name(THESAURUS)).ok();
        let copied = self.copy_to(plain.path(), thesaurus.as_deref());
        copied.map_err(|error| error.in_copy(&file))?;
        let bytes = pack(plain.as_file(), packed, &file).map_err(Error::at(&file))?;
        files::sync_folder(folder);
        Ok(Backup { file, time, occasion, bytes })
    }
}

/// Returns the packed size.
fn pack(mut plain: &File, draft: NamedTempFile, file: &Path) -> io::Result<u64> {
    let mut packing = GzEncoder::new(draft, Compression::new(2));
    io::copy(&mut plain, &mut packing)?;
    let draft = packing.finish()?;
    draft.as_file().sync_all()?;
    Ok(draft.persist_noclobber(file)?.metadata()?.len())
}

/// Writes out the database of a backup, or copies a database that lies there as it is, with its log.
pub fn unpack(backup: &Path, database: &Path) -> Result<()> {
    let open = |path| File::open(path).map_err(Error::at(path));
    let copy = |from: &mut dyn Read, to: &Path| io::copy(from, &mut files::private().open(to)?);
    let is_database = |content: &mut dyn Read| {
        let mut head = [0; SQLITE.len()];
        content.read_exact(&mut head).is_ok() && head == *SQLITE
    };
    let refusal = |why: &str| Err(Error::not_a_backup(backup, why));
    let copied = if backup.is_dir() {
        return refusal("it is a folder, so name a file in it");
    } else if is_database(&mut open(backup)?) {
        let ([_, log, _], [_, copied_log, _]) = (with_logs(backup), with_logs(database));
        if log.exists() {
            copy(&mut open(&log)?, &copied_log).map_err(Error::at(&copied_log))?;
        }
        copy(&mut open(backup)?, database)
    } else if is_database(&mut GzDecoder::new(open(backup)?)) {
        copy(&mut GzDecoder::new(open(backup)?), database)
    } else {
        return refusal("it holds no database");
    };
    match copied {
        Err(error) if error.raw_os_error().is_none() => refusal("it is damaged or cut short"),
        copied => copied.map(drop).map_err(Error::at(database)),
    }
}

/// A database's file, its write-ahead log, and the index of that.
fn with_logs(database: &Path) -> [PathBuf; 3] {
    ["", "-wal", "-shm"].map(|ending| {
        let mut path = database.as_os_str().to_owned();
        path.push(ending);
        path.into()
    })
}

fn name(time: Time, word: &str) -> String {
    format!("{}Z-{word}", Timestamp::from_second(time).unwrap_or_default().strftime(STAMP))
}
