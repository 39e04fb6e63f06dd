"""Schemas that are easy to get wrong in silence, or slowly."""

import random

import pytest

import fsm_call
from fsm_call import limits
from fsm_call.compiler.schema.trees import calls
from tests.support import (
    BYTES,
    TOOLS,
    arguments_text,
    compile_value,
    is_valid,
    one_value,
    random_call,
    takes,
    write_json,
)


@pytest.mark.parametrize("second", ["k", "j"])
def test_two_contains_over_objects(second):
    wanted = [
        {"type": "object", "properties": {k: {"const": v}}, "required": [k]} for k, v in (("k", "a"), (second, "b"))
    ]
    automaton = compile_value(schema := {"type": "array", "allOf": [{"contains": item} for item in wanted]})
    assert takes(automaton, [{"k": "a"}, {second: "b"}]) and not takes(automaton, [{"k": "a"}])
    for seed in range(3):
        text = arguments_text(random_call(automaton, random.Random(seed), 40 + seed))
        assert is_valid(one_value(schema)[0]["parameters"], text)


def test_not_of_an_empty_list_forbids_everything():
    automaton = compile_value({"type": "object", "properties": {"a": {"not": []}, "b": {"type": "integer"}}})
    assert takes(automaton, {"b": 1}) and not takes(automaton, {"a": 1})


def test_a_regular_expression_is_checked_after_decoding(certain):
    functions = one_value({"type": "string", "format": "regex"})
    assert certain(("f", {"v": "a(b)"})).decode(functions, "find a(b)").parameters == {"v": "a(b)"}
    with pytest.raises(fsm_call.InputError, match="no regular expression"):
        certain(("f", {"v": "a(b"})).decode(functions, "find a(b")


def test_a_huge_function_is_refused_before_its_values_are_built(monkeypatch):
    built, scalar = [], calls.CallTrees._scalar
    monkeypatch.setattr(calls.CallTrees, "_scalar", lambda *arguments: built.append(1) or scalar(*arguments))
    monkeypatch.setattr(calls, "_COUNTED_FROM", 30)
    monkeypatch.setattr(limits, "SCHEMA_STEPS", 500)
    with pytest.raises(fsm_call.InputError, match="500"):
        compile_value(
            {"type": "object", "properties": {f"p{n}": {"type": "integer", "maximum": n} for n in range(600)}}
        )
    assert len(built) <= 30


def test_a_compiled_file_names_what_was_left_out_while_reading(cli, bytes_folder):
    definitions = write_json("f.json", [TOOLS[2], {"name": "broken", "parameters": 1}])
    assert cli("compile", definitions, "--lenient", "--model", bytes_folder, "-o", "f.fsm").exit_code == 0
    assert "broken" in cli("inspect", "f.fsm", "--model", bytes_folder).stderr


def test_the_plain_walk_agrees_with_the_kernels():
    automaton, rng = fsm_call.compile(TOOLS, BYTES), random.Random(0)
    for _ in range(200):
        text = random_call(automaton, rng)
        place = rng.randrange(len(text))
        for tried in (text, text[:place], text[:place] + rng.choice('a1", ') + text[place:]):
            matcher = automaton._compiled.cursor()
            assert automaton.accepts(tried) == (matcher.advance_text(tried.encode()) and matcher.is_finished)
