"""What MDX, MkDocs, Docusaurus, Quarto and others add to Markdown, rewritten line for line."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r" *(`{3,}|~{3,})")
_CONTAINER = re.compile(
    r' *+(?:(?:!!!|\?\?\?\+?) ++(\w+)|===(?= ")|(:{3,}+) *+\{?(?:\.callout-)?(\w*+)\}?)(.*)'
)
_TITLE = re.compile(r'\b(?:title|label)="([^"]*)"')
_BRACES = r"\{(?>(?:[^{}]|\{(?>(?:[^{}]|\{[^{}]*+\})*)\})*)\}"
_JSX = re.compile(
    r"(^ *+(`{3,}+|~{3,}+).*?(?:^ *+\2|\Z)|`[^`\n]*+`)"  # code, which is kept
    r"|^(?:import|export) (?=[^\n]{0,200}[\"'=({])(?>(?:[^\n]++\n?)+)|\{/\*.*?(?:\*/\}|\Z)"
    rf"""|(</?(?:[A-Z][\w.]*+|(?:div|section|button)\b)(?>(?:[^<>"{{]|"[^"<>]*+"|{_BRACES})*)>)""",
    re.DOTALL | re.MULTILINE,
)
_TAG = "\ufdd1"  # where a component's tag stood; a code that Unicode keeps for a program's own use


def without_containers(text: str) -> str:
    """MkDocs' admonitions and tabs, whose indented text would be read as code, and the `:::` of others."""
    if any(mark in text for mark in ("!!!", "???", ":::", '=== "')):
        return "\n".join(_unindented(text.split("\n")))
    return text


def without_jsx(text: str) -> str:
    """MDX without its imports and the tags of its components, whose text is indented only for the eye."""

    def seen(match: re.Match[str]) -> str:
        title = _TITLE.search(match[3] or "")
        line_ends = "\n" * match[0].count("\n")
        return match[1] or (_TAG if match[3] else "") + (f"{title[1]}: " if title else "") + line_ends

    lines, margin = [], 0
    for line in _JSX.sub(seen, text).split("\n"):
        if words := line.lstrip(" "):
            indent = len(line) - len(words)
            margin = len(line) + 99 if words.startswith(_TAG) else min(margin, indent)
            line = line[min(margin, indent) :]
        lines.append(line.replace(_TAG, ""))
    return "\n".join(lines)


def _unindented(lines: list[str]) -> Iterator[str]:
    indents: list[int] = []  # of the containers that are open
    fence = ""
    for line in lines:
        line = line.expandtabs(4) if indents else line
        indent = len(line) - len(line.lstrip(" "))
        while indents and line.strip() and indent < indents[-1] + 4:
            indents.pop()
        line = line[4 * len(indents) :]
        if marks := _FENCE.match(line):
            fence = "" if fence and marks[1].startswith(fence) else fence or marks[1]
        elif not fence and (opening := _CONTAINER.match(line)):
            if not opening[2]:  # colons need no indentation
                indents.append(indent)
            title = "".join(_TITLE.findall(opening[4])) if opening[4].rstrip().endswith("}") else opening[4]
            title = title.strip(' "[]') or (opening[1] or opening[3] or "").capitalize()
            line = line[: len(line) - len(line.lstrip())] + (title and f"{title.rstrip(':')}:")
        yield line
