"""Runs a language model, and knows nothing of automata."""

from llm_sdk.model import Small_LLM_Model

__all__ = ["Small_LLM_Model"]
