"""Turns the description of a call into a GraphDef with its feeds and fetches."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from .calls import Call, Output, Results, Traced, Variable
from .draw import Draw
from .dtypes import INEXACT, PLAIN, SIGNED, Array, array, as_array, dtype_of

ATTR_FIELDS = {"string": "s", "int": "i", "float": "f", "bool": "b", "type": "type"}


@dataclass
class Trial:
    """A call as a graph. The names of its nodes start with `scope`, so graphs can be merged."""

    scope: str
    graph: Any = field(default_factory=tf.compat.v1.GraphDef)
    feeds: dict[str, Array] = field(default_factory=dict)
    # The dtype of each tensor to fetch.
    fetches: dict[str, str] = field(default_factory=dict)
    # The constants and placeholders to differentiate with respect to.
    sources: list[str] = field(default_factory=list)
    spoiled: bool = False
    summary: list[str] = field(default_factory=list)


def shape_proto(shape: Any) -> Any:
    sizes = None if shape == "unknown" else [None if size < 0 else size for size in shape]
    return tf.TensorShape(sizes).as_proto()


def set_attr(attr: Any, kind: str, value: Any) -> None:
    def converted(item: Any) -> Any:
        if "type" in kind:
            return tf.as_dtype(item).as_datatype_enum
        return item.encode() if isinstance(item, str) else item

    if kind == "tensor":
        attr.tensor.CopyFrom(tf.make_tensor_proto(value, dtype_of(value), value.shape))
    elif kind == "func":
        attr.func.name = value.name
    elif kind == "shape":
        attr.shape.CopyFrom(shape_proto(value))
    elif kind == "list(shape)":
        attr.list.shape.extend(map(shape_proto, value))
    elif kind.startswith("list"):
        getattr(attr.list, ATTR_FIELDS[kind[5:-1]]).extend(map(converted, value))
    else:
        setattr(attr, ATTR_FIELDS[kind], converted(value))


def output_dtypes(signature: Any, node: Any) -> list[str]:
    defaults = {attr.name: attr.default_value for attr in signature.attr}

    def attr(name: str) -> Any:
        return node.attr[name] if name in node.attr else defaults[name]

    dtypes = []
    for arg in signature.output_arg:
        if arg.type_list_attr:
            dtypes += list(attr(arg.type_list_attr).list.type)
        else:
            count = attr(arg.number_attr).i if arg.number_attr else 1
            dtypes += [arg.type or attr(arg.type_attr).type] * count
    return [tf.as_dtype(dtype).name for dtype in dtypes]


def describe(values: Array) -> str:
    dtype = dtype_of(values)
    shown = values.size <= 8 and dtype not in INEXACT
    return f"{dtype}{list(values.shape)}" + (f"={values.tolist()}" if shown else "")


def spoil(d: Draw, values: Array) -> Array:
    """The array with another rank, another size or, if it holds indices, one other element."""
    if dtype_of(values) in SIGNED and values.size and d.flip(0.6):
        values = values.copy()
        values.flat[d.integer(0, values.size - 1)] = d.choice(-7, -2, -1, 0, 5, 11)
        return values
    shape = list(values.shape)
    if shape and d.flip(0.7):
        axis = d.axis(len(shape))
        shape[axis] = d.choice(shape[axis] + 1, abs(shape[axis] - 1))
    else:
        shape = shape[1:] if shape and d.flip() else [*shape, 2]
    return np.resize(values, shape) if values.size else d.tensor(dtype_of(values), shape)


class Builder:
    """Each array becomes a constant, or a placeholder of which some or all sizes are hidden."""

    def __init__(self, d: Draw, scope: str, spoiled: bool) -> None:
        self._d = d
        self._trial = Trial(scope)
        self._outputs: dict[Call, list[tuple[str, str]]] = {}
        self._names: dict[Call, str] = {}
        self._variables: dict[Variable, tuple[Call, Call]] = {}
        self._to_spoil = spoiled
        self._hiding = d.choice(0.0, 0.5, 1.0)
        self._finite = True

    def build(self, results: Results) -> Trial:
        if isinstance(results, Traced):
            return self._trace(results)
        for result in results if isinstance(results, tuple) else (results,):
            self._fetch(result)
        calls = list(self._names)
        for variable, (holder, _) in list(self._variables.items()):
            if holder.op == "VarHandleOp":
                read = Call("ReadVariableOp", holder, dtype=dtype_of(variable.value))
            else:
                read = Call("Identity", holder)
            self._fetch(read.after(*calls))
        # Formulas that are equal on finite numbers spread NaN differently.
        if not self._finite:
            self._trial.sources.clear()
        return self._trial

    def _trace(self, traced: Traced) -> Trial:
        with tf.Graph().as_default() as graph, graph.name_scope(self._trial.scope):
            tensors = [tf.identity(tensor) for tensor in tf.nest.flatten(traced.build())]
        self._trial.graph = graph.as_graph_def()
        self._trial.fetches = {tensor.name: tensor.dtype.name for tensor in tensors}
        ops = [node.op for node in self._trial.graph.node]
        self._trial.summary = [op for op in ops if "Dataset" in op or op == self._d.op]
        return self._trial

    def _fetch(self, result: Call | Output) -> None:
        if isinstance(result, Output):
            outputs = [self._add(result.call)[result.index]]
        else:
            outputs = self._add(result)
        self._trial.fetches.update({name: dtype for name, dtype in outputs if dtype in PLAIN})

    def _add(self, call: Call) -> list[tuple[str, str]]:
        """Returns the name and dtype of each output."""
        if call in self._outputs:
            return self._outputs[call]
        signature = op_def_registry.get(call.op)
        attrs = dict(call.attrs)
        inputs: list[str] = []
        predecessors = list(call.predecessors)
        words = []
        victim = -1
        if self._to_spoil and call.op == self._d.op and call.inputs:
            victim = self._d.integer(0, len(call.inputs) - 1)
            self._to_spoil = False
        for position, (arg, given) in enumerate(zip(signature.input_arg, call.inputs, strict=True)):
            items = list(given) if arg.number_attr or arg.type_list_attr else [given]
            dtypes = []
            for i, item in enumerate(items):
                if isinstance(item, Variable):
                    words.append(f"variable {describe(item.value)}")
                    if arg.type_attr:
                        attrs.setdefault(arg.type_attr, dtype_of(item.value))
                    item, assignment = self._variable(item, arg.is_ref)
                    predecessors.append(assignment)
                elif isinstance(item, Call | Output):
                    words.append(item.op if isinstance(item, Call) else item.call.op)
                else:
                    item = array(item, tf.as_dtype(arg.type).name) if arg.type else as_array(item)
                    if position == victim and i == len(items) - 1:
                        item = spoil(self._d, item)
                        self._trial.spoiled = True
                    words.append(describe(item))
                name, dtype = self._input(item)
                inputs.append(name)
                dtypes.append(dtype)
            if arg.number_attr:
                attrs.setdefault(arg.number_attr, len(items))
            if arg.type_list_attr:
                attrs.setdefault(arg.type_list_attr, dtypes)
            if arg.type_attr and dtypes:
                attrs.setdefault(arg.type_attr, dtypes[0])
        for predecessor in predecessors:
            self._add(predecessor)
        inputs += [f"^{self._names[predecessor]}" for predecessor in predecessors]

        name = f"{self._trial.scope}/{call.op}_{len(self._names)}"
        node = self._trial.graph.node.add(name=name, op=call.op, input=inputs)
        kinds = {attr.name: attr.type for attr in signature.attr}
        for key, value in attrs.items():
            set_attr(node.attr[key], kinds[key], value)
            if kinds[key] == "func":
                called = value.graph.as_graph_def().library.function
                self._trial.graph.library.function.extend([value.function_def, *called])
        if call.op == self._d.op and call.op not in ("Const", "Placeholder"):
            words += [f"{key}={value!r}" for key, value in call.attrs.items()]
            self._trial.summary.append(f"{call.op}({', '.join(words)})")
        self._names[call] = name
        self._outputs[call] = [
            (f"{name}:{i}", dtype) for i, dtype in enumerate(output_dtypes(signature, node))
        ]
        return self._outputs[call]

    def _input(self, item: Any) -> tuple[str, str]:
        if isinstance(item, Call):
            return self._add(item)[0]
        if isinstance(item, Output):
            return self._add(item.call)[item.index]
        dtype = dtype_of(item)
        # A .npy file drops the zero bytes at the end of a string.
        storable = dtype != "string" or not any(text.endswith(b"\0") for text in item.flat)
        if storable and self._d.flip(self._hiding):
            partial = [-1 if self._d.flip() else size for size in item.shape]
            shape = self._d.choice(list(item.shape), partial, "unknown")
            name, _ = self._input(Call("Placeholder", dtype=dtype, shape=shape))
            self._trial.feeds[name] = item
        else:
            name, _ = self._input(Call("Const", dtype=dtype, value=item))
        if dtype in INEXACT:
            self._trial.sources.append(name)
            self._finite &= bool(np.isfinite(item).all())
        return name, dtype

    def _variable(self, variable: Variable, is_ref: bool) -> tuple[Call, Call]:
        """Returns the node that holds the variable, and the one that gives it its first value."""
        if variable not in self._variables:
            value = variable.value
            name = f"{self._trial.scope}_{len(self._variables)}"
            op, assign = ("VariableV2", "Assign") if is_ref else ("VarHandleOp", "AssignVariableOp")
            holder = Call(op, dtype=dtype_of(value), shape=list(value.shape), shared_name=name)
            self._variables[variable] = holder, Call(assign, holder, value)
        return self._variables[variable]
