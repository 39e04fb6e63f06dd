"""Weigh a function's optional strings against each other: a small model fills them in the order that it meets them.

One pass asks for each as if it were the first argument. Values that descriptions suggest are settled from that before
the call is decoded, and the decoded ones are then given to the parameters that they suit best.
"""

from typing import Any

import numpy as np

from fsm_call.decoding.penalties import Weights
from fsm_call.calling.suggestions import optional_strings, suggestions
from fsm_call.decoding.words import Words, spelled
from fsm_call.decoding.constraint import Choice
from fsm_call.decoding.scoring import Path, next_token_probabilities
from fsm_call.jsontext import spell
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.models.runtime.sequence import TokenSequence, Work
from fsm_call.compiler.schema.parameters import Signature

_MANY = 3


class OptionalStrings:
    def __init__(self, function: Signature, prompt: str, codec: Codec, weights: Weights) -> None:
        self.function = function.name
        self._codec = codec
        self._weights = weights
        self._suggested = suggestions(function, prompt) if weights.suggested_from else []
        keys = [parameter.name for parameter in optional_strings(function)]
        self._rivals = keys if weights.moves_beyond and len(keys) >= _MANY else []
        self._paths: dict[str, Path] = {}
        self._chances: dict[Path, dict[int, float]] = {}
        self.settled: dict[str, str] = {}

    @property
    def has_questions(self) -> bool:
        return bool(self._rivals or self._suggested)

    def ask(self, sequence: TokenSequence, written: bytes, header: str, choice: Choice) -> Work[None]:
        """`written` is the call so far, which may stop short of the end of its `header`, or pass it."""
        keys = dict.fromkeys([*self._rivals, *(own.key for own in self._suggested)])
        # Without the space, the colon and the quote are one token, which saves one for each key.
        texts = {key: f'{header}{{{spell(key)}:"'.encode() for key in keys}
        self._paths = {
            key: self._codec.exact(text[len(written) :]) for key, text in texts.items() if text.startswith(written)
        }
        suggested = [own for own in self._suggested if own.key in self._paths]
        steps = [path for own in suggested for path in self._steps(own.key, own.value)]
        if self._paths:
            self._chances = yield from next_token_probabilities(sequence, [*self._paths.values(), *steps], choice)
        taken: set[int] = set()
        for chance, own in sorted(
            ((self._whole(own.key, own.value), own) for own in suggested), key=lambda pair: -pair[0]
        ):
            if chance >= self._weights.suggested_from and own.key not in self.settled and taken.isdisjoint(own.words):
                self.settled[own.key] = own.value
                taken.update(own.words)

    def _steps(self, key: str, value: str) -> list[Path]:
        tokens = self._codec.exact(spelled(value))
        return [self._paths[key] + tokens[:length] for length in range(len(tokens) + 1)]

    def _whole(self, key: str, value: str) -> float:
        """The probability that the model writes just this value, and closes the string."""
        steps = self._steps(key, value)
        last, text = self._chances[steps[-1]].items(), self._codec.vocabulary.text
        closes = sum(chance for token, chance in last if chance > 0.01 and text([token])[:1] == b'"')
        return float(np.prod([self._chances[step[:-1]][step[-1]] for step in steps[1:]]) * closes)

    def places(self, arguments: dict[str, Any], request: Words) -> dict[str, str | None]:
        """Where each decoded rival's value belongs, by its first token. None if the request lacks it."""
        keys = [key for key in self._rivals if key in self._paths and key not in self.settled]
        decoded = {key: arguments[key] for key in keys if isinstance(arguments.get(key), str)}
        held = {key: spelled(value) for key, value in decoded.items() if request.has_string(value)}
        offers = [
            (
                self._chances[self._paths[key]][self._codec.exact(value)[0]]
                * (self._weights.moves_beyond if key == source else 1),
                source,
                key,
            )
            for source, value in held.items()
            for key in keys
            if key in decoded or key not in arguments
        ]
        places: dict[str, str | None] = dict.fromkeys(decoded)
        for _, source, key in sorted(offers, reverse=True):
            if places[source] is None and key not in places.values():
                places[source] = key
        return places
