"""A number as a spreadsheet's format shows it (ECMA-376, part 1, 18.8.31)."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_Pieces = list[tuple[str, str]]  # the kind of each, and its text
_Sections = list[tuple[re.Match[str] | None, _Pieces]]  # each with its condition, if it has one

BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?"},
    **{13: "# ??/??", 48: "##0.0E+0"},
    **dict.fromkeys((5, 6, 42), '"$"#,##0;("$"#,##0)'),
    **dict.fromkeys((7, 8, 44), '"$"#,##0.00;("$"#,##0.00)'),
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
}
_TOKEN = re.compile(
    r""" "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | \[\$(?P<currency>[^]-]*)[^]]*]? | (?P<unseen>\[[^]]*]?|[_*].)
    | (?P<digits>(?i:general)|@|\.?[0#?][0#?.,]*+(?:[Ee][-+][0#]+|\\?\ [#?]+/[#?\d]+|/[#?\d]+)?) | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_CONDITION = re.compile(r"\[([<>=]{1,2})(-?\d+\.?\d*)]")
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


def formatted(number: float, code: str) -> str:
    if not code or code == "General":
        return _general(number)
    pieces, sign = _section(number, _sections(code[:255]))
    value = Decimal(f"{abs(number):.15g}").scaleb(2 * pieces.count(("other", "%")))
    patterns = [text for kind, text in pieces if kind == "digits"]
    if len(patterns) > 1:  # as in (000) 000-0000: each part is filled from the right
        digits, shown = _fixed(value, "".join(patterns)), []
        for pattern in reversed(patterns[1:]):
            digits, part = digits[: -len(pattern)], digits[-len(pattern) :]
            shown.append(part)
        shown.append(digits)
    else:
        shown = [_digits(value, pattern) for pattern in patterns]
    text = "".join(shown.pop() if kind == "digits" else text for kind, text in pieces)
    return (f"-{text}" if sign and re.search("[1-9]", text) else text).strip()


@lru_cache(1024)
def _sections(code: str) -> _Sections:
    sections: _Sections = [(None, [])]
    for token in _TOKEN.finditer(code):
        kind = token.lastgroup or ""
        if token[0] == ";":
            sections.append((None, []))
        elif condition := _CONDITION.fullmatch(token[0]):
            sections[-1] = condition, sections[-1][1]
        elif kind != "unseen":
            sections[-1][1].append((kind, token[kind]))
    return sections[:3]


def _section(number: float, sections: _Sections) -> tuple[_Pieces, bool]:
    """The part of the format for this number, and whether a minus sign must go before it."""
    if sections[0][0]:
        for condition, pieces in sections:
            bound = float(condition[2]) if condition else 0
            if not condition or ("<" if number < bound else ">" if number > bound else "=") in condition[1]:
                return pieces, number < 0
        return [("digits", "@")], number < 0
    place = 1 if number < 0 else 2 if number == 0 else 0
    place = place if place < len(sections) and sections[place][1] else 0
    return sections[place][1] or [("digits", "@")], number < 0 and not place


def _digits(value: Decimal, pattern: str) -> str:
    if pattern.lower() in ("general", "@"):
        return _general(float(value))
    if "/" in pattern:
        whole, below = int(value) if " " in pattern else 0, pattern.rpartition("/")[2]
        part = Fraction(value - whole)
        if below.isdigit() and int(below):
            above, under = round(part * int(below)), int(below)
        else:
            above, under = part.limit_denominator(10 ** len(below) - 1).as_integer_ratio()
        return f"{whole or ''} {above}/{under}" if above % under else str(whole + above // under)
    mantissa, _, power = pattern.upper().partition("E")
    if not power:
        return _fixed(value, pattern)
    step = max(1, len(mantissa.partition(".")[0]))
    exponent = value.adjusted() // step * step if value else 0
    return f"{_fixed(value.scaleb(-exponent), mantissa)}E{exponent:{power[0]}0{len(power)}}"


def _fixed(value: Decimal, pattern: str) -> str:
    bare = pattern.rstrip(",")  # each comma at the end divides by a thousand
    before, _, after = bare.partition(".")
    scaled = value.scaleb(3 * (len(bare) - len(pattern)))
    rounded = scaled.quantize(Decimal(10) ** -len(after), context=_EXACT)
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = f"{int(whole):,}" if "," in before and int(whole) else whole.lstrip("0").zfill(before.count("0"))
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    return f"{whole}.{decimals}" if decimals else whole


def _general(number: float) -> str:
    """A whole number keeps all of its digits, since it may be an id."""
    return str(int(number)) if float(number).is_integer() and abs(number) < 1e18 else f"{number:.15g}".upper()
