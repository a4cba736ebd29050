import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.samples import column, pdf

PROSE = ["The river rises in the hills and runs south through three towns before", "it meets the sea."]
HEADER = ["Gate", "Width", "Keeper"]
ROWS = [["North", "12", "Ana Ruiz"], ["South", "9", "Tom Hale"], ["Spill", "30", "Mara Lind"]]
NAMED = [f"row: Gate: {gate}; Width: {width}; Keeper: {keeper}" for gate, width, keeper in ROWS]


def grid(rows, top=640, fonts=(), lefts=(72, 200, 320)):
    """Drawn a cell at a time. A `/` ends a line within a cell."""
    drawn = []
    for number, cells in enumerate(rows):
        font = fonts[number] if number < len(fonts) else "R 10"
        for left, cell in zip(lefts, cells, strict=False):
            drawn += [(left, top - 12 * at, line, font) for at, line in enumerate(cell.split("/")) if line]
        top -= 16 + 12 * max(cell.count("/") for cell in cells)
    return drawn


@pytest.mark.parametrize(("font", "y"), [("B 10", 660), ("B 10", 570), ("R 10", 660), ("R 10", 570)])
def test_rows_keep_their_names_and_their_caption(outline, font, y):
    table, caption = grid([HEADER, *ROWS], fonts=[font]), [(150, y, "Table 2: The gates")]
    page = column(PROSE) + (caption + table if y > 640 else table + caption)
    assert outline("a.pdf", pdf(page))[1:] == [
        "caption: Table 2: The gates",
        "header: Gate; Width; Keeper",
        *NAMED,
    ]


def test_a_caption_between_two_tables_is_on_the_usual_side(outline):
    page = column(PROSE)
    for number, top in enumerate((640, 540), 1):
        page += [*grid([HEADER, *ROWS[:2]], top, ["B 10"]), (150, top - 60, f"Table {number}: Gates")]
    assert outline("a.pdf", pdf(page))[1::4] == ["caption: Table 1: Gates", "caption: Table 2: Gates"]


def test_wrapped_and_empty_cells_and_a_bold_total(outline):
    rows = [
        HEADER,
        ["North/sluice", "12", "Ana Ruiz, who/keeps the key"],
        ["South", "", "Tom"],
        ["All", "12"],
    ]
    page = column(PROSE) + grid(rows, fonts=["B 10", "R 10", "R 10", "B 10"])
    assert outline("a.pdf", pdf(page))[2:] == [
        "row: Gate: North sluice; Width: 12; Keeper: Ana Ruiz, who keeps the key",
        "row: Gate: South; Keeper: Tom",
        "row: Gate: All; Width: 12",
    ]


@pytest.mark.parametrize("repeated", [False, True])
def test_a_table_keeps_its_names_on_the_next_page(documents, outline, repeated):
    first = column(PROSE) + grid([HEADER, ROWS[0]], fonts=["B 10"])
    second = grid([HEADER] * repeated + ROWS[1:], 700, ["B 10"] * repeated)
    assert outline("a.pdf", pdf(first, second))[2:] == NAMED
    (document,) = documents("a.pdf", pdf(first, second))
    assert document.text[document.pages[1] :].startswith("Gate: South")


def test_a_name_above_two_columns(outline):
    above = [(72, 656, "Gate", "B 10"), (200, 656, "Depth in spring", "B 10")]
    table = grid([["", "May", "June"], ["North", "3", "2"]], fonts=["B 10"], lefts=(72, 200, 260))
    assert outline("a.pdf", pdf(column(PROSE) + above + table))[-1] == (
        "row: Gate: North; Depth in spring May: 3; Depth in spring June: 2"
    )


def test_a_table_without_a_header(outline):
    rows = [["Chair", "Ana"], ["Cook", "Tom"], ["Clerk:", "Mara"]]
    assert outline("a.pdf", pdf(grid(rows))) == ["row: Chair; Ana", "row: Cook; Tom", "row: Clerk: Mara"]


@pytest.mark.parametrize(
    "drawn",
    [
        grid([["1.", "Turn the wheel"], ["2.", "Wait a while"], ["3.", "Call the clerk"]], lefts=(72, 100)),
        grid([["[1]", "Ruiz, Dams"], ["[2]", "Hale, Gates"], ["[3]", "Lind, Weirs"]], lefts=(72, 100)),
        grid([["1 Rivers", "3"], ["2 Dams", "8"], ["2.1 Gates", "11"]]),
        grid([["x = a + b", "(1)"], ["y = a - b", "(2)"], ["z = a b", "(3)"]]),
        grid([["open(a)", "# first"], ["wait(b)", "# then"], ["shut(a)", "# last"]], fonts=["M 10"] * 3),
        [
            (x, y, text, "M 10" if x == 72 else font)
            for x, y, text, font in grid([["-q", "Say nothing."]] * 3)
        ],
    ],
)
def test_lists_contents_formulas_code_and_terms_are_no_tables(outline, drawn):
    assert not [block for block in outline("a.pdf", pdf(column(PROSE) + drawn)) if block.startswith("row")]


CELL = st.lists(st.sampled_from(["oak", "Elm 2", "ash and yew", "7.5"]), min_size=1, max_size=3).map("/".join)


@given(st.lists(st.tuples(CELL, CELL, CELL), min_size=1, max_size=6))
def test_any_table_under_a_bold_header_reads_back(outline, rows):
    page = column(PROSE) + grid([HEADER, *rows], fonts=["B 10"])
    assert outline("a.pdf", pdf(page))[2:] == [
        "row: " + "; ".join(map(": ".join, zip(HEADER, row, strict=True))).replace("/", " ") for row in rows
    ]
