"""Which records count, where several have the same words."""

import pytest

from fsm_call.compiler.sets import compile_set
from fsm_call.training.material import read_material
from fsm_call.training.overruling import joined, wording_of
from tests.support import BYTES, LEARNED_FUNCTIONS


def row(on, prompt="movie time", **more):
    return {"prompt": prompt, "expected": {"name": "light", "parameters": {"on": on}}, **more}


def read(*rows):
    return read_material(rows, [], compile_set(LEARNED_FUNCTIONS, BYTES), None, 0)


@pytest.mark.parametrize(
    ("earlier", "added", "standing"),
    [
        (row(True, log=1), [row(False, "Movie time!")], [False]),
        (row(False), [row(True, log=1)], [False]),
        (row(False, log=1), [row(False, log=1), row(True, log=1)], [True]),
        (row(False), [row(True, context="at night")], [False, True]),
        (row(False, context="at night"), [row(True)], [True]),
        (row(True, "light +"), [row(False, "light -")], [True, False]),
    ],
)
def test_what_an_added_example_replaces(earlier, added, standing):
    examples = joined(read(earlier).examples, read(*added).examples)
    assert [example.calls[0].parameters["on"] for example in examples] == standing


@pytest.mark.parametrize("prompts", [("to -5", "to 5"), ("1.5 hours", "5.1 hours"), ("10:11", "11:10"), ("👍", "👎")])
def test_signs_and_figures_make_another_wording(prompts):
    assert len(set(map(wording_of, prompts))) == 2


def test_a_logs_repeats_and_stale_lines_are_left_out():
    gone = {"prompt": "hoover", "log": 1, "expected": {"name": "hoover", "parameters": {}}}
    material = read(gone, row(True, log=1), *({"prompt": text, "log": 1} for text in ("a", "b", "A", "movie time", "")))
    assert [example.prompt for example in material.examples] == ["movie time"]
    assert [record.prompt for record in material.unlabelled] == ["b", "A"]
