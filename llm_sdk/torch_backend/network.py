"""The forward pass of an `Architecture` over packed tokens, with no padding."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import linear, silu

from llm_sdk.families.architecture import Architecture
from llm_sdk.torch_backend.attention import attend
from llm_sdk.torch_backend.kv_cache import Block, Shared


class Layout(NamedTuple):
    tokens: Tensor  # [T]
    positions: Tensor  # [T]
    slots: Tensor  # [T] where in the pool each token's key and value go
    blocks: Sequence[Block]
    prefixes: Sequence[Shared]
    wanted: Tensor  # the rows whose output is needed


class Network:
    def __init__(
        self, shape: Architecture, weights: Iterable[tuple[str, NDArray[Any]]], device: torch.device, dtype: torch.dtype
    ) -> None:
        self.shape, self.device, self.dtype = shape, device, dtype
        self._weights = {name: torch.from_numpy(array.astype(np.float32)).to(device, dtype) for name, array in weights}
        self.embedding = self._weights["embedding"]
        self.head = self._weights.get("head", self.embedding)
        # Qwen2's key biases make scores too large for 16 bits.
        self.cache_dtype = torch.float32 if "0.qkv.bias" in self._weights else dtype
        self._frequencies = torch.from_numpy(shape.rotary.frequencies).to(device)

    def forward(self, layout: Layout, pool: list[Tensor]) -> Tensor:
        """Returns [wanted, hidden]. `pool` has [slots, 2 * KV heads, dim] for each layer."""
        shape, weights = self.shape, self._weights
        x = self.embedding[layout.tokens].mul_(shape.embedding_scale)
        turned = self._rotation(layout.positions, shape.rotary.scale)
        for layer in range(shape.layers):
            qkv = self._product(self._normed(x, weights[f"{layer}.attention_norm"]), f"{layer}.qkv")
            qkv = qkv.view(len(x), -1, shape.head_dim)
            queries, keys, _ = qkv.split([shape.heads, shape.kv_heads, shape.kv_heads], 1)
            if (norms := weights.get(f"{layer}.qk_norms")) is not None:
                for part, norm in zip((queries, keys), norms.chunk(2), strict=True):
                    part.copy_(self._normed(part, norm))
            if layer not in shape.unrotated_layers:
                both = qkv[:, : shape.heads + shape.kv_heads]
                both.copy_(torch.addcmul(both * turned[0], both.roll(shape.head_dim // 2, -1), turned[1]))
            pool[layer].index_copy_(0, layout.slots, qkv[:, shape.heads :].to(self.cache_dtype))
            if (is_last := layer == shape.layers - 1) and not len(layout.wanted):
                return x[:0]
            attended = attend(queries, pool[layer], layout.blocks, layout.prefixes, layer, shape.attention_scale)
            if is_last:  # no later layer reads the other rows
                x, attended = x[layout.wanted], attended[layout.wanted]
            x.add_(self._product(attended, f"{layer}.out"), alpha=shape.residual_scale)
            gate, up = self._product(self._normed(x, weights[f"{layer}.mlp_norm"]), f"{layer}.gate_up").chunk(2, -1)
            x.add_(self._product(silu(gate).mul_(up), f"{layer}.down"), alpha=shape.residual_scale)
        return self._normed(x, weights["norm"])

    def _product(self, x: Tensor, name: str) -> Tensor:
        return linear(x, self._weights[name], self._weights.get(f"{name}.bias"))

    def _rotation(self, positions: Tensor, scale: float) -> tuple[Tensor, Tensor]:
        """[T, 1, dim] each: what multiplies a head's own half, and its other half."""
        angles = positions[:, None, None].float() * self._frequencies
        cos, sin = (table.mul_(scale).to(self.dtype) for table in (angles.cos(), angles.sin()))
        return torch.cat([cos, cos], -1), torch.cat([-sin, sin], -1)

    def _normed(self, x: Tensor, weight: Tensor) -> Tensor:
        return torch.rms_norm(x.float(), x.shape[-1:], eps=self.shape.epsilon).to(x.dtype).mul_(weight)
