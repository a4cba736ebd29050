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
    compounds = [
        prefix + form
        for prefix in _PREFIXES
        if kind == "VERB" and lemma.startswith(prefix)
        for form in irregular.get((kind, lemma.removeprefix(prefix)), [])
    ]
    if kind == "NOUN":
        compounds = [lemma[: -len(a)] + b for a, b in [("man", "men"), ("sis", "ses")] if lemma.endswith(a)]
    return {lemma, *listed, *compounds, *(form for ending in endings for form in _regular(lemma, ending))}


def _regular(lemma: str, ending: str) -> list[str]:
    if re.search("[^aeiou]y$", lemma) and ending != "ing":
        return [f"{lemma[:-1]}i{'es' if ending == 's' else ending}"]
    if ending == "s":
        if lemma.endswith(("s", "x", "z", "sh")):
            return [f"{lemma}es"]
        return [f"{lemma}s", f"{lemma}es"] if lemma.endswith(("ch", "o")) else [f"{lemma}s"]
    if lemma.endswith("ie") and ending == "ing":
        return [f"{lemma[:-2]}ying"]
    if lemma.endswith("e"):
        found = [] if lemma == "be" else [lemma[:-1] + ending]
        keeps_e = ending == "ing" and re.search("(?:[eoy]|^b|^ag)e$", lemma)  # seeing, being, ageing
        return [*found, lemma + ending] if keeps_e else found
    if _SHORT_SYLLABLE.search(lemma):
        doubled = lemma + lemma[-1].replace("c", "k") + ending
        # With several syllables the stress decides, which spelling does not show.
        return [doubled, lemma + ending] if len(re.findall("[aeiou]+", lemma)) > 1 else [doubled]
    return [lemma + ending]


@cache
def _irregular() -> dict[tuple[str, str], list[str]]:
    """The file has a paragraph for each part of speech: its name, then each lemma with its forms."""
    table: dict[tuple[str, str], list[str]] = {}
    for paragraph in files(__package__).joinpath("irregular.txt").read_text("utf-8").split("\n\n"):
        kind, _, entries = paragraph.partition("\n")
        table |= {(kind, lemma): rest for lemma, *rest in map(str.split, entries.split(","))}
    return table
