"""Writes a binary GraphDef without TensorFlow or protobuf."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from models import Array
from numpy.typing import NDArray

FLOAT, INT32 = 1, 3


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def number(field: int, value: int) -> bytes:
    return varint(field << 3) + varint(value)


def nested(field: int, content: bytes) -> bytes:
    return varint(field << 3 | 2) + varint(len(content)) + content


def type_attr(dtype: int) -> bytes:
    return number(6, dtype)


def window_attr(side: int) -> bytes:
    return nested(1, b"".join(number(3, size) for size in (1, side, side, 1)))


class GraphWriter:
    """A models.Ops whose tensors are the names of nodes."""

    def __init__(self) -> None:
        self.nodes: list[bytes] = []

    def graph(self) -> bytes:
        return b"".join(nested(1, node) for node in self.nodes) + nested(4, number(1, 27))

    def node(self, op: str, inputs: Sequence[str], name: str = "", **attrs: bytes) -> str:
        name = name or f"{op}_{len(self.nodes)}"
        fields = [nested(1, name.encode()), nested(2, op.encode())]
        fields += [nested(3, source.encode()) for source in inputs]
        fields += [nested(5, nested(1, k.encode()) + nested(2, v)) for k, v in attrs.items()]
        self.nodes.append(b"".join(fields))
        return name

    def op(self, op: str, *inputs: str, **attrs: bytes) -> str:
        return self.node(op, inputs, "", T=type_attr(FLOAT), **attrs)

    def placeholder(self, name: str) -> str:
        return self.node("Placeholder", [], name, dtype=type_attr(FLOAT))

    def const(self, value: NDArray[Any]) -> str:
        dtype = FLOAT if value.dtype == np.float32 else INT32
        shape = b"".join(nested(2, number(1, size)) for size in value.shape)
        tensor = number(1, dtype) + nested(2, shape) + nested(4, value.tobytes())
        return self.node("Const", [], dtype=type_attr(dtype), value=nested(8, tensor))

    def ints(self, values: Sequence[int]) -> str:
        return self.const(np.array(values, dtype=np.int32))

    def slide(self, op: str, x: str, kernel: Array, bias: Array, stride: int) -> str:
        y = self.op(
            op, x, self.const(kernel), strides=window_attr(stride), padding=nested(2, b"SAME")
        )
        return self.op("BiasAdd", y, self.const(bias))

    def conv(self, x: str, kernel: Array, bias: Array, stride: int) -> str:
        return self.slide("Conv2D", x, kernel, bias, stride)

    def depthwise(self, x: str, kernel: Array, bias: Array, stride: int) -> str:
        return self.slide("DepthwiseConv2dNative", x, kernel, bias, stride)

    def dense(self, x: str, weights: Array, bias: Array) -> str:
        return self.op("BiasAdd", self.op("MatMul", x, self.const(weights)), self.const(bias))

    def products(self, a: str, b: str) -> str:
        return self.op("BatchMatMulV2", a, b)

    def add(self, a: str, b: str) -> str:
        return self.op("AddV2", a, b)

    def relu(self, x: str) -> str:
        return self.op("Relu", x)

    def softmax(self, x: str) -> str:
        return self.op("Softmax", x)

    def scalar(self, value: float) -> str:
        return self.const(np.array(value, dtype=np.float32))

    def gelu(self, x: str) -> str:
        erf = self.op("Erf", self.op("Mul", x, self.scalar(0.5**0.5)))
        return self.op("Mul", self.op("Mul", x, self.scalar(0.5)), self.add(erf, self.scalar(1)))

    def layer_norm(self, x: str, scale: Array, shift: Array) -> str:
        def mean(values: str) -> str:
            return self.op("Mean", values, self.ints([1]), keep_dims=number(5, 1))

        centred = self.op("Sub", x, mean(x))
        factor = self.op("Rsqrt", self.add(mean(self.op("Square", centred)), self.scalar(1e-5)))
        scaled = self.op("Mul", self.op("Mul", centred, factor), self.const(scale))
        return self.add(scaled, self.const(shift))

    def max_pool(self, x: str) -> str:
        same = nested(2, b"SAME")
        return self.op("MaxPool", x, ksize=window_attr(3), strides=window_attr(2), padding=same)

    def mean(self, x: str, axes: Sequence[int]) -> str:
        return self.op("Mean", x, self.ints(axes))

    def reshape(self, x: str, shape: Sequence[int]) -> str:
        return self.op("Reshape", x, self.ints(shape))

    def transpose(self, x: str, axes: Sequence[int]) -> str:
        return self.op("Transpose", x, self.ints(axes))
