import pytest

QUESTION = "How high is Hoover Dam?"


@pytest.mark.parametrize(
    ("operation", "values", "arguments"),
    [
        ("ask", {"q": QUESTION}, [QUESTION]),
        ("search", {"q": "dam", "k": 3, "explain": True}, ["dam", "-k", 3, "--explain"]),
        (
            "search",
            {"q": "river", "sources": ["*.txt", "hoover*"]},
            ["river", "--source", "*.txt", "--source", "hoover*"],
        ),
        ("sentences", {"q": "bridge", "entities": "PERSON"}, ["bridge", "--entity", "PERSON"]),
        ("search", {"q": "St. Hel", "literal": True, "offset": 0}, ["St.", "Hel", "--literal"]),
        (
            "sentences",
            {"q": "entities:GPE", "offset": 2, "count": True, "concordance": True},
            ["entities:GPE", "--offset", 2, "--count", "--concordance"],
        ),
        ("status", {}, []),
    ],
)
def test_the_api_returns_what_json_prints(site, examples, trecqa, operation, values, arguments):
    assert site.get(operation, **values) == trecqa(operation, *arguments, "-i", examples.path, "--json")


def test_a_document_is_shown_and_compared_as_on_the_command_line(site, examples, trecqa):
    docno = site.get("search", q="Hoover")["hits"][0]["docno"]
    for operation in ["show", "similar"]:
        assert site.get(operation, docno=docno) == trecqa(operation, docno, "-i", examples.path, "--json")
    [copy] = site.post("similar", text=site.get("show", docno=docno)["text"], k=1)["hits"]
    assert (copy["docno"], copy["score"]) == (docno, pytest.approx(1))


@pytest.mark.parametrize(
    ("operation", "values", "cause"),
    [
        ("ask", {}, "q: Field required"),
        ("ask", {"q": "Who is it?"}, "has no words to search for"),
        ("ask", {"q": QUESTION, "k": 101}, "k: Input should be less than or equal to 100"),
        ("ask", {"q": QUESTION, "bytes": 10**9}, "bytes: Input should be less than or equal to 10000"),
        ("search", {"q": "dam", "k": 1001}, "k: Input should be less than or equal to 1000"),
        ("search", {"q": "dam", "k": "few"}, "k: Input should be a valid integer"),
        ("search", {"q": "東" * 10_001}, "the limit is 10,000"),
        ("search", {"q": "dam", "weighting": "best"}, "best"),
        ("sentences", {}, "the query is empty"),
        ("show", {"docno": "a\0b"}, "there is no document"),
    ],
)
def test_bad_input_gets_one_line_with_its_cause(site, operation, values, cause):
    assert cause in site.get(operation, status=400, **values)["error"]


def test_new_commits_are_seen_without_a_restart(build, serve, trecqa, tmp_path):
    collection = build({"fare.txt": "The fare is 40 euros."})
    site = serve(collection)
    assert [hit["snippet"] for hit in site.get("search", q="fare")["hits"]] == ["The fare is 40 euros."]
    (tmp_path / "docs" / "fare.txt").write_text("The fare is now 55 euros.")
    assert site.get("search", q="fare")["hits"][0]["changed"]
    trecqa("index", "--defer-tags", "-i", collection.path)
    assert [hit["snippet"] for hit in site.get("search", q="fare")["hits"]] == ["The fare is now 55 euros."]
