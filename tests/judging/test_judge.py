"""The status of a request on its own. It is Tuesday, 10 March 2026, in UTC."""

import subprocess
import sys

import pytest

from tests.judging.recorded import APP, DAY, TEXT, Read, decide, function, tools_of

TASK = "add [title:buy milk]"


@pytest.mark.parametrize(
    ("check", "status"), [(4, "call"), (0.9, "call"), (0.5, "clarify"), (-0.5, "clarify"), (-1, "not_a_command")]
)
def test_the_check_decides(check, status):
    assert decide(None, Read("add_task", TASK, check=check)).status == status


def test_an_atypical_request_is_asked_about_and_a_typical_one_only_helps_reading():
    assert decide(None, Read("add_task", TASK, is_typical=False)).status == "clarify"
    assert decide(None, Read("add_task", TASK, check=0.5, is_typical=True)).status == "clarify"
    assert decide(None, Read("report", "[from:today]", check=0.5, is_typical=True)).status == "call"


def test_a_word_that_a_description_gives_as_an_example_is_no_reference():
    tools = tools_of([function("weather", "Get it.", "place", place=TEXT | {"description": "Such as here or Oslo."})])
    assert decide(None, Read("weather", "weather [place:here]"), tools=tools).parameters == {"place": "here"}


def test_a_choice_with_no_words_needs_a_surer_checker_than_a_required_boolean():
    assert decide(None, Read("set_lock", "secure the door", check=1, unspoken={"locked": True})).status == "call"
    guessed = Read("add_task", TASK, check=1, unspoken={"owner": "Ann Lee"})
    assert (decide(None, guessed).unsure, decide(None, guessed._replace(check=4)).unsure) == (["owner"], [])


def test_a_choice_that_a_fallback_infers_stands_unless_the_checker_disagrees():
    tools = tools_of([function("rent", "Rent a car.", "", size={"enum": ["Compact", "Full-size"]})])
    read = Read("rent", "rent something spacious", unspoken={"size": "Full-size"}, source="fallback")
    agreed, disputed = (decide(None, read._replace(check=check), tools=tools) for check in (0.5, -0.5))
    assert (agreed.status, agreed.parameters, disputed.unsure) == ("call", {"size": "Full-size"}, ["size"])


def test_the_checker_alone_does_not_act_against_the_tagger():
    assert decide(None, Read("add_task", TASK, check=6, is_denied=True)).status == "clarify"


def test_the_thresholds_are_the_users():
    assert decide(None, Read("add_task", TASK, check=0.5), accept=0.6).status == "call"
    assert decide(None, Read("add_task", TASK, check=-0.5), reject=0.4).status == "not_a_command"


def test_the_best_candidate_is_taken_and_close_rivals_are_asked_about():
    task, event = Read("add_task", TASK, check=-2), Read("delete_event", TASK)
    assert decide(None, task, event).name == "delete_event"
    close = decide(None, task._replace(check=4), event)
    assert (close.status, close.question) == ("clarify", "Do you want to add a task or delete an event?")
    assert decide(None, task._replace(check=4), event._replace(check=2.9)).status == "clarify"  # 0.74 against 0.25
    vague = decide(None, task._replace(check=-1), event._replace(check=-1))
    assert (vague.status, vague.options) == ("show_help", [function["name"] for function in APP])


def test_two_readings_of_one_value_make_it_unsure():
    decision = decide(None, Read("add_task", TASK), Read("add_task", "add buy [title:milk]", check=3.8))
    assert (decision.status, decision.unsure) == ("clarify_arguments", ["title"])


@pytest.mark.parametrize(
    ("name", "marked", "unused"),
    [
        ("set_heating", "heat to [celsius:20] in ten minutes", ["in ten minutes"]),
        ("log_expense", "[amount:4] for [what:tea] with Priya", ["with Priya"]),
        ("pay", "pay [to:Priya] [amount:5] and Bob", ["and Bob"]),
    ],
)
def test_unused_words_are_named_and_the_rest_is_offered(name, marked, unused):
    offer = decide(None, Read(name, marked, check=-3, check_of_rest=4))
    assert (offer.status, offer.unused) == ("clarify_arguments", unused) and unused[0] in offer.question
    assert decide(offer, "yes").status == ("confirm" if name == "pay" else "call")
    assert decide(None, Read(name, marked, check=1, check_of_rest=4)).status != "call"


def test_a_number_inside_a_compound_is_not_left_unused():
    assert decide(None, Read("log_expense", "[amount:4] for a one-way [what:ticket]", check=1)).status == "call"


