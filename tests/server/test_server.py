import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import openai
import pytest
from starlette.testclient import TestClient

from benchmarks.servers import our_server
from fsm_call.batch.answers import Settings
from fsm_call.calling import engine
from fsm_call.server.app import create_app
from tests.support import SMOL, call_text

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [
    {
        "type": "function",
        "function": {"name": "get_weather", "description": "Get the weather in a city.", "parameters": CITY},
    },
    {"type": "function", "function": {"name": "mute_phone", "description": "Silence the phone."}},
]
ASK = {
    "model": "any",
    "messages": [{"role": "user", "content": "What is the weather in Oslo?"}],
    "tools": TOOLS,
    "max_tokens": 30,
}
KEY = {"authorization": "Bearer secret"}


@pytest.fixture(scope="module")
def url():
    with our_server(
        SMOL, "--dtype", "float32", "--api-key", "secret", "--max-queue", "4", "--max-body", "20000"
    ) as found:
        yield found.url


@pytest.fixture
def client(url):
    return openai.OpenAI(base_url=url, api_key="secret", max_retries=0)


@pytest.mark.parametrize("stream", [False, True])
def test_a_tool_loop_ends(client, stream):
    def complete(messages):
        if not stream:
            return client.chat.completions.create(**ASK | {"messages": messages})
        with client.chat.completions.stream(
            **ASK | {"messages": messages, "max_tokens": 200}, stream_options={"include_usage": True}
        ) as events:
            return events.until_done().current_completion_snapshot

    first = complete(ASK["messages"])
    call = first.choices[0].message.tool_calls[0]
    assert (call.function.name, json.loads(call.function.arguments)) == ("get_weather", {"city": "Oslo"})
    assert first.choices[0].finish_reason == "tool_calls" and first.usage.completion_tokens > 5
    second = complete(
        [*ASK["messages"], first.choices[0].message, {"role": "tool", "tool_call_id": call.id, "content": "4 C, rain"}]
    )
    assert second.choices[0].message.content and not second.choices[0].message.tool_calls


MUTE = {"type": "function", "function": {"name": "mute_phone"}}


@pytest.mark.parametrize(
    ("said", "prompt", "city"),
    [("It rains in Oslo.", "And in Rome?", "Rome"), ("It rains in Oslo.", "Thanks!", None), (None, "Rome", "Rome")],
)
def test_a_model_without_a_tool_format_follows_up(client, said, prompt, city):
    call = {"id": "1", "type": "function", "function": {"name": "get_weather", "arguments": '{"city": "Oslo"}'}}
    turns = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "1", "content": "rain"}]
    earlier = [*ASK["messages"], *turns] if said else [{"role": "user", "content": "What is the weather?"}]
    messages = [
        *earlier,
        {"role": "assistant", "content": said or "In which city?"},
        {"role": "user", "content": prompt},
    ]
    message = client.chat.completions.create(**ASK | {"messages": messages, "max_tokens": 60}).choices[0].message
    assert [json.loads(own.function.arguments)["city"] for own in message.tool_calls or ()] == [city] * bool(city)
    assert city or (message.content and "tool_call" not in message.content)


@pytest.mark.parametrize(
    ("choice", "prompt", "name"),
    [("none", "Weather in Oslo?", None), ("auto", "Who wrote Emma?", None), ("required", "Silence it", "mute_phone")]
    + [(MUTE, "Weather in Oslo?", "mute_phone")]
    + [
        (
            {"type": "allowed_tools", "allowed_tools": {"mode": "required", "tools": [MUTE]}},
            "Weather in Oslo?",
            "mute_phone",
        )
    ],
)
def test_every_tool_choice(client, choice, prompt, name):
    request = ASK | {
        "messages": [{"role": "user", "content": prompt}],
        "tool_choice": choice,
        "parallel_tool_calls": False,
    }
    calls = client.chat.completions.create(**request).choices[0].message.tool_calls
    assert [call.function.name for call in calls or ()] == [name] * bool(name)


