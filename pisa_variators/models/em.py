"""Expectation maximisation. Dempster, Laird and Rubin, 1977; as in Bosman's MIDEA."""

import math
from dataclasses import dataclass

import numpy as np

from pisa_variators.models.leader import leader_labels
from pisa_variators.models.mixture import Mixture, MixtureModel, moments
from protocol.parameters import parameter

_CELLS = 1 << 17  # responsibilities that are held at once


@dataclass
class Em(MixtureModel):
    components: float = parameter(0.5, "Most components, as a share of the parents", 0, 1)
    threshold: float = parameter(0.1, "Threshold of the leader clustering that starts a fit", 0)
    tolerance: float = parameter(0.01, "Gain in mean log-likelihood at which a fit stops", 0)
    iterations: int = parameter(20, "Most iterations of a fit", 1)
    floor: float = parameter(
        0.001, "Share of the parents' variance that is added to every variance", 1e-9, 1
    )

    def fit(self, points: np.ndarray) -> Mixture:
        """Double the components for as long as the Bayesian information criterion improves."""
        size, n = points.shape
        cap = max(math.ceil(self.components * size), 1)
        origin, scale = points.mean(axis=0), points.std(axis=0)
        standard = (points - origin) / np.where(scale > 0, scale, 1.0)
        best, best_score, count = None, -math.inf, 1
        while True:
            labels, work = leader_labels(points, self.rng, self.threshold, count)
            self.operations += work
            sizes, means, deviations = moments(standard, labels, labels.max() + 1)
            start = Mixture(means, np.sqrt(deviations**2 + self.floor), sizes / size)
            fitted, likelihood = self.maximise(standard, start)
            score = size * likelihood - len(fitted) * (n + 0.5) * math.log(size)
            if best is not None and score <= best_score:
                break
            best, best_score = fitted, score
            if len(fitted) < count or count == cap:
                break
            count = min(2 * count, cap)
        return self.mixture(origin + scale * best.means, scale * best.deviations, best.weights)

    def maximise(self, points: np.ndarray, model: Mixture) -> tuple[Mixture, float]:
        """The fitted mixture, and the mean log-likelihood before the last step."""
        size, n = points.shape
        terms = np.hstack((np.ones((size, 1)), points, points**2))
        likelihood = -math.inf
        for _ in range(self.iterations):
            # A component's log density is linear in the terms, and so are its new moments.
            precision = model.deviations**-2
            constant = np.log(np.asarray(model.weights)) - np.log(model.deviations).sum(axis=1)
            constant -= (model.means**2 * precision).sum(axis=1) / 2 + n * math.log(2 * math.pi) / 2
            slopes = np.column_stack((constant, model.means * precision, -precision / 2))
            sums, total = np.zeros_like(slopes), 0.0
            step = max(_CELLS // len(model), 16)
            for start in range(0, size, step):
                chunk = terms[start : start + step]
                shares = slopes @ chunk.T
                top = shares.max(axis=0)
                shares -= top
                np.exp(shares.clip(-100.0, None, out=shares), out=shares)
                density = shares.sum(axis=0)
                sums += shares @ (chunk / density[:, None])
                total += (top + np.log(density)).sum()
            counts = sums[:, :1] + 1e-15
            means = sums[:, 1 : n + 1] / counts
            variances = np.maximum(sums[:, n + 1 :] / counts - means**2, 0.0) + self.floor
            model = Mixture(means, np.sqrt(variances), counts[:, 0] / counts.sum())
            self.operations += len(model) * (4.0 * terms.size + 20.0 * size)
            previous, likelihood = likelihood, total / size
            if abs(likelihood - previous) < self.tolerance:
                break
        return model, likelihood
