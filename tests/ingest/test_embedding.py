import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest

from trecqa import collection as facade
from trecqa.filtering.default_settings import DefaultSettings
from trecqa.filtering.vectoriser import Vectoriser
from trecqa.ingest import background, embedding
from trecqa.models import embedder
from trecqa.search.meaning import Meaning
from trecqa.store import embeddings

MANUAL = "# Boiler\n\n## Lighting\n\nTurn the dial.\n\n## Draining\n\n### Tools\n\nFetch a hose.\n"
NOTES = {f"{n}.txt": f"The otter swam {n} lengths." for n in range(12)}


@pytest.fixture
def embedded_texts(monkeypatch):
    """The texts that the model has had to read."""
    seen, vectors = [], embedder.vectors
    monkeypatch.setattr(
        embedder, "vectors", lambda texts, device: seen.extend(texts) or vectors(texts, device)
    )
    return seen


def embedded(collection):
    return embedding.embedded_documents(collection.store)


def cosines(collection):
    with collection.snapshot() as snapshot:
        found = Meaning.of(snapshot, "cpu").near("an animal in water").cosines
    return sorted(found[~np.isnan(found)].tolist())


def test_a_passage_is_read_after_its_title_and_trail(build, embedded_texts):
    collection = build({"m.md": MANUAL, "r.jsonl": '{"id": "r", "title": "Only a title", "text": ""}'})
    assert (embedded(collection), collection.embed(), embedded(collection)) == (0, 3, 2)
    assert sorted(embedded_texts) == [
        "Boiler: Draining: Tools Fetch a hose.",
        "Boiler: Lighting Turn the dial.",
        "Only a title",
    ]


def test_an_edit_or_a_move_embeds_only_what_changed(build, embedded_texts, tmp_path):
    collection = build({"m.md": MANUAL})
    collection.embed()
    embedded_texts.clear()
    (tmp_path / "docs" / "m.md").unlink()
    assert embedded(build({"elsewhere/n.md": MANUAL})) == 1
    assert embedded(build({"elsewhere/n.md": MANUAL.replace("hose", "bucket")})) == 0
    assert (collection.embed(), embedded(collection)) == (1, 1)
    assert embedded_texts == ["Boiler: Draining: Tools Fetch a bucket."]


def test_search_and_filtering_share_the_vectors_of_short_documents(build, embedded_texts):
    collection = build({"a.jsonl": '{"id": "a", "title": "Herons", "text": "They stand\\nin marshes."}'})
    collection.embed()
    build({"b.jsonl": '{"id": "b", "title": "Taxes", "text": "They rise."}'})
    with collection.snapshot() as snapshot:
        Vectoriser(DefaultSettings().representation()).stored(snapshot, snapshot.stream_order())
    assert (collection.embed(), embedded_texts) == (0, ["Herons They stand in marshes.", "Taxes They rise."])


def test_index_embeds_a_little_at_once_and_before_it_tags(build, tmp_path, monkeypatch):
    collection = build(NOTES)
    assert collection.index(defer_tags=True).unembedded_words == 60
    monkeypatch.setattr(facade, "MAX_EAGER_EMBEDDING", 59)
    when_tagging = []
    monkeypatch.setattr(collection, "tag", lambda executor: when_tagging.append(embedded(collection)))
    assert collection.index().unembedded_words == 60
    (tmp_path / "docs" / "0.txt").unlink()
    assert (collection.index().unembedded_words, when_tagging) == (0, [0, 11])


def test_an_interrupted_job_resumes_within_a_document(build, monkeypatch):
    files = {"log.md": "\n\n".join(f"## Day {n}\n\n{text}" for n, text in enumerate(NOTES.values()))}
    whole, collection, save = build(files, "whole"), build(files), embedding._save
    assert whole.embed() == 12

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(embedding, "_BATCH_CHARACTERS", 1)
        patched.setattr(embedding, "_save", save_and_stop)
        collection.embed()
    assert (embedded(collection), collection.embed(), collection.embed()) == (0, 11, 0)
    assert cosines(collection) == cosines(whole)


