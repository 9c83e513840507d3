"""Hypervolume gap, additive epsilon and IGD+, as in ETH's assessment tools. Less is better."""

import math

import moocore
import numpy as np

from monitor.assessment.distances import shortfalls
from monitor.assessment.reference import Reference
from monitor.assessment.volume import BATCHES, batch_volumes, reaches

INDICATORS = {
    "hypervolume_gap": "Hypervolume gap",
    "epsilon": "Additive epsilon",
    "igd_plus": "IGD+",
}
CORNER = 2.1
DIRECTIONS = 1 << 14
EXACT_POINTS = {1: 50_000, 2: 50_000, 3: 50_000, 4: 20_000, 5: 3_000, 6: 400, 7: 100, 8: 50}
_PARTS = 4  # epsilon's error is what it gains over such a part of the sample


class Scorer:
    """Scores the runs of one comparison. Gaps are known only once every run has been added."""

    def __init__(self, reference: Reference, pooled: bool) -> None:
        self.reference = reference
        self.dim = len(reference.low)
        whole = reference.whole
        most = EXACT_POINTS.get(self.dim, 20)
        self.exact = whole is not None and max(len(whole), reference.largest_run) <= most
        self.pooled = pooled
        self.reach = np.zeros(DIRECTIONS, np.float32)  # of the reference set
        if not self.exact and not pooled and whole is not None:
            self.reach = reaches(whole, CORNER, DIRECTIONS)
        self.rows: list[tuple[np.ndarray, dict[str, float]]] = []

    def add(self, front: np.ndarray) -> None:
        points = self.reference.scale(front)
        if self.exact:
            volumes = self._volume(points)
        else:
            reach = reaches(points, CORNER, DIRECTIONS)
            volumes = batch_volumes(reach, self.dim)
            self.reach = np.maximum(self.reach, reach) if self.pooled else self.reach
        self.rows.append((volumes, self._distances(points)))

    def _volume(self, points: np.ndarray | None) -> np.ndarray:
        if points is None or not len(points):
            return np.zeros(1)
        return np.array([moocore.hypervolume(points, ref=np.full(self.dim, CORNER))])

    def _distances(self, points: np.ndarray) -> dict[str, float]:
        sample = self.reference.sample
        if not len(points) or not len(sample):
            return {
                "epsilon": math.inf,
                "igd_plus": math.inf,
                "epsilon_error": 0,
                "igd_plus_error": 0,
            }
        epsilons, distances = shortfalls(points, sample)
        sampled = self.reference.sampled
        parts = np.array_split(epsilons, min(_PARTS, len(sample)) if sampled else 1)
        return {
            "epsilon": float(epsilons.max()),
            "igd_plus": float(distances.mean()),
            "epsilon_error": float(epsilons.max() - np.mean([part.max() for part in parts])),
            "igd_plus_error": _standard_error(distances) if sampled else 0.0,
        }

    def scores(self) -> list[dict[str, float]]:
        """Each run's indicators and their errors, which are 0 for exact values."""
        whole = self.reference.whole
        best = self._volume(whole) if self.exact else batch_volumes(self.reach, self.dim)
        return [
            {
                "hypervolume_gap": float((best - volumes).mean()),
                "hypervolume_gap_error": _standard_error(best - volumes),
                **distances,
            }
            for volumes, distances in self.rows
        ]


def rough_volume(points: np.ndarray) -> float:
    """The share of the box from 1 to CORNER that scaled points dominate, to plot."""
    dim = points.shape[1]
    return (
        float(batch_volumes(reaches(points, CORNER, 64 * BATCHES), dim).mean())
        / (CORNER - 1) ** dim
    )


def _standard_error(estimates: np.ndarray) -> float:
    return float(estimates.std(ddof=1) / math.sqrt(len(estimates))) if len(estimates) > 1 else 0.0
