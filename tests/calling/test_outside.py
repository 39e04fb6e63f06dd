"""Corrections, the fallback and the log, on a bundle that has no language model."""

import json
import stat
import time
from pathlib import Path

import pytest

import fsm_call
from fsm_call.calling import fallback
from fsm_call.compiler.sets import compile_set
from fsm_call.limits import NO_DEPTH
from fsm_call.server.bodies import CheckBody
from fsm_call.server.checking import check
from fsm_call.training.material import read_material
from tests.endpoint import FAILURES, calling, serving
from tests.support import BYTES, LEARNED_FUNCTIONS, reply_to

BUNDLE = Path(__file__).parent.parent / "fixtures" / "bundle-1"
ERASE = {"name": "erase_note", "description": "Erase a note.", "parameters": {"title": {"type": "string"}}}
FUNCTIONS = [*LEARNED_FUNCTIONS, ERASE | {"annotations": {"destructiveHint": True}}]
NEW = "erase the note groceries"


@pytest.fixture
def endpoint():
    with serving(lambda _: calling("erase_note", title="groceries")) as server:
        yield server


def sending_to(endpoint, **options):
    return fsm_call.Decoder(BUNDLE, fallback=endpoint.url, fallback_model="large", **options)


def test_a_correction_holds_at_once():
    examples = [{"prompt": "egg time, 7", "expected": {"name": "timer", "parameters": {"minutes": 7}}}]
    decoder = fsm_call.Decoder(BUNDLE, examples=[*examples, {"prompt": "light off", "expected": None}])
    decision = decoder.decide(LEARNED_FUNCTIONS, "Egg time: 4")
    assert (decision.status, decision.parameters, decision.source) == ("call", {"minutes": 4}, "example")
    assert decoder.decode(LEARNED_FUNCTIONS, "egg time 5").parameters == {"minutes": 5}
    assert decoder.decide(LEARNED_FUNCTIONS, "light off").status == "not_a_command"


def test_a_new_function_goes_to_the_fallback_and_is_still_confirmed(endpoint):
    decoder = sending_to(endpoint)
    asked = decoder.decide(FUNCTIONS, NEW, context="Notes are open.", now="2030-05-03T09:00")
    assert (asked.status, asked.parameters, asked.source) == ("confirm", {"title": "groceries"}, "fallback")
    assert decoder.decide(FUNCTIONS, "yes", previous=asked).status == "call"
    ((_, body),) = endpoint.asked
    assert body["model"] == "large" and len(body["tools"]) == 3
    assert all(part in body["messages"][0]["content"] for part in ("Friday, 2030-05-03", "Notes are open."))


def test_the_server_sends_a_new_function_there_too(endpoint):
    tools = [{"type": "function", "function": function} for function in FUNCTIONS]
    reply = reply_to(sending_to(endpoint), messages=[{"role": "user", "content": NEW}], tools=tools)
    assert reply["tool_calls"][0]["function"] == {"name": "erase_note", "arguments": '{"title": "groceries"}'}


def test_what_is_settled_or_plainly_no_command_is_not_sent(endpoint):
    decoder = sending_to(endpoint)
    statuses = [decoder.decide(LEARNED_FUNCTIONS, text).status for text in ("timer for 17 minutes", "who wrote Emma?")]
    assert statuses == ["call", "not_a_command"] and not endpoint.asked


@pytest.mark.parametrize("failure", [*FAILURES, (500, {}), "slow"])
def test_a_failure_leaves_the_local_decision_and_says_so(endpoint, failure, monkeypatch, caplog):
    monkeypatch.setattr(fallback, "SECONDS", 0.05 if failure == "slow" else 20)
    endpoint.reply = lambda _: (time.sleep(0.3), calling("light", on=True))[1] if failure == "slow" else failure
    decision = sending_to(endpoint).decide(FUNCTIONS, NEW)
    assert decision.call is None and decision.to_dict()["fallback_error"] and "the fallback failed" in caplog.text


@pytest.mark.parametrize(("key", "sent"), [("secret\r\n", ["Bearer secret"]), ("secret\nkey", [])])
def test_a_malformed_key_is_never_shown(endpoint, monkeypatch, caplog, key, sent):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    decision = sending_to(endpoint).decide(FUNCTIONS, NEW)
    assert [header for header, _ in endpoint.asked] == sent and "secret" not in f"{decision}{caplog.text}"


def test_the_log_labels_only_what_the_fallback_or_the_user_settled(endpoint, tmp_path):
    decoder, last = sending_to(endpoint, log=(log := tmp_path / "log.jsonl")), None
    decoder.decide(FUNCTIONS, NEW), decoder.decide(FUNCTIONS, "timer for 17 minutes")
    endpoint.reply = lambda _: calling("timer")
    for text in ("start a timer", "12 minutes"):
        last = decoder.decide(LEARNED_FUNCTIONS, text, previous=last)
    assert last.parameters == {"minutes": 12} and stat.S_IMODE(log.stat().st_mode) == 0o600
    material = read_material(log, [], compile_set(FUNCTIONS, BYTES), None, 0)
    assert [(example.prompt, *example.calls) for example in material.examples] == [
        (NEW, fsm_call.Call("erase_note", {"title": "groceries"})),
        ("start a timer", fsm_call.Call("timer", {})),
    ]
    assert [record.prompt for record in material.unlabelled] == ["timer for 17 minutes"]
    assert {json.loads(line)["log"] for line in log.read_text().splitlines()} == {1}


@pytest.mark.parametrize(("reply", "examples"), [("yes", [NEW]), ("no", [])])
def test_a_call_that_the_user_refuses_is_no_example(endpoint, tmp_path, reply, examples):
    decoder = sending_to(endpoint, log=(log := tmp_path / "log.jsonl"))
    decoder.decide(FUNCTIONS, reply, previous=decoder.decide(FUNCTIONS, NEW))
    material = read_material(log, [], compile_set(FUNCTIONS, BYTES), None, 0)
    assert ([example.prompt for example in material.examples], material.unlabelled) == (examples, [])
    on_the_page = check(CheckBody(tools=json.dumps(FUNCTIONS), examples=log.read_text()), False, NO_DEPTH)["examples"]
    assert {row["prompt"] for row in on_the_page if "review" not in row} == set(examples)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--log", "l.jsonl"], "needs --decide"),
        (["--decide", "--log", "no/such/l.jsonl"], "the log can't be written"),
        (["--decide", "--fallback", "http://127.0.0.1:1/v1"], "the name of its model"),
        (["--decide", "--fallback", "ollama", "--fallback-model", "m"], "is no address"),
    ],
)
def test_a_wrong_option_is_named(cli, options, cause):
    done = cli("run", "light off", "--model", BUNDLE, *options)
    assert done.exit_code == 2 and cause in done.stderr
