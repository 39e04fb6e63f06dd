"""When a list of functions is too long for a prompt, choose which of them the model is shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fsm_call.calling.request import Request
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.narrowing import subset
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import read_format
from fsm_call.decoding.prompt.prompter import Prompter
from fsm_call.decoding.scoring import log_probabilities
from fsm_call.encoder.similarity import Similarity, Table
from fsm_call.errors import PromptError
from fsm_call.jsontext import spell
from fsm_call.models.checkpoint.template import Message
from fsm_call.models.protocol import Model
from fsm_call.models.runtime.sequence import Open, Pause, Work
from fsm_call.probability import LOWEST

_LONGEST_TOKEN = 10  # characters, on average; a longer list isn't worth tokenising
_DESCRIBED = 200  # characters of a description in an overview


@dataclass(frozen=True)
class ShortlistSize:
    listing_tokens: int = 3000  # past this, each prompt gets a shortlist
    shortlist: int = 8


class Shortlist(NamedTuple):
    shown: CompiledSet
    is_recurring: bool
    by_name: dict[str, float] = {}  # the model's log probability of each name, if it was asked


class Shortlister:
    def __init__(
        self, similarity: Similarity, size: ShortlistSize, weights: tuple[float, float], codec: Codec, model: Model
    ) -> None:
        """`weights` are those of a name's log probability and of its cosine."""
        self._similarity, self._size, self._weights, self._codec, self._model = similarity, size, weights, codec, model
        self._format = read_format(model.template)
        self.overview = lru_cache(maxsize=32)(self._overview)

    def shortlist(
        self, request: Request, listing_tokens: Callable[[], int], votes: dict[str, float], only_one: bool
    ) -> Work[Shortlist]:
        """The nearest few. If `only_one` call is wanted, the model picks its function first, from an overview.

        The overview and each function's own listing recur, so such a request feeds little more than its own words.
        """
        tools, most = request.offered, self._size.shortlist
        names, room = list(tools.compiled.signatures), min(self._size.listing_tokens, self._model.runtime.context // 2)
        if len(names) <= most or (len(tools.given.text) < _LONGEST_TOKEN * room and listing_tokens() <= room):
            return Shortlist(tools.compiled, tools.is_recurring)
        for _ in self._similarity.prepare(tools.compiled):
            yield Pause()
        cosines = self._similarity.match(tools.compiled, request.prompt).cosines + [votes.get(n, 0.0) for n in names]
        nearest = tuple(names[index] for index in sorted((-cosines).argsort(kind="stable")[:most]))
        if not only_one:
            return Shortlist(subset(tools.compiled, nearest), False)
        functions = tools.compiled.signatures
        described = tuple((name, functions[name].description) for name in names)
        if not (is_whole := len(names) < room // 30 and len(self.overview(described).prefix) <= room):
            described = tuple((name, functions[name].description) for name in nearest)
        by_name = yield from self.by_name(request.messages, described, tools.is_recurring and is_whole)
        chances = {name: max(float(chance), LOWEST) for (name, _), chance in zip(described, by_name, strict=True)}
        best = max(chances, key=lambda name: np.dot((chances[name], cosines[names.index(name)]), self._weights))
        return Shortlist(subset(tools.compiled, (best,)), tools.is_recurring, chances)

    def by_name(
        self, messages: Sequence[Message], described: tuple[tuple[str, str], ...], is_recurring: bool
    ) -> Work[Table]:
        """The log probability of each name, for a model that is only shown names and descriptions."""
        prefix, rest = self.overview(described).prompt(messages)
        paths = [self._codec.exact(f" {spell(name)},".encode()) for name, _ in described]
        return (yield from log_probabilities((yield Open(prefix, rest, is_recurring and len(messages) == 1)), paths))

    def _overview(self, described: tuple[tuple[str, str], ...]) -> Prompter:
        tools = [{"name": name, "description": description[:_DESCRIBED]} for name, description in described]
        try:
            return Prompter(self._codec, self._model.template, self._format, tools)
        except PromptError:  # some templates insist on parameters
            empty = {"parameters": {"type": "object", "properties": {}}}
            return Prompter(self._codec, self._model.template, self._format, [tool | empty for tool in tools])
