import csv
import json
import os
import subprocess
import sys

import pytest

from trecqa.cli.reviewing import review


@pytest.fixture
def run(desk, trecqa):
    return lambda *arguments, **options: trecqa(*arguments, "-i", desk.collection.path, **options)


def at_terminal(desk, arguments, turns):
    """Run a command at a terminal, answering each prompt in turn. Gives its exit status."""
    pty = pytest.importorskip("pty")
    termios = pytest.importorskip("termios")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "trecqa", *arguments, "-i", desk.collection.path]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        for prompt, keys in turns:
            shown = b""
            while prompt not in shown:
                shown += os.read(ours, 4096)
            # A key that is pressed before the terminal is raw is thrown away.
            while len(keys) == 1 and termios.tcgetattr(theirs)[3] & termios.ICANON:
                assert process.poll() is None
            os.write(ours, keys)
    os.close(ours)
    os.close(theirs)
    return process.returncode


def test_from_a_topic_to_qrels(desk, run, news, tmp_path):
    (tmp_path / "outside.txt").write_text("Banks put up interest rates as inflation rose.")
    added = run(
        "topic", "add", "money matters", "--example", "old-bank", "--example", "outside.txt", "--json"
    )
    assert added["topic"]["yes"] == 2
    records = [{"id": id, "title": f"=\x1b[2J{id}", "text": text} for id, text in news.items()]
    (desk.folder / "new.jsonl").write_text("\n".join(map(json.dumps, records)))
    (desk.folder / "broken.jsonl").write_text("{")
    done = run("filter", "--refresh", "--json", status=1)
    assert done["delivered"] == {"money matters": 1, "volcanoes": 2} and len(done["failed"]) == 1

    [delivery] = run("inbox", "money matters", "--json", "-o", "inbox.csv")["deliveries"]
    assert (delivery["topic"], delivery["docno"]) == ("money matters", "rates")
    assert delivery["source"] == str(desk.folder / "new.jsonl") and 0 < delivery["score"] < 1
    with open("inbox.csv", newline="") as file:
        assert [row["title"] for row in csv.DictReader(file)] == [f"'{delivery['title']}"]
    shown = run("inbox").stdout
    assert delivery["reason"] in shown and "\x1b" not in shown

    run("judge", "money matters", "rates", "YES")
    assert "100%" in run("topic", "list").stdout
    run("topic", "export", "-o", "qrels")
    assert (tmp_path / "qrels").read_text() == "money%20matters 0 old-bank 1\nmoney%20matters 0 rates 1\n"


def test_import_and_classify(trecqa, tickets, tmp_path):
    with open("tickets.csv", "w", newline="") as file:
        csv.writer(file).writerows([["Problem", "Label"], *tickets[1:]])
    assert "accuracy" in trecqa("topic", "import", "tickets.csv", "--text-column", "problem").stdout
    done = trecqa("classify", "tickets.csv", "-o", "out.csv", "--json")
    assert done["counts"] == {"billing": 6, "late parcel": 6, "login": 6}


def test_mistakes_get_one_line(run):
    assert "neither a docno" in run("topic", "add", "x", "--example", "nope", status=1).stderr
    assert "no topic 'x'" in run("inbox", "x", status=1).stderr
    assert "no document 'nope'" in run("judge", "volcanoes", "nope", "no", status=1).stderr


def test_no_output_replaces_the_collection_or_one_of_its_files(desk, run):
    for command in (["topic", "export"], ["inbox"]):
        for output in (desk.collection.path / "trecqa.db", desk.folder / "old.jsonl"):
            assert "would replace" in run(*command, "-o", output, status=1).stderr


