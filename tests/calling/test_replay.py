"""A model that is certain of the right call gets it through unchanged, on every path.

`make test-slow` replays a sample of each data set, and `make test-replay` all of it.
"""

import json
import random

import pytest

import fsm_call
from benchmarks.accuracy.cases import SINGLE, cases
from benchmarks.accuracy.commands import records
from benchmarks.outside import SHARED, spread
from fsm_call.compiler.conformity import in_declared_order
from fsm_call.compiler.functions.read import read_functions
from fsm_call.compiler.functions.values import read_schema
from tests.support import call_text, client_of, needs_shared, write_json

ALWAYS = fsm_call.Thresholds(0, 0, 0, 0)
STRING = {"type": "string"}


def function(name, /, required=(), description="", **properties):
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": description, "parameters": parameters}


def served(client, functions, messages, **body):
    tools = [{"type": "function", "function": known.as_tool()} for known in read_functions(functions).functions]
    response = client.post("/v1/chat/completions", json={"messages": messages, "tools": tools, **body}).json()
    calls = [call["function"] for call in response["choices"][0]["message"]["tool_calls"]]
    return [(call["name"], json.loads(call["arguments"])) for call in calls]


def assert_unchanged(decoder, client, functions, prompt, calls):
    def pairs(found):
        assert not any(call.left_out for call in found), prompt
        return [(call.name, call.parameters) for call in found]

    assert pairs(decoder.decode_calls(functions, prompt, 9)) == calls, prompt
    for choice in ("auto", "required"):
        assert served(client, functions, [{"role": "user", "content": prompt}], tool_choice=choice) == calls, prompt
    if len(calls) == 1:
        assert pairs([decoder.decode(functions, prompt)]) == calls, prompt
        decision = decoder.decide(functions, prompt, ALWAYS)
        # A decision may ask which of two things was meant, or for a value that isn't there. It never has another call.
        ((name, arguments),) = calls
        given = {key: value for key, value in arguments.items() if key not in decision.missing}
        assert pairs([decision.call]) == [(name, given)] if decision.call else name in decision.options, prompt
        assert not any(str(arguments[key]) in prompt.split() for key in decision.missing), prompt


def replay(certain, sample):
    """Whether a request asks for any call is another matter, so here each one counts as a command."""
    with client_of(certain(for_server=True), ALWAYS) as client:
        for functions, prompt, calls in sample:
            assert_unchanged(certain(*calls), client, functions, prompt, calls)
            if len(calls) == 1 and "null" not in calls[0][1].values():  # `extract` takes that string for no value
                schema = read_functions(functions).by_name[calls[0][0]].as_tool()["parameters"]
                name = read_schema(schema)[0].functions[0].name
                assert certain((name, calls[0][1])).extract(schema, prompt) == calls[0][1], prompt


def first_answer(options):
    """BFCL lists the values that count as right, at every depth; "" stands for none."""
    if isinstance(options, list):
        return [first_answer(item) for item in options]
    if not isinstance(options, dict):
        return options
    allowed = {key: [value for value in values if value != ""] for key, values in options.items()}
    return {key: first_answer(values[0]) for key, values in allowed.items() if values}


SIZES = [pytest.param(12, marks=pytest.mark.slow), pytest.param(None, marks=pytest.mark.replay, id="all")]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("category", [*SINGLE, "parallel"])
def test_bfcl(certain, category, size):
    sample, given = [], spread(cases(category), size)
    for case in given:
        compiled = certain()._engine.tools(case.functions).compiled
        calls = [(c.name, in_declared_order(compiled, c.name, first_answer(c.arguments))) for c in case.wanted.calls]
        if all(compiled.accepts(call_text(arguments, name)) for name, arguments in calls):  # a few break their schemas
            sample.append((case.functions, case.prompt, calls))
    assert len(sample) >= 0.8 * len(given)
    replay(certain, sample)


@needs_shared
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("data", ["commands", "requests"])
def test_real_requests_with_their_keys_in_any_order(certain, data, size):
    functions, rng, sample = json.loads((SHARED / data / "functions.json").read_text()), random.Random(0), []
    for row in spread(records(SHARED / data, "cases"), size):
        name, arguments = row["expected"]["name"], list(row["expected"]["parameters"].items())
        sample.append((functions, row["prompt"], [(name, dict(rng.sample(arguments, len(arguments))))]))
    replay(certain, sample)


FLIGHTS = function("flights", origin=STRING, destination=STRING, date=STRING)
WEATHER = function("weather", ["city"], city=STRING, metric={"enum": ["temperature", "wind"]})
LIGHT = function("light", ["room"], room=STRING, brightness={"type": "integer"}, color={"enum": ["red", "green"]})


