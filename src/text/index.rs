//! The Tantivy index over titles, abstracts, authors, categories and years.

use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use tantivy::collector::{DocSetCollector, TopDocs};
use tantivy::columnar::Column;
use tantivy::directory::{Directory, RamDirectory};
use tantivy::index::{IndexMeta, SegmentComponent, SegmentMeta};
use tantivy::indexer::LogMergePolicy;
use tantivy::query::{BooleanQuery, ConstScoreQuery, Occur, PhraseQuery, RangeQuery, TermQuery};
use tantivy::schema::{self, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};
use tantivy::{
    DocAddress, IndexWriter, ReloadPolicy, Searcher, TantivyDocument, TantivyError, Term,
};

use super::{Analyzer, Query};
use crate::identity::{Name, fold};
use crate::ids::DocumentId;
use crate::{Error, Record, Result};

const ID: Field = Field::from_field_id(0);
const YEAR: Field = Field::from_field_id(1);
const TEXT: Field = Field::from_field_id(2);
const AUTHOR: Field = Field::from_field_id(3);
const CATEGORY: Field = Field::from_field_id(4);
const WRITER_MEMORY: usize = 400 << 20;

/// Merging segments of more documents than this costs far more than it saves a search.
const LARGE_SEGMENT: usize = 50_000;

type Clause = Box<dyn tantivy::query::Query>;

/// The search index as of its last commit.
pub struct Index {
    index: tantivy::Index,
    searcher: Searcher,
    analyzer: Analyzer,
    stamp: String,
    files: Vec<PathBuf>,
}

impl Index {
    /// Opens the index in `folder`. Tantivy writes a lock file even to read, so an index in a
    /// read-only folder is copied into memory.
    pub fn open(folder: &Path, analyzer: &Analyzer) -> Result<Self> {
        match Self::of(tantivy::Index::open_in_dir(folder)?, analyzer) {
            Err(Error::Index(TantivyError::LockFailure(..))) => {
                let copy = RamDirectory::create();
                let load = |entry: fs::DirEntry| match fs::read(entry.path())? {
                    lock if lock.is_empty() => Ok(()),
                    bytes => copy.atomic_write(entry.file_name().as_ref(), &bytes),
                };
                let loaded = fs::read_dir(folder).and_then(|all| all.flatten().try_for_each(load));
                loaded.map_err(Error::at(folder))?;
                Self::of(tantivy::Index::open(copy)?, analyzer)
            }
            opened => opened,
        }
    }

