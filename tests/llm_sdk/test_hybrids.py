"""Recurrent layers against transformers, with snapshots as prefixes, in batches, and with drafts."""

import json
import os
import random
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from fsm_call.models.checkpoint.files import Checkpoint
from fsm_call.models.protocol import Extension, LogitsQuery
from llm_sdk.loading import load_model
from llm_sdk.trees import chain, depth_first
from tests.llm_sdk.hybrids import MODELS, OTHER, PARENTS, SHARED, STARTS, TEXT, TREE, after, path_to, write


@pytest.fixture(scope="module", params=MODELS)
def folder(request, tmp_path_factory):
    if written := os.environ.get("WRITTEN_HYBRIDS"):
        return Path(written, request.param)
    write(folder := tmp_path_factory.mktemp(request.param), request.param)
    return folder


def every(places):
    return [LogitsQuery(place, np.empty(0, np.int32), True) for place in places]


def drafted(model):
    runtime, storage = model.runtime, model.storage
    shared = storage.from_arrays(dict(storage.to_arrays(runtime.prefill(SHARED))), len(SHARED))
    prefixes = shared, runtime.prefill(OTHER, shared, 90), shared, None, runtime.prefill(TEXT[:90], shared, 90)
    sequences = list(map(runtime.open, prefixes))
    trees = runtime.run([Extension(own, TREE, PARENTS, every(range(len(TREE)))) for own in sequences])
    found = []
    for sequence, tree, (_, kept) in zip(sequences, trees, STARTS, strict=True):  # other passes come in between
        runtime.keep(sequence, path_to(kept))
        found.append([logits for _, logits in tree + runtime.run([Extension(sequence, [5], [-1], every([0]))])[0]])
        runtime.close(sequence)
    return np.array(found)


@pytest.mark.slow
@pytest.mark.parametrize(("dtype", "most"), [("float32", 1e-4), ("int8", 0.15)])
def test_the_logits_are_those_of_transformers(folder, dtype, most):
    model, wanted = load_model(Checkpoint("tiny", folder), "cpu", dtype), np.load(folder / "wanted.npy")
    errors = np.linalg.norm(drafted(model) - wanted, axis=-1) / np.linalg.norm(wanted, axis=-1)
    assert (errors.max() if dtype == "float32" else errors.mean()) < most


@pytest.mark.slow
def test_drafts_and_prefixes_change_no_bit(folder):
    model = load_model(Checkpoint("tiny", folder), "cpu", "int8")
    for (start, kept), found in zip(STARTS, drafted(model), strict=True):
        tokens, sequence = after(start, kept) + [5], model.runtime.open(None)
        (((_, logits),),) = model.runtime.run(
            [Extension(sequence, tokens, chain(len(tokens)), every([len(tokens) - 1]))]
        )
        assert np.array_equal(logits, found[-1])


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["qwen3_5_text"], indirect=True)
def test_the_text_part_of_a_model_that_sees_images(folder, tmp_path):
    config, weights = json.loads((folder / "config.json").read_text()), load_file(folder / "model.safetensors")
    renamed = {
        "model.language_model." + name.removeprefix("model.").removeprefix("language_model."): own
        for name, own in weights.items()
    }
    save_file(renamed | {"model.visual.merger.weight": np.ones((2, 2), np.float32)}, tmp_path / "model.safetensors")
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "qwen3_5", "text_config": config}))
    (tmp_path / "tokenizer.json").write_bytes((folder / "tokenizer.json").read_bytes())
    model = load_model(Checkpoint("tiny", tmp_path), "cpu", "float32")
    assert model.runtime.context == 2048 and np.allclose(drafted(model), np.load(folder / "wanted.npy"), atol=2e-3)


@pytest.mark.parametrize("seed", range(20))
def test_each_token_finds_its_parents_state_in_few_cells(seed):
    rng, cells, seen = random.Random(seed), {-1: -1}, set()
    parents = [rng.randrange(max(place - rng.choice([2, 3, 400]), -1), place) for place in range(400)]
    for place, before, cell in depth_first(parents):
        assert cells[before] == parents[place] and (cell >= 0) == (place in parents) and cell <= 8
        cells |= {cell: place} if cell >= 0 else {}
        seen.add(place)
    assert len(seen) == 400
