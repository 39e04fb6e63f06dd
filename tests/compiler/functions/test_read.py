import json

import pytest

import fsm_call
from fsm_call.compiler.functions.read import read_functions
from tests.support import BYTES, call_text

SCHEMA = {
    "type": "object",
    "properties": {"a": {"type": "number"}, "type": {"type": "string"}},
    "required": ["a", "type"],
}
FLAT = {"name": "f", "description": "d", "parameters": SCHEMA}
UPPER = {**SCHEMA, "type": "OBJECT", "properties": {"a": {"type": "NUMBER"}, "type": {"type": "STRING"}}}
FORMATS = {
    "42": [{"name": "f", "parameters": SCHEMA["properties"], "returns": {"type": "number"}}],
    "42 v1": [{"fn_name": "f", "args_names": ["a", "type"], "args_types": {"type": "str", "a": "float"}}],
    "chat": [{"type": "function", "function": {**FLAT, "strict": True}}],
    "responses": [{"type": "function", **FLAT}],
    "anthropic": [{"name": "f", "input_schema": SCHEMA, "cache_control": {"type": "ephemeral"}}],
    "mcp": {"jsonrpc": "2.0", "result": {"tools": [{"name": "f", "title": "F", "inputSchema": SCHEMA}]}},
    "mcp inner": {"tools": [{"name": "f", "inputSchema": SCHEMA}], "nextCursor": "x"},
    "manifest": {"name": "server", "description": "d", "tools": [FLAT]},
    "manifests": [{"name": "server", "tools": [FLAT]}],
    "gemini": {"functionDeclarations": [{"name": "f", "parameters": UPPER}]},
    "gemini tools": [{"functionDeclarations": [{"name": "f", "parametersJsonSchema": SCHEMA}]}],
    "bfcl": [
        {
            "name": "f",
            "parameters": {
                **SCHEMA,
                "type": "dict",
                "properties": {"a": {"type": "float"}, "type": {"type": "string"}},
            },
        }
    ],
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_automaton(name):
    found, wanted = (fsm_call.compile(functions, BYTES, cache=False) for functions in (FORMATS[name], [FLAT]))
    assert found.regex == wanted.regex
    assert all((a == b).all() for a, b in zip(found._compiled.tables, wanted._compiled.tables, strict=True))


@pytest.mark.parametrize("name", ["type", "properties", "required", "items", "description"])
def test_a_42_parameter_may_be_named_like_a_keyword(name):
    automaton = fsm_call.compile([{"name": "f", "parameters": {name: {"type": "string"}}}], BYTES, cache=False)
    assert automaton.accepts(call_text({name: "x"}))
    assert not automaton.accepts(call_text({}))


@pytest.mark.parametrize("parameters", [None, {}, {"type": "object"}, {"type": "object", "properties": {}}])
def test_no_parameters_means_the_empty_object(parameters):
    automaton = fsm_call.compile([{"name": "f", "parameters": parameters}], BYTES, cache=False)
    assert automaton.accepts(call_text({}))
    assert not automaton.accepts(call_text({"x": 1}))


def test_a_table_of_closed_sets():
    table = {"tools": {"description": "Paint", "args": {"hue": {"red": "Warm", "blue": "Cold"}}}}
    automaton = fsm_call.compile(table, BYTES, cache=False)
    assert automaton.accepts(call_text({"hue": "blue"}, "tools"))
    assert not automaton.accepts(call_text({"hue": "Cold"}, "tools"))


def test_gemini_counts_are_strings():
    schema = {
        "type": "OBJECT",
        "properties": {"v": {"type": "ARRAY", "items": {"type": "INTEGER"}, "maxItems": "1", "nullable": True}},
    }
    automaton = fsm_call.compile({"functionDeclarations": [{"name": "f", "parameters": schema}]}, BYTES, cache=False)
    assert [automaton.accepts(call_text({"v": v})) for v in ([1], None, [1, 2])] == [True, True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("[]", "has no functions"),
        ('"other.json"', "expected a list of functions"),
        ('[{"name": "f"},\n]', "line 1, column 15: invalid JSON: a trailing comma"),
        ('[{"name": "f",\n "name": "g"}]', 'line 2, column 2: invalid JSON: duplicate key "name"'),
        ('[{"name": "f", "x": NaN}]', "NaN is no number"),
        ('[{"name": "f"}, {"name": "f"}]', 'function 2: duplicate name "f"'),
        ('[{"description": "d"}]', 'function 1: "name" is missing'),
        ('[{"name": "f", "parameters": {"a": {"type": "text"}}}]', 'f.a: unknown type "text"'),
        ('[{"name": "f", "parameters": {"a": "string"}}]', "f.a: expected a schema"),
        ('[{"name": "f", "params": {"a": {"type": "string"}}}]', 'unknown key "params"'),
        ('[{"name": "f", "json_schema": {"type": "object"}}]', 'unknown key "json_schema"'),
        ('[{"name": "f", "parameters": {"title": "string", "year": "integer"}}]', "f.year: looks like a parameter"),
        ('[{"name": "f", "parameters": {"a": {"type": "null"}, "required": ["a"]}}]', "f.a: looks like a parameter"),
        ('[{"name": "f", "parameters": {"type": "object"}, "required": ["a"]}]', '"required" belongs inside'),
        ('[{"function": {"name": "f"}, "parameters": {}}]', '"parameters" belongs inside "function"'),
        ('[{"name": "\\ud800"}]', "name"),
        ("[" * 100_000, "nested deeper than the limit"),
        (json.dumps([{"name": f"f{n}"} for n in range(10_001)]), "limit of 10,000 functions"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_name_the_file_and_the_place(tmp_path, text, message):
    path = tmp_path / "tools.json"
    path.write_text(text)
    with pytest.raises(fsm_call.InputError) as caught:
        read_functions(path)
    assert str(caught.value).startswith(str(path)) and message in str(caught.value)


def test_definitions_that_change_between_requests_are_read_again():
    functions = [{"name": "f", "parameters": {"v": (schema := {"const": 1})}}]
    for value in (1, True, 2, 1):
        schema["const"] = value
        assert repr(read_functions(functions).functions[0].parameters["properties"]["v"]["const"]) == repr(value)
