import numpy as np
import spacy

from trecqa.models import tagger
from trecqa.models.names import PIPELINE

SENTENCES = [
    "Mara Voss left Graz on 3 May 1998 and joined the World Health Organization.",
    "",
    "The dam cost $4.5 million, or 12% more than the Bank of England had said.",
    "Paris",
    "?",
]


def test_the_tags_are_those_of_spacys_own_loop():
    nlp = spacy.load(tagger.fetch(PIPELINE), exclude=tagger._UNUSED)
    expected = [tagger._tags(sentence, nlp(sentence)) for sentence in SENTENCES]
    assert [entity.text for entity in expected[0].entities][:2] == ["Mara Voss", "Graz"]
    assert tagger.tag(PIPELINE, SENTENCES * 15) == expected * 15
    assert tagger.tag(PIPELINE, [""]) == [expected[1]]


def test_a_sentences_vectors_are_the_same_to_the_bit_in_any_batch():
    nlp = tagger._load(PIPELINE)
    *_, last = nlp.pipe(SENTENCES * 5 + SENTENCES[:1])
    assert np.array_equal(last.tensor, nlp(SENTENCES[0]).tensor)
