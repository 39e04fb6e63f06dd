"""Have a large model write templates, and label requests. Nothing here runs unless a teacher is named."""

import logging
import os
import random
import textwrap
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from fsm_call import jsontext
from fsm_call.batch.examples import example_records
from fsm_call.batch.prompts import Record
from fsm_call.call import Call
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.conformity import checked
from fsm_call.compiler.functions import yaml_text
from fsm_call.compiler.functions.example import Example
from fsm_call.errors import InputError, ModelError, needing
from fsm_call.notices import notice
from fsm_call.remote import TASK, BadReply, RemoteTools, check_address, text_in
from fsm_call.signature import Parameter
from fsm_call.store.files import replacing
from fsm_call.training.templates.drawing import Drawer
from fsm_call.training.templates.files import Source, read_sources, templates_in
from fsm_call.training.templates.wording import NOW, Wording
from fsm_call.values.kinds import kind_of

_ROUNDS, _AT_ONCE = 3, 8
_RETRIES, _SECONDS = 5, 300.0
_FEWEST = 8  # templates of a function
_TASK = """\
Write sentence templates for the requests that people would type or say to have a function called.
- (a|b) is a choice, [words] are optional, and {parameter} stands for a value of that parameter.
- Give 12 to 25 templates a function that differ in their verbs, their order and their tone: orders, questions, wishes,
  bare keywords, and a reason before or after. Use every parameter, and let some templates leave values out.
- For each parameter that takes free text, list 20 to 50 real and varied values. Where words stand for a value, as for a
  boolean or a synonym, give them under "in" and the value under "out".
- Dates, times, durations, repeats, numbers and enums need no list. {day} becomes "tomorrow" or "May 3rd", with no "on".
  A date-time becomes "Friday at 3pm", a repeat "every other Monday", and a person a full name or a part of one.
- Where a function has a start and an end, {period} fills both, as "last week" does, and {length} gives the end, as in
  "{start} for {length}". For a signed change, the template's words give the sign: "lower it by {delta}".
- Name a list's parameter once for each item. "all rooms except {rooms}" gives the others.
- Give 5 to 10 near misses a function: sentences that share its words or its topic, and must call no function, such as
  an action that no function has, a condition or a delay that no parameter takes, a prohibition, or a remark. A request
  that only lacks a value is no near miss.
"""
_YAML = """\
Reply with YAML alone, in this form, with every template in quotes:

language: en
lists:  # shared by all functions; {person:assignee} takes a value for `assignee` from the list `person`
  person:
    values: [{in: "(Bob|Robert)", out: Robert Miller}]
intents:
  FUNCTION:
    data:
      - sentences:
          - "(set|start) a timer for {minutes} minutes [called {label}]"
        lists:
          label:
            values: [pasta, {in: the eggs, out: eggs}]
      - sentences: ["silent timer, {minutes} minutes"]
        slots: {"rings": false}  # values that all sentences of this block give, such as a boolean
    near_misses:
      - "how do timers work"
"""
_JSON = """\
Reply with JSON alone, in this form:
{"sentences": ["(set|start) a timer for {minutes} minutes [called {label}]"], \
"values": {"label": ["pasta", {"in": "the eggs", "out": "eggs"}]}, "near_misses": ["how do timers work"]}
"""
Say = Callable[[str], None]


class _Reply(BaseModel):
    sentences: list[str]
    values: dict[str, list[Any]] = {}
    near_misses: list[str] = []


def request_to_paste(compiled: CompiledSet) -> str:
    definitions = "\n".join(jsontext.spell(function.as_tool()) for function in compiled.functions.functions)
    return f"{_TASK}\n{_YAML}\nThe functions:\n{definitions}"


