"""Each publisher's template, against transformers' rendering of it."""

import json
import re

import numpy as np
import pytest
from tokenizers import AddedToken, Tokenizer
from transformers import PreTrainedTokenizerFast

from benchmarks.outside import SHARED
from fsm_call.decoding.prompt.conversation import tool_instruction
from fsm_call.decoding.prompt.formats import call_id
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from tests.support import GRANITE, needs_shared, reply_to, with_logits, write_json

pytestmark = needs_shared
NATIVE = ["Qwen-Qwen3-0.6B", "ibm-granite-granite-4.0", "meta-llama-Llama-3.2-3B-Instruct"]
NATIVE += ["mistralai-Mistral-Nemo-Instruct-2407"]
INSTRUCTED = ["GLM-4.6", "HuggingFaceTB-SmolLM3-3B", "LFM2.5-Instruct", "Qwen3.5-4B", "google-gemma-2-2b-it"]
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
    assert sorted(path.stem for path in (SHARED / "templates").iterdir()) == sorted(NATIVE + INSTRUCTED)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """A folder for each template, with one tokenizer that has the control tokens of them all."""
    sources = {path.stem: path.read_text() for path in (SHARED / "templates").iterdir()}
    controls = re.findall(r"<\|\w+\|>|<\w+_of_turn>|\[/?[A-Z_]{4,}\]", "".join(sources.values()))
    tokenizer = Tokenizer.from_file(str(resolve(GRANITE, Part.TOKENIZER).tokenizer_file))
    tokenizer.add_special_tokens(["<s>", "</s>", *dict.fromkeys(controls)])
    tokenizer.add_tokens([AddedToken("\n\n\n\u2003", special=False, normalized=False)])
    root = tmp_path_factory.mktemp("templates")
    tokenizer.save(str(root / "tokenizer.json"))
    for name, source in sources.items():
        (root / name).mkdir()
        (root / name / "tokenizer.json").symlink_to(root / "tokenizer.json")
        write_json(root / name / "tokenizer_config.json", {"bos_token": "<s>", "eos_token": "</s>"})
        (root / name / "chat_template.jinja").write_text(source)
    return root, PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<s>", eos_token="</s>")


class Follower:
    """A model that writes what `transformers` renders, and fails on a prompt that isn't the start of that."""

    def __init__(self, folders, name):
        self.folder, self.tokenizer, self.seen = folders[0] / name, folders[1], []
        self.decoder = with_logits(self.folder, self.logits)

    def render(self, messages, **options):
        source = (self.folder / "chat_template.jinja").read_text()
        return self.tokenizer.apply_chat_template(
            messages, chat_template=source, tokenize=False, enable_thinking=False, **options
        )

    def logits(self, tokens):
        self.seen.append(text := self.tokenizer.decode(tokens))
        assert text == self.wanted[: len(text)]
        logits = np.zeros(len(self.tokenizer), np.float32)
        logits[self.tokenizer.encode(self.wanted[len(text) :])[0]] = 30
        return logits


def turn(calls):
    listed = [{"id": call_id(n), "type": "function", "function": call} for n, call in enumerate(calls)]
    return {"role": "assistant", "content": "", "tool_calls": listed}


@pytest.mark.parametrize("name", NATIVE)
def test_json_calls_are_written_as_the_template_writes_them(folders, name):
    model = Follower(folders, name)
    for calls in [CALLS[:1]] if "Llama" in name else [CALLS[:1], CALLS]:
        model.wanted = model.render([REQUEST, turn(calls)], tools=TOOLS)
        found = model.decoder.decode_calls(FUNCTIONS, REQUEST["content"], 5)
        assert [{"name": call.name, "arguments": call.parameters} for call in found] == calls
        assert '"hourly":' in model.seen[-1].rpartition(calls[-1]["arguments"]["city"])[2]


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


@pytest.mark.parametrize("name", NATIVE + INSTRUCTED)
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
    assert all(part in text for part in ("Be brief.", "Look it up.", '"Bergen"', "result 0", "result 2"))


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
    + [(name, "fsm-call's JSON instruction") for name in ("GLM-4.6", "Qwen3.5-4B")],
)
def test_inspect_names_the_format(cli, folders, name, said):
    assert said in cli("inspect", write_json("f.json", FUNCTIONS), "--model", folders[0] / name).stdout
