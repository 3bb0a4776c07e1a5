#!/usr/bin/env python3
# mypy: allow-subclassing-any, allow-untyped-decorators
"""Has TensorFlow 2 write a SavedModel whose results can be worked out by hand, into a folder."""

import sys
from pathlib import Path
from typing import Any

import tensorflow as tf


class Shop(tf.Module):
    """A customer spends half their age, 1 for each visit, and 100 in Paris or 200 in Oslo."""

    def __init__(self) -> None:
        bonuses = tf.lookup.KeyValueTensorInitializer(["Paris", "Oslo, NO"], [100.0, 200.0])
        self.bonuses = tf.lookup.StaticHashTable(bonuses, 0.0)

    @tf.function(
        input_signature=[
            tf.TensorSpec([None], tf.float32),
            tf.TensorSpec([None], tf.string),
            tf.TensorSpec([None], tf.int64),
        ]
    )
    def table(self, age: Any, city: Any, visits: Any) -> Any:
        return {"spend": age / 2 + tf.cast(visits, tf.float32) + self.bonuses.lookup(city)}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def examples(self, examples: Any) -> Any:
        """Visits default to 7, and each of the tags is spent too."""
        features = tf.io.parse_example(
            examples,
            {
                "age": tf.io.FixedLenFeature([], tf.float32),
                "city": tf.io.FixedLenFeature([], tf.string),
                "visits": tf.io.FixedLenFeature([], tf.int64, 7),
                "tags": tf.io.RaggedFeature(tf.int64),
            },
        )
        spend = self.table(features["age"], features["city"], features["visits"])["spend"]
        return {"spend": spend + tf.cast(tf.reduce_sum(features["tags"], 1), tf.float32)}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def text(self, text: Any) -> Any:
        return {"length": tf.strings.length(text)}

    @tf.function(input_signature=[tf.TensorSpec([], tf.string)])
    def wav(self, wav: Any) -> Any:
        return {"peak": tf.reduce_max(tf.audio.decode_wav(wav).audio)}


def main() -> None:
    folder = Path(sys.argv[1])
    shop = Shop()
    signatures = {
        "serving_default": shop.table,
        "examples": shop.examples,
        "text": shop.text,
        "wav": shop.wav,
    }
    tf.saved_model.save(shop, str(folder), signatures=signatures)
    (folder / "fingerprint.pb").unlink()


if __name__ == "__main__":
    main()
