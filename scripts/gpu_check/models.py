"""The models that are timed. Each is written once, for graphrun and for PyTorch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
T = TypeVar("T")

SECONDS_TO_MEASURE = 0.5


class Ops(Protocol[T]):
    """Images have their channels last, and weights TensorFlow's layouts."""

    def conv(self, x: T, kernel: Array, bias: Array, stride: int) -> T: ...
    def depthwise(self, x: T, kernel: Array, bias: Array, stride: int) -> T: ...
    def dense(self, x: T, weights: Array, bias: Array) -> T: ...
    def products(self, a: T, b: T) -> T: ...
    def add(self, a: T, b: T) -> T: ...
    def relu(self, x: T) -> T: ...
    def softmax(self, x: T) -> T: ...
    def gelu(self, x: T) -> T: ...
    def layer_norm(self, x: T, scale: Array, shift: Array) -> T: ...
    def max_pool(self, x: T) -> T: ...
    def mean(self, x: T, axes: Sequence[int]) -> T: ...
    def reshape(self, x: T, shape: Sequence[int]) -> T: ...
    def transpose(self, x: T, axes: Sequence[int]) -> T: ...


@cache
def weights(*shape: int, channels: int = 0) -> tuple[Array, Array]:
    """A kernel that keeps the scale of its input, and a bias. They depend on the shape alone."""
    random = np.random.default_rng(shape)
    fan_in = np.prod(shape) // (channels or shape[-1])
    kernel = random.standard_normal(shape) / np.sqrt(fan_in)
    bias = 0.1 * random.standard_normal(channels or shape[-1])
    return kernel.astype(np.float32), bias.astype(np.float32)


def perceptron(ops: Ops[T], x: T) -> T:
    x = ops.relu(ops.dense(x, *weights(784, 256)))
    return ops.softmax(ops.dense(ops.relu(ops.dense(x, *weights(256, 256))), *weights(256, 10)))


def resnet50(ops: Ops[T], x: T) -> T:
    """With its batch norms folded into the convolutions."""
    x = ops.max_pool(ops.relu(ops.conv(x, *weights(7, 7, 3, 64), 2)))
    depth = 64
    for width, blocks in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for block in range(blocks):
            stride = 2 if block == 0 and width > 64 else 1
            inner = ops.relu(ops.conv(x, *weights(1, 1, depth, width), 1))
            inner = ops.relu(ops.conv(inner, *weights(3, 3, width, width), stride))
            if block == 0:
                x = ops.conv(x, *weights(1, 1, depth, 4 * width), stride)
            depth = 4 * width
            x = ops.relu(ops.add(ops.conv(inner, *weights(1, 1, width, depth), 1), x))
    return ops.dense(ops.mean(x, [1, 2]), *weights(depth, 1000))


def separable_net(ops: Ops[T], x: T) -> T:
    depth = 32
    x = ops.relu(ops.conv(x, *weights(3, 3, 3, depth), 2))
    for stride in (1, 2, 1, 2, 1, 2, 1, 1, 1, 2, 1):
        x = ops.relu(ops.depthwise(x, *weights(3, 3, depth, 1, channels=depth), stride))
        x = ops.relu(ops.conv(x, *weights(1, 1, depth, depth * stride), 1))
        depth *= stride
    return ops.dense(ops.mean(x, [1, 2]), *weights(depth, 1000))


def bert(ops: Ops[T], x: T, layers: int, length: int) -> T:
    """The encoder of BERT-base, for rows of 768 features in sequences of `length`."""
    shift = weights(768, 768)[1]

    def heads(axes: Sequence[int], scale: float) -> T:
        # The scales differ, so that no runtime can merge the three products.
        kernel, bias = weights(768, 768)
        projected = ops.dense(x, (scale * kernel).astype(np.float32), bias)
        return ops.transpose(ops.reshape(projected, [-1, length, 12, 64]), axes)

    def add_and_normalize(update: T) -> T:
        return ops.layer_norm(ops.add(update, x), (1 + shift).astype(np.float32), shift)

    for _ in range(layers):
        scores = ops.softmax(ops.products(heads([0, 2, 1, 3], 0.01), heads([0, 2, 3, 1], 1)))
        mixed = ops.transpose(ops.products(scores, heads([0, 2, 1, 3], 0.5)), [0, 2, 1, 3])
        x = add_and_normalize(ops.dense(ops.reshape(mixed, [-1, 768]), *weights(768, 768)))
        hidden = ops.gelu(ops.dense(x, *weights(768, 3072)))
        x = add_and_normalize(ops.dense(hidden, *weights(3072, 768)))
    return x


@dataclass(frozen=True)
class Model:
    name: str
    build: Callable[[Ops[Any], Any], Any]
    input_shape: tuple[int, ...]


def all_models(batch: int, side: int, layers: int, length: int) -> list[Model]:
    return [
        Model(f"perceptron, batch {batch}", perceptron, (batch, 784)),
        Model(f"ResNet-50, batch {batch}", resnet50, (batch, side, side, 3)),
        Model(f"separable, batch {batch}", separable_net, (batch, side, side, 3)),
        Model(
            f"BERT-base, batch {batch}",
            partial(bert, layers=layers, length=length),
            (batch * length, 768),
        ),
    ]


# With an odd size at every stride, SAME pads both sides alike, as PyTorch does.
FULL = all_models(1, 225, 12, 128) + all_models(64, 225, 12, 128)
SMALL = all_models(1, 33, 2, 16)
