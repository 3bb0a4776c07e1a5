"""Quantised numbers, and floats that are rounded as if they were."""

from typing import Any

import numpy as np

from .. import Array, Call, Draw, array, constant, draws
from .windows import spatial, window

MODES = ("MIN_COMBINED", "MIN_FIRST", "SCALED")


def limits(d: Draw, shape: list[int], dtype: str = "float32") -> list[Array]:
    low = d.uniform("float64", shape, -4, d.choice(0, 1))
    return [array(low, dtype), array(low + d.uniform("float64", shape, 1, 6), dtype)]


def with_axis(d: Draw, x: Array) -> tuple[int, list[int]]:
    """An axis, or -1, and the shape of the limits that go with it."""
    axis = d.integer(-1, x.ndim - 1) if d.flip() else -1
    return axis, [] if axis < 0 else [x.shape[axis]]


def levels(d: Draw, shape: list[int], attr: str = "T") -> Array:
    dtype = d.dtype(attr)
    held = np.iinfo(dtype[1:])
    return d.integers(shape, held.min, held.max, dtype)


# TensorFlow checks limits that it does not use, but only if the graph declares their shape.
@draws("QuantizeAndDequantizeV2", "QuantizeAndDequantizeV3", "QuantizeAndDequantizeV4", spoil=False)
def round_trip(d: Draw) -> Call:
    x = d.tensor(d.dtype(), d.shape(2), special=False)
    axis, shape = with_axis(d, x)
    # In V2 and V4, the latest releases refuse a given range with an axis.
    has_range = d.flip() and (axis < 0 or d.op.endswith("V3"))
    inputs, bits = [x, *limits(d, shape, d.dtype())], d.integer(2, 9)
    attrs = {"signed_input": d.flip(0.7), "range_given": has_range, "narrow_range": d.flip()}
    if d.op.endswith("V3"):
        return d.call(*inputs, bits, axis=axis, **attrs)
    mode = d.choice("HALF_TO_EVEN", "HALF_UP")
    return d.call(*inputs, num_bits=bits, round_mode=mode, axis=axis, **attrs)


@draws("QuantizeAndDequantizeV4Grad")
def round_trip_gradient(d: Draw) -> Call:
    x = d.tensor(d.dtype())
    axis, shape = with_axis(d, x)
    return d.call(d.tensor(d.dtype(), x.shape), x, *limits(d, shape, d.dtype()), axis=axis)


@draws(
    *(
        f"FakeQuantWithMinMax{source}{form}"
        for source in ("Args", "Vars", "VarsPerChannel")
        for form in ("", "Gradient")
    )
)
def fake_quantization(d: Draw) -> Call:
    x = d.tensor("float32", d.shape(1), special=False)
    inputs = [d.uniform("float32", x.shape, -2, 2), x] if d.op.endswith("Gradient") else [x]
    low, high = limits(d, list(x.shape[-1:]) if "PerChannel" in d.op else [])
    attrs = {"num_bits": d.integer(2, 16), "narrow_range": d.flip()}
    if "Args" in d.op:
        return d.call(*inputs, min=float(low), max=float(high), **attrs)
    return d.call(*inputs, low, high, **attrs)


@draws("QuantizeV2")
def quantize(d: Draw) -> Call:
    x, mode = d.tensor("float32", special=False), d.choice(*MODES)
    # Of a range for each of one channel, TensorFlow makes a scalar.
    axis, shape = (-1, []) if mode == "MIN_FIRST" or 1 in x.shape else with_axis(d, x)
    return d.call(
        x,
        *limits(d, shape),
        # The levels of qint32 are finer than a float, so its rounding errors would show.
        T=d.dtype(among=("quint8", "qint8", "quint16", "qint16")),
        mode=mode,
        round_mode=d.choice(None, "HALF_TO_EVEN") if mode == "SCALED" else None,
        narrow_range=d.flip(),
        axis=axis,
        ensure_minimum_range=d.choice(None, 2.0),
    )


