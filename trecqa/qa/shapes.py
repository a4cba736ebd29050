"""What a date, a number, a quantity or a default looks like, told without a tagger."""

import re

from trecqa.qa import focus

_MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
_YEAR = r"(?<![$£€¥.])(?:1\d\d\d|20\d\d)(?:s|(?![.,]\d))"
DATE_SHAPE = re.compile(
    rf"\b(?:{_YEAR}|{_MONTHS}|[Cc]entur(?:y|ies)|B\.?C(?:\.?E)?|A\.?D|(?:Jan|Feb|Aug|Sept|Oct|Nov|Dec)(?=\.| \d))\b"
)
NUMBER_SHAPE = re.compile(
    r"""\d | \b(?: zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve
    | (?:thir|four|fif|six|seven|eigh|nine)teen | (?:twen|thir|for|fif|six|seven|eigh|nine)ty
    | (?:dozen|hundred|thousand|million|billion|trillion)s? )\b""",
    re.IGNORECASE | re.VERBOSE,
)
DEFAULT_SHAPE = re.compile(
    r"\bdefault(?:s to|ing to|(?: \w+){0,2} (?:is|are|of)\b| ?[:=(,])|\b(?:by|is the|\(the) default|\(default",
    re.IGNORECASE,
)
UNITS = {
    focus.MEASURE: re.compile(
        r"\d[ -]?(?:million )?(?:square|sq|miles?|f(?:ee|oo)?t|inch|yard|acre|[a-z]{0,5}met(?:er|re)|[kcm]?m\b|degree"
        r"|°|pound|ton|[km]?g\b|[a-z]{0,5}gram|mph|lit(?:er|re)|gallon|[kKMGTP]i?B|bytes?|bits?)"
    ),
    focus.MONEY: re.compile(r"[$£€¥]|dollars|cents|euros|pounds"),
    focus.PERCENTAGE: re.compile(r"%|per ?cent|\d:\d| in \d"),
    focus.DURATION: re.compile(
        r"[ -](?:year|month|week|day|hour|minute|(?:milli)?second)s?\b|\d ?(?:m?s|min|h)\b"
    ),
}
