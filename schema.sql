-- docrec's library, format 2. The program runs this file to create one.
--
-- Times are seconds since 1970, UTC. References are verified by `docrec check` rather than at each
-- write, which would cost an index on every referring column.

PRAGMA application_id = 1685221987; -- "drrc"
PRAGMA user_version = 2;

---------------------------------------------------------------------------------------------------
-- What the user gave.

-- One description of a work, as imported. A merge leaves it as it is, and so can be undone.
CREATE TABLE records (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    document   INTEGER NOT NULL REFERENCES documents,
    name       TEXT NOT NULL,    -- the record's `id`, or one made for it
    precedence INTEGER NOT NULL, -- where a document's records disagree, the highest wins, then the oldest
    fetched    INTEGER NOT NULL, -- 1 if it came from a followed source and was never imported
    added      INTEGER NOT NULL,
    body       TEXT NOT NULL,    -- JSON, in the shape of `docrec export --format jsonl`
    origin     TEXT NOT NULL,    -- the Zotero item whose changes it follows, or ''
    corrections TEXT NOT NULL    -- JSON: the user's own values of its document's fields; null clears
) STRICT;
CREATE INDEX records_by_document ON records (document);

-- One work. Its id is that of one of its records, and its text stays in them.
CREATE TABLE documents (
    id    INTEGER PRIMARY KEY REFERENCES records,
    name  TEXT NOT NULL UNIQUE, -- the id that users see
    title TEXT NOT NULL         -- without case and punctuation, to be found by a piece of it
) STRICT;

-- Hashes of each record's names, identifiers and title, by which it is found and matched.
CREATE TABLE lookups (
    key    INTEGER NOT NULL,
    record INTEGER NOT NULL REFERENCES records,
    PRIMARY KEY (key, record)
) STRICT, WITHOUT ROWID;

-- Records that the user has split, each pair both ways. No import joins their documents.
CREATE TABLE apart (
    record INTEGER NOT NULL REFERENCES records,
    other  INTEGER NOT NULL REFERENCES records,
    PRIMARY KEY (record, other)
) STRICT, WITHOUT ROWID;

CREATE TABLE readers (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    name     TEXT NOT NULL UNIQUE,
    shares   INTEGER NOT NULL DEFAULT 0, -- 1 if the server may name them and their likes to others
    revision INTEGER NOT NULL DEFAULT 0  -- `state.ratings_revision` after their last change
) STRICT;

-- What lets a reader into the server. The tokens themselves are not kept.
CREATE TABLE tokens (
    hash    BLOB PRIMARY KEY,
    reader  INTEGER NOT NULL REFERENCES readers,
    purpose TEXT NOT NULL CHECK (purpose IN ('access', 'digest')),
    UNIQUE (reader, purpose)
) STRICT, WITHOUT ROWID;

-- A rating remembers the record that it was given to. Of a reader's ratings of one document, the
-- latest scores count, with the marks of all. Every score is optional, and a paper can be owned, saved or dismissed without one.
CREATE TABLE ratings (
    reader    INTEGER NOT NULL REFERENCES readers,
    document  INTEGER NOT NULL REFERENCES documents,
    record    INTEGER NOT NULL REFERENCES records,
    overall   REAL CHECK (overall BETWEEN 1 AND 5),
    topic     REAL CHECK (topic BETWEEN 1 AND 5),
    novelty   REAL CHECK (novelty BETWEEN 1 AND 5),
    recency   REAL CHECK (recency BETWEEN 1 AND 5),
    author    REAL CHECK (author BETWEEN 1 AND 5),
    time      INTEGER NOT NULL,
    owned     INTEGER, -- these four say when, and are NULL for no
    saved     INTEGER,
    dismissed INTEGER,
    retired   INTEGER, -- its subject no longer teaches the reader's profile
    PRIMARY KEY (reader, document, record)
) STRICT, WITHOUT ROWID;

