"""The blend's samplers. Each changes, in place, copies of the members in `rows`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

CANDIDATES = 256  # in a larger archive, neighbours come from a sample of this size
_GOLDEN = 0.6180339887498949


@dataclass
class Neighbourhood:
    """What the samplers know about one generation."""

    rng: np.random.Generator
    points: np.ndarray
    places: np.ndarray  # the objectives, scaled to [0, 1]
    neighbours: int
    settled: np.ndarray
    phases: np.ndarray  # where each variable is in its sequence of fresh values
    champion: tuple[np.ndarray, np.ndarray] | None  # the scout's point and its variables
    shape: tuple[np.ndarray, np.ndarray] | None  # variables, and their covariance factor

    def anyone(self, count: int) -> np.ndarray:
        return self.points[self.rng.integers(len(self.points), size=count)]

    def scales(self, count: int, least: float, most: float) -> np.ndarray:
        return least * (most / least) ** self.rng.random((count, 1))


def cross(view: Neighbourhood, rows: np.ndarray, x: np.ndarray) -> None:
    """One variable or more, and up to about 60% of them, from any member."""
    lots = view.rng.random(x.shape)
    limits = np.maximum(0.6 * view.rng.random(len(x)), lots.min(axis=1))
    np.copyto(x, view.anyone(len(x)), where=lots <= limits[:, None])


def graft(view: Neighbourhood, rows: np.ndarray, x: np.ndarray) -> None:
    """The settled variables from the scout's best point, or from any member."""
    donors, mask = view.anyone(len(x)), np.tile(view.settled, (len(x), 1))
    if view.champion:
        use = view.rng.random(len(x)) < 0.5
        donors[use] = view.champion[0]
        mask[use] = view.settled if view.champion[1].all() else view.champion[1]
    if view.settled.all():  # they have not parted yet, so take any number of the narrowest
        order = view.points.std(axis=0).argsort().argsort()
        mask = order <= view.rng.integers(len(order), size=(len(x), 1))
    np.copyto(x, donors, where=mask)


def shift(view: Neighbourhood, rows: np.ndarray, x: np.ndarray) -> None:
    """A scaled difference between two members, mostly neighbours. Rotation does not hinder it."""
    size, rng = len(view.places), view.rng
    chosen = rng.integers(size, size=CANDIDATES) if size > CANDIDATES else np.arange(size)
    others = view.places[chosen]
    order = ((others * others).sum(axis=1) - 2 * view.places[rows] @ others.T).argsort(axis=1)
    reach = np.where(rng.random(len(x)) < 0.25, len(chosen), min(view.neighbours + 1, len(chosen)))
    pair = view.points[chosen[order[np.arange(len(x)), rng.integers(reach, size=(2, len(x)))]]]
    x += view.scales(len(x), 0.1, 1.0) * (pair[0] - pair[1])


def edge(view: Neighbourhood, rows: np.ndarray, x: np.ndarray) -> None:
    """One variable's distance from its nearer bound, raised to a random power."""
    cells = np.arange(len(x)), view.rng.integers(x.shape[1], size=len(x))
    gaps = np.maximum(np.minimum(x[cells], 1 - x[cells]), 1e-30) ** view.rng.lognormal(
        0, 0.7, len(x)
    )
    x[cells] = np.where(x[cells] < 0.5, gaps, 1 - gaps)


def stride(view: Neighbourhood, rows: np.ndarray, x: np.ndarray) -> None:
    """A Gaussian step in the shape that the scout has learned, whose long axes follow the front."""
    if view.shape is None:
        return
    columns, factor = view.shape
    noise = view.rng.standard_normal((len(x), len(columns)))
    x[:, columns] += view.scales(len(x), 0.01, 1.0) * noise @ factor.T


def step(view: Neighbourhood, rows: np.ndarray, x: np.ndarray) -> None:
    """One variable moved, at a log-uniform scale."""
    columns = view.rng.integers(x.shape[1], size=len(x))
    moves = view.scales(len(x), 0.001, 0.3)[:, 0] * view.rng.standard_normal(len(x))
    x[np.arange(len(x)), columns] += moves


def fresh(view: Neighbourhood, rows: np.ndarray, x: np.ndarray) -> None:
    """One variable drawn afresh. Its golden-ratio sequence leaves no gap in the range."""
    for row, column in enumerate(view.rng.integers(x.shape[1], size=len(x)).tolist()):
        view.phases[column] = phase = (view.phases[column] + _GOLDEN) % 1
        x[row, column] = 1.04 * phase - 0.02


Sampler = Callable[[Neighbourhood, np.ndarray, np.ndarray], None]

SAMPLERS: dict[str, Sampler] = {
    each.__name__: each for each in (cross, graft, shift, stride, edge, step, fresh)
}
