//! `predict` and `neighbours`, and the options that choose a model.

use std::io;
use std::path::PathBuf;

use clap::Args;
use docrec::formats::{self, Rejection};
use docrec::{Attribute, ModelKind, ModelOptions, Neighbour, Prediction};

use super::Outcome;
use super::context::{Context, Report};
use super::import::concluded;
use super::rate::{DOCUMENT_HELP, score_columns, score_row};
use super::recommend::positive;
use super::screen::{PLAIN, Screen};

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// The model that scores the papers
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    model: ModelKind,
    /// How many similar readers count
    #[arg(long, alias = "neighbors", value_name = "B", value_parser = positive)]
    neighbours: Option<usize>,
    /// For uscf and content: text, authors, keywords, categories, venue, or your own. A+B pools
    /// two, and A:dependent, A:multi or A:single sets the class [default: chosen from the data]
    #[arg(long, value_name = "A,B+C", value_delimiter = ',')]
    attributes: Vec<Attribute>,
    /// For uscf: how many latent dimensions a dependent attribute keeps; 0 for no reduction
    #[arg(long, value_name = "K")]
    lsa_rank: Option<usize>,
}

impl ModelArgs {
    pub fn options(&self) -> ModelOptions {
        ModelOptions {
            kind: self.model,
            neighbours: self.neighbours,
            attributes: self.attributes.clone(),
            lsa_rank: self.lsa_rank,
            threshold: None,
        }
    }
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  docrec predict 1706.03762
  docrec predict --pairs pairs.csv --format csv")]
pub struct Predict {
    #[arg(value_name = "DOC", help = DOCUMENT_HELP, required_unless_present = "pairs")]
    document: Option<String>,
    /// A CSV with the columns reader and document
    #[arg(long, value_name = "FILE", conflicts_with = "document")]
    pairs: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Args)]
pub struct Neighbours {
    #[command(flatten)]
    model: ModelArgs,
}

impl Predict {
    pub fn run(self, context: &Context) -> Outcome {
        let (library, options) = (context.open()?, self.model.options());
        let Some(file) = self.pairs else {
            let pair = (context.reader.as_str(), self.document.as_deref().unwrap_or_default());
            let predictions: docrec::Result<Vec<_>> =
                library.predict(&[pair], &options)?.into_iter().collect();
            return context.print(&predictions?);
        };
        let name = file.to_string_lossy();
        let rows = formats::read_pairs(&name, formats::open(&file)?)?;
        let pairs = rows.iter().map(|(_, reader, document)| {
            (reader.as_ref().unwrap_or(&context.reader).as_str(), document.as_str())
        });
        let (mut predictions, mut problems) = (Vec::new(), Vec::new());
        for (outcome, (line, ..)) in
            library.predict(&pairs.collect::<Vec<_>>(), &options)?.into_iter().zip(&rows)
        {
            match outcome {
                Ok(prediction) => predictions.push(prediction),
                Err(error) => {
                    problems.push(Rejection::new(&name, Some(*line), "", error).to_string())
                }
            }
        }
        concluded(context, &predictions, &problems)
    }
}

impl Neighbours {
    pub fn run(self, context: &Context) -> Outcome {
        let options = self.model.options();
        let neighbours = context.open()?.neighbours(&context.reader, &options)?;
        if matches!(options.kind, ModelKind::Ibcf | ModelKind::Content | ModelKind::Popular) {
            super::screen::remark(
                "This model does not compare readers. Try --model hybrid or ubcf.",
            );
            if context.format == super::context::Format::Table {
                return Ok(());
            }
        }
        context.print(&neighbours)
    }
}

impl Report for Vec<Prediction> {
    fn columns(&self) -> Vec<&'static str> {
        score_columns()
    }

    fn rows(&self) -> Vec<Vec<String>> {
        self.iter()
            .map(|p| score_row(&p.reader, &p.document, &p.scores, |score| format!("{score:.9}")))
            .collect()
    }

    fn show(&self, screen: &mut Screen, _: &Context) -> io::Result<()> {
        let rows = self
            .iter()
            .map(|p| score_row(&p.reader, &p.document, &p.scores, |score| format!("{score:.2}")));
        screen.table(&self.columns(), &rows.collect::<Vec<_>>())
    }
}

impl Report for Vec<Neighbour> {
    fn columns(&self) -> Vec<&'static str> {
        vec!["reader", "similarity"]
    }

    fn rows(&self) -> Vec<Vec<String>> {
        self.iter().map(|n| vec![n.reader.clone(), format!("{:.9}", n.similarity)]).collect()
    }

    fn show(&self, screen: &mut Screen, context: &Context) -> io::Result<()> {
        if self.is_empty() {
            let why = "Readers become neighbours when they like the same papers, or papers on the same subjects.";
            return screen
                .say(&PLAIN, &format!("No other reader is like '{}' yet. {why}", context.reader));
        }
        let rows = self.iter().map(|n| vec![n.reader.clone(), format!("{:.4}", n.similarity)]);
        screen.table(&self.columns(), &rows.collect::<Vec<_>>())
    }
}
