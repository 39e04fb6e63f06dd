"""What every family is described as: a decoder with RMS norms, rotary attention and a gated SiLU MLP."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Config = dict[str, Any]  # config.json


class Unsupported(Exception):
    """Names what the fast path can't run."""


class Rotary(NamedTuple):
    frequencies: NDArray[np.float32]  # [head_dim / 2]; in 16 bits, far positions would turn by the wrong angle
    scale: float = 1.0  # of the cosines and sines


class LayerNames(NamedTuple):
    """The modules of `model.layers.N`. Those of a tuple are stacked into one matrix."""

    attention_norm: str = "input_layernorm"
    qkv: tuple[str, ...] = ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj")
    qk_norms: tuple[str, str] | None = None
    out: tuple[str, ...] = ("self_attn.o_proj",)
    mlp_norm: str = "post_attention_layernorm"
    gate_up: tuple[str, ...] = ("mlp.gate_proj", "mlp.up_proj")
    down: tuple[str, ...] = ("mlp.down_proj",)


@dataclass(frozen=True)
class Architecture:
    layers: int
    width: int
    inner: int  # the width of the MLP
    logits: int
    heads: int
    kv_heads: int
    head_dim: int
    epsilon: float
    rotary: Rotary
    is_tied: bool  # the head is the embedding
    attention_scale: float  # of a query's product with a key
    embedding_scale: float = 1.0
    residual_scale: float = 1.0  # of what attention and the MLP add
    logit_scale: float = 1.0
    unrotated_layers: frozenset[int] = frozenset()
    names: LayerNames = LayerNames()
