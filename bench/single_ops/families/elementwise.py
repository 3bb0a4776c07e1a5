"""Ops that compute each element by itself."""

from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from ..case import Case, cases, compared_by, flags, normal, uniform

N = 1 << 19
FLOATS = "float32 float64 float16"


def unary() -> Iterator[Case]:
    anywhere = "Sin Cos Tan Atan Sinh Cosh Tanh Asinh Exp Expm1 Erf Erfc Sigmoid Round Floor Sign"
    for op in f"{anywhere} Abs Square IsNan IsFinite".split():
        yield from cases(op, FLOATS, x=uniform(-4, 4, N))
    for op in ("Asin", "Acos", "Atanh", "Log", "Log1p", "Sqrt", "Rsqrt", "Reciprocal"):
        yield from cases(op, FLOATS, x=uniform(0.01, 0.99, N))
    for op in ("Acosh", "Lgamma", "Digamma", "BesselI0e", "BesselJ0", "Expint", "Dawsn"):
        yield from cases(op, "float32 float64", x=uniform(1, 9, N // 4))
    for op in ("Erfinv", "Ndtri"):
        yield from cases(op, "float32 float64", x=uniform(0.01, 0.99, N // 4))
    for op in ("Relu", "Relu6", "LeakyRelu", "Elu", "Selu", "Softplus", "Softsign"):
        yield from cases(op, FLOATS, features=normal(N))
    for op in ("Exp", "Tanh", "Neg"):
        yield from cases(op, "bfloat16", x=normal(N))
    for op in ("Exp", "Log", "Sqrt", "Tanh", "Square", "ComplexAbs"):
        yield from cases(op, "complex64", x=normal(N // 4))
    for op in ("Angle", "Conj", "Real"):
        yield from cases(op, "complex64", input=normal(N))
    for op in ("Abs", "Neg", "Sign", "Square", "Invert"):
        yield from cases(op, "int32 int64 int8", x=uniform(-99, 99, N))
    yield from cases("Tan of large angles", "float32", x=uniform(-1e5, 1e5, N))
    yield from cases("Sin of large angles", "float32", x=uniform(-1e5, 1e5, N))
    yield from cases("Log of zeros", "float32", x=uniform(0, 0, N))
    yield from cases("LogicalNot", "bool", x=flags(N))
    yield from cases("CheckNumerics", "float32", tensor=normal(N), message="")
    yield from cases("FakeQuantWithMinMaxArgs", "float32", inputs=normal(N))
    limits = {"min_range": -3.0, "max_range": 3.0}
    yield from cases("QuantizeV2", "float32", input=normal(N), T=tf.qint8, mode="SCALED", **limits)


def binary() -> Iterator[Case]:
    x, y = uniform(-99, 99, N), uniform(1, 99, N)
    for op in ("AddV2", "Mul", "Maximum", "Less", "Equal"):
        yield from cases(op, f"{FLOATS} bfloat16 int32 int64 int16", x=x, y=y)
    for op in ("AddV2", "Mul", "Maximum", "Less"):
        yield from cases(op, "uint8", x=y, y=y)
    for op in ("RealDiv", "DivNoNan", "SquaredDifference", "Xlogy", "Xdivy", "MulNoNan"):
        yield from cases(op, FLOATS, x=x, y=y)
    for op in ("FloorDiv", "FloorMod", "TruncateMod"):
        yield from cases(op, "float32 float64 int32 int64", x=x, y=y)
    for op in ("AddV2", "Mul", "RealDiv"):
        yield from cases(op, "complex64 complex128", x=x, y=y)
    for op in ("BitwiseAnd", "LeftShift"):
        yield from cases(op, "int32 int64 uint8", x=y, y=uniform(0, 7, N))
    yield from cases("Atan2", FLOATS, y=normal(N), x=normal(N))
    yield from cases("Pow", FLOATS, x=y, y=uniform(-2, 2, N))
    yield from cases("Pow", "int32", x=x, y=uniform(0, 4, N))
    yield from cases("Pow by a scalar", "float32 float64", x=y, y=uniform(1, 2))
    yield from cases("LogicalAnd", "bool", x=flags(N), y=flags(N))
    yield from cases("Complex", "float32", real=x, imag=y)
    yield from cases("AddN", f"{FLOATS} int32", inputs=[x, y, x, y])
    yield from cases("SelectV2", f"{FLOATS} int32", condition=flags(N), t=x, e=y)
    yield from cases("SelectV2 with a scalar", "float32", condition=flags(N), t=x, e=normal())
    bounds = {"clip_value_min": uniform(-9, -1), "clip_value_max": uniform(1, 9)}
    yield from cases("ClipByValue", f"{FLOATS} int32", t=x, **bounds)
    yield from cases("Mul by a row", FLOATS, x=normal(1024, 512), y=normal(512))
    yield from cases("Mul by a column", FLOATS, x=normal(1024, 512), y=normal(1024, 1))
    yield from cases("Sub of 3 channels", FLOATS, x=normal(N // 4, 3), y=normal(3))
    for op in ("TanhGrad", "SigmoidGrad", "RsqrtGrad"):
        yield from cases(op, FLOATS, y=normal(N), dy=normal(N))
    for op in ("ReluGrad", "SoftplusGrad"):
        yield from cases(op, FLOATS, gradients=x, features=normal(N))
    few = uniform(1.5, 5, N // 16)
    yield from cases("Igamma", "float32 float64", a=few, x=few)
    yield from cases("Zeta", "float32 float64", x=few, q=few)
    yield from cases("Betainc", "float32 float64", a=few, b=few, x=uniform(0, 1, N // 16))


def casts() -> Iterator[Case]:
    x = uniform(0, 99, N)
    for to in ("float16", "bfloat16", "float64", "int32", "int64", "uint8", "bool", "complex64"):
        yield from cases(f"Cast to {to}", "float32", x=x, DstT=to)
        yield from cases("Cast to float32", to, x=x, DstT="float32")
    yield from cases("Cast to int32", "int64 float64 bool", x=x, DstT="int32")
    yield from cases("Cast to int64", "int32", x=x, DstT="int64")


def random() -> Iterator[Case]:
    seed = uniform(0, 99, 2, dtype="int32")
    for op in ("StatelessRandomUniform", "StatelessRandomNormal", "StatelessTruncatedNormal"):
        for dtype in FLOATS.split():
            yield from cases(op, dtype, shape=[N], seed=seed, dtype=dtype)
    yield from cases("StatelessRandomUniformInt", "int32", shape=[N], seed=seed, minval=0, maxval=9)
    samples = {"logits": normal(32, 30000), "num_samples": 1, "seed": seed}
    yield from cases("StatelessMultinomial", "float32", **samples)
    yield from compared_by(np.sort, cases("RandomShuffle", "float32", value=normal(N), seed=1))
