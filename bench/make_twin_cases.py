#!/usr/bin/env python3
"""Has Keras export the same models from TensorFlow and from JAX, as cases for compare.py.

It needs both. The twins have the same seeded random weights, and an open batch size.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

BACKENDS = ("tensorflow", "jax")
MODELS = ("resnet50", "transformer")


def resnet50(keras: Any, random: np.random.Generator) -> tuple[Any, Any]:
    model = keras.applications.ResNet50(weights=None, classifier_activation=None)
    return model, random.standard_normal((1, 224, 224, 3), np.float32)


def transformer(keras: Any, random: np.random.Generator) -> tuple[Any, Any]:
    """An encoder of MiniLM's size."""
    layers = keras.layers
    tokens = keras.Input((128,), dtype="int32")
    x = layers.Embedding(8000, 384)(tokens)
    for _ in range(6):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(12, 32)(x, x))
        x = layers.LayerNormalization()(x + layers.Dense(384)(layers.Dense(1536, "gelu")(x)))
    return keras.Model(tokens, x), random.integers(0, 8000, (1, 128), np.int32)


def seeded_weight(variable: Any, random: np.random.Generator) -> Any:
    """Small enough that a deep network's numbers stay moderate."""
    if len(variable.shape) > 1:
        return random.standard_normal(variable.shape) * 0.02
    return random.uniform(0.5, 1, variable.shape)


def write_case(name: str, folder: Path) -> None:
    # Keras takes its backend from the environment when it is imported.
    import keras  # noqa: PLC0415
    import tensorflow as tf  # noqa: PLC0415

    random = np.random.default_rng(1)
    model, x = {"resnet50": resnet50, "transformer": transformer}[name](keras, random)
    model.set_weights([seeded_weight(variable, random) for variable in model.weights])
    spec = tf.TensorSpec([None, *x.shape[1:]], x.dtype, name="x")
    model.export(str(folder / "model"), input_signature=[spec], verbose=False)

    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", model(x))
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        saved = tf.compat.v1.saved_model.load(session, ["serve"], str(folder / "model"))
    signature = saved.signature_def["serving_default"]
    feeds = {tensor.name: "x.npy" for tensor in signature.inputs.values()}
    fetches = {tensor.name: "y.npy" for tensor in signature.outputs.values()}
    case = {"model": "model", "feeds": feeds, "fetches": fetches, "rtol": 1e-3, "atol": 1e-3}
    (folder / "case.json").write_text(json.dumps(case, indent=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets a folder for each model and backend")
    parser.add_argument("--only", choices=MODELS, help="write this one, with KERAS_BACKEND")
    arguments = parser.parse_args()
    if arguments.only:
        write_case(arguments.only, arguments.folder)
        return
    for name in MODELS:
        for backend in BACKENDS:
            folder = arguments.folder / f"{name}_from_{backend}"
            command = [sys.executable, __file__, str(folder), "--only", name]
            subprocess.run(command, check=True, env=os.environ | {"KERAS_BACKEND": backend})


if __name__ == "__main__":
    main()
