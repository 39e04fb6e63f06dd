import pytest

import fsm_call
from fsm_call.models.runtime.prefixes import PrefixCache
from fsm_call.models.stepwise import StepwiseRuntime
from tests.support import TOOLS


@pytest.mark.slow
def test_a_stored_prefix_does_not_outlive_the_code(tiny_qwen, empty_cache, monkeypatch):
    for version, stored in (("old", 1), ("old", 1), ("new", 2)):
        monkeypatch.setattr("llm_sdk.backend.source_digest", lambda *_, version=version: version)
        fsm_call.Decoder(tiny_qwen, max_tokens=20).decode(TOOLS, "ping")
        assert len(list((empty_cache / "prefixes").iterdir())) == stored


def test_a_half_built_prefix_outlasts_other_traffic():
    prefixes, long = PrefixCache(StepwiseRuntime(None), None), tuple(range(20_000))
    prefixes.get(long[:100], False)
    prefixes.approach(long, 9_900)
    assert prefixes.lacks(long[:100]) == 0
    for other in range(1, 5):
        prefixes.get((other,) * 5_000, False)
    assert prefixes.lacks(long) == 10_000
