"""The `run` and `extract` commands."""

from typing import Any

import click

from fsm_call.cli.batches import answer_prompts, batch_options
from fsm_call.cli.options import answering, decoding, offer_of

_CALLS, _VALUES = "data/output/function_calls.json", "data/output/values.json"


@click.command()
@batch_options(_CALLS)
@answering
@click.option("--execute", is_flag=True, help="With --mcp, decide, and invoke each call whose status is `call`.")
@click.option("--yes", is_flag=True, help="With --decide or --execute, take every destructive call as confirmed.")
def run(functions_definition: str, mcp: bool, **options: Any) -> None:
    """Answer a file of prompts, or one PROMPT on standard output. A file named - is standard input or output."""
    if options["execute"] and not mcp:
        raise click.UsageError("--execute needs --mcp")
    if options["yes"] and not (options["execute"] or options["decide"]):
        raise click.UsageError("--yes needs --decide or --execute")
    answer_prompts(offer_of(functions_definition, mcp), functions_definition, _CALLS, **options)


@click.command()
@click.option("--schema", metavar="FILE", required=True, help="A JSON Schema, whose root may be of any type.")
@batch_options(_VALUES)
@decoding
def extract(schema: str, **options: Any) -> None:
    """Give a value of a schema for each prompt of a file, or for one PROMPT on standard output."""
    answer_prompts(offer_of(schema, schema=schema), schema, _VALUES, **options)
