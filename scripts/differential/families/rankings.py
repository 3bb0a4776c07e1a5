"""ApproxTopK and IsotonicRegression."""

from typing import Any

import numpy as np
import tensorflow as tf

from .. import Call, Draw, draws


# TensorFlow refuses an input of unknown rank.
@draws("ApproxTopK", excuse=r"within the range of \[1, -2\]")
def largest_in_rows(d: Draw) -> Call:
    x = d.tensor(d.dtype(), d.shape(1, 3, low=1, high=6), special=False)
    return d.call(x, k=d.integer(0, x.shape[-1]), recall_target=d.real(0.5, 1))


def by_sorting(inputs: list[Any], attrs: dict[str, Any]) -> list[Any]:
    axis, x = attrs["reduction_dimension"], inputs[0]
    order = list(range(x.shape.rank))
    order[axis], order[-1] = order[-1], order[axis]
    rows = tf.transpose(x, order)
    keys = tf.cast(rows, "float32") * (-1 if attrs["is_max_k"] else 1)
    indices = tf.argsort(keys, stable=True)[..., : attrs["k"]]
    values = tf.gather(rows, indices, batch_dims=x.shape.rank - 1)
    return [tf.transpose(values, order), tf.transpose(indices, order)]


# Only XLA runs it along other axes, or for the smallest. The oracle is a stable sort.
@draws("ApproxTopK", equivalent=by_sorting, spoil=False)
def extremes_along_any_axis(d: Draw) -> Call:
    x = d.tensor(d.dtype(), d.shape(1, 3, low=1, high=6), special=False)
    axis = d.axis(x.ndim)
    return d.call(x, k=d.integer(1, x.shape[axis]), reduction_dimension=axis, **d.flags())


@draws("IsotonicRegression")
def isotonic(d: Draw) -> Call:
    x = d.tensor(d.dtype(), d.shape(1, 3, high=7), special=False)
    # TensorFlow adds in the dtype of the result, whose rounding would decide near ties.
    if x.dtype.itemsize == 2:
        x = np.round(x).astype(x.dtype)
    return d.call(x, output_dtype=d.dtype("output_dtype"))
