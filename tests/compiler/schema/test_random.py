"""Random schemas against jsonschema, in both directions."""

import json
import random

import pytest
import regex

import fsm_call
from tests.support import arguments_text, call_text, compile_value, is_valid, one_value, random_call, takes

pytestmark = pytest.mark.slow

KEYS = ["a", "b", "ab"]
SCALARS = [None, True, False, 0, 1, 2, 3, -1, 6, 12, 0.5, -2.5, 1.25, "", "a", "b", "ab", "aab", "bbbb", 'é"']


def random_value(rng, depth=0):
    """With at most one key in an object, so that their order doesn't matter."""
    roll = rng.random() if depth < 2 else 1
    if roll < 0.25:
        return [random_value(rng, depth + 1) for _ in range(rng.randint(0, 3))]
    if roll < 0.4:
        return {key: random_value(rng, depth + 1) for key in rng.sample(KEYS, rng.randint(0, 1))}
    return rng.choice(SCALARS)


def random_schema(rng, depth, opened):
    if depth > 2:
        return rng.choice(
            [True, False, {"type": rng.choice(["string", "integer", "null"])}, {"const": rng.choice(SCALARS)}]
        )

    def inner():
        return random_schema(rng, depth + 1, opened)

    def several():
        return [inner() for _ in range(rng.randint(1, 3))]

    def bound():
        return rng.choice([-2.5, -1, 0, 0.5, 1, 2, 6])

    makers = {
        "type": lambda: rng.sample(
            ["string", "number", "integer", "boolean", "null", "array", "object"], rng.randint(1, 2)
        ),
        "enum": lambda: [random_value(rng, 1) for _ in range(4)],
        "pattern": lambda: rng.choice(["^a", "b+", "^(?!ab)", "a.?b", "^[ab]{2}"]),
        "multipleOf": lambda: rng.choice([2, 3, 0.5, 0.25]),
        "properties": lambda: {key: inner() for key in rng.sample(KEYS, 2)},
        "patternProperties": lambda: {rng.choice(["^a", "b"]): inner()},
        "required": lambda: rng.sample(KEYS, 1),
        "dependentRequired": lambda: {"a": ["b"]},
        "uniqueItems": lambda: True,
        **dict.fromkeys(["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"], bound),
        **{
            f"{end}{what}": lambda: rng.randint(0, 3)
            for end in ("min", "max")
            for what in ("Length", "Items", "Properties")
        },
        **dict.fromkeys(["items", "additionalProperties", "not", "contains", "propertyNames"], inner),
        **dict.fromkeys(["unevaluatedItems", "unevaluatedProperties"], inner),
        **dict.fromkeys(["anyOf", "oneOf", "allOf", "prefixItems"], several),
    }
    schema = {key: makers[key]() for key in rng.sample(list(makers), rng.randint(1, 3))}
    if rng.random() < 0.6:
        schema["type"] = makers["type"]()
    if "contains" in schema and rng.random() < 0.5:
        schema[rng.choice(["minContains", "maxContains"])] = rng.randint(0, 2)
    if depth and rng.random() < 0.15:
        schema[rng.choice(["items", "additionalProperties"])] = {"$ref": "#/properties/v"}
    if rng.random() < 0.1:
        schema |= {"if": inner(), "then": inner(), "else": inner()}
    return {"additionalProperties": True, **schema} if opened and "properties" in schema else schema


@pytest.mark.parametrize("seed", range(8))
def test_random_schemas(seed):
    rng, compiled = random.Random(seed), 0
    for round_ in range(60):
        opened = round_ % 2 == 0
        schema = random_schema(rng, 0, opened)
        whole, values = one_value(schema)[0]["parameters"], [random_value(rng) for _ in range(40)]
        verdicts = [is_valid(whole, json.dumps({"v": value})) for value in values]
        try:
            automaton = compile_value(schema)
        except fsm_call.InputError as error:
            assert "no arguments satisfy" not in str(error) or not (opened and any(verdicts)), schema
            continue
        compiled += 1
        for _ in range(15):
            text = random_call(automaton, rng)
            assert automaton.accepts(text) and is_valid(whole, arguments_text(text)), (schema, text)
        for value, verdict in zip(values, verdicts, strict=True):
            assert takes(automaton, value) == verdict or (verdict and not opened), (schema, value)
        if "uniqueItems" not in str(schema) and len((automaton := compile_value(schema, depth=2)).regex) < 20_000:
            printed = regex.compile(automaton.regex)
            assert all(bool(printed.fullmatch(call_text({"v": v}))) == takes(automaton, v) for v in values), schema
    assert compiled > 35
