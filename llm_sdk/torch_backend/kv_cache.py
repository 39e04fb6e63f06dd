"""Where keys and values live: a pool of slots for sequences' own tokens, and read-only prefixes beside it."""

from typing import NamedTuple

import torch
from torch import Tensor

_FIRST_SLOTS = 128


class Block(NamedTuple):
    """Rows that attend together to their own sequences' tokens."""

    rows: slice
    slots: Tensor  # [keys] in the pool
    mask: Tensor  # [rows * queries per KV head, keys], 0 or -inf


# Rows, and the [layers, 2, KV heads, P + 1, dim] that they all see, if any. The last key and value are zeros.
Shared = tuple[slice, Tensor | None]


class SlotPool:
    def __init__(self, layers: int, kv_heads: int, dim: int, dtype: torch.dtype, device: torch.device) -> None:
        self.layers = [torch.empty((0, 2 * kv_heads, dim), dtype=dtype, device=device) for _ in range(layers)]
        self.free: list[int] = []

    def take(self, count: int) -> list[int]:
        if count > len(self.free):
            size = len(self.layers[-1])
            wanted = max(size * 3 // 2, size + count, _FIRST_SLOTS)
            for index, layer in enumerate(self.layers):  # one at a time, so that the pool is never held twice
                grown = layer.new_empty((wanted, *layer.shape[1:]))
                grown[:size] = layer[:size]
                self.layers[index] = grown
            self.free[:0] = range(wanted - 1, size - 1, -1)
        taken = self.free[-count:]
        del self.free[-count:]
        return taken
