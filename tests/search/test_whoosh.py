"""Whoosh's queries and weighting models, given to a collection."""

import json
import math

import pytest
from whoosh import query as q
from whoosh import scoring
from whoosh.filedb.filestore import RamStorage
from whoosh.qparser import QueryParser

from trecqa import Collection, InputError
from trecqa.index.whoosh.schema import document_schema

TEXTS = {  # none has over ten words, since stock Whoosh rounds longer lengths
    "a": ("Heron", "Heron eats pike."),
    "b": ("Otter holt", "Otter eats eel. Otter sleeps."),
    "c": ("Pike", "Pike eats otter cubs by the river."),
    "d": ("River", "Rivers hold eel and heron and otter."),
    "e": ("Eel pie", "Eel."),
}
otter, heron, pike, eel, eat = (q.Term("text", word) for word in ["otter", "heron", "pike", "eel", "eat"])


@pytest.fixture(scope="module")
def river(tmp_path_factory):
    """It also holds a deleted document, which no statistic may count."""
    folder = tmp_path_factory.mktemp("river")
    records = [{"id": id, "title": title, "text": text} for id, (title, text) in TEXTS.items()]
    with Collection(folder / "index") as collection:
        for some in [{"id": "gone", "text": "Otter, mink"}, *records], records:
            (folder / "river.jsonl").write_text("\n".join(map(json.dumps, some)))
            collection.index(folder / "river.jsonl", defer_tags=True)
        with collection.snapshot() as snapshot:
            assert snapshot.index.documents.size == 6
        yield collection


@pytest.fixture(scope="module")
def stock():
    index = RamStorage().create_index(document_schema())
    with index.writer() as writer:
        for id, (title, text) in TEXTS.items():
            writer.add_document(docno=id, title=title, text=f"{title} {text}", words=f"{title} {text}")
    return index


def scores(collection, query, **options):
    return dict(collection.rank(query, **options)[0])


def whooshs(index, query, model):
    with index.searcher(weighting=model) as searcher:
        return {hit["docno"]: hit.score for hit in searcher.search(query, limit=None, terms=True)}


def test_whooshs_bm25f_ranks_as_numpy_does(examples):
    class WithOurIDF(scoring.BM25F):
        def idf(self, searcher, field, term):
            df = searcher.doc_frequency(field, term)
            return math.log(1 + (searcher.doc_count_all() - df + 0.5) / (df + 0.5))

    index = examples.whoosh()
    for text in ["suspension bridge", "first human in space", "eruption killed people", "vostok md"]:
        [ours] = examples.rank(text, meaning=False)
        terms = [t for t in index.schema["text"].process_text(text) if t != "in"]
        tree = q.Or([q.Term("text", term) for term in terms])
        for ranking in examples.rank(text, weighting=WithOurIDF(B=0.6)), examples.rank(tree):
            assert ranking == [[(docno, pytest.approx(score)) for docno, score in ours]]
        assert whooshs(index, tree, WithOurIDF(B=0.6)) == pytest.approx(dict(ours))
    for word in "first", "world", "year":  # the IDF, which alone differs, cannot reorder one word's matches
        assert list(scores(examples, word, weighting=scoring.BM25F(B=0.6))) == list(
            scores(examples, word, meaning=False)
        )
    ours, theirs = (
        examples.sentences("first human", 30, weighting=w, fields=False).hits
        for w in ["bm25", WithOurIDF(B=0.6)]
    )
    assert [(hit.raw, pytest.approx(hit.score)) for hit in ours] == [(hit.raw, hit.score) for hit in theirs]


