"""Recursion, free-form values and distinct items, which the stack beside the DFA keeps."""

import json
import random
from itertools import permutations, product

import pytest
import regex

import fsm_call
from fsm_call.limits import VALUE_NESTING
from tests.support import BYTES, arguments_text, call_text, compile_value, is_valid, one_value, random_call, takes

START = '{"name": "f", "arguments": {"v": '
SELF = {"$ref": "#/properties/v"}


def having(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


FILTER = {
    "anyOf": [having(all={"type": "array", "items": SELF}), having(no=SELF), having(field={"type": "string"}, value={})]
}


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def test_only_the_nesting_limit_bounds_a_free_value():
    automaton = compile_value({})
    assert takes(automaton, nested(VALUE_NESTING - 1)) and not takes(automaton, nested(VALUE_NESTING))
    assert len(automaton._compiled.tables.states) < 1000


def test_a_depth_holds_and_the_regex_has_one():
    assert [takes(compile_value({}, depth=9), nested(depth)) for depth in (9, 10)] == [True, False]
    printed = regex.compile(compile_value({}).regex)
    assert [bool(printed.fullmatch(call_text({"v": nested(depth)}))) for depth in (4, 5)] == [True, False]


def test_a_call_at_the_nesting_limit_can_still_end():
    cursor, text = compile_value(FILTER)._compiled.cursor(), START
    cursor.advance_text(text.encode())
    while cursor.advance_text(b'{"no": '):
        text += '{"no": '
    assert text.count("{") == VALUE_NESTING
    assert is_valid(one_value(FILTER)[0]["parameters"], arguments_text(text + cursor.closing().decode()))


@pytest.mark.parametrize(
    "schema",
    [
        FILTER,
        {"anyOf": [having(a=having(b=SELF), c={"const": 1}), having(a={"type": "object"}, d={"const": 2})]},
        {"type": "array", "items": SELF, "maxItems": 2},
        {"type": "array", "items": {"type": "object"}, "contains": having(a={"const": 1}), "minContains": 2},
        {"allOf": [{"items": SELF, "type": "array"}, {"items": {"maxItems": 1, "items": SELF}}]},
        {"type": "array", "items": {"type": "string", "pattern": "^[ab]{2}$"}, "uniqueItems": True, "minItems": 4},
        {"type": "array", "items": {"type": ["string", "null", "integer"], "maxLength": 1}, "uniqueItems": True},
        {"type": "array", "items": {"type": "string"}, "uniqueItems": True, "minItems": 40},
    ],
)
def test_random_walks_are_valid_and_never_stuck(schema):
    automaton, rng = compile_value(schema), random.Random(0)
    for text in (random_call(automaton, rng, rng.randrange(30, 200)) for _ in range(40)):
        assert is_valid(one_value(schema)[0]["parameters"], arguments_text(text)), text


def test_the_branch_that_a_nested_value_fits_goes_on():
    automaton = compile_value({"anyOf": [having(a=having(b={"const": 1}), c={}), having(a={"type": "object"}, d={})]})
    verdicts = [takes(automaton, {"a": {"b": number}, key: 0}) for number, key in product((1, 2), "cd")]
    assert verdicts == [True, True, False, True]


@pytest.mark.parametrize("values", [["a", "ab", "abc", "b", ""], [1, 12, 123, -1, None]])
def test_distinct_items_allow_exactly_the_starts_of_valid_lists(values):
    texts = [json.dumps(own) + "}}" for count in range(6) for own in permutations(values, count)]
    starts = {text[:length] for text in texts for length in range(len(text) + 1)}
    cursor = compile_value({"type": "array", "items": {"enum": values}, "uniqueItems": True})._compiled.cursor()
    cursor.advance_text(START.encode())
    pending = [("", cursor)]
    for text, cursor in pending:
        for char in (chr(byte) for byte in cursor.next_bytes()):
            if (ahead := cursor.copy()).advance_text(char.encode()):
                assert text + char in starts
                pending.append((text + char, ahead))
    assert len(pending) == len(starts)


def test_long_lists_of_distinct_items():
    names = [f"name {number}" for number in range(500)]
    for items in ({"enum": names}, {"type": "string"}):
        automaton = compile_value({"type": "array", "items": items, "uniqueItems": True})
        assert takes(automaton, names) and not takes(automaton, [*names, names[250]])


def test_a_distinct_list_beside_another_is_exact_or_refused():
    def either(items):
        lists = {"type": "array", "items": items, "uniqueItems": True}, {"type": "array", "maxItems": 2}
        return compile_value({"anyOf": list(lists)})

    automaton = either({"enum": [1, 2, 3, 4, 5]})
    assert [takes(automaton, own) for own in ([1, 1], [1, 2, 3], [1, 2, 1])] == [True, True, False]
    with pytest.raises(fsm_call.InputError, match="uniqueItems"):
        either({"type": "string"})


def test_a_mixed_union_spares_other_lists_and_may_be_shared():
    def distinct(items):
        return {"type": "array", "items": items, "uniqueItems": True}

    mixed = having(t={"anyOf": [distinct({"enum": list("abcde")}), {"type": "array", "items": {"type": "integer"}}]})
    schema = having(ids=distinct({"type": "string"}), m={"$ref": "#/$defs/A"}) | {"$defs": {"A": mixed}}
    accepts = fsm_call.compile([{"name": "f", "parameters": schema}], BYTES, False).accepts
    values = [(["a"], [1, 1]), (["a", "a"], []), ([], ["a", "a"])]
    assert [accepts(call_text({"ids": ids, "m": {"t": t}})) for ids, t in values] == [True, False, False]


def test_definitions_are_only_shared_if_they_mean_the_same():
    body = {"properties": {key: {"$ref": f"#/$defs/{key}"} for key in "AB"}, "type": "object"}
    functions = [
        {"name": own, "parameters": having(v={"$ref": f"#/$defs/{own}"}) | {"$defs": {own: body, other: {"const": 1}}}}
        for own, other in ("AB", "BA")
    ]
    accepts = fsm_call.compile(functions, BYTES, False).accepts
    assert [accepts(call_text({"v": {"A": 1}}, name)) for name in "AB"] == [False, True]


def test_open_objects_share_their_masks(qwen):
    def tool(number):
        properties = {f"{name}_{number}": {"type": "string"} for name in ("title", "body", "owner", "status", "rank")}
        return {"name": f"f{number}", "parameters": {"properties": properties, "additionalProperties": True}}

    few, many = (fsm_call.compile([tool(n) for n in range(count)], qwen, False)._compiled.tables for count in (1, 30))
    assert len(few.masks) == len(many.masks)


def test_one_run_names_every_refusal_and_lenient_gets_through(caplog):
    functions = [
        {"name": "typo", "parameters": {"a": {"type": "strnig"}}},
        {"name": "good", "parameters": {"a": {"type": "string"}}},
        {"name": "back", "parameters": {"a": {"type": "string", "pattern": r"(a)\1"}}},
        {"name": "never", "parameters": {"a": {"type": "integer", "enum": ["1"]}}},
        {"name": "huge", "parameters": {"a": {"type": "string", "pattern": "^[ab]*a[ab]{20}$"}}},
    ]
    with pytest.raises(fsm_call.InputError) as refusal:
        fsm_call.compile(functions, BYTES)
    lines = sorted(str(refusal.value).splitlines())
    assert [line.split(": ")[1].partition(".")[0] for line in lines] == ["back", "huge", "never", "typo"]
    assert all("--lenient" in line for line in lines)
    for _ in range(2):  # the second is from the cache
        automaton = fsm_call.compile(functions, BYTES, lenient=True)
        assert list(automaton._compiled.signatures) == ["good", "back"] and automaton.accepts(
            call_text({"a": ""}, "good")
        )
        assert len(automaton.omitted) == 4
    assert caplog.text.count("typo") == 2


def test_a_recursive_filter_whose_branches_are_open():
    again = {"$ref": "#/$defs/F"}
    listed = {"type": "array", "items": again}
    tables = {"and": listed}, {"or": listed}, {"not": again}, {"field": {"type": "string"}, "value": {}}
    branches = [
        {"type": "object", "properties": own, "required": [*own], "additionalProperties": True} for own in tables
    ]
    functions = one_value(again, **{"$defs": {"F": {"oneOf": branches}}})
    automaton, leaf, rng = fsm_call.compile(functions, BYTES), {"field": "a", "value": [1], "note": 1}, random.Random(0)
    assert takes(automaton, {"not": {"and": [leaf, {"or": [leaf]}], "note": 2}})
    assert not takes(automaton, {"and": [], "or": []})
    assert all(is_valid(functions[0]["parameters"], arguments_text(random_call(automaton, rng))) for _ in range(20))
