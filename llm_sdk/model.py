"""A causal language model with the interface of the 42 exercise."""

import copy
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils.hub import cached_file

from llm_sdk.loading import pick_device, pick_dtype, pretrained
from llm_sdk.network import Network, is_supported
from llm_sdk.packed import PackedModel


class Small_LLM_Model:
    """The underscored members serve `fsm_call.Decoder`, and may change between releases."""

    def __init__(
        self,
        model_name: str = "Qwen/Qwen3-0.6B",
        *,
        device: str | torch.device | None = None,
        dtype: str | torch.dtype | None = None,
    ) -> None:
        self._name = str(model_name)
        self._device = pick_device(device)
        self._dtype = pick_dtype(dtype, self._device)
        # As stored, the weights are only mapped; the fast path converts them one matrix at a time.
        model = pretrained(AutoModelForCausalLM.from_pretrained, self._name, dtype="auto").requires_grad_(False)
        self._tokenizer = pretrained(AutoTokenizer.from_pretrained, self._name)
        self._folder = Path(pretrained(cached_file, self._name, filename="config.json")).parent
        self._context: int = getattr(model.config.get_text_config(), "max_position_embeddings", None) or 2**31
        self._embedding: torch.Tensor = model.get_input_embeddings().weight.detach()
        self._centre = self._embedding[:: max(len(self._embedding) // 8192, 1)].float().mean(0)
        self._packed: PackedModel | None = None
        self._model: Any = None
        self._caches: dict[str, tuple[list[int], Any]] = {}
        if is_supported(model):
            self._packed = PackedModel(Network(model, self._device, self._dtype, int8=dtype == "int8"))
        elif dtype == "int8":
            raise ValueError("int8 needs a Qwen3, Qwen2 or Llama model")
        else:
            self._model = model.to(self._device, self._dtype)
        files = sorted((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in self._folder.glob("*.*"))
        self._identity = repr((str(self._folder.resolve()), files, self._device.type, self._dtype, dtype == "int8"))

    def encode(self, text: str) -> torch.Tensor:
        """A 1 x n tensor of token ids, with no special tokens added."""
        return torch.tensor([self._tokenizer.encode(text, add_special_tokens=False, verbose=False)], dtype=torch.long)

    def decode(self, ids: torch.Tensor | Sequence[int]) -> str:
        return str(self._tokenizer.decode(torch.as_tensor(ids).long().flatten().tolist(), skip_special_tokens=True))

    def get_logits_from_input_ids(self, input_ids: torch.Tensor | Sequence[int]) -> list[float]:
        """The logits of the next token, computed from scratch."""
        tokens = torch.as_tensor(input_ids).flatten().tolist()
        self._caches.clear()
        logits: list[float] = (self._packed.logits(tokens) if self._packed else self._logits(tokens, 0)).tolist()
        return logits

    _own_logits = get_logits_from_input_ids  # tells whether a subclass replaced them

    def get_path_to_vocab_file(self) -> str:
        return self._file("vocab.json")

    def get_path_to_merges_file(self) -> str:
        return self._file("merges.txt")

    def get_path_to_tokenizer_file(self) -> str:
        return self._file("tokenizer.json")

    def _file(self, name: str) -> str:
        """Newer checkpoints only have tokenizer.json, so the other two are written from it."""
        if not (self._folder / name).exists():
            if not hasattr(self, "_scratch"):
                self._scratch = tempfile.TemporaryDirectory()
                self._backend.save(f"{self._scratch.name}/tokenizer.json")
                self._backend.model.save(self._scratch.name)
            return f"{self._scratch.name}/{name}"
        return str(self._folder / name)

    @cached_property
    def _backend(self) -> Any:
        """The tokenizer without transformers' wrapper, which takes longer than a short text does."""
        backend = self._tokenizer.backend_tokenizer
        backend.no_truncation()
        backend.no_padding()
        return backend

    def _encode(self, text: str) -> list[int]:
        tokens: list[int] = self._backend.encode(text, add_special_tokens=False).ids
        return tokens

    def _embed(self, tokens: list[int]) -> torch.Tensor:
        """The tokens' input embeddings as unit vectors, less the direction that all of them share."""
        return torch.nn.functional.normalize(self._embedding[tokens].float() - self._centre)

    def _control_texts(self) -> list[str]:
        """The spellings that the tokenizer turns into control tokens."""
        return [text for text in self._tokenizer.get_added_vocab() if text.strip()]

    def _render(self, messages: list[dict[str, Any]], tools: list[dict[str, Any]] | None) -> str | None:
        """The chat template's text up to the model's turn, with thinking off; None if it has none."""
        if not self._tokenizer.chat_template:
            return None
        options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        return str(self._tokenizer.apply_chat_template(messages, tools=tools, **options))

    @torch.inference_mode()
    def _logits(self, tokens: list[int], shared: int) -> NDArray[np.float32]:
        """The path of other architectures. It keeps the KV cache of `tokens[:shared]` and of the last call."""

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
        logits: NDArray[np.float32] = output.logits[0, -1].float().cpu().numpy()
        return logits
