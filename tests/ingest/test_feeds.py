import gzip
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from trecqa import Collection, InputError
from trecqa.ingest import feeds


def rss(*items):
    body = "".join(
        f"<item>{f'<guid>{guid}</guid>' if guid else ''}<link>https://example.org/a</link>"
        f"<title>News</title><description>{text}</description></item>"
        for guid, text in items
    )
    return f'<rss version="2.0"><channel><title>Zoo</title>{body}</channel></rss>'.encode()


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.server.pages.get(self.path)
            if isinstance(body, str):
                self.send_response(302)
                self.send_header("Location", body)
                return self.end_headers()
            tag = f'"{hash(body)}"'
            status = 404 if body is None else 304 if self.headers["If-None-Match"] == tag else 200
            self.server.statuses.append(status)
            self.send_response(status)
            self.send_header("ETag", tag)
            self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            self.wfile.write(gzip.compress(body) if status == 200 else b"")

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.statuses, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def collection(tmp_path):
    with Collection(tmp_path / "index") as collection:
        yield collection


def test_items_stay_edits_replace_and_requests_are_conditional(server, collection):
    server.pages["/feed/"] = rss(("1", "otter"), ("2", "heron"), (None, "pike"))
    assert collection.index(f"{server.url}/feed/", defer_tags=True).added == 3
    assert collection.index(defer_tags=True).unchanged == 3
    server.pages["/feed/"] = rss(("2", "heron"), (None, "carp"))
    result = collection.index(defer_tags=True)
    assert (result.added, result.updated, result.removed, server.statuses) == (0, 1, 0, [200, 304, 200])
    assert collection.check(rebuild=True) == []
    hits = collection.search("otter heron pike carp").hits
    assert {(hit.snippet, hit.source, hit.changed) for hit in hits} == {
        (text, f"{server.url}/feed/", False) for text in ("otter", "heron", "carp")
    }


def test_bad_feeds_are_named_and_the_good_one_is_read(server, collection, monkeypatch):
    monkeypatch.setattr(feeds, "TIMEOUT", 2)
    monkeypatch.setattr(feeds, "MAX_BYTES", 10_000)
    server.pages |= {"/good": rss(("1", "otter")), "/good/huge": rss(("2", "eel " * 9000)), "/page": b"Hello"}
    with socket.create_server(("127.0.0.1", 0)) as mute:
        silent = f"http://127.0.0.1:{mute.getsockname()[1]}/feed"
        result = collection.index(
            silent, *(server.url + path for path in [*server.pages, "/gone"]), defer_tags=True
        )
    reasons = {failure.source.removeprefix(server.url): failure.reason for failure in result.failed}
    assert (result.added, reasons.keys()) == (1, {silent, "/good/huge", "/page", "/gone"})
    assert ("timed out" in reasons[silent], "limit" in reasons["/good/huge"], "404" in reasons["/gone"]) == (
        True,
    ) * 3
    assert collection.status().sources == [f"{server.url}/good"]


@pytest.mark.parametrize(
    ("start", "drip"),
    [
        (b"HTTP/1.1 200 OK\r\nX-Slow: ", b"a"),
        (b"", b"HTTP/1.1 100 Continue\r\n\r\n"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1;", b"a"),
        (b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n\x1f\x8b\x08\x08\0\0\0\0\0\0", b"a"),
        (b"HTTP/1.1 200 OK\r\n\r\n", b"a"),
    ],
    ids=["header", "interim replies", "chunk's head", "gzip's head", "body"],
)
def test_a_server_that_is_never_silent_and_never_done_times_out(start, drip, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(feeds, "TIMEOUT", 0.2)

    def serve():
        with listener.accept()[0] as client, suppress(OSError):
            client.sendall(start)
            for _ in range(1000):
                client.sendall(drip)
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        with pytest.raises(InputError, match="it timed out"):
            feeds.fetch(f"http://127.0.0.1:{listener.getsockname()[1]}/feed", {})


def test_a_redirect_is_followed(server):
    server.pages |= {"/old": "/new", "/new": rss(("1", "otter"))}
    assert [item.text for item in feeds.fetch(f"{server.url}/old", {}).documents] == ["otter"]


def test_removing_a_feed_asks_first(server, trecqa):
    server.pages["/feed"] = rss(("1", "otter"))
    url = f"{server.url}/feed"
    trecqa("index", url, "--defer-tags")
    assert "--yes" in trecqa("remove", url, status=1, stdin="").stderr
    assert trecqa("remove", url, "--yes", "--json") == {"removed": 1}
    assert trecqa("index", url, "--defer-tags", "--json")["added"] == 1
