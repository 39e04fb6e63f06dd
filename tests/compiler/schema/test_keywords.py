import datetime
import ipaddress
import json
import random
import uuid

import pytest

import fsm_call
from tests.support import BYTES, arguments_text, call_text, compile_value, one_value, random_call, takes, takes_text

STRING, INTEGER = {"type": "string"}, {"type": "integer"}
TREE = {"type": "object", "properties": {"kids": {"type": "array", "items": {"$ref": "#/$defs/tree"}}}}
# A schema, values that it must take, and values that it must not.
CASES = {
    "escapes": (STRING, ['"\\/\b\f\n\r\t\x00\x1f\x7f', "<|im_end|>", " " * 99, "𠮷😀", "x\\"], [1, None]),
    "code points": ({**STRING, "minLength": 2, "maxLength": 3}, ["😀\n", "\x01\\é"], ["😀", "\n\n\n\n"]),
    "large minimum": ({**STRING, "minLength": 5000}, ["é" * 5000], ["é" * 4999]),
    "large maximum": ({**STRING, "maxLength": 65_536}, ["😀" * 65_536], ["a" * 65_537]),
    "nested bounds": (
        {"items": {"maxLength": 200, **STRING}, "maxItems": 1000},
        [["a" * 200] * 1000],
        [[""] * 1001, ["", "a" * 201]],
    ),
    "bounds in a union": (
        {"anyOf": [{**STRING, "maxLength": 900}, {**STRING, "minLength": 2000}]},
        ["a" * 900, "a" * 2000],
        ["a" * 901],
    ),
    "pattern and length": (
        {**STRING, "pattern": "^(ab)+c$", "minLength": 4, "maxLength": 6},
        ["ababc"],
        ["abc", "abababc"],
    ),
    "pattern and format": (
        {**STRING, "format": "date", "pattern": "-02-"},
        ["2024-02-29"],
        ["2024-03-01", "1900-02-29"],
    ),
    "search": ({**STRING, "pattern": r"^x|\d{2}$"}, ["xy", '\n"42'], ["yx", "42\n", "٣٣"]),
    "literal enum": (
        {"enum": ["a|b", ".*", 1.5, None, [1, {"k": True}]]},
        ["a|b", 1.5, None, [1, {"k": True}]],
        ["a", "x", [1], False],
    ),
    "unique": ({"items": {"enum": [1, 2, "1"]}, "uniqueItems": True, "minItems": 2}, [[2, "1", 1]], [[1], [1, 2, 1]]),
    "draft 7 tuple": ({"items": [STRING, INTEGER], "additionalItems": False}, [["a"], ["a", 1]], [[1], ["a", 1, 1]]),
    "closed": (
        {"properties": {"a": INTEGER}, "required": ["b"]},
        [{"a": 1, "b": [0]}],
        [{"b": 1, "c": 1}, {"b": 1, "a": 1}],
    ),
    "empty is open": ({"type": "object", "properties": {}}, [{"any": {"thing": [1]}}], [[]]),
    "closed after merging": (
        {"allOf": [{"properties": {"a": INTEGER}}, {"properties": {"b": STRING}}]},
        [{"a": 1, "b": ""}],
        [{"c": 1}],
    ),
    "not closed in a test": (
        {"properties": {"a": INTEGER, "b": INTEGER}, "not": {"properties": {"a": {"const": 1}}}},
        [{"a": 2}],
        [{"a": 1, "b": 1}],
    ),
    "extra keys": (
        {"properties": {"id": INTEGER}, "additionalProperties": STRING},
        [{"id": 1, "i": "", "idx": ""}],
        [{"id": ""}],
    ),
    "one of": (
        {"properties": {"a": INTEGER, "b": INTEGER}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
        [{"b": 1}],
        [{}, {"a": 1, "b": 1}],
    ),
    "dependencies": (
        {"properties": {"a": INTEGER, "b": INTEGER}, "dependencies": {"a": ["b"]}},
        [{"b": 1}, {"a": 1, "b": 1}],
        [{"a": 1}],
    ),
    "counted keys": (
        {"additionalProperties": INTEGER, "minProperties": 1, "maxProperties": 2},
        [{"a": 1, "b": 2}],
        [{}, dict.fromkeys("abc", 1)],
    ),
    "narrowed format, negated": ({**STRING, "not": {"format": "time"}}, ["noon"], ["12:00:00Z", "23:59:60Z"]),
    "annotations": ({**INTEGER, "default": "x", "format": "int32", "x-anything": {"type": 5}}, [3], ["x"]),
    "host names": (
        {**STRING, "format": "hostname"},
        ["a.b-c.d", "a" * 63, "abc--d"],
        ["-a", "a..b", "a" * 64, "a." * 127 + "a"],
    ),
    "addresses": ({**STRING, "format": "email"}, ["a.b+c@d.ef"], ["a", "a..b@c", "a@-b"]),
    "links": (
        {**STRING, "format": "uri"},
        ["http://u@[::1]:80/a?b#c", "urn:x"],
        ["/relative", "a b:c", "http://a/%zz"],
    ),
    "durations": ({**STRING, "format": "duration"}, ["P1Y2M3DT4H", "P2W"], ["P", "PT", "P1H"]),
}


@pytest.mark.parametrize("name", CASES)
def test_keywords(name):
    schema, good, bad = CASES[name]
    automaton = compile_value(schema)
    assert [value for value in good if not takes(automaton, value)] == []
    assert [value for value in bad if takes(automaton, value)] == []


@pytest.mark.parametrize(
    "text", ['"a\tb"', r'"\x41"', r'"\u0041"', r'"\ud800"', r'"\/"', '"a', '\n"a"', '"\ud800"', "'a'"]
)
def test_only_the_spelling_of_json_dumps_is_taken(text):
    assert not takes_text(compile_value(STRING), text)


@pytest.mark.parametrize(
    ("name", "parse"),
    [("date", datetime.date.fromisoformat), ("date-time", lambda text: datetime.datetime.fromisoformat(text.upper()))]
    + [("ipv4", ipaddress.IPv4Address), ("ipv6", ipaddress.IPv6Address), ("uuid", uuid.UUID)],
)
def test_the_standard_library_parses_every_formatted_value(name, parse):
    automaton, rng = compile_value({**STRING, "format": name}), random.Random(0)
    assert all(parse(json.loads(arguments_text(random_call(automaton, rng)))["v"]) is not None for _ in range(150))


def test_optional_properties_take_linear_size():
    def sizes(count):
        schema = {"type": "object", "properties": {f"key{n:03}": STRING for n in range(count)}}
        automaton = compile_value(schema)
        assert takes(automaton, {"key003": "", f"key{count - 1:03}": ""}) and not takes_text(
            automaton, '{, "key001": ""}'
        )
        return len(automaton._compiled.tables.states), len(automaton.regex)

    assert all(large < 2.2 * small for small, large in zip(sizes(50), sizes(100), strict=True))


@pytest.mark.parametrize("depth", [1, 4, 7])
def test_recursion_goes_to_the_stated_depth(depth):
    functions = one_value({"$ref": "#/$defs/tree"}, **{"$defs": {"tree": TREE}})
    automaton, value = fsm_call.compile(functions, BYTES, cache=False, depth=depth), {}
    for _ in range(depth):
        value = {"kids": [value]}
    assert takes(automaton, value) and not takes(automaton, {"kids": [value]}) and not takes(automaton, {"kids": [1]})


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        (
            {"type": "array", "items": {"type": "object"}, "uniqueItems": True},
            'f.v: "uniqueItems" on objects.*--lenient',
        ),
        ({"properties": {"w": {"$dynamicRef": "#a"}}}, 'f.v.w: ".dynamicRef"'),
        ({"$ref": "https://example.com/schema"}, 'f.v: "\\$ref" points outside'),
        ({"$ref": "#/$defs/missing"}, "points to nothing"),
        ({"$ref": "#/properties/v"}, "leads back to itself"),
        ({"type": "object", "minProperties": 2}, '"minProperties"'),
        ({"minLength": -1}, 'f.v: "minLength" must be a whole number'),
        ({**INTEGER, "minimum": 2, "maximum": 1}, "f: no arguments satisfy"),
    ],
)
def test_refusals_name_the_function_the_path_and_the_keyword(schema, message):
    with pytest.raises(fsm_call.InputError, match=message):
        compile_value(schema)


def test_lenient_lists_what_it_left_out_and_checks_each_call(scripted, qwen):
    schema = {"type": "array", "uniqueItems": True, "maxItems": 2}
    automaton = compile_value(schema, qwen, lenient=True)
    assert len(automaton.omitted) == 1 and 'f.v: "uniqueItems"' in automaton.omitted[0]
    assert takes(automaton, ["a", "a"]) and not takes(automaton, ["a", "b", "c"])
    decoder = fsm_call.Decoder(scripted(lambda prompt: call_text({"v": prompt.split()})))
    assert decoder.decode(automaton, "a b").parameters == {"v": ["a", "b"]}
    with pytest.raises(fsm_call.PromptError, match="uniqueItems"):
        decoder.decode(automaton, "a a")
