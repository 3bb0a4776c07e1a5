"""Candidate samplers, and distributions that have several parameters."""

import numpy as np

from .. import Array, Call, Draw, array, constant, draws
from .random_numbers import generator, seed, seeds


def candidates(d: Draw, classes: int, drawable: int, **attrs: object) -> Call:
    true_classes = d.integers([d.size(), d.size(1)], 0, classes - 1, "int64")
    attrs.setdefault("num_sampled", d.integer(1, min(drawable, 9)))
    return d.call(
        true_classes, num_true=true_classes.shape[1], unique=d.flip(), **attrs, **seeds(d)
    )


@draws("AllCandidateSampler")
def all_candidates(d: Draw) -> Call:
    classes = d.size(1, 9)
    return candidates(d, classes, classes, num_sampled=classes)


@draws("UniformCandidateSampler", "LogUniformCandidateSampler")
def range_candidates(d: Draw) -> Call:
    classes = d.choice(d.size(1, 16), 1000, 3 * 2**60)
    return candidates(d, classes, classes, range_max=classes)


@draws("FixedUnigramCandidateSampler")
def unigram_candidates(d: Draw) -> Call:
    reserved, shards, words = d.integer(0, 3), d.choice(1, 1, 2, 3), d.integer(3, 20)
    shard = d.integer(0, shards - 1)
    first = len(range(shard, reserved, shards))
    drawable = sum(i % shards == shard for i in range(first, first + words))
    return candidates(
        d,
        first + drawable,
        drawable,
        range_max=first + drawable,
        unigrams=d.integers([words], 1, d.choice(2, 50)).tolist(),
        distortion=d.choice(1.0, 0.75, 0.0),
        num_reserved_ids=reserved,
        num_shards=shards,
        shard=shard,
    )


@draws("ComputeAccidentalHits")
def accidental_hits(d: Draw) -> Call:
    classes = d.integers([d.size(), d.size(1)], 0, 6, "int64")
    return d.call(classes, d.integers([d.size(0, 6)], 0, 6, "int64"), num_true=classes.shape[1])


def normal_parameters(d: Draw, shapes: list[list[int]]) -> list[Array]:
    """Each of the three methods takes some of these."""
    dtype, edge, width = d.dtype("dtype"), d.real(-3, 3), d.choice(0.3, 1, 5)
    low = d.uniform(dtype, shapes[2], edge - 0.2, edge)
    high = d.uniform(dtype, shapes[3], edge + width, edge + 2 * width)
    if d.flip(0.3):
        low, high = d.choice((np.full_like(low, -np.inf), high), (low, np.full_like(high, np.inf)))
    return [d.uniform(dtype, shapes[0], -1, 1), d.uniform(dtype, shapes[1], 0.7, 2), low, high]


@draws("ParameterizedTruncatedNormal")
def truncated_normal(d: Draw) -> Call:
    shape = d.shape(1, 3, high=7)
    shapes: list[list[int]] = [d.choice([], [], [], [1], shape[:1]) for _ in range(4)]
    return d.call(d.index(shape, "T"), *normal_parameters(d, shapes), **seeds(d))


# TensorFlow's gradients for the mean and the deviation leave out what the bounds do to a sample.
@draws("StatelessParameterizedTruncatedNormal")
def stateless_truncated_normal(d: Draw) -> Call:
    batch = d.shape(0, 2, low=1)
    shapes = [d.broadcastable(batch) for _ in range(4)]
    mean, deviation, low, high = normal_parameters(d, shapes)
    shape = d.index([*d.shape(0, 2), *np.broadcast_shapes(*shapes)], "S")
    # Those for the bounds subtract probabilities near 1, which leaves few digits in a short float.
    bounds = [low, high] if low.dtype == "float64" else [constant(low), constant(high)]
    return d.call(shape, seed(d), constant(mean), constant(deviation), *bounds)


@draws("StatefulRandomBinomial", "StatelessRandomBinomial")
def binomial(d: Draw) -> Call:
    batch = d.shape(0, 2, low=1)
    counts = np.floor(d.uniform(d.dtype(), d.broadcastable(batch), -1, d.choice(10, 60, 2000)))
    chances = d.uniform(d.dtype(), d.broadcastable(batch), -0.1, 1.1)
    shape = array([*d.shape(0, 2), *np.broadcast_shapes(counts.shape, chances.shape)], "int32")
    if "Stateless" in d.op:
        return d.call(shape, seed(d), counts, chances, dtype=d.dtype("dtype"))
    # TensorFlow's update is lost while the variable shares its buffer with its first value.
    state = generator(d)
    unshared = Call("RngSkip", state, 1, 0)
    return d.call(state, 1, shape, counts, chances, dtype=d.dtype("dtype")).after(unshared)


# TensorFlow's shape function refuses a seed whose size it does not know.
@draws("RandomIndexShuffle", spoil=False, excuse=r"but got \[.*-1")
def index_shuffle(d: Draw) -> Call:
    dtype, count = d.dtype("dtype"), d.size(1)
    bits = d.integer(1, 30 if "32" in dtype else 62)
    shapes: list[list[int]] = [d.choice([], [count]) for _ in range(3)]
    return d.call(
        d.integers(shapes[0], 0, 2 ** (bits - 1), dtype),
        d.tensor(d.dtype("Tseed"), [*shapes[1], 3]),
        d.integers(shapes[2], 2 ** (bits - 1), 2**bits, dtype),
        rounds=d.choice(4, 6, 40),
    )
