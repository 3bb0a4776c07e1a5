"""Records and text."""

from collections.abc import Iterator
from typing import Any

import tensorflow as tf

from ..case import Case, cases, normal, texts


def example(random: Any) -> Any:
    """A serialised Example with forty features."""
    message = tf.train.Example()
    features = message.features.feature
    for index in range(20):
        features[f"number_{index}"].float_list.value.extend(random.random(8))
    for index in range(10):
        features[f"id_{index}"].int64_list.value.extend(random.integers(0, 99999, 8))
        features[f"word_{index}"].bytes_list.value.append(random.bytes(12))
    return message.SerializeToString()


def records() -> Iterator[Case]:
    dense = {f"number_{index}": tf.io.FixedLenFeature([8], tf.float32) for index in range(20)}
    sparse = {f"id_{index}": tf.io.VarLenFeature(tf.int64) for index in range(10)}
    words = {f"word_{index}": tf.io.FixedLenFeature([], tf.string) for index in range(10)}
    wanted = {"one feature": {"number_7": dense["number_7"]}, "all": dense | sparse | words}
    for title, features in wanted.items():
        yield from cases(
            f"ParseExample of {title}",
            "string",
            lambda serialized, features=features: tf.io.parse_example(serialized, features),
            serialized=texts(1000, example),
        )
    lines = texts(5000, lambda random: b",".join(b"%.4f" % x for x in random.random(10)))
    yield from cases("DecodeCSV", "string", records=lines, record_defaults=[[0.0]] * 10)
    blobs = texts(1000, lambda random: random.bytes(4096))
    yield from cases("DecodeRaw", "string", bytes=blobs, out_type=tf.int32)


def text() -> Iterator[Case]:
    lines = texts(5000, lambda random: b" ".join(b"Word%d" % x for x in random.integers(0, 999, 9)))
    yield from cases("StringSplitV2", "string", input=lines, sep=" ")
    yield from cases("StringLower", "string", input=lines)
    yield from cases("StringToHashBucketFast", "string", input=lines, num_buckets=999)
    yield from cases("StringJoin", "string", inputs=[lines, lines])
    yield from cases("Substr", "string", input=lines, pos=3, len=30)
    yield from cases("StaticRegexReplace", "string", input=lines, pattern="[0-4]+", rewrite="#")
    yield from cases("UnicodeDecode", "string", input=lines, input_encoding="UTF-8")
    yield from cases("AsString", "float32", input=normal(20000))
    numbers = texts(20000, lambda random: b"%.4f" % random.random())
    yield from cases("StringToNumber", "string", string_tensor=numbers)
