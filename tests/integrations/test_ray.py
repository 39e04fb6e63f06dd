"""A real Ray, on loopback, with usage reporting and the dashboard off."""

import json
import os
import signal
import subprocess

import pytest

import fsm_call
from benchmarks.outside import ROOT
from benchmarks.workload import prompts
from fsm_call.batch.answers import Answerer, Settings
from fsm_call.batch.prompts import Record
from fsm_call.compiler.sets import compile_set
from fsm_call.integrations import ray as integration
from tests.support import LEARNED_FUNCTIONS, SMOL, TOOLS, write_json

pytestmark = pytest.mark.slow

os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
ray = pytest.importorskip("ray")


def workers():
    """This test's own, by their ancestry."""
    listed = subprocess.run(["ps", "-eo", "pid,ppid,args"], capture_output=True, text=True).stdout.splitlines()[1:]
    rows, family = [line.split(None, 2) for line in listed], {str(os.getpid())}
    for _ in range(4):
        family |= {pid for pid, parent, _ in rows if parent in family}
    return [int(pid) for pid, _, title in rows if pid in family and title.startswith("ray::_Worker")]


def test_killing_a_worker_loses_and_repeats_no_row(tiny_qwen, monkeypatch):
    monkeypatch.setattr(integration, "_CHUNK", 8)
    settings, automaton = Settings(tiny_qwen, dtype="float32", max_tokens=30), compile_set(TOOLS, tiny_qwen)
    records, found = [(number, Record(number, prompt)) for number, prompt in enumerate(prompts(80))], []
    for answer in integration.answers_on_cluster("local", 2, settings, automaton, records):
        found.append(answer)
        if len(found) == 9:
            assert len(workers()) == 2
            os.kill(workers()[0], signal.SIGKILL)
    assert sorted(found) == sorted(Answerer(settings, automaton).answers(records))


def test_map_batches_gives_the_local_calls(tiny_qwen):
    automaton, options = fsm_call.compile(TOOLS, tiny_qwen), {"dtype": "float32", "max_tokens": 30}
    ray.init("local", num_cpus=3, include_dashboard=False, _node_ip_address="127.0.0.1")
    try:
        data = ray.data.from_items([{"id": number, "prompt": prompt} for number, prompt in enumerate(prompts(12))])
        pool = ray.data.ActorPoolStrategy(size=2)
        rows = data.map_batches(
            fsm_call.RayDecoder, fn_constructor_args=[automaton], fn_constructor_kwargs=options, compute=pool
        ).take_all()
        learned = [LEARNED_FUNCTIONS, str(ROOT / "tests/fixtures/learned-1")]
        data, pool = ray.data.from_items([{"prompt": "timer for 17 minutes"}]), ray.data.ActorPoolStrategy(size=1)
        (taught,) = data.map_batches(fsm_call.RayDecoder, fn_constructor_args=learned, compute=pool).take_all()
    finally:
        ray.shutdown()
    assert taught["parameters"] == '{"minutes": 17}'
    found = [(row["name"], json.loads(row["parameters"])) for row in sorted(rows, key=lambda row: row["id"])]
    assert found == [
        (call.name, call.parameters) for call in fsm_call.Decoder(tiny_qwen, **options).decode_many(TOOLS, prompts(12))
    ]


def test_extract_and_a_learned_folder_run_on_a_cluster(cli):
    folder, prompts = ROOT / "tests/fixtures/learned-2", write_json("in.json", ["timer for 17 minutes"])
    options = "--input", prompts, "--output", "-", "--ray", "local", "--workers", 1
    called = cli("run", "--functions_definition", write_json("f.json", LEARNED_FUNCTIONS), "--model", folder, *options)
    assert json.loads(called.stdout)[0]["parameters"] == {"minutes": 17}
    schema = write_json(
        "s.json", {"type": "object", "properties": {"minutes": {"type": "integer"}}, "required": ["minutes"]}
    )
    assert json.loads(cli("extract", "--schema", schema, "--model", SMOL, *options).stdout)[0]["value"] == {
        "minutes": 17
    }
    assert os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] == "0"


def test_a_worker_that_waits_for_cores_is_named(tiny_qwen, monkeypatch):
    def interrupt(message):
        raise InterruptedError(message)

    monkeypatch.setattr(integration, "_PATIENCE", 0.01)
    monkeypatch.setattr(integration, "notice", interrupt)
    with pytest.raises(InterruptedError, match=r"1 of 1 workers still wait for \d+ CPUs"):
        list(integration.answers_on_cluster("local", 1, Settings(tiny_qwen), None, [(0, Record(0, "a"))]))
