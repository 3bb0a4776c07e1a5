"""Seeded random ops, whose streams are TensorFlow's."""

import numpy as np

from .. import Array, Call, Draw, Variable, array, draws
from .arrays import SCALAR_SHAPE


def seeds(d: Draw) -> dict[str, int]:
    return {"seed": d.integer(1, 2**40), "seed2": d.integer(-9, 9)}


def sizes(d: Draw) -> Array:
    return array(d.shape(0, 3, high=7), d.choice("int32", "int64"))


def bounds(d: Draw, dtype: str) -> list[Array]:
    return [array(d.integer(0, 5), dtype), array(d.choice(6, 1000, 2**31 - 1), dtype)]


def seed(d: Draw) -> Array:
    return d.tensor(d.dtype("Tseed", among=("int32", "int64")), [2])


def key_inputs(d: Draw) -> list[Array]:
    return [d.tensor("uint64", [1]), d.tensor("uint64", [2]), d.choice(1, 3)]


@draws("RandomUniform", "RandomStandardNormal", "TruncatedNormal", excuse=SCALAR_SHAPE)
def stateful(d: Draw) -> Call:
    return d.call(sizes(d), dtype=d.dtype("dtype"), **seeds(d))


@draws("RandomUniformInt", excuse=SCALAR_SHAPE)
def stateful_integers(d: Draw) -> Call:
    return d.call(sizes(d), *bounds(d, d.dtype("Tout")), **seeds(d))


@draws("RandomShuffle")
def shuffle(d: Draw) -> Call:
    return d.call(d.tensor(d.dtype(), d.shape(0, 3, high=7)), **seeds(d))


@draws("Multinomial", "StatelessMultinomial")
def multinomial(d: Draw) -> Call:
    inputs = d.tensor(d.dtype(), [d.size(), d.size(1)]), d.size(0, 9)
    if d.op == "Multinomial":
        return d.call(*inputs, output_dtype=d.dtype("output_dtype"), **seeds(d))
    return d.call(*inputs, seed(d), output_dtype=d.dtype("output_dtype"))


@draws(
    *(
        f"Stateless{kind}{version}"
        for kind in ("RandomUniform", "RandomNormal", "TruncatedNormal")
        + ("RandomUniformInt", "RandomUniformFullInt")
        for version in ("", "V2")
    )
)
def stateless(d: Draw) -> Call:
    dtype = d.dtype("dtype")
    source = key_inputs(d) if d.op.endswith("V2") else [seed(d)]
    limits = bounds(d, dtype) if "UniformInt" in d.op else []
    return d.call(sizes(d), *source, *limits, dtype=dtype)


@draws("StatelessRandomGetKeyCounter")
def key_and_counter(d: Draw) -> Call:
    return d.call(seed(d))


@draws("StatelessShuffle")
def stateless_shuffle(d: Draw) -> Call:
    return d.call(d.tensor(d.dtype(), d.shape(0, 3, high=7)), *key_inputs(d))


def parameters(d: Draw, attr: str) -> Array:
    """Each of the methods takes some of these."""
    values = d.uniform("float64", d.shape(0, 2), 0.1, d.choice(2, 20, 500))
    return array(np.ceil(values) if d.flip(0.3) else values, d.dtype(attr))


# TensorFlow's gradient comes from a second run, and so from other samples.
@draws("RandomGamma", "RandomPoisson", "RandomPoissonV2", gradient=False)
def stateful_samples(d: Draw) -> Call:
    given = parameters(d, d.signature.input_arg[1].type_attr)
    dtype = d.dtype("dtype") if "Poisson" in d.op else None
    return d.call(sizes(d), given, dtype=dtype, **seeds(d))


@draws("StatelessRandomGammaV2", "StatelessRandomGammaV3", "StatelessRandomPoisson")
def stateless_samples(d: Draw) -> Call:
    given = parameters(d, d.signature.input_arg[-1].type_attr)
    shape = array([*d.shape(0, 2), *given.shape], d.choice("int32", "int64"))
    source = key_inputs(d) if d.op.endswith("V3") else [seed(d)]
    return d.call(shape, *source, given, dtype=d.dtype("dtype"))


@draws("RandomGammaGrad")
def gamma_slope(d: Draw) -> Call:
    shape, high = d.shape(), d.choice(2, 20)
    alpha = d.uniform(d.dtype(), d.broadcastable(shape), 0.1, high)
    return d.call(alpha, d.uniform(d.dtype(), shape, 0, high))


def generator(d: Draw, *first: int) -> Variable:
    return Variable(array([*first, *d.tensor("int64", [3])], "int64"))


@draws(
    *("StatefulUniform", "StatefulUniformInt", "StatefulUniformFullInt", "StatefulTruncatedNormal"),
    *("StatefulStandardNormal", "StatefulStandardNormalV2"),
    excuse=SCALAR_SHAPE,
)
def generated(d: Draw) -> Call:
    dtype = d.dtype("dtype")
    is_first_version = d.op == "StatefulStandardNormal"
    source = [generator(d, 1)] if is_first_version else [generator(d), d.choice(1, 3)]
    limits = bounds(d, dtype) if "UniformInt" in d.op else []
    return d.call(*source, sizes(d), *limits, dtype=dtype)


@draws("RngSkip", "RngReadAndSkip")
def skip(d: Draw) -> Call:
    return d.call(generator(d), d.choice(1, 3), d.choice(0, d.integer(1, 99), d.integer(0, 2**50)))
