"""One tagger, from its pretrained encoder to the end of its training."""

import json
import math
import random
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch

from fsm_call.batch.prompts import Record
from fsm_call.call import Call
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions.example import Example, examples_of_function
from fsm_call.encoder.checker.network import Adapted
from fsm_call.encoder.guard import effect_of
from fsm_call.encoder.sentences import LONGEST
from fsm_call.encoder.similarity import Similarity
from fsm_call.encoder.tagger.filling import Filler
from fsm_call.encoder.tagger.folder import LearnedModel
from fsm_call.encoder.tagger.slots import Slot
from fsm_call.encoder.tagger.tagging import Tagger, Temperatures, Trained
from fsm_call.encoder.tagger.words import split_words
from fsm_call.errors import InputError
from fsm_call.notices import notice
from fsm_call.training.alignment import Tagged, align, slots_of
from fsm_call.training.checker.adaptation import adapt, app_to_learn
from fsm_call.training.cues import fit_cues
from fsm_call.training.curriculum import Curriculum, Fresh, from_schema, share_of_templates, stock_declines
from fsm_call.training.network import TaggerNetwork
from fsm_call.training.plan import Watcher
from fsm_call.training.schedule import Schedule
from fsm_call.training.starts import from_encoder, from_tagger, inherit_heads, pieces_of
from fsm_call.training.templates.drawing import Drawer
from fsm_call.training.templates.labels import tagged, with_templates
from fsm_call.training.training import Trainer
from fsm_call.training.votes import fit_votes
from fsm_call.values.evidence import Evidence
from fsm_call.values.setting import Place

_LEAST_STEPS, _MOST_STEPS, _STEPS_EACH = 900, 6300, 2
_STRESS, _STRESSED_DRAWS = 4, 100  # the most repeats of a correction, and the least of them all
_SURE = 0.8
_SAMPLE = 40  # sentences of each function's templates that the folder keeps
_STEPS_A_CHECKERS = 5  # steps of the tagger for one of the checker
_WORTH = 25  # examples, for the number of steps, that a function's templates count as


def _placed(network: TaggerNetwork, device: str | None) -> TaggerNetwork:
    if device or torch.cuda.is_available():
        try:
            network.to(device or "cuda").encode([["ready"]]).sentence.sum().item()
            return network
        except (RuntimeError, AssertionError, ImportError) as error:
            cause = str(error).strip().partition("\n")[0]
        if device:
            raise InputError(f"the device {device!r} can't be used: {cause}")
        notice(f"training on the CPU, since the GPU can't be used: {cause}")
    return network.cpu()


