import gzip
import socket
import threading
import time
from base64 import b64encode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from trecqa import Collection
from trecqa.ingest import fetching
from trecqa.ingest.fetching import FeedState, fetch
from trecqa.ingest.logins import split_login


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
            self.server.asked.append(self.path)
            self.server.logins.append(self.headers["Authorization"])
            if isinstance(body, tuple):
                self.send_response(body[0])
                for name, value in body[1].items():
                    self.send_header(name, value)
                return self.end_headers()
            tag = f'"{hash(body)}"'
            status = 404 if body is None else 304 if self.headers["If-None-Match"] == tag else 200
            self.server.statuses.append(status)
            self.send_response(status)
            self.send_header("ETag", tag)
            self.send_header("Content-Encoding", "x-gzip")
            self.end_headers()
            self.wfile.write(gzip.compress(body) if status == 200 else b"")

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.statuses, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        server.asked, server.logins = [], []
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
    monkeypatch.setattr(fetching, "TIMEOUT", 2)
    monkeypatch.setattr(fetching, "MAX_BYTES", 10_000)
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
    monkeypatch.setattr(fetching, "TIMEOUT", 0.2)

    def serve():
        with listener.accept()[0] as client, suppress(OSError):
            client.sendall(start)
            for _ in range(1000):
                client.sendall(drip)
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        assert (
            fetch(f"http://127.0.0.1:{listener.getsockname()[1]}/feed", FeedState()).failure == "it timed out"
        )


@pytest.mark.parametrize(("status", "later"), [(301, ["/new"]), (308, ["/new"]), (302, ["/old", "/new"])])
def test_only_a_permanent_redirect_is_remembered(server, collection, status, later):
    server.pages |= {"/old": (status, {"Location": "/new"}), "/new": rss(("1", "otter"))}
    assert collection.index(f"{server.url}/old", defer_tags=True).added == 1
    assert collection.index(defer_tags=True).unchanged == 1
    assert server.asked == ["/old", "/new", *later]


@pytest.mark.parametrize(
    ("status", "headers", "asked"),
    [
        (410, {}, 2),
        (429, {"Retry-After": "3600"}, 2),
        (503, {"Retry-After": "Fri, 31 Dec 2999 23:59:59 GMT"}, 2),
        (429, {"Retry-After": "Fri, 31 Dec 1999 23:59:59 GMT"}, 4),
        (500, {}, 4),
    ],
)
def test_a_feed_that_is_gone_or_busy_is_left_alone(server, collection, status, headers, asked):
    server.pages["/feed"] = rss(("1", "otter"))
    collection.index(url := f"{server.url}/feed", defer_tags=True)
    server.pages["/feed"] = status, headers
    results = [collection.index(*named, defer_tags=True) for named in ([], [], [url])]
    assert [len(result.failed) for result in results] == [1, asked == 4, 1]
    assert f"answered {status}" in results[2].failed[0].reason
    assert (len(server.asked), len(collection.search("otter").hits)) == (asked, 1)


def test_an_address_that_is_not_ascii(server):
    server.pages["/caf%C3%A9?q=%C5%81"] = rss(("1", "otter"))
    assert [item.text for item in fetch(f"{server.url}/café?q=Ł", FeedState()).documents] == ["otter"]


@pytest.mark.parametrize(
    ("location", "reason"),
    [("/loop", "it redirects over 10 times"), ("file:///feed", "other than a web address")],
)
def test_bad_redirects(server, location, reason):
    server.pages["/loop"] = 302, {"Location": location}
    assert reason in fetch(f"{server.url}/loop", FeedState()).failure


@pytest.mark.parametrize(
    ("source", "login"),
    [
        *[(f"https://{login}@example.org/a", login) for login in ("ann:pw", "ann:p@w", "ann:p/w#?", "token")],
        ("https://example.org:8080/@ann", ""),
        ("https://example.org/@ann:1?to=a@b", ""),
        ("http://[::1]/@ann", ""),
        ("/home/ann:pw@example.org", ""),
    ],
)
def test_what_is_a_login(source, login):
    assert split_login(source) == (source.replace(f"{login}@", "") if login else source, login)


def test_a_password_is_sent_to_its_server_and_never_shown(server, trecqa, tmp_path):
    server.pages["/feed"] = rss(("1", "otter"))
    url = server.url.replace("//", "//ann:s3cret%21@")
    runs = [
        trecqa("index", f"{url}/feed", f"{url}/absent", "--defer-tags", status=1),
        trecqa("index", "--defer-tags"),
        trecqa("search", "otter", "--json"),
        trecqa("status", "--json"),
    ]
    assert server.logins == [f"Basic {b64encode(b'ann:s3cret!').decode()}"] * 3
    assert runs[2]["hits"][0]["source"] == f"{server.url}/feed"
    runs.append(trecqa("remove", f"{url}/feed", "--yes"))
    assert not any(
        "s3cret" in str((run.stdout, run.stderr) if hasattr(run, "stdout") else run) for run in runs
    )
    trecqa("compact")
    assert not any(b"s3cret" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_a_password_follows_no_redirect_to_another_server(server):
    elsewhere = server.url.replace("127.0.0.1", "localhost")
    server.pages |= {
        "/a": (301, {"Location": "/b"}),
        "/b": (301, {"Location": f"{elsewhere}/c"}),
        "/c": rss(),
    }
    fetch(f"{server.url}/a", fetch(f"{server.url}/a", FeedState("ann:pw")).state)
    assert server.asked == ["/a", "/b", "/c", "/c"]
    assert [*map(bool, server.logins)] == [True, True, False, False]


def test_items_that_share_one_body_are_each_delivered_and_judged_alone(server, collection):
    def feed(*titles):
        items = (
            f"<item><title>{title}</title><link>/item/{title.split()[0]}</link>"
            "<description>Comments</description></item>"
            for title in titles
        )
        return f"<rss><channel><title>Links</title>{''.join(items)}</channel></rss>".encode()

    titles = [
        "Etna volcano erupts in Sicily",
        "Iceland volcano erupts near Grindavik",
        "Merapi volcano erupts again",
    ]
    old = [
        "Bank raises rates",
        "Opera opens",
        "Railway planned",
        "Bread recipe",
        "Chess final",
        "Football result",
    ]
    topics, server.pages["/feed"] = collection.topics, feed(*old)
    collection.index(f"{server.url}/feed", defer_tags=True)
    topics.add("volcanoes", "volcano eruptions", miss=50)

    def waiting_after(*titles):
        server.pages["/feed"] = feed(*titles)
        collection.index(defer_tags=True)
        topics.filter()
        return {each.title: each.docno for each in topics.inbox().deliveries}

    first = waiting_after(*titles[:2])
    assert first.keys() == set(titles[:2])
    topics.judge("volcanoes", first[titles[0]], True)
    assert waiting_after(*titles).keys() == set(titles[1:])
    assert topics.judgements()["volcanoes"] == {first[titles[0]]: 1}


def test_removing_a_feed_asks_first(server, trecqa):
    server.pages["/feed"] = rss(("1", "otter"))
    url = f"{server.url}/feed"
    trecqa("index", url, "--defer-tags")
    assert "--yes" in trecqa("remove", url, status=1, stdin="").stderr
    assert trecqa("remove", url, "--yes", "--json") == {"removed": 1}
    assert trecqa("index", url, "--defer-tags", "--json")["added"] == 1
