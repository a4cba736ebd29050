import pytest

from trecqa.qa.focus import AMOUNT, DATE, KIND, PERSON, PLACE
from trecqa.qa.variants import are_variants


@pytest.mark.parametrize(
    ("one", "other", "wanted"),
    [
        ("Voss", "Dr. Mara Voss", PERSON),
        ("1902", "about 1902", AMOUNT),
        ("1902", "3 May 1902", DATE),
        ("Graz", "Graz, Austria", PLACE),
        ("a caisson", "the caissons", KIND),
    ],
)
def test_one_answer(one, other, wanted):
    assert are_variants(one, other, wanted)


@pytest.mark.parametrize(
    ("one", "other", "wanted"),
    [
        ("Mara Voss", "Tom Voss", PERSON),
        ("Elizabeth I", "Elizabeth II", PERSON),
        ("Tom Hale", "Tom Hale Jr.", PERSON),
        ("vitamin A", "vitamin D", KIND),
        ("hepatitis a", "hepatitis b", KIND),
        ("type I diabetes", "type II diabetes", KIND),
        ("Virginia", "West Virginia", PLACE),
        ("Guinea", "Equatorial Guinea", PLACE),
        ("5", "5 million", AMOUNT),
        ("supported", "not supported", KIND),
        ("", "", KIND),
    ],
)
def test_two_answers(one, other, wanted):
    assert not are_variants(one, other, wanted)
