//! Follows a page's drawing operators to find where each character stands (ISO 32000-1, 9.4).

use std::rc::Rc;

use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object};
use nalgebra::Matrix3;
use rustc_hash::FxHashMap;

use super::STREAM_LIMIT;
use super::font::Font;
use super::lines::{Glyph, Line, Lines};

/// The work allowed for a page, in bytes of content. It ends forms that draw each other.
const BUDGET: usize = 2 * STREAM_LIMIT;
/// What opening a form or a font costs at least.
const OPENING_COST: usize = BUDGET / 1000;
const FORM_DEPTH: usize = 8;
const GLYPHS: usize = 50_000;

/// The lines of the first page, in the order in which they are drawn.
pub fn first_page(document: &Document) -> Option<Vec<Line>> {
    let page = document.page_iter().next()?;
    let content = document.get_page_content_with_limit(page, STREAM_LIMIT).ok()?;
    let (own, inherited) = document.get_page_resources(page).ok()?;
    let resources = own.or_else(|| document.get_dictionary(*inherited.first()?).ok())?;
    let mut reader = Reader {
        document,
        fonts: FxHashMap::default(),
        lines: Lines::default(),
        spent: 0,
        glyphs: 0,
    };
    let state = State {
        transform: Matrix3::identity(),
        line: Matrix3::identity(),
        advance: 0.0,
        font: None,
        size: 0.0,
        stretch: 1.0,
        leading: 0.0,
        letter_spacing: 0.0,
        word_spacing: 0.0,
    };
    reader.draw(&content, resources, state, 0);
    Some(reader.lines.finish())
}

#[derive(Clone)]
struct State<'a> {
    transform: Matrix3<f64>,
    /// The start of the line of text, and how far along it the next character is.
    line: Matrix3<f64>,
    advance: f64,
    font: Option<Rc<Font<'a>>>,
    size: f64,
    stretch: f64,
    leading: f64,
    letter_spacing: f64,
    word_spacing: f64,
}

impl State<'_> {
    fn apply(&mut self, operator: &str, numbers: &[f64]) {
        match (operator, numbers) {
            ("cm", _) => self.transform *= matrix(numbers),
            ("BT" | "Tm", _) => (self.line, self.advance) = (matrix(numbers), 0.0),
            ("Td", &[x, y]) => self.new_line(x, y),
            ("TD", &[x, y]) => {
                self.leading = -y;
                self.new_line(x, y);
            }
            ("T*" | "'" | "\"", _) => self.new_line(0.0, -self.leading),
            ("Tf", &[size]) => self.size = size,
            ("TL", &[leading]) => self.leading = leading,
            ("Tc", &[spacing]) => self.letter_spacing = spacing,
            ("Tw", &[spacing]) => self.word_spacing = spacing,
            ("Tz", &[percent]) => self.stretch = percent / 100.0,
            _ => {}
        }
    }

    fn new_line(&mut self, x: f64, y: f64) {
        self.line *= matrix(&[1.0, 0.0, 0.0, 1.0, x, y]);
        self.advance = 0.0;
    }

    fn place(&mut self, font: &Font, code: &[u8]) -> Glyph {
        let to_page = self.transform * self.line;
        let width = font.width(code) * self.size * self.stretch;
        let glyph = Glyph {
            text: font.text(code),
            x: to_page.m11 * self.advance + to_page.m13,
            y: to_page.m21 * self.advance + to_page.m23,
            width: to_page.m11 * width,
            size: (self.size * to_page.m12.hypot(to_page.m22)).abs(),
            upright: to_page.m21.abs() < 0.1 * to_page.m11.abs(),
        };
        let word_spacing = if code == b" " { self.word_spacing } else { 0.0 };
        self.advance += width + (self.letter_spacing + word_spacing) * self.stretch;
        glyph
    }
}

fn matrix(numbers: &[f64]) -> Matrix3<f64> {
    match *numbers {
        [a, b, c, d, x, y] => Matrix3::new(a, c, x, b, d, y, 0.0, 0.0, 1.0),
        _ => Matrix3::identity(),
    }
}

