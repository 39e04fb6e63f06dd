"""Values are found in a call as it grows, going by Python's own JSON reader."""

import json

from fsm_call.decoding.scanner import Scanner, scalars

CALL = {"name": "f", "arguments": {"a": 'x", {y', "b": [1.5, {"c": -2, "": None}, "]"], "d": {}, "e": True}}
TEXT = json.dumps(CALL).encode()


def leaves(value, path=()):
    if isinstance(value, dict):
        return [leaf for key, inner in value.items() for leaf in leaves(inner, (*path, key.encode()))]
    return [leaf for item in value for leaf in leaves(item, path)] if isinstance(value, list) else [(path, value)]


def test_values_and_their_paths():
    found = [(s.path, json.loads(TEXT[s.start : s.end])) for s in scalars(TEXT) if s.kind != "key"]
    assert found == leaves(CALL)


def test_earlier_texts_leave_no_trace():
    scanner = Scanner()
    for length in range(len(TEXT) + 1):
        for tried in (b"", b'"', b'", "z": [', b"}"):
            assert scanner.scalars(TEXT[:length] + tried) == scalars(TEXT[:length] + tried)
