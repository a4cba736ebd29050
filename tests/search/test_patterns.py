import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trecqa import Collection, InputError
from trecqa.index import segment
from trecqa.search import engine
from trecqa.search.inflections import forms
from trecqa.search.patterns import TagPattern
from trecqa.search.results import Count
from trecqa.text.tags import Tags

TEXT = """A red brick wall fell. Marie Curie said that the price of bread rose. She says so.
The building is near a meeting room. He builds walls, and she is singing. They lead the team past the lead pipe.
The university studies the universe. The children were happy. It was a big, sudden storm."""


@pytest.fixture(scope="module", params=["tagged", "untagged"])
def collection(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    (folder / "a.txt").write_text(TEXT)
    with Collection(tmp_path_factory.mktemp("index")) as opened:
        opened.index(folder, defer_tags=request.param == "untagged")
        yield opened


# Those with words come first, since the others finish the tagging.
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tagged:say/VERB", ["said", "says"]),
        ("tagged:said/VERB", ["said"]),
        ("tagged:lead/VERB", ["lead"]),
        ("tagged:universe/NOUN", ["universe"]),
        ('tagged:"child be ADJ"', ["children were happy"]),
        ('tagged:"say/VERB rise/VERB"~9', ["rose", "said"]),
        ("(tagged:say/VERB) AND bread", ["bread", "said"]),
        ("bread entities:PERSON", ["Marie Curie", "bread"]),
        ("entities:PERSON/Curie", ["Marie Curie"]),
        ("brick NOT entities:PERSON", ["brick"]),
        ('tagged:"DET ADJ * wall"', ["A red brick wall"]),
        ('tagged:"ADJ * NOUN"', ["red brick wall"]),
        ('tagged:"red/ADJ NOUN"', ["red brick"]),
        ('tagged:"NOUN of NOUN"', ["price of bread"]),
        ('tagged:"ADJ , ADJ"', ["big, sudden"]),
        ("tagged:*ing/NOUN", ["building", "meeting"]),
        ('tagged:"be s?ng*/VERB"', ["is singing"]),
        ('tagged:"adj noun noun"', ["red brick wall"]),
        ("entities:PERSON", ["Marie Curie"]),
    ],
)
def test_just_what_matched_is_marked(collection, query, expected):
    results = collection.sentences(query, k=50)
    assert sorted(hit.raw[a:b] for hit in results.hits for a, b in hit.highlights) == expected
    assert all(hit.highlights for hit in results.hits)
    assert (results.total, results.total_is_exact) == (len(results.hits), True)


@pytest.mark.parametrize("query", ['tagged:"ADJ NOUNS"', 'tagged:"*"', 'tagged:"a/B NOUN"', 'tagged:" "'])
def test_a_mistaken_tag_is_refused(collection, query):
    with pytest.raises(InputError):
        collection.sentences(query)


def test_a_concordance_has_each_match_between_its_contexts(collection):
    lines = collection.sentences("tagged:*ing/NOUN", concordance=True).concordance
    assert [(line.left, line.match, line.right) for line in lines] == [
        ("The ", "building", " is near a meeting room."),
        ("The building is near a ", "meeting", " room."),
    ]
    assert [TEXT[line.start : line.end] for line in lines] == ["building", "meeting"]


def test_counts_are_of_what_is_asked_for_in_all_matches(build, monkeypatch):
    monkeypatch.setattr(engine, "_TAGGED_FOR_TOTAL", 0)
    text = "Aspirin is sold by Microsoft. " * 40 + "Aspirin is cheap and so it is sold very widely. " * 3
    collection = build(
        {"a.txt": text, "b.txt": "They say that IBM and Microsoft make aspirin. Google does not."}
    )
    doubtful = collection.sentences("aspirin entities:ORG", k=1)
    assert (doubtful.total, doubtful.total_is_exact) == (44, False)
    results = collection.sentences("sold OR make", entities=["ORG"], k=1, count=True)
    assert (results.total, results.total_is_exact, len(results.hits)) == (41, True, 1)
    assert {Count("Microsoft", 41, 2), Count("IBM", 1, 1)} <= set(results.counts)
    assert not {"sold", "make", "Google"} & {count.text for count in results.counts}
    assert collection.sentences("aspir*", count=True).counts == [Count("Aspirin", 44, 2)]


@pytest.mark.parametrize(
    ("word", "tag", "own", "others"),
    [
        ("hop", "VERB", "hops hopped hopping", "hoped hoping"),
        ("hoping", "VERB", "hope hopes hoped", "hop hopped"),
        ("see", "VERB", "sees seeing saw seen", "seed"),
        ("go", "VERB", "goes going went gone", "god"),
        ("undertake", "VERB", "undertook undertaking", "took"),
        ("die", "VERB", "died dying", "dice"),
        ("studies", "NOUN", "study", "student studied"),
        ("analysis", "NOUN", "analyses", "analyst"),
        ("news", "NOUN", "news", "new"),
        ("big", "ADJ", "bigger biggest", "bigs"),
    ],
)
def test_the_forms_of_a_lemma(word, tag, own, others):
    assert forms(word, tag) >= set(own.split())
    assert not forms(word, tag) & set(others.split())


TOKENS = st.sampled_from(["dog/NOUN", "ran/VERB", "run/NOUN", "of/ADP", ",/PUNCT"])
ELEMENTS = st.sampled_from(["NOUN", "VERB", "*", "run/VERB", "of/ADP", "dog/NOUN", "PUNCT"])


@given(
    st.lists(st.lists(TOKENS, max_size=7).map(" ".join), min_size=1, max_size=6),
    st.lists(ELEMENTS, min_size=2, max_size=4).map(" ".join),
    st.integers(1, 3),
)
def test_the_index_finds_the_sentences_that_get_marks(sentences, text, slop):
    field = segment.tag_fields(segment.build_tags(Tags(tagged, ()) for tagged in sentences))["tagged"]
    pattern = TagPattern.read(text, slop)
    found = pattern.candidates(field, np.arange(len(sentences)))
    assert found.tolist() == [at for at, tagged in enumerate(sentences) if pattern.places(tagged)]
