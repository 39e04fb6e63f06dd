"""Choose the device and the number type."""

import torch

from fsm_call.errors import InputError

_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


def pick_device(device: str) -> torch.device:
    try:
        return torch.ones(1, device=device).device
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"the device {device!r} is not available") from None


def pick_dtype(dtype: str | None, device: torch.device) -> torch.dtype:
    if dtype is None:
        return torch.bfloat16 if _has_bfloat16(device) else torch.float32
    if dtype not in _DTYPES:
        raise InputError(f"the dtype must be one of {', '.join(_DTYPES)}, or int8 on a CPU, not {dtype!r}")
    return _DTYPES[dtype]


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type == "cpu":
        return any(torch.cpu.get_capabilities().get(flag) for flag in ("avx512_bf16", "amx_bf16", "bf16"))
    return device.type == "mps" and torch.backends.mps.is_macos_or_newer(14, 0)
