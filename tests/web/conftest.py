import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from trecqa.web.server import Server

expect.set_options(timeout=30_000)

ARTICLES = Path(__file__).parents[2] / "examples" / "articles"


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass(frozen=True)
class Site:
    url: str
    token: str

    def send(self, method, path, body=None, headers=None):
        connection = HTTPConnection(self.url.removeprefix("http://"), timeout=120)
        try:
            headers = {"Authorization": f"Bearer {self.token}"} | (headers or {})
            connection.request(method, path, body, {name: value for name, value in headers.items() if value})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def call(self, method, operation, /, status=200, **values):
        if method == "POST":
            reply = self.send(
                method, f"/api/{operation}", json.dumps(values), {"Content-Type": "application/json"}
            )
        else:
            reply = self.send(method, f"/api/{operation}?{urlencode(values, doseq=True)}")
        assert reply.status == status, reply.body
        return reply.json

    def get(self, operation, **values):
        return self.call("GET", operation, **values)

    def post(self, operation, **values):
        return self.call("POST", operation, **values)


@pytest.fixture
def serve(request):
    """Serve a collection on a free port, or talk to a server that is given by its printed address.

    A test's `page` has the token, as after a visit to that address.
    """
    running = []

    def start(served):
        if isinstance(served, str):
            return Site(*served.split("/?token="))
        server = Server(served, 0)
        running.append((server, threading.Thread(target=server.run)))
        running[-1][1].start()
        if "page" in request.fixturenames:
            keep = f"if (origin !== 'null') localStorage.setItem('token', '{server.token.value}')"
            request.getfixturevalue("page").add_init_script(keep)
        return start(server.url)

    yield start
    for server, thread in running:
        server.should_exit = True
        thread.join()


@pytest.fixture
def site(serve, examples):
    return serve(examples)


class Newsroom:
    """The example articles, of which two on bridges and one on an animal arrive later."""

    def __init__(self, build):
        self._build = build
        texts = {file.name: file.read_bytes() for file in ARTICLES.iterdir()}
        self.later = {
            name: texts.pop(name) for name in ["brooklyn-bridge.md", "forth-bridge.txt", "platypus.md"]
        }
        self.collection = build(texts)
        self.example = self.collection.search("Golden Gate").hits[0].docno

    def receive(self):
        self._build(self.later)

    def receive_another(self):
        text = "The suspension bridge has a main span of 1,410 metres, hung by cables from two towers over the strait."
        self._build({"humber.md": f"# The Humber Bridge\n\n{text}"})


@pytest.fixture
def newsroom(build):
    return Newsroom(build)


@pytest.fixture
def page(browser):
    """A tab, whose test fails on a script error, a breach of the page's policy or a request to another host."""
    faults = []
    page = browser.new_context().new_page()
    page.set_default_timeout(30_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "console", lambda m: m.type == "error" and "Failed to load" not in m.text and faults.append(m.text)
    )
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield page
    page.context.close()
    assert faults == []


@pytest.fixture
def inbox(newsroom, serve, page):
    """The topics of a collection whose inbox, with two deliveries, is open."""
    topics = newsroom.collection.topics
    topics.add("bridges", "bridge", [newsroom.example], miss=2)
    newsroom.receive()
    topics.filter()
    page.goto(f"{serve(newsroom.collection).url}/#inbox")
    expect(page.get_by_role("heading", level=1)).to_have_text("2 to judge")
    return topics


@pytest.fixture
def hold(page):
    """Keep back the page's requests whose address has some text, as a slow server would, until they are let go."""

    def start(text):
        page.evaluate(
            """text => {
                const [send, gate] = [fetch, new Promise((open) => (window.release = open))];
                window.fetch = async (url, options) => (url.includes(text) && (await gate), send(url, options));
            }""",
            text,
        )
        return lambda: page.evaluate("release()")

    return start
