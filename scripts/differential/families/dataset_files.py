"""Datasets that read files, and the one that parses Examples."""

import gzip
import struct
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.data.ops import readers
from tensorflow.python.data.util import structure

from .. import Draw
from ..pipelines import Dataset, contents, numbers, spelled, traces
from ..program import scratch_folder
from .datasets import Data, both, experimental
from .examples import example, features


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=scratch_folder()))


def files(d: Draw, make: Any) -> tuple[list[str], str]:
    """The paths of some files with contents from `make`, and their compression."""
    compression = "" if d.op == "FixedLengthRecordDataset" else d.choice("", "", "ZLIB", "GZIP")
    packers: dict[str, Any] = {"": bytes, "ZLIB": zlib.compress, "GZIP": gzip.compress}
    folder = new_folder()
    paths = [folder / str(i) for i in range(d.integer(1, 3))]
    for path in paths:
        path.write_bytes(packers[compression](make()))
    return [str(path) for path in paths], compression


def text(d: Draw, pieces: list[str], most: int) -> bytes:
    return "".join(d.choice(*pieces) for _ in range(d.integer(0, most))).encode()


@traces("TextLineDataset")
def lines(d: Draw) -> Dataset:
    paths, compression = files(d, lambda: text(d, ["a", "bc", " ", "\n", "\r\n", "\r", "é"], 12))
    return tf.data.TextLineDataset(paths, compression)


def masked_crc(data: bytes) -> bytes:
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", (crc >> 15 | crc << 17) + 0xA282EAD8 & 0xFFFFFFFF)


def tf_record(data: bytes) -> bytes:
    length = struct.pack("<Q", len(data))
    return length + masked_crc(length) + data + masked_crc(data)


@traces("TFRecordDataset", "TFRecordDatasetV2", rewrites=False)
def records(d: Draw) -> Dataset:
    first = tf_record(b"first")

    def make() -> bytes:
        rest = bytearray(b"".join(tf_record(text(d, ["x", "\n"], 5)) for _ in range(d.size())))
        if rest and d.flip(0.1):
            rest[d.integer(0, len(rest) - 1)] ^= 1
        return first + (rest[:-2] if d.flip(0.1) else rest)

    paths, compression = files(d, make)
    offsets = np.array([d.choice(0, len(first)) for _ in paths], np.int64)
    dataset = spelled(d.op, readers._TFRecordDataset(paths, compression), byte_offsets=offsets)
    return dataset.ignore_errors() if d.flip() else dataset


@traces("FixedLengthRecordDataset", "FixedLengthRecordDatasetV2", rewrites=False)
def fixed_length(d: Draw) -> Dataset:
    header, size, footer = d.integer(0, 3), d.integer(1, 4), d.integer(0, 3)

    def make() -> bytes:
        length = header + size * d.size() + footer + d.flip(0.1)
        return bytes(d.integer(97, 122) for _ in range(length))

    paths, compression = files(d, make)
    dataset = readers._FixedLengthRecordDataset(paths, size, header, footer, None, compression)
    return spelled(d.op, dataset)


@traces(*both("CSVDataset"), "CSVDatasetV2")
def csv(d: Draw) -> Dataset:
    delimiter, columns = d.choice(",", ";"), d.integer(1, 3)
    fields = ["1", "-2", "", " 7", '"3"', "NA", "12", '""']
    if d.flip():
        fields += ["2.5", "x", '"a""b"', '"c\nd"', f'"e{delimiter}"', 'f"g', '"h"i"']

    def make() -> bytes:
        rows = [
            [d.choice(*fields) for _ in range(columns + d.flip(0.05))] for _ in range(d.size(1))
        ]
        ending = d.choice("\n", "\r\n", "\r")
        return (
            ending.join(delimiter.join(row) for row in rows) + d.choice("", ending, ending)
        ).encode()

    paths, compression = files(d, make)
    chosen = sorted(d.permutation(columns)[: d.integer(1, columns)])
    choice: dict[str, Any] = {"select_cols": chosen}
    if len(chosen) == columns and d.flip():
        choice = {}
    elif len(chosen) < columns and d.op.endswith("V2") and d.flip():
        choice = {"exclude_cols": sorted(set(range(columns)) - set(chosen))}
    defaults = [d.choice("none", "none", 0.5, 4, np.int64(9), tf.float64) for _ in chosen]
    flags = {"header": d.flip(0.3), "use_quote_delim": d.flip(0.8), "na_value": d.choice("", "NA")}
    dataset = experimental.CsvDataset(
        paths, defaults, compression, field_delim=delimiter, **flags, **choice
    )
    dataset = spelled(d.op, dataset)
    # TensorFlow would try for ever to read a header that is malformed.
    return dataset if flags["header"] or d.flip(0.2) else dataset.ignore_errors()


@traces(*both("MatchingFilesDataset"))
def matching_files(d: Draw) -> Dataset:
    folder = new_folder()
    for name in ("a.txt", "b.txt", "b.csv", "sub/c.txt", "sub/d.csv", "top/e.txt"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    patterns = [
        str(folder / d.choice("*.txt", "b.*", "*/*.txt", "sub/*", "?.csv"))
        for _ in range(d.size(1))
    ]
    variant = getattr(tf.raw_ops, d.op)(patterns=patterns)
    return experimental.from_variant(variant, tf.TensorSpec([], tf.string))


@traces("CacheDataset")
def file_cache(d: Draw) -> Any:
    """TensorFlow runs first. graphrun can have the same numbers only from its cache."""
    width = d.choice(1, 2, 11)
    noisy = numbers(d).map(lambda i: (tf.random.uniform([i % 3]),) * width)
    return contents(noisy.cache(str(new_folder() / "cache")))


@traces(*both("ParseExampleDataset"), "ParseExampleDatasetV2", rewrites=False)
def parse_examples(d: Draw) -> Dataset:
    dense, sparse = features(d, d.choice("b", "z"), dense=True, may_vary=True), features(d, "c")
    ragged = [] if d.op.startswith("Experimental") else features(d, d.choice("a", "m"))
    splits = [d.choice(tf.int32, tf.int64) for _ in ragged]
    # A dict has its components in the order of their keys, as the op does.
    spec: dict[str, Any] = {f.key: tf.TensorSpec(None, f.dtype) for f in dense}
    spec |= {f.key: tf.SparseTensorSpec([None, None], f.dtype) for f in sparse}
    attrs: dict[str, Any] = {}
    for f, split in zip(ragged, splits, strict=True):
        spec[f.key] = tf.RaggedTensorSpec([None, None], f.dtype, 1, split)
    if ragged:
        attrs = {"ragged_keys": [f.key for f in ragged], "ragged_split_types": splits}
        attrs["ragged_value_types"] = [f.dtype for f in ragged]
    records = Data.from_tensor_slices([example(d, dense + sparse + ragged) for _ in range(3)])
    variant = getattr(tf.raw_ops, d.op)(
        input_dataset=experimental.to_variant(records.batch(2)),
        num_parallel_calls=1,
        dense_defaults=[tf.constant(f.default(d), f.dtype) for f in dense],
        dense_keys=[f.key for f in dense],
        dense_shapes=[[None if size < 0 else size for size in f.shape or []] for f in dense],
        sparse_keys=[f.key for f in sparse],
        sparse_types=[f.dtype for f in sparse],
        output_types=structure.get_flat_tensor_types(spec),
        output_shapes=structure.get_flat_tensor_shapes(spec),
        **attrs,
    )
    return experimental.from_variant(variant, spec)
