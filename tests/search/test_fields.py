"""What a document says about itself: kept, shown, found by plain words, and kept from what learns."""

import json

import numpy as np
import pytest

from trecqa import Collection
from trecqa.index import commits

RIS = """TY  - JOUR
TI  - Folic acid in pregnancy
AU  - Okonkwo, Adaeze
JO  - Lancet
DO  - 10.1000/xyz123
KW  - neural tube
AB  - A trial of supplements.
ER  -
"""
MAIL = "From: Ann Lee <ann@example.org>\nTo: bob@example.com\nMessage-ID: <m>\nSubject: Lunch\n\nAt noon."
FILES = {
    "refs.ris": RIS,
    "lunch.eml": MAIL,
    "home/Boiler warranty.md": "# Cover\n\nIt runs for ten years.",
    "rows.csv": "id,text,team\n1,The printer jams.,hardware\n2,The invoice is late.,billing\n",
}
PEOPLE = [("", "ann"), ("", "bob"), ("-", "*")]


def docnos(collection, query, **options):
    return sorted(hit.docno for hit in collection.search(query, meaning=False, **options).hits)


def test_plain_words_find_a_name_and_metadata(build):
    collection = build(FILES)
    for query in ("okonkwo", "lancet", "10.1000/xyz123", "neural tubes"):
        assert docnos(collection, query) == ["10.1000/xyz123"]
        assert collection.search(query, meaning=False).suggestion is None
    assert docnos(collection, "boiler warranty") == ["home/Boiler%20warranty.md"]
    assert docnos(collection, "ann@example.org") == ["docs/lunch.eml"]
    assert docnos(collection, "billing") == docnos(collection, "rows") == docnos(collection, "home") == []


def test_a_hit_and_the_status_give_the_fields(build, tmp_path):
    collection = build(FILES)
    expected = {"team": "hardware", "name": "rows.csv", "folder": str(tmp_path / "docs"), "type": "csv"}
    assert collection.search("printer").hits[0].fields == expected
    assert collection.sentences("printer", fields=False).hits[0].fields == expected
    names = "author doi folder journal keywords name recipient sender team type"
    assert collection.status().fields == names.split()
    collection.remove(tmp_path / "docs" / "rows.csv")
    assert "team" not in collection.status().fields


@pytest.mark.parametrize("weighting", ["bm25", "lnc.ltc", "atc.atc", "Lnu.ltu"])
def test_scores_do_not_depend_on_how_the_collection_was_built(build, monkeypatch, weighting):
    rows = [
        {"id": "a", "text": "Heron and otter.", "author": "Heron, Pike"},
        {"id": "b", "text": "...", "author": "Heron"},
        {"id": "c", "text": "A pike."},
    ]
    monkeypatch.setattr(commits, "_worth_merging", lambda *_: None)
    build({"0.jsonl": json.dumps(rows[0]), "1.jsonl": json.dumps(rows[1] | {"keywords": "pike; otter"})})
    stepwise = build({f"{n}.jsonl": json.dumps(row) for n, row in enumerate(rows) if n})
    found = [
        [(hit.docno, hit.score) for hit in each.search("heron pike otter", weighting=weighting).hits]
        for each in (stepwise, build({}, "whole"))
    ]
    assert found[0] == found[1]
    assert sorted(docno for docno, score in found[0] if 0 < score < np.inf) == ["a", "b", "c"]
    assert stepwise.rank(["heron pike otter"], weighting=weighting) == [found[0]]
    assert stepwise.check() == []


def test_a_copy_is_still_wholly_similar(build):
    [hit, *_] = build(FILES).similar(text="Folic acid in pregnancy. A trial of supplements.").hits
    assert (hit.docno, hit.score) == ("10.1000/xyz123", 1)


def test_a_record_that_moves_takes_its_new_files_name(build, tmp_path):
    collection = build(FILES)
    assert docnos(collection, "name:rows") == ["1", "2"]
    (tmp_path / "docs" / "rows.csv").rename(tmp_path / "docs" / "tickets.csv")
    collection.index(defer_tags=True)
    assert (docnos(collection, "name:rows"), docnos(collection, "name:tickets")) == ([], ["1", "2"])


@pytest.mark.parametrize("column", ["customer", "author"])
def test_rows_that_differ_only_in_a_column_are_all_kept(build, column):
    collection = build({"rows.csv": f"text,{column}\nIt jams.,Ann\nIt jams.,Bob\nIt jams.,Bob\nIt jams.,\n"})
    [ann], [bob], [nobody] = (docnos(collection, f"{sign}{column}:{value}") for sign, value in PEOPLE)
    assert docnos(collection, "jams") == sorted({ann, bob, nobody}) and len({ann, bob, nobody}) == 3
    assert collection.check() == []


def test_an_edited_column_is_seen_though_another_file_holds_the_row(build):
    table = "id,text,state\n1,It jams.,{}\n"
    assert build({"a.csv": table.format("open"), "b.csv": table.format("open")}).status().documents == 1
    collection = build({"b.csv": table.format("closed")})
    assert (docnos(collection, "state:open"), docnos(collection, "state:closed")) == (["1"], ["1@b.csv"])


def test_two_exports_of_a_reference_are_one_document_which_gains_fields(build):
    bare = RIS.replace("AU  - Okonkwo, Adaeze\n", "")
    build({"a.ris": bare, "b.ris": bare.replace("Lancet", "The Lancet")})
    collection = build({"b.ris": RIS})
    assert docnos(collection, "author:okonkwo name:a") == ["10.1000/xyz123"]
    assert (collection.status().documents, collection.check()) == (1, [])


@pytest.mark.parametrize("fuller", ["a.ris", "b.ris"])
def test_the_fuller_export_gives_the_fields_whichever_is_read_first(build, tmp_path, fuller):
    bare = RIS.replace("AU  - Okonkwo, Adaeze\n", "")
    (tmp_path / "docs").mkdir()
    for name in ("a.ris", "b.ris"):
        (tmp_path / "docs" / name).write_text(RIS if name == fuller else bare)
    with Collection(tmp_path / "index") as collection:
        done = collection.index(tmp_path / "docs", defer_tags=True)
        assert (done.added, done.updated, done.removed, done.unchanged) == (1, 0, 0, 0)
        assert docnos(collection, "folic author:okonkwo name:a name:b") == ["10.1000/xyz123"]
        assert collection.check() == []
