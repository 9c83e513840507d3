"""Learners: ways to turn a population into new points of the unit cube."""

import functools
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

import numpy as np

from protocol.parameters import parameter

_FEWEST = 5  # with fewer distinct parents, the archive is learned too


@dataclass(frozen=True)
class Population:
    """The archive, a row for each member."""

    ids: np.ndarray  # a member keeps its id for as long as it stays
    points: np.ndarray  # in the unit cube
    objectives: np.ndarray  # minimised; inf for a failed evaluation
    violation: np.ndarray  # 0 if feasible; inf for a failed evaluation
    parents: np.ndarray  # rows, perhaps with repeats
    offspring: np.ndarray  # the row of each point of the last batch, or -1 if it did not survive
    offspring_objectives: np.ndarray  # of the whole last batch
    offspring_violation: np.ndarray


@dataclass
class Learner:
    """One object serves one run. Fields made with `parameter` are its parameters."""

    scheme: ClassVar[str] = "eda"  # what it gets unless the user chooses
    offspring_share: ClassVar[float] = 1.0  # of the population, under `tournament`

    rng: np.random.Generator
    size: int = field(default=0, init=False)  # components of the last model
    operations: float = field(default=0.0, init=False)  # floating-point ones, estimated likewise

    @classmethod
    def check(cls, individuals: int, variables: int) -> None:
        """Raise InputError if a run of this size is too large for this learner."""

    def propose(self, population: Population, count: int) -> np.ndarray:
        """A new (count, n) array of points in the unit cube."""
        raise NotImplementedError


class Distribution(Protocol):
    def __len__(self) -> int:
        """The number of components."""

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Points, which may lie outside the unit cube."""


@dataclass
class Model(Learner):
    """A learner that fits a new distribution to the parents in each generation."""

    outside: str = parameter(
        "clip", "What happens to samples outside the bounds", choices=("clip", "reflect")
    )

    def fit(self, points: np.ndarray) -> Distribution:
        """Learn the points, and add the work done to `operations`."""
        raise NotImplementedError

    def propose(self, population: Population, count: int) -> np.ndarray:
        rows = np.flatnonzero(np.bincount(population.parents))
        self.operations = 0.0
        with one_thread():
            model = self.fit(population.points[rows if len(rows) >= _FEWEST else slice(None)])
            samples = model.sample(self.rng, count)
        self.size = len(model)
        return reflect(samples) if self.outside == "reflect" else samples.clip(0.0, 1.0)


def reflect(points: np.ndarray) -> np.ndarray:
    return np.abs(points - 2 * np.round(points / 2))


@functools.cache
def _thread_pools(_loaded: str) -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def one_thread(loaded: str = "numpy") -> AbstractContextManager[Any]:
    """Keep libraries, up to the one just `loaded`, from making sums depend on the cores."""
    return _thread_pools(loaded).limit(limits=1)
