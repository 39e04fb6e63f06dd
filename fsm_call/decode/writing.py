"""The decode loop for one call, and the step from one call to the next."""

from collections.abc import Callable
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from fsm_call.decode.drafts import Drafter
from fsm_call.decode.formats import OPENING, CallFormat
from fsm_call.decode.grammar import Choice, Grammar, Move
from fsm_call.decode.picking import Picker, finite
from fsm_call.decode.questions import Fork
from fsm_call.decode.tape import Tape, Work
from fsm_call.decode.values import NAMED
from fsm_call.tokens.matcher import Matcher

Trace = Callable[[Matcher, Choice | None, Move], None]  # a move, where it starts, and the choice that it was picked at


class Mark(NamedTuple):
    """A choice that was made."""

    choice: Choice
    offset: int  # bytes before it
    tokens: int  # tokens before it
    token: int
    probability: float


@dataclass
class Written:
    text: bytes
    marks: list[Mark] = field(default_factory=list)
    last: Move | None = None  # None if it was cut short


class Writer(NamedTuple):
    tape: Tape
    grammar: Grammar
    picker: Picker
    drafter: Drafter
    trace: Trace | None = None

    def call(self, move: Move, budget: int) -> Work[Written]:
        """Decode from `move`, which starts the call, within `budget` tokens."""
        vocabulary = self.grammar.language.vocabulary
        call, choice, used = Written(b""), None, len(self.grammar.language.exact(OPENING.encode()))
        while True:
            if self.trace:
                self.trace(choice.matcher if choice else self.grammar.opened, choice, move)
            if move.choice:  # what the model sees of the last move depends on what follows
                self.tape.push(move.tokens)
            call.text += move.text
            used += len(move.tokens)
            if move.choice is None:
                if used + len(move.unfed) <= budget or used + len(vocabulary.spell(move.unfed)) <= budget:
                    call.last = move
                    return call
                return self._cut_short(call, move, budget)
            choice = move.choice
            if used >= budget and NAMED.match(call.text + choice.matcher._forced()):
                call.marks.append(Mark(choice, len(call.text), used, -1, 1.0))
                return self._cut_short(call, move, budget)
            scores = yield from self.tape.answer(choice, self.drafter.at(choice, call.text))
            pick = self.picker.pick(choice, scores, call.text)
            call.marks.append(Mark(choice, len(call.text), used, *pick))
            move = self.grammar.move(choice, pick.token)

    def _cut_short(self, call: Written, last: Move, budget: int) -> Written:
        """Go back to the last choice from which the shortest ending fits, but never into the name."""
        text, kept = call.text, len(call.marks)
        for index, mark in reversed(list(enumerate(call.marks))):
            start, matcher = call.text[: mark.offset], mark.choice.matcher
            if not NAMED.match(start + matcher._forced()):
                break
            closing = matcher._closing()
            text, kept = start + closing, index
            if mark.tokens + len(self.grammar.language.vocabulary.spell(closing)) <= budget:
                break
        return Written(text, call.marks[:kept], last if text == call.text and last.choice is None else None)

    def goes_on(self, form: CallFormat, number: int, last: Move) -> Work[bool]:
        """Whether the model starts another call after this one. If so, its opening is pushed."""
        between, end = form.after_call(number)
        if between is None:
            return False
        more, stop = self._ending(last, between), self._ending(last, end)
        if more[: len(last.tokens)] != list(last.tokens) and stop[: len(last.tokens)] == list(last.tokens):
            return False  # its last token has already chosen
        if stop[: len(last.tokens)] == more[: len(last.tokens)]:
            shared = len(commonprefix([more, stop]))
            if shared == len(stop):
                return False
            self.tape.push(more[:shared])
            _, logits = yield from self.tape.answer(Fork(np.array([stop[shared], more[shared]], np.int32)))
            if finite(logits).argmax() == 0:
                return False
            more = more[shared:]
        self.tape.push(more)
        return True

    def _ending(self, last: Move, tail: str) -> list[int]:
        """The last move and the text after the arguments: in the model's chosen tokens, if they fit that text."""
        language, inside = self.grammar.language, last.text[:-1]  # a tail has its own closing brace
        chosen = language.vocabulary.text(last.tokens)
        tokens, done = (list(last.tokens), len(chosen)) if (inside + tail.encode()).startswith(chosen) else ([], 0)
        unfed = language.shield(inside[done:].decode(errors="ignore"))
        return tokens + language.continuation(unfed + tail.encode()[max(done - len(inside), 0) :].decode())
