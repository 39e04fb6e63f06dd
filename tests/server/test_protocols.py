"""Each protocol, held against its client library's own types."""

import json

import anthropic
import openai
import pytest
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

import fsm_call
from fsm_call.server.errors import ApiError
from fsm_call.server.response_store import ResponseStore
from tests.support import client_of, speaking, tagged

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
ASKED = [{"role": "user", "content": "Weather in Oslo?"}]
BODIES = {
    "chat/completions": {"messages": ASKED, "tools": [{"function": {"name": "weather", "parameters": CITY}}], "n": 2},
    "responses": {"input": ASKED, "tools": [{"type": "function", "name": "weather", "parameters": CITY}]},
    "messages": {"messages": ASKED, "tools": [{"name": "weather", "input_schema": CITY}], "max_tokens": 99},
}
TYPES = {
    "chat/completions": (ChatCompletion, ChatCompletionChunk),
    "responses": (Response, ResponseStreamEvent),
    "messages": (anthropic.types.Message, anthropic.types.RawMessageStreamEvent),
}


def wishes(prompt):
    if "<tool_response>" in prompt:
        return [f"Oslo has {prompt.rpartition('<tool_response>')[2].split()[0]}."]
    return [f"Let me see.\n{tagged(('weather', {'city': 'Oslo'}))}", tagged(("extract", {"value": [1, 2]}))]


@pytest.fixture(scope="module")
def client(qwen):
    with client_of(speaking(qwen, wishes), api_key="k") as found:
        found.headers["x-api-key"] = "k"
        yield found


def events_of(response):
    return [json.loads(line[6:]) for line in response.text.splitlines() if line.startswith("data: {")]


@pytest.mark.parametrize("route", BODIES)
@pytest.mark.parametrize("is_cut", [False, True])
def test_replies_and_streams_have_the_client_s_types(client, route, is_cut):
    whole, streamed = TYPES[route]
    body = BODIES[route] | {"max_output_tokens" if route == "responses" else "max_tokens": 2 if is_cut else 99}
    reply = client.post(f"/v1/{route}", json=body)
    whole.model_validate(reply.json())
    events = events_of(stream := client.post(f"/v1/{route}", json=body | {"stream": True}))
    TypeAdapter(list[streamed]).validate_python(events)
    assert len(events) > 3 and ("Oslo" in reply.text) == ("Oslo" in stream.text) != is_cut


def test_a_response_goes_on_from_a_stored_one(client):
    first = client.post("/v1/responses", json=BODIES["responses"]).json()
    result = {"type": "function_call_output", "call_id": first["output"][1]["call_id"], "output": "sleet"}
    body = BODIES["responses"] | {"input": [result], "previous_response_id": first["id"]}
    assert Response.model_validate(client.post("/v1/responses", json=body).json()).output_text == "Oslo has sleet."
    assert client.get(f"/v1/responses/{first['id']}").json() == first
    references = [{"type": "item_reference", "id": item["id"]} for item in first["output"]]
    by_items = BODIES["responses"] | {"input": [{"role": "user", "content": "Oslo?"}, *references, result]}
    assert "sleet" in client.post("/v1/responses", json=by_items).text
    assert client.delete(f"/v1/responses/{first['id']}").is_success
    assert client.post("/v1/responses", json=body).json()["error"]["code"] == "previous_response_not_found"
    unstored = client.post("/v1/responses", json=BODIES["responses"] | {"store": False}).json()
    assert client.get(f"/v1/responses/{unstored['id']}").status_code == 404


@pytest.mark.parametrize("bound", [{"most": 2}, {"most_bytes": 50}])
def test_the_store_is_bounded(bound):
    store = ResponseStore(**bound)
    for key in "abc":
        store.add({"id": key}, [])
    assert store.get("b") and store.get("c")
    pytest.raises(ApiError, store.get, "a")


