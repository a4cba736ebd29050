"""The forms of an English lemma. Stems will not do: they part `say` from `said`, and join `organ` to `organism`."""

import re
from functools import cache
from importlib.resources import files

from trecqa.text.terms import stem

_ENDINGS = {"VERB": ("s", "ed", "ing"), "NOUN": ("s",), "ADJ": ("er", "est")}
_INFLECTED_AS = {"AUX": "VERB", "PROPN": "NOUN", "ADV": "ADJ"}
_SHORT_SYLLABLE = re.compile(r"(?:^|[^aeiou]|qu)[aeiou][^aeiouwxy]$")
_PREFIXES = ("re", "un", "mis", "out", "over", "under", "up", "fore", "pre", "with", "inter")


def forms(word: str, tag: str) -> set[str]:
    """Those of a word in lower case, as this part of speech. A regular form stands for its lemma."""
    kind = _INFLECTED_AS.get(tag, tag)
    if kind not in _ENDINGS:
        return {word}
    guesses = [word[:-cut] + end for cut in range(1, 6) for end in ("", "e", "y", "ie")]
    [own, *stems] = stem([word, *guesses])
    lemmas = [g for g, its in zip(guesses, stems, strict=True) if its == own and word in _forms(g, kind)]
    return {form for lemma in (word, *lemmas) for form in _forms(lemma, kind)}


def plain_forms(word: str, tag: str) -> set[str]:
    """For a word whose part of speech is not given, so that `news` must not pass for a plural of `new`."""
    listed = _irregular().get((_INFLECTED_AS.get(tag, tag), word), [])
    return {form for form in forms(word, tag) if form in listed or stem([form]) == stem([word])}


def _forms(lemma: str, kind: str) -> set[str]:
    irregular = _irregular()
    listed = irregular.get((kind, lemma), [])
    endings = [ending for ending in _ENDINGS[kind] if not (listed and ending == "ed")]
    prefixed = [
        prefix + form
        for prefix in _PREFIXES
        if kind == "VERB" and lemma.startswith(prefix)
        for form in irregular.get((kind, lemma.removeprefix(prefix)), [])
    ]
    if kind == "NOUN":
        prefixed = [lemma[: -len(a)] + b for a, b in [("man", "men"), ("sis", "ses")] if lemma.endswith(a)]
    return {lemma, *listed, *prefixed, *(form for ending in endings for form in _regular(lemma, ending))}


def _regular(lemma: str, ending: str) -> list[str]:
    if re.search("[^aeiou]y$", lemma) and ending != "ing":
        return [f"{lemma[:-1]}i{'es' if ending == 's' else ending}"]
    if ending == "s":
        hissing = lemma.endswith(("s", "x", "z", "sh"))
        return [f"{lemma}s"] * (not hissing) + [f"{lemma}es"] * (hissing or lemma.endswith(("ch", "o")))
    if lemma.endswith("ie") and ending == "ing":
        return [f"{lemma[:-2]}ying"]
    if lemma.endswith("e"):
        kept = ending == "ing" and re.search("(?:[eoy]|^b|^ag)e$", lemma)  # seeing, being, ageing
        return [lemma[:-1] + ending] * (lemma != "be") + [lemma + ending] * bool(kept)
    if _SHORT_SYLLABLE.search(lemma):
        several = len(re.findall("[aeiou]+", lemma)) > 1  # stress decides, which spelling does not show
        return [lemma + lemma[-1].replace("c", "k") + ending] + [lemma + ending] * several
    return [lemma + ending]


@cache
def _irregular() -> dict[tuple[str, str], list[str]]:
    """The file has a paragraph for each part of speech: its name, then each lemma with its forms."""
    table: dict[tuple[str, str], list[str]] = {}
    for paragraph in files(__package__).joinpath("irregular.txt").read_text("utf-8").split("\n\n"):
        kind, _, entries = paragraph.partition("\n")
        table |= {(kind, lemma): rest for lemma, *rest in map(str.split, entries.split(","))}
    return table
