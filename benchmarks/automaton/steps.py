"""Time one whole step (mask, argmax, advance) over Qwen's logits, on the same token paths for every engine."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

import fsm_call
from benchmarks import qwen
from benchmarks.accuracy.cases import PLACE
from benchmarks.automaton import peers
from benchmarks.automaton.functions import distinct_cases, expected_call, function_set
from benchmarks.report import Table, target, targets
from fsm_call.decoding.constraint import Shortcuts
from fsm_call.decoding.dfa_constraint import DfaConstraint
from fsm_call.decoding.mentions import Keys, Mentions
from fsm_call.decoding.penalties import Penalties, Weights
from fsm_call.decoding.picking import Argmax
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.words import Words
from fsm_call.jsontext import spell
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from fsm_call.models.checkpoint.template import ChatML
from fsm_call.models.checkpoint.tokenizer import Tokenizer as OwnTokenizer

_ROUNDS = 3
DECODER, MATCHER = "fsm-call's decoder", "fsm-call's `Matcher.select`"


class Place(NamedTuple):
    token: int
    allowed: list[int]
    is_wide: bool
    forbidden: int


def _path(automaton: Any, tokenizer: Any, call: dict[str, Any], lists: dict[bytes, list[int]]) -> list[Place]:
    matcher, places = automaton.__compiled_set__().cursor(), []
    for token in tokenizer.encode(spell(call)).ids:
        allowed = matcher.allowed()
        ids = lists.setdefault(allowed.tobytes(), allowed.tolist())
        # A raw newline is never allowed, and comes early, where it can do a scan the most harm.
        places.append(Place(token, ids, matcher.is_wide, tokenizer.encode("\n").ids[0]))
        assert matcher.advance(token)
    return places


def _replay(paths: list[list[Place]], start: Callable[[list[Place]], peers.Step], check: bool = True) -> list[float]:
    """Microseconds for each step. The largest logit is a forbidden one, and the next is the path's."""
    noise, logits = np.random.default_rng(0).standard_normal(qwen.LOGITS, np.float32), np.empty(qwen.LOGITS, np.float32)
    times = []
    for path in paths:
        step = start(path)
        for place in path:
            logits[:] = noise
            logits[place.token], logits[place.forbidden] = 12, 20
            began = time.perf_counter_ns()
            token = step(logits)
            times.append((time.perf_counter_ns() - began) / 1000)
            assert not check or token == place.token, "the engines disagree"
    return times


def _from_lists(path: list[Place]) -> peers.Step:
    places = iter(path)
    return lambda logits: peers.numpy_mask(logits, next(places).allowed)


def _decoder(automaton: Any, is_warm: bool) -> Callable[[list[Place]], peers.Step]:
    """The step that `run` takes: the best few tokens, their penalties, and the next choice. Every token is a step."""
    compiled = automaton.__compiled_set__()
    codec = Codec(compiled.vocabulary, OwnTokenizer(resolve(qwen.folder(), Part.TOKENIZER)), ChatML())
    keys, affinity = Keys(compiled.signatures), dict.fromkeys(compiled.signatures, 0)
    shared = DfaConstraint(compiled.cursor(), codec, Shortcuts(forced_runs=False), {})

    def start(path: list[Place]) -> peers.Step:
        words = Words(compiled.vocabulary.text(place.token for place in path).decode(), PLACE.at())
        picker = Argmax(Penalties(words, affinity, Mentions(keys, words), Weights()))
        constraint = shared if is_warm else DfaConstraint(compiled.cursor(), codec, shared.shortcuts, {})
        choice, written = constraint.after(b"").choice, b""

        def step(logits: Any) -> int:
            nonlocal choice, written
            token = picker.pick(
                choice, (None, logits) if choice.wide else (choice.ids, logits[choice.ids]), written
            ).token
            move = choice.move(token)
            choice, written = move.choice, written + move.text
            return token

        return step

    return start


