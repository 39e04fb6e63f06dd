"""The CPU that kernels are built for."""

import ctypes
import sys
from dataclasses import dataclass
from functools import cache, cached_property

import llvmlite.binding as llvm


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str
    features: str  # as LLVM lists them: "+avx2,-avx512f"

    @cached_property
    def _present(self) -> frozenset[str]:
        return frozenset(feature[1:] for feature in self.features.split(",") if feature.startswith("+"))

    def has(self, feature: str) -> bool:
        return feature in self._present

    @property
    def lanes(self) -> int:
        """The float32s of a vector. LLVM splits it where registers are narrower."""
        return 16 if self.has("avx512bw") else 8

    @property
    def panel(self) -> int:
        """The outputs of a matrix whose weights lie together."""
        return 64 if self.lanes == 16 else 16

    @property
    def has_vnni(self) -> bool:
        return self.has("avx512vnni" if self.lanes == 16 else "avxvnni")

    @property
    def has_sdot(self) -> bool:
        return self.has("dotprod")

    @property
    def multiplies_bytes(self) -> bool:
        """Any other CPU works on them as floats."""
        return self.has("avx2") or self.has_sdot

    @property
    def weight_zero(self) -> int:
        """x86 multiplies unsigned bytes with signed ones, and Arm two signed ones."""
        return 0 if self.has_sdot else 128

    @property
    def weight_run(self) -> int:
        """The 8-bit weights of one output that lie together, for one instruction."""
        return 8 if self.has("i8mm") else 4

    @property
    def layout(self) -> tuple[object, ...]:
        """CPUs that agree in this can share packed weights, and get the same keys and values."""
        return self.lanes, self.weight_zero, self.weight_run, self.multiplies_bytes, self.has_vnni


@cache
def host() -> Target:
    triple = llvm.get_process_triple()
    if triple.startswith(("aarch64", "arm64")):
        return Target(triple, llvm.get_host_cpu_name(), ",".join(["+neon", *_arm_features()]))
    return Target(triple, llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())


def _arm_features() -> list[str]:
    """From the system, since LLVM lists none on macOS."""
    if sys.platform == "darwin":
        found = [_sysctl(f"hw.optional.arm.FEAT_{name}") for name in ("DotProd", "I8MM")]
    elif sys.platform == "win32":
        found = [ctypes.windll.kernel32.IsProcessorFeaturePresent(43), False]  # PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE
    else:
        capabilities = ctypes.CDLL(None).getauxval
        found = [capabilities(16) >> 20 & 1, capabilities(26) >> 13 & 1]  # HWCAP_ASIMDDP and HWCAP2_I8MM
    return [f"{'+' if is_there else '-'}{name}" for name, is_there in zip(("dotprod", "i8mm"), found, strict=True)]


def _sysctl(name: str) -> int:
    value, size = ctypes.c_int(0), ctypes.c_size_t(4)
    ctypes.CDLL(None).sysctlbyname(name.encode(), ctypes.byref(value), ctypes.byref(size), None, ctypes.c_size_t(0))
    return value.value
