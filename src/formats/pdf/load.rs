//! Loading a PDF within bounds. A byte of the file can unpack to hundreds of objects.

use std::cell::Cell;
use std::path::Path;

use itertools::Itertools;
use lopdf::{DecompressError, Document, Error, LoadOptions, Object, ObjectId};
use lopdf::{ObjectStream, Stream, dictionary};

use super::damaged;
use crate::formats::limits;

/// Bytes that one stream of objects may unpack to.
const PACKED: usize = 8 << 20;
/// Numbers, names and the like in the whole file. Each takes over a hundred bytes of memory.
const VALUES: usize = 5_000_000;

thread_local! {
    /// The values loaded so far. lopdf's filter is a plain function, which can hold no count.
    static LOADED: Cell<usize> = const { Cell::new(0) };
}

/// The document, or what is wrong with it.
pub fn document(path: &Path) -> Result<Document, String> {
    if path.metadata().is_ok_and(|file| file.len() > limits::UNPACKED as u64) {
        return Err(limits::exceeded("the PDF", limits::UNPACKED).to_string());
    }
    let document = load(path, false)?;
    if document.is_encrypted() {
        return Err("the PDF needs a password: save a copy without one".into());
    }
    // A file that has lost or gained bytes has its pages, but not where its table says.
    let has_pages = document.page_iter().next().is_some();
    Ok(if has_pages { document } else { load(path, true).unwrap_or(document) })
}

fn load(path: &Path, force_reconstruct: bool) -> Result<Document, String> {
    let options = LoadOptions::with_max_decompressed_size(PACKED);
    let options = LoadOptions { filter: Some(admit), force_reconstruct, ..options };
    LOADED.set(0);
    let document = Document::load_with_options(path, options);
    if LOADED.get() > VALUES {
        return Err(format!("the PDF holds over {VALUES} values: import its citation instead"));
    }
    document.map_err(|error| match error {
        Error::Decompress(DecompressError::MemoryLimitExceeded { .. }) => {
            limits::exceeded("a stream of the PDF's objects", PACKED).to_string()
        }
        error => damaged(error),
    })
}

/// lopdf keeps a stream itself, and of any other object what is returned.
fn admit(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    let shared = object.as_stream().ok().and_then(shared_bytes).unwrap_or(0);
    LOADED.set(LOADED.get().saturating_add(values(object) + shared));
    let copy = || if object.as_stream().is_ok() { Object::Null } else { object.clone() };
    (LOADED.get() <= VALUES).then(|| (id, copy()))
}

/// lopdf parses all members of a stream of objects before any is admitted, and a member that does
/// not end where the next begins can be as large as the stream. Returns how much such members hold.
fn shared_bytes(stream: &Stream) -> Option<usize> {
    let first = stream.dict.get(b"First").and_then(Object::as_i64).ok()?;
    let content = stream.get_plain_content_with_limit(PACKED).ok()?;
    let (index, members) = content.split_at_checked(first.try_into().ok()?)?;
    let numbers = str::from_utf8(index).ok()?.split_whitespace();
    let starts = numbers.skip(1).step_by(2).flat_map(str::parse::<usize>).sorted();
    let is_whole = |bytes: &[u8]| {
        let alone = Stream::new(dictionary! {"N" => 1, "First" => 4}, [b"1 0 ", bytes].concat());
        ObjectStream::new(&alone).is_ok_and(|parsed| !parsed.objects.is_empty())
    };
    let open = starts.filter(|&start| start < members.len()).tuple_windows();
    let open = open.filter(|&(start, next)| !is_whole(&members[start..next]));
    Some(open.map(|(start, _)| members.len() - start).sum())
}

fn values(object: &Object) -> usize {
    1 + match object {
        Object::Array(items) => items.iter().map(values).sum(),
        Object::Dictionary(entries) => entries.iter().map(|(_, value)| values(value)).sum(),
        _ => 0,
    }
}
