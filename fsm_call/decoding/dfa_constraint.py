"""An automaton as a constraint. Each choice and each forced run is worked out on first use, and remembered."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fsm_call.decoding.constraint import (
    CANDIDATES,
    HUGE,
    REMEMBERED,
    CallChoice,
    Move,
    Shortcuts,
    Start,
    favourite,
    finite,
)
from fsm_call.decoding.escapes import openers_of_escapes, parts_of_escapes, split_escape
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import OPENING
from fsm_call.decoding.scanner import is_at_a_value, is_in_a_value, scalars
from fsm_call.models.protocol import Floats, Ids, LogitsQuery, Scores

if TYPE_CHECKING:  # it imports numba
    from fsm_call.compiler.tokens.matcher import Cursor

_LONGEST_SPAN = 32  # bytes before the end of a forced run at which a spanning token is looked for
_MARGIN = 12.0  # logits; a token this far behind is too unlikely to matter


@dataclass(eq=False)
class DfaChoice(CallChoice):
    constraint: DfaConstraint
    cursor: Cursor
    wide: bool
    ids: Ids  # in order: every allowed token, or if `wide` only those that end the output or open an escape
    text: bytes  # one that leads here
    escape: bytes = b""
    moves: dict[int, Move] = field(default_factory=dict)

    @cached_property
    def _is_at_a_value(self) -> bool:
        return not self.escape and is_at_a_value(self.text)

    @cached_property
    def _is_in_a_later_key(self) -> bool:
        return bool(re.search(rb', "[^"]*$', self.text)) and len(scalars(self.text)) > 4

    def query(self, place: int, on_device: bool) -> LogitsQuery:
        """At a value it takes the whole head, since only that shows whether the mask overrules the model.

        So it does in a key after another, where the model may want one that it has passed over.
        """
        is_sparse, is_whole = (
            self.constraint.shortcuts.sparse_head,
            self.wide or self._is_at_a_value or self._is_in_a_later_key,
        )
        bitmask = self.cursor.bitmask() if is_whole and on_device and is_sparse else None
        return LogitsQuery(place, self.ids, is_whole or not is_sparse, bitmask)

    def forbidden_favourite(self, scores: Scores) -> int | None:
        token = favourite(scores) if self._is_at_a_value else None
        return None if token is None or self.allows(token) else token

    def candidates(self, scores: Scores) -> list[tuple[float, int]]:
        """They are few, and numpy's calls would cost more than their work."""
        listed, logits = scores
        if listed is None:
            ids = self.ids.tolist() + (self.cursor.best_few(logits, CANDIDATES, _MARGIN) if self.wide else [])
            values = list(map(logits.item, ids))
        else:
            ids, values = listed.tolist(), logits.tolist()
            if len(ids) > len(self.ids) and not self.allows(ids[best := int(finite(logits).argmax())]):
                del ids[best], values[best]  # a device returns the model's favourite too
        costs = [-value if -HUGE < value < HUGE else -HUGE if value > 0 else HUGE for value in values]
        return sorted(zip(costs, ids, strict=True))[: CANDIDATES if self.wide else None]

    def allowed(self, scores: Scores) -> tuple[Ids, Floats]:
        listed, logits = scores
        if listed is not None:
            return listed, logits.copy()
        ids = self.cursor.allowed() if self.wide else self.ids
        ids = np.insert(ids, np.searchsorted(ids, self.ids), self.ids) if self.wide else ids
        return ids, logits[ids]

    def allows(self, token: int) -> bool:
        return token in self.moves or (not self.escape and self.cursor.copy().advance(token)) or token in self.ids

    def says(self, token: int) -> bytes:
        return self.escape + self.constraint.codec.vocabulary.text([token])

    def tokens_for(self, text: bytes) -> tuple[int, ...]:
        return self.constraint.tokens_for(text)

    def resume(self, added: bytes, text: bytes) -> Start:
        return self.constraint.resume(added, text)

    def move(self, token: int) -> Move:
        if token not in self.moves:
            self.moves[token] = self.constraint.move_from(self, token)
        return self.moves[token]

    def may_close(self, written: bytes) -> bool:
        return self.constraint.may_close(written + self.cursor.forced())

    def closing(self, longest: int | None = None) -> bytes | None:
        return self.cursor.closing() if longest is None else self.cursor.closing_within(longest)


def _takes_any_letter(cursor: Cursor) -> bool:
    """Roughly: where it is wrong, an escape is only dropped."""
    return cursor.copy().advance_text("é".encode())