-- A collection belongs to one reader, who need not have rated anything.
CREATE TABLE collections (
    id    INTEGER PRIMARY KEY,
    owner INTEGER NOT NULL REFERENCES readers,
    name  TEXT NOT NULL,
    UNIQUE (owner, name)
) STRICT;

CREATE TABLE filed (
    collection INTEGER NOT NULL REFERENCES collections,
    record     INTEGER NOT NULL REFERENCES records,
    PRIMARY KEY (collection, record)
) STRICT, WITHOUT ROWID;

-- The folders and Zotero databases that were imported, and are read again by `fetch`.
CREATE TABLE places (
    reader  INTEGER NOT NULL REFERENCES readers,
    path    TEXT NOT NULL,
    options TEXT NOT NULL, -- JSON: `ImportOptions`
    marks   BLOB NOT NULL, -- hashes of the files and records that it held, 8 bytes each
    PRIMARY KEY (reader, path)
) STRICT;

---------------------------------------------------------------------------------------------------
-- What is followed, what it brought, and what readers have been shown.

-- A source is fetched once, however many follow it.
CREATE TABLE sources (
    name    TEXT PRIMARY KEY, -- as `docrec follow` takes it
    cursor  TEXT NOT NULL,    -- JSON: where the next fetch starts
    fetched INTEGER,          -- when it was last read to its end
    problem TEXT              -- why the last fetch failed
) STRICT, WITHOUT ROWID;

CREATE TABLE follows (
    reader INTEGER NOT NULL REFERENCES readers,
    source TEXT NOT NULL REFERENCES sources,
    PRIMARY KEY (reader, source)
) STRICT, WITHOUT ROWID;

