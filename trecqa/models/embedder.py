"""A text as one vector of unit length, such that texts of like meaning lie close together."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from trecqa.models.names import EMBEDDER
from trecqa.parallel import cores
from trecqa.text.spacing import squeeze

DIMENSIONS = 384
SCALE = 400  # a vector's bytes are its components times this; those beyond 127 / 400 are very rare
MAX_TOKENS = 256  # as the model's makers set it; enough for nearly every passage
_OPENING_TOKENS = 128  # the length that the model was trained on
_MAX_CHARACTERS = 20 * MAX_TOKENS  # spares the tokenizer the part of a long text that would be cut anyway


class Embedder:
    def __init__(self, device: str = "cpu") -> None:
        from trecqa.models.encoder import Encoder

        self._encoder = Encoder(EMBEDDER, device, MAX_TOKENS)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Texts by dimensions."""
        encodings = self._encoder.tokenizer.encode_batch_fast([text[:_MAX_CHARACTERS] for text in texts])
        # Padding shifts the int8 rounding. Without it, a vector does not depend on the texts around it.
        groups: dict[int, list[int]] = defaultdict(list)
        for place, encoding in enumerate(encodings):
            groups[len(encoding)].append(place)
        with ThreadPoolExecutor(cores()) as threads:
            outputs = threads.map(self._encoder.states, ([encodings[i] for i in g] for g in groups.values()))
            means = np.empty((len(texts), DIMENSIONS), dtype=np.float32)
            for group, states in zip(groups.values(), outputs, strict=True):
                means[group] = np.mean(states, axis=1)
        return means / np.linalg.norm(means, axis=1, keepdims=True)

    def openings(self, texts: Sequence[str]) -> list[str]:
        """As much of the start of each text as stands for the whole."""
        texts = [squeeze(text[:_MAX_CHARACTERS]) for text in texts]
        encodings = self._encoder.tokenizer.encode_batch(texts)
        return [
            text[: encoding.offsets[_OPENING_TOKENS - 2][1]] if len(encoding) > _OPENING_TOKENS else text
            for text, encoding in zip(texts, encodings, strict=True)
        ]

    def strangeness(self, words: str) -> float:
        """The share of these words' tokens that are no words to the model: later pieces, numbers and letters."""
        tokens = self._encoder.tokenizer.encode(words[:_MAX_CHARACTERS], add_special_tokens=False).tokens
        return 1 - sum(token.isalpha() and len(token) > 1 for token in tokens) / max(len(tokens), 1)


load = cache(Embedder)


def vectors(texts: Sequence[str], device: str) -> np.ndarray:
    """Texts by dimensions, a byte each. This is all that a cluster's worker does."""
    return np.rint(load(device).embed(texts) * SCALE).clip(-127, 127).astype(np.int8)
