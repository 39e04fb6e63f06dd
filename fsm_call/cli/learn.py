"""The `learn` command."""

import time
from pathlib import Path
from typing import Any

import click

from fsm_call.cli.options import compiling, definitions, load_automaton, offer_of, schema_option
from fsm_call.cli.sentences import teacher_of, teaching
from fsm_call.cli.terminal import StatusLine, printable, say


@click.command()
@click.argument("examples", required=False)
@click.option("--sentences", metavar="FILE", multiple=True, help="Sentence templates, or a folder of them.")
@click.option("--from", "start", metavar="FOLDER", help="Go on from this learned folder, in a fraction of the time.")
@teaching
@definitions
@schema_option
@click.option("-o", "--output", metavar="FOLDER", required=True, help="Where to write what --model then takes.")
@compiling
@click.option("--encoder", metavar="M", help="The sentence encoder to train; name another for other languages.")
@click.option(
    "--minutes", type=click.FloatRange(0, min_open=True), help="The most time to take.  [default: all that it needs]"
)
@click.option("--device", help="Where to train: cpu, cuda or mps.  [default: cuda if it works, else cpu]")
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), default=0)
def learn(
    examples: str | None,
    sentences: tuple[str, ...],
    start: str | None,
    teacher: str | None,
    teacher_model: str | None,
    device: str | None,
    functions_definition: str,
    mcp: bool,
    schema: str | None,
    output: str,
    encoder: str | None,
    minutes: float | None,
    seed: int,
    **options: Any,
) -> None:
    """Train a small encoder on templates, on EXAMPLES, or on both.

    EXAMPLES is a file in `eval`'s format, a corrected file of results, or Rasa's nlu.yml.
    """
    if not (examples or sentences or teacher or start):
        raise click.UsageError("give EXAMPLES, --sentences or --teacher")
    started, line = time.monotonic(), StatusLine()
    from fsm_call.training.continuing import go_on
    from fsm_call.training.learn import teach
    from fsm_call.training.material import read_material
    from fsm_call.training.overruling import joined
    from fsm_call.training.plan import Plan, check_output

    def watch(stage: str, progress: float, left: float) -> None:
        line.show(f"{stage}: {progress:.0%}, about {left:.0f} s left" if progress else stage, at_once=not progress)

    offer, options["model"] = offer_of(functions_definition, mcp, schema), start or options["model"]
    compiled, folder = (
        load_automaton(offer.functions, **options, only_checks=bool(start)),
        Path(output),
    )
    material = read_material(examples, sentences, compiled, offer.form, seed, bool(start))
    if writer := teacher_of(teacher, teacher_model, compiled):
        check_output(folder)
        written, labels = (
            folder.resolve().with_name(f"{folder.resolve().name}.{end}") for end in ("sentences.yaml", "labels.jsonl")
        )
        if not (sentences or start):
            writer.write_sentences(written)
        writer.label(material.unlabelled, labels)
        has_labels = material.unlabelled and labels.exists() and labels.stat().st_size
        taught = read_material(
            labels if has_labels else None, sentences or [written] * (not start), compiled, None, seed, bool(start)
        )
        labelled = [example._replace(is_automatic=True) for example in taught.examples]
        material, started = taught._replace(examples=joined(material.examples, labelled)), time.monotonic()
        say(
            f"the teacher's work is in {' and '.join(str(path) for path in (written, labels) if path.exists())}"
            if written.exists() or has_labels
            else "the teacher had nothing to do"
        )
    plan = Plan(minutes, encoder, seed, device, started, watch)
    if start:
        learned = go_on(Path(start), compiled, material, folder, plan)
    else:
        learned = teach(compiled, material, examples or "the sentences", folder, plan)
    templates = f", {len(material.drawer.templates):,} templates" if material.drawer else ""
    say(f"{len(material.examples):,} examples{templates}, {time.monotonic() - started:.0f} s: {output}")
    for text in learned.lines():
        click.echo(printable(text))
