"""From the name that a user gives, or none, to a complete checkpoint."""

import logging
import os
from functools import cache
from pathlib import Path

from fsm_call.checkpoint.files import Checkpoint, Part

DEFAULT_MODEL = "Qwen/Qwen3-0.6B"
FALLBACK_MODEL = "ibm-granite/granite-4.0-350m"
_EARLIER_FALLBACK = "HuggingFaceTB/SmolLM2-360M-Instruct"  # an offline machine may have nothing else
Name = str | os.PathLike[str] | None


def resolve(model: Name, parts: Part) -> Checkpoint:
    """`model` is a folder, a hub name, or None for the default."""
    if os.path.isdir(name := model_name(model)):
        return Checkpoint(name, Path(name))
    from fsm_call.checkpoint import hub

    return hub.fetch(name, parts)


def model_name(model: Name) -> str:
    return default_model() if model is None else os.fspath(model)


@cache
def default_model() -> str:
    """A busy or failing hub is an error: the same command must not answer with another model a minute later."""
    from fsm_call.checkpoint import hub

    try:
        hub.fetch(DEFAULT_MODEL, Part.TOKENIZER)
        return DEFAULT_MODEL
    except hub.Refused:
        cause, other = f"the hub does not serve {DEFAULT_MODEL} here", FALLBACK_MODEL
    except hub.Offline:
        stored = filter(None, map(hub.cached, (FALLBACK_MODEL, _EARLIER_FALLBACK)))
        if not (usable := [found.name for found in stored if not found.lacks(Part.TOKENIZER)]):
            raise
        cause, other = f"the hub can't be reached, and {DEFAULT_MODEL} isn't downloaded", usable[0]
    logging.getLogger(__name__).warning("%s; using %s", cause, other)
    return other
