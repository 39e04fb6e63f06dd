"""In float32, batches, drafts, shared prefixes and the sparse head give the tokens of the plain loop."""

from dataclasses import replace
from functools import partial

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import fsm_call
from benchmarks import workload
from benchmarks.workload import retune
from fsm_call.decode import prefixes
from fsm_call.decode.engine import PlainEngine
from fsm_call.decode.tuning import GREEDY
from tests.support import EXAMPLE_FUNCTIONS, SMOL, TOOLS, tiny_model

PROMPTS = [
    "Order 3 'pad thai' with rice",
    "ping loudly",
    "Look up order AB-12",
    "stop",
    "é😀 " * 200,
    *workload.prompts(7),
]


def plain(decoder, name):
    """The same decoder over transformers' own forward pass, run from scratch for each token."""
    model, other = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32), retune(decoder)

    @torch.inference_mode()
    def logits(tokens, _):
        return model(torch.tensor([tokens]), use_cache=False, logits_to_keep=1).logits[0, -1].numpy()

    pipeline = other._pipeline
    other._pipeline = type(pipeline)(
        replace(pipeline.model, engine=PlainEngine(logits), identity=None), pipeline.tuning, pipeline.calibration
    )
    return other


@pytest.mark.parametrize("kind", ["qwen3", "qwen2", "llama", "gpt2"])
def test_random_models(tmp_path, qwen, kind):
    name = tiny_model(
        tmp_path, kind, qwen if kind == "qwen3" else SMOL, **{"attention_bias": True} if kind == "llama" else {}
    )
    decoder = fsm_call.Decoder(name, dtype="float32", max_tokens=40)
    assert decoder._pipeline.model.engine.packs == (kind != "gpt2")
    wanted = plain(decoder, name).decode_many(TOOLS, PROMPTS)
    assert len({repr(call) for call in wanted}) > 2
    assert decoder.decode_many(TOOLS, PROMPTS) == wanted
    assert [decoder.decode(TOOLS, prompt) for prompt in PROMPTS] == wanted
    assert retune(decoder, pass_tokens=30, sparse_head=False, shared_prefix=False).decode_many(TOOLS, PROMPTS) == wanted
    assert decoder.decode_calls(TOOLS, PROMPTS[0], 3) == plain(decoder, name).decode_calls(TOOLS, PROMPTS[0], 3)


def test_a_real_model_in_fewer_passes():
    decoder, prompts = (
        fsm_call.Decoder(SMOL, dtype="float32"),
        ["Set a 12 minute timer called pasta", "Turn off the hall light"],
    )
    slow = plain(decoder, SMOL)
    functions = [
        f
        for f in fsm_call.compile(EXAMPLE_FUNCTIONS, SMOL)._functions.functions
        if f.name in ("set_timer", "switch_light")
    ]
    functions = [function.as_tool() for function in functions]
    wanted = slow.decode_many(functions, prompts)
    assert [decoder.decode(functions, prompt) for prompt in prompts] == wanted
    assert decoder._pipeline.scheduler.counts.passes < slow._pipeline.scheduler.counts.passes / 2
    assert decoder.decode_many(functions, prompts) == wanted


