"""An equation in MathML or in Word's notation, written on one line as it is typed: `(a+b)/2`, `10^6`."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

# Both notations give an element's parts in the same order, but for roots and Word's operators.
_SHAPES = {
    tag: shape
    for shape, tags in {
        "{0}/{1}": "mfrac f",
        "{base}^{1}": "msup sSup",
        "{base}_{1}": "msub sSub munder limLow",
        "{base}_{1}^{2}": "msubsup sSubSup munderover",
        "_{0}^{1} {2}": "sPre",
        "{0}^(1/{1})": "mroot",
    }.items()
    for tag in tags.split()
}
_SEPARATORS = dict.fromkeys(("mtr", "mr", "func"), " ")
_SEPARATORS |= dict.fromkeys(("mtable", "m", "eqArr", "oMathPara"), "; ")
_UNSEEN = ("annotation", "annotation-xml", "mphantom", "del")
_ATOM = re.compile(r"[-−+]?(?:[\d.]+|[^\W\d_]+|.)|\([^()]*\)|")
# Parts that need a space between them, as in `1 1/2` and `x^2 3`.
_RUN_TOGETHER = re.compile(r"(?<=\d)\0(?=\d+/)|(?:(?<=[/^_]\w)|(?<=[/^_]\w\w))\0(?=[\w√])")
# The unseen signs for a function's application, times, comma and plus.
_INVISIBLE = {0x2061: " ", 0x2062: "", 0x2063: "", 0x2064: " "}


def linear_form(tag: str, parts: Sequence[str]) -> str:
    """An element of either notation, given the texts of its parts."""
    if tag in _UNSEEN:
        return ""
    if tag == "msqrt":
        return f"√{_grouped(''.join(parts))}"
    if tag == "mfenced":
        return f"({', '.join(parts)})"
    if tag == "rad" and parts:
        return linear_form("mroot", parts[::-1]) if parts[1:] and parts[0] else linear_form("msqrt", parts)
    if tag in _SHAPES and len(parts) > 1:
        base = parts[0] if parts[0].isalnum() else _grouped(parts[0])
        return _SHAPES[tag].format(*map(_grouped, parts), "", base=base)
    text = _RUN_TOGETHER.sub(" ", _SEPARATORS.get(tag, "\0").join(filter(None, parts)))
    return text.replace("\0", "").translate(_INVISIBLE)


def equation(element: Element) -> str:
    """An equation in XML."""
    tag = element.tag.rpartition("}")[2]
    if not len(element):
        return linear_form(tag, [element.text or ""] if tag == "t" else [(element.text or "").strip()])
    parts = [equation(child) for child in element if not child.tag.endswith("Pr")]
    if tag == "d":
        inside = _sign(element, "sepChr", "|").join(parts)
        return f"{_sign(element, 'begChr', '(')}{inside}{_sign(element, 'endChr', ')')}"
    if tag == "nary" and len(parts) == 3:
        limits = (f"{mark}{_grouped(part)}" for mark, part in zip("_^", parts, strict=False) if part)
        return f"{_sign(element, 'chr', '∫')}{''.join(limits)} {parts[2]}"
    return linear_form(tag, parts)


def _sign(element: Element, name: str, usual: str) -> str:
    given = element.find(f"{{*}}{element.tag.rpartition('}')[2]}Pr/{{*}}{name}")
    return usual if given is None else "".join(given.attrib.values())


def _grouped(text: str) -> str:
    return text if _ATOM.fullmatch(text := text.strip()) else f"({text})"
