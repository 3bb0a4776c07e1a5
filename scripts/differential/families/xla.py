"""The older Xla* ops, which TensorFlow runs only within a function that XLA compiles."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.ops import gen_xla_ops  # noqa: F401 (registers the ops)
from tensorflow.compiler.xla import xla_data_pb2 as xla
from tensorflow.python.framework import op_def_registry

from .. import Call, Draw, draws
from ..dtypes import Array, array
from ..graphs import output_dtypes
from ..recipes import DrawCall

ORDERED = ("float32", "int32", "float64", "int64", "uint8", "uint32")
MOVED = (*ORDERED, "bfloat16", "complex64")


def argument_dtypes(node: Any, arg: Any) -> list[int]:
    if arg.type_list_attr:
        return list(node.attr[arg.type_list_attr].list.type)
    count: int = node.attr[arg.number_attr].i if arg.number_attr else 1
    return [arg.type or node.attr[arg.type_attr].type] * count


def compiled(node: Any, graph: Any) -> None:
    """Moves the node into a function that must be compiled, which is what jit_compile does."""
    signature = op_def_registry.get(node.op)
    function = graph.library.function.add()
    function.signature.name = node.name.replace("/", "_")
    inner = function.node_def.add(name="op", op=node.op, attr=node.attr)
    inputs = [dtype for arg in signature.input_arg for dtype in argument_dtypes(node, arg)]
    for i, dtype in enumerate(inputs):
        inner.input.append(function.signature.input_arg.add(name=f"x{i}", type=dtype).name)
    outputs = [tf.as_dtype(name).as_datatype_enum for name in output_dtypes(signature, node)]
    tensors = [
        f"op:{arg.name}:{i}"
        for arg in signature.output_arg
        for i in range(len(argument_dtypes(node, arg)))
    ]
    for i, (dtype, tensor) in enumerate(zip(outputs, tensors, strict=True)):
        function.ret[function.signature.output_arg.add(name=f"y{i}", type=dtype).name] = tensor
    node.op = "StatefulPartitionedCall"
    node.ClearField("attr")
    node.attr["f"].func.name = function.signature.name
    node.attr["Tin"].list.type[:] = inputs
    node.attr["Tout"].list.type[:] = outputs
    node.attr["_XlaMustCompile"].b = True


def compiles(*ops: str, **options: Any) -> Callable[[DrawCall], DrawCall]:
    return draws(*ops, gradient=False, stand_in=compiled, **options)


def body(formula: Callable[..., Any], *dtypes: str, shape: Any = ()) -> Any:
    specs = [tf.TensorSpec(shape, dtype) for dtype in dtypes]
    return tf.function(formula, autograph=False).get_concrete_function(*specs)


def combiner(d: Draw, dtype: str) -> tuple[Any, Array]:
    """A body and its neutral value. XLA may use the initial value any number of times."""
    is_float = "float" in dtype
    lowest = -math.inf if is_float else np.iinfo(dtype).min
    highest = math.inf if is_float else np.iinfo(dtype).max
    nested = tf.function(lambda a, b: tf.identity(b + a), autograph=False)
    formula, neutral = d.choice(
        (lambda a, b: a + b, 0),
        (lambda a, b: nested(a, b), 0),
        (lambda a, b: tf.maximum(a, b), lowest),
        (lambda a, b: tf.minimum(a, b), highest),
        (lambda a, b: tf.where(a > b, a, b), lowest),
        (lambda a, b: tf.reduce_max(tf.stack([a, b])), lowest),
    )
    return body(formula, dtype, dtype), array(neutral, dtype)


def plain(d: Draw, dtype: str, shape: list[int]) -> Array:
    return d.tensor(dtype, shape, special=False)


def indices(d: Draw, values: Any) -> Array:
    return d.index(values, "Tindices")


def product_types(d: Draw) -> tuple[str, dict[str, str]]:
    if not d.op.endswith("V2"):
        return d.dtype(among=("float32", "int32", "float64")), {}
    given, preferred = d.choice(("float32", "float32"), ("int8", "int32"), ("float32", "float64"))
    return given, {"preferred_element_type": preferred}


def shuffled(d: Draw, sizes: list[int]) -> tuple[list[int], list[int]]:
    """A shape with the sizes in any order, and the axis of each."""
    axes = d.permutation(len(sizes))
    return [sizes[axes.index(axis)] for axis in range(len(sizes))], axes


@compiles("XlaDot", "XlaDotV2", rtol=1e-5)
def dot(d: Draw) -> Call:
    dtype, attrs = product_types(d)
    batch, summed = d.shape(0, 2), d.shape(0, 2)
    left, left_axes = shuffled(d, batch + summed + d.shape(0, 2))
    right, right_axes = shuffled(d, batch + summed + d.shape(0, 2))
    numbers = xla.DotDimensionNumbers(
        lhs_batch_dimensions=left_axes[: len(batch)],
        rhs_batch_dimensions=right_axes[: len(batch)],
        lhs_contracting_dimensions=left_axes[len(batch) :][: len(summed)],
        rhs_contracting_dimensions=right_axes[len(batch) :][: len(summed)],
    ).SerializeToString()
    operands = plain(d, dtype, left), plain(d, dtype, right)
    return d.call(*operands, dimension_numbers=numbers, precision_config="", **attrs)


@compiles("XlaEinsum")
def einsum(d: Draw) -> Call:
    equation = d.choice("ab,bc->ac", "abc,adc->abd", "ab,cb->ca", "a,b->ab")
    sizes = {letter: d.size(1) for letter in "abcd"}
    terms = equation.split("->")[0].split(",")
    operands = [plain(d, d.dtype(), [sizes[letter] for letter in term]) for term in terms]
    return d.call(*operands, equation=equation)


@compiles("XlaConv", "XlaConvV2", rtol=1e-5)
def conv(d: Draw) -> Call:
    dtype, types = product_types(d)
    spatial, groups = d.integer(1, 3), d.choice(1, 1, 2)
    batch_groups = d.choice(1, 1, 2) if types and groups == 1 else 1
    attrs: dict[str, Any] = {**types, "batch_group_count": batch_groups} if types else {}
    depth, filters = d.size(1, 3), d.size(1, 3) * groups * batch_groups
    space, window = d.shape(spatial, spatial, 3, 6), d.shape(spatial, spatial, 1, 2)
    image, image_axes = shuffled(d, [d.size(1, 2) * batch_groups, depth * groups, *space])
    kernel, kernel_axes = shuffled(d, [depth, filters, *window])
    output_axes = d.permutation(spatial + 2)
    numbers = xla.ConvolutionDimensionNumbers(
        input_batch_dimension=image_axes[0],
        input_feature_dimension=image_axes[1],
        input_spatial_dimensions=image_axes[2:],
        kernel_input_feature_dimension=kernel_axes[0],
        kernel_output_feature_dimension=kernel_axes[1],
        kernel_spatial_dimensions=kernel_axes[2:],
        output_batch_dimension=output_axes[0],
        output_feature_dimension=output_axes[1],
        output_spatial_dimensions=output_axes[2:],
    ).SerializeToString()
    strides, *dilations = (indices(d, d.integers([spatial], 1, 2)) for _ in range(3))
    padding = indices(d, d.integers([spatial, 2], -1, 2))
    return d.call(
        *(plain(d, dtype, image), plain(d, dtype, kernel)),
        *(strides, padding, *dilations, indices(d, groups)),
        dimension_numbers=numbers,
        precision_config="",
        **attrs,
    )


@compiles("XlaDynamicSlice", "XlaDynamicUpdateSlice")
def dynamic_slice(d: Draw) -> Call:
    x = d.tensor(d.dtype(among=MOVED), d.shape(1))
    window = [d.size(0, size) for size in x.shape]
    starts = indices(d, d.integers([x.ndim], -2, 5))
    if d.op == "XlaDynamicSlice":
        return d.call(x, starts, indices(d, window))
    return d.call(x, d.tensor(d.dtype(), window), starts)


@compiles("XlaPad")
def pad(d: Draw) -> Call:
    x = d.tensor(d.dtype(among=MOVED), d.shape(1, 3, low=2))
    amounts = [indices(d, d.integers([x.ndim], least, 2)) for least in (-1, -1, 0)]
    return d.call(x, d.tensor(d.dtype(), []), *amounts)


class Windows:
    """A batch of windows within an operand, as a gather reads them and a scatter writes them."""

    def __init__(self, d: Draw, slack: int) -> None:
        shape = d.shape(1, 3, low=1)
        self.operand = plain(d, d.dtype(among=ORDERED), shape)
        self.sizes = [d.choice(1, size, d.size(1, size)) for size in shape]
        self.collapsed = [axis for axis, size in enumerate(self.sizes) if size == 1 and d.flip()]
        self.indexed = d.permutation(len(shape))[: d.integer(1, len(shape))]
        batch = d.shape(0, 2)
        room = [shape[axis] - self.sizes[axis] for axis in self.indexed]
        starts = np.stack([d.integers(batch, -slack, most + slack) for most in room])
        self.component_axis = d.integer(0, len(batch))
        starts = np.moveaxis(starts, 0, self.component_axis)
        if len(room) == 1 and self.component_axis == len(batch) and d.flip():
            starts = starts[..., 0]
        self.starts = indices(d, starts)
        kept = [size for axis, size in enumerate(self.sizes) if axis not in self.collapsed]
        self.window_axes = sorted(d.permutation(len(batch) + len(kept))[: len(kept)])
        self.shape = batch
        for axis, size in zip(self.window_axes, kept, strict=True):
            self.shape.insert(axis, size)


@compiles("XlaGather")
def gather(d: Draw) -> Call:
    at = Windows(d, slack=2)
    numbers = xla.GatherDimensionNumbers(
        offset_dims=at.window_axes,
        collapsed_slice_dims=at.collapsed,
        start_index_map=at.indexed,
        index_vector_dim=at.component_axis,
    ).SerializeToString()
    sizes = indices(d, at.sizes)
    return d.call(at.operand, at.starts, sizes, dimension_numbers=numbers, indices_are_sorted=False)


# XLA drops all of a window that sticks out, where the specification of StableHLO keeps the rest.
@compiles("XlaScatter", spoil=False)
def scatter(d: Draw) -> Call:
    at = Windows(d, slack=0)
    numbers = xla.ScatterDimensionNumbers(
        update_window_dims=at.window_axes,
        inserted_window_dims=at.collapsed,
        scatter_dims_to_operand_dims=at.indexed,
        index_vector_dim=at.component_axis,
    ).SerializeToString()
    return d.call(
        *(at.operand, at.starts, plain(d, d.dtype(), at.shape)),
        update_computation=combiner(d, d.dtype())[0],
        dimension_numbers=numbers,
        indices_are_sorted=False,
    )


def reduced_axes(d: Draw, rank: int) -> list[int]:
    return sorted(d.permutation(rank)[: d.integer(1, rank)])


@compiles("XlaReduce")
def reduce(d: Draw) -> Call:
    x = plain(d, d.dtype(among=ORDERED), d.shape(1))
    reducer, neutral = combiner(d, d.dtype())
    return d.call(x, neutral, dimensions_to_reduce=reduced_axes(d, x.ndim), reducer=reducer)


@compiles("XlaVariadicReduce", "XlaVariadicReduceV2")
def variadic_reduce(d: Draw) -> Call:
    def largest_pair(a: Any, i: Any, b: Any, j: Any) -> Any:
        wins = (a > b) | (tf.equal(a, b) & (i < j))
        return tf.where(wins, a, b), tf.where(wins, i, j)

    shape = d.shape(1, 3)
    dtypes = ["float32", "int32" if d.op.endswith("V2") else "float32"]
    return d.call(
        [plain(d, dtype, shape) for dtype in dtypes],
        [array(-math.inf, dtypes[0]), array(0, dtypes[1])],
        dimensions_to_reduce=reduced_axes(d, len(shape)),
        reducer=body(largest_pair, *dtypes, *dtypes),
    )


@compiles("XlaReduceWindow")
def reduce_window(d: Draw) -> Call:
    x = plain(d, d.dtype(among=ORDERED), d.shape(1, 4, low=1, high=5))
    computation, neutral = combiner(d, d.dtype())
    dilation = d.choice(1, 2)
    lists = [indices(d, d.integers([x.ndim], 1, most)) for most in (3, 2, dilation, dilation)]
    padding = indices(d, d.integers([x.ndim, 2], 0, 2))
    return d.call(x, neutral, *lists, padding, computation=computation)


@compiles("XlaSelectAndScatter")
def select_and_scatter(d: Draw) -> Call:
    dtype = d.dtype(among=("float32", "float64", "int32"))
    x = plain(d, dtype, d.shape(1, 3, low=3, high=5))
    sizes, strides = d.integers([x.ndim], 2, 3), d.integers([x.ndim], 1, 2)
    padding = d.integers([x.ndim, 2], 0, 1)
    counts = (x.shape + padding.sum(1) - sizes) // strides + 1
    return d.call(
        *(x, indices(d, sizes), indices(d, strides), indices(d, padding)),
        *(plain(d, dtype, list(counts)), array(0, dtype)),
        select=body(d.choice(lambda a, b: a >= b, lambda a, b: a <= b), dtype, dtype),
        scatter=body(lambda a, b: a + b, dtype, dtype),
    )


@compiles("XlaSort")
def sort(d: Draw) -> Call:
    return d.call(d.tensor(d.dtype(among=ORDERED), d.shape(1, 3, high=9)))


# Its order of equal keys is open.
@compiles("XlaKeyValueSort", spoil=False)
def key_value_sort(d: Draw) -> Call:
    shape = d.shape(1, 3)
    keys = array(d.permutation(math.prod(shape)), d.dtype("K", ORDERED)).reshape(shape)
    return d.call(keys, d.tensor(d.dtype("V", MOVED), shape))


@compiles("XlaVariadicSort")
def variadic_sort(d: Draw) -> Call:
    shape = d.shape(1, 3, high=9)
    formula = d.choice(
        lambda a, b, i, j: a < b,
        lambda a, b, i, j: tf.abs(i) > tf.abs(j),
        lambda a, b, i, j: (i < j) | (tf.equal(i, j) & (a > b)),
        lambda a, b, i, j: i - j < 0,
        lambda a, b, i, j: tf.argmax(tf.stack([i, j])) > 0,
    )
    return d.call(
        [plain(d, "float32", shape), plain(d, "int32", shape)],
        d.integer(0, len(shape) - 1),
        comparator=body(formula, "float32", "float32", "int32", "int32"),
        is_stable=True,
    )


@compiles("XlaBroadcastHelper", spoil=False)
def broadcast_helper(d: Draw) -> Call:
    shape = d.shape(1)
    axes = sorted(d.permutation(len(shape))[: d.integer(0, len(shape))])
    both = [d.tensor(d.dtype(among=MOVED), sizes) for sizes in (shape, [shape[i] for i in axes])]
    return d.call(*both[:: d.choice(1, -1)], indices(d, axes))


@compiles("XlaReducePrecision")
def reduce_precision(d: Draw) -> Call:
    x = d.tensor(d.dtype(among=("float32", "float64", "float16")))
    return d.call(x, exponent_bits=d.integer(2, 8), mantissa_bits=d.integer(1, 12))


@compiles("XlaDequantize", spoil=False)
def dequantize(d: Draw) -> Call:
    packed = d.integers(d.shape(1, 3, low=1), 0, 2**32 - 1, "uint32")
    bounds = {"min_range": d.real(-3, 0), "max_range": d.real(1, 9)}
    return d.call(packed, mode="MIN_COMBINED", **bounds, **d.flags())


@compiles("XlaRngBitGenerator", spoil=False)
def bit_generator(d: Draw) -> Call:
    algorithm = d.integer(1, 3)
    state = d.integers([2 if algorithm == 2 else 3], 0, 2**62, "uint64")
    dtype = d.choice("uint32", "uint64", "uint8")
    return d.call(algorithm, state, d.index(d.shape(1, 3, low=1), "Tshape"), dtype=dtype)


@compiles("XlaSetDynamicDimensionSize", spoil=False)
def set_dimension_size(d: Draw) -> Call:
    x = d.tensor(d.dtype(among=ORDERED), d.shape(1, 3, low=1))
    axis = d.integer(0, x.ndim - 1)
    return d.call(x, axis, d.size(1, x.shape[axis]))


@compiles("XlaRemoveDynamicDimensionSize", spoil=False)
def remove_dimension_size(d: Draw) -> Call:
    return d.call(d.tensor(d.dtype(among=ORDERED), d.shape(1, 3)), 0)


@compiles("XlaSetBound", spoil=False)
def set_bound(d: Draw) -> Call:
    return d.call(d.integer(0, 5), d.integer(5, 9))


# The signs of the vectors are open, so only the values are compared.
@compiles("XlaSelfAdjointEig", "XlaSvd", rtol=1e-3, spoil=False)
def decomposition(d: Draw) -> Any:
    rows = d.size(2)
    columns = d.size(2) if d.op == "XlaSvd" else rows
    attrs: dict[str, Any] = {"precision_config": ""} if d.op == "XlaSvd" else d.flags()
    x = d.uniform("float32", [*d.shape(0, 1, low=1), rows, columns], -2, 2)
    return d.call(x, max_iter=100, epsilon=1e-7, **attrs).output(0)


def as_if(node: Any, graph: Any) -> None:
    """TensorFlow's kernel for XlaIf asks for an attr that only If has."""
    node.op = "If"
    compiled(node, graph)


@draws("XlaIf", gradient=False, spoil=False, stand_in=as_if)
def branch(d: Draw) -> Call:
    x = plain(d, "float32", d.shape())
    return d.call(
        *(d.flip(), [x]),
        then_branch=body(lambda x: x * 2, "float32", shape=None),
        else_branch=body(lambda x: tf.sin(x), "float32", shape=None),
        Tout=["float32"],
    )


@compiles("XlaWhile", spoil=False)
def loop(d: Draw) -> Call:
    return d.call(
        [d.integer(0, 5), plain(d, "float32", d.shape())],
        cond=body(lambda i, x: i < 4, "int32", "float32", shape=None),
        body=body(lambda i, x: (i + 1, tf.sin(x)), "int32", "float32", shape=None),
    )
