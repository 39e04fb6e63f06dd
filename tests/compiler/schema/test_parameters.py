from enum import Enum
from typing import Literal

import pytest

from fsm_call.compiler.sets import compile_set
from fsm_call.encoder.profiles import closed_sets
from tests.support import BYTES, one_value


class Size(Enum):
    SMALL = "small"
    LARGE = "large"


def order(
    size: Size, count: int | None = None, side: Literal["rice", "bread"] | None = None, more: tuple[Size, ...] = ()
):
    pass


def test_types_and_closed_sets_survive_unions_and_references():
    signature = compile_set([order], BYTES, False).signatures["order"]
    size, count, _, more = signature.parameters
    assert size.is_required and count.is_numeric and not count.is_required and more.items.choices == ("small", "large")
    assert [group[:2] for group in closed_sets(signature)] == [
        ("size", ["small", "large"]),
        ("side", ["rice", "bread", None]),
    ]


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "#/$defs/a"},
        {"allOf": [{"type": "string"}, {"$ref": "#/$defs/a"}]},
        {"oneOf": [{"const": "x", "description": "Ex"}, {"const": "y"}]},
    ],
)
def test_meanings_follow_their_values(schema):
    functions = one_value(schema, **{"$defs": {"a": {"enum": ["x", "y"], "enumDescriptions": ["Ex"]}}})
    assert closed_sets(compile_set(functions, BYTES, False).signatures["f"])[0].meanings == ["x: Ex", "y"]
