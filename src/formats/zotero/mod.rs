//! Zotero's own database.

mod snapshot;
#[cfg(test)]
mod tests;

use std::path::Path;

use rusqlite::{Connection, Row};
use rustc_hash::FxHashMap;

use super::{FileFormat, Output};
use crate::identity::{Identifier, find_identifiers};
use crate::{Record, Result, Shelving};
use snapshot::Snapshot;

pub const FORMAT: FileFormat =
    FileFormat { recognises: |head| head.starts_with(b"SQLite format 3\0"), read };

/// The database's name in Zotero's data folder.
pub const FILE_NAME: &str = "zotero.sqlite";

const ITEMS: &str = "
    SELECT itemID, key, typeName, unixepoch(dateAdded),
        coalesce(createdByUserID <> (SELECT CAST(value AS INT) FROM settings
            WHERE setting = 'account' AND key = 'userID'), createdByUserID IS NOT NULL)
    FROM items JOIN itemTypesCombined USING (itemTypeID) LEFT JOIN groupItems USING (itemID)
    WHERE typeName NOT IN ('attachment', 'note', 'annotation')
        AND itemID NOT IN (SELECT itemID FROM deletedItems UNION SELECT itemID FROM feedItems)";

/// Puts a row's value in its item's record.
type Fill = fn(record: &mut Record, name: &str, value: String);

/// Queries that give an item, a name and a value.
const DETAILS: [(&str, Fill); 5] = [
    (
        "SELECT itemID, fieldName, CAST(value AS TEXT)
         FROM itemData JOIN items USING (itemID) JOIN itemDataValues USING (valueID)
         LEFT JOIN baseFieldMappingsCombined USING (itemTypeID, fieldID)
         JOIN fieldsCombined AS field ON field.fieldID = coalesce(baseFieldID, itemData.fieldID)
         ORDER BY fieldName IN ('extra', 'number', 'archiveID'), fieldName",
        fill_field,
    ),
    // Editors and translators stand in only where an item has no creator of its main type.
    (
        "SELECT itemID, coalesce(firstName, ''), lastName FROM (
            SELECT *, rank() OVER (PARTITION BY itemID ORDER BY primaryField IS NOT 1) AS standing
            FROM itemCreators JOIN items USING (itemID) JOIN creators USING (creatorID)
            LEFT JOIN itemTypeCreatorTypes USING (itemTypeID, creatorTypeID))
         WHERE standing = 1 ORDER BY orderIndex",
        |record, given, family| {
            record.authors.push(if given.is_empty() { family } else { format!("{family}, {given}") });
        },
    ),
    (
        "SELECT itemID, '', name FROM itemTags JOIN tags USING (tagID) ORDER BY name",
        |record, _, tag| record.keywords.push(tag),
    ),
    // The bounds end a collection that holds itself.
    (
        "WITH RECURSIVE kept AS (SELECT * FROM collections WHERE collectionID NOT IN
            (SELECT collectionID FROM deletedCollections)),
         paths(collectionID, path) AS (
            SELECT collectionID, collectionName FROM kept WHERE parentCollectionID IS NULL
            UNION ALL SELECT kept.collectionID, path || '/' || collectionName
            FROM kept JOIN paths ON parentCollectionID = paths.collectionID
            WHERE length(path) < 4096 LIMIT 100000)
         SELECT itemID, '', path FROM collectionItems JOIN paths USING (collectionID) ORDER BY path",
        |record, _, path| record.shelving.collections.push(super::clean::plain(&path)),
    ),
    // Flag 1 is a retraction that the user has hidden as mistaken.
    ("SELECT itemID, '', '' FROM retractedItems WHERE flag IS NOT 1", |record, _, _| {
        record.withdrawn = true;
    }),
];

const PDFS: &str = "
    SELECT parentItemID, key, path FROM itemAttachments JOIN items USING (itemID)
    WHERE contentType = 'application/pdf' AND itemID NOT IN (SELECT itemID FROM deletedItems)
    ORDER BY dateAdded, itemID";

/// Empty stand-ins for the tables that older versions lack.
const LATER_TABLES: &str = "
    CREATE TABLE IF NOT EXISTS deletedCollections (collectionID);
    CREATE TABLE IF NOT EXISTS retractedItems (itemID, flag);
    CREATE TABLE IF NOT EXISTS feedItems (itemID);";

struct Item {
    key: String,
    record: Record,
}

type Items = FxHashMap<i64, Item>;

fn read(path: &Path, out: &mut Output) -> Result<()> {
    let path = std::path::absolute(path).map_err(|error| out.unreadable(error))?;
    let snapshot = Snapshot::take(&path).map_err(|error| out.unreadable(error))?;
    let items = load(&snapshot.path(), path.parent().unwrap_or(&path)).map_err(|error| {
        out.unreadable(format!("{error}: export the library from Zotero as CSL JSON instead"))
    })?;
    let mut items = Vec::from_iter(items.ok_or_else(|| out.no_bibliography())?);
    items.sort_unstable_by_key(|(id, _)| *id);
    items.into_iter().try_for_each(|(_, Item { key, record })| {
        if record.title.trim().is_empty() {
            out.reject(None, &key, "the item has no title: give it one in Zotero")
        } else {
            out.record(None, record)
        }
    })
}

