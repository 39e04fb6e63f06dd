"""What a whole training and one that goes on from a folder have in common: their options, and their output."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fsm_call.calling.tools import Tools
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.encoder.precedents import precedents_of
from fsm_call.encoder.tagger.folder import LearnedModel
from fsm_call.errors import InputError
from fsm_call.models.checkpoint.bundles import is_bundle
from fsm_call.models.checkpoint.names import MANIFEST, is_learned, read_manifest
from fsm_call.store.files import check_writable
from fsm_call.training.material import Material
from fsm_call.values.setting import Place

Watcher = Callable[[str, float, float], None]  # the stage, its progress from 0 to 1, and the seconds left
_TAGGERS_TIME = 0.72  # the share of --minutes before the checker's turn


class Plan(NamedTuple):
    """The options of one training."""

    minutes: float | None
    encoder: str | None
    seed: int
    device: str | None
    started: float
    watch: Watcher = lambda *_: None

    @property
    def seconds(self) -> float:
        if self.minutes is not None and not self.minutes > 0:
            raise InputError("minutes must be above 0")
        return 60 * (self.minutes or math.inf)

    @property
    def deadlines(self) -> tuple[float, float]:
        """The tagger's, and the checker's. What is left after that is for writing the folder."""
        return self.started + _TAGGERS_TIME * self.seconds, self.started + self.seconds - min(5, 0.1 * self.seconds)


def check_output(output: Path) -> None:
    has_others = output.is_dir() and any(not path.name.startswith((".", "tagger-")) for path in output.iterdir())
    if output.is_file() or is_bundle(output) or (has_others and not is_learned(output)):
        raise InputError(f"{output}: is neither empty nor a folder that `learn` wrote; name another")
    if is_learned(output) and read_manifest(output).get("format") != "fsm-call learned model":
        raise InputError(f"{output / MANIFEST}: would be replaced, and `learn` didn't write it; name another folder")
    check_writable(str(output / MANIFEST), [])


def with_sources(result: LearnedModel, material: Material, compiled: CompiledSet) -> LearnedModel:
    """With the precedents of the user's examples, and with the templates, which a later `--from` goes on with."""
    functions = Tools(compiled.functions, compiled, {}, lambda: compiled, False).functions
    templates = [(source.short_name, source.document) for source in material.sources]
    return result._replace(precedents=precedents_of(material.examples, functions, Place().at()), templates=templates)
