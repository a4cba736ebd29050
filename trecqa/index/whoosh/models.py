"""The Whoosh weighting models that have a name here."""

import re
from math import log2
from typing import Any

from whoosh import scoring

from trecqa.errors import InputError
from trecqa.index.weighting import BM25, bm25_idf


class OwnBM25(scoring.BM25F):
    """Whoosh's BM25F with our parameters and IDF, which is all that differs."""

    def __init__(self, own: BM25) -> None:
        super().__init__(B=own.b, K1=own.k1)

    def idf(self, searcher: Any, fieldname: str, text: bytes) -> float:
        return float(bm25_idf(searcher.doc_frequency(fieldname, text), searcher.doc_count()))


class DFRee(scoring.WeightingModel):
    """Amati's model. Whoosh's `DFree` calls a method that is gone, and has the wrong sign on the prior."""

    def scorer(self, searcher: Any, fieldname: str, text: bytes, qf: int = 1) -> scoring.BaseScorer:
        if not searcher.schema[fieldname].scorable:
            return scoring.WeightScorer.for_(searcher, fieldname, text)
        return _DFReeScorer(searcher, fieldname, text)


class _DFReeScorer(scoring.WeightLengthScorer):
    def __init__(self, searcher: Any, fieldname: str, text: bytes) -> None:
        self.rarity = max(searcher.field_length(fieldname), 1) / searcher.frequency(fieldname, text)
        self.setup(searcher, fieldname, text)

    def _score(self, tf: float, length: int) -> float:
        prior, posterior = tf / length, (tf + 1) / (length + 1)
        gain = log2(posterior / prior)
        return (
            tf * gain * ((tf + 1) * log2(posterior * self.rarity) - tf * log2(prior * self.rarity) + gain / 2)
        )


def named(name: str) -> Any:
    """`dfree`, `pl2` or `pl2:c=7`."""
    if found := re.fullmatch(r"pl2(?::c=(\d{1,6}(?:\.\d*)?|\.\d+))?", name):
        if c := float(found[1] or 1):
            return scoring.PL2(c)
    elif name == "dfree":
        return DFRee()
    raise InputError(f"unknown weighting {name!r}; write dfree, pl2, or pl2:c=7 with a number above 0")
