"""What a selector is told about true values."""

import numpy as np

_FLOOR = 8.0  # the initial population's best value; each unit is its spread
_KNEE = 16.0  # where the straight part ends
_INFEASIBLE = 20.0
_FAILED = 24.0


class Image:
    """A non-negative, order-preserving image, for selectors that know no constraints.

    It is fixed by the initial population, since a selector remembers values. It is linear near
    that population and compressed beyond, and keeps its resolution in seven digits. Infeasible
    points come after all feasible ones, in order of violation, and failed points come last.
    """

    def __init__(self, objectives: np.ndarray) -> None:
        known = objectives[np.isfinite(objectives[:, 0])]
        self.best = known.min(axis=0)
        choices = np.median(known, axis=0) - self.best, np.ptp(known, axis=0), np.abs(self.best)
        self.spread = np.select([choice > 0 for choice in choices], choices, 1.0)

    def __call__(self, objectives: np.ndarray, violation: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            y = np.clip(_FLOOR + (objectives - self.best) / self.spread, -1e300, 1e300)
            excess = np.log1p(y - _KNEE)
            image = np.where(y > _KNEE, _KNEE + 3 * excess / (3 + excess), y)
            image = np.where(y < 1, 1 / (2 - y), image)
            size = np.log(violation)
            behind = _INFEASIBLE + 1.5 * (1 + size / (10 + np.abs(size)))
        behind[np.isinf(violation)] = _FAILED
        return np.where(violation[:, None] > 0, behind[:, None], image)
