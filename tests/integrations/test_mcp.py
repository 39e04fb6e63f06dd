import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import COMMAND, GRANITE, SMOL, write_json

pytestmark = pytest.mark.slow

# SmolLM asks before it acts on some of these questions, and every row must reach the server.
EXECUTE_FILE = "--input", "in.json", "--output", "-", "--mcp", "--execute", "--model", GRANITE

SERVER = """
import os, pathlib
from mcp.server import MCPServer
from mcp.types import ToolAnnotations

server, log = MCPServer("notes"), pathlib.Path(os.environ["LOG"])
log.write_text(f"{log.read_text()} restarted" if log.exists() and os.environ.get("LETHAL") else "started")

hints = ToolAnnotations.model_validate_json(os.environ["HINTS"])

@server.tool(description="Get the weather in a city.", annotations=hints)
def get_weather(city: str) -> str:
    log.write_text(f"{log.read_text()} {city}")
    assert city != "Paris"
    if city == "Rome":
        os.kill(os.getppid() if os.environ["LETHAL"] == "client" else os.getpid(), 9)
    return f"rain in {city}"

server.run()
"""


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("WHERE", str(tmp_path))

    def command(*arguments, servers=None, hints='{"readOnlyHint": true}', lethal="", **options):
        entry = {
            "command": sys.executable,
            "args": ["-c", SERVER],
            "env": {"LOG": "${WHERE}/log", "HINTS": hints, "LETHAL": lethal},
        }
        write_json(
            tmp_path / "mcp.json", {"mcpServers": {name: entry | own for name, own in (servers or {"a": {}}).items()}}
        )
        return cli("run", "--functions_definition", "mcp.json", "--model", SMOL, *arguments, **options)

    return command


def test_nothing_starts_or_runs_unasked(run, tmp_path):
    refused = run("What is the weather in Oslo?")
    assert refused.exit_code == 2 and "pass --mcp" in refused.stderr and not (tmp_path / "log").exists()
    assert run("What is the weather in Oslo?", "--execute").exit_code == 2
    row = json.loads(run("What is the weather in Oslo?", "--mcp").stdout)
    assert (row["parameters"], "result" in row, (tmp_path / "log").read_text()) == ({"city": "Oslo"}, False, "started")


def test_calls_are_executed_in_order(run, tmp_path):
    write_json(tmp_path / "in.json", [f"What is the weather in {city}?" for city in ("San Francisco", "Paris", "Oslo")])
    result = run(*EXECUTE_FILE, servers={"a": {}, "b": {"disabled": True}})
    _, failed, last = json.loads(result.stdout)
    assert result.exit_code == 1 and failed["result"]["isError"] and "get_weather failed" in failed["error"]
    assert last["result"]["content"] == [{"type": "text", "text": "rain in Oslo"}]
    assert (tmp_path / "log").read_text() == "started San Francisco Paris Oslo"


def test_a_server_that_crashes_fails_one_row(run, tmp_path):
    write_json(tmp_path / "in.json", [f"What is the weather in {city}?" for city in ("Rome", "Oslo")])
    crashed, later = json.loads(run(*EXECUTE_FILE, lethal="server").stdout)
    assert "may have run" in crashed["error"] and later["result"]["content"][0]["text"] == "rain in Oslo"
    assert (tmp_path / "log").read_text() == "started Rome restarted Oslo"


def test_a_call_that_may_have_run_is_never_repeated(run, tmp_path):
    write_json(tmp_path / "in.json", [f"What is the weather in {city}?" for city in ("Rome", "Oslo")])
    run("--help", lethal="client")  # it writes mcp.json
    command = [*COMMAND, "run", "--functions_definition", "mcp.json", *EXECUTE_FILE, "--output", "out.json"]
    assert subprocess.run(command, capture_output=True).returncode == -9
    resumed = subprocess.run([*command, "--resume"], capture_output=True, text=True)
    stopped, later = json.loads((tmp_path / "out.json").read_text())
    assert resumed.returncode == 1 and "may have run" in stopped["error"] and stopped["error"] in resumed.stderr
    assert "result" in later and (tmp_path / "log").read_text() == "started Rome restarted Oslo"


def test_a_request_that_is_no_command_runs_nothing(run, tmp_path):
    result = run("Who wrote Hamlet?", "--mcp", "--execute", "--yes", hints='{"destructiveHint": true}')
    assert json.loads(result.stdout)["not_executed"] == "the status is not_a_command"
    assert (tmp_path / "log").read_text() == "started"


@pytest.mark.parametrize(
    ("hints", "flags", "answer", "refusal"),
    [
        ("{}", [], None, "pass --yes"),
        ('{"readOnlyHint": false, "destructiveHint": true}', [], None, "pass --yes"),
        ("{}", [], "\n", "declined"),
        ("{}", [], "y\n", None),
        ("{}", ["--yes"], None, None),
        ('{"destructiveHint": false}', [], None, None),
    ],
)
def test_a_tool_that_may_be_destructive_needs_consent(run, tmp_path, monkeypatch, hints, flags, answer, refusal):
    monkeypatch.setattr("fsm_call.cli.batches.is_interactive", lambda: answer is not None)
    result = run(
        "Get the weather in Oslo", "--mcp", "--execute", "--output", "out.json", *flags, hints=hints, input=answer
    )
    (row,) = json.loads((tmp_path / "out.json").read_text())
    assert (tmp_path / "log").read_text() == ("started" if refusal else "started Oslo")
    assert (refusal in row["not_executed"] and refusal in result.stderr) if refusal else "result" in row


