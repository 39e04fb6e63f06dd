"""Which optional values and list items a call keeps, when the model hardly cares."""

import pytest

import fsm_call
from tests.support import call_text, one_value

BOOKING = [
    {
        "name": "book",
        "parameters": {
            "type": "object",
            "properties": {
                "city": {"type": "string"},
                "nights": {"type": "integer"},
                "view": {"enum": ["sea", "garden"]},
                "breakfast": {"type": "boolean"},
            },
            "required": ["city"],
        },
    }
]


def torn(scripted, first, second, lead):
    """A model that likes two texts, the first by `lead` more."""
    model, other = scripted(first, margin=20.0 + lead), scripted(second, margin=20.0)
    own = model.get_logits_from_input_ids
    model.get_logits_from_input_ids = lambda ids: own(ids).clip(other.get_logits_from_input_ids(ids))
    return fsm_call.Decoder(model)


@pytest.mark.parametrize(
    ("extra", "prompt"),
    [({"nights": 3}, "Oslo for 3"), ({"view": "sea"}, "Oslo, by the sea"), ({"breakfast": True}, "Oslo, breakfast")],
)
def test_an_optional_value_is_kept_only_if_the_request_mentions_it(scripted, extra, prompt):
    bare, full = {"city": "Oslo"}, {"city": "Oslo", **extra}
    texts = call_text(bare, "book"), call_text(full, "book")
    assert torn(scripted, *texts, lead=2).decode(BOOKING, prompt).parameters == full
    assert torn(scripted, *texts, lead=2).decode(BOOKING, "Oslo").parameters == bare
    assert torn(scripted, *texts, lead=9).decode(BOOKING, prompt).parameters == bare  # a sure model has its way


@pytest.mark.parametrize(("lead", "is_kept"), [(0.1, False), (9, True)])
def test_an_optional_value_that_the_request_lacks_needs_a_sure_model(scripted, lead, is_kept):
    decoder = torn(scripted, *(call_text({"city": "Oslo", "nights": n}, "book") for n in (2, 7)), lead)
    call = decoder.decode(BOOKING, "Oslo")
    assert (call.parameters.get("nights"), call.left_out) == ((2, []) if is_kept else (None, ["nights"]))


def test_a_list_stops_with_the_values_that_the_request_names(scripted):
    functions = one_value({"type": "array", "items": {"enum": ["red", "green", "blue"]}})
    decoder = torn(scripted, call_text({"v": ["red", "green"]}), call_text({"v": ["red"]}), lead=2)
    assert decoder.decode(functions, "red").parameters == {"v": ["red"]}
    assert decoder.decode(functions, "red and green").parameters == {"v": ["red", "green"]}


def test_a_list_of_calls_keeps_its_repeats(scripted):
    cities = ["Oslo", "Rome", "Oslo", "Bern"]
    script = "[" + ", ".join(call_text({"city": city}, "book") for city in cities) + "]"
    calls = fsm_call.Decoder(scripted(script)).decode_calls(BOOKING, "Oslo, Rome, and Oslo again", 8)
    assert [(call.parameters["city"], call.unsure) for call in calls] == [(c, ["city"] * (c == "Bern")) for c in cities]
