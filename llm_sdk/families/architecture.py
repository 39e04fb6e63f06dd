"""What every family is described as: a decoder with RMS norms, rotary attention and a gated SiLU MLP.

In a hybrid, some layers have a recurrence in place of attention.
"""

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
    turned: int | None = None  # the first so many numbers of a head, if not all; the other frequencies are zero


class DeltaRule(NamedTuple):
    """Gated linear attention. Each value head has a matrix [key_dim, value_dim] as its state."""

    key_heads: int
    value_heads: int
    key_dim: int
    value_dim: int


class Recurrence(NamedTuple):
    """A short causal convolution, which feeds a delta rule or else stands between two gates."""

    layers: tuple[int, ...]
    taps: int
    channels: int
    module: str  # in `model.layers.N`
    inputs: tuple[str, ...]  # its modules that are stacked into the matrix before it
    convolution: str
    delta: DeltaRule | None = None

    @property
    def outputs(self) -> int:
        return self.delta.value_heads * self.delta.value_dim if self.delta else self.channels

    @property
    def row(self) -> int:
        """The numbers that it gets for a token."""
        return self.channels + self.outputs + 2 * self.delta.value_heads if self.delta else 3 * self.channels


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
    final_norm: str = "norm"
    norm_offset: float = 0.0  # is added to the stored weights of the norms
    has_output_gate: bool = False  # each head's query is followed by a gate for what it attends to
    recurrence: Recurrence | None = None

    @property
    def attention_layers(self) -> list[int]:
        return [layer for layer in range(self.layers) if not (self.recurrence and layer in self.recurrence.layers)]