@pytest.mark.parametrize(
    "model",
    [
        scoring.BM25F(),
        scoring.PL2(),
        scoring.TF_IDF(),
        scoring.Frequency(),
        scoring.ReverseWeighting(scoring.BM25F()),
        scoring.MultiWeighting(scoring.PL2(), title=scoring.BM25F()),
        scoring.FunctionWeighting(
            lambda searcher, field, term, matcher: len(matcher.value_as("positions")) - 1
        ),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_model_scores_as_in_stock_whoosh(river, stock, model):
    tree = q.Or([otter, eel, q.Term("title", "eel", boost=2)])
    assert scores(river, tree, weighting=model) == pytest.approx(whooshs(stock, tree, model))
    assert whooshs(river.whoosh(), tree, model) == pytest.approx(whooshs(stock, tree, model))
    expected = whooshs(stock, otter | eel, model)
    for text in "otters eel", "otter OR eel":
        hits = river.search(text, weighting=model, explain=True).hits
        assert {hit.docno: hit.score for hit in hits} == pytest.approx(expected, abs=1e-6)
        assert [hit.score for hit in hits] == pytest.approx(sorted(expected.values())[::-1], abs=1e-6)
        assert [hit.score for hit in hits] == pytest.approx(
            [sum(h.explanation.values()) for h in hits], abs=1e-6
        )


def test_models_by_name(river):
    assert scores(river, "otter", weighting="pl2:c=7") == scores(river, "otter", weighting=scoring.PL2(7))
    assert scores(river, "otter", weighting="PL2") == scores(river, "otter", weighting=scoring.PL2())
    assert scores(river, "heron", weighting="dfree") == scores(river, "heron", weighting=scoring.DFree())
    gain = math.log2(6 / 5)  # heron is 2 of the document's 4 words, and 3 of the collection's 30
    expected = 2 * gain * (3 * math.log2(6) - 2 * math.log2(5) + gain / 2)
    assert scores(river, "heron", weighting="dfree")["a"] == pytest.approx(expected)
    assert river.ask("What eats pike?", weighting="pl2", method="focus").answers


def test_a_models_final_word_may_read_the_document(river):
    class ByTitle(scoring.Frequency):
        use_final = True

        def final(self, searcher, docnum, score):
            return score * len(searcher.stored_fields(docnum)["title"])

    for query in "otter", otter:
        assert river.rank(query, weighting=ByTitle()) == [[("b", 30), ("d", 5), ("c", 4)]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (q.And([otter, eel]), {"b": 4, "d": 2}),
        (q.And([otter, q.Not(eel)]), {"c": 2}),
        (q.Or([heron, pike], boost=2), {"a": 6, "c": 4, "d": 2}),
        (q.Or([otter, heron, pike], minmatch=2), {"a": 3, "c": 3, "d": 2}),
        (q.AndNot(q.Term("text", "river"), pike), {"d": 2}),
        (q.AndMaybe(heron, pike), {"a": 3, "d": 1}),
        (q.Require(otter, eel), {"b": 3, "d": 1}),
        (q.Otherwise(q.Term("text", "mink"), heron), {"a": 2, "d": 1}),
        (q.DisjunctionMax([otter, pike], tiebreak=0.5), {"a": 1, "b": 3, "c": 2.5, "d": 1}),
        (q.ConstantScoreQuery(heron, 7), {"a": 7, "d": 7}),
        (q.WeightingQuery(heron, scoring.ReverseWeighting(scoring.Frequency())), {"a": -2, "d": -1}),
        (q.Every(), dict.fromkeys("abcde", 1)),
        (q.Every("metadata"), {}),
        (q.NullQuery, {}),
        (q.Phrase("text", []), {}),
        (q.Require(otter, q.Term("docno", "b") | q.TermRange("docno", "d", "zz")), {"b": 3, "d": 1}),
        (q.Term("text", "Rivers"), {"c": 1, "d": 2}),
        (q.Phrase("text", ["otters", "eat"]), {"b": 4}),
        (q.Prefix("words", "rivers"), {"d": 1}),
        (q.Wildcard("title", "p*e", constantscore=False), {"c": 1, "e": 1}),
        (q.Regex("words", "h.l[dt]"), {"b": 1, "d": 1}),
        (q.FuzzyTerm("words", "herom"), {"a": 1, "d": 1}),
        (q.Variations("words", "sleeping"), {"b": 1}),
        (q.TermRange("title", "h", "i"), {"a": 1, "b": 1}),
        (q.Sequence([eat, otter]), {"c": 2}),
        (q.Ordered([eel, heron]), {"d": 2}),
        (q.SpanNear(eel, heron, slop=2), {"d": 2}),
        (q.SpanNear2([heron, eel], slop=2, ordered=False), {"d": 2}),
        (q.SpanFirst(pike), {"c": 2}),
        (q.SpanOr([heron, pike]), {"a": 3, "c": 2, "d": 1}),
        (q.SpanBefore(pike, otter), {"c": 3}),
        (q.SpanContains(q.SpanNear(eel, otter, slop=4), heron), {"d": 3}),
        (q.SpanCondition(otter, heron), {"d": 2}),
        (q.SpanNot(heron, q.SpanNear(eel, otter, slop=4)), {"a": 2}),
        (q.NestedParent(heron, q.Term("text", "sleep")), {"a": 1}),
        (q.NestedChildren(heron, q.Term("title", "river")), {"e": 1}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_each_query_class(river, query, expected):
    assert scores(river, query, weighting=scoring.Frequency()) == expected
    results = river.search(query)
    assert ({hit.docno for hit in results.hits}, results.total) == (set(expected), len(expected))


def test_hits_show_and_mark_what_matched(river):
    parsed = QueryParser("text", river.whoosh().schema).parse('"otters sleep" NOT heron')
    [hit] = river.search(parsed).hits
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["Otter", "sleeps"]
    counts = river.sentences(q.Prefix("words", "riv"), count=True, fields=False).counts
    assert [count.text for count in counts] == ["river", "Rivers"]


def test_a_query_on_tags_finishes_the_tagging(build):
    collection = build({"a.txt": "The dam held. Mara Voss leads the team. Lead is a metal."})
    [hit] = collection.sentences(q.Term("tagged", "lead/VERB") & q.Term("entities", "PERSON")).hits
    assert [hit.raw[start:end] for start, end in hit.highlights] == ["Mara Voss", "leads"]
    assert [h.raw for h in collection.sentences(q.Term("raw", "lead"), entities="PERSON").hits] == [hit.raw]
    assert collection.whoosh("sentences").doc_count_all() == 3


class FailingFinal(scoring.BM25F):
    use_final = True

    def final(self, searcher, number, score):
        return score / 0


@pytest.mark.parametrize(
    ("query", "options", "cause"),
    [
        (q.SpanFirst(q.Term("body", "otter")), {}, "metadata, text, title, words, and no field 'body'"),
        (q.NumericRange("date", 1, 2), {}, "NumericRange needs a numeric field"),
        (q.ColumnQuery("title", "Pike"), {}, "ColumnQuery needs"),
        (q.Regex("words", "("), {}, "not a regular expression"),
        (q.FuzzyTerm("words", "otter", maxdist=3), {}, "too many edits"),
        (q.SpanFirst(q.Not(otter)), {}, "Whoosh cannot run SpanFirst"),
        (otter, {"weighting": "lnc.ltc"}, "a SMART scheme weighs plain words"),
        (otter, {"rerank": True}, "rerank needs a query's text"),
        ("otter", {"weighting": "pl2:c=0"}, "a number above 0"),
        ("otter", {"weighting": scoring.FunctionWeighting(lambda *_: math.nan)}, "not a finite number"),
        ("otter", {"weighting": scoring.FunctionWeighting(lambda *_: (1, 2))}, "not a finite number"),
        ("otter", {"weighting": FailingFinal()}, "FailingFinal.final: ZeroDivisionError"),
        ("otter", {"weighting": scoring.WeightingModel()}, "cannot run Term with WeightingModel"),
    ],
)
def test_what_cannot_work_is_refused(river, query, options, cause):
    with pytest.raises(InputError, match=cause):
        river.search(query, **options)


def test_a_fields_lexicon_has_just_its_own_terms(river, stock):
    with river.whoosh().searcher() as ours, stock.searcher() as theirs:
        for field in "docno", "title", "text", "metadata":
            assert list(ours.lexicon(field)) == list(theirs.lexicon(field))
        assert (ours.document(docno="e")["title"], ours.document(docno="gone")) == ("Eel pie", None)
    with river.whoosh("sentences").searcher() as sentences:
        assert [found["raw"] for found in sentences.documents(docno="b")] == [
            "Otter eats eel.",
            "Otter sleeps.",
        ]
        assert {b"holt", b"hold"} & set(sentences.lexicon("raw")) == {b"hold"}


def test_the_index_cannot_be_written(river):
    with pytest.raises(InputError, match="read-only"):
        river.whoosh().writer()
