"""The judge: from a state and checked proposals to a decision. Nothing outside this folder gives a status.

It is a pure function. Where it lacks the findings for some text, it returns that need, and its caller comes again.

| state                   | besides cancelling and a new request, a reply may |
|-------------------------|----------------------------------------------------|
| idle                    | only be a request                                  |
| awaiting a value        | give it, accept the proposed one, or skip it       |
| awaiting a choice       | name one of the options                            |
| awaiting a confirmation | assent, or amend the call, which is asked again    |
| after a call            | amend it, or refer to its values                   |

A reply that is none of these leaves the state as it is.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from fsm_call.judging import policy
from fsm_call.judging.account import used_spans
from fsm_call.judging.amendment import amended
from fsm_call.judging.case import Case
from fsm_call.judging.confidence import Weights, weigh
from fsm_call.judging.decision import ACTING, Decision
from fsm_call.judging.findings import Candidate, Findings, Functions, Need
from fsm_call.judging.questions import either_or, open_doubt
from fsm_call.judging.replies import changes_a_list, is_assent, is_bare, is_correcting, is_refusal, is_skip, picked
from fsm_call.judging.requests import RequestJudge, valid
from fsm_call.judging.state import IDLE, Doubt, Stage, State
from fsm_call.judging.verdicts import Verdicts, with_details
from fsm_call.proposal import Proposal, Span, Turn
from fsm_call.signature import Parameter
from fsm_call.values.evidence import Evidence
from fsm_call.values.kinds import field_of
from fsm_call.values.linking import is_free_text


class _Lacking(Exception):
    """Ends a hearing that needs findings which it wasn't given."""

    def __init__(self, need: Need) -> None:
        self.need = need


class _Reply(NamedTuple):
    """A text, read as an answer or an amendment."""

    confidence: float
    state: State  # with its values joined to the drafts
    candidate: Candidate


def judge(case: Case, findings: Mapping[Need, Findings]) -> Decision | Need:
    """The decision on a text, or what has to be found out first."""
    try:
        return _Hearing(case, findings).decision()
    except _Lacking as lacking:
        return lacking.need


def fitting(state: State, functions: Functions) -> State:
    """The state itself, or the idle one if the functions have changed so that it no longer fits them."""
    known = functions.signatures
    if not all(name in known for name in (*state.options, *(draft.name for draft in state.drafts))):
        return IDLE
    is_about_nothing = state.stage != "idle" and not (
        state.drafts or (state.stage == "awaiting a choice" and state.options)
    )
    return IDLE if is_about_nothing or not all(functions.accepts(d.name, d.values) for d in state.drafts) else state


def _staged(state: State) -> State:
    """A bare `{name, parameters}` with nothing in doubt is a call that was made, or one that awaits its yes."""
    if state.stage != "awaiting a value" or state.unused or open_doubt(state):
        return state
    stage = "awaiting a confirmation" if state.drafts[0].is_destructive else "after a call"
    return state.model_copy(update={"stage": stage})


