"""The forward pass of an `Architecture` over packed tokens, with no padding."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import silu

from llm_sdk.families.architecture import Architecture, Unsupported
from llm_sdk.kernels import attention as cpu_attention
from llm_sdk.kernels import rows as cpu_rows
from llm_sdk.kernels import threads
from llm_sdk.kv_cache import Block, Shared
from llm_sdk.torch_backend.attention import attend
from llm_sdk.torch_backend.linear import Linear, pack


class Layout(NamedTuple):
    tokens: Tensor  # [T]
    positions: Tensor  # [T]
    slots: Tensor  # [T] where in the pool each token's key and value go
    blocks: Sequence[Block]
    prefixes: Sequence[Shared]
    wanted: Tensor  # the rows whose output is needed


class _Layer(NamedTuple):
    attention_norm: Tensor
    qkv: Linear
    qk_norm: Tensor | None  # [heads + KV heads, dim]
    out: Linear
    mlp_norm: Tensor
    gate_up: Linear
    down: Linear


def has_kernels(device: torch.device, dtype: torch.dtype) -> bool:
    """Whether the numba kernels serve. In bfloat16, AMX and Arm's matrix units are left to oneDNN."""
    flags = torch.cpu.get_capabilities()
    is_suited = dtype == torch.float32 or (dtype == torch.bfloat16 and flags.get("avx2") and not flags.get("amx_bf16"))
    return device.type == "cpu" and threads.ARE_REACHABLE and bool(is_suited)


class Network:
    def __init__(
        self, shape: Architecture, weights: dict[str, Tensor], device: torch.device, dtype: torch.dtype, int8: bool
    ) -> None:
        self.device, self.dtype, self._shape = device, dtype, shape
        self.heads, self.kv_heads, self.dim, self._epsilon = shape.heads, shape.kv_heads, shape.head_dim, shape.epsilon
        # Qwen2's key biases make scores too large for 16 bits.
        self.cache_dtype = torch.float32 if f"model.layers.0.{shape.names.qkv[0]}.bias" in weights else dtype
        self.has_kernels = has_kernels(device, dtype)
        self._row_dtype = torch.float32 if self.has_kernels else dtype  # the kernels round where they multiply
        self._frequencies = torch.from_numpy(shape.rotary.frequencies).to(device)

        def stored(module: str) -> Tensor:
            if f"{module}.weight" not in weights:
                raise Unsupported(f"weights without {module}")
            return weights[f"{module}.weight"]

        def vector(module: str) -> Tensor:
            return stored(module).to(device, self._row_dtype, copy=True)

        def fused(modules: Sequence[str], start: str = "") -> Linear:
            biases = [weights[name] for module in modules if (name := f"{start}{module}.bias") in weights]
            weight = torch.cat([stored(start + module) for module in modules]).to(device, dtype)
            bias = torch.cat(biases).to(device, dtype) if biases else None
            return pack(weight, bias, int8=int8, has_kernels=self.has_kernels)

        def layer(index: int) -> _Layer:
            start, names, qk_norm = f"model.layers.{index}.", shape.names, None
            if names.qk_norms:
                of_queries, of_keys = (vector(start + name) for name in names.qk_norms)
                qk_norm = torch.stack([of_queries] * self.heads + [of_keys] * self.kv_heads)
            return _Layer(
                vector(start + names.attention_norm),
                fused(names.qkv, start),
                qk_norm,
                fused(names.out, start),
                vector(start + names.mlp_norm),
                fused(names.gate_up, start),
                fused(names.down, start),
            )

        # These two stay in their stored type: only a few rows are read at a time.
        self.embedding = stored("model.embed_tokens").to(device)
        head_name = "model.embed_tokens" if shape.is_tied and "lm_head.weight" not in weights else "lm_head"
        self._head_rows = stored(head_name).to(device) if head_name == "lm_head" else self.embedding
        with ThreadPoolExecutor(min(torch.get_num_threads(), 4)) as workers:  # packing uses one core
            head = workers.submit(fused, [head_name])
            self.layers = list(workers.map(layer, range(shape.layers)))
        self.head = head.result()
        self._norm = vector("model.norm") * shape.logit_scale

    def head_rows(self, hidden: Tensor, ids: Tensor) -> Tensor:
        """The logits of a few tokens, for one hidden state."""
        return self._head_rows[ids].to(self._row_dtype) @ hidden

    def forward(self, layout: Layout, pool: list[Tensor]) -> Tensor:
        """Returns [wanted, hidden]. `pool` has [slots, 2 * KV heads, dim] for each layer."""
        heads, shape = self.heads, self._shape
        attention = cpu_attention.attend if self.has_kernels else attend
        x = self.embedding[layout.tokens].to(self._row_dtype).mul_(shape.embedding_scale)
        turned = self._rotation(layout.positions, shape.rotary.scale)
        unturned = self._rotation(layout.positions * 0, 1.0) if shape.unrotated_layers else turned
        for index, layer in enumerate(self.layers):
            qkv = layer.qkv(self._normed(x, layer.attention_norm)).view(len(x), -1, self.dim)
            cos, sin = unturned if index in shape.unrotated_layers else turned
            self._rotate_and_store(qkv, layer.qk_norm, cos, sin, pool[index], layout.slots)
            is_last = index == len(self.layers) - 1
            if is_last and not len(layout.wanted):
                return x[:0]
            attended = attention(
                qkv[:, :heads], pool[index], layout.blocks, layout.prefixes, index, shape.attention_scale
            )
            if is_last:  # no later layer reads the other rows
                x, attended = x[layout.wanted], attended[layout.wanted]
            x.add_(layer.out(attended), alpha=shape.residual_scale)
            gate, up = layer.gate_up(self._normed(x, layer.mlp_norm)).chunk(2, -1)
            x.add_(layer.down(silu(gate).mul_(up)), alpha=shape.residual_scale)
        return self._normed(x, self._norm)

    def _rotation(self, positions: Tensor, scale: float) -> tuple[Tensor, Tensor]:
        """[T, 1, dim] each: what multiplies a head's own half, and its other half."""
        angles = positions[:, None, None].float() * self._frequencies
        cos, sin = (table.mul_(scale).to(self._row_dtype) for table in (angles.cos(), angles.sin()))
        return torch.cat([cos, cos], -1), torch.cat([-sin, sin], -1)

    def _rotate_and_store(
        self, qkv: Tensor, norms: Tensor | None, cos: Tensor, sin: Tensor, pool: Tensor, slots: Tensor
    ) -> None:
        if self.has_kernels:
            cpu_rows.rotate_and_store(qkv, norms, cos, sin, pool, slots, self._epsilon)
            return
        rotated = self.heads + self.kv_heads
        qk = qkv[:, :rotated] if norms is None else self._normed(qkv[:, :rotated], norms)
        qkv[:, :rotated] = torch.addcmul(qk * cos, qk.roll(self.dim // 2, -1), sin)
        pool.index_copy_(0, slots, qkv[:, self.heads :].to(pool.dtype))

    def _normed(self, x: Tensor, weight: Tensor) -> Tensor:
        if self.has_kernels:
            return cpu_rows.normed(x, weight, self._epsilon)
        wide = x.float()
        scale = torch.linalg.vector_norm(wide, dim=-1, keepdim=True).square_().div_(x.shape[-1])
        return (wide * scale.add_(self._epsilon).rsqrt_()).to(x.dtype).mul_(weight)
