"""Runs a language model, and knows nothing of automata. The only home of torch and transformers."""

from llm_sdk.model import Small_LLM_Model

__all__ = ["Small_LLM_Model"]
