import json
import random

import pytest

from tests.support import is_valid, retune

PLACE = {"type": "object", "properties": {"x": {"type": "integer"}, "y": {"type": "string"}, "z": {"type": "boolean"}}}
PROPERTIES = {
    "count": {"type": "integer", "maximum": 99},
    "color": {"enum": ["red", "green"]},
    "colors": {"type": "string"},
}
PROPERTIES |= {"place": PLACE, "stops": {"type": "array", "items": PLACE}, "on": {"type": "boolean"}}
VALUES = {"count": 35, "color": "green", "colors": "é, a}", "place": {"x": 1, "y": "b", "z": True}, "on": False}
VALUES["stops"] = [{"x": 2, "y": "c"}, {"y": "d", "z": False}]


def functions(**more):
    return [{"name": "f", "parameters": {"type": "object", "properties": PROPERTIES, **more}}]


def shuffled(value, rng):
    if isinstance(value, dict):
        return {key: shuffled(value[key], rng) for key in rng.sample(list(value), len(value))}
    return [shuffled(item, rng) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("seed", range(30))
def test_keys_in_any_order_come_out_in_the_declared_one(certain, seed):
    rng = random.Random(seed)
    wanted = {key: VALUES[key] for key in PROPERTIES if rng.random() < 0.7}
    call = certain(("f", shuffled(wanted, rng))).decode(functions(), "35 é, a} 1 b 2 c d")
    assert json.dumps(call.parameters) == json.dumps(wanted) and not call.unsure


def test_a_further_call_follows_one_whose_keys_came_late(certain):
    wanted = [{"color": "red", "count": count} for count in (1, 2)]
    calls = certain(*(("f", arguments) for arguments in wanted)).decode_calls(functions(), "red 1 2", 3)
    assert [call.parameters for call in calls] == wanted


def test_a_late_key_that_can_not_stand_with_the_others_is_a_doubt(certain):
    exclusive = functions(**{"not": {"required": ["count", "color"]}})
    call = certain(("f", {"color": "red", "count": 3})).decode(exclusive, "red 3")
    assert (call.parameters, call.unsure) == ({"color": "red"}, ["count"])


def test_any_budget_gives_a_valid_call(certain):
    decoder = retune(certain(("f", dict(reversed(VALUES.items())))))
    for decoder._max_tokens in range(1, 90, 3):
        call = decoder.decode(functions(), "x")
        assert is_valid(functions()[0]["parameters"], json.dumps(call.parameters))
        assert call.truncated or call.parameters == VALUES
