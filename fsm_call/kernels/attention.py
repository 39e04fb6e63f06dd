"""Attention with an online softmax. A vector's lanes are queries, so keys and values are read wherever they lie.

The running top score is a whole exponent of two, and keys are added up in their order. So rescaling is exact, and a
query's result has the same bits whichever other queries and hidden keys share its tile.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsm_call.kernels.arithmetic import power, rounded, whole_power
from fsm_call.kernels.code import FLOAT, HALF, INT, Code, Value, Variable, vector
from fsm_call.kernels.target import Target

_VECTORS = 3  # of queries in a tile
_CHUNK = 32  # keys; with their values and scores, they stay in the first-level cache
_HIDDEN, _LOWEST_TOP = -1e30, -1e29
LARGEST_DIM = 512  # for which a thread's scratch memory has room


class Tiles(NamedTuple):
    records: NDArray[np.int64]  # [tiles, 4] the first query, the queries, the first of `keys`, the keys
    keys: NDArray[np.int64]  # [keys, 2] a slot, and a bit for each query of the tile that sees it


def cut_into_tiles(
    target: Target, group: int, blocks: list[tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_]]]
) -> Tiles:
    """A block has the slots that all its rows see, other slots, and [rows, other slots] which of those each row sees.

    A row has `group` queries for each KV head.
    """
    records, keys, first_query, first_key = [], [], 0, 0
    for shared, own, sees in blocks:
        queries = len(sees) * group
        for start in range(0, queries, _VECTORS * target.lanes):
            rows = np.arange(start, min(start + _VECTORS * target.lanes, queries)) // group
            bits = (sees[rows] << np.arange(len(rows))[:, None]).sum(0)
            count = len(shared) + np.count_nonzero(bits)
            tile = np.empty((count + -count % 8, 2), np.int64)  # whole tiles of keys
            tile[: len(shared), 0], tile[: len(shared), 1] = shared, -1
            tile[len(shared) : count, 0], tile[len(shared) : count, 1] = own[bits != 0], bits[bits != 0]
            tile[count:] = tile[0, 0], 0
            records.append((first_query + start, len(rows), first_key, len(tile)))
            keys.append(tile)
            first_key += len(tile)
        first_query += queries
    records.sort(key=lambda record: -math.ceil(record[1] / target.lanes) * record[3])  # so that threads end together
    return Tiles(np.array(records, np.int64), np.concatenate(keys))


def attend(
    code: Code,
    queries: Value,  # [rows, width], starting with [heads, dim]
    width: Value,
    out: Value,  # [rows, out_width]
    out_width: Value,
    kv_heads: Value,
    group: Value,
    scale: Value,  # of a score, with the factor that makes it an exponent of two
    records: Value,
    keys: Value,
    layer_offset: Value,  # from a slot to this layer's first key, which its value follows
    head_stride: Value,
    *,
    dim: int,
    is_half: bool,
) -> None:
    """A ticket is a tile for one KV head."""
    head, lanes = code.ticket % kv_heads, code.target.lanes
    first, count, first_key, key_count = (code.load(records + code.ticket // kv_heads * 32 + 8 * n) for n in range(4))
    scratch = _Scratch(code, dim)

    def query_at(start: Value, row_width: Value, lane: Value) -> Value:
        number = first + lane
        place: Value = start + (number // group * row_width + (head * group + number % group) * dim) * 4
        return place

    with code.loop((count + (lanes - 1)) // lanes * lanes) as lane:
        source = query_at(queries, width, lane.at_most(count - 1))  # spare lanes repeat the last query
        with code.loop(dim) as index:
            number = code.load(source + index * 4, FLOAT) * scale.to(INT).bits(FLOAT)
            code.store(scratch.queries + index * scratch.row + lane * 4, number)
    with code.loop((dim + 1) * scratch.row, 4 * lanes) as place:
        code.store(scratch.mixed + place, code.constant(code.floats, 0.0))
    for part in range(_VECTORS):
        code.store(scratch.tops + part * 4 * lanes, code.constant(code.floats, _LOWEST_TOP))

    with code.loop(key_count, _CHUNK) as start:
        chunk, size = keys + (first_key + start) * 16, (key_count - start).at_most(_CHUNK)
        with code.loop(size) as key:
            offset, kind = layer_offset + head * head_stride, vector(HALF if is_half else FLOAT, 2 * dim)
            code.store(scratch.keys + key * 8 * dim, code.load(code.load(chunk + key * 16) + offset, kind).to(FLOAT))
            following = code.load(keys + (first_key + (start + key + _CHUNK).at_most(key_count - 1)) * 16) + offset
            for line in range(0, 8 * dim >> is_half, 64):
                code.prefetch(following + line, 2)
        for vectors in range(1, _VECTORS + 1):
            with code.when(((count + (lanes - 1)) // lanes).equals(vectors)):
                _absorb(code, scratch, chunk, size, vectors)

    with code.loop(count) as lane:
        target, total = query_at(out, out_width, lane), code.load(scratch.totals + lane * 4, FLOAT)
        with code.loop(dim) as index:
            code.store(target + index * 4, code.load(scratch.mixed + index * scratch.row + lane * 4, FLOAT) / total)


class _Scratch:
    """Tables with a column for each query, and a chunk's [keys, 2, dim] as float32s."""

    def __init__(self, code: Code, dim: int) -> None:
        self.dim, self.row = dim, 4 * _VECTORS * code.target.lanes
        starts = np.cumsum([0, dim, dim, 1, 1, _CHUNK]).tolist()
        self.queries, self.mixed, self.totals, self.tops, self.scores, self.keys = (
            code.scratch + start * self.row for start in starts
        )


