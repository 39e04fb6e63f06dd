"""Fit what `encoder/tagger/votes.py` votes with. It takes seconds."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy, embedding_bag

from fsm_call.compiler.functions.example import Example
from fsm_call.encoder.similarity import Similarity
from fsm_call.encoder.tagger.slots import Slot, values_at
from fsm_call.encoder.tagger.votes import grams_of, slot_paths, stem_of
from fsm_call.encoder.tagger.words import key_of, split_words
from fsm_call.judging.policy import ATYPICAL_SHARE, ENOUGH_EXAMPLES
from fsm_call.training.checker.corpus import SETTING
from fsm_call.training.templates.drawing import Drawer
from fsm_call.values.evidence import Evidence

Slots = Mapping[str, Sequence[Slot]]
_DRAWN, _MOST_DRAWN = 300, 6000  # sentences of each function's templates, and of all
_EMBEDDED = 60  # of each function's sentences, and of each parameter's values
_MOST_WEIGHTS = 1_000_000
_STEPS, _RATE, _DECAY = 40, 0.2, 0.25
_UNKNOWN = 0.05  # the share of words that are hidden, as a typo would hide them
_SHRINKAGE, _TEMPERATURE = 0.5, 20.0  # a Gaussian in so many dimensions is far too sure


def fit_votes(
    examples: Sequence[Example], drawer: Drawer | None, slots: Slots, similarity: Similarity, rng: random.Random
) -> dict[str, NDArray[Any]]:
    """Empty unless each function has examples or templates, since a vote for the others would rest on nothing."""
    commands = [example for example in rng.sample(examples, len(examples)) if example.calls]
    if drawer:
        count = max(min(_DRAWN, _MOST_DRAWN // len(drawer.functions)), _EMBEDDED // 4)
        commands += [drawer.example(drawer.draw(name)) for name in drawer.functions for _ in range(count)]
    if {example.calls[0].name for example in commands} != slots.keys():
        return {}
    grams, by_gram = _by_wording(commands, slots, rng)
    return {
        "grams": grams,
        "by_gram": by_gram,
        "by_meaning": _by_meaning(commands, slots, similarity),
        "centres": _centres([example for example in examples if example.calls], drawer, slots, similarity),
        "values": _typical_values(commands, slots, similarity),
    }


def _texts(example: Example, slots: Slots) -> Iterator[tuple[Slot, str]]:
    (call,) = example.calls
    for slot in (slot for slot in slots[call.name] if slot.kind == "text"):
        yield from ((slot, value) for value in values_at(call.parameters, slot.path) if isinstance(value, str))


def _by_wording(commands: Sequence[Example], slots: Slots, rng: random.Random) -> tuple[NDArray[Any], NDArray[Any]]:
    """A logistic regression on runs of words: their keys, and the weights [runs, functions]."""
    known = set[str]()
    for example in commands:
        values = " ".join(text for _, text in _texts(example, slots))
        known |= {*map(stem_of, split_words(example.prompt)[0])} - {*map(stem_of, split_words(values)[0])}
    found = [
        grams_of(Evidence(example.prompt, SETTING), lambda stem: stem in known and rng.random() > _UNKNOWN)
        for example in commands
    ]
    counts = Counter(key for keys in found for key in sorted(keys))
    counts.update(dict.fromkeys(sorted(map(key_of, known)), len(commands)))  # single words go first
    rows = {key: row for row, (key, _) in enumerate(counts.most_common(_MOST_WEIGHTS // len(slots)))}
    bags = [[rows[key] for key in sorted(keys) if key in rows] for keys in found]
    flat, starts = (
        torch.tensor([row for bag in bags for row in bag]),
        torch.tensor([0, *accumulate(map(len, bags[:-1]))]),
    )
    classes = {name: index for index, name in enumerate(slots)}
    wanted = torch.tensor([classes[example.calls[0].name] for example in commands])
    weights = torch.zeros(len(rows), len(slots), requires_grad=True)
    optimiser = torch.optim.Adam([weights], _RATE)
    for _ in range(_STEPS):
        optimiser.zero_grad()
        loss = cross_entropy(embedding_bag(flat, weights, starts, mode="sum"), wanted, reduction="sum")
        (loss + _DECAY * weights.square().sum()).backward()
        optimiser.step()
    return np.array(list(rows), np.uint32), weights.detach().half().numpy()


def _by_meaning(commands: Sequence[Example], slots: Slots, similarity: Similarity) -> NDArray[np.float32]:
    """Linear discriminant analysis of the frozen encoder's vectors: [functions, dim + 1], with the bias last."""
    prompts: dict[str, list[str]] = {name: [] for name in slots}
    for example in commands:
        prompts[example.calls[0].name].append(example.prompt)
    groups = [similarity.embed(own[:_EMBEDDED]).astype(np.float64) for own in prompts.values()]
    means, spread = np.array([own.mean(0) for own in groups]), np.concatenate([own - own.mean(0) for own in groups])
    covariance, dim = spread.T @ spread / len(spread), spread.shape[1]
    # Unit vectors of one function lie about half a unit apart, which a few examples can't show.
    variance = max(np.trace(covariance), 0.25) / dim
    weights = np.linalg.solve((1 - _SHRINKAGE) * covariance + _SHRINKAGE * variance * np.eye(dim), means.T).T
    return (np.column_stack([weights, -(weights * means).sum(1) / 2]) / _TEMPERATURE).astype(np.float32)


def _centres(
    commands: Sequence[Example], drawer: Drawer | None, slots: Slots, similarity: Similarity
) -> NDArray[np.float32]:
    """[functions, dim + 1] the direction of each one's examples, and last the negated cosine that a typical one has.

    A row is zero for a function with few examples; with templates, which real requests don't resemble; or with a
    free text, which would move its requests at random.
    """
    centres, cosines = np.zeros((len(slots), similarity.embed(["."]).shape[1] + 1), np.float32), list[float]()
    for row, (name, own) in zip(centres, slots.items(), strict=True):
        prompts = [example.prompt for example in commands if example.calls[0].name == name][:_DRAWN]
        has_text = any(slot.kind == "text" and not slot.template for slot in own)
        if len(prompts) >= ENOUGH_EXAMPLES and not (has_text or (drawer and name in drawer.functions)):
            total = (vectors := similarity.embed(prompts)).sum(0)
            others = total - vectors  # each is left out in its turn
            cosines += ((vectors * others).sum(1) / np.linalg.norm(others, axis=1)).tolist()
            row[:-1] = total / np.linalg.norm(total)
    centres[centres.any(1), -1] = -np.quantile(cosines or [0], ATYPICAL_SHARE)
    return centres


def _typical_values(commands: Sequence[Example], slots: Slots, similarity: Similarity) -> NDArray[np.float16]:
    """[slot paths, dim] the direction of each one's texts, or zeros if it has none."""
    texts = defaultdict[tuple[str | None, ...], dict[str, None]](dict)
    for slot, text in (found for example in commands for found in _texts(example, slots)):
        texts[slot.path][text] = None
    paths = slot_paths(slots)
    typical = np.zeros((len(paths), similarity.embed([commands[0].prompt]).shape[1]), np.float16)
    for path, own in texts.items():
        total = similarity.embed(list(own)[:_EMBEDDED]).sum(0)
        typical[paths.index(path)] = total / np.linalg.norm(total)
    return typical
