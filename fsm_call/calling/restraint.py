"""Only a request for an action may call a function that changes something."""

from collections.abc import Iterable

from fsm_call.calling.request import Request
from fsm_call.compiler.functions.model import Effect
from fsm_call.encoder.guard import effect_of, speech_acts

_SMOOTHING = 0.02  # what the guard's training leaves for the other acts, even where it is certain
_TAGGED = 5.0  # a factor on the odds, since a tagger judges the same thing, and knows its own functions
_SELF_CORRECTED = 0.4  # after "a, no wait, b", a small language model takes a as often as b


def acts_of(request: Request) -> dict[str, float]:
    """The probability of each speech act, for the last thing that the user said."""
    return speech_acts(request.prompt, request.setting.conventions.language)


def effects(request: Request, names: Iterable[str]) -> set[Effect]:
    return {effect_of(request.offered.given.by_name[name]) for name in names}


def is_asked_for(request: Request, names: Iterable[str], is_tagged: bool = False) -> float:
    """The probability that the user wants these functions to run, and didn't only speak of them."""
    if request.follows_result or effects(request, names) <= {"reads"}:
        return 1.0
    acts, has_asked = acts_of(request), any(message["role"] == "assistant" for message in request.messages)
    corrected = acts["correction"] * (1 if is_tagged or has_asked or request.previous else _SELF_CORRECTED)
    chance = acts["action"] + corrected + acts["agreement"] * has_asked
    if is_tagged:
        chance = _TAGGED * chance / (_TAGGED * chance + 1 - chance)
    return min(chance + _SMOOTHING, 1.0)
