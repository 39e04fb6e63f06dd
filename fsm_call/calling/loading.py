"""From what a user gives as a model to an engine. The only place that imports `llm_sdk`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fsm_call.calling.calibration import load_calibration
from fsm_call.calling.decide import Outside
from fsm_call.calling.engine import Engine, Tuning
from fsm_call.compiler.functions.example import Example
from fsm_call.errors import InputError, MissingExtra, ModelError
from fsm_call.models.checkpoint.files import Checkpoint, Part
from fsm_call.models.checkpoint.names import Name, is_learned, resolve
from fsm_call.models.four_methods import adapt
from fsm_call.models.lazy import lazy_model
from fsm_call.models.protocol import Model


def load_engine(
    model: Any,
    device: str | None = None,
    dtype: str | None = None,
    calibration: str | os.PathLike[str] | None = None,
    encoder: str | None = None,
    instructions: str | None = None,
    examples: Sequence[Example] = (),
    tuning: Tuning | None = None,
    outside: Outside | None = None,
) -> Engine:
    weights = load_calibration(calibration)
    if not is_learned(model):
        opened = _open(model, device, dtype)
        return Engine(opened, weights.for_encoder(encoder), tuning, instructions, examples, outside=outside)
    from fsm_call.encoder.tagger.folder import read_folder

    learned = read_folder(Path(model))
    weights = weights.for_encoder(encoder or learned.encoder)
    return Engine(open_lazily(model, device, dtype), weights, tuning, instructions, examples, learned, outside=outside)


def open_lazily(model: Name, device: str | None = None, dtype: str | None = None) -> Model:
    """Nothing of it is downloaded or read before a request needs it."""
    return lazy_model(lambda: _open(model, device, dtype))


def _open(model: Any, device: str | None, dtype: str | None) -> Model:
    if model is None or isinstance(model, str | os.PathLike):
        return _load(resolve(model, Part.ALL), device, dtype)  # a wrong name fails before the slow imports
    opened = model if isinstance(model, Model) else adapt(model)
    if device or dtype:
        raise InputError("the device and the dtype only apply to a model that is given by name")
    return opened


def _load(checkpoint: Checkpoint, device: str | None, dtype: str | None) -> Model:
    from llm_sdk.loading import load_model

    try:
        return load_model(checkpoint, device, dtype)
    except (InputError, MissingExtra, ModelError):
        raise
    except Exception as error:  # torch and transformers raise many kinds
        raise ModelError.loading(checkpoint.name, "model", error) from error
