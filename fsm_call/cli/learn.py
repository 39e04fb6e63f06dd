"""The `learn` command."""

import time
from pathlib import Path
from typing import Any

import click

from fsm_call.cli.options import compiling, definitions, load_automaton, offer_of, schema_option
from fsm_call.cli.terminal import StatusLine, printable, say


@click.command()
@click.argument("examples")
@definitions
@schema_option
@click.option("-o", "--output", metavar="FOLDER", required=True, help="Where to write what --model then takes.")
@compiling
@click.option("--encoder", metavar="M", help="The sentence encoder to train; name another for other languages.")
@click.option("--minutes", type=click.FloatRange(0, min_open=True), help="The most time to take.  [default: 4 to 19]")
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), default=0)
def learn(
    examples: str,
    functions_definition: str,
    mcp: bool,
    schema: str | None,
    output: str,
    encoder: str | None,
    minutes: float | None,
    seed: int,
    **options: Any,
) -> None:
    """Train a small encoder on EXAMPLES, a file in `eval`'s format or a corrected file of results."""
    started, line = time.monotonic(), StatusLine()
    from fsm_call.batch.examples import read_examples
    from fsm_call.training.learn import teach

    def watch(stage: str, progress: float, left: float) -> None:
        line.show(f"{stage}: {progress:.0%}, about {left:.0f} s left" if progress else stage, at_once=not progress)

    offer = offer_of(functions_definition, mcp, schema)
    given = read_examples(examples, offer.form)
    learned = teach(
        load_automaton(offer.functions, **options), given, Path(output), minutes, encoder, seed, started, watch
    )
    say(f"{len(given):,} examples, {time.monotonic() - started:.0f} s: {output}")
    for text in learned.lines():
        click.echo(printable(text))
