"""Attention over a sequence's own tokens and a shared prefix, as plain matrix products, on any device."""

from collections.abc import Sequence

import torch
from torch import Tensor

from llm_sdk.torch_backend.kv_cache import Block, Shared

_SCORES = 2**22  # at a time, which bounds the memory under a long prefix


def attend(
    queries: Tensor, pool: Tensor, blocks: Sequence[Block], prefixes: Sequence[Shared], layer: int, scale: float
) -> Tensor:
    """[T, heads, dim] to [T, heads * dim]. `pool` is one layer's [slots, 2 * KV heads, dim]."""
    (count, heads, dim), kv_heads = queries.shape, pool.shape[1] // 2
    group = heads // kv_heads
    # [KV heads, T * group, dim]: the heads that share keys become rows of one head.
    scaled = pool.new_empty((kv_heads, count * group, dim))
    torch.mul(queries.unflatten(1, (kv_heads, group)).transpose(0, 1), scale, out=scaled.unflatten(1, (-1, group)))
    parts = []
    for rows, slots, mask in blocks:
        keys, values = pool.index_select(0, slots).transpose(0, 1).contiguous().chunk(2)
        parts.append(_attend_own(scaled[:, rows.start * group : rows.stop * group], keys, values, mask))
    mixed, totals = parts[0] if len(parts) == 1 else (torch.cat(part, 1) for part in zip(*parts, strict=True))
    for rows, cached in prefixes:
        if cached is None:
            continue
        step = max(_SCORES // (kv_heads * cached.shape[3]), 64)
        for start in range(rows.start * group, rows.stop * group, step):
            span = slice(start, min(start + step, rows.stop * group))
            _blend_prefix(scaled[:, span], cached[layer, 0], cached[layer, 1], mixed[:, span], totals[:, span])
    return mixed.unflatten(1, (count, group)).transpose(0, 1).reshape(count, -1).to(queries.dtype)


def _attend_own(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Attention, and the log of each row's softmax total."""
    scores = torch.bmm(queries, keys.mT).add_(mask)
    top = scores.amax(-1)
    shares = torch.softmax(scores, -1, out=scores)
    return torch.bmm(shares, values), top.sub_(shares.amax(-1).log_())


def _blend_prefix(queries: Tensor, keys: Tensor, values: Tensor, mixed: Tensor, totals: Tensor) -> None:
    """The spare last key stands for all the own tokens, so one softmax weighs them against the prefix."""
    scores = torch.bmm(queries, keys.mT)
    scores[..., -1] = totals
    shares = torch.softmax(scores, -1, out=scores)
    mixed.mul_(shares[..., -1:]).add_(torch.bmm(shares, values))