def test_a_date_in_a_reason_or_a_title_is_harmless():
    assert decide(None, Read("add_task", "we ran out yesterday, so " + TASK)).unused == []
    titled = decide(None, Read("create_event", "[title:buy tickets for friday] at [start:5pm]", check=1))
    assert (titled.status, titled.parameters["start"]) == ("call", "2026-03-10T17:00:00Z")


@pytest.mark.parametrize(
    ("name", "marked", "question"),
    [
        ("set_lock", "the door", "Lock or unlock?"),
        ("add_task", "add a task", "What is the title?"),
        ("create_event", "[title:dentist]", "For which day and time?"),
        ("create_event", "[title:dentist] [start:friday]", "At what time on Friday, March 13?"),
        (
            "create_event",
            "[title:gym] [start:friday at 7]",
            "Did you mean Friday, March 13, 7:00 AM or Friday, March 13, 7:00 PM?",
        ),
        ("report", "a report", "For which period?"),
        ("pay", "pay [to:ann] [amount:5]", "Did you mean Ann Lee or Ann Roth?"),
        ("pay", "pay [to:josé] [amount:5]", "Which one: Ann Lee, Ann Roth, Robert Miller, or Priya Shah?"),
        ("set_heating", "heat to [celsius:35]", "That has to be from 5 to 30. What is the celsius?"),
        ("pay", "pay [to:bob] [amount:1250.5]", "Pay someone: Robert Miller, amount 1250.5. Are you sure?"),
        (
            "create_event",
            "trag bitte [title:Zahnarzt] für [start:Freitag] ein",
            "Um wie viel Uhr am Freitag, 13. März?",
        ),
        ("report", "quiero un informe por favor", "¿Para qué período?"),
    ],
)
def test_questions(name, marked, question):
    assert decide(None, Read(name, marked)).question == question


def test_a_definition_gives_its_own_questions():
    own = function("wipe", "Wipe.", "what", is_so=True, what=TEXT | {"x-question": {"en": "Wipe what?"}}, day=DAY)
    own["parameters"]["x-question"] = "Really wipe {what}?"
    tools = tools_of([own])
    assert decide(None, Read("wipe", "wipe"), tools=tools).question == "Wipe what?"
    assert decide(None, Read("wipe", "wipe [what:the disk]"), tools=tools).question == "Really wipe the disk?"


@pytest.mark.parametrize("marked", ["delete [title:this one]", "delete [title:the selected event]", "delete it"])
def test_a_reference_takes_its_value_from_the_context(marked):
    context = '{"user": {"name": "Ann"}, "selected": {"type": "event", "title": "Yoga"}}'
    assert decide(None, Read("delete_event", marked), context=context).parameters == {"title": "Yoga"}


def test_a_pronoun_is_never_a_title():
    assert decide(None, Read("delete_event", "delete [title:it]")).missing == ["title"]


@pytest.mark.parametrize("marked", ["add orders-[title:api]", "add [title:call Tom] Baker"])
def test_a_value_that_is_cut_inside_a_name_is_unsure(marked):
    assert decide(None, Read("add_task", marked)).unsure == ["title"]


@pytest.mark.parametrize(
    ("marked", "unsure"),
    [
        ("[title:add 'After Eight]' please", ["title"]),
        ("add '[title:After Eight]'", []),
        ("add [title:Bob's 'Dune' talk]", []),
    ],
)
def test_a_value_has_both_marks_of_a_quotation_or_none(marked, unsure):
    assert decide(None, Read("add_task", marked)).unsure == unsure


@pytest.mark.parametrize(
    ("name", "marked", "unsure"),
    [
        ("add_task", 'add [title:fix the 5" pipe] for [owner:Priya], the 3" one is fine', []),
        ("add_task", "add [title:friday]", ["title"]),
        ("add_task", 'add "[title:Friday]"', []),
        ("add_task", "add [title:4.12.27] for [due:friday]", []),
        ("add_task", "add [title:book a table for friday]", []),
        ("add_task", 'add [title:call] about "[owner:Priya] notes"', ["owner"]),
    ],
)
def test_a_text_and_a_value_do_not_take_each_others_words(name, marked, unsure):
    assert decide(None, Read(name, marked)).unsure == unsure


def test_the_judge_and_the_reader_need_no_compiler():
    code = "import sys, fsm_call.judging.judge; print(sorted({'fsm_call.compiler', 'numba', 'numpy'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
