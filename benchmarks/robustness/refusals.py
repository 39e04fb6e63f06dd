"""Input past each limit, given to the command under a cap of 4 GB. Each refusal must be quick, and name its limit."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import qwen
from benchmarks.report import Table, target, targets
from fsm_call import limits

_MEMORY = 4 * 10**9


def _value(schema: Any, **more: Any) -> list[Any]:
    return [{"name": "f", "parameters": {"type": "object", "properties": {"v": schema}, **more}}]


def _pattern(text: str) -> dict[str, str]:
    return {"type": "string", "pattern": text}


def _object(schemas: list[Any]) -> dict[str, Any]:
    return {"type": "object", "properties": {f"k{index}": schema for index, schema in enumerate(schemas)}}


def _nested(depth: int, wrap: Any) -> Any:
    return wrap(_nested(depth - 1, wrap)) if depth else {"type": "null"}


def _chain(length: int, link: Any) -> list[Any]:
    links = {f"d{index}": link({"$ref": f"#/$defs/d{index + 1}"}) for index in range(length)}
    return _value({"$ref": "#/$defs/d0"}, **{"$defs": {**links, f"d{length}": {"type": "string"}}})


def _definitions() -> Iterator[tuple[str, Any]]:
    yield "functions", [{"name": f"f{index}"} for index in range(limits.FUNCTIONS + 1)]
    yield "nesting of values", _value(_nested(55, lambda inner: _object([inner])))
    yield "nesting of schemas", _value(_nested(100, lambda inner: {"not": inner}))
    yield "a chain of `$ref`", _chain(500, lambda ref: ref)
    yield "a long pattern", _value(_pattern("a" * (limits.PATTERN_LENGTH + 1)))
    yield "nested groups", _value(_pattern("(" * 500 + "a" + ")" * 500))
    yield "an exponential pattern", _value(_pattern("^[ab]*a[ab]{40}$"))
    yield "an exponential search", _value(_pattern("a.{40}$"))
    yield "nested counts", _value(_pattern("^(((a{1000}){1000}){1000})$"))
    yield "many lookaheads", _value(_pattern("^" + "".join(f"(?=.*{letter})" for letter in "abcdefghijklmnopqrstuvwx")))
    yield "states that allow most tokens", _value(_pattern("^[^,]{0,1500},[^,]{0,1500}$"))
    choices = [{"anyOf": [{"required": [f"a{index}"]}, {"required": [f"b{index}"]}]} for index in range(30)]
    yield "alternatives", _value({"type": "object", "allOf": choices})
    yield "`uniqueItems`", _value({"type": "array", "items": {"enum": [n / 4 for n in range(40)]}, "uniqueItems": True})
    yield "`multipleOf`", _value({"type": "integer", "multipleOf": 999_999_937})
    yield (
        "patterns on keys",
        _value({"type": "object", "patternProperties": {f"k{n}": {"const": n} for n in range(9)}}),
    )
    large = _pattern("^[ab]*a[ab]{13}$")
    yield "states of a function", _value(_object([large] * 100))
    yield "states of a set", [{"name": f"f{n}", "parameters": _object([large] * 10)} for n in range(500)]


def _refused(*arguments: Any) -> tuple[float, str]:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))

    command = [sys.executable, "-m", "fsm_call", *map(str, arguments), "--model", str(qwen.folder())]
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, timeout=120)
    is_named = done.returncode == 2 and "Traceback" not in done.stderr and "limit" in done.stderr
    return time.perf_counter() - began, "" if is_named else f"exit {done.returncode}: {done.stderr[-300:]}"


def measure() -> list[Table]:
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        path, small = Path(folder, "input.json"), Path(folder, "small.json")
        small.write_text(json.dumps(_value(_pattern("^a+"))))
        _refused("compile", small)  # prepares the vocabulary and the kernels
        for name, functions in _definitions():
            path.write_text(json.dumps(functions))
            found[name] = _refused("compile", path)
        with path.open("wb") as file:
            file.truncate(8 * 2**30)
        found["a definitions file"] = _refused("compile", path)
        found["a prompts file"] = _refused("run", "--functions_definition", small, "--input", path, "--output", "-")
        with path.open("r+b") as file:
            file.write((64).to_bytes(8, "little") + b"{")
        found["a compiled file"] = _refused("inspect", path)
    for name, (seconds, fault) in found.items():
        print(f"{seconds:5.1f} s  {name}  {fault}", file=sys.stderr)
    slowest = max(found, key=lambda name: found[name][0])
    rows = [
        target(f"the slowest of {len(found)} refusals ({slowest}), s", found[slowest][0], 10, False),
        target("those that fail to name a limit", sum(bool(fault) for _, fault in found.values()), 0, False),
    ]
    return [targets("Refusals", rows)]