-- The services whose background sample has been brought.
CREATE TABLE sampled (
    service TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;

-- The records of those samples, which are never news.
CREATE TABLE background (
    record INTEGER PRIMARY KEY REFERENCES records
) STRICT;

-- The records that came as news.
CREATE TABLE arrivals (
    record INTEGER PRIMARY KEY REFERENCES records,
    time   INTEGER NOT NULL,
    listed TEXT -- a day before which its source cannot have listed it, if one is known
) STRICT;

CREATE TABLE seen (
    record INTEGER NOT NULL REFERENCES records,
    reader INTEGER NOT NULL REFERENCES readers,
    time   INTEGER NOT NULL,
    rank   INTEGER, -- these two are set if it was in a digest
    reason TEXT,
    PRIMARY KEY (record, reader)
) STRICT, WITHOUT ROWID;
CREATE INDEX seen_by_reader ON seen (reader, time);

CREATE TRIGGER forget_news AFTER DELETE ON records BEGIN
    DELETE FROM background WHERE record = old.id;
    DELETE FROM arrivals WHERE record = old.id;
    DELETE FROM seen WHERE record = old.id;
END;

-- Words, `author:NAME` and `venue:NAME` that a reader has boosted or muted.
CREATE TABLE steering (
    reader  INTEGER NOT NULL REFERENCES readers,
    subject TEXT NOT NULL COLLATE NOCASE,
    boosted INTEGER NOT NULL,
    PRIMARY KEY (reader, subject)
) STRICT, WITHOUT ROWID;

-- An interest that a reader has declared. Its papers are their collection of the same name.
CREATE TABLE interests (
    reader   INTEGER NOT NULL REFERENCES readers,
    name     TEXT NOT NULL COLLATE NOCASE,
    sentence TEXT NOT NULL,
    PRIMARY KEY (reader, name)
) STRICT;

---------------------------------------------------------------------------------------------------
-- Sentence embeddings. They take long to compute, so `docrec rebuild` leaves them alone.

-- There is a row while they are on.
CREATE TABLE embedder (
    one   INTEGER PRIMARY KEY CHECK (one = 1),
    model TEXT NOT NULL,                      -- a name on Hugging Face, or a folder
    nonce INTEGER NOT NULL DEFAULT (random()) -- changes whenever vectors are stored
) STRICT;

CREATE TABLE embeddings (
    document INTEGER PRIMARY KEY REFERENCES documents,
    text     INTEGER NOT NULL, -- hash of what was embedded; when that changes, the row goes
    vector   BLOB NOT NULL     -- a signed byte a number, at any length; empty if there is no text
) STRICT;

---------------------------------------------------------------------------------------------------
-- The change log. Each entry commits with the change that it describes.

-- The catalogue and the search index follow these.
CREATE TABLE document_changes (
    revision  INTEGER PRIMARY KEY AUTOINCREMENT,
    nonce     INTEGER NOT NULL DEFAULT (random()), -- tells this history from a restored backup's
    documents BLOB NOT NULL                        -- the ids added, changed or removed, 4 bytes each
) STRICT;

-- Undo follows these.
CREATE TABLE rating_changes (
    reader   INTEGER NOT NULL REFERENCES readers,
    revision INTEGER NOT NULL,
    time     INTEGER NOT NULL,
    before   TEXT NOT NULL, -- JSON: [record, its rating before or null] for each row changed
    PRIMARY KEY (reader, revision)
) STRICT;

CREATE TABLE state (
    one                INTEGER PRIMARY KEY CHECK (one = 1),
    ratings_revision   INTEGER NOT NULL DEFAULT 0, -- how many ratings have ever changed
    -- The rest says what the derived state was made from.
    engine             INTEGER NOT NULL DEFAULT 0, -- fingerprint of the analyzer and the models
    fit                INTEGER,                    -- checksum of the fit's file, which it names
    fit_revision       INTEGER NOT NULL DEFAULT 0, -- the last document change in the fit
    fit_documents      INTEGER NOT NULL DEFAULT 0,
    recent_revision    INTEGER NOT NULL DEFAULT 0, -- the last document change in the catalogue
    standings_revision INTEGER NOT NULL DEFAULT 0, -- `ratings_revision` when standings were frozen
    standings_ratings  INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO state (one) VALUES (1);

---------------------------------------------------------------------------------------------------
-- What is derived. `docrec rebuild` remakes all of it, and `docrec check` compares it with a
-- recomputation. The layouts of the blobs are those of the types named.

-- `catalogue::Features`: counts of terms and authors, so that a rating never opens the index.
CREATE TABLE features (
    document INTEGER PRIMARY KEY REFERENCES documents,
    facts    BLOB NOT NULL,
    authors  BLOB NOT NULL,
    terms    BLOB NOT NULL
) STRICT;

-- `hybrid::Standing`: likes and damped means, frozen at the fit.
CREATE TABLE standings (
    document INTEGER PRIMARY KEY,
    standing BLOB NOT NULL
) STRICT;

-- `hybrid::Fame`: the frozen like counts again, at a byte a document, to be read whole.
CREATE TABLE fame (
    epoch   INTEGER NOT NULL DEFAULT (random()), -- changes when a taste is deleted or renamed
    readers INTEGER NOT NULL,
    mass    REAL NOT NULL,
    levels  BLOB NOT NULL
) STRICT;

-- `hybrid::Profile`: a reader's Rocchio profile, their profiles of authors and dates, and interests.
CREATE TABLE profiles (
    reader  INTEGER PRIMARY KEY REFERENCES readers,
    profile BLOB NOT NULL
) STRICT;

-- `hybrid::Taste`: what readers are compared by. A rating reads this table through, so it is narrow.
CREATE TABLE tastes (
    stamp     INTEGER PRIMARY KEY, -- within an epoch, a row that is written gets the highest
    reader    INTEGER NOT NULL UNIQUE REFERENCES readers,
    floor     REAL NOT NULL, -- whoever is more similar than this is among the reader's neighbours
    signature BLOB NOT NULL,
    likes     BLOB NOT NULL
) STRICT;

-- `hybrid::Circle`: each reader's neighbour list.
CREATE TABLE neighbours (
    reader  INTEGER PRIMARY KEY REFERENCES readers,
    members BLOB NOT NULL
) STRICT;

-- Readers whose refresh a bulk write has left to its end. After a kill, the next command does it.
CREATE TABLE pending (
    reader INTEGER PRIMARY KEY REFERENCES readers
) STRICT;
