"""A large model that gets the requests which the local ones hold back. It is only asked if the user names it."""

import json
import os
import urllib.request
from concurrent.futures import ThreadPoolExecutor, wait
from http.client import HTTPException
from typing import Any

from fsm_call.call import Call
from fsm_call.calling.request import Request
from fsm_call.errors import InputError
from fsm_call.jsontext import spell
from fsm_call.models.runtime.sequence import Pause, Work
from fsm_call.proposal import Argument, Proposal
from fsm_call.remote import TASK, BadReply, RemoteTools, check_address
from fsm_call.values.kinds import field_of
from fsm_call.values.linking import grounded, linked

SECONDS = 20.0
_AT_ONCE, _LONGEST_REPLY = 8, 1 << 22


class Fallback:
    """An OpenAI-compatible endpoint. Its key is read from OPENAI_API_KEY."""

    def __init__(self, url: str | None, model: str | None) -> None:
        if not (url and model):
            raise InputError("a fallback needs both its address and the name of its model")
        check_address(url, "the fallback")
        self._url, self._model, self._pool = url, model, ThreadPoolExecutor(_AT_ONCE)

    def proposals(self, request: Request, instructions: str | None) -> Work[list[Proposal]]:
        """Its calls, which are valid but may lack required values. Raises BadReply for every kind of failure."""
        tools = RemoteTools(
            [f for f in request.offered.given.functions if f.name in request.offered.outline.signatures]
        )
        body = {"model": self._model, "messages": _messages(request, instructions), "tools": tools.definitions}
        reply = self._pool.submit(self._post, body)
        while wait([reply], 0.005).not_done:
            yield Pause()
        return [_located(call, request) for call in tools.calls_in(reply.result())]

    def _post(self, body: dict[str, Any]) -> bytes:
        address = f"{self._url.rstrip('/')}/chat/completions"
        try:
            asked = urllib.request.Request(address, json.dumps(body).encode(), {"Content-Type": "application/json"})
            if key := os.environ.get("OPENAI_API_KEY", "").strip():
                asked.add_unredirected_header("Authorization", f"Bearer {key}")
            with urllib.request.urlopen(asked, timeout=SECONDS) as response:
                return bytes(response.read(_LONGEST_REPLY))
        except ValueError:  # its message may quote the key
            raise BadReply("its address or OPENAI_API_KEY has a character that HTTP doesn't allow") from None
        except (OSError, HTTPException) as error:
            raise BadReply(str(error)) from None


def _messages(request: Request, instructions: str | None) -> list[dict[str, str]]:
    now, state = request.setting.now, request.previous
    told = [f"It is {now:%A}, {now.isoformat(timespec='minutes')}. {TASK}", instructions, request.context]
    turns = [{"role": m["role"], "content": m["content"]} for m in request.messages if m["role"] != "tool"]
    if state.drafts and len(turns) == 1:
        calls = spell([Call(draft.name, draft.values).to_dict() for draft in state.drafts])
        told.append(f"The conversation is {state.stage}: {calls}. It began with: {state.prompt}")
    return [{"role": "system", "content": "\n\n".join(filter(None, told))}, *turns]


def _located(call: Call, request: Request) -> Proposal:
    """A call as a proposal, with the words that give each value."""
    functions, said = request.offered.functions, request.evidence[0]
    values = {key: value for key, value in call.parameters.items() if value is not None}
    if not functions.accepts(call.name, values):
        raise BadReply(f"its call to {call.name} is invalid")
    function, lists = functions.signatures[call.name], functions.lists.get(call.name, {})
    arguments = {
        key: grounded(Argument(value, 1.0, "fallback"), field_of(function.parameters, key), said)
        if not isinstance(value, bool)
        else Argument(value, 1.0, "fallback")
        for key, value in values.items()
    }
    proposal = Proposal(call.name, arguments, source="fallback")
    joined = linked(function, proposal, said, lists)
    return joined if joined.values == values else proposal
