import json
import os

import pytest
from click.testing import CliRunner

from benchmarks import qwen as qwen_files
from fsm_call.compiler.vocabularies import vocabulary_of
from tests.support import Certain, Scripted, byte_vocabulary, tagged, tiny_model


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["FSM_CALL_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FSM_CALL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def qwen():
    return str(qwen_files.folder())


@pytest.fixture(scope="session")
def qwen_tokens(qwen):
    return vocabulary_of(qwen).tokens


@pytest.fixture(scope="session")
def bytes_folder(tmp_path_factory):
    """A model folder whose tokens are the 256 bytes and a few longer ones."""
    folder = tmp_path_factory.mktemp("bytes")
    (folder / "vocab.json").write_text(json.dumps(byte_vocabulary()))
    return str(folder)


@pytest.fixture(scope="session")
def tiny_qwen(tmp_path_factory, qwen):
    return tiny_model(tmp_path_factory.mktemp("tiny-qwen"), "qwen3", qwen)


@pytest.fixture(scope="session")
def scripted(qwen):
    return lambda script, **options: Scripted(qwen, script, **options)


@pytest.fixture(scope="session")
def certain(qwen):
    """Gives a decoder whose model is certain of these pairs of name and arguments."""
    model = Certain(qwen)

    def decoder(*calls, for_server=False):
        model.turn = tagged(*calls)
        return model.another_decoder() if for_server else model.decoder

    return decoder


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in an empty folder. An exception, which a user would see as a traceback, fails the test."""
    from fsm_call.cli.main import main

    monkeypatch.chdir(tmp_path)
    return lambda *arguments, **options: CliRunner().invoke(
        main, map(str, arguments), catch_exceptions=False, **options
    )
