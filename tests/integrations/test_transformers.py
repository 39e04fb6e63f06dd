import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import fsm_call
from tests.support import SMOL, TOOLS

pytestmark = pytest.mark.slow

FUNCTIONS = [{"name": "f", "parameters": {"s": {"type": "string", "maxLength": 4}}}, *TOOLS[2:]]


@pytest.mark.parametrize(
    "options", [{}, {"do_sample": True, "temperature": 2.0}, {"num_beams": 3, "num_return_sequences": 2}]
)
def test_generate_gives_valid_calls(options):
    tokenizer = AutoTokenizer.from_pretrained(SMOL, padding_side="left")
    model, automaton = (
        AutoModelForCausalLM.from_pretrained(SMOL, dtype=torch.float32),
        fsm_call.compile(FUNCTIONS, tokenizer),
    )
    processor = fsm_call.LogitsProcessor(automaton, tokenizer.eos_token_id)
    torch.manual_seed(0)
    for prompts in (["Ping:", "A call that stops it, as JSON:"], ["JSON:"]):  # one processor serves both
        batch = tokenizer(prompts, return_tensors="pt", padding=True)
        output = model.generate(**batch, logits_processor=[processor], max_new_tokens=70, **options)
        texts = tokenizer.batch_decode(output[:, batch.input_ids.shape[1] :], skip_special_tokens=True)
        assert texts and all(map(automaton.accepts, texts)), texts


def test_bitmasks_work_in_xgrammars_kernel(qwen):
    xgrammar = pytest.importorskip("xgrammar", reason="only `make bench` installs xgrammar")
    matcher, bitmask, logits = (
        fsm_call.compile(TOOLS, qwen).matcher(),
        xgrammar.allocate_token_bitmask(1, 151_936),
        torch.randn(1, 151_936),
    )
    for _ in range(12):
        matcher.fill_bitmask(bitmask[0])
        xgrammar.apply_token_bitmask_inplace(masked := logits.clone(), bitmask)
        assert matcher.select(logits[0]) == masked.argmax()
