"""Every transition of the dialogue. It is Tuesday, 10 March 2026, in UTC."""

import json
import random

import pytest

from fsm_call import Call, InputError
from fsm_call.judging.replies import is_assent
from tests.judging.recorded import APP, PEOPLE, TEXT, Read, decide, function, tools_of

DENTIST = Read("create_event", "[title:dentist] [start:friday at 3pm]")
DELETE = Read("delete_event", "delete [title:yoga]")
PAY = Read("pay", "pay [to:Bob] [amount:50]")


def amendment(marked, name="create_event", check=4):
    return Read(name, marked, "amendment", check)


def answer(marked, name="create_event", check=4):
    return Read(name, marked, "answer", check)


@pytest.fixture(params=["decision", "row"])
def talk(request):
    """The last decision of some turns. Each goes back as `previous` itself, or through JSON as its row."""

    def last(*turns, previous=None, **options):
        for turn in turns:
            decision = decide(previous, *(turn if isinstance(turn, list) else [turn]), **options)
            previous = decision if request.param == "decision" else json.loads(json.dumps(decision.to_dict()))
        return decision

    return last


@pytest.mark.parametrize(
    ("reply", "start", "end"),
    [
        ("no, make it [start:4pm]", "13T16:00", "13T17:30"),
        ("make it [start:4]", "13T16:00", "13T17:30"),
        ("[start:saturday] instead", "14T15:00", "14T16:30"),
        ("until [end:6pm]", "13T15:00", "13T18:00"),
        ("[start:2pm], same end", "13T14:00", "13T16:30"),
        ("[start:2pm], [end:same end]", "13T14:00", "13T16:30"),
    ],
)
def test_a_correction_keeps_the_other_half_and_replaces_the_call(talk, reply, start, end):
    first = talk(booked := Read("create_event", "[title:dentist] [start:friday 3pm] to [end:4:30pm]"))
    second = talk(booked, amendment(reply))
    assert second.parameters == {"title": "dentist", "start": f"2026-03-{start}:00Z", "end": f"2026-03-{end}:00Z"}
    assert (second.status, second.replaces) == ("call", first.call)


def test_a_day_and_its_time_come_in_two_answers(talk):
    decision = talk(Read("create_event", "[title:dentist]"), answer("[start:friday]"), answer("[start:5pm]"))
    assert (decision.status, decision.parameters["start"], decision.replaces) == ("call", "2026-03-13T17:00:00Z", None)


@pytest.mark.parametrize(
    ("reply", "guests"),
    [
        ("also invite [guests:Ann Lee]", ["Robert Miller", "Priya Shah", "Ann Lee"]),
        ("without [guests:Bob]", ["Priya Shah"]),
        ("not [guests:Bob], [guests:Roth]", ["Priya Shah", "Ann Roth"]),
        ("just [guests:Roth] and [guests:Lee]", ["Ann Roth", "Ann Lee"]),
        ("without [guests:Bob] and [guests:Priya]", None),
    ],
)
def test_a_list_is_amended(talk, reply, guests):
    decision = talk(DENTIST._replace(marked=DENTIST.marked + " with [guests:bob] and [guests:priya]"), amendment(reply))
    assert decision.parameters.get("guests") == guests and decision.replaces


def test_a_corrected_change_keeps_its_sign(talk):
    cooler = Read("change_heating", "[delta:2] cooler")
    assert talk(cooler, amendment("no, [delta:3]", "change_heating")).parameters == {"delta": -3}


def test_the_apps_own_function_for_a_change_gets_the_earlier_values(talk):
    moved = talk(
        DENTIST, [Read("move_event", "move it to [new_start:monday]"), amendment("move it to [start:monday]", check=2)]
    )
    assert (
        moved.call == Call("move_event", {"title": "dentist", "new_start": "2026-03-16T15:00:00Z"})
        and not moved.replaces
    )
    assert talk(DENTIST, Read("delete_event", "delete [title:it]"), "yes").call == Call(
        "delete_event", {"title": "dentist"}
    )
    assert talk(DENTIST, Read("undo", "undo that")).call == Call("undo", {})


def test_small_talk_after_a_call_leaves_it_open_to_amendment(talk):
    assert talk(DENTIST, "thanks").status == "not_a_command"
    assert talk(DENTIST, "thanks", amendment("no, [start:4pm]")).replaces
    assert talk(DENTIST, "never mind", amendment("no, [start:4pm]")).call is None


def test_a_new_request_is_no_answer(talk):
    lunch, coffee = (
        Read("log_expense", "spent some on [what:lunch]"),
        Read("log_expense", "spent [amount:4] on [what:coffee]"),
    )
    decision = talk(lunch, [coffee._replace(check=2), answer("spent [amount:4] on coffee", "log_expense")])
    assert decision.parameters == {"what": "coffee", "amount": 4}
    assert talk(lunch, DENTIST).name == "create_event"


