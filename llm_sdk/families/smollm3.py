"""SmolLM3: a Llama in which some layers have no positions."""

from dataclasses import replace

from llm_sdk.families import llama
from llm_sdk.families.architecture import Architecture, Config


def describe(config: Config) -> Architecture:
    rotates = config["no_rope_layers"]  # despite the name, 1 is a layer with positions
    unrotated = frozenset(layer for layer, flag in enumerate(rotates) if not flag)
    return replace(llama.describe({"tie_word_embeddings": True} | config), unrotated_layers=unrotated)
