import pytest
from hypothesis import given
from hypothesis import strategies as st

from trecqa.qa.focus import FOCI, focus_of
from trecqa.qa.shapes import DATE_SHAPE, NUMBER_SHAPE


@pytest.mark.parametrize(
    ("question", "focus"),
    [
        ("Who designed the dam?", "person"),
        ("What was the name of the first woman to cross the lake?", "person"),
        ("Which company built the ferry?", "organisation"),
        ("Where's the mill?", "place"),
        ("What is Austria's largest city?", "place"),
        ("In what year did the mill open?", "date"),
        ("The mill burned down. When was it rebuilt?", "date"),
        ("How long did the siege last?", "duration"),
        ("How many arches has the viaduct?", "amount"),
        ("How much did the ferry cost?", "money"),
        ("What percentage of the lake freezes?", "percentage"),
        ("How tall is the tower?", "measure"),
        ("Which novel describes the flood?", "work"),
        ("What kind of stone is the tower made of?", "kind"),
        ("What is a caisson?", "definition"),
        ("Who was Mara Voss?", "definition"),
        ("What does RCC stand for?", "abbreviation"),
        ("Why did the dam fail?", "reason"),
        ("How is concrete cured?", "manner"),
        ("What -'s heron?", "kind"),
        ("WHO DESIGNED THE DAM", "person"),
        ("dam", "kind"),
        ("Who is Apple's CEO?", "person"),
        ("Who is President?", "person"),
        ("who is mara voss", "definition"),
        ("who is playing tonight", "person"),
        ("Who is " + "A" * 900 + "!", "definition"),
        ("What " + "a-" * 490, "kind"),
        ("Which nation claims Belize?", "place"),
        ("Which engine drives the ferry?", "kind"),
        ("What nationality was Voss?", "language"),
        ("What is the default value of retry_delay?", "kind"),
        ("What is the default time zone of the server?", "kind"),
        ("Can I stop a job when it is running?", "yes or no"),
        ("Is the dam in Egypt or Sudan?", "kind"),
        ("Can you tell me who built the dam?", "person"),
        ("the screen is black. what should i do", "manner"),
        ("What is the", "kind"),
    ],
)
def test_focus(question, focus):
    assert focus_of(question).name == focus


@given(
    st.lists(
        st.sampled_from(["What ", "which ", "is ", "the ", "'s ", "-", "_", "name ", "of ", "½", "?", ". "])
    )
)
def test_any_text_has_a_focus(parts):
    assert focus_of("".join(parts)) in FOCI


@pytest.mark.parametrize(
    ("text", "is_date", "is_number"),
    [
        *[(text, False, False) for text in ["Mayor", "ADHD", "canteen", "Augustus", "BCG", "often"]],
        *[(text, False, True) for text in ["15000", "$1999", "1500.5", "forty", "Three", "nineteen"]],
        *[(text, True, True) for text in ["1902", "the 1990s", "Oct. 3", "44 BC", "in 1902."]],
        ("May", True, False),
    ],
)
def test_shapes(text, is_date, is_number):
    assert (bool(DATE_SHAPE.search(text)), bool(NUMBER_SHAPE.search(text))) == (is_date, is_number)
