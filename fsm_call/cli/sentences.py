"""The `sentences` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fsm_call.cli.options import definitions, load_automaton, offer_of, together
from fsm_call.cli.terminal import say
from fsm_call.limits import NO_DEPTH

if TYPE_CHECKING:
    from fsm_call.compiler.automaton import CompiledSet
    from fsm_call.training.teacher import Teacher

teaching = together(
    click.option(
        "--teacher", metavar="URL", help="An OpenAI-compatible endpoint. Its key is read from OPENAI_API_KEY."
    ),
    click.option("--teacher-model", metavar="NAME", help="The model to ask there."),
)


def teacher_of(url: str | None, model: str | None, compiled: "CompiledSet") -> "Teacher | None":
    from fsm_call.training.teacher import Teacher

    if bool(url) != bool(model):
        raise click.UsageError("--teacher and --teacher-model go together")
    return Teacher(url, model, compiled, say) if url and model else None


@click.command()
@definitions
@teaching
@click.option(
    "-o", "--output", metavar="FILE", default="sentences.yaml", help="Functions that it has already are kept."
)
@click.option("--lenient", is_flag=True, help="Leave out a function that can't be compiled.")
def sentences(
    functions_definition: str, mcp: bool, teacher: str | None, teacher_model: str | None, output: str, lenient: bool
) -> None:
    """Have a teacher write sentence templates for `learn`. With no --teacher, print a request to paste into a chat."""
    from fsm_call.compiler.tokens.vocabulary import byte_vocabulary
    from fsm_call.store.files import check_writable
    from fsm_call.training.teacher import request_to_paste

    no_model: Any = byte_vocabulary()
    compiled = load_automaton(offer_of(functions_definition, mcp).functions, no_model, lenient, NO_DEPTH)
    if not (writer := teacher_of(teacher, teacher_model, compiled)):
        click.echo(request_to_paste(compiled))
        say(f"nothing was sent; paste this into a chat model, and save its reply as {output} for `learn --sentences`")
        return
    check_writable(output, [functions_definition])
    writer.write_sentences(Path(output))
    say(f"read and edit {output}, and pass it to `learn --sentences`")
