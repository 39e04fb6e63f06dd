"""What a small teacher's templates reach, when our own server runs it."""

import json
import subprocess
import sys
import time

from benchmarks.accuracy.cases import answers
from benchmarks.accuracy.commands import HOME, cases_in, right
from benchmarks.accuracy.learning import learned
from benchmarks.outside import DOWNLOADS
from benchmarks.report import Table, share
from benchmarks.servers import our_server
from benchmarks.workload import short
from fsm_call.calling.loading import load_engine
from fsm_call.training.templates.files import read_sources, templates_in

MODELS = ("HuggingFaceTB/SmolLM2-1.7B-Instruct",)


def measure(model: str) -> list[Table]:
    if not (timing := (written := DOWNLOADS / f"sentences-by-{short(model)}.yaml").with_suffix(".minutes")).exists():
        with our_server(model, "--max-tokens", "400") as server:
            options = ["--functions_definition", HOME / "functions.json", "-o", written, "--teacher-model", model]
            began = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "fsm_call", "sentences", *options, "--teacher", server.url], check=True
            )
        timing.write_text(json.dumps((time.perf_counter() - began) / 60))
    rows, sample = [], cases_in(HOME)
    for label, path in (
        (short(model), written),
        ("a large model: `data/home/sentences.yaml`", HOME / "sentences.yaml"),
    ):
        templates = [template for template in templates_in(read_sources([path]), bool)[0] if template.function]
        engine = load_engine(learned(HOME, [], path)[0])
        count = right(sample, [reply.calls[0] for reply in answers(engine, sample, engine.reply)])
        rows.append([label, len(templates), len({t.function for t in templates}), share(count, len(sample))])
    return [Table("Teachers", ["teacher", "valid templates", "functions covered, of 7", "whole calls"], rows)]