def _absorb(code: Code, scratch: _Scratch, chunk: Value, size: Value, vectors: int) -> None:
    """One step of the online softmax."""
    lanes, dim, zero = code.target.lanes, scratch.dim, code.constant(code.floats, 0.0)
    parts, most_rows = [4 * lanes * part for part in range(vectors)], lanes // 2

    def accumulate(sums: list[list[Variable]], numbers: list[Value], columns: Value) -> None:
        factors = [code.load(columns + part, code.floats) for part in parts]
        for address, own in zip(numbers, sums, strict=True):
            number = code.load(address, FLOAT).spread(lanes)
            for factor, total in zip(factors, own, strict=True):
                total.value = factor.times_plus(number, total.value)

    with code.loop(size, most_rows) as first:
        sums, start = [[Variable(zero) for _ in parts] for _ in range(most_rows)], scratch.keys + first * 8 * dim
        with code.loop(dim) as index:
            at = start + index * 4
            accumulate(sums, [at + n * 8 * dim for n in range(most_rows)], scratch.queries + index * scratch.row)
        for number, own in enumerate(sums):
            for part, total in zip(parts, own, strict=True):
                code.store(scratch.scores + first * scratch.row + (number * scratch.row + part), total.value)

    before = [code.load(scratch.tops + part, code.floats) for part in parts]
    tops, lane_bits = list(map(Variable, before)), code.constant(code.ints, [1 << lane for lane in range(lanes)])
    with code.loop(size) as key:
        bits, row = code.load(chunk + key * 16 + 8), scratch.scores + key * scratch.row
        with code.when(bits > -1):
            for part in parts:
                is_seen = (lane_bits & (bits >> part // 4).to(INT)) > 0
                code.store(row + part, code.load(row + part, code.floats).where(is_seen, _HIDDEN))
        for part, top in zip(parts, tops, strict=True):
            top.value = code.load(row + part, code.floats).at_least(top.value)
    wholes = [rounded(top.value) for top in tops]
    decays = [whole_power(old - new) for old, new in zip(before, wholes, strict=True)]
    totals = [Variable(code.load(scratch.totals + p, code.floats) * d) for p, d in zip(parts, decays, strict=True)]
    with code.loop(size) as key:
        for part, whole, total in zip(parts, wholes, totals, strict=True):
            cell = scratch.scores + key * scratch.row + part
            code.store(cell, share := power(code.load(cell, code.floats), whole))
            total.value += share
    for part, whole, total in zip(parts, wholes, totals, strict=True):
        code.store(scratch.tops + part, whole)
        code.store(scratch.totals + part, total.value)

    rows = math.gcd(dim, most_rows)
    with code.loop(dim, rows) as first:
        start = scratch.mixed + first * scratch.row
        cells = [[start + (index * scratch.row + part) for part in parts] for index in range(rows)]
        sums = [[Variable(code.load(c, code.floats) * d) for c, d in zip(own, decays, strict=True)] for own in cells]
        with code.loop(size) as key:
            at = scratch.keys + (key * 2 * dim + dim + first) * 4
            accumulate(sums, [at + index * 4 for index in range(rows)], scratch.scores + key * scratch.row)
        for own_cells, own in zip(cells, sums, strict=True):
            for cell, total in zip(own_cells, own, strict=True):
                code.store(cell, total.value)
