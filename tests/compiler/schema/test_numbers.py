import json
import math
import random
import sys
from decimal import Decimal
from fractions import Fraction

import pytest

import fsm_call
from tests.support import arguments_text, compile_value, is_valid, one_value, random_call, takes, takes_text


def test_every_double_and_64_bit_integer_is_a_number():
    rng, automaton = random.Random(0), compile_value({"type": "number"})
    values = [math.ldexp(rng.random() - 0.5, rng.randint(-1074, 1023)) for _ in range(3000)]
    assert all(
        takes(automaton, value)
        for value in [*values, sys.float_info.max, 5e-324, 2**64, -(2**63), 0.00012345678901234567]
    )
    assert not any(
        takes_text(automaton, text)
        for text in ["1e999", "2e308", "01", "1.", "+1", "-", "1e", "1" * 30, "0." + "1" * 30]
    )


@pytest.mark.parametrize("seed", range(4))
def test_bounds_and_steps_are_exact_in_decimal(seed):
    rng = random.Random(seed)

    def decimal():
        return Decimal(rng.choice([rng.randint(-30, 30), rng.randint(-1200, 1200)])).scaleb(-rng.randint(0, 2))

    for _ in range(25):
        low, high = sorted([decimal(), decimal()])
        schema = {"type": [rng.choice(["number", "integer"]), "null"]}
        schema |= {
            rng.choice(["minimum", "exclusiveMinimum", "x"]): float(low),
            rng.choice(["maximum", "exclusiveMaximum", "x"]): float(high),
        }
        schema |= {"multipleOf": rng.choice([3, 7, 20, 0.01, 0.25, 1.5])} if rng.random() < 0.5 else {}
        automaton, whole = compile_value(schema), one_value(schema)[0]["parameters"]
        near = [end + Decimal(step) for end in (low, high) for step in ("0", "0.001", "-0.001", "1", "-1")]
        for value in near + [decimal() for _ in range(60)]:
            text = str(int(value)) if value == int(value) else f"{value.normalize():f}"
            assert takes_text(automaton, text) == is_valid(whole, f'{{"v": {text}}}'), (schema, text)
        assert all(is_valid(whole, arguments_text(random_call(automaton, rng))) for _ in range(10))


@pytest.mark.parametrize("bound", [3, 0.1, 1e20, 123456.789])
def test_an_excluded_bound_is_not_reached_by_rounding(bound):
    automaton = compile_value({"type": "number", "minimum": 0, "exclusiveMaximum": bound})
    matcher, text = automaton._compiled.cursor(), '{"name": "f", "arguments": {"v": '
    matcher.advance_text(text.encode())
    exact = f"{Decimal(repr(bound)) - Decimal('1e-7'):f}".split(".")[0]
    for digit in [*exact, "."]:
        text += digit if matcher.advance_text(digit.encode()) else ""
    while digit := next((d for d in "9876543210" if matcher.advance_text(d.encode())), None):
        text += digit
    value = json.loads(text + matcher.closing().decode(), parse_int=float)["arguments"]["v"]
    assert value < bound and Fraction(value) >= 0


def test_draft_4_flags_and_huge_bounds():
    automaton = compile_value(
        {"type": "integer", "minimum": 1, "exclusiveMinimum": True, "maximum": sys.float_info.max}
    )
    assert [takes(automaton, value) for value in (1, 2, 10**308, 10**309)] == [False, True, True, False]


def test_a_step_with_too_many_remainders_is_refused_by_name():
    with pytest.raises(fsm_call.InputError, match='f.v: "multipleOf"'):
        compile_value({"type": "integer", "multipleOf": 1_000_003})
