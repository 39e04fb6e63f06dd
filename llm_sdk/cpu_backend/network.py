"""The forward pass of an `Architecture`, as one program of kernels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsm_call.kernels import rows
from fsm_call.kernels.attention import Tiles, attend
from fsm_call.kernels.matrices import Matrix, whole_blocks
from fsm_call.kernels.program import Program, aligned
from fsm_call.kernels.target import Target
from fsm_call.model.protocol import Floats, LogitsQuery, Scores
from fsm_call.store.files import Arrays
from llm_sdk.cpu_backend.kv_cache import Pages
from llm_sdk.families.architecture import Architecture
from llm_sdk.families.tensors import PRODUCTS

Longs = NDArray[np.int64]
_WIDE_FROM = 0.25  # of the head's panels; a query that touches more joins those that take all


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
        self._head = Matrix(weights["head"], None, target) if "head" in weights else self.embedding
        self._layers = [
            [Matrix(weights[f"{layer}.{name}"], weights.get(f"{layer}.{name}.bias"), target) for name in PRODUCTS]
            for layer in range(shape.layers)
        ]
        self._buffers: dict[str, Floats] = {}

    def _buffer(self, name: str, count: int, width: int) -> Floats:
        """Kept between passes, since fresh memory costs a fault for each page."""
        if len(self._buffers.get(name, ())) < max(count, 1):
            self._buffers[name] = aligned((whole_blocks(max(count, 1)), width))
        return self._buffers[name][:count]

    def forward(self, layout: Layout) -> list[Scores]:
        shape, weights, pages, count = self.shape, self._weights, self._pages, len(layout.tokens)
        program, (qkv_matrix, out_matrix, _, down_matrix) = Program(self.target), self._layers[0]
        width, inner = qkv_matrix.depth, down_matrix.depth
        x, qkv = self._buffer("x", count, width), self._buffer("qkv", count, qkv_matrix.outputs)
        attended = self._buffer("attended", count, out_matrix.depth)
        most = max(count, len(layout.queries))
        spare = self._buffer("spare", most, 2 * max(width, inner, out_matrix.depth))
        normed, both = self._buffer("normed", most, width), self._buffer("both", most, 2 * inner)
        gated = self._buffer("gated", most, inner)
        np.multiply(self.embedding.rows(layout.tokens), np.float32(shape.embedding_scale), out=x)
        turned = self._turns(layout.positions, shape.rotary.scale)
        unturned = self._turns(layout.positions * 0, 1.0) if shape.unrotated_layers else turned
        order, runs = self._plan_head(layout.queries, program.threads)
        heads = {"dim": shape.head_dim, "is_half": pages.dtype == np.float16}

        def normalise(name: str) -> Floats:
            program.add(rows.normalise, len(x), x, weights[name], normed, width, shape.width, float(shape.epsilon))
            return normed[: len(x)]

        for layer, (qkv_matrix, out_matrix, gate_up_matrix, down_matrix) in enumerate(self._layers):
            qkv_matrix.multiply(program, normalise(f"{layer}.attention_norm"), qkv, spare)
            program.add(
                rows.rotate_and_store,
                count,
                *(qkv, qkv.shape[1], shape.heads, shape.kv_heads, weights.get(f"{layer}.qk_norms", 0)),
                *(float(shape.epsilon), unturned if layer in shape.unrotated_layers else turned, layout.slots),
                *(layer * pages.layer_stride, pages.head_stride),
                **heads,
            )
            if (is_last := layer == shape.layers - 1) and not order:
                program.run()
                return []
            program.add(
                attend,
                len(layout.tiles.records) * shape.kv_heads,
                *(qkv, qkv.shape[1], attended, attended.shape[1], shape.kv_heads, shape.heads // shape.kv_heads),
                *(shape.attention_scale * math.log2(math.e), *layout.tiles, layer * pages.layer_stride),
                pages.head_stride,
                **heads,
            )
            if is_last:  # no later layer reads the other rows
                wanted = np.array([layout.queries[number].place for number in order], np.int64)
                x, attended = (self._gather(program, *own, wanted) for own in (("x", x), ("attended", attended)))
            out_matrix.multiply(program, attended, x, spare, float(shape.residual_scale))
            gate_up_matrix.multiply(program, normalise(f"{layer}.mlp_norm"), both[: len(x)], spare)
            program.add(rows.gate, len(x), both, gated, inner)
            down_matrix.multiply(program, gated[: len(x)], x, spare, float(shape.residual_scale))
        logits = self._buffer("logits", len(order), self._head.outputs)
        self._head.multiply(program, normalise("norm"), logits, spare, runs=runs)
        program.run()
        found = dict(zip(order, logits[:, : shape.logits], strict=True))
        return [
            (None, found[number].copy()) if query.wide else (query.ids, found[number][query.ids])
            for number, query in enumerate(layout.queries)
        ]

    def _gather(self, program: Program, name: str, source: Floats, wanted: Longs) -> Floats:
        kept = self._buffer(f"wanted {name}", len(wanted), source.shape[1])
        program.add(rows.gather, len(wanted), source, wanted, kept, source.shape[1])
        return kept

    def _plan_head(self, queries: Sequence[LogitsQuery], threads: int) -> tuple[list[int], Longs]:
        """The queries, with those that take the whole head first. The others only get the panels of their tokens."""
        most = _WIDE_FROM * self._head.outputs / self.target.panel
        touched = {n: set((own.ids // self.target.panel).tolist()) for n, own in enumerate(queries) if not own.wide}
        narrow = [number for number, panels in touched.items() if len(panels) <= most]
        wide = sorted(set(range(len(queries))).difference(narrow))
        single = [(row, 1, panel, 1) for row, number in enumerate(narrow, len(wide)) for panel in touched[number]]
        runs = [self._head.runs(len(wide), threads), np.array(single, np.int64).reshape(-1, 4)]
        return wide + narrow, np.concatenate(runs)

    def _turns(self, positions: Longs, scale: float) -> Floats:
        angles = positions[:, None].astype(np.float32) * self.shape.rotary.frequencies
        cos, sin = np.cos(angles), np.sin(angles)
        turns: Floats = np.concatenate([cos, cos, -sin, sin], 1) * np.float32(scale)
        return turns
