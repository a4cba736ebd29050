"""Rich Text Format: nested groups of control words and text."""

import codecs
import re
import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html import unescape
from itertools import chain, repeat
from xml.etree.ElementTree import Element, SubElement

from trecqa.readers.document import Document
from trecqa.readers.equations import equation
from trecqa.readers.office.embedded import report_objects
from trecqa.readers.office.styled import Cell, paragraph, run, table, text_document
from trecqa.readers.prose import with_surrogates_joined
from trecqa.readers.source import Source

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?>(?:[^\\{}]++|\\'[\da-fA-F]{2}|\\[\\{}])+))|\\(.?)|([{}])",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n\0]")
_SIGNS = {"tab": " ", "~": "\xa0", "_": "-", "emspace": " ", "enspace": " ", "emdash": "—", "endash": "–"}
_SIGNS |= {"bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}
_CODE_PAGES = {  # by a font's `fcharset`
    77: "mac_roman",
    128: "cp932",
    129: "cp949",
    134: "gbk",
    136: "cp950",
    161: "cp1253",
    162: "cp1254",
    163: "cp1258",
    177: "cp1255",
    178: "cp1256",
    186: "cp1257",
    204: "cp1251",
    222: "cp874",
    238: "cp1250",
}
_OF_RUN = ("b", "v", "deleted", "super", "sub", "up", "f")
_OF_PARAGRAPH = ("s", "outlinelevel", "intbl", "ilvl")
_RESETS = {"plain": _OF_RUN, "pard": _OF_PARAGRAPH, "nosupersub": ("super", "sub")}
_UNSEEN = ("colortbl", "pict", "sp", "nonesttables", "shprslt", "xe", "tc", "mmathPict")
_APART = re.compile(r"(header|footer)[lrf]?|footnote|annotation|shptxt|dptxbxtext")

ControlWord = tuple[str, int]
Group = list["Group | ControlWord | bytes"]
State = dict[str, int]  # the control words that are in force


@dataclass
class _Flow:
    """The body, or a text apart from it such as a footnote."""

    html: list[str] = field(default_factory=list)
    runs: list[str] = field(default_factory=list)
    label: str = ""
    cell: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    columns: list[State] = field(default_factory=lambda: [{}])  # how the row's cells are defined
    rows: list[list[tuple[str, State]]] = field(default_factory=list)


def read_rtf(source: Source) -> Iterator[Document]:
    rtf, data = _Rtf(), _escaped(source.data())
    html = rtf.html(_groups(data), {"uc": 1})
    for kind in ("shptxt", "dptxbxtext", "footnote", "annotation"):
        html += "".join(rtf.parts[kind])
    yield text_document(html, rtf.properties, rtf.parts["header"], rtf.parts["footer"])
    report_objects(source, b" ".join(re.findall(rb"\\objclass [\w.]+", data)))


def _escaped(data: bytes) -> bytes:
    """RTF is ASCII, but scripts fill its templates with UTF-8."""
    with suppress(UnicodeDecodeError):
        text = data.decode("utf_8_sig")
        return re.sub(r"[^\0-\x7f]", lambda letter: rf"{{\uc0\u{ord(letter[0])}}}", text).encode()
    return data


def _groups(data: bytes) -> Group:
    stack: list[Group] = [[]]
    at = 0
    while token := _TOKEN.match(data, at):
        word, number, text, symbol, brace = token.groups()
        at = token.end()
        if word == b"bin":
            at += max(0, int(number or 0))
        elif text:
            if text := _ESCAPE.sub(lambda m: bytes.fromhex(m[1].decode()) if m[1] else m[2] or b"", text):
                stack[-1].append(text)
        elif brace == b"{":
            stack[-1].append(group := Group())
            stack.append(group)
        elif brace:
            del stack[max(1, len(stack) - 1) :]
        else:
            stack[-1].append(((word or symbol).decode("latin_1"), int(number or 1)))
    return stack[0]


class _Rtf:
    def __init__(self) -> None:
        self.parts: defaultdict[str, list[str]] = defaultdict(list)
        self.properties: list[tuple[str, str]] = []
        self._fonts: dict[int, tuple[str, str]] = {}  # name and codec
        self._styles: dict[int, str] = {}
        self._codec, self._font = "cp1252", 0
        self._skip = 0  # bytes that stand in for the last `\u`

    def html(self, group: Group, state: State) -> str:
        self._group(group, state := {"uc": state["uc"]}, flow := _Flow())
        self._end_paragraph(state | {"intbl": 0}, flow)
        return "".join(flow.html)

    def _group(self, group: Group, state: State, flow: _Flow) -> None:
        for token in group:
            if isinstance(token, list):
                self._destination(token, dict(state), flow)
                self._skip = 0
            elif isinstance(token, bytes):
                codec = self._fonts.get(state.get("f", self._font), ("", ""))[1] or self._codec
                self._text(token[self._skip :].decode(codec, "replace"), state, flow)
                self._skip = 0
            else:
                self._control_word(*token, state, flow)

    def _destination(self, group: Group, state: State, flow: _Flow) -> None:
        name = _name(group)
        if name == "fonttbl":
            self._fonts = {
                own.get("f", 0): (text, _CODE_PAGES.get(own.get("fcharset", 0), ""))
                for own, text in _entries(group)
            }
        elif name == "stylesheet":
            self._styles = {own["s"]: text for own, text in _entries(group) if "s" in own}
        elif name in ("title", "author", "keywords"):
            self.properties.append((name, self._words(group, state)))
        elif name == "creatim":
            own = dict(token for token in group if isinstance(token, tuple))
            year, month, day = (own.get(part, 0) for part in ("yr", "mo", "dy"))
            self.properties.append(("date", f"{year:04}-{month:02}-{day:02}"))
        elif name == "info":
            for inner in group:
                if isinstance(inner, list):
                    self._destination(inner, state, _Flow())
        elif name == "upr":  # which has its text twice, and in Unicode last
            if isinstance(group[-1], list):
                self._destination(group[-1][2:], state, flow)
        elif name in ("listtext", "pntext"):
            flow.label = self._words(group, state).strip() or "-"
        elif name in ("moMath", "moMathPara"):
            flow.runs.append(run(equation(self._math(group, state))))
        elif apart := _APART.fullmatch(name):
            self.parts[apart[1] or name].append(self.html(group, state))
        elif name in ("shpinst", "do") or not (name in _UNSEEN or group[:1] == [("*", 1)]):
            self._group(group, state, flow)

    def _control_word(self, word: str, number: int, state: State, flow: _Flow) -> None:
        if word in _OF_RUN or word in _OF_PARAGRAPH or word == "uc":
            state[word] = number
        elif word in _RESETS:
            for name in _RESETS[word]:
                state.pop(name, None)
        elif word == "u":
            self._text(chr(number if 0 < number <= sys.maxunicode else number % 0x10000), state, flow)
            self._skip = state["uc"]
        elif word in _SIGNS:
            self._text(_SIGNS[word], state, flow)
        elif word == "line":
            flow.runs.append("<br>")
        elif word in ("par", "\n", "\r", "sect", "page", "nestcell"):
            self._end_paragraph(state, flow)
        elif word == "cell":
            self._end_paragraph(state | {"intbl": 1}, flow)
            flow.cells.append("".join(flow.cell))
            flow.cell = []
        elif word == "row":
            flow.rows.append(list(zip(flow.cells, chain(flow.columns, repeat({})), strict=False)))
            flow.cells = []
        elif word == "trowd":
            flow.columns = [{}]
        elif word in ("trhdr", "clvmrg", "clcbpat", "cellx"):
            flow.columns[-1][word] = number
            if word == "cellx":  # which ends a cell's definition
                flow.columns.append({})
        elif word == "deff":
            self._font = number
        elif word == "ansicpg":
            with suppress(LookupError):
                self._codec = codecs.lookup(f"cp{number}").name

    def _text(self, text: str, state: State, flow: _Flow) -> None:
        if text and not (state.get("v") or state.get("deleted")):
            position = "sup" if state.get("super") or state.get("up") else "sub" if state.get("sub") else ""
            font = self._fonts.get(state.get("f", self._font), ("", ""))[0]
            flow.runs.append(run(text, state.get("b"), position, font))

    def _words(self, group: Group, state: State) -> str:
        self._group(group, {"uc": state["uc"]}, flow := _Flow())
        return unescape(re.sub("<[^>]*>", "", "".join(flow.runs)))

    def _math(self, group: Group, state: State) -> Element:
        """Its groups are the elements of Word's notation, each with `m` before its name."""
        element = Element(_name(group)[1:])
        if element.tag.lower().endswith("chr"):
            element.set("val", self._words(group, state))
        elif ("mr", 1) in group or not any(isinstance(inner, list) for inner in group):
            SubElement(element, "t").text = self._words(group, state)
        else:
            element.extend(self._math(inner, state) for inner in group if isinstance(inner, list))
        return element

    def _end_paragraph(self, state: State, flow: _Flow) -> None:
        html = with_surrogates_joined("".join(flow.runs).replace("</b><b>", ""))
        style, outline = self._styles.get(state.get("s", 0), ""), state.get("outlinelevel", 9) + 1
        html = paragraph(html, style, outline, flow.label, state.get("ilvl", 0))
        flow.runs, flow.label = [], ""
        if state.get("intbl"):
            flow.cell.append(html)
        else:
            flow.html += _table(flow.rows) if flow.rows else "", *flow.cells, *flow.cell, html
            flow.rows, flow.cells, flow.cell = [], [], []


def _name(group: Group) -> str:
    return next((token[0] for token in group[:2] if isinstance(token, tuple) and token[0] != "*"), "")


def _entries(group: Group) -> Iterator[tuple[State, str]]:
    """The control words and the name of each font or style. Old writers put no braces around each."""
    own: State = {}
    for token in (token for each in group for token in (each if isinstance(each, list) else [each])):
        if isinstance(token, tuple):
            own[token[0]] = token[1]
        elif isinstance(token, bytes) and own:
            yield own, token.decode("latin_1").strip("; ")
            own = {}


def _table(rows: list[list[tuple[str, State]]]) -> str:
    """A cell spans as many columns as the fullest row has edges within it."""
    edges = [own.get("cellx", 0) - 50 for _, own in max(rows, key=len)]  # less a little, in twips

    def cells(row: list[tuple[str, State]]) -> Iterator[Cell]:
        before = 0
        for html, own in row:
            reached = bisect_right(edges, own.get("cellx", 0)) if len(row) < len(edges) else 0
            through = max(before + 1, reached)
            yield Cell(html, through - before, 1, "clvmrg" in own, str(own.get("clcbpat") or ""))
            before = through

    return table([list(cells(row)) for row in rows], sum("trhdr" in row[0][1] for row in rows if row))
