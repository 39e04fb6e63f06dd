"""Reading, journalling and writing should be linear in the number of prompts."""

import json
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from benchmarks.report import Table, target, targets
from fsm_call.batch.answers import Settings
from fsm_call.calling.loading import load_engine
from fsm_call.cli.main import main
from fsm_call.compiler.tokens.spelling import BYTE_OF_CHAR


class _Scripted:
    """A four-method model over the 256 bytes, whose logits cost nothing."""

    def __init__(self, folder: Path) -> None:
        self._vocabulary = folder / "vocab.json"
        self._vocabulary.write_text(json.dumps(BYTE_OF_CHAR))

    def encode(self, text: str) -> list[int]:
        return list(text.encode())

    def decode(self, ids: list[int]) -> str:
        return bytes(ids).decode()

    def get_logits_from_input_ids(self, ids: list[int]) -> list[float]:
        return [0.0] * 256

    def get_path_to_vocab_file(self) -> str:
        return str(self._vocabulary)


def _seconds(folder: Path, count: int) -> float:
    """Of processor time, through the `run` command."""
    source, output, model = folder / "prompts.jsonl", folder / f"{count}.json", _Scripted(folder)
    source.write_text("".join(f'{{"id": {n}, "prompt": "ring {n}"}}\n' for n in range(count)))
    (folder / "f.json").write_text('[{"name": "ring"}]')
    options = {"functions_definition": folder / "f.json", "input": source, "output": output, "model": folder}
    with patch.object(Settings, "engine", lambda _: load_engine(model)):
        began = time.process_time()
        main(["run", *(f"--{name}={value}" for name, value in options.items())], standalone_mode=False)
        took = time.process_time() - began
    assert output.read_bytes().count(b'"name"') == count
    return took


def measure() -> list[Table]:
    with tempfile.TemporaryDirectory() as folder:
        _, small, large = (_seconds(Path(folder), count) for count in (10, 100_000, 1_000_000))
    what = f"1,000,000 prompts ({large:.0f} s) / 100,000 ({small:.1f} s)"
    return [targets("Long files", [target(what, large / small, 11, False)])]
