import pytest
from hypothesis import given
from hypothesis import strategies as st

PAGE = """<html><head><title>The dam</title><meta property="article:published_time" content="2024-03-05">
<style>p {}</style></head><body class="has-sidebar"><nav>Home</nav><div class="cookie-banner">We use cookies</div>
<div><a href="/a">News</a> <a href="/b">Sport</a></div><script>track()</script>
<h1>A dam <a href="#top">¶</a></h1>It was built by <b>Mara</b>
Voss<sup><a href="#note">[1]</a></sup> for &pound;5, and it still holds back the river.
<section id="related-work"><h2>Staff</h2><ul><li>chair: Ana<li>cook: Tom</ul></section>
<table><tr><th>Year<th>Height<tr><td>1902<td>40<br>metres</table><footer>Copyright</footer></body></html>"""


def test_html_gives_the_article(documents, outline):
    (document,) = documents("a.html", PAGE)
    assert (document.title, document.date) == ("The dam", "2024-03-05")
    assert outline("a.html", PAGE) == [
        "heading 1: A dam",
        "paragraph: It was built by Mara Voss for £5, and it still holds back the river.",
        "heading 2#related-work: Staff",
        "item: - chair: Ana",
        "item: - cook: Tom",
        "header: Year; Height",
        "row: Year: 1902; Height: 40 metres",
    ]


def test_html_keeps_a_wrapper_that_is_named_like_furniture(documents):
    assert documents("a.htm", '<div class="with-sidebar">All there is.</div>')[0].text == "All there is."


def test_html_nested_thousands_deep(documents):
    assert documents("a.html", "<font><div>" * 3000 + "Deep.")[0].text == "Deep."


@pytest.mark.parametrize("tags", ["<h2><div>", "<div class=note>", "<dt><section>"])
def test_what_lies_within_thousands_of_unclosed_tags_keeps_its_structure(documents, tags):
    table = "<table><tr><th>Name<th>Role<tr><td>Ana<td>Chair<tr><td>Bo<td>Clerk</table>"
    (document,) = documents("a.html", f"{tags}{'word ' * 70}" * 3000 + "<div>" + table + "<p>End<p>here")
    assert document.text.count("word") == 210_000
    assert "Name: Ana; Role: Chair" in document.text


def test_tags_that_close_by_themselves_are_not_nesting(documents):
    (document,) = documents("a.html", "<table>" + "<tr><td><div>word<br><br><br>" * 6000)
    assert document.text.count("word") == 6000


def test_html_in_a_declared_encoding(documents):
    assert documents("a.html", '<meta charset="koi8-r"><p>выдра'.encode("koi8-r"))[0].text == "выдра"


@pytest.mark.parametrize(
    ("html", "blocks"),
    [
        (
            '<section id="why"><h2><a class="toc-backref" href="#id3" role="doc-backlink">Why?</a>'
            '<a class="headerlink" href="#why">¶</a></h2>',
            ["heading 2#why: Why?"],
        ),
        (
            '<a name="a"></a><h2>A</h2><h2><span id="b">B</span></h2><h2>C</h2>',
            ["heading 2#a: A", "heading 2#b: B", "heading 2: C"],
        ),
        (
            '<div class="sect2" id="SQL-COMMENTS"><h3>Comments</h3></div>',
            ["heading 3#SQL-COMMENTS: Comments"],
        ),
        ('<div class="tip"><h3>Try this</h3></div><h3>Note</h3>', ["paragraph: Try this", "paragraph: Note"]),
        (
            '<div class="note"><table><tr><td>Note<td>Hot.</table></div>',
            ["paragraph: Note", "paragraph: Hot."],
        ),
        (
            '<dl><dt id="a">-a<dt>--all<dd><p>All.<pre>  x\n y</pre><dl><dt>n<dd>Nested.</dl></dl>',
            [
                "term#a: -a",
                "term: --all",
                "paragraph 1: All.",
                "code 1:   x\n y",
                "term 1: n",
                "paragraph 2: Nested.",
            ],
        ),
        ("<dl><dt>&bull;<dd>One<dt>2.<dd>Two</dl>", ["item: - One", "item: 2. Two"]),
        (
            '<p style="margin-left:11%"><b>-a</b><p style="margin-left:22%">All.<p style="margin-left:11%">End.',
            ["term: -a", "paragraph 1: All.", "paragraph: End."],
        ),
        (
            '<ol start="3"><li><p>A<p>B<ol type="a"><li>C</ol><li value="7">D<li></ol>E',
            ["item: 3. A", "paragraph 1: B", "item 1: a. C", "item: 7. D", "paragraph: E"],
        ),
        (
            '<table><tr><th colspan=3>Dams<tr><td><a href="a">Prev</a><td><a href="b">Up</a>'
            '<td><a href="c">Next</a><tr><td>Rivers<td><td>Lakes</table>',
            [],
        ),
        ('<p>Next: <a href="#b" rel="next">Lakes</a>, Up: <a href="#c" rel="up">Water</a></p>', []),
        ('<p>Press <a href="a">Next</a> or <a href="b">Home</a>.</p>', ["paragraph: Press Next or Home."]),
        ('<ul><li>1 <a href="#a">Dams</a><li>2 <a href="#b">Lakes</a></ul>', []),
        ('<p>Open <span class="menu">File</span>.</p>', ["paragraph: Open File."]),
    ],
)
def test_blocks(outline, html, blocks):
    text = "The text of the page, which is longer than the rest of it by a good many characters. " * 2
    assert outline("a.html", f"<p>{text}</p>{html}")[1:] == blocks


