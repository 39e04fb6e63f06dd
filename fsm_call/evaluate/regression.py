"""Fit softmax weights. A yes-or-no question is a choice between its features and a row of zeros."""

from collections.abc import Sequence

import numpy as np

from fsm_call.decode.calibration import softmax
from fsm_call.decode.fit import Table

Sample = tuple[Table, int]  # [options, features], and the right option


def yes_or_no(features: Table, answer: bool) -> Sample:
    return np.stack([np.zeros_like(features), features]), int(answer)


def fit_weights(samples: Sequence[Sample], prior: Sequence[float], stiffness: float) -> list[float]:
    """Newton's method on the log loss, with a pull toward `prior` that keeps a small file from overfitting."""
    start = np.array(prior, float)

    def loss(weights: Table) -> float:
        misfit = -sum(np.log(softmax(table @ weights)[right] + 1e-300) for table, right in samples)
        return float(misfit + stiffness * np.sum((weights - start) ** 2) / 2)

    weights = start.copy()
    for _ in range(30):
        gradient, curvature = stiffness * (weights - start), stiffness * np.eye(len(start))
        for table, right in samples:
            chances = softmax(table @ weights)
            mean = chances @ table
            gradient += mean - table[right]
            curvature += (table - mean).T * chances @ (table - mean)
        step = np.linalg.solve(curvature, gradient)
        while loss(weights - step) > loss(weights) and np.abs(step).max() > 1e-9:
            step /= 2
        weights -= step
        if np.abs(step).max() < 1e-5:
            break
    return [round(float(weight), 4) for weight in weights]


def calibration_error(chances: Sequence[float], answers: Sequence[bool], bins: int = 10) -> float:
    """The mean gap between stated and observed frequency, over equal-width bins."""
    which = np.minimum((np.array(chances) * bins).astype(int), bins - 1)
    gaps = np.bincount(which, np.array(chances) - np.array(answers), bins)
    return float(np.abs(gaps).sum() / len(chances))