def test_a_kill_in_the_middle_of_a_write_loses_only_that_write(build):
    collection = build(NOTES)
    collection.embed()
    before = cosines(collection)
    script = f"""import os, pathlib, numpy
from trecqa.store import embeddings
with embeddings.writing(pathlib.Path({str(collection.path)!r})) as stored:
    stored.keep_only([])
    stored.add({{str(n): numpy.ones(384, "int8") for n in range(20_000)}}, [])
    os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -signal.SIGKILL
    assert (collection.path / "embeddings.db-journal").stat().st_mode & 0o777 == 0o600
    assert (embedded(collection), cosines(collection)) == (12, before)


def test_compact_erases_the_vectors_of_what_is_gone_and_keeps_the_rest(build, tmp_path, monkeypatch):
    monkeypatch.setattr(embeddings, "_BLOCK", 5)
    secret = "The key lies under the mat."
    collection, other = build(NOTES | {"0-secret.txt": secret}), build({}, "other")
    collection.embed()
    traces = [
        embedder.vectors([secret], "cpu").tobytes(),
        collection.show(tmp_path / "docs" / "0-secret.txt").digest.encode(),
    ]
    file = collection.path / "embeddings.db"
    assert all(trace in file.read_bytes() for trace in traces)
    for each in (collection, other):
        each.remove(tmp_path / "docs" / "0-secret.txt")
    other.embed()
    assert cosines(collection) == cosines(other)
    collection.compact()
    assert not any(trace in file.read_bytes() for trace in traces)
    assert (collection.embed(), cosines(collection)) == (0, cosines(other))


def test_nothing_is_kept_of_a_document_that_is_erased_while_it_is_embedded(build, tmp_path, monkeypatch):
    collection, save = build(NOTES), embedding._save

    def erase_and_save(*arguments):
        collection.remove(tmp_path / "docs" / "3.txt")
        collection.compact()
        save(*arguments)

    monkeypatch.setattr(embedding, "_save", erase_and_save)
    collection.embed()
    with embeddings.reading(collection.path) as stored:
        assert stored.rows(NOTES.values()).keys() == set(NOTES.values()) - {NOTES["3.txt"]}


def overwrite(file):
    file.write_text("not a database" * 100)


def cut_short(file):
    os.truncate(file, file.stat().st_size // 2)


def misnumbered(file):
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE entries SET rows = x'ffffff7f' WHERE id = 3")


def as_released(file):
    file.unlink()
    with closing(sqlite3.connect(file)) as db:
        db.execute("CREATE TABLE embeddings (digest TEXT PRIMARY KEY, model TEXT, vector BLOB)")


@pytest.mark.parametrize("spoil", [os.unlink, overwrite, cut_short, misnumbered, as_released])
def test_a_spoilt_store_is_made_again_and_search_goes_on_meanwhile(build, spoil):
    collection = build(NOTES)
    collection.embed()
    before = cosines(collection)
    spoil(collection.path / "embeddings.db")
    collection = build({})  # opened anew
    assert (embedded(collection), len(collection.search("otter").hits)) == (0, 10)
    assert (collection.embed(), cosines(collection)) == (12, before)


def test_embed_notices_vectors_that_were_overwritten(build):
    collection = build(NOTES)
    collection.embed()
    before, file = cosines(collection), collection.path / "embeddings.db"
    file.write_bytes(
        file.read_bytes().replace(embedder.vectors([NOTES["3.txt"]], "cpu").tobytes(), bytes(384))
    )
    assert cosines(collection) != before
    assert (collection.embed(), cosines(collection)) == (12, before)


def test_the_command_finishes_what_index_left(in_process, tmp_path):
    (tmp_path / "m.md").write_text(MANUAL)
    assert "await `trecqa embed`" in in_process("index", "m.md", "--defer-tags").stderr
    assert in_process("embed", "--json") == {"embedded": 2}
    assert in_process("embed").stdout == "Embedded 0 passages.\n"
    assert "there is no collection" in in_process("embed", "-i", "other", status=1).stderr


def test_a_server_embeds_what_waits_and_what_comes_later(build, monkeypatch):
    monkeypatch.setattr(background, "_NICENESS", 0)  # or a busy machine would starve it
    collection, failures = build(NOTES), []

    def wait_for(count):
        for _ in range(1200):
            if embedded(collection) == count or failures:
                break
            time.sleep(0.1)
        return embedded(collection), failures

    with collection.embedding_meanwhile(failures.append):
        assert wait_for(12) == (12, [])
        build({"m.md": MANUAL})
        assert wait_for(13) == (13, [])
