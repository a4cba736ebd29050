"""How many relevant documents are left in a backlog that is read best first, and whether that is few enough to stop.

Signal detection theory gives a curve of documents left against documents read for any share of relevant ones and
any skill of the ranking. Each of a few thousand such curves is weighed by how well it explains the verdicts so far,
and says how many are left. With few verdicts many curves fit, so the range is wide.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from scipy.special import ndtr, pdtr

RECALL = 0.95  # that a reader who stops should have
_CONFIDENCE = 0.8  # in having reached it, at which stopping is suggested
_TOO_EARLY = 10  # verdicts

# What is assumed before any verdict. Set on seven systematic reviews, and on topics of Reuters-21578.
_SKILL = 3.0  # the usual distance between the relevant documents' scores and the others', in deviations
_SPREAD = 0.5  # of its logarithm
_ANY_SKILL = 0.05  # the weight of any other skill, so that a ranking which fails is noticed
_HALF_SKILL = 6  # the yeses that a ranking needs to reach half its skill
_FEW = 20  # a backlog is less and less likely to hold fewer relevant documents than this
_STRAYS = (0.002, 0.02, 0.08)  # shares of the relevant documents that look much like any other
_RECENCY = 0.5  # early verdicts count less, as the ranking had yet to learn

_READ = np.append(0, np.geomspace(1e-6, 1, 280))  # the shares of the backlog at which the curves are known
_STRETCHES = 12  # into which the verdicts are cut


@dataclass(frozen=True)
class Estimate:
    remaining: int
    low: int  # with `high`, the likely range
    high: int
    stop: bool
    advice: str


def estimate(verdicts: np.ndarray, found: int, unread: int) -> Estimate:
    """`verdicts` are of the documents that were read best first, in order. `found` counts any others too."""
    if not unread:
        return Estimate(0, 0, 0, True, "No document is left to judge.")
    chances, left = _posterior(verdicts, found, unread)
    order = np.argsort(left)
    # The median, since a few curves that expect very many would pull a mean up.
    quantiles = left[order][np.cumsum(chances[order]).searchsorted([0.05, 0.5, 0.95])]
    roots = np.sqrt(quantiles) + np.array([-0.5, 0, 0.5])  # chance moves the root of a count by about a half
    low, median, high = (min(unread, round(root**2)) for root in roots.clip(0))
    may_miss = int(found * (1 - RECALL) / RECALL + 1e-9)
    sure = chances @ pdtr(may_miss, left) >= _CONFIDENCE and len(verdicts) >= _TOO_EARLY
    stop = bool(unread <= may_miss or (found and sure))
    remaining = median if stop else max(median, 1)
    high = max(high, remaining)
    if stop:
        advice = f"You can stop: you have probably found {RECALL:.0%} of the relevant documents, or more."
    elif len(verdicts) < _TOO_EARLY or not found:
        advice = "It is too early to tell how many relevant documents are left."
    else:
        advice = f"Read on: from {low:,} to {high:,} more may be relevant. The estimate is {remaining:,}."
    return Estimate(remaining, low, high, stop, advice)


def _posterior(verdicts: np.ndarray, found: int, unread: int) -> tuple[np.ndarray, np.ndarray]:
    """By curve: its probability, and the number of relevant documents that it expects among the unread."""
    curves, skills = _curves()
    read, total = len(verdicts), len(verdicts) + unread
    edges = np.unique(np.rint(read * np.linspace(0, 1, _STRETCHES + 1) ** 1.5).astype(int))
    below, part = np.divmod(np.interp(edges / total, _READ, np.arange(len(_READ))), 1)
    below, part = below.astype(int), part[:, None].astype(np.float32)
    left = total * (curves[below] + part * (curves[below + 1] - curves[below]))
    sizes, hits = np.diff(edges), np.diff(np.append(0, np.cumsum(verdicts))[edges])
    rates = ((left[:-1] - left[1:]) / sizes[:, None].astype(np.float32)).clip(1e-9, 0.95)
    weights = (edges[1:] / max(read, 1)) ** _RECENCY
    fits = (weights * hits) @ np.log(rates) + (weights * (sizes - hits)) @ np.log1p(-rates)

    usual = _SKILL * (found + 1) / (found + 1 + _HALF_SKILL)
    skilled = np.exp(-0.5 * (np.log(skills / usual) / _SPREAD) ** 2) + _ANY_SKILL
    chances = np.exp(fits - fits.max()) * skilled * -np.expm1(-left[0] / _FEW)
    likely = chances > 1e-6 * chances.max()
    return chances[likely] / chances[likely].sum(), left[-1, likely]


@cache
def _curves() -> tuple[np.ndarray, np.ndarray]:
    """`_READ` by curves: the relevant documents that are left, as a share of the backlog. And each curve's skill."""
    thresholds = np.linspace(14, -6, 200)
    others, curves, skills = ndtr(-thresholds), [], []
    for skill, stray in product([0.01, *np.geomspace(0.3, 7, 14)], _STRAYS):
        recall = (1 - stray) * ndtr(skill - thresholds) + stray * ndtr(skill / 4 - thresholds)
        for share in np.geomspace(1e-5, 0.9, 70):
            curves.append(np.interp(_READ, share * recall + (1 - share) * others, share * (1 - recall)))
            skills.append(skill)
    return np.array(curves, np.float32).T.copy(), np.array(skills)
