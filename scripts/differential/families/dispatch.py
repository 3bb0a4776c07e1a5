"""Ops that choose a device or a variable, or whose work TensorFlow would schedule."""

from typing import Any

import tensorflow as tf

from .. import Call, Draw, Variable, draws
from ..dtypes import NUMBERS
from ..pipelines import traces


@draws("DeviceIndex")
def device_index(d: Draw) -> Call:
    names = ["CPU", "GPU", "TPU"]
    return d.call(device_names=[names[i] for i in d.permutation(3)[: d.integer(1, 3)]])


@draws("RefSelect", gradient=False)
def ref_select(d: Draw) -> Call:
    variables = [Variable(d.tensor(d.dtype())) for _ in range(d.integer(1, 3))]
    return d.call(d.integer(0, len(variables) - 1), variables)


# TensorFlow leaves the rows that no input has filled uninitialised, and loses strings.
@draws("ParallelConcat", spoil=False, excuse="must be fully defined")
def parallel_concat(d: Draw) -> Call:
    row, count = d.shape(0, 3, low=1), d.integer(1, 4)
    dtype = d.dtype(among=(*NUMBERS, "bool"))
    return d.call([d.tensor(dtype, [1, *row]) for _ in range(count)], shape=[count, *row])


@traces("BatchFunction")
def batch_function(d: Draw) -> Any:
    rows, depth = d.size(1, 8), d.size(1)
    weights = tf.constant(d.uniform("float32", [depth, d.size(1)], -2, 2))

    def layer(x: Any, ids: Any) -> Any:
        return tf.nn.relu(x @ weights), ids * 2

    sizes = d.choice(None, [2, 8])
    batched = tf.nondifferentiable_batch_function(1, 8, 100, sizes, autograph=False)(layer)
    x = tf.constant(d.uniform("float32", [rows, depth], -2, 2))
    return batched(x, tf.constant(d.integers([rows], -9, 9)))
