"""In float32, batches, drafts, shared prefixes and the sparse head give the tokens of the plain loop."""

from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import fsm_call
from benchmarks import workload
from benchmarks.workload import GREEDY
from fsm_call.calling.request import Options, Request
from fsm_call.models.runtime import prefixes
from fsm_call.models.stepwise import StepwiseRuntime
from tests.llm_sdk.hybrids import MODELS as HYBRIDS
from tests.support import EXAMPLE_FUNCTIONS, SMOL, TOOLS, TORCH_CPU, retune, tiny_model

pytestmark = pytest.mark.slow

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
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)

    @torch.inference_mode()
    def logits(tokens, _):
        return model(torch.tensor([tokens]), use_cache=False, logits_to_keep=1).logits[0, -1].numpy()

    stepwise = replace(decoder._engine.model, runtime=StepwiseRuntime(logits), storage=None)
    return fsm_call.Decoder(stepwise, max_tokens=decoder._max_tokens)


@pytest.mark.parametrize("kind", ["qwen3", "qwen2", "llama", "gpt2", *HYBRIDS])
def test_random_models(tmp_path, qwen, kind):
    settings = {"attention_bias": True} if kind == "llama" else HYBRIDS.get(kind, {})
    name = tiny_model(tmp_path, kind, qwen if kind == "qwen3" else SMOL, **settings)
    decoder = fsm_call.Decoder(name, dtype="float32", max_tokens=40)
    assert decoder._engine.model.runtime.batches == (kind != "gpt2")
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
        for f in fsm_call.compile(EXAMPLE_FUNCTIONS, SMOL)._compiled.functions.functions
        if f.name in ("set_timer", "switch_light")
    ]
    functions = [function.as_tool() for function in functions]
    wanted = slow.decode_many(functions, prompts)
    assert [decoder.decode(functions, prompt) for prompt in prompts] == wanted
    assert decoder._engine.scheduler.counts.passes < slow._engine.scheduler.counts.passes / 2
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
    decoder = fsm_call.Decoder(tiny_qwen, device=TORCH_CPU, dtype="float32", max_tokens=40)
    runtime = decoder._engine.model.runtime
    runtime.on_device = True
    assert decoder.decode_many(TOOLS, PROMPTS) == wanted
    assert sorted(runtime._pool.free) == list(range(len(runtime._pool.layers[0])))


def test_int8_gives_a_prompt_the_same_call_in_any_batch(tiny_qwen):
    decoder = fsm_call.Decoder(tiny_qwen, device="cpu", max_tokens=40)
    alone = retune(decoder, draft_tokens=0, sparse_head=False, shared_prefix=False)
    assert decoder.decode_many(TOOLS, PROMPTS) == [alone.decode(TOOLS, prompt) for prompt in PROMPTS]


def test_extending_a_prefix_copies_nothing(tiny_qwen):
    runtime = fsm_call.Decoder(tiny_qwen, device="cpu")._engine.model.runtime
    short = runtime.prefill(list(range(100)))
    long = runtime.prefill([*range(70), *range(50)], short, 70)
    assert (long.slots[:70] == short.slots[:70]).all() and len({*long.slots, *short.slots}) == 150


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_cuda(tiny_qwen):
    on_cpu, on_cuda = (
        fsm_call.Decoder(tiny_qwen, device=device, dtype="float32", max_tokens=40) for device in ("cpu", "cuda")
    )
    assert on_cuda.decode_many(TOOLS, PROMPTS) == on_cpu.decode_many(TOOLS, PROMPTS)


def test_memory_is_bounded_by_the_budget_and_given_back(tiny_qwen):
    decoder = retune(fsm_call.Decoder(tiny_qwen, device="cpu", max_tokens=30), held_tokens=300)
    runtime, opened, held = decoder._engine.model.runtime, [], []
    start, close = runtime.open, runtime.close
    runtime.open = lambda prefix: opened.append(start(prefix)) or opened[-1]
    runtime.close = lambda sequence: (held.append(sum(len(own.pages) for own in opened[1:])), close(sequence))
    assert len(decoder.decode_many(TOOLS, workload.prompts(200))) == 200
    assert max(held) < 40 and not any(own.pages for own in opened[1:])


def test_a_second_decoder_starts_warm_and_survives_damage(tiny_qwen, empty_cache, caplog):
    wanted = fsm_call.Decoder(tiny_qwen, max_tokens=30).decode(TOOLS, "ping")
    (stored,) = (empty_cache / "prefixes").iterdir()
    warm = fsm_call.Decoder(tiny_qwen, max_tokens=30)
    warm._engine.model.runtime.prefill = None
    assert warm.decode(TOOLS, "ping") == wanted
    stored.write_bytes(stored.read_bytes()[:-5] + b"xxxxx")
    assert fsm_call.Decoder(tiny_qwen, max_tokens=30).decode(TOOLS, "ping") == wanted and "rebuilding" in caplog.text
    decoder = fsm_call.Decoder(tiny_qwen, max_tokens=30)
    decoder._engine.scheduler.prefixes.disk_bytes = int(2.2 * stored.stat().st_size)
    for tools in (TOOLS[::-1], TOOLS[1:] + TOOLS[:1]):
        decoder.decode(tools, "ping")
    assert len(list(stored.parent.iterdir())) == 2 and not stored.exists()


def test_long_listings_that_arrive_together_are_each_computed_once(tiny_qwen, monkeypatch):
    monkeypatch.setattr(prefixes, "_MEMORY_TOKENS", 1000)
    engine, computed = retune(fsm_call.Decoder(tiny_qwen, dtype="float32"), prefill_in_steps=True)._engine, []
    prefill = engine.model.runtime.prefill
    sets = [engine.tools([{"name": f"f{n}", "description": "word " * (600 + 300 * n)}], False) for n in range(5)]

    def counted(tokens, known, common):
        computed.append(len(tokens) - common)
        return prefill(tokens, known, common)

    engine.model.runtime.prefill = counted
    found = dict(engine.run(enumerate(engine.reply(Request.of_prompt("go", tools, Options())) for tools in sets)))
    assert [found[n].calls[0].name for n in range(5)] == [f"f{n}" for n in range(5)] and max(computed) <= 256
    assert sum(computed) <= sum(len(engine.caller.listing(tools.compiled, False).prompter.prefix) for tools in sets)
