import errno
from pathlib import Path

import pytest

from benchmarks.workload import prompts
from fsm_call.batch.journal import Journal
from tests.support import TOOLS, write_json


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
