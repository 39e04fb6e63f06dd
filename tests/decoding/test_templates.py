"""Each publisher's template, against transformers' rendering of it."""

import json
import re

import numpy as np
import pytest

from fsm_call.decoding.prompt.conversation import tool_instruction
from tests.decoding.followers import SOURCES, Follower, turn
from tests.support import needs_shared, reply_to, with_logits, write_json

pytestmark = needs_shared
NATIVE = ["Qwen-Qwen3-0.6B", "ibm-granite-granite-4.0", "meta-llama-Llama-3.2-3B-Instruct"]
NATIVE += ["mistralai-Mistral-Nemo-Instruct-2407"]
NOTATED = ["Qwen3.5-4B", "LFM2.5-8B-A1B"]
INSTRUCTED = ["GLM-4.6", "HuggingFaceTB-SmolLM3-3B", "google-gemma-2-2b-it"]
INSTRUCTED += ["microsoft-Phi-3.5-mini-instruct"]
PARAMETERS = {"type": "object", "properties": {"city": {"type": "string"}, "hourly": {"type": "boolean"}}}
PARAMETERS["required"] = ["city", "hourly"]
FUNCTIONS = [{"name": name, "description": "Look it up.", "parameters": PARAMETERS} for name in ("weather", "tides")]
TOOLS = [{"type": "function", "function": function} for function in FUNCTIONS]
REQUEST = {"role": "user", "content": " Weather in Malmö and Oslo, tides in Bergen\n"}
CALLS = [
    {"name": name, "arguments": {"city": city, "hourly": False}}
    for name, city in (("weather", "Malmö"), ("weather", "Oslo"), ("tides", "Bergen"))
]


def test_every_template_is_listed():
    assert sorted(SOURCES) == sorted([*NATIVE, *NOTATED, *INSTRUCTED, "LFM2.5-Instruct"])


@pytest.mark.parametrize("name", NATIVE + NOTATED)
def test_calls_are_written_as_the_template_writes_them(folders, name):
    model = Follower(folders, name)
    for calls in [CALLS[:1]] if "Llama" in name else [CALLS[:1], CALLS]:
        model.wanted = model.render([REQUEST, turn(calls)], tools=TOOLS)
        found = model.decoder.decode_calls(FUNCTIONS, REQUEST["content"], 5)
        assert [{"name": call.name, "arguments": call.parameters} for call in found] == calls
        last = model.seen[-1].rpartition(calls[-1]["arguments"]["city"])[2]
        assert ('"hourly":' if name in NATIVE else "hourly") in last


def test_a_template_that_leaves_python_calls_to_the_client(folders):
    model, own = Follower(folders, "LFM2.5-Instruct"), "weather(city='Malmö', hourly=False)"
    model.wanted = model.render([REQUEST], tools=TOOLS, add_generation_prompt=True)
    model.wanted += f'<|tool_call_start|>[{own}, tides(city="It\'s \\u00e5", hourly=True)]<|tool_call_end|><|im_end|>'
    found = model.decoder.decode_calls(FUNCTIONS, f"{REQUEST['content']}", 5)
    assert [call.parameters for call in found] == [CALLS[0]["arguments"], {"city": "It's å", "hourly": True}]


@pytest.mark.parametrize("name", INSTRUCTED)
def test_other_templates_get_our_instruction_alone(folders, name):
    model, instruction = Follower(folders, name), tool_instruction(TOOLS)
    messages = [{"role": "system", "content": instruction}, REQUEST]
    if "gemma" in name:
        messages = [{"role": "user", "content": f"{instruction}\n\n{REQUEST['content']}"}]
    model.wanted = model.render(messages, add_generation_prompt=True)
    model.wanted += f"<tool_call>\n{json.dumps(CALLS[0], ensure_ascii=False)}\n</tool_call>"
    assert model.decoder.decode(FUNCTIONS, REQUEST["content"]).parameters == CALLS[0]["arguments"]
    assert not re.search("<arg_key>|<function=|List of tools", model.seen[-1])


@pytest.mark.parametrize("name", NATIVE + INSTRUCTED + NOTATED + ["LFM2.5-Instruct"])
def test_a_conversation_loses_nothing(folders, name):
    tokenizer, seen = folders[1], []
    decoder = with_logits(folders[0] / name, lambda tokens: seen.append(tokens) or np.zeros(len(tokenizer)))
    past = [
        {"id": f"id-{n}", "function": call | {"arguments": json.dumps(call["arguments"])}}
        for n, call in enumerate(CALLS)
    ]
    messages = [{"role": "system", "content": "Be brief."}, REQUEST, {"role": "assistant", "tool_calls": past}]
    messages += [{"role": "tool", "tool_call_id": f"id-{n}", "content": f"result {n}"} for n in range(3)]
    reply_to(decoder, messages=messages, tools=TOOLS, tool_choice="required", max_tokens=30)
    text = tokenizer.decode(seen[0])
    city = "'Bergen'" if "LFM" in name else "\nBergen\n" if name in NOTATED else '"Bergen"'
    assert all(part in text for part in ("Be brief.", "Look it up.", city, "result 0", "result 2"))


def test_only_end_tokens_end_a_reply_and_no_tag_is_written(folders):
    tokenizer, ids = folders[1], np.arange(len(folders[1]))
    script = iter(tokenizer.encode("One\n\n\n\u2003<think>two<|user|> three<end_of_turn>four"))
    runner_up = ids == tokenizer.convert_tokens_to_ids("*")
    decoder = with_logits(folders[0] / "google-gemma-2-2b-it", lambda _: 2 * (ids == next(script)) + runner_up)
    assert reply_to(decoder, messages=[REQUEST])["content"] == "One\n\n\n\u2003*two* three"


@pytest.mark.parametrize(
    ("name", "said"),
    [(NATIVE[0], r'own: <tool_call>\n{"name": "NAME", "arguments": {...}}\n</tool_call><|im_end|>')]
    + [(NATIVE[2], 'one call a turn: {"name": "NAME", "parameters": {...}}<|eot_id|>')]
    + [("GLM-4.6", "fsm-call's JSON instruction")]
    + [("Qwen3.5-4B", r"own: <tool_call>\n<function=NAME>\n<parameter=KEY>\nVALUE\n</parameter>\n</function>\n")]
    + [(name, "[NAME(KEY='VALUE')]<|tool_call_end|><|im_end|>") for name in ("LFM2.5-8B-A1B", "LFM2.5-Instruct")],
)
def test_inspect_names_the_format(cli, folders, name, said):
    assert said in cli("inspect", write_json("f.json", FUNCTIONS), "--model", folders[0] / name).stdout
