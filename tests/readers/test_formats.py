"""Choosing a reader, unpacking, the limits, and damaged input."""

import bz2
import gzip
import lzma
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.samples import docx, tarred, zipped
from trecqa import files
from trecqa.errors import InputError
from trecqa.readers import source
from trecqa.readers.document import Document, Unsupported, storable
from trecqa.readers.formats import is_plain, is_unsupported, read
from trecqa.text.blocks import Block

SAMPLES = {
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nCafé opens.\n",
    "a.ics": "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Café\nDTSTART:20240305T100000Z\nEND:VEVENT\nEND:VCALENDAR\n",
    "a.txt": "Café one.\nTwo.\n",
    "a.md": "# Café\n\n- *one*\n\n| a | b |\n|-|-|\n| `c` | d |\n",
    "a.html": "<title>Café</title><h1>One</h1><table><tr><td>a<td>b</table>",
    "a.jsonl": '{"id": 1, "text": "Café", "date": "5 May 2020"}\n{"text": "Two"}\n',
    "a.json": '[{"id": 1, "text": "Café"},\n{"text": "Two"}]',
    "a.csv": 'id,text,date\n1,"Café\nau lait",13/01/2020\n2,Two,\n',
    "a.ris": "TY  - JOUR\nTI  - Café\nPY  - 2020\nER  - \nTY  - JOUR\nAB  - Two\nER  - \n",
    "a.nbib": "PMID- 1\nTI  - Café\nDP  - 2020 May 5\n\nPMID- 2\nAB  - Two\nMH  - *A/b\n",
    "LA1": "<DOC>\n<DOCNO>1</DOCNO>\n<DATE>900101</DATE><TEXT>\nCafé &#38;\n</TEXT>\n</DOC>\n" * 2,
    "a.sgm": '<REUTERS NEWID="1"><DATE>1-MAY-1987 10:00:00</DATE>\n<TEXT><BODY>Café</BODY></TEXT></REUTERS>\n',
    "a.all": ".I 1\n.T\nCafé\n.B\nMay, 1961\n.I 2\n.U\n87\n.S\nJ 8701;\n.W\nTwo\n",
    "a.xml": '<newsitem itemid="1" date="1996-08-20">\n<text><p>Café</p></text></newsitem>',
}


@pytest.mark.parametrize("name", SAMPLES)
def test_however_it_was_saved(documents, name):
    text = SAMPLES[name]
    clean = documents(name, text)
    assert "Café" in clean[0].title + clean[0].text
    for encoding in ("utf-8-sig", "utf-16", "utf-32", "cp1252"):
        for line_end in ("\r\n", "\r"):
            assert documents(name.upper(), text.replace("\n", line_end).encode(encoding)) == clean
    assert documents(name, f"\ufeff{text}".encode("utf-32-be")) == clean
    for suffix, module in {".gz": gzip, ".bz2": bz2, ".xz": lzma}.items():
        assert documents(name + suffix, module.compress(text.encode())) == clean
    with patch.object(files, "_BLOCK", 8):
        assert documents(name, text) == clean
    assert documents(name, "") == []


@pytest.mark.parametrize("name", SAMPLES)
@given(st.data())
def test_damage_is_read_or_explained(documents, name, data):
    text = SAMPLES[name]
    pieces = st.sampled_from([*'<>&"\\\n\0 .-/{[0', "99", "\ufeff", *text.split()])
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(pieces) + text[at + data.draw(st.integers(0, 12)) :]
    try:
        found = documents(name, text)
    except InputError as error:
        assert "\n" not in str(error)
        assert "it is damaged" not in str(error)  # the catch-all, which here would hide a bug
    else:
        assert all(b"\0" not in (each.id + each.title + each.text).encode() for each in found)


def test_names():
    assert [is_plain(Path(name)) for name in ("a.TXT", "a.jsonl", "a.txt.gz", "a.pdf")] == [
        True,
        True,
        False,
        False,
    ]
    assert [is_unsupported(Path(name)) for name in ("a.PNG", "a.py.gz", "cacm.all")] == [True, True, False]


def test_text_with_no_extension(documents):
    assert documents("NOTES", "Feed the otter.") == [Document("Feed the otter.", whole_file=True, line=1)]


