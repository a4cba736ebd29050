"""Models and windows see each run of white space as one space; offsets count the text as it is stored."""

import re

_RUN = re.compile(r"\s{2,}")
TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*+[A-Za-z]")  # such as the colours of a log
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Without the characters that give a terminal commands, turn text around, or cannot be encoded."""
    return _CONTROL.sub("\ufffd", text)


def squeeze(text: str) -> str:
    """Trimmed, with one space for each run of white space."""
    # No white space but the space is printable, and most texts need no splitting.
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def unsqueezed(text: str, start: int, end: int) -> tuple[int, int]:
    """Where a stretch of `squeeze(text)` lies in a text that does not begin with white space."""
    for run in _RUN.finditer(text):
        if run.start() >= end:
            break
        extra = len(run[0]) - 1
        if run.start() < start:
            start += extra
        end += extra
    return start, end
