"""Answer a file of prompts into a file of results, for `run` and `extract`."""

import hashlib
import json
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fsm_call.cli.options import Decorator, Offer, load_automaton, settings_from, together
from fsm_call.cli.terminal import Progress, counted, is_interactive, say
from fsm_call.errors import InputError, Refusals
from fsm_call.jsontext import spell

if TYPE_CHECKING:
    from fsm_call.batch.answers import Answer, Settings
    from fsm_call.batch.journal import Journal, Row
    from fsm_call.batch.prompts import Prompts, Record
    from fsm_call.compiler.automaton import CompiledSet

_INPUT = "data/input/function_calling_tests.json"
_MOST_WARNINGS = 20


def batch_options(output: str) -> Decorator:
    return together(
        click.argument("prompt", required=False),
        click.option(
            "--input", "source", metavar="FILE", help=f"JSON, JSON Lines, YAML, CSV, TSV or text.  [default: {_INPUT}]"
        ),
        click.option("--output", metavar="FILE", help=f"JSON, or JSON Lines if named .jsonl.  [default: {output}]"),
        click.option("--resume", is_flag=True, help="Do only what an interrupted run left."),
        click.option("--ray", metavar="ADDRESS", help='Spread the prompts over a Ray cluster; "local" starts one.'),
        click.option(
            "--workers", type=click.IntRange(1), help="Ray workers, each with its own model.  [default: one a node]"
        ),
        click.option(
            "--verbose", is_flag=True, help="Trace each token, with its state and the count of allowed tokens."
        ),
    )


def answer_prompts(
    offer: Offer,
    definitions: str,
    default_output: str,
    prompt: str | None,
    source: str | None,
    output: str | None,
    resume: bool,
    ray: str | None,
    workers: int | None,
    verbose: bool,
    decide: bool = False,
    execute: bool = False,
    yes: bool = False,
    **options: Any,
) -> None:
    """`definitions` is the file that `offer` came from."""
    from fsm_call.batch.journal import Journal, begun_with, journal_path
    from fsm_call.batch.output import journal_file, write_rows
    from fsm_call.batch.prompts import one_prompt, read_prompts
    from fsm_call.store.files import check_writable

    started = time.monotonic()
    if prompt is not None and source:
        raise click.UsageError("give a PROMPT or --input, not both")
    output = output or (default_output if prompt is None else "-")
    source = (source or _INPUT) if prompt is None else "-" if prompt == "-" else None
    if resume and output == "-":
        raise click.UsageError("--resume needs an --output file")
    if (workers and not ray) or (verbose and ray):
        raise click.UsageError("--workers needs --ray, and --verbose can't trace its workers")
    inputs = [
        source,
        definitions,
        options["calibration"],
        options["examples"],
        (options["instructions"] or "").removeprefix("@"),
    ]
    settings = settings_from(options, decide, offer.form, execute)
    if resume:  # the default model may have been another when the run began, and the time was
        model, now = (begun_with(journal_path(Path(output)), key) for key in ("model", "now"))
        settings = replace(settings, model=settings.model or model, now=settings.now or now)
    settings = replace(settings, now=settings.setting().now.isoformat(), yes=yes or None)
    prompts = read_prompts(source) if source else one_prompt(prompt or "")
    settings, automaton = prepare(settings, offer.functions, prompts)
    if execute and (own := next((record for record in prompts.records if record.functions), None)):
        raise InputError(f"{prompts.name}: line {own.line}: has functions of its own, which --execute can't invoke")
    for path in () if output == "-" else (output, str(journal_path(Path(output)))):
        check_writable(path, inputs)
    if output.lower().endswith((".csv", ".tsv", ".yaml", ".yml", ".xlsx")):
        say(f"warning: {output} will hold JSON, whatever its name")
    if output != "-" and os.path.exists(output):
        say(f"warning: {output} exists, and will be replaced")

    with journal_file(output, warn=None if resume else say) as (file, name):
        origin = _origin(settings, automaton, prompts) | ({"execute": True, "yes": None} if execute else {})
        journal = Journal(file, name, origin, len(prompts.records), resume)
        missing = journal.missing()
        progress = Progress(len(prompts.records), len(prompts.records) - len(missing))
        if len(missing) < len(prompts.records):
            say(f"resuming: {counted(len(missing), 'prompt')} left")
        try:
            records = ((number, prompts.records[number]) for number in missing)
            answers = _answers(settings, automaton, records, ray, workers, verbose) if missing else iter(())
            if offer.servers and execute:
                consent = (lambda *_: None) if yes else _ask_at_terminal
                answers = offer.servers.executed(answers, missing, consent, journal.note)
            for answer in answers:
                journal.add(answer.number, answer.row, answer.truncated, answer.doubts)
                progress.tick()
            tally = _report(journal, prompts)  # first, since a terminal shows both streams
            write_rows(output, (row for row, _, _ in journal.rows()), single=not source and output == "-")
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


