"""The `bundle` command."""

from pathlib import Path

import click

from fsm_call.cli.options import compiling, definitions, load_automaton, offer_of
from fsm_call.cli.terminal import counted, say


@click.command()
@definitions
@compiling
@click.option("-o", "--output", metavar="FOLDER", required=True, help="Where to write what --model then takes.")
@click.option("--no-language-model", is_flag=True, help="Leave it out; what the tagger can't settle is then unsure.")
def bundle(
    functions_definition: str,
    mcp: bool,
    model: str | None,
    lenient: bool,
    depth: int,
    output: str,
    no_language_model: bool,
) -> None:
    """Write one folder with all that an app needs offline."""
    from fsm_call.integrations.bundle import write_bundle
    from fsm_call.models.checkpoint.names import model_name

    compiled = load_automaton(offer_of(functions_definition, mcp).functions, model, lenient, depth, only_checks=True)
    size, held, total = write_bundle(
        Path(output), compiled, model_name(model or compiled.stored.model or None), not no_language_model
    )
    if total:
        say(
            f"it holds {held:,} of your {counted(total, 'example')}" + ": the language model is shown them" * bool(held)
        )
    say(f"{counted(len(compiled.functions.functions), 'function')}, {size / 1e6:,.1f} MB: {output}")
