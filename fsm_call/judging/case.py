"""What the judge is told of a text, apart from the findings."""

from collections.abc import Mapping
from typing import NamedTuple

from fsm_call.judging import policy
from fsm_call.judging.confidence import Weights, chance
from fsm_call.judging.findings import Candidate
from fsm_call.judging.policy import Thresholds
from fsm_call.judging.review import Review
from fsm_call.judging.state import State


class Case(NamedTuple):
    """All that a decision depends on, apart from the findings."""

    state: State
    review: Review  # it has the functions, and the text that is judged
    thresholds: Thresholds
    weights: Mapping[str, Weights]  # for "untaught", "learned" and "reply"
    least: float  # the confidence that a call needs
    confirms: bool = True  # a destructive call waits for a yes

    def vouches_for(self, candidate: Candidate) -> bool:
        """Whether the checker is sure enough of a candidate to overrule code."""
        return chance(candidate.signals.check) >= min(policy.VOUCHED, self.thresholds.choice)
