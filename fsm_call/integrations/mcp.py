"""List the tools of the servers in an `mcpServers` file, and invoke them, through the official `mcp` package."""

import logging
import os
import re
import sys
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from fsm_call.batch.answers import Answer
from fsm_call.batch.journal import Row
from fsm_call.compiler.functions.read import MCP_KEYS, load_document, read_functions
from fsm_call.errors import InputError, MissingExtra
from fsm_call.judging.decision import ACTING, with_consent
from fsm_call.notices import notice

try:
    from anyio.from_thread import BlockingPortal, start_blocking_portal
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.client.sse import sse_client
    from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client
    from mcp.shared.exceptions import ConnectionClosedError
except ImportError:
    raise MissingExtra("mcp") from None

Consent = Callable[[str, Row], str | None]  # given a prompt and its call, why that may not run; None if it may
_RESULT = {"content", "structured_content", "is_error"}
_VARIABLE = re.compile(r"\$\{(?:env:)?([^}:]+)(?::-([^}]*))?[^}]*\}")


class _Entry(BaseModel):
    type: Literal["stdio", "sse", "http", "streamable-http", "streamableHttp"] | None = None
    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str | None = Field(None, validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = {}
    excluded: list[str] = Field([], validation_alias=AliasChoices("excluded", "disabledTools", "excludeTools"))
    included: list[str] | None = Field(None, validation_alias=AliasChoices("included", "enabledTools", "includeTools"))

    def offers(self, tool: str) -> bool:
        return tool not in self.excluded and (self.included is None or tool in self.included)


class _Connection:
    def __init__(self, portal: BlockingPortal, entry: _Entry, seconds: float) -> None:
        self._portal, self._entry, self._seconds = portal, entry, seconds
        self._stack, self._client = ExitStack(), None

    def open(self) -> None:
        """Connect, unless it is connected. A stdio server that has died is started again."""
        if not self._client:
            opening = self._portal.wrap_async_context_manager(_connected(self._entry, self._seconds))
            self._client = self._stack.enter_context(opening)

    def ask(self, question: Callable[..., Awaitable[Any]], *arguments: Any) -> Any:
        """`question` gets the client first."""
        self.open()
        try:
            return self._portal.call(question, self._client, *arguments)
        except Exception as error:
            has_died = not self._entry.url and isinstance(error, ConnectionClosedError)
            if has_died or self._entry.type == "sse":  # whose one stream may be gone; streamable HTTP recovers
                self.close()
            raise

    def close(self) -> None:
        self._client = None
        with suppress(Exception):  # what broke it has been reported where it happened
            self._stack.close()


class _OneLine(logging.Handler):
    """The client logs a traceback for what it recovers from, such as a server's banner on standard output."""

    def emit(self, record: logging.LogRecord) -> None:
        notice(f"MCP: {record.getMessage().partition(chr(10))[0]}")


class Servers:
    """Running, until the block of `started` ends."""

    def __init__(self, tools: list[tuple[str, _Connection, Any]], source: str) -> None:
        """Each tool comes after its server's name. A name that two servers have gets the server's."""
        counts = Counter(tool.name for _, _, tool in tools)
        self._named = {f"{server}." * (counts[tool.name] > 1) + tool.name: (way, tool) for server, way, tool in tools}
        listed = [
            {"name": k, "description": t.description, "inputSchema": t.input_schema, "annotations": _hints(t)}
            for k, (_, t) in self._named.items()
        ]
        self.functions = read_functions(listed, source, keep_going=True)

    def executed(
        self, answers: Iterable[Answer], order: Iterable[int], consent: Consent, note: Callable[[int, Row], None]
    ) -> Iterator[Answer]:
        """`answers` are decisions. They run in the order of the prompts, since one may build on another.

        Before each call, `note` gets the row as it must stand if the run dies during that call.
        """
        coming, ready = iter(answers), dict[int, Answer]()
        for number in order:
            while number not in ready:
                answer = next(coming)
                ready[answer.number] = answer
            answer = ready.pop(number)
            row = answer.row if "error" in answer.row else self._run(answer.row, consent, partial(note, number))
            yield answer._replace(row=row)

    def _run(self, row: Row, consent: Consent, note: Callable[[Row], None]) -> Row:
        """Consent is asked for all of a row's calls before the first of them runs."""
        if row["status"] not in ACTING:
            return row | {"not_executed": f"the status is {row['status']}"}
        for call in row.get("calls", [row]):
            if _may_be_destructive(self._named[call["name"]][1]) and (refusal := consent(row["prompt"], call)):
                return row | {"not_executed": f"{call['name']} may be destructive, and {refusal}"}
        row = with_consent(row)
        for call in row.get("calls", [row]):
            note(row | {"error": f"the run was stopped while {call['name']} was called, so it may have run"})
            call.update(self._invoke(call["name"], call["parameters"]))
            if "error" in call:
                return row | {"error": call["error"]}
        return row

    def _invoke(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        connection, tool = self._named[name]
        try:
            connection.open()
        except Exception as error:  # the transports raise many kinds
            return {"error": f"{name} did not run, since its server can't be reached: {_cause(error)}"}
        try:
            result = connection.ask(_call, tool.name, arguments)
        except Exception as error:  # the transports raise many kinds
            return {"error": f"{name} gave no answer, and may have run: {_cause(error)}"}
        found = {"result": result.model_dump(mode="json", by_alias=True, exclude_none=True, include=_RESULT)}
        said = " ".join(part.text for part in result.content if part.type == "text")
        return found | {"error": f"{name} failed: {said}"} if result.is_error else found


def _hints(tool: Any) -> dict[str, Any]:
    return dict(tool.annotations.model_dump(by_alias=True, exclude_none=True)) if tool.annotations else {}


def _may_be_destructive(tool: Any) -> bool:
    """MCP takes every tool for destructive unless its annotations say otherwise."""
    hints = tool.annotations
    return not (hints and (hints.read_only_hint or hints.destructive_hint is False))


@contextmanager
def started(source: str, seconds: float) -> Iterator[Servers]:
    """`seconds` is the longest wait for any one answer of a server."""
    entries, log = _entries(source), logging.getLogger("mcp")
    with start_blocking_portal() as portal, ExitStack() as stack:
        log.addHandler(handler := _OneLine(logging.WARNING))
        stack.callback(log.removeHandler, handler)
        tools = []
        for name, entry in entries.items():
            stack.callback((connection := _Connection(portal, entry, seconds)).close)
            try:
                listed = connection.ask(_tools_of)
            except Exception as error:
                raise InputError(f"{source}: {name}: its tools can't be listed: {_cause(error)}") from None
            if not listed:
                notice(f"{source}: {name}: has no tools")
            tools += [(name, connection, tool) for tool in listed if entry.offers(tool.name)]
        yield Servers(tools, source)


def _entries(source: str) -> dict[str, _Entry]:
    document, entries = load_document(source), {}
    table = next((document[key] for key in MCP_KEYS if key in document), None) if isinstance(document, dict) else None
    if not isinstance(table, dict):
        raise InputError(f'{source}: --mcp needs a file with "mcpServers"')
    for name, given in table.items():
        if isinstance(given, dict) and (given.get("disabled") or not given.get("enabled", True)):
            continue
        try:
            entry = _Entry.model_validate(given)
            entry.excluded += _Entry.model_validate({"excluded": given.get("excludeTools", [])}).excluded  # it has both
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"{source}: {'.'.join(map(str, [name, *problem['loc']]))}: {problem['msg']}") from None
        if not (entry.command or entry.url):
            raise InputError(f'{source}: {name}: needs a "command" or a "url"')
        entries[name] = _Entry.model_validate(_expanded(entry.model_dump(), f"{source}: {name}", _variables(source)))
    return entries


def _variables(source: str) -> dict[str, str]:
    """The environment's, and those that editors define. They keep the file in a hidden folder of the workspace."""
    folder = Path(source).resolve().parent
    folder = folder.parent if folder.name.startswith(".") else folder
    known = {
        "workspaceFolder": str(folder),
        "workspaceFolderBasename": folder.name,
        "userHome": os.path.expanduser("~"),
    }
    return known | {"pathSeparator": os.sep, "/": os.sep} | dict(os.environ)


def _expanded(value: Any, place: str, variables: dict[str, str]) -> Any:
    """With `${NAME}` and `${NAME:-default}` filled in."""

    def lookup(found: re.Match[str]) -> str:
        if (text := variables.get(found[1], found[2])) is None:
            raise InputError(f"{place}: {found[0]} is not set in the environment")
        return text

    if isinstance(value, dict):
        return {key: _expanded(inner, place, variables) for key, inner in value.items()}
    if isinstance(value, list):
        return [_expanded(inner, place, variables) for inner in value]
    return _VARIABLE.sub(lookup, value) if isinstance(value, str) else value


@asynccontextmanager
async def _connected(entry: _Entry, seconds: float) -> AsyncIterator[Any]:
    async with create_mcp_http_client(entry.headers) as http:
        http.timeout = seconds
        transport: Any
        if not entry.url:
            launch = StdioServerParameters(**entry.model_dump(include={"command", "args", "env", "cwd"}))
            transport = stdio_client(launch, sys.__stderr__ or sys.stderr)  # a child needs a real file
        elif entry.type == "sse":
            transport = sse_client(entry.url, entry.headers)
        else:
            transport = streamable_http_client(entry.url, http_client=http, keep_open_on_network_error=True)
        async with Client(transport, read_timeout_seconds=seconds, validate_tool_results=False) as client:
            yield client


async def _call(client: Any, name: str, arguments: dict[str, Any]) -> Any:
    """A tool that ran must not look failed, or it would be run again."""
    result = await client.call_tool(name, arguments)
    try:
        if not result.is_error:
            await client.session.validate_tool_result(name, result)
    except Exception as error:
        logging.getLogger(__name__).warning("%s ran, but its result misses its outputSchema: %s", name, _cause(error))
    return result


async def _tools_of(client: Any) -> list[Any]:
    tools, cursors = list[Any](), [None]
    while client.server_capabilities is None or client.server_capabilities.tools:
        page = await client.list_tools(cursor=cursors[-1])
        tools += page.tools
        if page.next_cursor in cursors:
            break
        cursors.append(page.next_cursor)
    return tools


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error).partition("\n")[0] or type(error).__name__
