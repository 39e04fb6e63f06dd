"""Questions, answers and mentions with no teaching. `tests/training/test_learn.py` has them for a learned folder."""

import json
from datetime import date, datetime, time, timedelta

import pytest

import fsm_call
from benchmarks.accuracy.commands import records
from benchmarks.outside import SHARED
from tests.support import GRANITE, needs_shared, reply_to, write_json

NOW = "2026-03-10T09:00"


def log_expense(what: str, amount: float):
    """Log an expense.

    Args:
        what: What was bought.
        amount: The price in euros.
    """


def add_task(title: str, day: date):
    """Add a task to the to-do list."""


@fsm_call.destructive
def delete_task(title: str):
    """Delete a task from the to-do list."""


APP = [log_expense, add_task, delete_task]


@pytest.fixture(scope="module")
def decoder():
    return fsm_call.Decoder(GRANITE, timezone="Europe/Berlin", locale="en_US")


def talk(decoder, *lines, previous=None):
    for line in lines:
        previous = decoder.decide(APP, line, previous=previous, now=NOW)
    return previous


def test_a_value_is_asked_for_given_and_corrected(decoder):
    asked = talk(decoder, "log an expense for coffee")
    assert (asked.status, asked.parameters, asked.missing) == ("clarify_arguments", {"what": "coffee"}, ["amount"])
    assert asked.question.endswith("What is the price in euros?") and asked.spans == {"what": (19, 25)}
    given = talk(decoder, "four fifty", previous=asked)
    assert (given.status, given.parameters) == ("call", {"what": "coffee", "amount": 4.5})
    assert talk(decoder, "no, make it 5.20", previous=given).parameters == {"what": "coffee", "amount": 5.2}


@pytest.mark.parametrize(
    ("reply", "status", "name"),
    [
        ("never mind", "not_a_command", None),
        ("who wrote Emma?", "clarify_arguments", "log_expense"),
        ("Delete the task buy milk", "confirm", "delete_task"),
    ],
)
def test_a_reply_that_is_no_answer(decoder, reply, status, name):
    previous = {"name": "log_expense", "parameters": {"what": "tea"}, "missing": ["amount"]}
    decision = talk(decoder, reply, previous=previous)
    assert (decision.status, decision.name) == (status, name)


def test_only_a_yes_confirms_a_deletion_and_only_once(decoder):
    asked = talk(decoder, "Delete the task buy milk")
    assert (asked.status, asked.is_destructive, asked.is_confirmed) == ("confirm", True, False)
    assert talk(decoder, "no", previous=asked).status == "not_a_command"
    assert (confirmed := talk(decoder, "yes", previous=asked)).is_confirmed and confirmed.call == asked.call
    assert talk(decoder, "yes", previous=confirmed).status == "not_a_command"


def test_a_yes_to_a_value_confirms_no_deletion(decoder):
    decision = talk(decoder, "yes", previous={"name": "delete_task", "parameters": {"title": "x"}, "unsure": ["title"]})
    assert (decision.status, decision.unsure, decision.is_confirmed) == ("confirm", [], False)


def test_one_of_two_options_is_picked(decoder):
    previous = {"status": "clarify", "options": ["add_task", "delete_task"], "prompt": "the task buy milk"}
    assert talk(decoder, "the second one", previous=previous).call == fsm_call.Call(
        "delete_task", {"title": "buy milk"}
    )


def test_a_malformed_previous_is_named(decoder):
    with pytest.raises(fsm_call.InputError, match="previous.missing"):
        talk(decoder, "five", previous={"name": "log_expense", "missing": "amount"})


@pytest.mark.parametrize("previous", [{"name": "nap"}, {"name": "log_expense", "parameters": {"amount": "lots"}}])
def test_a_previous_that_no_longer_fits_counts_as_none(decoder, previous):
    assert talk(decoder, "five", previous=previous) == talk(decoder, "five")


@needs_shared
def test_reported_negations_and_questions_are_left_alone(decoder):
    cases = [row for row in records(SHARED / "reports", "cases") if row["expected"] is None]
    assert {decoder.decide(row["functions"], row["prompt"]).status for row in cases} == {"not_a_command"}


def test_the_server_answers_a_negation_in_text(certain):
    tools = [{"type": "function", "function": {"name": "unlock_door", "description": "Unlock the front door."}}]
    for prompt, calls in (("Unlock the front door", True), ("Don't unlock the front door", False)):
        decoder, messages = certain(("unlock_door", {}), for_server=True), [{"role": "user", "content": prompt}]
        assert ("tool_calls" in reply_to(decoder, messages=messages, tools=tools, max_tokens=40)) == calls


def test_chat_and_files_take_a_conversation(cli):
    tools = [{"name": "set_timer", "description": "Start a timer.", "parameters": {"minutes": {"type": "integer"}}}]
    options = ["--functions_definition", write_json("f.json", tools), "--model", GRANITE]
    done = cli("chat", *options, input="start a timer\n\nan hour and a half\n")
    assert done.stdout.splitlines() == ["How many minutes?", 'call: set_timer {"minutes": 90}']
    case = {"prompt": "ten", "previous": {"name": "set_timer", "parameters": {}, "missing": ["minutes"]}}
    cases = write_json("c.json", [case | {"expected": {"name": "set_timer", "parameters": {"minutes": 10}}}])
    report = json.loads(cli("eval", cases, *options, "--plot", "p.svg", "--json").stdout)
    assert report["whole calls"] == {"right": 1, "of": 1} and report["thresholds"][0]["wrong calls"]["right"] == 0


def test_invoke_gives_real_dates_in_the_users_zone(decoder):
    def book(start: datetime, length: timedelta):
        """Book a meeting."""
        return start.isoformat(), length

    def wake(day: date, at: time):
        """Set an alarm."""
        return day, at.replace(tzinfo=None)

    call = decoder.decode([book], "Book a meeting tomorrow at 12:30 for an hour and a half", now=NOW)
    assert call.invoke() == ("2026-03-11T12:30:00+01:00", timedelta(minutes=90))
    assert decoder.decode([wake], "Wake me on Friday at 6:15 am", now=NOW).invoke() == (date(2026, 3, 13), time(6, 15))


def test_extract_gives_null_for_what_the_text_lacks(decoder):
    schema = {"type": "object", "properties": dict.fromkeys(("name", "city"), {"type": ["string", "null"]})}
    assert decoder.extract(schema | {"required": ["name", "city"]}, "Ada Byrne writes code.") == {
        "name": "Ada Byrne",
        "city": None,
    }


def test_a_list_of_the_functions_leaves_nothing_open(decoder):
    shown = {"status": "show_help", "options": [function.__name__ for function in APP], "prompt": "tea for 3 euros"}
    assert talk(decoder, "ok", previous=shown).call is None
