"""Fit softmax weights. A yes-or-no question is a choice between its features and a row of zeros."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fsm_call.encoder.similarity import Table
from fsm_call.probability import softmax

Sample = tuple[Table, int]  # [options, features], and the right option


class Pull(NamedTuple):
    """How hard a weight is held at its prior."""

    flat: float
    relative: float  # times its feature's variance, which treats features of any scale alike


def yes_or_no(features: Table, answer: bool) -> Sample:
    return np.stack([np.zeros_like(features), features]), int(answer)


def fit_weights(samples: Sequence[Sample], prior: Sequence[float], pull: Pull) -> list[float]:
    """Newton's method on the log loss, with a pull toward `prior` that keeps a small file from overfitting."""
    start = np.array(prior, float)
    stiffness = pull.flat + pull.relative * np.var([table[-1] - table[0] for table, _ in samples], 0)

    def loss(weights: Table) -> float:
        misfit = -sum(np.log(softmax(table @ weights)[right] + 1e-300) for table, right in samples)
        return float(misfit + np.sum(stiffness * (weights - start) ** 2) / 2)

    weights = start.copy()
    for _ in range(30):
        gradient, curvature = stiffness * (weights - start), np.diag(stiffness)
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
