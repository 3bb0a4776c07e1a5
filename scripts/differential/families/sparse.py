"""Ops on sparse tensors and sets."""

from collections.abc import Sequence

import numpy as np

from .. import Array, Call, Draw, array, draws
from ..dtypes import INEXACT


def sparse(
    d: Draw, shape: Sequence[int], dtype: str = "", shuffled: bool = False
) -> tuple[Array, Array, Array]:
    indices = np.argwhere(d.rng.random(shape) < d.choice(0.0, 0.3, 0.5, 0.7, 1.0))
    if shuffled and d.flip():
        indices = indices[d.permutation(len(indices))]
    return indices, d.tensor(dtype or d.dtype(), [len(indices)]), array(shape, "int64")


@draws("SparseToDense")
def to_dense(d: Draw) -> Call:
    validates = d.flip()
    indices, values, shape = sparse(d, d.shape(1), shuffled=not validates)
    if len(shape) == 1 and d.flip():
        indices = indices[:, 0]
    # TensorFlow's gradient for a scalar has the wrong shape.
    if d.dtype() not in INEXACT and d.flip():
        values = d.tensor(d.dtype(), [])
    inputs = d.index(indices, "Tindices"), d.index(shape, "Tindices"), values
    return d.call(*inputs, d.tensor(d.dtype(), []), validate_indices=validates)


@draws("SparseReshape")
def reshape(d: Draw) -> Call:
    indices, _, shape = sparse(d, d.shape(1, low=1), "bool")
    cut = d.integer(0, len(shape))
    sizes = array([np.prod(shape[cut:]), *shape[:cut]], "int64")
    if d.flip():
        sizes[d.axis(len(sizes))] = -1
    return d.call(indices, shape, sizes)


@draws("SparseReorder")
def reorder(d: Draw) -> Call:
    return d.call(*sparse(d, d.shape(1), shuffled=True))


@draws("SparseFillEmptyRows")
def fill_empty_rows(d: Draw) -> Call:
    return d.call(*sparse(d, d.shape(1, 3), shuffled=True), d.tensor(d.dtype(), []))


@draws("SparseFillEmptyRowsGrad")
def fill_empty_rows_gradient(d: Draw) -> Call:
    grad = d.tensor(d.dtype(), [d.size(0, 6)])
    return d.call(d.permutation(len(grad))[: d.integer(0, len(grad))], grad)


@draws("SparseSlice", "SparseSliceGrad")
def sparse_slice(d: Draw) -> Call:
    indices, values, shape = sparse(d, d.shape(1, 3), shuffled=True)
    start, size = d.integers(shape.shape, 0, 2, "int64"), d.integers(shape.shape, 0, 5, "int64")
    if d.op == "SparseSlice":
        return d.call(indices, values, shape, start, size)
    inside = ((indices >= start) & (indices < start + size)).all(axis=1)
    return d.call(values[inside], indices, start, indices[inside] - start)


@draws("SparseSplit")
def split(d: Draw) -> Call:
    shape = d.shape(1, 3, low=1, high=5)
    axis = d.axis(len(shape))
    return d.call(axis, *sparse(d, shape, shuffled=True), num_split=d.integer(1, shape[axis]))


@draws("SparseConcat")
def concat(d: Draw) -> Call:
    shape = d.shape(1, 3)
    axis = d.axis(len(shape))
    parts = []
    for _ in range(d.integer(2, 3)):
        shape[axis] = d.size()
        parts.append(sparse(d, shape, shuffled=True))
    return d.call(*zip(*parts, strict=True), concat_dim=axis)


@draws("SparseAdd")
def add(d: Draw) -> Call:
    shape = d.shape(1, 3)
    real = {"complex64": "float32", "complex128": "float64"}.get(d.dtype(), d.dtype())
    return d.call(*sparse(d, shape), *sparse(d, shape), array(d.choice(0, 0, 1, 3), real))


@draws("SparseTensorDenseAdd")
def add_dense(d: Draw) -> Call:
    indices, values, shape = sparse(d, d.shape(1), shuffled=True)
    dense = d.tensor(d.dtype(), shape)
    return d.call(d.index(indices, "Tindices"), values, d.index(shape, "Tindices"), dense)


