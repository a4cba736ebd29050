import io
import json
import os
import shutil
import subprocess
import sys
from contextvars import copy_context
from pathlib import Path

import pytest
from hypothesis import settings

from trecqa import Collection
from trecqa.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data():
    """The public evaluation data, which is not part of the project."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the evaluation data in ../shared/data")
    return folder


@pytest.fixture
def trecqa(tmp_path, monkeypatch):
    """Run the installed command in a scratch folder. With --json, give what it printed, parsed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRECQA_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("TRECQA_INDEX", raising=False)

    def run(*arguments, status=0, stdin=None):
        command = [Path(sys.executable).with_name("trecqa"), *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done

    return run


@pytest.fixture
def in_process(trecqa, monkeypatch, capfd):
    """As `trecqa`, in the same folder, but in this process, which has the libraries and the models loaded."""

    def run(*arguments, status=0, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            copy_context().run(main.run, list(map(str, arguments)))
        done = subprocess.CompletedProcess(arguments, ended.value.code, *capfd.readouterr())
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done

    return run


@pytest.fixture
def build(tmp_path):
    """Write files, given by name and text, into one folder, and index it without tagging."""
    opened = []

    def run(files, name="index", tag=False):
        folder = tmp_path / "docs"
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text if isinstance(text, bytes) else text.encode())
        opened.append(Collection(tmp_path / name))
        assert not opened[-1].index(folder, defer_tags=not tag).failed
        return opened[-1]

    yield run
    for collection in opened:
        collection.close()


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """The example articles, indexed and tagged. Tests must not change it."""
    with Collection(tmp_path_factory.mktemp("examples")) as collection:
        collection.index(ROOT / "examples" / "articles")
        yield collection


@pytest.fixture(scope="module")  # while it lives, its event loop keeps other tests from running one
def browser():
    """The system's Chromium, driven by Playwright. CI installs one; elsewhere its tests skip without it."""
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not path and not os.environ.get("CI"):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def barriers():
    """What axe-core finds wrong with a page's accessibility: each rule that is broken, with an element."""
    from axe_playwright_python.sync_playwright import Axe

    def run(page):
        violations = Axe().run(page).response["violations"]
        return {violation["id"]: violation["nodes"][0]["html"] for violation in violations}

    return run
