"""The forward pass of an `Architecture`, as one program of kernels."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fsm_call.models.kernels import rows
from fsm_call.models.kernels.attention import attend
from fsm_call.models.kernels.matrices import Matrix, whole_blocks
from fsm_call.models.kernels.program import Argument, Each, Program, aligned
from fsm_call.models.kernels.target import Target
from fsm_call.models.kernels.tiles import Longs, Tiles
from fsm_call.models.protocol import Floats, LogitsQuery, Scores
from fsm_call.store.files import Arrays
from llm_sdk.cpu_backend.head import Head
from llm_sdk.cpu_backend.kv_cache import Pages
from llm_sdk.families.architecture import Architecture
from llm_sdk.families.tensors import PRODUCTS


class Layout(NamedTuple):
    tokens: Longs  # [T]
    positions: Longs  # [T]
    slots: Longs  # [T] where each token's keys and values go
    tiles: Tiles
    queries: Sequence[LogitsQuery]  # their places count through all the tokens


class Network:
    def __init__(self, shape: Architecture, weights: Arrays, pages: Pages, target: Target) -> None:
        self.shape, self.target, self._weights, self._pages = shape, target, weights, pages
        self.embedding = Matrix(weights["embedding"], None, target)
        head = Matrix(weights["head"], None, target) if "head" in weights else self.embedding
        self._head = Head(head, shape.logits, target)

        def of_layers(name: str) -> list[Any]:
            return [weights.get(f"{layer}.{name}", 0) for layer in range(shape.layers)]

        self._products = [Matrix.of_layers(of_layers(name), of_layers(f"{name}.bias"), target) for name in PRODUCTS]
        self._norms = {name: Each(of_layers(name)) for name in ("attention_norm", "qk_norms", "mlp_norm")}
        self._layer_offsets = Each([layer * pages.layer_stride for layer in range(shape.layers)])
        self._buffers: dict[str, Floats] = {}

    def _buffer(self, name: str, count: int, width: int) -> Floats:
        """Kept between passes, since fresh memory costs a fault for each page."""
        if len(self._buffers.get(name, ())) < max(count, 1):
            self._buffers[name] = aligned((whole_blocks(max(count, 1)), width))
        return self._buffers[name][:count]

    def forward(self, layout: Layout) -> list[Scores]:
        shape, program, last = self.shape, Program(self.target), self.shape.layers - 1
        x = self._buffer("x", len(layout.tokens), self.embedding.depth)
        np.multiply(self.embedding.rows(layout.tokens), np.float32(shape.embedding_scale), out=x)
        turned = self._turns(layout.positions, shape.rotary.scale)
        turns: Argument = turned
        if shape.unrotated_layers:
            unturned = self._turns(layout.positions * 0, 1.0)
            turns = Each([unturned if layer in shape.unrotated_layers else turned for layer in range(shape.layers)])
        with program.repeated(range(last)):
            self._finish_layer(program, x, self._attend(program, self._store(program, x, turns, layout), layout))
        with program.repeated(range(last, last + 1)):
            qkv = self._store(program, x, turns, layout)
            if layout.queries:  # no later layer reads the other rows
                wanted = np.array([query.place for query in layout.queries], np.int64)
                attended = self._gather(program, "attended", self._attend(program, qkv, layout), wanted)
                self._finish_layer(program, x := self._gather(program, "x", x, wanted), attended)
                x = self._normalised(program, x, self._weights["norm"])
        program.run()
        return self._head.scores(x, layout.queries)

    def _spare(self, x: Floats) -> Floats:
        return self._buffer("spare", len(x), 2 * max(matrix.depth for matrix in self._products))

    def _normalised(self, program: Program, x: Floats, weight: Argument) -> Floats:
        normed = self._buffer("normed", *x.shape)
        program.add(rows.normalise, len(x), x, weight, normed, x.shape[1], self.shape.width, float(self.shape.epsilon))
        return normed

    def _store(self, program: Program, x: Floats, turns: Argument, layout: Layout) -> Floats:
        """A layer's keys and values go into the cache. Its queries start the rows that are returned."""
        shape, matrix = self.shape, self._products[0]
        qkv = self._buffer("qkv", len(x), matrix.outputs)
        matrix.multiply(program, self._normalised(program, x, self._norms["attention_norm"]), qkv, self._spare(x))
        program.add(
            rows.rotate_and_store,
            len(x),
            *(qkv, qkv.shape[1], shape.heads, shape.kv_heads, self._norms["qk_norms"], float(shape.epsilon), turns),
            *(layout.slots, self._layer_offsets, self._pages.head_stride),
            dim=shape.head_dim,
            is_rounded=self._pages.is_rounded,
        )
        return qkv

    def _attend(self, program: Program, qkv: Floats, layout: Layout) -> Floats:
        shape, attended = self.shape, self._buffer("attended", len(qkv), self._products[1].depth)
        program.add(
            attend,
            len(layout.tiles.records) * shape.kv_heads,
            *(qkv, qkv.shape[1], attended, attended.shape[1], shape.kv_heads, shape.heads // shape.kv_heads),
            *(shape.attention_scale * math.log2(math.e), *layout.tiles, self._layer_offsets, self._pages.head_stride),
            dim=shape.head_dim,
            is_rounded=self._pages.is_rounded,
        )
        return attended

    def _finish_layer(self, program: Program, x: Floats, attended: Floats) -> None:
        (_, out, gate_up, down), spare, scale = self._products, self._spare(x), float(self.shape.residual_scale)
        both, gated = self._buffer("both", len(x), 2 * down.depth), self._buffer("gated", len(x), down.depth)
        out.multiply(program, attended, x, spare, scale)
        gate_up.multiply(program, self._normalised(program, x, self._norms["mlp_norm"]), both, spare)
        program.add(rows.gate, len(x), both, gated, down.depth)
        down.multiply(program, gated, x, spare, scale)

    def _gather(self, program: Program, name: str, source: Floats, wanted: Longs) -> Floats:
        kept = self._buffer(f"wanted {name}", len(wanted), source.shape[1])
        program.add(rows.gather, len(wanted), source, wanted, kept, source.shape[1])
        return kept

    def _turns(self, positions: Longs, scale: float) -> Floats:
        angles = positions[:, None].astype(np.float32) * self.shape.rotary.frequencies
        cos, sin = np.cos(angles), np.sin(angles)
        turns: Floats = np.concatenate([cos, cos, -sin, sin], 1) * np.float32(scale)
        return turns
