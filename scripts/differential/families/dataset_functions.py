"""Datasets that run functions, and the ops that read datasets."""

from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.data.experimental.ops.map_defun import map_defun

from .. import Draw
from ..pipelines import Dataset, count, described, elements, numbers, spelled, traces, with_errors
from .datasets import Data, both, experimental


def captured(d: Draw) -> Any:
    return count(d, 2, 5)


@traces("MapDataset", "ParallelMapDataset", "ParallelMapDatasetV2")
def mapped(d: Draw) -> Dataset:
    n = captured(d)
    given = {"num_parallel_calls": d.choice(-1, 1, 3), "preserve_cardinality": d.flip()}
    return with_errors(d, lambda x: spelled(d.op, x.map(lambda i: (i * n, [i, n])), **given))


@traces(*both("MapAndBatchDataset"))
def map_and_batch(d: Draw) -> Dataset:
    n = captured(d)
    fused = experimental.map_and_batch(lambda i: (i * n, [i, n]), count(d, 1, 4), None, d.flip(), 2)
    return spelled(d.op, numbers(d).apply(fused))


@traces("FilterDataset", *both("TakeWhileDataset"))
@traces("ParallelFilterDataset", rewrites=False)
def by_predicate(d: Draw) -> Dataset:
    n = captured(d)

    def chosen(x: Dataset) -> Dataset:
        method = x.filter if "Filter" in d.op else x.take_while
        return spelled(d.op, method(lambda i: tf.not_equal(i % (n + 2), n)), num_parallel_calls=2)

    return chosen(numbers(d, steps=1)) if "Parallel" in d.op else with_errors(d, chosen)


@traces(*both("ScanDataset"))
def scan(d: Draw) -> Dataset:
    n = captured(d)

    def step(state: Any, i: Any) -> Any:
        total, seen = state
        return (total + i * n, tf.concat([seen, [i]], 0)), (total, seen)

    first = np.int64(1), np.zeros([0], np.int64)
    return with_errors(d, lambda x: spelled(d.op, x.scan(first, step)))


def inner_datasets(d: Draw) -> Any:
    n = captured(d)
    return d.choice(
        lambda i: Data.range(10 * i, 10 * i + i % n),
        lambda i: Data.from_tensors((i, "x")).repeat(i % n),
        lambda i: Data.range(i % 5).shuffle(n, seed=7).map(lambda j: j + 10 * i),
    )


@traces("FlatMapDataset")
def flat_map(d: Draw) -> Dataset:
    if d.flip(0.3):
        return numbers(d).window(3, 2).flat_map(lambda window: window.batch(2))
    return with_errors(d, lambda x: x.flat_map(inner_datasets(d)))


@traces("InterleaveDataset", *both("ParallelInterleaveDataset"))
@traces("LegacyParallelInterleaveDatasetV2", "ParallelInterleaveDatasetV2")
@traces("ParallelInterleaveDatasetV3", "ParallelInterleaveDatasetV4")
def interleave(d: Draw) -> Dataset:
    def interleaved(x: Dataset) -> Dataset:
        is_legacy = d.op != "InterleaveDataset" and not d.op.startswith(
            "ParallelInterleaveDatasetV"
        )
        cycle = -1 if d.flip(0.2) and not is_legacy else count(d, 1, 5)
        # In TensorFlow's legacy ops, a race decides whether a block is cut short near the end.
        plain = x.interleave(inner_datasets(d), cycle, count(d, 1, 1 if is_legacy else 3))
        ahead = {"buffer_output_elements": 2, "prefetch_input_elements": 1}
        return spelled(d.op, plain, sloppy=False, num_parallel_calls=d.choice(-1, 1), **ahead)

    if d.flip(0.15):
        return interleaved(Data.range(6).repeat())
    return with_errors(d, interleaved) if d.op == "InterleaveDataset" else interleaved(numbers(d))


@traces(*both("GroupByWindowDataset"))
def group_by_window(d: Draw) -> Dataset:
    n, least = captured(d), count(d, 1, 3)

    def grouped(x: Dataset) -> Dataset:
        return x.group_by_window(
            lambda i: i % n - 1,
            lambda key, window: window.batch(n).map(lambda batch: (key, batch)),
            window_size_func=lambda key: tf.abs(key) + least,
        )

    return with_errors(d, lambda x: spelled(d.op, grouped(x)))


@traces(*both("GroupByReducerDataset"))
def group_by_reducer(d: Draw) -> Dataset:
    n = captured(d)
    reducer = experimental.Reducer(
        lambda key: (key * n, ""),
        lambda state, i: (state[0] + i, state[1] + tf.as_string(i)),
        lambda total, text: (text, total - n),
    )
    return spelled(d.op, numbers(d).apply(experimental.group_by_reducer(lambda i: -i % n, reducer)))


