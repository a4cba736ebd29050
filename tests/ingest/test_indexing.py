import gzip
import json
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing
from email.message import EmailMessage

import pytest

from tests.readers.samples import zipped
from trecqa import Collection, Columns, InputError


@pytest.fixture
def docs(tmp_path):
    return tmp_path / "docs"


def lines(*records):
    return "\n".join(json.dumps({"id": id, "text": text}) for id, text in records)


def counts(result):
    return result.added, result.updated, result.removed, result.unchanged


def refresh(collection, *paths, **options):
    return collection.index(*paths, defer_tags=True, **options)


def docnos(collection, query):
    return [hit.docno for hit in collection.search(query, k=100).hits]


def test_only_what_changed_is_touched(build, docs):
    collection = build(
        {"a.txt": "It costs 40 euros.", "b.txt": "heron", "c.jsonl": lines(("1", "eel"), ("2", "pike"))}
    )
    (docs / "a.txt").write_text("It costs 55 euros.")
    (docs / "b.txt").unlink()
    (docs / "c.jsonl").write_text(lines(("2", "pike"), ("3", "carp"), ("1", "eel")))
    assert collection.search("euros").hits[0].changed
    assert counts(refresh(collection)) == (1, 1, 1, 2)
    assert [(hit.snippet, hit.changed) for hit in collection.search("euros").hits] == [
        ("It costs 55 euros.", False)
    ]
    assert docnos(collection, "40 heron") == []
    assert collection.show("1").line == 3
    assert counts(refresh(collection)) == (0, 0, 0, 4)
    (docs / "b.txt").write_text("heron")
    refresh(collection)
    assert docnos(collection, "heron") == ["docs/b.txt"]
    assert collection.check() == []


def test_the_sentences_view_has_the_three_fields(build):
    collection = build({"a.txt": "Él came. Mara Voss left Graz."}, tag=True)
    with closing(sqlite3.connect(collection.path / "trecqa.db")) as db:
        raw, tagged, entities = db.execute("SELECT raw, tagged, entities FROM sentences").fetchall()[1]
    assert (raw, tagged) == ("Mara Voss left Graz.", "Mara/PROPN Voss/PROPN left/VERB Graz/PROPN ./PUNCT")
    assert json.loads(entities)[0] == ["PERSON", "Mara Voss", 0, 9]


def test_indexing_one_path_leaves_the_others(build, tmp_path):
    collection = build({"a.txt": "otter"})
    (tmp_path / "docs2").mkdir()
    (tmp_path / "docs2/b.txt").write_text("otter")
    assert counts(refresh(collection, tmp_path / "docs2")) == (1, 0, 0, 0)
    assert collection.remove(tmp_path / "docs") == 1
    assert docnos(collection, "otter") == ["docs2/b.txt"]


def test_alike_names_get_docnos_of_their_own(build):
    names = ["q1 plan.txt", "q1_plan.txt", "a/n.txt", "b/n.txt", "x/a/n.txt"]
    hits = build(dict.fromkeys(names, "otter")).search("otter").hits
    assert [hit.docno for hit in hits] == [
        "a/n.txt",
        "b/n.txt",
        "docs/q1%20plan.txt",
        "docs/q1_plan.txt",
        "x/a/n.txt",
    ]
    assert all(os.path.isfile(hit.source) for hit in hits)


def test_a_record_in_two_files_is_stored_once_and_outlives_either(build, docs):
    collection = build(
        {"a.jsonl": lines(("1", "An otter.")), "b.jsonl": lines(("1", "An  otter."), ("2", "eel"))}
    )
    assert (collection.status().documents, collection.show("1").source) == (2, str(docs / "a.jsonl"))
    (docs / "a.jsonl").unlink()
    assert counts(refresh(collection)) == (0, 0, 0, 2)
    assert collection.show("1").source == str(docs / "b.jsonl")


def test_one_id_for_two_texts_keeps_both(build, docs):
    collection = build({"a.jsonl": lines(("1", "otter"))})
    (docs / "b.jsonl").write_text(lines(("1", "heron"), ("1", "eel")))
    assert [clash.docno for clash in refresh(collection).clashes] == ["1@b.jsonl", "1@docs/b.jsonl"]
    (docs / "b.jsonl").write_text(lines(("1", "heron"), ("1", "pike")))
    assert counts(refresh(collection)) == (0, 1, 0, 2)
    assert [docnos(collection, word) for word in ("otter", "heron", "pike")] == [
        ["1"],
        ["1@b.jsonl"],
        ["1@docs/b.jsonl"],
    ]


