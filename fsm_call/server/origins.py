"""Keeps web pages that the user didn't admit from using the server through the user's browser."""

from collections.abc import Sequence
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from fsm_call.server.errors import ApiError

_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")


def browser_guards(address: str, origins: Sequence[str]) -> list[Middleware]:
    """For a server that listens on the IP `address`, and admits pages from `origins` beside its own."""
    guards = [
        Middleware(_OriginCheck, origins=origins),
        Middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"]),
    ]
    if not ip_address(address).is_loopback:
        return guards
    # A page can point its own name at this machine, and would then pass for the server's own origin.
    # An admitted origin's name is trusted too, since a reverse proxy passes it on.
    hosts = [*_LOOPBACK_HOSTS, address, *filter(None, (urlsplit(origin).hostname for origin in origins))]
    return [Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False), *guards]


class _OriginCheck:
    """CORS alone only hides the reply: a form's request would still be carried out."""

    def __init__(self, app: ASGIApp, origins: Sequence[str]) -> None:
        self._app, self._origins = app, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope) if scope["type"] == "http" else Headers()
        origin = headers.get("origin")
        if origin is None or origin in self._origins or origin.partition("://")[2] == headers.get("host"):
            await self._app(scope, receive, send)
            return
        refusal = ApiError(403, f"pages from {origin} are refused; --allow-origin admits one", code="origin_refused")
        await JSONResponse(refusal.for_openai(), refusal.status)(scope, receive, send)
