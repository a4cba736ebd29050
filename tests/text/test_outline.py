from hypothesis import given
from hypothesis import strategies as st

from trecqa.readers.prose import Draft, assemble
from trecqa.text.blocks import linked
from trecqa.text.excerpts import excerpt, window_at
from trecqa.text.outline import Outline
from trecqa.text.sentences import sentence_bounds
from trecqa.text.spacing import squeeze
from trecqa.text.windows import size


def outline_of(*drafts):
    document = assemble(Draft(*draft) for draft in drafts)
    return Outline(document.text, sentence_bounds(document.text, document.blocks), linked(document.blocks))


def shown(outline, words, limit=250):
    at = outline.text.index(words)
    return excerpt(outline, *window_at(outline, (at, at + len(words)), limit), []).text


MANUAL = outline_of(
    ("heading", "Tariffs", 1),
    ("heading", "Adults", 2),
    ("paragraph", "Adults pay in full."),
    ("heading", "Children", 2),
    ("term", "-d"),
    ("term", "Day pass"),
    ("paragraph", "It lasts a day. It costs two marks.", 1),
    ("term", "Week pass"),
    ("paragraph", "It costs nine marks.", 1),
    ("paragraph", "Passes are sold here. To buy one:"),
    ("item", "1. Queue."),
    ("item", "2. Type this:"),
    ("code", "buy:\n    pass --day", 1),
    ("caption", "Limits"),
    ("header", "Item; Most"),
    ("row", "Item: Bags; Most: 2"),
    ("row", "Item: Dogs; Most: 1"),
)


def test_a_trail_has_the_headings_and_terms_that_govern_a_place():
    def trail(words):
        return [MANUAL.name(block) for block in MANUAL.sections(MANUAL.text.index(words))]

    assert trail("two marks") == ["Tariffs", "Children", "-d", "Day pass"]
    assert trail("nine marks") == ["Tariffs", "Children", "Week pass"]
    assert trail("Queue") == trail("Dogs") == ["Tariffs", "Children"]


def test_items_code_and_rows_have_their_lead_ins():
    leads = [MANUAL.lead_in(MANUAL.text.index(words)) for words in ("Queue", "--day", "Dogs")]
    assert [MANUAL.text[slice(*span)] for span in leads] == ["To buy one:", "2. Type this:", "Limits"]
    assert MANUAL.lead_in(MANUAL.text.index("Adults pay")) is None


def test_a_window_keeps_its_term_or_lead_in_and_stays_in_its_section_or_row():
    assert shown(MANUAL, "in full") == "Adults pay in full."
    assert shown(MANUAL, "two marks") == "Day pass\nIt lasts a day. It costs two marks."
    assert shown(MANUAL, "Dogs") == "Item: Dogs; Most: 1"
    assert shown(MANUAL, "Type", 58) == "To buy one:\n1. Queue.\n2. Type this:\nbuy:\n    pass --day"


def test_an_endless_run_of_terms_has_a_short_trail():
    outline = outline_of(*[("term", f"term {number}") for number in range(500)])
    assert len(outline.sections(len(outline.text) - 1)) == 25


def test_long_code_is_cut_between_lines_and_the_cut_is_marked():
    outline = outline_of(
        ("code", "echo otter\n" * 35 + "test -d /backup; purge --all\n" + "echo heron\n" * 30)
    )
    assert shown(outline, "purge").startswith("… test -d /backup; purge --all\n")


def test_a_cut_is_marked():
    outline = outline_of(("paragraph", "First. " + "far " * 30 + "the answer lies " + "beyond " * 30 + "us."))
    assert shown(outline, "answer", 24) == "… far far the answer lies …"


words = st.lists(st.sampled_from(["a", "Bé", "end.", "東", "\n", " "]), max_size=25).map(" ".join)
drafts = st.tuples(
    st.sampled_from(["heading", "paragraph", "item", "caption", "header", "row", "term", "code"]),
    words.map(str.strip).filter(bool),
    st.integers(0, 2),
)


@given(st.lists(drafts, min_size=1, max_size=8), st.integers(4, 80), st.data())
def test_any_window_fits_holds_its_core_and_keeps_to_its_section(blocks, limit, data):
    outline = outline_of(*blocks)
    core = tuple(data.draw(st.sampled_from(outline.bounds)))
    start, end = window_at(outline, core, limit)
    assert 0 < size(outline.text[start:end]) <= limit
    if size(outline.text[slice(*core)]) <= limit:
        assert start <= core[0] < core[1] <= end
        assert start in [first for first, _ in outline.bounds]
    assert outline.sections(start) == outline.sections(end - 1)
    kinds = [block.kind for block in outline.blocks_in(start, end)]
    assert len(kinds) == 1 or not {"row", "heading"} & set(kinds)
    flat = squeeze(outline.text[start:end])
    laid_out = excerpt(outline, start, end, [(0, len(flat))])
    assert squeeze(laid_out.text[slice(*laid_out.highlights[0])]) == flat
