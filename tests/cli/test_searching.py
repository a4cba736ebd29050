import csv
import json
from pathlib import Path

import pytest

from trecqa import Collection

RIS = """TY  - JOUR
ID  - voss90
TI  - Otters of the river
AU  - Voss, Mara
AU  - Okoye, Ben
JO  - Mammal Notes
DO  - 10.1000/otter
KW  - mustelids
PY  - 1990
DA  - 1990/05/01
AB  - The otter swims. It eats eels, and sleeps in a holt.
ER  -
"""
FILES = {
    "refs.ris": RIS,
    "sum.md": "# =SUM(A1)\n\n@otter wrote\nER  - \nTY  - JOUR\n\nthat data->>'name' is text.",
    "zoo.txt": "A sea otter floats. 河の otter dives. The river otters play.",
}


@pytest.fixture
def run(build, in_process):
    build(FILES).close()
    return lambda command, *arguments, **options: in_process(command, "-i", "./index", *arguments, **options)


def test_words_need_no_quotes_and_pages_say_how_many_there_are(run):
    assert run("search", "river", "eels", "--json") == run("search", "river eels", "--json")
    assert [hit["docno"] for hit in run("search", "->>", "--json")["hits"]] == ["docs/sum.md"]
    shown = run("search", "otter", "-k", 1, "--offset", 1).stdout
    assert shown.startswith(" 2. ")
    assert shown.endswith("2 to 2 of 3 results. For more: --offset 2\n")
    paths = run("sentences", "otter", "--paths").stdout.splitlines()
    assert sorted(Path(path).name for path in paths if Path(path).is_file()) == sorted(FILES)


def test_a_concordance_is_aligned_and_counts_are_listed(run):
    lines = run("sentences", "otter*", "--source", "zoo.txt", "--concordance").stdout.splitlines()
    assert sorted(line.index("otter") + 2 * ("河" in line) for line in lines) == [36] * 3
    assert run("sentences", "otter*", "--count", "-k", 1).stdout == "4  otter\n1  otters\n"
    run("sentences", "otter*", "--count", "-o", "counts.csv")
    assert Path("counts.csv").read_text("utf-8-sig") == "text,count,documents\notter,4,3\notters,1,1\n"
    assert "must be .csv or .jsonl" in run("sentences", "otter", "--count", "-o", "a.ris", status=1).stderr


def test_hits_are_written_by_the_suffix(run):
    hits = run("search", "otter", "-o", "hits.jsonl", "--json")["hits"]
    assert list(map(json.loads, Path("hits.jsonl").read_text().splitlines())) == hits
    assert (
        "3 results match, and -k 3 writes them all" in run("search", "otter", "-k", 2, "-o", "a.csv").stdout
    )
    run("search", "otter", "-o", "hits.CSV")
    with open("hits.CSV", newline="", encoding="utf-8-sig") as file:
        rows = {row["docno"]: row for row in csv.DictReader(file)}
    assert list(rows) == [hit["docno"] for hit in hits]
    assert (rows["docs/sum.md"]["title"], rows["docs/sum.md"]["type"]) == ("'=SUM(A1)", "md")
    assert rows["voss90"]["abstract"] == "The otter swims. It eats eels, and sleeps in a holt."
    assert "must be .csv or .jsonl or .ris" in run("search", "otter", "-o", "hits.txt", status=1).stderr


@pytest.mark.parametrize("command", ["search", "sentences"])
def test_ris_reads_back(run, command):
    run(command, "otter", "-o", "hits.ris")
    with Collection("./index") as first, Collection("./again") as again:
        assert again.index("hits.ris", defer_tags=True).added == 3
        assert again.show("docs/sum.md").title == "=SUM(A1)"
        one, other = first.show("voss90"), again.show("voss90")
    assert (one.title, one.text, one.date) == (other.title, other.text, other.date)
    assert one.fields | {name: other.fields[name] for name in ("name", "folder", "type")} == other.fields
