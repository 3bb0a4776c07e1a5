#!/usr/bin/env python3
"""Has Keras export a small model of each common kind, as cases with its results."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

layers = keras.layers
random = np.random.default_rng(1)


def pictures() -> tuple[Any, Any]:
    """A residual block with squeeze-excite, in the manner of EfficientNet."""
    image = keras.Input((12, 12, 3))
    x = layers.Conv2D(8, 3, strides=2, padding="same", activation="swish")(image)
    y = layers.DepthwiseConv2D(3, padding="same", activation="relu")(layers.BatchNormalization()(x))
    gate = layers.Dense(8, "sigmoid")(layers.GlobalAveragePooling2D(keepdims=True)(y))
    classes = layers.Dense(4, "softmax")(layers.Flatten()(layers.MaxPool2D()(x + y * gate)))
    return keras.Model(image, classes), random.standard_normal((2, 12, 12, 3), np.float32)


def encoder() -> tuple[Any, Any]:
    tokens = keras.Input((6,), dtype="int32")
    x = layers.Embedding(20, 8)(tokens)
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True))
    x = layers.LayerNormalization()(x + layers.Dense(8)(layers.Dense(16, "gelu")(x)))
    return keras.Model(tokens, x), random.integers(0, 20, (2, 6), np.int32)


def recurrent() -> tuple[Any, Any]:
    series = keras.Input((5, 3))
    x = layers.Dense(2)(layers.Bidirectional(layers.LSTM(4))(series))
    return keras.Model(series, x), random.standard_normal((2, 5, 3), np.float32)


def ranker() -> tuple[Any, Any]:
    words = keras.Input((3,), dtype="string")
    x = layers.Flatten()(layers.Embedding(16, 4)(layers.Hashing(16)(words)))
    score = layers.Dense(1, "sigmoid")(layers.Dense(8, "relu")(x))
    return keras.Model(words, score), np.array([[b"a", b"b", b"c"], [b"d", b"", b"a"]])


def half_precision() -> tuple[Any, Any]:
    rows = keras.Input((6,))
    x = layers.Dense(8, "relu", dtype="mixed_float16")(rows)
    x = layers.Dense(3, "softmax", dtype="mixed_float16")(x)
    model = keras.Model(rows, keras.ops.cast(x, "float32"))
    return model, random.standard_normal((2, 6), np.float32)


def write_case(build: Callable[[], tuple[Any, Any]], folder: Path) -> None:
    keras.utils.set_random_seed(1)
    model, x = build()
    spec = tf.TensorSpec([None, *x.shape[1:]], model.input.dtype, name="x")
    model.export(str(folder / "model"), input_signature=[spec], verbose=False)
    (folder / "model" / "fingerprint.pb").unlink()
    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", model(tf.constant(x)))
    case: dict[str, Any] = {
        "model": "model",
        "feeds": {"x": "x.npy"},
        "fetches": {"output_0": "y.npy"},
        "written_by": f"tensorflow {tf.__version__}, keras {keras.__version__}",
    }
    if build is half_precision:
        case |= {"rtol": 2e-3, "atol": 1e-3}  # Two steps between values of half.
    (folder / "case.json").write_text(json.dumps(case, indent=1) + "\n")


if __name__ == "__main__":
    for kind in (pictures, encoder, recurrent, ranker, half_precision):
        write_case(kind, Path(sys.argv[1], kind.__name__))
