import math

import numpy as np
import pytest

from fsm_call.models.kernels import slots as layout
from fsm_call.models.kernels.attention import attend
from fsm_call.models.kernels.code import FLOAT, vector
from fsm_call.models.kernels.program import Program
from fsm_call.models.kernels.tiles import Block, cut_into_tiles


def store(code, numbers, pool, *, dim, is_rounded):
    key, value = (code.load(numbers + (code.ticket * 2 + side) * 4 * dim, vector(FLOAT, dim)) for side in (0, 1))
    layout.store(code, pool + code.ticket * layout.slot_bytes(dim, is_rounded), key, value, is_rounded)


@pytest.mark.parametrize("seed", range(12))
def test_against_numpy_in_float64(target, seed):
    rng, (dim, is_rounded) = np.random.default_rng(seed), [(20, False), (64, True)][seed % 2]
    kv_heads, group, shared, rows = (int(rng.choice(own)) for own in ([1, 5], [1, 3, 4], [0, 1, 33, 200], [1, 2, 37]))
    sees = (rng.random((rows, rows + 9)) < 0.5) | np.eye(rows, rows + 9, dtype=bool)
    queries = (rng.normal(size=(rows, kv_heads, group, dim)) * rng.choice([1, 30])).astype(np.float32)
    numbers = rng.normal(size=(300, kv_heads, 2, dim)).astype(np.float32)
    pool, program = np.zeros((300, kv_heads, layout.slot_bytes(dim, is_rounded)), np.uint8), Program(target)
    program.add(store, 300 * kv_heads, numbers, pool, dim=dim, is_rounded=is_rounded)
    program.run()
    places = rng.permutation(300)[: shared + rows + 9]
    slots = pool.ctypes.data + places * pool.strides[0]

    def attended(chosen):
        tiles = cut_into_tiles(
            target, group, [Block(slots[:shared], slots[shared:], shared + np.arange(rows + 9), sees[chosen])]
        )
        program, out, width = Program(target), np.zeros_like(queries[chosen]), queries[0].size
        arguments = queries[chosen], width, out, width, kv_heads, group, math.log2(math.e) / math.sqrt(dim), *tiles
        program.add(
            attend, len(tiles.records) * kv_heads, *arguments, 0, pool.strides[1], dim=dim, is_rounded=is_rounded
        )
        program.run()
        return out

    keys, values = numbers[places].astype(np.float64).transpose(2, 1, 0, 3)
    scores = np.einsum("rhgd,hkd->hgrk", queries, keys) / math.sqrt(dim)
    scores = np.where(np.pad(sees, [(0, 0), (shared, 0)], constant_values=True), scores, -np.inf)
    shares = np.exp(scores - np.logaddexp.reduce(scores, -1, keepdims=True))
    found = attended(slice(None))
    assert np.allclose(found, np.einsum("hgrk,hkd->rhgd", shares, values), rtol=0, atol=0.02 if is_rounded else 1e-4)
    assert (attended(slice(-1, None)) == found[-1:]).all()
