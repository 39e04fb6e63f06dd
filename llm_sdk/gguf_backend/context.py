"""A llama.cpp context: a KV cache whose cells belong to any number of numbered sequences."""

import ctypes
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsm_call.models.checkpoint.gguf import library, open_model
from fsm_call.models.kernels.program import thread_count
from fsm_call.models.protocol import Floats

_BATCH = 512  # tokens of one call


class Full(Exception):
    """The KV cache has no room for these tokens."""


class Token(NamedTuple):
    token: int
    position: int
    sequences: Sequence[int]
    is_wanted: bool = False  # its logits are


class Context:
    def __init__(self, path: Path, uses_gpu: bool) -> None:
        llama = self._llama = library()
        self._uses_gpu = uses_gpu and llama.llama_supports_gpu_offload()
        self._model = open_model(path, n_gpu_layers=-1 if uses_gpu else 0)
        self.logits: int = llama.llama_vocab_n_tokens(llama.llama_model_get_vocab(self._model))
        self.is_recurrent = llama.llama_model_is_recurrent(self._model) or llama.llama_model_is_hybrid(self._model)
        self.sequences = 2 if self.is_recurrent else 256  # each of a recurrent model's has a state of its own
        self.cells, self._batch, self._open = 0, llama.llama_batch_init(_BATCH, 0, self.sequences), list[Any]()
        weakref.finalize(self, _free, llama, self._open, self._batch, self._model)

    def renew(self, cells: int) -> None:
        """An empty cache of this size. llama.cpp can't resize one, and fills all of it at once."""
        llama, settings = self._llama, self._llama.llama_context_default_params()
        settings.n_ctx, settings.n_batch, settings.n_ubatch, settings.n_seq_max = cells, _BATCH, _BATCH, self.sequences
        settings.n_threads = settings.n_threads_batch = thread_count()
        settings.kv_unified = settings.swa_full = settings.no_perf = True
        key_types = [settings.type_k]
        if not self._uses_gpu:  # on a CPU, flash attention takes the tokens of a short pass one by one
            settings.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_DISABLED
            key_types.insert(0, llama.GGML_TYPE_Q8_0)  # faster, but some sizes of head can't have it
        while self._open:
            llama.llama_free(self._open.pop())
        self.cells = 0
        for settings.type_k in key_types:
            if context := llama.llama_init_from_model(self._model, settings):
                break
        else:
            raise MemoryError(f"llama.cpp can't hold {cells:,} tokens")
        self._open.append(context)
        self.cells, self._memory = cells, llama.llama_get_memory(context)

    def share(self, source: int, target: int, length: int = -1) -> None:
        self._llama.llama_memory_seq_cp(self._memory, source, target, 0, length)

    def cut(self, sequence: int, length: int = 0) -> None:
        self._llama.llama_memory_seq_rm(self._memory, sequence, length, -1)

    def feed(self, tokens: Sequence[Token]) -> dict[int, Floats]:
        """The wanted logits, by their token's place in the list."""
        batch, found, (context,) = self._batch, {}, self._open
        for start in range(0, len(tokens), _BATCH):
            batch.n_tokens = len(part := tokens[start : start + _BATCH])
            for place, (token, position, sequences, is_wanted) in enumerate(part):
                batch.token[place], batch.pos[place], batch.logits[place] = token, position, is_wanted
                batch.n_seq_id[place], row = len(sequences), batch.seq_id[place]
                for index, sequence in enumerate(sequences):
                    row[index] = sequence
            if status := self._llama.llama_decode(context, batch):
                raise Full if status == 1 else RuntimeError(f"llama.cpp failed with status {status}")
            for place in (place for place, own in enumerate(part) if own.is_wanted):
                logits = self._llama.llama_get_logits_ith(context, place)
                found[start + place] = np.ctypeslib.as_array(logits, (self.logits,)).copy()
        return found

    def saved(self, sequence: int) -> NDArray[np.uint8]:
        state = np.empty(self._llama.llama_state_seq_get_size(*self._open, sequence), np.uint8)
        self._llama.llama_state_seq_get_data(*self._open, _pointer(state), len(state), sequence)
        return state

    def restore(self, sequence: int, state: NDArray[np.uint8]) -> bool:
        """False if there is no room, or if another build or device saved it."""
        return bool(self._llama.llama_state_seq_set_data(*self._open, _pointer(state), len(state), sequence))

    @property
    def token_bytes(self) -> int:
        """Roughly, in the KV cache."""
        llama, model = self._llama, self._model
        width = llama.llama_model_n_embd(model) * llama.llama_model_n_head_kv(model) // llama.llama_model_n_head(model)
        return int(4 * width * llama.llama_model_n_layer(model))


def _pointer(state: NDArray[np.uint8]) -> Any:
    return state.ctypes.data_as(ctypes.POINTER(ctypes.c_uint8))


def _free(llama: Any, contexts: list[Any], batch: Any, model: Any) -> None:
    for context in contexts:
        llama.llama_free(context)
    llama.llama_batch_free(batch)
    llama.llama_model_free(model)
