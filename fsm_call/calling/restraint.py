"""Only a request for an action may call a function that changes something."""

import math
from collections.abc import Collection, Iterable

from fsm_call.calling.request import Request
from fsm_call.compiler.functions.model import Effect
from fsm_call.encoder.examples import ExampleIndex
from fsm_call.encoder.guard import base_for, effect_of, speech_acts
from fsm_call.encoder.tagger.words import split_words
from fsm_call.probability import sigmoid
from fsm_call.values.identifiers import spaced

_SMOOTHING = 0.02  # what the guard's training leaves for the other acts, even where it is certain
_QUESTION = 8.0
_TAGGED = 5.0  # a factor on the odds, since a tagger judges the same thing, and knows its own functions


def acts_of(request: Request) -> dict[str, float]:
    """The probability of each speech act, for the last thing that the user said."""
    return speech_acts(request.prompt, request.setting.conventions.language)


def effects(request: Request, names: Iterable[str]) -> set[Effect]:
    return {effect_of(request.offered.given.by_name[name]) for name in names}


def is_asked_for(request: Request, names: Collection[str], examples: ExampleIndex, is_tagged: bool = False) -> float:
    """The probability that the user wants these functions to run, and didn't only speak of them."""
    if request.follows_result or effects(request, names) <= {"reads"}:
        return 1.0
    acts, has_asked = acts_of(request), any(message["role"] == "assistant" for message in request.messages)
    chance = acts["action"] + acts["correction"] + acts["agreement"] * has_asked
    # "Stop" and "undo" refuse nothing where a function has that name.
    chance += acts["refusal"] * (_words(request.prompt) <= _words(" ".join(map(spaced, names))))
    # The user's own examples may show that "it's dusty in here" is how one asks.
    if acts["remark"] + acts["question"] > 0.5 and (twin := examples.twin(request.prompt, names)):
        shown = speech_acts(twin, request.setting.conventions.language)
        chance += sum(acts[act] * shown[act] for act in ("remark", "question"))
    if is_tagged:
        chance = _TAGGED * chance / (_TAGGED * chance + 1 - chance)
    return min(chance + _SMOOTHING, 1.0)


def question_odds(request: Request) -> float | None:
    """The log odds that it is a question. None where that alone would load the large multilingual encoder."""
    if base_for(request.prompt, request.setting.conventions.language) != "english":
        return None
    chance = min(max(acts_of(request)["question"], 1e-3), 1 - 1e-3)
    return math.log(chance / (1 - chance))


def leanings(request: Request, names: list[str]) -> dict[str, float]:
    """In words that they explain. "Is the door locked?" is for the function that reads, and not the one that locks."""
    odds = question_odds(request) if len(names) > 1 else None
    if odds is None or odds < -3:
        return {}
    return {name: _QUESTION * sigmoid(odds) for name in names if effects(request, [name]) == {"reads"}}


def corrects_itself(request: Request, names: Iterable[str]) -> bool:
    """After "a, no wait, b", a small language model takes a as often as b."""
    is_first = len(request.messages) == 1 and not request.previous
    return is_first and effects(request, names) != {"reads"} and acts_of(request)["correction"] > 0.5


def _words(text: str) -> set[str]:
    return {word.lower() for word in split_words(text)[0] if word.isalnum()}
