import math
from dataclasses import replace

import numpy as np
import pytest

import fsm_call
from benchmarks.calibrate import BLANK
from benchmarks.workload import FUNCTIONS, retune
from fsm_call.decode.deciding import Evidence, FreeValue, weigh
from fsm_call.decode.fit import FEATURES
from tests.support import SMOL

# With these weights, each probability comes out as it went in.
PLAIN = BLANK.model_copy(update={"is_command": np.eye(len(FEATURES))[0].tolist()})
NAMES = ["a", "b", "c"]


def table(chances):
    return np.column_stack([np.log(chances), np.zeros(len(chances))])


def evidence(is_command, chances, **more):
    fit = np.eye(len(FEATURES))[0] * math.log(is_command / (1 - is_command))
    return replace(Evidence(NAMES, fit, NAMES, table(chances), [], fsm_call.Call("b", {})), **more)


@pytest.mark.parametrize(
    ("is_command", "chances", "status", "options"),
    [
        (0.29, [0.01, 0.98, 0.01], "not_a_command", []),
        (0.31, [0.3, 0.6, 0.1], "show_help", NAMES),
        (0.69, [0.11, 0.79, 0.1], "show_help", NAMES),
        (0.71, [0.1, 0.6, 0.3], "clarify", ["b", "c"]),
        (0.31, [0.1, 0.81, 0.09], "call", []),
    ],
)
def test_the_default_thresholds(is_command, chances, status, options):
    decision = weigh(evidence(is_command, chances), PLAIN, fsm_call.Thresholds())
    assert (decision.status, decision.options, decision.name) == (status, options, "b" if status == "call" else None)
    assert decision.is_command == pytest.approx(is_command)
    assert decision.functions == pytest.approx(dict(zip(NAMES, chances, strict=True)))


def test_the_margin_counts_too():
    found = evidence(0.9, [0.4, 0.55, 0.05])
    assert weigh(found, PLAIN, fsm_call.Thresholds(choice=0.5)).status == "clarify"
    assert weigh(found, PLAIN, fsm_call.Thresholds(choice=0.5, margin=0.1)).status == "call"


def test_uncertain_and_invented_arguments_are_unsure():
    found = evidence(
        0.9,
        [0.01, 0.98, 0.01],
        call=fsm_call.Call("b", {"sure": "x", "torn": True, "copied": "Oslo", "invented": "Rome"}),
        closed={"sure": (["x", "y"], table([0.9, 0.1])), "torn": ([True, False], table([0.6, 0.4]))},
        free={"copied": FreeValue(0.5, True, True), "invented": FreeValue(0.99, False, True)},
    )
    decision = weigh(found, PLAIN, fsm_call.Thresholds())
    assert (decision.status, decision.unsure) == ("clarify_arguments", ["torn", "invented"])
    assert decision.arguments["torn"] == pytest.approx({"true": 0.6, "false": 0.4})


@pytest.fixture(scope="module")
def decoder():
    return fsm_call.Decoder(SMOL, dtype="float32")


HOUSE = {
    "lock_door": {"description": "Lock the front door", "args": {}},
    "water_plants": {"description": "Water the plants in the garden", "args": {}},
    "dim_lamp": {"description": "Change how bright the lamp is", "args": {"level": {"low": "Dark", "high": "Bright"}}},
}


def test_a_command_bar_on_a_real_model(decoder):
    counts = decoder._pipeline.scheduler.counts
    before = counts.passes
    assert decoder.decide(HOUSE, "make the lamp bright").parameters == {"level": "high"}
    assert counts.passes == before + 1
    assert decoder.decide(HOUSE, "who composed the Goldberg variations").status == "not_a_command"
    both = decoder.decide(HOUSE, "Lock the front door. No, water the plants.")
    assert (both.status, set(both.options)) == ("clarify", {"lock_door", "water_plants"})


def test_a_value_that_was_never_given_is_unsure(decoder):
    tools = [
        {"name": "get_weather", "description": "Get a city's weather.", "parameters": {"city": {"type": "string"}}}
    ]
    assert decoder.decide(tools, "What is the weather like in Oslo?").status == "call"
    assert decoder.decide(tools, "Get the weather of the city that I have in mind").unsure == ["city"]


def test_a_long_listing_becomes_a_shortlist(decoder):
    narrow = retune(decoder, listing_tokens=200, shortlist=2)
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
