import signal
import socket
import subprocess
import sys
import threading
import time

import psutil
import pytest

from trecqa.cli.serving import serve as serve_command
from trecqa.errors import TrecqaError
from trecqa.web.server import Server


@pytest.fixture
def command(examples):
    started = []

    def start(path=examples.path):
        arguments = [sys.executable, "-m", "trecqa", "serve", "--port", "0", "-i", path]
        started.append(subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        return started[-1], started[-1].stdout.readline().split()[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_it_answers_at_once_on_loopback_and_stops_quietly(command, serve):
    process, url = command()
    assert url.startswith("http://127.0.0.1:")
    assert serve(url).get("ask", q="How high is Hoover Dam?")["answers"][0]["answer"] == "726 feet"
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60) == ("", "Press Ctrl-C to stop.\n")


def test_it_embeds_in_the_background_and_stops_quietly_in_the_middle(command, serve, build):
    collection = build({f"{n}.txt": f"The otter swam {n} lengths. " * 15 for n in range(500)})
    process, url = command(collection.path)
    for _ in range(600):
        if workers := [child for child in psutil.Process(process.pid).children() if child.nice() == 19]:
            break
        time.sleep(0.1)
    assert len(serve(url).get("search", q="otter")["hits"]) == 10
    process.terminate()
    assert process.communicate(timeout=60) == ("", "Press Ctrl-C to stop.\n")
    assert [worker.is_running() for worker in workers] == [False]


def test_it_starts_offline_with_no_model_fetched(command, serve, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for cache in ["TRECQA_CACHE", "HF_HUB_CACHE"]:
        monkeypatch.setenv(cache, str(tmp_path))
    process, url = command()
    assert any(line.startswith("Serving without a model for now: cannot fetch") for line in process.stderr)
    site = serve(url)
    assert "`trecqa models` when online" in site.get("ask", q="How high is Hoover Dam?", status=503)["error"]
    assert site.get("search", q="Hoover")["hits"][0]["title"] == "Hoover Dam"


def test_stopping_ends_a_querys_tagging_and_keeps_what_is_done(build, serve, monkeypatch):
    collection = build(
        {"long.txt": "Extraordinarily knowledgeable representatives congratulated Voss. " * 1200}
    )
    server, tag = Server(collection, 0), collection.tag

    def tag_while_stopping():
        server.should_exit = True
        tag()

    monkeypatch.setattr(collection, "tag", tag_while_stopping)
    threading.Thread(target=server.run).start()
    assert serve(server.url).get("sentences", entities="PERSON", status=409) == {
        "error": "the server is stopping"
    }
    assert 0 < collection.status().tagged < 1200


def test_a_taken_port_and_a_missing_collection_are_named(trecqa, examples):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = trecqa("serve", "--port", port, "-i", examples.path, status=1)
    assert (
        done.stderr
        == f"trecqa: cannot listen on port {port}: Address already in use; choose another with --port\n"
    )
    assert "there is no collection" in trecqa("serve", "-i", "absent", status=1).stderr


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    with pytest.raises(TrecqaError, match=r"its `web` extra"):
        serve_command()
