"""The CPU that kernels are built for."""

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


@cache
def host() -> Target:
    return Target(llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())
