"""A BERT encoder on the CPU's kernels, with 8-bit products."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsm_call.models import kernels
from fsm_call.models.kernels import rows
from fsm_call.models.kernels import target as targets
from fsm_call.models.kernels.attention import LARGEST_DIM, attend
from fsm_call.models.kernels.linear import BLOCK
from fsm_call.models.kernels.matrices import Floats, Matrix, pack
from fsm_call.models.kernels.program import Each, Program, aligned
from fsm_call.models.kernels.target import Target
from fsm_call.models.kernels.tiles import tiles_of_texts
from fsm_call.store import cache
from fsm_call.versions import source_digest

_PRODUCTS = ("attention.self", "attention.output.dense", "intermediate.dense", "output.dense")
_NORMS = ("attention.output", "output")
_DISK_BYTES = 2 * 2**30
_PASS_TOKENS = 256  # their rows stay in the second-level cache


def is_bert(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") == "bert"
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and config["hidden_size"] % BLOCK == config["intermediate_size"] % BLOCK == 0
        and config["hidden_size"] <= LARGEST_DIM * config["num_attention_heads"]
    )


def _packed(
    config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]], target: Target, is_int8: bool
) -> Iterator[tuple[str, NDArray[Any]]]:
    width, heads = config["hidden_size"], config["num_attention_heads"]
    names = {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): name for name in weights
    }

    def read(module: str, part: str = "weight") -> Floats:
        if not module.endswith("attention.self"):
            return weights[names[f"{module}.{part}"]].astype(np.float32, copy=False)
        # The queries, and then each head's key beside its value, as attention reads them.
        query, *others = (read(f"{module}.{name}", part) for name in ("query", "key", "value"))
        pairs = np.stack([np.split(matrix, heads) for matrix in others], 1)
        return np.concatenate([query, pairs.reshape(-1, *query.shape[1:])])

    def norm(module: str) -> Floats:
        return np.stack([read(f"{module}.LayerNorm", part).reshape(width) for part in ("weight", "bias")])

    yield "words", weights[names["embeddings.word_embeddings.weight"]].astype(np.float16 if is_int8 else np.float32)
    yield "positions", read("embeddings.position_embeddings") + read("embeddings.token_type_embeddings")[0]
    yield "norm", norm("embeddings")
    for layer in range(config["num_hidden_layers"]):
        for product in _PRODUCTS:
            weight, bias = (read(f"encoder.layer.{layer}.{product}", part) for part in ("weight", "bias"))
            yield f"{layer}.{product}", pack(weight, target, is_int8)
            yield f"{layer}.{product}.bias", bias.reshape(len(weight))
        yield from ((f"{layer}.{module}.norm", norm(f"encoder.layer.{layer}.{module}")) for module in _NORMS)


class Bert:
    """A text's result has the same bits in any batch."""

    def __init__(
        self, config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]], identity: object, is_int8: bool
    ) -> None:
        """Weights with an `identity` are packed once, and mapped from the cache after that."""
        self._target, self._heads = (target := targets.host()), config["num_attention_heads"]
        self._epsilon, self._layers = float(config.get("layer_norm_eps", 1e-12)), range(config["num_hidden_layers"])
        if identity:
            key = identity, target.layout, is_int8, source_digest(Path(__file__), Path(kernels.__file__).parent)
            arrays = cache.mapped("encoders", key, lambda: _packed(config, weights, target, is_int8), _DISK_BYTES)
        else:
            arrays = dict(_packed(config, weights, target, is_int8))

        def of_layers(name: str) -> list[NDArray[Any]]:
            return [arrays[f"{layer}.{name}"] for layer in self._layers]

        self.words, self._positions, self._first_norm = arrays["words"], arrays["positions"], arrays["norm"]
        self._products = [Matrix.of_layers(of_layers(name), of_layers(f"{name}.bias"), target) for name in _PRODUCTS]
        self._norms = [Each(of_layers(f"{module}.norm")) for module in _NORMS]

    def hidden(self, texts: Sequence[Floats]) -> list[Floats]:
        found, batch = list[Floats](), list[Floats]()
        for text in texts:
            if batch and sum(map(len, batch)) + len(text) > _PASS_TOKENS:
                found, batch = found + self._pass(batch), []
            batch.append(text)
        return found + self._pass(batch)

    def _pass(self, texts: Sequence[Floats]) -> list[Floats]:
        program, (to_qkv, out, up, down) = Program(self._target), self._products
        lengths, width, inner = list(map(len, texts)), to_qkv.depth, up.outputs
        count, dim = sum(lengths), width // self._heads
        x, attended, qkv, wide, spare = (
            aligned((count, n), is_zeroed=False) for n in (width, width, 3 * width, inner, 2 * inner)
        )
        np.concatenate([text + self._positions[: len(text)] for text in texts], out=x)
        tiles = tiles_of_texts(self._target, qkv.ctypes.data + 4 * width + np.arange(count) * qkv.strides[0], lengths)
        arguments = (
            qkv,
            3 * width,
            attended,
            width,
            self._heads,
            1,
            math.log2(math.e) / math.sqrt(dim),
            *tiles,
            0,
            8 * dim,
        )
        program.add(rows.standardise, count, x, self._first_norm, width, self._epsilon)
        with program.repeated(self._layers):
            to_qkv.multiply(program, x, qkv, spare)
            program.add(attend, len(tiles.records) * self._heads, *arguments, dim=dim, is_rounded=False)
            out.multiply(program, attended, x, spare, added=1.0)
            program.add(rows.standardise, count, x, self._norms[0], width, self._epsilon)
            up.multiply(program, x, wide, spare)
            program.add(rows.gelu, count, wide, inner)
            down.multiply(program, wide, x, spare, added=1.0)
            program.add(rows.standardise, count, x, self._norms[1], width, self._epsilon)
        program.run()
        return np.split(x, np.cumsum(lengths[:-1])) if len(texts) > 1 else [x]
