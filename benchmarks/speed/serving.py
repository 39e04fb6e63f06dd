"""Sixteen clients against one, on a server that runs on loopback."""

from benchmarks.report import Table, target, targets
from benchmarks.servers import our_server
from benchmarks.workload import SMALL, assistant_cases, short

MODELS = (SMALL,)
_REQUESTS = 160  # ten for each client, so that the start and the last stragglers weigh little


def measure(model: str) -> list[Table]:
    first, *sample = assistant_cases(_REQUESTS + 1)
    with our_server(model) as server:
        server.answers([first])
        (wanted, alone), (found, together) = (server.answers(sample, clients) for clients in (1, 16))
    differing = sum(a.calls != b.calls for a, b in zip(wanted, found, strict=True))
    rows = [
        target(f"16 clients ({_REQUESTS / together:.1f} requests/s) / one", alone / together, 3),
        target(f"calls that differ, of {_REQUESTS}", differing, 0, False),
    ]
    return [targets(f"Serving: {short(model)}", rows)]
