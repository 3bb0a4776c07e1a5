"""Conv, and fractional pooling."""

from typing import Any

import numpy as np
import tensorflow as tf

from .. import Call, Draw, draws
from .windows import Window, finite, spatial


def any_window(d: Draw, is_plain: bool) -> Window:
    axes = range(d.integer(2, 3))
    taps = [d.integer(1, 3) for _ in axes]
    strides = [d.integer(1, 2) for _ in axes]
    is_limited = is_plain and len(axes) == 3
    dilations = [d.integer(1, 1 if is_limited else 2) for _ in axes]
    padding = d.choice("SAME", "VALID", *["EXPLICIT"] * (not is_limited))
    pads = [(d.integer(0, 1), d.integer(0, 1)) for _ in axes]
    sizes = [(taps[i] - 1) * dilations[i] + d.integer(1, 4) for i in axes]
    return Window(1, sizes, taps, strides, dilations, padding, pads)


@draws("Conv")
def plain_convolution(d: Draw) -> Call:
    w, batch, channels = any_window(d, is_plain=True), d.shape(0, 2, low=1, high=2), d.size(1)
    x = finite(d, [*batch, *w.sizes, channels])
    weights = finite(d, [*w.taps, channels, d.size(1)])
    return d.call(x, weights, dilations=spatial(w.dilations), batch_dims=len(batch), **w.attrs())


def tap_by_tap(inputs: list[Any], attrs: dict[str, Any]) -> list[Any]:
    x, weights = (tf.cast(x, "float64") for x in inputs)
    is_first = attrs["data_format"] == "CHANNELS_FIRST"
    inner = slice(2, None) if is_first else slice(1, -1)
    if is_first:
        x = tf.transpose(x, [0, *range(2, x.shape.rank), 1])
    strides, dilations = (np.array(attrs[name][inner]) for name in ("strides", "dilations"))
    taps, sizes = np.array(weights.shape[:-2]), np.array(x.shape[1:-1])
    reach = (taps - 1) * dilations
    if attrs["padding"] == "SAME":
        total = np.maximum((sizes - 1) // strides * strides + reach + 1 - sizes, 0)
        x = tf.pad(x, [(0, 0), *zip(total // 2, total - total // 2, strict=True), (0, 0)])
    elif attrs["padding"] == "EXPLICIT":
        x = tf.pad(x, [[0, 0], *np.reshape(attrs["explicit_paddings"], [-1, 2])[inner], [0, 0]])
    spans = np.array(x.shape[1:-1]) - reach
    terms = []
    for tap in np.ndindex(*taps):
        starts = dilations * tap
        seen = x[:, *map(slice, starts.tolist(), (starts + spans).tolist(), strides.tolist())]
        groups = (tf.split(t, attrs["groups"], -1) for t in (seen, weights[tap]))
        terms.append(tf.concat([tf.tensordot(a, b, 1) for a, b in zip(*groups, strict=True)], -1))
    y = tf.cast(tf.add_n(terms), inputs[0].dtype)
    return [tf.transpose(y, [0, y.shape.rank - 1, *range(1, y.shape.rank - 1)]) if is_first else y]


# On a CPU, TensorFlow lacks groups, channels first, dilated or padded volumes, and the gradient.
# The oracle is a sum over the taps.
@draws("Conv", equivalent=tap_by_tap, spoil=False)
def general_convolution(d: Draw) -> Call:
    d.dtype(among=("float32", "float64", "float16"))
    w, groups, channels, is_first = any_window(d, is_plain=False), d.size(1, 2), d.size(1), d.flip()

    def ordered(batch: Any, image: list[Any], depth: Any) -> list[Any]:
        return [batch, depth, *image] if is_first else [batch, *image, depth]

    pads = [x for pair in ordered((0, 0), w.pads, (0, 0)) for x in pair]
    return d.call(
        finite(d, ordered(2, w.sizes, channels * groups)),
        finite(d, [*w.taps, channels, d.size(1, 3) * groups]),
        strides=ordered(1, w.strides, 1),
        dilations=ordered(1, w.dilations, 1),
        padding=w.padding,
        explicit_paddings=pads if w.padding == "EXPLICIT" else None,
        data_format="CHANNELS_FIRST" if is_first else "CHANNELS_LAST",
        groups=groups,
    )


def fractional(d: Draw, op: str, x: Any, overlapping: bool) -> Call:
    ratios = [d.choice(1, min(2, size), d.real(1, min(3, size))) for size in x.shape[1:3]]
    seeds = {"seed": d.integer(1, 99), "seed2": d.integer(-9, 9), "deterministic": True}
    attrs = {"pseudo_random": d.flip(), "overlapping": overlapping}
    return Call(op, x, pooling_ratio=[1, *ratios, 1], **attrs, **seeds)


def pooled_images(d: Draw) -> Any:
    return finite(d, [d.size(1, 2), d.size(1, 14), d.size(1, 14), d.size(1, 3)])


@draws("FractionalAvgPool", "FractionalMaxPool", excuse="for dimension [03]")
def fractional_pool(d: Draw) -> Call:
    return fractional(d, d.op, pooled_images(d), d.flip())


@draws(
    "FractionalAvgPoolGrad", "FractionalMaxPoolGrad", spoil=False, excuse="region has more elements"
)
def fractional_pool_gradient(d: Draw) -> Call:
    x, overlapping = pooled_images(d), d.flip()
    pool = fractional(d, d.op.removesuffix("Grad"), x, overlapping)
    first = [x.shape] if "Avg" in d.op else [x, pool]
    return d.call(*first, pool, pool.output(1), pool.output(2), overlapping=overlapping)
