"""Load a checkpoint through transformers, for what this project has no code of its own for."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from transformers.utils import logging

from fsm_call.models.checkpoint.files import Checkpoint


def pretrained(kind: Any, checkpoint: Checkpoint, **options: Any) -> Any:
    """`kind` is one of transformers' Auto classes."""
    with quietly():
        return kind.from_pretrained(checkpoint.folder, **options)


@contextmanager
def quietly() -> Iterator[None]:
    """Without transformers' progress bar."""
    was_shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if was_shown:
            logging.enable_progress_bar()
