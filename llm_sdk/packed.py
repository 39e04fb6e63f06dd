"""One primitive: extend many sequences, each by a tree of tokens, in one pass.

A sequence is a shared, read-only prefix and its own slots in a pool.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from llm_sdk.attention import Block
from llm_sdk.network import Layout, Network

Ids = NDArray[np.int32]
Floats = NDArray[np.float32]
# A place in the tree, token ids to score, whether to score all, and if so perhaps a bitmask of the wanted ones.
Ask = tuple[int, Ids, bool, Ids | None]
Scores = tuple[Ids | None, Floats]  # None stands for every id

_CHUNK = 256  # tokens of a prefill in one pass
_BLOCK_CELLS = 8_000  # queries x keys; below this, a block's masked cells cost less than another call
_DEVICE_CANDIDATES = 4


@dataclass(eq=False)
class Branch:
    prefix: Tensor | None  # see `attention.Shared`
    slots: list[int] = field(default_factory=list)
    tentative: list[int] = field(default_factory=list)  # the last pass's tree


Feed = tuple[Branch, list[int], list[int], list[Ask]]  # tokens, and the place of each one's parent or -1


class PackedModel:
    packs = True

    def __init__(self, network: Network) -> None:
        self._network = network
        self.on_device = network.device.type != "cpu"
        self._pool = [self._new_layer(0) for _ in network.layers]
        self._free: list[int] = []

    def open(self, prefix: Tensor | None) -> Branch:
        return Branch(prefix)

    def keep(self, branch: Branch, path: Sequence[int]) -> None:
        """Make one path of the last tree part of the sequence, and forget the rest."""
        kept = [branch.tentative[place] for place in path]
        self._free += set(branch.tentative).difference(kept)
        branch.slots += kept
        branch.tentative = []

    def close(self, branch: Branch) -> None:
        self._free += branch.slots + branch.tentative
        branch.slots, branch.tentative = [], []

    @torch.inference_mode()
    def prefill(self, tokens: list[int], known: Tensor | None = None, common: int = 0) -> Tensor:
        """The KV cache of a prefix, whose first `common` tokens are those of the prefix `known`."""
        cached = self._pool[0].new_zeros(
            (len(self._pool), 2, self._network.kv_heads, len(tokens) + 1, self._network.dim)
        )
        if known is not None:
            cached[:, :, :, :common] = known[:, :, :, :common]
        for start in range(common, len(tokens), _CHUNK):
            chunk, branch = tokens[start : start + _CHUNK], Branch(cached[:, :, :, : start + 1] if start else None)
            try:
                self.run([(branch, chunk, list(range(-1, len(chunk) - 1)), [])])
                for layer, pool in enumerate(self._pool):
                    cached[layer, :, :, start : start + len(chunk)] = (
                        pool[branch.tentative].movedim(0, 1).unflatten(0, (2, -1))
                    )
            finally:
                self.close(branch)
        return cached

    def to_array(self, prefix: Tensor) -> NDArray[np.uint8]:
        return prefix.cpu().view(torch.uint8).numpy()

    def from_array(self, array: NDArray[Any], tokens: int) -> Tensor:
        network = self._network
        shape = (len(network.layers), 2, network.kv_heads, tokens + 1, network.dim * network.cache_dtype.itemsize)
        if array.shape != shape or array.dtype != np.uint8:
            raise ValueError("it has another shape")
        return torch.from_numpy(array).view(network.cache_dtype).to(network.device)

    def logits(self, tokens: list[int]) -> Floats:
        """Every logit after the tokens, with nothing kept."""
        rest = tokens[-_CHUNK:]
        branch = Branch(self.prefill(tokens[:-_CHUNK]) if len(tokens) > _CHUNK else None)
        try:
            ask = (len(rest) - 1, np.empty(0, np.int32), True, None)
            return self.run([(branch, rest, list(range(-1, len(rest) - 1)), [ask])])[0][0][1]
        finally:
            self.close(branch)

    @torch.inference_mode()
    def run(self, feeds: Sequence[Feed]) -> list[list[Scores]]:
        """Each feed's scores, one for each ask. Follow it with `keep` or `close` for each branch."""
        order = sorted(range(len(feeds)), key=lambda number: id(feeds[number][0].prefix))
        ordered = [feeds[number] for number in order]
        layout = self._lay_out(ordered)
        scores = iter(
            self._score(self._network.forward(layout, self._pool), [ask for feed in ordered for ask in feed[3]])
        )
        results = {number: [next(scores) for _ in feeds[number][3]] for number in order}
        return [results[number] for number in range(len(feeds))]

    def _new_layer(self, slots: int) -> Tensor:
        network = self._network
        shape = (slots, 2 * network.kv_heads, network.dim)
        return torch.empty(shape, dtype=network.cache_dtype, device=network.device)

    def _take(self, count: int) -> list[int]:
        if count > len(self._free):
            size = len(self._pool[-1])
            wanted = max(2 * size, size + count, 32 * _CHUNK)  # untouched pages cost nothing
            for index, layer in enumerate(self._pool):  # one at a time, so that the pool is never held twice
                grown = self._new_layer(wanted)
                grown[:size] = layer[:size]
                self._pool[index] = grown
            self._free[:0] = range(wanted - 1, size - 1, -1)
        taken = self._free[-count:]
        del self._free[-count:]
        return taken

    def _tensor(self, values: Any) -> Tensor:
        return torch.from_numpy(np.asarray(values, np.int64)).to(self._network.device)

    def _lay_out(self, feeds: Sequence[Feed]) -> Layout:
        tokens: list[int] = []
        positions, slots, wanted, prefixes = [], [], [], []
        groups: list[list[tuple[Branch, NDArray[np.bool_]]]] = []
        rows = keys = 0
        for _, sharing in groupby(feeds, key=lambda feed: id(feed[0].prefix)):
            first_row = len(tokens)
            for branch, new, parents, asks in sharing:
                branch.tentative, is_first = self._take(len(new)), len(tokens) == first_row
                sees = np.eye(len(new), dtype=bool)
                for place, parent in enumerate(parents):
                    if parent >= 0:
                        sees[place] |= sees[parent]
                start = len(branch.slots) + (0 if branch.prefix is None else branch.prefix.shape[3] - 1)
                positions.append(sees.sum(1) + start - 1)
                wanted += [len(tokens) + ask[0] for ask in asks]
                tokens += new
                slots += branch.tentative
                rows, keys = rows + len(new), keys + len(branch.slots) + len(new)
                # The kernel skips masked cells by itself, and takes one block for each prefix.
                if not groups or (is_first if self._network.has_kernels else rows * keys > _BLOCK_CELLS):
                    groups.append([])
                    rows, keys = len(new), len(branch.slots) + len(new)
                groups[-1].append((branch, sees))
            prefixes.append((slice(first_row, len(tokens)), branch.prefix))
        blocks: list[Block] = []
        for group in groups:
            blocks.append(self._block(group, blocks[-1].rows.stop if blocks else 0))
        tensors = [self._tensor(values) for values in (tokens, np.concatenate(positions), slots, wanted)]
        return Layout(tensors[0], tensors[1], tensors[2], blocks, prefixes, tensors[3])

    def _block(self, group: list[tuple[Branch, NDArray[np.bool_]]], first_row: int) -> Block:
        slots = [slot for branch, _ in group for slot in branch.slots + branch.tentative]
        visible = np.zeros((sum(len(sees) for _, sees in group), len(slots)), bool)
        row = key = 0
        for branch, sees in group:
            own = key + len(branch.slots)
            visible[row : row + len(sees), key:own] = True
            visible[row : row + len(sees), own : own + len(sees)] = sees
            row, key = row + len(sees), own + len(sees)
        network, mask = self._network, torch.from_numpy(visible)
        if not network.has_kernels:
            mask = torch.where(mask, 0, -torch.inf).repeat_interleave(network.heads // network.kv_heads, 0)
            mask = mask.to(self._pool[0])
        return Block(slice(first_row, first_row + row), self._tensor(slots), mask, self._tensor(visible.argmax(1)))

    def _score(self, hidden: Tensor, asks: list[Ask]) -> list[Scores]:
        wide = [row for row, ask in enumerate(asks) if ask[2]]
        full = iter(self._network.head(hidden[wide]) if wide else ())
        results: list[Scores] = []
        for row, (_, ids, is_wide, bitmask) in enumerate(asks):
            if not is_wide:
                results.append((ids, _host(self._network.head_rows(hidden[row], self._tensor(ids)))))
            elif bitmask is None:
                results.append((None, _host(next(full))))
            else:
                results.append(self._candidates(next(full), ids, bitmask))
        return results

    def _candidates(self, logits: Tensor, ids: Ids, bitmask: Ids) -> Scores:
        """Mask on the device, and bring back only the best few tokens and the listed ones."""
        words = torch.from_numpy(bitmask).to(logits.device)
        allowed = ((words[:, None] >> torch.arange(32, device=logits.device)) & 1).flatten().nonzero()[:, 0]
        best = logits[allowed].nan_to_num(-torch.inf).topk(min(_DEVICE_CANDIDATES, len(allowed))).indices
        chosen = np.union1d(allowed[best].cpu().numpy(), ids).astype(np.int32)
        return chosen, _host(logits[self._tensor(chosen)])


def _host(logits: Tensor) -> Floats:
    return logits.float().cpu().numpy()
