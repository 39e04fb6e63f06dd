"""xgrammar, llguidance and outlines-core, each set up for the same language and the same vocabulary."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks import qwen
from fsm_call.compiler.vocabularies import vocabulary_of

Functions = list[dict[str, Any]]
Step = Callable[[Any], int]  # logits to the chosen token, which is also taken
_END = qwen.SHAPE["eos_token_id"]


def call_schema(functions: Functions) -> dict[str, Any]:
    """The JSON Schema of one call to any of the functions."""
    return {
        "anyOf": [
            {
                "type": "object",
                "properties": {"name": {"const": function["name"]}, "arguments": function["parameters"]},
                "required": ["name", "arguments"],
                "additionalProperties": False,
            }
            for function in functions
        ]
    }


def closed(schema: Any) -> Any:
    """Say outright what fsm-call and xgrammar assume: an object with properties has no others."""
    if not isinstance(schema, dict):
        return schema
    schema = {**schema, **({"items": closed(schema["items"])} if "items" in schema else {})}
    if schema.get("properties"):
        return {
            "additionalProperties": False,
            **schema,
            "properties": {k: closed(v) for k, v in schema["properties"].items()},
        }
    return schema


def _arguments(text: str) -> str:
    """Peers are judged on the arguments alone, so that a schema's references keep their root."""
    return text[text.index('"arguments": ') + 13 : -1]


def _tokenizer() -> Any:
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(qwen.folder())


class Xgrammar:
    def __init__(self) -> None:
        import xgrammar

        self._library = xgrammar
        vocabulary = xgrammar.TokenizerInfo.from_huggingface(_tokenizer(), vocab_size=qwen.LOGITS)
        self._compiler = xgrammar.GrammarCompiler(vocabulary, max_threads=2, cache_enabled=False)

    def _compile(self, schema: Any) -> Any:
        return self._compiler.compile_json_schema(json.dumps(schema), any_whitespace=False, separators=(", ", ": "))

    def compile(self, functions: Functions) -> Any:
        return self._compile(call_schema(functions))

    def size(self, compiled: Any) -> int | None:
        return len(compiled.serialize_json())

    def stepper(self, compiled: Any) -> Step:
        import torch

        library = self._library
        matcher, bitmask = library.GrammarMatcher(compiled), library.allocate_token_bitmask(1, qwen.LOGITS)

        def step(logits: Any) -> int:
            matcher.fill_next_token_bitmask(bitmask)
            library.apply_token_bitmask_inplace(torch.from_numpy(logits[None]), bitmask, backend="cpu")
            matcher.accept_token(token := int(logits.argmax()))
            return token

        return step

    def judge(self, parameters: Any) -> Callable[[str], bool] | None:
        try:
            compiled = self._compile(parameters)
        except RuntimeError:
            return None

        def accepts(text: str) -> bool:
            matcher = self._library.GrammarMatcher(compiled)
            return bool(
                matcher.accept_string(_arguments(text).encode(errors="surrogatepass")) and matcher.accept_token(_END)
            )

        return accepts


class Llguidance:
    def __init__(self) -> None:
        import llguidance
        import llguidance.hf

        self._library = llguidance
        self._tokenizer = llguidance.hf.from_tokenizer(_tokenizer(), n_vocab=qwen.LOGITS)

    def _compile(self, schema: Any) -> Any:
        options = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        grammar = self._library.LLMatcher.grammar_from_json_schema(json.dumps(schema), overrides=options)
        matcher = self._library.LLMatcher(self._tokenizer, grammar, log_level=0)
        if matcher.is_error():
            raise ValueError(matcher.get_error())
        return matcher

    def compile(self, functions: Functions) -> Any:
        return self._compile(call_schema(functions))

    def size(self, compiled: Any) -> int | None:
        return None

    def stepper(self, compiled: Any, kernel: str = "numpy") -> Step:
        import llguidance.numpy
        import llguidance.torch
        import torch

        matcher, bitmask = compiled.deep_copy(), llguidance.numpy.allocate_token_bitmask(1, qwen.LOGITS)
        tensor = torch.from_numpy(bitmask)

        def step(logits: Any) -> int:
            llguidance.numpy.fill_next_token_bitmask(matcher, bitmask)
            if kernel == "torch":
                llguidance.torch.apply_token_bitmask_inplace(torch.from_numpy(logits[None]), tensor)
            else:
                llguidance.numpy.apply_token_bitmask_inplace(logits, bitmask)
            matcher.consume_token(token := int(logits.argmax()))
            return token

        return step

    def judge(self, parameters: Any) -> Callable[[str], bool] | None:
        try:
            compiled = self._compile(parameters)
        except ValueError:
            return None
        spell = vocabulary_of(qwen.folder()).spell

        def accepts(text: str) -> bool:
            matcher, tokens = compiled.deep_copy(), spell(_arguments(text).encode(errors="surrogatepass"))
            return bool(matcher.try_consume_tokens(tokens) == len(tokens) and matcher.is_accepting())

        return accepts


class Outlines:
    def __init__(self) -> None:
        import outlines_core

        self._library = outlines_core
        tokens = vocabulary_of(qwen.folder()).tokens
        self._vocabulary = outlines_core.Vocabulary(
            _END, {token: [index] for index, token in enumerate(tokens) if token}
        )

    def compile(self, functions: Functions) -> Any:
        from outlines_core.json_schema import build_regex_from_schema

        return self._library.Index(build_regex_from_schema(json.dumps(call_schema(functions))), self._vocabulary)

    def size(self, compiled: Any) -> int | None:
        return None


def numpy_mask(logits: Any, allowed: list[int]) -> int:
    """The usual solution of the 42 exercise, given its list of ids for free."""
    masked = np.full_like(logits, -np.inf)
    masked[allowed] = logits[allowed]
    return int(masked.argmax())
