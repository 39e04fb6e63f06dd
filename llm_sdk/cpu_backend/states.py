"""What a hybrid's recurrent layers know of a sequence, and how a pass's tokens come to be part of it."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fsm_call.models.kernels.matrices import whole_blocks
from fsm_call.models.kernels.program import Program, aligned
from fsm_call.models.kernels.recurrence import apply_updates, update_size
from fsm_call.models.kernels.target import Target
from fsm_call.models.kernels.tiles import Longs
from fsm_call.models.protocol import Floats
from llm_sdk.families.architecture import DeltaRule, Recurrence
from llm_sdk.trees import depth_first


class State(NamedTuple):
    window: Floats  # [taps - 1, layers * channels] what the last tokens gave the convolutions
    matrices: Floats  # [layers * heads, key_dim * value_dim] of the delta rule


@dataclass(eq=False)
class Notes:
    """What each token of a pass would change. It lives until every sequence of that pass has kept its path."""

    parts: tuple[Floats, Floats]  # [tokens, ...] rows for the window, and updates of the matrices


@dataclass(eq=False)
class Memory:
    """One sequence's."""

    state: State
    is_shared: bool = True  # its matrices are a prefix's too, so they are copied before they change
    notes: Notes | None = None
    first_row: int = 0  # of its tokens in the notes


class Walk(NamedTuple):
    """A pass's trees, as the kernels in `recurrence` take them."""

    notes: Notes
    sources: Longs
    sequences: Longs
    visits: Longs


class States:
    def __init__(self, shape: Recurrence, target: Target) -> None:
        self._target, self._delta = target, shape.delta or DeltaRule(0, 0, 0, 0)
        (_, heads, key_dim, value_dim), layers = self._delta, len(shape.layers)
        self._widths = layers * shape.channels, layers * heads * update_size(key_dim, value_dim)
        self.empty = State(aligned((shape.taps - 1, self._widths[0])), aligned((layers * heads, key_dim * value_dim)))
        # Both are used again, since fresh memory costs a fault for each page.
        self._spare_matrices: Floats | None = None
        self._spare_notes: list[tuple[Floats, Floats]] = []

    def walk(self, trees: Sequence[tuple[Memory, Sequence[int]]]) -> Walk:
        """Each tree is given by its tokens' parents."""
        notes = self._notes(sum(len(parents) for _, parents in trees))
        history, sources, sequences, visits = _addresses(notes.parts[0]), list[list[int]](), [], []
        for memory, parents in trees:
            memory.notes, memory.first_row, window = notes, (first := len(sources)), _addresses(memory.state.window)
            for row, parent in enumerate(parents, first):
                sources.append([*(sources[first + parent][1:] if parent >= 0 else window), history[row]])
            sequences.append((memory.state.matrices.ctypes.data, first, len(parents)))
            visits += [(first + place, before, after) for place, before, after in depth_first(parents)]
        return Walk(notes, *(np.array(table, np.int64) for table in (sources, sequences, visits)))

    def keep(self, memory: Memory, path: Sequence[int]) -> None:
        notes, memory.notes = memory.notes, None
        if not (notes and path):
            return
        (history, updates), (window, matrices) = notes.parts, memory.state
        rows = np.array(path, np.int64) + memory.first_row
        window = np.concatenate([window[len(rows) :], history[rows[max(len(rows) - len(window), 0) :]]])
        if matrices.size:
            source, matrices = matrices, self._new_matrices() if memory.is_shared else matrices
            program, addresses = Program(self._target), updates.ctypes.data + rows * updates.strides[0]
            sizes = {"key_dim": self._delta.key_dim, "value_dim": self._delta.value_dim}
            program.add(apply_updates, len(matrices), source, matrices, addresses, len(rows), **sizes)
            program.run()
        memory.state, memory.is_shared = State(window, matrices), False

    def release(self, memory: Memory) -> None:
        if not memory.is_shared:
            self._spare_matrices = memory.state.matrices
        memory.state, memory.is_shared, memory.notes = self.empty, True, None

    def _new_matrices(self) -> Floats:
        spare, self._spare_matrices = self._spare_matrices, None
        return aligned(self.empty.matrices.shape, is_zeroed=False) if spare is None else spare

    def _notes(self, tokens: int) -> Notes:
        parts = max(self._spare_notes, key=lambda parts: len(parts[0]), default=None)
        self._spare_notes.clear()
        if parts is None or len(parts[0]) < tokens:
            history, updates = (aligned((whole_blocks(tokens), width), is_zeroed=False) for width in self._widths)
            parts = history, updates
        weakref.finalize(notes := Notes(parts), self._spare_notes.append, parts)
        return notes


def _addresses(rows: Floats) -> range:
    return range(rows.ctypes.data, rows.ctypes.data + len(rows) * rows.shape[1] * 4, rows.shape[1] * 4)
