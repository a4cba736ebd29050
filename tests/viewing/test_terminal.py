"""`show`, `open` and hyperlinks. The desktop is a script that writes down what it is asked to open."""

import json
import os
import re
import sys
import tempfile
import webbrowser
from pathlib import Path

import pytest

from trecqa import InputError
from trecqa.cli.main import Group

PAPER = "docs/paper%20#1.pdf"


@pytest.fixture
def run(pile, capsys):
    def command(name, *arguments, collection=pile):
        Group("").main([name, "-i", str(collection.path), *map(str, arguments)], standalone_mode=False)
        return capsys.readouterr().out

    return command


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    """Gives the arguments of the last program that was started, after its name."""
    folder, log = tmp_path / "bin", tmp_path / "started"
    folder.mkdir()
    for name in "xdg-open", "open", "vi", "code":
        (folder / name).write_text(f"#!/bin/sh\nprintf '%s\\n' \"$@\" > '{log}'\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr(webbrowser, "open", lambda address: False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return lambda: log.read_text().splitlines()


@pytest.fixture
def terminal(capsys, monkeypatch):
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda stream: True)
    monkeypatch.setattr(type(sys.stdin), "isatty", lambda stream: True)
    monkeypatch.setenv("TERM", "xterm")
    for name in "NO_COLOR", "SSH_CONNECTION", "VISUAL", "EDITOR":
        monkeypatch.delenv(name, raising=False)


def links(printed):
    return re.findall("\x1b]8;;([^\x1b]+)", printed)


def test_show_prints_a_part_under_its_citation(run, pile):
    path = pile.show("docs/manual.html").source
    section = run("show", "docs/manual.html", "--section", "filling")
    assert section.startswith(f"Kettle manual › 1. Filling\n{path}#fill\n") and section.endswith(
        "cold water.\n"
    )
    assert run("show", f"{path}#fill") == section
    assert run("show", f"{pile.show('docs/notes.txt').source}:3").endswith(
        "notes.txt:3\n\nThird line, on herons.\n\n"
    )
    assert json.loads(run("show", PAPER, "--page", 3, "--json"))["text"] == "Voles dig."
    outline = run("show", "docs/manual.html", "--section", "boiling", "--outline").splitlines()[3:]
    names = [line.rpartition("  ")[0] for line in outline]
    assert names == [
        "2. Boiling",
        "  Notes",
        "    max_heat",
        "    max_heat_delay",
    ]
    with pytest.raises(InputError, match="no document 'urn:x:12'"):
        run("show", "urn:x:12")


def test_open_gives_the_desktop_the_file_at_its_place(run, pile, desktop):
    paper, manual = (Path(pile.show(docno).source) for docno in (PAPER, "docs/manual.html"))
    start = pile.search("beavers").hits[0].start
    for arguments, opened in [
        ([PAPER], str(paper)),
        ([PAPER, "--page", 3], f"{paper.parent.as_uri()}/paper%20%231.pdf#page=3"),
        ([PAPER, "--start", start], f"{paper.as_uri()}#page=2"),
        (["docs/manual.html", "--section", "max_heat"], f"{manual.as_uri()}#boil"),
        (["wire-2"], "https://news.example/storm"),
        (["r1"], pile.show("r1").source),
        (["r1", "--link"], "https://doi.org/10.1000/a%3C1%3E"),
    ]:
        assert run("open", *arguments) == f"{opened}\n" and desktop() == [opened]


def test_a_member_is_opened_as_a_private_copy(run, desktop):
    run("open", "docs/inbox.mbox/lease@example.org/terms.txt")
    [copy] = map(Path, desktop())
    assert (copy.name, copy.read_text()) == ("terms.txt", "The lease runs a year.")
    assert (copy.stat().st_mode & 0o777, copy.parent.stat().st_mode & 0o777) == (0o400, 0o700)


def test_what_a_desktop_could_run_is_opened_as_text_and_never_linked(run, build, desktop, terminal, tmp_path):
    entry = "[Desktop Entry]\nType=Application\nName=Kettle\nExec=touch ran\n"
    names = ["setup", "app.desktop", "go.command", "tool.py", "notes.txt", "$(touch ran).bat"]
    collection = build({name: f"{entry}{name}" for name in names})
    docs = tmp_path / "docs"
    (docs / "notes.txt").chmod(0o755)
    (docs / "alias.txt").symlink_to("app.desktop")
    collection.index(docs, *docs.iterdir(), defer_tags=True)
    for file in docs.iterdir():
        run("open", file, collection=collection)
        [copy] = map(Path, desktop())
        assert (copy.suffix, copy.read_text(), copy.stat().st_mode & 0o777) == (
            ".txt",
            file.read_text(),
            0o400,
        )
    printed = run("search", "kettle", collection=collection)
    assert "tool.py" in printed and links(printed) == []


@pytest.mark.parametrize(
    ("editor", "arguments"), [("vi -R", ["-R", "+3", "{}"]), ("code", ["--goto", "{}:3"])]
)
def test_an_editor_opens_text_at_its_line(run, pile, desktop, terminal, monkeypatch, editor, arguments):
    monkeypatch.setenv("EDITOR", editor)
    run("open", "docs/notes.txt", "--start", 20)
    assert desktop() == [each.format(pile.show("docs/notes.txt").source) for each in arguments]


def test_open_says_when_nothing_can_open(run, desktop, monkeypatch):
    with pytest.raises(InputError, match="no web address"):
        run("open", "wire-3", "--link")
    monkeypatch.setenv("PATH", "")
    assert run("open", PAPER, "--print").endswith("paper #1.pdf\n")
    with pytest.raises(InputError, match="nothing was opened"):
        run("open", PAPER)


def test_citations_are_plain_in_a_pipe(run):
    assert "\x1b" not in run("search", "beavers")


def test_citations_are_hyperlinks_on_a_terminal(run, pile, build, terminal, monkeypatch):
    assert links(run("search", "beavers")) == [f"{Path(pile.show(PAPER).source).as_uri()}#page=2"]
    assert links(run("search", "storm")) == ["https://news.example/storm"]
    assert links(run("search", "hail")) == []
    odd = build({"a\x1b]0;title\x07\nb.txt": "An otter \x1b]8;;https://x.example\x1b\\ swims."})
    printed = run("search", "otter", collection=odd)
    assert [link.rpartition("/")[2] for link in links(printed)] == ["a%1B%5D0%3Btitle%07%0Ab.txt"]
    odd.topics.add("otters", "otter")
    assert links(run("inbox", "otters", "--backlog", collection=odd)) == links(printed)
    assert "\x07" not in printed and "\nb.txt" not in printed
    monkeypatch.setenv("SSH_CONNECTION", "any")
    assert links(run("search", "beavers"))[0].startswith(f"file://{os.uname().nodename}/")
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in run("search", "beavers")
