#!/usr/bin/env python3
# mypy: allow-subclassing-any, allow-untyped-decorators
"""Has TensorFlow 2 write SavedModels whose object graphs matter, into the given folder."""

import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf


class Inner(tf.Module):
    def __init__(self) -> None:
        self.offset = tf.Variable(100.0)

    @tf.function(input_signature=[tf.TensorSpec([])])
    def shift(self, x: Any) -> Any:
        return x + self.offset


class Module(tf.Module):
    """Its variables all have one name, and its functions capture one object of each kind."""

    def __init__(self, note: Path) -> None:
        self.weights = tf.Variable([1.0, 2.0, 3.0])
        self.count = tf.Variable(5)
        self.inner = Inner()
        self.bias = tf.constant([10.0, 20.0, 30.0])
        self.note = tf.saved_model.Asset(str(note))
        self.table = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(["a", "b"], [1, 2]), -1
        )

    @tf.function
    def __call__(self, x: Any, training: bool = False) -> Any:
        return x * self.weights + (0.0 if training else self.bias)

    @tf.function(input_signature=[tf.TensorSpec([]), tf.TensorSpec([])])
    def subtract(self, z: Any, a: Any = 1.0) -> Any:
        return z - a, {"sum": z + a}

    @tf.function(
        input_signature=[{"word": tf.TensorSpec([], tf.string), "by": tf.TensorSpec([], tf.int32)}]
    )
    def look_up(self, features: Any) -> Any:
        return {"id": self.table[features["word"]] * features["by"]}

    @tf.function(input_signature=[])
    def read_note(self) -> Any:
        return tf.io.read_file(self.note)

    @tf.function(input_signature=[])
    def increment(self) -> None:
        self.count.assign_add(1)

    @tf.function(input_signature=[])
    def get_count(self) -> Any:
        return self.count.read_value()


def write_modules(folder: Path, scratch: Path) -> None:
    (scratch / "note.txt").write_text("a note")
    module = Module(scratch / "note.txt")
    for training in (True, False):
        module.__call__.get_concrete_function(tf.TensorSpec([None, 3]), training)
    tf.saved_model.save(module, str(folder / "module"), signatures={})

    pair = tf.Module()
    pair.first, pair.second = Inner(), Inner()
    pair.second.offset.assign(200.0)
    options = tf.saved_model.SaveOptions(experimental_skip_saver=True)
    tf.saved_model.save(pair, str(folder / "no_saver"), signatures={}, options=options)


def write_keras_in_module(folder: Path) -> None:
    """The graph's saver restores a copy of the kernel, which the signature does not read."""
    module = tf.Module()
    module.layer = tf.keras.layers.Dense(1, use_bias=False)
    module.layer.build([None, 2])
    module.layer.set_weights([np.array([[3.0], [4.0]])])
    serve = tf.function(
        lambda x: {"y": module.layer(x)}, input_signature=[tf.TensorSpec([None, 2], name="x")]
    )
    tf.saved_model.save(module, str(folder / "keras_in_module"), signatures=serve)


def write_anonymous_tables(folder: Path) -> None:
    module = tf.Module()
    pairs = tf.lookup.KeyValueTensorInitializer(["a", "b"], [1, 2])
    module.fixed = tf.lookup.StaticHashTable(pairs, -1, experimental_is_anonymous=True)
    module.changing = tf.lookup.experimental.MutableHashTable(
        tf.string, tf.int32, 0, experimental_is_anonymous=True
    )
    module.changing.insert("b", 10)
    module.look_up = tf.function(
        lambda word: module.fixed[word] + module.changing.lookup(word),
        [tf.TensorSpec([], tf.string)],
    )
    tf.saved_model.save(module, str(folder / "anonymous_tables"), signatures=module.look_up)


def write_composite_inputs(folder: Path) -> None:
    """Only `declared` is an attribute, so the file keeps the others' arguments in parts."""
    sparse = [tf.SparseTensorSpec([None, 7], tf.float32)]
    features = {
        "age": tf.io.FixedLenFeature([2], tf.float32),
        "city": tf.io.FixedLenFeature([], tf.string, ""),
        "tags": tf.io.VarLenFeature(tf.int64),
    }
    module = tf.Module()
    module.declared = tf.function(lambda x: tf.sparse.to_dense(x) @ tf.ones([7, 2]), sparse)
    signatures = {
        "declared": module.declared,
        "sparse": tf.function(lambda x: tf.sparse.sparse_dense_matmul(x, tf.ones([7, 2])), sparse),
        "ragged": tf.function(
            lambda x: tf.reduce_sum(x, 1), [tf.RaggedTensorSpec([None, None], tf.int64)]
        ),
        "examples": tf.function(
            lambda x: tf.io.parse_example(x, features)["age"], [tf.TensorSpec([None], tf.string)]
        ),
    }
    tf.saved_model.save(module, str(folder / "composite_inputs"), signatures=signatures)


class Bounds(NamedTuple):
    low: Any
    high: Any


class Structures(tf.Module):
    """Its attributes, arguments and results are nested, and `run` is a name that a Model has."""

    def __init__(self) -> None:
        self.layers = [Inner(), "not saved", Inner()]
        self.by_name = {"scale": tf.Variable(2.0, name="scale"), "first": self.layers[0]}
        self.pair = (tf.Variable(1, trainable=False), tf.constant([7, 8]))
        self.run = tf.Variable("text")

    @tf.function
    def __call__(self, x: Any, negate: bool = False) -> Any:
        return {"y": (-x if negate else x) * self.by_name["scale"]}

    @tf.function
    def double(self, x: Any) -> Any:
        return x + x

    @tf.function
    def nested(self, pair: Any, *more: Any, mode: str = "sum", **named: Any) -> Any:
        total = pair[0] - pair[1]["b"] * pair[1]["a"] + sum(more) + named["z"] - 2 * named["c"]
        return [Bounds(total - 1, total + 1), None, {"b": total, "a": -total}]

    @tf.function(input_signature=[tf.SparseTensorSpec([None, 3], tf.float32)])
    def sparse(self, x: Any) -> Any:
        return tf.sparse.transpose(x)

    @tf.function(input_signature=[tf.RaggedTensorSpec([None, None], tf.string)])
    def ragged(self, words: Any) -> Any:
        return tf.strings.length(words)

    @tf.function
    def never_called(self, x: Any) -> Any:
        return x


def write_structures(folder: Path) -> None:
    module = Structures()
    for negate in (False, True):
        module(tf.zeros([2]), negate)
    for dtype in (tf.float32, tf.int32, tf.string):
        module.double.get_concrete_function(tf.TensorSpec(None, dtype))
    one = tf.constant(1.0)
    module.nested((one, {"b": one, "a": one}), one, z=one, c=one)
    module.concrete = module.__call__.get_concrete_function(tf.TensorSpec([2]), True)
    serve = tf.function(
        lambda image: {"sum": tf.reduce_sum(module(image)["y"])}, [tf.TensorSpec([2])]
    )
    tf.saved_model.save(module, str(folder / "structures"), signatures=serve)


def main() -> None:
    folder = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        write_modules(folder, Path(scratch))
    write_keras_in_module(folder)
    write_anonymous_tables(folder)
    write_composite_inputs(folder)
    write_structures(folder)
    for fingerprint in folder.glob("*/fingerprint.pb"):
        fingerprint.unlink()


if __name__ == "__main__":
    main()
