"""Oracles and stand-in models that several test files share."""

import copy
import json
import os
import re
import sys
from decimal import Decimal, localcontext
from functools import cache
from pathlib import Path
from unittest.mock import patch

import jsonschema
import numpy as np
import pytest
from tokenizers import Tokenizer

import fsm_call
from benchmarks.outside import ROOT, SHARED
from benchmarks.workload import retuned
from fsm_call.compiler.sets import compile_set
from fsm_call.compiler.tokens.spelling import BYTE_OF_CHAR
from fsm_call.compiler.tokens.vocabulary import prepare
from fsm_call.models.checkpoint.files import Checkpoint
from fsm_call.models.checkpoint.template import load_template
from fsm_call.models.checkpoint.tokenizer import Tokenizer as OwnTokenizer
from fsm_call.models.protocol import Model
from fsm_call.models.stepwise import StepwiseRuntime
from fsm_call.values.setting import Place

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
GRANITE = "ibm-granite/granite-4.0-350m"
LEARNED_FUNCTIONS = [  # of fixtures/learned-1
    {"name": "light", "description": "Switch the light.", "parameters": {"on": {"type": "boolean"}}},
    {"name": "timer", "description": "Start a timer.", "parameters": {"minutes": {"type": "integer"}}},
]
TORCH_CPU = "cpu:0"  # only "cpu" gets the kernels, so this runs the code of a GPU
_AVX2 = "+avx2,+fma,+f16c"
_AVX512 = f"{_AVX2},+avx512f,+avx512bw,+avx512vl"
CPU_FEATURES = {"generic": "", "avx2": _AVX2, "avxvnni": f"{_AVX2},+avxvnni", "avx512": _AVX512}
CPU_FEATURES["avx512vnni"] = f"{_AVX512},+avx512vnni"
ARM_FEATURES = {"sdot": "+neon,+dotprod", "smmla": "+neon,+dotprod,+i8mm"}
COMMAND = [sys.executable, "-m", "fsm_call"]
EXAMPLE_FUNCTIONS = ROOT / "data/input/functions_definition.json"
EXAMPLE_PROMPTS = ROOT / "data/input/function_calling_tests.json"
needs_shared = pytest.mark.skipif(not SHARED.is_dir() and not os.environ.get("CI"), reason="../shared is absent")
_TOKENS = [bytes([byte]) for byte in range(256)] + [b'{"', b'":', b'",', b' "', b'"}}', b"}}", b"name", b"ab", b"12"]
SETTING = Place("UTC", "en_US").at("2026-03-10T09:00")  # a Tuesday
BYTES = prepare(_TOKENS)

TOOLS = [
    {
        "name": "order",
        "description": "Order a dish.",
        "parameters": {
            "type": "object",
            "properties": {
                "dish": {"type": "string", "maxLength": 12},
                "count": {"type": "integer", "minimum": 1, "maximum": 40},
                "extras": {"type": "array", "items": {"enum": ["rice", "riceBall", "é😀"]}, "maxItems": 3},
                "tip": {"type": ["number", "null"]},
            },
            "required": ["dish", "count"],
        },
    },
    {"name": "orderId", "description": "Look up an order.", "parameters": {"note": {"type": "string"}}},
    {"name": "ping", "description": "Check the line.", "parameters": {"loud": {"type": "boolean"}}},
    {"name": "stop"},
]


def byte_vocabulary():
    char_of = {byte: char for char, byte in BYTE_OF_CHAR.items()}
    return {"".join(char_of[byte] for byte in token): index for index, token in enumerate(_TOKENS)}


def call_text(arguments, name="f"):
    return json.dumps({"name": name, "arguments": arguments}, ensure_ascii=False)


def one_value(schema, **more):
    """A function whose one argument, `v`, has this schema."""
    return [{"name": "f", "parameters": {"type": "object", "properties": {"v": schema}, "required": ["v"], **more}}]


def compile_value(schema, model=BYTES, **options):
    return fsm_call.compile(one_value(schema), model, cache=False, **options)


def parameter_of(schema, name="v"):
    function = {"name": "f", "parameters": {"type": "object", "properties": {name: schema}}}
    return compile_set([function], BYTES, False).signatures["f"].parameters[0]


def takes(automaton, value):
    return automaton.accepts(call_text({"v": value}))


def takes_text(automaton, text):
    return automaton.accepts(f'{{"name": "f", "arguments": {{"v": {text}}}}}')


def is_valid(schema, arguments_text):
    """jsonschema's verdict, with exact decimals."""

    def number(text):
        return int(Decimal(text)) if Decimal(text) == Decimal(text).to_integral() else Decimal(text)

    with localcontext(prec=2000):
        validator = jsonschema.Draft202012Validator(json.loads(json.dumps(schema), parse_float=number))
        return validator.is_valid(json.loads(arguments_text, parse_float=number))


def random_call(automaton, rng, steps=150):
    """A random walk over the bytes, closed by the shortest way."""
    matcher, text = automaton._compiled.cursor(), b""
    for _ in range(steps):
        if matcher.is_finished:
            break
        options = [byte for byte in matcher.next_bytes() if matcher.copy().advance_text(bytes([byte]))]
        favoured = [byte for byte in options if byte in b'",]}ab.']
        byte = bytes([rng.choice(favoured if favoured and rng.random() < 0.6 else options)])
        matcher.advance_text(byte)
        text += byte
    return (text + matcher.closing()).decode()


def arguments_text(text):
    return text[text.index('"arguments": ') + 13 : -1]


