"""Find a model's files, in a folder or on the hub. The network is only asked for what isn't on disk."""

import logging
import os
from functools import cache
from pathlib import Path

from fsm_call.errors import ModelError

DEFAULT_MODEL = "Qwen/Qwen3-0.6B"
FALLBACK_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


def model_name(model: str | os.PathLike[str] | None) -> str:
    return _default_model() if model is None else os.fspath(model)


@cache
def _default_model() -> str:
    try:
        tokenizer_file(DEFAULT_MODEL)
    except ModelError:
        logging.getLogger(__name__).warning("the hub does not serve %s here; using %s", DEFAULT_MODEL, FALLBACK_MODEL)
        return FALLBACK_MODEL
    return DEFAULT_MODEL


def tokenizer_file(model: str) -> Path:
    names = ("tokenizer.json", "vocab.json")
    if os.path.isdir(model):
        found = next((Path(model, name) for name in names if Path(model, name).is_file()), None)
        if found is None:
            raise ModelError(f"{model}: has no tokenizer.json; transformers' save_pretrained writes one")
        return found
    from huggingface_hub import try_to_load_from_cache

    try:
        for name in names:
            if isinstance(stored := try_to_load_from_cache(model, name), str):
                return Path(stored)
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(model, names[0]))
    except Exception as error:  # the hub's client raises many kinds
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"{model}: is no folder, and the hub does not serve its tokenizer: {cause}") from None


def fingerprint(model: str) -> str:
    """Changes when the model's files do: a hub model's commit, or a folder's weights by size and time."""
    folder = tokenizer_file(model).parent
    if not os.path.isdir(model):
        return folder.name
    files = [path for path in sorted(folder.iterdir()) if path.suffix in (".safetensors", ".bin")]
    return " ".join(f"{path.name}:{path.stat().st_size}:{path.stat().st_mtime_ns}" for path in files)
