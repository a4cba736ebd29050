"""How `collection/` was made. Run it where `trecqa` is the release that writes format 1, commit 39dc814."""

import shutil
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from trecqa import Collection

HERE = Path(__file__).parent
HOME = Path("/tmp/trecqa-format-1")


def make(collection, url):
    def arrive(*folders):
        for folder in folders:
            shutil.copytree(HERE / "sources" / "files" / folder, HOME / "files" / folder)
        assert not collection.index(HOME / "files").failed

    def serve(feed):
        time.sleep(1)  # the server tells that a file has changed by the second
        shutil.copy(HERE / "sources" / feed, HOME / "feed.xml")
        assert not collection.index(url).failed

    topics = collection.topics
    arrive("archive")
    collection.add_vocabulary(shutil.copy(HERE / "sources" / "ships.csv", HOME))
    topics.add("volcanoes", "volcano eruptions and lava", ["old-volcano"], miss=10)
    topics.add("money", "interest rates and inflation")
    topics.judge("money", "old-bank", True)
    topics.judge("money", "old-match", False)
    arrive("news", "mail")
    serve("earlier-feed.xml")
    serve("feed.xml")
    topics.filter()
    [row] = (each.docno for each in topics.inbox("volcanoes").deliveries if each.title == "Lava lake drains")
    for docno in ("news/etna.md", "news/merapi.txt", row, "wire-1", "kilauea", "dropped"):
        topics.judge("volcanoes", docno, docno not in ("news/merapi.txt", "dropped"))
    collection.compact()


if __name__ == "__main__":
    HOME.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=HOME)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with Collection(HOME / "collection") as collection:
            make(collection, f"http://127.0.0.1:{server.server_port}/feed.xml")
    leftovers = shutil.ignore_patterns("writer.*", "embeddings.db")
    shutil.copytree(HOME / "collection", HERE / "collection", ignore=leftovers)
    shutil.rmtree(HOME)
