import pytest
from hypothesis import given
from hypothesis import strategies as st

from trecqa.readers.document import Document
from trecqa.text.duplicates import is_copy, is_edit
from trecqa.text.sketches import Sketches, sketch

TITLE = "Etna erupts and closes Catania airport"
TEXT = (
    "Mount Etna erupted on Monday and closed the airport of Catania for 14 hours, officials on the island said. "
    "Lava ran down the eastern side of the volcano and stopped short of the nearest farms. "
    "Nobody was hurt, but schools stayed shut while crews swept the ash from the roads. "
    "The Vulcan Institute said that tremors had been growing for three weeks and were now available online. "
    "Airlines moved their flights to Palermo, and buses took the passengers across the island. "
    "Scientists expect more lava in the coming days."
)
OTHER = (
    "Hekla is due to erupt. Magma under the volcano has risen for ten years, geologists in Iceland warned."
)
FOOTER = "\n\n" + " ".join(
    f"This notice from the volcano observatory is private, and clause {name} applies to any eruption warning."
    for name in "abcdefghi"
)
DIVIDEND = "{} declared a quarterly dividend of {} cents a share, payable on {} to the holders of record a week before."


def story(text=TEXT, title=TITLE, date=None):
    return Document(text, title, date=date)


def dividend(company="Acme", cents=15, day="April 3", title="Dividend declared"):
    return story(DIVIDEND.format(company, cents, day) + FOOTER, title)


