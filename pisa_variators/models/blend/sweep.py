"""A pattern search in all variables at once, each with its own step."""

import numpy as np

_ROUNDS = 12  # over which progress is judged
_LEAST_GAIN = 1e-3


class Sweep:
    """Tries each variable alone, then takes all the improving moves together.

    Where the variables are separable that costs one evaluation for each variable and round.
    """

    def __init__(self, rng: np.random.Generator, start: np.ndarray, _: int) -> None:
        self.centre = self.best = start.copy()
        self.best_score = (np.inf, np.inf)
        self.steps = 0.1 * rng.choice([-1.0, 1.0], len(start))
        self.scores: list[tuple[float, float]] = []  # this round's: the centre's, then the moves'
        self.levels: list[tuple[float, float]] = []
        self.operations = 4.0 * len(start)

    def ask(self, most: int) -> np.ndarray:
        if not self.scores:
            stuck = (self.centre + self.steps).clip(0.0, 1.0) == self.centre
            self.steps[stuck] *= -0.5
            self.trials = (self.centre + self.steps).clip(0.0, 1.0)
        columns = np.arange(len(self.scores), min(len(self.scores) + most, len(self.steps) + 1)) - 1
        return np.where(columns[:, None] == np.arange(len(self.steps)), self.trials, self.centre)

    def tell(self, violation: np.ndarray, values: np.ndarray) -> None:
        self.scores += zip(violation.tolist(), values.tolist())
        if len(self.scores) <= len(self.steps):
            return
        (middle, *moves), self.scores = self.scores, []
        better = np.array([score < middle for score in moves])
        self.steps *= np.where(better, 1.5, -0.5)
        self.steps.clip(-0.3, 0.3, out=self.steps)
        score, column = min(zip([middle, *moves], range(-1, len(moves))))
        misled = middle > self.best_score  # the last moves were worse together than one alone
        if score < self.best_score:
            self.best_score = score
            self.best = np.where(np.arange(len(moves)) == column, self.trials, self.centre)
        self.centre = self.best if misled else np.where(better, self.trials, self.centre)
        self.levels.append(self.best_score)

    def finished(self) -> bool:
        if len(self.levels) <= _ROUNDS:
            return False
        (old_violation, old), (violation, new) = self.levels[-_ROUNDS - 1], self.levels[-1]
        return violation >= old_violation and not new < old - _LEAST_GAIN
