"""What the readers of XML share."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from trecqa.errors import InputError
from trecqa.files import text_blocks
from trecqa.readers.equations import equation
from trecqa.readers.prose import as_subscript, as_superscript
from trecqa.readers.source import Source
from trecqa.text.spacing import squeeze

MAX_ENTITY = 100  # characters
_ENTITY_VALUE = re.compile(r"""<!ENTITY\s+(?:%\s+)?[^\s"']+\s+(?:"([^"]*)|'([^']*))""")


def check_entities(text: str) -> None:
    for declaration in _ENTITY_VALUE.finditer(text):
        value = declaration[1] or declaration[2] or ""
        if len(value) > MAX_ENTITY or re.search(r"&(?!#)|&#(?:0*38|x0*26);", value):
            raise InputError(
                f"it declares an XML entity of over {MAX_ENTITY} characters, or one that uses another"
            )


def elements(source: Source, *tags: str) -> Iterator[Element]:
    """Each element with one of these tags, which is emptied once it has been used.

    Expat fetches no DTD and no external entity.
    """
    parser: XMLPullParser = XMLPullParser(["end"])
    try:
        for block in text_blocks(source.file):
            check_entities(block)
            parser.feed(block.lstrip() if block.lstrip().startswith("<?xml") else block)
            for event in parser.read_events():
                if isinstance(element := event[-1], Element) and element.tag in tags:
                    yield element
                    element.clear()
        parser.close()
    except ParseError as error:
        reason = str(error).partition(":")[0]
        raise InputError(f"line {error.position[0]}: it is not well-formed XML ({reason})") from error


def words(element: Element | None) -> str:
    return "" if element is None else squeeze(_text(element))


def _text(element: Element) -> str:
    if element.tag.endswith(("}math", "}msup")):
        return equation(element)
    pieces = [element.text or ""]
    begun: list[str] = []  # of a superscript that is cut in several, as between `-` and `3`
    for child, following in zip_longest(element, element[1:]):
        begun.append(_text(child))
        if child.tag == "sup" == getattr(following, "tag", None) and not child.tail:
            continue
        text, begun = "".join(begun), []
        if child.tag in ("sup", "sub"):
            text = (as_superscript if child.tag == "sup" else as_subscript)(pieces[-1], text)
        pieces += filter(None, (text, child.tail))
    return "".join(pieces)
