from hypothesis import given, settings
from hypothesis import strategies as st

from trecqa.search.stem_finder import StemFinder
from trecqa.text.terms import stem_spans

PIECES = [
    *"abOUSéİﬁ東3.,'’-_+#t\n\xad\u0301",
    "000",
    "dy",
    "sk",
    "ing",
    "ies",
    "ed",
    "ly",
    "ability",
    "ization",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*PIECES, *" " * 6]), max_size=14).map("".join))
def test_it_finds_what_reading_every_word_finds(text):
    every = list(stem_spans(text))
    for wanted, _, _ in every:
        expected = [(term, (start, end)) for term, start, end in every if term == wanted]
        assert sorted(StemFinder([wanted]).find(text)) == expected
