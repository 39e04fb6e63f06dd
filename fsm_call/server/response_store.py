"""Past responses, for `previous_response_id`. They are in memory, and the least recently used give way."""

import json
import threading
from collections import OrderedDict
from typing import Any, NamedTuple

from fsm_call.models.checkpoint.template import Message
from fsm_call.server.errors import ApiError, bad_field


class Stored(NamedTuple):
    response: dict[str, Any]
    messages: list[Message]  # the whole conversation, so that it outlives its earlier turns
    size: int


class ResponseStore:
    def __init__(self, most: int = 1000, most_bytes: int = 64 * 2**20) -> None:
        self._most, self._most_bytes = most, most_bytes
        self._stored: OrderedDict[str, Stored] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, response: dict[str, Any], messages: list[Message]) -> None:
        with self._lock:
            self._stored[response["id"]] = Stored(response, messages, len(json.dumps([response, messages])))
            while len(self._stored) > self._most or sum(own.size for own in self._stored.values()) > self._most_bytes:
                self._stored.popitem(last=False)

    def item(self, key: Any, place: str) -> dict[str, Any]:
        """A part of some response's output."""
        with self._lock:
            for item in (item for own in reversed(self._stored.values()) for item in own.response["output"]):
                if item["id"] == key:
                    return dict(item)
        raise bad_field(place, f"no item {str(key)[:80]!r} is stored, or no longer")

    def get(self, key: str, param: str | None = None, remove: bool = False) -> Stored:
        with self._lock:
            if key not in self._stored:
                code = "previous_response_not_found" if param else None
                raise ApiError(400 if param else 404, f"no response {key[:80]!r} is stored, or no longer", param, code)
            self._stored.move_to_end(key)
            return self._stored.pop(key) if remove else self._stored[key]
