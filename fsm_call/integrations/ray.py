"""Spread prompts over a Ray cluster. The driver compiles once, and each worker loads one model."""

import logging
import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fsm_call import limits
from fsm_call.batch.answers import Answer, Answerer, Settings
from fsm_call.batch.prompts import Record
from fsm_call.compiler.automaton import Automaton, CompiledSet
from fsm_call.compiler.sets import compile_set
from fsm_call.errors import InputError, MissingExtra, ModelError
from fsm_call.jsontext import spell
from fsm_call.models.checkpoint.names import model_name
from fsm_call.notices import notice

_CHUNK = 64  # prompts in one task: enough to fill a worker's batches, and little to do again
_RETRIES = 5
_PATIENCE = 15.0  # seconds, before it says what it waits for
Chunk = list[tuple[int, Record]]


class RayDecoder:
    """A callable class for Ray Data's `map_batches`.

    It adds the columns `name`, `parameters` and `error` to a batch with a `prompt` column.
    `parameters` is JSON text, since a column has one type and functions differ.
    """

    def __init__(
        self,
        functions: Any,
        model: Any = None,
        *,
        device: str | None = None,
        dtype: str | None = None,
        max_tokens: int = limits.DEFAULT_TOKENS,
    ) -> None:
        if isinstance(functions, Automaton):
            model = model or functions.__compiled_set__().stored.model or None
        self._answerer = Answerer(Settings(model, device, dtype, max_tokens), compile_set(functions, model))

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        records = [Record(line, prompt) for line, prompt in enumerate(np.asarray(batch["prompt"]).tolist(), 1)]
        rows = [answer.row for answer in sorted(self._answerer.answers(enumerate(records)))]
        columns = {key: [row.get(key, "") for row in rows] for key in ("name", "error")}
        columns["parameters"] = [spell(row["parameters"]) if "parameters" in row else "" for row in rows]
        return {**batch, **{key: np.array(values, object) for key, values in columns.items()}}


class _Worker:
    """Gets its settings with each task: Ray logs an error for a restartable actor that is built from stored objects."""

    _answerer: Answerer | None = None

    def ready(self) -> list[Answer]:
        return []

    def answer(self, settings: Settings, automaton: CompiledSet | None, chunk: Chunk) -> list[Answer] | Exception:
        try:
            self._answerer = self._answerer or Answerer(settings, automaton)
        except (InputError, ModelError) as error:  # raised, it would be wrapped in a traceback
            return error
        return [answer._replace(hearing=None) for answer in self._answerer.answers(chunk)]


def answers_on_cluster(
    address: str,
    workers: int | None,
    settings: Settings,
    automaton: CompiledSet | None,
    records: Iterable[tuple[int, Record]],
) -> Iterator[Answer]:
    """Ray restarts a worker that dies, and repeats its task. A task's answers arrive together or not at all."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")  # or each worker would build the environment again
    if address == "local":
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps it on loopback
    try:
        import ray
    except ImportError:
        raise MissingExtra("ray") from None
    waiting = deque(records)
    try:
        local = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if address == "local" else {}
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **local)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise ModelError(f"{address}: no Ray cluster answers there: {str(error).strip().splitlines()[0]}") from None
    try:
        cores = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        cores = [count for count in cores if count] or [1]
        count = min(workers or len(cores), len(waiting))
        # What is free now, so that another job's one core doesn't shut a worker out of its node.
        free = max(ray.available_resources().get("CPU", 0) / count, 1)
        share = min(min(cores) / -(-count // len(cores)), free)
        gpus = int(ray.available_resources().get("GPU", 0) >= count and settings.device != "cpu")
        options: dict[str, Any] = {
            "num_cpus": int(share) or share,
            "num_gpus": gpus,
            "max_restarts": -1,
            "max_task_retries": _RETRIES,
        }
        arguments = ray.put(replace(settings, model=model_name(settings.model))), ray.put(automaton)
        made = [ray.remote(_Worker).options(**options).remote() for _ in range(count)]
        idle, size = list[Any](), min(_CHUNK, -(-len(waiting) // (2 * count)))
        # A worker only gets prompts once it has its cores, so one that never does holds nothing up.
        starting, running = {worker.ready.remote(): worker for worker in made}, dict[Any, Any]()
        while waiting or running:
            while idle and waiting:
                worker, chunk = idle.pop(), [waiting.popleft() for _ in range(min(size, len(waiting)))]
                running[worker.answer.remote(*arguments, chunk)] = worker
            if not (finished := ray.wait([*starting, *running], timeout=_PATIENCE)[0]):
                if starting:
                    wanted = f"{options['num_cpus']:g} CPUs" + " and a GPU" * gpus
                    notice(f"{address}: {len(starting)} of {count} workers still wait for {wanted} each")
                continue
            idle.append(running.pop(done := finished[0], None) or starting.pop(done))
            if isinstance(answers := ray.get(done), Exception):
                raise answers
            yield from answers
    except ray.exceptions.RayError as error:
        raise ModelError(f"{address}: a Ray worker kept failing: {str(error).strip().splitlines()[-1]}") from None
    finally:
        ray.shutdown()
