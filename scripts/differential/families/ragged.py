"""Ops on ragged tensors."""

import numpy as np

from .. import Array, Call, Draw, array, draws
from .sparse import sparse


def nested_splits(d: Draw, ragged_rank: int, dtype: str) -> tuple[list[Array], int]:
    """The row splits, and the number of values that they take."""
    splits, rows = [], d.size()
    for _ in range(ragged_rank):
        splits.append(array(np.cumsum([0, *d.integers([rows], 0, 3)]), dtype))
        rows = int(splits[-1][-1])
    return splits, rows


def ragged(d: Draw, value_attr: str, min_ragged_rank: int = 1) -> tuple[list[Array], Array]:
    dtype = d.dtype(value_attr)
    splits, count = nested_splits(d, d.integer(min_ragged_rank, 3), d.choice("int32", "int64"))
    return splits, d.tensor(dtype, [count, *d.shape(0, 2)])


@draws("RaggedRange")
def ragged_range(d: Draw) -> Call:
    rows = d.size()
    start, limit = (d.uniform(d.dtype(), d.choice([], [rows]), -6, 6) for _ in range(2))
    delta = d.uniform(d.dtype(), d.choice([], [rows]), 1, 3) * d.choice(1, -1)
    return d.call(start, limit, delta, Tsplits=d.dtype("Tsplits"))


@draws("RaggedGather")
def gather(d: Draw) -> Call:
    splits, values = ragged(d, "Tvalues")
    rows = len(splits[0]) - 1
    indices = d.integers(d.shape(0, 3) if rows else [0], 0, rows - 1, d.dtype("Tindices"))
    return d.call(splits, values, indices, OUTPUT_RAGGED_RANK=len(splits) + indices.ndim - 1)


@draws("RaggedTensorToSparse")
def to_sparse(d: Draw) -> Call:
    return d.call(*ragged(d, "T"))


# TensorFlow holds a default of lower rank against the wrong axes.
@draws("RaggedTensorToTensor", excuse="default_value.shape")
def to_dense(d: Draw) -> Call:
    splits, values = ragged(d, "T")
    types, partitions = ["ROW_SPLITS"] * len(splits), splits
    if d.flip():
        types = ["FIRST_DIM_SIZE"] + ["VALUE_ROWIDS"] * len(splits)
        ids = [np.repeat(np.arange(len(s) - 1, dtype=s.dtype), np.diff(s)) for s in splits]
        partitions = [np.array(len(splits[0]) - 1, splits[0].dtype), *ids]
    sizes = [d.choice(-1, d.size()) for _ in range(len(splits) + 1)] + list(values.shape[1:])
    shape = d.index(d.choice(sizes, -1), "Tshape")
    default = d.tensor(d.dtype(), d.broadcastable(values.shape[1:]))
    return d.call(shape, values, default, partitions, row_partition_types=types)


# TensorFlow's shape function wants a scalar where a dense tensor is cut into rows.
@draws("RaggedTensorToVariant", "RaggedTensorFromVariant", excuse="must be rank 0")
def through_variants(d: Draw) -> Call:
    splits, values = ragged(d, "Tvalues", min_ragged_rank=0)
    is_batched = d.flip()
    splits_type = splits[0].dtype.name if splits else "int64"
    encoded = Call(
        "RaggedTensorToVariant", splits, values, batched_input=is_batched, Tsplits=splits_type
    )
    outer = int(is_batched)
    inner = max(len(splits) - outer, 0)
    if splits and d.flip():
        encoded, outer = Call("Pack", [encoded, encoded]), outer + 1
    return Call(
        "RaggedTensorFromVariant",
        encoded,
        input_ragged_rank=d.choice(inner, -1),
        output_ragged_rank=inner + outer if splits else 0,
        Tvalues=d.dtype("Tvalues"),
        Tsplits=splits_type,
    )


@draws("RaggedTensorToVariantGradient", spoil=False)
def variant_gradient(d: Draw) -> Call:
    splits, values = ragged(d, "Tvalues")
    encoded = Call("RaggedTensorToVariant", splits, values, batched_input=d.flip())
    return d.call(encoded, splits[0], list(values.shape), Tvalues=d.dtype("Tvalues"))


@draws("RaggedFillEmptyRows")
def fill_empty_rows(d: Draw) -> Call:
    # Without rows, TensorFlow's row ids are a matrix, against its own shape function.
    rows = d.size(1, 6)
    ids = d.integers([d.size()], 0, rows - 1, "int64")
    values = d.tensor(d.dtype(), ids.shape)
    return d.call(np.sort(ids) if d.flip() else ids, values, rows, d.tensor(d.dtype(), []))


@draws("RaggedFillEmptyRowsGrad")
def fill_empty_rows_gradient(d: Draw) -> Call:
    grad = d.tensor(d.dtype(), [d.size(0, 6)])
    return d.call(d.permutation(len(grad))[: d.integer(0, len(grad))], grad)


@draws("RaggedCross")
def cross(d: Draw) -> Call:
    rows, hashes, dtypes = d.size(), d.flip(), ("int64", "string")
    order = "".join(d.choice(*"RSD") for _ in range(d.integer(1, 4)))
    splits = [
        array(np.cumsum([0, *d.integers([rows], 0, 3)]), d.choice("int32", "int64"))
        for _ in range(order.count("R"))
    ]
    values = [d.tensor(d.choice(*dtypes), [ends[-1]]) for ends in splits]
    columns = [sparse(d, [rows, d.size()], d.choice(*dtypes)) for _ in range(order.count("S"))]
    return d.call(
        values,
        splits,
        *([column[part] for column in columns] for part in range(3)),
        [d.tensor(d.choice(*dtypes), [rows, d.size()]) for _ in range(order.count("D"))],
        input_order=order,
        hashed_output=hashes,
        num_buckets=d.choice(0, 100),
        hash_key=d.choice(956888297470, -5),
        out_values_type="int64" if hashes else "string",
        out_row_splits_type=d.choice("int32", "int64"),
    )
