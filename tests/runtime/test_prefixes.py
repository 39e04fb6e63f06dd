import fsm_call
from tests.support import TOOLS


def test_a_stored_prefix_does_not_outlive_the_code(tiny_qwen, empty_cache, monkeypatch):
    for version, stored in (("old", 1), ("old", 1), ("new", 2)):
        monkeypatch.setattr("llm_sdk.backend.source_digest", lambda *_, version=version: version)
        fsm_call.Decoder(tiny_qwen, max_tokens=20).decode(TOOLS, "ping")
        assert len(list((empty_cache / "prefixes").iterdir())) == stored
