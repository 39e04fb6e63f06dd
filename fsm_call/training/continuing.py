"""`learn --from`: go on from a learned folder, with new examples, templates or functions."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from fsm_call.batch.evaluate.matching import is_same
from fsm_call.calling.calibration import load_calibration
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions.example import Example
from fsm_call.encoder.similarity import Similarity
from fsm_call.encoder.tagger.filling import Filler
from fsm_call.encoder.tagger.folder import LearnedModel, read_folder, write_folder
from fsm_call.errors import InputError, needing
from fsm_call.jsontext import spell
from fsm_call.models.checkpoint.bundles import is_bundle
from fsm_call.models.checkpoint.names import is_learned, read_manifest
from fsm_call.training.holdout import contradictions
from fsm_call.training.material import Material, checked_templates, fitting, usable
from fsm_call.training.overruling import joined, still_unlabelled
from fsm_call.training.plan import Plan, check_output, with_sources
from fsm_call.training.report import Learned
from fsm_call.training.templates.files import Source
from fsm_call.values.evidence import Evidence
from fsm_call.values.setting import Place

_STEPS = 0.1  # the share of a whole training's
_MOST_UNLABELLED, _UNLABELLED_A_STEP = 1500, 4  # the latest that are used, and how many of them earn a further step
_BEFORE_GUESSING = 0.3  # the share of the training that has only labelled examples


def go_on(start: Path, compiled: CompiledSet, added: Material, output: Path, plan: Plan) -> Learned:
    """Train for a fraction of a whole run, on all that the folder knew and above all on what is added."""
    if not is_learned(start) or is_bundle(start):
        raise InputError(f"{start}: is no folder that `learn` wrote")
    check_output(output)
    tagger_deadline, deadline = plan.deadlines
    earlier, model = read_folder(start), read_manifest(start)["model"]
    if plan.encoder not in (None, earlier.encoder):
        raise InputError(f"{start}: was trained from {earlier.encoder}, so another encoder needs a whole `learn`")
    material = _material(earlier, added, compiled, start, plan.seed)
    examples = usable(material, compiled, str(start))
    with needing("torch", "`learn`"):
        from fsm_call.training.run import TrainingRun
    calibration = load_calibration(None).for_encoder(earlier.encoder)
    similarity = Similarity(calibration.encoder, calibration.is_scaled)
    drawer, unlabelled = material.drawer, material.unlabelled
    run = TrainingRun(
        compiled, examples, drawer, earlier.encoder, similarity, plan.seed, plan.device, tagger_deadline, earlier
    )
    run.shorten(_STEPS, len(unlabelled) // _UNLABELLED_A_STEP)
    before = [_fault(earlier, example, compiled) for example in examples]
    stressed, guessed = tuple(example for example, fault in zip(examples, before, strict=True) if fault), []
    if unlabelled:  # the corrections come first, or the guesses would repeat the mistakes
        run.train(examples, drawer, _BEFORE_GUESSING, plan.watch, stressed)
        guessed = run.sure_guesses(unlabelled)
    run.train([*examples, *guessed], drawer, 1.0, plan.watch, stressed)
    result = run.snapshot(examples, earlier.tagger.temperatures)._replace(
        votes=run.votes([*examples, *guessed], drawer)
    )
    # The checker gets no guesses, since it must catch the tagger's mistakes.
    share = _STEPS if earlier.adapted and compiled.signatures.keys() <= earlier.functions.keys() else 1.0
    result = result._replace(
        adapted=run.adapted_checker(examples, drawer, deadline, plan.watch, share, earlier.adapted)
    )
    write_folder(output, with_sources(result, material, compiled), model)
    clashes = [(first.place, second.place) for first, second in contradictions(examples)]
    faults = list(_faults(examples, before, [_fault(result, example, compiled) for example in examples]))
    return Learned(None, None, clashes, run.schedule.steps, run.schedule.planned, faults=faults)


def _material(earlier: LearnedModel, added: Material, compiled: CompiledSet, start: Path, seed: int) -> Material:
    """The folder's with what is added. A new file of templates replaces the earlier one with its name."""
    replaced = {source.short_name for source in added.sources}
    kept = [Source(name, document, {}) for name, document in earlier.templates if name not in replaced]
    sources = [*kept, *added.sources]
    try:
        drawer = checked_templates(sources, compiled, random.Random(seed)) if sources else None
    except InputError as error:
        if not str(error).startswith(tuple(source.name for source in kept)):
            raise
        raise InputError(f"{start}: {error}; to replace these templates, give a file with their name") from None
    stored = [e for e in earlier.examples if not (earlier.templates and e.origin == "drawn from a template")]
    examples = joined(fitting(stored, compiled, "the folder's"), added.examples)
    return Material(examples, drawer, still_unlabelled(added.unlabelled, examples)[-_MOST_UNLABELLED:], sources)


def _fault(model: LearnedModel, example: Example, compiled: CompiledSet) -> str | None:
    """What a tagger gets wrong of an example, in words."""
    if not (scored := model.tagger.score(example.prompt)) or scored.name not in compiled.signatures:
        return "it finds no function" if example.calls else None
    said = Evidence(example.prompt, Place().at(example.now))
    found = model.tagger.tag(scored, Filler(compiled.signatures[scored.name], said, {}))
    if (found.is_command > 0.5) != bool(example.calls):
        return "it takes it for no command" if example.calls else f"it takes it for a call to {scored.name}"
    if not example.calls:
        return None
    (call,), values = example.calls, found.proposal.values
    if call.name != scored.name:
        return f"it chooses {scored.name}"
    keys = [key for key in {**call.parameters, **values} if key not in found.derived]
    wrong = [key for key in keys if not is_same(values.get(key), call.parameters.get(key))]
    return ", ".join(f"it gives {key} {spell(values[key]) if key in values else 'no value'}" for key in wrong) or None


def _faults(examples: Sequence[Example], before: Sequence[str | None], after: Sequence[str | None]) -> Iterator[str]:
    for example, earlier, fault in zip(examples, before, after, strict=True):
        if fault:
            yield f"{'still wrong' if earlier else 'right before, wrong now'}: {example.prompt}: {fault}"