def prepare(settings: "Settings", functions: Any, prompts: "Prompts") -> tuple["Settings", "CompiledSet | None"]:
    """Everything that can find a fault in the input, before a model loads. It also settles which model that is."""
    from fsm_call.calling.calibration import load_calibration
    from fsm_call.compiler.conformity import checked
    from fsm_call.models.checkpoint.names import model_name

    load_calibration(settings.calibration)
    automaton = None
    if not settings.lenient and (
        faults := [f for own in prompts.records if own.functions for f in own.functions.faults]
    ):
        raise Refusals(*faults)
    if settings.schema and (own := next((record for record in prompts.records if record.functions), None)):
        raise InputError(f"{prompts.name}: line {own.line}: has functions of its own, which --schema has no use for")
    if not prompts.records or any(record.functions is None for record in prompts.records):
        automaton = load_automaton(functions, settings.model, settings.lenient, settings.depth, only_checks=True)
        if all(record.functions is None for record in prompts.records):
            checked(settings.examples, automaton)
    model = model_name(settings.model or (automaton and automaton.stored.model) or None)
    return replace(settings, model=os.path.abspath(model) if os.path.exists(model) else model), automaton


def _origin(settings: "Settings", automaton: "CompiledSet | None", prompts: "Prompts") -> dict[str, Any]:
    from fsm_call.models.checkpoint.files import Part
    from fsm_call.models.checkpoint.names import is_learned, read_manifest, resolve

    def digest(data: bytes) -> str:
        return hashlib.sha256(data).hexdigest()

    learned = read_manifest(settings.model).get("weights") if is_learned(settings.model) else None
    origin = settings.to_dict() | {"prompts": prompts.digest, "learned": learned}
    # A learned folder's language model may never be needed, or downloaded.
    origin["model files"] = None if learned else resolve(settings.model, Part.TOKENIZER).fingerprint
    origin["calibration"] = settings.calibration and digest(Path(settings.calibration).read_bytes())
    if automaton:
        compiled = automaton.stored
        origin |= {
            "functions": digest(
                spell(
                    [
                        {key: tool[key] for key in ("name", "description", "parameters")}
                        for tool in json.loads(compiled.definitions)
                    ]
                ).encode()
            ),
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


def _ask_at_terminal(prompt: str, call: "Row") -> str | None:
    """Why a call may not run, or None if the user allows it."""
    if not is_interactive():
        return "there is no terminal to confirm it at; pass --yes to run it"
    say(f"for {spell(prompt)}: {call['name']} {spell(call['parameters'])}")
    try:
        return None if click.confirm("This may be destructive. Run it?", err=True) else "it was declined"
    except click.Abort:
        raise KeyboardInterrupt from None


def _report(journal: "Journal", prompts: "Prompts") -> Counter[str]:
    tally: Counter[str] = Counter()
    cut_short = "the call was cut short by --max-tokens, and closed by the shortest valid way"
    for record, (row, truncated, doubts) in zip(prompts.records, journal.rows(), strict=True):
        if "status" in row:
            tally[row["status"]] += 1
        causes = {
            "not executed": "not_executed" in row and f"not executed: {row['not_executed']}",
            "failed": row.get("error"),
            "cut short": truncated and cut_short,
            "with doubts": doubts,
        }
        for kind, cause in causes.items():
            tally.update([kind] if cause else [])
            # A plain row doesn't show its doubts, so none of those is held back.
            if cause and (tally[kind] <= _MOST_WARNINGS or kind == "with doubts"):
                say(f"{'error' if kind == 'failed' else 'warning'}: {prompts.name}: line {record.line}: {cause}")
    return tally
