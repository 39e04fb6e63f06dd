"""An automaton as the decoder walks it: from one choice to the next, with forced runs in between."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from fsm_call.automaton import Automaton
from fsm_call.decode.engine import Ask
from fsm_call.decode.formats import OPENING, CallFormat
from fsm_call.decode.language import Language
from fsm_call.decode.tuning import Tuning
from fsm_call.dfa.machine import Ints
from fsm_call.schema.calls import call_header
from fsm_call.tokens.matcher import Matcher
from fsm_call.tokens.vocabulary import Vocabulary

_REMEMBERED = 20_000  # choices and moves
_LONGEST_SPAN = 32  # bytes before the end of a forced run at which a spanning token is looked for


class Move(NamedTuple):
    tokens: tuple[int, ...]  # to feed
    text: bytes  # what it adds to the call
    choice: "Choice | None"  # None when the call is complete
    unfed: bytes = b""  # the end of a complete call, which the model need not see


@dataclass(eq=False)
class Choice:
    """A place where the model must pick a token."""

    matcher: Matcher
    wide: bool
    ids: Ints  # in order: every allowed token, or if `wide` only those that span the end of the call
    sparse: bool  # a narrow choice only needs its own rows of the head
    moves: dict[int, Move] = field(default_factory=dict)

    def ask(self, place: int, on_device: bool) -> Ask:
        return Ask(
            place, self.ids, self.wide or not self.sparse, self.matcher._bitmask() if self.wide and on_device else None
        )


class Grammar:
    """Works each choice and each forced run out on first use, and remembers it."""

    def __init__(self, automaton: Automaton, language: Language, form: CallFormat, tuning: Tuning) -> None:
        self.automaton = automaton
        self.language = language
        self._tokens = language.vocabulary.tokens
        self._tuning = tuning
        self._enders = _enders(language.vocabulary, form)
        self._longest_ender = max(map(len, self._enders.values()), default=0)
        self._choices: dict[bytes, Choice] = {}
        self._runs: dict[bytes, Move] = {}
        self._remembered = 0
        self.opened = automaton.matcher()
        self.opened._advance_text(OPENING.encode())

    def header(self, name: str) -> str:
        """A call up to its arguments."""
        return call_header(name, self.automaton._key)

    @cached_property
    def first_move(self) -> Move:
        return self.through(OPENING)

    def through(self, start: str) -> Move:
        """From the opening, which is part of the prompt, through the start of a call, to the next choice."""
        text, matcher = start.rstrip().encode(), self.automaton.matcher()  # a space belongs to the next token
        matcher._advance_text(text)
        run = self.run_from(matcher)
        return run._replace(tokens=self.language.exact(text[len(OPENING) :]) + run.tokens, text=text + run.text)

    def move(self, choice: Choice, token: int) -> Move:
        """An allowed token, and the forced run after it."""
        if token not in choice.moves:
            matcher, text = choice.matcher.copy(), self._tokens[token]
            if matcher.advance(token):
                run = self.run_from(matcher)
                move = Move((token, *run.tokens), text + run.text, run.choice, run.unfed)
            else:
                move = Move((token,), self._enders[token], None)
            self._remember()
            choice.moves[token] = move
        return choice.moves[token]

    def allows(self, choice: Choice, token: int) -> bool:
        return token in choice.moves or choice.matcher.copy().advance(token) or token in choice.ids

    def run_from(self, matcher: Matcher) -> Move:
        key = matcher._key()
        if key not in self._runs:
            self._runs[key] = self._run(matcher.copy())
        return self._runs[key]

    def _run(self, matcher: Matcher) -> Move:
        forced = matcher._forced() if self._tuning.forced_runs else b""
        end = matcher.copy()
        end._advance_text(forced)
        if end.is_finished:
            return Move((), forced, None, unfed=forced)
        certain, tokens, length = self._unspanned(matcher, forced), [], 0
        for token in self.language.exact(forced):
            if length + len(self._tokens[token]) > certain or not matcher.advance(token):
                break
            tokens.append(token)
            length += len(self._tokens[token])
        return Move(tuple(tokens), forced[:length], self._choice(matcher))

    def _unspanned(self, matcher: Matcher, forced: bytes) -> int:
        """The first place in a forced run from which a legal token reaches past its end."""
        ahead, offsets = matcher.copy(), self.language.vocabulary.arrays.offsets
        start = max(len(forced) - _LONGEST_SPAN, 0)
        ahead._advance_text(forced[:start])
        for place in range(start, len(forced)):
            ids = ahead._allowed()
            if (offsets[ids + 1] - offsets[ids]).max(initial=0) > len(forced) - place:
                return place
            ahead._advance_text(forced[place : place + 1])
        return len(forced)

    def _choice(self, matcher: Matcher) -> Choice:
        key = matcher._key()
        if key not in self._choices:
            ids = [] if matcher._is_wide else matcher._allowed().tolist()
            if matcher._distance <= self._longest_ender:
                for token, inside in self._enders.items():
                    ahead = matcher.copy()
                    ids += [token] if ahead._advance_text(inside) and ahead.is_finished else []
            self._choices[key] = Choice(
                matcher, matcher._is_wide, np.array(sorted(ids), np.int32), self._tuning.sparse_head
            )
        return self._choices[key]

    def _remember(self) -> None:
        self._remembered += 1
        if self._remembered > _REMEMBERED:
            for choice in self._choices.values():
                choice.moves.clear()
            self._choices, self._runs, self._remembered = {}, {}, 0
            self.first_move = self.through(OPENING)  # the old one's choice would keep its moves for good


@lru_cache(maxsize=8)
def _enders(vocabulary: Vocabulary, form: CallFormat) -> dict[int, bytes]:
    """The tokens that end a call and run on into the model's text after it, each with its part inside the call.

    Qwen nearly always ends on one like `"}}\\n`. Without them its strings would run on.
    """
    tails = [tail.encode() for tail in (form.between, form.end) if tail]
    found = {}
    for token, text in enumerate(vocabulary.tokens):
        if b"}" in text:
            inside, brace, beyond = text.rpartition(b"}")
            if beyond and any(tail.startswith(brace + beyond) for tail in tails):
                found[token] = inside + brace
            elif beyond and any(tail.startswith(beyond) for tail in tails):  # the call has more members, such as an id
                found[token] = inside + brace + brace
    return found