def test_calls_that_the_request_does_not_spell(certain):
    sort = STRING | {"description": "The order of the results, such as price or rating."}
    one_each = [
        (
            FLIGHTS,
            "Flights from Oslo to NYC on 3 March 2027",
            {"origin": "Oslo", "destination": "New York", "date": "2027-03-03"},
        ),
        (function("quote", ticker=STRING, market=STRING, day=STRING), "Apple's share price", {"ticker": "AAPL"}),
        (
            function("translate", text=STRING, source=STRING, to=STRING),
            "Say cat in German",
            {"text": "cat", "to": "de"},
        ),
        (
            function("mail", to=STRING, subject=STRING, body=STRING),
            "Tell Ann I'm late",
            {"to": "Ann", "subject": "Delay"},
        ),
        (function("shell", ["command"], command=STRING), "list c drive", {"command": "dir C:\\"}),
        (FLIGHTS, "билеты москва", {"destination": "Москва"}),
        (
            function("hotel", city=STRING, country=STRING, name=STRING),
            "Hotel in Singapore",
            {"city": "Singapore", "country": "Singapore"},
        ),
        (function("search", query=STRING, sort=sort, shop=STRING), "What is the price of milk?", {"query": "milk"}),
        (LIGHT, "Kitchen light green at 35 percent", {"room": "kitchen", "color": "green", "brightness": 35}),
    ]
    sample = [([tool], prompt, [(tool["name"], arguments)]) for tool, prompt, arguments in one_each]
    cities = [("weather", {"city": city}) for city in ("Paris", "New York", "Rome")]
    dice = [("roll", {"sides": sides}) for sides in (6, 6, 20)]
    sample.append(([WEATHER], "Weather in Paris, NYC and Rome?", cities))
    sample.append(([function("roll", ["sides"], sides={"type": "integer"})], "Roll a d6 twice, then a d20", dice))
    replay(certain, sample)


@pytest.mark.parametrize("temperature", [0, 0.3])
@pytest.mark.parametrize("role", ["system", "assistant"])
def test_values_from_any_message(certain, role, temperature):
    calls = [("weather", {"city": city}) for city in ("Paris", "Rome")]
    messages = [{"role": role, "content": "The trip goes to Paris and Rome."}, {"role": "user", "content": "Weather?"}]
    with client_of(certain(*calls, for_server=True)) as client:
        assert served(client, [WEATHER], messages, temperature=temperature) == calls


@pytest.mark.parametrize("choice", ["auto", "required"])
def test_a_model_that_polls_is_not_pushed_to_another_function(certain, choice):
    functions = [function(name, ["job"], job=STRING) for name in ("get_status", "delete_job")]
    made = {"id": "1", "function": {"name": "get_status", "arguments": '{"job": "a7"}'}}
    messages = [{"role": "user", "content": "Wait for job a7"}, {"role": "assistant", "tool_calls": [made]}]
    messages.append({"role": "tool", "tool_call_id": "1", "content": "running"})
    with client_of(certain(("get_status", {"job": "a7"}), for_server=True)) as client:
        assert served(client, functions, messages, tool_choice=choice) == [("get_status", {"job": "a7"})]


def test_the_command_line(cli, certain, monkeypatch, qwen):
    arguments = {"origin": "Oslo", "destination": "New York"}
    monkeypatch.setattr("fsm_call.batch.answers.Settings.engine", lambda *_: certain()._engine)
    tools, schema = write_json("f.json", [FLIGHTS]), write_json("s.json", FLIGHTS["parameters"])
    common = ["Flights from Oslo to NYC", "--model", qwen]

    def row(name, *command):
        monkeypatch.setattr("fsm_call.batch.answers.Settings.engine", lambda *_: certain((name, arguments))._engine)
        done = cli(*command, *common)
        return json.loads(done.stdout), done.stderr

    plain, warnings = row("flights", "run", "--functions_definition", tools)
    assert plain == {"prompt": common[0], "name": "flights", "parameters": arguments}
    assert "line 1: unsure of destination" in warnings
    decided, _ = row(
        "flights", "run", "--functions_definition", tools, "--decide", "--reject-below", 0, "--clarify-from", 0
    )
    assert (decided["parameters"], decided["unsure"]) == (arguments, ["destination"])
    extracted, _ = row(read_schema(FLIGHTS["parameters"])[0].functions[0].name, "extract", "--schema", schema)
    assert extracted == {"prompt": common[0], "value": arguments, "unsure": ["destination"]}