@pytest.mark.parametrize(
    "change",
    [
        {"n": 0},
        {"logprobs": True},
        {"reasoning_effort": "high"},
        {"chat_template_kwargs": {"enable_thinking": True}},
        {"guided_regex": "a+"},
        {"audio": {}},
        {"response_format": {"type": "json_schema", "json_schema": {"schema": "/etc/hostname"}}},
        {"response_format": {"type": "yaml"}},
        {"tools": [{"type": "web_search"}]},
        {"messages": [{"role": "user", "content": [{"type": "image_url"}]}]},
        {"messages": []},
    ]
    + [
        {"tool_choice": "maybe"},
        {"tools": [{"function": {"name": "f", "parameters": {"a": {"type": "x"}}}}], "stream": True},
    ],
)
def test_what_cannot_be_honoured_is_named(url, change):
    response = httpx.post(f"{url}/chat/completions", json=ASK | change, headers=KEY)
    assert (response.status_code, response.json()["error"]["param"]) == (400, next(iter(change)))


def test_the_other_routes_and_the_guards(url, client):
    assert [model.id for model in client.models.list()] == [SMOL]
    assert httpx.get(f"{url}/models").status_code == 401
    assert httpx.post(f"{url}/chat/completions", content=b"x" * 30_000, headers=KEY).status_code == 413
    assert httpx.post(f"{url}/chat/completions", content=b"{", headers=KEY).status_code == 400
    decision = httpx.post(
        f"{url}/decide", json={"prompt": "Silence my phone", "tools": TOOLS}, headers=KEY, timeout=60
    ).json()
    assert (decision["status"], decision["name"]) == ("call", "mute_phone")


def test_a_full_queue_gets_429_and_clients_that_leave_free_it(url):
    long = {"type": "object", "properties": {"s": {"type": "string", "minLength": 90_000}}, "required": ["s"]}
    tools = [{"function": {"name": "f", "parameters": long}}]
    request = ASK | {"tools": tools, "tool_choice": "required", "max_tokens": 5000}

    def ask(_):
        try:
            return httpx.post(f"{url}/chat/completions", json=request, headers=KEY, timeout=3).status_code
        except httpx.TimeoutException:
            return 0

    with ThreadPoolExecutor(6) as threads:
        assert sorted(threads.map(ask, range(6))) == [0, 0, 0, 0, 429, 429]
    assert any(httpx.get(url.replace("/v1", "/health")).json()["requests"] == 0 or time.sleep(0.2) for _ in range(50))


def test_a_slow_schema_stalls_no_other_request(tiny_qwen, monkeypatch):
    compiling, released, compile = threading.Event(), threading.Event(), engine.compile_set

    def slow(functions, *arguments, **options):
        if "mute_phone" in functions.by_name:
            compiling.set()
            assert released.wait(60)
        return compile(functions, *arguments, **options)

    monkeypatch.setattr(engine, "compile_set", slow)
    app = create_app(Settings(tiny_qwen), api_key=None, max_queue=4, max_body=20_000, address="0.0.0.0")
    with TestClient(app) as client, ThreadPoolExecutor() as threads:

        def ask(tool):
            return client.post("/v1/chat/completions", json=ASK | {"tools": [tool], "tool_choice": "required"})

        held = threads.submit(ask, TOOLS[1])
        assert compiling.wait(60) and ask(TOOLS[0]).status_code == 200 and not held.done()
        released.set()
        assert held.result().status_code == 200


def test_odd_arguments_in_the_history_are_text(client):
    call = {"id": "1", "type": "function", "function": {"name": "get_weather", "arguments": '{"city": 1e999}'}}
    turns = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "1", "content": "rain"}]
    reply = client.chat.completions.create(**ASK | {"messages": ASK["messages"] + turns, "max_tokens": 3})
    assert reply.choices[0].message.content


def test_max_tokens_is_for_the_whole_reply(scripted):
    script = "[" + ", ".join(call_text({"city": f"town {n}"}, "get_weather") for n in range(8)) + "]"
    towns = [{"role": "user", "content": ", ".join(f"town {n}" for n in range(8))}]
    app = create_app(Settings(scripted(script)), api_key=None, max_queue=4, max_body=20_000, address="0.0.0.0")
    with TestClient(app) as client:
        reply = client.post(
            "/v1/chat/completions", json=ASK | {"tool_choice": "required", "max_tokens": 45, "messages": towns}
        ).json()
    (choice,) = reply["choices"]
    assert choice["finish_reason"] == "length" and len(choice["message"]["tool_calls"]) == 2
