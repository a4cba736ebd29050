"""Whether two answers are one."""

import re
from functools import lru_cache

from trecqa.qa import focus
from trecqa.qa.focus import Focus
from trecqa.text.terms import STOP_STEMS, stem, words

_FILLERS = STOP_STEMS.union(stem("dr mr mrs ms sir prof around approximately nearly roughly".split())) - {  # noqa: SIM905
    "not",
    "after",
}
_TELLS_APART = re.compile(r"[ivx]+|jr|sr|junior|senior|\d.*")  # one person from another of the name


@lru_cache(1024)  # each answer is compared with every other
def answer_key(text: str) -> frozenset[str]:
    """The stems that tell one answer from another. The letter that ends `vitamin A` or `type I` is no stop word."""
    stems = stem(words(text))
    letters = {
        letter.lower() for letter in re.findall(r"(?<=\w[ -])[AI]\b|(?<=\w )[ai]$|^[AI](?=[-+])", text)
    }
    return frozenset(stems) - (_FILLERS - letters) or frozenset(stems)


def overlap(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether one key is most of the other, which is evidence for both. A long passage is none for each word in it."""
    smaller, larger = sorted((one, other), key=len)
    return bool(smaller) and smaller <= larger and len(larger) <= 2 * len(smaller) + 2


def are_variants(one: str, other: str, wanted: Focus) -> bool:
    """As `Voss` and `Dr. Mara Voss`, or `Graz` and `Graz, Austria` are. `Virginia` and `West Virginia` are not."""
    short, long = sorted((one, other), key=lambda text: len(answer_key(text)))
    key, longer_key = answer_key(short), answer_key(long)
    if not overlap(key, longer_key):
        return False
    if wanted is focus.PERSON:
        return not any(map(_TELLS_APART.fullmatch, longer_key - key))
    return wanted is focus.DATE or key in (longer_key, answer_key(re.split(r", | \(", long)[0]))
