"""`make guard` trains the low-rank updates in `fsm_call/encoder/`, one for each base encoder."""

import random
import sys

import torch
from safetensors.torch import save
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from fsm_call.encoder.bases import BASES
from fsm_call.encoder.guard import ACTS, EFFECTS, weights_path
from fsm_call.training.speech.effects import refit_effects
from fsm_call.training.speech.sentences import Sentences, mistyped

_RANK, _BATCH, _STEPS, _RATE = 8, 32, 900, 2e-3
_LANGUAGES = {"english": ["en"], "multilingual": ["en", "en", "de", "es", "fr"]}


class _LowRank(nn.Module):
    def __init__(self, outputs: int, inputs: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(_RANK, inputs) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, _RANK))

    def forward(self, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        return output + inputs[0] @ self.down.T @ self.up.T


def train(name: str) -> None:
    torch.manual_seed(0)
    rng, labels = random.Random(0), [*ACTS, *EFFECTS]
    sources = [Sentences(language, rng) for language in _LANGUAGES[name]]
    tokenizer, encoder = AutoTokenizer.from_pretrained(BASES[name]), AutoModel.from_pretrained(BASES[name])
    encoder.requires_grad_(False).train()
    updates = {}
    for path, layer in list(encoder.encoder.named_modules(prefix="encoder")):
        if isinstance(layer, nn.Linear):
            updates[path] = _LowRank(*layer.weight.shape)
            layer.register_forward_hook(updates[path])
    head = nn.Linear(encoder.config.hidden_size, len(labels))
    weights = [*head.parameters(), *(weight for update in updates.values() for weight in update.parameters())]
    optimiser, batches = torch.optim.AdamW(weights, _RATE), list[list[tuple[str, str]]]()
    for step in range(_STEPS):
        if not batches:  # texts of like length go together, which spares padding
            drawn = [
                source.describe() if rng.random() < 0.16 else source.draw()
                for source in rng.choices(sources, k=10 * _BATCH)
            ]
            drawn.sort(key=lambda pair: len(pair[0]) + 25 * rng.random())
            batches = rng.sample([drawn[start : start + _BATCH] for start in range(0, len(drawn), _BATCH)], 10)
        texts, wanted = zip(*batches.pop(), strict=True)
        inputs = tokenizer([_roughened(text, rng) for text in texts], padding=True, return_tensors="pt")
        mask = inputs["attention_mask"][..., None]
        scores = head((encoder(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1))
        # A request is only ever scored on the acts, and a description on the effects.
        rivals = torch.tensor([[(label in ACTS) == (other in ACTS) for other in labels] for label in wanted])
        chances = scores.masked_fill(~rivals, -1e4).log_softmax(1)
        right = chances[range(len(wanted)), list(map(labels.index, wanted))]
        loss = -(0.97 * right + 0.03 * (chances * rivals).sum(1) / rivals.sum(1)).mean()
        optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 40, 1 - step / _STEPS)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        if step % 100 == 0:
            print(f"{name}: step {step} of {_STEPS}, loss {loss.item():.3f}", flush=True)
    tensors = {
        f"{path}.{part}": weight for path, update in updates.items() for part, weight in update.state_dict().items()
    }
    tensors |= {f"head.{part}": weight for part, weight in head.state_dict().items()}
    weights_path(name).write_bytes(save({key: weight.half() for key, weight in tensors.items()}))
    refit_effects(name, [Sentences(language, random.Random(0)) for language in dict.fromkeys(_LANGUAGES[name])])


def _roughened(text: str, rng: random.Random) -> str:
    """As people type: with a capital or none, and now and then with a typo or no apostrophe."""
    text = rng.choice([text, text.lower(), text[0].upper() + text[1:]])
    text = text.replace("'", "") if rng.random() < 0.1 else text
    return mistyped(text, rng) if len(text) > 12 and rng.random() < 0.15 else text


for base in sys.argv[1:] or BASES:
    train(base)
