"""Convolutions and the other layers of networks."""

from collections.abc import Iterator
from typing import Any

import tensorflow as tf

from ..case import Case, cases, indices, normal, uniform

FLOATS = "float32 float64 float16"
SHAPE = [2, 56, 56, 64]
IMAGES = normal(*SHAPE)
SAME: dict[str, Any] = {"strides": [1, 1, 1, 1], "padding": "SAME"}


def convolutions() -> Iterator[Case]:
    shape, sizes = [1, 40, 40, 64], [3, 3, 64, 64]
    x, weights, real = uniform(-3, 3, *shape), uniform(-3, 3, *sizes), "float32 float64"
    yield from cases("Conv2D", f"{FLOATS} bfloat16 int32", input=x, filter=weights, **SAME)
    yield from cases("Conv2D 1x1", FLOATS, input=IMAGES, filter=normal(1, 1, 64, 64), **SAME)
    photo = normal(1, 224, 224, 3)
    yield from cases("Conv2D of 3 channels", real, input=photo, filter=normal(3, 3, 3, 32), **SAME)
    grey = normal(1, 400, 400, 1)
    yield from cases("Conv2D of 1 channel", real, input=grey, filter=normal(5, 5, 1, 1), **SAME)
    back = {"out_backprop": x, **SAME}
    yield from cases("Conv2DBackpropInput", real, input_sizes=shape, filter=weights, **back)
    yield from cases("Conv2DBackpropFilter", real, input=x, filter_sizes=sizes, **back)
    op, sizes = "DepthwiseConv2dNative", [3, 3, 64, 1]
    yield from cases(op, FLOATS, input=x, filter=normal(*sizes), **SAME)
    yield from cases(f"{op}BackpropInput", real, input_sizes=shape, filter=normal(*sizes), **back)
    yield from cases(f"{op}BackpropFilter", real, input=x, filter_sizes=sizes, **back)
    volume = {"input": normal(1, 16, 16, 16, 16), "strides": [1] * 5, "padding": "SAME"}
    yield from cases("Conv3D", real, filter=normal(3, 3, 3, 16, 32), **volume)
    yield from cases("MaxPool3D", "float32", ksize=[1, 2, 2, 2, 1], **volume)
    yield from cases(
        "Dilation2D", "float32", input=x, filter=normal(3, 3, 64), rates=[1] * 4, **SAME
    )
    window: dict[str, Any] = {"ksizes": [1, 3, 3, 1], "rates": [1] * 4, **SAME}
    yield from cases("ExtractImagePatches", "float32", images=x, **window)


def pooled_gradient(pool: Any, x: Any, gradient: Any) -> Any:
    return tf.gradients(pool(x, 3, 2, "SAME"), x, gradient)


def layers() -> Iterator[Case]:
    window: dict[str, Any] = {"ksize": [1, 3, 3, 1], "strides": [1, 2, 2, 1], "padding": "SAME"}
    yield from cases("MaxPool", FLOATS, input=IMAGES, **window)
    yield from cases("AvgPool", FLOATS, value=IMAGES, **window)
    yield from cases("MaxPoolWithArgmax", "float32", input=IMAGES, **window)
    for op, pool in (("MaxPoolGrad", tf.nn.max_pool2d), ("AvgPoolGrad", tf.nn.avg_pool2d)):
        yield from cases(
            op,
            "float32 float64",
            pooled_gradient,
            pool=pool,
            x=IMAGES,
            gradient=normal(2, 28, 28, 64),
        )
    channel = uniform(1, 2, 64, dtype="float32")
    statistics = {"scale": channel, "offset": channel, "mean": channel, "variance": channel}
    for title, is_training in (("in training", True), ("in inference", False)):
        yield from cases(
            f"FusedBatchNormV3 {title}",
            "float32 float16",
            lambda **arguments: tf.raw_ops.FusedBatchNormV3(**arguments)[0],
            x=IMAGES,
            is_training=is_training,
            **statistics,
        )
    yield from cases(
        "FusedBatchNormGrad",
        "float32",
        lambda **arguments: tf.raw_ops.FusedBatchNormGrad(**arguments)[:3],
        y_backprop=IMAGES,
        x=IMAGES,
        scale=channel,
        reserve_space_1=channel,
        reserve_space_2=channel,
    )
    yield from cases("LRN", "float32", input=IMAGES)
    yield from cases("BiasAdd", FLOATS, value=IMAGES, bias=normal(64))
    yield from cases("BiasAddGrad", FLOATS, out_backprop=IMAGES)
    logits = normal(512, 1000)
    for op in ("Softmax", "LogSoftmax"):
        yield from cases(op, FLOATS, logits=logits)
    yield from cases("Softmax of short rows", "float32", logits=normal(100000, 4))
    op, real = "SoftmaxCrossEntropyWithLogits", "float32 float64"
    yield from cases(op, real, features=logits, labels=uniform(0, 0.002, 512, 1000))
    yield from cases(f"Sparse{op}", real, features=logits, labels=indices(1000, 512))
    state, peephole = normal(32, 128), normal(128)
    cell = {"cs_prev": state, "h_prev": state, "wci": peephole, "wcf": peephole, "wco": peephole}
    weights = {"w": uniform(-0.1, 0.1, 256, 512), "b": normal(512)}
    yield from cases(
        "BlockLSTM", "float32", seq_len_max=20, x=normal(20, 32, 128), **cell, **weights
    )
