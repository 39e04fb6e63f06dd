"""Slots from schemas and examples, and values found in requests."""

from typing import Literal

import pytest
from pydantic import BaseModel

from fsm_call import Call
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.sets import compile_set
from fsm_call.encoder.tagger.slots import DERIVED
from fsm_call.training.alignment import align, slots_of
from tests.support import BYTES


class Line(BaseModel):
    dish: str
    count: int = 1


class Place(BaseModel):
    city: str


def order(
    lines: list[Line], place: Place | None = None, minutes: int | None = None, day: Literal["mon", "tue"] = "mon"
):
    """Order food."""


def aligned(*cases):
    examples = [Example("", prompt, (Call("order", arguments),)) for prompt, arguments in cases]
    signature = compile_set([order], BYTES, False).signatures["order"]
    tagged = align(examples[0], slots := slots_of(signature, examples), signature)
    spans = [(slots[s.slot].path[-1], " ".join(tagged.words[s.first : s.last + 1])) for s in tagged.spans]
    return (
        spans,
        {slot.parameter for slot, option in zip(slots, tagged.options, strict=True) if option == DERIVED},
        slots,
    )


def test_items_nested_fields_and_enums_are_found():
    lines = [{"count": 2, "dish": "pho"}, {"count": 1, "dish": "Spring rolls"}]
    spans, derived, _ = aligned(
        ("2 pho and 1 spring rolls to Oslo on Tue", {"lines": lines, "place": {"city": "Oslo"}, "day": "tue"})
    )
    assert spans == [
        ("count", "2"),
        ("dish", "pho"),
        ("count", "1"),
        ("dish", "spring rolls"),
        ("city", "Oslo"),
        ("day", "Tue"),
    ]
    assert not derived


@pytest.mark.parametrize(
    ("prompt", "arguments", "wanted"),
    [
        ("pho in ten minutes", {"lines": [{"dish": "pho"}], "minutes": 10}, set()),
        ("pho in 2 hours", {"lines": [{"dish": "pho"}], "minutes": 120}, set()),
        ("pho in twice 5 minutes", {"lines": [{"dish": "pho"}], "minutes": 10}, {"minutes"}),
        ("tea and 2 pho", {"lines": [{"dish": "tea"}, {"dish": "pho", "count": 2}]}, {"lines"}),
    ],
)
def test_what_spans_cannot_give_is_left_to_the_language_model(prompt, arguments, wanted):
    assert aligned((prompt, arguments))[1] == wanted


def test_a_change_of_unit_is_learned_from_two_examples():
    spans, derived, slots = aligned(
        *((f"pho in {n} rounds", {"lines": [{"dish": "pho"}], "minutes": 60 * n}) for n in (2, 3))
    )
    (minutes,) = (slot for slot in slots if slot.parameter == "minutes")
    assert ("minutes", "2") in spans and not derived and minutes.read("1.5", *minutes.scales) == 90
