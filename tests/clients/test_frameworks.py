"""Each client, unpatched, goes through a call, its result, an answer and a follow-up, and extracts a typed value."""

import json
from collections.abc import Iterable

import pytest
from pydantic import BaseModel

pytestmark = pytest.mark.clients

PROMPTS = "What is the weather in Paris?", "And in Rome?"
DEGREES = {"Paris": 17, "Rome": 29}
TEXT = "Ada Byrne is 36 years old."
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
FUNCTION = {"name": "get_weather", "description": "Get the weather in a city.", "parameters": CITY}
asked = []


class Person(BaseModel):
    name: str
    age: int


class Forecast(BaseModel):
    city: str
    degrees: int


ADA, IN_PARIS = Person(name="Ada Byrne", age=36), Forecast(city="Paris", degrees=17)


def get_weather(city: str) -> str:
    """Get the weather in a city."""
    asked.append(city)
    return f"{DEGREES[city]} degrees and sunny in {city}"


def converse(answer):
    """`answer` takes the next prompt, and gives the final text."""
    asked.clear()
    for prompt, degrees in zip(PROMPTS, DEGREES.values(), strict=True):
        text = answer(prompt)
        assert str(degrees) in text and "<" not in text
    assert asked == list(DEGREES)


@pytest.fixture
def client(url):
    import openai

    return openai.OpenAI(base_url=url, api_key="none", max_retries=0)


def test_openai_chat_completions(client):
    messages = []

    def answer(prompt):
        messages.append({"role": "user", "content": prompt})
        for _ in range(3):
            tools = [{"type": "function", "function": FUNCTION}]
            messages.append(
                said := client.chat.completions.create(model="m", messages=messages, tools=tools).choices[0].message
            )
            if not said.tool_calls:
                return said.content
            for call in said.tool_calls:
                result = get_weather(**json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        return ""

    converse(answer)
    parsed = client.chat.completions.parse(
        model="m", messages=[{"role": "user", "content": TEXT}], response_format=Person
    )
    assert parsed.choices[0].message.parsed == ADA


def test_openai_responses(client):
    ids = [None]

    def answer(given):
        tools = [{"type": "function", **FUNCTION}]
        with client.responses.stream(model="m", input=given, tools=tools, previous_response_id=ids[-1]) as stream:
            ids.append((response := stream.get_final_response()).id)
        results = [
            {"type": "function_call_output", "call_id": own.call_id, "output": get_weather(**json.loads(own.arguments))}
            for own in response.output
            if own.type == "function_call"
        ]
        return answer(results) if results else response.output_text

    converse(answer)
    assert client.responses.parse(model="m", input=TEXT, text_format=Person).output_parsed == ADA


def test_anthropic(url):
    import anthropic

    client, messages = anthropic.Anthropic(base_url=url.removesuffix("/v1"), api_key="none", max_retries=0), []
    tools = [{"name": "get_weather", "description": FUNCTION["description"], "input_schema": CITY}]

    def answer(content):
        messages.append({"role": "user", "content": content})
        with client.messages.stream(model="m", max_tokens=200, messages=messages, tools=tools) as stream:
            messages.append({"role": "assistant", "content": (blocks := stream.get_final_message().content)})
        uses = [block for block in blocks if block.type == "tool_use"]
        results = [{"type": "tool_result", "tool_use_id": use.id, "content": get_weather(**use.input)} for use in uses]
        return answer(results) if results else blocks[0].text

    converse(answer)
    given = [{"role": "user", "content": TEXT}]
    assert client.messages.parse(model="m", max_tokens=99, messages=given, output_format=Person).parsed_output == ADA


def test_anthropic_s_tool_runner(url):
    import anthropic

    client = anthropic.Anthropic(base_url=url.removesuffix("/v1"), api_key="none", max_retries=0)
    asked, tools = [{"role": "user", "content": "What is the weather in Paris?"}], [anthropic.beta_tool(get_weather)]
    turns = list(client.beta.messages.tool_runner(model="m", max_tokens=99, tools=tools, messages=asked))
    assert [turn.stop_reason for turn in turns] == ["tool_use", "end_turn"]


@pytest.mark.parametrize("kind", ["OpenAIChatModel", "OpenAIResponsesModel"])
def test_pydantic_ai(url, kind):
    from pydantic_ai import Agent, NativeOutput
    from pydantic_ai.models import openai
    from pydantic_ai.providers.openai import OpenAIProvider

    model, history = getattr(openai, kind)("m", provider=OpenAIProvider(url, "none")), []
    agent = Agent(model, tools=[get_weather])

    def answer(prompt):
        history.extend((run := agent.run_sync(prompt, message_history=history)).new_messages())
        return run.output

    converse(answer)
    assert Agent(model, output_type=Person).run_sync(TEXT).output == ADA
    for output_type in (Forecast, NativeOutput(Forecast)):
        assert agent.run_sync(PROMPTS[0], output_type=output_type).output == IN_PARIS


def test_langchain(url):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    model, messages = ChatOpenAI(model="m", base_url=url, api_key="none"), []
    agent = create_agent(model, [get_weather])

    def answer(prompt):
        messages[:] = agent.invoke({"messages": [*messages, ("user", prompt)]})["messages"]
        return messages[-1].text

    converse(answer)
    assert model.with_structured_output(Person).invoke(TEXT) == ADA
    typed = create_agent(model, [get_weather], response_format=Forecast)
    assert typed.invoke({"messages": [("user", PROMPTS[0])]})["structured_response"] == IN_PARIS


@pytest.mark.parametrize("kind", ["OpenAIChatCompletionsModel", "OpenAIResponsesModel"])
def test_openai_agents(url, kind):
    import agents
    import openai

    agents.set_tracing_disabled(True)  # traces would go to OpenAI
    model, items = getattr(agents, kind)("m", openai.AsyncOpenAI(base_url=url, api_key="none")), []
    agent = agents.Agent("helper", model=model, tools=[agents.function_tool(get_weather)])

    def answer(prompt):
        items[:] = (run := agents.Runner.run_sync(agent, [*items, {"role": "user", "content": prompt}])).to_input_list()
        return run.final_output

    converse(answer)
    assert agents.Runner.run_sync(agent.clone(output_type=Forecast), PROMPTS[0]).final_output == IN_PARIS


@pytest.mark.parametrize("mode", ["TOOLS", "JSON_SCHEMA"])
def test_instructor(client, mode):
    """It runs no tools, so its loop is made of typed turns."""
    import instructor

    class Lookup(BaseModel):
        """Get the weather in a city."""

        city: str

    typed, messages = instructor.from_openai(client, mode=instructor.Mode[mode]), []

    def ask(content, kind):
        messages.append({"role": "user", "content": content})
        return typed.create(model="m", messages=list(messages), response_model=kind)

    def answer(prompt):
        messages.append({"role": "assistant", "content": (lookup := ask(prompt, Lookup)).model_dump_json()})
        messages.append({"role": "assistant", "content": ask(get_weather(lookup.city), Forecast).model_dump_json()})
        return messages[-1]["content"]

    converse(answer)
    messages.clear()
    assert list(ask(f"{TEXT} Omar Haddad is 52.", Iterable[Person])) == [ADA, Person(name="Omar Haddad", age=52)]
