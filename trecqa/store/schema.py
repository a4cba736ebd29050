"""The tables. A change to them is a new migration, and the migrations of one release make a format."""

import json
from itertools import chain, pairwise

from sqlite_utils import Database, Migrations

from trecqa.store import roots
from trecqa.text.blocks import Block, linked
from trecqa.text.sentences import pieces

migrations = Migrations("trecqa")


def _run(db: Database, script: str) -> None:
    for statement in script.split(";\n\n"):
        db.execute(statement)


@migrations()
def create_collection(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

        -- The paths that the user gave, each with its options as JSON; none for a path that was removed.
        CREATE TABLE roots (path TEXT PRIMARY KEY, options TEXT) WITHOUT ROWID;

        -- The files under them, as they stood when last read to the end.
        CREATE TABLE sources (
            id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, size INTEGER, mtime INTEGER, ctime INTEGER
        );

        -- A changed document is a new row, and ids only grow: the index relies on both.
        CREATE TABLE documents (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            docno TEXT NOT NULL UNIQUE,
            name TEXT NOT NULL,  -- the docno that it would have if nothing clashed
            digest TEXT NOT NULL,
            date TEXT,
            title TEXT NOT NULL,
            sentence_count INTEGER NOT NULL,
            extras TEXT NOT NULL,  -- JSON: pages, headings, fields
            bounds TEXT NOT NULL,  -- JSON: the start and end of each sentence
            text TEXT NOT NULL
        );

        CREATE INDEX documents_digest ON documents (digest, name);

        -- Which files hold which documents. A document lives as long as one does.
        CREATE TABLE holdings (
            source INTEGER NOT NULL,
            document INTEGER NOT NULL,
            name TEXT NOT NULL,
            place INTEGER NOT NULL,
            line INTEGER,
            member TEXT NOT NULL,
            whole_file INTEGER NOT NULL,
            run INTEGER NOT NULL,  -- the last run of `index` that saw it there
            PRIMARY KEY (source, document)
        ) WITHOUT ROWID;

        CREATE INDEX holdings_document ON holdings (document);

        CREATE INDEX holdings_name ON holdings (source, name, run);

        CREATE TABLE tags (
            document INTEGER NOT NULL,
            number INTEGER NOT NULL,
            tagged TEXT NOT NULL,
            entities TEXT NOT NULL,  -- JSON: the type, text, start and end of each
            by_model TEXT,  -- the entities as spaCy gave them, where rules or vocabularies have changed them
            PRIMARY KEY (document, number)
        ) WITHOUT ROWID;

        CREATE TABLE untagged (document INTEGER PRIMARY KEY, words INTEGER NOT NULL);

        -- Documents whose name was taken when they came. Each gets it back when it comes free.
        CREATE TABLE clashes (document INTEGER PRIMARY KEY);

        -- The index: each segment covers a range of document ids, and names its files as JSON.
        CREATE TABLE segments (first INTEGER PRIMARY KEY, last INTEGER NOT NULL, raw TEXT NOT NULL, tags TEXT);

        -- Documents that are gone but still lie in a segment.
        CREATE TABLE deletions (document INTEGER PRIMARY KEY);

        CREATE TABLE vocabularies (name TEXT PRIMARY KEY, source TEXT NOT NULL);

        CREATE TABLE concepts (
            id INTEGER PRIMARY KEY,
            vocabulary TEXT NOT NULL,
            key TEXT NOT NULL,
            type TEXT NOT NULL,
            name TEXT NOT NULL,
            synonyms TEXT NOT NULL,  -- one a line
            trees TEXT NOT NULL,  -- MeSH tree numbers, with spaces between
            parents TEXT NOT NULL  -- the keys of the descriptors above a supplementary concept, likewise
        );

        -- Derived from the concepts: the arrays that find their terms, and their places in the tree.
        CREATE TABLE lexicons (name TEXT PRIMARY KEY, hashes BLOB, concepts BLOB, goes_on BLOB);

        CREATE TABLE places (tree TEXT, concept INTEGER, PRIMARY KEY (tree, concept)) WITHOUT ROWID;

        CREATE INDEX places_concept ON places (concept);

        -- Standing topics. These four tables are the only ones that no source can fill again.
        CREATE TABLE topics (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL UNIQUE COLLATE NOCASE,
            words TEXT NOT NULL,
            method TEXT NOT NULL,
            sources TEXT NOT NULL,  -- JSON: globs
            miss REAL,
            scheme TEXT,  -- the labelled table that it came from, whose other classes are its rivals
            watermark INTEGER NOT NULL,  -- the last document id that it has been past
            seen INTEGER NOT NULL DEFAULT 0  -- how many documents it has filtered
        );

        -- A topic's log: each story that was delivered to it, judged for it, or both.
        CREATE TABLE stories (
            id INTEGER PRIMARY KEY,
            topic INTEGER NOT NULL,
            docno TEXT NOT NULL,
            digest TEXT NOT NULL,  -- of the text that was judged, or else delivered
            position INTEGER,  -- the topic's `seen` when it was delivered, if it was
            score REAL,
            terms TEXT NOT NULL DEFAULT '',  -- one a line
            nearest TEXT,
            sentence INTEGER NOT NULL DEFAULT 0,
            relevant INTEGER,
            sketch BLOB  -- finds near duplicates; none for an example from outside the collection
        );

        CREATE INDEX stories_topic ON stories (topic);

        CREATE INDEX stories_digest ON stories (digest);

        -- The documents that tell each story.
        CREATE TABLE tellings (
            topic INTEGER NOT NULL,
            docno TEXT NOT NULL,
            source TEXT NOT NULL,
            digest TEXT NOT NULL,
            story INTEGER NOT NULL,  -- after the key, or the integrity check of SQLite 3.40 takes it for null
            PRIMARY KEY (topic, docno, source, digest)
        ) WITHOUT ROWID;

        CREATE INDEX tellings_story ON tellings (story);

        CREATE INDEX tellings_digest ON tellings (digest, topic);

        -- The text of each judged story, which outlives its file.
        CREATE TABLE copies (
            digest TEXT PRIMARY KEY, title TEXT NOT NULL, date TEXT, extras TEXT NOT NULL, text TEXT NOT NULL
        );

        -- Texts that have left, each with its first id, so that one which only moved is not taken for news.
        CREATE TABLE departures (digest TEXT PRIMARY KEY, document INTEGER NOT NULL) WITHOUT ROWID;

        CREATE TRIGGER note_departure AFTER DELETE ON documents WHEN EXISTS (SELECT 1 FROM topics) BEGIN
            INSERT OR IGNORE INTO departures VALUES (old.digest, old.id);
            UPDATE stories SET terms = '' WHERE digest = old.digest
                AND NOT EXISTS (SELECT 1 FROM documents WHERE digest = old.digest);
        END;

        CREATE TRIGGER forget_topic AFTER DELETE ON topics BEGIN
            DELETE FROM stories WHERE topic = old.id;
        END;

        CREATE TRIGGER forget_story AFTER DELETE ON stories BEGIN
            DELETE FROM tellings WHERE story = old.id;
            DELETE FROM copies WHERE digest = old.digest
                AND NOT EXISTS (SELECT 1 FROM stories WHERE digest = old.digest AND relevant IS NOT NULL);
        END;

        CREATE TRIGGER release_copy AFTER UPDATE OF relevant, digest ON stories BEGIN
            DELETE FROM copies WHERE digest = old.digest
                AND NOT EXISTS (SELECT 1 FROM stories WHERE digest = old.digest AND relevant IS NOT NULL);
        END;

        CREATE TRIGGER release_document AFTER DELETE ON holdings
        WHEN NOT EXISTS (SELECT 1 FROM holdings WHERE document = old.document) BEGIN
            DELETE FROM documents WHERE id = old.document;
        END;

        CREATE TRIGGER forget_document AFTER DELETE ON documents BEGIN
            DELETE FROM tags WHERE document = old.id;
            DELETE FROM untagged WHERE document = old.id;
            DELETE FROM clashes WHERE document = old.id;
            INSERT INTO deletions VALUES (old.id);
        END;

        CREATE VIEW sentences AS
        SELECT spans.*, tags.tagged, tags.entities FROM (
            SELECT documents.id AS document, docno, span.key AS number,
                json_extract(span.value, '$[0]') AS start, json_extract(span.value, '$[1]') AS "end",
                substr(text, json_extract(span.value, '$[0]') + 1,
                       json_extract(span.value, '$[1]') - json_extract(span.value, '$[0]')) AS raw
            FROM documents, json_each(documents.bounds) AS span
        ) AS spans LEFT JOIN tags USING (document, number)
        """,
    )


@migrations()
def read_files_again(db: Database) -> None:
    """Format 2 has other readers. Size and mtime stay, since they tell whether a file itself has changed."""
    db.execute("UPDATE sources SET ctime = NULL WHERE path NOT LIKE 'http://%' AND path NOT LIKE 'https://%'")


@migrations()
def fold_only_copies(db: Database) -> None:
    """A story holds only copies of one text, and the log names no document that is not judged."""
    old = db.conn.execute("SELECT story, docno, source, digest FROM tellings").fetchall()
    _run(
        db,
        """
        DROP TABLE tellings;

        -- The documents that tell each story. Names are hashed, so that a deleted file leaves none behind.
        CREATE TABLE tellings (
            topic INTEGER NOT NULL,
            name INTEGER NOT NULL,  -- of the docno
            digest TEXT NOT NULL,
            source INTEGER NOT NULL,  -- of the path
            story INTEGER NOT NULL,
            judged INTEGER NOT NULL,  -- the user judged this very document, and not only a copy of it
            stamp INTEGER,  -- of the file's size and time, while it waits for a new reader
            PRIMARY KEY (topic, name, digest)
        ) WITHOUT ROWID;

        CREATE INDEX tellings_story ON tellings (story);

        CREATE INDEX stories_nearest ON stories (topic, nearest);

        -- A reason names an example only for as long as it is one.
        CREATE TRIGGER rename_example AFTER UPDATE OF docno, relevant ON stories WHEN old.relevant BEGIN
            UPDATE stories SET nearest = iif(new.relevant, new.docno, NULL)
            WHERE topic = old.topic AND nearest = old.docno;
        END;

        UPDATE stories SET nearest = NULL
        WHERE (topic, nearest) NOT IN (SELECT topic, docno FROM stories WHERE relevant)
        """,
    )
    if old:
        from trecqa.store.format1_stories import regroup

        regroup(db, old)


@migrations()
def index_passages(db: Database) -> None:
    """Headings become blocks, which serve until a file is read again, and the index is made afresh."""
    query = "SELECT id FROM documents WHERE json_extract(extras, '$.headings') IS NOT NULL"
    for (id,) in db.conn.execute(query).fetchall():
        extras, text = db.conn.execute("SELECT extras, text FROM documents WHERE id = ?", [id]).fetchone()
        known = json.loads(extras)
        edges = [0, *chain.from_iterable(known.pop("headings")), len(text)]
        known["blocks"] = linked(
            Block("heading", start, end, 1) if place % 2 else Block("paragraph", start, end)
            for place, stretch in enumerate(pairwise(edges))
            for start, end in pieces(text, *stretch, len(text))
        )
        db.conn.execute("UPDATE documents SET extras = ? WHERE id = ?", [json.dumps(known), id])
    db.execute("UPDATE segments SET raw = '', tags = NULL")


@migrations()
def narrow_topics(db: Database) -> None:
    """A topic's field filters are kept apart from the words that it learns from."""
    db.execute("ALTER TABLE topics ADD COLUMN filters TEXT NOT NULL DEFAULT ''")


@migrations()
def note_rereads(db: Database) -> None:
    db.execute("CREATE TABLE rereads (document INTEGER PRIMARY KEY)")  # new only because their reader is
    db.execute(
        """CREATE TRIGGER forget_reread AFTER DELETE ON documents BEGIN
            DELETE FROM rereads WHERE document = old.id;
        END"""
    )


@migrations()
def hash_removed_paths(db: Database) -> None:
    """A path that was removed stays out of its folder, and its name out of the database."""
    for (path,) in db.conn.execute("SELECT path FROM roots WHERE options IS NULL").fetchall():
        roots.drop(db, path)
        roots.keep_out(db, path)


FORMAT_VERSION = 2
