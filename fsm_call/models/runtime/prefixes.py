"""The KV caches of function lists: in memory, and on disk so that the next command starts warm."""

import os
from collections import OrderedDict
from itertools import pairwise
from typing import Any

from fsm_call.models.protocol import PrefixStorage, Runtime
from fsm_call.store import cache

_MEMORY_TOKENS = 8192
_MOST = 48
_WORTH_STORING = 64  # tokens


class PrefixCache:
    def __init__(self, runtime: Runtime, storage: PrefixStorage | None, disk_bytes: int = 2 * 2**30) -> None:
        """Without `storage`, nothing goes to disk."""
        self.disk_bytes = disk_bytes
        self._runtime = runtime
        self._storage = storage
        self._known: OrderedDict[tuple[int, ...], Any] = OrderedDict()
        self._half_built: dict[tuple[int, ...], Any] = {}
        self._latest: tuple[Any, Any] = None, None

    def get(self, tokens: tuple[int, ...], is_recurring: bool) -> Any:
        """`is_recurring` says that later commands are likely to want it too."""
        if tokens is self._latest[0]:  # hashing thousands of tokens for each prompt would show
            return self._latest[1]
        if tokens not in self._known:
            storage = self._storage if is_recurring and len(tokens) >= _WORTH_STORING else None
            self._known[tokens] = self._from_disk(tokens, storage) if storage else self._compute(tokens)
            self._half_built = {part: own for part, own in self._half_built.items() if tokens[: len(part)] != part}
            while len(self._known) > 2 and (len(self._known) > _MOST or self._held() > _MEMORY_TOKENS):
                self._known.popitem(last=False)
        self._known.move_to_end(tokens)
        self._latest = tokens, self._known[tokens]
        return self._latest[1]

    def _held(self) -> int:
        """On a CPU, a conversation's turns share their tokens with each other and with its listing."""
        ordered = sorted(self._known)
        shared = 0 if self._runtime.on_device else sum(len(os.path.commonprefix(pair)) for pair in pairwise(ordered))
        return sum(map(len, ordered)) - shared

    def lacks(self, tokens: tuple[int, ...]) -> int:
        """How many tokens `get` would have to compute."""
        return 0 if tokens in self._known else len(tokens) - self._nearest(tokens)[0]

    def approach(self, tokens: tuple[int, ...], step: int) -> None:
        """Compute `step` more tokens of a prefix."""
        common, known = self._nearest(tokens)
        part = tokens[: common + step]
        self._half_built = {part: self._runtime.prefill(list(part), known, common)}

    def _compute(self, tokens: tuple[int, ...]) -> Any:
        """Start from the known prefix that agrees the longest: the instructions, or a conversation's earlier turns."""
        common, known = self._nearest(tokens)
        return self._runtime.prefill(list(tokens), known, common)

    def _nearest(self, tokens: tuple[int, ...]) -> tuple[int, Any]:
        common, known = 0, None
        for other, prefix in [*self._known.items(), *self._half_built.items()]:
            if (length := len(os.path.commonprefix([other, tokens]))) > common:
                common, known = length, prefix
        return common, known

    def _from_disk(self, tokens: tuple[int, ...], storage: PrefixStorage) -> Any:
        if len(tokens) * storage.token_bytes > self.disk_bytes // 2:
            return self._compute(tokens)
        key = storage.identity, tokens
        arrays = cache.mapped("prefixes", key, lambda: storage.to_arrays(self._compute(tokens)), self.disk_bytes)
        return storage.from_arrays(arrays, len(tokens))
