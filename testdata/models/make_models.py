#!/usr/bin/env python3
"""Has TensorFlow 2 write the models, checkpoints and images in this folder, for the tests."""

import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1


def write_checkpoints() -> None:
    """The same tensors in both formats, each in two shards, with a matrix cut across them."""
    matrix = np.arange(140, dtype=np.float32).reshape(70, 2)
    shards: list[dict[str, tuple[str, object]]] = [
        {
            "matrix": ("70 2 0,65:-", matrix[:65]),
            "words": ("", np.array([b"", b"one", b"x" * 200], dtype=object)),
            "step": ("", np.int64(1 << 40)),
        },
        {
            "matrix": ("70 2 65,5:-", matrix[65:]),
            "flags": ("", np.array([True, False])),
            "halves": ("", np.array([0.5, -2], dtype=np.float16)),
            "complex": ("", np.array([1 + 2j], dtype=np.complex64)),
        },
    ]
    for number, shard in enumerate(shards):
        names = list(shard)
        slices = [spec for spec, _ in shard.values()]
        values = [tf.constant(value) for _, value in shard.values()]
        tf.raw_ops.SaveV2(
            prefix=f"part{number}", tensor_names=names, shape_and_slices=slices, tensors=values
        )
        tf.raw_ops.SaveSlices(
            filename=f"v1-0000{number}-of-00002",
            tensor_names=names,
            shapes_and_slices=slices,
            data=values,
        )
    tf.raw_ops.MergeV2Checkpoints(checkpoint_prefixes=["part0", "part1"], destination_prefix="v2")


def write_tf1_model() -> None:
    """y = x * w, where w = [1, 2, 3] is in two parts and the saver is V1. `train` adds 1 to w."""
    with tf.Graph().as_default() as graph, v1.Session() as session:
        weights = v1.get_variable(
            "w",
            [3],
            initializer=v1.zeros_initializer(),
            partitioner=v1.fixed_size_partitioner(2),
            use_resource=False,
        )
        tf.multiply(v1.placeholder(tf.float32, [3], "x"), tf.concat(list(weights), 0), "y")
        train = tf.group([part.assign_add(tf.ones(part.shape)) for part in weights], name="train")
        v1.add_to_collection(v1.GraphKeys.TRAIN_OP, train)
        saver = v1.train.Saver(write_version=v1.train.SaverDef.V1, save_relative_paths=True)
        for part, value in zip(weights, [[1, 2], [3]], strict=True):
            part.load(value, session)
        os.mkdir("tf1")
        saver.save(session, "tf1/model", global_step=7)
        Path("tf1/graph.pb").write_bytes(graph.as_graph_def().SerializeToString())


def write_tf2_model(scratch: Path) -> None:
    """y = x * w, where w = [1, 2, 3]. `train` adds 1 to w, and `note` reads an asset."""
    (scratch / "note.txt").write_text("hello")
    model = tf.Module()
    model.weights = tf.Variable([1.0, 2.0, 3.0], name="w")
    model.note = tf.saved_model.Asset(scratch / "note.txt")
    functions = {
        "serving_default": tf.function(
            lambda x: {"y": x * model.weights}, input_signature=[tf.TensorSpec([None, 3], name="x")]
        ),
        "train": tf.function(
            lambda: {"w": model.weights.assign_add(tf.ones(3))}, input_signature=[]
        ),
        "note": tf.function(lambda: {"text": tf.io.read_file(model.note)}, input_signature=[]),
    }
    tf.saved_model.save(model, "tf2", signatures=functions)
    os.remove("tf2/fingerprint.pb")


def write_jpeg() -> None:
    """A small image, with what TensorFlow decodes it to and encodes that to."""
    pixels = np.random.default_rng(0).integers(0, 256, [10, 18, 3], dtype=np.uint8)
    encoded = tf.io.encode_jpeg(pixels)
    Path("noise.jpg").write_bytes(encoded.numpy())
    np.save("noise.npy", pixels)
    np.save("noise_decoded.npy", tf.io.decode_jpeg(encoded).numpy())


def write_keras_model() -> None:
    """It is there to be recognised and refused."""
    tf.keras.Sequential([tf.keras.Input([1]), tf.keras.layers.ReLU()]).save("relu.keras")


def main() -> None:
    os.chdir(Path(__file__).parent)
    for folder in ["tf1", "tf2"]:
        shutil.rmtree(folder, ignore_errors=True)
    write_checkpoints()
    write_tf1_model()
    with tempfile.TemporaryDirectory() as scratch:
        write_tf2_model(Path(scratch))
    write_jpeg()
    write_keras_model()


if __name__ == "__main__":
    main()
