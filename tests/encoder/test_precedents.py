import pytest

from fsm_call.batch.examples import read_examples
from fsm_call.encoder.precedents import Wording, precedents_of, recalled
from fsm_call.jsontext import spell
from fsm_call.values.evidence import Evidence
from tests.judging.recorded import TOOLS
from tests.support import SETTING


def example(prompt, name=None, more=(), **parameters):
    expected = name and {"name": name, "parameters": parameters}
    return {"prompt": prompt, "now": "2025-01-06T09:00", "expected": expected, **dict(more)}


EXAMPLES = [
    example("Nag Priya about the rent tomorrow", "add_task", title="the rent", owner="Priya Shah", due="2025-01-07"),
    example("crank it to 25", "set_heating", celsius=25),
    example("toasty please", "set_heating", celsius=23),
    example("half of 40 degrees", "set_heating", celsius=20),
    example(
        "block friday 3pm for 2 hours",
        "create_event",
        title="Focus",
        start="2025-01-10T15:00:00Z",
        end="2025-01-10T17:00:00Z",
    ),
    example("rent on payday", "add_task", title="rent", due="2025-01-25"),
    example("bin this", "delete_event", {"context": "Selected: dentist"}, title="dentist"),
    example("drop _old", "delete_event", title="_old"),
    example("tax on payday", "add_task", {"now": None}, title="tax", due="2025-01-25"),
    example("heat the sauna to 90"),
    example("is it 20 degrees in here"),
    example("button up", "set_lock", locked=False),
    example("Button up!", "set_lock", locked=True),
]
PRECEDENTS = precedents_of(read_examples(EXAMPLES), TOOLS.functions, SETTING)


@pytest.mark.parametrize(
    ("prompt", "values"),
    [
        ("nag priya about the rent tomorrow.", [{"title": "the rent", "owner": "Priya Shah", "due": "2026-03-11"}]),
        ("nag Bob about the rent friday", [{"title": "the rent", "owner": "Robert Miller", "due": "2026-03-13"}]),
        ("CRANK it to nineteen!", [{"celsius": 19}]),
        ("crank it to 95", None),
        ("don't crank it to 25", None),
        ("toasty, please", [{"celsius": 23}]),
        ("half of 40 degrees", [{"celsius": 20}]),
        ("half of 50 degrees", None),
        (
            "block monday 9am for 1 hour",
            [{"title": "Focus", "start": "2026-03-16T09:00:00Z", "end": "2026-03-16T10:00:00Z"}],
        ),
        ("rent on payday", None),
        ("bin this", None),
        ("drop _new", None),
        ("tax on payday", None),
        ("heat the sauna to 90", []),
        ("heat the sauna to 20", None),
        ("is it 22 degrees in here?", []),
        ("button up", [{"locked": True}]),
    ],
)
def test_a_request_gets_the_call_of_the_example_that_it_matches(prompt, values):
    found = recalled(Wording(Evidence(prompt, SETTING), TOOLS.functions), PRECEDENTS, TOOLS.functions)
    assert (found and [proposal.values for proposal in found]) == values


def test_a_precedent_has_none_of_its_examples_words():
    assert not any(word in spell(PRECEDENTS).lower() for word in ("nag", "priya", "crank", "sauna", "the rent"))
