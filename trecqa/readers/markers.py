"""The markers of a list's items, as a browser shows them."""

from collections.abc import Iterator
from itertools import chain, repeat

from selectolax.lexbor import LexborNode

from trecqa.readers.looks import number_attribute

_ROMAN = dict(m=1000, cm=900, d=500, cd=400, c=100, xc=90, l=50, xl=40, x=10, ix=9, v=5, iv=4, i=1)  # noqa: C408


def list_markers(node: LexborNode) -> Iterator[str]:
    return chain(_numbers(node), repeat("- ")) if node.tag == "ol" else repeat("- ")


def _numbers(node: LexborNode) -> Iterator[str]:
    items, given = [child for child in node.iter() if child.tag == "li"], node.attributes
    step = -1 if "reversed" in given else 1
    number = number_attribute(node, "start", 1 if step > 0 else len(items))
    for item in items:
        number = number_attribute(item, "value", number)
        yield f"{numeral(number, given.get('type') or '1')}. "
        number += step


def stated_marker(item: LexborNode) -> tuple[str, int]:
    """The marker and level of an item in no list, as a word processor's are."""
    return f"{item.attrs.get('data-marker') or '-'} ", min(number_attribute(item, "aria-level", 1), 10) - 1


def numeral(number: int, style: str) -> str:
    if style in ("a", "A") and 0 < number <= 26:
        return chr(ord(style) + number - 1)
    if style in ("i", "I") and 0 < number < 4000:
        letters = ""
        for letter, value in _ROMAN.items():
            times, number = divmod(number, value)
            letters += letter * times
        return letters if style == "i" else letters.upper()
    return str(number)
