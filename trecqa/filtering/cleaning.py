"""What is wrong with a training set: near duplicates with different labels, and labels that are probably wrong.

`vectors` are documents by terms, of unit length. `labels` are documents by classes, with at least one true in each row.
Near duplicates here are Ruján's, by the cosine of their vectors. They need not be one text, as in `text/duplicates.py`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from trecqa import progress
from trecqa.filtering.svm import fit_svm
from trecqa.filtering.vectors import rows_of

FOLDS = 3
LEAST_EXAMPLES = 5  # a class with fewer cannot be learned from the rest of them
# The next three were set by planting wrong labels in Reuters-21578, OHSUMED and the example articles.
LEAST_GAP = 1.5  # between a learnable class and its outsiders, in interquartile ranges of the outsiders
POOR_FIT = 0.15  # a label is probably wrong when its fit is under this
GOOD_FIT = 0.7  # and that of a class which the document lacks is over this
_BLOCK = 256


@dataclass(frozen=True)
class NearDuplicates:
    first: int
    second: int
    cosine: float


@dataclass(frozen=True)
class SuspectLabel:
    document: int
    label: int
    fit: float
    rival: int
    rival_fit: float


def near_duplicates(vectors: csr_array, labels: np.ndarray, overlap: float) -> list[NearDuplicates]:
    """Each document with the nearest of those that pass `overlap` and have other labels. Nearest first."""
    kinds = np.unique(np.packbits(labels, axis=1), axis=0, return_inverse=True)[1].ravel()
    # A document's commonest terms cost the most to look up. Those left out can add at most `slack` to a cosine.
    slack = overlap * 0.6
    rare, by_term, pairs = _without_commonest(vectors, slack), vectors.T.tocsr(), {}
    for start in range(0, len(kinds), _BLOCK):
        rows = slice(start, start + _BLOCK)
        partial = rare[rows] @ by_term
        near = np.unique(partial.indices[partial.data > overlap - slack - 1e-4])
        if not len(near):
            continue
        cosines = (vectors[rows] @ vectors[near].T).toarray() * (kinds[rows, None] != kinds[near])
        for row in np.flatnonzero(cosines.max(axis=1) > overlap).tolist():
            first, second = sorted([start + row, int(near[cosines[row].argmax()])])
            pairs[first, second] = NearDuplicates(first, second, min(float(cosines[row].max()), 1.0))
    return sorted(pairs.values(), key=lambda pair: -round(pair.cosine, 5))


def _without_commonest(vectors: csr_array, length: float) -> csr_array:
    """Each row less as many of its commonest terms as make a vector of at most this length."""
    rows = rows_of(vectors)
    order = np.lexsort((-np.bincount(vectors.indices)[vectors.indices], rows))
    sums = np.concatenate([[0], np.cumsum(vectors.data[order].astype(float) ** 2)])
    rare = vectors.copy()
    rare.data[order[sums[1:] - sums[vectors.indptr[rows]] <= length**2]] = 0
    rare.eliminate_zeros()
    return rare


def duplicate_groups(pairs: list[NearDuplicates], documents: int) -> np.ndarray:
    """By document: a number that it shares with its near duplicates, and with theirs."""
    ends = np.array([[pair.first, pair.second] for pair in pairs], dtype=int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(pairs)), tuple(ends)), (documents, documents))
    return connected_components(graph, directed=False)[1]


def held_out_fits(vectors: csr_array, labels: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Documents by classes: the fit, by a model that saw neither the document nor its near duplicates.

    The median member of a class has a fit of 1 and the median outsider 0, whereas margins shrink with the
    training set. A class that cannot be learned has fits of NaN.
    """
    # Groups are dealt out in the order of their rarest classes, so that each fold has its share of each.
    firsts = np.unique(group, return_index=True)[1]
    folds = rarest(labels)[firsts].argsort(kind="stable").argsort()[group] % FOLDS
    fits, has_words = np.full(labels.shape, np.nan, dtype=np.float32), np.diff(vectors.indptr) > 0
    learnable = np.flatnonzero(labels.sum(axis=0) >= LEAST_EXAMPLES)
    with progress.task("Checking the labels", FOLDS * len(learnable), "models") as advance:
        for fold in range(FOLDS):
            held, known = (folds == fold) & has_words, (folds != fold) & has_words
            training, tested = vectors[known].astype(float), vectors[held]
            for label in learnable:
                if 0 < (truth := labels[known, label]).sum() < len(truth):
                    weights, bias = fit_svm(training, truth, class_weight="balanced", tol=0.5)
                    fits[held, label] = tested @ weights[:, 0] + bias[0]
                advance(1)
    for label in learnable:
        fits[:, label] = _scaled(fits[:, label], labels[:, label])
    return fits


def _scaled(margins: np.ndarray, is_member: np.ndarray) -> np.ndarray | float:
    members, outsiders = (margins[chosen & ~np.isnan(margins)] for chosen in (is_member, ~is_member))
    if not len(members) or not len(outsiders):
        return np.nan
    low, middle, high = np.percentile(outsiders, [25, 50, 75])
    gap = np.median(members) - middle
    return (margins - middle) / gap if gap > LEAST_GAP * (high - low) else np.nan


def rarest(labels: np.ndarray) -> np.ndarray:
    """By document: the smallest of its classes."""
    order = labels.sum(axis=0).argsort(kind="stable")
    return order[labels[:, order].argmax(axis=1)]


def suspect_labels(labels: np.ndarray, fits: np.ndarray) -> list[SuspectLabel]:
    """The most doubtful first. A document with any label that fits, or cannot be checked, is left alone."""
    own, others = np.where(labels, fits, -np.inf), np.where(labels | np.isnan(fits), -np.inf, fits)
    suspected = (own.max(axis=1) < POOR_FIT) & (others.max(axis=1) > GOOD_FIT)
    found = [
        SuspectLabel(row, label, float(own[row, label]), int(others[row].argmax()), float(others[row].max()))
        for row, label in np.argwhere(labels & suspected[:, None]).tolist()
    ]
    return sorted(found, key=lambda suspect: suspect.fit - suspect.rival_fit)


def cleaned(labels: np.ndarray, fits: np.ndarray, group: np.ndarray, wordless: np.ndarray) -> np.ndarray:
    """The labels with each fault corrected. A class that would be left with no example keeps those that it had."""
    corrected = labels.copy()
    for suspect in suspect_labels(labels, fits):
        corrected[suspect.document, [suspect.label, suspect.rival]] = False, True
    # A label counts for its document when it fits more than halfway, and slightly when it cannot be checked.
    support = (np.nan_to_num(fits - 0.5, nan=0.01) * corrected).sum(axis=1)
    best_first = np.argsort(-support, kind="stable")
    corrected = corrected[best_first[np.unique(group[best_first], return_index=True)[1]][group]]
    corrected[wordless] = False
    return corrected | (labels & ~corrected.any(axis=0))
