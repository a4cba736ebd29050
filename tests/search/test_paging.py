import json

import pytest

BODY = (
    "The boiler was fitted in March by Voss and Sons, who guarantee its burner for 12 years. A yearly service keeps "
    "the guarantee alive, and the installer must stamp the booklet. Limescale, frost and floods are excluded. "
    "Claims go to the depot in Leeds, with the receipt and a photograph of the serial plate."
)
MARKDOWN = f"# Boiler warranty\n\n{BODY}"


def page(title, body):
    return f"<html><title>{title} | Home</title><h1>{title}</h1><p>{body}</p></html>"


def groups(results):
    return sorted(sorted(each.docno[5:] for each in (hit, *hit.copies)) for hit in results.hits)


def test_pages_follow_one_another(build):
    files = {f"{n}.txt": f"An otter {'swims ' * (n % 4)}past pier {n}." for n in range(23)}
    collection = build(files | {f"{n}.md": files[f"{n}.txt"] for n in range(12)} | {"other.txt": "A heron."})
    for search in collection.search, collection.sentences:
        for query in "otter", '"an otter"':
            whole = search(query, 100, **({"fields": False} if search == collection.sentences else {}))
            assert (len(whole.hits), whole.total) == (23, 35)
            pages = [search(query, 5, offset=offset) for offset in range(0, 30, 5)]
            assert [(h.docno, h.copies) for p in pages for h in p.hits] == [
                (h.docno, h.copies) for h in whole.hits
            ]
            assert [p.next_offset for p in pages] == [5, 10, 15, 20, None, None]
            assert {p.total for p in pages} == {35}
    assert collection.search("otter", offset=10**30).hits == []


def test_one_text_in_several_formats_takes_one_rank(build):
    wrapped = "Boiler warranty\n\n" + BODY.replace("guarantee its", "guaran-\ntee its") + "\n\nPage 1"
    collection = build({"a.md": MARKDOWN, "b.html": page("Boiler warranty", BODY), "c.txt": wrapped})
    assert groups(collection.search("limescale", k=1)) == [["a.md", "b.html", "c.txt"]]
    assert groups(collection.sentences("limescale", fields=False)) == [["a.md", "b.html", "c.txt"]]
    assert groups(collection.search("limescale", sources=["*.md", "*.txt"])) == [["a.md", "c.txt"]]
    assert len(collection.rank(["limescale"])[0]) == 3
    assert len(collection.similar("docs/a.md").hits) == 2


@pytest.mark.parametrize(
    "other",
    [
        BODY.replace("12", "10"),
        BODY.replace("Leeds", "York"),
        BODY.replace("are excluded", "are not excluded"),
        f"{BODY} The pump is covered too, for half as long, but its seals are left to the owner.",
    ],
)
def test_another_version_keeps_its_rank(build, other):
    collection = build({"a.md": MARKDOWN, "b.html": page("Boiler warranty", other)})
    assert groups(collection.search("limescale")) == [["a.md"], ["b.html"]]


def test_one_figure_parts_two_long_versions(build):
    filler = " ".join(f"Clause {n} binds party {n * 7}." for n in range(600))
    files = {"a.md": f"{filler} The fee is 90 euros.", "b.txt": f"{filler} The fee is 95 euros."}
    collection = build(files | {"c.rst": files["b.txt"]})
    assert groups(collection.search("fee")) == [["a.md"], ["b.txt", "c.rst"]]


def test_references_are_copies_only_under_one_title(build):
    rows = [{"id": id, "title": title, "text": "No abstract is available."} for id, title in ("1A", "2B")]
    ris = "TY  - JOUR\nID  - 3\nTI  - B\nAB  - No abstract is available.\nER  - \n"
    collection = build({"a.jsonl": "\n".join(map(json.dumps, rows)), "b.ris": ris})
    found = [sorted(each.docno for each in (hit, *hit.copies)) for hit in collection.search("abstract").hits]
    assert sorted(found) == [["1"], ["2", "3"]]
