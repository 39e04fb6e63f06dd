"""Adapt the shipped checker to one app, so that it knows how that app's users word their commands."""

import random
from collections.abc import Callable, Iterator

import torch
from transformers import AutoModel

from fsm_call.encoder.bases import BASES
from fsm_call.encoder.checker.network import Adapted, shipped_update
from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from fsm_call.models.checkpoint.pretrained import pretrained
from fsm_call.models.checkpoint.tokenizer import Tokenizer
from fsm_call.training.checker.corpus import FOLDER, App, read_corpus
from fsm_call.training.checker.lessons import Lesson, Lessons
from fsm_call.training.checker.network import CheckerNetwork, batches, train
from fsm_call.training.schedule import Schedule

_RANK, _FROZEN_LAYERS, _BATCH, _RATE = 8, 2, 16, 8e-4
_OWN = 0.65  # the share of its own lessons; the others keep it from forgetting what no template shows
_FILES = 12  # of the corpus, that those come from


def adapt(
    app: App, base: str, device: torch.device, schedule: Schedule, rng: random.Random, watch: Callable[[], None]
) -> Adapted:
    checkpoint = resolve(BASES[base], Part.TOKENIZER | Part.WEIGHTS)
    pieces, files = Pieces(Tokenizer(checkpoint).backend), sorted(FOLDER.glob(f"{app.language}-*.txt"))
    dropouts = dict.fromkeys(("hidden_dropout_prob", "attention_probs_dropout_prob"), 0.0)
    encoder = pretrained(AutoModel, checkpoint, dtype=torch.float32, **dropouts)
    network = CheckerNetwork(encoder, _RANK, shipped_update(base), _FROZEN_LAYERS).to(device)
    own, others = (
        Lessons(apps, pieces, rng) for apps in ([app], read_corpus(rng.sample(files, min(_FILES, len(files)))))
    )

    def steps() -> Iterator[tuple[float, list[Lesson]]]:
        drawn = batches(lambda: (own if rng.random() < _OWN else others).draw(), _BATCH, rng)
        for progress in schedule.steps_until(1.0):
            yield progress, next(drawn)

    for _ in train(network, steps(), _RATE):
        watch()
    return Adapted(base, network.arrays())