@pytest.mark.parametrize(
    ("rows", "blocks"),
    [
        (
            "<caption>Staff</caption><thead><td>A<td>B<tbody><td>1<td>2",
            ["caption: Staff", "header: A; B", "row: A: 1; B: 2"],
        ),
        (
            "<tr><th rowspan=2>Pass<th colspan=2>Price<tr><th>Adult<th>Child"
            "<tr><td rowspan=2>Day<td>5<td>5<tr><td colspan=2>free",
            [
                "header: Pass; Price Adult; Price Child",
                "row: Pass: Day; Price Adult: 5; Price Child: 5",
                "row: Pass: Day; Price Adult, Price Child: free",
            ],
        ),
        ("<tr><td><th>A<th>B<tr><th>x<td>1<td>2", ["header: A; B", "row: x; A: 1; B: 2"]),
        ("<tr><th colspan=2>Ana<tr><th>Born<td>1912", ["caption: Ana", "row: Born: 1912"]),
        (
            "<tr><th>A<th>B<tr><td><p>One.<p>Two<td><ul><li>x<li>y</ul>",
            ["header: A; B", "row: A: One. Two; B: x, y"],
        ),
        ("<tr><td><b>A</b><td><b>B</b><tr><td>1<td>2", ["header: A; B", "row: A: 1; B: 2"]),
        ("<tr><td><b>a</b><td><b>1</b><tr><td><b>b</b><td><b>2</b>", ["row: a; 1", "row: b; 2"]),
        ("<tr><td>Side<td><h2>Dams</h2><p>Text.", ["paragraph: Side", "heading 2: Dams", "paragraph: Text."]),
    ],
)
def test_tables(outline, rows, blocks):
    assert outline("a.html", f"<table>{rows}</table>") == blocks


@pytest.mark.parametrize(
    ("before", "kind"),
    [
        ("<p>Table 3. Staff</p>", "caption"),
        ('<p class="title">Staff</p>', "caption"),
        ("<p>Table 3 has it.</p>", "paragraph"),
    ],
)
def test_a_title_before_a_table_is_its_caption(outline, before, kind):
    assert outline("a.html", f"{before}<div><table><tr><th>A<th>B<tr><td>1<td>2</table></div>")[0].startswith(
        kind
    )


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>6</sup> cells, 10<sup>−3</sup> g", "10^6 cells, 10^−3 g"),
        (
            "10<sup>−</sup><sup>3</sup>, 10<sup>1</sup><b><sup>2</sup></b>, 2<sup>3</sup> 4<sup>5</sup>",
            "10^−3, 10^12, 2^3 4^5",
        ),
        ("<sup> </sup><sup>14</sup>C", "14C"),
        ("2<sup>n-1</sup> and 2<sup>2<sup>n</sup></sup>", "2^(n-1) and 2^2^n"),
        (
            "H<sub>2</sub>O, 1<sup>st</sup>, CD4<sup>+</sup>, <sup>14</sup>C, 10<sub>2</sub>",
            "H2O, 1st, CD4+, 14C, 10_2",
        ),
        (
            '1990<sup>3</sup>, 40<a href="#n"><sup>1</sup></a> and 7<sup><a href="#m">2</a></sup>',
            "1990^3, 40 and 7",
        ),
        (
            '10<span style="vertical-align: super">6</span> <math><msup><mn>2</mn><mn>8</mn></msup></math>',
            "10^6 2^8",
        ),
        ("<table><tr><th>A<th>B<tr><td>10<sup>6</sup><td>2</table>", "A; B\n\nA: 10^6; B: 2"),
    ],
)
def test_superscripts_join_no_number(documents, html, text):
    assert documents("a.html", html)[0].text == text