def test_a_record_that_moves_and_changes_keeps_its_docno(build, docs):
    collection = build({"old.jsonl": lines(("1", "otter"))})
    (docs / "old.jsonl").unlink()
    (docs / "new.jsonl").write_text(lines(("1", "heron")))
    result = refresh(collection)
    assert (counts(result), result.clashes, docnos(collection, "heron")) == ((0, 1, 0, 0), [], ["1"])
    assert collection.check() == []


def test_rows_without_ids_keep_their_docnos_when_sorted(build, docs):
    collection = build({"a.csv": "title,text\nOne,otter\nTwo,heron\n"})
    before = docnos(collection, "otter")
    (docs / "a.csv").write_text("title,text\nTwo,heron\nOne,otter\n")
    assert (counts(refresh(collection)), docnos(collection, "otter")) == ((0, 0, 0, 2), before)


def test_a_moved_file_is_not_tagged_again(build, docs):
    collection = build({"a.txt": "Mara Voss left."}, tag=True)
    (docs / "a.txt").rename(docs / "b.txt")
    assert (refresh(collection).untagged_words, collection.status().tagged) == (0, 1)


def test_what_is_left_out(build, docs):
    clutter = [
        ".hidden.txt",
        ".git/a.txt",
        "env/pyvenv.cfg",
        "env/a.txt",
        "photo.png",
        "drafts/a.txt",
        "b.md",
    ]
    collection = build(dict.fromkeys(["a.txt", *clutter], "otter"), name="docs/index")
    result = refresh(collection, docs, include=["*.TXT", "*.png"], exclude=["drafts"])
    assert (result.unsupported, docnos(collection, "otter")) == ({".png": 1}, ["docs/a.txt"])
    (docs / "drafts/new.txt").write_text("otter")
    assert counts(refresh(collection)) == counts(refresh(collection, docs)) == (0, 0, 0, 1)
    assert refresh(collection, docs, exclude=[]).added == 2


def test_columns_are_remembered(tmp_path):
    (table := tmp_path / "a.csv").write_text("key,blurb,text\n7,otter,heron\n")
    with Collection(tmp_path / "index") as collection:
        refresh(collection, table)
        refresh(collection, table, columns=Columns(id="key", text="blurb"))
        table.write_text("key,blurb,text\n7,otter,heron\n8,otter,eel\n")
        refresh(collection)
        assert (docnos(collection, "otter"), docnos(collection, "heron")) == (["7", "8"], [])


def test_a_removed_file_stays_out_until_it_is_named_again(build, docs):
    collection = build({"a.txt": "otter", "b.txt": "otter"})
    collection.remove(docs / "a.txt")
    assert refresh(collection).added == 0
    again = refresh(collection, docs)
    assert (again.added, again.kept_out, refresh(collection, docs.parent).added) == (
        0,
        [str(docs / "a.txt")],
        0,
    )
    assert (refresh(collection, docs / "a.txt").added, refresh(collection, docs).kept_out) == (1, [])
    with pytest.raises(InputError, match="nothing"):
        collection.remove(docs / "c.txt")


@pytest.mark.parametrize("state", ["missing", "empty"])
def test_an_unmounted_source_removes_nothing(build, docs, state):
    collection = build({"a.txt": "otter"})
    shutil.rmtree(docs)
    if state == "empty":
        docs.mkdir()
    [failure] = refresh(collection).failed
    assert state in failure.reason
    assert "trecqa remove" in failure.reason
    assert docnos(collection, "otter") == ["docs/a.txt"]


def test_bad_files_are_named_and_keep_their_documents(build, docs):
    collection = build({"a.txt": "otter", "c.jsonl": lines(("1", "eel"), ("2", "pike"))})
    (docs / "b.txt.gz").write_bytes(gzip.compress(b"otter"))
    (docs / "c.jsonl").write_text(lines(("1", "carp")) + '\n{"id": 7, "blurb": "x"}')
    (docs / "dangling.txt").symlink_to("nowhere")
    (docs / "loop").symlink_to(docs)
    (docs / "cut.pdf").write_bytes(b"%PDF-1.4\n1 0 obj")
    os.mkfifo(docs / "pipe.txt")
    with zipfile.ZipFile(docs / "mixed.zip", "w") as archive:
        archive.writestr("good.txt", "otter")
        archive.writestr("bad.pdf", "%PDF-1.4")
    for _ in range(2):
        failed = {os.path.basename(failure.source) for failure in refresh(collection).failed}
        assert failed == {"c.jsonl", "dangling.txt", "loop", "cut.pdf", "mixed.zip"}
    assert len(docnos(collection, "otter")) == 3
    assert docnos(collection, "eel pike carp") == ["1", "2"]


