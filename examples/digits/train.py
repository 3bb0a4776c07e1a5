#!/usr/bin/env python3
"""Trains model.pb, which reads a digit from a 12 x 12 drawing. Needs TensorFlow 2.

The training data is generated here: pen strokes for each digit, distorted at random.
"""

import itertools
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import tensorflow as tf

Array = npt.NDArray[Any]
Stroke = list[tuple[float, float]]

SIZE = 12
STEPS = 4000
BATCH = 64
LAYER_SHAPES = {"conv1": (3, 3, 1, 16), "conv2": (3, 3, 16, 24), "dense": (3 * 3 * 24, 10)}


def arc(x: float, y: float, width: float, height: float, start: float, end: float) -> Stroke:
    """Part of an ellipse. Angles are in turns, clockwise from three o'clock."""
    angles = 2 * np.pi * np.linspace(start, end, 10)
    return [(x + width * np.cos(angle), y + height * np.sin(angle)) for angle in angles]


# The ways to write each digit, each in one stroke within the unit square. y grows downwards.
STYLES: list[list[Stroke]] = [
    [arc(0.5, 0.5, 0.5, 0.5, 0, 1), [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]],
    [
        [(0.5, 0), (0.5, 1)],
        [(0.15, 0.3), (0.55, 0), (0.55, 1)],
        [(0.15, 0.25), (0.5, 0), (0.5, 1), (0.1, 1), (0.9, 1)],
    ],
    [
        [*arc(0.5, 0.27, 0.45, 0.27, 0.5, 1.1), (0, 1), (1, 1)],
        [(0, 0), (1, 0), (1, 0.5), (0, 0.5), (0, 1), (1, 1)],
    ],
    [
        arc(0.45, 0.24, 0.5, 0.24, 0.58, 1.25) + arc(0.45, 0.74, 0.55, 0.26, 0.75, 1.42),
        [(0, 0), (1, 0), (1, 0.5), (0.2, 0.5), (1, 0.5), (1, 1), (0, 1)],
    ],
    [
        [(0.75, 1), (0.75, 0), (0, 0.68), (1, 0.68)],
        [(0.1, 0), (0, 0.55), (0.85, 0.55), (0.85, 0), (0.85, 1)],
    ],
    [
        [(0.95, 0), (0.1, 0), (0.05, 0.45), *arc(0.45, 0.7, 0.55, 0.3, 0.7, 1.42)],
        [(1, 0), (0, 0), (0, 0.5), (1, 0.5), (1, 1), (0, 1)],
    ],
    [
        [(0.85, 0), (0.4, 0.05), (0.05, 0.35), *arc(0.5, 0.72, 0.5, 0.28, 0.5, -0.5)],
        [(1, 0), (0, 0), (0, 1), (1, 1), (1, 0.5), (0, 0.5)],
    ],
    [[(0, 0), (1, 0), (0.35, 1)], [(0, 0.2), (0, 0), (1, 0), (0.85, 1)]],
    [
        arc(0.5, 0.24, 0.42, 0.24, 0.25, 1.25) + arc(0.5, 0.74, 0.5, 0.26, 0.75, 1.75),
        [(0, 0.5), (0, 0), (1, 0), (1, 1), (0, 1), (0, 0.5), (1, 0.5)],
    ],
    [
        [*arc(0.5, 0.28, 0.5, 0.28, 0, 1), (0.95, 0.65), (0.6, 0.95), (0.15, 1)],
        [*arc(0.5, 0.27, 0.5, 0.27, 0, 1), (0.9, 1)],
        [(1, 0.5), (0, 0.5), (0, 0), (1, 0), (1, 1), (0, 1)],
    ],
]


