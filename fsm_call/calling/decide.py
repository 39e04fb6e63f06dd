"""Bring a request before the judge, and fetch what it asks for."""

from dataclasses import replace

from fsm_call.calling.calibration import Calibration
from fsm_call.calling.finding import Finder
from fsm_call.calling.guidance import Guidance
from fsm_call.calling.request import Request
from fsm_call.encoder.checker.network import effect_of
from fsm_call.judging.decision import Decision
from fsm_call.judging.findings import Findings, Need
from fsm_call.judging.judge import Case, fitting, judge
from fsm_call.models.runtime.sequence import Work

Record = dict[Need, Findings]


class Decider:
    def __init__(self, finder: Finder, guidance: Guidance, calibration: Calibration) -> None:
        self._finder, self._guidance, self._calibration = finder, guidance, calibration

    def case(self, request: Request) -> Case:
        """What the judge is told of a request. The definitions say what is destructive, whatever `previous` does."""
        state, options, given = (
            fitting(request.previous, request.offered.functions),
            request.options,
            request.offered.given,
        )
        drafts = [
            draft.model_copy(update={"is_destructive": effect_of(given.by_name[draft.name]) == "destroys"})
            for draft in state.drafts
        ]
        state, least = state.model_copy(update={"drafts": tuple(drafts)}), self._calibration.least(options.thresholds)
        return Case(
            state,
            self._guidance.review(request),
            options.thresholds,
            self._calibration.weights,
            least,
            options.confirms,
        )

    def decide(self, request: Request, record: Record | None = None) -> Work[Decision]:
        """`record` gets the findings, from which the judge can decide again without a model."""
        case, record = self.case(request), {} if record is None else record
        while isinstance(verdict := judge(case, record), Need):
            record[verdict] = yield from self._finder.findings(replace(request, previous=case.state), verdict)
        finished = request.offered.finished
        return replace(
            verdict, call=verdict.call and finished(verdict.call), further=list(map(finished, verdict.further))
        )
