//! The library's one error type.

use std::path::{Path, PathBuf};

use crate::Record;

/// The result of a library call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Each message names the input and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be read or written.
    #[error("{}: {source}{}", path.display(), io_remedy(source))]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// A file as a whole cannot be understood.
    #[error("{file}: {problem}")]
    Unreadable {
        /// The file, as the user named it.
        file: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// A service or feed could not be reached, or its answer cannot be used.
    #[error("{service}: {problem}")]
    Service {
        /// The service, or the host of the feed.
        service: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// The named service was needed while docrec is offline.
    #[error("{0} was not asked, because docrec is offline")]
    Offline(String),
    /// A file or folder holds something other than papers.
    #[error("{file}: no bibliography found. docrec reads {}", crate::formats::READABLE)]
    NoBibliography {
        /// The file or folder, as the user named it.
        file: String,
    },
    /// A request that cannot be met as it stands. The text gives the cause and the remedy.
    #[error("{0}")]
    Invalid(String),
    /// The folder holds no library.
    #[error("there is no library in {} yet. Start one with `docrec import FILE`, or try `docrec demo`", .0.display())]
    NoLibrary(PathBuf),
    /// No document goes by that name.
    #[error("no document is called '{0}'. Find its id with `docrec search`, or import it first")]
    UnknownDocument(String),
    /// No document has that identifier, and the services did not supply one.
    #[error("no document is called '{name}', and {why}")]
    NotObtained {
        /// What the user gave.
        name: String,
        /// What the look-up came to.
        why: String,
    },
    /// Several documents go by that name.
    #[error("'{name}' matches {count} documents. Name one by its id:{}", listed(some))]
    AmbiguousDocument {
        /// What the user gave.
        name: String,
        /// How many documents match.
        count: usize,
        /// The first few.
        some: Vec<Record>,
    },
    /// The library was written by a later version.
    #[error("{} is in format {format}, and this docrec reads up to {known}. Upgrade docrec", path.display())]
    TooNew {
        /// The database.
        path: PathBuf,
        /// Its format.
        format: u32,
        /// The latest format that this version knows.
        known: u32,
    },
    /// The database failed.
    #[error("{}: {source}{}", path.display(), remedy(source))]
    Database {
        /// The database.
        path: PathBuf,
        /// What SQLite said.
        source: rusqlite::Error,
    },
    /// The database is not as docrec left it.
    #[error("{}: {problem}{DAMAGED}", path.display())]
    Damaged {
        /// The database.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// A call that cannot simply be repeated ran into a damaged derived file.
    #[error("a file that docrec derives was damaged, and is being made again. Try once more")]
    Mended,
    /// The search index failed.
    #[error(
        "the search index: {0}. See that docrec can write in its folder and that the disk has room. `docrec rebuild` makes the index again"
    )]
    Index(#[from] tantivy::TantivyError),
}

/// The library adds the path before the error leaves it.
impl From<rusqlite::Error> for Error {
    fn from(source: rusqlite::Error) -> Self {
        Self::Database { path: PathBuf::new(), source }
    }
}

impl From<rusqlite::types::FromSqlError> for Error {
    fn from(error: rusqlite::types::FromSqlError) -> Self {
        rusqlite::Error::from(error).into()
    }
}

fn listed(documents: &[Record]) -> String {
    documents.iter().map(|d| format!("\n  {}  {}", d.short_id(), d.short_title(70))).collect()
}

const FULL: &str = ". Free some space and try again; what was stored before is safe";
const FAILING: &str = ". See that the disk has room and is sound, and try again";
const READ_ONLY: &str = ". docrec must be able to write in that folder, on a disk that has room";
const DAMAGED: &str =
    ". The database is damaged and was left as it is. `docrec restore` lists the backups";

fn io_remedy(error: &std::io::Error) -> &'static str {
    use std::io::ErrorKind::*;
    match error.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => FULL,
        ReadOnlyFilesystem => READ_ONLY,
        PermissionDenied => ". See to its permissions, and those of its folder",
        _ => "",
    }
}

fn remedy(error: &rusqlite::Error) -> &'static str {
    use rusqlite::ErrorCode::*;
    match error.sqlite_error_code() {
        Some(DatabaseCorrupt | NotADatabase) => DAMAGED,
        _ if matches!(error, rusqlite::Error::FromSqlConversionFailure(..)) => DAMAGED,
        _ => hindrance(error).unwrap_or(". `docrec check` says what is wrong"),
    }
}

/// The remedy for a failure whose cause lies outside the database.
fn hindrance(error: &rusqlite::Error) -> Option<&'static str> {
    use rusqlite::ErrorCode::*;
    match error.sqlite_error_code()? {
        DiskFull => Some(FULL),
        SystemIoFailure | FileLockingProtocolFailed => Some(FAILING),
        ReadOnly | CannotOpen | PermissionDenied => Some(READ_ONLY),
        OutOfMemory => Some(". Free some memory and try again"),
        DatabaseBusy | DatabaseLocked => {
            Some(". Another program is holding it: close that and try again")
        }
        _ => None,
    }
}

impl Error {
    /// Names the database in its errors, unless they name one already.
    pub(crate) fn in_database(self, database: &Path) -> Self {
        match self {
            Self::Database { path, source } if path.as_os_str().is_empty() => {
                Self::Database { path: database.to_owned(), source }
            }
            other => other,
        }
    }

    /// Names the copy that was being written, unless the fault lies in its original.
    pub(crate) fn in_copy(self, copy: &Path) -> Self {
        if self.is_damage() { self } else { self.in_database(copy) }
    }

    /// Whether the cause lies in what the database holds.
    pub(crate) fn is_damage(&self) -> bool {
        match self {
            Self::Database { source, .. } => hindrance(source).is_none(),
            other => matches!(other, Self::Damaged { .. }),
        }
    }

    pub(crate) fn not_a_backup(file: &Path, why: &str) -> Self {
        let problem = format!("this is no sound backup of a library: {why}. Nothing was changed");
        Self::Unreadable { file: file.display().to_string(), problem }
    }

    /// Names the path in an I/O error.
    pub fn at(path: &Path) -> impl FnOnce(std::io::Error) -> Self + '_ {
        |source| Self::Io { path: path.to_owned(), source }
    }
}
