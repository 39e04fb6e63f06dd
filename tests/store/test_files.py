import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fsm_call
from fsm_call.compiler import vocabularies
from fsm_call.compiler.compiled_file import to_bytes
from fsm_call.compiler.dfa.machine import TARGET
from fsm_call.store import cache, files
from tests.support import BYTES, COMMAND, EXAMPLE_FUNCTIONS, TOOLS, call_text, compile_value, write_json

STOP = call_text({}, "stop")


def test_a_saved_automaton_is_the_same(tmp_path, qwen):
    built = fsm_call.compile(TOOLS, qwen, cache=False)
    (tmp_path / "f.fsm").write_bytes(to_bytes(built._compiled.stored))
    loaded = fsm_call.compile(tmp_path / "f.fsm")
    assert loaded.regex == built.regex and all(
        (a == b).all() for a, b in zip(loaded._compiled.tables, built._compiled.tables, strict=True)
    )
    with pytest.raises(fsm_call.InputError, match="f.fsm: was compiled for another vocabulary"):
        fsm_call.compile(tmp_path / "f.fsm", BYTES)


def test_the_key_covers_descriptions_order_and_options(empty_cache):
    first, second = {"a": {"type": "null"}}, {"b": {"type": "null"}}
    base = {"name": "f", "parameters": first | second}
    for change, options in [
        ({}, {}),
        ({}, {}),
        ({"description": "d"}, {}),
        ({"parameters": second | first}, {}),
        ({}, {"depth": 2}),
    ]:
        fsm_call.compile([base | change], BYTES, **options)
    fsm_call.compile(TOOLS, BYTES, cache=False)
    assert len(cache.entries("compiled")) == 4


def outdated(data):
    arrays, metadata = files.unpack(data)
    return files.pack(arrays, metadata | {"compiler": "older"})


@pytest.mark.parametrize(
    "damage", [lambda d: d[: len(d) // 2], lambda d: b"", lambda d: d[:-9] + b"\xff" + d[-8:], outdated]
)
def test_a_bad_cache_entry_is_rebuilt_with_a_warning(empty_cache, bytes_folder, caplog, damage):
    for kind in ("compiled", "vocabularies")[: 1 if damage is outdated else 2]:
        vocabularies._of_file.cache_clear()
        fsm_call.compile(TOOLS, bytes_folder)
        ((path, _),) = cache.entries(kind)
        good = files.unpack(path.read_bytes())[1]
        path.write_bytes(damage(path.read_bytes()))
        vocabularies._of_file.cache_clear()
        assert fsm_call.compile(TOOLS, bytes_folder).accepts(STOP) and f"{path}: rebuilding" in caplog.text
        assert files.unpack(path.read_bytes())[1] == good


def test_a_named_file_is_recompiled_if_outdated_and_refused_if_damaged(tmp_path, caplog):
    path, data = tmp_path / "f.fsm", to_bytes(fsm_call.compile(TOOLS, BYTES)._compiled.stored)
    path.write_bytes(outdated(data))
    assert fsm_call.compile(path, BYTES).accepts(STOP) and "another version" in caplog.text
    path.write_bytes(data[:-1] + b"?")
    with pytest.raises(fsm_call.InputError, match="f.fsm: the compiled file is damaged: its checksum"):
        fsm_call.compile(path, BYTES)


@pytest.mark.slow
def test_corruptions_never_crash_or_read_out_of_bounds(tmp_path):
    """In a process of its own, where the kernels check every index."""
    code = "from benchmarks.robustness.fuzz import corrupt_many; print(corrupt_many(1000))"
    environment = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": ".downloads/checked-kernels"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert 20 < int(done.stdout) < 1000  # some load, and are decoded with


@pytest.mark.slow
def test_eight_processes_fill_one_empty_cache(empty_cache, bytes_folder):
    def run(_):
        return subprocess.run(
            [*COMMAND, "compile", EXAMPLE_FUNCTIONS, "--model", bytes_folder], capture_output=True, text=True
        )

    fsm_call.compile(TOOLS, BYTES, cache=False)  # so that they share the kernels' machine code
    with ThreadPoolExecutor(8) as threads:
        assert [(done.returncode, "warning" in done.stderr) for done in threads.map(run, range(8))] == [(0, False)] * 8
    assert len(list(empty_cache.rglob("*.*"))) == 2


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("FSM_CALL_CACHE", str(write_json(tmp_path / "a-file", 0) / "cache"))
    assert all(fsm_call.compile(TOOLS, BYTES, depth=depth).accepts(STOP) for depth in (3, 4))
    assert caplog.text.count("can't write to the cache") == 1


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = write_json(tmp_path / "out.json", "old")
    with pytest.raises(OSError), files.replacing(path) as file:
        file.write(random.randbytes(100_000))
        raise OSError
    assert json.loads(path.read_text()) == "old" and list(tmp_path.iterdir()) == [path]


def test_tables_that_go_round_in_a_circle_are_noticed():
    matcher = compile_value({"type": "string"})._compiled.cursor()
    assert matcher.advance_text(b'{"name": "f", "arguments": {"v": "')
    matcher.edges()[:, TARGET] = matcher.state
    with pytest.raises(fsm_call.InputError, match="over the limit"):
        matcher.closing()


def test_an_array_in_column_order_is_stored_as_it_reads():
    columns = np.arange(6.0).reshape(2, 3).T
    assert files.unpack(files.pack({"a": columns}, {}))[0]["a"].tolist() == columns.tolist()
