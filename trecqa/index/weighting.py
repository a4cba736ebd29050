"""Term weights: BM25, and SMART's `ddd.qqq` triples. A score is the sum of unit weight times query weight."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Protocol

import numpy as np

from trecqa.errors import InputError
from trecqa.index.levels import Level
from trecqa.index.units import TermPostings, Units

FLOOR = 1e-9  # the least weight of a term, so that a match whose IDF is zero still counts as a match
PIVOT_SLOPE = 0.2  # Singhal, Buckley and Mitra's value for pivoted unique normalisation


class Weighting(Protocol):
    positive: ClassVar[bool]  # whether every weight is above zero

    def unit_weights(self, level: Level, postings: TermPostings) -> np.ndarray:
        """Each term's weight in each of the units that hold it."""

    def query_weights(self, level: Level, tf: np.ndarray, df: np.ndarray) -> np.ndarray:
        """The weight of each term of a query."""


@dataclass(frozen=True)
class BM25:
    k1: float = 1.2
    b: float = 0.6  # a little better than the usual 0.75 on each of CACM, Vaswani and SciFact
    positive: ClassVar[bool] = True

    def unit_weights(self, level: Units, postings: TermPostings) -> np.ndarray:
        def saturation() -> np.ndarray:
            return self.k1 * (1 - self.b + self.b / (level.mean(level.lengths) or 1) * level.lengths)

        weights = level.derived(self, saturation).take(postings.units)
        weights += postings.tf
        return np.divide(postings.tf, weights, out=weights)

    def query_weights(self, level: Level, tf: np.ndarray, df: np.ndarray) -> np.ndarray:
        return tf * (self.k1 + 1) * bm25_idf(df, level.count)


def bm25_idf(df: np.ndarray, total: int) -> np.ndarray:
    """ln(1 + (N - df + 0.5) / (df + 0.5)), which is never negative."""
    return np.log((total + 1) / (df + 0.5))


@dataclass(frozen=True)
class Texts:
    """What the letters ask about the text that each term stands in. Each is worked out only if asked."""

    max_tf: Callable[[], np.ndarray]
    mean_tf: Callable[[], np.ndarray]
    unique: Callable[[], np.ndarray]
    mean_unique: Callable[[], float]
    sum_of_squares: Callable[[], np.ndarray]


def natural(tf: np.ndarray, texts: Texts) -> np.ndarray:
    return tf


def logarithmic(tf: np.ndarray, texts: Texts) -> np.ndarray:
    return 1 + np.log(tf)


def augmented(tf: np.ndarray, texts: Texts) -> np.ndarray:
    return 0.5 + 0.5 * tf / texts.max_tf()


def binary(tf: np.ndarray, texts: Texts) -> np.ndarray:
    return np.ones_like(tf)


def log_average(tf: np.ndarray, texts: Texts) -> np.ndarray:
    return (1 + np.log(tf)) / (1 + np.log(texts.mean_tf()))


def no_idf(df: np.ndarray, total: int) -> np.ndarray:
    return np.ones(np.shape(df))


def idf(df: np.ndarray, total: int) -> np.ndarray:
    return np.log(np.maximum(total / df, 1))


def probabilistic_idf(df: np.ndarray, total: int) -> np.ndarray:
    return np.log(np.maximum((total - df) / df, 1))


def no_norm(texts: Texts) -> np.ndarray | float:
    return 1.0


def cosine(texts: Texts) -> np.ndarray | float:
    return np.sqrt(texts.sum_of_squares())


def pivoted_unique(texts: Texts) -> np.ndarray | float:
    return (1 - PIVOT_SLOPE) * texts.mean_unique() + PIVOT_SLOPE * texts.unique()


TF = {"n": natural, "l": logarithmic, "a": augmented, "b": binary, "L": log_average}
DF = {"n": no_idf, "t": idf, "p": probabilistic_idf}
NORM = {"n": no_norm, "c": cosine, "u": pivoted_unique}


