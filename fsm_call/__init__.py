"""Plain-language requests to function calls that are valid by construction."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fsm_call.call import Call
    from fsm_call.compiler.automaton import Automaton
    from fsm_call.compiler.functions.markers import destructive, read_only
    from fsm_call.compiler.sets import compile
    from fsm_call.compiler.tokens.matcher import Matcher
    from fsm_call.decoder import Decoder
    from fsm_call.errors import InputError, ModelError, PromptError
    from fsm_call.integrations.ray import RayDecoder
    from fsm_call.integrations.transformers import LogitsProcessor
    from fsm_call.judging.decision import Decision
    from fsm_call.judging.policy import Thresholds
    from fsm_call.training.learn import learn

__all__ = [
    "Automaton",
    "Call",
    "Decision",
    "Decoder",
    "InputError",
    "LogitsProcessor",
    "Matcher",
    "ModelError",
    "PromptError",
    "RayDecoder",
    "Thresholds",
    "compile",
    "destructive",
    "learn",
    "read_only",
]

# Imported on first use, so that a command only pays for the libraries that it needs.
_HOMES = {
    "Automaton": "compiler.automaton",
    "compile": "compiler.sets",
    "learn": "training.learn",
    "Decoder": "decoder",
    **dict.fromkeys(("destructive", "read_only"), "compiler.functions.markers"),
    "Call": "call",
    "Decision": "judging.decision",
    "Thresholds": "judging.policy",
    "LogitsProcessor": "integrations.transformers",
    "RayDecoder": "integrations.ray",
    "Matcher": "compiler.tokens.matcher",
    **dict.fromkeys(("InputError", "ModelError", "PromptError"), "errors"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fsm_call' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"fsm_call.{_HOMES[name]}"), name)
    return globals()[name]
