"""What `learn` is given to learn from: examples, templates, and requests that nobody has labelled."""

import logging
import os
import random
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fsm_call.batch.examples import example_records, examples_of, without_withdrawn
from fsm_call.batch.prompts import Record
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.conformity import checked
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.functions.values import ValueForm
from fsm_call.errors import InputError
from fsm_call.notices import notice
from fsm_call.training.overruling import joined, still_unlabelled
from fsm_call.training.rasa import rasa_examples
from fsm_call.training.templates.drawing import Drawer
from fsm_call.training.templates.files import Source, read_sources, templates_in
from fsm_call.training.templates.wording import Wording
from fsm_call.values.languages import CODES

Paths = Sequence[str | os.PathLike[str]]


class Material(NamedTuple):
    examples: list[Example]
    drawer: Drawer | None
    unlabelled: list[Record]
    sources: Sequence[Source] = ()  # of the templates


def read_material(
    examples: str | os.PathLike[str] | Iterable[Any] | None,
    sentences: Paths,
    compiled: CompiledSet,
    form: ValueForm | None,
    seed: int,
    is_addition: bool = False,
) -> Material:
    """An addition's templates are only checked once they have joined the earlier ones, whose lists they may use."""
    given, unlabelled = rasa_examples(examples, compiled) or [], list[Record]()
    if examples is not None and not given:
        found = example_records(examples)
        records = without_withdrawn(found.records)
        unlabelled = [record for record in records if not record.extra and record.prompt.strip()]
        unlabelled = [record for record in unlabelled if record.previous.stage == "idle"]  # a reply is no request
        if labelled := [
            record for record in records if record.extra or not (record.is_logged or record.prompt.strip())
        ]:
            given = list(examples_of(found._replace(records=labelled), form))
    # A log may be older than the functions, and nobody should have to edit it.
    logged = fitting([example for example in given if example.is_automatic], compiled, "the log's")
    given = joined([], [*logged, *checked([example for example in given if not example.is_automatic], compiled)])
    sources = list(read_sources(sentences))
    drawer = checked_templates(sources, compiled, random.Random(seed)) if sources and not is_addition else None
    return Material(given, drawer, still_unlabelled(unlabelled, given), sources)


def fitting(examples: Sequence[Example], compiled: CompiledSet, whose: str) -> list[Example]:
    """The examples that the functions still take. A notice counts the others."""
    kept = []
    for example in examples:
        with suppress(InputError):
            kept += checked([example], compiled)
    if stale := len(examples) - len(kept):
        notice(f"{stale:,} of {whose} examples don't fit the functions any more, and are left out")
    return kept


def checked_templates(sources: Sequence[Source], compiled: CompiledSet, rng: random.Random) -> Drawer:
    others: dict[str, None] = {}
    templates, language = templates_in(
        sources, lambda name: name in compiled.signatures or bool(others.setdefault(name))
    )
    if not any(template.function for template in templates):
        raise InputError(f"{sources[0].name}: has no sentences for any of {', '.join(compiled.signatures)}")
    if others:
        notice(f"these intents are no functions, so their sentences are left out: {', '.join(others)}")
    if (language := (language or "en").replace("_", "-").partition("-")[0].lower()) not in CODES:
        notice(f"dates and numbers are not read in {language}, so templates get English ones where they have no list")
    drawer = Drawer(templates, compiled, Wording(language if language in CODES else "en", rng), rng)
    for template in templates:
        drawer.check(template)
    return drawer


def usable(material: Material, compiled: CompiledSet, name: str) -> list[Example]:
    """The examples with at most one call. Raises an error that starts with `name` if no function is taught."""
    examples, log = material.examples, logging.getLogger(__name__)
    if several := [example for example in examples if len(example.calls) > 1]:
        log.warning("%s: has several calls; `learn` leaves out the %d like it", several[0].place, len(several))
    examples = [example for example in examples if len(example.calls) <= 1]
    named = {example.calls[0].name for example in examples if example.calls}
    if not (named := named.union(material.drawer.functions if material.drawer else ())):
        cure = '; give each record its "expected", or pass --sentences or --teacher' * bool(material.unlabelled)
        raise InputError(f"{name}: has no example with one call to learn from{cure}")
    if untaught := [name for name in compiled.signatures if name not in named]:
        log.warning("these functions have no example, so the language model takes them: %s", ", ".join(untaught))
    return examples
