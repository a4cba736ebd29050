import pytest

from trecqa.index import commits
from trecqa.index.passages import SentenceGroups
from trecqa.index.ranking import query_terms
from trecqa.index.weighting import BM25
from trecqa.qa.retrieval import identifiers, retrieve

SETTINGS = "# Server\n" + "".join(
    f"\n## {system}\n\n### Timeout\n\nThe default is {seconds} seconds.\n"
    for system, seconds in [("Linux", 30), ("Windows", 90)]
)


def best(collection, text, count=1):
    with collection.snapshot() as snapshot:
        found = retrieve(
            snapshot, text, query_terms(text) + identifiers(text), count, BM25(), 0.7, None, None
        )
        return [sentence.raw for sentence in snapshot.sentences(found.spans)]


def test_passages_are_about_ninety_words_of_one_section(build):
    sentence = "One two three four five six seven eight nine ten. "
    text = f"# A\n\n{sentence * 27}\n\n# B\n\n{sentence * 2}\n\n|x|y|\n|-|-|\n|1|2|\n|3|4|\n"
    with build({"a.md": text}).snapshot() as snapshot:
        passages = SentenceGroups.of(snapshot.index, "passages")
        assert passages.lengths[passages.live].tolist() == [90, 90, 90, 20, 4, 4]


@pytest.mark.parametrize(("system", "seconds"), [("windows", "90"), ("linux", "30")])
def test_headings_are_context(build, system, seconds):
    assert best(build({"a.md": SETTINGS}), f"{system} timeout") == [f"The default is {seconds} seconds."]


def test_names_and_folders_are_context_but_not_those_above_the_collection(build):
    collection = build({"boiler/warranty.txt": "It ends in May.", "fridge/warranty.txt": "It ends in June."})
    assert best(collection, "fridge warranty ends") == ["It ends in June."]
    assert best(collection, "pytest") == []


def test_an_identifier_is_a_term_whole_and_in_parts(build):
    files = {
        "a.txt": "Size max here.",
        "b.txt": "Set the max_size limit there.",
        "c.txt": "KeepAliveTimeout is on.",
    }
    collection = build(files | {"d.txt": "Keep the timeout."})
    assert best(collection, "max_size", 2) == [files["b.txt"], files["a.txt"]]
    assert best(collection, "keep alive timeout") == [files["c.txt"]]


def test_a_long_manual_in_one_file_is_found_as_the_same_text_in_many(build, tmp_path):
    parts = [f"# Pump {n}\n\nIt lifts {n} litres. {'The pump hums. ' * (n % 5)}\n\n" for n in range(40)]
    one = best(build({"x.md": "".join(parts)}, name="one"), "litres pump 17", 5)
    (tmp_path / "docs/x.md").unlink()
    many = best(
        build({f"{chr(97 + n // 26)}{chr(97 + n % 26)}q.md": p for n, p in enumerate(parts)}),
        "litres pump 17",
        5,
    )
    assert one[0] == many[0] == "It lifts 17 litres."


def test_each_hit_shows_its_best_passage_whichever_segment_holds_it(build, monkeypatch):
    monkeypatch.setattr(commits, "_worth_merging", lambda *_: None)
    for name, seconds in ("a", "91"), ("b", "92"), ("c", "93"):
        collection = build({f"{name}.md": SETTINGS.replace("90", seconds), f"{name}.txt": f"Only {name}."})
    with collection.snapshot() as snapshot:
        assert len(snapshot.index.segments) == 3
    hits = collection.search("windows timeout").hits
    assert [hit.snippet for hit in hits] == [f"The default is {n} seconds." for n in (91, 92, 93)]


def test_a_hit_shows_and_cites_its_best_passage(build):
    [hit] = build({"a.md": SETTINGS}).search("windows timeout").hits
    assert (hit.snippet, hit.section, hit.line) == (
        "The default is 90 seconds.",
        ["Server", "Windows", "Timeout"],
        13,
    )
