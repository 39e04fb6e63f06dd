"""One primitive: extend many sequences, each by a tree of tokens, in one pass.

A sequence is a shared, read-only prefix and its own slots in a pool.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fsm_call.models.protocol import Extension, Floats, Ids, LogitsQuery, Scores
from llm_sdk.torch_backend.kv_cache import Block, SlotPool
from llm_sdk.torch_backend.network import Layout, Network
from llm_sdk.trees import chain, visibility

_CHUNK = 256  # tokens of a prefill in one pass
_BLOCK_CELLS = 8_000  # queries x keys; below this, a block's masked cells cost less than another call
_DEVICE_CANDIDATES = 6  # as many as the penalties look at on a CPU


@dataclass(eq=False)
class CachedSequence:
    prefix: Tensor | None  # see `kv_cache.Shared`
    slots: list[int] = field(default_factory=list)
    tentative: list[int] = field(default_factory=list)  # the last pass's tree


class PrefixArrays:
    """Prefixes as bytes, for the cache on disk."""

    def __init__(self, network: Network, identity: str) -> None:
        self.identity = identity
        shape = network.shape
        self.state_bytes = 0
        self.token_bytes = shape.layers * 2 * shape.kv_heads * shape.head_dim * network.cache_dtype.itemsize
        self._network = network

    def to_arrays(self, prefix: Tensor) -> list[tuple[str, NDArray[np.uint8]]]:
        return [("cache", prefix.cpu().view(torch.uint8).numpy())]

    def from_arrays(self, arrays: Mapping[str, NDArray[Any]], tokens: int) -> Tensor:
        return torch.tensor(arrays["cache"]).view(self._network.cache_dtype).to(self._network.device)


class PackedRuntime:
    batches = True

    def __init__(self, network: Network, context: int) -> None:
        self.on_device = network.device.type != "cpu"
        self.context = context
        self._network = network
        shape = network.shape
        self._pool = SlotPool(shape.layers, shape.kv_heads, shape.head_dim, network.cache_dtype, network.device)

    def open(self, prefix: Tensor | None) -> CachedSequence:
        return CachedSequence(prefix)

    def keep(self, sequence: CachedSequence, path: Sequence[int]) -> None:
        kept = [sequence.tentative[place] for place in path]
        self._pool.free += set(sequence.tentative).difference(kept)
        sequence.slots += kept
        sequence.tentative = []

    def close(self, sequence: CachedSequence) -> None:
        self._pool.free += sequence.slots + sequence.tentative
        sequence.slots, sequence.tentative = [], []

    @torch.inference_mode()
    def prefill(self, tokens: list[int], known: Tensor | None = None, common: int = 0) -> Tensor:
        shape = self._network.shape
        cached = self._pool.layers[0].new_zeros((shape.layers, 2, shape.kv_heads, len(tokens) + 1, shape.head_dim))
        if known is not None:
            cached[:, :, :, :common] = known[:, :, :, :common]
        for start in range(common, len(tokens), _CHUNK):
            chunk, sequence = (
                tokens[start : start + _CHUNK],
                CachedSequence(cached[:, :, :, : start + 1] if start else None),
            )
            try:
                self.run([Extension(sequence, chunk, chain(len(chunk)), [])])
                for layer, pool in enumerate(self._pool.layers):
                    cached[layer, :, :, start : start + len(chunk)] = (
                        pool[sequence.tentative].movedim(0, 1).unflatten(0, (2, -1))
                    )
            finally:
                self.close(sequence)
        return cached

    @torch.inference_mode()
    def run(self, extensions: Sequence[Extension]) -> list[list[Scores]]:
        order = sorted(range(len(extensions)), key=lambda number: id(extensions[number].sequence.prefix))
        ordered = [extensions[number] for number in order]
        layout = self._lay_out(ordered)
        scores = iter(
            self._score(
                self._network.forward(layout, self._pool.layers),
                [query for extension in ordered for query in extension.queries],
            )
        )
        results = {number: [next(scores) for _ in extensions[number].queries] for number in order}
        return [results[number] for number in range(len(extensions))]

    def _tensor(self, values: Any) -> Tensor:
        return torch.from_numpy(np.asarray(values, np.int64)).to(self._network.device)

    def _lay_out(self, extensions: Sequence[Extension]) -> Layout:
        tokens: list[int] = []
        positions, slots, wanted, prefixes = [], [], [], []
        groups: list[list[tuple[CachedSequence, NDArray[np.bool_]]]] = []
        rows = keys = 0
        for _, sharing in groupby(extensions, key=lambda extension: id(extension.sequence.prefix)):
            first_row = len(tokens)
            for sequence, new, parents, queries in sharing:
                sequence.tentative, sees = self._pool.take(len(new)), visibility(parents)
                start = len(sequence.slots) + (0 if sequence.prefix is None else sequence.prefix.shape[3] - 1)
                positions.append(sees.sum(1) + start - 1)
                wanted += [len(tokens) + query.place for query in queries]
                tokens += new
                slots += sequence.tentative
                rows, keys = rows + len(new), keys + len(sequence.slots) + len(new)
                if not groups or rows * keys > _BLOCK_CELLS:
                    groups.append([])
                    rows, keys = len(new), len(sequence.slots) + len(new)
                groups[-1].append((sequence, sees))
            prefixes.append((slice(first_row, len(tokens)), sequence.prefix))
        blocks: list[Block] = []
        for group in groups:
            blocks.append(self._block(group, blocks[-1].rows.stop if blocks else 0))
        tensors = [self._tensor(values) for values in (tokens, np.concatenate(positions), slots, wanted)]
        return Layout(tensors[0], tensors[1], tensors[2], blocks, prefixes, tensors[3])

    def _block(self, group: list[tuple[CachedSequence, NDArray[np.bool_]]], first_row: int) -> Block:
        slots = [slot for sequence, _ in group for slot in sequence.slots + sequence.tentative]
        visible = np.zeros((sum(len(sees) for _, sees in group), len(slots)), bool)
        row = key = 0
        for sequence, sees in group:
            own = key + len(sequence.slots)
            visible[row : row + len(sees), key:own] = True
            visible[row : row + len(sees), own : own + len(sees)] = sees
            row, key = row + len(sees), own + len(sees)
        shape, mask = self._network.shape, torch.where(torch.from_numpy(visible), 0, -torch.inf)
        mask = mask.to(self._pool.layers[0]).repeat_interleave(shape.heads // shape.kv_heads, 0)
        return Block(slice(first_row, first_row + row), self._tensor(slots), mask)

    def _score(self, hidden: Tensor, queries: list[LogitsQuery]) -> list[Scores]:
        wide = [row for row, query in enumerate(queries) if query.wide]
        full = iter(hidden[wide] @ self._network.head.T if wide else ())
        results: list[Scores] = []
        for row, (_, ids, is_wide, bitmask, _) in enumerate(queries):
            if not is_wide:
                results.append((ids, _host(self._network.head[self._tensor(ids)] @ hidden[row])))
            elif bitmask is None:
                results.append((None, _host(next(full))))
            else:
                results.append(self._candidates(next(full), ids, bitmask))
        return results

    def _candidates(self, logits: Tensor, ids: Ids, bitmask: Ids) -> Scores:
        """Mask on the device, and bring back only the best few tokens, the listed ones and the model's favourite."""
        words = torch.from_numpy(bitmask).to(logits.device)
        allowed = ((words[:, None] >> torch.arange(32, device=logits.device)) & 1).flatten().nonzero()[:, 0]
        best = logits[allowed].nan_to_num(-torch.inf).topk(min(_DEVICE_CANDIDATES, len(allowed))).indices
        chosen = np.union1d(
            torch.cat([allowed[best], logits.nan_to_num(-torch.inf).argmax()[None]]).cpu().numpy(), ids
        ).astype(np.int32)
        return chosen, _host(logits[self._tensor(chosen)])


def _host(logits: Tensor) -> Floats:
    return logits.float().cpu().numpy()
