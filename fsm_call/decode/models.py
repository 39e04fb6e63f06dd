"""Adapt each kind of model to the decoder."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsm_call.checkpoint.files import Part
from fsm_call.checkpoint.names import model_name, resolve
from fsm_call.checkpoint.template import load_template
from fsm_call.decode.affinity import Embed
from fsm_call.decode.engine import Engine, PlainEngine
from fsm_call.decode.language import Language
from fsm_call.errors import InputError, ModelError
from fsm_call.store.vocabularies import vocabulary_of

_METHODS = ("encode", "decode", "get_logits_from_input_ids", "get_path_to_vocab_file")


@dataclass(frozen=True)
class Model:
    language: Language
    engine: Engine
    context: int = 2**31
    embed: Embed | None = None
    identity: str | None = None  # of the weights and the dtype, where KV caches can be stored


def open_model(model: Any, device: str | None, dtype: str | None) -> Model:
    if model is None or isinstance(model, str | os.PathLike):
        model = _load(model_name(model), device, dtype)
    elif missing := [name for name in _METHODS if not hasattr(model, name)]:
        raise TypeError(f"a model needs the method {missing[0]}")
    elif device or dtype:
        raise InputError("the device and the dtype only apply to a model that is given by name")
    vocabulary = vocabulary_of(model)
    # A subclass that has its own logits must not be bypassed.
    if getattr(type(model), "get_logits_from_input_ids", None) is not getattr(type(model), "_own_logits", False):
        engine = PlainEngine(lambda tokens, _: model.get_logits_from_input_ids(tokens))
        return Model(Language(vocabulary, lambda text: _flat(model.encode(text))), engine)
    language = Language(vocabulary, model._tokenizer.encode, load_template(model._checkpoint), model._tokenizer)
    if model._packed:
        return Model(language, model._packed, model._context, model._embed, model._identity)
    return Model(language, PlainEngine(model._logits), model._context, model._embed)


def _flat(ids: Any) -> list[int]:
    """A list, an array or a tensor, with or without a batch of one."""
    flat: list[int] = np.ravel(ids.tolist() if hasattr(ids, "tolist") else ids).tolist()
    return flat


def _load(name: str, device: str | None, dtype: str | None) -> Any:
    resolve(name, Part.ALL)  # a wrong name fails here, before the slow imports
    from llm_sdk import Small_LLM_Model
    from llm_sdk.loading import pick_device, pick_dtype

    try:
        pick_dtype(dtype, pick_device(device))
    except ValueError as error:
        raise InputError(str(error)) from None
    try:
        return Small_LLM_Model(name, device=device, dtype=dtype)
    except ModelError:
        raise
    except Exception as error:  # torch and transformers raise many kinds
        raise ModelError.loading(name, "model", error) from error