def _naive(automaton: Any) -> peers.Step:
    """Try every token's bytes on the DFA, in Python. It has no stack, so it only takes a flat call."""
    first, edges = (
        automaton.__compiled_set__().tables.first.tolist(),
        automaton.__compiled_set__().tables.edges.tolist(),
    )
    tokens, here = automaton.__compiled_set__().vocabulary.tokens, [0]

    def walk(state: int, text: bytes) -> int:
        for byte in text:
            state = next((e[2] for e in edges[first[state] : first[state + 1]] if e[0] <= byte <= e[1]), -1)
            if state < 0:
                break
        return state

    def step(logits: Any) -> int:
        token = max((t for t, text in enumerate(tokens) if text and walk(here[0], text) >= 0), key=logits.__getitem__)
        here[0] = walk(here[0], tokens[token])
        return token

    return step


def _compare(
    label: str, functions: list[Any], calls: list[Any], with_naive: bool
) -> tuple[list[list[Any]], list[list[Any]]]:
    automaton = fsm_call.compile(functions, qwen.folder(), cache=False)
    tokenizer, lists = Tokenizer.from_file(str(qwen.folder() / "tokenizer.json")), dict[bytes, list[int]]()
    paths = [_path(automaton, tokenizer, call, lists) for call in calls if automaton.accepts(spell(call))]
    wide = np.array([place.is_wide for path in paths for place in path])
    xgrammar, llguidance = peers.Xgrammar(), peers.Llguidance()
    grammar, parser = xgrammar.compile(functions), llguidance.compile(functions)
    engines: dict[str, Callable[[list[Place]], peers.Step]] = {
        DECODER: _decoder(automaton, is_warm=True),
        f"{DECODER}, at states it has never seen": _decoder(automaton, is_warm=False),
        MATCHER: lambda _: automaton.matcher().select,
        "np.argmax, no mask": lambda _: np.argmax,
        "xgrammar": lambda _: xgrammar.stepper(grammar),
        "llguidance, torch kernel": lambda _: llguidance.stepper(parser, "torch"),
        "llguidance, numpy kernel": lambda _: llguidance.stepper(parser, "numpy"),
        "numpy mask from an id list": _from_lists,
    }
    rounds = [
        {name: _replay(paths, start, "argmax" not in name) for name, start in engines.items()} for _ in range(_ROUNDS)
    ]
    times = {name: np.median([found[name] for found in rounds], 0) for name in engines}
    rows = [[label, name, own.mean(), own[wide].mean(), own[~wide].mean()] for name, own in times.items()]
    if with_naive:
        rows.append(
            [
                label,
                "every token in Python (one call)",
                float(np.mean(_replay(paths[:1], lambda _: _naive(automaton)))),
                "",
                "",
            ]
        )
    ours, floor = times[MATCHER], times["np.argmax, no mask"].mean()
    peer = min(own.mean() for name, own in times.items() if name.startswith(("xgrammar", "llguidance")))
    label += f" ({len(wide):,} steps, {wide.mean():.0%} wide)"
    return rows, [
        target(f"{label}: numpy mask / `select`", times["numpy mask from an id list"].mean() / ours.mean(), 100),
        target("faster peer / the decoder", peer / times[DECODER].mean(), 10),
        target("faster peer / `select`", peer / ours.mean(), 10),
        target("wide `select` / np.argmax", ours[wide].mean() / floor, 1.5, at_least=False),
        target("narrow `select` / np.argmax", ours[~wide].mean() / floor, 0.2, at_least=False),
    ]


def measure() -> list[Table]:
    functions, calls = function_set(50), [expected_call(case) for case in distinct_cases()[:50]]
    rows, goals = _compare("50 functions", functions, calls, with_naive=True)

    # Each string's bound is the length of the value that it gets, so every path runs up to its bound.
    for function, call in zip(functions, calls, strict=True):
        for key, value in call["arguments"].items():
            schema = function["parameters"]["properties"][key]
            if isinstance(value, str) and "enum" not in schema:
                function["parameters"]["properties"][key] = {**schema, "maxLength": len(value)}
    bounded_rows, bounded_goals = _compare("bounded strings", functions, calls, with_naive=False)
    header = ["set", "engine", "mean µs", "wide µs", "narrow µs"]
    return [Table("One step", header, rows + bounded_rows), targets("Step targets", goals + bounded_goals)]
