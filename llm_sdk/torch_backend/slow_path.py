"""Any causal model that transformers knows, one sequence and one token at a time."""

import copy
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from fsm_call.models.checkpoint.files import UNLIMITED, Checkpoint
from fsm_call.models.checkpoint.pretrained import pretrained
from fsm_call.models.protocol import Floats
from fsm_call.models.stepwise import StepwiseRuntime
from llm_sdk.backend import Backend
from llm_sdk.torch_backend.devices import pick_device, pick_dtype


def load(checkpoint: Checkpoint, device: str, dtype: str | None) -> Backend:
    model = _TransformersModel(checkpoint, place := pick_device(device), pick_dtype(dtype, place))
    runtime = StepwiseRuntime(model.logits, model.context)
    return Backend(runtime, lambda tokens: model.embedding[list(tokens)].float().cpu().numpy())


class _TransformersModel:
    def __init__(self, checkpoint: Checkpoint, device: torch.device, dtype: torch.dtype) -> None:
        # Converting after the load would round the rotary frequencies too.
        self._model = pretrained(AutoModelForCausalLM, checkpoint, dtype=dtype).to(device)
        self._device = device
        self._caches: dict[str, tuple[list[int], Any]] = {}
        self.embedding: torch.Tensor = self._model.get_input_embeddings().weight.detach()
        self.context: int = getattr(self._model.config.get_text_config(), "max_position_embeddings", None) or UNLIMITED

    @torch.inference_mode()
    def logits(self, tokens: list[int], shared: int) -> Floats:
        """It keeps the KV cache of `tokens[:shared]` and of the last call."""

        def run(known: list[int], cache: Any, wanted: list[int]) -> Any:
            ids = torch.tensor([wanted[len(known) :]], device=self._device)
            return self._model(input_ids=ids, cache=cache, use_cache=True)

        known, cache = self._caches.pop("last", ([], None))
        if cache is None or len(known) >= len(tokens) or tokens[: len(known)] != known:
            prefix = tokens[: min(shared, len(tokens) - 1)]
            if self._caches.get("prefix", (None,))[0] != prefix:
                self._caches["prefix"] = prefix, run([], None, prefix).get("cache") if prefix else None
            cache = copy.deepcopy(self._caches["prefix"][1])
            known = [] if cache is None else prefix
        output = run(known, cache, tokens)
        self._caches["last"] = list(tokens), output.get("cache")
        logits: Floats = output.logits[0, -1].float().cpu().numpy()
        return logits
