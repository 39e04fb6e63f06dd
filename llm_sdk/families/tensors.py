"""A family's stored tensors under the names that every back end uses."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from llm_sdk.families.architecture import Architecture, Recurrence, Unsupported

Named = tuple[str, NDArray[Any]]
_ROOTS = ("model.language_model.", "model.")  # the first is that of a model which also sees images


def tensors(shape: Architecture, stored: Mapping[str, NDArray[Any]]) -> Iterator[Named]:
    """`embedding`, `head` unless it is the same, and `norm`; then `N.qkv`, `N.qkv.bias` and so on for layer N.

    All that isn't a matrix is float32, and `norm` includes the scale of the logits.
    """
    root = next((root for root in _ROOTS if f"{root}embed_tokens.weight" in stored), _ROOTS[-1])
    model, width, names = _Module(stored, root, shape.norm_offset), shape.width, shape.names
    yield _sized("embedding", model.stacked("embed_tokens"), shape.logits, width)
    # Some files, Qwen3's among them, hold a tied embedding twice.
    is_copy = shape.is_tied and (
        "lm_head.weight" not in stored or np.array_equal(stored["lm_head.weight"], model.stacked("embed_tokens"))
    )
    if not is_copy:
        yield _sized("head", _Module(stored, "").stacked("lm_head"), shape.logits, width)
    yield _sized("norm", model.norms(shape.final_norm) * np.float32(shape.logit_scale), width)
    for number in range(shape.layers):
        layer = _Module(stored, f"{root}layers.{number}.", shape.norm_offset, f"{number}.")
        yield _sized(f"{number}.attention_norm", layer.norms(names.attention_norm), width)
        yield _sized(f"{number}.mlp_norm", layer.norms(names.mlp_norm), width)
        if shape.recurrence and number in shape.recurrence.layers:
            yield from _recurrent(
                shape.recurrence, width, layer._replace(path=f"{layer.path}{shape.recurrence.module}.")
            )
        else:
            yield from _attending(shape, layer)
        yield from layer.product("gate_up", names.gate_up, 2 * shape.inner, width)
        yield from layer.product("down", names.down, width, shape.inner)


class _Module(NamedTuple):
    stored: Mapping[str, NDArray[Any]]
    path: str  # with which the stored names start
    norm_offset: float = 0.0
    prefix: str = ""  # with which our names start

    def tensor(self, name: str) -> NDArray[Any]:
        if self.path + name not in self.stored:
            raise Unsupported(f"weights without {self.path}{name.removesuffix('.weight')}")
        return self.stored[self.path + name]

    def stacked(self, *modules: str) -> NDArray[Any]:
        parts = [self.tensor(f"{module}.weight") for module in modules]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def norms(self, *modules: str) -> NDArray[Any]:
        return self.stacked(*modules).astype(np.float32) + np.float32(self.norm_offset)

    def product(self, name: str, modules: Sequence[str], outputs: int, inputs: int) -> list[Named]:
        """A matrix, and its bias if it has one."""
        biases = [self.stored[key] for module in modules if (key := f"{self.path}{module}.bias") in self.stored]
        found = [_sized(self.prefix + name, self.stacked(*modules), outputs, inputs)]
        return [*found, _sized(f"{self.prefix}{name}.bias", np.concatenate(biases), outputs)] if biases else found


def _sized(name: str, array: NDArray[Any], *size: int) -> Named:
    """Kernels check no bounds."""
    if array.shape != size:
        raise ValueError(f"its weights for {name} are {array.shape}, and its config.json says {size}")
    return name, array.astype(np.float32) if len(size) == 1 else array


def _attending(shape: Architecture, layer: _Module) -> Iterator[Named]:
    """The rows of `qkv` are the heads' queries, keys and values, and then any gates."""
    names, dim, heads, sides = shape.names, shape.head_dim, shape.heads, 1 + shape.has_output_gate
    rows = np.arange((sides * heads + 2 * shape.kv_heads) * dim).reshape(-1, dim)
    own, keys, values = np.split(rows, [sides * heads, sides * heads + shape.kv_heads])
    # The kernels pair each number with the one half a head further on, so a partial rotation's pairs move there.
    turned, still = (np.split(part, 2) for part in np.split(np.arange(dim), [shape.rotary.turned or dim]))
    order = np.concatenate([turned[0], still[0], turned[1], still[1]])
    gates = own[1::2] if shape.has_output_gate else own[:0]
    places = np.concatenate([own[::sides, order], keys[:, order], values, gates]).ravel()
    yield from ((name, array[places]) for name, array in layer.product("qkv", names.qkv, rows.size, shape.width))
    yield from layer.product("out", names.out, shape.width, heads * dim)
    if names.qk_norms:
        name, norms = _sized(f"{layer.prefix}qk_norms", layer.norms(*names.qk_norms), 2 * dim)
        yield name, norms.reshape(2, dim)[:, order].ravel()


def _recurrent(shape: Recurrence, width: int, module: _Module) -> Iterator[Named]:
    """`taps` is [taps, channels]. `delta` has each head's rate of decay, then its bias, and then the norm."""
    yield from module.product("recurrent_in", shape.inputs, shape.row, width)
    yield from module.product("recurrent_out", ["out_proj"], width, shape.outputs)
    name, taps = _sized(f"{module.prefix}taps", module.stacked(shape.convolution), shape.channels, 1, shape.taps)
    yield name, taps.astype(np.float32)[:, 0].T.ravel()
    if shape.delta:
        logs, biases, norm = (module.tensor(key).astype(np.float32) for key in ("A_log", "dt_bias", "norm.weight"))
        size = 2 * shape.delta.value_heads + shape.delta.value_dim
        yield _sized(f"{module.prefix}delta", np.concatenate([np.exp(logs), biases, norm]), size)
