import shutil
import subprocess
import sys

import pytest

from benchmarks.outside import ROOT
from llm_sdk.kernels import threads


@pytest.mark.skipif(not threads.ARE_REACHABLE, reason="no OpenMP pool")
def test_an_edit_to_a_helper_rebuilds_the_kernels(tmp_path):
    kernels = (
        shutil.copytree(ROOT / "llm_sdk", tmp_path / "llm_sdk", ignore=shutil.ignore_patterns("__pycache__"))
        / "kernels"
    )
    code = "import torch; from llm_sdk.kernels.rows import normed\n"
    code += "print(normed(torch.ones(9, 2), torch.ones(2), 0)[8, 0] == 1)"

    def is_right():
        return (
            "True"
            in subprocess.run(
                [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
            ).stdout
        )

    assert is_right()
    (kernels / "simd.py").write_text(
        (kernels / "simd.py").read_text().replace('word(1), "monotonic"', 'word(2), "monotonic"')
    )
    assert not is_right()  # every other ticket is now skipped
