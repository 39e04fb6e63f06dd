"""The `run` command."""

import hashlib
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fsm_call.cli.options import answering, load_automaton, settings_from
from fsm_call.cli.terminal import Progress, counted, say

if TYPE_CHECKING:
    from fsm_call.automaton import CompiledSet
    from fsm_call.batch.answers import Answer, Settings
    from fsm_call.batch.journal import Journal, Row
    from fsm_call.batch.prompts import Prompts, Record

_INPUT, _OUTPUT = "data/input/function_calling_tests.json", "data/output/function_calls.json"
_MOST_WARNINGS = 20


@click.command()
@click.argument("prompt", required=False)
@click.option("--input", "source", metavar="FILE", help=f"JSON, JSON Lines, CSV, TSV or text.  [default: {_INPUT}]")
@click.option("--output", metavar="FILE", help=f"JSON, or JSON Lines if named .jsonl.  [default: {_OUTPUT}]")
@answering
@click.option("--resume", is_flag=True, help="Do only what an interrupted run left.")
@click.option("--ray", metavar="ADDRESS", help='Spread the prompts over a Ray cluster; "local" starts one.')
@click.option("--workers", type=click.IntRange(1), help="Ray workers, each with its own model.  [default: one a node]")
@click.option("--verbose", is_flag=True, help="Trace each token, with its state and the count of allowed tokens.")
def run(
    prompt: str | None,
    source: str | None,
    output: str | None,
    functions_definition: str,
    decide: bool,
    resume: bool,
    ray: str | None,
    workers: int | None,
    verbose: bool,
    **options: Any,
) -> None:
    """Answer a file of prompts, or one PROMPT on standard output. A file named - is standard input or output."""
    from fsm_call.batch.journal import Journal, journal_path, model_of
    from fsm_call.batch.output import journal_file, write_rows
    from fsm_call.batch.prompts import one_prompt, read_prompts
    from fsm_call.store.files import check_writable

    started = time.monotonic()
    if prompt is not None and source:
        raise click.UsageError("give a PROMPT or --input, not both")
    output = output or (_OUTPUT if prompt is None else "-")
    source = (source or _INPUT) if prompt is None else "-" if prompt == "-" else None
    if resume and output == "-":
        raise click.UsageError("--resume needs an --output file")
    if (workers and not ray) or (verbose and ray):
        raise click.UsageError("--workers needs --ray, and --verbose can't trace its workers")
    inputs = [
        source,
        functions_definition,
        options["calibration"],
        options["examples"],
        (options["instructions"] or "").removeprefix("@"),
    ]
    settings = settings_from(options, decide)
    if resume and not settings.model:  # the default may have been another when the run began
        settings = replace(settings, model=model_of(journal_path(Path(output))))
    prompts = read_prompts(source) if source else one_prompt(prompt or "")
    settings, automaton = prepare(settings, functions_definition, prompts)
    for path in () if output == "-" else (output, str(journal_path(Path(output)))):
        check_writable(path, inputs)
    if output != "-" and os.path.exists(output):
        say(f"warning: {output} exists, and will be replaced")

    tally: Counter[str] = Counter()
    with journal_file(output, warn=None if resume else say) as (file, name):
        journal = Journal(file, name, _origin(settings, automaton, prompts), len(prompts.records), resume)
        missing = journal.missing()
        progress = Progress(len(prompts.records), len(prompts.records) - len(missing))
        if len(missing) < len(prompts.records):
            say(f"resuming: {counted(len(missing), 'prompt')} left")
        try:
            records = ((number, prompts.records[number]) for number in missing)
            for answer in _answers(settings, automaton, records, ray, workers, verbose) if missing else ():
                journal.add(answer.number, answer.row, answer.truncated)
                progress.tick()
            write_rows(output, _reported(journal, prompts, tally), single=not source and output == "-")
        except (KeyboardInterrupt, OSError) as error:
            if output == "-":
                raise
            cause = (
                "interrupted" if isinstance(error, KeyboardInterrupt) else f"error: {output}: {error.strerror or error}"
            )
            say(f"{cause}; finished prompts are kept, and --resume does the rest")
            raise SystemExit(1) from None
    notes = "".join(f", {count:,} {what}" for what, count in tally.items())
    say(
        f"{counted(len(prompts.records), 'prompt')}{notes}, {time.monotonic() - started:.1f} s"
        + f": {output}" * (output != "-")
    )
    if tally["failed"]:
        raise SystemExit(1)


def prepare(settings: "Settings", functions: str, prompts: "Prompts") -> tuple["Settings", "CompiledSet | None"]:
    """Everything that can find a fault in the input, before a model loads. It also settles which model that is."""
    from fsm_call.arguments.conformity import checked
    from fsm_call.checkpoint.names import model_name
    from fsm_call.decisions.calibration import load_calibration

    load_calibration(settings.calibration)
    automaton = None
    if not prompts.records or any(record.functions is None for record in prompts.records):
        automaton = load_automaton(functions, settings.model, settings.lenient, settings.depth)
        if all(record.functions is None for record in prompts.records):
            checked(settings.examples, automaton)
    model = model_name(settings.model or (automaton and automaton.stored.model) or None)
    return replace(settings, model=os.path.abspath(model) if os.path.exists(model) else model), automaton


def _origin(settings: "Settings", automaton: "CompiledSet | None", prompts: "Prompts") -> dict[str, Any]:
    from fsm_call.checkpoint.files import Part
    from fsm_call.checkpoint.names import is_learned, read_manifest, resolve

    def digest(data: bytes) -> str:
        return hashlib.sha256(data).hexdigest()

    origin = settings.to_dict() | {
        "prompts": prompts.digest,
        "model files": resolve(settings.model, Part.TOKENIZER).fingerprint,
    }
    origin["learned"] = read_manifest(settings.model).get("weights") if is_learned(settings.model) else None
    origin["calibration"] = settings.calibration and digest(Path(settings.calibration).read_bytes())
    if automaton:
        compiled = automaton.stored
        origin |= {
            "functions": digest(compiled.definitions.encode()),
            "lenient": compiled.lenient,
            "depth": compiled.depth,
        }
    return origin


def _answers(
    settings: "Settings",
    automaton: "CompiledSet | None",
    records: Iterable[tuple[int, "Record"]],
    ray: str | None,
    workers: int | None,
    verbose: bool,
) -> Iterator["Answer"]:
    if ray:
        from fsm_call.integrations.ray import answers_on_cluster

        return answers_on_cluster(ray, workers, settings, automaton, records)
    from fsm_call.batch.answers import Answerer
    from fsm_call.cli.trace import traced_engine

    return Answerer(settings, automaton, traced_engine(settings) if verbose else None).answers(records)


def _reported(journal: "Journal", prompts: "Prompts", tally: Counter[str]) -> Iterator["Row"]:
    for record, (row, truncated) in zip(prompts.records, journal.rows(), strict=True):
        if "status" in row:
            tally[row["status"]] += 1
        if truncated or "error" in row:
            tally["cut short" if truncated else "failed"] += 1
            if tally["cut short"] + tally["failed"] <= _MOST_WARNINGS:
                cause = row.get("error", "the call was cut short by --max-tokens, and closed by the shortest valid way")
                say(f"{'warning' if truncated else 'error'}: {prompts.name}: line {record.line}: {cause}")
        yield row
