"""Far past the limit on length, so that work which grew faster than the query would never end."""

import pytest

from trecqa import InputError
from trecqa.search import query


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("otter OR " + "a" * 200_000, 1),
        ("otter OR " + " ".join(f"w{number}" for number in range(5_000)), 1),
        ('"otter fish"~999999999', 1),
        ("otter AND" + " " * 200_000 + "eel", 0),
        ("otter OR " + "_" * 40_000 + "a", 1),
    ],
    ids=["a word", "words", "a distance", "spaces", "an identifier"],
)
def test_a_long_query_is_read(build, monkeypatch, text, matches):
    monkeypatch.setattr(query, "MAX_LENGTH", len(text))
    assert len(build({"a.txt": "The otter eats fish."}).search(text).hits) == matches


@pytest.mark.parametrize("digits", [10, 5000])
def test_a_distance_without_end_is_refused(examples, digits):
    with pytest.raises(InputError, match="may have 9 digits"):
        examples.search('"otter fish"~' + "9" * digits)
