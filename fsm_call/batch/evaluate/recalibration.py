"""Refit a calibration on labelled findings, and choose the confidence that keeps wrong actions under a share."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fsm_call.batch.evaluate.cases import Expectation
from fsm_call.batch.evaluate.regression import Pull, Sample, fit_weights, yes_or_no
from fsm_call.batch.journal import Row
from fsm_call.calling.calibration import Calibration
from fsm_call.judging.case import Case
from fsm_call.judging.confidence import command_signals
from fsm_call.judging.decision import Decision
from fsm_call.judging.findings import Candidate, Findings, Need
from fsm_call.judging.judge import judge
from fsm_call.judging.policy import TRUST

REFIT = Pull(1.0, 0.0)  # a few dozen cases move the weights; a handful hardly do
_CERTAINTY = 0.95  # with which a promise must hold


class Labelled(NamedTuple):
    """A request on its own: what the judge had of it, and what it should give."""

    case: Case
    findings: Findings
    wanted: Expectation

    @property
    def is_weighed(self) -> bool:
        """Whether a calibration has a say in it."""
        return any(candidate.proposal.source not in TRUST for candidate in self.findings.candidates)

    def is_right(self, candidate: Candidate) -> bool:
        proposal = candidate.proposal
        return any(
            call._replace(ignore_case=True).matches(proposal.name, proposal.values) for call in self.wanted.calls
        )

    def choice(self) -> Sample | None:
        """Its candidates' signals after a row for "none is right", and the right row. None if it doesn't say which."""
        if len(self.wanted.calls) > 1 or (self.wanted.is_command and not self.wanted.calls):
            return None
        # A case that expects no call may only lack a value, so a candidate that would be asked about isn't wrong.
        listed = [c for c in self.findings.candidates if self.wanted.calls or not self.case.review.doubts(c.proposal)]
        if not listed:
            return None
        table = np.array([np.zeros(len(listed[0].signals)), *(candidate.signals for candidate in listed)], float)
        return table, next((place for place, candidate in enumerate(listed, 1) if self.is_right(candidate)), 0)

    def decision(self, calibration: Calibration) -> Decision:
        case = self.case._replace(weights=calibration.weights, least=calibration.least(self.case.thresholds))
        verdict = judge(case, {Need("request", case.review.texts[0].text): self.findings})
        assert isinstance(verdict, Decision), "a request on its own needs nothing more"
        return verdict


def refit(labelled: Sequence[Labelled], prior: Calibration, pull: Pull = REFIT) -> Calibration:
    samples: dict[tuple[str, str], list[Sample]] = defaultdict(list)
    for item in (item for item in labelled if item.is_weighed):
        kind = "learned" if item.findings.is_learned else "untaught"
        samples[kind, "command"].append(yes_or_no(np.array(command_signals(item.findings)), item.wanted.is_command))
        samples[kind, "call"] += filter(None, [item.choice()])
    weights = prior.model_dump()
    for (kind, part), found in samples.items():
        weights[kind][part] = fit_weights(found, weights[kind][part], pull) if found else weights[kind][part]
    return Calibration.model_validate(weights)


def cross_validated(labelled: Sequence[Labelled], prior: Calibration) -> list[Row]:
    """Each case's decision under weights that were fitted on the other half."""
    folds = [refit(labelled[1 - fold :: 2], prior) for fold in (0, 1)]
    return [item.decision(folds[number % 2]).to_dict() for number, item in enumerate(labelled)]


class Promise(NamedTuple):
    """A confidence for calls, and what the cases say of it."""

    least: float
    actions: int
    wrong: int
    share: float  # of wrong actions, that the owner accepts

    @property
    def is_kept(self) -> bool:
        """Whether so few wrong ones would be unlikely if their true share were higher, by the binomial test."""
        n, p = self.actions, self.share
        logs = (math.log(math.comb(n, k)) + k * math.log(p) + (n - k) * math.log1p(-p) for k in range(self.wrong + 1))
        return sum(map(math.exp, logs)) <= 1 - _CERTAINTY

    def in_words(self) -> str:
        seen = f"from a confidence of {self.least:.2f}, {self.wrong} of {self.actions} actions were wrong or unasked"
        if self.is_kept:
            return f"{seen}; that is enough to promise at most {self.share:.1%}, with {_CERTAINTY:.0%} certainty"
        needed = math.ceil(math.log(1 - _CERTAINTY) / math.log1p(-self.share))
        return (
            f"{seen}; these cases are too few to promise {self.share:.1%}, which takes {needed} actions with none wrong"
        )


def promise_for(actions: Sequence[tuple[float, bool]], share: float) -> Promise:
    """The lowest confidence that can be promised, or else the lowest that met the share on these cases.

    Each action has its confidence, and whether it was wrong.
    """
    options = [
        Promise(
            least, sum(own >= least for own, _ in actions), sum(own >= least and bad for own, bad in actions), share
        )
        for least in (percent / 100 for percent in range(50, 100))
    ]
    met = [option for option in options if option.wrong <= share * option.actions]
    return next((option for option in met if option.is_kept), met[0] if met else options[-1])
