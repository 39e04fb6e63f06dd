"""`learn` on a few commands, and its folder in every place that takes a model."""

import json
import shutil
from pathlib import Path

import pytest

import fsm_call
from fsm_call.encoder.tagger import folder as folders
from fsm_call.training import run, schedule
from tests.support import LEARNED_FUNCTIONS, SMOL, call_text, reply_to, write_json

pytestmark = pytest.mark.slow

ROOMS = ["kitchen", "hall", "attic"]
LIGHT = {"room": {"enum": ROOMS}, "on": {"type": "boolean"}}
FUNCTIONS = [
    {"name": "light", "description": "Switch a light.", "parameters": LIGHT},
    {"name": "timer", "description": "Start a timer.", "parameters": {"minutes": {"type": "integer", "maximum": 500}}},
    {
        "name": "buy",
        "description": "Add to the shopping list.",
        "parameters": {"items": {"type": "array", "items": {"type": "string"}}},
    },
    {
        "name": "agenda",
        "description": "Show the calendar.",
        "parameters": {"day": {"type": "string", "format": "date"}},
    },
]


def example(prompt, name, **parameters):
    return {"prompt": prompt, "expected": {"name": name, "parameters": parameters}}


EXAMPLES = [
    example(f"turn {word} the {room} light", "light", on=word == "on", room=room)
    for word in ("on", "off")
    for room in ROOMS
]
EXAMPLES += [example(f"timer for {n} minutes", "timer", minutes=n) for n in (3, 10, 25, 40)]
EXAMPLES += [example(f"timer for {n} hours", "timer", minutes=60 * n) for n in (2, 3)]
EXAMPLES += [
    example(f"timer for {word} minutes", "timer", minutes=n) for word, n in (("ten", 10), ("five", 5), ("twelve", 12))
]
EXAMPLES += [
    example("buy " + " and ".join(items), "buy", items=items)
    for items in (["milk"], ["eggs", "rye bread"], ["tea", "jam"], ["rice"], ["soap", "figs"])
]
EXAMPLES += [{"prompt": "buy milk!", "expected": None}, example("start a timer", "timer")]
EXAMPLES += [
    example(f"{words} tomorrow", "agenda", day="2019-03-02") for words in ("agenda", "my plans", "schedule for")
]
EXAMPLES += [example("agenda for the 5th", "agenda", day="2019-03-05") | {"now": "2019-03-01T08:00"}]


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learned") / "home"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "_MOST_STEPS", 300)
        return folder, fsm_call.learn(FUNCTIONS, EXAMPLES, folder, SMOL, minutes=1.9)


@pytest.fixture(scope="module")
def decoder(learned):
    return fsm_call.Decoder(learned[0], dtype="float32")


def test_the_report(learned):
    assert learned[1].contradictions == [("examples: line 16", "examples: line 21")]
    assert any(line.startswith("after: ") and "whole calls" in line for line in learned[1].lines())


def test_the_encoder_answers_alone_what_it_can(alone):
    prompts = ["turn off the hall light", "timer for 17 minutes", "timer for 4 hours", "buy apples and olive oil"]
    assert [call.parameters for call in alone.decode_many(FUNCTIONS, prompts)] == [
        {"room": "hall", "on": False},
        {"minutes": 17},
        {"minutes": 240},
        {"items": ["apples", "olive oil"]},
    ]
    assert alone.decide(FUNCTIONS, prompts[1]).status == "call"
    assert alone.decide(FUNCTIONS, "who wrote the Moonlight Sonata").status == "not_a_command"


@pytest.fixture
def alone(learned, monkeypatch):
    """It fails if it needs the language model."""
    monkeypatch.setattr("llm_sdk.loading.load_model", None)
    return fsm_call.Decoder(learned[0])


def test_dates_and_numbers_are_read_and_never_recalled(alone):
    prompts = ["agenda tomorrow", "agenda for Friday", "timer for seven minutes", "timer for an hour and a half"]
    assert [call.parameters for call in alone.decode_many(FUNCTIONS, prompts, now="2031-12-31T09:00")] == [
        {"day": "2032-01-01"},
        {"day": "2032-01-02"},
        {"minutes": 7},
        {"minutes": 90},
    ]


def test_names_change_with_no_retraining(alone):
    rooms = ["hall", "Zoë's studio", *(f"store {number}" for number in range(5000))]
    functions = [
        FUNCTIONS[0] | {"description": "Lamps.", "parameters": LIGHT | {"room": {"enum": rooms}}},
        *FUNCTIONS[1:],
    ]
    new, gone = (alone.decide(functions, f"turn on the {room} light") for room in ("zoes studio", "kitchen"))
    assert (new.status, new.parameters) == ("call", {"room": "Zoë's studio", "on": True})
    assert (gone.status, gone.missing) == ("clarify_arguments", ["room"])


