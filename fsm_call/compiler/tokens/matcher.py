"""One sequence's place in an automaton."""

from collections import deque
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fsm_call import limits
from fsm_call.compiler.dfa.machine import CALL, EFFECT, INCREMENT, MOST, NO_RULE, RULE, UNBOUNDED, Ints
from fsm_call.compiler.tokens import step as kernels
from fsm_call.compiler.tokens.replay import DEPTH, FRAME, FULL, REGISTERS, TOP, Step
from fsm_call.compiler.tokens.step import Floats
from fsm_call.compiler.tokens.tables import DISTANCE, HEIGHT, MASK, Tables
from fsm_call.compiler.tokens.vocabulary import Vocabulary, members
from fsm_call.errors import InputError

_DAMAGED = "the compiled tables lead to a dead end; compile the definitions again"
_LONGEST_RUN = 4096
_SEARCHED = 50_000  # places
_STACK = 22  # words at first; it doubles as needed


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
        if not 0 <= token < 2**31:
            return False
        return kernels.advance(self._step, self._cursor, token) or (self._made_room() and self.advance(token))

    def _made_room(self) -> bool:
        """Whether the last kernel found the stack full, and so is to be run again."""
        if not self._cursor[1, FULL]:
            return False
        self._cursor = np.hstack([self._cursor, np.zeros_like(self._cursor)])
        self._cursor[1, FULL] = 0
        return True

    def select(self, logits: ArrayLike) -> int:
        """Take the allowed token with the largest logit, and return it."""
        row = np.ascontiguousarray(logits, np.float32)
        token = kernels.select(self._places, self._cursor, row) if row.ndim == 1 else -2
        if token >= 0:
            return token
        if self._made_room():
            return self.select(row)
        if token == -2:
            raise ValueError(f"expected one row of at least {len(self._vocabulary):,} logits, not shape {row.shape}")
        raise ValueError("the call is finished: no token is allowed") if self.is_finished else InputError(_DAMAGED)

    def fill_bitmask(self, row: Ints) -> None:
        """Set bit t % 32 of word t // 32 for each allowed token t, and clear the others."""
        row, plain = np.asarray(row), self._vocabulary.arrays.plain
        if row.dtype != np.int32 or row.ndim != 1 or len(row) < len(plain) or not row.flags.writeable:
            raise ValueError(f"expected one writable int32 row of at least {len(plain):,} words")
        kernels.fill_bitmask(self._step, plain, self._cursor, row)
        if self._made_room():
            self.fill_bitmask(row)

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

    def is_near_the_end(self, most: int) -> bool:
        """False only if more than this many bytes must still come."""
        return bool(self._cursor[0, DEPTH] or self._step.states[self._cursor[0, 0], DISTANCE] <= most)

    @property
    def is_wide(self) -> bool:
        return bool(self._step.states[self._cursor[0, 0], MASK] >= 0)

    @property
    def is_bounded(self) -> bool:
        """Whether some edge from here depends on a counter's maximum."""
        rules = self.edges()[:, RULE]
        own = self._step.rules[rules[rules != NO_RULE]]
        return bool(((own[:, MOST] < UNBOUNDED) & (own[:, EFFECT] < CALL)).any())

    def edges(self) -> Ints:
        return self._step.edges[self._step.first[self.state] : self._step.first[self.state + 1]]

    def key(self) -> bytes:
        return self._cursor[0, : self._cursor[0, TOP]].tobytes()

    def uncounted_key(self) -> bytes:
        """Without the counters. It is for sets with no list of distinct items, whose stack only has frames."""
        return np.append(self._cursor[0, REGISTERS : self._cursor[0, TOP] : FRAME], self.state).tobytes()

    @property
    def counts_without_end(self) -> bool:
        """Whether the set has a minimum with no maximum."""
        rules = self._step.rules
        return bool(((rules[:, EFFECT] == INCREMENT) & (rules[:, MOST] == UNBOUNDED)).any())

    def advance_text(self, text: bytes) -> bool:
        is_taken = kernels.advance_text(self._step, self._cursor, np.frombuffer(text, np.uint8))
        return is_taken or (self._made_room() and self.advance_text(text))

    def bitmask(self) -> Ints:
        row = np.empty_like(self._vocabulary.arrays.plain)
        self.fill_bitmask(row)
        return row

    def allowed(self) -> Ints:
        """The allowed tokens, in order."""
        if self.is_wide:
            return members(self.bitmask()).astype(np.int32)
        tokens = kernels.listed(self._step, self._cursor)
        return self.allowed() if self._made_room() else np.sort(tokens)

    def best_few(self, logits: Floats, count: int, margin: float) -> list[int]:
        """The best allowed tokens, up to the first that is `margin` behind. The logits are left as they were."""
        tokens = [self.copy().select(logits)]
        saved = [logits[tokens[0]]]
        while len(tokens) < count and (len(tokens) < 2 or saved[-1] > saved[0] - margin):
            logits[tokens[-1]] = -np.inf
            if (token := self.copy().select(logits)) in tokens:
                break
            tokens.append(token)
            saved.append(logits[token])
        logits[tokens] = saved
        return tokens

    def forced(self) -> bytes:
        """The text that must come next."""
        out = np.empty(_LONGEST_RUN, np.uint8)
        length = kernels.forced(self._step, ahead := self._cursor.copy(), out)
        self._cursor[1, FULL] = ahead[1, FULL]
        return self.forced() if self._made_room() else out[:length].tobytes()

    def next_bytes(self) -> list[int]:
        """The bytes that may come next if the counters and the stack are ignored."""
        return sorted({byte for low, high, _, _ in self.edges().tolist() for byte in range(low, high + 1)})

    def closing(self) -> bytes:
        """The shortest text that finishes the call."""
        if (text := self.closing_within(limits.SHORTEST_CALL)) is None and (text := self._searched_closing()) is None:
            raise InputError(f"the shortest valid call is over the limit of {limits.SHORTEST_CALL:,} bytes")
        return text

    def _searched_closing(self) -> bytes | None:
        """By breadth. The tables' distances mislead where it depends on the items so far which item is needed next."""
        queue, seen, deepest = (
            deque([(self.copy(), b"")]),
            set[bytes](),
            self.depth + self._step.states[:, HEIGHT].max(),
        )
        while queue and len(self._step.returns) and len(seen) < _SEARCHED:
            cursor, text = queue.popleft()
            if cursor.is_finished:
                return text
            for byte in dict.fromkeys(min(max(low, ord("a")), high) for low, high, _, _ in cursor.edges().tolist()):
                if (
                    (ahead := cursor.copy()).advance_text(bytes([byte]))
                    and ahead.depth <= deepest
                    and ahead.key() not in seen
                ):
                    seen.add(ahead.key())
                    queue.append((ahead, text + bytes([byte])))
        return None

    @property
    def depth(self) -> int:
        return int(self._cursor[0, DEPTH])

    def closing_within(self, longest: int) -> bytes | None:
        atoms = np.empty(min(longest, limits.SHORTEST_CALL), np.int32)
        count = kernels.closing(self._step, self._vocabulary.arrays.atoms, ahead := self._cursor.copy(), atoms)
        self._cursor[1, FULL] = ahead[1, FULL]
        if self._made_room():
            return self.closing_within(longest)
        if count == -1:
            raise InputError(_DAMAGED)
        return None if count < 0 else self._vocabulary.text(atoms[:count].tolist())


def start_of(tables: Tables, vocabulary: Vocabulary) -> Cursor:
    arrays, cursor = vocabulary.arrays, np.zeros((2, REGISTERS + _STACK * bool(len(tables.returns))), np.int32)
    cursor[0, TOP] = REGISTERS
    return Cursor(Step(*tables, arrays.data, arrays.offsets, arrays.fits), vocabulary, cursor)
