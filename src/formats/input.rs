//! From a path to lines of text: standard input, gzip and encodings.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Chain, Cursor, Read, Take};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::limits;
use crate::{Error, Result};

/// How many bytes decide the encoding.
pub const ENCODING_HEAD: usize = 8 << 20;
/// How much text decides the format.
const FORMAT_HEAD: usize = 256 << 10;

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> Result<impl Read + Send + use<>> {
    let input: Box<dyn Read + Send> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(Error::at(path))?)
    };
    Ok(input)
}

/// A stream whose start can be looked at before it is read.
pub struct Peeked<R> {
    stream: Chain<Cursor<Vec<u8>>, BufReader<R>>,
    whole: bool,
}

impl<R: Read> Peeked<R> {
    pub fn new(mut input: R, length: usize) -> io::Result<Self> {
        let mut head = Vec::new();
        let whole = input.by_ref().take(length as u64).read_to_end(&mut head)? < length;
        let rest = BufReader::with_capacity(64 << 10, input);
        Ok(Self { stream: Cursor::new(head).chain(rest), whole })
    }

    pub fn head(&self) -> &[u8] {
        self.stream.get_ref().0.get_ref()
    }

    /// The head, without a character that its end cuts in two.
    pub fn head_text(&self) -> &str {
        self.head().utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }

    /// Whether the head is all there is.
    pub fn is_whole(&self) -> bool {
        self.whole
    }
}

impl<R: Read> Read for Peeked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer)
    }
}

impl<R: Read> BufRead for Peeked<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.stream.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.stream.consume(count);
    }
}

/// The content of a stream that may be gzipped, and whether it was.
pub fn unpack<R: Read>(input: R) -> io::Result<(Peeked<Unpacked<R>>, bool)> {
    let input = Peeked::new(input, 2)?;
    let gzipped = input.head() == b"\x1f\x8b";
    let content = if gzipped {
        Unpacked::Gzip(Box::new(MultiGzDecoder::new(input.take(u64::MAX))), 0)
    } else {
        Unpacked::Plain(input)
    };
    Ok((Peeked::new(content, ENCODING_HEAD)?, gzipped))
}

/// A stream as it is, or a gzip stream with the count of the bytes that it has given.
pub enum Unpacked<R> {
    Plain(Peeked<R>),
    Gzip(Box<MultiGzDecoder<Take<Peeked<R>>>>, u64),
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (decoder, given) = match self {
            Self::Plain(input) => return input.read(buffer),
            Self::Gzip(decoder, given) => (decoder, given),
        };
        let count = decoder.read(buffer)?;
        *given += count as u64;
        let packed = u64::MAX - decoder.get_ref().limit();
        if *given > limits::LINE as u64 + packed * limits::EXPANSION {
            let times = limits::EXPANSION;
            let problem = format!("unpacks to over {times} times its size: unpack it first");
            return Err(io::Error::other(problem));
        }
        Ok(count)
    }
}

/// The stream as UTF-8 without a byte-order mark.
pub fn decode<R: Read>(bytes: Peeked<R>) -> io::Result<Peeked<impl Read + use<R>>> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and what comes before the first line that is not UTF-8 tells it little.
    let (valid, _) = bytes.head().split_at(encoding_rs::Encoding::utf8_valid_up_to(bytes.head()));
    let start = memchr::memrchr(b'\n', valid).unwrap_or(0).max(valid.len().saturating_sub(4096));
    let start = (start..valid.len()).find(|&at| valid[at] & 0xc0 != 0x80).unwrap_or(valid.len());
    let sample = &bytes.head()[start..];
    detector.feed(&sample[..sample.len().min(FORMAT_HEAD)], false);
    let encoding = detector.guess(None, Utf8Detection::Allow);
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(Some(encoding)).bom_override(true).strip_bom(true);
    Peeked::new(builder.build(bytes), FORMAT_HEAD)
}

/// The lines of a text, however they end.
pub struct Lines<R> {
    text: R,
    /// The number of the line last given, from 1.
    pub number: u64,
}

impl<R: BufRead> Lines<R> {
    pub fn new(text: R) -> Self {
        Self { text, number: 0 }
    }

    /// Puts the next line, without its ending, in `line`. False at the end of the text.
    pub fn read(&mut self, line: &mut String) -> io::Result<bool> {
        let mut bytes = std::mem::take(line).into_bytes();
        bytes.clear();
        let ending = loop {
            let buffer = self.text.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let ending = end.map(|end| buffer[end]);
            let part = &buffer[..end.unwrap_or(buffer.len())];
            if bytes.len() + part.len() > limits::LINE {
                return Err(limits::exceeded(&format!("line {}", self.number + 1), limits::LINE));
            }
            bytes.extend_from_slice(part);
            let used = part.len() + usize::from(end.is_some());
            self.text.consume(used);
            if end.is_some() || used == 0 {
                break ending;
            }
        };
        if ending == Some(b'\r') && self.text.fill_buf()?.first() == Some(&b'\n') {
            self.text.consume(1);
        }
        *line = String::from_utf8(bytes).map_err(io::Error::other)?;
        // Files that were joined end to end have byte-order marks inside.
        if line.starts_with('\u{feff}') {
            line.remove(0);
        }
        self.number += 1;
        Ok(ending.is_some() || !line.is_empty())
    }
}
