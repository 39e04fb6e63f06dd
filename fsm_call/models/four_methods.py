"""Adapt an object with the four methods of the 42 exercise's `Small_LLM_Model`."""

from typing import Any

import numpy as np

from fsm_call.models.checkpoint.template import ChatML
from fsm_call.models.protocol import Model
from fsm_call.models.stepwise import StepwiseRuntime

_METHODS = ("encode", "decode", "get_logits_from_input_ids", "get_path_to_vocab_file")


def adapt(source: Any) -> Model:
    """Our own `Small_LLM_Model` hands over its whole model through `__fsm_call_model__`."""
    if missing := [name for name in _METHODS if not hasattr(source, name)]:
        raise TypeError(f"a model needs the method {missing[0]}")
    if hasattr(type(source), "__fsm_call_model__") and (own := source.__fsm_call_model__()):
        return own
    # Only tokenizer.json says which tokens are control tokens.
    file = getattr(source, "get_path_to_tokenizer_file", source.get_path_to_vocab_file)()
    runtime = StepwiseRuntime(lambda tokens, _: source.get_logits_from_input_ids(tokens))
    return Model(_EncodeOnly(source), ChatML(), runtime, str(file))


class _EncodeOnly:
    added = None
    end_tokens = frozenset[int]()

    def __init__(self, source: Any) -> None:
        self._source = source

    def encode(self, text: str) -> list[int]:
        ids = self._source.encode(text)  # a list, an array or a tensor, with or without a batch of one
        flat: list[int] = np.ravel(ids.tolist() if hasattr(ids, "tolist") else ids).tolist()
        return flat