@pytest.mark.parametrize("words", ["{}", "sorry, {}", "on {} instead", "{}, not friday"])
def test_a_bare_value_is_a_reply_however_well_it_fits_a_search(talk, words):
    search = Read("report", words.format("[from:monday]"), check=6)
    amended = talk(DENTIST, [search, amendment(words.format("[start:monday]"), check=1)])
    assert (amended.parameters["start"], amended.replaces.name) == ("2026-03-16T15:00:00Z", "create_event")
    answered = talk(Read("create_event", "[title:dentist]"), [search, answer(words.format("[start:monday]"), check=1)])
    assert answered.question == "At what time on Monday, March 16?"


def test_readings_that_come_to_one_call_are_no_rivals(talk):
    booked = Read("create_event", "[title:dentist] [start:friday 3pm] to [end:4pm]")
    moved = talk(booked, [amendment("[start:monday]"), amendment("[end:monday]")])
    assert (moved.status, moved.parameters["end"]) == ("call", "2026-03-16T16:00:00Z")


def test_a_correction_is_no_request_while_a_choice_is_open(talk):
    both = [Read("add_task", "[title:yoga]"), Read("delete_event", "[title:yoga]")]
    assert talk(both, Read("report", "sorry, [from:monday]")).options == ["add_task", "delete_event"]


def test_a_sure_command_with_an_unsure_function_ends_a_question(talk):
    both = [Read(name, "note [title:tea] [start:5pm]") for name in ("create_event", "add_task")]
    assert talk(DELETE, both).status == "clarify" and talk(DELETE, both, "yes").status == "clarify"


def test_a_new_request_does_not_overwrite_the_last_call(talk):
    task = "[title:wait for the plumber]"
    assert talk(DENTIST, [Read("add_task", task, check=6), amendment(task, check=1)]).name == "add_task"
    heat = [Read("set_heating", "[celsius:21 degrees]", check=6), amendment("[amount:21 degrees]", "log_expense", 1)]
    assert talk(Read("log_expense", "[what:taxi] [amount:20]"), heat).name == "set_heating"
    two = "invite [guests:Roth] and [guests:Lee]"
    assert not talk(INVITED, [Read("invite", two, check=6), amendment(two, "invite", 1)], tools=INVITING).replaces


def test_a_command_is_no_title_just_because_one_was_asked_for(talk):
    both = [Read("set_heating", "heat to [celsius:20]", check=6), answer("[title:heat to 20]", "add_task", 1)]
    assert talk(Read("add_task", "add a task"), both).name == "set_heating"


def test_a_day_completes_a_range_that_broke_off(talk):
    done = talk(Read("create_event", "[title:gym] from [start:2pm] to [end:3pm] on"), answer("[start:monday]"))
    assert (done.status, done.parameters["end"]) == ("call", "2026-03-16T15:00:00Z")


def test_a_refusal_may_begin_with_second_thoughts(talk):
    assert talk(DELETE, "no wait, keep it").status == "not_a_command"


def test_a_text_with_words_of_its_own_may_be_a_new_request(talk):
    assert (
        talk(DENTIST, [Read("report", "show [from:monday]", check=6), amendment("show [start:monday]")]).name
        == "report"
    )
    assert talk(DENTIST, [Read("add_task", "[title:milk]", check=6), amendment("[title:milk]")]).name == "add_task"
    corrected = talk(DENTIST, [Read("add_task", "i mean [title:vet]", check=6), amendment("i mean [title:vet]")])
    assert (corrected.name, corrected.parameters["title"]) == ("create_event", "vet")


INVITING = tools_of([function("invite", "Invite.", "guests", guests={"type": "array", "items": PEOPLE})])
INVITED = Read("invite", "invite [guests:Bob] and [guests:Priya]")


def test_an_added_item_is_no_new_request(talk):
    both = [Read("invite", "add [guests:Roth]", check=6), amendment("add [guests:Roth]", "invite")]
    assert talk(INVITED, both, tools=INVITING).parameters["guests"] == ["Robert Miller", "Priya Shah", "Ann Roth"]


@pytest.mark.parametrize(
    ("word", "guests", "unsure"),
    [
        ("lose", ["Priya Shah"], []),
        ("only", ["Robert Miller"], []),
        *((unclear, ["Robert Miller"], ["guests"]) for unclear in ("nix", "no")),
    ],
)
def test_an_unknown_word_before_an_item_of_the_list_is_asked_about(talk, word, guests, unsure):
    decision = talk(INVITED, amendment(f"{word} [guests:Bob]", "invite"), tools=INVITING)
    assert (decision.parameters["guests"], decision.unsure) == (guests, unsure)


