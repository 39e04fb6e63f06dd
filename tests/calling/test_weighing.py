import pytest

import fsm_call
from benchmarks.accuracy.calibrate import BLANK
from fsm_call.calling.questions import question_for
from fsm_call.calling.weighing import Intent, Reviewed, weigh
from fsm_call.proposal import Argument, Proposal
from fsm_call.signature import Signature

NAMES = ["a", "b", "c"]


def decide(is_command, chances, *calls, second=None, **thresholds):
    """Each call is a name, its arguments' probabilities, and the parameters that review doubts."""
    reviewed = [
        Reviewed(
            Proposal(name, {key: Argument(1, chance, "tagger") for key, chance in arguments.items()}),
            fsm_call.Call(name, dict.fromkeys(arguments, 1), unsure=unsure),
            set(arguments),
        )
        for name, arguments, unsure in calls or [("b", {}, [])]
    ]
    intent = Intent(is_command, dict(zip(NAMES, chances, strict=True)), second)
    return weigh(intent, reviewed, BLANK, fsm_call.Thresholds(**thresholds))


@pytest.mark.parametrize(
    ("is_command", "chances", "status", "options"),
    [
        (0.29, [0.01, 0.98, 0.01], "not_a_command", []),
        (0.31, [0.3, 0.6, 0.1], "show_help", NAMES),
        (0.69, [0.11, 0.79, 0.1], "show_help", NAMES),
        (0.71, [0.1, 0.6, 0.3], "clarify", ["b", "c"]),
        (0.35, [0.1, 0.81, 0.09], "clarify", ["b", "a"]),  # its confidence is 0.28
        (0.71, [0.1, 0.81, 0.09], "call", []),
    ],
)
def test_the_default_thresholds(is_command, chances, status, options):
    decision = decide(is_command, chances)
    assert (decision.status, decision.options, decision.name) == (status, options, "b" if status == "call" else None)
    assert decision.is_command == pytest.approx(is_command)
    assert decision.functions == pytest.approx(dict(zip(NAMES, chances, strict=True)))


def test_the_margin_counts_too():
    assert decide(0.95, [0.4, 0.55, 0.05], choice=0.5).status == "clarify"
    assert decide(0.95, [0.4, 0.55, 0.05], choice=0.5, margin=0.1).status == "call"


def test_a_doubted_value_leaves_little_confidence():
    decision = decide(1, [0, 1, 0], ("b", {"sure": 0.99, "doubted": 0.99}, ["doubted"]))
    assert (decision.status, decision.unsure) == ("clarify_arguments", ["doubted"]) and decision.confidence < 0.3


def test_without_confidence_the_weakest_value_is_asked_about():
    decision = decide(0.7, [0, 1, 0], ("b", {"x": 0.9, "y": 0.81, "z": 0.9}, []))
    assert (decision.status, decision.unsure) == ("clarify_arguments", ["y"])


def test_a_call_that_the_evidence_disputes_is_asked_about():
    decision = decide(0.9, [0.97, 0.02, 0.01])
    assert (decision.status, set(decision.options), decision.call) == ("clarify", {"a", "b"}, None)


def test_the_functions_of_several_calls_are_no_rivals():
    decision = decide(0.9, [0.5, 0.49, 0.01], ("b", {}, []), ("a", {"x": 1}, []))
    assert (decision.status, decision.name, [call.name for call in decision.further]) == ("call", "b", ["a"])
    assert decide(0.9, [0.5, 0.49, 0.01], ("b", {}, []), ("a", {"x": 1}, ["x"])).status == "clarify_arguments"


@pytest.mark.parametrize(("source", "unsure"), [("tagger", ["x"]), ("language model", [])])
def test_only_a_taggers_left_out_value_is_worth_a_question(source, unsure):
    reviewed = Reviewed(Proposal("b", {"x": Argument(1, 0.45, source)}), fsm_call.Call("b", {}, left_out=["x"]), set())
    decision = weigh(Intent(0.8, {"b": 1}), [reviewed], BLANK, fsm_call.Thresholds())
    assert (decision.status == "call", decision.unsure, decision.left_out) == (not unsure, unsure, ["x"])


@pytest.mark.parametrize(
    ("chances", "status"), [([0.1, 0.6, 0.3], "clarify_arguments"), ([0.05, 0.5, 0.45], "clarify")]
)
def test_a_likely_function_is_named_in_the_question_for_its_values(chances, status):
    lacking = Reviewed(Proposal("b", {}), fsm_call.Call("b", {}, missing=["day"]), set())
    decision = weigh(Intent(0.9, dict(zip(NAMES, chances, strict=True))), [lacking], BLANK, fsm_call.Thresholds())
    functions = {name: Signature(name, f"Book a {name}.", ()) for name in NAMES}
    asked = {"clarify": "Do you want to book a b or book a c?"}.get(status, "To book a b, can you tell me the day?")
    assert (decision.status, question_for(decision, functions)) == (status, asked)