class DfaConstraint:
    def __init__(
        self,
        start: Cursor,
        codec: Codec,
        shortcuts: Shortcuts,
        enders: Mapping[int, bytes],
        may_close: Callable[[bytes], bool] = lambda _: True,
    ) -> None:
        """`enders` are the tokens that run on past the end, each with what it adds to the output."""
        self.shortcuts = shortcuts
        self.may_close = may_close
        self._start = start
        self.codec = codec
        self._tokens = codec.vocabulary.tokens
        self._enders = enders
        self._openers = openers_of_escapes(codec.vocabulary)
        self._longest_ender = max(map(len, enders.values()), default=0)
        self._choices: dict[tuple[bytes, bytes], DfaChoice] = {}
        self._runs: dict[bytes, Move] = {}
        self._remembered = 0

    def cursor_after(self, text: bytes) -> Cursor:
        cursor = self._start.copy()
        cursor.advance_text(text)
        return cursor

    def after(self, text: bytes) -> Move:
        """The first move of an output that starts with this text."""
        return self._run_from(self.cursor_after(text), text)

    @property
    def opened(self) -> Start:
        return self.resume(b"", OPENING.encode())

    def tokens_for(self, text: bytes) -> tuple[int, ...]:
        return self.codec.exact(text)

    def resume(self, added: bytes, text: bytes) -> Start:
        return Start(self.codec.exact(added), self, self.after(text))

    def ending(self, last: Move, tail: str) -> list[int]:
        inside, chosen = last.text[:-1], self.codec.vocabulary.text(last.tokens)  # a tail has its own closing brace
        if inside.startswith(b"\\"):  # an earlier token may have fed the start of this escape
            fed = (count for count in range(6) if (inside[count:] + tail.encode()).startswith(chosen))
            inside = inside[next(fed, 0) :]
        tokens, done = (list(last.tokens), len(chosen)) if (inside + tail.encode()).startswith(chosen) else ([], 0)
        unfed = self.codec.shield(inside[done:].decode(errors="ignore"))
        return tokens + self.codec.continuation(unfed + tail.encode()[max(done - len(inside), 0) :].decode())

    def move_from(self, choice: DfaChoice, token: int) -> Move:
        self._remembered += 1
        if self._remembered > REMEMBERED:
            for remembered in self._choices.values():
                remembered.moves.clear()
            self._choices, self._runs, self._remembered = {}, {}, 0
        if b"\\" in choice.escape + self._tokens[token] and (move := self._escaping(choice, token)):
            return move
        if not (cursor := choice.cursor.copy()).advance(token):
            return Move((token,), self._enders[token], None)
        run = self._run_from(cursor, choice.text + self._tokens[token])
        return Move((token, *run.tokens), self._tokens[token] + run.text, run.choice, run.unfed)

    def _escaping(self, choice: DfaChoice, token: int) -> Move | None:
        """None for a token that is in no escape, and opens none where other letters than ASCII's may come."""
        settled, opened = split_escape(choice.escape + self._tokens[token]) or (b"", b"")
        if not (choice.escape or opened) or not (cursor := choice.cursor.copy()).advance_text(settled):
            return None
        if not (choice.escape or _takes_any_letter(cursor)):
            return None
        if opened and len((inside := self._escape_choice(cursor, choice.text + settled, opened)).ids):
            return Move((token,), settled, inside)
        run = self._run_from(cursor, choice.text + settled)  # an escape that leads to nothing allowed is dropped
        return Move((token, *run.tokens), settled + run.text, run.choice, run.unfed)

    def _escape_choice(self, cursor: Cursor, text: bytes, escape: bytes) -> DfaChoice:
        if (key := (cursor.key(), escape)) not in self._choices:
            ahead = cursor.copy()
            ids = set(ahead.allowed().tolist() if escape == b"\\" and ahead.advance_text(escape) else ())
            for token in parts_of_escapes(self.codec.vocabulary):
                parts = split_escape(escape + self._tokens[token])
                ids.update([token] if parts and (not parts[0] or cursor.copy().advance_text(parts[0])) else ())
            self._choices[key] = DfaChoice(self, cursor, False, np.array(sorted(ids), np.int32), text, escape)
        return self._choices[key]

    def _run_from(self, cursor: Cursor, text: bytes) -> Move:
        key = cursor.key()
        if key not in self._runs:
            self._runs[key] = self._run(cursor.copy(), text)
        return self._runs[key]

    def _run(self, cursor: Cursor, text: bytes) -> Move:
        # Inside a value the model is always asked, since it may want "Indiana" where the enum only has "India".
        forced = cursor.forced() if self.shortcuts.forced_runs and not is_in_a_value(text) else b""
        end = cursor.copy()
        end.advance_text(forced)
        if end.is_finished:
            return Move((), forced, None, unfed=forced)
        certain, tokens, length = self._unspanned(cursor, forced), [], 0
        for token in self.codec.exact(forced):
            if length + len(self._tokens[token]) > certain or not cursor.advance(token):
                break
            tokens.append(token)
            length += len(self._tokens[token])
        return Move(tuple(tokens), forced[:length], self._choice(cursor, text + forced[:length]))

    def _unspanned(self, cursor: Cursor, forced: bytes) -> int:
        """The first place in a forced run from which a legal token reaches past its end."""
        ahead, offsets = cursor.copy(), self.codec.vocabulary.arrays.offsets
        start = max(len(forced) - _LONGEST_SPAN, 0)
        ahead.advance_text(forced[:start])
        for place in range(start, len(forced)):
            ids = ahead.allowed()
            if (offsets[ids + 1] - offsets[ids]).max(initial=0) > len(forced) - place:
                return place
            ahead.advance_text(forced[place : place + 1])
        return len(forced)

    def _choice(self, cursor: Cursor, text: bytes) -> DfaChoice:
        key = cursor.key(), b""
        if key not in self._choices:
            ids = [] if cursor.is_wide else cursor.allowed().tolist()
            ids += self._openers if cursor.is_wide and _takes_any_letter(cursor) else []
            if cursor.is_near_the_end(self._longest_ender):
                for token, inside in self._enders.items():
                    ahead = cursor.copy()
                    ids += [token] if ahead.advance_text(inside) and ahead.is_finished else []
            self._choices[key] = DfaChoice(self, cursor, cursor.is_wide, np.array(sorted(ids), np.int32), text)
        return self._choices[key]