def test_results_do_not_depend_on_the_steps_of_the_build(tmp_path, examples, monkeypatch):
    monkeypatch.setattr("trecqa.index.commits._SMALL_SEGMENT", 0)
    monkeypatch.setattr("trecqa.index.commits._GROWTH", 2)
    (extra := tmp_path / "extra.txt").write_text("A bridge on the Moon.")
    with Collection(tmp_path / "steps") as steps:
        for number, file in enumerate(
            sorted(os.scandir(examples.status().sources[0]), key=lambda f: f.name[::-1])
        ):
            refresh(steps, file, *[extra] * (number == 3))
        steps.remove(extra)
        with steps.snapshot() as snapshot:
            assert 1 < len(snapshot.index.segments) < 7
            assert snapshot.index.documents.count < snapshot.index.documents.size
        for scheme in ("bm25", "ltc.ltc", "Lnu.apn"):
            for search in (Collection.search, Collection.sentences):
                options = {"weighting": scheme, "expand": True}
                assert search(steps, "first bridge moon", **options) == search(
                    examples, "first bridge moon", **options
                )
        assert steps.similar(text="a long bridge") == examples.similar(text="a long bridge")
        for method in ("neural", "focus"):
            question = "Who discovered penicillin?"
            assert steps.ask(question, method=method) == examples.ask(question, method=method)


def test_a_file_larger_than_a_batch(build, monkeypatch):
    monkeypatch.setattr("trecqa.ingest.parsing._BATCH_CHARACTERS", 1000)
    monkeypatch.setattr("trecqa.index.commits.MAX_SEGMENT", 700)
    collection = build({"a.jsonl": lines(*((str(n), f"otter number{n} " * 9) for n in range(100)))})
    with collection.snapshot() as snapshot:
        assert len(snapshot.index.segments) > 2
    assert (len(docnos(collection, "otter")), docnos(collection, "number77"), collection.check()) == (
        100,
        ["77"],
        [],
    )


def test_megabytes_on_one_line(build):
    collection = build({"a.txt": "otter " * 400_000 + "heron"})
    assert collection.sentences("heron").hits[0].raw.endswith("otter heron")


def test_compact_erases_removed_text(build, docs):
    collection = build({"a.txt": "Zanzibarite is secret.", "b.txt": "otter " * 500}, tag=True)
    (docs / "zanzibarite.txt").write_text("heron")
    collection.index()
    collection.remove(docs / "a.txt", docs / "zanzibarite.txt")
    collection.compact()
    assert not [
        file for file in collection.path.rglob("*") if file.is_file() and b"anzibarit" in file.read_bytes()
    ]
    assert (docnos(collection, "otter"), collection.check()) == (["docs/b.txt"], [])


def test_an_unmounted_disk_keeps_what_was_named_inside_it(build, docs):
    collection = build({"sub/a.txt": "otter", "b.txt": "otter"})
    refresh(collection, docs / "sub", docs / "b.txt")
    shutil.rmtree(docs)
    docs.mkdir()
    assert (len(refresh(collection).failed), len(docnos(collection, "otter"))) == (2, 2)


def test_a_named_file_may_be_deleted_from_a_followed_folder(build, docs):
    collection = build({"a.txt": "otter", "b.txt": "otter"})
    refresh(collection, docs / "b.txt")
    (docs / "b.txt").unlink()
    result = refresh(collection)
    assert (result.removed, result.failed, collection.status().sources) == (1, [], [str(docs)])


def test_exclusions_reach_all_that_is_below_the_root_and_nothing_above(build, docs, monkeypatch):
    names = ["a.txt", "secret1.txt", "sub/b.txt", "sub/secret2.txt", "old/c.txt"]
    collection = build(dict.fromkeys(names, "otter"))
    with zipfile.ZipFile(docs / "z.zip", "w") as archive:
        archive.writestr("d.txt", "otter")
        archive.writestr("secret3.txt", "otter")
    refresh(collection, docs, docs / "sub", docs / "secret1.txt")
    monkeypatch.chdir(docs.parent)
    refresh(collection, "docs", exclude=["secret*", "docs", "docs/old"])
    assert docnos(collection, "otter") == ["docs/a.txt", "docs/z.zip/d.txt", "sub/b.txt"]


