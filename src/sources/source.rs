//! What can be followed, as a user types it.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use url::Url;

use super::biorxiv::Server;
use super::subjects;
use crate::formats::harmless;

const LONGEST: usize = 4_000;
const FORMS: &str = "give an arXiv category such as cs.LG, arxiv:QUERY, pubmed:QUERY, \
    biorxiv:SUBJECT, medrxiv:SUBJECT, openalex:QUERY, or the http(s) address of a feed";

/// A stream of new papers. It prints as text that parses to the same source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source(pub(super) Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    ArxivCategory(String),
    ArxivQuery(String),
    Pubmed(String),
    Preprints(Server, &'static str),
    OpenAlex(String),
    Feed(Url),
}

/// What was offered as a source and is not one.
#[derive(Debug, thiserror::Error)]
#[error("cannot follow '{text}': {remedy}")]
pub struct NotASource {
    text: String,
    remedy: String,
}

impl Source {
    /// Whether the user chose the host that is contacted, rather than a known service.
    pub fn is_address(&self) -> bool {
        matches!(self.0, Kind::Feed(_))
    }
}

impl FromStr for Source {
    type Err = NotASource;

    fn from_str(text: &str) -> Result<Self, NotASource> {
        let text = harmless(text).split_whitespace().join(" ");
        let refusal = |remedy| NotASource { text: text.chars().take(80).collect(), remedy };
        parse(&text).map(Self).map_err(refusal)
    }
}

fn parse(text: &str) -> Result<Kind, String> {
    if text.len() > LONGEST {
        return Err(format!("it is longer than {LONGEST} bytes"));
    }
    let Some((service, rest)) = text.split_once(':') else {
        return subjects::arxiv(text).ok_or(FORMS)?.map(Kind::ArxivCategory);
    };
    let rest = rest.trim();
    let query = || match rest.contains(char::is_alphanumeric) {
        true => Ok(rest.to_owned()),
        false => Err("put a query after the colon".to_owned()),
    };
    let preprints = |server| Ok(Kind::Preprints(server, subjects::preprint(server, rest)?));
    match service.trim().to_lowercase().as_str() {
        "arxiv" => match subjects::arxiv(rest) {
            Some(category) => category.map(Kind::ArxivCategory),
            None => query().map(Kind::ArxivQuery),
        },
        "pubmed" => query().map(Kind::Pubmed),
        "biorxiv" => preprints(Server::Biology),
        "medrxiv" => preprints(Server::Medicine),
        "openalex" => query().map(Kind::OpenAlex),
        "http" | "https" => Url::parse(text).map(Kind::Feed).map_err(|error| error.to_string()),
        _ => Err(FORMS.to_owned()),
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match &self.0 {
            Kind::ArxivCategory(text) | Kind::ArxivQuery(text) => format!("arxiv:{text}"),
            Kind::Pubmed(query) => format!("pubmed:{query}"),
            Kind::Preprints(server, subject) => format!("{server}:{subject}"),
            Kind::OpenAlex(query) => format!("openalex:{query}"),
            Kind::Feed(address) => address.to_string(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_prints_in_one_spelling_that_parses_to_itself() {
        for (typed, printed) in [
            ("cs.lg", "arxiv:cs.LG"),
            ("arXiv: HEP-TH", "arxiv:hep-th"),
            ("arxiv:au:Noether  AND\nti:rings", "arxiv:au:Noether AND ti:rings"),
            ("arxiv:physics of foams", "arxiv:physics of foams"),
            ("PubMed:asthma[mh]", "pubmed:asthma[mh]"),
            ("biorxiv:Cell_Biology", "biorxiv:cell biology"),
            ("medrxiv:HIV/AIDS", "medrxiv:hiv aids"),
            ("openalex:author.id:A1", "openalex:author.id:A1"),
            ("HTTPS://Example.org/a feed", "https://example.org/a%20feed"),
        ] {
            let source: Source = typed.parse().unwrap();
            assert_eq!(source.to_string(), printed);
            assert_eq!(source.is_address(), printed.starts_with("https"));
            assert_eq!(printed.parse::<Source>().unwrap(), source);
        }
    }

    #[test]
    fn what_is_no_source_is_refused_with_a_remedy() {
        for (typed, remedy) in [
            ("stat.LM", "the classes of stat are AP CO ME ML OT TH"),
            ("arxiv:hep-th.XX", "follow hep-th"),
            ("arxiv:cs.LG cs.AI", "one category at a time"),
            ("biorxiv:neurosciences", "did you mean 'biorxiv:neuroscience'?"),
            ("medrxiv:", "the subjects are all, addiction medicine"),
            ("pubmed: ", "put a query after the colon"),
            ("machine learning", "arxiv:QUERY"),
            ("file:///feed.xml", "http(s) address"),
            ("http://", "empty host"),
            (&"pubmed:a ".repeat(500), "longer than 4000"),
        ] {
            let message = typed.parse::<Source>().unwrap_err().to_string();
            assert!(message.contains(remedy), "{message}");
        }
    }
}
