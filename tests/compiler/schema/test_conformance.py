import json
import random

import pytest

import fsm_call
from benchmarks.automaton.conformance import ours, tally
from benchmarks.automaton.schemas import SETS
from benchmarks.outside import SHARED
from tests.support import BYTES, arguments_text, is_valid, needs_shared, random_call

# These may only rise. The suite's rest is refused by name, or spells a valid value another way.
PASSING = {"reports": 25, "generated": 19, "glaive": 819, "github-easy": 783, "test-suite": 329}


@needs_shared
@pytest.mark.parametrize("name", ["discord", "firecrawl", "github", "notion", "playwright"])
def test_real_tool_lists_compile_strictly_and_give_valid_calls(name):
    automaton, rng = fsm_call.compile(SHARED / "tools" / f"{name}.json", BYTES, cache=False), random.Random(0)
    for text in (random_call(automaton, rng, 400) for _ in range(60)):
        assert is_valid(
            automaton._compiled.functions.by_name[json.loads(text)["name"]].parameters, arguments_text(text)
        )


@needs_shared
@pytest.mark.parametrize("name", SETS)
def test_shared_schemas(name):
    verdicts = tally(name, ours(BYTES))
    assert verdicts["accepts invalid"] == 0
    assert verdicts["pass"] >= PASSING[name]
