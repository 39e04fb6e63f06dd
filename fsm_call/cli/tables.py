"""The commands that need no model: compile, inspect and cache."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fsm_call.cli.options import compiling, load_automaton, mcp_option, offer_of
from fsm_call.cli.terminal import counted, printable, say, size_text
from fsm_call.errors import InputError, MissingExtra, ModelError, PromptError

if TYPE_CHECKING:
    from fsm_call.compiler.automaton import CompiledSet


@click.command("compile")
@click.argument("functions")
@compiling
@mcp_option
@click.option("-o", "--output", metavar="FILE", help="Write the compiled file here, as well as to the cache.")
@click.option("--verify", is_flag=True, help="Build the DFA a second way, through interegular, and compare the two.")
@click.option("--prefill/--no-prefill", default=True, help="Have the model read them too, if it is downloaded.")
def compile_(functions: str, mcp: bool, output: str | None, verify: bool, prefill: bool, **options: Any) -> None:
    """Compile FUNCTIONS to the allowed tokens of every state."""
    from fsm_call.compiler.compiled_file import to_bytes
    from fsm_call.compiler.sets import cache_path, with_faults
    from fsm_call.store.files import check_writable, replacing

    started = time.monotonic()
    if output == "-":
        raise click.UsageError("a compiled file is binary; give -o a file name")
    if output:
        check_writable(output, [functions])
    automaton = load_automaton(offer_of(functions, mcp).functions, **options)
    seconds = time.monotonic() - started
    if verify and not _verified(automaton):
        raise SystemExit(1)
    if output:
        if Path(output).exists():
            say(f"warning: replacing {output}")
        with replacing(Path(output)) as file:
            file.write(to_bytes(with_faults(automaton)))
    counts = (
        f"{counted(len(automaton.functions.functions), 'function')}, {counted(len(automaton.tables.states), 'state')}"
    )
    cached = cache_path(automaton.stored)
    say(f"{counts}, {seconds:.2f} s: {output or (cached if cached.exists() else 'not stored')}")
    if prefill:
        _prefill(automaton, options["model"])


def _prefill(automaton: "CompiledSet", model: str | None) -> None:
    """It downloads nothing, and what it can't do is left to the first request."""
    from fsm_call.calling.calibration import load_calibration
    from fsm_call.calling.loading import load_engine
    from fsm_call.calling.request import Options, Request
    from fsm_call.models.checkpoint.names import has_weights, is_learned

    if is_learned(model) or not (has_weights(model) and has_weights(load_calibration(None).encoder)):
        return
    started = time.monotonic()
    try:
        engine = load_engine(model)
        steps = sum(1 for _ in engine.prefill(Request.of_prompt("-", engine.tools(automaton), Options())))
    except (MissingExtra, ModelError, PromptError) as error:
        say(f"warning: nothing was prefilled: {error}")
        return
    if steps:
        say(f"prefilled the model's listings, {time.monotonic() - started:.1f} s")


def _verified(automaton: "CompiledSet") -> bool:
    from fsm_call.compiler.inspection.verify import verify
    from fsm_call.compiler.sets import printable as printed_set

    given, automaton, proved, sampled = automaton, printed_set(automaton), 0, 0
    for note in automaton.stored.omitted:
        if note not in given.stored.omitted:
            place = note[: note.rfind('"') + 1]
            say(f"not verified, since the regex leaves it out: {place}")
    for finding in verify(automaton):
        if finding.difference is not None:
            ours = "accepts" if automaton.accepts(finding.difference) else "rejects"
            say(f"error: {finding.part}: the DFA differs from the regex; only the DFA {ours}: {finding.difference}")
            return False
        if finding.sampled_because:
            say(f"{finding.part}: only sampled, with no difference found: {finding.sampled_because}")
        proved, sampled = proved + (not finding.sampled_because), sampled + bool(finding.sampled_because)
    rest = f", to a depth of {automaton.stored.depth}" + f"; {sampled:,} only sampled" * bool(sampled)
    say(f"verified: the DFA is proved equal to interegular's for the names and {counted(proved - 1, 'function')}{rest}")
    return True


