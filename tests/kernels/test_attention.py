import math

import numpy as np
import pytest

from fsm_call.kernels.attention import attend, cut_into_tiles
from fsm_call.kernels.program import Program


@pytest.mark.parametrize("seed", range(12))
def test_against_numpy_in_float64(target, seed):
    rng, (dim, is_half) = np.random.default_rng(seed), [(20, False), (64, target.has_float16)][seed % 2]
    kv_heads, group, shared, rows = (int(rng.choice(own)) for own in ([1, 5], [1, 3, 4], [0, 1, 33, 200], [1, 2, 37]))
    sees = (rng.random((rows, rows + 9)) < 0.5) | np.eye(rows, rows + 9, dtype=bool)
    queries = (rng.normal(size=(rows, kv_heads, group, dim)) * rng.choice([1, 30])).astype(np.float32)
    pool = rng.normal(size=(300, kv_heads, 2, dim)).astype(np.float16 if is_half else np.float32)
    places = rng.permutation(300)[: shared + rows + 9]
    slots = pool.ctypes.data + places * pool.strides[0]

    def attended(chosen):
        tiles = cut_into_tiles(target, group, [(slots[:shared], slots[shared:], sees[chosen])])
        program, out, width = Program(target), np.zeros_like(queries[chosen]), queries[0].size
        arguments = queries[chosen], width, out, width, kv_heads, group, math.log2(math.e) / math.sqrt(dim), *tiles
        program.add(attend, len(tiles.records) * kv_heads, *arguments, 0, pool.strides[1], dim=dim, is_half=is_half)
        program.run()
        return out

    keys, values = pool[places].astype(np.float64).transpose(2, 1, 0, 3)
    scores = np.einsum("rhgd,hkd->hgrk", queries, keys) / math.sqrt(dim)
    scores = np.where(np.pad(sees, [(0, 0), (shared, 0)], constant_values=True), scores, -np.inf)
    shares = np.exp(scores - np.logaddexp.reduce(scores, -1, keepdims=True))
    found = attended(slice(None))
    assert np.allclose(found, np.einsum("hgrk,hkd->rhgd", shares, values), rtol=0, atol=1e-4)
    assert (attended(slice(-1, None)) == found[-1:]).all()
