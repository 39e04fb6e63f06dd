"""The architectures of the fast path. To add one, write its file and list it here."""

from collections.abc import Callable

from llm_sdk.families import granite, lfm2, llama, qwen3, qwen3_5, smollm3
from llm_sdk.families.architecture import Architecture, Config, Unsupported

# By the `model_type` of config.json.
_FAMILIES: dict[str, Callable[[Config], Architecture]] = {
    "granitemoehybrid": granite.describe,
    "lfm2": lfm2.describe,
    "llama": llama.describe,
    "mistral": llama.describe,
    "qwen2": llama.describe,
    "qwen3": qwen3.describe,
    "qwen3_5": qwen3_5.describe,
    "qwen3_5_text": qwen3_5.describe,
    "smollm3": smollm3.describe,
}


def describe(config: Config) -> Architecture:
    """Raises `Unsupported` for a model that needs the plain path."""
    if (kind := config.get("model_type")) not in _FAMILIES:
        raise Unsupported(f"the architecture {kind}")
    try:
        return _FAMILIES[kind](config)
    except KeyError as error:
        raise Unsupported(f"a config without {error}") from None
