"""Attention in float32 on a CPU, as one numba kernel on torch's own threads.

torch's kernels spend half of their time on repacking the prefix and on moving scores through memory. Here the lanes of
a vector are queries, so keys and values are read where they lie, and the softmax runs along a chunk that stays in L1.
"""

import ctypes
import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from numba import carray, cfunc, njit, types
from numpy.typing import NDArray
from torch import Tensor

from llm_sdk.attention import Block, Shared
from llm_sdk.simd import (
    LANES,
    add,
    broadcast,
    constant,
    load,
    maximum,
    multiply_add,
    pointer,
    share,
    store,
    take_ticket,
)

_TILE = 3 * LANES  # queries; with four keys, their sums fill twelve of AVX2's sixteen registers
_VECTOR, _ROW = 4 * LANES, 4 * _TILE  # bytes
_CHUNK = 64  # keys
_HIDDEN = np.float32(-1e30)
_ADDRESSES = ("queries", "out", "pool", "slots", "sees", "starts", "prefix_keys", "prefix_values")
_SIZES = ("tokens", "heads", "kv_heads", "dim", "keys", "pool_slots", "prefix", "prefix_stride")
_JOB = np.dtype([(name, np.int64) for name in ("tickets", *_ADDRESSES, *_SIZES)])

# numba's own pool would fight torch's threads, which spin between operations.
_run_on_threads: Any = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None)


def is_available(device: torch.device, dtype: torch.dtype, dim: int) -> bool:
    return device.type == "cpu" and dtype == torch.float32 and dim % 4 == 0 and _run_on_threads is not None


def attend(queries: Tensor, pool: Tensor, blocks: Sequence[Block], prefixes: Sequence[Shared], layer: int) -> Tensor:
    """As `attention.attend`, with one block for each prefix."""
    (_, heads, dim), kv_heads = queries.shape, pool.shape[1] // 2
    scaled = (queries.float() * (math.log2(math.e) / math.sqrt(dim))).contiguous()
    out = torch.empty_like(scaled)
    for (rows, slots, sees), (_, prefix) in zip(blocks, prefixes, strict=True):
        keys, values = (pool, pool) if prefix is None else prefix[layer]
        starts = torch.from_numpy(sees.numpy().argmax(1))  # the first key that each token sees
        addresses = [part.data_ptr() for part in (scaled[rows], out[rows], pool, slots, sees, starts, keys, values)]
        shared = 0 if prefix is None else prefix.shape[3] - 1
        sizes = len(sees), heads, kv_heads, dim, len(slots), len(pool), shared, 4 * keys.stride(0)
        job = np.array([(0, *addresses, *sizes)], _JOB)
        _run_on_threads(_kernel().ctypes, ctypes.c_void_p(job.ctypes.data), torch.get_num_threads(), 0)
    return out.flatten(1).to(queries.dtype)


@cache
def _kernel() -> Any:
    try:
        return cfunc(types.void(types.int64), cache=True, error_model="numpy")(_work)
    except RuntimeError:  # no folder can be written
        return cfunc(types.void(types.int64), error_model="numpy")(_work)


