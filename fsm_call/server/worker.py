"""The one thread that runs the model. Requests join its batches and leave them at any pass."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

from fsm_call.models.runtime.scheduler import Job, Scheduler

_QUIET = 0.05  # seconds; a client with more requests sends the next one sooner


class Worker:
    def __init__(self, scheduler: Scheduler, idle_step: Callable[[], bool]) -> None:
        """`idle_step` does a little work that can wait, and says whether there was any."""
        self._scheduler, self._idle_step = scheduler, idle_step
        self._waiting: deque[deque[Job]] = deque()  # requests take turns, so one with many jobs holds nobody up
        self._wake = threading.Event()
        self._stopped = False
        self._thread = threading.Thread(target=self._serve, name="fsm-call decoder", daemon=True)
        self._thread.start()

    def submit(self, jobs: list[Job]) -> list[Future[Any]]:
        """One request's. Cancelling a future frees its job's place."""
        for job in jobs:
            job.key = Future()
        self._waiting.append(deque(jobs))
        self._wake.set()
        return [job.key for job in jobs]

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()
        self._thread.join()

    def _next(self) -> Job:
        job = (request := self._waiting.popleft()).popleft()
        if request:
            self._waiting.append(request)
        return job

    def _serve(self) -> None:
        scheduler = self._scheduler
        while not self._stopped:
            self._wake.clear()
            for job in [job for job in scheduler.active if job.key.cancelled()]:
                scheduler.cancel(job)
            for _ in range(len(self._waiting)):  # later ones wait, or jobs that need no pass could starve the rest
                if scheduler.has_room and not (job := self._next()).key.cancelled():
                    scheduler.add(job)
                    _deliver([job])
            if scheduler.active:
                jobs = list(scheduler.active)
                scheduler.step()
                _deliver(jobs)
            elif not self._waiting and not self._stopped:
                self._idle()

    def _idle(self) -> None:
        self._wake.wait(_QUIET)
        while not self._wake.is_set() and self._idle_step():
            pass
        self._wake.wait()


def _deliver(jobs: list[Job]) -> None:
    for job in jobs:
        with suppress(InvalidStateError):  # its client has left
            if job.done:
                (job.key.set_exception if isinstance(job.result, Exception) else job.key.set_result)(job.result)
