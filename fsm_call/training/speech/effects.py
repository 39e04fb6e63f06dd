"""The guard's last step: its head for effects is fitted to the far more varied functions of the checker's corpus."""

from collections.abc import Sequence

import torch
from safetensors.numpy import load_file, save_file
from torch.nn.functional import cross_entropy

from fsm_call.encoder.bases import BASES
from fsm_call.encoder.guard import ACTS, EFFECTS, weights_path
from fsm_call.encoder.sentences import Encoder
from fsm_call.training.checker.corpus import FOLDER, read_corpus
from fsm_call.training.speech.sentences import Sentences
from fsm_call.values.identifiers import spaced

_PULL = 1e-3  # towards the head as it was trained
_DRAWN = 1000  # descriptions from each language's frames, so that what those teach is kept


def refit_effects(base: str, sources: Sequence[Sentences]) -> None:
    update = load_file(weights_path(base))
    labelled = [source.describe() for source in sources for _ in range(_DRAWN)]
    for app in read_corpus(sorted(FOLDER.glob("en*.txt" if base == "english" else "*.txt"))):
        for name, description, *_ in app.functions:
            labelled += [(text, app.effects[name]) for text in (f"{spaced(name)}: {description}", description)]
    vectors = torch.tensor(Encoder(BASES[base], update).pooled([text for text, _ in labelled]))
    wanted = torch.tensor([list[str](EFFECTS).index(effect) for _, effect in labelled])
    start, bias = (torch.tensor(update[f"head.{part}"][len(ACTS) :]).float() for part in ("weight", "bias"))
    optimiser = torch.optim.LBFGS([weight := start.clone().requires_grad_(), bias.requires_grad_()], max_iter=200)

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = cross_entropy(vectors @ weight.T + bias, wanted) + _PULL * (weight - start).square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    for part, fitted in (("weight", weight), ("bias", bias)):
        update[f"head.{part}"][len(ACTS) :] = fitted.detach().numpy()
    save_file(update, weights_path(base))
