//! Turns a raw record into plain Unicode text. Cleaning a clean record changes nothing.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{date, limits};
use crate::{Record, identity};

/// Tags that stand within a word. Names that are in neither list are text, as in `<think>`.
const INLINE_TAGS: &str = "a b big bold code em emph ext-link font i inf italic math mfrac mi mn mo \
    monospace mrow msqrt mstyle msub msubsup msup mtext named-content roman sc scp semantics small \
    span strong styled-content sub subscript sup superscript tt u underline uri xref";
/// Tags that part words.
const BLOCK_TAGS: &str = "abstract abstracttext blockquote br disp-formula div formula h1 h2 h3 h4 \
    h5 h6 hr img inline-formula li list list-item ol p para sec section table tbody td tex tex-math \
    th title tr ul";
/// Prefixes under which every name is a tag.
const NAMESPACES: [&str; 7] = ["jats", "mml", "html", "xhtml", "ns3", "ns4", "ce"];
/// How many layers of escaping are undone, as in `&amp;lt;i&amp;gt;`.
const LAYERS: usize = 8;
/// What databases write in place of nothing.
pub const PLACEHOLDERS: [&str; 3] =
    ["[No abstract available]", "[No author name available]", "[Anonymous]"];

/// Cleans every field, or says why the record cannot be kept.
pub fn record(r: &mut Record) -> Result<(), String> {
    lists_within_limits(r)?;
    for field in [&mut r.title, &mut r.summary, &mut r.venue] {
        prose(within_limit(field)?);
    }
    let numbers = [&mut r.date, &mut r.volume, &mut r.issue, &mut r.pages, &mut r.edition];
    let codes = [&mut r.doi, &mut r.arxiv, &mut r.pmid, &mut r.url, &mut r.key, &mut r.kind];
    for field in numbers.into_iter().chain(codes) {
        fold(within_limit(field)?);
    }
    r.id = name(within_limit(&mut r.id)?);
    within_limit(&mut r.file)?.retain(|c| !steers(c));
    r.file = r.file.trim().to_owned();
    list(&mut r.authors)?;
    set(&mut r.keywords)?;
    set(&mut r.categories)?;
    for (mut name, mut values) in std::mem::take(&mut r.attributes) {
        fold(within_limit(&mut name)?);
        set(&mut values)?;
        if !name.is_empty() && !values.is_empty() {
            r.attributes.insert(name, values);
        }
    }
    drop_placeholders(r);
    r.date = date::normal(&r.date);
    identity::tidy(r);
    if r.id.is_empty() && r.title.is_empty() {
        return Err("the record has no title: give it one".into());
    }
    Ok(())
}

/// R writes `NA` for a missing value. Kept, it would shut out the real one when records merge.
fn drop_placeholders(r: &mut Record) {
    let says_nothing = |text: &str| matches!(text, "NA" | "N/A") || PLACEHOLDERS.contains(&text);
    let fields = [&mut r.summary, &mut r.venue, &mut r.volume, &mut r.issue, &mut r.pages];
    fields.into_iter().filter(|field| says_nothing(field)).for_each(String::clear);
    r.authors.retain(|name| !says_nothing(name));
    r.keywords.retain(|keyword| !says_nothing(keyword));
}

/// An id or a reader's name, spelled one way wherever it comes from.
pub fn name(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) { text.to_owned() } else { plain(text) }
}

fn within_limit(field: &mut String) -> Result<&mut String, String> {
    if field.len() > limits::FIELD {
        return Err(limits::exceeded("a field", limits::FIELD).to_string());
    }
    Ok(field)
}

fn lists_within_limits(r: &Record) -> Result<(), String> {
    let lists = [&r.authors, &r.keywords, &r.categories].into_iter().chain(r.attributes.values());
    let items = lists.flatten().chain(r.attributes.keys());
    let (count, size) = items.fold((0, 0), |(count, size), item| (count + 1, size + item.len()));
    if count > limits::ITEMS {
        Err(format!("the record has over {} authors, keywords and the like", limits::ITEMS))
    } else if size > limits::RECORD {
        Err(limits::exceeded("the record", limits::RECORD).to_string())
    } else {
        Ok(())
    }
}

fn list(values: &mut Vec<String>) -> Result<(), String> {
    for value in values.iter_mut() {
        prose(within_limit(value)?);
    }
    values.retain(|value| !value.is_empty());
    Ok(())
}

fn set(values: &mut Vec<String>) -> Result<(), String> {
    list(values)?;
    if values.len() > 1 {
        let mut seen = FxHashSet::default();
        values.retain(|value| seen.insert(value.clone()));
    }
    Ok(())
}

