"""The `eval` command."""

from pathlib import Path
from typing import Any

import click

from fsm_call.cli.batches import prepare
from fsm_call.cli.options import answering, offer_of, schema_option, settings_from
from fsm_call.cli.terminal import Progress, printable, say
from fsm_call.models.checkpoint.names import is_learned


@click.command("eval")
@click.argument("cases")
@answering
@schema_option
@click.option("--answers", metavar="FILE", help="A BFCL category's answers.  [default: possible_answer/ beside it]")
@click.option("--fit", metavar="FILE", help="Refit the probabilities of --decide on these cases, and write them here.")
@click.option("--plot", metavar="FILE", help="Draw the faults of --decide at each threshold, as SVG.")
@click.option("--ignore-case", is_flag=True, help="Compare strings without their letter case.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def evaluate(
    cases: str,
    functions_definition: str,
    mcp: bool,
    schema: str | None,
    decide: bool,
    answers: str | None,
    fit: str | None,
    plot: str | None,
    ignore_case: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Score CASES, a file of prompts with their expected calls or values, or a BFCL category, and list the misses."""
    from fsm_call.batch.answers import Answerer
    from fsm_call.batch.evaluate import trust
    from fsm_call.batch.evaluate.cases import expectations
    from fsm_call.batch.evaluate.plot import plot as draw
    from fsm_call.batch.evaluate.recalibration import cross_validated, refit
    from fsm_call.batch.evaluate.scoring import score, score_values
    from fsm_call.batch.examples import expected_value
    from fsm_call.batch.output import dump
    from fsm_call.batch.prompts import read_prompts
    from fsm_call.store.files import check_writable, replacing

    offer = offer_of(functions_definition, mcp, schema)
    settings, prompts = settings_from(options, decide or bool(fit or plot), offer.form), read_prompts(cases)
    expected: list[Any] = (
        expectations(prompts, answers, ignore_case)
        if not schema
        else [expected_value(record, f"{prompts.name}: line {record.line}") for record in prompts.records]
    )
    settings, automaton = prepare(settings, offer.functions, prompts)
    if fit and is_learned(settings.model):
        raise click.UsageError("--fit is for a language model; `learn` has already fitted this folder's probabilities")
    for path in filter(None, [fit, plot]):
        check_writable(path, [cases, functions_definition, answers])
    answerer, progress, found = Answerer(settings, automaton), Progress(len(expected)), []
    for answer in answerer.answers(enumerate(prompts.records), thorough=bool(fit)):
        found.append(answer)
        progress.tick()
    found.sort(key=lambda answer: answer.number)
    rows = [answer.row for answer in found]
    report = score_values(rows, expected, ignore_case) if schema else score(rows, expected)
    if settings.thresholds:
        offered = [record.functions or (automaton.functions if automaton else None) for record in prompts.records]
        outcomes = [
            trust.Outcome(row, wanted, functions.by_name if functions else {})
            for row, wanted, functions in zip(rows, expected, offered, strict=True)
        ]
        report.figures |= trust.figures(outcomes)
        report.by_threshold = trust.by_threshold(outcomes)
    if plot:
        with replacing(Path(plot)) as file:
            file.write(draw(report.by_threshold).encode())
    if fit and settings.thresholds:
        labelled = [(answer.signals, wanted) for answer, wanted in zip(found, expected, strict=True) if answer.signals]
        calibration = answerer.engine.calibration
        held_out = score(
            cross_validated(labelled, calibration, settings.thresholds), [wanted for _, wanted in labelled]
        )
        report.figures |= {f"{name}, refitted in two folds": value for name, value in held_out.figures.items()}
        with replacing(Path(fit)) as file:
            file.write(refit(labelled, calibration).model_dump_json(indent=1).encode())
        say(f"wrote {fit}; pass it to --calibration")
    for line in [dump(report.to_dict())] if as_json else report.lines():
        click.echo(line if as_json else printable(line))
