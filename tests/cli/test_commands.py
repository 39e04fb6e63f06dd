import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.outside import SHARED
from tests.support import COMMAND, EXAMPLE_FUNCTIONS, SMOL, TOOLS, needs_shared, write_json


def test_compile_inspect_and_cache(cli, empty_cache, qwen):
    assert (
        "proved equal"
        in cli("compile", write_json("f.json", TOOLS[1:]), "--model", qwen, "-o", "out/f.fsm", "--verify").stderr
    )
    shown = cli("inspect", "out/f.fsm", "--after", '{"name": "ping", "arguments": {"loud": ').stdout
    assert all(word in shown for word in ("regex:", "states:", "masks:", "size:", "'true'", "-> state"))
    assert cli("inspect", "out/f.fsm", "--after", '{"name": "x').exit_code == 2
    drawing = cli("inspect", "out/f.fsm", "--dot", "-").stdout
    assert drawing.startswith("digraph") and r"top\", \"arguments\": {}}" in drawing
    assert "compiled" in cli("cache").stdout
    kept = write_json(empty_cache / "compiled" / "mine.json", 1)
    assert "removed" in cli("cache", "clear").stderr and cli("cache", "list").stdout == "" and kept.exists()


@pytest.mark.parametrize(
    "arguments", [["--help"], ["compile", EXAMPLE_FUNCTIONS, "--model"], ["inspect", EXAMPLE_FUNCTIONS, "--model"]]
)
def test_light_commands_never_import_torch(qwen, arguments):
    arguments = [*arguments, qwen] if len(arguments) > 1 else arguments
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "click" in imported and not imported & {"torch", "transformers", "llm_sdk"}


@needs_shared
@pytest.mark.slow
def test_the_42_sample_gets_its_names(cli):
    samples = SHARED / "samples"
    done = cli(
        "run",
        "--functions_definition",
        samples / "functions_definition.json",
        "--input",
        samples / "function_calling_tests.json",
        "--model",
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        "--output",
        "-",
    )
    names = (
        ["add_numbers"] * 2
        + ["greet"] * 2
        + ["reverse_string"] * 2
        + ["get_square_root"] * 2
        + ["substitute_string_with_regex"] * 3
    )
    assert [row["name"] for row in json.loads(done.stdout)] == [f"fn_{name}" for name in names]


@pytest.fixture
def run(cli, tiny_qwen):
    write_json("f.json", TOOLS)
    return lambda *more, **options: cli(
        "run", "--functions_definition", "f.json", "--model", tiny_qwen, "--max-tokens", 30, *more, **options
    )


def test_one_prompt_pipes_and_the_trace(run):
    done = run("ping \x1b[2J\x9b", "--verbose")
    assert json.loads(done.stdout)["prompt"] == "ping \x1b[2J\x9b" and not {"\x1b", "\x9b"} & set(done.output)
    assert "allowed  chosen" in done.stderr and "allowed  forced" in done.stderr
    assert [row["prompt"] for row in json.loads(run("-", input="one\ntwo\n").stdout)] == ["one", "two"]
    assert json.loads(run("go", "--max-calls", 2).stdout)["calls"][0].keys() == {"name", "parameters"}


def test_a_failed_prompt_gets_a_row_and_the_rest_go_on(run):
    records = [{"id": 7, "prompt": ""}, {"prompt": "go", "functions": [{"name": "own"}]}, "word " * 3000, "ping"]
    Path("out.jsonl").write_text("old")
    done = run("--input", write_json("p.json", records), "--output", "out.jsonl")
    rows = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert done.exit_code == 1 and "will be replaced" in done.stderr and "2 failed" in done.stderr
    assert rows[0] == {"id": 7, "prompt": "", "error": "the prompt is empty"} and rows[1]["name"] == "own"
    assert "context" in rows[2]["error"] and "name" in rows[3]
    assert sorted(path.name for path in Path().iterdir()) == ["f.json", "out.jsonl", "p.json"]


def nested(depth):
    return {"type": "object", "properties": {"a": nested(depth - 1)}} if depth else {"type": "null"}


@pytest.mark.parametrize(
    ("functions", "prompts", "output", "message"),
    [
        (None, ["go"], "out.json", "f.json: can't be read"),
        ([], ["go"], "out.json", "f.json: has no functions"),
        ([{"name": "f", "parameters": nested(55)}], ["go"], "out.json", "nested deeper than the limit"),
        ([{"name": "f", "parameters": nested(150)}], ["go"], "out.json", "nested deeper than the limit"),
        (TOOLS, [{"prompt": 5}], "out.json", 'p.json: line 1: "prompt" must be text'),
        (TOOLS, ["go"], "p.json", "p.json: is one of the inputs"),
        (TOOLS, ["go"], "out.json/below", "can't be written"),
    ],
)
def test_bad_input_exits_2_before_a_model_loads(cli, bytes_folder, functions, prompts, output, message):
    if functions is not None:
        write_json("f.json", functions)
    old = write_json(Path("out.json"), "old")
    done = cli(
        "run",
        "--functions_definition",
        "f.json",
        "--input",
        write_json("p.json", prompts),
        "--output",
        output,
        "--model",
        bytes_folder,
    )
    assert (
        done.exit_code == 2 and message in done.stderr and done.stderr.count("\n") == 1 and old.read_text() == '"old"'
    )


def test_a_model_that_cannot_load_exits_1(run, bytes_folder):
    done = run("go", "--model", bytes_folder)
    assert done.exit_code == 1 and "the tokenizer can't be loaded" in done.stderr


def test_decide_eval_and_refit(cli):
    table = {
        "dim_lamp": {
            "description": "Change how bright the lamp is",
            "args": {"level": {"low": "Darker", "high": "Brighter"}},
        }
    }
    table["lock_door"] = {"description": "Lock the front door", "args": {}}
    cases = [
        {"prompt": "lock the front door", "expected": {"name": "lock_door", "parameters": {}}},
        {"prompt": "who composed the Goldberg variations", "expected": None},
        {"prompt": "make the lamp brighter", "expected": {"name": "lock_door"}},
    ]
    shared = ["--functions_definition", write_json("f.json", table), "--model", SMOL]
    report = json.loads(cli("eval", write_json("cases.json", cases), *shared, "--fit", "mine.json", "--json").stdout)
    assert report["names"] == {"right": 1, "of": 2} and report["abstentions"] == {"right": 1, "of": 1}
    assert [miss["prompt"] for miss in report["misses"]] == ["make the lamp brighter"]
    shipped, refitted = (
        json.loads(cli("run", "make the lamp brighter", "--decide", *shared, *more).stdout)["functions"]
        for more in ([], ["--calibration", "mine.json"])
    )
    assert sum(shipped.values()) == pytest.approx(1)
    assert shipped["dim_lamp"] > max(0.5, refitted["dim_lamp"])  # the file's odd label pulls the weights


def test_lenient_gives_a_record_with_no_usable_function_an_error_row(cli, tiny_qwen):
    records = [
        {"prompt": "a", "tools": [{"name": "f", "parameters": {"v": {"type": kind}}}]} for kind in ("foo", "null")
    ]
    arguments = "run", "--input", write_json("p.json", records), "--output", "-", "--model", tiny_qwen
    assert cli(*arguments).exit_code == 2
    refused, answered = json.loads(cli(*arguments, "--lenient").stdout)
    assert 'unknown type "foo"' in refused["error"] and answered["parameters"] == {"v": None}
