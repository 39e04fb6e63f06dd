"""The model's turn for one request, in which it writes one call or more under the automaton."""

import math
from dataclasses import dataclass
from functools import partial
from os.path import commonprefix
from typing import cast

import numpy as np

from fsm_call.compiler.automaton import CompiledSet
from fsm_call.decoding.arguments import arguments_of
from fsm_call.decoding.constraint import HUGE, CallChoice, CallConstraint, Move, Spot, Start, finite
from fsm_call.decoding.key_order import Jump, KeyOrder
from fsm_call.decoding.loop import Generator, Output
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import OPENING, CallFormat
from fsm_call.decoding.sampling import Sampler
from fsm_call.decoding.scanner import NAMED, members, name_in
from fsm_call.decoding.scoring import Branching, favourites
from fsm_call.jsontext import spell
from fsm_call.models.runtime.sequence import Draft, TokenSequence, Work
from fsm_call.probability import sigmoid
from fsm_call.proposal import Proposal
from fsm_call.values.evidence import Evidence


@dataclass
class CallWriter:
    generator: Generator
    constraint: CallConstraint
    compiled: CompiledSet  # that the constraint is of
    format: CallFormat
    codec: Codec
    request: Evidence
    _last: Move | None = None  # that ended the last call; its tokens depend on what follows, so they aren't pushed yet
    _jump: tuple[Spot, Jump] | None = None
    _awaited: str | None = None  # the function whose parameters are shown, until the model has named one
    _other: str | None = None

    @property
    def sequence(self) -> TokenSequence:
        return self.generator.sequence

    def name(self) -> Work[str]:
        output = yield from self.generator.generate(self.constraint.opened.move, 0, OPENING.encode())
        return name_in(output.text)

    def write(self, budget: int, name: str | None = None, shown: str | None = None) -> Work[Proposal | str]:
        """The call that the sequence has opened, within `budget` tokens; to `name`, if that is settled.

        If only the parameters of `shown` are in the prompt, and the model names another function, this gives that name.
        """
        written, order, outputs = OPENING.encode(), KeyOrder(self.compiled, self.codec), list[Output]()
        limit = self.sequence.length + min(budget, self.sequence.room) - len(self.codec.exact(written))
        self._awaited, self._other = None if name else shown, None
        start = self.constraint.opened
        if name:
            start = self._go_on(start.spot, named := f" {spell(name)},".encode(), written := written + named)
        while True:
            room, self._jump = limit - self.sequence.length, None
            stops = partial(self._needs_jump, order, start.spot)
            outputs.append((yield from self.generator.generate(start.move, room, written, stops=stops)))
            if self._other:
                return self._other
            if not self._jump:
                break
            spot, jump = self._jump
            start = self._go_on(spot, jump.added, written := jump.text)
        self._last, text = outputs[-1].last, order.without_detours(outputs[-1].text)
        function = self.compiled.signatures[name_in(text)]
        arguments = arguments_of(text, outputs, function, self.request)
        for path in order.lost:
            if path[0] in arguments:
                arguments[path[0]] = arguments[path[0]]._replace(is_overruled=True)
        absences = {path[0]: 0.0 for path in order.lost if path[0] not in arguments}
        return Proposal(function.name, arguments, absences, is_truncated=self._last is None)

    def _go_on(self, spot: Spot, added: bytes, written: bytes) -> Start:
        self.sequence.push((start := spot.resume(added, written)).tokens)
        if self.generator.watch:
            self.generator.watch(written, None, Move(start.tokens, added, None))
        return start

    def first_draft(self) -> Draft | None:
        """For a pass that comes before the call's first choice."""
        move, written, drafter = self.constraint.opened.move, OPENING.encode(), self.generator.drafter
        return drafter.at(move.choice, written + move.text, move.tokens) if drafter and move.choice else None

    def _needs_jump(self, order: KeyOrder, start: Spot, output: Output, move: Move) -> Work[bool]:
        """Before each move, see whether the model wants a key that the mask hides."""
        written, drafter = output.text, self.generator.drafter
        if self._awaited and NAMED.match(written + move.text):
            name = name_in(written + move.text)
            self._awaited, self._other = None, None if name == self._awaited else name
            if self._other:
                return True
        # If that takes a pass, the pass also answers the next choice, so that it is rarely an extra one.
        draft = drafter.at(move.choice, written + move.text, move.tokens) if drafter and move.choice else None
        ask = partial(favourites, self.sequence, draft)
        wish = output.wishes[-1] if output.wishes and output.wishes[-1].offset == len(written) else None
        spot, jump = cast(CallChoice, output.picks[-1].choice) if output.picks else start, None
        if wish and not _ends_alike(written, wish.text, move.text):
            jump = yield from order.jump(spot, written, wish.text, ask, len(wish.text), is_wish=True)
            if jump:  # the model gets its way, so the pick counts for nothing
                del output.picks[-1], output.wishes[-1]
        if not jump:
            chosen = self.codec.vocabulary.text(move.tokens[:1]) if output.picks and not wish else b""
            jump = yield from order.jump(spot, written, move.text, ask, len(commonprefix([chosen, move.text])))
        output.text, self._jump = (jump.so_far, (spot, jump)) if jump else (written, None)
        return jump is not None

    def opens_another(self, number: int, bias: float = 0.0) -> Work[float | None]:
        """Open a call after this one of the turn, if the model wants to or is within `bias` logits of wanting to.

        Gives the probability that it wanted to, or None if the turn is over.
        """
        between, end = self.format.after_call(number)
        if between is None or self._last is None:
            return None
        (more, stop), chosen = (
            (self.constraint.ending(self._last, tail) for tail in (between, end)),
            list(self._last.tokens),
        )
        if more[: len(chosen)] != chosen and stop[: len(chosen)] == chosen:
            return None  # its last token has already chosen
        odds = math.inf
        if stop[: len(chosen)] == more[: len(chosen)]:
            shared = len(commonprefix([more, stop]))
            if shared == len(stop):
                return None
            self.sequence.push(more[:shared])
            _, logits = yield from self.sequence.answer(Branching(np.array([stop[shared], more[shared]], np.int32)))
            picker, (ending, going_on) = self.generator.picker, finite(logits).tolist()
            odds = (
                (math.inf if picker.draw(logits) else -math.inf) if isinstance(picker, Sampler) else going_on - ending
            )
            if odds + bias <= 0:
                return None
            more = more[shared:]
        self.sequence.push(more)
        return sigmoid(min(odds, HUGE))


def _ends_alike(written: bytes, wanted: bytes, picked: bytes) -> bool:
    """Whether two ways to go on end the same members at the same places."""
    first, second = ([member.end for member in members(written + added) if member.end] for added in (wanted, picked))
    return first == second[: len(first)]
