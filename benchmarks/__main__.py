"""`python -m benchmarks PART...` runs benchmarks. docs/benchmarks.md gives their methods."""

from importlib import import_module

import click

from benchmarks.report import publish

_FOLDERS = {
    "automaton": ("steps", "compiling", "conformance", "plots", "summary"),
    "speed": ("llama_cpp", "starting", "throughput", "scaling", "deciding", "learned", "names", "products", "arm")
    + ("hybrids",),
    "accuracy": ("calls", "penalties", "precision", "layout", "decisions", "commands", "learning")
    + ("phrases", "requests", "restraint", "apps", "feedback", "intents", "templates", "home_assistant", "teacher"),
    "agents": ("serving", "parallel", "github"),
    "robustness": ("kills", "long_files", "refusals"),
}
PARTS = {part: f"benchmarks.{folder}.{part}" for folder, parts in _FOLDERS.items() for part in parts}


@click.command()
@click.argument("parts", nargs=-1, required=True, type=click.Choice(PARTS))
@click.option("--record", is_flag=True, help="Also write the tables into docs/benchmarks.md.")
@click.option("--model", "models", multiple=True, help="For the parts that run a model, instead of their own.")
def main(parts: tuple[str, ...], record: bool, models: tuple[str, ...]) -> None:
    for part in parts:
        module = import_module(PARTS[part])
        if not hasattr(module, "MODELS"):
            publish(module.measure(), record)
        for model in models or module.MODELS if hasattr(module, "MODELS") else ():
            publish(module.measure(model), record)


main()
