"""Products, decompositions and solvers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from ..case import Case, Fed, cases, compared_by, normal, positive_definite, uniform

REAL = "float32 float64"


def products() -> Iterator[Case]:
    a = uniform(-4, 4, 384, 384)
    yield from cases(
        "MatMul", f"{REAL} float16 bfloat16 int32 int64 complex64 complex128", a=a, b=a
    )
    yield from cases("MatMul transposed", f"{REAL} int32", a=a, b=a, transpose_b=True)
    large, dtypes = uniform(-4, 4, 1024, 1024), f"{REAL} int32 complex64"
    yield from cases("MatMul by a column", dtypes, a=large, b=uniform(-4, 4, 1024, 1))
    yield from cases("MatMul of a row", dtypes, a=uniform(-4, 4, 1, 1024), b=large)
    row = uniform(-4, 4, 1, 1024)
    yield from cases("MatMul of a row, transposed", REAL, a=row, b=large, transpose_b=True)
    yield from cases("MatMul of points", REAL, a=normal(100000, 3), b=normal(3, 3))
    for side, count in ((2, 50000), (4, 20000), (8, 5000), (16, 1000), (64, 64)):
        x = uniform(-4, 4, count, side, side)
        yield from cases(f"BatchMatMulV2 {side}x{side}", dtypes, x=x, y=x)
    yield from cases("BatchMatMulV2 of dots", REAL, x=normal(9999, 1, 64), y=normal(9999, 64, 1))
    heads = normal(4, 128, 8, 64)
    yield from cases("Einsum of attention", REAL, inputs=[heads, heads], equation="bqhd,bkhd->bhqk")
    yield from cases("Einsum of dots", REAL, inputs=[large, large], equation="ij,ij->i")
    yield from cases("Einsum outer", REAL, inputs=[normal(999), normal(999)], equation="i,j->ij")
    yield from cases("Cross", "float32", a=normal(100000, 3), b=normal(100000, 3))


def magnitudes(result: Any) -> Any:
    """Vectors have any sign, and those of close values mix. So only their norm is compared."""
    return np.linalg.norm(result, axis=-1)


def near_identity(*shape: int) -> Fed:
    return Fed(lambda random: random.uniform(-0.9, 0.9, shape) / shape[-1] + np.eye(shape[-1]))


def decompositions() -> Iterator[Case]:
    for shape in ((400, 400), (50, 32, 32), (5000, 3, 3)):
        size = "x".join(map(str, shape))
        dtypes = REAL + (" complex64" if len(shape) == 2 else "")
        x, regular, definite = normal(*shape), near_identity(*shape), positive_definite(*shape)
        yield from compared_by(magnitudes, cases(f"Svd {size}", dtypes, input=x))
        yield from cases(f"svd values {size}", REAL, tf.linalg.svd, tensor=x, compute_uv=False)
        yield from compared_by(
            magnitudes, cases(f"SelfAdjointEigV2 {size}", dtypes, input=definite)
        )
        yield from cases(f"eigvalsh {size}", REAL, tf.linalg.eigvalsh, tensor=definite)
        yield from cases(f"Qr {size}", dtypes, input=regular)
        yield from cases(f"Cholesky {size}", REAL, input=definite)
        for op in ("Lu", "MatrixInverse", "LogMatrixDeterminant"):
            yield from cases(f"{op} {size}", dtypes, input=regular)
        for op in ("MatrixSolve", "MatrixTriangularSolve"):
            yield from cases(f"{op} {size}", dtypes, matrix=regular, rhs=x)
        column = normal(*shape[:-1], 1)
        yield from cases(f"MatrixTriangularSolve {size} by 1", REAL, matrix=regular, rhs=column)
        fit = {"matrix": regular, "rhs": column, "l2_regularizer": 0.0}
        yield from cases(f"MatrixSolveLs {size}", REAL, **fit)
    yield from compared_by(magnitudes, cases("Svd 4000x50", REAL, input=normal(4000, 50)))
    yield from cases("Qr 4000x50", REAL, input=normal(4000, 50))
    fit = {"matrix": normal(2000, 100), "rhs": normal(2000, 1), "l2_regularizer": 0.0}
    yield from cases("MatrixSolveLs without Cholesky", REAL, fast=False, **fit)
    square = near_identity(128, 128)
    yield from compared_by(magnitudes, cases("eigvals", REAL, tf.linalg.eigvals, tensor=square))
    yield from cases("MatrixSquareRoot", REAL, input=square)
    yield from cases("expm", REAL, tf.linalg.expm, input=square)
    bands = Fed(lambda random: random.random((64, 3, 2000)) + np.array([[0], [4], [0]]))
    yield from cases("TridiagonalSolve", REAL, diagonals=bands, rhs=normal(64, 2000, 1))
