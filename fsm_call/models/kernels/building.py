"""From a kernel's Python function to the address of its machine code, which the cache keeps."""

import inspect
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from fsm_call.models.kernels.code import Code
from fsm_call.models.kernels.target import Target
from fsm_call.notices import BUILDING_KERNELS, notice
from fsm_call.store import cache as disk
from fsm_call.versions import source_digest

# It gets a `Code`, a `Value` for each of its other positional parameters, and constants by keyword.
Kernel = Callable[..., None]
_DISK_BYTES = 16 * 2**20
_engines: list[Any] = []  # they own the machine code
_building = threading.Lock()


@cache
def address_of(kernel: Kernel, target: Target, **constants: Any) -> int:
    key = kernel.__name__, target, constants, llvmlite.__version__, source_digest(Path(__file__).parent)
    with _building:
        arrays = disk.mapped("kernels", key, lambda: [("code", machine_code(kernel, target, **constants))], _DISK_BYTES)
        _engines.append(engine := llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(target)))
        engine.add_object_file(llvm.ObjectFileRef.from_data(arrays["code"].tobytes()))
        engine.finalize_object()
        return int(engine.get_function_address("kernel"))


def machine_code(kernel: Kernel, target: Target, **constants: Any) -> np.ndarray:
    notice(BUILDING_KERNELS)
    code, machine = Code(target), _machine(target)
    count = len(inspect.getfullargspec(kernel).args) - 1
    kernel(code, *(code.load(code.arguments + 8 * index) for index in range(count)), **constants)
    code.builder.ret_void()
    code.module.triple, code.module.data_layout = target.triple, str(machine.target_data)
    module, passes = llvm.parse_assembly(str(code.module)), llvm.create_new_module_pass_manager()
    # The code is already unrolled and vectorised; LLVM's usual pipeline would only take time and spill registers.
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_loop_rotate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2)))
    return np.frombuffer(machine.emit_object(module), np.uint8)


def _machine(target: Target) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machines = llvm.Target.from_triple(target.triple)
    return machines.create_target_machine(target.cpu, target.features, opt=2, jit=True)
