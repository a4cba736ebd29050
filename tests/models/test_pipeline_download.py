"""The default spaCy pipeline, from a mock of conda-forge."""

import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import rattler

from trecqa import ModelError
from trecqa.models import tagger
from trecqa.models.names import PIPELINE


def package(text):
    data, member = io.BytesIO(), tarfile.TarInfo("site-packages/model/model-1/config.cfg")
    member.size = len(text)
    with tarfile.open(fileobj=data, mode="w:bz2") as archive:
        archive.addfile(member, io.BytesIO(text))
    return data.getvalue()


PINNED = package(b"pinned")


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """It sends `body`, or that much of it as `sent` says, and then nothing."""
    done = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if server.sent != 0:
                self.send_response(200)
                self.send_header("Content-Length", len(server.body))
                self.end_headers()
                self.wfile.write(server.body[: server.sent])
            done.wait()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.sent = PINNED, None
        url = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("TRECQA_CACHE", str(tmp_path))
        monkeypatch.setattr(rattler, "Channel", lambda name: SimpleNamespace(base_url=url))
        monkeypatch.setattr(tagger.importlib.util, "find_spec", lambda name: None)
        monkeypatch.setattr(tagger, "_PACKAGE", "model-1-0.tar.bz2")
        monkeypatch.setattr(tagger, "_SHA256", hashlib.sha256(PINNED).hexdigest())
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        done.set()
        server.shutdown()


def kept(cache):
    return [path for path in cache.rglob("*") if path.suffix != ".lock"]


def test_another_package_is_thrown_away_and_the_pinned_one_is_kept(channel, tmp_path):
    channel.body = package(b"another")
    with pytest.raises(ModelError, match="its SHA-256 differs"):
        tagger.fetch(PIPELINE)
    assert kept(tmp_path) == []
    channel.body = PINNED
    assert (tagger.fetch(PIPELINE) / "config.cfg").read_text() == "pinned"


@pytest.mark.parametrize("sent", [0, 50])
def test_a_channel_that_goes_silent_times_out(channel, tmp_path, monkeypatch, sent):
    monkeypatch.setattr(tagger, "TIMEOUT", 1)
    channel.sent = sent
    with pytest.raises(ModelError, match="cannot fetch the spaCy pipeline"):
        tagger.fetch(PIPELINE)
    assert kept(tmp_path) == []
