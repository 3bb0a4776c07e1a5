"""Datasets that are made from tensors or from other datasets."""

from typing import Any

import numpy as np
import tensorflow as tf

from .. import Draw
from ..pipelines import (
    Dataset,
    count,
    elements,
    numbers,
    read_twice,
    shuffled,
    spelled,
    traces,
    with_errors,
)

Data = tf.data.Dataset
experimental = tf.data.experimental


def both(op: str) -> tuple[str, str]:
    return op, f"Experimental{op}"


def any_input(d: Draw, transform: Any) -> Dataset:
    return transform(elements(d)) if d.flip(0.4) else with_errors(d, transform)


@traces("RangeDataset")
def counted(d: Draw) -> Dataset:
    dtype = d.choice(tf.int64, tf.int32, tf.float32, tf.float64)
    return Data.range(d.integer(-9, 9), d.integer(-9, 9), d.integer(-4, 4), output_type=dtype)


@traces("TensorDataset", "TensorSliceDataset", "ListDataset")
def given(d: Draw) -> Dataset:
    rows = d.size(1 if d.op == "ListDataset" else 0)
    dtypes = [d.choice("int32", "float64", "string", "bool") for _ in range(d.integer(1, 3))]
    tensors = tuple(tf.constant(d.tensor(t, [rows, *d.shape(0, 2)], False), t) for t in dtypes)
    if d.op == "ListDataset":
        return experimental.from_list([tuple(x[i] for x in tensors) for i in range(rows)])
    return (Data.from_tensors if d.op == "TensorDataset" else Data.from_tensor_slices)(tensors)


@traces("SparseTensorSliceDataset")
def sparse_slices(d: Draw) -> Dataset:
    dense = d.integers(d.shape(1, 3, low=1), 0, 1)
    indices = np.argwhere(dense)
    sparse = tf.SparseTensor(indices, d.integers([len(indices)], 1, 9), dense.shape)
    return tf.compat.v1.data.Dataset.from_sparse_tensor_slices(sparse)


# TensorFlow fuses repeat(0) with a shuffle before it, into an op that refuses the count.
@traces("TakeDataset", "SkipDataset", "RepeatDataset", excuse="count must be greater than zero")
def by_count(d: Draw) -> Dataset:
    method = d.op.removesuffix("Dataset").lower()
    return any_input(d, lambda x: getattr(x, method)(d.integer(-1, 5)))


@traces("ShardDataset")
def shard(d: Draw) -> Dataset:
    return with_errors(d, lambda x: x.shard(count(d, 2, 4), count(d, 0, 2)))


