"""Eigenvalues, the functions of a matrix, and matrices that are given by their diagonals."""

import numpy as np

from .. import Array, Call, Draw, Output, array, constant, draws
from ..dtypes import COMPLEX
from .linear_algebra import conditioned, matrices


def squares(d: Draw) -> Array:
    size = d.size(0, 5)
    return conditioned(d, d.shape(0, 2), size, size)


def real_gradient(d: Draw, call: Call) -> Call:
    """For an op whose gradient in TensorFlow lacks a conjugation."""
    return Call("StopGradient", call) if d.dtype() in COMPLEX else call


@draws("Eig")
def eigenpairs(d: Draw) -> tuple[Call | Output, ...]:
    """What is compared does not depend on the phases of the eigenvectors, which are free.

    Nor, for a real matrix, on the order in which the eigenvalues converge, which rounding decides.
    """
    is_wide = d.dtype() in ("float64", "complex128")
    real, wide = ("float64", "complex128") if is_wide else ("float32", "complex64")
    a = squares(d)
    call = d.call(a, Tout=wide, compute_v=d.flip())
    values: Call | Output = call.output(0)
    sizes = Call("ComplexAbs", values, Tout=real)
    if d.dtype() not in COMPLEX:
        values = Call("TopKV2", sizes, constant(a.shape[-1])).output(0)
    if not call.attrs["compute_v"]:
        return (values,)
    magnitudes = Call("ComplexAbs", call.output(1), Tout=real)
    return values, Call("BatchMatMulV2", magnitudes, Call("ExpandDims", sizes, constant(-1)))


@draws("MatrixExponential")
def exponential(d: Draw) -> Call:
    size = d.size(0, 5)
    return d.call(matrices(d, d.shape(0, 2), size, size))


@draws("MatrixLogarithm", "MatrixSquareRoot")
def root_or_logarithm(d: Draw) -> Call:
    a = squares(d)
    # An antisymmetric part makes the eigenvalues complex, and leaves their real parts positive.
    turn = d.uniform(d.dtype(), a.shape, -4, 4).real
    return real_gradient(d, d.call(a + turn - turn.swapaxes(-1, -2)))


@draws("CholeskyGrad", "BatchCholeskyGrad")
def cholesky_gradient(d: Draw) -> Call:
    factor = squares(d)
    return d.call(factor, d.tensor(d.dtype(), factor.shape, special=False))


@draws("BandedTriangularSolve", excuse="must not be an empty tensor")
def banded_solve(d: Draw) -> Call:
    size, batch = d.size(1, 6), d.shape(0, 2, low=1)
    bands = d.uniform(d.dtype(), [*d.broadcastable(batch), d.integer(1, size), size], 0.5, 2)
    if d.flip(0.1):
        bands[..., -1] = 0
    return d.call(bands, matrices(d, d.broadcastable(batch), size, d.size(1)), **d.flags())


@draws("TridiagonalMatMul", spoil=False)
def tridiagonal_product(d: Draw) -> Call:
    size, batch = d.size(1, 6), d.shape(0, 2)
    diagonals = [matrices(d, batch, 1, size) for _ in range(3)]
    return d.call(*diagonals, matrices(d, batch, size, d.size()))


@draws("TridiagonalSolve")
def tridiagonal_solve(d: Draw) -> Call:
    size, batch, attrs = d.size(0, 6), d.shape(0, 2), d.flags()
    # The largest diagonal is the main one, or the one below it, which makes rows swap.
    heavy = np.array([[0], [4], [d.choice(0, 6) * attrs["partial_pivoting"]]])
    diagonals = array(d.uniform(d.dtype(), [*batch, 3, size], -1, 0) + heavy, d.dtype())
    if d.dtype() not in COMPLEX and d.flip(0.15):
        diagonals[..., -1:] = 0
    return real_gradient(d, d.call(diagonals, matrices(d, batch, size, d.size()), **attrs))
