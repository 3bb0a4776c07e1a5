"""Reductions over segments of rows."""

from typing import Any

import numpy as np

from .. import Array, Call, Draw, array, draws
from ..dtypes import COMPLEX, NUMBERS


def rows(d: Draw, min_rank: int) -> Array:
    """Products and quotients of complex infinities depend on the compiler."""
    return d.tensor(d.dtype(), d.shape(min_rank), special=d.dtype() not in COMPLEX)


def sorted_ids(d: Draw, count: int) -> Array:
    return np.sort(d.integers([count], 0, 4))


@draws("SegmentSum", "SegmentMean", "SegmentProd", "SegmentMax", "SegmentMin")
def sorted_segments(d: Draw) -> Call:
    data = rows(d, 1)
    return d.call(data, d.index(sorted_ids(d, len(data)), "Tindices"))


@draws("UnsortedSegmentSum", "UnsortedSegmentProd", "UnsortedSegmentMax", "UnsortedSegmentMin")
def unsorted_segments(d: Draw) -> Call:
    data = rows(d, 0)
    count = d.size()
    ids = d.integers(data.shape[: d.integer(0, data.ndim)], -1, count - 1, d.dtype("Tindices"))
    return d.call(data, ids, array(count, d.choice("int32", "int64")))


def as_unsorted(node: Any, _graph: Any) -> None:
    node.op = "Unsorted" + node.op.removesuffix("V2")


# Only XLA runs these. Unlike their stand-ins, it drops an id that is too high.
@draws(
    *("SegmentSumV2", "SegmentProdV2", "SegmentMaxV2", "SegmentMinV2"),
    stand_in=as_unsorted,
    excuse="is out of range",
)
def counted_segments(d: Draw) -> Call:
    d.dtype(among=NUMBERS)
    data = rows(d, 1)
    ids = d.index(sorted_ids(d, len(data)), "Tindices")
    return d.call(data, ids, d.index(d.integer(5, 7), "Tnumsegments"))


@draws(
    *(
        f"SparseSegment{kind}{form}"
        for kind in ("Sum", "Mean", "SqrtN")
        for form in ("", "WithNumSegments")
    )
)
def sparse_segments(d: Draw) -> Call:
    # Without indices, TensorFlow's gradient is uninitialised memory.
    count = d.size(1, 6)
    data = d.tensor(d.dtype(), [d.size(1), *d.shape(0, 3)])
    indices = d.integers([count], 0, len(data) - 1, d.dtype("Tidx"))
    inputs = [data, indices, d.index(sorted_ids(d, count), "Tsegmentids")]
    if d.op.endswith("WithNumSegments"):
        inputs.append(d.index(d.integer(5, 7), "Tnumsegments"))
    return d.call(*inputs)


@draws("SparseSegmentSumGrad", "SparseSegmentMeanGrad", "SparseSegmentSqrtNGrad")
@draws("SparseSegmentSumGradV2", "SparseSegmentMeanGradV2", "SparseSegmentSqrtNGradV2")
def sparse_segment_gradient(d: Draw) -> Call:
    count, size = d.size(1, 6), d.size(1)
    ids = sorted_ids(d, count)
    grad = d.tensor(d.dtype(), [ids.max() + 1, *d.shape(0, 2)])
    indices = d.integers([count], 0, size - 1, d.dtype("Tidx"))
    return d.call(grad, indices, d.index(ids, "Tsegmentids"), size)
