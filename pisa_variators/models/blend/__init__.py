"""The default learner: a blend of samplers, weighted by their success, and a scout.

It follows the three directions of the report's section V. Every member, however isolated, is
the centre of its own samples. Neighbours are found in objective space. The weights, and the
scout's model, carry over from one generation to the next.
"""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from pisa_variators.models import Learner, Population, one_thread, reflect
from pisa_variators.models.blend.samplers import SAMPLERS, Neighbourhood, step
from pisa_variators.models.blend.scout import SEARCHES, Scout
from protocol.errors import InputError, suggest
from protocol.parameters import parameter

_LARGE_MOVE = 0.1  # of an objective's range; a longer move earns no more


@dataclass
class Blend(Learner):
    scheme: ClassVar[str] = "tournament"
    offspring_share: ClassVar[float] = 1 / 3

    neighbours: int = parameter(20, "Members that count as neighbours in objective space", 2, 200)
    memory: float = parameter(0.9, "Share of the samplers' record that outlasts a generation", 0, 1)
    scout_share: float = parameter(0.25, "Share of the offspring that the scout may use", 0, 0.4)
    without: str | None = parameter(
        None, f"Parts to switch off, with commas between: {', '.join([*SAMPLERS, *SEARCHES])}"
    )
    start: float = parameter(3.0, "")
    gap: float = parameter(0.6, "")
    tiny: float = parameter(1e-3, "")
    lift: float = parameter(1.0, "")

    origins: np.ndarray = field(init=False)  # the objectives of the last samples' parents
    kinds: np.ndarray | None = field(default=None, init=False)  # and their samplers

    def __post_init__(self) -> None:
        off = set(self.without.split(",")) if self.without else set()
        for name in off - {*SAMPLERS, *SEARCHES}:
            raise InputError(f"blend has no part {name!r}. {suggest(name, [*SAMPLERS, *SEARCHES])}")
        self.samplers = [each for name, each in SAMPLERS.items() if name not in off]
        if not self.samplers:
            raise InputError("blend needs at least one sampler. Switch fewer off.")
        self.size = len(self.samplers)
        self.earned, self.tried = np.zeros((2, self.size))
        self.floors = np.array([floor * (self.lift if floor > .05 else 1) for _, floor in self.samplers])
        self.scout = Scout(self.rng, [each for name, each in SEARCHES.items() if name not in off])
        self.scout.start = self.start
        self.phases: np.ndarray | None = None

    def propose(self, population: Population, count: int) -> np.ndarray:
        X = population.points
        known = population.objectives.compress(np.isfinite(population.violation), axis=0).T.copy()
        low, high = known.min(axis=1), known.max(axis=1)
        span = np.where(high > low, high - low, 1.0)
        objectives = np.minimum(population.objectives, high)
        if self.kinds is not None:
            self._reward(self.kinds, population, span)
        if self.phases is None:
            self.phases = self.rng.random(X.shape[1])
        with one_thread():
            settled = _settled(X, self.gap)
            scouted = self.scout.propose(population, span, settled, count, self.scout_share)
            count -= len(scouted)
            rows = population.parents[self.rng.integers(len(population.parents), size=count)]
            view = Neighbourhood(
                self.rng, X, (objectives - low) / span, self.neighbours, settled, self.phases
            )
            view.champion, view.shape, view.tiny = self.scout.champion, self.scout.shape, self.tiny
            points = self._sample(view, rows)
        self.origins = objectives[rows]
        self.operations = count * (2.0 * min(len(X), 256) * len(span) + 8.0 * X.shape[1])
        self.operations += 3.0 * X.size + self.scout.operations
        return np.concatenate((points, scouted))

    def _reward(self, kinds: np.ndarray, population: Population, span: np.ndarray) -> None:
        """Credit survivors by how far they moved, since tiny changes survive too easily."""
        moved = np.abs(population.offspring_objectives[: len(kinds)] - self.origins) / span
        rewards = np.minimum(moved.max(axis=1), _LARGE_MOVE) * (population.offspring[: len(kinds)] >= 0)
        self.earned = self.memory * self.earned + np.bincount(kinds, rewards, self.size)
        self.tried = self.memory * self.tried + np.bincount(kinds, minlength=self.size)

    def _sample(self, view: Neighbourhood, rows: np.ndarray) -> np.ndarray:
        rates = (self.earned + 1e-12) / (self.tried + 1)
        weights = rates / rates.sum() + self.floors
        sizes = self.rng.multinomial(len(rows), weights / weights.sum())
        self.kinds = np.repeat(np.arange(self.size), sizes)
        parents = view.points[rows]
        points = parents.copy()
        for (sampler, _), size, end in zip(self.samplers, sizes.tolist(), sizes.cumsum().tolist()):
            if size:
                sampler(view, rows[end - size : end], points[end - size : end])
        points.clip(0.0, 1.0, out=points)
        clones = (points == parents).all(axis=1)
        if clones.any():
            changed = points[clones]
            step(view, rows[clones], changed)
            points[clones] = reflect(changed)
        return points


def _settled(points: np.ndarray, gap) -> np.ndarray:
    """A mask of the variables on which the members nearly agree, or of all if few do.

    Such variables tend to decide the distance from the front, and the others the place on it.
    """
    spread = points.std(axis=0)
    narrow = spread < spread.max() / 2
    return narrow if 3 * narrow.sum() >= len(narrow) and spread[narrow].max() < gap * spread[~narrow].min() else np.ones_like(narrow)
