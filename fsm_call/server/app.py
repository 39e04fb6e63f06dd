"""The routes, and the guards in front of them."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from fastapi import Depends, FastAPI, Request
from fastapi.responses import JSONResponse, Response, StreamingResponse
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from fsm_call import jsontext
from fsm_call.batch.answers import Settings
from fsm_call.errors import InputError
from fsm_call.runtime.scheduler import Job
from fsm_call.server.chat_replies import Completion, event
from fsm_call.server.chat_requests import ApiError, ChatRequest, DecideRequest
from fsm_call.server.service import Service
from fsm_call.server.worker import Worker

Body = TypeVar("Body", bound=BaseModel)


def create_app(settings: Settings, *, api_key: str | None, max_queue: int, max_body: int) -> FastAPI:
    service = Service(settings)
    worker, model = Worker(service.engine.scheduler), str(settings.model)
    under_way: set[asyncio.Task[Any]] = set()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        worker.stop()

    async def authorise(request: Request) -> None:
        given = request.headers.get("authorization", "").encode("latin-1")
        if api_key and not secrets.compare_digest(given, f"Bearer {api_key}".encode()):
            raise ApiError(401, "the API key is missing or wrong", code="invalid_api_key")

    def start(make_job: Callable[[], Job]) -> asyncio.Task[Any]:
        async def run() -> Any:
            return await asyncio.wrap_future(worker.submit(await asyncio.to_thread(make_job)))

        if len(under_way) >= max_queue:
            raise ApiError(429, f"the queue is full: {max_queue} requests are under way", code="queue_full")
        task = asyncio.create_task(run())
        under_way.add(task)
        task.add_done_callback(under_way.discard)
        return task

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    for kind in (ApiError, InputError, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _refusal)

    @app.get("/health")
    async def health() -> dict[str, Any]:
        return {"status": "ok", "requests": len(under_way)}

    @app.get("/v1/models", dependencies=[Depends(authorise)])
    async def models() -> dict[str, Any]:
        return {"object": "list", "data": [{"id": model, "object": "model", "created": 0, "owned_by": "local"}]}

    @app.post("/v1/decide", dependencies=[Depends(authorise)])
    async def decide(request: Request) -> Response:
        body = await _read(request, DecideRequest, max_body)
        task = start(lambda: service.decide(body))
        return JSONResponse((await _while_connected(request, task, task)).to_dict())

    @app.post("/v1/chat/completions", dependencies=[Depends(authorise)])
    async def chat(request: Request) -> Response:
        body = await _read(request, ChatRequest, max_body)
        loop, pieces = asyncio.get_running_loop(), asyncio.Queue[str | None]()

        def emit(text: str) -> None:
            if body.stream and text:
                loop.call_soon_threadsafe(pieces.put_nowait, text)

        task = start(lambda: service.chat(body, emit))
        task.add_done_callback(lambda _: pieces.put_nowait(None))
        completion = Completion(model, bool(body.stream_options and body.stream_options.include_usage))
        # Nothing is sent before the first piece, so that a bad request still gets its status.
        first = await _while_connected(request, task, pieces.get())
        reply = None if first else task.result()
        if reply and not body.stream:
            return JSONResponse(completion.whole(reply))
        return StreamingResponse(_stream(completion, first, pieces, task), media_type="text/event-stream")

    return app


async def _read(request: Request, kind: type[Body], limit: int) -> Body:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > limit:
            raise ApiError(413, f"the body is larger than the limit of {limit:,} bytes", code="request_too_large")
    document = jsontext.parse(jsontext.decode(bytes(data), "the body"), "the body")
    try:
        jsontext.spell(document).encode()
        return kind.model_validate(
            {k: v for k, v in document.items() if v is not None} if isinstance(document, dict) else document
        )
    except ValidationError as error:
        problem = error.errors()[-1]
        cause = "this server does not support it" if problem["type"] == "extra_forbidden" else problem["msg"]
        place = ".".join(str(step) for step in problem["loc"] if "[" not in str(step)) or "the body"
        raise ApiError(400, f"{place}: {cause}", str(problem["loc"][0]) if problem["loc"] else None) from None
    except (ValueError, RecursionError):
        raise ApiError(400, "the body has a lone surrogate or an infinite number, or is nested too deeply") from None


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
    completion: Completion, piece: str | None, pieces: asyncio.Queue[str | None], task: asyncio.Task[Any]
) -> AsyncIterator[str]:
    try:
        yield completion.piece({"role": "assistant", "content": "" if piece else None})
        while piece:
            yield completion.piece({"content": piece})
            piece = await pieces.get()
        for chunk in completion.ending(task.result()):
            yield chunk
    except Exception as error:
        yield event(_as_api_error(error).body)
    finally:
        task.cancel()


def _as_api_error(error: Exception) -> ApiError:
    if isinstance(error, ApiError):
        return error
    if isinstance(error, HTTPException):
        return ApiError(error.status_code, error.detail)
    if isinstance(error, InputError | ClientDisconnect):
        return ApiError(400, str(error))
    logging.getLogger(__name__).warning("a request failed: %r", error)
    return ApiError(500, "the server failed on this request")


async def _refusal(_: Request, error: Exception) -> Response:
    refusal = _as_api_error(error)
    return JSONResponse(refusal.body, refusal.status, {"retry-after": "1"} if refusal.status == 429 else None)
