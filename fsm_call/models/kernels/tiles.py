"""Cut a pass's attention into tiles of queries, each with the keys that any of them sees."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsm_call.models.kernels.target import Target

Longs = NDArray[np.int64]
VECTORS = 3  # of queries in a tile
CHUNK = 32  # positions; their keys, values and scores stay in the first-level cache


class Block(NamedTuple):
    """Rows whose sequences start alike."""

    shared: Longs  # the slots that every row sees, from position 0 on
    own: Longs  # other slots
    positions: Longs  # of those
    sees: NDArray[np.bool_]  # [rows, own]


class Tiles(NamedTuple):
    """Chunks go by position, so a query's keys are grouped the same whatever else is in the pass."""

    records: Longs  # [tiles, 4] the first query, the queries, the first of `starts`, the chunks
    starts: Longs  # each chunk's first key, and after a tile's last chunk its end
    keys: Longs  # [keys, 2] a slot, and a bit for each query of the tile that sees it; -1 for all


def cut_into_tiles(target: Target, group: int, blocks: list[Block]) -> Tiles:
    """A row has `group` queries for each KV head."""
    records, starts, keys, first_query, first_start, first_key = [], [], [], 0, 0, 0
    for shared, own, positions, sees in blocks:
        order, queries = np.argsort(positions, kind="stable"), len(sees) * group
        own, chunks, sees = own[order], positions[order] // CHUNK, sees[:, order]
        common, common_starts = np.stack([shared, np.full(len(shared), -1)], 1), np.arange(0, len(shared), CHUNK)
        for start in range(0, queries, VECTORS * target.lanes):
            rows = np.arange(start, min(start + VECTORS * target.lanes, queries)) // group
            bits = (sees[rows] << np.arange(len(rows))[:, None]).sum(0)
            bits[bits == 2 ** len(rows) - 1] = -1
            seen = np.flatnonzero(bits)
            changes = np.diff(np.concatenate([[(len(shared) - 1) // CHUNK], chunks[seen], [-2]]))
            starts.append(first_key + np.concatenate([common_starts, len(shared) + np.flatnonzero(changes)]))
            keys += [common, np.stack([own[seen], bits[seen]], 1)]
            records.append((first_query + start, len(rows), first_start, len(starts[-1]) - 1))
            first_start, first_key = first_start + len(starts[-1]), first_key + len(shared) + len(seen)
        first_query += queries
    records.sort(key=lambda record: -math.ceil(record[1] / target.lanes) * record[3])  # so that threads end together
    return Tiles(np.array(records, np.int64), np.concatenate(starts), np.concatenate(keys))


def tiles_of_texts(target: Target, slots: Longs, lengths: list[int]) -> Tiles:
    """For an encoder, whose tokens each see their whole text and nothing else."""
    records, starts, first, most = [], list[int](), 0, VECTORS * target.lanes
    for length in lengths:
        chunks = range(first, end := first + length, CHUNK)
        records += [(query, min(most, end - query), len(starts), len(chunks)) for query in range(first, end, most)]
        starts, first = [*starts, *chunks, end], end
    keys = np.full((len(slots), 2), -1)
    keys[:, 0] = slots
    return Tiles(np.array(records, np.int64), np.array(starts, np.int64), keys)
