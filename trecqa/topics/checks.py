"""What a topic's words must be."""

from collections.abc import Sequence

from trecqa.errors import InputError
from trecqa.store.topics import KeptText, StandingTopic
from trecqa.text.terms import STOP_WORDS, words

MAX_WORDS = 10_000  # characters


def check_words(topic: StandingTopic, examples: Sequence[KeptText] = ()) -> None:
    if len(topic.words) > MAX_WORDS:
        raise InputError(
            f"a topic's words are over the limit of {MAX_WORDS:,} characters; give them as an example"
        )
    texts = [
        topic.words,
        *(part for example in examples for part in (example.title, example.text[:MAX_WORDS])),
    ]
    if all(STOP_WORDS.issuperset(words(text)) for text in texts):
        raise InputError(
            f"topic {topic.name!r} has nothing to learn from; give it more than stop words, or an example"
        )
