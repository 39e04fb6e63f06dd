"""The `fsm-call` command, and its exit statuses."""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Any

import click

from fsm_call.cli.bundle import bundle
from fsm_call.cli.chat import chat
from fsm_call.cli.evaluate import evaluate
from fsm_call.cli.learn import learn
from fsm_call.cli.run import extract, run
from fsm_call.cli.sentences import sentences
from fsm_call.cli.serve import serve
from fsm_call.cli.tables import cache, compile_, inspect
from fsm_call.cli.terminal import Warnings, say
from fsm_call.errors import InputError, MissingExtra, ModelError, Refusals

_YOUNG_OBJECTS = 50_000  # before a collection; imports make many that all stay


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        logger, handler = logging.getLogger("fsm_call"), Warnings(logging.WARNING)
        logger.addHandler(handler)
        if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe has the legacy code page
            sys.stdout.reconfigure(encoding="utf-8")
        gc.set_threshold(_YOUNG_OBJECTS)
        atexit.register(gc.freeze)  # or the interpreter looks through every object once more as it ends
        try:
            return super().invoke(context)
        except (InputError, MissingExtra, ModelError) as error:
            for message in error.args if isinstance(error, Refusals) else [error]:
                say(f"error: {message}")
            context.exit(1 if isinstance(error, ModelError) else 2)
        except BrokenPipeError:  # the reader has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            context.exit(1)
        except (OSError, MemoryError) as error:
            say(f"error: {error or 'out of memory'}")
            context.exit(1)
        finally:
            logger.removeHandler(handler)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="fsm-call")
def main() -> None:
    """Turn plain-language requests into function calls that are valid by construction."""


for command in (run, chat, extract, compile_, inspect, cache, evaluate, sentences, learn, bundle, serve):
    main.add_command(command)
