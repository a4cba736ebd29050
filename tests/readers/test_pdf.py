from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.samples import column, pdf
from trecqa.errors import InputError

LEFT = [
    "The river rises in the hills and runs",
    "south through three towns before it",
    "meets the sea at the old harbour.",
]
RIGHT = [
    "The dam was built to hold it back in",
    "the spring, when the snow melts and",
    "the low fields would be under water.",
]


def words(document):
    return " ".join(document.text.split())


def test_broken_words_ligatures_and_pages(documents):
    first = column(
        [
            "Leaves live by photo-",
            "synthesis, a well-known fact well-",
            "known before the Franco-",
            "Prussian war.",
        ]
    )
    second, third = column(["The {rst o}ce was a labora-"]), column(["tory. It shut.", "3"])
    (document,) = documents("a.pdf", pdf(first, [], second, third))
    ends = [*document.pages[1:], None]
    assert [" ".join(document.text[a:b].split()) for a, b in zip(document.pages, ends, strict=True)] == [
        "Leaves live by photosynthesis, a well-known fact well-known before the Franco-Prussian war.",
        "",
        "The first office was a laboratory.",
        "It shut.",
    ]


@pytest.mark.parametrize("by_row", [False, True])
def test_two_columns_in_reading_order(documents, sentences, by_row):
    left, right = column(LEFT), column(RIGHT, x=320)
    lines = chain(*zip(left, right, strict=True)) if by_row else left + right
    (document,) = documents("a.pdf", pdf([(230, 730, "River Works Survey"), *lines]))
    assert sentences(document) == ["River Works Survey", " ".join(LEFT), " ".join(RIGHT)]


@pytest.mark.parametrize(
    ("content", "message"), [(pdf([]), "no text.*OCR"), (pdf(column(LEFT))[:300], "cut short")]
)
def test_unreadable(documents, content, message):
    with pytest.raises(InputError, match=message):
        documents("a.pdf", content)


def test_headings_by_size_and_the_title(documents, outline):
    page = [(72, 760, "River Works", "B 20"), (72, 720, "The dam", "B 14"), *column(LEFT)]
    content = pdf(
        [*page, (72, 640, "Its gates", "B 10"), (72, 625, "They open in May."), (72, 600, "Note", "B 14")]
    )
    assert outline("a.pdf", content) == [
        "heading 1: River Works",
        "heading 2: The dam",
        "paragraph: " + "\n".join(LEFT),
        "heading 3: Its gates",
        "paragraph: They open in May.",
        "paragraph: Note",
    ]
    assert documents("a.pdf", content)[0].title == "River Works"


def test_headings_by_the_outline(outline):
    content = pdf(
        column(["2.1 The dam", *LEFT]), column(["Gates", *RIGHT]), outline=[("The dam", 0), ("Gates", 1)]
    )
    assert outline("a.pdf", content)[::2] == ["heading 1: 2.1 The dam", "heading 1: Gates"]


def test_a_chapters_number_in_words_is_part_of_its_heading(outline):
    opening = [
        (72, 780, "CHAPTER"),
        (72, 750, "TWENTYONE", "B 14"),
        (72, 725, "The dam", "B 14"),
        *column(LEFT),
    ]
    others = [[(72, 780, "River Works"), *column([f"Gate {name} is shut.", *RIGHT])] for name in "ABC"]
    found = outline("a.pdf", pdf(opening, *others, outline=[("The dam", 0)]))
    assert [each for each in found if each.startswith("heading")] == ["heading 1: CHAPTER TWENTYONE The dam"]


def test_running_heads_and_contents_are_left_out(documents):
    bodies = [["Rivers . . . . . . . 2", "Dams.......... 3"], LEFT, RIGHT]
    pages = [
        [(72, 760, f"Survey, page {n}"), *column(body), (300, 40, "Draft")]
        for n, body in enumerate(bodies, 1)
    ]
    assert words(*documents("a.pdf", pdf(*pages))) == " ".join(["Draft", *LEFT, *RIGHT])


def test_prices_and_serial_numbers_are_kept(documents):
    pages = [
        [(72, 760, f"Invoice {7001 + n}"), *column(["Tea ...... 4", "Cake ...... 12"])] for n in range(2)
    ]
    text = words(*documents("a.pdf", pdf(*pages)))
    assert text == "Invoice 7001 Tea ...... 4 Cake ...... 12 Invoice 7002 Tea ...... 4 Cake ...... 12"


def test_terms_items_and_code(outline):
    page = [
        *column(LEFT),
        (72, 650, "--retry-delay", "M 10"),
        (110, 638, "How long to wait before another try is made,"),
        (110, 626, "in minutes. The default is 5."),
        (72, 608, "-q", "B 10"),
        (110, 608, "Say nothing."),
        (72, 590, "To open the gates of the dam in spring:"),
        (72, 572, "• turn the wheel until the gate is wide open and"),
        (80, 560, "wait;"),
        (72, 548, "• call the clerk."),
        (72, 530, "if wet:", "M 10"),
        (96, 518, "shut()", "M 10"),
    ]
    assert outline("a.pdf", pdf(page))[1:] == [
        "term: --retry-delay",
        "paragraph 1: How long to wait before another try is made,\nin minutes. The default is 5.",
        "term: -q",
        "paragraph 1: Say nothing.",
        "paragraph: To open the gates of the dam in spring:",
        "item: - turn the wheel until the gate is wide open and\nwait;",
        "item: - call the clerk.",
        "code: if wet:\n    shut()",
    ]


def test_a_typescript_is_not_code(outline):
    assert outline("a.pdf", pdf([(*line, "M 10") for line in column(LEFT)])) == [
        "paragraph: " + "\n".join(LEFT)
    ]


@pytest.mark.parametrize(
    ("rise", "text"), [(4, "About 10^6 cells"), (-2, "About 106 cells"), (0, "About 106 cells")]
)
def test_a_raised_digit(documents, rise, text):
    line = [(72, 700, "About 10"), (112.1, 700 + rise, "6", "R 7"), (119, 700, "cells")]
    assert words(*documents("a.pdf", pdf(line))) == text


DRAWN = st.tuples(
    st.sampled_from([72, 100, 200, 320]),
    st.sampled_from([700, 688, 660, 40]),
    st.sampled_from(
        [
            "Gates",
            "well-",
            "known to all.",
            "• a",
            "•",
            "1. Go",
            "-q x",
            "7",
            "\xad",
            "a..... 1",
            "Table 1: A",
        ]
    ),
    st.sampled_from(["R 10", "B 10", "M 10", "B 16", "R 6"]),
)


@given(st.lists(st.lists(DRAWN, max_size=10), max_size=3))
def test_any_pages_have_sound_blocks(documents, outline, pages):
    content = pdf(*pages, column(LEFT))
    (document,) = documents("a.pdf", content)
    assert outline("a.pdf", content)
    assert len(document.pages) == len(pages) + 1
    assert document.text[document.pages[-1] :].split() == " ".join(LEFT).split()


def test_spaces_that_are_drawn_as_wide_letters(documents):
    drawn = "So the) Tj 3 Tc (ya) Tj 0 Tc 42.5 0 Td (sk for it"
    assert words(*documents("a.pdf", pdf(column([drawn] * 2)))) == "So they ask for it So they ask for it"
