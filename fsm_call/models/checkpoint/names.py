"""From the name that a user gives, or none, to a complete checkpoint."""

import logging
import os
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any, TypeGuard

from fsm_call import jsontext, limits
from fsm_call.errors import InputError, ModelError, NoLanguageModel
from fsm_call.models.checkpoint.bundles import bundled_encoders, is_bundle, open_bundle
from fsm_call.models.checkpoint.files import Checkpoint, Part
from fsm_call.models.checkpoint.gguf import gguf_checkpoint, library

DEFAULT_MODEL = "Qwen/Qwen3-0.6B"
FALLBACK_MODEL = "ibm-granite/granite-4.0-350m"
_EARLIER_FALLBACK = "HuggingFaceTB/SmolLM2-360M-Instruct"  # an offline machine may have nothing else
_USUAL_QUANTISATION = "Q4_K_M"  # as in llama.cpp
MANIFEST = "manifest.json"  # of a folder that `learn` wrote
Name = str | os.PathLike[str] | None


def resolve(model: Name, parts: Part) -> Checkpoint:
    """`model` is a folder, a GGUF file, a hub name or None. A learned folder stands for its language model."""
    if is_bundle(name := model_name(model)):
        if not (inside := open_bundle(name).language_model):
            raise NoLanguageModel(f"this needs a language model, and the bundle {name} has none")
        return resolve(Path(name, inside), parts)
    if os.path.isdir(name):
        if not is_learned(name) and any(Path(name).glob("tagger-*.safetensors")):
            raise InputError(
                f"{Path(name, MANIFEST)}: is missing; copy the whole folder, or run `fsm-call learn` again"
            )
        return resolve(read_manifest(name)["model"], parts) if is_learned(name) else Checkpoint(name, Path(name))
    if name.lower().endswith(".gguf"):
        return gguf_checkpoint(name, Path(name))
    if PureWindowsPath(name).drive or "\\" in name:
        raise ModelError(f"{name}: there is no such folder")
    from fsm_call.models.checkpoint import hub

    repository, _, quantisation = name.partition(":")
    if quantisation or repository.lower().endswith("-gguf"):
        library()  # a missing extra is named before the download
        return gguf_checkpoint(name, hub.fetch_gguf(repository, quantisation or _USUAL_QUANTISATION))
    return hub.fetch(name, parts)


def resolve_encoder(name: str, parts: Part) -> Checkpoint:
    """An open bundle's copy, if it has one. That is rounded, so training and bundling use `resolve`."""
    return Checkpoint(name, folder) if (folder := bundled_encoders().get(name)) else resolve(name, parts)


def has_weights(model: Name) -> bool:
    """Whether a folder or a hub model has them on this disk."""
    from fsm_call.models.checkpoint import hub

    name = model_name(model)
    found = Checkpoint(name, Path(name)) if os.path.isdir(name) else hub.cached(name)
    return bool(found and found.has_weights)


def is_learned(model: object) -> TypeGuard[str | os.PathLike[str]]:
    return (
        isinstance(model, str | os.PathLike)
        and os.path.isfile(Path(model, MANIFEST))
        and not os.path.isfile(Path(model, "config.json"))
    )


def read_manifest(folder: str | os.PathLike[str]) -> dict[str, Any]:
    name = str(path := Path(folder, MANIFEST))
    manifest = jsontext.parse(jsontext.decode(jsontext.read_bytes(path, 4 * limits.DEFINITION_BYTES), name), name)
    if not isinstance(manifest, dict) or not isinstance(manifest.get("model"), str) or is_learned(manifest["model"]):
        raise InputError(f'{name}: is not a manifest that `fsm-call learn` wrote: its "model" is no language model')
    if manifest.get("version") not in (1, 2, 3):
        raise InputError(f"{name}: has version {manifest.get('version')}, which needs a newer fsm-call")
    return manifest


def model_name(model: Name) -> str:
    return default_model() if model is None else os.fspath(model)


@cache
def default_model() -> str:
    """A busy or failing hub is an error: the same command must not answer with another model a minute later."""
    from fsm_call.models.checkpoint import hub

    stored = list(filter(None, map(hub.cached, (FALLBACK_MODEL, _EARLIER_FALLBACK))))
    whole = [found.name for found in stored if found.has_weights]
    try:
        default = hub.fetch(DEFAULT_MODEL, Part.TOKENIZER)
        if whole and not default.has_weights:  # `compile` fetches no weights
            hub.latest_commit(DEFAULT_MODEL)
        return DEFAULT_MODEL
    except hub.Refused:
        cause, other = f"the hub does not serve {DEFAULT_MODEL} here", FALLBACK_MODEL
    except hub.Offline:
        if not (usable := whole or [found.name for found in stored if not found.lacks(Part.TOKENIZER)]):
            raise
        cause, other = f"the hub can't be reached, and {DEFAULT_MODEL} isn't downloaded", usable[0]
    logging.getLogger(__name__).warning("%s; using %s", cause, other)
    return other
