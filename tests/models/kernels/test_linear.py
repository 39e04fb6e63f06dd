import numpy as np
import pytest
from ml_dtypes import bfloat16

from fsm_call.models.kernels.matrices import Matrix, pack, padded
from fsm_call.models.kernels.program import Program


def product(matrix, target, x, out=None, added=None):
    program, out = Program(target), np.zeros((len(x), matrix.outputs), np.float32) if out is None else out.copy()
    matrix.multiply(program, x, out, np.zeros(2 * x.size, np.float32), added)
    program.run()
    return out


@pytest.mark.parametrize(("dtype", "is_int8"), [(np.float32, False), (bfloat16, False), (bfloat16, True)])
def test_against_numpy_in_float64(target, dtype, is_int8):
    rng = np.random.default_rng(0)
    weight = padded(rng.normal(size=(150, 200)).astype(dtype))
    bias, x = (rng.normal(size=size).astype(np.float32) for size in (192, (41, 256)))
    matrix, exact = Matrix(pack(weight, target, is_int8), bias, target), weight.astype(np.float64)
    wanted, whole = x @ exact.T + bias, product(matrix, target, x)
    assert np.linalg.norm(whole - wanted) < (0.02 if is_int8 else 1e-6) * np.linalg.norm(wanted)
    assert (matrix.rows([149, 0, 70]) - exact[[149, 0, 70]]).std() <= 0.006 * is_int8  # a step over the root of 12
    assert np.allclose(product(matrix, target, x, whole, 0.5), 1.5 * whole)
    for rows in range(1, 14):  # a row's result has the same bits in any batch
        assert (product(matrix, target, x[-rows:]) == whole[-rows:]).all()


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_sums_do_not_overflow(target, sign):
    matrix = Matrix(pack(np.ones((64, 64), np.float32), target, True), None, target)
    assert np.allclose(product(matrix, target, np.full((1, 64), sign, np.float32)), 64 * sign, rtol=0.02)


def test_one_large_number_does_not_wipe_out_the_others_of_its_block(target):
    rng = np.random.default_rng(0)
    weight, x = rng.normal(size=(64, 64)).astype(np.float32), rng.normal(size=(9, 64)).astype(np.float32)
    weight[:, 7], x[:, 7] = 0, 100
    error = product(Matrix(pack(weight, target, True), None, target), target, x) - x @ weight.T
    step = 100 / 127  # of plain rounding, whose error would be step / sqrt(12) for each of 64 numbers
    assert error.std() < 0.8 * 8 * step / 12**0.5
