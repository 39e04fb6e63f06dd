"""The model's turn for one request, in which it writes one call or more."""

import json
from dataclasses import dataclass
from functools import cache
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from fsm_call.calling.conformity import call_text
from fsm_call.calling.narrowing import settle
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.calling.guesses import Argument, arguments_of, without_guesses
from fsm_call.decoding.mentions import Mentions
from fsm_call.decoding.penalties import Weights
from fsm_call.decoding.scanner import NAMED
from fsm_call.decoding.words import Words
from fsm_call.compiler.functions.call import Call
from fsm_call.compiler.functions.model import FunctionSet
from fsm_call.decoding.constraint import Move, finite
from fsm_call.decoding.loop import Generator
from fsm_call.decoding.sampling import Sampler
from fsm_call.decoding.scoring import Branching
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import OPENING
from fsm_call.models.runtime.sequence import TokenSequence, Work
from fsm_call.compiler.schema.floats import with_floats
from fsm_call.calling.listing import Listing
from fsm_call.calling.optional_strings import OptionalStrings
from fsm_call.calling.request import Options, Reply


class WrittenCall(NamedTuple):
    text: bytes  # without the values that were guesses
    arguments: list[Argument]  # with them
    last: Move | None  # None if it was cut short


@dataclass
class Turn:
    listing: Listing
    generator: Generator
    prompt: str
    words: Words
    watchful: bool
    _codec: Codec
    _mentions: Mentions
    _weights: Weights
    is_reluctant: bool = False  # only a bias made the model open its last call
    is_cut: bool = False  # the budget ended in a further call, which was left out

    @property
    def sequence(self) -> TokenSequence:
        return self.generator.sequence

    def reply(self, calls: list[Call]) -> Reply:
        sequence, is_cut = self.sequence, self.is_cut or any(call.truncated for call in calls)
        return Reply(None, calls, is_cut, sequence.shared + sequence.given, sequence.generated + 1)

    def name(self) -> Work[str]:
        output = yield from self.generator.generate(self.listing.constraint(False).start(OPENING.encode()), budget=0)
        return str(json.loads(output.text)["name"])

    def write(self, options: Options) -> Work[WrittenCall]:
        budget = min(options.max_tokens - self.sequence.generated * options.is_budget_shared, self.sequence.room)
        limit = self.sequence.length + budget - len(self._codec.exact(OPENING.encode()))  # the opening is in the prompt
        first = self.listing.constraint(self.watchful).start(OPENING.encode())
        compiled, strings_of = self.listing.compiled, cache(self._strings_of)

        def questions_after(text: bytes) -> OptionalStrings | None:
            """With several calls, a word may belong to another of them, so none are asked."""
            named = NAMED.match(text) if options.max_calls == 1 else None
            return strings_of(named[0]) if named else None

        strings, room = None, limit - self.sequence.length
        output = yield from self.generator.generate(first, room, pause=NAMED.match, drafts_end=questions_after)
        if (start := output.paused) and start.choice:
            if strings := questions_after(output.text):
                name = strings.function
                yield from strings.ask(self.sequence, output.text, self.listing.header(name), start.choice)
                narrowed = settle(compiled, name, strings.settled) if strings.settled else None
                if narrowed and narrowed.cursor().advance_text(output.text):
                    start = self.listing.constraint_of(narrowed, self.watchful).start(output.text)
            output = yield from self.generator.generate(start, limit - self.sequence.length)
        picks = [(own.offset, own.pick.probability, own.pick.overruled) for own in output.picks]
        arguments = arguments_of(output.text, picks, self.words)
        text = without_guesses(output.text, arguments, self.words, self._mentions, self._weights, compiled.accepts)
        written = WrittenCall(text, arguments, output.last)
        return self._rearranged(written, strings) if strings and output.last else written

    def _strings_of(self, named: bytes) -> OptionalStrings | None:
        function = self.listing.compiled.signatures[json.loads(named + b"}")["name"]]
        strings = OptionalStrings(function, self.prompt, self._codec, self._weights)
        return strings if strings.has_questions else None

    def _rearranged(self, call: WrittenCall, strings: OptionalStrings) -> WrittenCall:
        name, arguments = json.loads(call.text).values()
        places = {key: key for key in arguments} | strings.places(arguments, self.words)
        text = call_text(self.listing.compiled, name, {new: arguments[old] for old, new in places.items() if new})
        if all(old == new for old, new in places.items()) or not self.listing.compiled.accepts(text):
            return call
        moved = [own._replace(name=new) for own in call.arguments if (new := places.get(own.name))]
        return WrittenCall(text.encode(), moved, call.last)

    def goes_on(self, number: int, last: Move, bias: float = 0.0) -> Work[bool]:
        """Whether the model starts another call after this one, given `bias` logits for it. If so, that is opened."""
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
            picker, (ending, going_on) = self.generator.picker, finite(logits)
            is_willing = picker.draw(logits)[0] if isinstance(picker, Sampler) else going_on > ending
            self.is_reluctant = not is_willing
            if not is_willing and (isinstance(picker, Sampler) or going_on + bias <= ending):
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
    if compiled.stored.omitted:
        from fsm_call.compiler.schema.checking import check_call

        check_call(given.by_name[name].parameters, text.decode())
    return Call(name, with_floats(arguments, tree.arguments.shapes), truncated, given.by_name[name].definition)
