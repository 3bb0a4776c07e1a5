#!/usr/bin/env python3
"""Writes models for compare.py, with seeded random weights, as cases. It needs TensorFlow."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import convert_to_constants

layers = tf.keras.layers


def published(name: str, side: int) -> Any:
    return getattr(tf.keras.applications, name)(
        weights=None, input_shape=(side, side, 3), classifier_activation=None
    )


def encoder() -> Any:
    x = tokens = tf.keras.Input((64, 256))
    for _ in range(4):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(4, 64)(x, x))
        x = layers.LayerNormalization()(x + layers.Dense(256)(layers.Dense(1024, "gelu")(x)))
    return tf.keras.Model(tokens, x)


def u_net() -> Any:
    x = image = tf.keras.Input((128, 128, 3))
    skipped = []
    for width in (16, 32, 64):
        skipped.append(layers.Conv2D(width, 3, padding="same", activation="relu")(x))
        x = layers.MaxPool2D()(skipped[-1])
    for skip in reversed(skipped):
        width = skip.shape[-1]
        x = layers.Concatenate()([layers.Conv2DTranspose(width, 2, 2)(x), skip])
        x = layers.Conv2D(width, 3, padding="same", activation="relu")(x)
    return tf.keras.Model(image, layers.Conv2D(2, 1)(x))


def stack(shape: tuple[int, ...], *parts: Any) -> Any:
    return tf.keras.Sequential([tf.keras.Input(shape), *parts])


def dilated_1d() -> Any:
    parts = [layers.Conv1D(64, 3, dilation_rate=2**i, activation="relu") for i in range(6)]
    return stack((2000, 16), *parts)


# What makes each model, and its batch size.
MODELS: dict[str, tuple[Callable[[], Any], int]] = {
    "resnet50": (lambda: published("ResNet50", 224), 1),
    "resnet50_v2_batch4": (lambda: published("ResNet50V2", 128), 4),
    "densenet121": (lambda: published("DenseNet121", 160), 1),
    "xception": (lambda: published("Xception", 150), 1),
    "mobilenet_v2": (lambda: published("MobileNetV2", 224), 1),
    "mobilenet_v3": (lambda: published("MobileNetV3Small", 224), 1),
    "u_net": (u_net, 1),
    "encoder": (encoder, 2),
    "gru": (lambda: stack((80, 40), layers.GRU(192, return_sequences=True)), 1),
    "dilated_1d": (dilated_1d, 1),
    "perceptron": (lambda: stack((300,), layers.Dense(512, "tanh"), layers.Dense(10)), 32),
}


def write_case(name: str, folder: Path) -> None:
    tf.keras.utils.set_random_seed(1)
    make, batch = MODELS[name]
    model = make()
    x = np.random.default_rng(1).standard_normal((batch, *model.input_shape[1:]), np.float32)
    # Statistics from real activations keep a deep network's numbers from vanishing.
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0
    model(np.concatenate([x, -x]), training=True)
    function = tf.function(lambda x: model(x)).get_concrete_function(
        tf.TensorSpec(x.shape, name="x")
    )
    frozen = convert_to_constants.convert_variables_to_constants_v2(function, False)

    folder.mkdir(parents=True, exist_ok=True)
    graph = frozen.graph.as_graph_def()
    (folder / "graph.pb").write_bytes(graph.SerializeToString())
    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", function(x))
    feeds, fetches = {"x:0": "x.npy"}, {frozen.outputs[0].name: "y.npy"}
    case = {"model": "graph.pb", "feeds": feeds, "fetches": fetches, "rtol": 1e-3, "atol": 1e-3}
    bodies = [body.node_def for body in graph.library.function]
    case["ops"] = sorted({node.op for nodes in [graph.node, *bodies] for node in nodes})
    (folder / "case.json").write_text(json.dumps(case, indent=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets a folder for each model")
    parser.add_argument("--model", action="append", choices=MODELS, help="by default, all")
    arguments = parser.parse_args()
    for name in arguments.model or MODELS:
        write_case(name, arguments.folder / name)


if __name__ == "__main__":
    main()
