"""The options that several commands share."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from fsm_call import limits
from fsm_call.cli.terminal import say
from fsm_call.models.checkpoint.bundles import FUNCTIONS, is_bundle, open_bundle
from fsm_call.models.checkpoint.names import DEFAULT_MODEL, is_learned

if TYPE_CHECKING:
    from fsm_call.batch.answers import Settings
    from fsm_call.compiler.automaton import CompiledSet
    from fsm_call.compiler.functions.values import ValueForm
    from fsm_call.integrations.mcp import Servers

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
_SHARE = click.FloatRange(0, 1)


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


compiling = together(
    click.option(
        "--model",
        metavar="M",
        help=f"A hub name, a folder, one from `learn` or `bundle`, or a GGUF file.  [default: {DEFAULT_MODEL}]",
    ),
    click.option(
        "--lenient", is_flag=True, help="Check what can't be enforced after decoding, or leave its function out."
    ),
    click.option(
        "--depth",
        type=click.IntRange(0, limits.VALUE_NESTING),
        default=limits.NO_DEPTH,
        help="Hold recursive and free-form values to this many levels.",
    ),
)
decoding = together(
    compiling,
    click.option("--device", help="cpu, cuda or mps.  [default: cuda if present, else cpu]"),
    click.option(
        "--dtype",
        type=click.Choice(["float32", "bfloat16", "float16", "int8"]),
        help="float32 is exact.  [default: int8 on a CPU, bfloat16 on a GPU that has it]",
    ),
    click.option("--max-tokens", type=click.IntRange(1), default=limits.DEFAULT_TOKENS, help="The budget of one call."),
    click.option("--reject-below", type=_SHARE, default=0.3, help="The is_command under which a prompt is no command."),
    click.option("--clarify-from", type=_SHARE, default=0.7, help="The is_command from which to ask which function."),
    click.option(
        "--min-probability", type=_SHARE, default=0.8, help="What a function or an argument needs to be certain."
    ),
    click.option("--min-margin", type=_SHARE, default=0.2, help="The lead over the next that it also needs."),
    click.option("--calibration", metavar="FILE", help="Weights written by `eval --fit`."),
    click.option("--encoder", metavar="M", help="The sentence encoder for decisions and shortlists."),
    click.option(
        "--now", metavar="TIME", help="What dates are relative to, such as 2026-03-10T09:00.  [default: the clock]"
    ),
    click.option("--timezone", metavar="ZONE", help="Such as Europe/Berlin.  [default: this machine's]"),
    click.option(
        "--locale", metavar="NAME", help="How numbers and dates are written, such as de_DE.  [default: this machine's]"
    ),
    click.option("--instructions", metavar="TEXT|@FILE", help="Tell the model this before every prompt."),
    click.option(
        "--examples", metavar="FILE", help="Show the model the nearest of these, as `eval` or `run` has them."
    ),
    click.option("--fallback", metavar="URL", help="Send requests that are held back to this OpenAI-compatible API."),
    click.option("--fallback-model", metavar="NAME", help="The model to ask there."),
    click.option("--log", metavar="FILE", help="Append each decision to this file, which `learn` reads."),
)
mcp_option = together(
    click.option("--mcp", is_flag=True, help="Start the servers of an mcpServers file, to list their tools."),
    click.option(
        "--mcp-timeout",
        metavar="SECONDS",
        type=click.FloatRange(0, 10**6, min_open=True),
        default=120,
        expose_value=False,
        callback=lambda context, _, seconds: context.meta.update(mcp_timeout=seconds),
        help="The longest wait for an answer of such a server.",
    ),
)

definitions = together(
    click.option(
        "--functions_definition",
        metavar="FILE",
        default="data/input/functions_definition.json",
        help="Definitions, app.py[:NAME], package.module:NAME, a compiled file, or with --mcp an mcpServers file.",
    ),
    mcp_option,
)

schema_option = click.option("--schema", metavar="FILE", help="A JSON Schema, for values in place of calls.")

max_calls_option = click.option(
    "--max-calls", type=click.IntRange(1), help='Allow up to this many calls a prompt, in a "calls" list.'
)

answering = together(
    definitions,
    decoding,
    click.option("--decide", is_flag=True, help="Give each prompt a status, and call only when sure."),
    max_calls_option,
)


def settings_from(
    options: dict[str, Any], decide: bool, form: "ValueForm | None" = None, execute: bool = False
) -> "Settings":
    from fsm_call import jsontext
    from fsm_call.batch.answers import Settings
    from fsm_call.batch.examples import read_examples
    from fsm_call.judging.policy import Thresholds

    if options["reject_below"] > options["clarify_from"]:
        raise click.UsageError("--reject-below must not be above --clarify-from")
    for name in ("fallback", "log"):
        if options[name] and not (decide or execute):
            raise click.UsageError(f"--{name} is for decisions, so it needs --decide")
    thresholds = Thresholds(
        *(options.pop(name) for name in ("reject_below", "clarify_from", "min_probability", "min_margin"))
    )
    if (options["instructions"] or "").startswith("@"):
        name = options["instructions"][1:]
        options["instructions"] = "\n".join(
            jsontext.decode(jsontext.read_bytes(Path(name), limits.DEFINITION_BYTES), name).strip().splitlines()
        )
    options["examples"] = read_examples(options["examples"], form) if options["examples"] else ()
    settings = Settings(**options, thresholds=thresholds if decide or execute else None, schema=form)
    settings.setting()  # a wrong time, zone or locale is refused before a model loads
    return settings


class Offer(NamedTuple):
    """What a command's options say that the model may write."""

    functions: Any  # a path, or a `FunctionSet`
    form: "ValueForm | None" = None
    servers: "Servers | None" = None