@pytest.mark.parametrize(
    ("reply", "days"),
    [
        ("[rule:fridays] too", "MO,WE,FR"),
        ("drop [rule:mondays]", "WE"),
        ("no, [rule:fridays]", "FR"),
        ("and make it [rule:fridays]", "FR"),
        ("[rule:every other friday] too", None),
        ("drop [rule:mondays] and add fridays", None),
    ],
)
def test_the_days_of_a_repeat_are_amended(talk, reply, days):
    tools = tools_of([function("repeat", "Repeat.", "rule", rule=TEXT | {"description": "An RRULE."})])
    decision = talk(Read("repeat", "[rule:mondays and wednesdays]"), amendment(reply, "repeat"), tools=tools)
    assert (decision.parameters if decision.status == "call" else None) == (
        days and {"rule": f"FREQ=WEEKLY;BYDAY={days}"}
    )


def test_in_there_is_the_last_calls_place(talk):
    room = {"enum": ["hall", "attic"], "type": "string"}
    tools = tools_of([function(name, "Do it.", "", room=room) for name in ("play", "mute")])
    first = Read("play", "play in the [room:attic]")
    assert talk(first, Read("mute", "mute it in there"), tools=tools).parameters == {"room": "attic"}
    assert talk(first, Read("mute", "mute all, but not in there"), tools=tools).parameters == {}
    assert talk(first, Read("mute", "is there a way to mute"), tools=tools).parameters == {}


@pytest.mark.parametrize(
    ("name", "reply", "status"),
    [
        ("cancel_order", "yes, cancel it", "call"),
        ("cancel_order", "cancel it", "not_a_command"),
        ("cancel_order", "ok, cancel", "not_a_command"),
        ("cancel_order", "ok, cancel it", "not_a_command"),
        ("undo_cancel", "yes, cancel it", "not_a_command"),
        ("delete_order", "yes, cancel it", "not_a_command"),
    ],
)
def test_a_yes_may_name_the_action_of_a_function_that_cancels(talk, name, reply, status):
    tools = tools_of([function(name, "End an order.", "", is_so=True)])
    assert talk(Read(name, "end my order"), reply, tools=tools).status == status


def test_a_day_that_does_not_exist_leaves_nothing_behind(talk):
    turns = Read("report", "a report"), answer("[from:september 31]", "report")
    assert (talk(*turns).status, talk(*turns).parameters) == ("clarify_arguments", {})


def test_a_value_out_of_range_is_asked_for_again(talk):
    asked = talk(heat := Read("set_heating", "set the heating"), too_hot := answer("[celsius:35]", "set_heating"))
    assert (asked.status, asked.missing) == ("clarify_arguments", ["celsius"]) and "5 to 30" in asked.question
    assert talk(heat, too_hot, answer("[celsius:25]", "set_heating")).call == Call("set_heating", {"celsius": 25})


@pytest.mark.parametrize("reply", ["none", "skip"])
def test_only_an_optional_value_can_be_skipped(talk, reply):
    assert talk(Read("add_task", "[title:mow] for [owner:ann]"), reply).call == Call("add_task", {"title": "mow"})
    assert talk(Read("add_task", "add a task"), reply).missing == ["title"]


@pytest.mark.parametrize("reply", [answer("not [start:tomorrow]"), "hmm", "yes"])
def test_what_is_no_answer_gets_the_question_again(talk, reply):
    first, again = talk(untimed := Read("create_event", "[title:dentist]")), talk(untimed, reply)
    assert (again.status, again.question, again.parameters) == (first.status, first.question, {"title": "dentist"})


@pytest.mark.parametrize(
    ("reply", "owner"), [("roth", "Ann Roth"), ("the first one", "Ann Lee"), ("the last", "Ann Roth")]
)
def test_one_of_two_people_is_picked(talk, reply, owner):
    assert talk(Read("add_task", "[title:mow] for [owner:ann]"), reply).parameters["owner"] == owner


@pytest.mark.parametrize(("reply", "locked"), [("yes", True), ("no", False), ("cancel", None), ("no wait, yes", None)])
def test_a_yes_or_a_no_gives_a_boolean(talk, reply, locked):
    definitions = [APP[8] | {"parameters": APP[8]["parameters"] | {"properties": {"locked": {"type": "boolean"}}}}]
    decision = talk(Read("set_lock", "the door"), reply, tools=tools_of(definitions))
    assert (decision.parameters or {}).get("locked") == locked


def test_a_yes_says_nothing_to_an_either_or_question(talk):
    assert talk(Read("set_lock", "the door"), "yes").missing == ["locked"]


def test_a_function_is_picked_from_two(talk):
    both = [Read("add_task", "[title:yoga]"), Read("delete_event", "[title:yoga]")]
    assert talk(both, ["the first one", *both]).call == Call("add_task", {"title": "yoga"})
    assert talk(both, ["delete", *both]).status == "confirm"
    assert talk(both, "ok").status == "clarify" and talk(both, "never mind").status == "not_a_command"


