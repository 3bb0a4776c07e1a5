#!/usr/bin/env python3
"""Has Keras export a small model from JAX, with its result for ones, into the given folder."""

import os
import sys
from pathlib import Path

os.environ["KERAS_BACKEND"] = "jax"
os.environ["JAX_TRACEBACK_IN_LOCATIONS_LIMIT"] = "0"  # Keeps paths out of the module.

import keras
import numpy as np


def main() -> None:
    folder = Path(sys.argv[1])
    layers = keras.layers
    model = keras.Sequential(
        [
            keras.Input((4, 4, 2)),
            layers.Conv2D(8, 3, padding="same"),
            layers.BatchNormalization(),
            layers.ReLU(),
            layers.MaxPool2D(),
            layers.Dense(8, "gelu"),
            layers.LayerNormalization(),
            layers.Softmax(),
        ]
    )
    random = np.random.default_rng(1)
    weights = [random.uniform(-1, 1, variable.shape) for variable in model.weights]
    model.set_weights([x if x.ndim > 1 else abs(x) for x in weights])
    model.export(str(folder), verbose=False)
    (folder / "fingerprint.pb").unlink()
    np.save(folder / "result.npy", model(np.ones((1, 4, 4, 2))))


if __name__ == "__main__":
    main()
