"""The `serve` command."""

import os
import re
from dataclasses import replace
from typing import Any

import click

from fsm_call.cli.options import decoding, load_automaton, settings_from
from fsm_call.cli.terminal import say
from fsm_call.errors import MissingExtra
from fsm_call.models.checkpoint.bundles import FUNCTIONS, is_bundle


def _origins(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    """As a browser spells them."""
    origins = [origin.lower().removesuffix("/") for origin in given]
    for origin in origins:
        if not re.fullmatch(r"[a-z][a-z0-9+.-]*://([\w.-]+|\[[0-9a-f:]+\])(:[0-9]+)?", origin):
            raise click.BadParameter(f"{origin} is not an origin, such as http://localhost:5173")
    return [re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin) for origin in origins]


@click.command()
@decoding
@click.option(
    "--functions_definition", metavar="FILE", help="The tools of the page, and of a /v1/decide that has none."
)
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000)
@click.option("--api-key", envvar="FSM_CALL_API_KEY", show_envvar=True, help="Require this bearer token.")
@click.option("--max-queue", type=click.IntRange(1), default=256, help="Requests under way; one more gets 429.")
@click.option("--max-body", type=click.IntRange(1), default=4 * 2**20, help="Bytes of a request; more gets 413.")
@click.option("--allow-origin", "origins", multiple=True, callback=_origins, help="Admit web pages from this origin.")
def serve(
    host: str,
    port: int,
    api_key: str | None,
    max_queue: int,
    max_body: int,
    origins: list[str],
    functions_definition: str | None,
    **options: Any,
) -> None:
    """Serve OpenAI's and Anthropic's protocols, with tools and schemas, and a page to try them on."""
    import socket

    try:
        import uvicorn

        from fsm_call.server.app import create_app
    except ImportError:
        raise MissingExtra("serve") from None
    from fsm_call.models.checkpoint.names import model_name

    settings = settings_from(options, decide=True)
    settings = replace(settings, model=model_name(settings.model))
    if not functions_definition and is_bundle(settings.model):
        functions_definition = os.path.join(settings.model, FUNCTIONS)
    functions = None
    if functions_definition:
        functions = load_automaton(
            functions_definition, settings.model, settings.lenient, settings.depth, True
        ).functions
    # Bound first, so that a port in use is reported before the model loads.
    with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as listener:
        # asyncio doesn't set this on a socket that it was given, and each reply would wait 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port, *_ = listener.getsockname()
        app = create_app(
            settings,
            api_key=api_key,
            max_queue=max_queue,
            max_body=max_body,
            address=address,
            origins=origins,
            functions=functions,
        )
        say(f"serving {settings.model} on http://{host}:{port}/v1; open / in a browser to try it")
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
