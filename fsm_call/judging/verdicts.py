"""From a state to its decision. Every status is given here."""

from dataclasses import replace

from fsm_call.call import Call
from fsm_call.judging.case import Case
from fsm_call.judging.decision import Decision, Status
from fsm_call.judging.questions import Asker, open_doubt
from fsm_call.judging.state import Doubt, Draft, Stage, State
from fsm_call.proposal import Proposal


class Verdicts:
    """The decisions that one case can end in."""

    def __init__(self, case: Case) -> None:
        self._case, self._functions = case, case.review.functions.signatures

    def on_drafts(
        self, state: State, confidence: float = 1.0, needs_a_yes: bool | None = None, names_the_function: bool = False
    ) -> Decision:
        """Ask about a doubt, ask for a yes, or call. By default, a destructive call `needs_a_yes`."""
        if state.options:
            return self.on_options(state)
        state = state.model_copy(update={"drafts": tuple(map(self._with_lacking, state.drafts))})
        is_destructive = any(draft.is_destructive for draft in state.drafts)
        status: Status
        stage: Stage
        if state.unused or open_doubt(state):
            status, stage = "clarify_arguments", "awaiting a value"
            confidence = min(confidence, self._case.thresholds.reject)
        elif (is_destructive and self._case.confirms) if needs_a_yes is None else needs_a_yes:
            status, stage = "confirm", "awaiting a confirmation"
        else:
            status, stage = "call", "after a call"
        state, (first, *further) = state.model_copy(update={"stage": stage}), map(self._call, state.drafts)
        return Decision(
            status,
            1.0,
            confidence,
            {name: float(name == first.name) for name in self._functions},
            call=first,
            unsure=list(dict.fromkeys(key for call in (first, *further) for key in call.unsure)),
            further=further,
            question=self._question(state, names_the_function),
            is_destructive=is_destructive,
            replaces=Call(state.replaces.name, state.replaces.values) if state.replaces else None,
            unused=list(state.unused),
            state=state.model_copy(update={"replaces": None}) if status == "call" else state,
        )

    def on_assent(self, state: State) -> Decision:
        """The calls that the user has said yes to."""
        decision = self.on_drafts(state, needs_a_yes=False)
        return replace(decision, is_confirmed=decision.status == "call")

    def on_options(self, state: State) -> Decision:
        """Ask which function is meant, or whether one call is."""
        state = state.model_copy(update={"stage": "awaiting a choice"})
        functions = {name: (name in state.options) / len(state.options) for name in self._functions}
        question = self._question(state)
        return Decision("clarify", 1.0, 0.0, functions, options=list(state.options), question=question, state=state)

    def no_command(self) -> Decision:
        return Decision("not_a_command", 0.0, 0.0, dict.fromkeys(self._functions, 0.0))

    def help(self) -> Decision:
        """List the functions, and leave nothing open."""
        return replace(self.no_command(), status="show_help", options=list(self._functions))

    def _question(self, state: State, names_the_function: bool = False) -> str | None:
        asker = Asker(self._functions, state.language, self._case.review.texts[0].setting)
        return asker.question(state, names_the_function)

    def _with_lacking(self, draft: Draft) -> Draft:
        """With a doubt for each required value that it lacks, and its doubts in the order of the parameters."""
        parameters = self._functions[draft.name].parameters
        lacking = {p.name: Doubt(kind="missing") for p in parameters if p.is_required and p.name not in draft.values}
        doubts, order = lacking | draft.doubts, [parameter.name for parameter in parameters]
        keys = sorted(doubts, key=lambda key: (doubts[key].kind == "proposed", order.index(key) if key in order else 0))
        return draft.model_copy(update={"doubts": {key: doubts[key] for key in keys}})

    def _call(self, draft: Draft) -> Call:
        required = [p.name for p in self._functions[draft.name].parameters if p.is_required]
        missing = [key for key in required if key not in draft.values]
        return Call(
            draft.name, draft.values, unsure=[key for key in draft.doubts if key not in missing], missing=missing
        )


def with_details(decision: Decision, proposal: Proposal) -> Decision:
    """A decision with what a proposal says of its call's values: their places, probabilities and lost guesses."""
    if not decision.call:
        return decision
    arguments = {key: argument for key, argument in proposal.arguments.items() if key in decision.call.parameters}
    return replace(
        decision,
        call=replace(decision.call, truncated=proposal.is_truncated, left_out=list(proposal.left_out)),
        arguments={key: dict(argument.options) for key, argument in arguments.items() if argument.options},
        spans={key: argument.span for key, argument in arguments.items() if argument.span},
        source=proposal.source,
    )
