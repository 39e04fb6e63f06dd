"""Keys and values in pages. A token's slot is its address, so a prefix that extends another shares its pages."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsm_call.models.kernels.program import aligned
from fsm_call.models.kernels.slots import slot_bytes
from llm_sdk.cpu_backend.states import Memory, State
from llm_sdk.families.architecture import Architecture

PAGE = 16  # tokens
_SPARE_PAGES = 16  # are kept for the next sequence, which then meets no page faults
Page = NDArray[Any]  # [layers, KV heads, PAGE, the bytes of a slot]


class Prefix(NamedTuple):
    slots: NDArray[np.int64]
    pages: list[Page]  # each token's, which this keeps alive
    snapshots: dict[int, State]  # a hybrid's state after so many tokens: at the end, and where other prefixes part


EMPTY = Prefix(np.empty(0, np.int64), [], {})


@dataclass(eq=False)
class PagedSequence:
    prefix: Prefix
    memory: Memory | None = None
    slots: list[int] = field(default_factory=list)
    tentative: list[int] = field(default_factory=list)  # the last pass's tree
    free: list[int] = field(default_factory=list)  # in its pages
    pages: list[Page] = field(default_factory=list)


class Pages:
    """It also takes prefixes to and from the cache on disk."""

    def __init__(self, shape: Architecture, is_rounded: bool, identity: str, state_bytes: int) -> None:
        self.identity, self.is_rounded, self.state_bytes = identity, is_rounded, state_bytes
        self._slot_stride = slot_bytes(shape.head_dim, is_rounded)
        self._shape = len(shape.attention_layers), shape.kv_heads, PAGE, self._slot_stride
        self.head_stride = PAGE * self._slot_stride
        self.layer_stride = shape.kv_heads * self.head_stride
        self.token_bytes = self._shape[0] * self.layer_stride // PAGE
        self._spare: list[Page] = []

    def take(self, sequence: PagedSequence, count: int) -> list[int]:
        while len(sequence.free) < count:
            sequence.pages.append(page := self._spare.pop() if self._spare else aligned(self._shape, np.uint8))
            sequence.free += self._slots(page)
        taken, sequence.free = sequence.free[:count], sequence.free[count:]
        return taken

    def release(self, sequence: PagedSequence) -> None:
        self._spare += sequence.pages[: _SPARE_PAGES - len(self._spare)]
        sequence.slots, sequence.tentative, sequence.free, sequence.pages = [], [], [], []

    def _slots(self, page: Page) -> range:
        return range(page.ctypes.data, page.ctypes.data + self.head_stride, self._slot_stride)

    def extended(self, start: Prefix, pages: list[Page], count: int, snapshots: dict[int, State]) -> Prefix:
        """By the first `count` tokens of these pages."""
        slots = np.array([self._slots(page) for page in pages], np.int64).reshape(-1)[:count]
        each = start.pages + [pages[n // PAGE] for n in range(count)]
        return Prefix(np.concatenate([start.slots, slots]), each, snapshots)

    def to_arrays(self, prefix: Prefix) -> Iterator[tuple[str, Page]]:
        for first in range(0, len(prefix.slots), PAGE):
            whole = np.zeros(self._shape, np.uint8)
            for place, page in enumerate(prefix.pages[first : first + PAGE]):
                whole[:, :, place] = page[:, :, self._slots(page).index(int(prefix.slots[first + place]))]
            yield str(first), whole
        if state := prefix.snapshots.get(len(prefix.slots)):
            yield from state._asdict().items()

    def from_arrays(self, arrays: Mapping[str, Page], tokens: int) -> Prefix:
        snapshots = {tokens: State(arrays["window"], arrays["matrices"])} if self.state_bytes else {}
        return self.extended(EMPTY, [arrays[str(first)] for first in range(0, tokens, PAGE)], tokens, snapshots)
