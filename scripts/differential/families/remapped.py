"""The fused ops of Grappler's remapper, as far as TensorFlow runs them without oneDNN."""

from typing import Any

import tensorflow as tf

from .. import Array, Call, Draw, Output, draws
from .windows import window


def tail(d: Draw, steps: list[str], channels: int) -> tuple[list[Array], dict[str, Any]]:
    """The arguments of the steps, and their attrs."""
    count = 4 if steps[0] == "FusedBatchNorm" else 1
    arguments = [d.uniform(d.dtype(), [channels], 0.5 if i == 3 else -2, 2) for i in range(count)]
    attrs = {"epsilon": d.real(0, 0.1), "leakyrelu_alpha": d.real(0, 1)}
    return arguments, {"fused_ops": steps, "num_args": count, **attrs}


def activation(d: Draw, *others: str) -> list[str]:
    return [d.choice("Relu", "Relu6", "Elu", "LeakyRelu", *others)] if d.flip(0.8) else []


@draws("_FusedMatMul", spoil=False)
def product(d: Draw) -> Call:
    dtype = d.dtype(among=("float32",))
    flips_a, flips_b, depth, columns = d.flip(), d.flip(), d.size(1), d.size(1)
    a = d.tensor(dtype, [d.size(1), depth][:: -1 if flips_a else 1], special=False)
    b = d.tensor(dtype, [depth, columns][:: -1 if flips_b else 1], special=False)
    arguments, attrs = tail(d, ["BiasAdd", *activation(d, "Tanh", "Sigmoid")], columns)
    return d.call(a, b, arguments, transpose_a=flips_a, transpose_b=flips_b, **attrs)


@draws("_FusedConv2D", spoil=False)
def convolution(d: Draw) -> Call:
    dtype = d.dtype(among=("float32", "float64"))
    w, channels, filters = window(d), d.size(1), d.size(1)
    x = d.tensor(dtype, w.input_shape(channels), special=False)
    weights = d.tensor(dtype, [*w.taps, channels, filters], special=False)
    arguments, attrs = tail(d, [d.choice("BiasAdd", "FusedBatchNorm"), *activation(d)], filters)
    return d.call(x, weights, arguments, [], **w.attrs(), **attrs)


def as_parts(node: Any, graph: Any) -> None:
    norm = graph.node.add(name=f"{node.name}_norm", op="FusedBatchNormV3", input=node.input[:5])
    for name in ("T", "U", "epsilon", "is_training"):
        norm.attr[name].CopyFrom(node.attr[name])
    terms = [norm.name, *node.input[5:]]
    total = graph.node.add(name=f"{node.name}_sum", op="AddN", input=terms)
    total.attr["N"].i = len(terms)
    node.op = node.attr["activation_mode"].s.decode()
    node.input[:] = [total.name]
    node.ClearField("attr")
    total.attr["T"].type = node.attr["T"].type = norm.attr["T"].type


# Only oneDNN's and cuDNN's kernels run it.
@draws("_FusedBatchNormEx", stand_in=as_parts, spoil=False)
def batch_norm(d: Draw) -> Output:
    x = d.tensor("float32", d.shape(4, 4, low=2), special=False)
    parameters = [d.uniform("float32", x.shape[3:], low, 2) for low in (-2, -2, -2, 0.5)]
    side = [d.tensor("float32", x.shape, special=False)] * d.integer(0, 1)
    attrs = {"activation_mode": d.choice("Identity", "Relu"), "epsilon": d.real(0.001, 0.1)}
    return d.call(x, *parameters, side, **attrs, **d.flags()).output(0)


def depthwise_parts(inputs: list[Any], attrs: dict[str, Any]) -> list[Any]:
    x, weights, bias = inputs
    placement = {name: attrs[name] for name in ("strides", "padding")}
    y = tf.raw_ops.DepthwiseConv2dNative(input=x, filter=weights, **placement) + bias
    for op in attrs["fused_ops"][1:]:
        alpha = {"alpha": attrs["leakyrelu_alpha"]} if op == "LeakyRelu" else {}
        y = getattr(tf.raw_ops, op)(features=y, **alpha)
    return [y]


# Only oneDNN's kernel runs it. The oracle is its parts.
@draws("_FusedDepthwiseConv2dNative", equivalent=depthwise_parts, spoil=False)
def depthwise(d: Draw) -> Call:
    dtype = d.dtype(among=("float32", "float64"))
    w, channels, multiplier = window(d), d.size(1), d.size(1, 2)
    x = d.tensor(dtype, w.input_shape(channels), special=False)
    weights = d.tensor(dtype, [*w.taps, channels, multiplier], special=False)
    arguments, attrs = tail(d, ["BiasAdd", *activation(d)], channels * multiplier)
    return d.call(x, weights, arguments, **w.attrs(), **attrs)
