"""The forward pass of an `Architecture`, as one program of kernels."""

import numpy as np

from fsm_call.models.kernels import rows
from fsm_call.models.kernels.matrices import Matrix
from fsm_call.models.kernels.program import Argument, Program
from fsm_call.models.kernels.target import Target
from fsm_call.models.kernels.tiles import Longs
from fsm_call.models.protocol import Floats, Scores
from fsm_call.store.files import Arrays
from llm_sdk.cpu_backend.head import Head
from llm_sdk.cpu_backend.kv_cache import Pages
from llm_sdk.cpu_backend.layers import LayerWeights, Workspace
from llm_sdk.cpu_backend.layout import Layout
from llm_sdk.cpu_backend.mixers import Attention, Recurrent
from llm_sdk.families.architecture import Architecture


class Network:
    def __init__(self, shape: Architecture, weights: Arrays, pages: Pages, target: Target) -> None:
        self.shape, self.target, self._scale = shape, target, float(shape.residual_scale)
        self.embedding, layers = Matrix(weights["embedding"], None, target), LayerWeights(weights, shape.layers, target)
        head = Matrix(weights["head"], None, target) if "head" in weights else self.embedding
        self._head, self._final_norm = Head(head, shape.logits, target), weights["norm"]
        self._gate_up, self._down = map(layers.matrices, ("gate_up", "down"))
        self._mixer_norms, self._mlp_norms = map(layers.vectors, ("attention_norm", "mlp_norm"))
        depths = (
            shape.width,
            shape.inner,
            shape.heads * shape.head_dim,
            shape.recurrence.outputs if shape.recurrence else 0,
        )
        self._space = Workspace(max(depths))
        self._mixers: list[Attention | Recurrent] = [Attention(shape, layers, pages, self._space)]
        if shape.recurrence:
            self._mixers.append(Recurrent(shape.recurrence, shape.epsilon, layers, self._space))

    def forward(self, layout: Layout) -> list[Scores]:
        shape, space, program, last = self.shape, self._space, Program(self.target), self.shape.layers - 1
        x = space.rows("x", len(layout.tokens), self.embedding.depth)
        np.multiply(self.embedding.rows(layout.tokens), np.float32(shape.embedding_scale), out=x)
        with program.repeated(range(last)):
            normed = self._normalised(program, x, self._mixer_norms)
            for mixer in self._mixers:
                with program.only_in(mixer.layers):
                    space.add_product(program, mixer.out, mixer.mix(program, normed, layout), x, self._scale)
            self._mlp(program, x)
        with program.repeated(range(last, last + 1)):
            (mixer,) = (mixer for mixer in self._mixers if last in mixer.layers)
            mixed = mixer.mix(program, self._normalised(program, x, self._mixer_norms), layout, bool(layout.queries))
            if layout.queries:  # no later layer reads the other rows
                wanted = np.array([query.place for query in layout.queries], np.int64)
                mixed, x = self._gather(program, "mixed", mixed, wanted), self._gather(program, "x", x, wanted)
                space.add_product(program, mixer.out, mixed, x, self._scale)
                self._mlp(program, x)
                x = self._normalised(program, x, self._final_norm)
        program.run()
        return self._head.scores(x, layout.queries)

    def _normalised(self, program: Program, x: Floats, weight: Argument) -> Floats:
        normed = self._space.rows("normed", *x.shape)
        program.add(rows.normalise, len(x), x, weight, normed, x.shape[1], self.shape.width, float(self.shape.epsilon))
        return normed

    def _mlp(self, program: Program, x: Floats) -> None:
        both = self._space.product(program, self._gate_up, self._normalised(program, x, self._mlp_norms), "both")
        gated = self._space.rows("gated", len(x), self._down.depth)
        program.add(rows.gate, len(x), both, gated, self._down.depth)
        self._space.add_product(program, self._down, gated, x, self._scale)

    def _gather(self, program: Program, name: str, source: Floats, wanted: Longs) -> Floats:
        kept = self._space.rows(f"wanted {name}", len(wanted), source.shape[1])
        program.add(rows.gather, len(wanted), source, wanted, kept, source.shape[1])
        return kept
