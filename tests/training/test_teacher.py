"""The teacher, against an endpoint on loopback that plays back recorded replies."""

import json
from pathlib import Path

import pytest
import yaml

from fsm_call.batch.prompts import Record
from fsm_call.compiler.sets import compile_set
from fsm_call.encoder.tagger.folder import read_folder
from fsm_call.training import run
from fsm_call.training.teacher import Teacher
from tests.endpoint import FAILURES, calling, serving
from tests.support import BYTES, LEARNED_FUNCTIONS, SMOL, write_json

TIMER = [f"{verb} {{minutes}} minutes" for verb in ("timer", "ring in", "count", "time", "beep in", "wait", "give me")]
FIRST = {"sentences": [*TIMER, "(timer {minutes}", "timer {hours}"], "near_misses": []}
MENDED = {"sentences": ["alarm in {minutes}"], "near_misses": ["what is a timer"]}
LIGHT = {
    "sentences": [
        f"{noun} {{on}}" for noun in ("light", "lamp", "bulb", "lights", "lamps", "switch", "turn", "put it")
    ],
    "values": {"on": [{"in": "on", "out": True}, {"in": "off", "out": False}, {"in": "dim", "out": 3}]},
    "near_misses": ["light reading"],
}


def recorded(body):
    if "tools" in body:
        minutes = {"nine minutes please": "9", "forever": '"ever"'}.get(body["messages"][-1]["content"])
        call = {"id": "1", "type": "function", "function": {"name": "timer", "arguments": f'{{"minutes": {minutes}}}'}}
        return 200, {"tool_calls": [call]} if minutes else {"content": "Hello."}
    is_timer = '"name": "timer"' in body["messages"][0]["content"]
    reply = LIGHT if not is_timer else FIRST if len(body["messages"]) == 1 else MENDED
    return 200, {"content": f"```json\n{json.dumps(reply)}\n```"}


@pytest.fixture
def endpoint(cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "k")
    with serving(recorded) as server:
        server.options = ["--functions_definition", write_json("f.json", LEARNED_FUNCTIONS), "--teacher-model", "m"]
        server.options += ["--teacher", server.url]
        yield server


def labels(endpoint, functions=LEARNED_FUNCTIONS):
    Teacher(endpoint.url, "m", compile_set(functions, BYTES), print).label([Record(1, "nine")], path := Path("l.jsonl"))
    return [json.loads(line)["expected"] for line in path.read_text().splitlines()]


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failure_is_no_label(endpoint, failure, caplog):
    endpoint.reply = lambda _: failure
    assert labels(endpoint) == [] and "label is left out" in caplog.text


def test_a_name_with_dots_is_sent_without_them(endpoint):
    endpoint.reply = lambda body: calling(body["tools"][0]["function"]["name"])
    assert labels(endpoint, [{"name": "home.lock"}]) == [[{"name": "home.lock", "parameters": {}}]]
    assert endpoint.asked[0][1]["tools"][0]["function"]["name"] == "home_lock"


def test_thoughts_and_a_422_for_the_schema_do_no_harm(cli, endpoint):
    def thinking(body):
        content = "<think>{?}</think>" + recorded(body)[1]["content"]
        return (422, {}) if "response_format" in body else (200, {"content": content})

    endpoint.reply = thinking
    assert cli("sentences", *endpoint.options).exit_code == 0 and set(written()) == {"light", "timer"}


def written():
    return yaml.safe_load(Path("sentences.yaml").read_text())["intents"]


def test_with_no_teacher_nothing_is_sent(cli, endpoint):
    done = cli("sentences", *endpoint.options[:2])
    assert '"name": "timer"' in done.stdout and "nothing was sent" in done.stderr and not endpoint.asked


def test_what_is_wrong_is_asked_for_again_and_429s_are_waited_out(cli, endpoint):
    endpoint.reply = lambda body: (429, {"message": "slow down"}) if len(endpoint.asked) < 3 else recorded(body)
    done = cli("sentences", *endpoint.options)
    assert done.exit_code == 0 and "sending all names, and the definitions of light, timer" in done.stderr
    assert written()["timer"]["data"][0]["sentences"] == TIMER + MENDED["sentences"]
    assert written()["light"]["data"][0]["lists"]["on"]["values"] == LIGHT["values"]["on"][:2]
    wishes = " ".join(body["messages"][-1]["content"] for _, body in endpoint.asked if len(body["messages"]) > 1)
    assert all(part in wishes for part in ('")" is missing', '"hours"', "no near misses"))
    assert {key for key, _ in endpoint.asked} == {"Bearer k"}


def test_a_second_run_keeps_the_file_and_asks_for_the_rest(cli, endpoint):
    Path("sentences.yaml").write_text(mine := "intents:\n  light:  # mine\n    data: [{sentences: [lights]}]\n")
    endpoint.reply = lambda _: (401, {"message": "who?"})
    failed = cli("sentences", *endpoint.options)
    assert failed.exit_code == 1 and "OPENAI_API_KEY" in failed.stderr and Path("sentences.yaml").read_text() == mine
    endpoint.reply = recorded
    assert cli("sentences", *endpoint.options).exit_code == 0
    assert Path("sentences.yaml").read_text().startswith(mine) and list(written()) == ["light", "timer"]


@pytest.mark.slow
def test_learn_does_both_steps_and_keeps_only_valid_labels(cli, endpoint, monkeypatch):
    monkeypatch.setattr(run, "_MOST_STEPS", 60)
    log = write_json("log.json", [{"prompt": prompt} for prompt in ("nine minutes please", "forever", "hello")])
    done = cli("learn", log, *endpoint.options, "-o", "m", "--model", SMOL, "--minutes", 1.9)
    assert done.exit_code == 0 and "on generated text" in done.stdout and "label is left out" in done.stderr
    labels = {example.prompt: example.calls for example in read_folder(Path("m")).examples}
    assert labels["nine minutes please"][0].parameters == {"minutes": 9}
    assert labels["hello"] == () and "forever" not in labels
