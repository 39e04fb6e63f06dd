"""The sentence with which an app can ask for what a decision lacks."""

import re
from collections.abc import Mapping, Sequence

from fsm_call.calling.decision import Decision, Thresholds
from fsm_call.compiler.schema.parameters import Parameter, Signature
from fsm_call.jsontext import spell
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import field_of

_USUAL = Thresholds()
_LISTED = 6  # choices of an enum


def question_for(decision: Decision, functions: Mapping[str, Signature], thresholds: Thresholds = _USUAL) -> str | None:
    if decision.status == "clarify":
        is_clear = decision.functions[decision.options[0]] >= thresholds.choice  # only the wish for it is in doubt
        wishes = [_phrase(functions[name].description, name) for name in decision.options[: 1 if is_clear else 2]]
        return f"Do you want to {_joined(wishes, 'or')}?"
    if decision.status != "clarify_arguments" or not decision.call:
        return None
    parameters, values = functions[decision.call.name].parameters, decision.call.parameters
    asked = decision.missing or [key for key in decision.unsure if key not in values]
    if asked:
        name = decision.call.name  # if it is in doubt, an answer confirms it too
        return asking_for(functions[name], asked, decision.functions.get(name, 1.0) < thresholds.choice)
    doubted = [f"{spell(values[key])} for {_subject(field_of(parameters, key))}" for key in decision.unsure]
    return f"Did you mean {_joined(doubted, 'and')}?"


def asking_for(function: Signature, keys: Sequence[str], names_it: bool = False) -> str:
    wanted = _joined([_wanted(field_of(function.parameters, key)) for key in keys], "and")
    return f"{f'To {_phrase(function.description, function.name)}, can' if names_it else 'Can'} you tell me {wanted}?"


def _wanted(parameter: Parameter) -> str:
    choices = [spaced(str(choice)) for choice in parameter.choices if isinstance(choice, str)]
    return _subject(parameter) + (f" ({_joined(choices, 'or')})" if 1 < len(choices) <= _LISTED else "")


def _subject(parameter: Parameter) -> str:
    phrase = re.sub(r"^(an?|the) ", "", _phrase(parameter.description, parameter.name))
    return phrase if re.match(r"(wh(ether|at|o|ere|en|ich)|how|if)\b", phrase) else f"the {phrase}"


def _phrase(description: str, name: str) -> str:
    """A description's first clause, as it would stand inside a sentence."""
    clause = re.split(r"[.;:]\s|\.$|\s\(|, (?:as|e\.g|such as|in the)\b|\n", description.strip())[0].strip()
    if not clause or len(clause) > 100:
        return spaced(name).lower()
    return clause if clause[:2].isupper() else clause[0].lower() + clause[1:]


def _joined(items: Sequence[str], word: str) -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else items[0]