@click.command()
@click.argument("functions", default="data/input/functions_definition.json")
@compiling
@mcp_option
@click.option("--after", metavar="TEXT", help="List the tokens that are allowed after this start of a call.")
@click.option("--limit", type=click.IntRange(0), default=40, help="How many tokens to list; 0 lists all.")
@click.option("--dot", metavar="FILE", help="Draw the automaton as Graphviz source; - is standard output.")
def inspect(functions: str, mcp: bool, after: str | None, limit: int, dot: str | None, **options: Any) -> None:
    """Show the regex, the tables and the model's call format for FUNCTIONS: definitions, or a compiled file."""
    from fsm_call.compiler.compiled_file import to_bytes
    from fsm_call.compiler.tokens.tables import MASK
    from fsm_call.store.files import check_writable, replacing

    if dot and dot != "-":
        check_writable(dot, [functions])
    automaton = load_automaton(offer_of(functions, mcp).functions, **options)
    if dot:
        from fsm_call.compiler.inspection.drawing import to_dot

        drawing = to_dot(automaton)
        if dot == "-":
            click.echo(drawing)
            return
        with replacing(Path(dot)) as file:
            file.write(drawing.encode())
    tables = automaton.tables
    listing = [] if after is None else _allowed_after(automaton, after, limit)
    facts = {
        "regex": automaton.regex,
        "functions": f"{len(automaton.functions.functions):,}",
        "states": f"{len(tables.states):,} ({(tables.states[:, MASK] >= 0).sum():,} wide)",
        "masks": f"{len(tables.masks):,}",
        "token lists": f"{len(tables.list_first) - 1:,}",
        "vocabulary": counted(len(automaton.vocabulary), "token"),
        "size": size_text(len(to_bytes(automaton.stored))),
        "call format": _call_format(options["model"] or automaton.stored.model or None),
    }
    for line in [*(f"{name + ':':13}{value}" for name, value in facts.items()), *listing]:
        click.echo(printable(line))


def _call_format(model: str | None) -> str:
    from fsm_call.decoding.prompt.formats import read_format
    from fsm_call.models.checkpoint.files import Part
    from fsm_call.models.checkpoint.names import resolve
    from fsm_call.models.checkpoint.template import load_template
    from fsm_call.models.checkpoint.tokenizer import load_tokenizer

    try:
        checkpoint = resolve(model, Part.TOKENIZER | Part.TEMPLATE)
        controls = [token.content for token in (load_tokenizer(checkpoint).added or {}).values()]
        return read_format(load_template(checkpoint), controls).describe()
    except ModelError as error:  # the tables only need the tokenizer
        return f"unknown: {error}"


def _allowed_after(automaton: "CompiledSet", text: str, limit: int) -> list[str]:
    cursor = automaton.cursor()
    for place, char in enumerate(text):
        if not cursor.advance_text(char.encode(errors="surrogatepass")):
            raise InputError(f"--after: no call starts like this: character {place + 1}, {char!r}, is not allowed")
    allowed = cursor.allowed()
    lines = [
        f"state {cursor.state} allows {counted(len(allowed), 'token')}{', and ends the call' * cursor.is_finished}"
    ]
    for token in allowed[: limit or None]:
        ahead = cursor.copy()
        ahead.advance(token)
        spelled = automaton.vocabulary.tokens[token].decode(errors="backslashreplace")
        lines.append(f"{token:>8}  {spelled!r:24} -> state {ahead.state}")
    return lines + [f"and {len(allowed) - limit:,} more; --limit 0 lists all"] * (0 < limit < len(allowed))


@click.command()
@click.argument("action", type=click.Choice(["list", "clear"]), default="list")
def cache(action: str) -> None:
    """List or clear the cache. FSM_CALL_CACHE names its folder."""
    from fsm_call.store import cache as store

    found = [(kind, *entry) for kind in store.KINDS for entry in store.entries(kind)]
    for kind in store.KINDS if action == "clear" else ():
        store.shrink(kind, 0)
    for kind, path, stat in found if action == "list" else ():
        used = time.strftime("%Y-%m-%d %H:%M", time.localtime(stat.st_mtime))
        click.echo(printable(f"{kind:13}{size_text(stat.st_size):>11}  {used}  {path}"))
    total = f"{counted(len(found), 'file')}, {size_text(sum(stat.st_size for _, _, stat in found))}"
    say(f"removed {total} from {store.folder()}" if action == "clear" else f"{total} in {store.folder()}")
