"""LaTeX as it would be typeset, but on the lines of its source. A file that it inputs is not opened."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from html import escape, unescape

from pylatexenc.latex2text import get_default_latex_context_db

from trecqa.readers.document import Document
from trecqa.readers.equations import linear_form
from trecqa.readers.metadata import with_metadata
from trecqa.readers.source import Source
from trecqa.readers.webpages import fragment_prose

_TOKEN = re.compile(
    r"\\begin\{(?P<verbatim>[vV]erbatim\*?|lstlisting|minted|alltt|comment|tikzpicture|filecontents\*?)\}"
    r"(?>(?:\[[^\]\n]*+\]|\{\w*+\})*)(?P<code>.*?)(?:\\end\{(?P=verbatim)\}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<edge>[^\w\s{\[])(?P<word>[^\n]{0,300}?)(?P=edge)"
    r"|\\(?:url|path)\{(?P<url>[^{}]*+)\}|\\href\{[^{}]*+\}|%[^\n]*+"
    r"|\\(?P<command>[a-zA-Z@]++|.)(?:(?<=[a-z\\])\*)?|(?P<lines>\n\s*\n|\n)|(?P<text>[^\\%{}$&^_\n]++)|.",
    re.DOTALL,
)
_NEXT = re.compile(r"[ \t]*+\n?[ \t]*+(\\[a-zA-Z@]+|\\?.)?")
_RULED_ROW = re.compile(r"(?>(?:[^\\]|\\[^\\]){0,2000})\\\\\s*+\\(?:hline|midrule|cline|cmidrule)")
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘", "'": "’", "~": " "}
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328"
_ACCENTS = dict(zip("`'^~=u.\"rHvdck", _COMBINING, strict=True))
_SIGNS = {"par": "<p>", "newline": " ", "and": "; ", "&": "&amp;"}
_SIGNS |= dict.fromkeys(("-", "!", "today", "maketitle"), "")
_SIGNS |= {name: name for name in ("LaTeX", "TeX", "i", "j", "%", "$", "#", "_", "{", "}")}
_SIGNS |= {name: f" {name} " for name in ("log", "ln", "exp", "sin", "cos", "tan", "min", "max", "lim")}
_SIGNS |= {"textless": "&lt;", "textgreater": "&gt;", "textbar": "|", "textunderscore": "_"}
_AROUND = {
    **dict.fromkeys(("title", "part", "chapter"), "<h1>{}</h1>"),
    **dict.fromkeys(("section", "frametitle"), "<h2>{}</h2>"),
    **{"subsection": "<h3>{}</h3>", "subsubsection": "<h4>{}</h4>", "paragraph": "<h5>{}</h5>"},
    **{"textsuperscript": "<sup>{}</sup>", "textsubscript": "<sub>{}</sub>", "textbf": "<b>{}</b>"},
    **{"caption": "<p class=caption>{}</p>", "footnote": " ({})", "thanks": " ({})"},
    **dict.fromkeys(("author", "date", "keywords"), "<p>{}</p>"),
}
_FIELDS = ("title", "author", "date", "keywords")
_HIDDEN = {  # how many of a command's or an environment's first arguments are not shown
    name: count
    for count, names in enumerate(
        [
            """documentclass usepackage label ref eqref cref Cref autoref pageref cite citep citet parencite textcite
            autocite nocite index includegraphics input include bibliography bibliographystyle addbibresource bibitem
            vspace hspace color textcolor colorbox pagestyle thispagestyle hypertarget hyperlink hypersetup cline
            cmidrule parbox scalebox raisebox tabular longtable array minipage thebibliography multicols subfigure""",
            "setlength addtolength setcounter rule resizebox fontsize multirow tabularx tabular* wrapfigure",
            "definecolor newenvironment renewenvironment",
        ],
        1,
    )
    for name in names.split()
}
_ELEMENTS = {"itemize": "ul", "enumerate": "ol", "description": "dl", "thebibliography": "ol"}
_ELEMENTS |= dict.fromkeys(("tabular", "tabular*", "tabularx", "longtable"), "table")
_SYMBOLS = get_default_latex_context_db()
_MAX_MACRO = 1000  # characters that a macro of the file's own may add


def read_latex(source: Source) -> Iterator[Document]:
    text = source.text()
    latex = _Latex(text)
    html = latex.html(0, len(text))
    source.allowance.expect(len(html))  # with its macros spelt out
    document = fragment_prose(html, text.count("\n"))
    yield with_metadata(replace(document, line=1), latex.fields)


def latex_text(text: str) -> str:
    """The words of a fragment, such as a reference's title."""
    return fragment_prose(_Latex(text).html(0, len(text))).text


