"""Turn records into rows of results, here or in a worker."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from fsm_call import limits
from fsm_call.batch.journal import Row
from fsm_call.batch.prompts import Record
from fsm_call.calling.decide import Outside
from fsm_call.calling.engine import Engine, Tuning
from fsm_call.calling.loading import load_engine
from fsm_call.calling.request import Options, Request
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.functions.values import ValueForm
from fsm_call.errors import InputError, ModelError
from fsm_call.judging.case import Case
from fsm_call.judging.findings import Findings, Need
from fsm_call.judging.policy import Thresholds
from fsm_call.models.runtime.sequence import Work
from fsm_call.values.setting import Place, Setting


@dataclass(frozen=True)
class Settings:
    """With the functions and the prompts, these decide the results."""

    model: Any = None
    device: str | None = None
    dtype: str | None = None
    max_tokens: int = limits.DEFAULT_TOKENS
    max_calls: int | None = None
    thresholds: Thresholds | None = None  # given to decide, and not only to call
    calibration: str | None = None
    encoder: str | None = None
    lenient: bool = False
    depth: int = limits.NO_DEPTH
    instructions: str | None = None
    examples: tuple[Example, ...] = ()
    schema: ValueForm | None = None  # given to extract values, and not calls
    now: str | None = None  # None is the clock
    timezone: str | None = None
    locale: str | None = None
    yes: bool | None = None  # a destructive call needs no confirmation
    fallback: str | None = None
    fallback_model: str | None = None
    log: str | None = None

    def setting(self, now: str | None = None) -> Setting:
        return Place(self.timezone, self.locale).at(now or self.now)

    def engine(self, tuning: Tuning | None = None) -> Engine:
        return load_engine(
            self.model,
            self.device,
            self.dtype,
            self.calibration,
            self.encoder,
            self.instructions,
            self.examples,
            tuning,
            Outside.of(self.fallback, self.fallback_model, self.log),
        )

    def to_dict(self) -> dict[str, Any]:
        """For a journal."""
        examples = ascii(
            [(example.prompt, example.calls) + (example.now,) * bool(example.now) for example in self.examples]
        ).encode()
        digest = hashlib.sha256(examples).hexdigest() if self.examples else None
        return {
            **asdict(replace(self, model=None, examples=(), log=None)),
            "model": str(self.model),
            "examples": digest,
        }


class Answer(NamedTuple):
    number: int  # of the record, from 0
    row: Row
    truncated: bool = False
    hearing: tuple[Case, Findings] | None = None  # of a request on its own, to fit a calibration on
    doubts: str = ""  # for standard error, since a plain row has no place for them


class Answerer:
    def __init__(self, settings: Settings, compiled: CompiledSet | None, engine: Engine | None = None) -> None:
        """`compiled` serves the records that have no functions of their own."""
        self.engine = engine or settings.engine()
        self._settings = settings
        self._shared = compiled and self.engine.tools(compiled)
        self._options = Options(
            max_calls=settings.max_calls or 1,
            max_tokens=settings.max_tokens,
            thresholds=settings.thresholds or Thresholds(),
            confirms=not settings.yes,
        )

    def answers(self, records: Iterable[tuple[int, Record]], keeps_findings: bool = False) -> Iterator[Answer]:
        """The answers as they finish."""
        records = self.engine.read_ahead(records, lambda entry: entry[1].prompt)
        for (number, record), result in self.engine.run(
            (entry, self._answer(*entry, keeps_findings)) for entry in records
        ):
            if isinstance(result, ModelError | OSError):  # every other prompt would meet it too
                raise result
            if isinstance(result, Exception):
                cause = str(result) if isinstance(result, InputError) else f"this prompt failed: {result!r}"
                result = Answer(number, _row(record) | {"error": cause})
            yield result

    def _answer(self, number: int, record: Record, keeps_findings: bool) -> Work[Answer]:
        settings, engine, tools = self._settings, self.engine, self._shared
        if record.functions is not None:
            if not record.functions.functions:
                raise InputError("; ".join(record.functions.faults))
            tools = engine.tools(record.functions, False, settings.lenient, settings.depth)
        assert tools
        request = Request.of_prompt(
            record.prompt, tools, self._options, record.context, settings.setting(record.now), bool(settings.schema)
        )
        request = replace(request, previous=record.previous)
        if settings.thresholds:
            decision = yield from engine.decide(request, gathered := dict[Need, Findings]())
            findings = (
                gathered.get(Need("request", record.prompt))
                if keeps_findings and record.previous.stage == "idle"
                else None
            )
            hearing = findings and (engine.decider.case(request), findings)
            found, calls = decision.to_dict(), [decision.call, *decision.further] if decision.call else []
            if settings.max_calls and calls:
                found = {key: value for key, value in found.items() if key not in ("name", "parameters")}
                found["calls"] = [call.to_dict() | call.doubts() for call in calls]
            return Answer(number, _row(record) | found, any(call.truncated for call in calls), hearing)
        calls = (yield from engine.reply(request)).calls
        found = {"calls": [call.to_dict() for call in calls]} if settings.max_calls else calls[0].to_dict()
        found = {"value": settings.schema.value_of(calls[0]), **calls[0].doubts()} if settings.schema else found
        doubts = "; ".join(filter(None, (call.doubts_in_words() for call in calls)))
        return Answer(number, _row(record) | found, any(call.truncated for call in calls), doubts=doubts)


def _row(record: Record) -> Row:
    return {"prompt": record.prompt} if record.id is None else {"id": record.id, "prompt": record.prompt}