@draws("Dequantize")
def dequantize(d: Draw) -> Call:
    x, mode = levels(d, d.shape()), d.choice(*MODES)
    axis, shape = (-1, []) if mode == "MIN_FIRST" else with_axis(d, x)
    # TensorFlow's shape function needs the rank.
    given = Call("Const", dtype=d.dtype(), value=x) if axis >= 0 else x
    return d.call(given, *limits(d, shape), mode=mode, narrow_range=d.flip(), axis=axis)


@draws("Requantize", "RequantizationRange", "QuantizeDownAndShrinkRange", "QuantizedRelu")
def requantize(d: Draw) -> Call:
    inputs = [levels(d, d.shape(low=1), "Tinput"), *limits(d, [])]
    if d.op == "RequantizationRange":
        return d.call(*inputs)
    wanted = [d.real(-3, 0), d.real(1, 3)] if d.op == "Requantize" else []
    return d.call(*inputs, *wanted, out_type=d.dtype("out_type"))


def as_relu6(node: Any, _graph: Any) -> None:
    node.op = "QuantizedRelu6"
    del node.input[1]


# TensorFlow has no kernel for it.
@draws("QuantizedReluX", stand_in=as_relu6)
def quantized_clamp(d: Draw) -> Call:
    dtype = d.dtype("Tinput", among=("quint8", "qint32"))
    x = levels(d, d.shape(low=1), "Tinput")
    return d.call(x, constant(6.0), d.real(-9, 1), d.real(2, 20), out_type=dtype)


@draws("QuantizedBiasAdd")
def quantized_bias(d: Draw) -> Call:
    x = levels(d, d.shape(2, low=1), "T1")
    bias = levels(d, [x.shape[-1]], "T2")
    return d.call(x, bias, *limits(d, []), *limits(d, []), out_type="qint32")


@draws("QuantizedConcat")
def quantized_concatenation(d: Draw) -> Call:
    shape, count = d.shape(1), d.integer(2, 4)
    axis = d.integer(0, len(shape) - 1)
    # After an empty input, TensorFlow gives each of the others the range of the one before.
    values = [levels(d, [*shape[:axis], d.size(1), *shape[axis + 1 :]]) for _ in range(count)]
    shared = limits(d, [])
    ranges = [d.choice(shared, limits(d, [])) for _ in range(count)]
    return d.call(axis, values, *zip(*ranges, strict=True))


@draws("QuantizedAdd", "QuantizedMul", excuse="vector must have at least 1 element")
def quantized_arithmetic(d: Draw) -> Call:
    shape = d.shape(low=1)
    x, y = levels(d, shape, "T1"), levels(d, d.choice(shape, [], shape[-1:]), "T2")
    return d.call(x, y, *limits(d, []), *limits(d, []))


@draws("QuantizedMatMul")
def quantized_product(d: Draw) -> Call:
    flips_a, flips_b, depth = d.flip(), d.flip(), d.size(1)
    a = levels(d, [d.size(1), depth][:: -1 if flips_a else 1], "T1")
    b = levels(d, [depth, d.size(1)][:: -1 if flips_b else 1], "T2")
    return d.call(a, b, *limits(d, []), *limits(d, []), transpose_a=flips_a, transpose_b=flips_b)


@draws("QuantizedConv2D")
def quantized_convolution(d: Draw) -> Call:
    w, channels = window(d), d.size(1)
    w.batch, w.strides[1] = d.size(1, 2), w.strides[0]
    x = levels(d, w.input_shape(channels), "Tinput")
    weights = d.integers([*w.taps, channels, d.size(1)], 0, 255, "quint8")
    # TensorFlow pads with the code of zero, even where that does not fit in a byte.
    return d.call(x, weights, d.real(-4, 1), d.real(2, 4), *limits(d, []), **w.attrs())


@draws("QuantizedMaxPool", "QuantizedAvgPool", excuse="Negative dimension size")
def quantized_pool(d: Draw) -> Call:
    w = window(d)
    x = levels(d, w.input_shape(d.size(1)))
    return d.call(x, *limits(d, []), ksize=spatial(w.taps), **w.attrs())


@draws("QuantizedReshape")
def quantized_reshape(d: Draw) -> Call:
    x = levels(d, d.shape(low=1))
    return d.call(x, d.index(d.choice([-1], [1, x.size]), "Tshape"), *limits(d, []))
