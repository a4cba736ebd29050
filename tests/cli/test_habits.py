"""What people expect of any command."""

import io
import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from trecqa.cli.main import Group


def test_version_and_help(trecqa, capsys):
    assert trecqa("--version").stdout == f"trecqa {version('trecqa')}\n"
    for words in [], ["search"], ["topic", "add"]:
        Group("").main([*words, "-h"], "trecqa", standalone_mode=False)
        assert capsys.readouterr().out.startswith(" ".join(["Usage: trecqa", *words, "[OPTIONS]"]))
    with pytest.raises(SystemExit):
        Group("").main(["serach"], "trecqa")
    assert "Did you mean 'search'?" in capsys.readouterr().err


def test_bash_completes_commands_options_and_choices():
    script = """
        eval "$(trecqa --show-completion)"
        offer() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _trecqa_completion trecqa; echo "${COMPREPLY[*]}"; }
        offer trecqa topic ex; offer trecqa show x --o; offer trecqa ask --method f
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", script], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.stdout.split("\n") == ["export", "--outline", "focus", ""], done.stderr


def test_a_piped_question_gives_paths_to_pipe_on(examples, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Who discovered penicillin?\r\n")))
    Group("").main(["ask", "-", "--paths", "-k", "1", "-i", str(examples.path)], standalone_mode=False)
    assert capsys.readouterr().out == f"{examples.show('articles/penicillin.md').source}\n"


def test_a_search_imports_nothing_heavy(examples, tmp_path):
    (tmp_path / "pandas.py").write_text("open('imported', 'w')")  # sqlite-utils would import it
    command = [sys.executable, "-X", "importtime", "-m", "trecqa", "search", "dam", "--no-meaning"]
    done = subprocess.run([*command, "-i", examples.path], cwd=tmp_path, capture_output=True, text=True)
    imported = set(re.findall(r"(?m)\| +(\w+)[\w.]*$", done.stderr))
    assert done.returncode == 0 and "numpy" in imported and not (tmp_path / "imported").exists()
    assert imported & {"spacy", "scipy", "sklearn", "ctranslate2", "whoosh", "rich"} == set()
