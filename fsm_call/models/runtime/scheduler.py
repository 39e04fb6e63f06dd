"""Continuous batching: every job that is under way takes part in every pass."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from fsm_call.errors import PromptError
from fsm_call.limits import DEFAULT_TOKENS, SMALLEST_REPLY
from fsm_call.models.protocol import Extension, Runtime
from fsm_call.models.runtime.pass_cost import PassCost
from fsm_call.models.runtime.prefixes import PrefixCache
from fsm_call.models.runtime.sequence import CHUNK, Open, Pause, Room, Step, TokenSequence, Work

_USUAL_REPLY = 64  # tokens; a longer one may well run on to its budget, so room is set aside for that
_PAUSED = 16  # jobs that may wait at once for something other than the model


@dataclass(frozen=True)
class Batching:
    """These change the speed, and with the CPU's kernels never the result."""

    pass_tokens: int = 128  # no job joins a pass that is this full; more only take memory
    held_tokens: int = 6144  # nor while the batch is set to hold this many in its KV caches
    draft_tokens: int = 48  # for a lone job; a batch is filled up to twice this
    draft_cost: float | None = None  # in place of the measured `PassCost`
    shared_prefix: bool = True
    prefill_in_steps: bool = False  # so that a long prefix does not stall the jobs under way


@dataclass
class Counts:
    passes: int = 0
    useful: int = 0  # tokens that were fed, and are part of a finished sequence
    model_seconds: float = 0.0


@dataclass(eq=False)
class Job:
    work: Work[Any]
    key: Any = None  # the caller's
    sequences: list[TokenSequence] = field(default_factory=list)
    need: Open | Step | Pause | None = None
    result: Any = None  # or the error that ended it
    done: bool = False
    waited: int = 0  # tokens that other jobs have fed since its last turn


def _size(job: Job) -> int:
    """A job that still asks to open a sequence is waiting for its prefix, which is filled a chunk at a time.

    One that has paused counts alike.
    """
    return job.need.size if isinstance(job.need, Step) else CHUNK


def _held(job: Job) -> int:
    return sum([own.length + DEFAULT_TOKENS * (own.generated > _USUAL_REPLY) for own in job.sequences])


class Scheduler:
    def __init__(self, runtime: Runtime, prefixes: PrefixCache, batching: Batching) -> None:
        self.counts = Counts()
        self.active: list[Job] = []
        self.prefixes = prefixes
        self._runtime = runtime
        self._batching = batching
        self._cost = PassCost()
        self._prefilling: Job | None = None

    @property
    def has_room(self) -> bool:
        if all(isinstance(job.need, Pause) and not job.sequences for job in self.active):
            return len(self.active) < _PAUSED  # the model isn't asked, since it may never have to load
        if not self._runtime.batches:
            return False
        others = sorted(self.active, key=_held)[:-1]  # long prompts must not shut out the short ones
        prefixes = {id(own.prefix): own.shared for job in self.active for own in job.sequences}
        held = sum(map(_held, others)) + sum(prefixes.values()) - max(prefixes.values(), default=0)
        demand = sum(size for size in map(_size, self.active) if size < CHUNK)
        return demand < self._batching.pass_tokens and held < self._batching.held_tokens

    def add(self, job: Job) -> None:
        self.active.append(job)
        self._resume(job, None)

    def cancel(self, job: Job) -> None:
        if not job.done:
            job.done = True
            self.active.remove(job)
            job.work.close()
            for sequence in job.sequences:
                sequence.close()
            job.sequences, job.need = [], None

    def step(self) -> None:
        """One pass. Drafts only get the room that the certain tokens leave, which is none in a full batch."""
        chosen = self._take_turns()
        for job in [job for job in chosen if not isinstance(job.need, Step)]:
            self._resume(job, None)
        steps = {job: job.need for job in chosen if isinstance(job.need, Step)}
        if not steps:
            return
        most = self._batching.draft_tokens
        spare = most if len(steps) == 1 else 2 * most - sum(map(_size, steps))
        cost = (self._batching.draft_cost or self._cost.of_a_token) * len(steps)  # they share a pass's fixed cost
        room, extensions = Room(spare // len(steps) if self._runtime.batches else 0, cost), {}
        for job, step in steps.items():
            try:
                extensions[job] = step.extensions(room)
            except Exception as error:
                self._end(job, error)
        if extensions:
            self._pass(extensions)

    def _take_turns(self) -> list[Job]:
        """Small steps go first, and a large one once the others have fed as many tokens as it asks for."""
        chosen, total = list[Job](), 0
        for job in sorted(self.active, key=lambda job: _size(job) - job.waited):
            if not chosen or total + _size(job) <= self._batching.pass_tokens:
                chosen.append(job)
                total += _size(job)
        for job in self.active:
            job.waited = 0 if job in chosen else job.waited + total
        return chosen

    def _pass(self, extensions: dict[Job, list[Extension]]) -> None:
        """If it fails, each job gets a pass of its own, so that only the one at fault ends."""
        started, every = time.perf_counter(), [extension for listed in extensions.values() for extension in listed]
        try:
            results = iter(self._runtime.run(every))
        except Exception as error:
            for extension in every:
                self._runtime.keep(extension.sequence, [])
            for job, listed in extensions.items():
                if len(extensions) == 1:
                    self._end(job, error)
                else:
                    self._pass({job: listed})
            return
        self.counts.model_seconds += (seconds := time.perf_counter() - started)
        self._cost.note(sum(len(extension.tokens) for extension in every), seconds)
        self.counts.passes += 1
        for job, listed in extensions.items():
            self._resume(job, [next(results) for _ in listed])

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

    def _resume(self, job: Job, scores: Any) -> None:
        """Run a job until it needs a pass, or must wait for its prefix."""
        try:
            if not isinstance(job.need, Open):
                job.need = job.work.send(scores)
            while isinstance(job.need, Open) and (sequence := self._open(job, job.need)):
                job.sequences.append(sequence)
                job.need = job.work.send(sequence)
        except StopIteration as stop:
            self._end(job, stop.value)
        except Exception as error:
            self._end(job, error)

    def _end(self, job: Job, result: Any) -> None:
        job.result = result
        self.counts.useful += sum(sequence.fed for sequence in job.sequences)
        self.cancel(job)

    def _open(self, job: Job, need: Open) -> TokenSequence | None:
        prefix, rest = (need.prefix, need.rest) if self._batching.shared_prefix else ((), [*need.prefix, *need.rest])
        if len(prefix) + len(rest) + SMALLEST_REPLY > self._runtime.context:
            raise PromptError(
                f"the prompt and the functions take {len(prefix) + len(rest):,} tokens, "
                f"and the limit of the model's context is {self._runtime.context:,}"
            )
        listing = need.listing if prefix else ()
        wanted = listing if listing and not self.prefixes.recall(listing) else prefix
        if self._batching.prefill_in_steps and self._runtime.batches and self.prefixes.lacks(wanted) > CHUNK:
            # One long prefix at a time: the cache keeps one that is half built.
            if self._prefilling in (None, job) or not (self._prefilling and isinstance(self._prefilling.need, Open)):
                self._prefilling = job
                self.prefixes.approach(wanted, CHUNK)
            return None
        if listing and not self.prefixes.recall(listing):
            self.prefixes.add_listing(listing, need.is_recurring)
            return self._open(job, need)  # what follows it may be long too
        cached = self.prefixes.get(prefix, need.is_recurring and not listing) if prefix else None
        return TokenSequence(self._runtime, cached, len(prefix), rest)
