"""What the models say of one request, before calibration."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fsm_call.decisions.calibration import Calibration, sigmoid, softmax
from fsm_call.functions.call import Call
from fsm_call.relevance.similarity import Table

LOWEST = -12.0  # a log probability below this says no more, and would drown the other signals
HOPELESS = 0.02  # below this `is_command`, no call could change the verdict, so none is decoded


class FreeValue(NamedTuple):
    probability: float  # the model's own
    is_given: bool
    is_required: bool

    @property
    def features(self) -> Table:
        return np.array([1.0, max(math.log(max(self.probability, 1e-300)), LOWEST), self.is_given])


@dataclass
class Signals:
    """Each table has a row for each option, and a column for each weight."""

    offered: list[str]  # every function
    features: Table  # of `is_command`
    names: list[str]  # the functions that the model was shown
    function: Table
    sentences: list[tuple[Table, Table]]  # of a request that has several: each one's `features`, and its cosines
    call: Call | None = None  # to the likeliest of them
    closed: dict[str, tuple[list[Any], Table]] = field(default_factory=dict)
    free: dict[str, FreeValue] = field(default_factory=dict)
    with_call: Table | None = None  # `features` and those of the call, where the nearest function takes free values

    @property
    def call_weights(self) -> str:
        return "with_call" if len(self.offered) > 1 else "with_lone_call"

    def is_command(self, calibration: Calibration) -> float:
        alone = sigmoid(self.features @ calibration.is_command)
        if self.with_call is None or alone < HOPELESS:
            return alone
        return sigmoid(self.with_call @ getattr(calibration, self.call_weights))

    def chances(self, calibration: Calibration) -> Table:
        """Of each function. A sentence that is a command in itself gets a vote, so that two requests leave doubt."""
        votes, weights = [softmax(self.function @ calibration.function)], [1.0]
        for features, cosines in self.sentences:
            votes.append(softmax(cosines * calibration.function[1]))
            weights.append(sigmoid(features @ calibration.is_command) ** 2)
        mean: Table = np.average(votes, 0, weights)
        return mean
