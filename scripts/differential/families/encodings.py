"""Ops that read compressed bytes, WebP images and other encodings, or write summaries."""

import ctypes
import ctypes.util
import functools
import gzip
import math
import zlib
from typing import Any

import numpy as np

from .. import Array, Call, Draw, array, draws
from .serialization import in_full
from .strings import BAD_BYTES, LETTERS, error_handling, filled, text, texts


@functools.cache
def library(name: str) -> Any:
    return ctypes.CDLL(ctypes.util.find_library(name))


def zstd(plain: bytes) -> bytes:
    room, size = len(plain) + 1000, ctypes.c_size_t
    packed = ctypes.create_string_buffer(room)
    used = library("zstd").ZSTD_compress(packed, size(room), plain, size(len(plain)), 3)
    return packed.raw[:used]


@draws("DecodeCompressed")
def decompress(d: Draw) -> Call:
    kind, shape = d.choice("", "ZLIB", "GZIP", "ZSTD"), d.shape(0, 2)
    packers: dict[str, Any] = {
        "": bytes,
        "ZLIB": zlib.compress,
        "GZIP": lambda plain: gzip.compress(plain[:9], mtime=0) + gzip.compress(plain[9:], mtime=0),
        "ZSTD": zstd,
    }
    items = [packers[kind](text(d) * d.choice(1, 9000)) for _ in range(math.prod(shape))]
    return d.call(filled(shape, items), compression_type=kind)


def webp(d: Draw, rows: int, columns: int) -> bytes:
    layout = d.choice("RGB", "RGBA")
    pixels = d.integers([rows, columns, len(layout)], 0, 255, "uint8")
    given = pixels.tobytes(), columns, rows, columns * len(layout)
    out = ctypes.POINTER(ctypes.c_uint8)()
    if d.flip():
        size = getattr(library("webp"), f"WebPEncodeLossless{layout}")(*given, ctypes.byref(out))
    else:
        encode = getattr(library("webp"), f"WebPEncode{layout}")
        size = encode(*given, ctypes.c_float(75), ctypes.byref(out))
    return ctypes.string_at(out, size)


def chunk(name: bytes, body: bytes) -> bytes:
    return name + len(body).to_bytes(4, "little") + body + bytes(len(body) % 2)


def animation(d: Draw, rows: int, columns: int) -> bytes:
    def numbers(*values: int) -> bytes:
        return b"".join(value.to_bytes(3, "little") for value in values)

    body = b"WEBP" + chunk(b"VP8X", b"\x12\0\0\0" + numbers(columns - 1, rows - 1))
    body += chunk(b"ANIM", bytes(6))
    for _ in range(d.size(1)):
        height, width = d.size(1, rows), d.size(1, columns)
        image = webp(d, height, width)[12:]
        place = numbers((columns - width) // 2, (rows - height) // 2, width - 1, height - 1, 10)
        data = image[18:] if image.startswith(b"VP8X") else image
        body += chunk(b"ANMF", place + bytes([d.integer(0, 3)]) + data)
    return chunk(b"RIFF", body)


@draws("DecodeWebP", "DecodeImage")
def decode_webp(d: Draw) -> Call:
    contents = d.choice(webp, animation)(d, d.size(1, 20), d.size(1, 20))
    return d.call(contents, channels=d.choice(0, 0, 3, 4), **d.flags())


@draws("UnicodeScript")
def script(d: Draw) -> Call:
    every_code_point = np.arange(-1, 0x110001, dtype="int32")
    return d.call(every_code_point if d.flip(0.1) else d.integers(d.shape(), -9, 0x20000))


@draws("UnicodeTranscode")
def transcode(d: Draw) -> Call:
    name = d.choice("UTF-8", "utf8", "UTF-16-BE", "UTF-16-LE", "UTF-32-BE", "SHIFT-JIS", "latin1")
    pieces = [letter.encode(name, "ignore") for letter in LETTERS]
    if "8" in name and d.flip():
        pieces += BAD_BYTES
    encodings = {
        "input_encoding": name,
        "output_encoding": d.choice("UTF-8", "UTF-16-BE", "UTF-32-BE"),
    }
    return in_full(d.call(texts(d, None, pieces), **encodings, **error_handling(d), **d.flags()))


def scalar_inputs(d: Draw, dtype: str) -> list[Array]:
    shape = d.shape(0, 2, high=2)
    tags = [d.choice("", f"tag{d.integer(0, 99)}") for _ in range(math.prod(shape))]
    return [filled(shape, tags), d.tensor(dtype, shape)]


@draws("ScalarSummary")
def scalar_summary(d: Draw) -> Call:
    return in_full(d.call(*scalar_inputs(d, d.dtype())))


@draws("HistogramSummary")
def histogram_summary(d: Draw) -> Call:
    values = d.tensor(d.dtype(), d.shape(0, 3, high=6))
    if d.dtype() in ("float32", "float64"):
        values = array(values * d.choice(1, 1e-13, 1e21), d.dtype())
    return in_full(d.call(d.choice("", "weights"), values))


@draws("MergeSummary")
def merge_summaries(d: Draw) -> Call:
    parts = [Call("ScalarSummary", *scalar_inputs(d, "float32")) for _ in range(d.size(1))]
    histogram = Call("HistogramSummary", "tag1", d.tensor("float32", special=False))
    return in_full(d.call([*parts, histogram]))
