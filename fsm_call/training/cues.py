"""Fit the linear model that votes on texts by their `Cues`. It has the tagger's loss, and takes seconds."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag

from fsm_call.encoder.sentences import Encoder
from fsm_call.encoder.tagger.cues import Cues
from fsm_call.encoder.tagger.heads import NEVER, SPAN_BIAS
from fsm_call.encoder.tagger.slots import Slot
from fsm_call.encoder.tagger.votes import slot_paths, takes_free_text
from fsm_call.judging.policy import ENOUGH_EXAMPLES
from fsm_call.signature import Signature
from fsm_call.training.alignment import Tagged
from fsm_call.training.network import log_partition
from fsm_call.training.training import MARGIN

_MOST_EXAMPLES, _MOST_WORDS, _LONGEST_SPAN = 1000, 40, 10
_LEAST_SIGHTINGS = 3  # examples that must have a cue; a rarer one would let a bundle give an example's text away
_MOST_WEIGHTS = 1_000_000
_BATCH, _EPOCHS, _LEAST_STEPS = 64, 14, 50
_RATE, _DECAY = 0.15, 0.3


class _Spans(NamedTuple):
    """All the spans of one example."""

    places: list[tuple[int, int]]  # each one's first and last word
    keys: list[list[int]]
    vectors: Tensor
    right: Tensor  # [spans, slot paths] 1 if the span is that text, 0 if not, and -1 if its function has no such text


def fit_cues(
    commands: Sequence[Tagged],
    functions: Mapping[str, Signature],
    slots: Mapping[str, Sequence[Slot]],
    encoder: Encoder,
    rng: random.Random,
) -> dict[str, NDArray[Any]]:
    """Empty unless each function with a free text has enough examples. From fewer, the vote does harm."""
    paths = slot_paths(slots)
    columns = {
        name: {
            place: paths.index(slot.path) for place, slot in enumerate(own) if takes_free_text(slot, functions[name])
        }
        for name, own in slots.items()
    }
    usable = [command for command in commands if columns[str(command.function)] and len(command.words) <= _MOST_WORDS]
    counts = Counter(command.function for command in usable)
    if min((counts[name] for name, own in columns.items() if own), default=0) < ENOUGH_EXAMPLES:
        return {}
    examples = [
        _spans_of(command, columns[str(command.function)], len(paths), encoder)
        for command in rng.sample(usable, min(len(usable), _MOST_EXAMPLES))
    ]
    seen = Counter(key for own in examples for key in sorted({key for keys in own.keys for key in keys}))
    known = [key for key, count in seen.most_common(_MOST_WEIGHTS // len(paths)) if count >= _LEAST_SIGHTINGS]
    rows = {key: row for row, key in enumerate(sorted(known))}
    examples = [
        own._replace(keys=[[rows[key] for key in keys if key in rows] for keys in own.keys]) for own in examples
    ]
    weights = [torch.zeros(size, len(paths), requires_grad=True) for size in (len(rows), examples[0].vectors.shape[1])]
    optimiser, steps = torch.optim.Adam(weights), max(_EPOCHS * len(examples) // _BATCH, _LEAST_STEPS)
    for step in range(steps):
        batch, optimiser.param_groups[0]["lr"] = rng.choices(examples, k=_BATCH), _RATE * (1 - step / steps)
        optimiser.zero_grad()
        penalty = _DECAY * sum(weight.square().sum() for weight in weights)
        (_loss(batch, *weights) * len(examples) / _BATCH + penalty).backward()
        optimiser.step()
    by_cue, by_vector = (weight.detach().half().numpy() for weight in weights)
    return {"cues": np.array(list(rows), np.uint32), "by_cue": by_cue, "by_vector": by_vector}


def _spans_of(command: Tagged, columns: Mapping[int, int], width: int, encoder: Encoder) -> _Spans:
    cues, count = Cues(command.words, encoder), len(command.words)
    texts = {(span.first, span.last): columns[span.slot] for span in command.spans if span.slot in columns}
    short = {(first, last) for first in range(count) for last in range(first, min(first + _LONGEST_SPAN, count))}
    places = sorted(short | texts.keys())
    right = torch.full((len(places), width), -1, dtype=torch.int8)
    right[:, list(columns.values())] = 0
    for place, column in texts.items():
        right[places.index(place), column] = 1
    vectors = torch.tensor(np.array([cues.vector(*place) for place in places]))
    return _Spans(places, [cues.keys(*place) for place in places], vectors, right)


def _loss(batch: Sequence[_Spans], by_cue: Tensor, by_vector: Tensor) -> Tensor:
    bags, right = [keys for own in batch for keys in own.keys], torch.cat([own.right for own in batch])
    flat, starts = torch.tensor([row for bag in bags for row in bag]), torch.tensor([0, *accumulate(map(len, bags))])
    scores = (
        embedding_bag(flat, by_cue, starts[:-1], mode="sum") + torch.cat([own.vectors for own in batch]) @ by_vector
    )
    scores = (scores + SPAN_BIAS + MARGIN * (1 - 2 * right)).masked_fill(right < 0, NEVER)
    at = torch.tensor([(index, *place) for index, own in enumerate(batch) for place in own.places]).T
    table = torch.full((len(batch), size := int(at[2].max()) + 1, size), NEVER).index_put(
        tuple(at), scores.logsumexp(1)
    )
    return log_partition(table[..., None]).sum() - scores[right > 0].sum()
