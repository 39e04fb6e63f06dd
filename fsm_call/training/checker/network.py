"""The checker of `encoder/checker/network.py` in torch, over padded batches, and its training."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from fsm_call.encoder.checker.inputs import FEATURES
from fsm_call.encoder.checker.network import HEADS, POINTER_WIDTH
from fsm_call.encoder.tagger.heads import LENGTHS, NEVER, SPAN_BIAS
from fsm_call.training.checker.lessons import Lesson
from fsm_call.training.network import has_bfloat16, log_partition

Arrays = Mapping[str, NDArray[Any]]
_SMOOTHING = 0.02  # some labels are wrong, and a network that is never sure of a mistake is easier to calibrate
_SORTED_BATCHES = 12  # are drawn together and sorted by length, which spares most of the padding


class _LowRank(nn.Module):
    def __init__(self, outputs: int, inputs: int, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        return output + inputs[0] @ self.down.T @ self.up.T


def merge(encoder: Any, update: Arrays) -> None:
    """Add a checker's low-rank update to the weights of its base encoder."""
    for path, layer in encoder.named_modules():
        if f"{path}.up" in update:
            up, down = (torch.tensor(update[f"{path}.{factor}"]).float() for factor in ("up", "down"))
            layer.weight.data += up @ down


class CheckerNetwork(nn.Module):
    def __init__(
        self, encoder: Any, rank: int, start: Arrays | None = None, frozen_layers: int = 0, goes_on: bool = False
    ) -> None:
        """It learns an update of this rank on top of the one in `start`, or `goes_on` with that one's last ranks."""
        super().__init__()
        self._start, width = dict(start or {}), encoder.config.hidden_size
        self.encoder, self._paths, self.updates = encoder.requires_grad_(False), [], nn.ModuleList()
        for path, layer in list(encoder.encoder.named_modules(prefix="encoder")):
            if isinstance(layer, nn.Linear) and int(path.split(".")[2]) >= frozen_layers:
                self._paths.append(path)
                self.updates.append(update := _LowRank(layer.out_features, layer.in_features, rank))
                layer.register_forward_hook(update)
                for axis, factor in enumerate(("down", "up")) if goes_on and f"{path}.up" in self._start else ():
                    self._start[f"{path}.{factor}"], own = np.split(self._start[f"{path}.{factor}"], [-rank], axis)
                    update.get_parameter(factor).data = torch.tensor(own).float()
        merge(encoder, self._start)
        self.features = nn.Parameter(torch.zeros(FEATURES, width), requires_grad=not frozen_layers)
        self.whole, self.option = nn.Linear(width, len(HEADS)), nn.Linear(width, 1)
        self.word, self.key = nn.Linear(width, 3 * POINTER_WIDTH), nn.Linear(width, 3 * POINTER_WIDTH)
        self.lengths = nn.Parameter(torch.zeros(LENGTHS))
        heads = {name: torch.tensor(self._start[name]) for name in self._start if not name.startswith("encoder.")}
        self.load_state_dict(heads, strict=False)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The whole update and the heads, as they are stored."""
        found = {name: np.array(weight, np.float16) for name, weight in self._start.items()}
        for name, weight in self.state_dict().items():
            if not name.startswith(("encoder.", "updates.")):
                found[name] = weight.cpu().half().numpy()
        for path, update in zip(self._paths, self.updates, strict=True):
            for axis, factor in enumerate(("down", "up")):
                name, weight = f"{path}.{factor}", update.state_dict()[factor].cpu().half().numpy()
                found[name] = np.concatenate([found[name], weight], axis) if name in found else weight
        return found

    def _padded(self, rows: Sequence[Sequence[Any]], filler: Any = -1) -> Tensor:
        width = max(1, *map(len, rows))
        return torch.from_numpy(np.array([[*row, *[filler] * (width - len(row))] for row in rows])).to(
            self.lengths.device
        )

    def encode(self, batch: Sequence[Lesson]) -> tuple[Tensor, Tensor]:
        """The last layer, and the scores of the head for a whole input."""
        tokens, features = (
            self._padded([own.tokens for own in batch]),
            self._padded([own.features for own in batch], (0,) * 3),
        )
        counts = nn.functional.one_hot(features, FEATURES).sum(2).float()
        embedded = self.encoder.get_input_embeddings()(tokens.clamp(min=0)) + counts @ self.features
        with torch.autocast(tokens.device.type, torch.bfloat16, has_bfloat16(tokens.device)):
            hidden = self.encoder(inputs_embeds=embedded, attention_mask=tokens >= 0).last_hidden_state.float()
        return hidden, self.whole((hidden * (tokens >= 0)[..., None]).sum(1) / (tokens >= 0).sum(1, keepdim=True))

    def loss(self, batch: Sequence[Lesson]) -> Tensor:
        hidden, whole = self.encode(batch)
        heads, targets = (
            torch.tensor(column, device=whole.device)
            for column in zip(*((o.head, int(o.target)) for o in batch), strict=True)
        )
        smoothed = targets * (1 - 2 * _SMOOTHING) + _SMOOTHING
        total = binary_cross_entropy_with_logits(whole.gather(1, heads[:, None])[:, 0], smoothed, reduction="sum")
        if pointed := [place for place, lesson in enumerate(batch) if lesson.keys]:
            total = total + self._pointing_loss(hidden[pointed], [batch[place] for place in pointed]) / 2
        return total / len(batch)

    def _pointing_loss(self, hidden: Tensor, batch: Sequence[Lesson]) -> Tensor:
        words, keys = self._padded([own.words for own in batch]), self._padded([own.keys for own in batch])

        def at(layer: nn.Module, tokens: Tensor) -> Tensor:
            rows = hidden.gather(1, tokens.clamp(min=0)[..., None].expand(-1, -1, hidden.shape[-1]))
            return layer(rows).unflatten(-1, (3, -1))

        start, inside, end = (
            torch.einsum("bwkd,bskd->kbws", at(self.word, words), at(self.key, keys)) / POINTER_WIDTH**0.5
        )
        through, places = inside.cumsum(1), torch.arange(words.shape[1], device=words.device)
        length = places - places[:, None]
        by_length = nn.functional.one_hot(length.clamp(0, LENGTHS - 1), LENGTHS).float() @ self.lengths
        scores = (start + inside - through)[:, :, None] + (through + end)[:, None] + by_length[..., None] + SPAN_BIAS
        is_possible = (length >= 0)[None, :, :, None] & (words >= 0)[:, None, :, None] & (keys >= 0)[:, None, None]
        scores, right = scores.masked_fill(~is_possible, NEVER), torch.zeros(scores.shape)
        for index, lesson in enumerate(batch):
            for span in lesson.spans:
                right[index, *span] = 1
        of_spans = log_partition(scores).sum() - (scores * right.to(scores.device)).sum()
        slots = [
            ([index * hidden.shape[1] + token for token in (key, *choices)], option)
            for index, lesson in enumerate(batch)
            for key, choices, option in zip(lesson.keys, lesson.choices, lesson.options, strict=True)
        ]
        tokens, wanted = (
            self._padded([row for row, _ in slots]),
            torch.tensor([o for _, o in slots], device=words.device),
        )
        options = self.option(hidden).flatten().index_select(0, tokens.clamp(min=0).flatten()).view(tokens.shape)
        return of_spans + cross_entropy(options.masked_fill(tokens < 0, NEVER), wanted, reduction="sum")


def batches(draw: Callable[[], Lesson], size: int, rng: random.Random) -> Iterator[list[Lesson]]:
    while True:
        drawn = sorted((draw() for _ in range(size * _SORTED_BATCHES)), key=lambda o: len(o.tokens) + 8 * rng.random())
        yield from rng.sample([drawn[start : start + size] for start in range(0, len(drawn), size)], _SORTED_BATCHES)


def train(network: CheckerNetwork, steps: Iterable[tuple[float, list[Lesson]]], rate: float) -> Iterator[float]:
    """Takes each batch with the training's progress, from 0 to 1, and yields its loss."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, rate, weight_decay=0.05, fused=True)
    for progress, batch in steps:
        optimiser.param_groups[0]["lr"] = rate * min(20 * progress + 0.02, 1 - progress)
        optimiser.zero_grad()
        (loss := network.train().loss(batch)).backward()
        nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        optimiser.step()
        network.eval()
        yield loss.item()