TAGS = "h2 p ul ol li dl dt dd pre table tr td th caption b br sup div"


@given(
    st.lists(st.tuples(st.sampled_from(["<", "</"]), st.sampled_from(TAGS.split())), min_size=1, max_size=25)
)
def test_any_tags_lose_no_word(outline, tags):
    html = "".join(f"{opening}{tag}> w{number}w " for number, (opening, tag) in enumerate(tags))
    text = " ".join(outline("a.html", html))
    assert all(f"w{number}w" in text for number in range(len(tags)))


@pytest.mark.parametrize(
    ("head", "codec"),
    [
        ('<meta http-equiv="Content-Type" content="text/html; charset=ISO-8859-2">', "iso8859_2"),
        ('<?xml version="1.0" encoding="windows-1250"?>', "cp1250"),
        ('<meta charset="gb2312">', "utf_8"),
        ('<meta charset="iso-8859-2">', "utf_16"),
        ('<meta charset="utf-16">', "utf_8"),
        (
            '<script charset="koi8-r">"<meta charset=big5>"</script><!-- <meta charset=big5> --><meta charset=latin2>',
            "l2",
        ),
        (f"<style>{' ' * 5000}</style><meta charset=latin2>", "l2"),
    ],
    ids=range(7),
)
def test_the_charset_of_the_page(documents, head, codec):
    assert documents("a.html", f"{head}<p>Łódź".encode(codec))[0].text == "Łódź"


@pytest.mark.parametrize(
    "html",
    [
        '<meta name="citation_publication_date" content="2024/03/05">',
        '<meta name="DC.Date.Issued" content="2024-03-05"><meta name="date" content="2025-01-01">',
        '<script type="application/ld+json">{"@graph": [{"datePublished": "2024-03-05"}]}</script>',
        '<span itemprop="datePublished">March 5, 2024</span>',
        '<aside><time datetime="2020-01-01"></time></aside><article><time datetime="2024-03-05">Tuesday</time>',
        '<table><td class="published">1 May 1998</table><p class="byline">By Ana, 5 March 2024</p>',
    ],
)
def test_the_date_of_a_page(documents, html):
    assert documents("a.html", f"{html}<p>Text.")[0].date == "2024-03-05"


def test_the_fields_of_a_page(documents):
    pairs = [
        *(("citation_author", name) for name in ("Ruiz, Ana", "Hale, Tom")),
        ("article:author", "https://a.org/ana"),
        ("Keywords", "dams, rivers"),
        ("dc.identifier", "https://doi.org/10.1000/a1"),
        ("citation_journal_title", "Water"),
    ]
    (document,) = documents("a.html", "".join(f'<meta name="{a}" content="{b}">' for a, b in pairs) + "Text.")
    assert document.fields == {
        "author": "Ruiz, Ana; Hale, Tom",
        "keywords": "dams; rivers",
        "doi": "10.1000/a1",
        "journal": "Water",
    }


def test_an_equation_is_read_once_and_joins_no_numbers(documents):
    math = "<semantics><mfrac><mn>1</mn><mn>2</mn></mfrac><annotation>\\frac12</annotation></semantics>"
    assert documents("a.html", f"<p>Take <math>{math}</math>.")[0].text == "Take 1/2."
