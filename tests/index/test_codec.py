"""Stock Whoosh is the oracle for our matching, and for Whoosh's own matching through our codec."""

import json
import random
from contextlib import ExitStack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh import query
from whoosh.filedb.filestore import RamStorage
from whoosh.index import open_dir

from trecqa import Collection
from trecqa.index import commits
from trecqa.index.whoosh.schema import document_schema

WORDS = ["otter", "otters", "heron", "hero", "herd", "pike", "bike", "river", "rivers", "rival", "eel", "7"]
STEM = {"otters": "otter", "rivers": "river"}
word = st.sampled_from(WORDS)


def anywhere(make):
    return query.Or([make("text"), make("metadata")])


def phrase(words, slop):
    stems = [STEM.get(w, w) for w in words]
    return f'"{" ".join(words)}"~{slop}', anywhere(lambda field: query.Phrase(field, stems, slop))


def joined(operator, make):
    return lambda a, b: (f"({a[0]} {operator} {b[0]})", make(a[1], b[1]))


def but_not(wanted, unwanted):
    return query.And([wanted, query.Not(unwanted)])  # Whoosh's AndNot lets its first document through


leaves = st.one_of(
    word.map(lambda w: (w, anywhere(lambda field: query.Term(field, STEM.get(w, w))))),
    word.map(lambda w: (f"title:{w}", query.Term("title", STEM.get(w, w)))),
    word.map(lambda w: (f"{w[:5]}*", query.Prefix("words", w[:5]))),
    word.map(lambda w: (f"*{w[-2:]}", query.Wildcard("words", f"*{w[-2:]}"))),
    word.map(lambda w: (f"{w}~", query.FuzzyTerm("words", w, prefixlength=0))),
    st.builds(phrase, st.lists(word, min_size=2, max_size=3), st.integers(1, 4)),
)
queries = st.recursive(
    leaves,
    lambda inner: (
        st.builds(joined("AND", lambda a, b: query.And([a, b])), inner, inner)
        | st.builds(joined("OR", lambda a, b: query.Or([a, b])), inner, inner)
        | st.builds(joined("NOT", but_not), inner, inner)
    ),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def three_ways(tmp_path_factory):
    """A collection of several segments with deletions, Whoosh over our codec, and stock Whoosh."""
    folder, chance, records = tmp_path_factory.mktemp("oracle"), random.Random(7), {}
    with ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setattr(commits, "_worth_merging", lambda *_: None)
        collection = stack.enter_context(Collection(folder / "index"))
        for batch in [0, 1, 2, 3, 1]:
            for number in chance.sample(range(40), 30):
                text = ". ".join(
                    " ".join(chance.choices(WORDS, k=chance.randint(1, 5))).capitalize() for _ in "12"
                )
                records[f"{batch}-{number}"] = {
                    "title": chance.choice(WORDS),
                    "text": text,
                    "author": " ".join(chance.choices(WORDS, k=2)),
                    "keywords": chance.choice(WORDS),
                    "label": chance.choice(WORDS),
                }
            lines = [
                json.dumps({"id": id, **record}) for id, record in records.items() if id[0] == str(batch)
            ]
            (folder / f"{batch}.jsonl").write_text("\n".join(lines))
            collection.index(folder / f"{batch}.jsonl", defer_tags=True)
        with collection.snapshot() as snapshot:
            assert len(snapshot.index.segments) == 5
            assert snapshot.index.documents.count < snapshot.index.documents.size
        stock = RamStorage().create_index(document_schema())
        with stock.writer() as writer:
            for id, record in records.items():
                whole = f"{record['title']} {'gap ' * 9}{record['text']}"
                metadata = f"{record['author']} {'gap ' * 9}{record['keywords']}"
                texts = {"title": record["title"], "text": whole, "metadata": metadata}
                writer.add_document(docno=id, words=f"{whole} {metadata}", **texts)
        ours = open_dir(folder / "index" / "whoosh")
        yield collection, stack.enter_context(ours.searcher()), stack.enter_context(stock.searcher())


@settings(max_examples=300)
@given(queries)
def test_all_three_match_the_same_documents(three_ways, case):
    (collection, *searchers), (text, tree) = three_ways, case
    through_codec, stock = (
        {hit["docno"] for hit in searcher.search(tree, limit=None)} for searcher in searchers
    )
    assert through_codec == stock
    assert {hit.docno for hit in collection.search(text, k=1000).hits} == stock


def test_whoosh_opens_the_sentences_and_their_fields(build):
    collection = build({"a.txt": "The dam held. Mara Voss leads the team."}, tag=True)
    index = open_dir(collection.path / "whoosh", "sentences")
    assert index.doc_count() == 2
    with index.searcher() as searcher:
        for field, term in [("raw", "team"), ("tagged", "VERB/lead"), ("entities", "PERSON/voss")]:
            assert [hit["raw"] for hit in searcher.search(query.Term(field, term))] == [
                "Mara Voss leads the team."
            ]
        assert searcher.suggest("words", "teem", maxdist=1) == ["team"]
