"""Kruskal–Wallis and Conover–Inman. Conover, Practical Nonparametric Statistics, 1999, §5.2."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

LEVEL = 0.05


@dataclass(frozen=True)
class Comparison:
    kruskal: float  # the p-value; 1 if there is nothing to test
    p_values: np.ndarray | None  # [better, worse], one-tailed; None unless Kruskal–Wallis rejects


def compare(samples: Sequence[np.ndarray]) -> Comparison:
    """Whether some samples tend to be smaller than others."""
    sizes = np.array([len(sample) for sample in samples])
    values = np.round(np.concatenate(samples), 12)  # rounding errors are no difference
    _, groups, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - (ties - 1) / 2)[groups]
    means = np.add.reduceat(ranks, sizes.cumsum() - sizes) / sizes
    total, count = len(ranks), len(sizes)
    if count < 2 or total == count or len(ties) == 1:
        return Comparison(1.0, None)
    variance = ranks.var(ddof=1)
    statistic = sizes @ (means - ranks.mean()) ** 2 / variance
    kruskal = float(special.chdtrc(count - 1, statistic))
    if kruskal > LEVEL:
        return Comparison(kruskal, None)
    within = max(variance * (total - 1 - statistic) / (total - count), 1e-300)
    t = (means[:, None] - means) / np.sqrt(within * (1 / sizes[:, None] + 1 / sizes))
    return Comparison(kruskal, special.stdtr(total - count, t))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down correction of one family of p-values."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1.0)
