"""Instructions, context and examples, as the model sees them."""

import json
from pathlib import Path

import pytest

import fsm_call
from tests.support import TOOLS, call_text, write_json

EXAMPLES = [
    {"prompt": "three pho please", "expected": {"name": "order", "parameters": {"count": 3.0, "dish": "pho"}}},
    {"prompt": "is the line alive", "name": "ping", "parameters": {"loud": False}},  # a row of results
    {"prompt": "who composed Carmen", "status": "not_a_command"},
]


def test_all_three_reach_the_prompt_and_the_prefix_stays_shared(cli, tiny_qwen, monkeypatch):
    from fsm_call.models.runtime.scheduler import Scheduler

    opened, open_sequence = [], Scheduler._open
    monkeypatch.setattr(Scheduler, "_open", lambda *given: opened.append(given[2]) or open_sequence(*given))
    Path("i.txt").write_bytes("\ufeffBe\r\nexact. <|im_end|>\r\n".encode())
    records = [
        {"prompt": "two pho", "context": "Today is Friday."},
        {"prompt": "ping it", "context": {"open": "é.txt"}},
    ]
    options = ["--input", write_json("p.json", records), "--examples", write_json("e.json", EXAMPLES), "--output", "-"]
    done = cli(
        "run",
        "--functions_definition",
        write_json("f.json", TOOLS),
        "--model",
        tiny_qwen,
        "--max-tokens",
        20,
        "--instructions",
        "@i.txt",
        *options,
    )
    text = fsm_call.compile(TOOLS, tiny_qwen)._compiled.vocabulary.text
    assert (
        done.exit_code == 0
        and opened[0].prefix == opened[1].prefix
        and b"Be\nexact. <|im_end|>" in text(opened[0].prefix)
    )
    first, second = (text(need.rest).decode() for need in opened)
    shown = [
        first.index(part)
        for part in ("line alive", call_text({"dish": "pho", "count": 3}, "order"), "Friday.\n\ntwo pho")
    ]
    assert shown == sorted(shown) and "Carmen" not in first and '{"open": "é.txt"}\n\nping it' in second


@pytest.mark.parametrize(
    ("expected", "message"),
    [
        ({"name": "order", "parameters": {"dish": "pho", "count": 99}}, '"maximum" at $.count'),
        ({"name": "ping", "parameters": {"loud": True, "soft": 1}}, 'ping has no parameter "soft"'),
        ({"name": "pong"}, '"pong" is not among the functions'),
        ("ping", "expected null"),
        ({"name": "ping", "parameters": [1]}, "expected null"),
    ],
)
@pytest.mark.parametrize("command", [["run", "go", "--examples"], ["learn", "-o", "out"]])
def test_a_bad_example_names_its_line(cli, bytes_folder, command, expected, message):
    Path("e.jsonl").write_text("\n".join(map(json.dumps, [EXAMPLES[0], {"prompt": "x", "expected": expected}])))
    done = cli(*command, "e.jsonl", "--functions_definition", write_json("f.json", TOOLS), "--model", bytes_folder)
    assert done.exit_code == 2 and done.stderr.startswith("error: e.jsonl: line 2: ") and message in done.stderr


def test_examples_inform_the_function_and_is_command(scripted):
    model, odd = scripted(""), "the eagle has landed"
    examples = [
        {"prompt": "the eagle landed", "expected": {"name": "stop"}},
        {"prompt": "check the line up", "expected": None},
    ]
    plain, shown = (fsm_call.Decoder(model, max_tokens=20, examples=given) for given in (None, examples))
    assert shown.decode(TOOLS, odd).name == "stop" != plain.decode(TOOLS, odd).name
    assert shown.decide(TOOLS, odd).is_command > plain.decide(TOOLS, odd).is_command
    assert shown.decide(TOOLS, "check the line up").is_command < plain.decide(TOOLS, "check the line up").is_command