    /// Makes an empty index in the empty `folder`.
    pub fn create(folder: &Path, analyzer: &Analyzer) -> Result<Self> {
        let text = |tokenizer, detail| {
            let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer);
            TextOptions::default().set_indexing_options(indexing.set_index_option(detail))
        };
        let mut schema = Schema::builder();
        schema.add_u64_field("id", schema::INDEXED | schema::FAST);
        schema.add_u64_field("year", schema::INDEXED);
        schema.add_text_field("text", text("docrec", IndexRecordOption::WithFreqsAndPositions));
        schema.add_text_field("author", text("whitespace", IndexRecordOption::Basic));
        schema.add_text_field("category", schema::STRING);
        Self::of(tantivy::Index::create_in_dir(folder, schema.build())?, analyzer)
    }

    fn of(index: tantivy::Index, analyzer: &Analyzer) -> Result<Self> {
        let tokenizer = Terms { analyzer: analyzer.clone(), tokens: Vec::new() };
        index.tokenizers().register("docrec", tokenizer);
        let IndexMeta { payload, segments, .. } = index.load_metas()?;
        let (stamp, files) =
            (payload.unwrap_or_default(), segments.iter().flat_map(files_of).collect());
        let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(Self { searcher: reader.searcher(), index, analyzer: analyzer.clone(), stamp, files })
    }

    /// What the last [`Writer::commit`] was stamped with.
    pub fn stamp(&self) -> &str {
        &self.stamp
    }

    /// Starts a change. Only one may be under way.
    pub fn writer(&self) -> Result<Writer<'_>> {
        let writer: IndexWriter = self.index.writer(WRITER_MEMORY)?;
        // An update that was killed can have left a file whose name this one needs.
        writer.garbage_collect_files().wait()?;
        let mut merging = LogMergePolicy::default();
        merging.set_max_docs_before_merge(LARGE_SEGMENT);
        writer.set_merge_policy(Box::new(merging));
        let highest = self.ids()?.iter().map(Column::max_value).max().unwrap_or(0);
        Ok(Writer { index: self, writer, highest })
    }

    /// The best `count` matches by BM25, and any that tie with the last: those with every word, or
    /// else those with any.
    pub fn search(&self, query: &Query, count: usize) -> Result<Vec<(DocumentId, f32)>> {
        let mut hits = self.best(&self.compile(query, Occur::Must)?, count)?;
        if hits.is_empty() {
            hits = self.best(&self.compile(query, Occur::Should)?, count)?;
        }
        let documents = self.identify(hits.iter().map(|hit| hit.1))?;
        Ok(documents.into_iter().zip(hits.iter().map(|hit| hit.0)).collect())
    }

    /// Which of equals Tantivy keeps depends on how its threads shared the documents.
    fn best(&self, query: &BooleanQuery, count: usize) -> Result<Vec<(f32, DocAddress)>> {
        let count = count.min(self.searcher.num_docs() as usize).max(1);
        let mut limit = count + 6;
        loop {
            let mut hits =
                self.searcher.search(query, &TopDocs::with_limit(limit).order_by_score())?;
            let least = hits.get(count - 1).map_or(0.0, |hit| hit.0);
            hits.retain(|hit| hit.0 >= least);
            if hits.len() < limit {
                return Ok(hits);
            }
            limit *= 16;
        }
    }

    /// Every document that matches all of `query`.
    pub fn matching(&self, query: &Query) -> Result<Vec<DocumentId>> {
        let hits = self.searcher.search(&self.compile(query, Occur::Must)?, &DocSetCollector)?;
        self.identify(hits.into_iter())
    }

    /// Every document of the index, if its files are undamaged.
    pub fn verified_documents(&self) -> Result<Option<Vec<DocumentId>>> {
        let all = || self.searcher.search(&tantivy::query::AllQuery, &DocSetCollector);
        let is_intact = |file| self.index.directory().validate_checksum(file).unwrap_or(false);
        let sound = self.files().all(is_intact);
        sound.then(|| self.identify(all()?.into_iter())).transpose()
    }

    /// The names of its segments' files. Tantivy opens an index that lacks some, and its own check
    /// passes over any that it has lost track of.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    /// For each segment, the ids of its documents.
    fn ids(&self) -> Result<Vec<Column>> {
        let segments = self.searcher.segment_readers().iter();
        Ok(segments.map(|segment| segment.fast_fields().u64("id")).collect::<Result<_, _>>()?)
    }

    fn identify(&self, hits: impl Iterator<Item = DocAddress>) -> Result<Vec<DocumentId>> {
        let ids = self.ids()?;
        let id = |hit: DocAddress| ids[hit.segment_ord as usize].first(hit.doc_id);
        Ok(hits.filter_map(id).map(|id| DocumentId(id as u32)).collect())
    }

    fn compile(&self, query: &Query, words: Occur) -> Result<BooleanQuery> {
        let mut loose = Vec::new();
        self.analyzer.scan(&query.words, |token| {
            let name = Term::from_field_text(AUTHOR, &fold(&query.words[token.span]));
            loose.push((Term::from_field_text(TEXT, token.term), name));
        });
        let mut any = Vec::new();
        for (word, name) in loose {
            // A bare word may be somebody's name.
            any.push((
                words,
                match self.searcher.doc_freq(&name)? {
                    0 => holding(word),
                    _ => Box::new(BooleanQuery::union(vec![holding(word), holding(name)])),
                },
            ));
        }
        let mut all: Vec<Clause> = query.phrases.iter().filter_map(|p| self.phrase(p)).collect();
        if !any.is_empty() {
            all.push(Box::new(BooleanQuery::new(any)));
        }
        for author in &query.authors {
            all.push(self.author(author)?);
        }
        let category = |name: &String| holding(Term::from_field_text(CATEGORY, &fold(name)));
        if !query.categories.is_empty() {
            let any = BooleanQuery::union(query.categories.iter().map(category).collect());
            all.push(Box::new(ConstScoreQuery::new(Box::new(any), 1.0)));
        }
        if let Some(years) = &query.years {
            let end = |year: &u64| Bound::Included(Term::from_field_u64(YEAR, *year));
            all.push(Box::new(RangeQuery::new(end(years.start()), end(years.end()))));
        }
        let excluded = query.excluded.iter().filter_map(|phrase| self.phrase(phrase));
        let required = all.into_iter().map(|clause| (Occur::Must, clause));
        Ok(BooleanQuery::new(required.chain(excluded.map(|c| (Occur::MustNot, c))).collect()))
    }

    fn phrase(&self, text: &str) -> Option<Clause> {
        let mut terms = Vec::new();
        self.analyzer.scan(text, |t| terms.push((t.position, Term::from_field_text(TEXT, t.term))));
        match terms.len() {
            0 | 1 => terms.pop().map(|(_, term)| holding(term)),
            _ => Some(Box::new(PhraseQuery::new_with_offset(terms))),
        }
    }

    /// The person of that full name if there is one, or else whoever has each word of it.
    fn author(&self, name: &str) -> Result<Clause> {
        let (person, words) = (Term::from_field_text(AUTHOR, &person(name)), fold(name));
        if words.contains(' ') && self.searcher.doc_freq(&person)? > 0 {
            return Ok(holding(person));
        }
        let words = words.split(' ').filter(|word| word.len() > 1);
        let each = words.map(|word| holding(Term::from_field_text(AUTHOR, word)));
        Ok(Box::new(BooleanQuery::intersection(each.collect())))
    }
}

