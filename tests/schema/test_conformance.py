import pytest

from benchmarks.automaton.conformance import ours, tally
from benchmarks.automaton.schemas import SETS
from tests.support import BYTES, needs_shared

# These may only rise. The suite's rest is refused by name, or spells a valid value another way.
PASSING = {"reports": 25, "glaive": 819, "github-easy": 783, "test-suite": 247}


@needs_shared
@pytest.mark.parametrize("name", SETS)
def test_shared_schemas(name):
    verdicts = tally(name, ours(BYTES))
    assert verdicts["accepts invalid"] == 0
    assert verdicts["pass"] >= PASSING[name]
