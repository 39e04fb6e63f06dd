"""Judge a text as a request of its own: from its weighed candidates to drafts, and to what is done with them."""

from dataclasses import replace
from functools import cached_property

from fsm_call.judging import policy
from fsm_call.judging.amendment import with_halves_of
from fsm_call.judging.case import Case
from fsm_call.judging.confidence import Weights, chance, log_odds, weigh
from fsm_call.judging.decision import ABSTAINING, Decision
from fsm_call.judging.findings import Candidate, Findings, Functions
from fsm_call.judging.replies import is_assent
from fsm_call.judging.state import Doubt, Draft, State
from fsm_call.judging.verdicts import Verdicts, with_details
from fsm_call.values.evidence import Evidence


def valid(draft: Draft, functions: Functions) -> Draft:
    """A draft without the values that its function doesn't take, which are asked for again."""
    if functions.accepts(draft.name, draft.values):
        return draft
    invalid = [key for key, value in draft.values.items() if not functions.accepts(draft.name, {key: value})]
    kept = {key: value for key, value in draft.values.items() if key not in invalid}
    if not functions.accepts(draft.name, kept):  # they only clash with each other
        invalid, kept = list(draft.values), {}
    doubts = draft.doubts | dict.fromkeys(invalid, Doubt(kind="invalid"))
    return draft.model_copy(update={"values": kept, "doubts": doubts})


