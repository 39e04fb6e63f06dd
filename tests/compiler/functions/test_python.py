import datetime
import enum
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

import fsm_call
from fsm_call.compiler.functions.read import read_functions
from tests.support import BYTES, call_text


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


class Address(BaseModel):
    """Where to send it."""

    city: str = Field(description="The city")


ran = []


def ship(
    to: Address,
    /,
    size: Size,
    day: datetime.date,
    copy: Annotated[int, Field(ge=1, le=5)] = 2,
    by: Literal["air", "sea"] = "sea",
):
    """Ship a parcel.

    Args:
        size: How big it is.
    """
    ran.append(True)
    return to, size, day, copy, by


ARGUMENTS = {"to": {"city": "Oslo"}, "size": "large", "day": "2031-02-03"}


def test_annotations_become_constraints():
    automaton = fsm_call.compile([ship, Address], BYTES, cache=False)
    changes = [{}, {"copy": 5}, {"by": "air"}, {"copy": 6}, {"by": "road"}, {"size": "huge"}, {"day": "2031-02-30"}]
    assert [automaton.accepts(call_text(ARGUMENTS | change, "ship")) for change in changes] == [True] * 3 + [False] * 4
    assert automaton.accepts(call_text({"city": "Oslo"}, "Address"))


def test_descriptions_come_from_docstrings():
    function, model = read_functions([ship, Address]).functions
    assert (function.description, model.description) == ("Ship a parcel.", "Where to send it.")
    assert function.parameters["properties"]["size"]["description"] == "How big it is."


def test_a_call_runs_only_when_invoked_and_gets_converted_arguments(scripted):
    decoder = fsm_call.Decoder(scripted(call_text(ARGUMENTS, "ship")))
    call = decoder.decode([ship, Address], "Ship it")
    assert not ran and decoder.select_function([ship, Address], "Ship it") is ship
    assert call.invoke() == (Address(city="Oslo"), Size.LARGE, datetime.date(2031, 2, 3), 2, "sea")


def test_equal_signatures_keep_their_own_functions(scripted):
    def make(result):
        def f():
            return result

        return f

    decoder = fsm_call.Decoder(scripted(call_text({})))
    assert [decoder.decode([make(n)], "go").invoke() for n in (1, 2)] == [1, 2]


def test_what_has_no_schema_or_no_function_is_refused():
    def opaque(thing: type(iter([]))): ...

    with pytest.raises(fsm_call.InputError, match="opaque"):
        read_functions([opaque])
    with pytest.raises(TypeError, match="defined by a schema"):
        fsm_call.Call("f", {}).invoke()


def test_a_function_whose_schema_changes_is_read_again():
    def call(who: Annotated[str, Field(json_schema_extra=lambda schema: schema.update(enum=[*names]))]): ...

    def light(room): ...

    for names in (["a", "b"], ["b", "c"]):
        light.__annotations__["room"] = Literal[tuple(names)]
        schemas = [function.parameters["properties"] for function in read_functions([call, light]).functions]
        assert schemas[0]["who"]["enum"] == schemas[1]["room"]["enum"] == names
