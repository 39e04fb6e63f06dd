"""What `learn` reaches, by the number of examples. Its folders are kept, under a digest of the code and the data."""

import hashlib
import json
import time
from pathlib import Path
from typing import Any

import fsm_call
from benchmarks.accuracy.cases import answers
from benchmarks.accuracy.commands import HOME, SNIPS, cases_in, records, right
from benchmarks.outside import DOWNLOADS, ROOT
from benchmarks.report import Table, share, target, targets
from benchmarks.workload import REFERENCE
from fsm_call.calling.loading import load_engine
from fsm_call.encoder.checker.network import weights_path
from fsm_call.judging.decision import ACTING
from fsm_call.models.checkpoint.bundles import checksum_of
from fsm_call.versions import source_digest

_COUNTS = (70, 490, 2065)


def learned(
    data: Path, examples: list[dict[str, Any]], sentences: Path | None = None, encoder: str | None = None
) -> tuple[Path, float]:
    """The folder, and the minutes that it took."""
    code = source_digest(ROOT / "fsm_call" / "training", ROOT / "fsm_call" / "encoder" / "tagger")
    checker = checksum_of(weights_path("multilingual" if encoder else "english"))
    texts = [path.read_text() for path in (data / "functions.json", sentences) if path]
    key = hashlib.sha256(json.dumps([code, checker, texts, examples, encoder]).encode()).hexdigest()
    folder = DOWNLOADS / "kept" / f"learned-{len(examples)}-{key[:16]}"
    if not (timing := folder / ".minutes").exists():
        began = time.perf_counter()
        report = fsm_call.learn(
            data / "functions.json", examples or None, folder, REFERENCE, sentences=sentences or (), encoder=encoder
        )
        print(*report.lines()[-3:], sep="\n", flush=True)
        figure = str(report.after.figures["whole calls"]) if report.after else ""
        (folder / ".figure").write_text(figure + ", on generated text" * report.is_generated)
        timing.write_text(str((time.perf_counter() - began) / 60))
    return folder, float(timing.read_text())


def on_snips(count: int) -> tuple[Path, float]:
    return learned(SNIPS, records(SNIPS, "examples")[:count] + records(SNIPS, "off-topic-examples"))


def _row(label: str, data: Path, folder: Path, minutes: float) -> tuple[list[Any], float]:
    engine, sample = load_engine(folder), cases_in(data)
    replies = answers(engine, sample, engine.reply)
    count, helped = right(sample, [reply.calls[0] for reply in replies]), sum(bool(r.prompt_tokens) for r in replies)
    return [label, minutes, share(count, len(sample)), helped], count / len(sample)


def measure() -> list[Table]:
    snips = {count: _row(f"Snips, {count:,}", SNIPS, *on_snips(count)) for count in _COUNTS}
    home, at_home = _row("home, 140", HOME, *learned(HOME, records(HOME, "examples")))
    engine, sample = load_engine(on_snips(_COUNTS[-1])[0]), cases_in(SNIPS)
    called, stray = (
        [decision.call if decision.status in ACTING else None for decision in answers(engine, own, engine.decide)]
        for own in (sample, cases_in(SNIPS, "off-topic-cases"))
    )
    goals = [
        target("490 examples: whole calls", snips[490][1], 0.83),
        target("minutes", snips[490][0][1], 10, False),
        target("2,065 examples: whole calls", snips[2065][1], 0.92),
        target("minutes", snips[2065][0][1], 20, False),
        target("`--decide` with those: commands called on", sum(map(bool, called)) / len(called), 0.85),
        target("of those, right", right(sample, called) / sum(map(bool, called)), 0.95),
        target("off-topic requests called on", sum(map(bool, stray)) / len(stray), 0.03, False),
        target("home commands: whole calls", at_home, 0.85),
    ]
    header = ["examples", "minutes", "whole calls", "cases that needed the language model"]
    return [Table("Learning", header, [*(row for row, _ in snips.values()), home]), targets("Learning targets", goals)]