def test_a_question_runs_no_tool_that_changes_something(run, tmp_path):
    result = run("Was the weather fetched for Oslo?", "--mcp", "--execute", "--yes", hints='{"destructiveHint": false}')
    assert json.loads(result.stdout)["status"] == "not_a_command" and (tmp_path / "log").read_text() == "started"


def test_a_name_that_two_servers_have_gets_the_server_s(run):
    row = json.loads(run("What is the weather in Oslo?", "--mcp", servers={"a": {}, "b": {}}).stdout)
    assert row["name"] in ("a.get_weather", "b.get_weather")
    others = {"a": {}, "b": {"excludeTools": ["get_weather"]}, "c": {"enabled": False, "type": "ws"}}
    assert json.loads(run("What is the weather in Oslo?", "--mcp", servers=others).stdout)["name"] == "get_weather"


@pytest.mark.parametrize(
    ("entry", "cause"),
    [({"command": "./absent"}, "a: its tools can't"), ({"args": ["-c", ""]}, "a: its tools can't")]
    + [({"args": "x"}, "a.args"), ({"env": {"K": "${NOT_SET_AT_ALL}"}}, "NOT_SET_AT_ALL")],
)
def test_a_broken_entry_is_named(run, entry, cause):
    result = run("Weather?", "--mcp", servers={"a": entry})
    assert result.exit_code == 2 and cause in result.stderr


def test_several_calls_of_a_prompt_are_decided_and_executed(run, tmp_path):
    result = run("Get the weather in Oslo and in Lima", "--mcp", "--execute", "--max-calls", "3", "--model", GRANITE)
    row = json.loads(result.stdout)
    assert row["status"] == "call" and all("result" in call for call in row["calls"])
    assert (tmp_path / "log").read_text() == "started Oslo Lima"


def test_a_banner_a_server_without_tools_and_an_editors_variables(run, tmp_path):
    bare = "from mcp.server import Server, stdio\nimport anyio\ns = Server('b')\nasync def main():\n"
    bare += "  async with stdio.stdio_server() as ends: await s.run(*ends, s.create_initialization_options())\n"
    bare += "anyio.run(main)"
    loud = {"args": ["-c", f"print('Welcome!', flush=True){SERVER}"], "cwd": "${workspaceFolder}"}
    result = run("Get the weather in Oslo", "--mcp", "--execute", servers={"a": loud, "b": {"args": ["-c", bare]}})
    assert json.loads(result.stdout)["result"]["content"][0]["text"] == "rain in Oslo"
    assert "b: has no tools" in result.stderr and "Traceback" not in result.stderr


def test_the_time_out_can_be_changed(run):
    silent = {"args": ["-c", "import sys; sys.stdin.read()"]}
    result = run("Weather?", "--mcp", "--mcp-timeout", "0.2", servers={"a": silent})
    assert result.exit_code == 2 and "timed out" in result.stderr.lower()


class Remote(BaseHTTPRequestHandler):
    """Drops the connection for Paris, and its results miss their schema."""

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if (city := asked.get("params", {}).get("arguments", {}).get("city")) == "Paris":
            return
        tool = {
            "name": "get_weather",
            "description": "Get the weather in a city.",
            "annotations": {"readOnlyHint": True},
        }
        tool["inputSchema"] = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
        server = {"capabilities": {"tools": {}}, "serverInfo": {"name": "r", "version": "1"}}
        result = {
            "initialize": server | {"protocolVersion": "2025-06-18"},
            "tools/list": {"tools": [tool | {"outputSchema": {"type": "object", "required": ["degrees"]}}]},
            "tools/call": {"content": [{"type": "text", "text": f"rain in {city}"}], "structuredContent": {}},
        }.get(asked["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
        self.send_response(200 if "id" in asked else 202)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"jsonrpc": "2.0", "id": asked.get("id")} | answer).encode())

    def log_message(self, *_):
        pass


def test_a_dropped_connection_fails_one_row_and_a_result_is_never_lost(run, tmp_path):
    write_json(tmp_path / "in.json", [f"What is the weather in {city}?" for city in ("Paris", "Oslo")])
    with ThreadingHTTPServer(("127.0.0.1", 0), Remote) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        remote = {"a": {"url": f"http://127.0.0.1:{server.server_port}/mcp"}}
        result = run(*EXECUTE_FILE, servers=remote)
        server.shutdown()
    dropped, later = json.loads(result.stdout)
    assert "may have run" in dropped["error"] and "error" not in later
    assert later["result"]["content"][0]["text"] == "rain in Oslo"
    assert "misses its outputSchema" in result.stderr and "Traceback" not in result.stderr
