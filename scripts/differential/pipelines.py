"""Seeded random pipelines of tf.data, for the families that draw the ops of datasets."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from .calls import Traced
from .draw import Draw
from .recipes import EditNode, draws

Dataset = Any
Build = Callable[[Draw], Any]
# Enough to see every pipeline go round, and an end for those that have none.
MOST_ELEMENTS = 40

# AutoGraph warns of each lambda whose source it cannot find.
tf.get_logger().setLevel("ERROR")


def traces(
    *ops: str, excuse: str = "", rewrites: bool = True, stand_in: EditNode | None = None
) -> Callable[[Build], Build]:
    """Like `draws`, for a function that builds tensors or a dataset in TensorFlow's Python."""

    def register(build: Build) -> Build:
        def results(d: Draw) -> Any:
            built = build(d)
            return read_twice(built, rewrites) if isinstance(built, tf.data.Dataset) else built

        def draw(d: Draw) -> Traced:
            return Traced(lambda: results(d))

        draw.__name__, draw.__module__ = build.__name__, build.__module__
        draws(*ops, excuse=excuse, stand_in=stand_in)(draw)
        return build

    return register


def described(element: Any) -> Any:
    """A string with all the shapes and values, those of nested datasets too."""
    parts = []
    for part in tf.nest.flatten(element):
        if isinstance(part, tf.data.Dataset):
            parts += ["{", contents(part), "}"]
            continue
        for tensor in tf.nest.flatten(part, expand_composites=True):
            for numbers in (tf.shape(tensor), tensor):
                words = numbers if numbers.dtype == tf.string else tf.as_string(numbers)
                parts += [tf.strings.reduce_join(tf.reshape(words, [-1]), separator=","), ":"]
    return tf.strings.join(parts)


def contents(dataset: Dataset) -> Any:
    def append(text: Any, element: Any) -> Any:
        return tf.strings.join([text, described(element)], " ")

    return dataset.reduce("", append)


def read_twice(dataset: Dataset, rewrites: bool = True) -> list[Any]:
    """The cardinality, and two passes in turn, since the second may be shuffled anew or cached.

    TensorFlow rewrites a dataset by making a graph of it again, which fails for some old ops.
    """
    options = tf.data.Options()
    options.experimental_optimization.apply_default_optimizations = rewrites
    options.autotune.enabled = rewrites
    # With these, TensorFlow loses other elements to an error, or reads ahead into a later epoch.
    options.experimental_optimization.map_and_batch_fusion = False
    options.experimental_optimization.map_parallelization = False
    options.experimental_optimization.parallel_batch = False
    options.experimental_optimization.inject_prefetch = False
    first = contents(dataset.take(MOST_ELEMENTS).with_options(options))
    with tf.control_dependencies([first]):
        second = contents(dataset.take(MOST_ELEMENTS).with_options(options))
    return [dataset.cardinality(), first, second]


def spelled(op: str, dataset: Dataset, **given: Any) -> Dataset:
    """The dataset with its last node replaced by one of `op`, which Python may no longer write.

    Inputs and attrs are `given`, or else the old node's of the same name.
    """
    old = dataset._variant_tensor.op
    rest = list(old.inputs)
    known: dict[str, Any] = {}
    for arg in old.op_def.input_arg:
        if arg.number_attr or arg.type_list_attr:
            size = old.get_attr(arg.number_attr or arg.type_list_attr)
            count = size if arg.number_attr else len(size)
            known[arg.name], rest = rest[:count], rest[count:]
        else:
            known[arg.name] = rest.pop(0)
    signature = op_def_registry.get(op)
    inputs: list[Any] = []
    for arg in signature.input_arg:
        value = given[arg.name] if arg.name in given else known[arg.name]
        is_list = arg.number_attr or arg.type_list_attr
        inputs += value if is_list else [tf.convert_to_tensor(value, arg.type or None)]
    attrs = {}
    for attr in signature.attr:
        if attr.name in given:
            attrs[attr.name] = tf.compat.v1.AttrValue(b=given[attr.name])
        elif attr.name in old.node_def.attr:
            attrs[attr.name] = old.node_def.attr[attr.name]
    node = old.graph.create_op(op, inputs, [tf.variant], attrs=attrs)
    return tf.data.experimental.from_variant(node.outputs[0], dataset.element_spec)


def shuffled(dataset: Dataset, size: int, seed: int) -> Dataset:
    """As within a tf.function. Each reader of the op's first version gets seeds of its own."""
    generator = tf.raw_ops.DummySeedGenerator()
    return spelled("ShuffleDatasetV3", dataset.shuffle(size, seed), seed_generator=generator)


def count(d: Draw, low: int, high: int) -> Any:
    """Now and then just below `low`. Python cannot see the value, and so leaves it to the op."""
    value = low - 1 if d.flip(0.04) else d.integer(low, high)
    return tf.compat.v1.placeholder_with_default(tf.constant(value, tf.int64), [])


def failing(d: Draw, dataset: Dataset) -> Dataset:
    """Some of the numbers become errors."""
    modulus = d.integer(3, 7)
    return dataset.map(lambda x: x + 0 * (1 // (x % modulus)))


def numbers(d: Draw, steps: int = 2) -> Dataset:
    """A short pipeline of int64 scalars."""
    dataset = tf.data.Dataset.range(d.integer(0, 3), d.integer(2, 16))
    for _ in range(d.integer(0, steps)):
        n = d.integer(1, 4)
        step: Callable[[Dataset, int], Dataset] = d.choice(
            lambda x, n: x.map(lambda i: i * 7 % 11 + n),
            lambda x, n: x.filter(lambda i: i % (n + 1) > 0),
            lambda x, n: x.flat_map(lambda i: tf.data.Dataset.range(i % (n + 1))),
            lambda x, n: shuffled(x, n * n, seed=n),
            lambda x, n: x.repeat(n + 1),
            lambda x, n: x.skip(n),
            lambda x, n: x.take(3 * n),
            lambda x, n: x.batch(n).unbatch(),
            lambda x, n: x.concatenate(tf.data.Dataset.range(n)),
        )
        dataset = step(dataset, n)
    return dataset


def elements(d: Draw) -> Dataset:
    """Elements of any structure that can be batched: dense, sparse or ragged, alone or together."""

    def sparse(i: Any) -> Any:
        return tf.SparseTensor(tf.range(i % 3)[:, None], tf.range(i % 3) + i, [4])

    return numbers(d).map(
        d.choice(
            lambda i: i,
            lambda i: (tf.cast(i, tf.float32) / 4, tf.as_string(i)),
            lambda i: {"a": tf.fill([2, 3], i), "b": tf.zeros([0], tf.int32), "c": i > 3},
            lambda i: (sparse(i), i),
            lambda i: tf.ragged.range([i % 3, 2]),
        )
    )


def with_errors(d: Draw, transform: Callable[[Dataset], Dataset]) -> Dataset:
    """Transforms numbers. Sometimes these have errors, which may then be ignored."""
    if d.flip(0.7):
        return transform(numbers(d))
    dataset = transform(failing(d, numbers(d)))
    return dataset.ignore_errors() if d.flip(0.8) else dataset
