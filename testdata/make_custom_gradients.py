"""Writes the SavedModel that tests/gradients/custom_gradients_test.cc differentiates.

    python testdata/make_custom_gradients.py testdata/custom_gradients

Each signature has custom gradients of one kind. TensorFlow's gradients at POINT are printed.
"""

import sys
from collections.abc import Callable
from typing import Any

import tensorflow as tf

POINT = [[1.0, -2.0]]

Function = Callable[..., Any]


def doubled(gradient: Function) -> Any:
    """Doubles its argument, but has this gradient."""
    return tf.custom_gradient(lambda x: (x * 2, gradient))


@tf.custom_gradient  # type: ignore[untyped-decorator]
def capturing(x: Any) -> Any:
    """Its gradient reads its argument, and a tensor that nothing else needs."""
    slope = tf.cos(x)
    return tf.round(x), lambda g: g * slope * x


class Module(tf.Module):  # type: ignore[misc]
    """Its variables all have the same name."""

    def __init__(self) -> None:
        self.w = tf.Variable([1.5, 2.5])
        self.fixed = tf.Variable([0.5, -0.25], trainable=False)
        self.calls = tf.Variable(0.0, trainable=False)
        self.constant = tf.constant([7.0, 9.0])

    def reversed(self, x: Any) -> Any:
        return tf.custom_gradient(lambda x: (tf.identity(x), lambda g: -g))(x * self.w)

    def straight_through(self, x: Any) -> Any:
        return tf.grad_pass_through(tf.round)(x * self.w * self.fixed)

    def one_of_two(self, x: Any) -> Any:
        return tf.custom_gradient(lambda a, b: (a * b, lambda g: (3 * g, None)))(x * self.w, x)

    def sparse(self, x: Any) -> Any:
        return doubled(lambda g: tf.IndexedSlices(g * 4, tf.range(1), tf.shape(g)))(x)

    def tensors(self, x: Any) -> Any:
        return capturing(x * self.w)

    def own_variable(self, x: Any) -> Any:
        def gradient(g: Any, variables: Any) -> Any:
            return g * self.w * 2, [tf.reduce_sum(g * x, 0) * 5]

        return tf.custom_gradient(lambda x: (x * self.w, gradient))(x)

    def other_variable(self, x: Any) -> Any:
        return tf.function(doubled(lambda g: g * self.fixed))(x)

    def written_variable(self, x: Any) -> Any:
        return doubled(lambda g: g * self.calls.assign_add(3.0))(x)

    def eager_constant(self, x: Any) -> Any:
        return doubled(lambda g: g * self.constant)(x) + self.constant

    def nested(self, x: Any) -> Any:
        inner = tf.function(capturing)
        return inner(inner(x * self.w))

    def loop(self, x: Any) -> Any:
        outer = x * 3
        for _ in tf.range(2):
            x = doubled(lambda g: g * outer * self.fixed)(capturing(x * self.w)) + outer
        return x

    def branch(self, x: Any) -> Any:
        return tf.cond(tf.reduce_sum(x) < 0, lambda: capturing(x * self.w), lambda: x)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    module = Module()
    spec = tf.TensorSpec([None, 2], tf.float32, name="x")
    signatures = {}
    for name in (name for name in vars(Module) if not name.startswith("_")):
        method = getattr(module, name)
        signatures[name] = tf.function(lambda x, f=method: {"y": f(x)}, input_signature=[spec])
    tf.saved_model.save(module, sys.argv[1], signatures=signatures)
    for name in signatures:
        x = tf.constant(POINT)
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = getattr(module, name)(x)
        print(name, tf.convert_to_tensor(tape.gradient(y, x)).numpy().tolist())


if __name__ == "__main__":
    main()
