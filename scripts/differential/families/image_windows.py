"""Ops that pick, cut out or draw windows of images."""

from typing import Any

import numpy as np
import tensorflow as tf

from .. import Array, Call, Draw, array, draws
from .random_numbers import seed, seeds


def boxes(d: Draw, batch: int, low: float, high: float) -> Array:
    corners = d.uniform("float32", [batch, d.size(), 2, 2], low, high)
    return (np.sort(corners, 2) if d.flip(0.8) else corners).reshape(*corners.shape[:2], 4)


@draws("RandomCrop")
def random_crop(d: Draw) -> Call:
    rows, columns = d.size(1, 9), d.size(1, 9)
    image = d.tensor(d.dtype(), [rows, columns, d.size(1)])
    return d.call(image, [d.size(1, rows), d.size(1, columns)], **seeds(d))


@draws("DrawBoundingBoxes", "DrawBoundingBoxesV2")
def draw_boxes(d: Draw) -> Call:
    images = d.tensor(d.dtype(), [d.size(1), d.size(1, 9), d.size(1, 9), d.choice(1, 3, 4)])
    outlines = np.concatenate([boxes(d, len(images), -0.4, 1.4) for _ in range(4)], 1)
    colors = [d.tensor("float32", [d.size(), 4])] if d.op.endswith("V2") else []
    return d.call(images, outlines, *colors)


@draws("ExtractGlimpse", "ExtractGlimpseV2", spoil=False)
def glimpse(d: Draw) -> Call:
    images = d.tensor("float32", [d.size(), d.size(1, 9), d.size(1, 9), d.size(1)], special=False)
    flags = d.flags()
    noises = ("uniform", "") if flags["uniform_noise"] else ("zero", "zero", "gaussian", "")
    noise = d.choice(*noises)
    # Noise is not seeded, but that for an image of one colour is that colour.
    if noise != "zero":
        images[:] = images[:, :1, :1, :1]
    reach = 1.2 if flags["normalized"] else 8
    offsets = d.uniform("float32", [len(images), 2], -reach, reach)
    return d.call(images, [d.size(0, 7), d.size(0, 7)], offsets, noise=noise, **flags)


@draws("SampleDistortedBoundingBox", "SampleDistortedBoundingBoxV2", gradient=False)
@draws("StatelessSampleDistortedBoundingBox", gradient=False)
def distorted_box(d: Draw) -> Call:
    longest = d.choice(6, 100) if "8" in d.dtype() else d.choice(6, 100, 4000)
    size = array([d.size(1, longest), d.size(1, longest), 3], d.dtype())
    inputs: list[Array] = [size, boxes(d, d.size(1, 2), 0, 1)]
    attrs: dict[str, Any] = {
        "aspect_ratio_range": sorted([d.real(0.3, 3), d.real(0.3, 3)]),
        "area_range": [d.real(0.01, 0.5), d.real(0.4, 1)],
        "max_attempts": d.choice(1, 100),
        "use_image_if_no_bounding_boxes": d.flip(0.8),
    }
    covered = d.choice(0.0, 0.1, 0.6, 1.0)
    if "Stateless" in d.op:
        return d.call(*inputs, covered, seed(d), **attrs)
    if d.op.endswith("V2"):
        return d.call(*inputs, covered, **attrs, **seeds(d))
    return d.call(*inputs, min_object_covered=covered, **attrs, **seeds(d))


PROPOSAL_IMAGES = 2


def proposals_of_image(given: list[Any], image: int, most: int) -> tuple[Any, Any]:
    scores, deltas, info = (batch[image] for batch in given[:3])
    anchors, threshold, considered, min_size = given[3:]
    scores = tf.reshape(scores, [-1])
    scores, best = tf.math.top_k(scores, tf.minimum(considered, tf.size(scores)))
    anchors, deltas = (tf.gather(tf.reshape(x, [-1, 2, 2]), best) for x in (anchors, deltas))
    sides = anchors[:, 1] - anchors[:, 0]
    centres = anchors[:, 0] + sides * (0.5 + deltas[:, 0])
    sides *= tf.minimum(tf.exp(deltas[:, 1]), 1000 / 16)
    low, high = (tf.clip_by_value(centres + sign * sides / 2, 0, info[:2]) for sign in (-1, 1))
    large = tf.where(tf.reduce_min(high - low, 1) >= min_size * info[2])[:, 0]
    rois, scores = tf.gather(tf.concat([low, high], 1), large), tf.gather(scores, large)
    kept = tf.image.non_max_suppression(rois, scores, most, threshold)
    padding = [0, most - tf.size(kept)]
    return (
        tf.pad(tf.gather(rois, kept), [padding, [0, 0]]),
        tf.pad(tf.gather(scores, kept), [padding]),
    )


def as_suppression(node: Any, graph: Any) -> None:
    most = node.attr["post_nms_topn"].i
    with tf.Graph().as_default() as parts, parts.name_scope(f"{node.name}_parts"):
        given = [tf.compat.v1.placeholder(tf.int32 if i == 5 else tf.float32) for i in range(7)]
        images = [proposals_of_image(given, image, most) for image in range(PROPOSAL_IMAGES)]
        outputs = [tf.stack(output) for output in zip(*images, strict=True)]
        hidden = [tf.compat.v1.placeholder_with_default(output, None) for output in outputs]
        result = tf.identity_n(hidden)[0].op.name
    inputs = {x.op.name: name for x, name in zip(given, node.input, strict=True)}
    for part in parts.as_graph_def().node:
        part.input[:] = [inputs.get(name, name) for name in part.input]
        if part.name == result:
            part.name = node.name
            node.CopyFrom(part)
        elif part.name not in inputs:
            graph.node.append(part)


# TensorFlow has only a GPU kernel. The oracle is a graph of its TopKV2 and NonMaxSuppressionV3.
@draws("GenerateBoundingBoxProposals", stand_in=as_suppression, spoil=False, gradient=False)
def proposals(d: Draw) -> Call:
    grid = [d.size(1), d.size(1), d.size(1, 3)]
    corners = np.sort(d.uniform("float32", [*grid, 2, 2], 0, 60), -2)
    anchors = corners.reshape(*grid[:2], -1)
    info = d.uniform("float32", [PROPOSAL_IMAGES, 5], 30, 60)
    info[:, 2] = d.real(0.5, 2)
    return d.call(
        d.uniform("float32", [PROPOSAL_IMAGES, *grid], 0, 1),
        d.uniform("float32", [PROPOSAL_IMAGES, *anchors.shape], -0.5, d.choice(0.5, 0.5, 5)),
        info,
        anchors,
        d.real(0.1, 0.9),
        d.choice(3, 1000),
        d.choice(0.0, 4.0),
        post_nms_topn=d.choice(2, 20),
    )
