"""A causal language model with the interface of the 42 exercise."""

import copy
import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from fsm_call.checkpoint.files import Part
from fsm_call.checkpoint.names import resolve
from fsm_call.checkpoint.tokenizer import Tokenizer
from fsm_call.notices import notice
from llm_sdk.families import describe
from llm_sdk.families.architecture import Unsupported
from llm_sdk.loading import pick_device, pick_dtype
from llm_sdk.network import Network
from llm_sdk.packed import PackedModel
from llm_sdk.weights import read_weights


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
        self._checkpoint = resolve(self._name, Part.ALL)
        self._folder, config = self._checkpoint.folder, self._checkpoint.settings("config.json")
        self._packed: PackedModel | None = None
        self._model: Any = None
        self._caches: dict[str, tuple[list[int], Any]] = {}
        try:
            network = Network(
                describe(config), read_weights(self._checkpoint), self._device, self._dtype, dtype == "int8"
            )
            self._packed, self._embedding = PackedModel(network), network.embedding
        except Unsupported as lack:
            if dtype == "int8":
                raise ValueError(f"int8 needs the fast path, which can't run {lack}") from None
            from transformers import AutoModelForCausalLM

            from fsm_call.checkpoint.pretrained import pretrained

            # Converting after the load would round the rotary frequencies too.
            self._model = pretrained(AutoModelForCausalLM, self._checkpoint, dtype=self._dtype).to(self._device)
            self._embedding, config = (
                self._model.get_input_embeddings().weight.detach(),
                self._model.config.get_text_config().to_dict(),
            )
            config["max_position_embeddings"] = getattr(
                self._model.config.get_text_config(), "max_position_embeddings", None
            )
            notice(f"{self._name} takes the slow path, one pass a token: the fast one can't run {lack}")
        self._tokenizer = Tokenizer(self._checkpoint)
        self._context: int = config.get("max_position_embeddings") or 2**31
        self._centre = self._embedding[:: max(len(self._embedding) // 8192, 1)].float().mean(0)
        files = sorted((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in self._folder.glob("*.*"))
        self._identity = repr((str(self._folder.resolve()), files, self._device.type, self._dtype, dtype == "int8"))

    def encode(self, text: str) -> torch.Tensor:
        """A 1 x n tensor of token ids, with no special tokens added."""
        return torch.tensor([self._tokenizer.encode(text)], dtype=torch.long)

    def decode(self, ids: torch.Tensor | Sequence[int]) -> str:
        return self._tokenizer.decode(torch.as_tensor(ids).long().flatten().tolist())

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
                self._tokenizer.backend.save(f"{self._scratch.name}/tokenizer.json")
                self._tokenizer.backend.model.save(self._scratch.name)
            return f"{self._scratch.name}/{name}"
        return str(self._folder / name)

    def _embed(self, tokens: list[int]) -> torch.Tensor:
        """The tokens' input embeddings as unit vectors, less the direction that all of them share."""
        return torch.nn.functional.normalize(self._embedding[tokens].float() - self._centre)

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