def test_greedy_decoding_under_qwens_template(tiny_qwen):
    """Against a loop that shares only the matcher with the decoder."""
    functions = [
        {
            "name": "f",
            "description": "",
            "parameters": {
                "type": "object",
                "properties": {"a": {"type": "string", "maxLength": 30}, "b": {"type": "boolean"}},
                "required": ["a", "b"],
            },
        }
    ]
    tokenizer, model = AutoTokenizer.from_pretrained(tiny_qwen), AutoModelForCausalLM.from_pretrained(tiny_qwen)
    decoder = retune(fsm_call.Decoder(tiny_qwen, dtype="float32"), forced_runs=False, **GREEDY)
    for prompt in PROMPTS[:3]:
        tools, messages = [{"type": "function", "function": functions[0]}], [{"role": "user", "content": prompt}]
        text = tokenizer.apply_chat_template(
            messages, tools=tools, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        tokens, call = tokenizer.encode(text + "<tool_call>\n"), tokenizer.encode('{"name":')
        matcher = fsm_call.compile(functions, tiny_qwen).matcher()
        assert all(map(matcher.advance, call))
        while not matcher.is_finished:
            call.append(
                matcher.select(model(torch.tensor([tokens + call]), logits_to_keep=1).logits[0, -1].detach().numpy())
            )
        assert fsm_call.jsontext.spell(decoder.decode(functions, prompt).parameters) in tokenizer.decode(call)


def test_the_path_of_other_devices(tiny_qwen):
    """Masking on the device, and attention in torch, run on the CPU."""
    decoder = fsm_call.Decoder(tiny_qwen, device="cpu", dtype="float32", max_tokens=40)
    wanted = decoder.decode_many(TOOLS, PROMPTS)
    engine = decoder._pipeline.model.engine
    engine.on_device, engine._network.has_kernels = True, False
    assert decoder.decode_many(TOOLS, PROMPTS) == wanted


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_cuda(tiny_qwen):
    on_cpu, on_cuda = (
        fsm_call.Decoder(tiny_qwen, device=device, dtype="float32", max_tokens=40) for device in ("cpu", "cuda")
    )
    assert on_cuda.decode_many(TOOLS, PROMPTS) == on_cpu.decode_many(TOOLS, PROMPTS)


def test_memory_is_bounded_by_the_budget_and_given_back(tiny_qwen):
    decoder = retune(fsm_call.Decoder(tiny_qwen, max_tokens=30), held_tokens=300)
    engine, taken = decoder._pipeline.model.engine, []
    close = engine.close
    engine.close = lambda branch: (taken.append(len(engine._pool[0]) - len(engine._free)), close(branch))
    assert len(decoder.decode_many(TOOLS, workload.prompts(200))) == 200
    assert max(taken) < 1000 and sorted(engine._free) == list(range(len(engine._pool[0])))


def test_a_second_decoder_starts_warm_and_survives_damage(tiny_qwen, empty_cache, caplog, monkeypatch):
    wanted = fsm_call.Decoder(tiny_qwen, max_tokens=30).decode(TOOLS, "ping")
    (stored,) = (empty_cache / "prefixes").iterdir()
    warm = fsm_call.Decoder(tiny_qwen, max_tokens=30)
    warm._pipeline.model.engine.prefill = None
    assert warm.decode(TOOLS, "ping") == wanted
    stored.write_bytes(stored.read_bytes()[:-5] + b"xxxxx")
    assert fsm_call.Decoder(tiny_qwen, max_tokens=30).decode(TOOLS, "ping") == wanted and "rebuilding" in caplog.text
    monkeypatch.setattr("fsm_call.decode.prefixes._DISK_BYTES", int(2.2 * stored.stat().st_size))
    for tools in (TOOLS[::-1], TOOLS[1:] + TOOLS[:1]):
        fsm_call.Decoder(tiny_qwen, max_tokens=30).decode(tools, "ping")
    assert len(list(stored.parent.iterdir())) == 2 and not stored.exists()


def test_long_listings_that_arrive_together_are_each_computed_once(tiny_qwen, monkeypatch):
    monkeypatch.setattr(prefixes, "_MEMORY_TOKENS", 1000)
    decoder, computed = fsm_call.Decoder(tiny_qwen, dtype="float32", max_tokens=20), []
    pipeline, prefill = decoder._pipeline, decoder._pipeline.model.engine.prefill
    tasks = [decoder._task([{"name": f"f{n}", "description": "word " * (600 + 300 * n)}], False) for n in range(5)]

    def counted(tokens, known, common):
        computed.append(len(tokens) - common)
        return prefill(tokens, known, common)

    pipeline.prefill_in_turns, pipeline.model.engine.prefill = True, counted
    found = dict(decoder._finished((n, partial(pipeline.calls, task=t.about("go"))) for n, t in enumerate(tasks)))
    assert [found[n][0].name for n in range(5)] == [f"f{n}" for n in range(5)] and max(computed) <= 256
    assert sum(computed) <= sum(len(pipeline.menu(task.automaton, False).prompter.prefix) for task in tasks)