class Teacher:
    def __init__(self, url: str, model: str, compiled: CompiledSet, say: Say) -> None:
        with needing("teacher", "--teacher"):
            import openai
        check_address(url, "--teacher")
        # The client waits out 429s and time-outs.
        self._client = openai.OpenAI(
            base_url=url, api_key=os.environ.get("OPENAI_API_KEY") or "none", max_retries=_RETRIES, timeout=_SECONDS
        )
        self._url, self._model, self._compiled, self._say, self._takes_schemas = url, model, compiled, say, True
        self._checking = threading.Lock()  # the compiled functions serve one thread at a time

    def _ask(self, messages: list[Any], **options: Any) -> bytes:
        """The body of its reply."""
        import openai

        try:
            completions = self._client.chat.completions.with_raw_response
            return completions.create(model=self._model, messages=messages, **options).content
        except openai.OpenAIError as error:
            is_rejected = isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError)
            if is_rejected and options.pop("response_format", None):
                notice(f"{self._url}: takes no schema for its reply, so it is asked without one")
                self._takes_schemas = False
                return self._ask(messages, **options)
            cause = "; set OPENAI_API_KEY" if isinstance(error, openai.AuthenticationError) else ""
            cause = f"{str(error).strip().partition(chr(10))[0][:300]}{cause}"
            raise ModelError(f"{self._url}: the teacher failed: {cause}; what it wrote so far is kept") from None

    def write_sentences(self, path: Path) -> None:
        """Adds each function that the file lacks, as soon as it is done. The text that is there stays as it is."""
        known = templates_in(read_sources([path]), lambda _: True)[0] if path.exists() else []
        if not (names := [name for name in self._compiled.signatures if all(t.function != name for t in known)]):
            return
        self._say(f"sending all names, and the definitions of {', '.join(names)}, to {self._model} at {self._url}")
        with ThreadPool(_AT_ONCE) as pool:  # unlike an executor, it doesn't hold up an interrupt
            for name, intent in pool.imap_unordered(lambda name: (name, self._intent(name)), names):
                if count := len(intent["data"][0]["sentences"]):
                    _append(path, name, intent)
                    self._say(f"{name}: {count} templates")
                else:
                    logging.getLogger(__name__).warning("%s: the teacher wrote no valid template", name)
        if not path.exists():
            raise ModelError(f"{self._url}: the teacher wrote no valid template; name a larger model")

    def _intent(self, name: str) -> dict[str, Any]:
        function, kept = self._compiled.functions.by_name[name], _Reply(sentences=[])
        others = ", ".join([other for other in self._compiled.signatures if other != name][:60]) or "none"
        asked = f"{_TASK}\n{_JSON}\nThe function:\n{jsontext.spell(function.as_tool())}\nOther functions: {others}"
        messages = [{"role": "user", "content": asked}]
        for _ in range(_ROUNDS):
            form = {"type": "json_schema", "json_schema": {"name": "templates", "schema": self._schema(name)}}
            try:
                text = text_in(self._ask(messages, **{"response_format": form} if self._takes_schemas else {}))
            except BadReply as error:
                raise ModelError(f"{self._url}: the teacher failed: {error}; what it wrote so far is kept") from None
            with self._checking:
                if not (problems := self._keep_valid(name, text, kept)):
                    break
            wish = "\n".join(["Reply in the same form, with only what mends these:", *problems[:12]])
            messages = [messages[0], {"role": "assistant", "content": text}, {"role": "user", "content": wish}]
        else:
            logging.getLogger(__name__).warning("%s: left to mend by hand: %s", name, "; ".join(problems[-3:]))
        return _as_intent(kept)

    def _schema(self, name: str) -> dict[str, Any]:
        def listing(item: Any, most: int) -> dict[str, Any]:
            return {"type": "array", "items": item, "maxItems": most}

        text, scalar = {"type": "string"}, {"type": ["string", "number", "boolean"]}
        pair = {"type": "object", "properties": {"in": text, "out": scalar}, "required": ["in", "out"]}
        values = {p.name: listing({"anyOf": [text, pair]}, 60) for p in self._compiled.signatures[name].parameters}
        parts = {
            "sentences": listing(text, 30),
            "values": {"type": "object", "properties": values, "additionalProperties": False},
            "near_misses": listing(text, 12),
        }
        return {"type": "object", "properties": parts, "required": list(parts)}

    def _keep_valid(self, name: str, text: str, kept: _Reply) -> list[str]:
        """Gives what is wrong with the rest, and what is still uncovered."""
        try:
            reply, problems = _Reply.model_validate_json(text[text.find("{") : text.rfind("}") + 1]), []
        except ValidationError:
            return ["That was no JSON of the form that was asked for."]

        def filled(trial: _Reply) -> set[str] | None:
            try:
                source = Source("", {"intents": {name: _as_intent(trial)}}, {})
                drawer = Drawer(
                    templates_in([source], lambda _: True)[0],
                    self._compiled,
                    Wording("en", rng := random.Random(0)),
                    rng,
                )
                return {key for template in drawer.templates for key in drawer.check(template)}
            except InputError as error:
                problems.append(str(error).removeprefix(f"{name}: "))
                return None

        for key, values in reply.values.items():
            fresh = [value for value in values if value not in kept.values.get(key, ())]
            if valid := [v for v in fresh if filled(_Reply(sentences=[f"{{{key}}}"], values={key: [v]})) is not None]:
                kept.values[key] = [
                    *kept.values.get(key, ()),
                    *{jsontext.spell(value): value for value in valid}.values(),
                ]
        for part in ("sentences", "near_misses"):
            for line in dict.fromkeys(getattr(reply, part)):
                trial = _Reply.model_validate({"sentences": [], "values": kept.values, part: [line]})
                if line.strip() and line not in kept.sentences + kept.near_misses and filled(trial) is not None:
                    getattr(kept, part).append(line)
        parameters, covered = self._compiled.signatures[name].parameters, filled(kept) or set()
        problems += [f"No template uses {{{p.name}}}." for p in parameters if p.name not in covered]
        problems += [
            f"{p.name} has no list of values." for p in parameters if _is_free_text(p) and p.name not in kept.values
        ]
        problems += [f"There are only {len(kept.sentences)} templates."] * (len(kept.sentences) < _FEWEST)
        return list(dict.fromkeys(problems + ["There are no near misses."] * (not kept.near_misses)))

    def label(self, records: Sequence[Record], path: Path) -> None:
        """Adds a line to the file for each request that it lacks. Only a label that the automaton takes is kept."""
        done = (
            {record.prompt for record in example_records(path).records}
            if path.exists() and path.stat().st_size
            else set()
        )
        if not (waiting := list({record.prompt: record for record in records if record.prompt not in done}.values())):
            return
        self._say(f"sending {len(waiting):,} requests, with the definitions, to {self._model} at {self._url}")
        with path.open("a", encoding="utf-8") as file:
            for record in waiting:
                now = record.now or NOW
                try:
                    calls = [call.to_dict() for call in self._calls(record, now)]
                except InputError as error:
                    logging.getLogger(__name__).warning(
                        "line %d: the teacher's label is left out: %s", record.line, error
                    )
                    continue
                print(
                    jsontext.spell({"prompt": record.prompt, "now": now, "expected": calls or None}),
                    file=file,
                    flush=True,
                )

    def _calls(self, record: Record, now: str, problem: str = "") -> Iterable[Call]:
        tools, rules = RemoteTools(self._compiled.functions.functions), f"It is {now}. {TASK} {problem}".strip()
        messages = [{"role": "system", "content": rules}, {"role": "user", "content": record.prompt}]
        try:
            calls = tuple(tools.calls_in(self._ask(messages, tools=tools.definitions)))
            return checked([Example("the call", record.prompt, calls)], self._compiled)[0].calls
        except (BadReply, InputError) as error:
            if problem:
                raise InputError(str(error)) from None
            return self._calls(record, now, f"An earlier answer was wrong: {error}")


def _is_free_text(parameter: Parameter) -> bool:
    inner = parameter.items or parameter
    return inner.types == {"string"} and not inner.choices and not kind_of(inner)


def _as_intent(reply: _Reply) -> dict[str, Any]:
    lists = {key: {"values": values} for key, values in reply.values.items()}
    return {
        "data": [{"sentences": reply.sentences} | ({"lists": lists} if lists else {})],
        "near_misses": reply.near_misses,
    }


def _append(path: Path, name: str, intent: dict[str, Any]) -> None:
    old = path.read_text("utf-8-sig").rstrip() if path.exists() else "language: en\nintents:"
    block = yaml.safe_dump({name: intent}, sort_keys=False, allow_unicode=True, width=1000)
    text = f"{old}\n{textwrap.indent(block, '  ')}"
    with suppress(InputError, LookupError, TypeError):
        if list(yaml_text.parse(text, str(path))["intents"])[-1] == name:
            with replacing(path) as file:
                file.write(text.encode())
            return
    raise InputError(
        f'{path}: {name} can\'t be added; put "intents" last in the file, indented by two spaces, and without {name}'
    )
