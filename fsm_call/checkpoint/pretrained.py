"""Load a checkpoint through transformers, for what this project has no code of its own for."""

from typing import Any

from transformers.utils import logging

from fsm_call.checkpoint.files import Checkpoint


def pretrained(kind: Any, checkpoint: Checkpoint, **options: Any) -> Any:
    """`kind` is one of transformers' Auto classes. Its progress bar stays hidden."""
    was_shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        return kind.from_pretrained(checkpoint.folder, **options)
    finally:
        if was_shown:
            logging.enable_progress_bar()
