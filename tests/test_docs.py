"""The manual stays true. `python tests/test_docs.py` writes the command reference again."""

import re
import shutil
from pathlib import Path

import pytest

from trecqa.cli.main import COMMANDS, Group

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
INTRODUCTION = """# Commands

With `--json` a command prints one JSON document; progress and notes go to standard error. The exit status is 0 (also
with no hits), 1 for bad input or state, and 2 for bad usage.
"""


def command_reference():
    sections = [INTRODUCTION]
    for path in COMMANDS:
        group, _, name = path.rpartition(" ")
        command = Group(group).get_command(None, name)
        context = command.make_context(f"trecqa {path}", [], resilient_parsing=True, terminal_width=110)
        text = re.sub(r"\n +--help +Show this message and exit\.", "", command.get_help(context))
        sections.append(f"## {path}\n\n```\n{text}\n```\n")
    return "\n".join(sections)


def outline(reference):
    """Releases of typer lay help out differently."""
    return [sorted(set(re.findall(r"--[a-z-]+|^\w.*", section))) for section in reference.split("\n## ")]


def test_the_reference_has_every_command_and_option():
    assert outline((ROOT / "docs/commands.md").read_text()) == outline(command_reference())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_modules_and_commands_exist(page):
    text = page.read_text()
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for module in re.findall(r"`((?:\w+/)+\w+\.py)`", text):
        assert (ROOT / module).exists() or (ROOT / "trecqa" / module).exists(), module
    for words in re.findall(r"(?m)(?:^|`)trecqa ([a-z]+(?: [a-z]+)?)(?:$|`| [-\"'A-Z~/]| \S*[./])", text):
        assert any(path.startswith(words) or path == words.split()[0] for path in COMMANDS), words


def test_the_architecture_page_names_every_package():
    page = (ROOT / "docs/architecture.md").read_text()
    assert [
        f.parent.name for f in ROOT.glob("trecqa/*/__init__.py") if f"`{f.parent.name}/`" not in page
    ] == []


def test_imports_point_down_the_architecture_pages_table():
    rows = re.findall(r"(?m)^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text())
    height = {name: -row for row, cell in enumerate(rows) for name in re.findall(r"`(\w+)", cell)}
    upward = set()
    for file in ROOT.glob("trecqa/**/*.py"):
        own = file.relative_to(ROOT / "trecqa").parts[0].removesuffix(".py")
        used = set(re.findall(r"from trecqa(?:\.| import )(\w+)", file.read_text())) & height.keys()
        upward |= {(file.name, name) for name in used if own in height and height[name] > height[own]}
    assert upward == set()


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("python.md", ["Fleming", "reordered", "Krakatoa", "'MRR': 1.0"]),
        ("index.md", ["36 4", "Golden Gate", "Apollo 11"]),
    ],
)
def test_the_python_examples_run(page, printed, examples, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(examples.path, "indexes/demo")  # which spares tagging and embedding it again
    code = "\n".join(re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / page).read_text()))
    exec(code.replace('"examples/', f'"{ROOT.as_posix()}/examples/'), {})
    output = capsys.readouterr().out
    assert [text for text in printed if text not in output] == []


if __name__ == "__main__":
    (ROOT / "docs/commands.md").write_text(command_reference())
