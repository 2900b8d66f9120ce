//! The choice of a model, and its settings.

use serde::{Deserialize, Serialize};

use super::hybrid::Hybrid;
use super::knn::{ByDocuments, ByReaders, Knn, Sheet};
use super::popular::Popular;
use super::threshold::Threshold;
use super::{Attribute, Community, Fits, Model, content, ibcf, mcf, ubcf, uscf};
use crate::catalogue::Catalogue;
use crate::{Result, Score};

/// The neighbourhood size of the papers' models.
const NEIGHBOURS: usize = 60;

/// A way of scoring documents.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum ModelKind {
    /// Your Rocchio profile and the votes of similar readers
    #[default]
    Hybrid,
    /// Readers whose semantic profiles are like yours (Ben Ticha et al. 2015)
    Uscf,
    /// Readers whose overall scores are like yours
    Ubcf,
    /// Your scores of the papers that readers score alike
    Ibcf,
    /// Your scores of the papers with the same attributes
    Content,
    /// Readers like you on all five criteria, by cosine (Wiranto et al. 2014)
    McfCosine,
    /// Readers like you on all five criteria, by distance (Wiranto et al. 2014)
    McfDistance,
    /// What most readers liked
    Popular,
}

impl ModelKind {
    /// Whether it predicts from neighbours' scores alone, and so can be left with no evidence.
    pub(crate) fn needs_neighbours(self) -> bool {
        !matches!(self, Self::Hybrid | Self::Popular)
    }
}

/// A model and its settings. A model ignores those that it has no use for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelOptions {
    /// Which model.
    pub kind: ModelKind,
    /// How many neighbours count, if not the model's own number.
    pub neighbours: Option<usize>,
    /// The attributes of `uscf` and `content`. With none, they are chosen from the data.
    pub attributes: Vec<Attribute>,
    /// The rank of `uscf`'s latent space, if not the default. 0 means no reduction.
    pub lsa_rank: Option<usize>,
    /// Lists hold only documents whose predicted overall score is at least this.
    pub threshold: Option<Score>,
}

impl ModelOptions {
    /// The model over these documents and readers. Models that are built with the same `fits`
    /// share whatever they would fit alike.
    pub(crate) fn build<'a>(
        &self,
        catalogue: &'a Catalogue,
        community: &'a dyn Community,
        fits: &Fits,
    ) -> Result<Box<dyn Model + 'a>> {
        let reads = matches!(self.kind, ModelKind::Uscf | ModelKind::Content);
        if !reads && (!self.attributes.is_empty() || self.lsa_rank.is_some()) {
            fits.remark(
                "--attributes and --lsa-rank count only with --model uscf or content.".into(),
            );
        }
        let size = self.neighbours.unwrap_or(NEIGHBOURS);
        let sheet = || community.ratings().map(|ratings| Sheet::new(catalogue, ratings));
        let model: Box<dyn Model> = match self.kind {
            ModelKind::Hybrid => Box::new(Hybrid::new(catalogue, community, self.neighbours)),
            ModelKind::Popular => Box::new(Popular::new(catalogue, community.ratings()?)),
            ModelKind::Ubcf => Knn::boxed(sheet()?, size, |s| Ok(ByReaders(ubcf::Cosine::new(s))))?,
            ModelKind::McfCosine => Knn::boxed(sheet()?, size, |_| Ok(ByReaders(mcf::Cosine)))?,
            ModelKind::McfDistance => {
                Knn::boxed(sheet()?, size, |s| Ok(ByReaders(mcf::Distance::new(s))))?
            }
            ModelKind::Uscf => Knn::boxed(sheet()?, size, |sheet| {
                uscf::Profiles::new(sheet, fits, &self.attributes, self.lsa_rank).map(ByReaders)
            })?,
            ModelKind::Ibcf => Knn::boxed(sheet()?, size, |sheet| {
                Ok(ByDocuments::new(ibcf::AdjustedCosine::new(sheet), fits.places()?))
            })?,
            ModelKind::Content => Knn::boxed(sheet()?, size, |_| {
                let cosine = content::Cosine::new(fits.values()?, &self.attributes)?;
                Ok(ByDocuments::new(cosine, fits.places()?))
            })?,
        };
        Ok(match self.threshold {
            Some(least) => Box::new(Threshold { model, catalogue, least }),
            None => model,
        })
    }
}
