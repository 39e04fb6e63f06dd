"""Matrix products, with the weights laid out for the few rows of a decoding pass."""

import math
import warnings
from collections.abc import Callable

import torch
from torch import Tensor

from llm_sdk.kernels import linear as cpu_linear

Linear = Callable[[Tensor], Tensor]


def pack(weight: Tensor, bias: Tensor | None = None, *, int8: bool = False, has_kernels: bool = False) -> Linear:
    """Return `x -> x @ weight.T + bias` on the fastest kernel for the weight's device and type.

    With `has_kernels`, rows come and go in float32, whatever the weight's type.
    """
    if weight.device.type == "cpu":
        if int8:
            return _pack_int8(weight, bias)
        if has_kernels and cpu_linear.can_hold(weight):
            return cpu_linear.Panels(weight, bias)
        if weight.dtype == torch.float32 and (halved := _pack_float16(weight, bias)):
            return halved
        if _has_onednn(weight.dtype):
            packed = torch.ops.mkldnn._reorder_linear_weight(weight, 64)  # noqa: SLF001
            return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")  # noqa: SLF001
    return lambda x: torch.nn.functional.linear(x, weight, bias)


def _has_onednn(dtype: torch.dtype) -> bool:
    if not torch.backends.mkldnn.is_available():
        return False
    if dtype == torch.bfloat16:
        return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())  # noqa: SLF001
    return dtype == torch.float32


def _pack_float16(weight: Tensor, bias: Tensor | None) -> Linear | None:
    """Store 16 bits a weight and compute in float32, or return None if that would lose precision.

    Checkpoints hold 16-bit weights, so this usually halves the memory traffic for nothing.
    """
    if "fbgemm" not in torch.backends.quantized.supported_engines:
        return None
    # A power of two moves bfloat16's small values into float16's range, and rounds nothing.
    scale = 2.0 ** (15 - math.frexp(float(weight.abs().max()))[1])
    scaled = weight * scale
    if any(float((rows.half() - rows).abs().max()) > 2.0**-24 for rows in scaled.split(256)):
        return None
    packed = torch.ops.quantized.linear_prepack_fp16(scaled, None if bias is None else bias * scale)
    return lambda x: torch.ops.quantized.linear_dynamic_fp16(x, packed).mul_(1 / scale)


def _pack_int8(weight: Tensor, bias: Tensor | None) -> Linear:
    weight = weight.float()
    steps = weight.abs().amax(1).clamp(min=1e-12) / 127
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # torch announces a successor to this API
        rounded = torch.quantize_per_channel(weight, steps, torch.zeros_like(steps).long(), 0, torch.qint8)
    packed = torch.ops.quantized.linear_prepack(rounded, None)

    def multiply(x: Tensor) -> Tensor:
        # The kernel has one scale for all rows, so one outlier token would flatten the rest.
        peak = x.abs().amax(-1, keepdim=True).clamp_(min=1e-12)
        product: Tensor = torch.ops.quantized.linear_dynamic(x / peak, packed, True).mul_(peak)
        return product if bias is None else product.add_(bias)

    return multiply