@dataclass(frozen=True)
class Triple:
    tf: Callable[[np.ndarray, Texts], np.ndarray]
    df: Callable[[np.ndarray, int], np.ndarray]
    norm: Callable[[Texts], np.ndarray | float]

    def unnormalised(self, tf: np.ndarray, df: np.ndarray, total: int, texts: Texts) -> np.ndarray:
        return self.tf(tf.astype(float), texts) * np.maximum(self.df(np.maximum(df, 1), total), FLOOR)


@dataclass(frozen=True)
class Smart:
    unit: Triple
    query: Triple
    positive: ClassVar[bool] = True

    def unit_weights(self, level: Level, postings: TermPostings) -> np.ndarray:
        texts, df = self._texts(level, postings.units), np.repeat(postings.df, postings.df)
        return self.unit.unnormalised(postings.tf, df, level.count, texts) / self.unit.norm(texts)

    def query_weights(self, level: Level, tf: np.ndarray, df: np.ndarray) -> np.ndarray:
        if not len(tf):
            return tf
        texts = Texts(
            max_tf=tf.max,
            mean_tf=tf.mean,
            unique=lambda: np.array(len(tf)),
            mean_unique=lambda: _mean_unique(level),
            sum_of_squares=lambda: (weights * weights).sum(),
        )
        weights: np.ndarray = self.query.unnormalised(tf, df, level.count, texts)
        return weights / self.query.norm(texts)

    def _texts(self, level: Level, units: np.ndarray) -> Texts:
        def squares() -> np.ndarray:
            total = np.zeros(level.size)
            for units, tf, df in level.all_postings(with_df=self.unit.df is not no_idf):
                weights = self.unit.unnormalised(tf, df, level.count, self._texts(level, units))
                np.add.at(total, units, weights * weights)
            return np.where(total, total, 1)

        # A document with no text, which its metadata may still find, counts as one word.
        return Texts(
            max_tf=lambda: _by_unit(level, "max_tf", np.maximum, lambda tf: tf)[units].clip(1),
            mean_tf=lambda: level.lengths[units].clip(1) / _unique(level)[units].clip(1),
            unique=lambda: _unique(level)[units].clip(1),
            mean_unique=lambda: _mean_unique(level),
            sum_of_squares=lambda: level.derived((self.unit.tf, self.unit.df), squares)[units],
        )


def _mean_unique(level: Level) -> float:
    return level.derived("mean_unique", lambda: level.mean(_unique(level)))


def _unique(level: Level) -> np.ndarray:
    return _by_unit(level, "unique", np.add, np.ones_like)


def _by_unit(
    level: Level, name: str, combine: np.ufunc, value: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    def make() -> np.ndarray:
        result = np.zeros(level.size)
        for units, tf, _ in level.all_postings():
            combine.at(result, units, value(tf).astype(float))
        return result

    return level.derived(name, make)


_TRIPLE = f"[{''.join(TF)}][{''.join(DF)}][{''.join(NORM)}]"


@cache
def weighting(name: str) -> Weighting:
    """`bm25`, `bm25:k1=0.9,b=0.4`, or a SMART scheme such as `lnc.ltc`."""
    if re.fullmatch(rf"{_TRIPLE}\.{_TRIPLE}", name):
        return Smart(*(Triple(TF[part[0]], DF[part[1]], NORM[part[2]]) for part in name.split(".")))
    if bm25 := re.fullmatch(r"(?i)bm25(?:[:(,](.*?)\)?)?", name):
        from trecqa.settings import override

        pairs = (pair.partition("=") for pair in (bm25[1] or "").replace(" ", "").split(",") if pair)
        chosen = override(BM25(), {key: value for key, _, value in pairs})
        if chosen.b <= 1 and chosen.k1 <= 1000:
            return chosen
        raise InputError(f"in {name!r}, b must lie from 0 to 1 and k1 from 0 to 1000")
    raise InputError(
        f"unknown weighting {name!r}; use bm25, bm25:k1=1.2,b=0.75, pl2, dfree, or a SMART scheme such as "
        f"lnc.ltc, whose letters are term frequency ({' '.join(TF)}), document frequency ({' '.join(DF)}) "
        f"and norm ({' '.join(NORM)})"
    )
