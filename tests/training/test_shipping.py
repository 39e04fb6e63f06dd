"""From a Python file and templates to a folder, and from there to a bundle that needs nothing else."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fsm_call
from fsm_call.compiler.sets import compile_set
from fsm_call.integrations.bundle import write_bundle
from fsm_call.training import run
from tests.support import BYTES, COMMAND, SMOL

pytestmark = pytest.mark.slow

APP = '''
from typing import Literal

def light(room: Literal["hall", "attic"], on: bool):
    """Switch a light."""

def timer(minutes: int):
    """Start a timer."""
    return minutes * 60
'''
SENTENCES = """
intents:
  light:
    data:
      - {sentences: ["(turn|switch) on the {room} light", "{room} light on"], slots: {"on": true}}
      - {sentences: ["(turn|switch) off the {room} light", "{room} light off"], slots: {"on": false}}
  timer:
    data:
      - sentences: ["[start a] timer for {minutes} minutes", "ring in {minutes} minutes"]
"""
CALLS = {
    "switch off the attic light": ("light", {"room": "attic", "on": False}),
    "hall light on": ("light", {"room": "hall", "on": True}),
    "timer for an hour and a half": ("timer", {"minutes": 90}),
}


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    (app := (folder := tmp_path_factory.mktemp("app")) / "app.py").write_text(APP)
    (sentences := folder / "sentences.yaml").write_text(SENTENCES)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "_MOST_STEPS", 200)
        fsm_call.learn(app, None, folder / "learned", SMOL, minutes=1.9, sentences=sentences)
    write_bundle(folder / "bundle", compile_set(app, BYTES), str(folder / "learned"), False)
    return folder


def test_the_folder_serves_the_same_functions_in_the_library(place, monkeypatch, caplog):
    monkeypatch.setattr("llm_sdk.loading.load_model", None)
    exec(APP, app := {"__name__": "app"})
    decision = fsm_call.Decoder(place / "learned").decide([app["light"], app["timer"]], "timer for ten minutes")
    assert (decision.status, decision.call.invoke()) == ("call", 600) and "changed" not in caplog.text


def test_a_bundle_answers_with_no_network_no_cache_and_no_home(place):
    assert sum(path.stat().st_size for path in (place / "bundle").rglob("*")) < 50e6
    apart = ["unshare", "--map-root-user", "--net"]
    apart *= bool(shutil.which("unshare")) and not subprocess.run([*apart, "true"], capture_output=True).returncode
    nowhere = dict.fromkeys(("HOME", "HF_HOME", "XDG_CACHE_HOME"), "/dev/null/none") | {"PATH": os.environ["PATH"]}
    command = [*apart, *COMMAND, "run", "--model", place / "bundle", "--decide", "--input", "-", "--output", "-"]
    prompts = json.dumps([*CALLS, "who wrote Emma?"])
    done = subprocess.run(command, input=prompts, env=nowhere, cwd=place, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    *rows, stray = json.loads(done.stdout)
    assert [(row["name"], row["parameters"]) for row in rows] == list(CALLS.values())
    assert [row["status"] for row in (*rows, stray)] == ["call"] * 3 + ["not_a_command"]


def test_a_learned_command_loads_neither_numba_nor_torch(place):
    code = "import sys, fsm_call; print(fsm_call.Decoder('bundle').decide('app.py', 'hall light on').status)\n"
    code += "print(*{'numba', 'torch'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code], cwd=place, capture_output=True, text=True)
    assert done.stdout.split() == ["call"], done.stderr


def test_with_no_language_model_what_is_unsettled_is_unsure(place):
    done = subprocess.run(
        [*COMMAND, "run", "start a timer", "--decide", "--model", place / "bundle"], capture_output=True
    )
    assert json.loads(done.stdout)["missing"] == ["minutes"]


@pytest.mark.parametrize(
    ("folder", "file"), [("learned", "manifest.json"), ("learned", "tagger-*"), ("bundle", "*/*/tok*")]
)
def test_a_missing_file_is_named(place, cli, folder, file):
    (lacking,) = shutil.copytree(place / folder, Path("copy")).glob(file)
    lacking.unlink()
    done = cli("run", "hall light on", "--functions_definition", place / "app.py", "--model", "copy")
    assert done.exit_code == 2 and f"{lacking}: is missing" in done.stderr


@pytest.mark.parametrize("damage", [lambda data: data[:-1000] + bytes(1000), lambda data: data[:1000]])
def test_a_damaged_file_of_a_bundle_is_named(place, cli, damage):
    (weights,) = shutil.copytree(place / "bundle", Path("copy")).glob("encoders/*/model.safetensors")
    weights.write_bytes(damage(weights.read_bytes()))
    done = cli("run", "hall light on", "--model", "copy")
    assert done.exit_code == 2 and f"{weights}: is damaged" in done.stderr


def test_a_rebuilt_bundle_keeps_what_else_is_in_its_folder(place, tmp_path):
    (history := shutil.copytree(place / "bundle", tmp_path / "copy") / ".git").mkdir()
    (history / "HEAD").write_text("main")
    write_bundle(tmp_path / "copy", compile_set(place / "app.py", BYTES), str(place / "learned"), False)
    assert (history / "HEAD").read_text() == "main"
    assert fsm_call.Decoder(tmp_path / "copy").decode(place / "app.py", "hall light on").name == "light"


def test_a_worse_result_never_replaces_a_folder(place, tmp_path, monkeypatch):
    folder = shutil.copytree(place / "learned", tmp_path / "copy")
    before = (folder / "manifest.json").read_text()
    monkeypatch.setattr(run, "_MOST_STEPS", 1)
    timers = [
        {"prompt": f"timer for {n} minutes", "expected": {"name": "timer", "parameters": {"minutes": n}}}
        for n in range(1, 150)
    ]
    with pytest.raises(fsm_call.ModelError, match="is left as it was, since it gets"):
        fsm_call.learn(place / "app.py", timers, folder, SMOL, minutes=1.9)
    assert (folder / "manifest.json").read_text() == before


def test_a_device_that_is_not_there_is_named(place, cli):
    files = "--sentences", place / "sentences.yaml", "--functions_definition", place / "app.py"
    done = cli("learn", *files, "-o", "m", "--model", SMOL, "--device", "cuda:99")
    assert done.exit_code == 2 and "'cuda:99' can't be used" in done.stderr
