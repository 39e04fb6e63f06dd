"""A sentence encoder, for telling how well two texts go together."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from fsm_call.checkpoint.files import Part
from fsm_call.checkpoint.names import resolve
from fsm_call.checkpoint.pretrained import pretrained

_BATCH = 16
_LONGEST = 256  # tokens; what such models are trained on


class Encoder:
    def __init__(self, name: str) -> None:
        checkpoint = resolve(name, Part.TOKENIZER | Part.WEIGHTS)
        self._tokenizer = pretrained(AutoTokenizer, checkpoint)
        self._model = pretrained(AutoModel, checkpoint, dtype=torch.float32)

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
