"""A sentence encoder, for telling how well two texts go together."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from llm_sdk.loading import pretrained

_BATCH = 16
_LONGEST = 256  # tokens; what such models are trained on


class Encoder:
    def __init__(self, name: str) -> None:
        self._tokenizer = pretrained(AutoTokenizer.from_pretrained, name)
        self._model = pretrained(AutoModel.from_pretrained, name, dtype=torch.float32)

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """[texts, dim] unit vectors: the mean over each text's tokens."""
        order = np.argsort([len(text) for text in texts], kind="stable")  # like lengths need little padding
        options = {"padding": True, "truncation": True, "max_length": _LONGEST, "split_special_tokens": True}
        sums = []
        for start in range(0, len(order), _BATCH):
            batch = self._tokenizer(
                [texts[index] for index in order[start : start + _BATCH]], return_tensors="pt", **options
            )
            sums.append((self._model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1))
        return torch.nn.functional.normalize(torch.cat(sums)).numpy()[np.argsort(order)]
