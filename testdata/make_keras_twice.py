#!/usr/bin/env python3
"""Has Keras 3.6 export a classifier into the given folder. It saves each variable twice."""

import sys
from pathlib import Path

import keras
import numpy as np


def main() -> None:
    folder = Path(sys.argv[1])
    model = keras.Sequential(
        [keras.Input((2,), name="x"), keras.layers.Dense(2, "softmax", name="head")], name="model"
    )
    model.set_weights([np.array([[0.5, 0.0], [0.0, -0.5]]), np.zeros(2)])
    model(np.ones((1, 2)))
    model.export(str(folder))
    (folder / "fingerprint.pb").unlink()


if __name__ == "__main__":
    main()