class TrainingRun:
    def __init__(
        self,
        compiled: CompiledSet,
        examples: Sequence[Example],
        drawer: Drawer | None,
        encoder: str,
        similarity: Similarity,
        seed: int,
        device: str | None,
        deadline: float,
        start: LearnedModel | None = None,
    ) -> None:
        """With a `start`, it goes on from that tagger's weights."""
        self._compiled, self._encoder, self._rng = compiled, encoder, random.Random(seed)
        self._similarity = similarity
        pieces = start.tagger.trained.pieces if start else pieces_of(encoder)
        words = (piece.lstrip("▁Ġ") for piece in pieces.tokenizer.get_vocab())
        self._lexicon = sorted(word for word in words if word.isalpha() and len(word) > 2)
        self._drawn: list[Example] = []  # they stand for the templates wherever examples are needed
        if drawer:
            drawer.wording.lexicon = self._lexicon
            self._drawn = [drawer.example(drawer.draw(name)) for name in drawer.functions for _ in range(_SAMPLE)]
        self._slots, self._aligned = dict[str, list[Slot]](), dict[int, tuple[Example, Tagged]]()
        for name, signature in compiled.signatures.items():
            slots = slots_of(signature, examples_of_function([*examples, *self._drawn], name))
            self._slots[name] = with_templates(slots, name, drawer) if drawer else slots
        torch.manual_seed(seed)
        network = from_tagger(start.tagger, self._slots) if start else from_encoder(encoder, pieces, self._slots)
        # A log's long prompts are not trained on, and only hold as precedents.
        if long := next((e for e in examples if not (e.is_automatic or pieces.fits(split_words(e.prompt)[0]))), None):
            raise InputError(f"{long.place}: the prompt is longer than the encoder's limit of {LONGEST} tokens")
        self._network = _placed(network, device)
        self._trainer = Trainer(network, self._slots, self._rng)
        if start:
            inherit_heads(network, self._slots, start.tagger)
        self._made_up = [
            made for name, slots in self._slots.items() for made in from_schema(compiled.signatures[name], slots)
        ]
        commands = [e.prompt for e in [*examples, *self._drawn] if e.calls] + [
            " ".join(made.words) for made in self._made_up
        ]
        self._made_up += stock_declines(commands, similarity)
        self._acting = {name for name, function in compiled.functions.by_name.items() if effect_of(function) != "reads"}
        count = sum(bool(example.calls) for example in examples)
        count += _WORTH * len(drawer.functions) if drawer else 0
        self._whole_steps = min(_LEAST_STEPS + round(_STEPS_EACH * count), _MOST_STEPS)
        self.schedule = Schedule(self._whole_steps, deadline)

    def shorten(self, share: float, further_steps: int) -> None:
        """Plan only a share of a whole training's steps, and some further ones."""
        self.schedule.planned = max(int(share * self._whole_steps), 1) + further_steps

    def train(
        self,
        examples: Sequence[Example],
        drawer: Drawer | None,
        until: float,
        watch: Watcher,
        stressed: tuple[Example, ...] = (),
    ) -> None:
        """The `stressed` examples come up as often as all the others together, or up to `_STRESS` times each."""
        examples = [*examples, *stressed * min(max(len(examples), _STRESSED_DRAWS) // max(len(stressed), 1), _STRESS)]
        functions, aligned = self._compiled.signatures, [*map(self._tagged, examples), *self._made_up]
        fresh = self._fresh(drawer, sum(bool(example.calls) for example in examples)) if drawer else None
        curriculum = Curriculum(aligned, functions, self._slots, self._acting, self._lexicon, self._rng, fresh)
        batches = self._trainer.batches(curriculum.draw)
        for progress in self.schedule.steps_until(until):
            self._trainer.step(next(batches), progress)
            watch("training", progress, self.schedule.seconds_left)

    def adapted_checker(
        self,
        examples: Sequence[Example],
        drawer: Drawer | None,
        deadline: float,
        watch: Watcher,
        share: float = 1.0,
        earlier: Adapted | None = None,
    ) -> Adapted:
        """The checker, trained further on the examples and templates, for this `share` of its steps."""
        app = app_to_learn(self._compiled, examples, drawer, self.snapshot((), Temperatures()).tagger)
        schedule = Schedule(max(int(share * self._whole_steps / _STEPS_A_CHECKERS), 1), deadline)
        return adapt(
            app,
            earlier,
            self._network.casing.device,
            schedule,
            random.Random(self._rng.random()),  # however far it gets in its time, later draws are the same
            lambda: watch("adapting the checker", schedule.progress, schedule.seconds_left),
        )

    def votes(self, examples: Sequence[Example], drawer: Drawer | None) -> dict[str, Any]:
        votes = fit_votes(examples, drawer, self._slots, self._similarity, self._rng)
        if drawer or not votes:  # templates' made-up texts and few neighbours would teach the wrong cues
            return votes
        commands = [self._tagged(example) for example in examples if example.calls]
        return votes | fit_cues(commands, self._compiled.signatures, self._slots, self._similarity.encoder, self._rng)

    def _tagged(self, example: Example) -> Tagged:
        if id(example) not in self._aligned:
            name = example.calls[0].name if example.calls else ""
            found = align(example, self._slots.get(name, ()), self._compiled.signatures.get(name))
            self._aligned[id(example)] = example, found  # a reference keeps its id from being reused
        return self._aligned[id(example)][1]

    def sure_guesses(self, records: Sequence[Record]) -> list[Example]:
        """The calls that the tagger as it stands is sure of."""
        tagger, guessed = self.snapshot((), Temperatures()).tagger, []
        for record in records:
            if scored := tagger.score(record.prompt):
                filler = Filler(
                    self._compiled.signatures[scored.name], Evidence(record.prompt, Place().at(record.now)), {}
                )
                proposal = (found := tagger.tag(scored, filler)).proposal
                chances = [
                    found.is_command,
                    found.sureness,
                    *proposal.absences.values(),
                    *(a.probability for a in proposal.arguments.values()),
                ]
                if math.prod(chances) > _SURE and not (found.derived or found.is_several):
                    guessed.append(Example("", record.prompt, (Call(proposal.name, proposal.values),), record.now))
        notice(f"{len(records):,} records have no label; it is sure of its own for {len(guessed):,}")
        return guessed

    def _fresh(self, drawer: Drawer, examples: int) -> Fresh:
        def draw(name: str | None) -> Tagged:
            function = self._compiled.signatures.get(name or "")
            return tagged(drawer.draw(name), self._slots.get(name or "", ()), function, drawer.wording.setting)

        near_miss = partial(draw, None) if drawer.has_near_misses else None
        return Fresh(lambda: draw(self._rng.choice(drawer.functions)), near_miss, share_of_templates(examples))

    def snapshot(
        self, examples: Sequence[Example], temperatures: Temperatures, no_command_bias: float = 0.0
    ) -> LearnedModel:
        """The tagger as it stands, rounded as it will be stored. The bias is added to the logit of "no command"."""
        weights = {name: weight.cpu().half().numpy() for name, weight in self._network.state_dict().items()}
        body = {
            name.removeprefix("encoder."): weights.pop(name) for name in list(weights) if name.startswith("encoder.")
        }
        weights["functions.bias"][-2] += no_command_bias
        config = json.loads(self._network.encoder.config.to_json_string(False))
        config.pop("_name_or_path", None)  # a path on this machine, and folders get shared
        tagger = Tagger(Trained(config, self._network.pieces, body, weights, self._slots), temperatures)
        functions = {name: function.as_tool() for name, function in self._compiled.functions.by_name.items()}
        return LearnedModel(tagger, functions, (*examples, *self._drawn), self._encoder)
