import sqlite3
from contextlib import closing

from trecqa import Collection


def test_it_opens_whole_without_its_sources(format_1):
    with Collection(format_1.path) as collection:
        status = collection.status()
        assert (status.format, status.documents, status.tagged) == (2, 21, status.sentences)
        assert collection.check() == []
        assert [hit.docno for hit in collection.search("Pinatubo").hits] == ["dropped"]
        assert [hit.docno for hit in collection.search("Northern Light").hits] == ["old-ferry"]
        assert [hit.docno for hit in collection.sentences("entities:SHIP").hits] == ["old-ferry"]
        assert collection.topics.judgements("money") == {"money": {"old-bank": 1, "old-match": 0}}


def test_every_file_is_marked_to_be_read_again(format_1):
    with Collection(format_1.path) as collection:
        collection.status()
    with closing(sqlite3.connect(format_1.path / "trecqa.db")) as db:
        stamps = db.execute("SELECT size > 0, mtime > 0, ctime FROM sources WHERE path != ?", [format_1.url])
        assert stamps.fetchall() == [(1, 1, None)] * 8
    format_1.restore_sources()
    with Collection(format_1.path) as collection:
        assert not collection.index(defer_tags=True).failed
        assert collection.status().documents == 21


def test_it_has_its_files_fields_at_once_and_the_readers_after_indexing(format_1):
    def docnos(query):
        return sorted(hit.docno for hit in collection.search(query, meaning=False).hits)

    mails = ["mail/fuego.eml", "mail/taal.eml"]
    with Collection(format_1.path) as collection:
        assert docnos("type:eml") == docnos("from:*") == mails
        assert "sender" not in collection.status().fields
        judged = collection.topics.judgements()
        format_1.restore_sources()
        collection.index(defer_tags=True)
        assert "sender" in collection.status().fields
        assert docnos("from:*") == mails
        assert "mail/taal.eml" in docnos(collection.show("mail/taal.eml").fields["sender"])
        assert (collection.topics.judgements(), collection.check()) == (judged, [])
