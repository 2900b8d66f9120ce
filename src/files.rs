//! A library's files are private to their owner, and the derived ones are sealed.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tempfile::NamedTempFile;

/// How the names start of files that have made way. It is as those of drafts, which are swept away.
const RETIRED: &str = ".tmp-retired-";

/// Options that open a file for writing, and make it private if it is new.
pub fn private() -> OpenOptions {
    let mut options = File::options();
    options.write(true).create(true).truncate(false);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Makes a private folder, with the parents that it lacks.
pub fn make_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Takes away whatever others may do with a file or a folder.
#[cfg(unix)]
pub fn restrict(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = fs::metadata(path)?.permissions().mode();
    fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700))
}

/// Elsewhere a file has the rights of the folder that it is in.
#[cfg(not(unix))]
pub fn restrict(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Deletes whatever is at `path`, if anything is.
pub fn remove(path: &Path) -> io::Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    removed.or_else(|error| if path.exists() { Err(error) } else { Ok(()) })
}

/// Deletes a derived file, or a folder of them, that this process or another may have mapped.
pub fn discard(path: &Path) -> io::Result<()> {
    make_way(path);
    remove(path)
}

/// Lets a derived file, or a folder of them, be deleted or replaced.
///
/// Windows allows neither while a file is mapped, and moves no folder that holds one. It does move
/// the file, which then waits beside `path` until a later call or a sweep can delete it.
pub fn make_way(path: &Path) {
    if cfg!(windows) {
        let folder = folder_of(path);
        for file in if path.is_dir() { entries(path).collect() } else { vec![path.to_owned()] } {
            let _ = fs::rename(file, folder.join(format!("{RETIRED}{:x}", fastrand::u64(..))));
        }
        remove_all(folder, RETIRED);
    }
}

/// Deletes what it can of the things in `folder` whose names begin with `prefix`.
pub fn remove_all(folder: &Path, prefix: &str) {
    let is_meant = |path: &PathBuf| {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix))
    };
    entries(folder).filter(is_meant).for_each(|path| drop(remove(&path)));
}

/// What a folder holds, or nothing if it cannot be read.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The folder that `path` is in.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref())
}

/// Replaces a file's content: after a crash it is all old or all new.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(folder_of(path))?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}

/// Has the names in a folder outlast a power cut, where the system can.
pub fn sync_folder(path: &Path) {
    let _ = File::open(path).and_then(|folder| folder.sync_all());
}

/// The modification time of a sealed file.
///
/// A checksum of 100 MB is too slow for every command. So a file that is known to be sound is given
/// this time, which any write or plain copy changes, and only a file with another time is verified.
fn sealed_at() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
}

/// Notes that a file is sound. One that cannot be sealed is merely verified again.
pub fn seal(path: &Path) {
    let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(sealed_at()));
}

/// Whether no program has written to the file since it was sealed.
pub fn is_sealed(file: &Metadata) -> bool {
    file.modified().is_ok_and(|time| time == sealed_at())
}

/// What tells a file from one that later takes its name.
#[cfg(unix)]
pub fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

/// Elsewhere a database cannot be moved or deleted while it is open.
#[cfg(not(unix))]
pub fn identity(_: &Path) -> Option<(u64, u64)> {
    None
}