def draw(digit: int, random: np.random.Generator) -> Array:
    """The digit in a random style, size, slant, place and pen width. Ink is 1."""
    styles = STYLES[digit]
    points = np.array(styles[random.integers(len(styles))], dtype=float) - 0.5
    points += random.normal(0, 0.025, points.shape)
    slant = np.eye(2) + [[0, random.normal(0, 0.06)], [random.normal(0, 0.15), 0]]
    points = (points * random.uniform((4, 7), (8.5, 10.5))) @ slant
    points += (SIZE - 1) / 2 + random.uniform(-1, 1, 2) * (1.5, 1)

    ink = np.concatenate([np.linspace(a, b, 12) for a, b in itertools.pairwise(points)])
    rows, columns = np.indices((SIZE, SIZE, 1))[:2]
    distance = np.hypot(columns - ink[:, 0], rows - ink[:, 1]).min(axis=-1)
    return np.asarray(distance < random.uniform(0.55, 1.1), dtype=np.float32)


def make_examples(count: int, random: np.random.Generator) -> tuple[Array, Array]:
    digits = random.integers(10, size=count)
    return np.stack([draw(digit, random) for digit in digits]), digits


def logits(drawings: Any, weights: dict[str, Any]) -> Any:
    x = tf.reshape(drawings, [-1, SIZE, SIZE, 1])
    for layer in ("conv1", "conv2"):
        with tf.name_scope(layer):
            x = tf.nn.conv2d(x, weights[f"{layer}/kernel"], strides=1, padding="SAME")
            x = tf.nn.relu(tf.nn.bias_add(x, weights[f"{layer}/bias"]))
            x = tf.nn.max_pool2d(x, ksize=2, strides=2, padding="VALID")
    with tf.name_scope("dense"):
        x = tf.reshape(x, [-1, LAYER_SHAPES["dense"][0]])
        return tf.nn.bias_add(tf.matmul(x, weights["dense/kernel"]), weights["dense/bias"])


def train(random: np.random.Generator) -> dict[str, Array]:
    weights = {}
    for layer, shape in LAYER_SHAPES.items():
        kernel = random.normal(0, np.sqrt(2 / np.prod(shape[:-1])), shape)
        weights[f"{layer}/kernel"] = tf.Variable(kernel, dtype=tf.float32)
        weights[f"{layer}/bias"] = tf.Variable(tf.zeros(shape[-1]))
    variables = list(weights.values())
    optimizer = tf.compat.v1.train.AdamOptimizer(0.002)

    def step(drawings: Any, digits: Any) -> None:
        with tf.GradientTape() as tape:
            # Smoothed labels keep the model from being certain of a poor drawing.
            labels = 0.98 * tf.one_hot(digits, 10) + 0.002
            losses = tf.nn.softmax_cross_entropy_with_logits(labels, logits(drawings, weights))
            loss = tf.reduce_mean(losses)
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))

    compiled_step = tf.function(step)
    drawings, digits = make_examples(30_000, random)
    for _ in range(STEPS):
        batch = random.integers(len(digits), size=BATCH)
        compiled_step(drawings[batch], digits[batch])
    return {name: variable.numpy() for name, variable in weights.items()}


def freeze(weights: dict[str, Array]) -> bytes:
    with tf.Graph().as_default() as graph:
        drawings = tf.compat.v1.placeholder(tf.float32, [None, SIZE, SIZE], name="drawing")
        constants = {name: tf.constant(value, name=name) for name, value in weights.items()}
        probabilities = tf.nn.softmax(logits(drawings, constants), name="probabilities")
        tf.argmax(probabilities, axis=1, name="digit")
    return bytes(graph.as_graph_def().SerializeToString(deterministic=True))


def main() -> None:
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    random = np.random.default_rng(0)
    weights = train(random)
    drawings, digits = make_examples(2000, random)
    accuracy = np.mean(np.argmax(logits(drawings, weights), axis=1) == digits)
    print(f"{accuracy:.1%} of {len(digits)} new generated drawings are read correctly")
    (Path(__file__).parent / "model.pb").write_bytes(freeze(weights))


if __name__ == "__main__":
    main()
