import dataclasses

import pytest

import fsm_call
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.dfa.utf8 import byte_ranges
from fsm_call.compiler.inspection.verify import verify
from tests.support import BYTES, TOOLS, compile_value

PROVED = [
    {"type": "string", "minLength": 1, "maxLength": 4, "pattern": "^(?!ab)[a-c]+é?$"},
    {"type": "number", "minimum": -2.5, "exclusiveMaximum": 17},
    {"type": "integer", "multipleOf": 2, "minimum": 5},
    {"type": "array", "prefixItems": [{"const": 1}], "items": {"type": "boolean"}, "minItems": 3, "maxItems": 5},
    {"type": "array", "items": {"enum": [1, 2, 3]}, "uniqueItems": True},
    {"type": "object", "properties": {"a": {"const": 1}, "b": {"const": 2}}, "additionalProperties": {"type": "null"}},
    {"anyOf": [{"type": "string", "maxLength": 2}, {"type": "string", "minLength": 4, "maxLength": 5}]},
]


def test_a_function_set_is_proved_equal():
    findings = list(verify(fsm_call.compile(TOOLS, BYTES, cache=False)._compiled))
    assert [finding[1:] for finding in findings] == [(None, None)] * (len(TOOLS) + 1)


@pytest.mark.parametrize("schema", PROVED)
def test_each_kind_of_node_is_proved_equal(schema):
    assert [finding[1:] for finding in verify(compile_value(schema)._compiled)] == [(None, None)] * 2


@pytest.mark.parametrize("schema", [{"type": "string", "maxLength": 9000}, {"type": "integer", "multipleOf": 97}])
def test_what_is_too_large_is_sampled_and_says_so(schema):
    _, finding = verify(compile_value(schema)._compiled)
    assert finding.sampled_because and finding.difference is None


@pytest.mark.parametrize(("claimed", "built"), [(3, 4), (4, 3), (9000, 9001)])
def test_a_wrong_dfa_is_caught_with_a_text(claimed, built):
    right, wrong = (compile_value({"type": "string", "maxLength": most}) for most in (claimed, built))
    mixed = CompiledSet(
        right._compiled.functions, BYTES, dataclasses.replace(right._compiled.stored, tables=wrong._compiled.tables)
    )
    difference = list(verify(mixed))[1].difference
    assert right.accepts(difference) != wrong.accepts(difference)


@pytest.mark.parametrize(
    ("low", "high"), [(0, 0xD7FF), (0x7E, 0x801), (0xE000, 0x1003F), (0x1F5FF, 0x20101), (0x10FF00, 0x10FFFF)]
)
def test_byte_ranges_cover_exactly_the_encodings(low, high):
    import itertools

    spelled = [
        bytes(data)
        for spans in byte_ranges(low, high)
        for data in itertools.product(*(range(a, b + 1) for a, b in spans))
    ]
    assert spelled == [chr(code).encode() for code in range(low, high + 1)]


def test_a_minimum_with_no_maximum_is_proved():
    schema = {"type": "array", "items": {"type": "string", "minLength": 1}, "minItems": 2}
    assert [finding[1:] for finding in verify(compile_value(schema)._compiled)] == [(None, None)] * 2
