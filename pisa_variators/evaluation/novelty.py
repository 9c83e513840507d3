"""Keeping a run from paying twice for one point."""

import math

import numpy as np

from pisa_variators.evaluation.journal import point_keys
from pisa_variators.problems import Problem

_NUDGES = 24
_LISTABLE = 2_000_000  # a lattice up to this size can be searched point by point


class Novelty:
    """Remembers every evaluated point, and moves repeated proposals to new points nearby."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem = problem
        self.rng = rng
        self.seen: set[int] = set()
        span = problem.upper - problem.lower
        self.free = np.flatnonzero(span > 0)
        self.whole = np.isin(np.arange(len(span)), problem.integers)
        self.steps = np.where(self.whole, 1 / (span + 1), 0.01)
        self.shape = [int(size) + 1 for size in span[self.free]]
        self.size = math.prod(self.shape) if self.whole[self.free].all() else math.inf

    def remember(self, X: np.ndarray) -> None:
        self.seen.update(map(hash, point_keys(X)))

    def renew(self, unit: np.ndarray, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Change the repeats among `rows`, in place. Returns the rows that no new point fills."""
        taken: set[int] = set()
        for attempt in range(_NUDGES + 1):
            rows = rows[~self._claim(X[rows], taken)]
            if not len(rows) or len(self.seen) + len(taken) >= self.size or attempt == _NUDGES:
                break
            columns = self.rng.choice(self.free, len(rows))
            reach = np.ceil(np.abs(self.rng.normal(0, 1.3**attempt, len(rows))))
            reach *= np.where(self.whole[columns], 1.0, self.rng.random(len(rows)))
            moved = (
                unit[rows, columns]
                + self.rng.choice([-1, 1], len(rows)) * reach * self.steps[columns]
            )
            unit[rows, columns] = np.abs((moved + 1) % 2 - 1)
            X[rows] = self.problem.from_unit(unit[rows])
        if len(rows) and len(self.seen) + len(taken) < self.size <= _LISTABLE:
            order = self.rng.permutation(int(self.size))[: len(self.seen) + len(taken) + len(rows)]
            lattice = np.tile(self.problem.lower, (len(order), 1))
            lattice[:, self.free] += np.column_stack(np.unravel_index(order, self.shape))
            found = lattice[self._claim(lattice, taken)][: len(rows)]
            X[rows[: len(found)]], unit[rows[: len(found)]] = found, self.problem.to_unit(found)
            rows = rows[len(found) :]
        return rows

    def _claim(self, X: np.ndarray, taken: set[int]) -> np.ndarray:
        new = []
        for key in map(hash, point_keys(X)):
            new.append(key not in self.seen and key not in taken)
            if new[-1]:
                taken.add(key)
        return np.array(new, bool)