# TensorFlow does not broadcast a size of 1 to 0.
@draws(
    "SparseDenseCwiseAdd",
    "SparseDenseCwiseMul",
    "SparseDenseCwiseDiv",
    excuse=r"incompatible shapes: \[(\d+,)*0",
)
def combine_with_dense(d: Draw) -> Call:
    shape = d.shape(1)
    dense = d.uniform(d.dtype(), d.broadcastable(shape), 1, 5)
    return d.call(*sparse(d, shape, shuffled=True), dense)


@draws("SparseReduceSum", "SparseReduceMax", "SparseReduceSumSparse", "SparseReduceMaxSparse")
def reduce(d: Draw) -> Call:
    shape = d.shape(1)
    indices, _, sizes = sparse(d, shape, shuffled=True)
    values = d.tensor(d.dtype(), [len(indices)], special="Max" not in d.op)
    axes = d.choice(d.axes(len(shape)), d.axis(len(shape)))
    return d.call(indices, values, sizes, axes, keep_dims=d.flip())


@draws("SparseSoftmax")
def softmax(d: Draw) -> Call:
    return d.call(*sparse(d, d.shape(2)))


@draws("SparseTensorDenseMatMul")
def matmul(d: Draw) -> Call:
    flags = d.flags()
    rows, inner, columns = d.size(), d.size(), d.choice(d.size(), 40)
    a_shape = [inner, rows] if flags["adjoint_a"] else [rows, inner]
    indices, values, shape = sparse(d, a_shape, shuffled=True)
    b = d.tensor(d.dtype(), [columns, inner] if flags["adjoint_b"] else [inner, columns])
    return d.call(d.index(indices, "Tindices"), values, shape, b, **flags)


@draws("SparseCross", "SparseCrossV2")
def cross(d: Draw) -> Call:
    rows, dtypes = d.size(), ("int64", "string")
    columns = [sparse(d, [rows, d.size()], d.choice(*dtypes)) for _ in range(d.integer(0, 2))]
    dense = [d.tensor(d.choice(*dtypes), [rows, d.size()]) for _ in range(d.integer(0, 2))]
    inputs = [*([column[part] for column in columns] for part in range(3)), dense]
    if d.op == "SparseCrossV2":
        return d.call(*inputs, d.choice("_X_", "", "-"))
    hashes = d.flip()
    return d.call(
        *inputs,
        hashed_output=hashes,
        num_buckets=d.choice(0, 100),
        hash_key=d.choice(956888297470, -5),
        out_type="int64" if hashes else "string",
        internal_type="int64",
    )


@draws("SparseCrossHashed")
def hashed_cross(d: Draw) -> Call:
    rows, is_strong = d.size(), d.flip()
    columns = [
        sparse(d, [rows, d.size()], d.choice("int64", "string")) for _ in range(d.integer(0, 2))
    ]
    # For the strong hash, TensorFlow takes a number in a dense column for an address.
    dtypes = ("string",) if is_strong else ("int64", "string")
    dense = [d.tensor(d.choice(*dtypes), [rows, d.size()]) for _ in range(d.integer(0, 2))]
    parts = ([column[part] for column in columns] for part in range(3))
    return d.call(*parts, dense, d.choice(0, 100), is_strong, d.tensor("int64", [2]))


@draws("SparseSparseMaximum", "SparseSparseMinimum")
def extremes(d: Draw) -> Call:
    shape = d.shape(1, 3)
    return d.call(*sparse(d, shape), *sparse(d, shape))


@draws("SetSize")
def set_size(d: Draw) -> Call:
    return d.call(*sparse(d, [*d.shape(1, 3), d.size(0, 8)]), **d.flags())


@draws("DenseToDenseSetOperation", "DenseToSparseSetOperation", "SparseToSparseSetOperation")
def set_operation(d: Draw) -> Call:
    batch = d.shape(1, 3)
    sets: list[Array] = []
    for kind in d.op.split("To"):
        shape = [*batch, d.size(0, 8)]
        sets += sparse(d, shape) if kind.startswith("Sparse") else [d.tensor(d.dtype(), shape)]
    return d.call(*sets, set_operation=d.choice("a-b", "b-a", "intersection", "union"))
