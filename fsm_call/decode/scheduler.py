"""Continuous batching: every job that is under way takes part in every pass."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from fsm_call.decode.engine import Engine, Scores
from fsm_call.decode.tape import Tape, Turn, Work
from fsm_call.decode.tuning import Tuning
from fsm_call.errors import InputError
from fsm_call.limits import DEFAULT_TOKENS

_USUAL_CALL = 64  # tokens; a longer one may well run on to its budget, so room is set aside for that


@dataclass
class Counts:
    passes: int = 0
    tokens: int = 0  # fed, guesses included
    useful: int = 0  # fed, and part of a finished sequence
    model_seconds: float = 0.0


@dataclass(eq=False)
class Job:
    """`work` opens its tapes through the job, so that they can be measured and are always closed."""

    start: Callable[["Job"], Work[Any]]
    key: Any = None  # the caller's
    tapes: list[Tape] = field(default_factory=list)
    work: Work[Any] | None = None
    turn: Turn | None = None
    result: Any = None  # or the InputError that ended it
    done: bool = False


class Scheduler:
    def __init__(self, engine: Engine, tuning: Tuning) -> None:
        self.counts = Counts()
        self.active: list[Job] = []
        self._engine = engine
        self.tuning = tuning

    @property
    def has_room(self) -> bool:
        if not self.active or not self._engine.packs:
            return not self.active
        tapes = [tape for job in self.active for tape in job.tapes]
        prefixes = {id(tape.prefix): tape.shared for tape in tapes}
        held = sum([tape.length + DEFAULT_TOKENS * (tape.length - tape.given > _USUAL_CALL) for tape in tapes])
        held += sum(prefixes.values()) - max(prefixes.values(), default=0)
        return self._demand < self.tuning.pass_tokens and held < self.tuning.held_tokens

    @property
    def _demand(self) -> int:
        return sum(job.turn.size for job in self.active if job.turn)

    def add(self, job: Job) -> None:
        self.active.append(job)
        job.work = job.start(job)
        self._resume(job, None)

    def cancel(self, job: Job) -> None:
        if not job.done:
            job.done = True
            self.active.remove(job)
            for tape in job.tapes:
                tape.close()
            job.tapes, job.work, job.turn = [], None, None

    def step(self) -> None:
        """One pass. Guesses only get the room that the certain tokens leave, which is none in a full batch."""
        for job in [job for job in self.active if job.turn and not job.turn.feed]:
            self._resume(job, [])
        jobs = [(job, job.turn.feed) for job in self.active if job.turn and job.turn.feed]
        if not jobs:
            return
        spare = self.tuning.draft_tokens if len(jobs) == 1 else 2 * self.tuning.draft_tokens - self._demand
        feeds = [feed(spare // len(jobs) if self._engine.packs else 0) for _, feed in jobs]
        started = time.perf_counter()
        results = self._engine.run(feeds)
        self.counts.model_seconds += time.perf_counter() - started
        self.counts.passes += 1
        self.counts.tokens += sum(len(feed.tokens) for feed in feeds)
        for (job, _), scores in zip(jobs, results, strict=True):
            self._resume(job, scores)

    def run(self, jobs: Iterable[Job]) -> Iterator[Job]:
        """Each job as it finishes. `jobs` is read only as fast as there is room."""
        waiting, mine = iter(jobs), list[Job]()
        try:
            while True:
                exhausted = False
                while self.has_room and not (mine and mine[-1].done):
                    if exhausted := (job := next(waiting, None)) is None:
                        break
                    mine.append(job)
                    self.add(job)
                if not any(job.done for job in mine):
                    self.step()
                finished, mine = [job for job in mine if job.done], [job for job in mine if not job.done]
                yield from finished
                if exhausted and not mine:
                    return
        finally:
            for job in mine:
                self.cancel(job)

    def _resume(self, job: Job, scores: list[Scores] | None) -> None:
        assert job.work
        try:
            job.turn = next(job.work) if scores is None else job.work.send(scores)
            return
        except StopIteration as stop:
            job.result = stop.value
        except InputError as error:
            job.result = error
        self.counts.useful += sum(tape.fed for tape in job.tapes)
        self.cancel(job)
