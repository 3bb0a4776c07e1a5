"""Element-wise math, special functions, activations and casts."""

from .. import Array, Call, Draw, array, draws
from ..dtypes import COMPLEX, FLOATS, INTEGERS, NUMBERS


def operand(d: Draw, shape: list[int] | None = None) -> Array:
    """Libraries disagree about complex infinities, and about the sign of zero on a branch cut."""
    dtype = d.dtype()
    if dtype in COMPLEX:
        return d.uniform(dtype, d.shape() if shape is None else shape, -3, 3)
    return d.tensor(dtype, shape)


def operands(d: Draw) -> tuple[Array, Array]:
    shape = d.shape()
    return operand(d, d.broadcastable(shape)), operand(d, d.broadcastable(shape))


@draws("Abs", "Neg", "Sign", "Square", "Reciprocal", "Inv", "Sqrt", "Rsqrt", "Exp", "Expm1", "Log")
@draws("Log1p", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Tanh", "Asinh")
@draws("Acosh", "Atanh", "Sigmoid", "Erfc", "Floor", "Ceil", "Round", "Rint", "IsNan")
@draws("IsInf", "IsFinite", "Invert", "PopulationCount", "Lgamma", "Digamma", "BesselI0")
@draws("BesselI0e", "BesselI1", "BesselI1e", "Relu", "Relu6", "Elu", "Selu", "Softplus", "Softsign")
def unary(d: Draw) -> Call:
    return d.call(operand(d))


@draws("Erf")
def error_function(d: Draw) -> Call:
    # TensorFlow makes NaN of a double that is infinite.
    return d.call(d.tensor(d.dtype(), special=d.dtype() != "float64"))


@draws("Erfinv", "Ndtri")
def quantile(d: Draw) -> Call:
    return d.call(operand(d) if d.flip(0.3) else d.uniform(d.dtype(), d.shape(), -0.2, 1))


@draws("Add", "AddV2", "Sub", "Mul", "MulNoNan", "DivNoNan", "Maximum", "Minimum", "Atan2")
@draws("SquaredDifference", "NextAfter", "Less", "LessEqual")
@draws(
    "Greater", "GreaterEqual", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "LeftShift", "RightShift"
)
def binary(d: Draw) -> Call:
    return d.call(*operands(d))


@draws("Xlogy", "Xlog1py", "Xdivy")
def guarded_product(d: Draw) -> Call:
    x, y = operands(d)
    # TensorFlow does not always give an x of zero its slope.
    return d.call(x, y) if x.all() else Call("StopGradient", d.call(x, y))


@draws("Div", "RealDiv", "FloorDiv", "TruncateDiv", "Mod", "FloorMod", "TruncateMod", "Pow")
def partial_binary(d: Draw) -> Call:
    x, y = operands(d)
    if d.dtype() in INTEGERS and d.flip(0.8):
        y = d.integers(y.shape, 1, 5, d.dtype())
    return d.call(x, y)


@draws("Igamma", "Igammac", "IgammaGradA", "Zeta", "Polygamma")
def special_function(d: Draw) -> Call:
    a, x = operands(d)
    if d.flip(0.6):
        high = d.choice(3, 20)
        a, x = (d.uniform(d.dtype(), values.shape, 0.1, high) for values in (a, x))
    if d.op == "Polygamma" or d.flip(0.3):
        a = d.integers(a.shape, 0, 5, d.dtype())
    return d.call(a, x)


@draws("Betainc")
def incomplete_beta(d: Draw) -> Call:
    shape = d.shape()
    highs = (d.choice(2, 20), d.choice(2, 20), 1.1)
    return d.call(*(d.uniform(d.dtype(), d.choice(shape, shape, []), -0.1, x) for x in highs))


@draws("Equal", "NotEqual")
def equality(d: Draw) -> Call:
    return d.call(*operands(d), incompatible_shape_error=d.flip())


@draws("ApproximateEqual")
def approximate_equality(d: Draw) -> Call:
    shape = d.shape()
    return d.call(operand(d, shape), operand(d, shape), tolerance=d.choice(None, 0.5, 2.0))


@draws("LogicalAnd", "LogicalOr", "LogicalNot")
def logic(d: Draw) -> Call:
    shape = d.shape()
    count = 1 if d.op == "LogicalNot" else 2
    return d.call(*(d.tensor("bool", d.broadcastable(shape)) for _ in range(count)))


@draws("ReciprocalGrad", "InvGrad", "SqrtGrad", "RsqrtGrad", "TanhGrad", "SigmoidGrad", "ReluGrad")
@draws("Relu6Grad", "EluGrad", "SeluGrad", "SoftplusGrad", "SoftsignGrad")
def gradient_op(d: Draw) -> Call:
    shape = d.shape()
    # Releases differ in what SeluGrad makes of NaN.
    y = d.tensor(d.dtype(), shape, special=False) if d.op == "SeluGrad" else operand(d, shape)
    return d.call(operand(d, shape), y)


@draws("LeakyRelu", "LeakyReluGrad")
def leaky_relu(d: Draw) -> Call:
    shape = d.shape()
    inputs = [operand(d, shape) for _ in range(1 + d.op.endswith("Grad"))]
    return d.call(*inputs, alpha=d.choice(None, 0.0, -0.5, 1.5))


@draws("AddN")
def sum_of_many(d: Draw) -> Call:
    shape = d.shape()
    d.dtype(among=NUMBERS)
    return d.call([operand(d, shape) for _ in range(d.integer(1, 10))])


@draws("AccumulateNV2")
def accumulation(d: Draw) -> Call:
    shape = d.shape()
    dtype = d.dtype(among=("float32", "float64", "int32", "int64"))
    return d.call([d.tensor(dtype, shape) for _ in range(d.integer(1, 4))], shape=shape)


@draws("ClipByValue")
def clip(d: Draw) -> Call:
    shape = d.shape()
    dtype = d.dtype()
    low, high = (d.uniform(dtype, d.choice(shape, []), *bounds) for bounds in ((0, 1), (1, 3)))
    return d.call(operand(d, shape), low, high)


@draws("Cross")
def cross(d: Draw) -> Call:
    shape = [*d.shape(0, 3), 3]
    return d.call(operand(d, shape), operand(d, shape))


@draws("BiasAdd", "BiasAddV1", "BiasAddGrad")
def bias(d: Draw) -> Call:
    layout = None if d.op == "BiasAddV1" else d.choice("NHWC", "NCHW")
    value = operand(d, d.shape(3 if layout == "NCHW" else 2, 5))
    if d.op == "BiasAddGrad":
        return d.call(value, data_format=layout)
    channels = value.shape[1 if layout == "NCHW" else -1]
    return d.call(value, operand(d, [channels]), data_format=layout)


@draws("Select", "SelectV2")
def select(d: Draw) -> Call:
    shape = d.shape()
    if d.op == "Select":
        shapes = [d.choice(shape, shape[:1], []), shape, shape]
    else:
        shapes = [d.broadcastable(shape) for _ in range(3)]
    return d.call(d.tensor("bool", shapes[0]), operand(d, shapes[1]), operand(d, shapes[2]))


@draws("Real", "Imag", "Angle", "ComplexAbs")
def complex_part(d: Draw) -> Call:
    return d.call(d.tensor(d.dtype()), Tout="float32" if d.dtype() == "complex64" else "float64")


@draws("Complex")
def complex_number(d: Draw) -> Call:
    return d.call(*operands(d), Tout=d.dtype("Tout"))


@draws("Conj")
def conjugate(d: Draw) -> Call:
    return d.call(d.tensor(d.dtype()))


@draws("Cast")
def cast(d: Draw) -> Call:
    source, target = (d.choice(*NUMBERS, "bool") for _ in range(2))
    # What becomes of a float that an integer cannot hold is not defined.
    is_undefined = source in FLOATS + COMPLEX and target in INTEGERS
    x = d.uniform(source, d.shape(), 0, 100) if is_undefined else d.tensor(source)
    return d.call(x, DstT=target, Truncate=d.flip(0.3))


@draws("CheckNumerics", "CheckNumericsV2")
def check_numerics(d: Draw) -> Call:
    return d.call(operand(d), message="checked")


@draws("LinSpace")
def linear_space(d: Draw) -> Call:
    return d.call(operand(d, []), operand(d, []), d.index(d.integer(1, 9), "Tidx"))


@draws("Range")
def number_range(d: Draw) -> Call:
    # TensorFlow's shape function fails on half.
    dtype = d.dtype("Tidx", among=[dtype for dtype in NUMBERS if dtype != "float16"])
    start, step = d.real(0, 40), d.real(1, 3) * d.choice(1, -1)
    return d.call(*(array(x, dtype) for x in (start, start + step * d.real(0, 9), step)))
