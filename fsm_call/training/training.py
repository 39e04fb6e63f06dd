"""Train a tagger's network, one batch at a time."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from fsm_call.encoder.tagger.slots import Slot, choice_words
from fsm_call.training.alignment import SEVERAL, Tagged
from fsm_call.training.network import TaggerNetwork, has_bfloat16, log_partition

BATCH = 16
_SORTED_BATCHES = 16  # are drawn together and sorted by length, which spares most of the padding
_ENCODER_RATE, _HEAD_RATE = 2.5e-4, 2e-3
_FROZEN = 0.34  # of the layers, from the lowest
_WARM_UP = 0.05
MARGIN = 1.0  # by which a right span must beat a wrong one before it stops teaching


class Trainer:
    def __init__(self, network: TaggerNetwork, slots: Mapping[str, Sequence[Slot]], rng: random.Random) -> None:
        self._network, self._rng = network, rng
        self._classes = {name: index for index, name in enumerate([*slots, None, SEVERAL])}
        self._seed_choices(slots)
        layers = next((list(part) for part in network.encoder.modules() if isinstance(part, nn.ModuleList)), [])
        network.encoder.requires_grad_(not layers)
        network.encoder.get_input_embeddings().requires_grad_(False)  # or seen words would drift from unseen ones
        for layer in layers[int(len(layers) * _FROZEN) :]:
            layer.requires_grad_(True)
        self._in_bfloat16 = has_bfloat16(network.casing.device)
        body = [weight for weight in network.encoder.parameters() if weight.requires_grad]
        heads = [weight for name, weight in network.named_parameters() if not name.startswith("encoder.")]
        self._weights = body + heads
        self._optimiser = torch.optim.AdamW([{"params": body}, {"params": heads}], weight_decay=0.01, fused=True)

    @torch.no_grad()
    def _seed_choices(self, slots: Mapping[str, Sequence[Slot]]) -> None:
        """An enum's value starts out near the words that the encoder already finds like it."""
        network = self._network.eval()
        for function, listed in enumerate(slots.values()):
            for place, slot in enumerate(listed):
                worded = {
                    i: w for i, c in enumerate(slot.constants) if slot.kind == "choice" and (w := choice_words(c)[:8])
                }
                if worded:
                    rows = network.option_rows[function, place, list(map(slot.constant_option, worded))]
                    network.options[rows, :-1] = normalize(network.encode(list(worded.values())).sentence)

    def batches(self, draw: Callable[[], Tagged]) -> Iterator[list[Tagged]]:
        pieces = self._network.pieces
        while True:
            drawn = [
                example for example in (draw() for _ in range(BATCH * _SORTED_BATCHES)) if pieces.fits(example.words)
            ]
            drawn.sort(key=lambda example: pieces.count(example.words) + 3 * self._rng.random())
            batches = [drawn[start : start + BATCH] for start in range(0, len(drawn), BATCH)]
            yield from self._rng.sample(batches, len(batches))

    def step(self, batch: list[Tagged], progress: float) -> None:
        """`progress` runs from 0 to 1 over the whole training, and sets the learning rate."""
        self._network.train()
        for group, rate in zip(self._optimiser.param_groups, (_ENCODER_RATE, _HEAD_RATE), strict=True):
            group["lr"] = rate * min(progress / _WARM_UP + 0.02, 1 - progress)
        self._optimiser.zero_grad()
        # Only the gradient for letter case has to go back through the layers that aren't trained.
        self._network.casing.requires_grad_(self._rng.random() < 0.25)
        self._loss(batch).backward()
        torch.nn.utils.clip_grad_norm_(self._weights, 1.0, foreach=True)
        self._optimiser.step()
        self._network.eval()

    def _loss(self, batch: list[Tagged]) -> Tensor:
        network, words = self._network, [example.words for example in batch]
        encoded = network.encode(words, self._in_bfloat16)
        device = encoded.words.device
        functions = torch.tensor([self._classes[example.function] for example in batch], device=device)
        spans, options = network.span_scores(encoded, functions), network.option_scores(encoded, functions, words)
        right, wanted = torch.zeros(spans.shape), torch.full(options.shape[:2], -1)
        for index, example in enumerate(batch):
            wanted[index, : len(example.options)] = torch.tensor(example.options, dtype=torch.long)
            for span in example.spans:
                right[index, *span] = 1
        right = right.to(device)
        spans = spans + MARGIN * (1 - 2 * right)
        of_spans = log_partition(spans).sum() - (spans * right).sum()
        of_options = cross_entropy(options.flatten(0, 1), wanted.flatten().to(device), ignore_index=-1, reduction="sum")
        of_functions = cross_entropy(network.functions(encoded.sentence), functions, reduction="sum")
        return (of_spans + of_options + of_functions) / len(batch)
