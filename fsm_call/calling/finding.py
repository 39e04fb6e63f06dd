"""Meet the judge's needs: gather a few proposals for a text, account for their words, and have them checked.

The first proposer's call is checked first. Only if that leaves doubt do further proposals join it.
"""

import heapq
import math
from collections.abc import Sequence

from fsm_call.calling.calibration import Calibration
from fsm_call.calling.checking import Checking
from fsm_call.calling.guidance import Guidance
from fsm_call.calling.learned import LearnedProposer
from fsm_call.calling.memory import Memory
from fsm_call.calling.opinions import Opinion, UntaughtProposer
from fsm_call.calling.pool import Pool
from fsm_call.calling.request import Request
from fsm_call.encoder.guard import effect_of
from fsm_call.judging import policy
from fsm_call.judging.findings import Candidate, Findings, Need, Signals
from fsm_call.models.runtime.sequence import Work
from fsm_call.proposal import Proposal


class Finder:
    """Gives the findings for each need, from an example, from the local models, or from a fallback's answer."""

    def __init__(
        self,
        untaught: UntaughtProposer,
        learned: LearnedProposer | None,
        memory: Memory,
        guidance: Guidance,
        calibration: Calibration,
    ) -> None:
        self._untaught, self._learned, self._memory = untaught, learned, memory
        self._guidance, self._calibration = guidance, calibration

    def _pool(self, request: Request, need: Need, opinion: Opinion) -> Pool:
        checking = Checking(request, need, self._learned.model if self._learned else None)
        return Pool(request, need, opinion, checking, self._guidance, self._calibration)

    def of_fallback(self, request: Request, proposals: Sequence[Proposal]) -> Findings:
        opinion = Opinion(proposals, {p.name: 1 / len({o.name for o in proposals}) for p in proposals})
        pool = self._pool(request, Need("request", request.prompt), opinion)
        if proposals[1:]:
            return pool.several()
        pool.add(proposals)
        return pool.findings()

    def findings(self, request: Request, need: Need) -> Work[Findings]:
        request = request.about(need.text)
        recalled = self._memory.recall(request) if need.turn == "request" else None
        if recalled is not None and (not need.name or [proposal.name for proposal in recalled] == [need.name]):
            return _of_example(request, recalled)
        opinion = (yield from self._learned.opinion(request, need)) if self._learned else None
        if not opinion and need.name:  # the checker can point at a settled function's values by itself
            opinion = Opinion([], {need.name: 1.0})
        opinion = opinion or (yield from self._untaught.opinion(request))
        pool = self._pool(request, need, opinion)
        if len(opinion.proposals) > 1:
            return pool.several()
        pool.add_first()
        if not pool.is_settled():
            least = math.exp(-policy.STRONGEST) if opinion.is_learned else 0.0  # a tagger's no can be trusted
            possible = [name for name, chance in opinion.functions.items() if chance > least]
            for name in heapq.nlargest(policy.FUNCTIONS_TRIED, possible, opinion.functions.__getitem__):
                is_new = not need.name and all(proposal.name != name for proposal in opinion.proposals)
                if self._learned and opinion.is_learned and is_new:
                    pool.add(filter(None, [self._learned.proposal_for(request, name)]))
                pool.add_pointed(name)
                if not opinion.is_learned and pool.is_settled():
                    return pool.findings()
            pool.add_variants()
        return pool.findings()


def _of_example(request: Request, proposals: Sequence[Proposal]) -> Findings:
    functions = request.offered.given.by_name
    candidates = [Candidate(p, effect_of(functions[p.name]), Signals(check=policy.STRONGEST)) for p in proposals]
    shares = {name: float(any(p.name == name for p in proposals)) for name in request.offered.outline.signatures}
    return Findings(candidates, shares)