def test_it_asks_and_takes_the_answer(alone):
    asked = alone.decide(FUNCTIONS, "start a timer")
    assert (asked.status, asked.parameters, asked.missing) == ("clarify_arguments", {}, ["minutes"])
    given = alone.decide(FUNCTIONS, "twenty minutes", previous=asked)
    assert (given.status, given.parameters) == ("call", {"minutes": 20})
    assert alone.decide(FUNCTIONS, "no, make it 25", previous=given).parameters == {"minutes": 25}
    assert alone.decide(FUNCTIONS, "buy pears", previous=asked).name == "buy"


def test_a_chats_history_stands_for_the_last_decision(alone, learned):
    tools = [{"type": "function", "function": function} for function in FUNCTIONS]
    messages = [{"role": "user", "content": "start a timer"}]
    asked = reply_to(alone, messages=messages, tools=tools)
    assert asked["content"] == "How many minutes?"
    messages += [asked, {"role": "user", "content": "twenty minutes"}]
    (call,) = reply_to(fsm_call.Decoder(learned[0]), messages=messages, tools=tools)["tool_calls"]
    assert call["function"] == {"name": "timer", "arguments": '{"minutes": 20}'}


@pytest.mark.parametrize("prompt", ["don't turn on the hall light", "is the hall light on?", "undo"])
def test_a_mention_calls_nothing(alone, prompt):
    assert alone.decide(FUNCTIONS, prompt).status == "not_a_command"


def test_two_things_at_once(alone):
    calls = alone.decode_calls(FUNCTIONS, "turn off the hall light and timer for 9 minutes", 3)
    assert [call.parameters for call in calls] == [{"room": "hall", "on": False}, {"minutes": 9}]


def test_the_language_model_writes_what_a_call_cannot_do_without(decoder):
    call = decoder.decode(FUNCTIONS, "start a timer")
    assert call.missing == ["minutes"] and isinstance(call.parameters["minutes"], int)


def test_a_proposal_that_the_automaton_rejects_never_gets_out(decoder):
    assert decoder.decode(FUNCTIONS, "timer for 500 minutes").parameters == {"minutes": 500}
    call, decision = (ask(FUNCTIONS, "timer for 900 minutes") for ask in (decoder.decode, decoder.decide))
    assert fsm_call.compile(FUNCTIONS, SMOL).accepts(call_text(call.parameters, "timer")) and call.unsure == ["minutes"]
    assert (decision.status, decision.missing) == ("clarify_arguments", ["minutes"])
    assert decision.confidence <= 0.3 and "500" in decision.question


def test_changed_functions_are_named_and_go_to_the_language_model(decoder, caplog):
    weather = {"name": "weather", "description": "Get a city's weather.", "parameters": {"city": {"type": "string"}}}
    functions = [FUNCTIONS[0], FUNCTIONS[1] | {"parameters": {"length": {"type": "integer"}}}, weather]
    assert decoder.decode(functions, "What is the weather in Oslo?").parameters == {"city": "Oslo"}
    assert decoder.decode(functions, "timer for 17 minutes").parameters == {"length": 17}
    assert "new: weather; changed: timer" in caplog.text and "not on offer: agenda, buy" in caplog.text


def test_run_eval_and_serve_take_the_folder(cli, learned, decoder):
    options = ["--functions_definition", write_json("f.json", FUNCTIONS), "--model", learned[0]]
    assert json.loads(cli("run", "timer for 9 minutes", *options).stdout)["parameters"] == {"minutes": 9}
    cases = write_json("c.json", [example("buy Pears", "buy", items=["pears"])])
    assert "whole calls: 1/1" in cli("eval", cases, *options, "--ignore-case").stdout
    tools = [{"type": "function", "function": function} for function in FUNCTIONS]
    reply = reply_to(decoder, messages=[{"role": "user", "content": "buy pears"}], tools=tools)
    assert reply["tool_calls"][0]["function"]["arguments"] == '{"items": ["pears"]}'


def test_a_function_that_is_not_on_offer_is_no_command(decoder):
    tools, messages = [{"type": "function", "function": FUNCTIONS[1]}], [{"role": "user", "content": "buy pears"}]
    assert "tool_calls" not in reply_to(decoder, messages=messages, tools=tools, max_tokens=2)


def test_every_example_gets_its_call(alone):
    for row in (row for row in EXAMPLES if row["expected"] and row["expected"]["name"] in ("light", "buy")):
        if row["prompt"] != "buy milk":  # which another example contradicts
            decision = alone.decide(FUNCTIONS, row["prompt"])
            assert (decision.status, decision.call.to_dict(), decision.source) == ("call", row["expected"], "example")


