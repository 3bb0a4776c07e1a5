"""Signals and images."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from ..case import Case, Fed, cases, indices, normal, uniform


def signal() -> Iterator[Case]:
    both = "complex64 complex128"
    for shape in ((256, 1024), (256, 1000), (64, 1009), (16384, 16), (1, 1 << 18)):
        yield from cases(f"FFT {shape[0]}x{shape[1]}", both, input=normal(*shape))
    yield from cases("IFFT", both, input=normal(256, 1024))
    yield from cases("FFT2D", both, input=normal(512, 512))
    yield from cases("FFT3D", both, input=normal(64, 64, 64))
    real = "float32 float64"
    yield from cases("rfft", real, tf.signal.rfft, input_tensor=normal(512, 1024))
    yield from cases("rfft of 400", real, tf.signal.rfft, input_tensor=normal(1024, 400))
    yield from cases("rfft2d", real, tf.signal.rfft2d, input_tensor=normal(512, 512))
    yield from cases("irfft", both, tf.signal.irfft, input_tensor=normal(512, 513))
    yield from cases("irfft2d", both, tf.signal.irfft2d, input_tensor=normal(512, 257))
    yield from cases("dct", "float32", tf.signal.dct, input=normal(512, 512))
    frames = {"signals": normal(160000), "frame_length": 400, "frame_step": 160}
    yield from cases("stft", real, tf.signal.stft, **frames)
    windows = {"input": normal(160000, 1), "window_size": 400, "stride": 160}
    yield from cases("AudioSpectrogram", "float32", **windows)
    yield from cases("Mfcc", "float32", spectrogram=uniform(0, 1, 1, 999, 257), sample_rate=16000)


def encoded(encode: Any) -> Fed:
    def draw(random: Any) -> Any:
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            smooth = tf.image.resize(random.uniform(0, 255, (40, 40, 3)), (600, 600))
            return session.run(encode(tf.cast(smooth, tf.uint8)))

    return Fed(draw, "string")


def image() -> Iterator[Case]:
    photo, features = uniform(0, 255, 1, 400, 400, 3), normal(1, 64, 64, 64)
    for op in ("ResizeBilinear", "ResizeNearestNeighbor", "ResizeBicubic", "ResizeArea"):
        yield from cases(f"{op} up", "float32 uint8", images=photo, size=[600, 600])
        yield from cases(f"{op} down", "float32", images=photo, size=[224, 224])
        yield from cases(f"{op} of features", "float32", images=features, size=[128, 128])
    smaller = {"images": photo, "size": [224, 224], "antialias": True}
    yield from cases("resize with antialiasing", "float32", tf.image.resize, **smaller)
    original = normal(1, 32, 32, 64)
    yield from cases("ResizeBilinearGrad", "float32", grads=features, original_image=original)
    yield from cases("ResizeNearestNeighborGrad", "float32", grads=features, size=[32, 32])
    crops = {"boxes": uniform(0, 1, 100, 4), "box_ind": indices(1, 100), "crop_size": [14, 14]}
    yield from cases("CropAndResize", "float32", image=features, **crops)
    colours = uniform(0, 1, 400, 400, 3)
    for op in ("RGBToHSV", "HSVToRGB"):
        yield from cases(op, "float32", images=colours)
    yield from cases("AdjustHue", "float32", images=colours, delta=0.1)
    yield from cases("AdjustSaturation", "float32", images=colours, scale=1.5)
    yield from cases("AdjustContrastv2", "float32", images=colours, contrast_factor=1.5)
    warp = {"transforms": [[0.9, 0.1, 5, -0.1, 0.9, 5, 0, 0]], "output_shape": [400, 400]}
    op = "ImageProjectiveTransformV2"
    yield from cases(op, "float32", images=photo, interpolation="BILINEAR", **warp)
    boxes = Fed(lambda random: np.tile(random.random((5000, 2)), 2) + [0, 0, 0.1, 0.1])
    limits = {"max_output_size": 200, "iou_threshold": 0.5, "score_threshold": 0.0}
    yield from cases("NonMaxSuppressionV3", "float32", boxes=boxes, scores=normal(5000), **limits)
    yield from cases("DecodePng", "string", contents=encoded(tf.io.encode_png))
    jpeg = encoded(tf.io.encode_jpeg)
    yield from cases("DecodeJpeg", "string", contents=jpeg, dct_method="INTEGER_ACCURATE")
