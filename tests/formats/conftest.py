"""A collection in format 1, as `1/make.py` left it.

The topic `volcanoes` holds:

| Judged yes | `old-volcano`, `news/etna.md`, the row "Lava lake drains", `wire-1` with its copy `wire-2`, `kilauea` |
| Judged no | `news/merapi.txt`, and `dropped`, which is no longer in the feed |
| Waiting | `news/hekla.html`, the row "Volcano tours stop", `mail/fuego.eml` |
| Folded wrongly | `ruapehu` and `sakurajima` into `kilauea`; `mail/taal.eml` into `mail/fuego.eml` |
"""

import shutil
import sqlite3
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

KEPT = Path(__file__).parent / "1"
_PATHS = {"roots": "path", "sources": "path", "tellings": "source", "vocabularies": "source", "meta": "key"}


class Format1:
    """A copy that nothing has opened. It follows `files` and the feed at `url`, and both are absent."""

    def __init__(self, home, url):
        self.path, self.files, self.url, self._home = home / "collection", home / "files", url, home
        shutil.copytree(KEPT / "collection", self.path)
        with closing(sqlite3.connect(self.path / "trecqa.db")) as db, db:
            [(feed,)] = db.execute("SELECT path FROM roots WHERE path LIKE 'http:%'")
            for table, column in _PATHS.items():
                moved = f"replace(replace({column}, '/tmp/trecqa-format-1', ?), ?, ?)"
                db.execute(f"UPDATE {table} SET {column} = {moved}", [str(home), feed, url])
            db.execute("UPDATE meta SET value = '{}' WHERE key = ?", [url])  # it is another server

    def restore_sources(self):
        shutil.copytree(KEPT / "sources", self._home, dirs_exist_ok=True)


@pytest.fixture
def format_1(tmp_path, monkeypatch):
    home = tmp_path / "format-1"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=home)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield Format1(home, f"http://127.0.0.1:{server.server_port}/feed.xml")
        server.shutdown()
