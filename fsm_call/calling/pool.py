"""The candidates for one text: proposals with their words accounted for, and with the checker's verdict."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from typing import Any

from fsm_call.calling.calibration import Calibration
from fsm_call.calling.checking import Checking
from fsm_call.calling.guidance import Guidance
from fsm_call.calling.opinions import Opinion
from fsm_call.calling.request import Request
from fsm_call.encoder.guard import effect_of, speech_acts
from fsm_call.jsontext import spell
from fsm_call.judging import policy
from fsm_call.judging.account import unused_spans
from fsm_call.judging.confidence import Weighed, chance, weigh
from fsm_call.judging.findings import Candidate, Findings, Need, Signals
from fsm_call.judging.references import referents_of, with_referents
from fsm_call.judging.variants import as_amendment, other_choices, shorter_texts, variants
from fsm_call.proposal import Proposal
from fsm_call.values.lexicon import clauses_of
from fsm_call.values.linking import linked


class Pool:
    """The candidates for one text, as they are gathered. Those that come to the same call are one."""

    def __init__(
        self,
        request: Request,
        need: Need,
        opinion: Opinion,
        checking: Checking,
        guidance: Guidance,
        calibration: Calibration,
    ) -> None:
        self._request, self._need, self._opinion, self._checking = request, need, opinion, checking
        self._said, self._functions, self._review = (
            request.evidence[0],
            request.offered.functions,
            guidance.review(request),
        )
        last = request.previous.drafts[-1] if request.previous.stage == "after a call" else None
        self._referents = referents_of(last if need.turn == "request" else None, request.context, self._functions)
        self._similarity = guidance.similarity
        self._calibration, self._candidates, self._fits = calibration, dict[str, Candidate](), dict[str, float]()
        self._weights = calibration.weights["reply" if need.name else "learned" if opinion.is_learned else "untaught"]

    def add_first(self) -> None:
        for proposal in self._opinion.proposals:
            function, lists = self._functions.signatures[proposal.name], self._functions.lists.get(proposal.name, {})
            reviewed = self._review.without_guesses(proposal)
            reviewed = reviewed.without(*filter(partial(self._review.is_inside_a_text, reviewed), reviewed.arguments))
            joined = linked(function, reviewed, self._said, lists) if proposal.source != "tagger" else reviewed
            self.add([joined], rivals=self._rivals(joined))
            self.add([reviewed], is_variant=True)

    def add_pointed(self, name: str) -> None:
        if pointed := self._checking.point(name):
            self._fits[name], proposal = pointed
            self.add([proposal], is_pointed=True, rivals=self._rivals(proposal))
        if self._need.asked and (whole := self._checking.whole_answer()):
            self.add([whole], is_variant=True)

    def _rivals(self, proposal: Proposal) -> list[Proposal]:
        """The variants that are checked however sure a proposal is."""
        return [*other_choices(proposal, self._functions), *shorter_texts(proposal, self._said, self._functions)]

    def add_variants(self) -> None:
        for _, candidate in self._weighed().ranked[:2]:
            found = variants(
                candidate.proposal, candidate.unused, self._said, self._functions, self._need.turn != "request"
            )
            self.add(islice(found, policy.VARIANTS), is_variant=True)

    def add(
        self,
        proposals: Iterable[Proposal],
        is_pointed: bool = False,
        is_variant: bool = False,
        rivals: Iterable[Proposal] = (),
    ) -> None:
        """Check some proposals, and `rivals` as variants of them, in one batch."""
        new: dict[str, tuple[Proposal, bool]] = {}
        for proposal, is_changed in [*((own, is_variant) for own in proposals), *((rival, True) for rival in rivals)]:
            proposal = with_referents(proposal, self._said, self._referents, self._functions)
            if self._need.turn == "amendment":
                proposal = as_amendment(proposal, self._said, self._functions)
            if self._need.turn != "request" and not (proposal.arguments or proposal.rejected):
                continue
            if not (known := self._candidates.get(key := _identity(proposal))):
                new.setdefault(key, (proposal, is_changed))
            elif is_pointed and not is_changed:
                was_variant = known.signals.is_variant
                signals = known.signals._replace(is_agreed=1 - was_variant, is_pointed=was_variant, is_variant=0.0)
                self._candidates[key] = known._replace(signals=signals)
        checks = self._checking.check([proposal for proposal, _ in new.values()])
        for (key, (proposal, is_changed)), check in zip(new.items(), checks, strict=True):
            candidate = self._candidate(proposal, check, [proposal])
            signals = candidate.signals._replace(is_pointed=is_pointed and not is_changed, is_variant=is_changed)
            self._candidates[key] = candidate._replace(signals=signals)

    def _candidate(self, proposal: Proposal, check: float | None, together: Sequence[Proposal]) -> Candidate:
        opinion, effect = self._opinion, effect_of(self._request.offered.given.by_name[proposal.name])
        unused = unused_spans(self._said, together, self._functions)
        function = sum(opinion.functions.get(name, 0.0) for name in {other.name for other in together})
        required = {p.name for p in self._functions.signatures[proposal.name].parameters if p.is_required}
        is_guarded = effect != "reads" and self._need.turn == "request" and not self._need.name
        acts = speech_acts(self._said.text, self._said.setting.conventions.language) if is_guarded else Counter[str]()
        signals = Signals(
            check=_bounded(check or 0.0),
            command=_bounded(opinion.command),
            opening=_bounded(opinion.opening),
            function=_log(function),
            values=_log(self._chance_of_values(proposal)),
            has_unused=bool(unused),
            only_reads=effect == "reads",
            no_denial=_log(1 - acts["negation"] - acts["question"] - acts["correction"]),
            no_remark=_log(1 - acts["remark"]),
            lacks_a_value=self._need.turn == "request" and not required <= proposal.arguments.keys(),
            has_rejected=bool(proposal.rejected),
        )
        is_checked = check is not None and self._checking.knows_the_language
        may_be_asked = 1 - acts["negation"] - acts["question"]
        is_typical, is_denied = (
            opinion.is_typical(proposal.name),
            is_guarded and opinion.is_learned and opinion.command < 0,
        )
        return Candidate(proposal, effect, signals, unused, None, is_checked, may_be_asked, is_typical, is_denied)

    def _chance_of_values(self, proposal: Proposal) -> float:
        """A tagger's probabilities were calibrated when it was trained. A language model's are calibrated here."""
        chances = list(proposal.absences.values())
        for key, argument in proposal.arguments.items():
            features = 1.0, math.log(max(argument.probability, 1e-5)), self._review.is_stated(proposal, key)
            calibrated = chance(sum(map(float.__mul__, self._calibration.value, map(float, features))))
            chances.append(calibrated if argument.source == "language model" else argument.probability)
        return math.prod(chances)

    def _current(self) -> Findings:
        candidates = [
            candidate._replace(
                signals=candidate.signals._replace(fit=_bounded(self._fits.get(candidate.proposal.name, 0.0)))
            )
            for candidate in self._candidates.values()
        ]
        offered = dict.fromkeys(self._functions.signatures, 0.0) | dict(self._opinion.functions)
        return Findings(candidates, offered, self._opinion.is_learned, requests=self._opinion.requests)

    def _weighed(self) -> Weighed:
        return weigh(self._current(), self._weights)

    def is_settled(self) -> bool:
        """Whether a call is whole and sure, or its text surely no command. A language model gets a rival first."""
        if not ((self._opinion.is_learned or self._fits) and (weighed := self._weighed()).ranked):
            return False
        confidence, best = weighed.ranked[0]
        if self._need.turn == "request" and max(confidence, chance(self._opinion.command)) < policy.PLAINLY_NONE:
            return True
        is_whole = self._need.turn != "request" or not self._review.doubts(best.proposal)
        return min(confidence, math.exp(best.signals.function)) >= policy.SETTLED and is_whole

    def findings(self) -> Findings:
        """With what the judge needs to explain a failure: the check without the unused words, or a second request."""
        found, ranked = self._current(), self._weighed().ranked
        if not ranked or self._need.turn != "request" or ranked[0][0] >= policy.SETTLED:
            return found
        candidates = [
            candidate._replace(check_of_rest=self._checking.check_without(candidate.proposal, candidate.unused))
            if candidate.unused and candidate == ranked[0][1]
            else candidate
            for candidate in found.candidates
        ]
        is_open = not (self._opinion.is_learned or self._need.name) and ranked[0][0] < policy.EVEN
        return found._replace(candidates=candidates, requests=self._requests() if is_open else found.requests)

    def _requests(self) -> list[str]:
        """The function that fits each clause, if there are several such."""
        clauses, similarity, found = clauses_of(self._said.text, self._said.language), self._similarity, []
        for span in clauses if 1 < len(clauses) <= policy.FUNCTIONS_TRIED else ():
            cosines = similarity.match(self._request.offered.outline, self._said.text[slice(*span)]).cosines
            name = list(self._functions.signatures)[cosines.argmax()]
            found += [name] if (pointed := self._checking.point(name, span)) and pointed[0] > 0 else []
        return found if len(set(found)) > 1 else []

    def several(self) -> Findings:
        proposals = [self._review.without_guesses(proposal) for proposal in self._opinion.proposals]
        checks = self._checking.check_together(proposals)
        first, *further = (
            # Their own check stands in for the signals that only a single call gets.
            (candidate := self._candidate(proposal, check, proposals))._replace(
                signals=candidate.signals._replace(fit=candidate.signals.check, is_agreed=not self._opinion.is_learned)
            )
            for proposal, check in zip(proposals, checks, strict=True)
        )
        return self._current()._replace(candidates=[first], further=further)


def _bounded(log_odds: float) -> float:
    return max(min(log_odds, policy.STRONGEST), -policy.STRONGEST)


def _log(probability: float) -> float:
    return _bounded(math.log(max(probability, 1e-9)))


def _identity(proposal: Proposal) -> str:
    """The same for proposals that differ only in letter case, a final stop, or the order of keys and items."""

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return sorted(map(spell, map(plain, value)))
        is_number = isinstance(value, float) and value.is_integer()
        return value.lower().rstrip(".") if isinstance(value, str) else int(value) if is_number else value

    # Two names that the same words may mean are one question, and not two rivals.
    values = {
        key: plain(list(a.rivals) if a.rivals and not a.items else a.value) for key, a in proposal.arguments.items()
    }
    return spell([proposal.name, sorted(values.items()), sorted(proposal.rejected)])
