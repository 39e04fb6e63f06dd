import json

import pytest

import fsm_call
from benchmarks.accuracy.commands import HOME
from benchmarks.workload import FUNCTIONS
from tests.support import GRANITE, SMOL, call_text, retune


@pytest.fixture(scope="module")
def decoder():
    return fsm_call.Decoder(SMOL, dtype="float32")


HOUSE = {
    "lock_door": {"description": "Lock the front door", "args": {}},
    "water_plants": {"description": "Water the plants in the garden", "args": {}},
    "dim_lamp": {"description": "Change how bright the lamp is", "args": {"level": {"low": "Dark", "high": "Bright"}}},
}


def test_a_command_bar_on_a_real_model(decoder):
    counts = decoder._engine.scheduler.counts
    before = counts.passes
    assert decoder.decide(HOUSE, "make the lamp dark").parameters == {"level": "low"}
    assert counts.passes <= before + 3
    assert decoder.decide(HOUSE, "who composed the Goldberg variations").status == "not_a_command"
    both = decoder.decide(HOUSE, "Lock the front door. No, water the plants.")
    assert (both.status, set(both.options)) == ("clarify", {"lock_door", "water_plants"})


@pytest.mark.parametrize(("word", "level"), [("bright", "high"), ("dark", "low")])
@pytest.mark.slow
def test_a_closed_set_has_the_right_value_and_its_probabilities(word, level):
    decision = fsm_call.Decoder(GRANITE).decide(HOUSE, f"make the lamp {word}")
    assert decision.parameters == {"level": level} and decision.arguments["level"][level] > 0.5
    assert sum(decision.arguments["level"].values()) == pytest.approx(1)


def test_a_value_that_was_never_given_is_missing(decoder):
    tools = [
        {"name": "get_weather", "description": "Get a city's weather.", "parameters": {"city": {"type": "string"}}}
    ]
    assert decoder.decide(tools, "What is the weather like in Oslo?").status == "call"
    assert decoder.decide(tools, "Get the weather of the city that I have in mind").missing == ["city"]


def test_a_long_listing_shows_one_function_whole(decoder):
    narrow = retune(decoder, short_tokens=200, neighbours=2)
    functions = [*FUNCTIONS, {"name": "tune_guitar", "description": "Tune a guitar.", "parameters": {}}]
    assert narrow.decode(functions, "tune my guitar").name == "tune_guitar"
    assert narrow.select_function(functions, "tune my guitar") is functions[-1]
    chances = narrow.decide(functions, "tune my guitar").functions
    assert len(chances) == len(functions) and sum(chance > 0 for chance in chances.values()) == 2


def test_a_plain_call_loads_no_encoder(tiny_qwen):
    decoder = fsm_call.Decoder(tiny_qwen, max_tokens=20, encoder=f"{tiny_qwen}/none/here")
    assert decoder.decode(HOUSE, "lock up").name in HOUSE
    with pytest.raises(fsm_call.ModelError, match="the encoder can't be loaded"):
        decoder.decide(HOUSE, "lock up")


AT_HOME = json.loads((HOME / "functions.json").read_text())


@pytest.mark.parametrize(
    ("prompt", "name", "wanted", "unsure"),
    [
        ("Set a timer for 2 minutes", "set_timer", {"minutes": 2}, []),
        ("Set a timer for 2 mins", "set_timer", {"minutes": 2}, []),
        ("Set a timer for two minutes", "set_timer", {"minutes": 2}, []),
        ("Set a timer for 2 hours", "set_timer", {"minutes": 2}, ["minutes"]),
        ("Set a timer for 90 seconds", "set_timer", {"minutes": 90}, ["minutes"]),
        ("Set a timer for 2 hours", "set_timer", {"minutes": 120}, []),
        ("Set a timer for 2 hours", "set_timer", {"minutes": 200}, ["minutes"]),
        ("Set the thermostat to 21 degrees", "set_thermostat", {"celsius": 21}, []),
        ("Set the thermostat to 35", "set_thermostat", {"celsius": 35}, ["celsius"]),
        ("Set the thermostat to 35", "set_thermostat", {"celsius": 30}, ["celsius"]),
        ("Turn on the kitchen light", "switch_light", {"room": "kitchen", "on": True}, []),
    ],
)
def test_values_that_the_mask_overruled_or_the_request_belies(scripted, prompt, name, wanted, unsure):
    """A plain call marks such a value. A decision asks for it, or has the checker's own reading in its place."""
    decoder = fsm_call.Decoder(scripted(call_text(wanted, name)))
    call, decision = decoder.decode(AT_HOME, prompt), decoder.decide(AT_HOME, prompt)
    assert (call.name, call.unsure, decision.name) == (name, unsure, name)
    if not unsure:
        assert decision.parameters == wanted
    elif decision.status != "clarify_arguments":
        assert (prompt, decision.parameters) == ("Set a timer for 2 hours", {"minutes": 120})


def test_a_room_that_the_enum_lacks_is_asked_for(scripted):
    model = scripted(call_text({"room": "garden", "on": True}, "switch_light"))  # it is then led off its script
    decision = fsm_call.Decoder(model).decide(AT_HOME, "Turn on the garden light")
    assert (decision.status, decision.parameters, decision.missing) == ("clarify_arguments", {"on": True}, ["room"])


def test_deciding_gives_the_call_of_a_plain_run(decoder):
    lenient = fsm_call.Thresholds(0, 0, 0, 0)
    for prompt in ("Unlock the back door", "Lock the garage door", "Turn off the bedroom light"):
        assert decoder.decide(AT_HOME, prompt, lenient).call == decoder.decode(AT_HOME, prompt)


@pytest.mark.parametrize(
    "prompt", ["Set a timer for 5 minutes and play Queen", "play some Queen and start a 5 minute timer"]
)
def test_the_second_half_of_a_request_is_not_lost(scripted, prompt):
    decision = fsm_call.Decoder(scripted(call_text({"minutes": 5}, "set_timer"))).decide(AT_HOME, prompt)
    assert (decision.status, set(decision.options)) == ("clarify", {"set_timer", "play_music"})


def test_the_language_model_tells_a_question_on_a_topic_from_a_command():
    decoder = fsm_call.Decoder(GRANITE)
    tools = [
        {"name": "order_pizza", "description": "Order a pizza.", "parameters": {"topping": {"type": "string"}}},
        {"name": "call_taxi", "description": "Call a taxi to a place.", "parameters": {"place": {"type": "string"}}},
    ]
    assert decoder.decide(tools, "Get me a cab to Waverley station").is_command > 0.5
    assert decoder.decide(tools, "In what year did the first taxi run?").is_command < 0.5
