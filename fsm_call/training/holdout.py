"""The examples that training doesn't see at first: choosing them, and fitting the probabilities on them."""

import math
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from fsm_call.batch.evaluate.matching import equal_but_for_case
from fsm_call.compiler.functions.example import Example
from fsm_call.encoder.tagger.filling import Filler
from fsm_call.encoder.tagger.tagging import Tagger, Temperatures
from fsm_call.signature import Signature
from fsm_call.training.overruling import wording_of
from fsm_call.values.evidence import Evidence
from fsm_call.values.setting import Place

_SHARE, _BESIDE_TEMPLATES, _MOST = 0.1, 0.3, 200
_LOST, _SURE = 0.02, 1.0  # the share of commands that may fall below these log odds
_MOST_BIAS, _FEW = 8.0, 50
_TEMPERATURES = (1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 4.0)
_USUAL, _PULL = 1.5, 10.0  # few examples say little, so a temperature is held near the usual one


def contradictions(examples: Sequence[Example]) -> list[tuple[Example, Example]]:
    """Pairs with the same words and different calls."""
    first: dict[tuple[str, ...], Example] = {}
    pairs = [(first.setdefault(wording_of(example.prompt), example), example) for example in examples]
    return [
        (a, b)
        for a, b in pairs
        if not equal_but_for_case(*([call.to_dict() for call in example.calls] for example in (a, b)))
    ]


def split(
    examples: Sequence[Example], rng: random.Random, has_templates: bool = False
) -> tuple[list[Example], list[Example]]:
    """The examples to train on, and a tenth of each function's to hold back. Repeats of one wording stay together.

    Beside templates, more are held back, since only they show how real requests do.
    """
    groups: dict[str | None, dict[tuple[str, ...], None]] = defaultdict(dict)
    for example in examples:
        groups[example.calls[0].name if example.calls else None][wording_of(example.prompt)] = None
    share = min(_BESIDE_TEMPLATES if has_templates else _SHARE, _MOST / max(len(examples), 1))
    held = {wording for group in groups.values() for wording in rng.sample(list(group), int(share * len(group) + 0.4))}
    kept = [example for example in examples if wording_of(example.prompt) not in held]
    return kept, [example for example in rng.sample(examples, len(examples)) if wording_of(example.prompt) in held]


def fit_no_command_bias(tagger: Tagger, held: Sequence[Example]) -> float:
    """Logits to add for "no command". Training sees few kinds of stray request, so unseen ones pass for commands.

    It is as much as leaves nearly all the held-back commands sure, and less where those are few.
    """
    scored = [scores for example in held if example.calls and (scores := tagger.score(example.prompt))]
    odds = [np.logaddexp.reduce(scores.functions[:-2]) - scores.functions[-2] for scores in scored]
    spare = float(np.quantile(odds, _LOST)) - _SURE * tagger.temperatures.functions if odds else 0.0
    return min(max(spare, 0.0), _MOST_BIAS) * len(odds) / (len(odds) + _FEW)


def fit_temperatures(tagger: Tagger, functions: Mapping[str, Signature], held: Sequence[Example]) -> Temperatures:
    """The temperatures with the least log loss for what each governs: the function, or the arguments as a whole."""
    scored = [(scores, example) for example in held if (scores := tagger.score(example.prompt))]

    def losses(temperature: float) -> tuple[float, float]:
        of_functions = of_arguments = _PULL * math.log(temperature / _USUAL) ** 2
        for scores, example in scored:
            found = tagger.tag(
                scores,
                Filler(functions[scores.name], Evidence(example.prompt, Place().at(example.now)), {}),
                Temperatures(temperature, temperature, temperature),
            )
            call = example.calls[0] if example.calls else None
            of_functions -= math.log(
                1e-9 + (found.is_command * found.functions[call.name] if call else 1 - found.is_command)
            )
            if call and call.name == (proposal := found.proposal).name:
                settled = {key: value for key, value in call.parameters.items() if key not in found.derived}
                is_right = equal_but_for_case(proposal.values, settled)
                confidence = math.prod(
                    [*proposal.absences.values(), *(a.probability for a in proposal.arguments.values())]
                )
                of_arguments -= math.log(1e-3 + (confidence if is_right else 1 - confidence))
        return of_functions, of_arguments

    table = {temperature: losses(temperature) for temperature in _TEMPERATURES}
    of_functions, of_arguments = (
        min(_TEMPERATURES, key=lambda temperature: table[temperature][column]) for column in (0, 1)
    )
    return Temperatures(of_functions, of_arguments, of_arguments)
