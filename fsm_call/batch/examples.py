"""Read examples: records in `eval`'s format, or rows of a result file."""

import logging
import os
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import starmap
from typing import Any

from pydantic_core import PydanticSerializationError, to_jsonable_python

from fsm_call.batch.prompts import Prompts, Record, read_prompts, record_of
from fsm_call.call import Call
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.functions.values import ValueForm
from fsm_call.errors import InputError
from fsm_call.jsontext import spell
from fsm_call.judging.decision import ABSTAINING

_FORMS = 'null, {"name", "parameters"} or a list of those'


Source = str | os.PathLike[str] | Iterable[Any]  # a path, or the records themselves


def read_examples(source: Source, form: ValueForm | None = None) -> tuple[Example, ...]:
    """With `form`, each has a value of a schema in place of a call."""
    return examples_of(example_records(source), form)


def example_records(source: Source) -> Prompts:
    if isinstance(source, str | os.PathLike):
        return read_prompts(os.fspath(source))
    return Prompts("examples", "", [record_of(value, "examples", line) for line, value in enumerate(source, 1)])


def without_withdrawn(records: Sequence[Record]) -> list[Record]:
    """Less the earlier lines of each request whose call the user then refused or changed."""
    last = {record.withdraws: place for place, record in enumerate(records) if isinstance(record.withdraws, str)}
    return [own for place, own in enumerate(records) if not (own.is_logged and place < last.get(own.prompt, 0))]


def examples_of(found: Prompts, form: ValueForm | None = None) -> tuple[Example, ...]:
    read = partial(_value_example, form) if form else _example
    places = ((record, f"{found.name}: line {record.line}") for record in found.records)
    if not (examples := tuple(filter(None, starmap(read, places)))):
        raise InputError(f"{found.name}: has no examples")
    return examples


def expected_value(record: Record, place: str) -> Any:
    row = record.extra or {}
    if not row.keys() & {"expected", "value"}:
        raise InputError(f'{place}: has no "expected" value')
    return row.get("expected", row.get("value"))


def _value_example(form: ValueForm, record: Record, place: str) -> Example | None:
    if record.extra and record.extra.keys() == {"error"}:
        return _example(record, place)
    try:
        call = form.call_of(to_jsonable_python(expected_value(record, place)), place)
    except PydanticSerializationError as error:
        raise InputError(f"{place}: is no JSON value: {error}") from None
    return _example(record._replace(extra={"expected": call.to_dict()}), place)


def _example(record: Record, place: str) -> Example | None:
    row = record.extra or {}
    if not record.prompt.strip():
        raise InputError(f"{place}: the prompt is empty")
    if not row:
        raise InputError(f'{place}: has no "expected"; it takes {_FORMS}')
    answer, is_situated = row.get("expected", row), record.context or record.previous.stage != "idle"
    example = Example(place, record.prompt, (), record.now, "situated" if is_situated else "alone", record.is_logged)
    if isinstance(answer, dict) and not answer.keys() & {"name", "calls"} and answer.keys() & {"status", "error"}:
        if answer.get("status") in ABSTAINING:
            return example
        logging.getLogger(__name__).warning("%s: has no call, so it is not used as an example", place)
        return None
    try:
        listed = answer.get("calls", [answer]) if isinstance(answer, dict) else [] if answer is None else answer
        calls = tuple(Call(call["name"], {**call.get("parameters", call.get("arguments", {}))}) for call in listed)
        spell([record.prompt, *(call.to_dict() for call in calls)]).encode()
        if isinstance(listed, list | tuple) and all(isinstance(call.name, str) for call in calls):
            return example._replace(calls=calls)
    except (AttributeError, KeyError, TypeError, ValueError):
        pass
    raise InputError(f"{place}: expected {_FORMS}")
