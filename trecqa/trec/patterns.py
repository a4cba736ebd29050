"""Answer patterns: the regular expressions that stand in for NIST's assessors."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import regex  # unlike `re`, it can give up on a pattern that backtracks without end

from trecqa.arguments import PathLike, as_path
from trecqa.errors import InputError
from trecqa.files import read_text
from trecqa.trec.runs import NIL, Response
from trecqa.trec.tables import bad_line, parse_table

TIMEOUT = 2.0  # seconds for one pattern on one text; a sound one takes microseconds
MAX_REPEATS = 10_000  # `regex` unrolls a counted repeat, at some 300 bytes each


@dataclass(frozen=True)
class Pattern:
    text: str
    compiled: regex.Pattern
    path: Path
    line: int

    def matches(self, text: str) -> bool:
        try:
            return self.compiled.search(text, timeout=TIMEOUT) is not None
        except (TimeoutError, MemoryError) as error:
            raise bad_line(self.path, self.line, "this pattern backtracks too much; simplify it") from error


def read_patterns(path: PathLike) -> dict[str, list[Pattern]]:
    """Each question's patterns. The pattern NIL says that the question has no answer in the collection."""
    path = as_path(path)
    patterns: dict[str, list[Pattern]] = {}
    table = parse_table(path, read_text(path), [("topic", "text")])
    for line, (topic, text) in table.columns("topic", "text"):
        if not text:
            raise bad_line(path, line, f"expected a question's id and a pattern, found only {topic[:40]!r}")
        if _repeats(text) > MAX_REPEATS:
            raise bad_line(path, line, f"this pattern repeats something over {MAX_REPEATS:,} times")
        try:
            regex.compile(text)  # alone, since a leading `*` or a last `\` would act on what surrounds it
            # NIST's script puts no group around the pattern: `cat|dog` also matches `cattle` and `bulldog`.
            compiled = regex.compile(rf"(?:\W|^){text}(?:\W|$)", regex.IGNORECASE)
        except (regex.error, RecursionError, ValueError) as error:
            raise bad_line(path, line, f"not a regular expression: {error}") from error
        patterns.setdefault(topic, []).append(Pattern(text, compiled, path, line))
    if not patterns:
        raise InputError(f"{path} holds no patterns")
    return patterns


def _repeats(pattern: str) -> int:
    """A bound on the repeats that a pattern demands: those of groups may nest, and so multiply."""
    counts = [(group, int(count)) for group, count in regex.findall(r"(\)\s*+)?\{(\d{1,12})", pattern)]
    repeats = max((count for group, count in counts if not group), default=1) or 1
    for group, count in counts:
        if group and repeats <= MAX_REPEATS:
            repeats *= max(count, 1)
    return repeats


def holds_answer(text: str, patterns: Sequence[Pattern]) -> bool:
    """Whether a text of any length, such as a document, matches one of a question's patterns."""
    return any(pattern.matches(text) for pattern in patterns if pattern.text != NIL)


def is_correct(response: Response, patterns: Sequence[Pattern], limit: int = 250) -> bool:
    """Lenient scoring: within `limit` bytes and matched, or NIL where there is no answer."""
    if response.docno == NIL:
        return not patterns or any(pattern.text == NIL for pattern in patterns)
    return len(response.text.encode()) <= limit and holds_answer(response.text, patterns)
