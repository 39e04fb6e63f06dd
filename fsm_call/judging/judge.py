"""The judge: from a state and checked proposals to a decision. Nothing else gives a status or a question.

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

from fsm_call.call import Call
from fsm_call.judging import policy
from fsm_call.judging.amendment import amended, with_halves_of
from fsm_call.judging.confidence import Weighed, Weights, chance, log_odds, score, weigh
from fsm_call.judging.decision import Decision, Status
from fsm_call.judging.findings import Candidate, Findings, Functions, Need
from fsm_call.judging.policy import Thresholds
from fsm_call.judging.questions import Asker, either_or, open_doubt
from fsm_call.judging.replies import is_assent, is_refusal, is_skip, picked
from fsm_call.judging.review import Review
from fsm_call.judging.state import IDLE, Doubt, Draft, Stage, State
from fsm_call.proposal import Proposal, Turn
from fsm_call.values.evidence import Evidence
from fsm_call.values.kinds import field_of
from fsm_call.values.linking import is_free_text


class Case(NamedTuple):
    """All that a decision depends on, apart from the findings."""

    state: State
    review: Review  # it has the functions, and the text that is judged
    thresholds: Thresholds
    weights: Mapping[str, Weights]  # for "untaught", "learned" and "reply"
    least: float  # the confidence that a call needs
    confirms: bool = True  # a destructive call waits for a yes


class _Lacking(Exception):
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


class _Hearing:
    def __init__(self, case: Case, findings: Mapping[Need, Findings]) -> None:
        self._case, self._findings, self._functions = case, findings, case.review.functions
        self._said, self._state = case.review.texts[0], fitting(case.state, case.review.functions)

    def decision(self) -> Decision:
        transitions: dict[Stage, Callable[[], Decision]] = {
            "idle": self._request,
            "awaiting a value": self._after_a_question,
            "awaiting a choice": self._after_options,
            "awaiting a confirmation": self._after_a_warning,
            "after a call": self._after_a_call,
        }
        return transitions[self._stage()]()

    def _stage(self) -> Stage:
        """A bare `{name, parameters}` with nothing in doubt is a call that was made, or one that awaits its yes."""
        state = self._state
        if state.stage == "awaiting a value" and not (state.unused or open_doubt(state)):
            stage: Stage = "awaiting a confirmation" if state.drafts[0].is_destructive else "after a call"
            self._state = state.model_copy(update={"stage": stage})
        return self._state.stage

    # The transitions

    def _after_a_question(self) -> Decision:
        state, text, asked = self._state, self._said.text, open_doubt(self._state)
        is_yes = is_assent(text, state.language, state.drafts[0].name)
        if state.unused and is_yes:
            return self._standing(state.model_copy(update={"unused": ()}))
        if asked and not state.unused:
            index, key, doubt = asked
            draft = state.drafts[index]
            parameter = field_of(self._functions.signatures[draft.name].parameters, key)
            if doubt.kind == "proposed" and is_yes:  # the question showed the whole call
                return self._standing(
                    _changed(state, index, {}, [k for k, d in draft.doubts.items() if d.kind == "proposed"])
                )
            is_yes_or_no = parameter.types == {"boolean"} and key not in draft.values and not either_or(parameter)
            if is_yes_or_no and (is_yes or is_refusal(text, is_bare=True)):
                return self._standing(_changed(state, index, {key: is_yes}, [key]))
            if not parameter.is_required and is_skip(text) and text.strip().lower() not in parameter.names:
                return self._standing(_changed(state, index, {key: None}, [key]))
            if doubt.rivals and (rival := picked(self._said, doubt.rivals)) is not None:
                old = draft.values.get(key)
                value = [rival if item in doubt.rivals else item for item in old] if isinstance(old, list) else rival
                return self._standing(_changed(state, index, {key: value}, [key]))
        if is_refusal(text):
            return self._nothing(IDLE)
        if is_yes:
            return self._standing(state)
        keys = tuple(state.drafts[asked[0]].doubts) if asked and not state.unused else ()
        reply = self._reply("answer" if keys else "amendment", asked[0] if asked else 0, keys)
        return self._reply_or_request(reply) or self._standing(state)

    def _after_options(self) -> Decision:
        state, text = self._state, self._said.text
        if is_refusal(text):
            return self._nothing(IDLE)
        if is_assent(text, state.language):
            return self._standing(state.model_copy(update={"options": ()})) if state.drafts else self._asking(state)
        name = None if state.drafts else picked(self._said, state.options)
        request = None if name else self._request()
        if request and request.call and (request.status in ("call", "confirm") or request.name not in state.options):
            return request
        if not (name or state.drafts):
            weighed = self._weighed(Need("request", text))[0]
            likeliest = next(iter(weighed.functions), None)
            name = (
                likeliest if likeliest in state.options and weighed.is_command >= self._case.thresholds.reject else None
            )
        if name:
            return replace(self._request(Need("request", state.prompt, name)), spans={})
        return (state.drafts and self._reply_or_request(self._reply("amendment"))) or self._asking(state)

    def _after_a_warning(self) -> Decision:
        state, text = self._state, self._said.text
        if is_refusal(text):
            return self._nothing(IDLE)
        if is_assent(text, state.language, state.drafts[0].name):
            return self._standing(state, is_confirmed=True)
        return self._reply_or_request(self._reply("amendment")) or self._standing(state)

    def _after_a_call(self) -> Decision:
        last = self._state.drafts[-1]
        self._state = self._state.model_copy(update={"drafts": (last,), "replaces": last})
        if decision := self._reply_or_request(self._reply("amendment")):
            return decision
        if (request := self._request()).status != "not_a_command":
            return request
        return replace(request, state=IDLE if is_refusal(self._said.text) else self._case.state)

    # Reading a text as a reply, and as a request

    def _weighed(self, need: Need) -> tuple[Weighed, Findings]:
        if (findings := self._findings.get(need)) is None:
            raise _Lacking(need)
        kind = "reply" if need.turn != "request" or need.name else "learned" if findings.is_learned else "untaught"
        return weigh(findings, self._case.weights[kind]), findings

    def _reply(self, turn: Turn, index: int = 0, asked: tuple[str, ...] = ()) -> _Reply | None:
        """What the text changes in one draft, if it is likelier than not to be meant so."""
        state, draft = self._state, self._state.drafts[index]
        function = self._functions.signatures[draft.name]
        if not function.parameters:
            return None
        weighed, _ = self._weighed(Need(turn, self._said.text, draft.name, asked))
        if not weighed.ranked or weighed.mass(draft.name) < 0.5:
            return None
        confidence, candidate = weighed.ranked[0]
        proposal, standing = amended(draft, candidate.proposal, function, self._said)
        doubts = self._doubts(proposal, candidate) | standing
        joined = self._valid(draft.model_copy(update={"values": proposal.values, "doubts": doubts}))
        if joined == draft:
            return None
        if confidence < self._case.least and not joined.doubts:
            joined = joined.model_copy(
                update={
                    "doubts": dict.fromkeys([*candidate.proposal.values.keys() & joined.values], Doubt(kind="proposed"))
                }
            )
        drafts = (*state.drafts[:index], joined, *state.drafts[index + 1 :])
        unused = self._unused(candidate, self._said) or (
            state.unused if not joined.values.keys() - draft.values else ()
        )
        return _Reply(
            confidence, state.model_copy(update={"drafts": drafts, "options": (), "unused": unused}), candidate
        )

    def _reply_or_request(self, reply: _Reply | None) -> Decision | None:
        """The decision on whichever the text is. None if it is neither."""
        request = self._request()
        is_whole, is_request = request.status in ("call", "confirm"), request.call is not None
        if not reply:
            return request if is_request else None
        if is_request and (draft := next((d for d in self._state.drafts if d.name == request.name), None)):
            # It must tell of another thing, since a bare answer may pass for a whole request to the same function.
            given = {key: value for key, value in draft.values.items() if key not in draft.doubts}
            others = [key for key, value in (request.parameters or {}).items() if given.get(key, value) != value]
            parameters = self._functions.signatures[draft.name].parameters
            has_own_subject = bool(others) and (
                self._state.stage == "awaiting a value"
                and any(is_free_text(field_of(parameters, key)) for key in others)
            )
            if is_whole and (has_own_subject or (others and request.confidence > reply.confidence)):
                return request
        elif is_whole and request.confidence > reply.confidence:
            return request
        return self._shown(self._standing(reply.state, reply.confidence), reply.candidate.proposal)

    def _request(self, need: Need | None = None) -> Decision:
        """The decision on a text as a request of its own. A `need` names an earlier text, and its function."""
        need, thresholds = need or Need("request", self._said.text), self._case.thresholds
        said = self._said if need.text == self._said.text else Evidence(need.text, self._said.setting)
        weighed, findings = self._weighed(need)
        names, start = list(weighed.functions), State(prompt=need.text, language=said.language)
        nothing = Decision("not_a_command", weighed.is_command, 0.0, weighed.functions)
        if not weighed.ranked:
            return nothing
        confidence, best = weighed.ranked[0]
        candidates, least, mass = [best, *findings.further], self._case.least, weighed.mass(best.proposal.name)
        weights = self._case.weights["learned" if findings.is_learned else "untaught"]
        if findings.further:
            confidence = mass = min(confidence, *(chance(log_odds(other, weights)) for other in findings.further))
        nothing = replace(nothing, confidence=confidence)
        state = start.model_copy(update={"drafts": tuple(self._draft(own, said) for own in candidates)})
        if confidence < least and findings.requests:
            functions = {name: findings.requests.count(name) / len(findings.requests) for name in names}
            options = tuple(dict.fromkeys(findings.requests))[:2]
            decision = self._asking(
                start.model_copy(update={"options": options})
                if options[1:]
                else state.model_copy(update={"options": options})
            )
            return replace(
                decision,
                is_command=max(weighed.is_command, thresholds.accept),
                confidence=confidence,
                functions=functions,
            )
        rest = 0.0
        if best.check_of_rest is not None:
            rest = chance(score(best.signals._replace(check=best.check_of_rest, has_unused=0.0), weights.call))
        if unused := self._unused(best, said, is_harmless=confidence >= least):
            state = state.model_copy(update={"unused": unused})
        is_incomplete = any(doubt.kind != "proposed" for draft in state.drafts for doubt in draft.doubts.values())
        if (
            confidence >= least
            or (unused and rest >= least)
            or (need.name and not unused and mass >= thresholds.reject)
        ):
            decision = self._standing(
                state if confidence >= least or unused else self._disputed(state, weighed), confidence
            )
        elif mass >= least and not unused:
            decision = self._standing(self._disputed(state, weighed), confidence)
        elif is_incomplete and mass >= thresholds.reject and not unused:
            decision = self._standing(state, confidence, names_the_function=True)
        elif weighed.is_command < thresholds.reject:
            return nothing
        else:
            top, second, *_ = *weighed.functions.values(), 0.0
            is_certain = (
                top >= thresholds.choice and top - second >= thresholds.margin and names[0] == best.proposal.name
            )
            if not is_certain and weighed.is_command < thresholds.accept:
                return replace(nothing, status="show_help", options=list(self._functions.signatures))
            offered = state if is_certain and not (unused or is_incomplete) else start
            decision = self._asking(offered.model_copy(update={"options": tuple(names[:2])}))
            decision = replace(decision, confidence=confidence, unused=list(unused))
        decision = replace(decision, is_command=max(weighed.is_command, rest), functions=weighed.functions)
        return self._shown(decision, best.proposal) if decision.call else decision

    def _draft(self, candidate: Candidate, said: Evidence) -> Draft:
        proposal, known = candidate.proposal, self._functions.signatures
        if self._state.stage == "after a call":
            last = self._state.drafts[-1]
            proposal = with_halves_of(last, known[last.name], proposal, known[proposal.name], said)
        doubts, is_destructive = self._doubts(proposal, candidate, said), candidate.effect == "destroys"
        return self._valid(
            Draft(name=proposal.name, values=proposal.values, doubts=doubts, is_destructive=is_destructive)
        )

    def _doubts(self, proposal: Proposal, candidate: Candidate, said: Evidence | None = None) -> dict[str, Doubt]:
        review = self._case.review if said in (None, self._said) else self._case.review._replace(texts=[said])
        return review.doubts(
            proposal, chance(candidate.signals.check) >= min(policy.VOUCHED, self._case.thresholds.choice)
        )

    def _valid(self, draft: Draft) -> Draft:
        """Without the values that its function doesn't take, which are asked for again."""
        accepts = self._functions.accepts
        if accepts(draft.name, draft.values):
            return draft
        invalid = [key for key, value in draft.values.items() if not accepts(draft.name, {key: value})]
        kept = {key: value for key, value in draft.values.items() if key not in invalid}
        if not accepts(draft.name, kept):  # they only clash with each other
            invalid, kept = list(draft.values), {}
        return draft.model_copy(
            update={"values": kept, "doubts": draft.doubts | dict.fromkeys(invalid, Doubt(kind="invalid"))}
        )

    def _unused(self, candidate: Candidate, said: Evidence, is_harmless: bool = True) -> tuple[str, ...]:
        """The words that a call doesn't carry out. Those in an aside don't count, and the checker tells which are."""
        if is_harmless and chance(candidate.signals.check) >= min(policy.VOUCHED, self._case.thresholds.choice):
            return ()
        return tuple(said.text[slice(*span)] for span in candidate.unused)

    def _disputed(self, state: State, weighed: Weighed) -> State:
        """With a doubt on each value that the runner-up for the same function has otherwise."""
        draft, *further = state.drafts
        rivals = [
            candidate.proposal.values for _, candidate in weighed.ranked[1:] if candidate.proposal.name == draft.name
        ]
        other = rivals[0] if rivals else {}
        keys = [key for key, value in draft.values.items() if other.get(key) != value] or [*draft.values][:1]
        if draft.doubts or not keys:
            return state if draft.doubts else state.model_copy(update={"options": (draft.name,)})
        doubted = draft.model_copy(update={"doubts": dict.fromkeys(keys, Doubt(kind="proposed"))})
        return state.model_copy(update={"drafts": (doubted, *further)})

    # From a state to its decision

    def _standing(
        self, state: State, confidence: float = 1.0, is_confirmed: bool = False, names_the_function: bool = False
    ) -> Decision:
        """The decision on some drafts: ask about a doubt, ask for a yes, or call."""
        if state.options:
            return self._asking(state)
        is_repeated = state is self._state and state.stage == "awaiting a confirmation"
        state = state.model_copy(update={"drafts": tuple(map(self._with_lacking, state.drafts))})
        is_destructive = any(draft.is_destructive for draft in state.drafts)
        status: Status
        stage: Stage
        if state.unused or open_doubt(state):
            status, stage, confidence = (
                "clarify_arguments",
                "awaiting a value",
                min(confidence, self._case.thresholds.reject),
            )
        elif not is_confirmed and ((is_destructive and self._case.confirms) or is_repeated):
            status, stage = "confirm", "awaiting a confirmation"
        else:
            status, stage = "call", "after a call"
        state, (first, *further) = state.model_copy(update={"stage": stage}), map(self._call, state.drafts)
        return Decision(
            status,
            1.0,
            confidence,
            {name: float(name == first.name) for name in self._functions.signatures},
            call=first,
            unsure=list(dict.fromkeys(key for call in (first, *further) for key in call.unsure)),
            further=further,
            question=self._asker(state).question(state, names_the_function),
            is_destructive=is_destructive,
            is_confirmed=is_confirmed and status == "call",
            replaces=Call(state.replaces.name, state.replaces.values) if state.replaces else None,
            unused=list(state.unused),
            state=state.model_copy(update={"replaces": None}) if status == "call" else state,
        )

    def _with_lacking(self, draft: Draft) -> Draft:
        """With a doubt for each required value that it lacks, and its doubts in the order of the parameters."""
        parameters = self._functions.signatures[draft.name].parameters
        lacking = {p.name: Doubt(kind="missing") for p in parameters if p.is_required and p.name not in draft.values}
        doubts, order = lacking | draft.doubts, [parameter.name for parameter in parameters]
        keys = sorted(doubts, key=lambda key: (doubts[key].kind == "proposed", order.index(key) if key in order else 0))
        return draft.model_copy(update={"doubts": {key: doubts[key] for key in keys}})

    def _call(self, draft: Draft) -> Call:
        required = [p.name for p in self._functions.signatures[draft.name].parameters if p.is_required]
        missing = [key for key in required if key not in draft.values]
        return Call(
            draft.name, draft.values, unsure=[key for key in draft.doubts if key not in missing], missing=missing
        )

    def _asking(self, state: State) -> Decision:
        """The decision that asks which function is meant, or whether one call is."""
        state = state.model_copy(update={"stage": "awaiting a choice"})
        functions = {name: (name in state.options) / len(state.options) for name in self._functions.signatures}
        question = self._asker(state).question(state)
        return Decision("clarify", 1.0, 0.0, functions, options=list(state.options), question=question, state=state)

    def _nothing(self, state: State) -> Decision:
        return Decision("not_a_command", 0.0, 0.0, dict.fromkeys(self._functions.signatures, 0.0), state=state)

    def _asker(self, state: State) -> Asker:
        return Asker(self._functions.signatures, state.language, self._said.setting)

    def _shown(self, decision: Decision, proposal: Proposal) -> Decision:
        """With what a proposal says of its values: their places, their probabilities, and the guesses that it lost."""
        assert decision.call
        arguments = {key: argument for key, argument in proposal.arguments.items() if key in decision.call.parameters}
        return replace(
            decision,
            call=replace(decision.call, truncated=proposal.is_truncated, left_out=list(proposal.left_out)),
            arguments={key: dict(argument.options) for key, argument in arguments.items() if argument.options},
            spans={key: argument.span for key, argument in arguments.items() if argument.span},
            source=proposal.source,
        )


def _changed(state: State, index: int, values: dict[str, Any], settled: Sequence[str]) -> State:
    """A state whose draft has these values, less those that are None, and no doubt about the `settled` ones."""
    draft = state.drafts[index]
    kept = {key: value for key, value in (draft.values | values).items() if values.get(key, True) is not None}
    draft = draft.model_copy(
        update={"values": kept, "doubts": {k: d for k, d in draft.doubts.items() if k not in settled}}
    )
    return state.model_copy(update={"drafts": (*state.drafts[:index], draft, *state.drafts[index + 1 :])})
