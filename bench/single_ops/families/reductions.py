"""Ops that combine or order many elements."""

from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from ..case import Case, ascending, cases, flags, indices, normal, uniform

N = 1 << 20
AXES = {"all": [0, 1], "rows": 1, "columns": 0}


def reductions() -> Iterator[Case]:
    x = uniform(0, 2, 1024, 1024)
    for part, axis in AXES.items():
        for op in ("Sum", "Max"):
            yield from cases(f"{op} of {part}", "float32 float64 int32 int64", input=x, axis=axis)
        yield from cases(f"Max of {part}", "float16 uint8", input=x, axis=axis)
        yield from cases(f"Mean of {part}", "float32 float64 bfloat16", input=x, axis=axis)
        yield from cases(f"Sum of {part}", "complex64", input=x, axis=axis)
        near_one = uniform(0.9999, 1.0001, 512, 512)
        yield from cases(f"Prod of {part}", "float32 float64", input=near_one, axis=axis)
        yield from cases(f"EuclideanNorm of {part}", "float32", input=x, axis=axis)
        yield from cases(f"Any of {part}", "bool", input=flags(1024, 1024), axis=axis)
    yield from cases("Sum of short rows", "float32 float64", input=normal(N // 4, 4), axis=1)
    yield from cases("Sum of few columns", "float32 float64", input=normal(N // 4, 4), axis=0)
    yield from cases("Sum of a middle axis", "float32", input=normal(64, 256, 64), axis=1)
    yield from cases("Sum of outer axes", "float32", input=normal(64, 256, 64), axis=[0, 2])
    yield from cases("L2Loss", "float32 float64", t=normal(N))
    for part, axis in (("rows", 1), ("columns", 0)):
        values = uniform(-99, 99, 1024, 1024)
        dtypes = "float32 float64 float16 int32"
        yield from cases(f"ArgMax of {part}", dtypes, input=values, dimension=axis)
        yield from cases(f"Cumsum of {part}", "float32 float64 int32", x=x, axis=axis)
        yield from cases(f"CumulativeLogsumexp of {part}", "float32", x=normal(256, 256), axis=axis)


def segments() -> Iterator[Case]:
    rows, dtypes = 16384, "float32 float64"
    data, ids = normal(rows, 64), ascending(1000, rows)
    for op in ("SegmentSum", "SegmentMean", "SegmentMax"):
        yield from cases(op, dtypes, data=data, segment_ids=ids)
    for op in ("UnsortedSegmentSum", "UnsortedSegmentMax"):
        yield from cases(op, dtypes, data=data, segment_ids=indices(999, rows), num_segments=999)
    scalars = {"data": normal(N), "segment_ids": indices(999, N), "num_segments": 999}
    yield from cases("UnsortedSegmentSum of scalars", "float32", **scalars)
    for op in ("SparseSegmentSum", "SparseSegmentMean"):
        yield from cases(op, dtypes, data=data, indices=indices(rows, rows), segment_ids=ids)
    yield from cases("Bincount", "float32", arr=indices(999, N), size=999, weights=normal(N))
    yield from cases(
        "HistogramFixedWidth", "float32", values=normal(N), value_range=[-4.0, 4.0], nbins=99
    )


def searches() -> Iterator[Case]:
    scores = normal(32, 30000)
    yield from cases("TopKV2 of 10", "float32 float64", input=scores, k=10)
    yield from cases("TopKV2 of 1", "float32", input=scores, k=1)
    yield from cases("TopKV2 of 1000", "float32", input=scores, k=1000)
    yield from cases("sort", "float32 int32", tf.sort, values=uniform(0, 1e6, N // 8))
    yield from cases("NthElement", "float32", input=scores, n=15000)
    yield from cases("InTopKV2", "float32", predictions=scores, targets=indices(30000, 32), k=5)
    yield from cases("Unique", "int32 int64 float32", x=uniform(0, 50000, N // 4))
    yield from cases("Where", "bool", condition=flags(1024, 1024))
    edges = np.linspace(-3, 3, 100).tolist()
    yield from cases("Bucketize", "float32", input=normal(N // 4), boundaries=edges)
    sought = {"sorted_sequence": ascending(99, 9999, None), "values": uniform(0, 99, N // 8)}
    yield from cases("searchsorted", "float32", tf.searchsorted, **sought)
