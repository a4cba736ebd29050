"""LaTeX, Org, AsciiDoc, notebooks, subtitles, logs and source code."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trecqa.readers.document import Unsupported
from trecqa.readers.formats import read

LATEX = r"""\documentclass[a4paper]{article}\usepackage{x}\newcommand{\dam}[1]{the #1 dam}
\title{Dams}\author{Ana Ruiz\thanks{Łódź} \and Tom Hale}\date{5 March 2024}
\begin{document}\maketitle % unseen
\section*{Costs}\label{costs}
See \dam{\emph{High}}~\cite[p.~3]{a}: $10^{6}$ tons.

\begin{enumerate}\item Fill
  \begin{itemize}\item slowly\end{itemize}
\item Drain\end{enumerate}
\begin{tabular}{l|r}\hline Name & Role \\ \hline
Ana & Chair \\
\end{tabular}
\begin{verbatim}
if a: % kept
    b
\end{verbatim}
\begin{description}\item[Weir] A low dam.\end{description}
\end{document} Unseen."""
ORG = """#+TITLE: Dams
#+AUTHOR: Ana Ruiz; Tom Hale
#+DATE: <2024-03-05 Tue>
** Costs
:PROPERTIES:
:ID: unseen
:END:
See the [[https://a.org][High]] /dam/: 10^{6} *tons*.
# unseen
1. Fill
   - slowly
2. Drain
| Name | Role  |
|------+-------|
| Ana  | Chair |
#+begin_src python
if a: % kept
    b
#+end_src
- Weir :: A low dam.
"""
ASCIIDOC = """:author: Ana Ruiz; Tom Hale
:revdate: 2024-03-05
:title: Dams
:kind: dam

[[costs]]
== Costs
// unseen
See the https://a.org[High] _{kind}_: 10^6^ *tons*.

. Fill
* slowly
. Drain

[cols="1,2",options="header"]
|===
|Name |Role
|Ana
|Chair
|===

[source,python]
----
if a: % kept
    b
----
Weir:: A low dam.
"""


@pytest.mark.parametrize(
    ("name", "source"), {"a.tex": LATEX, "a.org": ORG, "a.adoc": ASCIIDOC}.items(), ids=range(3)
)
def test_one_report_in_each_notation(documents, outline, name, source):
    (document,) = documents(name, source)
    assert (document.title, document.date) == ("Dams", "2024-03-05")
    assert document.fields == {"author": "Ana Ruiz; Tom Hale"}
    blocks = outline(name, source)
    assert blocks[blocks.index("heading 2: Costs") + 1 :] == [
        "paragraph: See the High dam: 10^6 tons.",
        "item: 1. Fill",
        "item 1: - slowly",
        "item: 2. Drain",
        "header: Name; Role",
        "row: Name: Ana; Role: Chair",
        "code: if a: % kept\n    b",
        "term: Weir",
        "paragraph 1: A low dam.",
    ]
    assert "nseen" not in document.text
    lines = list(zip(source.split("\n"), document.text.split("\n"), strict=True))
    assert all(
        word in ours
        for word in ("Costs", "tons", "Drain", "kept")
        for theirs, ours in lines
        if word in theirs
    )


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (
            r"Schr\"odinger, Erd\H{o}s, {\c C}a, Stra\ss e, na\"{\i}ve",
            "Schrödinger, Erdős, Ça, Straße, naïve",
        ),
        (r"``5\% of \$3'' --- A\&B, \texttt{--all}, \verb|a_b%|", "“5% of $3” — A&B, --all, a_b%"),
        (r"$\frac{a+b}{2} \leq \sqrt{x_i}$ at $30^\circ$", "(a+b)/2 ≤ √(x_i) at 30°"),
        (r"CO$_2$ and H\textsubscript{2}O, $10_2$", "CO2 and H2O, 10_2"),
        (r"\SI{5}{\milli\gram} in 1990\footnote{Or so.}", "5 milligram in 1990 (Or so.)"),
        (r"\def\a{\a\a}\def\b#1{#1#1}\a\b{x} \url{a.org/%7E~b}", "x a.org/%7E~b"),
    ],
)
def test_latex_text(documents, source, text):
    assert documents("a.tex", source)[0].text == text


@pytest.mark.parametrize(
    ("name", "source"), {"a.tex": LATEX, "a.org": ORG, "a.adoc": ASCIIDOC}.items(), ids=range(3)
)
@given(st.data())
def test_damage_keeps_the_count_of_lines(documents, name, source, data):
    text = source.replace(r"\begin{document}", "")
    for _ in range(data.draw(st.integers(1, 6))):
        at = data.draw(st.integers(0, len(text)))
        text = (
            text[:at]
            + data.draw(st.sampled_from("{}[]\\|\n&^<"))
            + text[at + data.draw(st.integers(0, 12)) :]
        )
    (document,) = documents(name, f"Otter\n\n{text}")
    assert document.text.startswith("Otter") and document.text.count("\n") == text.count("\n") + 2


def test_asciidoc_words(documents):
    source = "= Dams\nAna Ruiz <ana@a.org>\n\n*_See_* _link:/a[this]_, [red]#`+a_b+`#, 2*3*4, <<x,that>>."
    (document,) = documents("a.adoc", source)
    assert (document.title, document.fields) == ("Dams", {"author": "Ana Ruiz"})
    assert document.text.endswith("See this, a_b, 2*3*4, that.")


def test_a_notebook(outline):
    table = "<table><thead><tr><th>dam<th>tons<tbody><tr><td>High<td>5</table>"
    outputs = [
        {"output_type": "stream", "text": ["\x1b[1mdone\x1b[0m\n"]},
        {"data": {"text/plain": "High 5", "text/html": [table]}},
        {"data": {"text/plain": "<Figure>", "image/png": "iVBOR"}},
        {"ename": "KeyError", "evalue": "'weir'"},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Dams\n", "*All* of them."]},
        {"cell_type": "code", "source": "# count\nif a:\n    b", "outputs": outputs},
    ]
    assert outline("a.ipynb", json.dumps({"cells": cells})) == [
        "heading 1: Dams",
        "paragraph: All of them.",
        "code: # count\nif a:\n    b",
        "code: done",
        "header: dam; tons",
        "row: dam: High; tons: 5",
        "code: KeyError: 'weir'",
    ]


SUBRIP = "1\n0:00:01,000 --> 0:00:02,000\n<i>The dam was</i>\n\n2\n0:00:02,0 --> 0:00:03,0\n{\\an8}built in\n1902\n"
WEBVTT = """WEBVTT

NOTE unseen

intro
00:01.000 --> 00:02.000 align:start
<v Ana>The dam<00:01.500><c> was</c>

00:02.000 --> 00:03.000
The dam was
high &amp; wide

00:03.000 --> 00:04.000
<v Tom>Yes.
"""


def test_subtitles(documents, outline):
    assert documents("a.srt", SUBRIP)[0].text.split("\n")[2] == "The dam was built in 1902"
    assert outline("a.vtt", WEBVTT) == ["paragraph: Ana: The dam was high & wide", "paragraph: Tom: Yes."]


def test_a_log_keeps_its_lines(documents):
    assert (
        documents("a.log", "From x 10:00\n# \x1b[31mERROR\x1b[0m  disk\n")[0].text
        == "From x 10:00\n# ERROR  disk\n"
    )


@pytest.mark.parametrize("name", ["a.py", "a.wiki", "a.xml"])
def test_any_text_is_read_if_it_is_named(saved, name):
    text = "<a>\nOne and two.\n"
    assert [each.text for each in read(saved(name, text), named=True)] == [text]
    with pytest.raises(Unsupported):
        list(read(saved(name, text)))
    with pytest.raises(Unsupported):
        list(read(saved(name, bytes(range(256))), named=True))


@pytest.mark.parametrize(
    ("name", "content", "blocks"),
    [
        (
            "a.adoc",
            ":home: https://a.org\n:faq: {home}/faq\n\nSee {faq}[the FAQ^].",
            ["paragraph: See the FAQ."],
        ),
        ("a.adoc", "See {set-elsewhere}/faq[the FAQ].", ["paragraph: See the FAQ."]),
        ("a.adoc", ":v: 2.0\n\n|===\n|Version |{v}\n|===", ["row: Version; 2.0"]),
        ("a.adoc", '++++\n<p class="x">An <b>otter</b>.</p>\n++++', ["paragraph: An otter."]),
        (
            "a.org",
            "[[https://a.org][https://a.org/badge.svg]] Otters [[file:otter.png]]",
            ["paragraph: Otters"],
        ),
        (
            "a.mdx",
            '<div className="a">\n    # Setup\n\n    Run it.\n</div>',
            ["heading 1: Setup", "paragraph: Run it."],
        ),
        ("a.mdx", "<button onClick={() => alert('a')}>Click</button>", ["paragraph: Click"]),
    ],
)
def test_markup_that_the_reader_does_not_see(outline, name, content, blocks):
    assert outline(name, content) == blocks
