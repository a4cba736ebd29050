import pytest
from hypothesis import given
from hypothesis import strategies as st
from whoosh.support.levenshtein import damerau_levenshtein

from trecqa.search.spelling import edit_distances

WORDS = st.text("abcя", min_size=1, max_size=7)


@given(WORDS, st.lists(WORDS))
def test_distances_are_whooshs(word, others):
    assert edit_distances(word, others).tolist() == [damerau_levenshtein(word, other) for other in others]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("mosvka", "moskva"), ("мосва", "москва"), ("tromso", "tromsø"), ("ottr AND herno", "otter AND heron")],
)
def test_a_suggestion_in_any_alphabet(build, query, expected):
    assert (
        build({"a.txt": "Moskva, Москва, Tromsø: an otter and a heron."}).search(query).suggestion == expected
    )
