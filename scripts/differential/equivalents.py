"""Lets TensorFlow judge an op that it cannot run, by computing the same from other ops."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from .graphs import Trial, output_dtypes

# Takes tensors whose shapes are known, and all attrs. The values of those of int32 and int64 are
# known too. It returns the outputs, of which it may leave off the last.
Equivalent = Callable[[list[Any], dict[str, Any]], list[Any]]


def attr_value(attr: Any) -> Any:
    kind = attr.WhichOneof("value")
    if kind == "list":
        return [*attr.list.i, *attr.list.f, *(text.decode() for text in attr.list.s)]
    return attr.s.decode() if kind == "s" else getattr(attr, kind)


def replace_op(trial: Trial, op: str, equivalent: Equivalent) -> None:
    """The inputs of its nodes must be constants or feeds."""
    for node in [node for node in trial.graph.node if node.op == op]:
        signature = op_def_registry.get(op)
        defaults = {a.name: a.default_value for a in signature.attr if a.HasField("default_value")}
        attrs = {name: attr_value(attr) for name, attr in {**defaults, **node.attr}.items()}
        dtypes = output_dtypes(signature, node)
        with tf.Graph().as_default() as graph, graph.name_scope(f"{node.name}_equivalent"):
            inputs = [stand_in_for(trial, name) for name in node.input]
            outputs = equivalent(inputs, attrs)
            outputs += [tf.zeros([0], dtype) for dtype in dtypes[len(outputs) :]]
            # Of these shapes, graphrun need not infer what the values of the inputs gave away.
            outputs = [tf.compat.v1.placeholder_with_default(y, None) for y in outputs]
        sources = {x.op.name: name for x, name in zip(inputs, node.input, strict=True)}
        for part in graph.as_graph_def().node:
            if part.op == "Placeholder":
                part.op = "Identity"
                part.input.append(sources[part.name])
                part.attr["T"].type = part.attr["dtype"].type
                del part.attr["dtype"], part.attr["shape"]
            trial.graph.node.append(part)
        node.op = "IdentityN"
        node.input[:] = [y.name for y in outputs]
        node.ClearField("attr")
        node.attr["T"].list.type.extend(y.dtype.as_datatype_enum for y in outputs)


def stand_in_for(trial: Trial, tensor: str) -> Any:
    source = next(node for node in trial.graph.node if f"{node.name}:0" == tensor)
    is_fed = tensor in trial.feeds
    value = trial.feeds[tensor] if is_fed else tf.make_ndarray(source.attr["value"].tensor)
    if value.dtype.kind == "i":
        return tf.constant(value)
    return tf.compat.v1.placeholder(value.dtype, value.shape)
