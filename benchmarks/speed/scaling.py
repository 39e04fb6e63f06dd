"""A file ten times as long should take ten times as long, and no more memory."""

import time

import fsm_call
from benchmarks.automaton.compiling import memory
from benchmarks.report import Table, target, targets
from benchmarks.workload import FUNCTIONS, SMALL, prompts, short

MODELS = (SMALL,)


def measure(model: str) -> list[Table]:
    decoder, found = fsm_call.Decoder(model), []
    decoder.decode(FUNCTIONS, "warm up")
    for count in (200, 2000):
        with open("/proc/self/clear_refs", "w") as file:
            file.write("5")  # resets the peak, which loading set
        began = time.perf_counter()
        decoder.decode_many(FUNCTIONS, prompts(count))
        found.append((time.perf_counter() - began, memory("VmHWM")))
    (short_time, short_peak), (long_time, long_peak) = found
    rows = [
        target(f"2,000 prompts ({long_time:.0f} s) / 200 ({short_time:.0f} s)", long_time / short_time, 11, False),
        target(f"their peak memory ({long_peak:,.0f} / {short_peak:,.0f} MiB)", long_peak / short_peak, 1.1, False),
    ]
    return [targets(f"Scaling: {short(model)}", rows)]
