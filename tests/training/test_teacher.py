"""The teacher, against an endpoint on loopback that plays back recorded replies."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml

from fsm_call.encoder.tagger.folder import read_folder
from fsm_call.training import run
from tests.support import LEARNED_FUNCTIONS, SMOL, write_json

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


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.asked.append((self.headers["authorization"], body))
        status, message = self.server.reply(body)
        data = json.dumps({"choices": [{"message": message}]} if status == 200 else {"error": message}).encode()
        self.send_response(status)
        for header in {"content-type": "application/json", "content-length": len(data), "retry-after-ms": 1}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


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
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.asked, server.reply = [], recorded
        server.options = ["--functions_definition", write_json("f.json", LEARNED_FUNCTIONS), "--teacher-model", "m"]
        server.options += ["--teacher", f"http://127.0.0.1:{server.server_port}/v1"]
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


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
