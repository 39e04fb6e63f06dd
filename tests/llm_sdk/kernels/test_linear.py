import pytest
import torch

from llm_sdk.kernels import linear, threads
from llm_sdk.torch_backend.linear import pack

needs_threads = pytest.mark.skipif(not threads.ARE_REACHABLE, reason="no OpenMP pool")


@pytest.mark.parametrize("has_kernels", [False, pytest.param(True, marks=needs_threads)])
@pytest.mark.parametrize("stored", [torch.bfloat16, torch.float16, torch.float32])
def test_packed_weights_lose_no_float32_precision(stored, has_kernels):
    torch.manual_seed(0)
    weight = (torch.randn(70, 90) * torch.logspace(-7, 1, 90)).to(stored).float()
    x, bias = torch.randn(5, 90), torch.randn(70)
    found = pack(weight, bias, has_kernels=has_kernels)(x)
    assert torch.allclose(found.double(), x.double() @ weight.double().T + bias, rtol=0, atol=5e-5)


@needs_threads
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(("outputs", "depth"), [(1, 1), (64, 4), (70, 90), (193, 2561)])
def test_the_kernel_against_torch_in_float64(dtype, outputs, depth):
    torch.manual_seed(0)
    weight, bias = torch.randn(outputs, depth).bfloat16().to(dtype), torch.randn(outputs)
    panels = linear.Panels(weight, bias)
    for rows in (*range(14), 49, 211):
        x = torch.randn(rows, depth)
        wanted = x.to(dtype).double() @ weight.double().T + bias
        assert torch.allclose(panels(x).double(), wanted, rtol=0, atol=1e-3)
