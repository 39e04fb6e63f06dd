"""The KV caches of function lists: in memory, and on disk so that the next command starts warm."""

import os
from collections import OrderedDict
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any

from fsm_call.heap import trim_heap
from fsm_call.models.protocol import PrefixStorage, Runtime
from fsm_call.store import cache
from fsm_call.store.spill import Spill

_MEMORY_TOKENS = 8192
_LISTING_BYTES = 24 * 2**20  # of those that take turns; the others wait on disk
_MOST = 48
_WORTH_STORING = 64  # tokens


class PrefixCache:
    def __init__(self, runtime: Runtime, storage: PrefixStorage | None, disk_bytes: int = 4 * 2**30) -> None:
        """Without `storage`, nothing goes to disk."""
        self.disk_bytes = disk_bytes
        self._runtime = runtime
        self._storage = storage
        self._known: OrderedDict[tuple[int, ...], Any] = OrderedDict()
        self._listings: OrderedDict[tuple[int, ...], Any] = OrderedDict()
        self._spill = Spill(disk_bytes)
        self._on_disk: set[tuple[int, ...]] = set()
        self._half_built: dict[tuple[int, ...], Any] = {}
        self._latest: tuple[Any, Any] = None, None

    def get(self, tokens: tuple[int, ...], is_recurring: bool) -> Any:
        """`is_recurring` says that later commands are likely to want it too."""
        if tokens is self._latest[0]:  # hashing thousands of tokens for each prompt would show
            return self._latest[1]
        if self._listings and (listing := next(reversed(self._listings)))[: len(tokens)] == tokens:
            whole = self._listings[listing]
            return whole if len(tokens) == len(listing) else self._runtime.prefill(list(tokens), whole, len(tokens))
        if tokens not in self._known:
            storage = self._storage if is_recurring and len(tokens) >= _WORTH_STORING else None
            self._known[tokens] = self._from_disk(tokens, storage) if storage else self._compute(tokens)
            self._forget_half_built(tokens)
            while len(self._known) > 2 and (len(self._known) > _MOST or self._held() > _MEMORY_TOKENS):
                self._known.popitem(last=False)
        self._known.move_to_end(tokens)
        self._latest = tokens, self._known[tokens]
        return self._latest[1]

    def recall(self, listing: tuple[int, ...]) -> bool:
        """Whether it has been computed before. It is then in memory."""
        if listing in self._listings:
            self._listings.move_to_end(listing)
        elif self._storage and (arrays := self._spill.get(listing)):
            self._keep(listing, self._storage.from_arrays(arrays, len(listing)))
        elif self._is_stored(listing):
            self.add_listing(listing, True)
        return listing in self._listings

    def _is_stored(self, listing: tuple[int, ...]) -> bool:
        return bool(self._storage and cache.is_mapped("prefixes", (self._storage.identity, listing)))

    def prepare(self, listing: tuple[int, ...], is_recurring: bool, step: int) -> Iterator[None]:
        """Compute a listing ahead of its first request, with a pause after each `step` tokens."""
        if not self._storage or self._is_stored(listing) or self._spill.get(listing):
            return
        while self.lacks(listing) > step:
            self.approach(listing, step)
            yield
            if self._is_stored(listing):  # a request wanted it meanwhile
                return
        self.add_listing(listing, is_recurring)
        yield

    def add_listing(self, listing: tuple[int, ...], is_recurring: bool) -> None:
        """Few stay in memory. One that no later command wants waits in a file that ends with this process."""
        if self._storage and is_recurring and len(listing) >= _WORTH_STORING:
            self._on_disk.add(listing)
            self._keep(listing, self._from_disk(listing, self._storage))
        else:
            self._keep(listing, self._compute(listing))
        self._forget_half_built(listing)
        trim_heap()

    def _keep(self, listing: tuple[int, ...], prefix: Any) -> None:
        storage, self._listings[listing] = None if self._runtime.on_device else self._storage, prefix
        room = _LISTING_BYTES // storage.token_bytes if storage else _MEMORY_TOKENS
        while len(self._listings) > 1 and self._size(self._listings) > room:
            oldest, cached = self._listings.popitem(last=False)
            if self._storage and oldest not in self._on_disk:
                self._spill.add(oldest, self._storage.to_arrays(cached))

    def _forget_half_built(self, tokens: tuple[int, ...]) -> None:
        self._half_built = {part: prefix for part, prefix in self._half_built.items() if tokens[: len(part)] != part}

    def _held(self) -> int:
        """On a CPU, a conversation's turns share their tokens with each other and with its listing."""
        ordered = sorted(self._known)
        shared = 0 if self._runtime.on_device else sum(len(os.path.commonprefix(pair)) for pair in pairwise(ordered))
        return self._size(ordered) - shared

    def _size(self, prefixes: Collection[tuple[int, ...]]) -> int:
        """In tokens. A recurrent state counts as those that take as much memory."""
        state = self._storage.state_bytes // self._storage.token_bytes if self._storage else 0
        return sum(map(len, prefixes)) + state * len(prefixes)

    def lacks(self, tokens: tuple[int, ...]) -> int:
        """How many tokens `get` would have to compute."""
        return 0 if tokens in self._known or tokens in self._listings else len(tokens) - self._nearest(tokens)[0]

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
        for other, prefix in [*self._known.items(), *self._listings.items(), *self._half_built.items()]:
            if (length := len(os.path.commonprefix([other, tokens]))) > common:
                common, known = length, prefix
        return common, known

    def _from_disk(self, tokens: tuple[int, ...], storage: PrefixStorage) -> Any:
        if len(tokens) * storage.token_bytes > self.disk_bytes // 2:
            return self._compute(tokens)
        key = storage.identity, tokens
        arrays = cache.mapped("prefixes", key, lambda: storage.to_arrays(self._compute(tokens)), self.disk_bytes)
        return storage.from_arrays(arrays, len(tokens))
