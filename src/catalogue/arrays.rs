//! Arrays of plain numbers that are built in memory or mapped from a file, and read the same way.
//!
//! A file is its arrays one after another, each led by its length in bytes and padded to 8 bytes.
//! Last comes a checksum of all that.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use bytemuck::Pod;
use memmap2::Mmap;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::files;

/// A file of up to this many bytes is verified whenever it is opened, sealed or not.
const SMALL: usize = 256 << 10;

/// Linux caches a file in pieces as large as the writes, and maps a whole piece for one byte read.
const PIECE: usize = 64 << 10;

/// A read-only array.
pub enum Array<T> {
    Built(Vec<T>),
    Mapped(Arc<Mmap>, Range<usize>),
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Built(items) => items,
            Self::Mapped(map, range) => bytemuck::cast_slice(&map[range.clone()]),
        }
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Self::Built(items)
    }
}

impl<T: Pod> Array<T> {
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
}

/// Writes `arrays` to a new file and syncs it. Readers of an older file of that name keep theirs.
pub fn write(path: &Path, arrays: &[&[u8]]) -> io::Result<()> {
    let folder = files::folder_of(path);
    files::make_folder(folder)?;
    let (mut out, mut sum) =
        (BufWriter::new(tempfile::NamedTempFile::new_in(folder)?), Xxh3Default::new());
    for bytes in arrays {
        let padding = &[0; 8][..bytes.len().next_multiple_of(8) - bytes.len()];
        for part in [&(bytes.len() as u64).to_le_bytes(), *bytes, padding] {
            sum.update(part);
            part.chunks(PIECE).try_for_each(|piece| out.write_all(piece))?;
        }
    }
    out.write_all(&sum.digest().to_le_bytes())?;
    let file = out.into_inner()?;
    file.as_file().sync_data()?;
    files::seal(file.path());
    files::make_way(path);
    Ok(file.persist(path).map(drop)?)
}

/// Hands out the arrays of a file in the order in which they were written.
pub struct Arrays {
    map: Arc<Mmap>,
    at: usize,
}

impl Arrays {
    /// The arrays of a file, unless it is missing or seen to be damaged. A large one is taken on
    /// trust while it is sealed.
    pub fn open(path: &Path) -> Option<Self> {
        let (arrays, sealed) = Self::map(path)?;
        if sealed && arrays.map.len() > SMALL {
            return Some(arrays);
        }
        arrays.is_sound().then_some(arrays).inspect(|_| {
            if !sealed {
                files::seal(path);
            }
        })
    }

    /// The arrays of a file whose checksum holds.
    pub fn verified(path: &Path) -> Option<Self> {
        Self::map(path).map(|(arrays, _)| arrays).filter(Self::is_sound)
    }

    /// With whether the file is sealed.
    fn map(path: &Path) -> Option<(Self, bool)> {
        let file = File::open(path).ok()?;
        // SAFETY: these files are replaced whole and never changed in place.
        let map = unsafe { Mmap::map(&file) }.ok()?;
        Some((Self { map: Arc::new(map), at: 0 }, files::is_sealed(&file.metadata().ok()?)))
    }

    fn is_sound(&self) -> bool {
        self.map.split_last_chunk().is_some_and(|(all, sum)| xxh3_64(all).to_le_bytes() == *sum)
    }

    /// The next array, or none if the file is cut short or is not such a file.
    pub fn take<T: Pod>(&mut self) -> Option<Array<T>> {
        let length = u64::from_le_bytes(*self.map.get(self.at..)?.first_chunk()?);
        let range = self.at + 8..(self.at + 8).checked_add(length.try_into().ok()?)?;
        bytemuck::try_cast_slice::<u8, T>(self.map.get(range.clone())?).ok()?;
        self.at = range.end.next_multiple_of(8);
        Some(Array::Mapped(self.map.clone(), range))
    }

    /// Whether every array has been taken.
    pub fn is_spent(&self) -> bool {
        self.at + size_of::<u64>() == self.map.len()
    }
}