def offer_of(source: str, mcp: bool = False, schema: str | None = None) -> Offer:
    """MCP servers run until the command ends."""
    context = click.get_current_context()
    if schema:
        from fsm_call.compiler.functions.values import read_schema

        for name in ("functions_definition", "mcp", "decide", "max_calls", "fit", "plot", "answers"):
            if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
                flag = name if name == "functions_definition" else name.replace("_", "-")
                raise click.UsageError(f"--{flag} is for calls, so it can't be combined with --schema")
        return Offer(*read_schema(schema))
    is_unnamed = context.get_parameter_source("functions_definition") is click.core.ParameterSource.DEFAULT
    if is_unnamed and is_bundle(model := context.params.get("model")):
        return Offer(str(Path(model, FUNCTIONS)))
    if not mcp:
        return Offer(source)
    from fsm_call.integrations.mcp import started

    servers = context.with_resource(started(source, context.meta["mcp_timeout"]))
    return Offer(servers.functions, servers=servers)


def load_automaton(
    source: Any, model: str | None, lenient: bool, depth: int, only_checks: bool = False
) -> "CompiledSet":
    """With `only_checks`, a learned folder gets a set that needs nothing of its language model."""
    from fsm_call import jsontext
    from fsm_call.compiler.functions.read import read_functions
    from fsm_call.compiler.sets import compile_set, recipe_of
    from fsm_call.compiler.tokens.vocabulary import byte_vocabulary

    functions: Any = source
    if source == "-":
        name = "standard input"
        document = jsontext.parse(jsontext.decode(sys.stdin.buffer.read(limits.DEFINITION_BYTES), name), name)
        functions = read_functions([document] if isinstance(document, str) else document, name, keep_going=True)
    if is_bundle(model):
        open_bundle(model)
    if is_plain := only_checks and is_learned(model):
        functions, lenient, depth = recipe_of(functions, lenient, depth)
    automaton = compile_set(functions, byte_vocabulary() if is_plain else model, lenient=lenient, depth=depth)
    for note in automaton.stored.omitted:
        is_function = note.endswith("the function is left out")
        say(f"warning: {note}" if is_function else f"warning: left out, and checked after decoding: {note}")
    return automaton
