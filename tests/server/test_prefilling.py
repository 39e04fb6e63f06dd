"""Listings are computed ahead of their first request, by `compile` and by a server that waits."""

import json
import time

import pytest

import fsm_call
from benchmarks.outside import ROOT
from tests.support import client_of

pytestmark = pytest.mark.slow

PATH = ROOT / "benchmarks" / "data" / "few_examples" / "wallet" / "functions.json"
FUNCTIONS = json.loads(PATH.read_text())
FUNCTIONS = [function | {"description": function["description"] * 12} for function in FUNCTIONS]  # a long list


def stored(cache):
    return len(list(cache.glob("prefixes/[0-9a-f]*")))


def feeds_no_definition(model):
    decoder = fsm_call.Decoder(model, max_tokens=30)
    decoder._engine.model.runtime.prefill = None
    return all(decoder.decode(FUNCTIONS, function["name"].replace("_", " ")) for function in FUNCTIONS)


def test_compile_prefills_every_listing(cli, tiny_qwen, empty_cache, tmp_path):
    (tmp_path / "f.json").write_text(json.dumps(FUNCTIONS))
    assert fsm_call.Decoder(tiny_qwen)._engine.similarity.encoder  # `compile` downloads none
    assert cli("compile", "f.json", "--model", tiny_qwen, "--no-prefill").exit_code == 0 and not stored(empty_cache)
    assert "prefilled" in cli("compile", "f.json", "--model", tiny_qwen).stderr and feeds_no_definition(tiny_qwen)
    assert "prefilled" not in cli("compile", "f.json", "--model", tiny_qwen).stderr


@pytest.mark.parametrize("system", [[], [{"role": "system", "content": "My name is Ines."}]])
def test_a_server_keeps_listings_for_the_next_process_but_no_message(tiny_qwen, empty_cache, system):
    tools = [{"type": "function", "function": function} for function in FUNCTIONS]
    body = {"messages": [*system, {"role": "user", "content": "pay"}], "tools": tools, "tool_choice": "required"}
    decoder, deadline = fsm_call.Decoder(tiny_qwen), time.monotonic() + 120
    listings, add = set(), decoder._engine.scheduler.prefixes.add_listing
    decoder._engine.scheduler.prefixes.add_listing = lambda tokens, keeps: (add(tokens, keeps), listings.add(tokens))
    with client_of(decoder) as client:
        for _ in range(2):
            assert client.post("/v1/chat/completions", json=body | {"max_tokens": 20}).is_success
            time.sleep(0.2)
        while len(listings) < len(FUNCTIONS) and time.monotonic() < deadline:
            time.sleep(0.1)
    assert len(listings) == len(FUNCTIONS)
    assert not stored(empty_cache) if system else feeds_no_definition(tiny_qwen)
