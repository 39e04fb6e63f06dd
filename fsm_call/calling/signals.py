"""What the models say of one request, before calibration."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fsm_call.calling.calibration import Calibration
from fsm_call.calling.decision import Decision, Thresholds
from fsm_call.calling.weighing import Intent, Reviewed, weigh
from fsm_call.encoder.similarity import Table
from fsm_call.probability import sigmoid, softmax

LATER_WEIGHTS = "with_question", "with_own_choice", "with_opinions", "with_lone_opinions"
DECISIVE = 3.0  # log odds, either way, from which no second opinion is asked for
HOPELESS = 0.02  # below this `is_command`, no call could change the verdict, so none is decoded


class Opinions(NamedTuple):
    """Those of a model with a tool format, once a call with free values is decoded."""

    preference: float  # the log odds that it names one of the functions, beside catch-alls
    likelihood: float  # the log of how much likelier the request is as one for the function than as a question
    used: float  # the share of the request's words that are in the call's values
    sureness: float  # the mean probability of those values


@dataclass
class Signals:
    """Each table has a row for each option, and a column for each weight."""

    offered: list[str]  # every function
    features: Table  # of `is_command`
    names: list[str]  # the functions that the model was shown
    function: Table
    sentences: list[tuple[Table, Table]]  # of a request that has several: each one's `features`, and its cosines
    calls: list[Reviewed] = field(default_factory=list)  # as a plain run decodes them
    with_call: Table | None = None  # `features` and those of the call, where the nearest function takes free values
    own_choice: float | None = None  # the log odds that a model with a tool format opens a call by itself
    question: float | None = None  # the log odds that it is a question, by the guard
    opinions: Opinions | None = None
    by_examples: float = 0.0  # log odds for a command
    second: str | None = None  # the function of a second request in the same prompt
    is_asked_for: float = 1.0  # by the guard
    is_destructive: bool = False
    corrects_itself: bool = False

    @property
    def call_weights(self) -> str:
        return "with_call" if len(self.offered) > 1 else "with_lone_call"

    @property
    def later(self) -> dict[str, list[float]]:
        """The later signals in their order, under the names of their weights."""
        found = {} if self.question is None else {"with_question": [self.question]}
        if self.own_choice is None:
            return found
        found["with_own_choice"] = [self.own_choice]
        if self.opinions:  # these say much the same as its own choice, so that is weighed anew beside them
            found["with_opinions" if len(self.offered) > 1 else "with_lone_opinions"] = [
                self.own_choice,
                *self.opinions,
            ]
        return found

    def decision(self, calibration: Calibration, thresholds: Thresholds) -> Decision:
        return weigh(self.intent(calibration), self.calls, calibration, thresholds)

    def intent(self, calibration: Calibration) -> Intent:
        shown = dict(zip(self.names, self._chances(calibration).tolist(), strict=True))
        is_command = sigmoid(self.log_odds(calibration) + self.by_examples) * self.is_asked_for
        return Intent(
            is_command,
            {name: shown.get(name, 0.0) for name in self.offered},
            self.second,
            self.is_destructive,
            self.corrects_itself,
        )

    def log_odds(self, calibration: Calibration) -> float:
        """For a command. Each later signal is weighed against the verdict so far."""
        score = self._by_encoder(calibration)
        for name, signals in self.later.items():
            if weights := getattr(calibration, name):
                score = float(np.dot([1, score, *signals], weights))
        return score

    def _by_encoder(self, calibration: Calibration) -> float:
        alone = float(self.features @ calibration.is_command)
        if self.with_call is None or sigmoid(alone) < HOPELESS:
            return alone
        return float(self.with_call @ getattr(calibration, self.call_weights))

    def _chances(self, calibration: Calibration) -> Table:
        """Of each function. A sentence that is a command in itself gets a vote, so that two requests leave doubt."""
        votes, weights = [softmax(self.function @ calibration.function)], [1.0]
        for features, cosines in self.sentences:
            votes.append(softmax(cosines * calibration.function[1]))
            weights.append(sigmoid(features @ calibration.is_command) ** 2)
        mean: Table = np.average(votes, 0, weights)
        return mean
