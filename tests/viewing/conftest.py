import gzip
from email.message import EmailMessage

import pytest

from tests.readers.samples import column, pdf, tarred, zipped
from trecqa import Collection

MANUAL = """<title>Kettle manual</title><h1>Kettle manual</h1><p>Read this first.</p>
<h2 id="fill">1. Filling</h2><p>Open the lid.</p><h3>Notes</h3><p>Use cold water.</p>
<h2 id="boil">2. Boiling</h2><p>Press the switch.</p><h3>Notes</h3><p>Steam is hot.</p>
<dl><dt>max_heat</dt><dd>Stops at 100 degrees.</dd><dt>max_heat_delay</dt><dd>Waits a minute.</dd></dl>
<h2>10. Descaling the element</h2><pre>soak --hours 2</pre>"""
PAPER = pdf(column(["Otters eat fish."]), column(["Beavers build dams."]), column(["Voles dig."]))
FEED = """<rss version="2.0"><channel><title>Wire</title>
<item><guid>wire-1</guid><title>Flood</title><link>https://news.example/a b?x=1</link></item>
<item><guid>wire-2</guid><title>Storm</title><link>https://news.example/storm</link></item>
<item><guid>wire-3</guid><title>Hail</title><link>file:///etc/passwd</link></item></channel></rss>"""


def message(subject, **attached):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Message-ID"] = "a@example.org", subject, f"<{subject}@example.org>"
    mail.set_content(f"About {subject}.")
    for name, data in attached.items():
        mail.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return mail.as_bytes()


def mbox(*messages):
    return b"".join(b"From a@example.org Mon Jan  1 00:00:00 2024\n" + each + b"\n" for each in messages)


@pytest.fixture(scope="session")
def files():
    return {
        "manual.html": MANUAL.encode(),
        "paper #1.pdf": PAPER,
        "notes.txt": b"First line.\n\nThird line, on herons.\n",
        "packed.md.gz": gzip.compress(b"# Packed\n\nIt was compressed."),
        "bundle.zip": zipped(
            {"./a/first.txt": "First member.", "b/mail.eml": message("inner", deep_txt=b"Deep.")}
        ),
        "bundle.tar.gz": tarred({"one.txt": b"One.", "two.txt.gz": gzip.compress(b"Two.")}, "w:gz"),
        "inbox.mbox": mbox(message("rent"), message("lease", terms_txt=b"The lease runs a year.")),
        "table.csv": b"id,text,doi\nr1,Row one.,10.1000/a<1>\nr2,Row two.,\n",
        "wire.rss": FEED.encode(),
        "install": b"#!/bin/sh\necho installing the kettle\n",
    }


@pytest.fixture(scope="session")
def pile(files, tmp_path_factory):
    """One document of each kind that has an original of its own. Tests must not change it."""
    folder = tmp_path_factory.mktemp("pile") / "docs"
    folder.mkdir()
    for name, data in files.items():
        (folder / name).write_bytes(data)
    with Collection(folder.with_name("index")) as collection:
        assert not collection.index(folder, defer_tags=True).failed
        yield collection
