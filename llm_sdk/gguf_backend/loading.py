"""From a GGUF file to a runtime."""

from fsm_call.errors import InputError
from fsm_call.models.checkpoint.files import Checkpoint
from fsm_call.models.checkpoint.gguf import library
from fsm_call.models.protocol import Floats
from fsm_call.models.stepwise import StepwiseRuntime
from fsm_call.notices import notice
from llm_sdk.backend import Backend, identity
from llm_sdk.gguf_backend.context import Context, Token
from llm_sdk.gguf_backend.runtime import GgufRuntime

_PREFIX, _LAST = 0, 1  # llama.cpp's sequences
_LEAST_CELLS = 2048


def load(checkpoint: Checkpoint, device: str | None, dtype: str | None) -> Backend:
    assert checkpoint.gguf
    if dtype:
        raise InputError(f"{checkpoint.name}: a GGUF file has its own number types, so the dtype doesn't apply")
    if device not in (None, "cpu") and not library().llama_supports_gpu_offload():
        raise InputError(f"the device {device!r} is not available: llama-cpp-python was built without a GPU")
    cache = Context(checkpoint.gguf, device != "cpu")
    if cache.is_recurrent:
        notice(f"{checkpoint.name} takes the slow path, one pass a token: a recurrent state can't take drafts back")
        return Backend(StepwiseRuntime(_Recurrent(cache).logits, checkpoint.context))
    key = identity(checkpoint, __file__, checkpoint.gguf, device, library().__version__)
    return Backend(runtime := GgufRuntime(cache, checkpoint.context, key), None, runtime)


class _Recurrent:
    """Keeps the state after the shared prefix, and after the last call."""

    def __init__(self, cache: Context) -> None:
        self._cache = cache
        self._held: dict[int, list[int]] = {}

    def logits(self, tokens: list[int], shared: int) -> Floats:
        if 2 * len(tokens) > self._cache.cells:
            self._held = {}
            self._cache.renew(max(4 * len(tokens), _LEAST_CELLS))
        known = self._held.pop(_LAST, [])
        if not 0 < len(known) < len(tokens) or tokens[: len(known)] != known:
            known = tokens[: min(shared, len(tokens) - 1)]
            self._cache.cut(_LAST)
            if self._held.pop(_PREFIX, None) != known:
                self._cache.cut(_PREFIX)
                self._cache.feed([Token(token, place, [_PREFIX]) for place, token in enumerate(known)])
            self._held[_PREFIX] = known
            self._cache.share(_PREFIX, _LAST)
        rest = range(len(known), len(tokens))
        (logits,) = self._cache.feed([Token(tokens[n], n, [_LAST], n == rest[-1]) for n in rest]).values()
        self._held[_LAST] = list(tokens)
        return logits