fn numbers(objects: &[Object]) -> Vec<f64> {
    objects.iter().filter_map(|object| object.as_float_f64().ok()).collect()
}

struct Reader<'a> {
    document: &'a Document,
    fonts: FxHashMap<*const Dictionary, Rc<Font<'a>>>,
    lines: Lines,
    spent: usize,
    glyphs: usize,
}

impl<'a> Reader<'a> {
    fn draw(
        &mut self,
        content: &[u8],
        resources: &'a Dictionary,
        mut state: State<'a>,
        depth: usize,
    ) {
        self.spent += content.len();
        let mut saved = Vec::new();
        for Operation { operator, operands } in Content::decode_iter(content).map_while(Result::ok)
        {
            if self.spent > BUDGET || saved.len() > GLYPHS {
                return;
            }
            state.apply(&operator, &numbers(&operands));
            let named = |kind: &[u8]| {
                let name = operands.first()?.as_name().ok()?;
                let all = self.document.get_dict_in_dict(resources, kind).ok()?;
                all.get_deref(name, self.document).ok()
            };
            match operator.as_str() {
                "q" => saved.push(state.clone()),
                "Q" => state = saved.pop().unwrap_or(state),
                "Tf" => state.font = named(b"Font").and_then(|font| self.font(font)),
                "Tj" | "'" | "\"" => {
                    self.show(&operands[operands.len().saturating_sub(1)..], &mut state)
                }
                "TJ" => operands
                    .iter()
                    .flat_map(Object::as_array)
                    .for_each(|parts| self.show(parts, &mut state)),
                "Do" if depth < FORM_DEPTH => {
                    named(b"XObject")
                        .and_then(|form| self.draw_form(form, resources, state.clone(), depth));
                }
                _ => {}
            }
        }
    }

    fn draw_form(
        &mut self,
        form: &'a Object,
        outer: &'a Dictionary,
        mut state: State<'a>,
        depth: usize,
    ) -> Option<()> {
        let form = form.as_stream().ok()?;
        form.dict.get(b"Subtype").and_then(Object::as_name).ok().filter(|kind| kind == b"Form")?;
        let content = form.get_plain_content_with_limit(STREAM_LIMIT);
        self.spent += if content.is_ok() { OPENING_COST } else { STREAM_LIMIT };
        if let Ok(placing) = form.dict.get(b"Matrix").and_then(Object::as_array) {
            state.transform *= matrix(&numbers(placing));
        }
        let resources = self.document.get_dict_in_dict(&form.dict, b"Resources").unwrap_or(outer);
        self.draw(&content.ok()?, resources, state, depth + 1);
        Some(())
    }

    fn font(&mut self, font: &'a Object) -> Option<Rc<Font<'a>>> {
        let font = font.as_dict().ok()?;
        let loaded = self.fonts.entry(font).or_insert_with(|| {
            let map = font.get_deref(b"ToUnicode", self.document).and_then(Object::as_stream);
            let map = map.map(|map| map.get_plain_content_with_limit(STREAM_LIMIT));
            let size = map.map_or(0, |map| map.map_or(STREAM_LIMIT, |bytes| bytes.len()));
            self.spent += size.max(OPENING_COST);
            Rc::new(Font::new(self.document, font))
        });
        Some(loaded.clone())
    }

    /// Shows strings, with numbers between them that move back by thousandths of the size.
    fn show(&mut self, parts: &[Object], state: &mut State) {
        let Some(font) = state.font.clone() else { return };
        for part in parts {
            state.advance -=
                part.as_float_f64().unwrap_or(0.0) / 1000.0 * state.size * state.stretch;
            let codes = part.as_str().unwrap_or_default().chunks(font.code_length);
            for code in codes.take(GLYPHS - self.glyphs) {
                self.glyphs += 1;
                self.lines.push(state.place(&font, code));
            }
        }
    }
}
