//! XML of any length, as a stream of record elements.
//!
//! No entity that a document declares is expanded, and nothing that it refers to is fetched.

use std::io::{self, BufRead, Read};

use quick_xml::events::{BytesStart, Event};

use super::element::{Element, Node, local};
use super::limits;

const DEEPEST: usize = limits::NESTING;
const LARGEST: u64 = limits::RECORD as u64;
/// HTML that feeds leave unclosed.
const UNCLOSED: [&str; 5] = ["br", "hr", "img", "p", "li"];

/// An element or the reason that it cannot be read, after the line on which it starts.
type Found = (u64, Result<Element, String>);

/// Yields the outermost elements that have one of the given names. A broken one costs only itself.
pub(super) struct Elements<'a, R> {
    reader: quick_xml::Reader<Guard<R>>,
    names: &'a [&'a str],
    /// The name of the document's element, while it is open.
    root: Option<String>,
    tree: Option<Tree>,
    buffer: Vec<u8>,
    done: bool,
}

/// An element in the making.
struct Tree {
    line: u64,
    start: u64,
    /// The element, then those that are open inside it.
    open: Vec<Element>,
}

impl<'a, R: BufRead> Elements<'a, R> {
    pub(super) fn new(input: R, names: &'a [&'a str]) -> Self {
        let mut reader = quick_xml::Reader::from_reader(Guard {
            input,
            ready: io::Cursor::default(),
            line: 1,
            taken: 0,
        });
        let config = reader.config_mut();
        config.allow_dangling_amp = true;
        config.allow_unmatched_ends = true;
        config.check_end_names = false;
        config.expand_empty_elements = true;
        Self { reader, names, root: None, tree: None, buffer: Vec::new(), done: false }
    }

    /// Whether the document's closing tag is still to come.
    pub(super) fn is_unfinished(&self) -> bool {
        self.root.is_some()
    }

    fn take_in(&mut self, event: Event) -> Option<Found> {
        let text = match event {
            Event::Start(tag) => return self.start(&tag),
            Event::End(tag) => return self.end(tag.name().0),
            Event::Eof if self.root.is_some() => return self.stop("the XML is cut short here"),
            Event::Eof => {
                self.done = true;
                return None;
            }
            Event::Text(text) => text.into_inner(),
            Event::CData(text) => text.into_inner(),
            Event::GeneralRef(name) => unescaped(&format!("&{};", &*name)).into(),
            _ => return None,
        };
        let children = &mut self.tree.as_mut()?.open.last_mut()?.children;
        match children.last_mut() {
            Some(Node::Text(before)) => before.push_str(&text),
            _ => children.push(Node::Text(text.into_owned())),
        }
        None
    }

    fn start(&mut self, tag: &BytesStart) -> Option<Found> {
        let name = tag.name().0;
        self.root.get_or_insert_with(|| name.to_owned());
        let unfinished = match &mut self.tree {
            Some(tree) if tree.open.len() == DEEPEST => {
                return self.reject(format!("the record is nested over {DEEPEST} deep"));
            }
            Some(tree) if tree.open[0].name != name => {
                tree.open.push(element(tag));
                return None;
            }
            _ => self.reject(format!("<{name}> is never closed")),
        };
        if self.names.contains(&local(name)) {
            let (line, start) = (self.reader.get_ref().line, self.reader.buffer_position());
            self.tree = Some(Tree { line, start, open: vec![element(tag)] });
        }
        unfinished
    }

    fn end(&mut self, name: &str) -> Option<Found> {
        let depth =
            self.tree.as_ref().and_then(|tree| tree.open.iter().rposition(|e| e.name == name));
        let ends_document =
            depth.unwrap_or(0) == 0 && self.root.take_if(|root| root == name).is_some();
        if ends_document && depth.is_none() {
            return self.reject("the record is never closed".to_owned());
        }
        let (depth, tree) = (depth?, self.tree.as_mut()?);
        while tree.open.len() > depth {
            let closed = tree.open.pop()?;
            if closed.name != name && !UNCLOSED.contains(&closed.name()) {
                return self.reject(format!("<{}> is never closed", closed.name));
            }
            match tree.open.last_mut() {
                Some(parent) => parent.children.push(Node::Element(closed)),
                None => return Some((self.tree.take()?.line, Ok(closed))),
            }
        }
        None
    }

    fn reject(&mut self, reason: String) -> Option<Found> {
        Some((self.tree.take()?.line, Err(reason)))
    }

    fn stop(&mut self, reason: &str) -> Option<Found> {
        self.done = true;
        let line = self.tree.take().map_or(self.reader.get_ref().line, |tree| tree.line);
        Some((line, Err(reason.to_owned())))
    }
}

impl<R: BufRead> Iterator for Elements<'_, R> {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        let mut buffer = std::mem::take(&mut self.buffer);
        let mut found = None;
        while found.is_none() && !self.done {
            buffer.clear();
            self.reader.get_mut().taken = 0;
            let size =
                self.tree.as_ref().map_or(0, |tree| self.reader.buffer_position() - tree.start);
            found = match size > LARGEST {
                true => self.reject(too_large()),
                false => match self.reader.read_event_into(&mut buffer) {
                    Ok(event) => self.take_in(event),
                    Err(error) => {
                        self.stop(&format!("the XML is cut short or broken here: {error}"))
                    }
                },
            };
        }
        self.buffer = buffer;
        found
    }
}

