import pytest
from hypothesis import given
from hypothesis import strategies as st

MARKDOWN = """---
title: "The club"
date: 2024-03-05
---
# Our *staff*
See [the list](http://example.org "t"), `wrapped
code` and **bold
words** &amp; more.
- chair: Ana Ruiz
- [x] treasurer: Tom Hale
   1. who also cooks

| Name | Role |
|---|---|
| ana | `chair` |
| tom | |

<div class="a"
  id="b">A <!-- hidden --> snake_case</div>

```sh
make
```
"""


def test_markdown(documents, outline):
    (document,) = documents("a.md", MARKDOWN)
    assert (document.title, document.date) == ("The club", "2024-03-05")
    assert outline("a.md", MARKDOWN) == [
        "heading 1: Our staff",
        "paragraph: See the list, wrapped\ncode and bold\nwords & more.",
        "item: - chair: Ana Ruiz",
        "item: - treasurer: Tom Hale",
        "item 1: 1. who also cooks",
        "header: Name; Role",
        "row: Name: ana; Role: chair",
        "row: Name: tom",
        "paragraph: A snake_case",
        "code: make",
    ]
    lines = document.text.split("\n")
    assert (lines[14], lines[18], lines[21]) == ("Name: ana; Role: chair", "A snake_case", "make")


@pytest.mark.parametrize(
    ("source", "blocks"),
    [
        ('# Limits<a name="max"></a>\nIt is 5\\.5\\.', ["heading 1#max: Limits", "paragraph: It is 5.5."]),
        (
            "## A {#a}\n## B {: #b .wide }\n## GET /{id}",
            ["heading 2#a: A", "heading 2#b: B", "heading 2: GET /{id}"],
        ),
        (
            "1. Run\n\n   ```\n   if a:\n       b\n   ```\n1. Stop",
            ["item: 1. Run", "code 1: if a:\n    b", "item: 2. Stop"],
        ),
        ("-a\n--all\n: Every file.", ["term: -a", "term: --all", "paragraph 1: Every file."]),
        (
            "`fast`  \nSkips checks.\n\nMore.",
            ["term: fast", "paragraph 1: Skips checks.", "paragraph: More."],
        ),
        ("** Size **  \nThe bytes that it holds.", ["term: Size", "paragraph 1: The bytes that it holds."]),
        ("Ana Ruiz  \nMill Street", ["paragraph: Ana Ruiz\nMill Street"]),
        ("**Note**  \nIt is slow.", ["paragraph: Note\nIt is slow."]),
        ("Good.\n:smile: Yes.", ["paragraph: Good.\n:smile: Yes."]),
        (
            "!!! tip\n\n    Use *less*.\n\nEnd.",
            ["paragraph: Tip:", "paragraph: Use less.", "paragraph: End."],
        ),
        (
            ":::warning\nHot.\n:::\n\n> [!NOTE]\n> Cold.",
            ["paragraph: Warning:\nHot.", "paragraph: Note:\nCold."],
        ),
        ("```\n!!! tip\n    kept\n```", ["code: !!! tip\n    kept"]),
        (
            "Run ssh <host> or <script>.\n\nEnd.",
            ["paragraph: Run ssh <host> or <script>.", "paragraph: End."],
        ),
        ("- [One](#one)\n- [Two](#two)\n\n# One", ["heading 1: One"]),
        ("<table>\n<tr><th>A<th>B\n<tr><td>\n\n*1*\n\n<td>2\n</table>", ["header: A; B", "row: A: 1; B: 2"]),
        ("| | |\n|-|-|\n|**A**|**B**|\n|1|2|", ["header: A; B", "row: A: 1; B: 2"]),
        (
            "10<sup>6</sup> cells in 1990[^a].\n\n[^a]: Or so.",
            ["paragraph: 10^6 cells in 1990.", "paragraph: Or so."],
        ),
    ],
)
def test_blocks(outline, source, blocks):
    assert outline("a.md", source) == blocks


PREFIXES = [
    "",
    "",
    "# ",
    "- ",
    "> ",
    "    ",
    "1. ",
    "*",
    "`",
    "| a | ",
    "<b>",
    "\n",
    "```\n",
    "---\n",
    "|-|-|\n",
    ": ",
    "<div>",
    "</div>",
    "<li>",
    "<br>",
]


@given(st.lists(st.sampled_from(PREFIXES), min_size=1))
def test_markdown_words_stay_on_their_lines(documents, outline, prefixes):
    source = "".join(f"{prefix}w{number}w\n" for number, prefix in enumerate(prefixes))
    (document,) = documents("a.md", source)
    assert outline("a.md", source)
    for written, line in zip(source.split("\n"), document.text.split("\n"), strict=True):
        if "w" in written and "|" not in written:
            assert written[written.index("w") :] in line


@pytest.mark.parametrize(
    "matter",
    [
        "---\n# notes\ntitle: >\n  Dams: a\n  history\nauthors:\n- name: Ana\n  orcid: 1\n"
        "- Tom\nTags: [no, 1.10]\ndraft:\n---",
        "+++\ntitle = 'Dams: a history'\nauthor = ['Ana', 'Tom']\ntags = ['no', '1.10']\n[extra]\na = 1\n+++",
        "---\ntitle: Dams: a history\nauthor: Ana; Tom\ntags: no; 1.10\n---",
    ],
)
def test_front_matter_gives_fields(documents, matter):
    (document,) = documents("a.md", f"{matter}\nText.")
    assert (document.title, document.text.strip()) == ("Dams: a history", "Text.")
    assert document.fields == {"author": "Ana; Tom", "tags": "no; 1.10"}


def test_mdx(outline):
    source = """import {Tab} from '@theme';
export const a = {
  b: 1 }

# Dams {/* unseen */}

<Tabs values={[{a: 1}]}
      onChange={() => 1}>
    <Tab label="Linux">
        Run **this** in `<Shell>`:

        ```sh
        import x from "y"
          <Kept/>
        ```
    </Tab>
</Tabs>
"""
    assert outline("a.mdx", source) == [
        "heading 1: Dams",
        "paragraph: Linux:\nRun this in <Shell>:",
        'code: import x from "y"\n  <Kept/>',
    ]


@pytest.mark.parametrize("name", ["a.qmd", "a.Rmd"])
def test_quarto_and_r_markdown(outline, name):
    source = (
        "# Dams {-}\n\n::: {.callout-tip}\nHot.\n:::\n\n::: {#a .b}\n\n```{r, echo=FALSE}\n# sum\n```\n:::"
    )
    assert outline(name, source) == ["heading 1: Dams", "paragraph: Tip:\nHot.", "code: # sum"]


def test_text_between_two_rules_is_no_front_matter(documents):
    (document,) = documents("a.md", "---\nNote: it is hot.\n\nSo drink water.\n\n---\nEnd.")
    assert (" ".join(document.text.split()), document.fields) == ("Note: it is hot. So drink water. End.", {})
