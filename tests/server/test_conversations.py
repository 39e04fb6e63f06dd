"""Turn by turn, with a model that wants to write given texts."""

import json

import pytest

from tests.support import client_of, reply_to, speaking, tagged

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER, DONE = ({"type": "function", "function": {"name": name, "parameters": CITY}} for name in ("weather", "done"))
PARIS, ROME, LIMA = (("weather", {"city": city}) for city in ("Paris", "Rome", "Lima"))
ASKED = [{"role": "user", "content": "Weather in Paris and Rome?"}]
FORMAT = {"type": "json_schema", "json_schema": {"name": "done", "schema": CITY}}


def answered(*calls):
    made = [{"id": own["city"], "function": {"name": name, "arguments": json.dumps(own)}} for name, own in calls]
    results = [{"role": "tool", "tool_call_id": call["id"], "content": f"{call['id']}: dry"} for call in made]
    return [*ASKED, {"role": "assistant", "tool_calls": made}, *results]


def gist(message):
    calls = [own["function"] for own in message.get("tool_calls", ())]
    return message["content"], [(call["name"], json.loads(call["arguments"])) for call in calls]


@pytest.mark.parametrize(
    ("wishes", "body", "text", "calls"),
    [
        (["Hello."], {}, "Hello.", []),
        (["Dry."], {"messages": [*answered(PARIS), {"role": "developer", "content": "Be brief."}]}, "Dry.", []),
        ([tagged(PARIS, ROME)], {"max_tokens": 28}, None, [PARIS]),  # a stub of the second would be invoked
        ([tagged(PARIS, ROME)], {}, None, [PARIS, ROME]),
        ([f"One moment.\n{tagged(PARIS)}"], {}, "One moment.\n", [PARIS]),
        ([tagged(PARIS, ROME, LIMA)], {}, None, [PARIS, ROME, LIMA]),
        ([tagged(ROME)], {"messages": answered(PARIS)}, None, [ROME]),
        ([tagged(PARIS, ROME)], {"messages": answered(PARIS)}, None, [PARIS, ROME]),
        ([tagged(PARIS), "Dry."], {"messages": answered(PARIS)}, None, [PARIS]),  # it may be polling
        ([tagged(PARIS)], {"messages": [*answered(PARIS), *ASKED]}, None, [PARIS]),
        ([tagged(PARIS), "Dry."], {"tool_choice": "none"}, "Dry.", []),
        (["Dry.</tool_call>", "Dry."], {}, "Dry.", []),
        (["one two three"], {"stop": ["o th", "e t."]}, "one tw", []),
        ([f"One moment.\n{tagged(PARIS)}"], {"response_format": FORMAT}, None, [PARIS]),
        (["<p>Dry.</p>"], {"tool_choice": "none"}, "<p>Dry.</p>", []),
        (["Hello."], {"messages": [{"role": "user", "content": ""}], "tools": []}, "Hello.", []),
        (["Dry.", tagged(("done", {"city": "Rome"}))], {"response_format": FORMAT}, '{"city": "Rome"}', []),
        (
            [tagged(PARIS), tagged(("done", {"city": "Paris"}))],
            {"messages": answered(PARIS), "tool_choice": "required", "tools": [WEATHER, DONE]},
            None,
            [PARIS],
        ),
    ],
)
def test_a_turn(qwen, wishes, body, text, calls):
    message = reply_to(speaking(qwen, lambda _: wishes), **{"messages": ASKED, "tools": [WEATHER]} | body)
    assert gist(message) == (text, calls)


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("chat/completions", {"messages": ASKED, "tools": [WEATHER]}),
        ("responses", {"input": ASKED, "tools": [{"type": "function", **WEATHER["function"]}]}),
        ("messages", {"messages": ASKED, "tools": [{"name": "weather", "input_schema": CITY}], "max_tokens": 99}),
    ],
)
@pytest.mark.parametrize("stream", [False, True])
def test_a_response_carries_its_doubts(certain, route, body, stream):
    for calls, doubts in (([PARIS, ROME], None), ([PARIS, LIMA], '[{},{"unsure":["city"]}]')):
        with client_of(certain(*calls, for_server=True)) as client:
            text = client.post(f"/v1/{route}", json=body | {"stream": stream}).text.replace(" ", "")
        assert f'"doubts":{doubts}' in text if doubts else "doubts" not in text


def test_results_stand_in_the_order_of_their_calls_and_the_tools_stay_in_view(qwen):
    prompts, (*asked, first, second) = [], answered(PARIS, ROME)
    decoder = speaking(qwen, lambda prompt: prompts.append(prompt) or ["Dry."])
    reply_to(decoder, messages=[*asked, second, first], tools=[WEATHER])
    assert prompts[0].index("<tools>\n{") < prompts[0].index("Paris: dry") < prompts[0].index("Rome: dry")


def test_a_turn_only_feeds_what_is_new(tiny_qwen):
    import fsm_call

    decoder, fed, messages = fsm_call.Decoder(tiny_qwen), [], []
    runtime = decoder._engine.model.runtime
    run = runtime.run
    runtime.run = lambda extensions: (
        fed.append(fed.pop() + sum(len(own.tokens) for own in extensions)) or run(extensions)
    )
    for _ in range(5):
        fed.append(0)
        messages.append({"role": "user", "content": "Tell me more about it. " * 10})
        reply_to(decoder, messages=messages, tools=[WEATHER], tool_choice="none", max_tokens=1)
        messages.append({"role": "assistant", "content": "Very well."})
    assert fed[4] <= fed[1] < fed[0]


def test_fields_that_change_nothing_are_ignored_with_one_line(qwen, caplog):
    harmless = {"prompt_cache_key": "k", "service_tier": "auto", "reasoning_effort": "none", "keep_alive": -1}
    harmless |= {"chat_template_kwargs": {"enable_thinking": False}, "store": True}
    (history := answered(PARIS))[1]["tool_calls"][0]["function"]["arguments"] = {"city": "Paris"}
    for _ in range(2):
        assert reply_to(speaking(qwen, lambda _: ["Dry."]), messages=history, **harmless)["content"] == "Dry."
    assert caplog.text.count("keep_alive") == 1


@pytest.mark.parametrize(("as_text", "status"), [(True, 200), (False, 400)])
def test_deep_arguments_in_the_history(qwen, as_text, status):
    deep = '{"a": ' * 600 + "1" + "}" * 600
    (history := answered(PARIS))[1]["tool_calls"][0]["function"]["arguments"] = deep if as_text else "DEEP"
    body = json.dumps({"messages": history, "tools": [WEATHER]}).replace('"DEEP"', deep)
    with client_of(speaking(qwen, lambda _: ["Dry."])) as client:
        assert client.post("/v1/chat/completions", content=body).status_code == status


@pytest.mark.parametrize("role", ["system", "user", "tool"])
def test_a_message_past_the_context_never_reaches_the_model_s_thread(tiny_qwen, role):
    import fsm_call

    decoder, messages = fsm_call.Decoder(tiny_qwen), [*ASKED, {"role": role, "content": "word " * 700_000}, *ASKED]
    decoder._engine.reply = None
    with client_of(decoder) as client:
        error = client.post("/v1/chat/completions", json={"messages": messages}).json()["error"]
    assert error["code"] == "context_length_exceeded"


def test_a_value_of_a_schema_carries_its_doubts(certain):
    with client_of(certain(("extract", {"city": "Lima"}), for_server=True)) as client:
        answer = client.post("/v1/chat/completions", json={"messages": ASKED, "response_format": FORMAT}).json()
    assert answer["choices"][0]["doubts"] == [{"unsure": ["city"]}]
