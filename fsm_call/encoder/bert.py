"""A BERT encoder on the CPU's kernels, in float32."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsm_call.models.kernels import rows
from fsm_call.models.kernels import target as targets
from fsm_call.models.kernels.attention import LARGEST_DIM, attend
from fsm_call.models.kernels.linear import BLOCK
from fsm_call.models.kernels.matrices import Floats, Matrix, pack
from fsm_call.models.kernels.program import Program, aligned
from fsm_call.models.kernels.tiles import Block, cut_into_tiles


def is_bert(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") == "bert"
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and config["hidden_size"] % BLOCK == config["intermediate_size"] % BLOCK == 0
        and config["hidden_size"] <= LARGEST_DIM * config["num_attention_heads"]
    )


class Bert:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]]) -> None:
        self._target, self._heads = targets.host(), config["num_attention_heads"]
        self._epsilon, width = float(config.get("layer_norm_eps", 1e-12)), config["hidden_size"]
        names = {
            name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): name for name in weights
        }

        def read(module: str, part: str = "weight") -> Floats:
            return weights[names[f"{module}.{part}"]].astype(np.float32, copy=False)

        def norm(module: str) -> Floats:
            return np.stack([read(f"{module}.LayerNorm", part).reshape(width) for part in ("weight", "bias")])

        def fused(start: str, part: str) -> Floats:
            """The queries, and then each head's key beside its value, as attention reads them."""
            query, *others = (read(f"{start}.attention.self.{name}", part) for name in ("query", "key", "value"))
            pairs = np.stack([np.split(part, self._heads) for part in others], 1)
            return np.concatenate([query, pairs.reshape(-1, *query.shape[1:])])

        def matrix(weight: Floats, bias: Floats) -> Matrix:
            panels = pack(weight, self._target, False)
            (kept := aligned(panels.shape))[:] = panels
            return Matrix(kept, bias.reshape(len(weight)), self._target)

        self.words = weights[names["embeddings.word_embeddings.weight"]]
        self._positions = read("embeddings.position_embeddings") + read("embeddings.token_type_embeddings")[0]
        self._first_norm, self._layers = norm("embeddings"), []
        for start in (f"encoder.layer.{layer}" for layer in range(config["num_hidden_layers"])):
            dense = [f"{start}.{name}.dense" for name in ("attention.output", "intermediate", "output")]
            products = [matrix(fused(start, "weight"), fused(start, "bias"))]
            products += [matrix(read(module), read(module, "bias")) for module in dense]
            self._layers.append((products, norm(f"{start}.attention.output"), norm(f"{start}.output")))

    def hidden(self, texts: Sequence[Floats]) -> list[Floats]:
        ends, program = np.cumsum([len(text) for text in texts]), Program(self._target)
        count, width, inner = int(ends[-1]), self.words.shape[1], self._layers[0][0][2].outputs
        x, attended, qkv, wide = (aligned((count, size)) for size in (width, width, 3 * width, inner))
        x[:] = np.concatenate([text + self._positions[: len(text)] for text in texts])
        slots, dim = qkv.ctypes.data + 4 * width + np.arange(count) * qkv.strides[0], width // self._heads
        blocks = [
            Block(text, text[:0], text[:0], np.empty((len(text), 0), bool)) for text in np.split(slots, ends[:-1])
        ]
        tiles, scale = cut_into_tiles(self._target, 1, blocks), math.log2(math.e) / math.sqrt(dim)
        program.add(rows.standardise, count, x, self._first_norm, width, self._epsilon)
        for (to_qkv, out, up, down), attention_norm, last_norm in self._layers:
            to_qkv.multiply(program, x, qkv)
            arguments = qkv, 3 * width, attended, width, self._heads, 1, scale, *tiles, 0, 8 * dim
            program.add(attend, len(tiles.records) * self._heads, *arguments, dim=dim, is_rounded=False)
            out.multiply(program, attended, x, added=1.0)
            program.add(rows.standardise, count, x, attention_norm, width, self._epsilon)
            up.multiply(program, x, wide)
            program.add(rows.gelu, count, wide, inner)
            down.multiply(program, wide, x, added=1.0)
            program.add(rows.standardise, count, x, last_norm, width, self._epsilon)
        program.run()
        return np.split(x, ends[:-1])