/// `None` if the database is another program's.
fn load(copy: &Path, folder: &Path) -> rusqlite::Result<Option<Items>> {
    let database = Connection::open(copy)?;
    // A view can be a query that never ends, and reading Zotero's tables needs none of the file's.
    database.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    if !database.table_exists(None, "itemDataValues")? {
        return Ok(None);
    }
    database.execute_batch(LATER_TABLES)?;
    let mut items = database.prepare(ITEMS)?.query_map([], item)?.collect::<Result<Items, _>>()?;
    for (query, fill) in DETAILS {
        add_details(&database, query, &mut items, fill)?;
    }
    add_details(&database, PDFS, &mut items, |record, key, path| {
        attach(record, folder, key, &path)
    })?;
    Ok(Some(items))
}

fn item(row: &Row) -> rusqlite::Result<(i64, Item)> {
    let (key, added): (String, Option<i64>) = (row.get(1)?, row.get(3)?);
    // A key is unique only within one of Zotero's libraries.
    let origin = format!("zotero {key} {}", added.unwrap_or(0));
    let shelving = Shelving { added, by_others: row.get(4)?, origin, ..Shelving::default() };
    let kind = csl_type(row.get_ref(2)?.as_str()?).to_owned();
    Ok((row.get(0)?, Item { key, record: Record { kind, shelving, ..Record::default() } }))
}

fn add_details(
    database: &Connection,
    query: &str,
    items: &mut Items,
    fill: impl Fn(&mut Record, &str, String),
) -> rusqlite::Result<()> {
    let mut statement = database.prepare(query)?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let text = |column| row.get_ref(column).map(|value| value.as_bytes().unwrap_or_default());
        if let Some(item) = row.get::<_, Option<i64>>(0)?.and_then(|id| items.get_mut(&id)) {
            let [name, value] = [text(1)?, text(2)?].map(String::from_utf8_lossy);
            fill(&mut item.record, &name, value.into_owned());
        }
    }
    Ok(())
}

fn fill_field(record: &mut Record, name: &str, mut value: String) {
    let field = match name {
        "title" => &mut record.title,
        "abstractNote" => &mut record.summary,
        // The order of the query lets a proceedings' title replace the conference's name.
        "conferenceName" | "publicationTitle" => &mut record.venue,
        "volume" => &mut record.volume,
        "issue" => &mut record.issue,
        "pages" => &mut record.pages,
        "edition" => &mut record.edition,
        "DOI" => &mut record.doi,
        "PMID" => &mut record.pmid,
        "url" => &mut record.url,
        "citationKey" => &mut record.key,
        "date" => {
            // `2020-03-00 March 2020`: the date as Zotero understood it, then as it was typed.
            value.truncate(value.find(' ').unwrap_or(value.len()));
            &mut record.date
        }
        "extra" => return read_extra(record, &value),
        "archiveID" | "number" => return find_identifiers(record, &value),
        _ => return,
    };
    *field = value;
}

/// Only lines such as `PMID: 123` count, since a remark may cite another paper.
fn read_extra(record: &mut Record, extra: &str) {
    for line in extra.lines() {
        match line.split_once(':') {
            Some((name, key))
                if name.eq_ignore_ascii_case("citation key") && record.key.is_empty() =>
            {
                key.trim().clone_into(&mut record.key);
            }
            _ if Identifier::parse(line).is_some() => find_identifiers(record, line),
            _ => {}
        }
    }
}

/// A path under `attachments:` is relative to a folder that only Zotero's preferences name.
fn attach(record: &mut Record, folder: &Path, key: &str, path: &str) {
    if !record.file.is_empty() || path.starts_with("attachments:") {
        return;
    }
    record.file = match path.strip_prefix("storage:") {
        Some(name) => folder.join("storage").join(key).join(name).display().to_string(),
        None => path.to_owned(),
    };
}

fn csl_type(item_type: &str) -> &str {
    match item_type {
        "journalArticle" => "article-journal",
        "magazineArticle" => "article-magazine",
        "newspaperArticle" => "article-newspaper",
        "preprint" => "article",
        "bookSection" => "chapter",
        "conferencePaper" => "paper-conference",
        "encyclopediaArticle" => "entry-encyclopedia",
        "blogPost" => "post-weblog",
        "computerProgram" => "software",
        "presentation" => "speech",
        "book" | "dataset" | "manuscript" | "patent" | "report" | "standard" | "thesis"
        | "webpage" => item_type,
        _ => "document",
    }
}
