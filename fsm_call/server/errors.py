"""Refusals, in each protocol's shape."""

import logging
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from fsm_call.errors import InputError, ModelError

_KINDS = {401: "authentication_error", 429: "rate_limit_error"}


class ApiError(Exception):
    def __init__(self, status: int, message: str, param: str | None = None, code: str | None = None) -> None:
        self.status, self.message, self.param, self.code = status, message, param, code

    def for_openai(self) -> dict[str, Any]:
        kind = (_KINDS | {500: "server_error"}).get(self.status, "invalid_request_error")
        return {"error": {"message": self.message, "type": kind, "param": self.param, "code": self.code}}

    def for_anthropic(self) -> dict[str, Any]:
        kinds = _KINDS | {404: "not_found_error", 413: "request_too_large", 500: "api_error"}
        error = {"type": kinds.get(self.status, "invalid_request_error"), "message": self.message}
        details = {"details": {"error_code": self.code}} if self.param == "thread" else {}
        return {"type": "error", "error": error | details}


def bad_field(name: str, cause: str) -> ApiError:
    return ApiError(400, f"{name}: {cause}", name.partition(".")[0])


def as_api_error(error: Exception) -> ApiError:
    if isinstance(error, ApiError):
        return error
    if isinstance(error, HTTPException):
        return ApiError(error.status_code, error.detail)
    if isinstance(error, InputError | ClientDisconnect):
        return ApiError(400, str(error))
    logging.getLogger(__name__).warning("a request failed: %r", error)
    return ApiError(500, str(error) if isinstance(error, ModelError) else "the server failed on this request")
