"""Attention on a CPU, as one numba kernel on torch's own threads.

torch's kernels spend half of their time on repacking the prefix and on moving scores through memory. Here the lanes of
a vector are queries, so keys and values are read where they lie, and the softmax runs along a chunk that stays in L1.
Keys and values are counted in 32-bit words. If they are `paired`, a word holds two bfloat16s.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numba import carray, njit
from numpy.typing import NDArray
from torch import Tensor

from llm_sdk.kernels import simd, threads
from llm_sdk.kernels.simd import LANES, copy_row, load, maximum, multiply, pointer, store, take_ticket
from llm_sdk.kernels.tiles import tile_product
from llm_sdk.kv_cache import Block, Shared

_TILE, _ROWS = 3 * LANES, LANES // 2  # queries and keys; their sums fill three quarters of the registers
_VECTOR, _ROW = 4 * LANES, 4 * _TILE  # bytes
_CHUNK = 64  # keys
_HIDDEN = np.float32(-1e30)
_ADDRESSES = ("queries", "out", "pool", "slots", "sees", "starts", "prefix_keys", "prefix_values")
_SIZES = ("tokens", "heads", "kv_heads", "dim", "keys", "pool_slots", "prefix", "prefix_stride", "down", "paired")
_JOB = threads.job_type(*_ADDRESSES, *_SIZES, scale=np.float32)
_plain_product, _paired_product = tile_product(_ROWS, 3), tile_product(_ROWS, 3, paired=True)


def attend(
    queries: Tensor, pool: Tensor, blocks: Sequence[Block], prefixes: Sequence[Shared], layer: int, scale: float
) -> Tensor:
    """As `attention.attend`, for float32 queries, with one block for each prefix."""
    (_, heads, dim), (pool_slots, sides, _), out = queries.shape, pool.shape, queries.new_empty(queries.shape)
    base_two = scale * math.log2(math.e)  # so that the softmax works in powers of two
    for (rows, slots, sees, starts), (_, prefix) in zip(blocks, prefixes, strict=True):
        keys, values = (pool, pool) if prefix is None else (prefix[layer, 0], prefix[layer, 1])
        shared, (tokens, own) = 0 if prefix is None else prefix.shape[3] - 1, sees.shape
        strides = pool.itemsize * keys.stride(0), 4 * queries.stride(0)
        sizes = tokens, heads, sides // 2, dim, own, pool_slots, shared, *strides, pool.dtype == torch.bfloat16
        threads.run(_work, _JOB, queries[rows], out[rows], pool, slots, sees, starts, keys, values, *sizes, base_two)
    return out.flatten(1)


def _work(address: int) -> None:
    """One thread's share: tiles of the queries of one KV head, until none is left."""
    job = carray(pointer(address), 1, _JOB)[0]
    tiles = -(-job.tokens * (job.heads // job.kv_heads) // _TILE)
    rows = 2 * job.dim + _CHUNK + 3
    spare = np.empty(rows * _TILE + LANES, np.float32)
    skip = -_at(spare) % _VECTOR // 4  # numba aligns to 32 bytes, so wider vectors would straddle cache lines
    scratch = spare[skip : skip + rows * _TILE].reshape(rows, _TILE)
    gathered = np.zeros((3, _CHUNK, job.dim >> job.paired), np.uint32)  # keys, values, and room to pair values
    while True:
        ticket = take_ticket(address)
        if ticket >= job.kv_heads * tiles:
            return
        _attend_tile(job, ticket // tiles, ticket % tiles * _TILE, scratch, gathered)


@njit(error_model="numpy")
def _attend_tile(job: Any, kv_head: int, first: int, scratch: NDArray[Any], gathered: NDArray[Any]) -> None:
    dim, words, group = job.dim, job.dim >> job.paired, job.heads // job.kv_heads
    out = carray(pointer(job.out), (job.tokens, job.heads, dim), np.float32)
    pool = carray(pointer(job.pool), (job.pool_slots, 2 * job.kv_heads, words), np.uint32)
    slots = carray(pointer(job.slots), job.keys, np.int64)
    sees = carray(pointer(job.sees), (job.tokens, job.keys), np.uint8)
    columns, mixed, scores, running = scratch[:dim], scratch[dim : 2 * dim], scratch[2 * dim : -2], scratch[-2:]
    rows = np.minimum(np.arange(first, first + _TILE), job.tokens * group - 1)  # spare lanes repeat the last query
    tokens, heads = rows // group, kv_head * group + rows % group
    for lane in range(_TILE):
        _put_query(job, job.queries + tokens[lane] * job.down + heads[lane] * 4 * dim, _at(columns) + 4 * lane)
    mixed[:], running[0], running[1] = 0, _HIDDEN, 0
    sums = _at(scores), _at(running), _at(mixed), _at(gathered[2])

    for start in range(0, job.prefix, _CHUNK):
        count, offset = min(_CHUNK, job.prefix - start), kv_head * job.prefix_stride + start * 4 * words
        _score(job, job.prefix_keys + offset, count, _at(columns), _at(scores))
        _absorb(job, job.prefix_values + offset, count, *sums)

    visible = np.empty((_CHUNK, _TILE), np.uint8)
    lowest, end = carray(pointer(job.starts), job.tokens, np.int64)[tokens].min(), job.keys
    while not sees[tokens[-1], end - 1]:  # a token's last key is itself
        end -= 1
    for start in range(lowest, end, _CHUNK):
        count = min(_CHUNK, end - start)
        for key in range(count):
            for side in range(2):
                copy_row(pool[slots[start + key], side * job.kv_heads + kv_head], gathered[side, key])
        _score(job, _at(gathered), count, _at(columns), _at(scores))
        for lane in range(_TILE):
            seen = sees[tokens[lane], start:]
            for key in range(count):
                visible[key, lane] = seen[key]
        for index in range(3 * count):
            place = _at(scores) + index * _VECTOR
            store(place, simd.keep(load(place), _at(visible) + index * LANES))
        _absorb(job, _at(gathered[1]), count, *sums)

    for lane in range(_TILE):
        weight, target = np.float32(1) / running[1, lane], out[tokens[lane], heads[lane]]
        for index in range(dim):
            target[index] = mixed[index, lane] * weight


@njit(forceinline=True)
def _at(array: NDArray[Any]) -> Any:
    return np.int64(array.ctypes.data)


@njit(error_model="numpy")
def _put_query(job: Any, source: int, column: int) -> None:
    query, scale = carray(pointer(source), job.dim, np.float32), job.scale
    whole = carray(pointer(column), (job.dim, _TILE), np.float32)
    halves = carray(pointer(column), (job.dim, 2 * _TILE), np.uint16)
    for index in range(job.dim):
        if job.paired:
            halves[index // 2, index % 2] = simd.shortened(query[index] * scale)
        else:
            whole[index, 0] = query[index] * scale


@njit
def _score(job: Any, keys: int, count: int, columns: int, scores: int) -> None:
    words = job.dim >> job.paired
    for key in range(0, count, _ROWS):
        left, out = (keys + key * 4 * words, 4 * words, 4), (scores + key * _ROW, _ROW)
        rows, ahead = min(_ROWS, count - key), left[0] + _CHUNK * 4 * words
        if job.paired:
            _paired_product(rows, words, left, columns, out, False, ahead, 4 * _ROWS)
        else:
            _plain_product(rows, words, left, columns, out, False, ahead, 4 * _ROWS)


@njit
def _absorb(job: Any, values: int, count: int, scores: int, running: int, mixed: int, spare: int) -> None:
    """One step of an online softmax. The rows of `running` are the top score and the total."""
    dim, depth = job.dim, (count + job.paired) >> job.paired
    # The three parts of a row go together, so that no maximum waits for the one before.
    a, b, c = load(running), load(running + _VECTOR), load(running + 2 * _VECTOR)
    for row in range(scores, scores + count * _ROW, _ROW):
        a, b, c = maximum(a, load(row)), maximum(b, load(row + _VECTOR)), maximum(c, load(row + 2 * _VECTOR))
    for index, top in enumerate((a, b, c)):
        part = index * _VECTOR
        decay = simd.share(load(running + part), top)
        total = _paired_shares(scores + part, count, top) if job.paired else _shares(scores + part, count, top)
        for place in range(mixed + part, mixed + dim * _ROW, _ROW):
            store(place, multiply(load(place), decay))
        store(running + _ROW + part, simd.add(multiply(load(running + _ROW + part), decay), total))
        store(running + part, top)
    if job.paired:
        _pair_values(values, count, dim, spare)
    following = values + (4 * _CHUNK * dim >> job.paired)
    for index in range(0, dim, _ROWS):
        rows, out = min(_ROWS, dim - index), (mixed + index * _ROW, _ROW)
        ahead = following + (4 * _CHUNK * index >> job.paired)
        if job.paired:
            _paired_product(rows, depth, (spare + 4 * index, 4, 4 * dim), scores, out, True, ahead, 4 * _ROWS)
        else:
            _plain_product(rows, depth, (values + 4 * index, 4, 4 * dim), scores, out, True, ahead, 4 * _ROWS)


@njit(forceinline=True)
def _shares(scores: int, count: int, top: Any) -> Any:
    """Turn a column of scores into shares, and return their total."""
    total = simd.constant(0)
    for place in range(scores, scores + count * _ROW, _ROW):
        total = simd.add(total, store(place, simd.share(load(place), top)))
    return total


@njit(forceinline=True)
def _paired_shares(scores: int, count: int, top: Any) -> Any:
    """The same, with two keys to a row. The total is that of the shares as they were cut."""
    total = simd.constant(0)
    store(scores + count * _ROW, simd.constant(-np.inf))  # the partner of an odd last key
    for key in range(0, count, 2):
        low, high = load(scores + key * _ROW), load(scores + (key + 1) * _ROW)
        both = simd.pair(simd.rough_share(low, top), simd.rough_share(high, top))
        total = simd.add_pair(total, store(scores + key * (_ROW // 2), both))
    return total


@njit(forceinline=True)
def _pair_values(values: int, count: int, dim: int, target: int) -> None:
    source = carray(pointer(values), (count, dim), np.uint16)
    words = carray(pointer(target), (_CHUNK // 2, dim), np.uint32)
    for key in range(0, count, 2):
        low, high, both = source[key], source[min(key + 1, count - 1)], words[key // 2]
        for index in range(dim):
            both[index] = low[index] | high[index] << 16
