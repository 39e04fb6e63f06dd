"""One sequence's place in an automaton."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fsm_call import limits
from fsm_call.dfa.machine import COUNTER, MOST, NO_RULE, RULE, UNBOUNDED, Ints
from fsm_call.errors import InputError
from fsm_call.tokens import step as kernels
from fsm_call.tokens.step import Floats, Step
from fsm_call.tokens.tables import DISTANCE, LIST, MASK, Tables
from fsm_call.tokens.vocabulary import Vocabulary, members

_DAMAGED = "the compiled tables lead to a dead end; compile the definitions again"
_LONGEST_RUN = 4096


class Matcher:
    """Made by `Automaton.matcher()`."""

    __slots__ = ("_cursor", "_places", "_step", "_vocabulary")

    def __init__(self, step: Step, vocabulary: Vocabulary, cursor: Ints, places: Any = None) -> None:
        self._step = step
        self._places = kernels.locate(step) if places is None else places
        self._vocabulary = vocabulary
        self._cursor = cursor

    def advance(self, token_id: int) -> bool:
        """Take a token if it is allowed. False leaves the state as it was."""
        token = int(token_id)
        return 0 <= token < 2**31 and kernels.advance(self._step, self._cursor, token)

    def select(self, logits: ArrayLike) -> int:
        """Take the allowed token with the largest logit, and return it."""
        row = np.ascontiguousarray(logits, np.float32)
        token = kernels.select(self._places, self._cursor, row) if row.ndim == 1 else -2
        if token >= 0:
            return token
        if token == -2:
            raise ValueError(f"expected one row of at least {len(self._vocabulary):,} logits, not shape {row.shape}")
        raise ValueError("the call is finished: no token is allowed") if self.is_finished else InputError(_DAMAGED)

    def fill_bitmask(self, row: Ints) -> None:
        """Set bit t % 32 of word t // 32 for each allowed token t, and clear the others."""
        row, plain = np.asarray(row), self._vocabulary.arrays.plain
        if row.dtype != np.int32 or row.ndim != 1 or len(row) < len(plain) or not row.flags.writeable:
            raise ValueError(f"expected one writable int32 row of at least {len(plain):,} words")
        kernels.fill_bitmask(self._step, plain, self._cursor, row)

    def copy(self) -> Self:
        """An independent matcher at the same place."""
        return type(self)(self._step, self._vocabulary, self._cursor.copy(), self._places)

    __copy__ = copy

    def __reduce__(self) -> tuple[Any, ...]:
        """A deep copy must not inherit the addresses of the original's arrays."""
        return type(self), (self._step, self._vocabulary, self._cursor)

    @property
    def is_finished(self) -> bool:
        return bool(self._step.states[self._cursor[0, 0], DISTANCE] == 0)


class Cursor(Matcher):
    """A matcher with what the package's own stages need, and the public interface doesn't promise."""

    __slots__ = ()

    def matcher(self) -> Matcher:
        return Matcher(self._step, self._vocabulary, self._cursor.copy(), self._places)

    @property
    def state(self) -> int:
        return int(self._cursor[0, 0])

    @property
    def distance(self) -> int:
        return int(self._step.states[self._cursor[0, 0], DISTANCE])

    @property
    def is_wide(self) -> bool:
        return bool(self._step.states[self._cursor[0, 0], MASK] >= 0)

    @property
    def is_bounded(self) -> bool:
        """Whether some edge from here depends on a counter's maximum."""
        rules = self.edges()[:, RULE]
        return bool((self._step.rules[rules[rules != NO_RULE], MOST] < UNBOUNDED).any())

    def edges(self) -> Ints:
        return self._step.edges[self._step.first[self.state] : self._step.first[self.state + 1]]

    def key(self) -> bytes:
        return self._cursor[0].tobytes()

    def advance_text(self, text: bytes) -> bool:
        return kernels.advance_text(self._step, self._cursor, np.frombuffer(text, np.uint8))

    def bitmask(self) -> Ints:
        row = np.empty_like(self._vocabulary.arrays.plain)
        self.fill_bitmask(row)
        return row

    def allowed(self) -> Ints:
        """The allowed tokens, in order."""
        if self.is_wide:
            return members(self.bitmask()).astype(np.int32)
        number = self._step.states[self.state, LIST]
        tokens = np.sort(self._step.list_ids[self._step.list_first[number] : self._step.list_first[number + 1]])
        return (
            tokens[[self.copy().advance(token) for token in tokens]]
            if len(self._step.rules) and len(tokens)
            else tokens
        )

    def best_few(self, logits: Floats, count: int, margin: float) -> list[int]:
        tokens: list[int] = kernels.best_few(self._places, self._cursor, logits, count, margin).tolist()
        return tokens or [self.copy().select(logits)]  # which says why there is none

    def forced(self) -> bytes:
        """The text that must come next."""
        out = np.empty(_LONGEST_RUN, np.uint8)
        return out[: kernels.forced(self._step, self._cursor.copy(), out)].tobytes()

    def next_bytes(self) -> list[int]:
        """The bytes that may come next if the counters are ignored."""
        return sorted({byte for low, high, _, _ in self.edges().tolist() for byte in range(low, high + 1)})

    def closing(self) -> bytes:
        """The shortest text that finishes the call."""
        if (text := self.closing_within(limits.SHORTEST_CALL)) is None:
            raise InputError(f"the shortest valid call is over the limit of {limits.SHORTEST_CALL:,} bytes")
        return text

    def closing_within(self, longest: int) -> bytes | None:
        atoms = np.empty(min(longest, limits.SHORTEST_CALL), np.int32)
        count = kernels.closing(self._step, self._vocabulary.arrays.atoms, self._cursor.copy(), atoms)
        if count == -1:
            raise InputError(_DAMAGED)
        return None if count < 0 else self._vocabulary.text(atoms[:count].tolist())


def start_of(tables: Tables, vocabulary: Vocabulary) -> Cursor:
    arrays, counters = vocabulary.arrays, 1 + tables.rules[:, COUNTER].max(initial=0)
    step = Step(*tables, arrays.data, arrays.offsets, arrays.fits)
    return Cursor(step, vocabulary, np.zeros((2, 1 + counters), np.int32))
