"""The tables and the kernels against brute force over Qwen's vocabulary."""

import json

import numpy as np
import pytest

import fsm_call
from benchmarks.qwen import LOGITS, from_wheel
from fsm_call import limits
from fsm_call.compiler.dfa.machine import CALL, INCREMENT, RESET, RETURN
from fsm_call.compiler.tokens import class_walk
from fsm_call.compiler.tokens.vocabulary import members
from fsm_call.compiler.vocabularies import vocabulary_of
from tests.support import TOOLS, arguments_text, compile_value, is_valid, needs_shared

START = '{"name": "f", "arguments": {"v": '


def brute_force(automaton, text, tokens):
    """Walk every token's bytes in plain Python."""
    first, edges, rules = (array.tolist() for array in automaton._compiled.tables[:3])

    returns = automaton._compiled.tables.returns.tolist()

    def walk(state, counters, stack, data):
        for byte in data:
            for edge in range(first[state], first[state + 1]):
                low, high, target, rule = edges[edge]
                counter, least, most, effect = rules[rule] if rule >= 0 else (0, 0, 2**31, 0)
                if low <= byte <= high and (effect == CALL or least <= counters.get(counter, 0) <= most):
                    if effect in (INCREMENT, RESET):
                        counters = {**counters, counter: 0 if effect == RESET else counters.get(counter, 0) + 1}
                    elif effect == CALL:
                        counters, stack = {}, (edge, counters, stack)
                    elif effect == RETURN:
                        caller, counters, stack = stack
                        (target,) = (row[1] for row in returns if (row[0], row[3]) == (target, caller))
                    state = target
                    break
            else:
                return None
        return state, counters, stack

    here = walk(0, {}, None, text)
    return [index for index, token in enumerate(tokens) if token and walk(*here, token)]