def test_text_that_only_mentions_a_format_is_text(documents):
    text = "Write each record so:\n<DOC>\n<DOCNO>1</DOCNO>\n</DOC>\n"
    assert documents("a.txt", text)[0].text == text


@pytest.mark.parametrize(
    ("name", "content"), [("a.dat", "words"), ("core", bytes(range(256))), ("a.xml", "<a/>")]
)
def test_unsupported(documents, name, content):
    with pytest.raises(Unsupported):
        documents(name, content)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", bytes(range(256)), "not text"),
        ("a.tex", bytes(range(256)), "not text"),
        ("a.txt.gz", gzip.compress(b"words " * 99)[:-9], "damaged"),
        ("a.docx", b"words", "damaged"),
        ("a.zip", zipped({"a.txt": "x"})[:-30], "damaged"),
        ("a.zip", zipped({"b.zip": zipped({"a.txt": "x"})}), "b.zip: an archive inside an archive"),
    ],
    ids=range(6),
)
def test_failures(documents, name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        documents(name, content)
    assert not isinstance(caught.value, Unsupported)


MEMBERS = {
    "./d/a.txt": b"One",
    "b.jsonl.gz": gzip.compress(b'{"text": "Two"}'),
    "c.docx": docx(("", "Three")),
}


@pytest.mark.parametrize(
    ("name", "pack"), [("a.zip", zipped), ("a.tar", tarred), ("a.tgz", lambda m: tarred(m, "w:gz"))]
)
def test_archives(saved, name, pack):
    path = saved(name, pack({"bad.pdf": b"x", **MEMBERS, ".git/HEAD": b"x", "e.png": b"x"}))
    skipped = []
    found = [(each.member, each.text) for each in read(path, skip=skipped.append)]
    assert found == [("d/a.txt", "One"), ("b.jsonl.gz", "Two"), ("c.docx", "Three")]
    assert [str(error).split(":")[0] for error in skipped] == ["bad.pdf"]
    with pytest.raises(InputError, match=r"bad\.pdf: "):
        list(read(path))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl.gz", gzip.compress(b"\n" * 5_000_000)),
        ("a.zip", zipped({"a.txt": "x" * 5_000_000})),
        ("a.docx", docx(("", "x" * 5_000_000))),
    ],
    ids=["gzip", "zip", "docx"],
)
def test_the_limit_on_expansion(documents, monkeypatch, name, content):
    monkeypatch.setattr(source, "FREE_EXPANSION", 1 << 20)
    with pytest.raises(InputError, match="unpacks to over 1 MB and 200 times"):
        documents(name, content)


@pytest.mark.parametrize(
    ("name", "start", "repeated"),
    [("a.txt", "", "x\n"), ("a.jsonl", "", "xx"), ("a.all", ".I 1\n.W\n", "x\n")],
)
def test_the_limit_on_what_is_held_at_once(documents, monkeypatch, name, start, repeated):
    monkeypatch.setattr(files, "MAX_WHOLE", 1 << 20)
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        documents(name, start + repeated * 2_000_000)


def test_offsets_follow_the_characters_that_are_removed():
    cleaned = storable(
        Document(
            "\0a\ud800\nb\0c",
            title="\0t",
            pages=(0, 4),
            blocks=(Block("heading", 1, 2), Block("heading", 4, 7)),
        )
    )
    assert cleaned == Document(
        "a\nbc", title="t", pages=(0, 2), blocks=(Block("heading", 0, 1), Block("heading", 2, 4))
    )


def test_libraries_are_imported_only_when_needed():
    code = "import sys, trecqa.readers.formats; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pypdfium2", "feedparser", "office_oxide", "pyromark", "email", "zipfile"} & set(loaded)


@pytest.mark.parametrize(
    ("folder", "count"),
    {
        "atom": 33,
        "csv": 637,
        "docx": 4,
        "html": 4,
        "mail": 12,
        "medline": 56,
        "pdf": 2,
        "pubmed-xml": 8,
    }.items(),
)
def test_files_as_other_programs_write_them(data, folder, count):
    assert sum(1 for path in (data / "formats" / folder).iterdir() for _ in read(path)) == count
