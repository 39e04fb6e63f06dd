"""What programs and stored files rely on. These lists may grow, and never shrink."""

import io
import json
import re
import shutil
import zlib
from contextlib import nullcontext
from pathlib import Path

import pytest

import fsm_call
from benchmarks.outside import ROOT
from fsm_call import limits
from fsm_call.batch.journal import Journal
from fsm_call.calling.calibration import load_calibration
from fsm_call.cli.main import main
from fsm_call.compiler.sets import compile_set
from fsm_call.encoder.tagger.folder import read_folder
from fsm_call.training.material import read_material
from tests.support import BYTES, LEARNED_FUNCTIONS, call_text, write_json

FIXTURES = Path(__file__).parent / "fixtures"
MCP, TEACHER = "--mcp --mcp-timeout", "--teacher --teacher-model"
COMPILING = "--model --lenient --depth"
DECODING = f"{COMPILING} --device --dtype --max-tokens"
DECODING += " --reject-below --clarify-from --min-probability --min-margin --calibration --encoder"
DECODING += " --instructions --examples --now --timezone --locale --fallback --fallback-model --log"
ANSWERING = f"{DECODING} --functions_definition {MCP} --decide --max-calls"
FLAGS = {
    "compile": f"{COMPILING} {MCP} -o --output --verify --prefill",
    "inspect": f"{COMPILING} {MCP} --after --limit --dot",
    "cache": "",
    "run": f"{ANSWERING} --input --output --resume --ray --workers --verbose --execute --yes",
    "chat": f"{DECODING} --functions_definition {MCP} --max-calls",
    "extract": f"{DECODING} --schema --input --output --resume --ray --workers --verbose",
    "eval": f"{ANSWERING} --answers --fit --plot --json --ignore-case --schema --wrong-share",
    "learn": f"{COMPILING} --functions_definition -o --output --encoder --minutes --seed {MCP} --schema"
    f" --sentences {TEACHER} --device --from",
    "sentences": f"--functions_definition {MCP} {TEACHER} -o --output --lenient",
    "bundle": f"{COMPILING} --functions_definition {MCP} -o --output --no-language-model",
    "serve": f"{DECODING} --host --port --api-key --max-queue --max-body --allow-origin --functions_definition",
}


def test_public_names():
    names = "Automaton Call Decision Decoder InputError LogitsProcessor Matcher ModelError"
    names += " PromptError RayDecoder Thresholds compile destructive learn read_only"
    assert fsm_call.__all__ == names.split() and all(callable(getattr(fsm_call, name)) for name in fsm_call.__all__)


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command):
    assert {flag for option in main.commands[command].params for flag in option.opts if flag[0] == "-"} == set(
        FLAGS[command].split()
    )


def test_a_version_1_compiled_file_opens():
    automaton = fsm_call.compile(FIXTURES / "compiled-1.safetensors", BYTES)
    assert automaton.accepts(call_text({"v": "abc"})) and not automaton.accepts(call_text({"v": "abcd"}))


def test_a_version_2_compiled_file_opens():
    automaton = fsm_call.compile(FIXTURES / "compiled-2.safetensors", BYTES)
    assert [automaton.accepts(call_text({"v": v, "w": [[[[[[]]]]]]})) for v in (["a", "b"], ["a", "a"])] == [
        True,
        False,
    ]


def test_a_version_1_journal_opens():
    journal = Journal(io.BytesIO((FIXTURES / "journal-1.txt").read_bytes()), "journal", {"model": "m"}, 2, resume=True)
    assert journal.missing() == [0]
    journal.add(0, {"prompt": "a", "error": "e"}, False)
    assert list(journal.rows())[1] == ({"prompt": "é", "name": "f", "parameters": {"v": 2.0}}, True, "")


def test_a_version_2_journal_opens():
    journal = Journal(io.BytesIO((FIXTURES / "journal-2.txt").read_bytes()), "journal", {"model": "m"}, 1, resume=True)
    assert list(journal.rows()) == [({"prompt": "é", "name": "f", "parameters": {"v": 2.0}}, False, "unsure of v")]


@pytest.mark.parametrize(
    ("version", "stored", "now", "is_taken"),
    [
        (1, {"depth": 4}, {"depth": limits.NO_DEPTH}, True),
        (1, {"depth": 4}, {"depth": 4}, True),
        (1, {"depth": 4}, {"depth": 5}, False),
        (2, {"depth": 4}, {"depth": limits.NO_DEPTH}, False),
        (2, {"depth": limits.NO_DEPTH}, {"depth": 4}, False),
        (1, {"execute": True, "thresholds": None}, {"execute": True, "thresholds": {"reject": 0.3}}, True),
        (1, {"thresholds": None}, {"thresholds": {"reject": 0.3}}, False),
    ],
)
def test_which_settings_resume_a_journal(version, stored, now, is_taken):
    header = json.dumps({"format": "fsm-call journal", "version": version, "origin": stored}).encode()
    file = io.BytesIO(b"%08x %b\n" % (zlib.crc32(header), header))
    with nullcontext() if is_taken else pytest.raises(fsm_call.InputError, match="other settings"):
        assert Journal(file, "journal", now, 1, resume=True).missing() == [0]


