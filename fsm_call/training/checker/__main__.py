"""`make checker` trains the weights in `fsm_call/encoder/checker/`, on a GPU if there is one."""

import os
import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import click
import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info
from transformers import AutoModel

from fsm_call.batch.examples import read_examples
from fsm_call.compiler.sets import compile_set
from fsm_call.compiler.tokens.vocabulary import byte_vocabulary
from fsm_call.encoder.bases import BASES
from fsm_call.encoder.checker.network import CHECK, FIT, weights_path
from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.models.checkpoint.compact import compacted
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from fsm_call.models.checkpoint.pretrained import pretrained
from fsm_call.models.checkpoint.tokenizer import Tokenizer
from fsm_call.store.files import pack
from fsm_call.training.checker.corpus import FOLDER, App, app_of, read_corpus
from fsm_call.training.checker.lessons import Lesson, Lessons
from fsm_call.training.checker.network import CheckerNetwork, batches, train
from fsm_call.training.network import with_quick_dropout

_RANKS = {"english": 128, "multilingual": 64}  # each makes a file of 6 MB
_HELD = 25  # one app in so many is held back
_OTHER_LANGUAGES = 3  # times as often as the English apps


class _Batches(IterableDataset[list[Lesson]]):
    def __init__(self, apps: Sequence[App], pieces: Pieces, size: int) -> None:
        self._apps, self._pieces, self._size = apps, pieces, size

    def __iter__(self) -> Iterator[list[Lesson]]:
        rng = random.Random(getattr(get_worker_info(), "id", 0))
        return batches(Lessons(self._apps, self._pieces, rng).draw, self._size, rng)


@torch.no_grad()
def _report(network: CheckerNetwork, held: Sequence[list[Lesson]]) -> str:
    """The area under the ROC curve of both verdicts."""
    scores = torch.cat([network.encode(batch)[1] for batch in held]).cpu().numpy()
    heads, targets = np.array([(lesson.head, lesson.target) for batch in held for lesson in batch]).T
    figures = {"loss": np.mean([network.loss(batch).item() for batch in held])}
    for name, head in (("check", CHECK), ("fit", FIT)):
        right, wrong = (scores[(heads == head) & (targets == target), head] for target in (1, 0))
        figures[name] = (right[:, None] > wrong).mean()
    return ", ".join(f"{name} {figure:.3f}" for name, figure in figures.items())


@click.command()
@click.argument("base", type=click.Choice(list(BASES)))
@click.argument("folders", nargs=-1, type=Path)
@click.option("--steps", default=4000)
@click.option("--batch", default=256)
@click.option("--rank", type=int)
@click.option("--rate", default=8e-4)
@click.option("--output", type=Path)
@click.option("--workers", default=max((os.cpu_count() or 1) - 2, 0))
def main(
    base: str,
    folders: Sequence[Path],
    steps: int,
    batch: int,
    rank: int | None,
    rate: float,
    output: Path | None,
    workers: int,
) -> None:
    """Each of the FOLDERS has a functions.json and an examples.jsonl of real people's requests."""
    torch.manual_seed(0)
    apps = read_corpus(sorted(path for path in FOLDER.iterdir() if path.suffix != ".md"))
    apps = [app for app in apps if base == "multilingual" or app.language == "en"]
    held, apps = apps[::_HELD], [app for place, app in enumerate(apps) if place % _HELD]
    apps += [app for app in apps if app.language != "en"] * (_OTHER_LANGUAGES - 1)
    for folder in folders:
        functions = compile_set(folder / "functions.json", byte_vocabulary()).signatures
        apps += [app_of(list(functions.values()), read_examples(folder / "examples.jsonl"))] * 2
    checkpoint = resolve(BASES[base], Part.TOKENIZER | Part.WEIGHTS)
    pieces = Pieces(Tokenizer(checkpoint).backend)
    network = CheckerNetwork(
        with_quick_dropout(pretrained(AutoModel, checkpoint, dtype=torch.float32)), rank or _RANKS[base]
    )
    loader = iter(DataLoader(_Batches(apps, pieces, batch), None, num_workers=workers, collate_fn=list))
    report = partial(
        _report,
        network.to("cuda" if torch.cuda.is_available() else "cpu"),
        list(islice(_Batches(held, pieces, 64), 48)),
    )
    for step, loss in enumerate(train(network, ((step / steps, next(loader)) for step in range(steps)), rate), 1):
        if step % (steps // 5) == 0:
            print(f"{base}: step {step} of {steps}, loss {loss:.3f}; on apps that it never saw: {report()}", flush=True)
    (output or weights_path(base)).write_bytes(pack(dict(compacted(network.arrays())), {"format": "fsm-call checker"}))


if __name__ == "__main__":
    main()