def test_a_yes_to_a_doubtful_call_makes_it_and_confirms_nothing(talk):
    assert talk(DENTIST._replace(check=0.3), "yes").status == "call"
    assert talk(DELETE._replace(check=0.3), "yes").status == "confirm"


def test_a_list_of_the_functions_leaves_nothing_open(talk):
    vague = [Read(name, "[title:yoga]", check=-1) for name in ("add_task", "delete_event")]
    assert talk(vague).status == "show_help" and talk(vague, "ok").status == "not_a_command"


def test_only_a_yes_confirms_and_only_once(talk):
    assert (talk(DELETE).status, talk(DELETE).is_destructive) == ("confirm", True)
    assert (
        (done := talk(DELETE, "maybe", "yes")).status == "call" and done.is_confirmed and done.call == talk(DELETE).call
    )
    assert talk(DELETE, "yes", "yes").status == talk(DELETE, "ok, cancel", "yes").status == "not_a_command"
    other = talk(PAY, amendment("yes, [to:Priya]", "pay"))
    assert (other.status, other.parameters["to"]) == ("confirm", "Priya Shah")


def test_without_confirming_a_destructive_call_is_a_call_but_an_open_question_stays_one(talk):
    assert (talk(DELETE, confirms=False).status, talk(DELETE, confirms=False).is_confirmed) == ("call", False)
    assert decide(decide(None, DELETE), "maybe", confirms=False).status == "confirm"


def test_a_yes_to_several_calls_gives_all():
    text = "delete [title:yoga] and delete chess", "delete yoga and delete [title:chess]"
    asked = decide(None, *(Read("delete_event", marked) for marked in text), is_several=True)
    done = decide(asked, "yes")
    assert [call.parameters["title"] for call in (done.call, *done.further)] == [
        "yoga",
        "chess",
    ] and "chess" in asked.question


@pytest.mark.parametrize("previous", [{"name": "nap"}, {"name": "pay", "parameters": {"to": "Gone", "amount": 5}}])
def test_a_previous_that_no_longer_fits_is_forgotten(previous):
    assert decide(previous, DENTIST).status == "call"
    assert decide(previous | {"status": "confirm"}, "yes").status == "not_a_command"


def test_a_malformed_previous_is_named():
    with pytest.raises(InputError, match="previous.missing"):
        decide({"name": "pay", "missing": "to"}, "five")


def test_the_call_that_an_app_edited_is_the_one_confirmed():
    row = decide(None, DELETE).to_dict() | {"parameters": {"title": "chess"}}
    assert decide(row, "yes").parameters == {"title": "chess"}


def test_no_destructive_call_without_assent_to_that_very_call():
    """The proposers are as wrong as can be: any text may be read as any call, with any confidence."""
    texts = [
        "yes",
        "ok",
        "no",
        "maybe",
        "sure?",
        "skip",
        "the first one",
        "yes, Priya",
        "delete yoga",
        "pay Bob 50",
        "it",
    ]
    marks = {"delete_event": ["title"], "pay": ["to", "amount"], "add_task": ["title", "owner"]}
    rng, confirmed = random.Random(0), 0

    def any_reading(text):
        name, words = rng.choice(list(marks)), text.split()
        for key, place in zip(marks[name], rng.sample(range(len(words)), len(words)), strict=False):
            words[place] = f"[{key}:{words[place]}]"
        return Read(
            name, " ".join(words), rng.choice(["request", "request", "answer", "amendment"]), rng.uniform(-2, 6), 4
        )

    for _ in range(150):
        last = None
        for text in rng.choices(texts, [4, 2, *[1] * 9], k=10):
            reads = [any_reading(said) for said in (text, text, last and last.state.prompt or text)]
            decision = decide(last and rng.choice([last, last.to_dict()]), text, *reads[: rng.randint(0, 3)])
            if decision.status == "call" and decision.name != "add_task":
                assert (
                    last.status == "confirm"
                    and is_assent(text)
                    and decision.call == last.call
                    and decision.is_confirmed
                )
                confirmed += 1
            last = decision
    assert confirmed > 20


def test_a_concession_or_a_value_from_the_screen_is_not_what_the_words_meant():
    assert decide(None, Read("add_task", "add [title:milk]")).state.understood == {"title": "milk"}
    delayed = decide(None, Read("delete_event", "delete [title:gym] in ten minutes", check=-3, check_of_rest=4))
    selected = decide(None, Read("delete_event", "delete [title:this one]"), context='{"selected": {"title": "gym"}}')
    assert delayed.unused and selected.parameters == {"title": "gym"}
    assert delayed.state.understood is selected.state.understood is None
