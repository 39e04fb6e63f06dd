import shutil
import subprocess
import sys

import llvmlite.binding as llvm
import pytest

from benchmarks.outside import ROOT
from fsm_call.models.kernels import attention, linear, recurrence, rows
from fsm_call.models.kernels.building import machine_code
from fsm_call.models.kernels.target import Target
from tests.support import ARM_FEATURES, CPU_FEATURES

pytestmark = pytest.mark.slow

PLATFORMS = [("aarch64-unknown-linux-gnu", kind) for kind in ("generic", *ARM_FEATURES)] + [
    ("arm64-apple-darwin", "smmla")
]
PLATFORMS += [("x86_64-pc-windows-msvc", kind) for kind in CPU_FEATURES]


@pytest.mark.parametrize(("triple", "kind"), PLATFORMS)
def test_the_kernels_compile_for_other_platforms(triple, kind):
    target = Target(triple, "generic", (CPU_FEATURES | ARM_FEATURES)[kind])
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    heads = {"dim": 16, "is_rounded": True}
    kernels = {linear.quantise: {}, linear.multiply: {"form": "int8"}, attention.attend: heads, rows.gate: {}}
    kernels[recurrence.delta_rule] = {"key_heads": 1, "value_heads": 2, "key_dim": 16, "value_dim": 32}
    assert all(len(machine_code(kernel, target, **own)) > 500 for kernel, own in kernels.items())


def test_an_edit_to_a_helper_rebuilds_the_kernels(tmp_path):
    helper = shutil.copytree(ROOT / "fsm_call", tmp_path / "fsm_call") / "models" / "kernels" / "arithmetic.py"
    code = "import numpy as np; from fsm_call.models.kernels import program, rows, target\n"
    code += "x, own = np.ones(16, np.float32), program.Program(target.host())\n"
    code += "own.add(rows.gelu, 1, x, 16); own.run(); print(f'{x[0]:.5f}')"

    def run():
        return subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)

    assert run().stdout == "0.84134\n" and not run().stderr
    helper.write_text(helper.read_text().replace("degree: int = 6", "degree: int = 1"))
    assert run().stdout != "0.84134\n"
