import math

import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from llm_sdk.kernels import attention, threads
from llm_sdk.kv_cache import Block


@pytest.mark.skipif(not threads.ARE_REACHABLE, reason="no OpenMP pool")
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.02)])
@pytest.mark.parametrize("seed", range(40))
def test_the_kernel_against_torch_in_float64(seed, dtype, tolerance):
    torch.manual_seed(seed)

    def one_of(*options):
        return options[torch.randint(len(options), ())]

    kv_heads, dim, shared = one_of(1, 2, 5), one_of(2, 20, 64, 128), one_of(0, 1, 63, 64, 130, 200)
    heads, lengths = kv_heads * one_of(1, 2, 3, 7), [(one_of(0, 3, 150), one_of(1, 2, 37)) for _ in range(one_of(1, 4))]
    trees = [((torch.rand(new, new) < 0.6) | torch.eye(new, dtype=bool)).tril() for _, new in lengths]
    sees = torch.block_diag(
        *(torch.cat([tree.new_ones(new, old), tree], 1) for (old, new), tree in zip(lengths, trees, strict=True))
    )
    queries = torch.randn(len(sees), heads, dim) * one_of(1, 30)
    scale = math.log2(math.e) / math.sqrt(dim)
    queries = (queries * scale).to(dtype).float() / scale  # so that the kernel's rounding moves no score
    pool, slots = torch.randn(800, 2 * kv_heads, dim).to(dtype), torch.randperm(800)[: sees.shape[1]]
    prefix = torch.randn(2, 2, kv_heads, 300, dim).to(dtype)[:, :, :, : shared + 1]

    rows = slice(0, len(sees))
    block = Block(rows, slots, sees, sees.int().argmax(1))
    found = attention.attend(queries, pool, [block], [(rows, prefix if shared else None)], 1, dim**-0.5)
    keys, values = torch.cat([prefix[1, :, :, :-1], pool[slots].movedim(0, 1).unflatten(0, (2, -1))], 2).double()
    mask = torch.cat([sees.new_ones(len(sees), shared), sees], 1)
    wanted = scaled_dot_product_attention(queries.movedim(0, 1).double(), keys, values, mask, enable_gqa=True)
    assert torch.allclose(found.double(), wanted.movedim(0, 1).flatten(1), rtol=0, atol=tolerance)
