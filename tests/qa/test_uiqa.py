import math
from collections import Counter

import pytest

from trecqa import InputError
from trecqa.index.ranking import query_terms
from trecqa.text.tags import entity_terms, tagged_term
from trecqa.text.terms import stem, words

QUESTION = "When did Alexander Fleming discover penicillin in London?"


def ask(collection, question=QUESTION, weighting="lnc.ltc", k=5, preset="UIQA001", **settings):
    options = {"method": "focus", "weighting": weighting, "settings": {"preset": preset} | settings}
    return collection.ask(question, k, explain=True, **options).answers


def fields(raw, tags):
    pairs = [piece.rpartition("/")[::2] for piece in tags.tagged.split()]
    return {
        "raw": Counter(stem(words(raw))),
        "tagged": Counter(tagged_term(word, tag) for word, tag in pairs if words(word)),
        "entities": Counter(term for e in tags.entities for term in entity_terms(e.type, e.text)),
    }


def ltc(counts, everything):
    frequencies = {term: sum(term in other for other in everything) for term in counts}
    weights = {
        term: (1 + math.log(counts[term])) * math.log(len(everything) / df)
        for term, df in frequencies.items()
        if df
    }
    return {term: weight / math.hypot(*weights.values()) for term, weight in weights.items()}


def test_each_field_is_scored_by_the_scheme_and_their_sum_ranks(examples):
    with examples.snapshot() as snapshot:
        sentences = snapshot.sentences(snapshot.index.sentences.live.nonzero()[0])
        stored = list(
            map(fields, (s.raw for s in sentences), snapshot.tags(sentences, examples.models.pipeline))
        )
        asked = fields(QUESTION, *snapshot.tag([QUESTION], examples.models.pipeline))
    expected = [{} for _ in stored]
    for name, terms in asked.items():
        everything = [own[name] for own in stored]
        query = ltc({t: n for t, n in terms.items() if t.split("/")[-1] in query_terms(QUESTION)}, everything)
        for scores, own in zip(expected, everything, strict=True):
            vector = ltc(own, everything) if query.keys() & own else {}
            scores[name] = sum(weight * vector.get(term, 0) for term, weight in query.items())
    best = sorted(expected, key=lambda scores: -sum(scores.values()))[:5]
    assert all(best[0].values())
    for answer, scores in zip(ask(examples, weighting="ltc.ltc"), best, strict=True):
        assert {name: answer.explanation[name] for name in scores} == pytest.approx(scores)


def test_the_raw_field_alone_ranks_as_sentences_does(examples):
    hits = examples.sentences(QUESTION.rstrip("?"), 5, weighting="Lnu.ltc").hits
    answers = ask(examples, weighting="Lnu.ltc", tagged=0, entities=0)
    assert [(a.docno, pytest.approx(a.explanation["final"], abs=1e-4)) for a in answers] == [
        (hit.docno, hit.score) for hit in hits
    ]


def test_the_scheme_is_smarts_unless_one_is_chosen(examples):
    found = examples.ask(QUESTION, method="focus", settings={"preset": "uiqa001"}, explain=True).answers
    assert found == ask(examples, weighting="bnn.btn") != ask(examples, weighting="bm25")


def test_tagging_is_finished_first_and_scores_do_not_depend_on_how_it_was_built(build, tmp_path):
    files = {
        "a.txt": "The Vessa dam was opened by Mara Voss in 1931. It holds a lake.",
        "b.txt": "Mara Voss opened a school in 1931 (her second), the paper said. The Vessa dam is tall.",
    }
    question = "When did Mara Voss open the Vessa dam?"
    grown = build(files | {"c.txt": "Mara Voss sang."}, "grown", tag=True)
    (tmp_path / "docs/c.txt").unlink()
    grown.index(defer_tags=True)
    once = build(files)
    for weighting in ("ltc.ltc", "Lnu.ltc", "atn.ntc", "bm25"):
        assert [(a.window, pytest.approx(a.explanation)) for a in ask(once, question, weighting)] == [
            (a.window, a.explanation) for a in ask(grown, question, weighting)
        ]
    assert once.status().tagged == 4
    light, hard = (ask(once, question, preset=preset) for preset in ("UIQA001", "UIQA002"))
    assert [answer.answer for answer in light[:2]] == ["1931", "1931"]  # only equal windows are duplicates
    assert light[1].window == "Mara Voss opened a school in 1931 (her second), the paper said."
    assert hard[1].window == "Mara Voss opened a school in 1931"


def test_within_confines_the_sentences(examples):
    docno = ask(examples)[0].docno
    others = sorted({hit.docno for hit in examples.search("London").hits} - {docno})
    [found] = examples.ask_many([QUESTION], [others], method="focus", settings={"preset": "UIQA001"})
    assert found.answers
    assert {answer.docno for answer in found.answers} <= set(others)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pooling": 0.2}, "pooling is no part of the published run UIQA001"),
        ({"raw": 0, "tagged": 0, "entities": 0}, "no field is left"),
        ({"preset": "UIQA003"}, "preset must be one of none, uiqa001, uiqa002"),
        ({"weighting": "pl2"}, "takes a SMART scheme or bm25"),
    ],
)
def test_what_the_published_runs_cannot_do_is_refused(examples, changes, message):
    with pytest.raises(InputError, match=message):
        ask(examples, **changes)


def test_a_preset_without_its_method_says_what_to_add(examples):
    with pytest.raises(InputError, match="add --method focus"):
        examples.ask(QUESTION, settings={"preset": "UIQA001"})
