"""The part of a layer in which a token learns of earlier ones: attention, or a recurrence."""

import math

import numpy as np

from fsm_call.models.kernels import recurrence, rows
from fsm_call.models.kernels.attention import attend
from fsm_call.models.kernels.program import Argument, Each, Program
from fsm_call.models.kernels.tiles import Longs
from fsm_call.models.protocol import Floats
from llm_sdk.cpu_backend.kv_cache import Pages
from llm_sdk.cpu_backend.layers import LayerWeights, Workspace
from llm_sdk.cpu_backend.layout import Layout
from llm_sdk.families.architecture import Architecture, Recurrence


def _offsets(own: list[int], layers: int, stride: int) -> Each:
    return Each([own.index(layer) * stride if layer in own else 0 for layer in range(layers)])


class Attention:
    def __init__(self, shape: Architecture, weights: LayerWeights, pages: Pages, space: Workspace) -> None:
        self.layers, self.out = shape.attention_layers, weights.matrices("out")
        self._shape, self._pages, self._space = shape, pages, space
        self._qkv, self._norms = weights.matrices("qkv"), weights.vectors("qk_norms")
        self._offsets = _offsets(self.layers, shape.layers, pages.layer_stride)
        self._latest: tuple[Longs | None, Argument] = None, 0

    def mix(self, program: Program, normed: Floats, layout: Layout, is_read: bool = True) -> Floats:
        """The rows for `out`. Unless they are read, the keys and values only go into the cache."""
        shape, pages, qkv = self._shape, self._pages, self._space.product(program, self._qkv, normed, "qkv")
        if self._latest[0] is not layout.positions:
            self._latest = layout.positions, self._turns_of_layers(layout.positions)
        program.add(
            rows.rotate_and_store,
            len(qkv),
            *(qkv, qkv.shape[1], shape.heads, shape.kv_heads, self._norms, float(shape.epsilon), self._latest[1]),
            *(layout.slots, self._offsets, pages.head_stride),
            dim=shape.head_dim,
            is_rounded=pages.is_rounded,
        )
        attended = self._space.rows("attended", len(qkv), self.out.depth)
        program.add(
            attend,
            len(layout.tiles.records) * shape.kv_heads * is_read,
            *(qkv, qkv.shape[1], attended, attended.shape[1], shape.kv_heads, shape.heads // shape.kv_heads),
            *(shape.attention_scale * math.log2(math.e), *layout.tiles, self._offsets, pages.head_stride),
            dim=shape.head_dim,
            is_rounded=pages.is_rounded,
        )
        if shape.has_output_gate and is_read:
            gates = qkv[:, (shape.heads + 2 * shape.kv_heads) * shape.head_dim :]
            sizes = attended, attended.shape[1], gates, qkv.shape[1], shape.heads
            program.add(rows.gate_heads, len(qkv), *sizes, dim=shape.head_dim)
        return attended

    def _turns_of_layers(self, positions: Longs) -> Argument:
        shape, turned = self._shape, self._turns(positions, self._shape.rotary.scale)
        if not shape.unrotated_layers:
            return turned
        unturned = self._turns(positions * 0, 1.0)
        return Each([unturned if layer in shape.unrotated_layers else turned for layer in range(shape.layers)])

    def _turns(self, positions: Longs, scale: float) -> Floats:
        angles = positions[:, None].astype(np.float32) * self._shape.rotary.frequencies
        cos, sin = np.cos(angles), np.sin(angles)
        turns: Floats = np.concatenate([cos, cos, -sin, sin], 1) * np.float32(scale)
        return turns


class Recurrent:
    def __init__(self, shape: Recurrence, epsilon: float, weights: LayerWeights, space: Workspace) -> None:
        self.layers, self.out = list(shape.layers), weights.matrices("recurrent_out")
        self._shape, self._epsilon, self._space = shape, float(epsilon), space
        self._inputs = weights.matrices("recurrent_in")
        self._taps, self._constants = weights.vectors("taps"), weights.vectors("delta")
        self._numbers, self._offsets = (_offsets(self.layers, weights.layers, n) for n in (1, 4 * shape.channels))

    def mix(self, program: Program, normed: Floats, layout: Layout, is_read: bool = True) -> Floats:
        """The rows for `out`. They come with the state's updates, whether they are read or not."""
        shape, walk, count = self._shape, layout.walk, len(normed)
        assert walk
        x, (history, updates) = self._space.product(program, self._inputs, normed, "recurrent"), walk.notes.parts
        mixed, form = (
            self._space.rows("mixed", count, self.out.depth),
            {"channels": shape.channels, "is_gated": not shape.delta},
        )
        convolved = self._space.rows("convolved", count, shape.channels) if shape.delta else mixed
        program.add(recurrence.remember, count, x, x.shape[1], history, history.strides[0], self._offsets, **form)
        program.add(
            recurrence.convolve,
            count,
            *(x, x.shape[1], walk.sources, self._offsets, self._taps, convolved, convolved.shape[1]),
            taps=shape.taps,
            **form,
        )
        if shape.delta:
            program.add(
                recurrence.delta_rule,
                len(walk.sequences) * shape.delta.value_heads,
                *(convolved, x, x.shape[1], self._constants, self._epsilon, walk.sequences, walk.visits),
                *(self._numbers, updates, updates.strides[0], mixed, mixed.shape[1]),
                **shape.delta._asdict(),
            )
        return mixed