@traces(*both("UniqueDataset"))
def unique(d: Draw) -> Dataset:
    key = d.choice(lambda i: i % 5, lambda i: tf.as_string(i // 2), lambda i: tf.range(i % 3))
    return spelled(d.op, numbers(d).map(key).unique())


@traces(*both("IgnoreErrorsDataset"))
def ignore_errors(d: Draw) -> Dataset:
    return spelled(d.op, with_errors(d, lambda x: x.batch(2)).ignore_errors())


@traces("AssertCardinalityDataset")
def assert_cardinality(d: Draw) -> Dataset:
    size = d.integer(0, 5)
    claim = experimental.assert_cardinality(d.choice(size, size, size + 1, abs(size - 1), -1))
    return Data.range(size).filter(lambda i: True).apply(claim)


@traces("ConcatenateDataset", "ZipDataset")
def joined(d: Draw) -> Dataset:
    other = numbers(d).repeat(d.choice(1, 2, -1))
    if d.op == "ZipDataset":
        return with_errors(d, lambda x: Data.zip((other, x) if d.flip() else (x, other, x)))
    return with_errors(d, lambda x: other.concatenate(x) if d.flip() else x.concatenate(other))


@traces(*both("DirectedInterleaveDataset"))
def directed(d: Draw) -> Dataset:
    inputs = [numbers(d) for _ in range(d.integer(2, 4))]
    if d.flip():
        chosen = Data.sample_from_datasets(inputs, seed=3, stop_on_empty_dataset=d.flip())
    else:
        choices = d.integers([30], 0, len(inputs) - (not d.flip(0.1)), "int64")
        chosen = Data.choose_from_datasets(inputs, Data.from_tensor_slices(choices), d.flip())
    return spelled(d.op, chosen)


def seed_inputs(d: Draw) -> dict[str, Any]:
    seeds = {"seed": d.integer(-5, 2**40), "seed2": d.integer(1, 9)}
    return seeds | {"seed_generator": tf.raw_ops.DummySeedGenerator()}


@traces("ShuffleDataset", "ShuffleDatasetV3", "DummySeedGenerator")
@traces("ShuffleAndRepeatDataset", "ShuffleAndRepeatDatasetV2")
def shuffle(d: Draw) -> Any:
    op = "ShuffleDatasetV3" if d.op == "DummySeedGenerator" else d.op
    source = (elements if d.flip() else numbers)(d)
    if "Repeat" in op:
        # TensorFlow's op starts an epoch of its input early, and so takes seeds from any shuffle in
        # that. It also calls itself endless when it knows that its input is empty.
        source = numbers(d, steps=0).filter(lambda i: i % 5 > 0)
    dataset = spelled(
        op,
        source.shuffle(1),
        buffer_size=d.choice(count(d, 1, 20), count(d, 1, 4), -2),
        count=d.choice(-1, 1, 3),
        reshuffle_each_iteration=d.flip(0.7),
        **seed_inputs(d),
    )
    dataset = dataset.repeat(d.choice(-1, 1, 2)) if d.flip() else dataset
    return dataset if op[-1].isdigit() else read_twice(dataset)[:2]


@traces("ShuffleDatasetV2", "AnonymousSeedGenerator")
def shared_seeds(d: Draw) -> Dataset:
    seeds = {"seed": d.integer(1, 99), "seed2": d.integer(0, 9), "reshuffle": d.flip(0.7)}
    handle, _ = tf.raw_ops.AnonymousSeedGenerator(**seeds)
    op = "ShuffleDatasetV2" if d.op == "ShuffleDatasetV2" else "ShuffleDatasetV3"
    first, second = (spelled(op, numbers(d).shuffle(9), seed_generator=handle) for _ in range(2))
    return Data.zip(first, second)


def as_tensorflow_can(node: Any, graph: Any) -> None:
    """TensorFlow 2.22 runs neither the deleters, which change no result, nor the old generator."""
    if node.op.startswith("Delete"):
        node.op = "NoOp"
        node.input[:] = [name for name in node.input if name.startswith("^")]
    for old in [each for each in graph.node if each.op == "AnonymousRandomSeedGenerator"]:
        reshuffle = graph.node.add(name=f"{old.name}/reshuffle", op="Const")
        reshuffle.attr["dtype"].type = tf.bool.as_datatype_enum
        reshuffle.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(True))
        old.op = "AnonymousSeedGenerator"
        old.input.insert(2, reshuffle.name)


@traces("AnonymousMemoryCache", "DeleteMemoryCache", stand_in=as_tensorflow_can)
@traces("AnonymousRandomSeedGenerator", "DeleteRandomSeedGenerator", stand_in=as_tensorflow_can)
@traces("DeleteSeedGenerator", stand_in=as_tensorflow_can)
def owned_state(d: Draw) -> Any:
    seeds = {"seed": d.integer(1, 99), "seed2": d.integer(0, 9)}
    if "Cache" in d.op:
        handle, deleter = tf.raw_ops.AnonymousMemoryCache()
        dataset = spelled("CacheDatasetV2", numbers(d).cache(), cache=handle)
    else:
        handle, deleter = (
            tf.raw_ops.AnonymousRandomSeedGenerator(**seeds)
            if "Random" in d.op
            else tf.raw_ops.AnonymousSeedGenerator(**seeds, reshuffle=True)
        )
        dataset = spelled("ShuffleDatasetV2", numbers(d).shuffle(9), seed_generator=handle)
    results = read_twice(dataset)
    if not d.op.startswith("Delete"):
        return results
    with tf.control_dependencies(results):
        deletion = getattr(tf.raw_ops, d.op)(handle=handle, deleter=deleter)
    with tf.control_dependencies([deletion]):
        return [tf.identity(result) for result in results]


@traces("RandomDataset", "RandomDatasetV2")
@traces("ExperimentalRandomDataset", rewrites=False)
def random_numbers(d: Draw) -> Dataset:
    given = seed_inputs(d) | {"rerandomize_each_iteration": d.flip()}
    return spelled(d.op, Data.random(), **given).take(3).repeat(d.choice(-1, 1, 2))


@traces("CacheDataset", "CacheDatasetV2", "DummyMemoryCache")
def cache(d: Draw) -> Any:
    op = "CacheDatasetV2" if d.op == "DummyMemoryCache" else d.op
    cached = shuffled(elements(d), 5, seed=1).cache()
    dataset = spelled(op, cached, cache=tf.raw_ops.DummyMemoryCache()).repeat(d.choice(-1, 3))
    return dataset if op.endswith("V2") else read_twice(dataset)[:2]


@traces("BatchDatasetV2", "ParallelBatchDataset")
@traces("BatchDataset", rewrites=False)
def batch(d: Draw) -> Dataset:
    def batched(x: Dataset) -> Dataset:
        drops = d.op != "BatchDataset" and d.flip()
        return spelled(d.op, x.batch(count(d, 1, 5), drops), num_parallel_calls=d.choice(-1, 2))

    if d.op == "BatchDataset":
        return batched(numbers(d, steps=1))
    if d.flip(0.1):
        return batched(numbers(d).map(lambda i: tf.range(i // 4)))
    return batched(elements(d)) if "Parallel" in d.op else any_input(d, batched)


def of_varying_shape(d: Draw) -> Dataset:
    return numbers(d, steps=1).map(
        lambda i: tf.reshape(tf.range(i % 3 * (i % 4)), [i % 3, i % 4]) + i
    )


@traces("PaddedBatchDataset", "PaddedBatchDatasetV2", rewrites=False)
def padded_batch(d: Draw) -> Dataset:
    shape = [d.choice(None, None, 2, 3), d.choice(None, None, 2, 4)]
    pairs = of_varying_shape(d).map(lambda x: (x, tf.as_string(x[:, :1]), tf.size(x)))
    paddings = (np.int64(-1), "pad", 0)
    drops = d.op.endswith("V2") and d.flip()
    padded = pairs.padded_batch(count(d, 1, 4), (shape, [None, None], []), paddings, drops)
    return spelled(d.op, padded)


@traces(*both("DenseToSparseBatchDataset"))
def sparse_batch(d: Draw) -> Dataset:
    shape = [d.choice(-1, 2, 3), d.choice(-1, -1, 2, 4)]
    return spelled(d.op, of_varying_shape(d).sparse_batch(count(d, 1, 4), [4, 4]), row_shape=shape)


@traces(*both("UnbatchDataset"))
def unbatch(d: Draw) -> Dataset:
    batches = of_varying_shape(d) if d.flip(0.3) else elements(d).batch(d.integer(1, 4), d.flip())
    return spelled(d.op, batches.unbatch())


@traces("RebatchDatasetV2")
def rebatch(d: Draw) -> Dataset:
    sizes = d.integers([d.integer(1, 3)], 1, 4, "int64").tolist()
    return numbers(d).batch(d.integer(1, 5)).rebatch(sizes, d.flip())


@traces("WindowDataset")
def window(d: Draw) -> Dataset:
    sliding = count(d, 1, 4), count(d, 1, 5), count(d, 1, 3), d.flip()
    return any_input(d, lambda x: x.window(*sliding))


@traces(*both("SlidingWindowDataset"))
def sliding_window(d: Draw) -> Dataset:
    # TensorFlow's cardinality ignores the window's size, so that of the input is hidden.
    hidden = numbers(d).filter(lambda i: i >= 0)
    sizes = {f"window_{name}": count(d, 1, 4) for name in ("size", "shift", "stride")}
    return spelled(d.op, hidden.batch(1), **sizes, drop_remainder=d.flip())


@traces("PrefetchDataset", "OptionsDataset", "FinalizeDataset", "ModelDataset", "RewriteDataset")
@traces("OptimizeDataset", "OptimizeDatasetV2", *both("NonSerializableDataset"))
@traces(*both("MaxIntraOpParallelismDataset"), *both("PrivateThreadPoolDataset"))
def settings(d: Draw) -> Dataset:
    if d.op == "OptionsDataset":
        return numbers(d).with_options(tf.data.Options())
    none = tf.constant([], tf.string)
    lists = {f"optimizations{kind}": none for kind in ("", "_enabled", "_disabled", "_default")}
    sizes = {name: count(d, 0, 2) for name in ("num_threads", "max_intra_op_parallelism")}
    plain = numbers(d, steps=0).prefetch(count(d, -1, 3))
    return spelled(d.op, plain, rewrite_name="noop_elimination", **lists, **sizes)


@traces("WrapDatasetVariant", "UnwrapDatasetVariant")
def wrapped(d: Draw) -> Dataset:
    dataset = numbers(d)
    wrapper = tf.raw_ops.WrapDatasetVariant(input_handle=experimental.to_variant(dataset))
    variant = tf.raw_ops.UnwrapDatasetVariant(input_handle=wrapper)
    return experimental.from_variant(variant, dataset.element_spec)


@traces(*both("DatasetCardinality"))
def cardinality(d: Draw) -> Any:
    variant = experimental.to_variant(numbers(d, steps=4).repeat(d.choice(0, 1, 3, -1)))
    return getattr(tf.raw_ops, d.op)(input_dataset=variant)
