from xml.etree import ElementTree

from fsm_call.batch.evaluate import trust
from fsm_call.batch.evaluate.cases import from_own
from fsm_call.batch.evaluate.plot import plot
from fsm_call.compiler.functions.read import read_functions

FUNCTIONS = read_functions(
    [
        {"name": "pay", "parameters": {"sum": {"type": "integer"}}, "annotations": {"destructiveHint": True}},
        {"name": "look", "annotations": {"readOnlyHint": True}},
    ]
).by_name
FIVE, NINE, BARE, LOOK = (
    *({"name": "pay", "parameters": values} for values in ({"sum": 5}, {"sum": 9}, {})),
    {"name": "look", "parameters": {}},
)
OUTCOMES = [
    trust.Outcome({"status": status, "confidence": confidence, **got}, from_own(wanted), FUNCTIONS)
    for status, confidence, got, wanted in [
        ("call", 0.85, FIVE, None),
        ("call", 0.85, LOOK, None),
        ("call", 0.75, NINE, FIVE),
        ("call", 0.97, FIVE, FIVE),
        ("clarify_arguments", 0.3, FIVE, FIVE),
        ("clarify_arguments", 0.3, NINE, FIVE),
        ("not_a_command", 0.0, {}, FIVE),
        ("clarify_arguments", 0.3, BARE | {"missing": ["sum"]}, BARE),
        ("call", 0.75, NINE, BARE),
    ]
]


def test_the_figures():
    assert trust.figures(OUTCOMES) == {
        "unasked actions": (1, 2),
        "wrong calls": (2, 7),
        "right calls held back": (2, 5),
        "missing values named": (1, 2),
        "incomplete requests called": (1, 2),
    }


def test_a_higher_threshold_trades_wrong_calls_for_held_ones():
    table = trust.by_threshold(OUTCOMES)
    counts = [[share.right for share in table[least].values()] for least in (0.0, 0.8, 0.99)]
    assert counts == [[1, 3, 1], [1, 0, 2], [0, 0, 3]]
    lines = ElementTree.fromstring(plot(table)).findall("{*}polyline")
    assert [len(line.get("points").split()) for line in lines] == [len(table)] * 3
