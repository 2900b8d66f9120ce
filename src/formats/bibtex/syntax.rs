//! The syntax of a `.bib` file, read as forgivingly as is safe.

use rustc_hash::FxHashMap;

use crate::formats::tags::Tags;
use crate::formats::{kinds, limits};

const UNCLOSED: &str = "a brace or quotation mark is not closed";

/// Abbreviations from `@string`.
#[derive(Default)]
pub struct Macros {
    /// By their names in lower case.
    texts: FxHashMap<String, String>,
    /// The bytes that they have been expanded to so far.
    given: usize,
}

impl Macros {
    pub fn define(&mut self, name: &str, text: &str) {
        self.texts.insert(name.to_lowercase(), text.to_owned());
    }

    fn expand<'a>(&'a mut self, word: &'a str) -> Result<&'a str, &'static str> {
        let Some(text) = self.texts.get(&word.to_lowercase()) else { return Ok(word) };
        self.given = self.given.saturating_add(text.len());
        let too_much = "the file's @strings expand to over 128 MiB: split the file";
        if self.given > 128 << 20 { Err(too_much) } else { Ok(text) }
    }
}

/// The type, the closing mark and the body of the entry that `text` starts with.
pub fn entry_start(text: &str) -> Option<(&str, char, &str)> {
    let text = text.strip_prefix('@')?.trim_start();
    let (kind, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    let rest = rest.trim_start();
    // Prose, too, can hold "@name (", so round brackets need a known type.
    let known =
        || kind.eq_ignore_ascii_case("string") || kinds::named(|k| k.bibtex, kind).is_some();
    match rest.as_bytes().first()? {
        b'{' if !kind.is_empty() => Some((kind, '}', &rest[1..])),
        b'(' if known() => Some((kind, ')', &rest[1..])),
        _ => None,
    }
}

/// Reads the body of one entry.
pub struct Parser<'a> {
    /// What is still unread.
    pub rest: &'a str,
    /// The mark that ends the entry.
    pub close: char,
}

impl<'a> Parser<'a> {
    /// The citation key, which may be missing.
    pub fn key(&mut self) -> &'a str {
        let body = self.rest.trim_start();
        let end = body.find([',', '=', '\n', self.close]).unwrap_or(body.len());
        if body[end..].starts_with('=') {
            return "";
        }
        self.rest = &body[end..];
        body[..end].trim()
    }

    /// Reads fields into `tags` up to the end of the entry.
    pub fn fields(&mut self, tags: &mut Tags, macros: &mut Macros) -> Result<(), &'static str> {
        loop {
            self.skip(&[',']);
            if let Some(after) = self.rest.strip_prefix(self.close) {
                self.rest = after;
                // One brace too many does not end an entry whose fields go on.
                if !starts_field(after) {
                    return Ok(());
                }
                continue;
            }
            let name = self.until(&['=', ',', self.close])?;
            if let Some(after) = self.rest.strip_prefix('=') {
                self.rest = after;
                // Whatever strayed onto the lines before a name is not part of it.
                tags.push(name.rsplit('\n').next().unwrap_or(name).trim(), "");
                self.value(tags, macros)?;
            }
        }
    }

    /// Skips the body of a comment or preamble.
    pub fn skip_body(&mut self) {
        self.rest = self.delimited(b'}').map_or("", |_| self.rest);
    }

    fn value(&mut self, tags: &mut Tags, macros: &mut Macros) -> Result<(), &'static str> {
        loop {
            self.skip(&[]);
            if let Some(opening) = self.rest.bytes().next().filter(|byte| b"{\"".contains(byte)) {
                self.rest = &self.rest[1..];
                tags.append(self.delimited(if opening == b'{' { b'}' } else { b'"' })?);
            } else {
                let word = self.until(&[',', '#', '\n', '%', self.close])?;
                tags.append(macros.expand(word)?);
            }
            self.skip(&[]);
            let Some(after) = self.rest.strip_prefix('#') else { return Ok(()) };
            self.rest = after;
        }
    }

    /// The text up to an `end` that no braces enclose.
    fn delimited(&mut self, end: u8) -> Result<&'a str, &'static str> {
        let (text, mut depth) = (self.rest, 0_usize);
        for at in memchr::memchr3_iter(b'{', b'}', end, text.as_bytes()) {
            match text.as_bytes()[at] {
                b'"' if depth > 0 || text[..at].ends_with('\\') => {}
                b'{' if depth == limits::NESTING => return Err("braces are nested too deeply"),
                b'{' => depth += 1,
                b'}' if depth > 0 => depth -= 1,
                b'}' if is_escaped(&text[..at]) && !may_follow_value(&text[at + 1..]) => {}
                byte if byte == end => {
                    self.rest = &text[at + 1..];
                    return Ok(&text[..at]);
                }
                _ => break,
            }
        }
        Err(UNCLOSED)
    }

    fn until(&mut self, ends: &[char]) -> Result<&'a str, &'static str> {
        let text;
        (text, self.rest) = self.rest.split_at(self.rest.find(ends).ok_or(UNCLOSED)?);
        Ok(text.trim())
    }

    /// Skips white space, comments and `marks`.
    fn skip(&mut self, marks: &[char]) {
        loop {
            self.rest =
                self.rest.trim_start_matches(|c: char| c.is_whitespace() || marks.contains(&c));
            let Some(comment) = self.rest.strip_prefix('%') else { return };
            self.rest = comment.split_once('\n').map_or("", |(_, after)| after);
        }
    }
}

/// Whether `text` starts with a comma, a name and `=`.
fn starts_field(text: &str) -> bool {
    let more = text.strip_prefix(',').unwrap_or_default().trim_start();
    more.matches(['=', '@', '\n', '%', '}', ')']).next() == Some("=")
}

fn is_escaped(before: &str) -> bool {
    before.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

/// A `\}` that nothing opened is text, unless it plainly ends a value, as in `{C:\papers\},`.
fn may_follow_value(text: &str) -> bool {
    let ends_line = |text: &str| text.trim_start_matches([' ', ',']).starts_with('\n');
    let is_blank = |text: &str| text.trim_start().is_empty();
    ends_line(text) || starts_field(text) || text.strip_prefix('}').is_some_and(is_blank)
}

/// Splits `text` wherever `gap` finds a separator outside braces, and gives its length.
pub fn split(text: &str, gap: impl Fn(&[u8]) -> Option<usize>) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ if depth > 0 || at < start => {}
            _ => {
                if let Some(length) = gap(&text.as_bytes()[at..]) {
                    parts.push(text[start..at].trim());
                    start = at + length;
                }
            }
        }
    }
    parts.push(text[start..].trim());
    parts
}
