"""Bring a request before the judge, and fetch what it asks for."""

import logging
import os
from dataclasses import replace
from typing import NamedTuple

from fsm_call.calling.calibration import Calibration
from fsm_call.calling.fallback import Fallback
from fsm_call.calling.finding import Finder
from fsm_call.calling.guidance import Guidance
from fsm_call.calling.log import Log
from fsm_call.calling.request import Request
from fsm_call.encoder.guard import effect_of
from fsm_call.errors import NoLanguageModel, PromptError
from fsm_call.judging.case import Case
from fsm_call.judging.decision import ACTING, Decision
from fsm_call.judging.findings import Findings, Need
from fsm_call.judging.judge import fitting, judge
from fsm_call.judging.policy import PLAINLY_NONE
from fsm_call.models.runtime.sequence import Work
from fsm_call.remote import BadReply

Record = dict[Need, Findings]


class Outside(NamedTuple):
    """Where decisions reach beyond the process. By default they don't."""

    fallback: Fallback | None = None
    log: Log | None = None

    @classmethod
    def of(cls, fallback: str | None, fallback_model: str | None, log: str | os.PathLike[str] | None) -> "Outside":
        return cls(
            Fallback(fallback, fallback_model) if fallback or fallback_model else None, Log(log) if log else None
        )


class Decider:
    """Runs the judge's loop for one request."""

    def __init__(self, finder: Finder, guidance: Guidance, calibration: Calibration, outside: Outside) -> None:
        self._finder, self._guidance, self._calibration, self._outside = finder, guidance, calibration, outside
        self.has_fallback = bool(outside.fallback)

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
        fallback, log = self._outside
        decision = yield from self.locally(request, record := {} if record is None else record)
        if fallback and _is_worth_sending(decision, need := Need("request", request.prompt), record):
            try:
                proposals = yield from fallback.proposals(request, self._guidance.instructions)
                if len(proposals) > request.options.max_calls:
                    raise BadReply(f"it made {len(proposals)} calls, which is more than are allowed")
                if proposals or not decision.call:  # it may have asked for a value too, in its own words
                    findings = self._finder.of_fallback(request, proposals)
                    decision = yield from self.locally(request, record | {need: findings})
            except (BadReply, PromptError) as error:
                logging.getLogger(__name__).warning("the fallback failed, so the local decision stands: %s", error)
                decision = replace(decision, fallback_error=str(error))
        if log:
            log.add(request, decision)
        return decision

    def locally(self, request: Request, record: Record) -> Work[Decision]:
        """The decision with no fallback and no log, which also serves for a conversation's earlier turns."""
        case = self.case(request)
        while isinstance(verdict := judge(case, record), Need):
            try:
                record[verdict] = yield from self._finder.findings(replace(request, previous=case.state), verdict)
            except NoLanguageModel:
                if not self._outside.fallback:
                    raise
                record[verdict] = Findings()
        finished = request.offered.finished
        return replace(
            verdict, call=verdict.call and finished(verdict.call), further=list(map(finished, verdict.further))
        )


def _is_worth_sending(decision: Decision, need: Need, record: Record) -> bool:
    """Whether a new request was held back for a reason that a larger model might not have."""
    if (findings := record.get(need)) is None or not findings.functions:
        return findings is not None  # no local model could place it
    is_an_examples = all(candidate.proposal.source == "example" for candidate in findings.candidates)
    is_reply = decision.status != "not_a_command" and decision.state.prompt not in ("", need.text)
    return not (decision.status in ACTING or is_an_examples or is_reply) and decision.is_command >= PLAINLY_NONE
