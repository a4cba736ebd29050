"""Every command that has an output option is tried on each kind of file that it must not replace."""

import os
from pathlib import Path

import pytest

from trecqa.cli.main import COMMANDS, Group
from trecqa.errors import InputError

FILES = {
    "topics.csv": "id,title\n1,otters\n",
    "rows.csv": "text\nAn otter.\n",
    "qrels": "1 0 docs/a.txt 1\n",
    "patterns": "1 otter\n",
    "a.run": "1 Q0 docs/a.txt 1 1 t\n",
    "qa.run": "1 Q0 docs/a.txt 1 1 t otter\n",
}
ARGUMENTS = {
    "search": "otter",
    "sentences": "otter",
    "run qa": "topics.csv --within a.run",
    "run search": "topics.csv",
    "run filter": "topics.csv --train ./index --mode adaptive --examples qrels --feedback a.run",
    "report qa": "qa.run --patterns patterns --questions topics.csv",
    "report filter": "a.run --qrels qrels --topics topics.csv",
    "report classes": "--examples qrels",
    "topic export": "",
    "classify": "rows.csv --like topics.csv",
    "inbox": "",
}


def test_every_command_with_an_output_is_listed():
    commands = {
        path: Group(group).get_command(None, name)
        for path in COMMANDS
        for group, _, name in [path.rpartition(" ")]
    }
    writers = {path for path, command in commands.items() if any("-o" in p.opts for p in command.params)}
    assert writers == set(ARGUMENTS)


@pytest.fixture
def refused(build, tmp_path, monkeypatch):
    """Run a command that must be refused, and see that no file has changed."""
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    for name in "index", "other":
        build({"a.txt": "An otter."}, name).close()
    os.symlink("docs/a.txt", "link")
    os.link("index/trecqa.db", "hard")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def run(command, options, cause):
        before = contents()
        with pytest.raises(InputError, match=f"^cannot write .*{cause}"):
            Group("").main(f"{command} {ARGUMENTS[command]} -i ./index {options}".split())
        assert contents() == before

    return run


@pytest.mark.parametrize("command", ARGUMENTS)
def test_no_command_replaces_an_input_or_harms_a_collection(refused, command):
    for name in FILES.keys() & ARGUMENTS[command].split():
        refused(command, f"-o docs/../{name}", "the input")
        refused(command, f"-o {name}.settings.json", "a side file")
    for name in "index/trecqa.db", "other/trecqa.db", "other/whoosh/commit", "hard":
        refused(command, f"-o {name}", "a part of a collection")
    for name in "docs/a.txt", "link":
        refused(command, f"-o {name}", "has indexed")
    refused(command, "-o absent/out", "no folder")


@pytest.mark.parametrize("command", [command for command in ARGUMENTS if command.startswith("run")])
def test_a_runs_side_files_are_outputs(refused, command):
    os.symlink("topics.csv", "out.settings.json")
    refused(command, "-o out", "the input")


def test_a_reports_other_files_are_outputs(refused):
    refused("report filter", "-o out --csv .", "the input topics.csv")
    refused("report qa", "-o summary.csv --csv .", "another output")
    refused("report qa", "-o out --csv out", "another output")
    refused("report classes", "-o out --csv other/whoosh", "a part of a collection")
    refused("report classes", "-o out --clean ./out", "another output")
    refused("report classes", "-o out --clean docs/a.txt", "has indexed")


def test_python_is_guarded_too(build, tmp_path):
    collection = build({"a.txt": "An otter."})
    (tmp_path / "rows.csv").write_text(FILES["rows.csv"])
    for name in "rows.csv", "docs/a.txt", "index/trecqa.db":
        with pytest.raises(InputError, match="would replace"):
            collection.topics.classify(tmp_path / "rows.csv", tmp_path / name)
