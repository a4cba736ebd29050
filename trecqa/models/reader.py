"""An extractive reader: which words of a passage answer a question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from tokenizers import Encoding

from trecqa.models.encoder import READING, Encoder

MAX_TOKENS = 384
_MAX_ANSWER = 24  # tokens
_GUESSES = 2  # a passage
_NAME_RATIO = 3  # between the ids of its two spellings, as for China and china


@dataclass(frozen=True)
class Guess:
    start: int  # offsets in the passage
    end: int
    margin: float  # the log-odds of this answer against there being none
    share: float  # its probability, given that there is one


class Reader:
    def __init__(self, name: str, device: str) -> None:
        self._encoder = Encoder(name, device, MAX_TOKENS, READING)

    def read(self, question: str, passages: Sequence[tuple[str, int]]) -> list[list[Guess]]:
        """Each passage's best answers that do not overlap. The number with it counts the characters of its context."""
        texts, skip = [text for text, _ in passages], [context for _, context in passages]
        encodings = self._encoder.encode_pairs(question, texts, offsets=True)
        logits = (self._encoder.linear("qa_outputs", states) for states in self._encoder.states(encodings))
        return list(map(_guesses, encodings, logits, skip))

    def is_everyday(self, word: str) -> bool:
        """Whether a word is a number, or common in English and not mostly as a name.

        A common word is one token, and the commoner, the lower its id.
        """
        word = re.split("['’]", word)[0]
        small, capital = (
            self._encoder.tokenizer.encode(f" {form}", add_special_tokens=False).ids
            for form in (word.lower(), word.capitalize())
        )
        is_name = len(capital) == 1 and _NAME_RATIO * capital[0] < small[0]
        return not any(map(str.isalpha, word)) or (len(small) == 1 and not is_name)


def _guesses(encoding: Encoding, logits: np.ndarray, skip: int) -> list[Guess]:
    offsets = encoding.offsets
    usable = [
        i
        for i, part in enumerate(encoding.sequence_ids)
        if part == 1 and skip <= offsets[i][0] < offsets[i][1]
    ]
    if not usable:
        return []
    # Starts by ends. An answer is whole words.
    word = np.array(encoding.word_ids, float)[usable]
    begins, ends = np.diff(word, prepend=-1) != 0, np.diff(word, append=-1) != 0
    scores = logits[usable, 0][:, None].astype(float) + logits[usable, 1]
    lengths = np.arange(len(usable)) - np.arange(len(usable))[:, None]
    odds = np.exp(scores - scores.max()) * ((lengths >= 0) & (lengths < _MAX_ANSWER))
    total = odds.sum()
    guesses: list[Guess] = []
    while len(guesses) < _GUESSES and odds.any():
        first, last = map(int, np.unravel_index(odds.argmax(), odds.shape))
        margin = scores[first, last] - logits[0].sum()
        while not begins[first]:
            first -= 1
        while not ends[last]:
            last += 1
        overlapping = odds[: last + 1, first:]
        guesses.append(
            Guess(
                offsets[usable[first]][0],
                offsets[usable[last]][1],
                float(margin),
                float(overlapping.sum() / total),
            )
        )
        overlapping[:] = 0
    return guesses


load = cache(Reader)
