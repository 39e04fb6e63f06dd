"""Adapt the shipped checker to one app, so that it knows how that app's users word their commands."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import torch
from transformers import AutoModel

from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions.example import Example
from fsm_call.encoder.bases import BASES
from fsm_call.encoder.checker.network import Adapted, shipped_update
from fsm_call.encoder.guard import effect_of
from fsm_call.encoder.tagger.filling import Filler
from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.encoder.tagger.tagging import Tagger
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from fsm_call.models.checkpoint.pretrained import pretrained
from fsm_call.models.checkpoint.tokenizer import Tokenizer
from fsm_call.training.checker.corpus import FOLDER, SETTING, App, Labelled, app_of, read_corpus
from fsm_call.training.checker.lessons import Lesson, Lessons
from fsm_call.training.checker.network import CheckerNetwork, batches, train
from fsm_call.training.curriculum import share_of_templates
from fsm_call.training.schedule import Schedule
from fsm_call.training.templates.drawing import Drawer
from fsm_call.values.evidence import Evidence
from fsm_call.values.lexicon import language_of
from fsm_call.values.words import tokens_of

_RANK, _FROZEN_LAYERS, _BATCH, _RATE = 8, 2, 16, 8e-4
_OWN = 0.65  # the share of its own lessons; the others keep it from forgetting what no template shows
_FILES = 12  # of the corpus, that those come from
_DRAWN = 100  # sentences of each function's templates


def app_to_learn(compiled: CompiledSet, examples: Sequence[Example], drawer: Drawer | None, tagger: Tagger) -> App:
    """The examples and templates as right calls, and as wrong ones the tagger's calls for what is no command."""
    functions, commands = compiled.signatures, [example for example in examples if example.calls]
    drawn = (
        [
            Labelled((own := drawer.draw(name)).text, functions[name], drawer.proposal(own), True)
            for name in drawer.functions
            for _ in range(_DRAWN)
        ]
        if drawer
        else []
    )
    texts = [*(example.prompt for example in commands), *(own.text for own in drawn[:: len(drawn) // 200 + 1])][:200]
    language = Counter(language_of(tokens_of(text), None) for text in texts).most_common(1)[0][0]
    app, declined = app_of(list(functions.values()), commands, language), [e.prompt for e in examples if not e.calls]
    app.effects.update({name: effect_of(function) for name, function in compiled.functions.by_name.items()})
    if drawer:  # a few corrections would be lost among so many sentences
        repeats = math.ceil((1 / share_of_templates(len(examples)) - 1) * len(drawn) / max(len(examples), 1))
        app.requests[:], declined = app.requests * repeats + drawn, declined * repeats
        declined += [drawer.draw(None).text for _ in range(_DRAWN // 4 * len(functions) * drawer.has_near_misses)]
    for text, count in Counter(declined).items():
        if scored := tagger.score(text):
            proposal = tagger.tag(scored, Filler(functions[scored.name], Evidence(text, SETTING), {})).proposal
            app.requests.extend([Labelled(text, functions[scored.name], proposal, False)] * count)
    return app


def adapt(
    app: App,
    earlier: Adapted | None,
    device: torch.device,
    schedule: Schedule,
    rng: random.Random,
    watch: Callable[[], None],
) -> Adapted:
    """It goes on from an `earlier` adaptation, whose rank stays the same."""
    base = earlier.base if earlier else "english" if app.language == "en" else "multilingual"
    checkpoint = resolve(BASES[base], Part.TOKENIZER | Part.WEIGHTS)
    pieces, files = Pieces(Tokenizer(checkpoint).backend), sorted(FOLDER.glob(f"{app.language}-*.txt"))
    dropouts = dict.fromkeys(("hidden_dropout_prob", "attention_probs_dropout_prob"), 0.0)
    encoder = pretrained(AutoModel, checkpoint, dtype=torch.float32, **dropouts)
    start = earlier.update if earlier else shipped_update(base)
    network = CheckerNetwork(encoder, _RANK, start, _FROZEN_LAYERS, goes_on=bool(earlier)).to(device)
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
