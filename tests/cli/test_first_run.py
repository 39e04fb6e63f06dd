"""What a new user meets, and what a user of an earlier default model keeps."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download, list_repo_files

import fsm_call
from benchmarks.outside import ROOT
from fsm_call.batch.journal import Journal
from fsm_call.cli.terminal import Progress
from tests.support import EXAMPLE_FUNCTIONS, EXAMPLE_PROMPTS, SMOL, TOOLS, is_valid, write_json

pytestmark = pytest.mark.slow


def test_make_run_from_empty_caches_gives_the_calls_of_a_whole_snapshot(cli, tmp_path):
    caches = {"HF_HUB_CACHE": str(tmp_path / "hub"), "FSM_CALL_CACHE": str(tmp_path / "tables")}
    command = ["make", "-s", "run", f"ARGS=--model {SMOL} --output {tmp_path / 'fresh.json'}"]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | caches, capture_output=True, text=True)
    assert done.returncode == 0 and f"downloading the weights of {SMOL} (269.1 MB)" in done.stderr, done.stderr
    assert not any(sign in done.stderr for sign in ("%|", "Loading weights"))
    assert all("unsure of" in line for line in done.stderr.splitlines() if "warning" in line)

    names = [name for name in list_repo_files(SMOL) if re.fullmatch(r"[^/]*\.(json|txt|jinja)|model.safetensors", name)]
    (whole,) = {Path(hf_hub_download(SMOL, name)).parent for name in names}
    files = ["--functions_definition", EXAMPLE_FUNCTIONS, "--input", EXAMPLE_PROMPTS]
    assert cli("run", *files, "--model", shutil.copytree(whole, "folder")).exit_code == 0
    rows, functions = json.loads(Path("fresh.json").read_text()), json.loads(EXAMPLE_FUNCTIONS.read_text())
    assert rows == json.loads(Path("data/output/function_calls.json").read_text())
    assert [(list(row), row["name"]) for row in rows] == [
        (["prompt", "name", "parameters"], f["name"]) for f in functions
    ]
    for row, function in zip(rows, functions, strict=True):
        assert is_valid({"properties": function["parameters"]}, json.dumps(row["parameters"]))


def test_a_journal_and_a_compiled_file_find_their_model(cli, tiny_qwen, monkeypatch):
    files = ["--input", write_json("p.json", ["ping", "stop"]), "--output", "out.json", "--max-tokens", 20]
    with monkeypatch.context() as patch:
        add = Journal.add
        patch.setattr(Journal, "add", lambda *row: add(*row) or exit(1))
        cli("run", "--functions_definition", write_json("f.json", TOOLS), *files, "--model", tiny_qwen)
    monkeypatch.setattr("fsm_call.models.checkpoint.names.default_model", lambda: SMOL)
    done = cli("run", "--functions_definition", "f.json", *files, "--resume")
    assert done.exit_code == 0 and "1 prompt left" in done.stderr
    cli("compile", "f.json", "--model", tiny_qwen, "-o", "f.fsm")
    assert cli("run", "--functions_definition", "f.fsm", *files).exit_code == 0
    assert fsm_call.Decoder(max_tokens=20).decode("f.fsm", "ping") == fsm_call.Decoder(tiny_qwen, max_tokens=20).decode(
        TOOLS, "ping"
    )


def test_loading_is_not_counted_in_the_time_left(monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr("time.monotonic", lambda: clock[0])
    progress = Progress(5)
    for clock[0] in (100, 110):
        progress.tick()
    assert capsys.readouterr().err == "1/5 prompts\n2/5 prompts, about 30 s left\n"


def test_a_cpu_run_imports_neither_torch_nor_transformers(cli):
    script = f"""
import sys
from fsm_call.batch.answers import Settings
from fsm_call.cli.main import main
from fsm_call.server.app import create_app
run = ["run", "start a timer for 3 minutes", "--functions_definition", {str(EXAMPLE_FUNCTIONS)!r}, "--device", "cpu"]
for options in ([{SMOL!r}], [{SMOL!r}, "--decide"], [{str(ROOT / "tests/fixtures/learned-1")!r}]):
    main([*run, "--model", *options], standalone_mode=False)
create_app(Settings({SMOL!r}, "cpu"), api_key=None, max_queue=1, max_body=1, address="127.0.0.1")
assert not sys.modules.keys() & {{"torch", "transformers"}}
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.count('{"prompt"') == 3, done.stderr
    assert re.search(r"weights\D+[1-9]", cli("cache").stdout)
