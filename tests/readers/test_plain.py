import pytest
from hypothesis import given
from hypothesis import strategies as st

PROSE = "The river rises in the hills."


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("The dam\n\nIt is old.", ["heading 1: The dam", "paragraph: It is old."]),
        (
            "====\nDams\n====\n\nGates\n-----\nOld.",
            ["heading 1: Dams", "heading 2: Gates", "paragraph: Old."],
        ),
        (
            "Hi.\n\n1. Dams\n\nOld.\n\n1.1 Gates\n\nNew.",
            [
                "paragraph: Hi.",
                "heading 2: 1. Dams",
                "paragraph: Old.",
                "heading 3: 1.1 Gates",
                "paragraph: New.",
            ],
        ),
        (
            "Buy:\n\n1. Milk\n\n2. Eggs\n\nEnd.",
            ["paragraph: Buy:", "item: 1. Milk", "item: 2. Eggs", "paragraph: End."],
        ),
        (
            "Buy:\n* milk and\n  eggs\n  * brown",
            ["paragraph: Buy:", "item: - milk and\neggs", "item 1: - brown"],
        ),
        (
            "Run:\n\n    if a:\n        b()\n\n    c()\n\nEnd.",
            ["paragraph: Run:", "code: if a:\n    b()\n\nc()", "paragraph: End."],
        ),
        ("Run:\n\n------------\nmake all\n------------", ["paragraph: Run:", "code: make all"]),
        (f"-a\n--all\n    {PROSE}", ["term: -a", "term: --all", f"paragraph 1: {PROSE}"]),
        (f".. function:: go(a)\n\n   {PROSE}", ["term: go(a)", f"paragraph 1: {PROSE}"]),
    ],
)
def test_blocks(outline, text, blocks):
    assert outline("a.txt", text) == blocks


@pytest.mark.parametrize(
    "text",
    [
        "One line only",
        f"Dear Ana,\n\n{PROSE}",
        f"It was late.\n\nAnd then\n\n{PROSE}",
        f"{PROSE}\n\n3.5 Million people came\n\n{PROSE}",
        f"The river rose by\n- so they say - a yard, and in\n1902. It fell.\n\n\t{PROSE}\n",
    ],
)
def test_prose_is_left_as_it_is(documents, text):
    (document,) = documents("a.txt", text)
    assert (document.title, document.text, document.blocks) == ("", text, ())


@pytest.mark.parametrize(
    "line",
    [
        "The boiler was serviced on 3 March",
        "Ana owes me money",
        "Ana called",
        "Wifi Password: Otter",
        "BOILER IS OFF",
        "Dentist On 3 March",
        "PIN 4711",
    ],
)
def test_a_first_line_that_may_state_a_fact_stays_text(documents, outline, line):
    text = f"{line}\n\n- Pay the bill"
    assert outline("a.txt", text) == [f"paragraph: {line}", "item: - Pay the bill"]
    assert documents("a.txt", text)[0].title == line


@pytest.mark.parametrize("line", ["Arctic tern", "Apollo 11", "The Bridge of the Forth", "# It was cold"])
def test_a_first_line_that_names_a_subject_is_a_heading(outline, line):
    assert outline("a.txt", f"{line}\n\n{PROSE}")[0] == f"heading 1: {line.removeprefix('# ')}"


def test_what_only_a_terminal_reads_is_left_out(documents):
    (document,) = documents("a.txt", "\x1b[1;31mError\x1b[0m: see N\bNA\bAM\bME\bE")
    assert document.text == "Error: see NAME"


def test_a_huge_file_is_one_section(documents, monkeypatch):
    monkeypatch.setattr("trecqa.readers.plain._MAX_LAID_OUT", 20)
    (document,) = documents("a.txt", text := f"Dams\n\n- {PROSE}")
    assert (document.text, document.blocks, document.line) == (text, (), 1)


def test_a_table_of_contents_is_left_out(documents):
    titles = ["1. Rivers", "2. Dams", "3. Lakes"]
    text = "\n\n".join(["Water", "\n".join(titles), *(f"{title}\n\n{PROSE}" for title in titles)])
    (document,) = documents("a.txt", text)
    assert (document.title, document.text.count("Dams")) == ("Water", 1)


LINES = [
    "",
    "",
    "W",
    "  W",
    "\tThe W is here now.",
    "- W",
    "1. W",
    "2. W",
    "-W::",
    "$ W",
    "-----",
    "```",
    "+",
    "\f",
    "::",
]


@given(st.lists(st.sampled_from(LINES)))
def test_words_stay_on_their_lines(documents, outline, shapes):
    lines = [shape.replace("W", f"Word{number}x") for number, shape in enumerate([*shapes, "W"])]
    (document,) = documents("a.txt", "\n".join(lines))
    outline("a.txt", "\n".join(lines))
    for number, (written, line) in enumerate(zip(lines, document.text.split("\n"), strict=True)):
        assert (f"Word{number}x" in line) == ("Word" in written)