COPIES = {
    "case and spacing": (story(), story(TEXT.replace(" ", "\n"), TITLE.upper())),
    "a credit": (story(), story(f"{TEXT} Reporting by the news desk.")),
    "a dateline": (story(), story(f"ROME (Wire) - {TEXT}")),
    "a typing mistake": (story(), story(TEXT.replace("officials", "oficials"))),
    "a headline of the same sense": (story(), story(title="UPDATE: Airport closed as Etna erupts")),
    "the next day": (story(date="2025-03-03"), story(date="2025-03-04T08:00:00")),
    "no title": (story(title=""), story(f"{TEXT} (Wire)", "")),
    "a credit, and no title": (story(title=""), story(f"{TEXT}\n\nReporting by Ann Lee.", "")),
    "a copyright": (story(title=""), story(f"{TEXT}\n\nCopyright Wire 2025.", "")),
    "a site's own line": (story(), story(f"{TEXT} Subscribe to our newsletter.")),
    "a title in the text": (story(), story(f"{TITLE}\n\n{TEXT}")),
    "one headline over a placeholder": (story("Comments"), story("Comments")),
    "forwarded": (
        story(),
        story(f"--- Forwarded message ---\nFrom: Ann\nDate: 3 May\n\n{TEXT}", f"Fwd: {TITLE}"),
    ),
}
DIFFERENT = {
    "a placeholder": (story("Comments"), story("Comments", "Hekla is due to erupt")),
    "a longer headline over one": (
        story("Comments", "Virginia votes"),
        story("Comments", "West Virginia votes"),
    ),
    "a long placeholder": (story(FOOTER, "Fuego volcano warning"), story(FOOTER, "Taal volcano warning")),
    "a footer": (story(f"Lava flows west.{FOOTER}", "Notice"), story(f"Leave the island.{FOOTER}", "Notice")),
    "a footer, no title": (story(f"the pump broke{FOOTER}", ""), story(f"the lift stuck{FOOTER}", "")),
    "a preamble": (story(f"{FOOTER} Lava flows west.", ""), story(f"{FOOTER} Leave the island.", "")),
    "a preamble, no names": (
        story(f"{FOOTER * 2} The pump is broken."),
        story(f"{FOOTER * 2} The lift is stuck."),
    ),
    "a message below a banner": (story(FOOTER, "Notice"), story(f"{FOOTER} Leave the island.", "Notice")),
    "one word below a rule": (story(f"{FOOTER} Thanks", ""), story(f"{FOOTER} Thanks\n----\ncancelled", "")),
    "a mail whose subject repeats its banner": tuple(
        Document(FOOTER + message, "Volcano observatory warning", fields={"sender": "Ann"})
        for message in ("", " Leave the island.")
    ),
    **{
        f"a mail that says {message}": tuple(
            Document(text, "Notice", fields={"sender": "Ann"}) for text in (FOOTER, f"{FOOTER}\n\n{message}")
        )
        for message in ("[Meeting cancelled]", "Sent from Graz by courier.", "Copyright claim denied.")
    },
    "a few words above a footer": (story(FOOTER, "Notice"), story(f"Leave the island.{FOOTER}", "Notice")),
    "a late word": (story(f"{TEXT} The port will stay open."), story(f"{TEXT} The port will stay shut.")),
    "a word that may change the sense": (story(), story(TEXT.replace("swept", "cleared"))),
    "one more sentence": (story(f"Lava flows.{FOOTER}"), story(f"Lava flows. Leave today.{FOOTER}")),
    "the company": (dividend(), dividend(company="Bolt")),
    "the company in the headline": (
        dividend("It", title="Acme dividend"),
        dividend("It", title="Bolt dividend"),
    ),
    "the figure": (dividend(), dividend(cents=17)),
    "the sign": (dividend(), dividend(cents=-15)),
    "the day": (dividend(), dividend(day="May 3")),
    "a late figure": (story(), story(TEXT.replace("three", "four"))),
    "a late name": (story(), story(TEXT.replace("Palermo", "Messina"))),
    "a denial": (story(), story(TEXT.replace("were now", "were not"))),
    "two states that trade places": tuple(
        story(
            f"{TEXT} The north road is now {north} to all traffic. The south road is now {south} to all traffic."
        )
        for north, south in [("open", "shut"), ("shut", "open")]
    ),
    "the outcome": (story(), story(TEXT.replace("closed", "reopened"))),
    "a daily notice": (story(OTHER, date="2025-03-03"), story(OTHER, date="2025-03-04")),
    "another link": tuple(Document("Comments", "Alert", fields={"link": link}) for link in "ab"),
    "a month later": (story(date="2025-03-03"), story(date="2025-04-03")),
    "a reply": (story(), story(f"Thanks!\n\n{TEXT}", f"Re: {TITLE}")),
    "a second reply": (story(TEXT, "RE: Etna"), story(f"Wrong.\n\n{TEXT}", "RE: Etna")),
    "no words": (story("", ""), story("", "")),
    "Chinese": (
        story("火山今天在北部喷发" * 9, ""),
        story("火山今天在南部喷发" + "火山今天在北部喷发" * 8, ""),
    ),
}
EDITS = {
    "a day": story(TEXT.replace("Monday", "Tuesday")),
    "a figure": story(TEXT.replace("14", "16")),
    "a sentence more": story(f"{TEXT} The last eruption was a year ago."),
    "a sentence first": story(f"Updated at noon with new details. {TEXT}"),
    "a sentence less": story(TEXT.partition(". ")[2]),
    "another last sentence": story(
        TEXT.replace("Scientists expect more lava in the coming days", "All is calm now")
    ),
    "another headline": story(title="Sicily under ash"),
    "read with no title": story(f"{TITLE}\n\n{TEXT}", ""),
}
REWRITTEN = {
    "another story": (story(), story(OTHER)),
    "under one footer": (story(f"Lava flows west.{FOOTER}", ""), story(f"Leave the island.{FOOTER}", "")),
    "below a banner": tuple(
        story(f"{FOOTER} {message} Regards, the desk.", "Notice")
        for message in ("Lava flows west.", "Leave the island.")
    ),
    "over a placeholder": (story("Comments"), story("Comments", "Hekla is due to erupt")),
    "over a long placeholder": (story(FOOTER, "Rhine floods"), story(FOOTER, "Etna awakes")),
    "another company": (dividend(), dividend("Bolt", 17)),
    "all its figures": (dividend(), dividend("Acme", 17, "May 9")),
    "grown beyond what was seen": (story(OTHER), story(f"{OTHER} {TEXT}")),
}


@pytest.mark.parametrize("case", COPIES)
def test_copies(case):
    one, other = COPIES[case]
    assert is_copy(one, other) and is_copy(other, one)
    assert Sketches([(7, sketch(one.title, one.text))]).like(sketch(other.title, other.text)) == [7]


@pytest.mark.parametrize("case", DIFFERENT)
def test_different_stories(case):
    one, other = DIFFERENT[case]
    assert not is_copy(one, other) and not is_copy(other, one)


@pytest.mark.parametrize("case", EDITS)
def test_small_edits(case):
    assert is_edit(story(), EDITS[case], same_name=True)


@pytest.mark.parametrize("case", REWRITTEN)
def test_rewritten(case):
    assert not is_edit(*REWRITTEN[case], same_name=True)


def test_a_row_with_neither_id_nor_title_is_another_if_a_figure_differs():
    old, new = (story(f"The parcel of order {number} is late again.", "") for number in (123, 456))
    assert is_edit(old, new, same_name=True) and not is_edit(old, new, same_name=False)


@given(st.text(max_size=40), st.text(max_size=200), st.text(max_size=200))
def test_any_text_can_be_compared(title, text, other):
    one = story(f"{text} word", title)
    assert is_copy(one, one) and is_edit(one, one, same_name=False)
    assert is_copy(one, story(other, title)) <= bool(title or other)
    assert is_edit(one, story(other, title), same_name=True) in (True, False)
