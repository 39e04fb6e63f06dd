import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import fsm_call
from benchmarks.accuracy.calibrate import BLANK
from fsm_call.calling.calibration import load_calibration
from fsm_call.calling.signals import Signals
from fsm_call.calling.weighing import weigh
from fsm_call.encoder.similarity import FEATURES

# With these weights, each probability comes out as it went in.
PLAIN = BLANK.model_copy(update={"is_command": np.eye(len(FEATURES))[0].tolist()})
NAMES = ["a", "b", "c"]


def table(chances):
    return np.column_stack([np.log(chances), np.zeros(len(chances))])


def closed(chances):
    return np.column_stack([table(chances), np.zeros((len(chances), 2))])


def signals(is_command, chances, **more):
    fit = np.eye(len(FEATURES))[0] * math.log(is_command / (1 - is_command))
    return replace(Signals(NAMES, fit, NAMES, table(chances), [], fsm_call.Call("b", {})), **more)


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
    decision = weigh(signals(is_command, chances), PLAIN, fsm_call.Thresholds())
    assert (decision.status, decision.options, decision.name) == (status, options, "b" if status == "call" else None)
    assert decision.is_command == pytest.approx(is_command)
    assert decision.functions == pytest.approx(dict(zip(NAMES, chances, strict=True)))


def test_the_margin_counts_too():
    found = signals(0.9, [0.4, 0.55, 0.05])
    assert weigh(found, PLAIN, fsm_call.Thresholds(choice=0.5)).status == "clarify"
    assert weigh(found, PLAIN, fsm_call.Thresholds(choice=0.5, margin=0.1)).status == "call"


def test_uncertain_and_invented_arguments_are_unsure():
    found = signals(
        0.9,
        [0.01, 0.98, 0.01],
        call=fsm_call.Call("b", {"sure": "x", "torn": True, "copied": "Oslo", "invented": "Rome"}),
        closed={"sure": (["x", "y"], closed([0.9, 0.1])), "torn": ([True, False], closed([0.6, 0.4]))},
        values={"copied": DecodedValue(0.5, True, True), "invented": DecodedValue(0.99, False, True)},
    )
    decision = weigh(found, PLAIN, fsm_call.Thresholds())
    assert (decision.status, decision.unsure) == ("clarify_arguments", ["torn", "invented"])
    assert decision.arguments["torn"] == pytest.approx({"true": 0.6, "false": 0.4})


def test_a_call_that_the_evidence_disputes_is_asked_about():
    decision = weigh(signals(0.9, [0.97, 0.02, 0.01]), PLAIN, fsm_call.Thresholds())
    assert (decision.status, set(decision.options), decision.call) == ("clarify", {"a", "b"}, None)


def test_a_calibration_file_of_the_first_release_opens():
    calibration = load_calibration(Path(__file__).parent.parent / "fixtures" / "calibration-1.json")
    found = signals(0.9, [0.01, 0.98, 0.01])
    assert replace(found, own_choice=-9.0).is_command(calibration) == found.is_command(calibration)
