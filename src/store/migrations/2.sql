-- From format 1. Only derived tables change, and the next command fills them.

DROP TABLE fame;
CREATE TABLE fame (
    epoch   INTEGER NOT NULL DEFAULT (random()), -- changes when a taste is deleted or renamed
    readers INTEGER NOT NULL,
    mass    REAL NOT NULL,
    levels  BLOB NOT NULL
) STRICT;

DROP TABLE tastes;
CREATE TABLE tastes (
    stamp     INTEGER PRIMARY KEY, -- within an epoch, a row that is written gets the highest
    reader    INTEGER NOT NULL UNIQUE REFERENCES readers,
    floor     REAL NOT NULL, -- whoever is more similar than this is among the reader's neighbours
    signature BLOB NOT NULL,
    likes     BLOB NOT NULL
) STRICT;

UPDATE state SET engine = 0;