def _work(address: int) -> None:
    """One thread's share: tiles of the queries of one KV head, until none is left."""
    job = carray(pointer(address), 1, _JOB)[0]
    tiles = -(-job.tokens * (job.heads // job.kv_heads) // _TILE)
    rows = 2 * job.dim + _CHUNK + 3
    spare = np.empty(rows * _TILE + LANES, np.float32)
    skip = -_at(spare) % _VECTOR // 4  # numba aligns to 32 bytes, so wider vectors would straddle cache lines
    scratch = spare[skip : skip + rows * _TILE].reshape(rows, _TILE)
    gathered = np.zeros((2, _CHUNK, job.dim), np.float32)
    while True:
        ticket = take_ticket(address)
        if ticket >= job.kv_heads * tiles:
            return
        _attend_tile(job, ticket // tiles, ticket % tiles * _TILE, scratch, gathered)


@njit(error_model="numpy")
def _attend_tile(job: Any, kv_head: int, first: int, scratch: NDArray[Any], gathered: NDArray[Any]) -> None:
    dim, group = job.dim, job.heads // job.kv_heads
    queries = carray(pointer(job.queries), (job.tokens, job.heads, dim), np.float32)
    out = carray(pointer(job.out), queries.shape, np.float32)
    pool = carray(pointer(job.pool), (job.pool_slots, 2 * job.kv_heads, dim), np.float32)
    slots, sees = (
        carray(pointer(job.slots), job.keys, np.int64),
        carray(pointer(job.sees), (job.tokens, job.keys), np.uint8),
    )
    columns, mixed, scores, running = scratch[:dim], scratch[dim : 2 * dim], scratch[2 * dim : -3], scratch[-3:]
    rows = np.minimum(np.arange(first, first + _TILE), job.tokens * group - 1)  # spare lanes repeat the last query
    tokens, heads = rows // group, kv_head * group + rows % group
    for lane in range(_TILE):
        for index in range(dim):
            columns[index, lane] = queries[tokens[lane], heads[lane], index]
    mixed[:], running[0], running[1] = 0, _HIDDEN, 0

    for start in range(0, job.prefix, _CHUNK):
        count, offset = min(_CHUNK, job.prefix - start), kv_head * job.prefix_stride + start * 4 * dim
        keys = job.prefix_keys + offset
        if count % 4:  # `_score` would read past the end
            _copy(carray(pointer(keys), count * dim, np.float32), gathered[0].ravel())
            keys = _at(gathered)
        _score(keys, count, dim, _at(columns), _at(scores))
        _absorb(job.prefix_values + offset, count, dim, _at(scores), _at(running), _at(mixed))

    lowest, end = carray(pointer(job.starts), job.tokens, np.int64)[tokens].min(), job.keys
    while not sees[tokens[-1], end - 1]:  # a token's last key is itself
        end -= 1
    for start in range(lowest, end, _CHUNK):
        count = min(_CHUNK, end - start)
        for key in range(count):
            for side in range(2):
                _copy(pool[slots[start + key], side * job.kv_heads + kv_head], gathered[side, key])
        _score(_at(gathered), count, dim, _at(columns), _at(scores))
        for lane in range(_TILE):
            for key in range(count):
                if not sees[tokens[lane], start + key]:
                    scores[key, lane] = -np.inf
        _absorb(_at(gathered[1]), count, dim, _at(scores), _at(running), _at(mixed))

    for lane in range(_TILE):
        weight = np.float32(1) / running[1, lane]
        for index in range(dim):
            out[tokens[lane], heads[lane], index] = mixed[index, lane] * weight


@njit(forceinline=True)
def _at(array: NDArray[Any]) -> Any:
    return np.int64(array.ctypes.data)


@njit(forceinline=True)
def _copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@njit
def _score(keys: int, count: int, dim: int, columns: int, scores: int) -> None:
    """Fills `count` rows of scores, rounded up to four."""
    for key in range(0, count, 4):
        sums = _product(keys + key * 4 * dim, 4 * dim, 4, columns, dim)
        for row in range(4):
            for part in range(3):
                store(scores + (key + row) * _ROW + part * _VECTOR, sums[row][part])


@njit
def _absorb(values: int, count: int, dim: int, scores: int, running: int, mixed: int) -> None:
    """One step of an online softmax. The rows of `running` are the top score, the total, and the old sums' decay."""
    for part in range(0, _ROW, _VECTOR):
        top, total = load(running + part), constant(0)
        for key in range(count):
            top = maximum(top, load(scores + key * _ROW + part))
        for key in range(count):
            place = scores + key * _ROW + part
            total = add(total, store(place, share(load(place), top)))
        decay = store(running + 2 * _ROW + part, share(load(running + part), top))
        store(running + _ROW + part, multiply_add(load(running + _ROW + part), decay, total))
        store(running + part, top)
    for index in range(0, dim, 4):
        sums = _product(values + 4 * index, 4, 4 * dim, scores, count)
        for row in range(4):
            for part in range(3):
                place, decay = mixed + (index + row) * _ROW + part * _VECTOR, load(running + 2 * _ROW + part * _VECTOR)
                store(place, multiply_add(load(place), decay, sums[row][part]))


@njit(forceinline=True)
def _product(left: int, down: int, across: int, right: int, depth: int) -> Any:
    """[4, depth] @ [depth, tile]. `down` and `across` are the strides of the left side."""
    a = b = c = d = constant(0), constant(0), constant(0)
    for step in range(depth):
        first, row = left + step * across, right + step * _ROW
        vectors = load(row), load(row + _VECTOR), load(row + 2 * _VECTOR)
        a = _accumulate(broadcast(first), vectors, a)
        b = _accumulate(broadcast(first + down), vectors, b)
        c = _accumulate(broadcast(first + 2 * down), vectors, c)
        d = _accumulate(broadcast(first + 3 * down), vectors, d)
    return a, b, c, d


@njit(forceinline=True)
def _accumulate(factor: Any, vectors: Any, sums: Any) -> Any:
    return (
        multiply_add(factor, vectors[0], sums[0]),
        multiply_add(factor, vectors[1], sums[1]),
        multiply_add(factor, vectors[2], sums[2]),
    )
