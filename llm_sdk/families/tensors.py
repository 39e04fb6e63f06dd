"""A family's stored tensors under the names that every back end uses."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from llm_sdk.families.architecture import Architecture, Unsupported

PRODUCTS = ("qkv", "out", "gate_up", "down")


def tensors(shape: Architecture, stored: Mapping[str, NDArray[Any]]) -> Iterator[tuple[str, NDArray[Any]]]:
    """`embedding`, `head` unless it is the same, and `norm`; then `N.qkv`, `N.qkv.bias` and so on for layer N.

    Norms and biases are float32, and `norm` includes the scale of the logits.
    """

    def stacked(modules: Sequence[str], start: str = "model.") -> NDArray[Any]:
        if missing := [module for module in modules if f"{start}{module}.weight" not in stored]:
            raise Unsupported(f"weights without {start}{missing[0]}")
        parts = [stored[f"{start}{module}.weight"] for module in modules]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def sized(name: str, array: NDArray[Any], *size: int) -> tuple[str, NDArray[Any]]:
        """Kernels check no bounds."""
        if array.shape != size:
            raise ValueError(f"its weights for {name} are {array.shape}, and its config.json says {size}")
        return name, array.astype(np.float32) if len(size) == 1 else array

    width, attended = shape.width, shape.heads * shape.head_dim
    yield sized("embedding", stacked(["embed_tokens"]), shape.logits, width)
    # Some files, Qwen3's among them, hold a tied embedding twice.
    is_copy = shape.is_tied and (
        "lm_head.weight" not in stored or np.array_equal(stored["lm_head.weight"], stacked(["embed_tokens"]))
    )
    if not is_copy:
        yield sized("head", stacked(["lm_head"], ""), shape.logits, width)
    yield sized("norm", stacked(["norm"]).astype(np.float32) * np.float32(shape.logit_scale), width)
    qkv = attended + 2 * shape.kv_heads * shape.head_dim
    sizes = (qkv, width), (width, attended), (2 * shape.inner, width), (width, shape.inner)
    for layer in range(shape.layers):
        start, names = f"model.layers.{layer}.", shape.names
        yield sized(f"{layer}.attention_norm", stacked([names.attention_norm], start), width)
        yield sized(f"{layer}.mlp_norm", stacked([names.mlp_norm], start), width)
        if names.qk_norms:
            yield sized(f"{layer}.qk_norms", stacked(names.qk_norms, start), 2 * shape.head_dim)
        for name, size in zip(PRODUCTS, sizes, strict=True):
            modules = getattr(names, name)
            yield sized(f"{layer}.{name}", stacked(modules, start), *size)
            if biases := [stored[key] for module in modules if (key := f"{start}{module}.bias") in stored]:
                yield sized(f"{layer}.{name}.bias", np.concatenate(biases), size[0])
