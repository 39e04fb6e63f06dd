"""Turn records into rows of results, here or in a worker."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from fsm_call import limits
from fsm_call.automaton import Automaton
from fsm_call.batch.journal import Row
from fsm_call.batch.prompts import Record
from fsm_call.decode.deciding import Evidence, gather, weigh
from fsm_call.decode.decoder import Decoder
from fsm_call.decode.results import Thresholds
from fsm_call.decode.scheduler import Job
from fsm_call.decode.tape import Work
from fsm_call.errors import InputError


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
    depth: int = limits.DEFAULT_DEPTH

    def decoder(self) -> Decoder:
        options = {name: getattr(self, name) for name in ("device", "dtype", "max_tokens", "calibration", "encoder")}
        return Decoder(self.model, **options)

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(replace(self, model=None)), "model": str(self.model)}


class Answer(NamedTuple):
    number: int  # of the record, from 0
    row: Row
    truncated: bool = False
    evidence: Evidence | None = None


class Answerer:
    def __init__(self, settings: Settings, automaton: Automaton | None, decoder: Decoder | None = None) -> None:
        """`automaton` serves the records that have no functions of their own."""
        self.decoder = decoder or settings.decoder()
        self._settings = settings
        self._shared = automaton and self.decoder._task(automaton)

    def answers(self, records: Iterable[tuple[int, Record]], thorough: bool = False) -> Iterator[Answer]:
        """As they finish. `thorough` gathers a decision's evidence even where its status needs none."""
        works = ((entry, partial(self._answer, entry[1], thorough)) for entry in records)
        for (number, record), result in self.decoder._finished(works):
            row: Row = {"prompt": record.prompt} if record.id is None else {"id": record.id, "prompt": record.prompt}
            if isinstance(result, InputError):
                yield Answer(number, row | {"error": str(result)})
            elif self._settings.thresholds:
                decision = weigh(result, self.decoder._pipeline.calibration, self._settings.thresholds)
                yield Answer(number, row | decision.to_dict(), bool(decision.call and decision.call.truncated), result)
            else:
                row |= (
                    {"calls": [call.to_dict() for call in result]} if self._settings.max_calls else result[0].to_dict()
                )
                yield Answer(number, row, any(call.truncated for call in result))

    def _answer(self, record: Record, thorough: bool, job: Job) -> Work[Any]:
        settings, pipeline, task = self._settings, self.decoder._pipeline, self._shared
        if record.functions is not None:
            task = self.decoder._task(record.functions, False, settings.lenient, settings.depth)
        assert task
        task = task.about(record.prompt, settings.max_calls or 1)
        if settings.thresholds:
            return (yield from gather(pipeline, job, task, None if thorough else settings.thresholds))
        return (yield from pipeline.calls(job, task))
