"""`show` and `open`."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import unquote

import typer

from trecqa.cli.options import IndexOption, JsonOption, flag, open_collection
from trecqa.cli.output import cited, emboldened, linked, note, say, say_json, styled
from trecqa.errors import InputError
from trecqa.options import END, PAGE, SECTION, START
from trecqa.viewing.citations import CHANGED, trail
from trecqa.wording import counted

if TYPE_CHECKING:
    from trecqa.collection import Collection
    from trecqa.viewing.parts import Shown

DocnoArgument = Annotated[
    str, typer.Argument(metavar="DOCNO", help="A docno, an indexed file's path, or a citation's path:line.")
]
SectionOption = Annotated[str | None, flag("section", SECTION)]
PageOption = Annotated[int | None, flag("page", PAGE)]
StartOption = Annotated[int | None, flag("start", START)]


def show(
    docno: DocnoArgument,
    section: SectionOption = None,
    page: PageOption = None,
    start: StartOption = None,
    end: Annotated[int | None, flag("end", END)] = None,
    outline: Annotated[
        bool, typer.Option("--outline", help="List the sections instead of the text.")
    ] = False,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Print a document as it is stored, or one section, page or range of it."""
    with open_collection(index) as collection:
        shown = _part(collection, docno, section, page, start, end)
    if json:
        return say_json(replace(shown, text="", blocks=[]) if outline else shown)
    if shown.is_whole:
        say(styled(shown.title or shown.docno, bold=True))
        facts = "".join(f"{fact}  " for fact in (shown.docno, shown.date) if fact)
        changed = f"  {CHANGED}" if shown.changed else ""
        say(*(styled(each, dim=True) for each in (facts, linked(shown.source, shown), changed)))
        for name, value in () if outline else shown.fields.items():
            say(styled(f"{name}: {value}", dim=True))
    else:
        say(styled(trail(shown), bold=True))
        say(cited(shown))
    if outline:
        return _show_outline(shown)
    headings = [block for block in shown.blocks if block.kind in ("heading", "term")]
    say("\n", emboldened(shown.text, [(b.start - shown.start, b.end - shown.start) for b in headings]))


def open_(
    docno: DocnoArgument,
    section: SectionOption = None,
    page: PageOption = None,
    start: StartOption = None,
    link: Annotated[bool, typer.Option("--link", help="Open its web address or DOI, not its file.")] = False,
    only_print: Annotated[bool, typer.Option("--print", help="Only print what would be opened.")] = False,
    index: IndexOption = "default",
    json: JsonOption = False,
) -> None:
    """Open the file that a document came from, at a section, a page or an offset.

    An archive's member, a message or an attachment is taken out first, and a feed's item opens its link. A text file
    opens at its line in $VISUAL or $EDITOR. A script is shown as text, and never run.
    """
    from trecqa.cli import desktop

    with open_collection(index) as collection:
        shown = _part(collection, docno, section, page, start)
        target = desktop.target(collection, shown, link)
    if shown.changed and target.path:
        note(f"{shown.source} has changed since it was indexed, so the place may be off.")
    if json:
        say_json(target)
    else:
        say(target.address if "#" in target.address or not target.path else target.path)
    if not only_print:
        desktop.launch(target)


def _part(
    collection: "Collection",
    name: str,
    section: str | None,
    page: int | None,
    start: int | None,
    end: int | None = None,
) -> "Shown":
    docno, pasted = _pasted(collection, name)
    part: dict[str, Any] = {"section": section, "page": page, "start": start, "end": end}
    is_given = any(value is not None for value in part.values())
    return collection.show(docno, **(part if is_given else pasted))


def _pasted(collection: "Collection", name: str) -> tuple[str, dict[str, Any]]:
    """A citation's `path#anchor` or `path:line` stands for that place, unless it is a document's own name."""
    if not (found := re.fullmatch(r"(.+)(?:#([^#/]+)|:([1-9][0-9]{0,8}))", name, re.DOTALL)):
        return name, {}
    path, anchor, line = found.groups()
    with suppress(InputError):
        return collection.show(name).docno, {}
    try:
        whole = collection.show(path)
    except InputError:
        return name, {}
    if anchor:
        return whole.docno, {"section": f"#{unquote(anchor)}"}
    # Only where the text is the file's own, from its first line, does a line give an offset.
    rest = whole.text.split("\n", int(line) - 1)[-1]
    return whole.docno, {"start": whole.length - len(rest)} if whole.line == 1 and rest else {}


def _show_outline(shown: "Shown") -> None:
    say()
    top = min((len(each.section) for each in shown.outline), default=0)
    for each in shown.outline:
        indent, page = "  " * (len(each.section) - top), f"page {each.page}  " if each.page else ""
        say(indent, each.name, "  ", styled(f"{page}{each.start}-{each.end}", dim=True))
    if not shown.outline:
        size = counted(shown.pages, "page") if shown.pages else counted(shown.length, "character")
        say(f"No headings here. The document has {size}.")
