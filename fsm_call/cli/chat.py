"""The `chat` command."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from fsm_call.cli.batches import prepare
from fsm_call.cli.options import decoding, definitions, max_calls_option, offer_of, settings_from
from fsm_call.cli.terminal import is_interactive, printable, say
from fsm_call.errors import InputError
from fsm_call.jsontext import spell

if TYPE_CHECKING:
    from fsm_call.judging.decision import Decision


@click.command()
@definitions
@decoding
@max_calls_option
def chat(functions_definition: str, mcp: bool, **options: Any) -> None:
    """Type requests and answers, and see what an app would call or ask. It runs no function. Ctrl-D ends it."""
    from fsm_call.batch.prompts import Prompts
    from fsm_call.calling.request import Options, Request
    from fsm_call.judging.state import IDLE

    offer = offer_of(functions_definition, mcp)
    settings, automaton = prepare(settings_from(options, decide=True), offer.functions, Prompts("chat", "", []))
    assert settings.thresholds
    engine, previous = settings.engine(), IDLE
    tools = engine.tools(automaton)
    wishes = Options(max_calls=settings.max_calls or 1, max_tokens=settings.max_tokens, thresholds=settings.thresholds)
    while line := _next_line():
        if not line.strip():
            continue
        request = Request.of_prompt(line.strip(), tools, wishes, setting=settings.setting())
        try:
            decision = engine.finish(engine.decide(replace(request, previous=previous)))
        except InputError as error:
            say(f"error: {error}")
            continue
        click.echo(printable(_answer(decision)))
        previous = decision.state


def _next_line() -> str:
    if is_interactive():
        click.echo("> ", nl=False, err=True)
    return sys.stdin.readline()


def _answer(decision: "Decision") -> str:
    if decision.question:
        return decision.question
    if not decision.call:
        return f"I can do these: {', '.join(decision.options)}" if decision.options else "Nothing to do."
    calls = "; ".join(f"{call.name} {spell(call.parameters)}" for call in (decision.call, *decision.further))
    return f"call, in place of the last: {calls}" if decision.replaces else f"call: {calls}"
