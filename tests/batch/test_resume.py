import errno
import json
from pathlib import Path
from unittest.mock import Mock

import pytest

from benchmarks.workload import prompts
from fsm_call.batch.journal import Journal
from tests.support import TOOLS, write_json

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_resume_does_only_what_is_left(cli, tiny_qwen, monkeypatch, failure):
    arguments = [
        "run",
        "--functions_definition",
        write_json("f.json", TOOLS),
        "--input",
        write_json("p.json", prompts(20)),
    ]
    arguments += ["--model", tiny_qwen, "--dtype", "float32", "--max-tokens", 30, "--output"]
    assert cli(*arguments, "whole.json", "--resume").exit_code == 0
    add, added = Journal.add, []

    def failing(*row):
        added.append(row)
        if len(added) == 8:
            raise failure
        add(*row)

    monkeypatch.setattr(Journal, "add", failing)
    old = write_json(Path("out.json"), "old")
    done = cli(*arguments, old)
    assert done.exit_code == 1 and "--resume" in done.stderr and old.read_text() == '"old"'
    with open("out.json.journal", "ab") as journal:
        journal.write(b'0badc0de {"index": 19, "ro')
    refused = cli(*arguments, old, "--resume", "--max-tokens", 31)
    assert refused.exit_code == 2 and "other settings (max_tokens)" in refused.stderr
    assert cli(*arguments, old, "--resume").exit_code == 0
    assert len(added) == 21 and old.read_text() == Path("whole.json").read_text()


def test_resume_keeps_the_time_at_which_the_run_began(cli, certain, qwen, monkeypatch):
    tools = [{"name": "agenda", "parameters": {"day": {"type": "string", "format": "date"}}}]
    arguments = ["run", "--functions_definition", write_json("f.json", tools), "--model", qwen, "--output", "out.json"]
    arguments += ["--input", write_json("p.json", ["agenda for tomorrow"] * 2)]
    monkeypatch.setattr("fsm_call.batch.answers.Settings.engine", lambda *_: certain()._engine)
    with monkeypatch.context() as patch:
        patch.setattr("fsm_call.cli.batches.Progress.tick", Mock(side_effect=KeyboardInterrupt))
        assert cli(*arguments, "--now", "2019-12-31T23:00").exit_code == 1
    assert cli(*arguments, "--resume").exit_code == 0
    assert [row["parameters"] for row in json.loads(Path("out.json").read_text())] == [{"day": "2020-01-01"}] * 2