def check(automaton, text, tokens):
    wanted, matcher = brute_force(automaton, text, tokens), automaton._compiled.cursor()
    assert matcher.advance_text(text)
    row = np.full(-(-LOGITS // 32), -1, np.int32)
    matcher.fill_bitmask(row)
    assert members(row).tolist() == wanted, text
    rng = np.random.default_rng(len(text))
    for logits in (
        rng.standard_normal(LOGITS, np.float32),
        np.arange(LOGITS, dtype=np.float32),
        np.zeros(LOGITS, np.float32),
    ):
        assert matcher.copy().select(logits) == wanted[np.argmax(logits[wanted])], text
        before, best = logits.copy(), np.argsort(-logits[wanted], kind="stable")[:4]
        assert matcher.best_few(logits, 4, np.inf) == [wanted[place] for place in best], text
        assert np.array_equal(logits, before)
    allowed = set(wanted)
    assert all(
        matcher.copy().advance(token) == (token in allowed) for token in [*wanted[:50], *rng.integers(0, LOGITS, 200)]
    )


@pytest.mark.parametrize(
    ("schema", "starts"),
    [
        ({"format": "hostname"}, [b"", b"a-", b"a." + b"b" * 58, b"c" * 63]),
        ({"format": "uri"}, [b"http", b"http://a/%", b"http://a/?b=%2"]),
        ({"pattern": "^[a-z]{3}[a-z\\n]{3}.*$"}, [b"ab", b"abc\\", b"abcdef"]),
    ],
)
def test_states_that_are_walked_together(qwen, qwen_tokens, schema, starts):
    automaton = compile_value({"type": "string", **schema}, qwen)
    for start in starts:
        check(automaton, START.encode() + b'"' + start, qwen_tokens)


def test_a_long_walk_is_judged_on_a_sample_and_then_done_in_full(qwen, qwen_tokens, monkeypatch):
    schema = {"type": "string", "pattern": "^[^,]{0,40},[^,]{0,40}$"}
    for most in (class_walk._MOST_ORIGINS, 0):  # by kinds of tokens, and then state by state
        monkeypatch.setattr(class_walk, "_MOST_ORIGINS", most)
        check(compile_value(schema, qwen), START.encode() + b'"' + b"a" * 35 + b",bb", qwen_tokens)
    monkeypatch.setattr(limits, "TRIE_STEPS", limits.TRIE_STEPS // 50)
    with pytest.raises(fsm_call.InputError, match="limit on states that allow most tokens"):
        compile_value(schema, qwen)


@pytest.mark.parametrize(
    ("items", "text"),
    [({"type": "string", "maxLength": 3}, b'["the", "th", "'), ({"type": "string"}, b'["a", "ab", "a')]
    + [({"enum": ["a", "ab", "abc", "the", "then", "x"]}, text) for text in (b'["the", "then", "', b'["a", "abc", "a')],
)
def test_masks_of_distinct_items(qwen, qwen_tokens, items, text):
    matcher = compile_value({"type": "array", "items": items, "uniqueItems": True}, qwen)._compiled.cursor()
    assert matcher.advance_text(START.encode() + text)
    wanted = [index for index, token in enumerate(qwen_tokens) if token and matcher.copy().advance_text(token)]
    assert matcher.allowed().tolist() == members(matcher.bitmask()).tolist() == wanted


@pytest.mark.slow
def test_every_state_on_a_path(qwen, qwen_tokens):
    automaton = fsm_call.compile(TOOLS, qwen, cache=False)
    text = '{"name": "order", "arguments": {"dish": "é\\n", "count": 12, "extras": ["é😀"], "tip": -1.5e+3}}'.encode()
    for length in range(len(text)):
        check(automaton, text[:length], qwen_tokens)


@pytest.mark.parametrize(
    ("schema", "texts"),
    [
        ({"type": "string"}, [b'"', b'"\\', b'"\\u00', b'"\xf0', b'"\xf0\x9f\x98']),
        (
            {"type": "string", "minLength": 3, "maxLength": 65_536},
            [b'"', b'"aa', *(b'"' + b"a" * (65_536 - n) for n in (0, 1, 5, 130))],
        ),
        ({"type": "string", "pattern": "^[a-z ]+!!$", "maxLength": 8}, [b'"', b'"abcde', b'"abcdef']),
        (
            {"anyOf": [{"type": "string", "maxLength": 3}, {"type": "string", "pattern": "^[a-z]*$", "maxLength": 6}]},
            [b'"a', b'"abc'],
        ),
        (
            {"type": "array", "items": {"type": "string", "maxLength": 2}, "minItems": 2, "maxItems": 3},
            [b'["a', b'["", "', b'["", "", "a'],
        ),
        ({}, [b'[{"a": [1', b'[{"a": ["b', b'{"a": {"b": {}', b'{"a']),
        (
            {"properties": {"title": {"type": "null"}, "tip": {"type": "string"}}, "additionalProperties": True},
            [b'{"ti', b'{"title', b'{"tip": "", "title', b'{"tip": "", "\\'],
        ),
        (
            {"anyOf": [{"type": "string", "maxLength": 3}, {"enum": ["abcdefg"]}]},
            [b'"a', b'"abc'],
        ),
    ],
)
@pytest.mark.slow
def test_strings_and_counters(qwen, qwen_tokens, schema, texts):
    automaton = compile_value(schema, qwen)
    for text in texts:
        check(automaton, START.encode() + text, qwen_tokens)


@pytest.mark.parametrize("fill", [np.nan, -np.inf, np.inf, None])
def test_any_logits_give_a_valid_call(qwen, qwen_tokens, fill):
    automaton, rng = fsm_call.compile(TOOLS, qwen), np.random.default_rng(0)
    closers = [index for index, token in enumerate(qwen_tokens) if b'"' in token]
    for _ in range(30 if fill is None else 3):
        matcher, text = automaton._compiled.cursor(), b""
        while not matcher.is_finished and len(text) < 300:
            logits = rng.standard_normal(LOGITS, np.float32)
            logits[closers] += 1
            logits[151_643:] = 99
            if fill is not None:
                logits[rng.random(LOGITS) < rng.choice([0.5, 1])] = fill
            text += qwen_tokens[matcher.select(logits)]
        text = (text + matcher.closing()).decode()
        assert is_valid(
            automaton._compiled.functions.by_name[json.loads(text)["name"]].parameters, arguments_text(text)
        )


def test_misuse_is_refused_and_changes_nothing(qwen):
    matcher = fsm_call.compile(TOOLS, qwen)._compiled.cursor()
    assert not any(map(matcher.advance, [-1, 0, 151_645, 151_657, LOGITS, 2**70])) and matcher.state == 0
    for logits in (np.zeros(1000, np.float32), np.zeros((1, LOGITS), np.float32)):
        with pytest.raises(ValueError, match="logits"):
            matcher.select(logits)
    with pytest.raises(ValueError, match="words"):
        matcher.fill_bitmask(np.zeros(10, np.int32))
    assert matcher.advance_text(b'{"name": "stop", "arguments": {}}') and matcher.is_finished
    with pytest.raises(ValueError, match="finished"):
        matcher.select(np.zeros(LOGITS, np.float32))


@needs_shared
@pytest.mark.slow
def test_the_wheel_gives_the_same_tokenizer(qwen):
    from transformers import AutoTokenizer

    assert vocabulary_of(from_wheel()).digest == vocabulary_of(qwen).digest
    arguments = {"tools": TOOLS, "add_generation_prompt": True, "enable_thinking": False, "return_dict": False}
    first, second = (
        AutoTokenizer.from_pretrained(path).apply_chat_template([{"role": "user", "content": "Héllo 123"}], **arguments)
        for path in (qwen, from_wheel())
    )
    assert first == second
