"""From a checkpoint to a model, on the back end that suits it. Only the one that is chosen gets imported."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from fsm_call.errors import InputError, MissingExtra, needing
from fsm_call.heap import trim_heap
from fsm_call.models.checkpoint.files import Checkpoint
from fsm_call.models.checkpoint.template import load_template
from fsm_call.models.checkpoint.tokenizer import load_tokenizer
from fsm_call.models.protocol import Embed, Extension, Floats, LogitsQuery, Model
from fsm_call.notices import notice
from llm_sdk.backend import Backend
from llm_sdk.families import describe
from llm_sdk.families.architecture import Unsupported

_CENTRE_FROM = 2048  # tokens, evenly spaced


def load_model(checkpoint: Checkpoint, device: Any, dtype: Any) -> Model:
    """`device` and `dtype` are names, torch's objects, or None."""
    device = f"cuda:{device}" if isinstance(device, int) else device and str(device)
    tokenizer = load_tokenizer(checkpoint)
    trim_heap()
    runtime, embeddings, storage = _backend(checkpoint, device, dtype and str(dtype).split(".")[-1])
    embed = embeddings and _embed(embeddings, tokenizer.size)
    return Model(tokenizer, load_template(checkpoint), runtime, tokenizer.file("tokenizer.json"), embed, storage)


def default_device() -> str:
    """torch is slow to import, so it is only asked where NVIDIA's driver is. MPS has never been run: ask for it."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "cpu"
    try:
        import torch
    except ModuleNotFoundError:
        notice(f"running on the CPU: {MissingExtra('torch', 'a GPU')}")
        return "cpu"
    return "cuda" if torch.cuda.is_available() else "cpu"


def _backend(checkpoint: Checkpoint, device: str | None, dtype: str | None) -> Backend:
    if checkpoint.gguf:
        from llm_sdk.gguf_backend import loading as gguf_backend

        return gguf_backend.load(checkpoint, device, dtype)
    if not device and dtype != "int8" and (device := default_device()) != "cpu":
        try:
            return _tried(_backend(checkpoint, device, dtype))
        except (InputError, RuntimeError) as error:  # torch has no code for it, or the model doesn't fit
            cause = str(error).strip().partition("\n")[0]
        notice(f"running on the CPU, since the GPU can't run {checkpoint.name}: {cause}")
        sys.modules["torch"].cuda.empty_cache()
        return _backend(checkpoint, "cpu", dtype)
    device = device or "cpu"
    try:
        shape = describe(checkpoint.settings("config.json"))
        if device == "cpu" and dtype in (None, "int8", "float32"):
            from llm_sdk.cpu_backend import loading as cpu_backend

            return cpu_backend.load(checkpoint, shape, dtype != "float32")
        with needing("torch", f"the device {device}" if device != "cpu" else f"the dtype {dtype}"):
            from llm_sdk.torch_backend import loading as torch_backend

        return torch_backend.load(checkpoint, shape, device, dtype)
    except Unsupported as lack:
        if dtype == "int8":
            raise InputError(f"{checkpoint.name}: int8 needs the fast path, which can't run {lack}") from None
        with needing("torch", f"{checkpoint.name} has {lack}, so it"):
            from llm_sdk.torch_backend import slow_path

        backend = slow_path.load(checkpoint, device, dtype)
        notice(f"{checkpoint.name} takes the slow path, one pass a token: the fast one can't run {lack}")
        return backend


def _tried(backend: Backend) -> Backend:
    """A GPU that torch has no code for only fails once something runs on it."""
    sequence = backend.runtime.open(None)
    backend.runtime.run([Extension(sequence, [0], [-1], [LogitsQuery(0, np.zeros(1, np.int32), True)])])
    backend.runtime.close(sequence)
    return backend


def _embed(embeddings: Callable[[Sequence[int]], Floats], tokens: int) -> Embed:
    @cache
    def centre() -> Floats:
        sample = range(0, tokens, max(tokens // _CENTRE_FROM, 1))
        sums = [embeddings(list(sample[start : start + 128])).sum(0) for start in range(0, len(sample), 128)]
        mean: Floats = np.sum(sums, 0) / np.float32(len(sample))
        return mean

    def embed(tokens: list[int]) -> Floats:
        rows = embeddings(tokens) - centre()
        units: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
        return units

    return embed