class _Hearing:
    """The transitions, for one text."""

    def __init__(self, case: Case, findings: Mapping[Need, Findings]) -> None:
        self._state = _staged(fitting(case.state, case.review.functions))
        self._case, self._findings = case._replace(state=self._state), findings
        self._said, self._functions, self._verdicts = case.review.texts[0], case.review.functions, Verdicts(case)

    def decision(self) -> Decision:
        transitions: dict[Stage, Callable[[], Decision]] = {
            "idle": self._request,
            "awaiting a value": self._after_a_question,
            "awaiting a choice": self._after_options,
            "awaiting a confirmation": self._after_a_warning,
            "after a call": self._after_a_call,
        }
        return transitions[self._state.stage]()

    def _after_a_question(self) -> Decision:
        state, text, on_drafts = self._state, self._said.text, self._verdicts.on_drafts
        is_yes, asked = is_assent(text, state.language, state.drafts[0].name), not state.unused and open_doubt(state)
        if asked and (settled := self._settled_by_code(*asked, is_yes)):
            return on_drafts(settled)
        if is_refusal(text):
            return self._verdicts.no_command()
        if is_yes:  # to the offer to leave the unused words aside, if there was one
            return on_drafts(state.model_copy(update={"unused": ()}))
        reply = self._reply("answer", asked[0], tuple(state.drafts[asked[0]].doubts)) if asked else self._reply()
        return self._reply_or_request(reply) or on_drafts(state)

    def _settled_by_code(self, index: int, key: str, doubt: Doubt, is_yes: bool) -> State | None:
        """The state after an answer that needs no model: a yes, a no, a skip, or one of the values that were listed."""
        state, text, draft = self._state, self._said.text, self._state.drafts[index]
        parameter = field_of(self._functions.signatures[draft.name].parameters, key)
        if doubt.kind == "proposed" and is_yes:  # the question showed the whole call
            return _changed(state, index, {}, [k for k, other in draft.doubts.items() if other.kind == "proposed"])
        is_yes_or_no = parameter.types == {"boolean"} and key not in draft.values and not either_or(parameter)
        if is_yes_or_no and (is_yes or is_refusal(text, is_only_no=True)):
            return _changed(state, index, {key: is_yes}, [key])
        if not parameter.is_required and is_skip(text) and text.strip().lower() not in parameter.names:
            return _changed(state, index, {key: None}, [key])
        if doubt.rivals and (rival := picked(self._said, doubt.rivals)) is not None:
            old = draft.values.get(key)
            value = [rival if item in doubt.rivals else item for item in old] if isinstance(old, list) else rival
            return _changed(state, index, {key: value}, [key])
        return None

    def _after_options(self) -> Decision:
        state, text, verdicts = self._state, self._said.text, self._verdicts
        if is_refusal(text):
            return verdicts.no_command()
        if is_assent(text, state.language):
            return verdicts.on_drafts(state.model_copy(update={"options": ()}) if state.drafts else state)
        name = None if state.drafts else picked(self._said, state.options)
        request = None if name else self._request()
        if request and self._is_only_a_correction(request):
            request = None
        if request and request.call and (request.status in ACTING or request.name not in state.options):
            return request
        if state.drafts:
            return self._reply_or_request(self._reply()) or verdicts.on_options(state)
        if request and request.is_command >= self._case.thresholds.reject:
            name = max(request.functions, key=request.functions.__getitem__)
        if name not in state.options:
            return verdicts.on_options(state)
        return replace(self._request(Need("request", state.prompt, name)), spans={})

    def _is_only_a_correction(self, request: Decision) -> bool:
        """Whether a request is just a value with a word such as "sorry", which says nothing of a function."""
        values = list(request.spans.values())
        return bool(values) and is_correcting(self._said, values) and is_bare(self._said, values)

    def _after_a_warning(self) -> Decision:
        state, text = self._state, self._said.text
        if is_assent(text, state.language, state.drafts[0].name):
            return self._verdicts.on_assent(state)
        if is_refusal(text):
            return self._verdicts.no_command()
        return self._reply_or_request(self._reply()) or self._verdicts.on_drafts(state, needs_a_yes=True)

    def _after_a_call(self) -> Decision:
        last = self._state.drafts[-1]
        self._state = self._state.model_copy(update={"drafts": (last,), "replaces": last})
        is_yes = is_assent(self._said.text, self._state.language)
        if decision := self._reply_or_request(None if is_yes else self._reply()):
            return decision
        request = self._request()
        is_kept = request.status == "not_a_command" and not is_refusal(self._said.text)
        return replace(request, state=self._case.state) if is_kept else request

    def _found(self, need: Need) -> tuple[Findings, Weights]:
        """The findings for a need, and the weights for their kind."""
        if (findings := self._findings.get(need)) is None:
            raise _Lacking(need)
        return findings, self._case.weights["reply" if need.name else "learned" if findings.is_learned else "untaught"]

    def _request(self, need: Need | None = None) -> Decision:
        """The decision on the text as a request of its own. A `need` names an earlier text, and its function."""
        said = Evidence(need.text, self._said.setting) if need else self._said
        return RequestJudge(self._case, said, *self._found(need or Need("request", said.text))).decision(bool(need))

    def _reply(self, turn: Turn = "amendment", index: int = 0, asked: tuple[str, ...] = ()) -> _Reply | None:
        """What the text changes in one draft, if it is likelier than not to be meant so."""
        state, draft, case = self._state, self._state.drafts[index], self._case
        if not (function := self._functions.signatures[draft.name]).parameters:
            return None
        weighed = weigh(*self._found(Need(turn, self._said.text, draft.name, asked)))
        if weighed.mass(draft.name) < policy.EVEN:
            return None
        outcomes = [amended(draft, candidate.proposal, function, self._said) for _, candidate in weighed.ranked]
        (proposal, standing), candidate = outcomes[0], weighed.ranked[0][1]
        # Readings that come to the same call are no rivals.
        alike = zip(weighed.ranked, outcomes, strict=True)
        confidence = sum(own for (own, _), (other, _) in alike if other.values == proposal.values)
        doubts = case.review.doubts(proposal, None if case.vouches_for(candidate) else ()) | standing
        joined = valid(draft.model_copy(update={"values": proposal.values, "doubts": doubts}), self._functions)
        if joined == draft:
            return None
        if confidence < case.least and not joined.doubts:
            given = [key for key in joined.values if key in candidate.proposal.arguments] or list(joined.values)
            joined = joined.model_copy(update={"doubts": dict.fromkeys(given, Doubt(kind="proposed"))})
        unused = () if case.vouches_for(candidate) else tuple(self._said.text[slice(*s)] for s in candidate.unused)
        if not (unused or joined.values.keys() - draft.values):  # no new value can have taken the earlier ones
            unused = state.unused
        drafts = (*state.drafts[:index], joined, *state.drafts[index + 1 :])
        state = state.model_copy(update={"drafts": drafts, "options": (), "unused": unused})
        return _Reply(confidence, state, candidate)

    def _reply_or_request(self, reply: _Reply | None) -> Decision | None:
        """The decision on whichever of the two the text is. None if it is neither."""
        request = self._request()
        if not reply or self._is_new(request, reply):
            is_a_command = request.status == "clarify" and request.is_command >= policy.SETTLED
            return request if request.call or is_a_command else None
        return with_details(self._verdicts.on_drafts(reply.state, reply.confidence), reply.candidate.proposal)

    def _is_new(self, request: Decision, reply: _Reply) -> bool:
        """Whether a text that would also do as a reply is a whole request of its own."""
        if request.status not in ACTING or not request.call:
            return False
        proposal, is_likelier = reply.candidate.proposal, request.confidence > reply.confidence
        if request.name != proposal.name:
            return is_likelier and not self._is_only_a_value(request, proposal)
        changed, values = self._changes(proposal.name, request.call.parameters), used_spans([proposal])
        if all(parameter.items and parameter.names for parameter in changed) and changes_a_list(self._said, values):
            return False
        if self._state.stage == "awaiting a value" and self._has_own_subject(changed, values):
            return True
        # A bare answer may pass for a whole request to the same function, so it must differ in a settled value.
        return bool(changed) and is_likelier

    def _is_only_a_value(self, request: Decision, reply: Proposal) -> bool:
        """Whether a text that passes for a request to another function names no action, and a value is awaited."""
        said, values = self._said, used_spans([reply])
        # A search can make a request of any bare value, so that says nothing against a reply.
        found = self._found(Need("request", said.text))[0].candidates
        is_search = any(own.effect == "reads" for own in found if own.proposal.name == request.name)
        is_awaited = is_search or is_correcting(said, values) or self._state.stage == "awaiting a value"
        names_no_action = is_bare(said, values) and is_bare(said, list(request.spans.values()))
        return (
            is_awaited
            and names_no_action
            and not self._has_own_subject(self._changes(reply.name, reply.values), values)
        )

    def _changes(self, name: str, values: Mapping[str, Any]) -> list[Parameter]:
        """The parameters whose settled values in this function's draft differ from these."""
        draft, function = next(d for d in self._state.drafts if d.name == name), self._functions.signatures[name]
        settled = {key: value for key, value in draft.values.items() if key not in draft.doubts}
        return [field_of(function.parameters, key) for key, value in values.items() if settled.get(key, value) != value]

    def _has_own_subject(self, changed: Sequence[Parameter], values: Sequence[Span]) -> bool:
        """Whether a text changes a title or a name, with no word that makes that a correction."""
        return any(map(is_free_text, changed)) and not is_correcting(self._said, values)


def _changed(state: State, index: int, values: dict[str, Any], settled: Sequence[str]) -> State:
    """A state whose draft has these values, less those that are None, and no doubt about the `settled` ones."""
    draft = state.drafts[index]
    kept = {key: value for key, value in (draft.values | values).items() if values.get(key, True) is not None}
    draft = draft.model_copy(
        update={"values": kept, "doubts": {k: d for k, d in draft.doubts.items() if k not in settled}}
    )
    return state.model_copy(update={"drafts": (*state.drafts[:index], draft, *state.drafts[index + 1 :])})
