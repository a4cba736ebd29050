"""Filters, meaning, the letter and paging, each with the others."""

import json

import pytest

ROWS = [
    ("Smith", "Doctors set max_dose with care at IBM."),
    ("Smith", "Physicians treat their patients in the hospital and prescribe medicine."),
    ("Smith", "The max dose is what doctors at Microsoft avoid."),
    ("Jones", "Doctors at Google raise max_dose."),
    ("Jones", "Physicians and nurses examine the sick at the clinic."),
    ("Jones", "The key is author:Jones in the file."),
]


@pytest.fixture
def collection(build):
    rows = [{"id": str(n), "author": author, "text": text} for n, (author, text) in enumerate(ROWS)]
    return build({"a.jsonl": "\n".join(map(json.dumps, rows))})


def found(results):
    return "".join(hit.docno for hit in results.hits)


def test_a_filter_with_meaning_and_pages(collection):
    collection.embed()
    whole = collection.search("doctors author:Smith")
    assert (sorted(found(whole)), whole.total, whole.meaning) == (["0", "1", "2"], 2, True)
    assert [hit.docno for hit in whole.hits if hit.by_meaning] == ["1"]
    assert [collection.search("doctors author:Smith", 1, offset=n).hits[0] for n in range(3)] == whole.hits
    assert found(collection.search("max_dose author:Smith")).startswith("02")
    for options in {"meaning": False}, {"weighting": "bm25"}, {"literal": True}:
        assert not collection.search("doctors author:Smith", **options).meaning


def test_a_filter_with_the_letter(collection):
    assert found(collection.search("max_dose author:Jones", literal=True)) == "3"
    assert found(collection.search('author:Smith "max_dose"', literal=True)) == "0"
    assert found(collection.search("is author:Jones", literal=True)) == "5"
    assert found(collection.sentences("x_do author:Smith", literal=True, entities=["ORG"])) == "0"
    assert collection.search("MAX_DOSE author:Jones", literal=True).suggestion == "max_dose author:Jones"
    for query in "max_dose author: Jones", "max_dose autor:Jones", "author:Smith":
        assert not collection.search(query, literal=True).hits
    assert "author" in collection.search("max_dose autor:Jones", literal=True).notes[0]


def test_a_filter_with_counts(collection):
    counts = collection.sentences("doctors entities:ORG author:Smith", k=1, count=True).counts
    assert [(count.text, count.count) for count in counts] == [("IBM", 1), ("Microsoft", 1)]
