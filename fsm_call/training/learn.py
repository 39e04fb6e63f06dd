"""`learn`, from definitions, examples and templates to a folder."""

import os
import random
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fsm_call.calling.calibration import load_calibration
from fsm_call.calling.engine import Engine
from fsm_call.calling.loading import open_lazily
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions.values import read_schema, schema_and_builder
from fsm_call.compiler.sets import compile_set
from fsm_call.compiler.tokens.vocabulary import byte_vocabulary
from fsm_call.encoder.tagger.folder import write_folder
from fsm_call.encoder.tagger.tagging import Temperatures
from fsm_call.errors import InputError, needing
from fsm_call.models.checkpoint.names import Name, is_learned, model_name, read_manifest
from fsm_call.notices import notice
from fsm_call.training.comparison import Comparison
from fsm_call.training.continuing import go_on
from fsm_call.training.holdout import contradictions, fit_no_command_bias, fit_temperatures, split
from fsm_call.training.material import Material, Paths, read_material, usable
from fsm_call.training.plan import Plan, check_output, with_sources
from fsm_call.training.report import Learned, measure

_BASELINE_CASES = 12
_MEASURING, _MOST_MEASURING = 0.05, 20.0  # the share of --minutes for each measurement, and its most seconds
_STAND_IN_STEPS = 0.25  # the share of the checker's steps for the one that is measured
_BASELINE_FROM = 2.0  # minutes; with less, loading the language model could take them all
_HELD_UNTIL = 0.8  # of the training; after that what was held back joins it
_GUESSED_FROM = 0.5  # and from here on, unlabelled requests do, and templates that were held back
_EXAMPLES_A_SECOND = 25  # more would only be prepared, and never trained on
_FEWEST_REAL, _GENERATED = 10, 200  # held-back commands


def learn(
    functions: Any,
    examples: str | os.PathLike[str] | Iterable[Any] | None,
    output: str | os.PathLike[str],
    model: Name = None,
    minutes: float | None = None,
    *,
    sentences: str | os.PathLike[str] | Paths = (),
    encoder: str | None = None,
    seed: int = 0,
    schema: Any = None,
    device: str | None = None,
    start: str | os.PathLike[str] | None = None,
) -> Learned:
    """Train on examples, on files of `sentences` or on both, and write a folder that `Decoder` and `--model` take.

    `model` is the language model that writes what the trained encoder can't. `minutes` bounds the time.
    To teach `extract`, give its `schema`, and None as `functions`. `start` is a learned folder to go on from.
    """
    plan, form = Plan(minutes, encoder, seed, device, time.monotonic()), None
    if schema is not None:
        if functions is not None:
            raise InputError("give functions or a schema, not both")
        functions, form = read_schema(schema_and_builder(schema)[0])
    compiled, paths = (
        compile_set(functions, byte_vocabulary() if start else model),
        [sentences] if isinstance(sentences, str | os.PathLike) else sentences,
    )
    name = os.fspath(examples) if isinstance(examples, str | os.PathLike) else "examples"
    material = read_material(examples, paths, compiled, form, seed, is_addition=bool(start))
    if start:
        return go_on(Path(start), compiled, material, Path(output), plan)
    return teach(compiled, material, name, Path(output), plan)


def teach(compiled: CompiledSet, material: Material, name: str, output: Path, plan: Plan) -> Learned:
    """`name` is what messages call the examples."""
    seconds, (tagger_deadline, deadline), rng = plan.seconds, plan.deadlines, random.Random(plan.seed)
    examples, model = usable(material, compiled, name), model_name(compiled.stored.model or None)
    model, drawer, watch = read_manifest(model)["model"] if is_learned(model) else model, material.drawer, plan.watch
    check_output(output)
    with needing("torch", "`learn`"):  # it is slow to import, so bad input is refused first
        from fsm_call.training.run import TrainingRun
    given = examples  # the folder keeps them all, even if there is no time to train on them
    if len(examples) > (most := max(int(min(_EXAMPLES_A_SECOND * seconds, 1e9)), 500)):
        notice(f"there is time for {most:,} of the {len(examples):,} examples; more --minutes would allow the rest")
        examples = rng.sample(examples, most)
    calibration, trying = load_calibration(None).for_encoder(plan.encoder), min(_MEASURING * seconds, _MOST_MEASURING)
    plain, before = Engine(lazy := open_lazily(model), calibration, is_lazy=True), None
    run = TrainingRun(
        compiled, examples, drawer, calibration.encoder, plain.similarity, plan.seed, plan.device, tagger_deadline
    )
    (kept, held), first_drawer = split(examples, rng, bool(drawer)), drawer
    if is_generated := drawer is not None and sum(bool(example.calls) for example in held) < _FEWEST_REAL:
        assert drawer
        first_drawer, unseen = drawer.halves()
        names = rng.choices(unseen.functions, k=_GENERATED) if unseen.functions else []
        kept, held = examples, [unseen.example(unseen.draw(name)) for name in names]
    if seconds >= 60 * _BASELINE_FROM:
        watch("trying the language model alone", 0, 0)
        commands = [example for example in held if example.calls][:_BASELINE_CASES]
        before = measure(plain, plain.tools(compiled), commands, time.monotonic() + trying)
    if material.unlabelled:
        run.train(kept, first_drawer, _GUESSED_FROM, watch)
        guessed = run.sure_guesses(material.unlabelled[:most])
    else:
        guessed = []
    run.train([*kept, *guessed], first_drawer, _GUESSED_FROM if is_generated else _HELD_UNTIL, watch)
    so_far = run.snapshot(kept, Temperatures())
    so_far.tagger.temperatures = fit_temperatures(so_far.tagger, compiled.signatures, held)
    fitted = so_far.tagger.temperatures, fit_no_command_bias(so_far.tagger, held)
    watch("trying the examples that were held back", 0, 0)
    so_far = run.snapshot(kept, *fitted)
    so_far = so_far._replace(votes=run.votes(kept, first_drawer))
    if seconds >= 60 * _BASELINE_FROM:  # the folder's checker learns what was held back too, so a quicker one stands in
        with run.schedule.paused():
            ending = time.monotonic() + _MEASURING * seconds
            so_far = so_far._replace(adapted=run.adapted_checker(kept, first_drawer, ending, watch, _STAND_IN_STEPS))
    trained = Engine(lazy, calibration, learned=so_far)
    after = measure(trained, trained.tools(compiled), held, time.monotonic() + trying)
    run.train([*examples, *guessed, *held * (not is_generated)], drawer, 1.0, watch)  # twice, to catch up
    result, clashes = run.snapshot(given, *fitted), [(a.place, b.place) for a, b in contradictions(given)]
    learned = Learned(before, after, clashes, run.schedule.steps, run.schedule.planned, is_generated)
    Comparison(compiled, held, so_far, result).refuse_if_worse(output, plain.similarity, learned)
    result = result._replace(votes=run.votes([*examples, *guessed], drawer))
    result = result._replace(adapted=run.adapted_checker(examples, drawer, deadline, watch))
    write_folder(output, with_sources(result, material, compiled), model)
    return learned
