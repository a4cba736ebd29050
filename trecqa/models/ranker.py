"""A cross-encoder: how well a passage answers a query."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from trecqa.models.encoder import RANKING, Encoder

MAX_TOKENS = 256


class Ranker:
    def __init__(self, name: str, device: str) -> None:
        self._encoder = Encoder(name, device, MAX_TOKENS, RANKING)

    def scores(self, query: str, passages: Sequence[str]) -> np.ndarray:
        """By passage: the log-odds that it is relevant."""
        if not passages:
            return np.empty(0)
        encoder = self._encoder
        first = np.stack([states[0] for states in encoder.states(encoder.encode_pairs(query, passages))])
        if "classifier.dense.weight" in encoder.head:  # RoBERTa's and ELECTRA's layout
            activate = _gelu if encoder.head["family"] == "electra" else np.tanh
            logits = encoder.linear(
                "classifier.out_proj", activate(encoder.linear("classifier.dense", first))
            )
        else:
            logits = encoder.linear("classifier", np.tanh(encoder.linear("pooler.dense", first)))
        return (logits[:, -1] - logits[:, 0] if logits.shape[1] > 1 else logits[:, 0]).astype(float)

    def knows(self, word: str) -> bool:
        """Whether a word is common enough in English to be a token of its own."""
        return len(self._encoder.tokenizer.encode(f" {word}", add_special_tokens=False)) == 1


def _gelu(inputs: np.ndarray) -> np.ndarray:
    from scipy.special import ndtr

    return inputs * ndtr(inputs)


load = cache(Ranker)