fn element(tag: &BytesStart) -> Element {
    let mut attributes = tag.attributes();
    let attributes = attributes.with_checks(false).map_while(Result::ok);
    let attributes = attributes.map(|found| (found.key.0.to_owned(), unescaped(&found.value)));
    Element {
        name: tag.name().0.to_owned(),
        attributes: attributes.collect(),
        children: Vec::new(),
    }
}

fn unescaped(text: &str) -> String {
    html_escape::decode_html_entities(text).into_owned()
}

fn too_large() -> String {
    format!("the record is over {} MiB", LARGEST >> 20)
}

/// Counts lines, refuses a single tag or text that would fill the memory, and escapes the `<` of
/// `p < 0.05`, which would open a tag that swallows the records after it.
struct Guard<R> {
    input: R,
    ready: io::Cursor<Vec<u8>>,
    line: u64,
    /// Bytes consumed for the present event.
    taken: u64,
}

impl<R: BufRead> Guard<R> {
    fn refill(&mut self) -> io::Result<()> {
        let mut chunk = self.input.fill_buf()?.to_vec();
        self.input.consume(chunk.len());
        let length = chunk.len();
        chunk.extend(self.input.fill_buf()?.first());
        let opens_tag = |next: &u8| next.is_ascii_alphabetic() || b"_/!?".contains(next);
        let (mut ready, mut start) = (Vec::with_capacity(length), 0);
        for at in memchr::memchr_iter(b'<', &chunk[..length]) {
            if !chunk.get(at + 1).is_none_or(opens_tag) {
                ready.extend([&chunk[start..at], b"&lt;"].concat());
                start = at + 1;
            }
        }
        ready.extend(&chunk[start..length]);
        self.ready = io::Cursor::new(ready);
        Ok(())
    }
}

impl<R: BufRead> BufRead for Guard<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.taken > LARGEST {
            return Err(io::Error::other(too_large()));
        } else if self.ready.fill_buf()?.is_empty() {
            self.refill()?;
        }
        self.ready.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        let bytes = &self.ready.fill_buf().unwrap_or_default()[..amount];
        self.line += memchr::memchr_iter(b'\n', bytes).count() as u64;
        self.taken += amount as u64;
        self.ready.consume(amount);
    }
}

impl<R: BufRead> Read for Guard<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(into)?;
        self.consume(amount);
        Ok(amount)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(xml: &str) -> Vec<String> {
        let shown =
            |(line, found): Found| format!("{line} {}", found.map_or_else(|e| e, |e| e.text()));
        Elements::new(xml.as_bytes(), &["r"]).map(shown).collect()
    }

    #[test]
    fn a_broken_record_costs_only_itself() {
        let deep = "<a>".repeat(200);
        let xml =
            format!("<s><r>1</r>\n<r><t>2</r>\n<r>3\n<r>4</r>\n<r>{deep}</r>\n<r>6</r>\n<r>7\n<t");
        let found = found(&xml);
        let expected = ["1 1", "2 <t> is never closed", "3 <r> is never closed", "4 4"];
        assert_eq!(found[..4], expected);
        assert_eq!(found[4..6], ["5 the record is nested over 128 deep", "6 6"]);
        assert!(found[6].starts_with("7 the XML is cut short") && found.len() == 7);
    }

    #[test]
    fn a_bare_less_than_sign_is_text_wherever_the_buffer_ends() {
        let xml = "<s><r>p < 0.05 in Crohn's, n<<9</r><r>2</r></s>";
        for size in 1..xml.len() {
            let input = io::BufReader::with_capacity(size, xml.as_bytes());
            let texts = Elements::new(input, &["r"]).map(|(_, found)| found.unwrap().text());
            assert!(texts.eq(["p < 0.05 in Crohn's, n<<9", "2"]), "{size}");
        }
    }

    #[test]
    fn a_cut_between_records_is_reported() {
        assert_eq!(found("<s><r>1</r>\n"), ["1 1", "2 the XML is cut short here"]);
        assert_eq!(found("<s><r>1</s>"), ["1 the record is never closed"]);
    }

    #[test]
    fn a_huge_record_is_refused() {
        let xml = format!(
            "<s><r>{}</r><r>2</r></s>",
            format!("<t>{}</t>", "x".repeat(1 << 20)).repeat(17)
        );
        assert_eq!(found(&xml), ["1 the record is over 16 MiB", "1 2"]);
    }

    #[test]
    fn text_keeps_every_word_and_expands_no_declared_entity() {
        let xml = r#"<!DOCTYPE r [<!ENTITY big "expanded">]><r>R&D &eacute;&#233;&lt; &big;<br>
            <![CDATA[<i>]]>H<sub>2</sub>O <m:math> <m:mi>x</m:mi> <m:mn>2</m:mn>
            <m:annotation>x^2</m:annotation></m:math></r>"#;
        let words = found(xml).concat();
        assert!(
            words.split_whitespace().eq(["1", "R&D", "éé<", "&big;", "<i>H2O", "x2"]),
            "{words}"
        );
    }
}
