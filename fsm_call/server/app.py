"""The routes, and the guards in front of them."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from fsm_call.batch.answers import Settings
from fsm_call.compiler.functions.model import FunctionSet
from fsm_call.errors import InputError
from fsm_call.models.runtime.scheduler import Job
from fsm_call.server.bodies import CheckBody, DecideBody
from fsm_call.server.chat import Exchange
from fsm_call.server.chat_completions import ChatCompletion
from fsm_call.server.checking import check
from fsm_call.server.errors import ApiError, as_api_error, bad_field
from fsm_call.server.idling import Prefilling
from fsm_call.server.messages import AnthropicMessage
from fsm_call.server.origins import browser_guards
from fsm_call.server.response_store import ResponseStore
from fsm_call.server.responses import ModelResponse
from fsm_call.server.service import Service
from fsm_call.server.worker import Worker

_Piece = tuple[int, str]  # the number of a reply, and some of its text
# The page may run its own script, and reach nothing but this server.
_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:"
_POLICY += "; frame-ancestors 'none'"
_PAGE = {"/": ("index.html", "text/html"), "/page/style.css": ("style.css", "text/css")}
_PAGE |= {f"/page/{name}.js": (f"{name}.js", "text/javascript") for name in ("main", "form", "examples", "common")}


def create_app(
    settings: Settings,
    *,
    api_key: str | None,
    max_queue: int,
    max_body: int,
    address: str,
    origins: Sequence[str] = (),
    functions: FunctionSet | None = None,
) -> Starlette:
    service, store = Service(settings, functions), ResponseStore()
    worker, model = Worker(service.engine.scheduler, Prefilling(service.engine).step), str(settings.model)
    under_way: set[asyncio.Task[Any]] = set()
    # It has the fields of both OpenAI and Anthropic.
    card = {"id": model, "object": "model", "created": 0, "owned_by": "local", "type": "model", "display_name": model}
    card |= {"created_at": "1970-01-01T00:00:00Z", "lifecycle": "active"}

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        worker.stop()

    def guarded(method: str, path: str, endpoint: Callable[[Request], Awaitable[Response]]) -> Route:
        async def authorised(request: Request) -> Response:
            scheme, _, token = request.headers.get("authorization", "").partition(" ")
            given = token * (scheme.lower() == "bearer"), request.headers.get("x-api-key", "")
            if api_key and not any(secrets.compare_digest(own.encode("latin-1"), api_key.encode()) for own in given):
                raise ApiError(401, "the API key is missing or wrong", code="invalid_api_key")
            return await endpoint(request)

        return Route(path, authorised, methods=[method])

    def start(make_jobs: Callable[[], list[Job]]) -> asyncio.Task[list[Any]]:
        async def run() -> list[Any]:
            futures = [asyncio.wrap_future(own) for own in worker.submit(await asyncio.to_thread(make_jobs))]
            try:
                return await asyncio.gather(*futures)
            finally:
                for future in futures:
                    future.cancel()

        if len(under_way) >= max_queue:
            raise ApiError(429, f"the queue is full: {max_queue} requests are under way", code="queue_full")
        task = asyncio.create_task(run())
        under_way.add(task)
        task.add_done_callback(under_way.discard)
        return task

    async def converse(translate: Callable[[bytes, str], Exchange], request: Request) -> Response:
        exchange = await asyncio.to_thread(translate, await _body(request, max_body), model)
        loop, pieces = asyncio.get_running_loop(), asyncio.Queue[_Piece | None]()

        def emit(number: int, text: str) -> None:
            if exchange.is_streamed:
                loop.call_soon_threadsafe(pieces.put_nowait, (number, text))

        counts = [0]
        task = start(lambda: service.chat(exchange.chat, emit, counts.append))
        task.add_done_callback(lambda _: pieces.put_nowait(None))
        # Nothing is sent before the first piece, so that a bad request still gets its status.
        first = await _while_connected(request, task, pieces.get())
        replies = None if first else task.result()
        if replies and not exchange.is_streamed:
            return JSONResponse(exchange.whole(replies))
        return StreamingResponse(_stream(exchange, counts[-1], first, pieces, task), media_type="text/event-stream")

    async def count(translate: Callable[[bytes, str], Exchange], request: Request, **fields: str) -> Response:
        exchange = await asyncio.to_thread(translate, await _body(request, max_body), model)
        task = start(lambda: service.chat(exchange.chat, lambda *_: None, None))
        (reply,) = await _while_connected(request, task, task)
        return JSONResponse(fields | {"input_tokens": reply.prompt_tokens})

    async def tools(_: Request) -> Response:
        return JSONResponse(
            {"text": functions and json.dumps(json.loads(functions.text), indent=2, ensure_ascii=False)}
        )

    async def check_examples(request: Request) -> Response:
        body = CheckBody.read(await _body(request, max_body))
        return JSONResponse(await asyncio.to_thread(check, body, settings.lenient, settings.depth))

    async def health(_: Request) -> Response:
        return JSONResponse({"status": "ok", "requests": len(under_way)})

    async def models(_: Request) -> Response:
        return JSONResponse({"object": "list", "data": [card], "has_more": False, "first_id": model, "last_id": model})

    async def one_model(request: Request) -> Response:
        if request.path_params["name"] != model:
            raise ApiError(404, f"this server only has the model {model}", "model", "model_not_found")
        return JSONResponse(card)

    async def decide(request: Request) -> Response:
        data = await _body(request, max_body)
        task = start(lambda: service.decide(DecideBody.read(data)))
        return JSONResponse(*await _while_connected(request, task, task))

    async def stored_response(request: Request) -> Response:
        if request.query_params.get("stream") == "true":
            raise bad_field("stream", "this server gives a stored response only whole")
        return JSONResponse(store.get(request.path_params["key"]).response)

    async def delete_response(request: Request) -> Response:
        store.get(key := request.path_params["key"], remove=True)
        return JSONResponse({"id": key, "object": "response", "deleted": True})

    routes = [
        *(Route(path, partial(_page_file, name, kind)) for path, (name, kind) in _PAGE.items()),
        Route("/health", health),
        guarded("GET", "/v1/models", models),
        guarded("GET", "/v1/models/{name:path}", one_model),
        guarded("POST", "/v1/decide", decide),
        guarded("POST", "/v1/chat/completions", partial(converse, ChatCompletion)),
        guarded("POST", "/v1/messages", partial(converse, AnthropicMessage)),
        guarded("POST", "/v1/responses", partial(converse, partial(ModelResponse, store=store))),
        guarded("POST", "/v1/messages/count_tokens", partial(count, AnthropicMessage)),
        guarded(
            "POST",
            "/v1/responses/input_tokens",
            partial(count, partial(ModelResponse, store=store), object="response.input_tokens"),
        ),
        guarded("GET", "/page/tools", tools),
        guarded("POST", "/page/check", check_examples),
        guarded("GET", "/v1/responses/{key}", stored_response),
        guarded("DELETE", "/v1/responses/{key}", delete_response),
    ]
    refused = ApiError, InputError, HTTPException, ClientDisconnect, Exception
    return Starlette(
        routes=routes,
        middleware=browser_guards(address, origins),
        exception_handlers=dict.fromkeys(refused, _refusal),
        lifespan=lifespan,
    )


async def _page_file(name: str, kind: str, _: Request) -> Response:
    content = (Path(__file__).with_name("page") / name).read_bytes()
    return Response(content, headers={"content-security-policy": _POLICY, "cache-control": "no-cache"}, media_type=kind)


async def _body(request: Request, limit: int) -> bytes:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > limit:
            raise ApiError(413, f"the body is larger than the limit of {limit:,} bytes", code="request_too_large")
    return bytes(data)


async def _while_connected(request: Request, task: asyncio.Task[Any], wanted: Awaitable[Any]) -> Any:
    """The body has been read, so the next message can only say that the client has left."""
    result, leaving = asyncio.ensure_future(wanted), asyncio.ensure_future(request.receive())
    await asyncio.wait([result, leaving], return_when=asyncio.FIRST_COMPLETED)
    leaving.cancel()
    if not result.done():
        result.cancel()
        task.cancel()
        raise ClientDisconnect
    return result.result()


async def _stream(
    exchange: Exchange,
    prompt_tokens: int,
    piece: _Piece | None,
    pieces: asyncio.Queue[_Piece | None],
    task: asyncio.Task[Any],
) -> AsyncIterator[str]:
    try:
        yield "".join(exchange.opening(prompt_tokens))
        while piece:
            yield "".join(exchange.piece(*piece))
            piece = await pieces.get()
        yield "".join(exchange.ending(task.result()))
    except Exception as error:
        yield exchange.failure(as_api_error(error))
    finally:
        task.cancel()


async def _refusal(request: Request, error: Exception) -> Response:
    refusal = as_api_error(error)
    is_anthropic = request.url.path.startswith("/v1/messages") or "anthropic-version" in request.headers
    body = refusal.for_anthropic() if is_anthropic else refusal.for_openai()
    headers = {"retry-after": "1"} if refusal.status == 429 else getattr(error, "headers", None)
    return JSONResponse(body, refusal.status, headers)