@traces("ReduceDataset")
def reduce(d: Draw) -> Any:
    n = captured(d)
    first = np.int64(1), np.zeros([0], np.int64)
    dataset = with_errors(d, lambda x: x)
    return dataset.reduce(first, lambda s, i: (s[0] * n % 97 + i, tf.concat([s[1], [i]], 0)))


@traces("DatasetToSingleElement")
def single_element(d: Draw) -> Any:
    return described(elements(d).take(d.choice(0, 1, 1, 1, 2)).get_single_element())


@traces("MapDefun")
def rows(d: Draw) -> Any:
    n, size = captured(d), d.size(1)

    specs = [tf.TensorSpec([2], tf.int64), tf.TensorSpec([], tf.string)]
    function = tf.function(lambda x, word: (x * n, word + "!"), input_signature=specs)
    x = tf.constant(d.integers([size, 2], -5, 5, "int64"))
    words = tf.constant(d.tensor("string", [size]))
    return map_defun(function, [x, words], [tf.int64, tf.string], [d.choice([2], [None]), []])


@traces("InitializeTableFromDataset")
def table(d: Draw) -> Any:
    handle = tf.raw_ops.HashTableV2(key_dtype=tf.int64, value_dtype=tf.string)
    pairs = Data.range(d.integer(1, 9)).map(lambda i: (i * 2, tf.as_string(i)))
    variant = experimental.to_variant(pairs)
    filled = tf.raw_ops.InitializeTableFromDataset(table_handle=handle, dataset=variant)
    with tf.control_dependencies([filled]):
        keys = tf.range(12, dtype=tf.int64)
        return tf.raw_ops.LookupTableFindV2(table_handle=handle, keys=keys, default_value="none")


def read_in_turn(d: Draw, handle: Any, structure: dict[str, Any], before: Any) -> list[Any]:
    results = []
    for _ in range(d.integer(1, 5)):
        with tf.control_dependencies([before]):
            if d.op == "IteratorGetNextAsOptional":
                optional = tf.raw_ops.IteratorGetNextAsOptional(iterator=handle, **structure)
                value = tf.cond(
                    tf.raw_ops.OptionalHasValue(optional=optional),
                    lambda o=optional: tf.raw_ops.OptionalGetValue(optional=o, **structure)[0],
                    lambda: tf.constant([-1], tf.int64),
                )
            else:
                op = d.op if d.op == "IteratorGetNextSync" else "IteratorGetNext"
                [value] = getattr(tf.raw_ops, op)(iterator=handle, **structure)
        results.append(value)
        before = value
    return results


@traces("Iterator", "IteratorV2", "MakeIterator", "DeleteIterator", "IteratorToStringHandle")
@traces("AnonymousIterator", "AnonymousIteratorV2", "AnonymousIteratorV3", "IteratorGetNext")
@traces("IteratorGetNextSync", "IteratorGetNextAsOptional")
@traces("IteratorFromStringHandle", "IteratorFromStringHandleV2")
def iterator(d: Draw) -> Any:
    structure = {"output_types": [tf.int64], "output_shapes": [[None]]}
    deleter = None
    if d.op in ("AnonymousIteratorV2", "DeleteIterator"):
        handle, deleter = tf.raw_ops.AnonymousIteratorV2(**structure)
    elif d.op.startswith("Anonymous"):
        handle = getattr(tf.raw_ops, d.op)(**structure)
    else:
        make = tf.raw_ops.Iterator if d.op == "Iterator" else tf.raw_ops.IteratorV2
        handle = make(shared_name="", container="", **structure)
    variant = experimental.to_variant(numbers(d).shuffle(4, seed=2).batch(2))
    started = (
        tf.no_op() if d.flip(0.05) else tf.raw_ops.MakeIterator(dataset=variant, iterator=handle)
    )
    if "StringHandle" in d.op:
        text = tf.raw_ops.IteratorToStringHandle(resource_handle=handle)
        op = d.op if "From" in d.op else "IteratorFromStringHandleV2"
        handle = getattr(tf.raw_ops, op)(string_handle=text, **(structure if d.flip() else {}))
    results = read_in_turn(d, handle, structure, started)
    if deleter is None:
        return results
    with tf.control_dependencies(results):
        deleted = tf.raw_ops.DeleteIterator(handle=handle, deleter=deleter)
    with tf.control_dependencies([deleted]):
        return [tf.identity(result) for result in results]


@traces("OneShotIterator")
def one_shot(d: Draw) -> Any:
    dataset = Data.range(d.integer(0, 12)).shuffle(5, seed=d.integer(1, 9)).map(tf.square).batch(2)
    handle = tf.compat.v1.data.make_one_shot_iterator(dataset)._iterator_resource
    structure = {"output_types": [tf.int64], "output_shapes": [[None]]}
    return read_in_turn(d, handle, structure, tf.no_op())
