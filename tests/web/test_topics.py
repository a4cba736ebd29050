import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect


def test_a_topic_from_its_start_to_its_removal(newsroom, serve, trecqa):
    site = serve(newsroom.collection)

    def printed(*command):
        return trecqa(*command, "-i", newsroom.collection.path, "--json")

    added = site.post("topics", name="bridges", words="suspension bridges", examples=[newsroom.example])
    assert (added["topic"]["name"], added["topic"]["yes"]) == ("bridges", 1)
    newsroom.receive()
    assert site.post("filter")["documents"] == len(newsroom.later)
    assert site.post("filter") == printed("filter")
    inbox = site.get("inbox", topic="bridges")
    assert inbox == printed("inbox", "bridges")
    docno = inbox["deliveries"][0]["docno"]
    assert "bridge" in docno

    judgement = {"topic": "bridges", "docno": docno, "relevant": True}
    assert site.post("judge", **judgement, expected="none") == judgement | {"before": None}
    assert printed("judge", "bridges", docno, "yes") == judgement | {"before": True}
    [own] = site.get("judgements", docno=docno)["judgements"]
    assert own.items() >= (judgement | {"present": True}).items()
    pile = site.get("backlog", topic="bridges", k=2)
    assert (len(pile["deliveries"]), pile["found_at"]) == (2, [1, 2])
    assert site.get("inbox")["deliveries"] == inbox["deliveries"][1:]
    assert site.get("topics") == printed("topic", "list")
    assert [step["precision"] for step in site.get("progress", topic="bridges")["steps"]] == [1]
    site.post("judge", **judgement | {"relevant": None})
    assert site.get("inbox") == inbox

    removed = site.call("DELETE", "topics", topic="bridges")
    assert site.get("topics") == {"topics": []}
    site.post("topics", name="bridges", words="bridges")
    assert removed == printed("topic", "remove", "bridges", "--yes")


def test_a_card_names_its_copy_which_can_be_split_off(newsroom, build, serve, page):
    topics = newsroom.collection.topics
    topics.add("bridges", "bridge", [newsroom.example], miss=2)
    build(dict.fromkeys(["a.md", "b.md"], newsroom.later["brooklyn-bridge.md"]))
    topics.filter()
    page.goto(serve(newsroom.collection).url)
    page.get_by_role("link", name="Inbox").click()
    expect(page.get_by_role("listitem")).to_contain_text("Also covers The Brooklyn Bridge")
    page.get_by_role("button", name="Split off").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("2 to judge")
    page.keyboard.press("n")
    expect(page.locator(".message")).to_contain_text("Not relevant")
    assert topics.judgements() == {"bridges": {newsroom.example: 1, "docs/b.md": 0}}

    build({"a.md": newsroom.later["platypus.md"]})
    page.keyboard.press("y")
    expect(page.get_by_role("alert")).to_contain_text("has changed since it was shown")
    assert "docs/a.md" not in topics.judgements()["bridges"]


def test_a_document_that_changed_while_it_was_read_is_not_judged(build, serve, page):
    collection = build({"a.txt": "Otters eat fish."})
    collection.topics.add("otters", "otter")
    page.goto(f"{serve(collection).url}#show?docno=docs/a.txt")
    expect(page.get_by_role("article")).to_contain_text("Otters eat fish.")
    build({"a.txt": "The bank raised its rates."})
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_role("alert")).to_contain_text("has changed since it was shown")
    assert collection.topics.judgements() == {"otters": {}}


@pytest.mark.parametrize(
    ("operation", "values", "cause"),
    [
        ("topics", {"name": "empty"}, "nothing to learn from"),
        ("topics", {"name": "a", "words": "otters", "method": "magic"}, "unknown method"),
        ("topics", {"name": "a", "words": "otters", "miss": float("nan")}, "miss: Input should be a finite"),
        ("topics", {"name": "a", "files": [__file__]}, "files: Extra inputs are not permitted"),
        ("topics", {"name": "a", "examples": [__file__]}, "there is no document"),
        ("judge", {"topic": "absent", "docno": "x", "relevant": True}, "there is no topic 'absent'"),
        ("judge", {"topic": "absent", "docno": "x"}, "relevant: Field required"),
    ],
)
def test_bad_input_changes_nothing(build, serve, operation, values, cause):
    site = serve(build({"otter.txt": "Otters eat fish."}))
    assert cause in site.post(operation, status=400, **values)["error"]
    assert site.get("topics") == {"topics": []}


def test_sixteen_clients_beside_an_index_lose_no_judgement(build, serve, tmp_path):
    notes = {f"{n}.txt": " ".join(f"otter{n}x{word}" for word in range(20)) + " otter." for n in range(64)}
    collection = build(notes)
    collection.topics.add("otters", "otter")
    site = serve(collection)
    wanted = {hit.docno: n % 2 for n, hit in enumerate(collection.search("otter", k=64).hits)}
    for batch in range(4):
        (tmp_path / f"{batch}.jsonl").write_text(
            "".join(f'{{"text": "Heron {batch} {n}."}}\n' for n in range(500))
        )
    script = (
        "import sys, trecqa; collection = trecqa.Collection(sys.argv[1]); print(flush=True)\n"
        "for path in sys.argv[2:]: collection.index(path, defer_tags=True)"
    )

    def client(share):
        while True:
            for docno in list(wanted)[share::16]:
                for relevant in [not wanted[docno], bool(wanted[docno])]:
                    site.post("judge", topic="otters", docno=docno, relevant=relevant)
                assert len(site.get("search", q="otter")["hits"]) == 10
            if writer.poll() is not None:
                return

    command = [sys.executable, "-c", script, collection.path, *tmp_path.glob("*.jsonl")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as writer, ThreadPoolExecutor(16) as clients:
        writer.stdout.readline()
        list(clients.map(client, range(16)))
    assert (writer.returncode, site.get("status")["documents"]) == (0, 2064)
    assert collection.topics.judgements() == {"otters": wanted}