def test_it_goes_on_from_a_folder_with_corrections_and_a_new_function(learned, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_MOST_STEPS", 300)
    monkeypatch.setattr("llm_sdk.loading.load_model", None)
    functions = [{"name": "hoover", "description": "Start the vacuum cleaner."}, *FUNCTIONS]
    added = [example(words, "hoover") for words in ("hoover", "vacuum the floor", "start hoovering", "clean the floor")]
    added.append(example("timer for 3 minutes", "timer", minutes=4))
    report = fsm_call.learn(functions, added, tmp_path / "next", start=learned[0])
    assert report.steps * 6 < learned[1].planned_steps
    assert any(line.startswith("still wrong: timer for 3 minutes: it gives minutes 3") for line in report.lines())
    decoder = fsm_call.Decoder(tmp_path / "next")
    calls = decoder.decode_many(functions, ["timer for 3 minutes", "please turn off the hall light", "vacuum please"])
    assert [call.parameters for call in calls] == [{"minutes": 4}, {"room": "hall", "on": False}, {}]


def test_a_kill_leaves_the_earlier_folder_whole(learned, tmp_path, monkeypatch):
    copy, replacing = shutil.copytree(learned[0], tmp_path / "copy"), folders.replacing
    model = folders.read_folder(copy)
    monkeypatch.setattr(folders, "replacing", lambda path: exit(1) if path.name == "manifest.json" else replacing(path))
    with pytest.raises(SystemExit):
        folders.write_folder(copy, model._replace(examples=()), SMOL)
    assert len(folders.read_folder(copy).examples) == len(EXAMPLES)
    monkeypatch.undo()
    folders.write_folder(copy, model, SMOL)
    (weights,) = copy.glob("*.safetensors")
    weights.write_bytes(weights.read_bytes()[:-1])
    with pytest.raises(fsm_call.InputError, match="is damaged"):
        fsm_call.Decoder(copy)


def test_a_seed_gives_one_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_MOST_STEPS", 20)
    monkeypatch.setattr("fsm_call.training.learn.measure", lambda *_: None)
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        fsm_call.learn(FUNCTIONS, EXAMPLES, tmp_path / name, SMOL, seed=seed)
    a, b, c = (folders.read_folder(tmp_path / name).tagger.trained.weights["functions.weight"] for name in "abc")
    assert (a == b).all() and (a != c).any()


@pytest.mark.parametrize(("seconds", "steps"), [(1000, 100), (50, 50), (0, 1)])
def test_the_schedule_ends_by_its_deadline(monkeypatch, seconds, steps):
    plan, taken = schedule.Schedule(100, seconds), []
    monkeypatch.setattr("time.monotonic", lambda: len(taken))  # a step takes a second
    for progress in plan.steps_until(1.0):
        taken.append(progress)
    assert plan.steps == steps


def test_another_folder_is_not_written_into(cli):
    Path("mine").mkdir()
    write_json("mine/notes.json", 1)
    files = write_json("e.json", EXAMPLES), "--functions_definition", write_json("f.json", FUNCTIONS)
    done = cli("learn", *files, "-o", "mine", "--model", SMOL)
    assert done.exit_code == 2 and "mine: is neither empty" in done.stderr


def test_a_list_of_enums_that_examples_leave_empty_or_unspelled(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_MOST_STEPS", 40)
    days = {"type": "array", "items": {"enum": ["sat", "sun", "mon"]}}
    functions = [{"name": "alarm", "description": "Set an alarm.", "parameters": {"days": days}}]
    examples = [example(f"{words} at weekends", "alarm", days=["sat", "sun"]) for words in ("alarm", "wake me", "ring")]
    examples += [example("one alarm", "alarm", days=[]), example("alarm on mon", "alarm", days=["mon"])]
    fsm_call.learn(functions, examples, tmp_path / "m", SMOL, minutes=1.9)
    assert fsm_call.Decoder(tmp_path / "m").decode(functions, "alarm at weekends").parameters == {
        "days": ["sat", "sun"]
    }


def test_going_on_learns_from_a_log_and_adapts_the_checker_without_growing(learned, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_MOST_STEPS", 300)
    log = [
        {"prompt": "timer for 8 minutes"},
        {"prompt": "Hall, dark"},
        example("hall dark", "light", room="hall", on=False),
    ]
    guesses, guess = [], run.TrainingRun.sure_guesses
    monkeypatch.setattr(run.TrainingRun, "sure_guesses", lambda *given: guesses.extend(guess(*given)) or guesses)
    fsm_call.learn(FUNCTIONS, log, tmp_path / "next", start=learned[0])
    assert [(own.prompt, *own.calls) for own in guesses] == [(log[0]["prompt"], fsm_call.Call("timer", {"minutes": 8}))]
    before, after = (folders.read_folder(folder) for folder in (learned[0], tmp_path / "next"))
    assert [own.prompt for own in after.examples[len(before.examples) :]] == ["hall dark"]  # a guess is not kept
    old, new = (model.adapted.update["encoder.layer.5.output.dense.up"] for model in (before, after))
    assert old.shape == new.shape and (old[:, :-8] == new[:, :-8]).all()
    assert 0 < abs(new - old).max() < abs(old[:, -8:]).max()  # it went on from the earlier ranks


@pytest.mark.parametrize("version", ["1", "2", "3", "3-votes"])
def test_it_goes_on_from_a_folder_of_each_version(version, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_MOST_STEPS", 10)
    start, added = Path(__file__).parent.parent / "fixtures" / f"learned-{version}", example("egg", "timer", minutes=7)
    fsm_call.learn(LEARNED_FUNCTIONS, [added], tmp_path / "next", start=start)
    assert fsm_call.Decoder(tmp_path / "next").decide(LEARNED_FUNCTIONS, "egg").parameters == {"minutes": 7}
