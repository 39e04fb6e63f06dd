"""What differs on other systems and in other installs, played here."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import torch

import fsm_call
from fsm_call.store import cache
from llm_sdk import loading
from llm_sdk.torch_backend.kv_cache import SlotPool
from tests.support import COMMAND, LEARNED_FUNCTIONS, TOOLS, write_json


def test_a_name_that_the_consoles_encoding_lacks(tmp_path, bytes_folder):
    command = [*COMMAND, "inspect", write_json(tmp_path / "f.json", [{"name": "天气"}]), "--model", bytes_folder]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert done.returncode == 0 and "天气".encode() in done.stdout


def test_an_entry_that_cannot_be_unlinked_does_not_stop_the_shrinking(empty_cache, monkeypatch):
    for key in range(3):
        cache.mapped("prefixes", key, lambda: [("a", np.zeros(9))], 2**20)
    (held, _), *_ = cache.entries("prefixes")

    def unlink(path, missing_ok):
        if path == held:
            raise PermissionError
        os.unlink(path)

    monkeypatch.setattr(Path, "unlink", unlink)
    cache.shrink("prefixes", 0)
    assert [path for path, _ in cache.entries("prefixes")] == [held]


@pytest.mark.skipif(torch.cuda.is_available(), reason="this GPU works")
def test_a_gpu_that_fails_gives_way_to_the_cpu_unless_it_was_named(tiny_qwen, monkeypatch, caplog):
    monkeypatch.setattr(loading, "default_device", lambda: "cuda")
    assert fsm_call.Decoder(tiny_qwen).decode(TOOLS[3:], "stop").name == "stop"
    assert "running on the CPU, since the GPU can't run" in caplog.text
    with pytest.raises(fsm_call.InputError):
        fsm_call.Decoder(tiny_qwen, device="cuda")


def test_the_kv_pool_grows_as_needed_and_keeps_what_it_held():
    pool = SlotPool(2, 1, 4, torch.float32, torch.device("cpu"))
    (slot,) = pool.take(1)
    pool.layers[1][slot] = 7
    assert len(pool.layers[0]) <= 512
    assert slot not in pool.take(3000) and (pool.layers[1][slot] == 7).all()


def test_without_torch_the_message_gives_the_command(cli, monkeypatch, bytes_folder):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "fsm_call.training.run", raising=False)
    examples = write_json("e.json", [{"prompt": "on", "expected": {"name": "light", "parameters": {"on": True}}}])
    functions = write_json("f.json", LEARNED_FUNCTIONS)
    done = cli("learn", examples, "--functions_definition", functions, "-o", "m", "--model", bytes_folder)
    assert done.exit_code and "pip install" in done.stderr and "[torch]" in done.stderr


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_is_forked_during_a_decode_can_decode(tiny_qwen):
    import multiprocessing

    decoder, is_over = fsm_call.Decoder(tiny_qwen, max_tokens=30), threading.Event()
    wanted = decoder.decode(TOOLS, "order rice")

    def keep_busy():
        while not is_over.wait(0.001):
            decoder.decode(TOOLS, "order rice")

    (thread := threading.Thread(target=keep_busy)).start()
    try:
        for _ in range(3):
            child = multiprocessing.get_context("fork").Process(
                target=lambda: os._exit(decoder.decode(TOOLS, "order rice") != wanted), daemon=True
            )
            child.start()
            child.join(60)
            assert child.exitcode == 0
    finally:
        is_over.set()
        thread.join()
