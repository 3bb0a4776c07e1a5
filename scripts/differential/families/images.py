"""Resizing, warping and cropping images, their colours, and choosing among boxes."""

import numpy as np

from .. import Array, Call, Draw, array, draws


def images(d: Draw, attr: str = "T") -> Array:
    shape = [d.size(0, 2), d.size(1, 7), d.size(1, 7), d.size(1, 3)]
    return d.tensor(d.dtype(attr), shape, special=False)


def new_size(d: Draw) -> list[int]:
    return [d.size(1, 10), d.size(1, 10)]


def alignment(d: Draw, x: Array) -> dict[str, bool]:
    """Releases differ in how they align the corners of a single row or column."""
    return d.choice({}, {"align_corners": min(x.shape[1:3]) > 1}, {"half_pixel_centers": True})


@draws("ResizeBilinear", "ResizeNearestNeighbor", "ResizeBicubic", "ResizeNearestNeighborGrad")
def resize(d: Draw) -> Call:
    x = images(d)
    return d.call(x, new_size(d), **alignment(d, x))


@draws("ResizeArea")
def resize_by_area(d: Draw) -> Call:
    x = images(d)
    return d.call(x, new_size(d), align_corners=alignment(d, x).get("align_corners"))


@draws("ResizeBilinearGrad", "ResizeBicubicGrad")
def resize_gradient(d: Draw) -> Call:
    x = images(d)
    gradient = d.tensor("float32", [len(x), *new_size(d), x.shape[3]], special=False)
    return d.call(gradient, x, **alignment(d, x))


# TensorFlow's gradient warps back by the inverse map, which is not the adjoint.
@draws("ImageProjectiveTransformV2", "ImageProjectiveTransformV3", rtol=1e-5, gradient=False)
def warp(d: Draw) -> Call:
    x = images(d, "dtype")
    spread = np.array([0.5, 0.5, 9, 0.5, 0.5, 9, 0.05, 0.05])
    noise = d.uniform("float32", [d.choice(1, len(x)), 8], -1, 1) * spread
    transforms = (np.round(noise * 2) / 2 if d.flip() else noise) + np.eye(3).flat[:8]
    return d.call(
        x,
        transforms,
        new_size(d),
        *[d.real(0, 5)] * d.op.endswith("V3"),
        interpolation=d.choice("NEAREST", "BILINEAR"),
        fill_mode=d.choice("CONSTANT", "NEAREST", "REFLECT", "WRAP"),
    )


def colors(d: Draw, min_rank: int) -> Array:
    values = d.uniform("float64", [*d.shape(min_rank - 1, 3), 3], 0.1, d.choice(1, 1, 255))
    return array(np.ceil(values * 4) / 4 if d.flip(0.3) else values, d.dtype())


# TensorFlow's status for a wrong shape depends on whether the graph declares it.
@draws("RGBToHSV", "HSVToRGB", spoil=False)
def convert_colors(d: Draw) -> Call:
    return d.call(colors(d, 1))


@draws("AdjustHue", "AdjustSaturation", "AdjustContrastv2")
def adjust_colors(d: Draw) -> Call:
    return d.call(colors(d, 3), d.real(-1, 2))


@draws("CropAndResize", "CropAndResizeGradImage", "CropAndResizeGradBoxes")
def crop(d: Draw) -> Call:
    x, count, size = images(d), d.size(), new_size(d)
    boxes = [d.uniform("float32", [count, 4], -0.2, 1.2), d.integers([count], 0, len(x) - 1)]
    gradient = d.tensor("float32", [count, *size, x.shape[3]], special=False)
    method = d.choice("bilinear", "nearest")
    if d.op == "CropAndResizeGradBoxes":
        return d.call(gradient, x, *boxes)
    if d.op == "CropAndResizeGradImage":
        return d.call(gradient, *boxes, x.shape, T=d.dtype(), method=method)
    call = d.call(x, *boxes, size, method=method, extrapolation_value=d.real(-1, 1))
    # TensorFlow gives the boxes the gradient of the bilinear method, whichever was used.
    return call if method == "bilinear" else Call("StopGradient", call)


@draws(*(f"NonMaxSuppression{version}" for version in ("", "V2", "V3", "V4", "V5", "WithOverlaps")))
def suppression(d: Draw) -> Call:
    version = d.op.removeprefix("NonMaxSuppression")
    dtype = d.dtype() if version.startswith("V") else "float32"
    count = d.size(0, 12)
    boxes = d.uniform(dtype, [count, count if version == "WithOverlaps" else 4], 0, 1)
    inputs = [boxes, d.tensor(dtype, [count], special=False), d.size(0, 8)]
    if not version:
        return d.call(*inputs, iou_threshold=d.real(0, 1))
    settings = [d.real(0, 0.6), d.real(-3, 1), d.choice(0, 0.5)]
    used = settings[: {"V2": 1, "V5": 3}.get(version, 2)]
    padded = d.flip() if version in ("V4", "V5") else None
    return d.call(*inputs, *(array(x, dtype) for x in used), pad_to_max_output_size=padded)


@draws("CombinedNonMaxSuppression")
def combined_suppression(d: Draw) -> Call:
    batch, count, classes = d.size(), d.size(0, 8), d.size(1, 3)
    return d.call(
        d.uniform("float32", [batch, count, d.choice(1, classes), 4], -0.2, 1.2),
        d.uniform("float32", [batch, count, classes], 0, 1),
        d.size(1, 4),
        d.size(1, 10),
        d.real(0, 0.6),
        d.real(-0.1, 0.5),
        pad_per_class=d.flip(),
        clip_boxes=d.flip(),
    )


SAMPLING_KERNELS = (
    *("lanczos1", "lanczos3", "lanczos5", "gaussian"),
    *("box", "triangle", "keyscubic", "mitchellcubic"),
)


@draws("ScaleAndTranslate", "ScaleAndTranslateGrad")
def scale_and_translate(d: Draw) -> Call:
    x, size = images(d), new_size(d)
    if d.flip():
        placing = [array(np.divide(size, x.shape[1:3]), "float32"), [0.0, 0.0]]
    else:
        placing = [d.uniform("float32", [2], 0.2, 3), d.uniform("float32", [2], -3, 3)]
    gradient = d.tensor("float32", [len(x), *size, x.shape[3]], special=False)
    inputs = [gradient, x] if d.op.endswith("Grad") else [x, size]
    return d.call(*inputs, *placing, kernel_type=d.choice(*SAMPLING_KERNELS), **d.flags())
