"""A causal language model with the interface of the 42 exercise."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fsm_call.errors import MissingExtra
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.gguf import GgufTokenizer
from fsm_call.models.checkpoint.names import resolve
from fsm_call.models.checkpoint.tokenizer import Tokenizer
from fsm_call.models.protocol import Extension, LogitsQuery, Model
from fsm_call.notices import notice
from llm_sdk.loading import default_device, load_model
from llm_sdk.trees import chain

if TYPE_CHECKING:
    import torch


class Small_LLM_Model:
    def __init__(
        self,
        model_name: str = "Qwen/Qwen3-0.6B",
        *,
        device: str | torch.device | None = None,
        dtype: str | torch.dtype | None = None,
    ) -> None:
        """On a CPU its logits are exact, unless `dtype` asks for less."""
        checkpoint = resolve(str(model_name), Part.ALL)
        if dtype is None and not checkpoint.gguf and str(device or default_device()) == "cpu":
            dtype = "float32"
        self._model = load_model(checkpoint, device, dtype)
        assert isinstance(self._model.tokenizer, Tokenizer | GgufTokenizer)
        self._tokenizer = self._model.tokenizer

    def __fsm_call_model__(self) -> Model | None:
        """For `fsm_call.Decoder`. A subclass that has its own logits must not be bypassed."""
        is_own = type(self).get_logits_from_input_ids is Small_LLM_Model.get_logits_from_input_ids
        return self._model if is_own else None

    def encode(self, text: str) -> torch.Tensor | NDArray[np.int64]:
        """A 1 x n tensor of token ids, with no special tokens added. Without torch, it is an array."""
        ids = np.array([self._tokenizer.encode(text)], np.int64)
        try:
            import torch
        except ModuleNotFoundError:
            notice(f"`encode` gives numpy arrays: {MissingExtra('torch', 'a tensor')}")
            return ids
        return torch.from_numpy(ids)

    def decode(self, ids: torch.Tensor | Sequence[int]) -> str:
        return self._tokenizer.decode(_flat(ids))

    def get_logits_from_input_ids(self, input_ids: torch.Tensor | Sequence[int]) -> list[float]:
        """The logits of the next token."""
        tokens, runtime = _flat(input_ids), self._model.runtime
        prefix, rest = tokens[:-256], tokens[-256:]  # a prefill goes in chunks, which bounds the memory
        sequence, query = (
            runtime.open(runtime.prefill(prefix) if prefix else None),
            LogitsQuery(len(rest) - 1, np.empty(0, np.int32), True),
        )
        try:
            (((_, logits),),) = runtime.run([Extension(sequence, rest, chain(len(rest)), [query])])
            return list(map(float, logits.tolist()))
        finally:
            runtime.close(sequence)

    def get_path_to_vocab_file(self) -> str:
        return self._tokenizer.file("vocab.json")

    def get_path_to_merges_file(self) -> str:
        return self._tokenizer.file("merges.txt")

    def get_path_to_tokenizer_file(self) -> str:
        return self._tokenizer.file("tokenizer.json")


def _flat(ids: Any) -> list[int]:
    return [int(token) for token in np.ravel(ids.tolist() if hasattr(ids, "tolist") else ids)]
