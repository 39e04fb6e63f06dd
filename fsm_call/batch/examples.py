"""Read examples: records in `eval`'s format, or rows of a result file."""

import logging
import os
from collections.abc import Iterable
from typing import Any

from fsm_call.batch.prompts import Record, read_prompts, record_of
from fsm_call.decisions.decision import ABSTAINING
from fsm_call.errors import InputError
from fsm_call.functions.call import Call
from fsm_call.functions.example import Example
from fsm_call.jsontext import spell

_FORMS = 'null, {"name", "parameters"} or a list of those'


def read_examples(source: str | os.PathLike[str] | Iterable[Any]) -> tuple[Example, ...]:
    """`source` is a path, or the records themselves."""
    if isinstance(source, str | os.PathLike):
        name, _, records = read_prompts(os.fspath(source))
    else:
        name, records = "examples", [record_of(value, "examples", line) for line, value in enumerate(source, 1)]
    examples = tuple(filter(None, (_example(record, f"{name}: line {record.line}") for record in records)))
    if not examples:
        raise InputError(f"{name}: has no examples")
    return examples


def _example(record: Record, place: str) -> Example | None:
    row = record.extra or {}
    if not record.prompt.strip():
        raise InputError(f"{place}: the prompt is empty")
    if not row:
        raise InputError(f'{place}: has no "expected"; it takes {_FORMS}')
    answer = row.get("expected", row)
    if isinstance(answer, dict) and not answer.keys() & {"name", "calls"} and answer.keys() & {"status", "error"}:
        if answer.get("status") in ABSTAINING:
            return Example(place, record.prompt, ())
        logging.getLogger(__name__).warning("%s: has no call, so it is not used as an example", place)
        return None
    try:
        listed = answer.get("calls", [answer]) if isinstance(answer, dict) else [] if answer is None else answer
        calls = tuple(Call(own["name"], {**own.get("parameters", own.get("arguments", {}))}) for own in listed)
        spell([record.prompt, *(call.to_dict() for call in calls)]).encode()
        if isinstance(listed, list | tuple) and all(isinstance(call.name, str) for call in calls):
            return Example(place, record.prompt, calls)
    except (AttributeError, KeyError, TypeError, ValueError):
        pass
    raise InputError(f"{place}: expected {_FORMS}")
