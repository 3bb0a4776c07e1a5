"""Ops that sort, search and count."""

from typing import Any

import numpy as np
import tensorflow as tf

from .. import Array, Call, Draw, array, draws


def index_type(d: Draw) -> str:
    return d.choice("int32", "int64")


def members(d: Draw, shape: list[int], special: bool = True) -> Array:
    """TensorFlow hashes the two zeros of a 16-bit float apart, so those get only one."""
    x = d.tensor(d.dtype(), shape, special)
    return np.where(x == 0, np.zeros_like(x), x) if d.dtype().endswith("float16") else x


# Where NaN goes in an order is not defined, so the ordered inputs here have none.
@draws("TopKV2")
def top_k(d: Draw) -> Call:
    x = d.tensor(d.dtype(), d.shape(1, high=7), special=False)
    k = d.integer(0, x.shape[-1])
    return d.call(x, d.index(k, "Tk"), index_type=d.dtype("index_type"))


@draws("LowerBound", "UpperBound")
def bound(d: Draw) -> Call:
    rows = d.size()
    ordered = np.sort(d.tensor(d.dtype(), [rows, d.size(0, 7)], special=False))
    values = d.tensor(d.dtype(), [rows, d.size()], special=False)
    return d.call(ordered, values, out_type=index_type(d))


@draws("Bucketize")
def bucketize(d: Draw) -> Call:
    boundaries = sorted(d.integer(-6, 6) / 2 for _ in range(d.size()))
    return d.call(d.tensor(d.dtype()), boundaries=boundaries)


@draws("Unique", "UniqueWithCounts")
def unique(d: Draw) -> Call:
    return d.call(members(d, [d.size(0, 12)]), out_idx=index_type(d))


@draws("UniqueV2", "UniqueWithCountsV2")
def unique_slices(d: Draw) -> Call:
    x = members(d, d.shape(1, 3), special=False)
    axis = d.axis(x.ndim)
    if x.shape[axis]:
        x = np.take(x, d.integers([d.size(1, 6)], 0, x.shape[axis] - 1), axis)
    axes = [] if x.ndim == 1 and d.flip() else [axis]
    return d.call(x, array(axes, index_type(d)), out_idx=index_type(d))


@draws("ListDiff")
def list_diff(d: Draw) -> Call:
    x, y = members(d, [d.size(0, 9)]), members(d, [d.size(0, 9)])
    return d.call(x, y, out_idx=index_type(d))


@draws("Bincount")
def bincount(d: Draw) -> Call:
    values = d.integers(d.shape(), 0, 6)
    return d.call(values, d.size(0, 8), d.tensor(d.dtype(), d.choice(values.shape, [0])))


@draws("DenseBincount")
def dense_bincount(d: Draw) -> Call:
    dtype, is_binary = d.dtype(), d.flip(0.3)
    values = d.integers(d.shape(1, 2), 0, 6, d.dtype("Tidx"))
    weights = d.tensor(dtype, [0] if is_binary or d.flip() else values.shape)
    return d.call(values, d.index(d.size(0, 8), "Tidx"), weights, binary_output=is_binary)


def as_comparisons(node: Any, graph: Any) -> None:
    """A bucket is the number of boundaries below the value, not counting the last."""
    features = len(node.input) // 2
    with tf.Graph().as_default() as parts, parts.name_scope(f"{node.name}_parts"):
        given = [tf.compat.v1.placeholder(tf.float32) for _ in node.input]
        buckets = [
            tf.reduce_sum(tf.cast(ends[:-1] < values[:, None], tf.int32), axis=1)
            for values, ends in zip(given[:features], given[features:], strict=True)
        ]
        result = tf.identity_n(buckets)[0].op.node_def
    inputs = {x.op.name: name for x, name in zip(given, node.input, strict=True)}
    for part in parts.as_graph_def().node:
        part.input[:] = [inputs.get(name, name) for name in part.input]
        if part.name == result.name:
            part.name = node.name
            node.CopyFrom(part)
        elif part.name not in inputs:
            graph.node.append(part)


# Recent releases have no kernel for it.
@draws("BoostedTreesBucketize", stand_in=as_comparisons, spoil=False)
def bucketize_features(d: Draw) -> Call:
    features, count = d.size(1, 3), d.size(0, 9)
    values = [d.tensor("float32", [count]) for _ in range(features)]
    ends = [np.sort(d.tensor("float32", [d.size(0, 6)], special=False)) for _ in range(features)]
    return d.call(values, ends)