@pytest.mark.parametrize("member", ["b.jsonl", "Minutes: May  2024.jsonl"])
def test_only_the_failed_member_of_an_archive_keeps_its_documents(build, docs, member):
    def pack(members):
        with zipfile.ZipFile(docs / "z.zip", "w") as archive:
            for name, text in members.items():
                archive.writestr(name, text)

    collection = build({"first.txt": "heron"})
    pack({"a.txt": "otter", member: lines(("1", "otter"))})
    refresh(collection)
    pack({member: lines(*((str(n), "heron") for n in range(3000))) + "\n{"})
    assert (len(refresh(collection).failed), docnos(collection, "otter")) == (1, ["1"])


def test_a_failed_member_of_an_attached_archive_harms_only_itself(build, docs):
    collection, mail = build({"first.txt": "heron"}), EmailMessage()
    mail["From"] = "ann@example.org"
    mail.set_content("See these.")
    archive = zipped({"a.jsonl": lines(("half", "otter")) + "\n{", "b.jsonl": lines(("inner", "otter"))})
    for name, data in {"a.jsonl": lines(("outer", "otter")).encode(), "z.zip": archive}.items():
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    (docs / "a.eml").write_bytes(mail.as_bytes())
    [failure] = refresh(collection).failed
    assert docnos(collection, "otter") == ["inner", "outer"]
    assert failure.reason.startswith("z.zip: a.jsonl: line ")


def test_a_link_is_known_by_its_own_name(build, docs):
    collection = build({"a.txt": "otter"})
    (docs / "alias.txt").symlink_to("a.txt")
    assert (refresh(collection).added, refresh(collection, docs / "alias.txt").added) == (1, 0)
    collection.remove(docs / "alias.txt")
    assert docnos(collection, "otter") == ["docs/a.txt"]


def test_a_shared_record_takes_a_new_date(build):
    build(dict.fromkeys(["a.csv", "b.csv"], "id,date,text\n1,2020-01-01,otter"))
    assert docnos(
        build(dict.fromkeys(["a.csv", "b.csv"], "id,date,text\n1,2024-01-01,otter")), "date:2024"
    ) == ["1"]


def test_an_id_comes_back_when_its_clash_ends(build, docs):
    collection = build({"a.jsonl": lines(("1", "otter")), "b.jsonl": lines(("1", "heron"))})
    assert collection.remove(docs / "a.jsonl") == 1
    assert (docnos(collection, "heron"), collection.check()) == (["1"], [])


def test_a_file_that_can_no_longer_be_read_is_named(build, docs):
    collection = build({"README": "otter"})
    (docs / "README").write_bytes(bytes(range(32)) * 9)
    assert [failure.source for failure in refresh(collection).failed] == [str(docs / "README")]


@pytest.mark.parametrize("absolute", [False, True])
def test_exclusions_add_up_and_hold_in_a_folder_that_is_named(build, docs, absolute):
    collection = build(dict.fromkeys(["hr/a.txt", "pay/a.txt", "sub/a.txt", "sub/old/a.txt"], "otter"))
    for glob in (str(docs / "hr") if absolute else "hr", "pay", "sub/old"):
        refresh(collection, docs, exclude=[glob])
    refresh(collection, docs / "sub")
    assert docnos(collection, "otter") == ["sub/a.txt"]
    assert refresh(collection, docs / "hr").added == 1
    assert refresh(collection, docs, exclude=["", "pay"]).added == 1
    assert docnos(collection, "otter") == ["hr/a.txt", "old/a.txt", "sub/a.txt"]


def test_a_folder_that_is_removed_whole_starts_afresh(build, docs):
    collection = build({"a.txt": "otter", "b.txt": "otter"})
    collection.remove(docs / "a.txt")
    collection.remove(docs)
    assert refresh(collection, docs).added == 2


def test_a_dangling_link_that_would_not_be_read_is_no_failure(build, docs):
    collection = build({"a.txt": "otter"})
    (docs / "jquery.js").symlink_to("nowhere")
    assert refresh(collection).failed == []


def test_each_column_is_remembered_by_itself(tmp_path):
    (table := tmp_path / "tickets.csv").write_text("Ticket,Problem,Opened\nT1,Pump fails.,01/02/2024\n")
    with Collection(tmp_path / "index") as collection:

        def indexed(**columns):
            assert not collection.index(table, columns=Columns(**columns), defer_tags=True).failed
            (hit,) = collection.search("pump").hits
            return hit.docno, hit.date

        assert indexed(id="Ticket", text="Problem") == ("T1", None)
        assert indexed(date="Opened:dmy") == ("T1", "2024-02-01")
        docno, date = indexed(id="")
        assert (len(docno), date) == (16, "2024-02-01")
        assert "named text" in collection.index(table, columns=Columns(), defer_tags=True).failed[0].reason
