"""No command deletes or replaces a file that it didn't write."""

import shutil
from pathlib import Path

import pytest

from fsm_call.encoder.tagger.folder import read_folder, write_folder
from fsm_call.errors import InputError
from fsm_call.store.files import files_in, updating_folder
from fsm_call.training.learn import check_output
from tests.support import LEARNED_FUNCTIONS, write_json

FIXTURES = Path(__file__).parents[1] / "fixtures"


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files_in(folder)}


def test_a_project_with_a_file_named_like_the_index_is_no_bundle(cli, tmp_path):
    write_json("functions.json", LEARNED_FUNCTIONS)
    write_json("bundle.json", {"entry": "main.js"})
    before, learned = contents(tmp_path), FIXTURES / "learned-2"
    done = cli(
        "bundle", "--functions_definition", "functions.json", "--model", learned, "--no-language-model", "-o", "."
    )
    assert done.exit_code == 2 and "neither empty nor a bundle" in done.stderr and contents(tmp_path) == before


def test_an_update_replaces_its_own_files_and_keeps_the_others(tmp_path):
    (folder := tmp_path / "out").joinpath(".git").mkdir(parents=True)
    for name in ("index", "stale", "notes", ".git/HEAD"):
        (folder / name).write_text("old")
    with updating_folder(folder, ["index", "stale"], "index") as scratch:
        (scratch / "index").write_text("new")
    assert contents(folder) == (kept := {".git/HEAD": b"old", "index": b"new", "notes": b"old"})
    with (
        pytest.raises(InputError, match="notes: would be replaced"),
        updating_folder(folder, ["index"], "index") as new,
    ):
        (new / "notes").write_text("new")
        (new / "index").write_text("newer")
    assert contents(folder) == kept


def test_learn_removes_only_the_weights_that_it_replaces(tmp_path):
    (old,) = (folder := shutil.copytree(FIXTURES / "learned-1", tmp_path / "copy")).glob("tagger-*")
    copies = [
        shutil.copy(old, folder / name) for name in ("tagger-backup.safetensors", f"tagger-{'0' * 16}.safetensors")
    ]
    write_folder(folder, read_folder(FIXTURES / "learned-2"), "m")
    assert not old.exists() and all(path.exists() for path in copies)


def test_learn_leaves_another_programs_manifest(tmp_path):
    write_json(tmp_path / "manifest.json", {"model": "sedan", "version": 1})
    with pytest.raises(InputError, match="didn't write it"):
        check_output(tmp_path)


@pytest.mark.parametrize("name", ["out.json.journal", "out.json.journal.old"])
def test_a_file_with_a_journals_name_stays(cli, name):
    Path(name).write_text("Dear diary")
    functions = write_json("functions.json", LEARNED_FUNCTIONS)
    done = cli(
        "run",
        "light off",
        "--functions_definition",
        functions,
        "--model",
        FIXTURES / "bundle-1",
        "--output",
        "out.json",
    )
    assert done.exit_code == 2 and "is no journal" in done.stderr and Path(name).read_text() == "Dear diary"