@pytest.mark.parametrize("version", [1, 2])
def test_a_calibration_file_opens(version):
    stored = json.loads((path := FIXTURES / f"calibration-{version}.json").read_text())
    calibration = load_calibration(path).model_dump(mode="json")
    assert calibration["value"] == stored["value" if version == 2 else "free_value"]
    assert all(calibration[key] == stored[key] for key in ("encoder", "is_command", "function"))


@pytest.mark.parametrize(
    "folder", ["learned-1", "learned-2", "learned-3", "learned-3-votes", "learned-3-cues", "bundle-1", "bundle-2"]
)
def test_a_learned_folder_or_a_bundle_opens(monkeypatch, folder):
    monkeypatch.setattr("llm_sdk.loading.load_model", None)
    decoder = fsm_call.Decoder(FIXTURES / folder)
    assert decoder.decode(LEARNED_FUNCTIONS, "timer for 17 minutes").to_dict() == {
        "name": "timer",
        "parameters": {"minutes": 17},
    }
    assert decoder.decode(LEARNED_FUNCTIONS, "light off").parameters == {"on": False}


@pytest.mark.parametrize("folder", ["learned-3", "bundle-2"])
def test_stored_precedents_hold(folder):
    decoder = fsm_call.Decoder(FIXTURES / folder)
    decision = decoder.decide(LEARNED_FUNCTIONS, "Egg time: 4")
    assert (decision.status, decision.parameters, decision.source) == ("call", {"minutes": 4}, "example")
    assert decoder.decide(LEARNED_FUNCTIONS, "light reading").status == "not_a_command"


def test_a_version_3_folder_has_its_templates_and_its_checker():
    learned = read_folder(FIXTURES / "learned-3")
    assert [name for name, _ in learned.templates] == ["timer/s.yaml"] and learned.adapted.base == "english"


def test_a_version_3_folder_has_its_votes():
    assert read_folder(FIXTURES / "learned-3-votes").votes.keys() == {
        "grams",
        "by_gram",
        "by_meaning",
        "centres",
        "values",
    }


def test_a_version_3_folder_has_its_cues_and_knows_a_logs_examples():
    learned = read_folder(FIXTURES / "learned-3-cues")
    assert learned.votes["by_cue"].shape == (len(learned.votes["cues"]), learned.votes["by_vector"].shape[1])
    assert [example.prompt for example in learned.examples if example.is_automatic] == ["egg time"]


def test_a_version_3_calibration_file_opens():
    path = FIXTURES / "calibration-3.json"
    assert load_calibration(path).model_dump(mode="json", exclude_none=True) == json.loads(path.read_text())


def test_a_version_1_log_opens():
    material = read_material(FIXTURES / "log-1.jsonl", [], compile_set(LEARNED_FUNCTIONS, BYTES), None, 0)
    assert [(example.prompt, example.calls[0].name) for example in material.examples] == [("start a timer", "timer")]


def test_a_version_1_log_withdraws_a_refused_call():
    material = read_material(FIXTURES / "log-1-withdrawn.jsonl", [], compile_set(LEARNED_FUNCTIONS, BYTES), None, 0)
    assert [record.prompt for record in material.unlabelled] == ["timer for 17 minutes"]


def blocks_of(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def test_the_manuals_examples_run():
    """They hold their own assertions."""
    assert (blocks := blocks_of("docs/python.md", "python"))
    exec("\n".join(blocks), {"__name__": "example"})


def test_the_readmes_command_bar_holds_its_conversation(capsys):
    (program,), (transcript,) = (blocks_of("README.md", language) for language in ("python", "text"))
    typed = iter([*re.findall(r"^> (.*)", transcript, re.M), ""])
    exec(program, {"__name__": "example", "input": lambda _: next(typed)})
    assert capsys.readouterr().out == re.sub(r"(?m)^> .*\n", "", transcript)


@pytest.mark.parametrize("version", [1, 2])
def test_a_manifest_in_another_order_never_changes_an_answer(tmp_path, version):
    folder = shutil.copytree(FIXTURES / f"learned-{version}", tmp_path / "copy")
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["slots"] = dict(reversed(manifest["slots"].items()))
    write_json(folder / "manifest.json", dict(sorted(manifest.items())))
    with pytest.raises(fsm_call.InputError, match="reordered") if version == 1 else nullcontext():
        assert fsm_call.Decoder(folder).decode(LEARNED_FUNCTIONS, "light off").parameters == {"on": False}
