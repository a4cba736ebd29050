from hypothesis import given
from hypothesis import strategies as st

from trecqa.text.blocks import Block
from trecqa.text.sentences import MAX_SENTENCE, sentence_bounds


def split(text, blocks=()):
    return [text[start:end] for start, end in sentence_bounds(text, blocks)]


def test_bullets_stand_alone_and_wrapped_lines_stay_whole():
    text = (
        "Staff\n\n- Chair: Ana Ruiz\n- Treasurer: Tom Hale\n\nThe dam was built by Dr. Mara\nVoss. It held."
    )
    assert split(text) == [
        "Staff",
        "- Chair: Ana Ruiz",
        "- Treasurer: Tom Hale",
        "The dam was built by Dr. Mara\nVoss.",
        "It held.",
    ]


def test_a_heading_stands_alone():
    blocks = [Block("heading", 0, 4), Block("paragraph", 5, 21)]
    assert split("Dams\nThey hold water.", blocks) == ["Dams", "They hold water."]


def test_a_step_keeps_its_number_and_a_row_or_code_stays_whole():
    text = "12. Stop it. Wait."
    assert split(text, [Block("item", 0, len(text))]) == ["12. Stop it.", "Wait."]
    assert split(text, [Block("row", 0, len(text))]) == split(text, [Block("code", 0, len(text))]) == [text]


def test_a_line_with_no_full_stop_is_cut_between_words():
    sentences = split("otter heron " * 20_000)
    assert max(map(len, sentences)) <= MAX_SENTENCE
    assert set(" ".join(sentences).split()) == {"otter", "heron"}


@given(st.text(st.sampled_from("Ab .!?\n\"'(-1é東。\u2029\x1c")))
def test_sentences_are_trimmed_ordered_slices_that_miss_nothing(text):
    sentences = split(text)
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())
