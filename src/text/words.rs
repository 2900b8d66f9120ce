//! Where words begin and end.

use std::ops::Range;

use crate::math::{each_mark, marked};

/// Replaces `spans` by the place of each run of letters and digits. Chinese and Japanese have no
/// spaces, so they come as overlapping pairs of characters. `edges` is work space.
pub fn split(text: &str, edges: &mut Vec<usize>, spans: &mut Vec<Range<usize>>) {
    let wordy = |byte: u8| {
        (byte >= 0x80) | (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 26)
    };
    let mut inside = 0;
    edges.clear();
    for (start, block) in (0..).step_by(64).zip(text.as_bytes().chunks(64)) {
        let marks = marked(block, wordy);
        each_mark(marks ^ (marks << 1 | inside), |at| edges.push(start + at as usize));
        inside = marks >> 63;
    }
    edges.push(text.len());
    let runs = edges.as_chunks().0.iter().map(|&[start, end]| start..end);
    spans.clear();
    if text.is_ascii() {
        return spans.extend(runs);
    }
    for Range { mut start, end } in runs {
        while start < end {
            let rest = &text[start..end];
            start += match word_length(rest) {
                0 => pairs(rest, |pair| spans.push(start + pair.start..start + pair.end)),
                length => {
                    spans.push(start..start + length);
                    length
                }
            };
        }
    }
}

fn word_length(text: &str) -> usize {
    let continues = |c: char| {
        c.is_alphanumeric() && !is_unspaced(c) || unicode_normalization::char::is_combining_mark(c)
    };
    if text.is_ascii() { None } else { text.find(|c| !continues(c)) }.unwrap_or(text.len())
}

/// Visits the pairs of the unspaced run that `text` starts with. Returns how far to advance.
fn pairs(text: &str, mut visit: impl FnMut(Range<usize>)) -> usize {
    let run = text.char_indices().take_while(|&(_, c)| is_unspaced(c));
    let characters: Vec<_> = run.map(|(start, c)| start..start + c.len_utf8()).collect();
    match characters.as_slice() {
        [only] => visit(only.clone()),
        all => all.windows(2).for_each(|pair| visit(pair[0].start..pair[1].end)),
    }
    let first = text.chars().next().map_or(1, char::len_utf8);
    characters.last().map_or(first, |last| last.end)
}

/// Whether `c` is Han, hiragana or katakana.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30fa}' | '\u{30fc}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}
