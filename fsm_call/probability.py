"""From scores to probabilities."""

import numpy as np
from numpy.typing import NDArray


def softmax(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    weights = np.exp(scores - scores.max())
    shares: NDArray[np.float64] = weights / weights.sum()
    return shares


def sigmoid(score: float | NDArray[np.float64]) -> float:
    return float(softmax(np.array([0.0, score]))[1])


LOWEST = -12.0  # a log probability below this says no more, and would drown other signals
