"""A citation in words, and as an address that is safe to follow."""

import os
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

if TYPE_CHECKING:
    from trecqa.store.documents import Citation
    from trecqa.viewing.originals import Sourced

CHANGED = "(changed on disk since it was indexed)"
SLIDES = (".pptx", ".pptm", ".ppsx", ".ppt", ".pps", ".odp", ".fodp")
_WEB_PAGES = (".html", ".htm", ".xhtml")
# A desktop shows files of these types. One of any other it might run, by its suffix or by how it begins.
_TEXTS = tuple(".txt .md .markdown .rst .tex .log .csv .tsv .json .jsonl .bib .srt .vtt".split())  # noqa: SIM905
NOT_FOR_EDITORS = (
    *SLIDES,
    *_WEB_PAGES,
    *""".pdf .epub .mhtml .mht .eml .emlx .msg .zip .doc .docx .docm .dotx .dotm .rtf .odt .ott .fodt
    .ppsm .potx .otp .xls .xlsx .xlsm .xlsb .ods""".split(),  # noqa: SIM905
)


def trail(citation: "Citation") -> str:
    """The title and the headings. A title that is also the top heading stands once."""
    headings = citation.section
    if headings and citation.title.startswith(headings[0]):
        headings = headings[1:]
    return " › ".join([citation.title or citation.docno, *headings])


def place(citation: "Citation") -> list[str]:
    """First `path:line` or `path#anchor`, since editors, terminals and browsers open those; then member and page."""
    path, member = citation.source, citation.member
    if citation.line and not member:
        path += f":{citation.line}"
    elif citation.anchor and not member:
        path += f"#{quote(citation.anchor)}"
    unit = "slide" if (member or citation.source).lower().endswith(SLIDES) else "page"
    return [fact for fact in (path, member, citation.page and f"{unit} {citation.page}") if fact]


def is_viewable(path: str) -> bool:
    """Whether a desktop that is told to open this file is sure to show it, and not to run it."""
    names = (path, os.path.realpath(path))
    try:
        executable = os.stat(path).st_mode & 0o111
    except OSError:
        return False
    return not executable and all(name.lower().endswith((*_TEXTS, *NOT_FOR_EDITORS)) for name in names)


def fragment(name: str, citation: "Citation") -> str:
    """What takes a browser to the cited place in a file of this name; nothing if it only contains the cited file."""
    if not os.path.basename(citation.member or citation.source).startswith(name):
        return ""
    if citation.page and not name.lower().endswith(SLIDES):
        return f"#page={citation.page}"
    return f"#{quote(citation.anchor)}" if citation.anchor and name.lower().endswith(_WEB_PAGES) else ""


def address(found: "Sourced", at: str = "") -> str | None:
    """A URL for the original, if there is one that a click would not run. `at` is a fragment for its file."""
    from trecqa.viewing.originals import is_feed_item, link

    if is_feed_item(found):
        return link(found)
    return Path(found.source).as_uri() + at if is_viewable(found.source) else None