def test_anthropic_s_results_and_stop_sequences(client):
    first = client.post("/v1/messages", json=BODIES["messages"]).json()
    result = {"type": "tool_result", "tool_use_id": first["content"][1]["id"], "content": "sleet"}
    messages = [*ASKED, {"role": "assistant", "content": first["content"]}, {"role": "user", "content": [result]}]
    reply = client.post(
        "/v1/messages", json=BODIES["messages"] | {"messages": messages, "stop_sequences": ["."]}
    ).json()
    assert (first["stop_reason"], reply["stop_reason"], reply["stop_sequence"]) == ("tool_use", "stop_sequence", ".")
    assert reply["content"] == [{"type": "text", "text": "Oslo has sleet"}]


SCHEMA = {"type": "json_schema", "schema": {"type": "array", "items": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("route", "field"),
    [
        ("chat/completions", {"response_format": {"type": "json_schema", "json_schema": SCHEMA}}),
        ("responses", {"text": {"format": SCHEMA}}),
        ("messages", {"output_config": {"format": SCHEMA}}),
    ],
)
def test_each_protocol_takes_a_schema(client, route, field):
    assert '"[1, 2]"' in client.post(f"/v1/{route}", json=BODIES[route] | field | {"tools": []}).text


def test_errors_and_models(client):
    for reply in (client.post("/v1/messages", json={}), client.get("/v1/messages/batches"), client.get("/v1/messages")):
        assert reply.is_error and anthropic.types.ErrorResponse.model_validate(reply.json())
    wrong_key = client.get("/v1/models", headers={"x-api-key": "other"})
    for reply in (client.get("/v1/nothing"), client.get("/v1/models/a/b"), client.post("/v1/responses"), wrong_key):
        assert reply.is_error and openai.types.ErrorObject.model_validate(reply.json()["error"])
    card = client.get("/v1/models/m").json()
    assert openai.types.Model.model_validate(card).id == anthropic.types.ModelInfo.model_validate(card).id == "m"


def test_what_would_lose_the_conversation_is_refused(client):
    threaded = client.post("/v1/messages", json=BODIES["messages"] | {"thread": {"type": "create"}})
    assert threaded.json()["error"]["details"] == {"error_code": "thread_unsupported_request"}
    calls = [{"type": "function_call", "call_id": key, "name": "weather", "arguments": "{}"} for key in "ab"]
    result = {"type": "function_call_output", "call_id": "c", "output": "dry"}
    refused = client.post("/v1/responses", json={"input": [*ASKED, *calls, result]})
    assert refused.status_code == 400 and "'c' answers none" in refused.text


def test_headers(client):
    assert client.get("/v1/models", headers={"x-api-key": "", "authorization": "bearer k"}).is_success
    assert client.get("/v1/messages").headers["allow"] == "POST"


@pytest.mark.parametrize("route", ["messages/count_tokens", "responses/input_tokens"])
def test_counted_tokens_are_those_that_a_reply_reports(client, route):
    body = BODIES[kind := route.partition("/")[0]]
    counted = client.post(f"/v1/{route}", json={key: body[key] for key in body.keys() - {"max_tokens"}}).json()
    assert counted["input_tokens"] == client.post(f"/v1/{kind}", json=body).json()["usage"]["input_tokens"] > 20


def test_a_message_of_no_tokens_and_the_start_of_a_stream(client):
    empty = anthropic.types.Message(**client.post("/v1/messages", json=BODIES["messages"] | {"max_tokens": 0}).json())
    assert (empty.content, empty.stop_reason, empty.usage.output_tokens) == ([], "max_tokens", 0)
    start, *_ = events_of(client.post("/v1/messages", json=BODIES["messages"] | {"stream": True}))
    assert start["message"]["usage"]["input_tokens"] == empty.usage.input_tokens > 20


def test_truncation_drops_the_oldest_turns_only_if_asked(tiny_qwen):
    turns = [{"role": role, "content": "so and so " * 100} for role in ("user", "assistant")] * 8
    body = {"input": [*turns, *ASKED], "max_output_tokens": 16}
    with client_of(fsm_call.Decoder(tiny_qwen)) as short:
        assert short.post("/v1/responses", json=body).status_code == 400
        assert (
            1000
            < short.post("/v1/responses", json=body | {"truncation": "auto"}).json()["usage"]["input_tokens"]
            < 2048
        )


def test_the_page_cannot_be_framed(client):
    assert "frame-ancestors 'none'" in client.get("/").headers["content-security-policy"]