class RequestJudge:
    """For one text and its findings."""

    def __init__(self, case: Case, said: Evidence, findings: Findings, weights: Weights) -> None:
        self._case, self._said, self._findings, self._weights = case, said, findings, weights
        self._weighed, self._verdicts = weigh(findings, weights), Verdicts(case)
        self._start = State(prompt=said.text, language=said.language)

    @cached_property
    def _best(self) -> tuple[float, Candidate]:
        """A candidate with its confidence: the first if it is enough for a call, else the likeliest function's best."""
        ranked, name = self._weighed.ranked, next(iter(self._weighed.functions))
        first = next(entry for entry in ranked if entry[1] is self._findings.candidates[0])
        best = next((entry for entry in ranked if entry[1].proposal.name == name), ranked[0])
        return first if first[0] >= self._case.least else best

    def decision(self, is_function_settled: bool) -> Decision:
        weighed, findings = self._weighed, self._findings
        if not weighed.ranked:
            return replace(self._verdicts.no_command(), functions=weighed.functions)
        confidence, best = self._best
        if confidence < self._case.least and is_assent(self._said.text, self._said.language):  # to no question
            return self._verdicts.no_command()
        mass = weighed.mass(best.proposal.name)
        if findings.further:
            confidence = mass = min(confidence, *(chance(log_odds(other, self._weights)) for other in findings.further))
        drafts = tuple(map(self._draft, [best, *findings.further]))
        refers_back = any(argument.source in ("previous", "context") for argument in best.proposal.arguments.values())
        understood = None if refers_back or best.unused or findings.requests else drafts[0].values
        state = self._start.model_copy(update={"drafts": drafts, "understood": understood})
        if confidence < self._case.least and findings.requests:
            return replace(self._on_several_wishes(state), confidence=confidence)
        if not (confidence >= self._case.least and self._case.vouches_for(best)):  # or else they are only an aside
            state = state.model_copy(update={"unused": tuple(self._said.text[slice(*span)] for span in best.unused)})
        decision = self._on_best(state, confidence, mass, is_function_settled)
        is_command = max(weighed.is_command, 0.0 if decision.status in ABSTAINING else self._chance_of_rest(best))
        return with_details(replace(decision, is_command=is_command, functions=weighed.functions), best.proposal)

    def _on_best(self, state: State, confidence: float, mass: float, is_function_settled: bool) -> Decision:
        """`confidence` is that of the best candidate, and `mass` that of all the candidates for its function."""
        least, low, on_drafts = self._case.least, self._case.thresholds.reject, self._verdicts.on_drafts
        is_incomplete = any(doubt.kind != "proposed" for draft in state.drafts for doubt in draft.doubts.values())
        is_contested = not (state.drafts[1:] or self._is_certain(state.drafts[0].name))
        if is_contested and confidence >= least:
            return replace(self._on_doubtful_function(state, is_incomplete), confidence=confidence)
        if confidence >= least or (state.unused and self._chance_of_rest(self._best[1]) >= least):
            return on_drafts(state, confidence)
        if (
            state.drafts[1:] and mass >= low and not state.unused
        ):  # a question about one value wouldn't show the other calls
            return self._verdicts.on_options(state.model_copy(update={"options": (state.drafts[0].name,)}))
        if not state.unused and mass >= (low if is_function_settled else least):
            return on_drafts(self._disputed(state), confidence)
        if not state.unused and is_incomplete and mass >= low:
            return on_drafts(state, confidence, names_the_function=True)
        return replace(self._on_doubtful_function(state, is_incomplete), confidence=confidence)

    def _is_certain(self, name: str) -> bool:
        """Whether a function is likely enough, and far enough ahead of the next, if any fits."""
        functions, thresholds = self._weighed.functions, self._case.thresholds
        lead = functions[name] - max((share for other, share in functions.items() if other != name), default=0.0)
        return functions[name] >= thresholds.choice and lead >= thresholds.margin

    def _on_doubtful_function(self, state: State, is_incomplete: bool) -> Decision:
        weighed, thresholds = self._weighed, self._case.thresholds
        if weighed.is_command < thresholds.reject:
            return self._verdicts.no_command()
        names, is_certain = list(weighed.functions), self._is_certain(state.drafts[0].name)
        if not is_certain and weighed.is_command < thresholds.accept:
            return self._verdicts.help()
        if is_certain and state.drafts[0].doubts and not (state.unused or state.drafts[1:]):
            return self._verdicts.on_drafts(state, names_the_function=is_incomplete)
        offered = state if is_certain and not (state.unused or is_incomplete) else self._start
        decision = self._verdicts.on_options(offered.model_copy(update={"options": tuple(names[: 2 - is_certain])}))
        return replace(decision, unused=list(state.unused))

    def _on_several_wishes(self, state: State) -> Decision:
        """Ask which one to carry out, where a text asks for more calls than are allowed."""
        wishes, weighed = self._findings.requests, self._weighed
        options = tuple(dict.fromkeys(wishes))[:2]
        return replace(
            self._verdicts.on_options((self._start if options[1:] else state).model_copy(update={"options": options})),
            is_command=max(weighed.is_command, self._case.thresholds.accept),
            functions={name: wishes.count(name) / len(wishes) for name in weighed.functions},
        )

    def _chance_of_rest(self, candidate: Candidate) -> float:
        """The probability that a candidate is right for the text without its unused words."""
        if candidate.check_of_rest is None:
            return 0.0
        signals = candidate.signals._replace(check=candidate.check_of_rest, has_unused=0.0)
        return chance(log_odds(candidate._replace(signals=signals), self._weights))

    def _draft(self, candidate: Candidate) -> Draft:
        case, proposal, review = self._case, candidate.proposal, self._case.review
        if case.state.stage == "after a call":
            last, known = case.state.drafts[-1], review.functions.signatures
            proposal = with_halves_of(last, known[last.name], proposal, known[proposal.name], self._said)
        review = review if self._said is review.texts[0] else review._replace(texts=[self._said])
        signals = candidate.signals
        if (signals.is_pointed or signals.is_variant) and chance(signals.check) < policy.EVEN:
            # Nobody said such a name, and no model stands by it, so it isn't worth suggesting.
            proposal = proposal.without(*review.unstated_names(proposal))
        doubts, is_destructive = review.doubts(proposal, self._vouched(candidate)), candidate.effect == "destroys"
        draft = Draft(name=proposal.name, values=proposal.values, doubts=doubts, is_destructive=is_destructive)
        return valid(draft, review.functions)

    def _vouched(self, candidate: Candidate) -> list[str]:
        """The parameters whose choices need no words.

        The checker only has to agree where a taught app or a fallback is sure, and on a required boolean, whose other
        value it saw.
        """
        parameters = self._case.review.functions.signatures[candidate.proposal.name].parameters
        agrees = chance(candidate.signals.check) > policy.EVEN
        is_trusted = self._findings.is_learned or candidate.proposal.source in policy.TRUST
        if self._case.vouches_for(candidate) or (agrees and is_trusted and self._best[0] >= policy.SETTLED):
            return list(candidate.proposal.arguments)
        return [p.name for p in parameters if agrees and p.is_required and p.types == {"boolean"}]

    def _disputed(self, state: State) -> State:
        """The state with a doubt on each value that the runner-up for the same function has otherwise."""
        draft, *further = state.drafts
        if draft.doubts:
            return state
        rivals = (rival.proposal for _, rival in self._weighed.ranked[1:])
        other = next((rival.values for rival in rivals if rival.name == draft.name), {})
        if not (keys := [key for key, value in draft.values.items() if other.get(key) != value] or [*draft.values][:1]):
            return state.model_copy(update={"options": (draft.name,)})
        doubted = draft.model_copy(update={"doubts": dict.fromkeys(keys, Doubt(kind="proposed"))})
        return state.model_copy(update={"drafts": (doubted, *further)})
