import numpy as np
import pytest

from fsm_call.calling.engine import Tuning
from fsm_call.calling.loading import load_engine
from fsm_call.decoding.scoring import Branching
from fsm_call.models.runtime.scheduler import Batching
from fsm_call.models.runtime.sequence import Open


def work(fault):
    sequence = yield Open((), [5, 6, 7])
    for step in range(3):
        is_due = step == 1
        if is_due and fault == "in its own code":
            raise KeyError
        draft = (lambda *_: 1 / 0) if is_due and fault == "in a draft" else None
        _, logits = yield from sequence.answer(Branching(np.array([1, 2], np.int32)), draft)
        sequence.push([10**9 if fault == "in the pass" else 8])
    return logits


@pytest.mark.parametrize("fault", ["in its own code", "in a draft", "in the pass"])
def test_a_fault_ends_only_its_own_job(tiny_qwen, fault):
    engine = load_engine(tiny_qwen, dtype="float32")
    wanted, found = engine.finish(work(None)), dict(engine.run(enumerate(map(work, [None, fault, None]))))
    assert isinstance(found[1], Exception) and np.allclose([found[0], found[2]], wanted, atol=1e-4)


@pytest.mark.parametrize("is_prefix", [False, True])
def test_a_long_prompt_and_short_ones_take_turns(tiny_qwen, is_prefix):
    engine = load_engine(tiny_qwen, tuning=Tuning(Batching(prefill_in_steps=True)))

    def long():
        sequence = yield Open((5,) * 1500, [6]) if is_prefix else Open((), [5] * 1500)
        yield from sequence.answer(Branching(np.array([1, 2], np.int32)))

    shorts = ((number, work(None)) for number in range(1000))
    order = [key for key, _ in engine.run([("long", long()), *shorts])]
    assert 20 < order.index("long") < 900
