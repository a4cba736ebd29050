"""The letters that a page shows, where its text spells them otherwise: separate accents, and ligatures."""

import re
from unicodedata import normalize

from trecqa.readers.pdf.characters import Characters
from trecqa.readers.prose import with_surrogates_joined
from trecqa.text.spacing import squeeze

_GONE = "\u2060"  # keeps the place of a character that has become part of another
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_MARKS = dict(zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", _COMBINING, strict=True))
_REACH = 120  # characters; PDFium moves the accent of a capital to the end of its run of text
# TeX's bitmap fonts have no names, and their characters come out as their places in the T1 or OT1 encoding.
_TEX = dict(zip("\x1b\x1c\x1d\x1e\x1f\x0b\x0c\r\x0e\x0f\x10\x11\x15\x16ÿ", "ﬀﬁﬂﬃﬄﬀﬁﬂﬃﬄ“”–—ß", strict=True))
_T1 = dict(enumerate("ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžż", 0x80))
_ODD = re.compile(f"[{''.join([*_MARKS, *_TEX])}\x80-\xbb](?<!\r(?=\n))")
_CALIBRI = {"Ɵ": "ti", "Ʃ": "tt", "ƞ": "tf", "ƫ": "tti", "Ō": "ft"}  # as Word prints that font's ligatures
_LIGATURE = re.compile("[\ufb00-\ufb06]|[ƟƩƞƫŌ](?:(?<=[a-z].)|(?<=Ɵ)(?=[a-z]))")
_ILLEGIBLE = re.compile(f"[\ufb00-\ufb06{''.join(_CALIBRI)}−{_GONE}\ud800-\udfff]")
_MINUS = re.compile(r"−(?=−?[A-Za-z])")  # groff sets the hyphens of an option so


def as_shown(characters: Characters) -> str:
    """The page's text with each accent on its letter. Every character keeps its offset."""
    text = characters.text
    if not (places := [match.start() for match in _ODD.finditer(text)]):
        return text
    shown = [*text, "\n", "\n"]
    for at in places:
        if text[at] in _TEX:
            shown[at] = _TEX[text[at]] if characters.is_bare_code(at) else text[at]
        elif ord(text[at]) in _T1 and _is_in_word(text, at) and characters.is_bare_code(at):
            shown[at] = _T1[ord(text[at])]
        elif text[at] in _MARKS and (under := _under(characters, at)) is not None:
            letter = normalize("NFC", shown[under].replace("ı", "i") + _MARKS[text[at]])
            if len(letter) == 1:
                shown[under], shown[at] = letter, " " if shown[at - 1].isspace() else _GONE
                if under < at and shown[at + 1] == " " and _touch(characters, under, at + 2):
                    shown[at + 1] = _GONE
    return "".join(shown[:-2])


def legible(text: str) -> str:
    if not text.isascii() and _ILLEGIBLE.search(text):
        text = _LIGATURE.sub(lambda letters: _CALIBRI.get(letters[0]) or normalize("NFKC", letters[0]), text)
        text = _MINUS.sub("-", text.replace(_GONE, ""))
        text = with_surrogates_joined(text)
    return squeeze(text)


def _is_in_word(text: str, at: int) -> bool:
    """Symbols such as ®, † and µ have the same places in another font, but stand at a word's edge."""
    before, after = text[at - 1 : at], text[at + 1 : at + 2]
    if text[at] < "\xa0":  # a capital
        return after.islower()
    return before.isalpha() and (after.isalpha() or text[at] not in "®°")


def _under(characters: Characters, accent: int) -> int | None:
    """The letter on which an accent is drawn."""
    text, size = characters.text, characters.turn_to(accent)
    middle, height = sum(characters.edges(accent)) / 2, characters.origin(accent)[1]
    detached = text[accent - 1 : accent].isspace() and not text[accent + 1 : accent + 2].strip()
    for at in (accent + 1, *range(accent - 1, accent - (_REACH if detached else 2), -1)):
        if 0 <= at < len(text) and text[at].isalpha() and text[at] not in _MARKS:
            left, right = characters.edges(at)
            if left < middle < right and abs(characters.origin(at)[1] - height) < size / 2:
                return at
    return None


def _touch(characters: Characters, first: int, second: int) -> bool:
    return abs(characters.edges(second)[0] - characters.edges(first)[1]) < characters.size(first) / 8
