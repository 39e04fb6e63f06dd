import pytest

from fsm_call.kernels.target import Target, host

_AVX2 = "+avx2,+fma,+f16c"
_AVX512 = f"{_AVX2},+avx512f,+avx512bw,+avx512vl"
_FEATURES = {"generic": "", "avx2": _AVX2, "avxvnni": f"{_AVX2},+avxvnni", "avx512": _AVX512}
_FEATURES["avx512vnni"] = f"{_AVX512},+avx512vnni"


@pytest.fixture(params=_FEATURES)
def target(request):
    """Each kind of CPU that this one can stand in for."""
    features = _FEATURES[request.param]
    if not all(host().has(feature[1:]) for feature in features.split(",") if feature):
        pytest.skip(f"this CPU has no {request.param}")
    return Target(host().triple, "generic", features)
