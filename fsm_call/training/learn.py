"""`learn`, from definitions and examples to a folder."""

import logging
import os
import random
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from fsm_call.batch.examples import read_examples
from fsm_call.calling.calibration import load_calibration
from fsm_call.calling.engine import Engine
from fsm_call.calling.loading import open_lazily
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.conformity import checked
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.functions.values import read_schema, schema_and_builder
from fsm_call.compiler.sets import compile_set
from fsm_call.errors import InputError
from fsm_call.models.checkpoint.names import MANIFEST, Name, is_learned, model_name, read_manifest
from fsm_call.store.files import check_writable
from fsm_call.training.report import Learned, measure

_BASELINE_CASES = 20
_BASELINE_FROM = 2.0  # minutes; with less, loading the language model could take them all
_HELD_UNTIL = 0.8  # of the training; after that the held-back examples join it
Watcher = Callable[[str, float, float], None]  # the stage, its progress from 0 to 1, and the seconds left


def learn(
    functions: Any,
    examples: str | os.PathLike[str] | Iterable[Any],
    output: str | os.PathLike[str],
    model: Name = None,
    minutes: float | None = None,
    *,
    encoder: str | None = None,
    seed: int = 0,
    schema: Any = None,
) -> Learned:
    """Train on examples, and write a folder that `Decoder` and `--model` take.

    `model` is the language model that writes what the trained encoder can't. `minutes` bounds the time.
    To teach `extract`, give its `schema`, and None as `functions`.
    """
    started, form = time.monotonic(), None
    if schema is not None:
        if functions is not None:
            raise InputError("give functions or a schema, not both")
        functions, form = read_schema(schema_and_builder(schema)[0])
    given = read_examples(examples, form)
    return teach(compile_set(functions, model), given, Path(output), minutes, encoder, seed, started)


def teach(
    compiled: CompiledSet,
    given: Sequence[Example],
    output: Path,
    minutes: float | None,
    encoder: str | None,
    seed: int,
    started: float,
    watch: Watcher = lambda *_: None,
) -> Learned:
    if minutes is not None and not minutes > 0:
        raise InputError("minutes must be above 0")
    examples, model = _usable(given, compiled), model_name(compiled.stored.model or None)
    model = read_manifest(model)["model"] if is_learned(model) else model
    if output.is_file() or (
        output.is_dir()
        and not is_learned(output)
        and any(not p.name.startswith((".", "tagger-")) for p in output.iterdir())
    ):
        raise InputError(f"{output}: is neither empty nor a folder that `learn` wrote; name another")
    check_writable(str(output / MANIFEST), [])

    from fsm_call.encoder.tagger.folder import write_folder
    from fsm_call.encoder.tagger.tagging import Temperatures
    from fsm_call.training.holdout import contradictions, fit_reluctance, fit_temperatures, split
    from fsm_call.training.run import TrainingRun  # torch is slow to import, so bad input is refused first

    seconds, rng = 60 * (minutes or min(max(len(examples) / 100 + 4, 5), 19)), random.Random(seed)
    kept, held = split(examples, rng)
    calibration, lazy = load_calibration(None).for_encoder(encoder), open_lazily(model)
    plain, before = Engine(lazy, calibration), None
    if seconds >= 60 * _BASELINE_FROM:
        watch("trying the language model alone", 0, 0)
        commands = [example for example in held if example.calls][:_BASELINE_CASES]
        before = measure(plain, plain.tools(compiled), commands, started + 0.15 * seconds)

    # What is left after the deadline is for writing the folder.
    deadline = started + seconds - min(5, 0.1 * seconds)
    run = TrainingRun(compiled, examples, calibration.encoder, plain.similarity, seed, deadline)
    run.train(kept, _HELD_UNTIL, watch)
    so_far = run.snapshot(kept, Temperatures())
    so_far.tagger.temperatures = fit_temperatures(so_far.tagger, compiled.signatures, held)
    fitted = so_far.tagger.temperatures, fit_reluctance(so_far.tagger, held)
    watch("trying the examples that were held back", 0, 0)
    trained = Engine(lazy, calibration, learned=run.snapshot(kept, *fitted))
    after = measure(trained, trained.tools(compiled), held, time.monotonic() + 0.1 * seconds)
    run.train([*examples, *held], 1.0, watch)  # twice, to catch up
    write_folder(output, run.snapshot(examples, *fitted), model)
    clashes = [(first.place, second.place) for first, second in contradictions(examples)]
    return Learned(before, after, clashes, run.schedule.steps, run.planned_steps)


def _usable(given: Sequence[Example], compiled: CompiledSet) -> list[Example]:
    examples, log = checked(given, compiled), logging.getLogger(__name__)
    if several := [example for example in examples if len(example.calls) > 1]:
        log.warning("%s: has several calls; `learn` leaves out the %d like it", several[0].place, len(several))
    examples = [example for example in examples if len(example.calls) <= 1]
    if not (named := {example.calls[0].name for example in examples if example.calls}):
        raise InputError(f"{given[0].place.rpartition(': ')[0]}: has no example with one call to learn from")
    if untaught := [name for name in compiled.signatures if name not in named]:
        log.warning("these functions have no example, so the language model takes them: %s", ", ".join(untaught))
    return examples
