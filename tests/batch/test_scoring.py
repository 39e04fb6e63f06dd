import json
from pathlib import Path

import numpy as np
import pytest

from fsm_call.batch.evaluate.matching import Expected, pair_up
from fsm_call.batch.evaluate.regression import Pull, calibration_error, fit_weights, yes_or_no
from fsm_call.probability import sigmoid
from tests.support import SMOL

ANSWER = Expected("f", {"city": ["New York", "NYC"], "days": [2, ""], "tags": [[{"on": [True]}], ""]}, True)


@pytest.mark.parametrize(
    ("arguments", "is_right"),
    [
        ({"city": "new-york"}, True),
        ({"city": "NYC", "days": 2.0, "tags": [{"on": True}]}, True),
        ({"days": 2}, False),
        ({"city": "NYC", "days": 3}, False),
        ({"city": "NYC", "other": 1}, False),
        ({"city": "NYC", "tags": [{"on": 1}]}, False),
    ],
)
def test_bfcl_answers(arguments, is_right):
    assert ANSWER.matches("f", arguments) == is_right and not ANSWER.matches("g", arguments)


def test_calls_pair_up_in_any_order():
    wanted = [Expected("f", {"v": [1, 2]}, True), Expected("f", {"v": [1]}, True)]
    verdicts = [
        pair_up(values, wanted, lambda value, other: other.matches("f", {"v": value}))
        for values in ([1, 2], [2, 1], [2, 2], [1], [1, 2, 1])
    ]
    assert verdicts == [True, True, False, False, False]


def test_fitting_finds_the_weights_that_made_the_data():
    rng, truth = np.random.default_rng(0), np.array([-1.0, 2.0])
    rows = np.column_stack([np.ones(1500), rng.standard_normal(1500)])
    chances = [sigmoid(row @ truth) for row in rows]
    answers = rng.random(1500) < chances
    assert fit_weights(list(map(yes_or_no, rows, answers)), [0, 0], Pull(0.01, 0)) == pytest.approx(truth, abs=0.25)
    assert calibration_error(chances, answers) < 0.05 < calibration_error(np.sqrt(chances), answers)


@pytest.mark.slow
def test_eval_reads_a_category_in_bfcls_layout(cli):
    parameters = {"type": "dict", "properties": {"side": {"type": "float"}}, "required": ["side"]}
    function = [{"name": "square.area", "description": "The area of a square.", "parameters": parameters}]
    question = [[{"role": "user", "content": "What is the area of a square with a side of 7?"}]]
    cases = [{"id": f"simple_{side}", "question": question, "function": function} for side in (7, 8)]
    answers = [{"id": f"simple_{side}", "ground_truth": [{"square.area": {"side": [side]}}]} for side in (8, 7)]
    Path("possible_answer").mkdir()
    for path, rows in (("simple.json", cases), ("possible_answer/simple.json", answers)):
        Path(path).write_text("\n".join(map(json.dumps, rows)))
    report = json.loads(cli("eval", "simple.json", "--model", SMOL, "--json").stdout)
    assert (report["names"], report["whole calls"]) == ({"right": 2, "of": 2}, {"right": 1, "of": 2})
    assert report["misses"][0]["expected"] == answers[0]["ground_truth"]
