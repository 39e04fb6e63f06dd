from dataclasses import replace

import pytest

from fsm_call.call import Call
from fsm_call.judging.review import Review
from fsm_call.proposal import Argument, Proposal
from fsm_call.values.evidence import Evidence
from tests.judging.recorded import tools_of
from tests.support import SETTING, one_value, retune

PROPERTIES = {"city": {"type": "string"}, "note": {"type": "string"}, "hours": {"type": "number"}}
PROPERTIES |= {
    "dry_run": {"type": "boolean"},
    "mode": {"enum": ["air_mail", "sea"]},
    "tags": {"type": "array", "items": {"type": "string"}},
}
SHIP = [{"name": "ship", "parameters": {"type": "object", "properties": PROPERTIES, "required": ["city"]}}]


def review(prompt, background=""):
    return Review(tools_of(SHIP).functions, [Evidence(prompt, SETTING)], Evidence(background, SETTING), 0.8)


def proposal(source="tagger", probability=1.0, **values):
    arguments = {key: Argument(value, probability, source) for key, value in values.items()}
    return Proposal("ship", {"city": Argument("Oslo", 1.0, source)} | arguments)


@pytest.mark.parametrize("source", ["tagger", "language model"])
@pytest.mark.parametrize(
    ("words", "key", "value", "probability", "verdict"),
    [
        ("mark it fragile", "note", "Fragile", 0.9, None),
        ("mark it fragile", "note", "fragile", 0.4, "unsure"),
        ("", "note", "fragile", 0.99, "unsure"),
        ("", "note", "fragile", 0.4, "left_out"),
        ("", "city", "Rome", 0.1, "unsure missing"),  # a required value stays
        ("в москва", "note", "Москва", 0.9, None),
        ("東京に送る", "note", "東京", 0.9, None),
        ("to Indiana", "note", "India", 0.9, "unsure"),
        ("fast", "mode", "air_mail", 0.9, None),
        ("by air mail", "mode", "air_mail", 0.4, "unsure"),
        ("in 90 minutes", "hours", 1.5, 0.9, None),
        ("in 90 minutes", "hours", 90, 0.9, "unsure"),
        ("in -5", "hours", 5, 0.9, "unsure"),
        ("in seven", "hours", 7, 0.9, None),
        ("only a dry run", "dry_run", True, 0.7, "unsure"),
        ("", "dry_run", False, 0.4, "left_out"),
        ("in 24 hours", "note", "24h", 0.6, "unsure"),
        ("in Spanish", "note", "es-ES", 0.6, "unsure"),
        ("in Spanish", "note", "fr-FR", 0.4, "left_out"),
        ("red and blue", "tags", ["red", "green"], 0.9, "unsure"),
    ],
)
def test_one_set_of_rules(source, words, key, value, probability, verdict):
    call = review(f"Ship to Oslo, {words}").call(proposal(source, probability, **{key: value}))
    assert call.doubts() == {doubt: [key] for doubt in (verdict or "").split()}
    assert call.parameters.get(key) == (None if verdict == "left_out" else value)


def test_the_instructions_and_the_context_support_a_value():
    for background in ("The user lives in Oslo.", "Home: OSLO"):
        assert review("Ship it home", background).call(proposal()).unsure == []
    assert review("Ship it home").call(proposal()).unsure == ["city"]


@pytest.mark.parametrize(("note", "is_admitted"), [("first", False), ("second", True), ("third", False)])
def test_a_call_that_the_model_did_not_open_must_add_something(note, is_admitted):
    further, earlier = proposal(note=note), [Call("ship", proposal(note="first").values)]
    judge = review("Ship first and second to Oslo")
    assert judge.admits(further, earlier, True)
    assert judge.admits(replace(further, opening=0.4), earlier, True) == is_admitted


@pytest.mark.parametrize(
    ("schema", "wanted", "is_changed"),
    [
        ({"type": "integer", "maximum": 30}, 35, True),
        ({"type": "integer", "minimum": 0}, -5, True),
        ({"type": "integer", "minimum": 0, "maximum": 500}, 900, True),
        ({"type": "integer"}, 2.5, True),
        ({"enum": [1, 2, 3]}, 12, True),
        ({"enum": ["India", "Peru"]}, "Indiana", True),
        ({"enum": ["on", "off"]}, "office", True),
        ({"enum": ["iPhone 15", "Pixel 8"]}, "iPhone 15 Pro", True),
        ({"type": "string", "maxLength": 4}, "Room 12", True),
        ({"type": "string", "maxLength": 5}, "hello world", True),
        ({"type": "string"}, None, True),
        ({"type": "array", "items": {"type": "integer"}, "maxItems": 2}, [1, 2, 3], True),
        ({"type": "array", "items": {"enum": ["a", "b"]}, "maxItems": 1}, ["a", "b"], True),
        ({"type": "integer", "maximum": 30}, 30, False),
        ({"enum": [1, 2, 3]}, 2, False),
        ({"enum": ["India", "Peru"]}, "India", False),
        ({"type": "string", "maxLength": 5}, "hello", False),
        ({"type": "array", "items": {"type": "integer"}, "maxItems": 2}, [1, 2], False),
    ],
)
def test_a_value_that_the_mask_overruled_is_a_doubt(certain, schema, wanted, is_changed):
    """The prompt has what the mask leaves too, so that nothing else can raise the doubt."""
    functions, decoder = one_value(schema), certain(("f", {"v": wanted}))
    written = retune(decoder).decode(functions, "x").parameters["v"]
    call = decoder.decode(functions, f"Take {wanted}" + ("" if "enum" in schema else f", not {written}"))
    assert (call.parameters["v"] != wanted, call.unsure) == (is_changed, ["v"] * is_changed)
