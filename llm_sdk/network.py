"""The forward pass of Qwen3, Qwen2 and Llama over packed tokens, with no padding."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import silu

from llm_sdk import cpu_attention, cpu_rows, threads
from llm_sdk.attention import Block, Shared, attend
from llm_sdk.linear import Linear, pack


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


def is_supported(model: Any) -> bool:
    config = model.config
    return (
        type(model).__name__ in ("Qwen3ForCausalLM", "Qwen2ForCausalLM", "LlamaForCausalLM", "MistralForCausalLM")
        and config.hidden_act == "silu"
        and not getattr(config, "sliding_window", None)
        and not getattr(config, "quantization_config", None)
        and model.model.rotary_emb.rope_type in ("default", "linear", "llama3", "yarn")  # the others vary with length
    )


def has_kernels(device: torch.device, dtype: torch.dtype) -> bool:
    """Whether the numba kernels serve. In bfloat16, AMX and Arm's matrix units are left to oneDNN."""
    flags = torch.cpu.get_capabilities()
    is_suited = dtype == torch.float32 or (dtype == torch.bfloat16 and flags.get("avx2") and not flags.get("amx_bf16"))
    return device.type == "cpu" and threads.ARE_REACHABLE and bool(is_suited)


class Network:
    def __init__(self, model: Any, device: torch.device, dtype: torch.dtype, int8: bool = False) -> None:
        config, body = model.config, model.model
        self.device, self.dtype = device, dtype
        # Qwen2's key biases make scores too large for 16 bits.
        self.cache_dtype = dtype if body.layers[0].self_attn.k_proj.bias is None else torch.float32
        self.heads: int = config.num_attention_heads
        self.kv_heads: int = config.num_key_value_heads
        self.dim: int = body.layers[0].self_attn.head_dim
        self.has_kernels = has_kernels(device, dtype)
        self._row_dtype = torch.float32 if self.has_kernels else dtype  # the kernels round where they multiply
        self._epsilon: float = config.rms_norm_eps
        self._rotary = body.rotary_emb.to(device)
        # These two stay in their stored type: only a few rows are read at a time.
        self._embedding: Tensor = body.embed_tokens.weight.to(device)
        tied = model.lm_head.weight is body.embed_tokens.weight
        self._head_rows: Tensor = self._embedding if tied else model.lm_head.weight.to(device)

        def vector(module: Any) -> Tensor:
            weight: Tensor = module.weight.to(device, self._row_dtype, copy=True)
            return weight

        def fused(*modules: Any) -> Linear:
            bias = None if modules[0].bias is None else torch.cat([m.bias for m in modules]).to(device, dtype)
            weight = torch.cat([m.weight for m in modules]).to(device, dtype)
            return pack(weight, bias, int8=int8, has_kernels=self.has_kernels)

        def layer(source: Any) -> _Layer:
            attention, mlp = source.self_attn, source.mlp
            qk_norm = None
            if hasattr(attention, "q_norm"):
                qk_norm = torch.stack(
                    [vector(attention.q_norm)] * self.heads + [vector(attention.k_norm)] * self.kv_heads
                )
            return _Layer(
                vector(source.input_layernorm),
                fused(attention.q_proj, attention.k_proj, attention.v_proj),
                qk_norm,
                fused(attention.o_proj),
                vector(source.post_attention_layernorm),
                fused(mlp.gate_proj, mlp.up_proj),
                fused(mlp.down_proj),
            )

        with ThreadPoolExecutor(min(torch.get_num_threads(), 4)) as workers:  # packing uses one core
            head = workers.submit(fused, model.lm_head)
            self.layers = list(workers.map(layer, body.layers))
        self.head = head.result()
        self._norm = vector(body.norm)

    def head_rows(self, hidden: Tensor, ids: Tensor) -> Tensor:
        """The logits of a few tokens, for one hidden state."""
        return self._head_rows[ids].to(self._row_dtype) @ hidden

    def forward(self, layout: Layout, pool: list[Tensor]) -> Tensor:
        """Returns [wanted, hidden]. `pool` has [slots, 2 * KV heads, dim] for each layer."""
        heads, half = self.heads, self.dim // 2
        attention = cpu_attention.attend if self.has_kernels else attend
        x = self._embedding[layout.tokens].to(self._row_dtype)
        cos, sin = (table[0, :, None].contiguous() for table in self._rotary(x, layout.positions[None]))
        sin = torch.cat([-sin[..., :half], sin[..., half:]], -1)
        for index, layer in enumerate(self.layers):
            qkv = layer.qkv(self._normed(x, layer.attention_norm)).view(len(x), -1, self.dim)
            self._rotate_and_store(qkv, layer.qk_norm, cos, sin, pool[index], layout.slots)
            is_last = index == len(self.layers) - 1
            if is_last and not len(layout.wanted):
                return x[:0]
            attended = attention(qkv[:, :heads], pool[index], layout.blocks, layout.prefixes, index)
            if is_last:  # no later layer reads the other rows
                x, attended = x[layout.wanted], attended[layout.wanted]
            x += layer.out(attended)
            gate, up = layer.gate_up(self._normed(x, layer.mlp_norm)).chunk(2, -1)
            x += layer.down(silu(gate).mul_(up))
        return self._normed(x, self._norm)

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
