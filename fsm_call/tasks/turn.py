"""The model's turn for one request, in which it writes one call or more."""

import json
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from fsm_call.automaton import CompiledSet
from fsm_call.evidence.guesses import Argument, arguments_of, without_guesses
from fsm_call.evidence.mentions import Mentions
from fsm_call.evidence.penalties import Weights
from fsm_call.evidence.words import Words
from fsm_call.functions.call import Call
from fsm_call.functions.model import FunctionSet
from fsm_call.generate.constraint import Move, finite
from fsm_call.generate.loop import Generator
from fsm_call.generate.scoring import Branching
from fsm_call.prompt.codec import Codec
from fsm_call.prompt.formats import OPENING
from fsm_call.runtime.sequence import Work
from fsm_call.schema.floats import with_floats
from fsm_call.tasks.listing import Listing
from fsm_call.tasks.request import Options


class WrittenCall(NamedTuple):
    text: bytes  # without the values that were guesses
    arguments: list[Argument]  # with them
    last: Move | None  # None if it was cut short


class Turn:
    def __init__(
        self, listing: Listing, codec: Codec, generator: Generator, words: Words, mentions: Mentions, weights: Weights
    ) -> None:
        self.listing = listing
        self.sequence = generator.sequence
        self._codec = codec
        self.generator = generator
        self._words = words
        self._mentions = mentions
        self._weights = weights

    def name(self) -> Work[str]:
        output = yield from self.generator.generate(self.listing.start(), budget=0)
        return str(json.loads(output.text)["name"])

    def write(self, options: Options, name: str | None = None) -> Work[WrittenCall]:
        budget = min(options.max_tokens - self.sequence.generated * options.is_budget_shared, self.sequence.room)
        opening = self._codec.exact(OPENING.encode())  # it is in the prompt, and counts as part of the call
        output = yield from self.generator.generate(self.listing.start(name), budget - len(opening))
        arguments = arguments_of(output.text, [(pick.offset, pick.probability) for pick in output.picks], self._words)
        text = without_guesses(output.text, arguments, self._mentions, self._weights, self.listing.compiled.accepts)
        return WrittenCall(text, arguments, output.last)

    def goes_on(self, number: int, last: Move) -> Work[bool]:
        """Whether the model starts another call after this one. If so, its opening is pushed."""
        between, end = self.listing.prompter.format.after_call(number)
        if between is None:
            return False
        more, stop, chosen = self._ending(last, between), self._ending(last, end), list(last.tokens)
        if more[: len(chosen)] != chosen and stop[: len(chosen)] == chosen:
            return False  # its last token has already chosen
        if stop[: len(chosen)] == more[: len(chosen)]:
            shared = len(commonprefix([more, stop]))
            if shared == len(stop):
                return False
            self.sequence.push(more[:shared])
            _, logits = yield from self.sequence.answer(Branching(np.array([stop[shared], more[shared]], np.int32)))
            if finite(logits).argmax() == 0:
                return False
            more = more[shared:]
        self.sequence.push(more)
        return True

    def _ending(self, last: Move, tail: str) -> list[int]:
        """The last move and the text after the arguments: in the model's chosen tokens, if they fit that text."""
        inside, chosen = last.text[:-1], self._codec.vocabulary.text(last.tokens)  # a tail has its own closing brace
        tokens, done = (list(last.tokens), len(chosen)) if (inside + tail.encode()).startswith(chosen) else ([], 0)
        unfed = self._codec.shield(inside[done:].decode(errors="ignore"))
        return tokens + self._codec.continuation(unfed + tail.encode()[max(done - len(inside), 0) :].decode())


def to_call(text: bytes, truncated: bool, compiled: CompiledSet, given: FunctionSet) -> Call:
    name, arguments = json.loads(text).values()
    tree = compiled.tree(name)
    if tree.omitted:
        from fsm_call.schema.checking import check_call

        check_call(given.by_name[name].parameters, text.decode())
    return Call(name, with_floats(arguments, tree.arguments.shapes), truncated, given.by_name[name].definition)
