"""Ops that read or write the slices that indices name."""

import numpy as np

from .. import Array, Call, Draw, Variable, array, draws, dtype_of
from ..dtypes import COMPLEX
from .arrays import slicing


def values(d: Draw, dtype: str, shape: list[int]) -> Array:
    """In TensorFlow it varies whether NaN wins an extreme, and what complex infinities give."""
    is_defined = not d.op.endswith(("Min", "Max")) and dtype not in COMPLEX
    return d.tensor(dtype, shape, special=is_defined)


def operand(d: Draw, min_rank: int = 1, low: int = 1) -> Array:
    names = {attr.name for attr in d.signature.attr} & {"T", "Tparams", "dtype"}
    return values(d, d.dtype(names.pop()), d.shape(min_rank, low=low))


def held(d: Draw, x: Array) -> Array | Variable:
    """The tensor in the form that the op's first input takes."""
    first = d.signature.input_arg[0]
    return Variable(x) if first.is_ref or not first.type_attr else x


def coordinates(d: Draw, x: Array, least: int) -> tuple[Array, list[int]]:
    """Indices of slices of x, and the shape of those slices together.

    There are at least `least` coordinates in each index, and as many axes before those.
    """
    outer, depth = d.shape(least, 2), d.integer(least, x.ndim)
    indices = (
        d.rng.integers(x.shape[:depth], size=[*outer, depth]) if depth else np.zeros([*outer, 0])
    )
    return d.index(indices, "Tindices"), [*outer, *x.shape[depth:]]


@draws("Gather", "GatherV2", "ResourceGather")
def gather(d: Draw) -> Call:
    x = operand(d, low=0)
    axis = 0 if d.op == "Gather" else d.integer(0, x.ndim - 1)
    batch = axis if d.op == "ResourceGather" else d.integer(0, axis)
    shape = [*x.shape[:batch], *d.shape(0, 2)]
    indices = d.integers(shape, 0, x.shape[axis] - 1, d.dtype("Tindices"))
    if d.op == "Gather":
        return d.call(x, indices)
    if d.op == "ResourceGather":
        return d.call(Variable(x), indices, batch_dims=batch, dtype=dtype_of(x))
    return d.call(x, indices, d.index(d.choice(axis, axis - x.ndim), "Taxis"), batch_dims=batch)


@draws("GatherNd", "ResourceGatherNd")
def gather_nd(d: Draw) -> Call:
    x = operand(d)
    dtype = dtype_of(x) if d.op == "ResourceGatherNd" else None
    return d.call(held(d, x), coordinates(d, x, least=0)[0], dtype=dtype)


@draws(
    *(
        f"{prefix}Scatter{update}"
        for prefix in ("", "Resource")
        for update in ("Update", "Add", "Sub", "Mul", "Div", "Min", "Max")
    )
)
def scatter_rows(d: Draw) -> Call:
    x = operand(d)
    indices = d.integers(d.shape(0, 2), 0, len(x) - 1, d.dtype("Tindices"))
    shape = [] if d.flip(0.2) else [*indices.shape, *x.shape[1:]]
    is_division = d.op.endswith("Div")
    updates = d.uniform(dtype_of(x), shape, 1, 4) if is_division else values(d, dtype_of(x), shape)
    return d.call(Variable(x), indices, updates)


@draws(
    *(
        f"{prefix}{update}"
        for prefix in ("ScatterNd", "ResourceScatterNd", "TensorScatter")
        for update in ("Update", "Add", "Sub", "Min", "Max")
    ),
    "ScatterNdNonAliasingAdd",
    "ScatterNd",
    excuse=r"shape=\[(\d+,)*0|^Shape must be at least rank 1|updates: \[(\d+,)*0",
)
def scatter_slices(d: Draw) -> Call:
    x = operand(d)
    indices, shape = coordinates(d, x, least=1)
    updates = values(d, dtype_of(x), shape)
    if d.op == "ScatterNd":
        return d.call(indices, updates, d.index(x.shape, "Tindices"))
    call = d.call(held(d, x), indices, updates)
    if d.op != "TensorScatterUpdate":
        return call
    # TensorFlow gives a gradient to an update that a later one overwrites.
    places = np.reshape(indices, [-1, np.shape(indices)[-1]])
    return call if len(np.unique(places, axis=0)) == len(places) else Call("StopGradient", call)


@draws("StridedSliceAssign", "ResourceStridedSliceAssign", "TensorStridedSliceUpdate")
def assign_slice(d: Draw) -> Call:
    x = operand(d, min_rank=0, low=0)
    bounds, masks, result = slicing(d, x)
    value = d.tensor(dtype_of(x), d.broadcastable(result.shape))
    return d.call(held(d, x), *bounds, value, **masks)


# TensorFlow would write to the constant or feed itself, so it gets a copy.
@draws("InplaceUpdate", "InplaceAdd", "InplaceSub")
def inplace(d: Draw) -> Call:
    x = operand(d, low=0)
    rows = d.integers([d.size()], -6, 6)
    return d.call(Call("DeepCopy", x), rows, d.tensor(dtype_of(x), [len(rows), *x.shape[1:]]))


@draws("DynamicPartition")
def partition(d: Draw) -> Call:
    x, count = operand(d, min_rank=0, low=0), d.integer(1, 3)
    partitions = d.integers(x.shape[: d.integer(0, x.ndim)], 0, count - 1)
    return d.call(x, partitions, num_partitions=count)


# Every row is named, since TensorFlow leaves the others uninitialised.
@draws("DynamicStitch", "ParallelDynamicStitch")
def stitch(d: Draw) -> Call:
    shapes = [d.shape(0, 2) for _ in range(d.integer(1, 3))]
    counts = [int(np.prod(shape)) for shape in shapes]
    order = array(d.permutation(sum(counts)), "int32")
    if d.op == "DynamicStitch" and d.flip():
        order //= 2
    pieces = np.split(order, np.cumsum(counts)[:-1])
    indices = [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]
    row = d.shape(0, 2)
    return d.call(indices, [d.tensor(d.dtype(), shape + row) for shape in shapes])