class _Latex:
    def __init__(self, text: str) -> None:
        self.fields: list[tuple[str, str]] = []
        self._text, self._at = text, 0
        self._line_ends = [match.start() for match in re.finditer("\n", text)]
        self._closing = _closing(text)
        self._macros: dict[str, tuple[int, str]] = {}  # how many arguments each takes, and its HTML
        self._open = ["div"]  # the element of each environment
        self._titles: list[str] = []  # all that is shown of the preamble

    def html(self, start: int, end: int) -> str:
        self._at, html = start, list[str]()
        while token := _TOKEN.match(self._text, self._at, end):
            self._at = token.end()
            if text := token["text"]:
                typeset = re.sub("---?|``?|''?|~", lambda mark: _LIGATURES[mark[0]], text)
                html.append(escape(typeset, quote=False))
            elif token["lines"]:
                html.append(
                    "<p>" + self._line_mark(self._at) if token[0][1:] else f"\n{self._line_mark(self._at)}"
                )
            elif token["command"] == "begin" and self._text.startswith("{document}", self._at):
                html, self._at = [*self._titles, self._line_mark(self._at)], self._at + len("{document}")
            elif token["command"] == "end" and self._text.startswith("{document}", self._at):
                break
            elif token["command"]:
                if "cite" in token["command"] and html:  # it is left out, and the space before it
                    html[-1] = html[-1].rstrip(" ")
                html.append(self._command(token["command"]))
            elif token["verbatim"]:
                is_code = not token["verbatim"].startswith(("comment", "tikz", "file"))
                html.append(
                    f"<pre>{self._line_mark(token.start())}{escape(token['code'])}</pre>" if is_code else ""
                )
            elif token[0] in "^_":
                html.append(_script(token[0], _plain(self._argument())))
            elif token[0] == "&":
                html.append("<td>" if self._open[-1] == "table" else " ")
            else:
                html.append(escape(token["word"] or token["url"] or ""))
        return "".join(html)

    def _command(self, name: str) -> str:
        if name in ("begin", "end"):
            environment = _plain(self._argument())
            return self._begin(environment) if name == "begin" else self._end()
        if name in ("newcommand", "renewcommand", "providecommand", "def"):
            return self._define()
        if name in self._macros:
            count, body = self._macros[name]
            values = {f"#{number + 1}": self._argument() for number in range(count)}
            return re.sub(r"#\d", lambda place: values.pop(place[0], ""), body)
        if name in _ACCENTS:
            if not (letters := self._argument()):
                return name
            return unicodedata.normalize("NFC", letters[0] + _ACCENTS[name] + letters[1:])
        if name in ("frac", "dfrac", "tfrac", "sqrt"):
            degree = _plain(self._option())
            parts = [degree if name == "sqrt" else _plain(self._argument()), _plain(self._argument())]
            return f" {escape(linear_form('rad' if name == 'sqrt' else 'mfrac', parts))} "
        if name in ("SI", "qty", "si", "unit"):  # whose units are commands, such as `\milli\gram`
            self._option()
            number = self._argument() if name in ("SI", "qty") else ""
            unit = self._text[slice(*self._span())].replace("\\per\\", " per ")
            return f"{number} " + escape(re.sub(r"[\\{}]", "", unit))
        if name == "texttt":
            return self._argument().replace("–", "--")
        if name == "multicolumn":
            span, _, html = (self._argument() for _ in range(3))
            return html + "<td>" * (int(span[:2]) - 1 if span.isdecimal() else 0)
        if name in _SIGNS or _symbol(name):
            # TeX drops the space after a word's command, which an author puts there to end a letter such as `\ss`.
            sign = _SIGNS[name] if name in _SIGNS else escape(_symbol(name))
            if sign.isalpha() and len(name) < 3 and self._text.startswith(" ", self._at):
                self._at += 1
            return sign
        mark = self._line_mark(self._at)
        option = self._option(hidden=_HIDDEN.get(name, 0))
        if name in ("\\", "tabularnewline"):
            return f"<tbody><tr><td>{mark}" if self._open[-1] == "table" else " "
        if name in ("item", "bibitem"):
            if self._open[-1] == "dl":
                return f"<dt>{mark}{option}<dd>"
            return f"<li>{mark}{option if name == 'item' else ''} "
        if name in _AROUND:
            html = _AROUND[name].format(mark + (words := self._argument()))
            if name in _FIELDS:
                value = _plain(words)
                self.fields.append((name, re.sub(r"\([^()]*+\)", "", value) if name == "author" else value))
                self._titles.append(html)
            return html
        return "" if name.isalpha() or name in "()/" else " "

    def _begin(self, name: str) -> str:
        self._option(hidden=_HIDDEN.get(name, 0))
        self._open.append(tag := _ELEMENTS.get(name, "div"))
        if tag == "table":
            head = "<thead>" if _RULED_ROW.match(self._text, self._at) else ""
            return f"<table>{head}<tr><td>{self._line_mark(self._at)}"
        if name == "frame" and self._text.startswith("{", self._at):
            return f"<div><h2>{self._argument()}</h2>"
        return f"<{tag}>"

    def _end(self) -> str:
        return f"</{self._open.pop()}>" if self._open[1:] else ""

    def _define(self) -> str:
        name = self._text[slice(*self._span())].strip("\\ ")
        parameters = re.compile(r"(?:#\d)*").match(self._text, self._at)
        assert parameters
        self._at = parameters.end()
        before = self.fields[:], self._titles[:], self._open[:]  # its body takes effect only where it is used
        count = self._option()[:1] or str(len(parameters[0]) // 2)
        has_default = self._text.startswith("[", self._at)
        self._option()
        body = re.sub(r"\n|<!--\d+-->", " ", self._argument())
        self.fields, self._titles, self._open = before
        if count.isdecimal() and len(body) <= _MAX_MACRO and not (has_default or name in _AROUND):
            # An argument that the body does not show here is kept, since a command that is unknown may.
            unused = "".join(f" #{n + 1}" for n in range(min(int(count), 9)) if f"#{n + 1}" not in body)
            self._macros[name] = min(int(count), 9), body + unused if body else ""
        return ""

    def _option(self, hidden: int = 0) -> str:
        """The argument in brackets, if there is one. So many arguments after it are passed over."""
        html = ""
        if self._text.startswith("[", self._at) and (end := self._closing.get(self._at)):
            html = self.html(self._at + 1, end)
            self._at = end + 1
        for _ in range(hidden):
            self._option()
            self._span()
        return html

    def _argument(self) -> str:
        start, end = self._span()
        after = self._at
        html = self.html(start, end)
        self._at = max(after, self._at)
        return html

    def _span(self) -> tuple[int, int]:
        """Pass the next group or token."""
        token = _NEXT.match(self._text, self._at)
        assert token
        start, self._at = token.span(1) if token[1] else (token.end(), token.end())
        if token[1] == "{" and (end := self._closing.get(start)):
            self._at = end + 1
            return start + 1, end
        return start, self._at

    def _line_mark(self, at: int) -> str:
        return f"<!--{bisect_left(self._line_ends, at)}-->"


def _closing(text: str) -> dict[int, int]:
    """Where each brace and bracket is closed. A bracket must be within its own braces and paragraph."""
    places: dict[int, int] = {}
    opened: list[int] = []
    for mark in re.finditer(r"\\(?:url|href)\{[^{}]*+\}|\\.|%.*|[][{}]|\n\n", text):
        while mark[0] in ("}", "\n\n") and opened and text[opened[-1]] == "[":
            opened.pop()
        if mark[0] in ("{", "["):
            opened.append(mark.start())
        elif opened and text[opened[-1]] + mark[0] in ("{}", "[]"):
            places[opened.pop()] = mark.start()
    return places


def _script(mark: str, text: str) -> str:
    if mark == "_" and text.isdecimal():
        return f"<sub>{text}</sub>"  # which joins its word, as in CO2
    return escape(linear_form("msup" if mark == "^" else "msub", ["", text]).replace("^∘", "°"))


def _plain(html: str) -> str:
    return unescape(re.sub("<[^>]*>", "", html.replace("\n", " "))).strip()


@lru_cache(4096)
def _symbol(name: str) -> str:
    known = getattr(_SYMBOLS.get_macro_spec(name), "simplify_repl", None)
    return known if isinstance(known, str) and len(known) == 1 and name.isalpha() else ""
