"""The `eval` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fsm_call.cli.batches import prepare
from fsm_call.cli.options import answering, offer_of, schema_option, settings_from
from fsm_call.cli.terminal import Progress, printable, say

if TYPE_CHECKING:
    from fsm_call.batch.answers import Answer
    from fsm_call.batch.evaluate.scoring import Report
    from fsm_call.batch.evaluate.trust import Outcome
    from fsm_call.calling.calibration import Calibration


@click.command("eval")
@click.argument("cases")
@answering
@schema_option
@click.option("--answers", metavar="FILE", help="A BFCL category's answers.  [default: possible_answer/ beside it]")
@click.option("--fit", metavar="FILE", help="Refit the probabilities of --decide on these cases, and write them here.")
@click.option(
    "--wrong-share",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="With --fit, the share of wrong or unasked actions that you accept, such as 0.03.",
)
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
    wrong_share: float | None,
    plot: str | None,
    ignore_case: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Score CASES, prompts or conversations with what they should give, or a BFCL category. List the misses."""
    from fsm_call.batch.answers import Answerer
    from fsm_call.batch.evaluate import trust
    from fsm_call.batch.evaluate.cases import expectations
    from fsm_call.batch.evaluate.conversations import read_conversations, score_conversations
    from fsm_call.batch.evaluate.plot import plot as draw
    from fsm_call.batch.evaluate.scoring import score, score_values
    from fsm_call.batch.examples import expected_value
    from fsm_call.batch.prompts import Prompts, read_prompts
    from fsm_call.store.files import check_writable, replacing

    if wrong_share and not fit:
        raise click.UsageError("--wrong-share needs --fit")
    offer = offer_of(functions_definition, mcp, schema)
    if not schema and (conversations := read_conversations(cases, ignore_case)):
        if fit or plot:
            raise click.UsageError("--fit and --plot take single cases, not conversations")
        settings, automaton = prepare(settings_from(options, True), offer.functions, Prompts(cases, "", []))
        assert automaton
        answerer = Answerer(settings, automaton)
        report = score_conversations(
            conversations, lambda record: next(answerer.answers([(0, record)])).row, automaton.functions.by_name
        )
        return _show(report, as_json)
    settings, prompts = settings_from(options, decide or bool(fit or plot), offer.form), read_prompts(cases)
    expected: list[Any] = (
        expectations(prompts, answers, ignore_case)
        if not schema
        else [expected_value(record, f"{prompts.name}: line {record.line}") for record in prompts.records]
    )
    settings, automaton = prepare(settings, offer.functions, prompts)
    for path in filter(None, [fit, plot]):
        check_writable(path, [cases, functions_definition, answers])
    answerer, progress, found = Answerer(settings, automaton), Progress(len(expected)), []
    for answer in answerer.answers(enumerate(prompts.records), keeps_findings=bool(fit)):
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
        report.headline, report.by_threshold = trust.headline(outcomes), trust.by_threshold(outcomes)
        report.figures |= trust.figures(outcomes)
        if fit:
            _refit(found, outcomes, answerer.engine.calibration, wrong_share, report, Path(fit))
    if plot:
        with replacing(Path(plot)) as file:
            file.write(draw(report.by_threshold).encode())
    return _show(report, as_json)


def _refit(
    answers: list["Answer"],
    outcomes: list["Outcome"],
    prior: "Calibration",
    wrong_share: float | None,
    report: "Report",
    path: Path,
) -> None:
    """Write a calibration for these cases, and add to the report how it does on cases that it wasn't fitted on."""
    from fsm_call.batch.evaluate.recalibration import Labelled, cross_validated, promise_for, refit
    from fsm_call.batch.evaluate.scoring import score
    from fsm_call.batch.evaluate.trust import headline
    from fsm_call.judging.decision import ACTING
    from fsm_call.store.files import replacing

    heard = [(answer.hearing, outcome) for answer, outcome in zip(answers, outcomes, strict=True) if answer.hearing]
    labelled = [Labelled(*hearing, outcome.wanted) for hearing, outcome in heard]

    def held_out(least: float | None) -> list["Outcome"]:
        rows = cross_validated(labelled, prior.model_copy(update={"least_confidence": least}))
        return [outcome._replace(row=row) for row, (_, outcome) in zip(rows, heard, strict=True)]

    least = prior.least_confidence
    if wrong_share:
        actions = [outcome for outcome in held_out(0.5) if outcome.row["status"] in ACTING]
        promise = promise_for([(outcome.row["confidence"], outcome.is_wrong) for outcome in actions], wrong_share)
        least = promise.least
        say(promise.in_words())
    refitted = held_out(least)
    figures = headline(refitted) | score([own.row for own in refitted], [own.wanted for own in refitted]).figures
    report.figures |= {f"{name}, refitted in two folds": value for name, value in figures.items()}
    with replacing(path) as file:
        file.write(
            refit(labelled, prior).model_copy(update={"least_confidence": least}).model_dump_json(indent=1).encode()
        )
    say(f"wrote {path}; pass it to --calibration")


def _show(report: "Report", as_json: bool) -> None:
    from fsm_call.batch.output import dump

    for line in [dump(report.to_dict())] if as_json else report.lines():
        click.echo(line if as_json else printable(line))
