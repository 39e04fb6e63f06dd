import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from llm_sdk import cpu_attention
from llm_sdk.attention import Block


@pytest.mark.skipif(not cpu_attention.is_available(torch.device("cpu"), torch.float32, 4), reason="no OpenMP pool")
@pytest.mark.parametrize("seed", range(40))
def test_the_kernel_against_torch_in_float64(seed):
    torch.manual_seed(seed)

    def one_of(*options):
        return options[torch.randint(len(options), ())]

    kv_heads, dim, shared = one_of(1, 2, 5), one_of(4, 20, 64, 128), one_of(0, 1, 63, 64, 130, 200)
    heads, lengths = kv_heads * one_of(1, 2, 3, 7), [(one_of(0, 3, 150), one_of(1, 2, 37)) for _ in range(one_of(1, 4))]
    trees = [((torch.rand(new, new) < 0.6) | torch.eye(new, dtype=bool)).tril() for _, new in lengths]
    sees = torch.block_diag(
        *(torch.cat([tree.new_ones(new, old), tree], 1) for (old, new), tree in zip(lengths, trees, strict=True))
    )
    queries = torch.randn(len(sees), heads, dim) * one_of(1, 30)
    pool, slots = torch.randn(800, 2 * kv_heads, dim), torch.randperm(800)[: sees.shape[1]]
    prefix = torch.randn(2, 2, kv_heads, 300, dim)[:, :, :, : shared + 1]

    rows = slice(0, len(sees))
    found = cpu_attention.attend(queries, pool, [Block(rows, slots, sees)], [(rows, prefix if shared else None)], 1)
    keys, values = torch.cat([prefix[1, :, :, :-1], pool[slots].movedim(0, 1).unflatten(0, (2, -1))], 2).double()
    mask = torch.cat([sees.new_ones(len(sees), shared), sees], 1)
    wanted = scaled_dot_product_attention(queries.movedim(0, 1).double(), keys, values, mask, enable_gqa=True)
    assert torch.allclose(found.double(), wanted.movedim(0, 1).flatten(1), rtol=0, atol=1e-4)
