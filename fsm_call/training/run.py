"""One tagger, from its pretrained encoder to the end of its training."""

import json
import random
import time
from collections.abc import Callable, Sequence

import torch
from transformers import AutoModel

from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions.example import Example, examples_of_function
from fsm_call.encoder.guard import effect_of
from fsm_call.encoder.sentences import LONGEST
from fsm_call.encoder.similarity import Similarity
from fsm_call.encoder.tagger.folder import LearnedModel
from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.encoder.tagger.tagging import Tagger, Temperatures, Trained
from fsm_call.encoder.tagger.words import split_words
from fsm_call.errors import InputError, ModelError
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from fsm_call.models.checkpoint.pretrained import pretrained
from fsm_call.models.checkpoint.tokenizer import Tokenizer
from fsm_call.training.alignment import align, slots_of
from fsm_call.training.curriculum import Curriculum, from_schema, stock_declines
from fsm_call.training.network import TaggerNetwork
from fsm_call.training.schedule import Schedule
from fsm_call.training.training import Trainer

_LEAST_STEPS, _MOST_STEPS = 900, 6300


class TrainingRun:
    def __init__(
        self,
        compiled: CompiledSet,
        examples: Sequence[Example],
        encoder: str,
        similarity: Similarity,
        seed: int,
        deadline: float,
    ) -> None:
        self._compiled, self._encoder, self._rng = compiled, encoder, random.Random(seed)
        self._slots = {
            name: slots_of(signature, examples_of_function(examples, name))
            for name, signature in compiled.signatures.items()
        }
        checkpoint = resolve(encoder, Part.TOKENIZER | Part.WEIGHTS)
        pieces = Pieces(tokenizer := Tokenizer(checkpoint).backend)
        torch.manual_seed(seed)
        try:
            network = TaggerNetwork(pretrained(AutoModel, checkpoint, dtype=torch.float32), pieces, self._slots)
        except Exception as error:  # transformers raises many kinds
            raise ModelError.loading(encoder, "encoder", error) from error
        if long := next((e for e in examples if not pieces.fits(split_words(e.prompt)[0])), None):
            raise InputError(f"{long.place}: the prompt is longer than the encoder's limit of {LONGEST} tokens")
        self._network = network.to("cuda" if torch.cuda.is_available() else "cpu")
        self._trainer = Trainer(network, self._slots, self._rng)
        self._lexicon = sorted(
            word for piece in tokenizer.get_vocab() if (word := piece.lstrip("▁Ġ")).isalpha() and len(word) > 2
        )
        self._made_up = [
            tagged for name, slots in self._slots.items() for tagged in from_schema(compiled.signatures[name], slots)
        ]
        commands = [e.prompt for e in examples if e.calls] + [" ".join(tagged.words) for tagged in self._made_up]
        self._made_up += stock_declines(commands, similarity)
        self._acting = {name for name, function in compiled.functions.by_name.items() if effect_of(function) != "reads"}
        count = sum(bool(example.calls) for example in examples)
        self.planned_steps = min(max(_LEAST_STEPS + 2 * count, 3 * count), _MOST_STEPS)
        self.schedule = Schedule(self.planned_steps, deadline)

    def train(self, examples: Sequence[Example], until: float, watch: Callable[[str, float, float], None]) -> None:
        functions, names = self._compiled.signatures, [e.calls[0].name if e.calls else "" for e in examples]
        tagged = [
            align(e, self._slots.get(name, ()), functions.get(name)) for e, name in zip(examples, names, strict=True)
        ]
        curriculum = Curriculum(tagged + self._made_up, functions, self._slots, self._acting, self._lexicon, self._rng)
        batches = self._trainer.batches(curriculum.draw)
        while self.schedule.progress < until:
            began = time.monotonic()
            self._trainer.step(next(batches), self.schedule.progress)
            self.schedule.advance(time.monotonic() - began)
            watch("training", min(self.schedule.progress, 1), self.schedule.seconds_left)

    def snapshot(
        self, examples: Sequence[Example], temperatures: Temperatures, reluctance: float = 0.0
    ) -> LearnedModel:
        """As it stands now, and rounded as it will be stored."""
        weights = {name: weight.cpu().half().numpy() for name, weight in self._network.state_dict().items()}
        body = {
            name.removeprefix("encoder."): weights.pop(name) for name in list(weights) if name.startswith("encoder.")
        }
        weights["functions.bias"][-2] += reluctance
        config = json.loads(self._network.encoder.config.to_json_string(False))
        config.pop("_name_or_path", None)  # a path on this machine, and folders get shared
        tagger = Tagger(Trained(config, self._network.pieces, body, weights, self._slots), temperatures)
        functions = {name: function.as_tool() for name, function in self._compiled.functions.by_name.items()}
        return LearnedModel(tagger, functions, tuple(examples), self._encoder)