def test_a_card_names_its_copies_and_one_can_be_split_off(desk, run, news):
    story = f"{news['ash']} {news['crater']}"
    titles = {
        "a": "Volcano closes airport",
        "b": "Erupting volcano closes airport",
        "c": "Volcano ash closes airport",
    }
    desk.records({"id": id, "title": title, "text": story} for id, title in titles.items())
    desk.topics.filter()
    assert (
        "Copy 2: Volcano ash closes airport  c"
        in run("inbox", "-o", "inbox.csv").stdout + run("inbox").stdout
    )
    with open("inbox.csv", newline="") as file:
        assert [row["duplicate titles"] for row in csv.DictReader(file)] == [f"{titles['b']}\n{titles['c']}"]
    assert run("split", "volcanoes", "b", "--json") == {"topic": "volcanoes", "docno": "b"}
    assert "not folded" in run("split", "volcanoes", "b", status=1).stderr
    assert at_terminal(desk, ["review"], [(b"quit", key) for key in (b"1", b"y", b"n", b"q")]) == 0
    assert desk.topics.judgements() == {"volcanoes": {"a": 1, "c": 0}} and desk.waiting() == {"b"}


def test_remove_asks_first(desk, run):
    assert "--yes" in run("topic", "remove", "volcanoes", stdin="y\n", status=1).stderr
    assert at_terminal(desk, ["topic", "remove", "volcanoes"], [(b"[y/N]", b"n\n")]) == 1
    assert len(desk.topics.list().topics) == 1
    assert run("topic", "remove", "volcanoes", "--yes", "--json") == {"removed": ["volcanoes"]}
    assert not desk.topics.list().topics


def test_review_takes_one_key_a_document_with_undo(desk, news):
    desk.arrive(news)
    desk.topics.filter()
    first, second = (delivery.docno for delivery in desk.topics.inbox().deliveries)
    keys = [b"n", b"u", b"o", b"y", b"y", b"u", b"s", b"q"]
    assert at_terminal(desk, ["review"], [(b"quit", key) for key in keys]) == 0
    assert desk.topics.judgements() == {"volcanoes": {first: 1}} and desk.waiting() == {second}


def test_review_keeps_a_judgement_that_was_made_elsewhere_meanwhile(desk, monkeypatch, capsys):
    def best():
        return desk.topics.backlog("volcanoes", 1).deliveries[0].docno

    def keys():
        desk.topics.judge("volcanoes", first := best(), True)
        yield "n"
        second = best()
        yield "n"
        desk.topics.judge("volcanoes", second, True)
        yield "u"
        assert desk.topics.judgements() == {"volcanoes": {first: 1, second: 1}}
        yield "q"

    monkeypatch.setattr("typer.getchar", keys().__next__)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    review("volcanoes", backlog=True, index=str(desk.collection.path))
    assert capsys.readouterr().err.count("was judged yes in volcanoes meanwhile") == 2


def test_the_backlog_from_the_first_hint_to_the_export(desk, run, tmp_path):
    assert "trecqa review volcanoes --backlog" in run("inbox", "volcanoes").stderr
    first, second = (
        card["docno"] for card in run("inbox", "volcanoes", "--backlog", "-k", "2", "--json")["deliveries"]
    )
    keys = [b"n", b"u", b"s", b"n", b"q"]
    assert at_terminal(desk, ["review", "--backlog"], [(b"quit", key) for key in keys]) == 0
    assert first == "old-volcano" and desk.topics.judgements() == {"volcanoes": {second: 0}}
    (tmp_path / "mine.csv").write_text("id,mine\nold-volcano,y\nabsent,n\n")
    assert "at line 3" in run("topic", "import", "mine.csv", "--into", "volcanoes", "--label", "mine").stderr
    assert "read 2 of 6, found 1" in run("inbox", "--backlog").stdout
    assert [j["docno"] for j in run("inbox", "--judged", "--json")["judgements"]] == [first, second]
    assert run("topic", "export", "-o", "out.ris", "--json")["judgements"] == 2


def test_review_shows_the_whole_of_an_abstract(build, monkeypatch, capsys):
    collection = build(
        {"a.txt": "Aspirin was tried. " + "The dose was low. " * 40 + "No patient was harmed."}
    )
    collection.topics.add("trials", "aspirin")
    monkeypatch.setattr("typer.getchar", lambda: "q")
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    review("trials", backlog=True, index=str(collection.path))
    assert "No patient was harmed." in capsys.readouterr().out
