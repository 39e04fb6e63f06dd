"""Whether a call that a model made under `tool_choice: auto` was asked for.

An agent does one step at a time, with values from earlier turns. So such a call needn't do all that was asked.
"""

from typing import TYPE_CHECKING

from fsm_call.call import Call
from fsm_call.calling.checking import Checking
from fsm_call.calling.request import Request
from fsm_call.encoder.guard import effect_of, speech_acts
from fsm_call.judging.confidence import chance
from fsm_call.judging.findings import Need
from fsm_call.judging.policy import least_for_an_agent
from fsm_call.judging.replies import is_assent
from fsm_call.proposal import Argument, Proposal, Span, Turn
from fsm_call.values.evidence import Evidence
from fsm_call.values.kinds import field_of
from fsm_call.values.lexicon import joints
from fsm_call.values.linking import grounded

if TYPE_CHECKING:
    from fsm_call.encoder.tagger.folder import LearnedModel

_STEPS = 8  # that are tried


def is_asked_for(request: Request, call: Call, learned: "LearnedModel | None", least_to_decide: float) -> bool:
    effect, said = effect_of(request.offered.given.by_name[call.name]), request.evidence[0]
    least = least_for_an_agent(effect, request.follows_result, request.options.thresholds, least_to_decide)
    is_a_reply = sum(message["role"] == "user" for message in request.messages) > 1
    if not least or (is_a_reply and is_assent(said.text, said.language, call.name)):
        return True
    acts = speech_acts(said.text, said.setting.conventions.language)
    if 1 - acts["negation"] - acts["question"] < request.options.thresholds.reject and not request.follows_result:
        return False
    parameters = request.offered.outline.signatures[call.name].parameters
    arguments = {
        key: grounded(Argument(value, 1.0, "previous"), field_of(parameters, key), said)
        for key, value in call.parameters.items()
    }
    arguments = {
        key: a._replace(source="language model") if a.span or isinstance(a.value, bool) else a
        for key, a in arguments.items()
    }
    turns: list[Turn] = ["request", "answer", "amendment"] if is_a_reply else ["request"]
    for turn in turns:
        asked = tuple(key for key, argument in arguments.items() if argument.span and turn == "answer")
        checking = Checking(request, Need(turn, said.text, call.name, asked), learned)
        scores = checking.check([Proposal(call.name, arguments)])
        scores += [pointed[0] for span in (None, *_steps(said)) if (pointed := checking.point(call.name, span))]
        if any(score is not None and chance(score) >= least for score in scores):
            return True
    return False


def _steps(said: Evidence) -> list[Span]:
    """The parts that "and" or "then" join. A comma or a stop alone may lead to a retraction, and parts nothing."""
    cuts = [joint for joint in joints(said.text, said.language) if any(map(str.isalpha, said.text[slice(*joint)]))]
    edges = [0, *(edge for cut in cuts[:_STEPS] for edge in cut), len(said.text)]
    return list(zip(edges[::2], edges[1::2], strict=True)) if cuts else []
