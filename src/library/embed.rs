//! Turning sentence embeddings on and off, and computing them.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use super::{Library, View};
use crate::embedding::{self, DEFAULT_MODEL, Embeddings, Encoder};
use crate::ids::DocumentId;
use crate::store::Store;
use crate::update::Kept;
use crate::{Error, Result};

/// Vectors are committed this many at a time.
const BATCH: usize = 64;
/// An import or a fetch embeds up to this many papers unasked.
const MODEST: usize = 500;

/// What [`Library::embed`] did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct EmbedReport {
    /// The library's model, while embeddings are on.
    pub model: Option<String>,
    /// How many documents it embedded.
    pub embedded: usize,
}

/// What a library that stays open need not load again.
#[derive(Default)]
pub struct Loaded {
    encoder: Kept<String, Arc<Encoder>>,
    /// By the embedder's nonce and the revision of the documents.
    vectors: Kept<(i64, i64), Arc<Embeddings>>,
}

impl Library {
    /// Turns embeddings on, and gives a vector to each document that has none. What is done stays
    /// done if it is stopped. It needs the Cargo feature `embeddings`.
    ///
    /// `model` is a name on Hugging Face or a folder; without one it is the library's, or else
    /// all-MiniLM-L6-v2. Another model than before starts again. Unless `offline`, it is downloaded.
    pub fn embed(&self, model: Option<&str>, offline: bool) -> Result<EmbedReport> {
        let current = self.stored(model_of)?;
        let progress = |done| self.folder.report("Downloading the model, MB:", done, None);
        let model = model.or(current.as_deref()).unwrap_or(DEFAULT_MODEL);
        let encoder = Encoder::open(model, (!offline).then_some(&progress))?;
        let model = encoder.model();
        self.committed(|store| match model_of(store)? {
            Some(current) if current == model => Ok(()),
            _ => store.reset_embedder(Some(model)),
        })?;
        let embedded = self.compute(&encoder, &self.stored(waiting)?)?;
        Ok(EmbedReport { model: Some(model.into()), embedded })
    }

    /// Turns embeddings off, and deletes the vectors.
    pub fn drop_embeddings(&self) -> Result<()> {
        self.committed(|store| store.reset_embedder(None))
    }

    /// After papers have come in: embeds them if that is quick, or else says that they are waiting.
    pub(super) fn embed_arrivals(&self) -> Result<()> {
        let Some(model) = self.stored(model_of)? else { return Ok(()) };
        let waiting = self.stored(waiting)?;
        let done = || self.encoder(&model).and_then(|encoder| self.compute(&encoder, &waiting));
        let count = waiting.len();
        // Whatever goes wrong here, the papers are in, and `embed` will say what it is.
        if count > MODEST || count > 0 && done().is_err() {
            self.remark(&format!(
                "Papers without an embedding: {count}. They rank by their words until you run `docrec embed`."
            ));
        }
        Ok(())
    }

    /// The encoder of a model that is on this machine.
    fn encoder(&self, model: &str) -> Result<Arc<Encoder>> {
        self.loaded.encoder.get_or(model.into(), || Encoder::open(model, None).map(Arc::new))
    }

    /// The model runs outside any transaction, so nobody waits for it.
    fn compute(&self, encoder: &Encoder, documents: &[DocumentId]) -> Result<usize> {
        let mut embedded = 0;
        for (at, batch) in documents.chunks(BATCH).enumerate() {
            self.folder.report("Embedding", at * BATCH, Some(documents.len()));
            let before = self.stored(|store| texts(store, batch))?;
            let asked = before.iter().map(|text| text.as_deref().unwrap_or_default());
            let vectors = encoder.encode(&asked.collect_vec())?;
            embedded += self.committed(|store| {
                if model_of(store)?.as_deref() != Some(encoder.model()) {
                    return Err(Error::Invalid(
                        "another `docrec embed` has changed the model".into(),
                    ));
                }
                let all = itertools::izip!(batch, before, texts(store, batch)?, vectors);
                let unchanged = all.filter_map(|(&document, before, now, vector)| {
                    let text = now.filter(|now| Some(now) == before.as_ref())?;
                    Some((document, embedding::fingerprint(&text), embedding::quantised(&vector)))
                });
                let rows = unchanged.collect_vec();
                store.put_embeddings(&rows).map(|()| rows.len())
            })?;
        }
        Ok(embedded)
    }

    /// A write that nothing derived depends on.
    fn committed<T>(&self, work: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        self.connected(|store| store.write(|| work(store)))
    }

    /// The library's vectors, while embeddings are on.
    pub(super) fn vectors(&self, view: &View) -> Result<Option<Arc<Embeddings>>> {
        let Some((_, nonce)) = view.store.embedder()? else { return Ok(None) };
        let key = (nonce, view.state.documents_revision);
        self.loaded.vectors.get_or(key, || view.store.embeddings().map(Arc::new)).map(Some)
    }

    /// The vector of a text, if this build can run the library's model and has it at hand.
    pub(super) fn vector_of(&self, store: &Store, text: &str) -> Option<Vec<f32>> {
        let encoder = self.encoder(&model_of(store).ok()??);
        if cfg!(feature = "embeddings") && encoder.is_err() {
            self.remark("The embedding model cannot be loaded, so the first hits stand in for the meaning of your words. Run `docrec embed`.");
        }
        encoder.ok()?.encode(&[text]).ok()?.pop()
    }
}

fn model_of(store: &Store) -> Result<Option<String>> {
    Ok(store.embedder()?.map(|(model, _)| model))
}

/// The documents without a vector: the rated ones, which profiles are made of, and then the newest.
fn waiting(store: &Store) -> Result<Vec<DocumentId>> {
    let mut waiting = store.unembedded()?;
    waiting.sort_unstable_by_key(|&(id, facts, rated)| Reverse((rated, facts.date, id)));
    Ok(waiting.into_iter().map(|(id, ..)| id).collect())
}

/// None for a document that has gone.
fn texts(store: &Store, documents: &[DocumentId]) -> Result<Vec<Option<String>>> {
    documents.iter().map(|&id| Ok(store.document(id)?.as_ref().map(embedding::text))).collect()
}
