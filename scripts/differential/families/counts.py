"""Counting the values in rows, and the edits between rows."""

from typing import Any

import numpy as np

from .. import Array, Call, Draw, array, constant, draws
from .ragged import nested_splits
from .sparse import sparse


def counted(d: Draw, dtype: str) -> tuple[list[Array], Array]:
    """The inputs that hold the values, and those values."""
    if d.op.startswith("Dense"):
        values = d.integers(d.shape(1, 2, high=6), 0, 6, dtype)
        return [values], values
    if d.op.startswith("Ragged"):
        splits, count = nested_splits(d, 1, "int64")
        values = d.integers([count], 0, 6, dtype)
        return [splits[0], values], values
    indices, _, shape = sparse(d, d.shape(1, 2, high=6), dtype, shuffled=True)
    values = d.integers([len(indices)], 0, 6, dtype)
    return [indices, values, shape], values


def weights(d: Draw, values: Array, attr: str) -> Array:
    return d.tensor(d.dtype(attr), values.shape if values.size and d.flip() else [0])


@draws("RaggedBincount", "SparseBincount")
def bincount(d: Draw) -> Call:
    dtype = d.choice("int32", "int64")
    inputs, values = counted(d, dtype)
    return d.call(*inputs, array(d.size(0, 8), dtype), weights(d, values, "T"), **d.flags())


@draws("DenseCountSparseOutput", "RaggedCountSparseOutput", "SparseCountSparseOutput")
def count_sparsely(d: Draw) -> Call:
    inputs, values = counted(d, d.dtype())
    lengths: dict[str, Any] = {
        name: d.choice(None, d.size(0, 9)) for name in ("minlength", "maxlength")
    }
    given = weights(d, values, "output_type")
    # TensorFlow infers the rank of dense values from weights of unknown size, which may be empty.
    if d.op.startswith("Dense"):
        given = constant(given)
    return d.call(*inputs, given, **lengths, **d.flags())


@draws("EditDistance")
def edit_distance(d: Draw) -> Call:
    rank = d.integer(2, 4)
    symbols = d.tensor(d.dtype(), [3])
    inputs = []
    for _ in range(2):
        indices, _, shape = sparse(d, [*d.shape(rank - 1, rank - 1, high=3), d.size(0, 7)])
        inputs += [indices, np.take(symbols, d.integers([len(indices)], 0, 2)), shape]
    return d.call(*inputs, **d.flags())
