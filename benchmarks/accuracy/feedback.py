"""A simulation of an app in use. A mock fallback answers with the expected calls, and `learn --from` reads the log."""

import json
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import fsm_call
from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.commands import cases_in, records, right
from benchmarks.accuracy.learning import learned
from benchmarks.accuracy.requests import REQUESTS
from benchmarks.accuracy.templates import converted
from benchmarks.report import Table, share
from fsm_call.judging.decision import ACTING

_ROUND, _CORRECTIONS = 500, 50
_FUNCTIONS = REQUESTS / "functions.json"


@contextmanager
def _oracle(sent: list[str]) -> Iterator[str]:
    expected = {row["prompt"]: row["expected"] for row in records(REQUESTS, "examples")}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            sent.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"])
            function = {"name": expected[sent[-1]]["name"], "arguments": json.dumps(expected[sent[-1]]["parameters"])}
            message = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "tool_calls"}]}).encode())

        def log_message(self, *_: Any) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def _outcomes(decoder: fsm_call.Decoder, sample: list[Case]) -> list[str]:
    decisions = [decoder.decide(_FUNCTIONS, case.prompt, now=case.now) for case in sample]
    return [
        "held back" if own.status not in ACTING else "done" if right([case], [own.call]) else "wrong"
        for case, own in zip(sample, decisions, strict=True)
    ]


def _in_use(start: Path, place: Path) -> Table:
    """The mix of functions changes along the file, so each part is also given to the folder that learns nothing."""
    sample, rows, sent, folder = cases_in(REQUESTS, "examples"), [], list[str](), start
    with _oracle(sent) as address:
        for first in range(0, len(sample), _ROUND):
            if first:
                fsm_call.learn(_FUNCTIONS, place / "log", place / str(first), start=folder)
                folder = place / str(first)
            row: list[Any] = [f"{first + 1} to {first + _ROUND}"]
            for model, log in ((folder, place / "log"), (start, None)):
                sent.clear()
                decoder = fsm_call.Decoder(model, fallback=address, fallback_model="mock", log=log)
                counts = Counter(_outcomes(decoder, sample[first : first + _ROUND]))
                row += [len(sent), counts["done"], counts["wrong"]]
            rows.append(row)
            print(*row, flush=True)
    header = ["requests, simulated", "sent", "done", "wrong actions", "with no learning: sent", "done", "wrong actions"]
    return Table("In use", header, rows)


def _corrected(folder: Path, minutes: float, place: Path) -> Table:
    sample, examples = cases_in(REQUESTS, "examples")[:_ROUND], records(REQUESTS, "examples")
    before, elsewhere = fsm_call.Decoder(folder), cases_in(REQUESTS)
    missed = [n for n, outcome in enumerate(_outcomes(before, sample)) if outcome != "done"][:_CORRECTIONS]
    began = time.perf_counter()
    fsm_call.learn(_FUNCTIONS, [examples[n] for n in missed], place / "corrected", start=folder)
    time_share, after = (time.perf_counter() - began) / 60 / minutes, fsm_call.Decoder(place / "corrected")
    rows: list[list[Any]] = [
        ["its time / that of the full run", time_share],
        [
            "corrected commands that are done",
            share(_outcomes(after, [sample[n] for n in missed]).count("done"), len(missed)),
        ],
    ]
    for label, decoder in (("before", before), ("after", after)):
        counts = Counter(_outcomes(decoder, elsewhere))
        rows.append(
            [f"other commands done {label}", f"{share(counts['done'], len(elsewhere))}; {counts['wrong']} wrong"]
        )
    return Table("Corrections", [f"`learn --from` with {_CORRECTIONS} corrections", "measured"], rows)


def measure() -> list[Table]:
    folder, minutes = learned(REQUESTS, [], converted(REQUESTS))
    with tempfile.TemporaryDirectory() as place:
        return [_corrected(folder, minutes, Path(place)), _in_use(folder, Path(place))]
