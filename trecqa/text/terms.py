"""Words and stems. Queries and documents both pass through `words`."""

import re
import threading
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from itertools import product

import Stemmer

MAX_WORD_BYTES = 40  # the index keeps words in fixed-width arrays

# Chinese and Japanese put no space between words, so each of their characters stands alone.
_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
# Combining marks, which `\w` leaves out: European, Hebrew, Arabic, Indic and Thai ones; and the soft hyphen.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff\u0e31-\u0e4e\u00ad"
_RUN = rf"[^\W_{_UNSPACED}]+"
WORD = re.compile(
    rf"""(?<![\w.])[A-Za-z](?:\.[A-Za-z])+(?!\w)                     # U.S
    | {_RUN} (?: [{_MARKS}]+ (?:{_RUN})?                               # vowel signs, accents
               | (?<=\d)(?:\.|,(?=\d{{3}}(?!\d)))\d+                 # 3.5, 245,000
               | ['’](?![sS]\b){_RUN} )*                             # O'Brien
      (?:(?<=[A-Za-z])(?:\+\+|\#)(?!\w)|['’][sS]\b)?                 # C++, C#, Voss's
    | [{_UNSPACED}]""",
    re.VERBOSE,
)
_SILENT = re.compile(r"[\u0300-\u036f\u00ad,]|'s$|\.(?=[a-z])", re.MULTILINE)

STOP_WORDS = frozenset(
    """a about after also am an and any are as at be been being between both but by can could did do does doing
    for from had has have having he her here him his how i if in into is it its me my nor not of on or other our
    she should so some such than that the their them then there these they this those to too us very was we were
    what when where which while who whom whose why will with would you your""".split()  # noqa: SIM905
)

# In capitals these are not stop words, so they keep their capitals.
ACRONYMS = {"US": "US", "U.S": "US", "IT": "IT", "WHO": "WHO"}

_stemmers = threading.local()  # a PyStemmer object must not be shared between threads


def fold(written: Sequence[str]) -> list[str]:
    """Words without their case, accents, ligatures, possessive endings and separators."""
    if not written:
        return []
    joined = "\n".join(written)
    if not joined.isascii():
        joined = unicodedata.normalize("NFKD", joined).replace("’", "'")
    folded = unicodedata.normalize("NFC", _SILENT.sub("", joined.casefold())).split("\n")
    folded = list(map(ACRONYMS.get, written, folded))
    short = MAX_WORD_BYTES // (1 if joined.isascii() else 4)
    return [word if len(word) <= short else _shortened(word.encode()) for word in folded]


def _shortened(word: bytes) -> str:
    """A word that is too long for the index ends in a checksum, so that it matches no other that begins alike."""
    if len(word) <= MAX_WORD_BYTES:
        return word.decode()
    return f"{word[: MAX_WORD_BYTES - 10].decode(errors='ignore')}{zlib.crc32(word):010}"


def words(text: str) -> list[str]:
    return fold(WORD.findall(text))


def stem(words: Sequence[str], algorithm: str = "english") -> list[str]:
    """Snowball stems, or with `porter` those of Porter's first algorithm."""
    if not hasattr(_stemmers, algorithm):
        setattr(_stemmers, algorithm, Stemmer.Stemmer(algorithm, 0))
    return getattr(_stemmers, algorithm).stemWords(words)


STOP_STEMS = frozenset(stem(list(STOP_WORDS)))


def stems_of(matches: Sequence[re.Match[str]]) -> list[str]:
    """Of some matches of `WORD`."""
    return stem(fold([match[0] for match in matches]))


def stem_spans(text: str) -> Iterator[tuple[str, int, int]]:
    """Each word's stem, start and end."""
    matches = list(WORD.finditer(text))
    for term, match in zip(stems_of(matches), matches, strict=True):
        yield term, match.start(), match.end()


def spellings(terms: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """A phrase's terms, and again with its first few stop words as acronyms or the reverse: "us open", "THE WHO"."""
    places = [i for i, term in enumerate(terms) if term.upper() in ACRONYMS][:3]
    return product(*((term, term.swapcase()) if i in places else (term,) for i, term in enumerate(terms)))


def keywords(text: str) -> list[str]:
    """The words that a query is about. `OR` and the end of `vitamin a` only look like stop words."""
    written = WORD.findall(text)
    all_capitals, kept = text.isupper(), []
    for place, (word, original) in enumerate(zip(fold(written), written, strict=True)):
        is_stop_word = (word.lower() if all_capitals and word != "US" else word) in STOP_WORDS
        stands_out = (
            original.isupper() and not all_capitals and (len(word) > 1 or (place > 0 and word != "i"))
        )
        is_last_letter = len(word) == 1 and 0 < place == len(written) - 1
        if not is_stop_word or stands_out or is_last_letter:
            kept.append(word)
    return kept