/// A change of an [`Index`], which nobody sees before its commit.
pub struct Writer<'a> {
    index: &'a Index,
    writer: IndexWriter,
    /// No document with a higher id has an entry to replace.
    highest: u64,
}

impl Writer<'_> {
    /// Adds, replaces or, without a record, removes a document.
    pub fn put(&mut self, document: DocumentId, record: Option<&Record>) -> Result<()> {
        let id = document.0.into();
        if id <= self.highest {
            self.writer.delete_term(Term::from_field_u64(ID, id));
        }
        self.highest = self.highest.max(id);
        record.map(|record| self.writer.add_document(entry(document, record))).transpose()?;
        Ok(())
    }

    pub fn commit(mut self, stamp: &str) -> Result<Index> {
        let mut commit = self.writer.prepare_commit()?;
        commit.set_payload(stamp);
        commit.commit()?;
        self.writer.wait_merging_threads()?;
        Index::of(self.index.index.clone(), &self.index.analyzer)
    }
}

fn files_of(segment: &SegmentMeta) -> impl Iterator<Item = PathBuf> {
    use SegmentComponent::{Delete, FastFields, FieldNorms, Positions, Postings, Store, Terms};
    let parts = [Postings, Positions, FastFields, FieldNorms, Terms, Store];
    let parts = parts.into_iter().chain(segment.has_deletes().then_some(Delete));
    parts.map(|part| segment.relative_path(part))
}

fn holding(term: Term) -> Clause {
    Box::new(TermQuery::new(term, IndexRecordOption::WithFreqs))
}

fn person(name: &str) -> String {
    Name::parse(name).key().replace(' ', "_")
}

fn entry(id: DocumentId, record: &Record) -> TantivyDocument {
    let mut entry = TantivyDocument::new();
    entry.add_u64(ID, id.0.into());
    if let Some(year) = record.year().and_then(|year| year.try_into().ok()) {
        entry.add_u64(YEAR, year);
    }
    for text in [&record.title, &record.title, &record.summary] {
        entry.add_text(TEXT, text);
    }
    for name in &record.authors {
        entry.add_text(AUTHOR, fold(name) + " " + &person(name));
    }
    for category in &record.categories {
        // `cs` finds `cs.LG` too.
        let archive = category.split_once('.').map(|(archive, _)| archive);
        let names = archive.into_iter().chain([category.as_str()]);
        names.for_each(|name| entry.add_text(CATEGORY, fold(name)));
    }
    entry
}

/// The analyzer as a Tantivy tokenizer. Its tokens are reused from text to text.
#[derive(Clone)]
struct Terms {
    analyzer: Analyzer,
    tokens: Vec<Token>,
}

struct TermStream<'a> {
    tokens: &'a mut [Token],
    read: usize,
}

impl Tokenizer for Terms {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        let mut count = 0;
        self.analyzer.scan(text, |found| {
            if count == self.tokens.len() {
                self.tokens.push(Token::default());
            }
            let token = &mut self.tokens[count];
            token.position = found.position;
            found.term.clone_into(&mut token.text);
            count += 1;
        });
        TermStream { tokens: &mut self.tokens[..count], read: 0 }
    }
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        self.read += 1;
        self.read <= self.tokens.len()
    }

    fn token(&self) -> &Token {
        &self.tokens[self.read - 1]
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.tokens[self.read - 1]
    }
}