/// Strips markup and entities, and folds what is left.
pub fn prose(text: &mut String) {
    fold(text);
    for _ in 0..LAYERS {
        if memchr::memchr2(b'<', b'&', text.as_bytes()).is_none() {
            return;
        }
        let stripped = strip_tags(&html_escape::decode_html_entities(text));
        if stripped == *text {
            return;
        }
        *text = stripped;
        fold(text);
    }
}

/// The text on one line, in NFC, with single spaces and no control characters.
pub fn plain(text: &str) -> String {
    let text = if text.contains('\u{1b}') { console::strip_ansi_codes(text) } else { text.into() };
    let mut folded = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        let start = folded.len();
        if word.bytes().all(|byte| byte.is_ascii_graphic()) {
            folded.push_str(word);
        } else {
            folded.extend(word.chars().filter(|&c| !is_invisible(c)).nfc());
        }
        if folded.len() > start {
            folded.push(' ');
        }
    }
    folded.pop();
    folded
}

fn fold(text: &mut String) {
    if !is_plain(text) {
        *text = plain(text);
    }
}

fn is_plain(text: &str) -> bool {
    // No early exit, so that the loop is vectorised.
    let pairs = text.bytes().zip(text.as_bytes().iter().skip(1));
    let doubled = pairs.fold(false, |found, (a, &b)| found | ((a == b' ') & (b == b' ')));
    let control = text.bytes().fold(false, |found, byte| found | byte.is_ascii_control());
    let ordinary = |c: char| c.is_ascii() || !(c.is_whitespace() || is_invisible(c));
    !(doubled || control || text.starts_with(' ') || text.ends_with(' '))
        && (text.is_ascii() || (text.chars().all(ordinary) && is_nfc(text)))
}

/// What steers a terminal, soft hyphens and zero-width spaces.
fn is_invisible(c: char) -> bool {
    steers(c) || matches!(c, '\u{ad}' | '\u{200b}' | '\u{feff}')
}

/// Controls, and overrides of the writing direction.
fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with a space for each character that would steer a terminal.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let printable = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if printable || !text.contains(steers) { text.into() } else { text.replace(steers, " ").into() }
}

fn strip_tags(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('<') {
        kept.push_str(before);
        let end = after.find(['<', '>']).filter(|&end| after[end..].starts_with('>'));
        let Some((end, gap)) = end.and_then(|end| Some((end, gap_for_tag(&after[..end])?))) else {
            kept.push('<');
            rest = after;
            continue;
        };
        let heading = kept.len() < 16 && kept.trim().eq_ignore_ascii_case("abstract");
        if heading && after.starts_with('/') && !gap.is_empty() {
            kept.clear();
        }
        kept.push_str(gap);
        rest = &after[end + 1..];
    }
    kept + rest
}

/// What replaces `<inside>`, if that is a tag. It is not in `a<b and c>d`.
fn gap_for_tag(inside: &str) -> Option<&'static str> {
    if inside.starts_with("!--") && inside.ends_with("--") {
        return Some("");
    }
    let inside = inside.strip_prefix('/').unwrap_or(inside).trim_end_matches(['/', ' ']);
    let (name, attributes) = inside.split_once(' ').unwrap_or((inside, ""));
    let is_name =
        |name: &str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-:".contains(&b));
    let assigns = attributes.split_once('=').is_some_and(|(name, _)| is_name(name));
    if !is_name(name) || !(attributes.is_empty() || assigns) {
        return None;
    }
    let (namespace, name) = name.split_once(':').unwrap_or(("", name));
    let among = |tags: &str| tags.split(' ').any(|tag| tag.eq_ignore_ascii_case(name));
    if among(BLOCK_TAGS) {
        Some(" ")
    } else {
        (among(INLINE_TAGS) || NAMESPACES.contains(&namespace)).then_some("")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(text: &str) -> String {
        let mut text = text.to_owned();
        prose(&mut text);
        text
    }

    #[test]
    fn markup_goes_and_every_word_stays() {
        for (raw, expected) in [
            ("CO<sub>2</sub> in <i>E. coli</i>", "CO2 in E. coli"),
            ("<jats:title>Abstract</jats:title><jats:p>One.</jats:p><p>Two.</p>", "One. Two."),
            ("&amp;lt;i&amp;gt;Q&amp;amp;A&amp;lt;/i&amp;gt; &#233;", "Q&A é"),
            ("<a href=\"x\">link</a><br/>next<!-- note -->", "link next"),
            (" a\u{a0}\n b\u{1b}[0m\u{202e} e\u{301} ", "a b é"),
        ] {
            assert_eq!(cleaned(raw), expected);
        }
    }

    #[test]
    fn comparisons_are_not_markup() {
        for text in ["p < 0.05 and q > 1", "$x<y$ or $y>z$", "a<b and c>d", "<think>", "R&D; AT&T"]
        {
            assert_eq!(cleaned(text), text);
        }
    }
}
