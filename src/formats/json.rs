//! JSON in any layout: one object, an array, an object a line, or a reply that wraps its records.

use std::io::{self, BufRead};

use serde_json::Value;

use super::input::{Lines, Peeked};
use super::{JSON_SHAPES, Output, TextFormat, limits};
use crate::Result;

pub const FORMAT: TextFormat = TextFormat { recognises, read };

/// How many objects may fail, with none read, before the file is taken for something else.
const PATIENCE: usize = 1000;

fn recognises(head: &str) -> bool {
    let mut marks = head.chars().filter(|c| !c.is_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | ']'))
    ) || head.lines().take(5).any(|line| line.starts_with("{\"") && line.trim_end().ends_with('}'))
}

fn read(text: &mut (dyn BufRead + Send), out: &mut Output) -> Result<()> {
    let text = Peeked::new(text, 256 << 10).map_err(|error| out.unreadable(error))?;
    let by_line = has_an_object_a_line(text.head_text().trim_start());
    let mut objects = Objects { out, held: Some(Vec::new()), broken: false };
    if by_line {
        let (mut lines, mut line) = (Lines::new(text), String::new());
        while lines.read(&mut line).map_err(|error| objects.out.unreadable(error))? {
            if !line.trim().is_empty() {
                objects.parse(lines.number, line.trim().trim_end_matches(','))?;
            }
        }
    } else {
        let mut splitter = Splitter { text, line: 1 };
        while let Some((line, object)) = splitter.next().map_err(|e| objects.out.unreadable(e))? {
            objects.parse(line, &object)?;
        }
    }
    objects.finish()
}

fn has_an_object_a_line(head: &str) -> bool {
    let whole = |line: &str| line.starts_with('{') && line.trim_end().ends_with('}');
    let mut first = head.split(['\n', '\r']).filter(|line| !line.is_empty()).take(5);
    !head.starts_with('[') && head.contains(['\n', '\r']) && first.any(whole)
}

/// Whether a text may hold too many values, each of which takes far more memory than text.
fn is_crowded(text: &str) -> bool {
    text.len() > limits::CONTAINERS
        && (memchr::memchr2_iter(b'{', b'[', text.as_bytes()).count() > limits::CONTAINERS
            || memchr::memchr_iter(b',', text.as_bytes()).count() > 10 * limits::CONTAINERS)
}

/// Reads objects of any shape.
struct Objects<'a, 'b> {
    out: &'a mut Output<'b>,
    /// Problems that wait until the file has shown itself to be a bibliography.
    held: Option<Vec<(u64, String)>>,
    /// Whether an object with a title was not valid JSON.
    broken: bool,
}

impl Objects<'_, '_> {
    fn parse(&mut self, line: u64, text: &str) -> Result<()> {
        if is_crowded(text) {
            self.broken = true;
            let most = limits::CONTAINERS;
            let problem = format!("over {most} lists and objects, or {} values", 10 * most);
            return self.reject(line, format!("the object has {problem}: write a record a line"));
        }
        match serde_json::from_str(text) {
            Ok(value) => self.value(line, value),
            Err(error) => {
                self.broken |= text.contains("\"title\"");
                let message = error.to_string();
                let cause = message.split(" at line ").next().unwrap_or_default();
                let line = line + error.line().saturating_sub(1) as u64;
                self.reject(line, format!("not valid JSON: {cause}"))
            }
        }
    }

    fn value(&mut self, line: u64, mut value: Value) -> Result<()> {
        if let Some(content) = open_envelope(&mut value) {
            self.release()?;
            return match content {
                Value::Array(values) => values.into_iter().try_for_each(|v| self.value(line, v)),
                value => self.value(line, value),
            };
        }
        let Some(shape) = JSON_SHAPES.iter().find(|shape| (shape.recognises)(&value)) else {
            return self.reject(line, "the record has no id and no title: give it one".into());
        };
        self.release()?;
        match (shape.record)(value) {
            Ok(record) => self.out.record(Some(line), record),
            Err(problem) => self.out.reject(Some(line), "", problem),
        }
    }

    fn reject(&mut self, line: u64, problem: String) -> Result<()> {
        match &mut self.held {
            None => return self.out.reject(Some(line), "", problem),
            Some(held) if held.len() < PATIENCE => held.push((line, problem)),
            Some(_) => return Err(self.out.no_bibliography()),
        }
        Ok(())
    }

    fn release(&mut self) -> Result<()> {
        let mut held = self.held.take().into_iter().flatten();
        held.try_for_each(|(line, problem)| self.out.reject(Some(line), "", problem))
    }

    fn finish(mut self) -> Result<()> {
        if !self.broken && self.held.as_ref().is_some_and(|held| !held.is_empty()) {
            return Err(self.out.no_bibliography());
        }
        self.release()
    }
}

/// Takes out the records that a reply wraps. An object with a title is a record itself.
fn open_envelope(value: &mut Value) -> Option<Value> {
    if value.get("title").is_some() {
        return None;
    }
    let pointer = JSON_SHAPES.iter().find_map(|shape| {
        shape.envelopes.iter().find(|pointer| match value.pointer(pointer) {
            Some(Value::Array(values)) => values.is_empty() || values.iter().any(shape.recognises),
            Some(object) => (shape.recognises)(object),
            None => false,
        })
    })?;
    value.pointer_mut(pointer).map(Value::take)
}

/// Cuts a text into its outermost objects, so that an array streams and a bad object stays alone.
struct Splitter<R> {
    text: R,
    line: u64,
}

impl<R: BufRead> Splitter<R> {
    /// The next object, and the line on which it starts.
    fn next(&mut self) -> io::Result<Option<(u64, String)>> {
        let (mut object, mut start) = (Vec::new(), self.line);
        let (mut depth, mut quoted, mut escaped) = (0_usize, false, false);
        while depth > 0 || object.is_empty() {
            let buffer = self.text.fill_buf()?;
            if buffer.is_empty() {
                break;
            }
            let mut used = 0;
            for &byte in buffer {
                used += 1;
                match byte {
                    // No string spans lines, so a lost quote ends with its line.
                    b'\n' => (self.line, quoted) = (self.line + 1, false),
                    b'{' if depth == 0 => (start, depth) = (self.line, 1),
                    _ if depth == 0 || escaped => escaped = false,
                    b'\\' => escaped = true,
                    b'"' => quoted = !quoted,
                    b'{' if !quoted => depth += 1,
                    b'}' if !quoted => depth -= 1,
                    _ => {}
                }
                if depth > 0 || !object.is_empty() {
                    object.push(byte);
                    if depth == 0 || object.len() > limits::LINE {
                        break;
                    }
                }
            }
            self.text.consume(used);
            if object.len() > limits::LINE {
                return Err(limits::exceeded(&format!("the object on line {start}"), limits::LINE));
            }
        }
        let object = String::from_utf8(object).map_err(io::Error::other)?;
        Ok((!object.is_empty()).then_some((start, object)))
    }
}
