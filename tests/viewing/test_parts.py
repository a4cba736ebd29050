import pytest

from trecqa import InputError

MANUAL, PAPER = "docs/manual.html", "docs/paper%20#1.pdf"


def test_the_outline_gives_each_section_with_what_lies_under_it(pile):
    whole = pile.show(MANUAL)
    assert (whole.start, whole.end, whole.pages) == (0, whole.length, 0)
    assert [(len(each.section), each.name) for each in whole.outline] == [
        (1, "Kettle manual"),
        (2, "1. Filling"),
        (3, "Notes"),
        (2, "2. Boiling"),
        (3, "Notes"),
        (4, "max_heat"),
        (4, "max_heat_delay"),
        (2, "10. Descaling the element"),
    ]
    filling = whole.outline[1]
    assert (
        whole.text[filling.start : filling.end] == "1. Filling\n\nOpen the lid.\n\nNotes\n\nUse cold water."
    )
    assert (filling.anchor, whole.blocks[-1].kind) == ("fill", "code")


@pytest.mark.parametrize(
    ("name", "ends"),
    [
        ("1. Filling", "cold water."),
        ("  FILLING ", "cold water."),
        ("#fill", "cold water."),
        ("1", "cold water."),
        ("1. filling > notes", "cold water."),
        ("Kettle manual › 2. Boiling › Notes", "a minute."),
        ("max_heat", "100 degrees."),
        ("descal", "--hours 2"),
    ],
)
def test_a_section_is_found_as_people_name_it(pile, name, ends):
    part = pile.show(MANUAL, section=name)
    assert part.text.startswith(part.heading) and part.text.endswith(ends)
    assert part.text == pile.show(MANUAL).text[part.start : part.end]


def test_a_number_means_its_heading_before_a_term_that_cites_it(build):
    page = """<h2>2.4 Sections</h2><p>Areas.</p><h2>2.4.1 Names</h2><p>Short.</p><h2>Chapter 3: Changes</h2>
    <dl><dt>2.4</dt><dd>New areas.</dd><dt>3</dt><dd>Begun.</dd><dt>7</dt><dd>Dropped.</dd></dl>"""
    collection = build({"policy.html": page})
    headings = {
        "2.4": "2.4 Sections",
        "2.4.": "2.4 Sections",
        "3": "Chapter 3: Changes",
        "7": "7",
        "Chapter 3: Changes > 2.4": "2.4",
    }
    for name, heading in headings.items():
        assert collection.show("docs/policy.html", section=name).section[-1] == heading


def test_a_page_and_a_range_cite_their_own_place(pile):
    page = pile.show(PAPER, page=2)
    assert (page.text.strip(), page.page, page.pages) == ("Beavers build dams.", 2, 3)
    assert pile.show(PAPER, page=3).text == "Voles dig."
    [hit] = pile.search("herons").hits
    part = pile.show(hit.docno, start=13, end=9999)
    assert (part.text.strip(), part.line, part.end) == ("Third line, on herons.", 3, part.length)
    assert [(block.start, block.end) for block in pile.show(MANUAL, start=3, end=17).blocks] == [
        (3, 13),
        (15, 17),
    ]


@pytest.mark.parametrize(
    ("docno", "part", "message"),
    [
        (MANUAL, {"section": "Notes"}, "fits 2 sections.*'1. Filling › Notes' .start"),
        (MANUAL, {"section": "Cleaning"}, "no section 'Cleaning'"),
        (MANUAL, {"section": " "}, "empty"),
        (MANUAL, {"page": 1}, "has no pages"),
        (MANUAL, {"page": 1, "end": 5}, "give one of"),
        (MANUAL, {"start": 9, "end": 5}, "comes before"),
        (MANUAL, {"start": 9999}, "nothing starts at 9999"),
        (MANUAL, {"start": -1}, "0 or more"),
        (PAPER, {"page": 4}, "pages 1 to 3, not 4"),
        ("r1", {"section": "Row"}, "has no sections"),
    ],
)
def test_a_part_that_is_not_there_is_refused(pile, docno, part, message):
    with pytest.raises(InputError, match=message):
        pile.show(docno, **part)
