//! What a service answered: checking that it is whole, and reading its papers.

use serde_json::Value;

use super::client::Client;
use super::walk::{Cursor, Page};
use crate::formats::element::Element;
use crate::formats::xml::{self, Flaw};
use crate::formats::{self, Rejection};
use crate::{Error, Record, Result};

const MOST_PAPERS: usize = 100_000;
const CUT_SHORT: &str = "the reply is cut short or broken: try again later";
const FOREIGN: &str = "the reply is not the data that was asked for: check the connection";

/// The body of a successful request.
pub(super) struct Reply<'a> {
    client: &'a Client,
    service: String,
    body: Vec<u8>,
}

/// The papers of one reply.
#[derive(Default)]
pub(super) struct Batch {
    pub records: Vec<Record>,
    pub rejections: Vec<Rejection>,
}

impl Batch {
    pub fn at(self, cursor: Cursor) -> Page {
        Page { records: self.records, rejections: self.rejections, cursor }
    }
}

impl<'a> Reply<'a> {
    pub fn new(client: &'a Client, service: &str, body: Vec<u8>) -> Self {
        Self { client, service: service.to_owned(), body }
    }

    /// The reply as a whole JSON document.
    pub fn json(&self) -> Result<Value> {
        let flaw = |error: serde_json::Error| if error.is_eof() { CUT_SHORT } else { FOREIGN };
        serde_json::from_slice(&self.body).map_err(|error| self.fault(flaw(error)))
    }

    /// The elements with the given names, if the reply is a whole XML document with this root.
    pub fn outline(&self, root: &str, names: &[&str]) -> Result<Element> {
        self.xml(&[root], names, FOREIGN)
    }

    /// As [`Self::outline`], with a choice of roots and what to say if it has none of them.
    pub fn xml(&self, roots: &[&str], names: &[&str], foreign: &str) -> Result<Element> {
        xml::outline(&self.body, roots, names).map_err(|flaw| match flaw {
            Flaw::Foreign => self.fault(foreign),
            Flaw::CutShort => self.fault(CUT_SHORT),
        })
    }

    /// The papers, read as a file of the same content would be.
    pub fn batch(&self) -> Result<Batch> {
        let mut batch = Batch::default();
        let read = formats::read(&self.service, &self.body[..], &mut |entry| {
            match entry {
                Ok(record) => batch.records.push(record),
                Err(rejection) => batch.rejections.push(rejection),
            }
            if batch.records.len() + batch.rejections.len() > MOST_PAPERS {
                let problem = format!("the reply holds over {MOST_PAPERS} papers");
                return Err(Error::Unreadable { file: self.service.clone(), problem });
            }
            Ok(())
        });
        read.map(|()| batch).map_err(|error| match error {
            Error::Unreadable { problem, .. } => self.fault(&problem),
            _ => self.fault(FOREIGN),
        })
    }

    /// The papers that could be read.
    pub fn records(&self) -> Result<Vec<Record>> {
        Ok(self.batch()?.records)
    }

    /// The length of a list, which the reply must give.
    pub fn count(&self, text: &str) -> Result<usize> {
        text.parse().map_err(|_| self.fault(FOREIGN))
    }

    pub fn fault(&self, problem: &str) -> Error {
        self.client.fault(&self.service, problem)
    }

    pub fn short_of(&self, count: usize, total: usize) -> Error {
        self.fault(&format!("sent {count} of {total} papers: try again later"))
    }

    pub fn too_many(&self, most: usize) -> Error {
        self.fault(&format!("over {most} papers of one day match: narrow the query"))
    }
}

/// What the body of a refusal says, in the JSON of most services or in arXiv's Atom.
pub(super) fn explanation(body: &[u8]) -> Option<String> {
    match serde_json::from_slice::<Value>(body) {
        Ok(json) => [&json["message"], &json["message"][0]["message"], &json["error"]]
            .iter()
            .find_map(|text| text.as_str().map(str::to_owned)),
        Err(_) => xml::outline(body, &["feed"], &["summary"]).ok()?.texts("summary").next(),
    }
}