@cache
def _tokenizer(folder):
    return Tokenizer.from_file(f"{folder}/tokenizer.json")


class Scripted:
    """Has only the four methods, and wants to write `script`: a text, or a function of the prompt."""

    def __init__(self, folder, script, margin=30.0):
        self.tokenizer, self.folder, self.script, self.margin = _tokenizer(folder), folder, script, margin
        self.inputs = []

    def encode(self, text):
        return self.tokenizer.encode(text).ids

    def decode(self, ids):
        return self.tokenizer.decode(ids, skip_special_tokens=False)

    def get_path_to_vocab_file(self):
        return f"{self.folder}/tokenizer.json"

    def get_logits_from_input_ids(self, ids):
        self.inputs.append(list(ids))
        prompt, _, written = self.decode(ids).rpartition("assistant\n<tool_call>\n")
        script = (
            self.script(re.findall(r"user\n(.*)<\|im_end", prompt, re.S)[0]) if callable(self.script) else self.script
        )
        logits = np.zeros(151_936, np.float32)
        if script.startswith(written) and len(script) > len(written):
            logits[self.encode(script[len(written) :])[0]] = self.margin
        return logits


def with_logits(folder, logits):
    """A decoder with a folder's tokenizer and template, whose model is a function from tokens to logits."""

    checkpoint, runtime = Checkpoint(str(folder), folder), StepwiseRuntime(lambda tokens, _: logits(tokens))
    return fsm_call.Decoder(
        Model(OwnTokenizer(checkpoint), load_template(checkpoint), runtime, folder / "tokenizer.json")
    )


def retune(decoder, **changes):
    other = copy.copy(decoder)
    other._engine = retuned(decoder._engine, **changes)
    return other


def client_of(decoder, thresholds=None, **options):
    """A client of a server in this process."""
    from starlette.testclient import TestClient

    from fsm_call.batch.answers import Settings
    from fsm_call.server.app import create_app
    from fsm_call.server.service import Service

    with patch.object(Settings, "engine", lambda *_: decoder._engine), patch.object(Service, "_warm_up"):
        defaults = {"api_key": None, "max_queue": 4, "max_body": 2**22, "address": "127.0.0.1"}
        return TestClient(
            create_app(Settings("m", thresholds=thresholds), **defaults | options), "http://localhost:8000"
        )


def reply_to(decoder, **body):
    """The server's message for one request."""
    with client_of(decoder) as client:
        return client.post("/v1/chat/completions", json=body).json()["choices"][0]["message"]


def speaking(folder, wishes):
    """A decoder with Qwen's template. `wishes` gives the turns that it would write after a prompt, best first."""
    tokenizer = _tokenizer(folder)

    def logits(tokens):
        prompt, _, written = tokenizer.decode(tokens, skip_special_tokens=False).rpartition("</think>\n\n")
        row = np.zeros(151_936, np.float32)
        for rank, wish in reversed(list(enumerate(wishes(prompt)))):
            if (turn := f"{wish}<|im_end|>").startswith(written) and turn != written:
                row[tokenizer.encode(turn[len(written) :]).ids[0]] = 90 - 20 * rank
        return row

    return with_logits(Path(folder), logits)


class Certain:
    """A model with Qwen's template that is certain of `turn`, and has no opinion once it is led off that."""

    def __init__(self, folder):
        self._folder = Path(folder)
        self.turn, self._tokenizer = "", _tokenizer(folder)
        self._thought = self._tokenizer.token_to_id("</think>")
        self.decoder = self.another_decoder()

    def another_decoder(self):
        """A server keeps its decoder's scheduler for itself."""
        return with_logits(self._folder, self._logits)

    def _logits(self, tokens):
        row, turn = np.zeros(151_936, np.float32), f"\n\n{self.turn}<|im_end|>".encode()
        since = tokens[len(tokens) - tokens[::-1].index(self._thought) :] if self._thought in tokens else []
        written = b"".join(map(self._bytes, since))
        if turn.startswith(written) and (rest := turn[len(written) :]):
            whole = rest.decode(errors="ignore").encode() == rest  # or else it is in the middle of a character
            row[
                self._tokenizer.encode(rest.decode()[:60]).ids[0] if whole else byte_token(self._tokenizer, rest[0])
            ] = 12
        return row

    def _bytes(self, token):
        return bytes(BYTE_OF_CHAR[char] for char in self._tokenizer.id_to_token(token) or "")


def byte_token(tokenizer, byte):
    return tokenizer.token_to_id(next(char for char, value in BYTE_OF_CHAR.items() if value == byte))


def tagged(*calls):
    """Qwen's turn for these pairs of name and arguments."""
    return "\n".join(f"<tool_call>\n{call_text(arguments, name)}\n</tool_call>" for name, arguments in calls)


def tiny_model(folder, kind, tokenizer, **settings):
    """Save a randomly initialised model, with weights large enough that its choices depend on the prompt."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    loaded = AutoTokenizer.from_pretrained(tokenizer)
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    shape |= {"num_key_value_heads": 2, "head_dim": 16} if kind != "gpt2" else {}
    shape |= {"vocab_size": -(-len(loaded) // 128) * 128, "initializer_range": 0.3, "max_position_embeddings": 2048}
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **shape | settings))
    for name, parameter in model.named_parameters():
        if "norm" in name or "bias" in name:
            parameter.data += 0.2 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    loaded.save_pretrained(folder)
    return str(folder)


def write_json(path, value):
    Path(path).write_text(json.dumps(value))
    return path
