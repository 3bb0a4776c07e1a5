"""Makes a Python function of an op's signature."""

import collections
import functools
import inspect
import keyword
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from graphrun import _native
from graphrun._symbols import Scope, Symbol, current_graph
from graphrun._values import dtype_name, from_attr, from_tensor, imported, is_custom, to_tensor
from graphrun.errors import ArgumentError, InvalidArgumentError


class OpArgument(NamedTuple):
    name: str
    dtype: str
    type_attr: str
    type_list_attr: str
    number_attr: str
    type_name: str
    description: str

    @property
    def length_attr(self) -> str:
        """Empty unless it is a list."""
        return self.number_attr or self.type_list_attr


class OpAttr(NamedTuple):
    name: str
    kind: str
    has_default: bool
    default: Any
    description: str

    def to_native(self, value: Any) -> Any:
        convert: Any = {"type": dtype_name, "tensor": to_tensor}.get(
            self.kind.removeprefix("list(").rstrip(")")
        )
        if convert is None or isinstance(value, _native.Tensor):
            return value
        return list(map(convert, value)) if self.kind.startswith("list") else convert(value)


def identifier(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) else name


def snake_case(op: str) -> str:
    """As in TensorFlow: "Conv2DBackpropInput" gives "conv2d_backprop_input"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])", "_", op)
    return identifier(words.replace(">", "_").lower())


def _graph_tensors(value: Any) -> Iterator[Symbol]:
    if isinstance(value, Symbol):
        yield value
    elif isinstance(value, list | tuple):
        for element in value:
            yield from _graph_tensors(element)


def _own_dtype(value: Any) -> str | None:
    """None for Python's numbers, which take the dtype that is wanted."""
    typed = next(_graph_tensors(value), value)
    return dtype_name(typed.dtype) if hasattr(typed, "dtype") else None


def as_node(graph: Scope, value: Any, dtype: str | None, type_name: str = "") -> Symbol:
    if isinstance(value, Symbol):
        if value.graph is not graph:
            raise InvalidArgumentError(f"{value} is of another graph")
        return value
    if type_name or is_custom(value):
        raise InvalidArgumentError("a value of a registered type cannot be a constant; feed it")
    with graph:
        if any(_graph_tensors(value)):
            packed: Symbol = function_for("Pack")(value)
            return packed
        tensor = to_tensor(value, dtype)
        constant: Symbol = function_for("Const")(tensor, tensor.dtype)
        return constant


class Op:
    """What an op's function is made from."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.summary, self.description, inputs, outputs, attrs = _native.describe_op(name)
        self.inputs = [OpArgument(*fields) for fields in inputs]
        self.outputs = [OpArgument(*fields) for fields in outputs]
        self.attrs = {fields[0]: OpAttr(*fields) for fields in attrs}
        inferred = {attr for arg in self.inputs for attr in (arg.type_attr, arg.length_attr)}
        inferred |= {f"{arg.name}_type" for arg in self.inputs + self.outputs if arg.type_name}
        stated = (attr for attr in self.attrs.values() if attr.name not in inferred)
        self.stated = sorted(stated, key=lambda attr: attr.has_default)
        make_tuple: Any = collections.namedtuple
        self.result = make_tuple(
            name.replace(">", "_") + "Result", [arg.name for arg in self.outputs], rename=True
        )

    def signature(self) -> inspect.Signature:
        empty = inspect.Parameter.empty
        defaults: dict[str, Any] = dict.fromkeys((arg.name for arg in self.inputs), empty)
        for attr in self.stated:
            default = (
                attr.default.decode(errors="replace")
                if isinstance(attr.default, bytes)
                else from_attr(attr.default)
            )
            defaults[attr.name] = default if attr.has_default else empty
        defaults["node_name" if "name" in defaults else "name"] = None
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return inspect.Signature(
            [
                inspect.Parameter(identifier(name), kind, default=default)
                for name, default in defaults.items()
            ]
        )

    def docstring(self) -> str:
        def line(name: str, kind: str, description: str) -> str:
            return f"    {identifier(name)}: {kind}. {description}".rstrip()

        def lines(arguments: list[OpArgument]) -> Iterator[str]:
            for arg in arguments:
                kind = arg.type_name or f"tensor of {arg.dtype or arg.type_attr or 'any dtype'}"
                yield line(
                    arg.name, f"list, each a {kind}" if arg.length_attr else kind, arg.description
                )

        attrs = (line(attr.name, attr.kind, attr.description) for attr in self.stated)
        arguments = "\n".join(["Args:", *lines(self.inputs), *attrs])
        results = "\n".join(["Returns:", *lines(self.outputs)])
        return "\n\n".join(
            filter(
                None, [self.summary or f"The op {self.name}.", self.description, arguments, results]
            )
        )

    def group(self, arg: OpArgument, value: Any) -> list[Any]:
        if arg.length_attr and (isinstance(value, Symbol) or not isinstance(value, Iterable)):
            raise ArgumentError(f"{self.name}, input '{arg.name}': expected a list of tensors")
        return list(map(imported, value if arg.length_attr else [value]))

    def operands(self, groups: list[list[Any]], convert: Callable[..., Any]) -> list[Any]:
        """Values with a dtype of their own settle the type attrs for the others."""
        pairs = [(arg, x) for arg, group in zip(self.inputs, groups, strict=True) for x in group]
        dtypes: dict[str, str | None] = {}
        for arg, value in pairs:
            dtypes[arg.type_attr] = dtypes.get(arg.type_attr) or _own_dtype(value)
        operands = []
        for arg, value in pairs:
            wanted = (
                arg.dtype or _own_dtype(value) or (dtypes[arg.type_attr] if arg.type_attr else None)
            )
            try:
                operand = convert(value, wanted, arg.type_name)
            except InvalidArgumentError as error:
                raise ArgumentError(f"{self.name}, input '{arg.name}': {error}") from None
            dtypes[arg.type_attr] = dtypes[arg.type_attr] or operand.dtype
            operands.append(operand)
        return operands

    def grouped(self, outputs: list[Any], lengths: dict[str, Any]) -> Any:
        remaining = iter(outputs)
        groups = []
        for arg in self.outputs:
            length = lengths.get(arg.length_attr, 0)
            count = length if isinstance(length, int) else len(length)
            groups.append(
                [next(remaining) for _ in range(count)] if arg.length_attr else next(remaining)
            )
        return groups[0] if len(groups) == 1 else self.result(*groups)

    def call(self, *arguments: Any) -> Any:
        *values, name = arguments
        given, stated = values[: len(self.inputs)], values[len(self.inputs) :]
        groups = list(map(self.group, self.inputs, given))
        lengths = list(map(len, groups))
        attrs = {attr.name: attr.to_native(x) for attr, x in zip(self.stated, stated, strict=True)}
        sizes = attrs | {arg.length_attr: n for arg, n in zip(self.inputs, lengths, strict=True)}
        graph = next((tensor.graph for tensor in _graph_tensors(groups)), current_graph())
        if graph is None:
            tensors = _native.run_op(self.name, self.operands(groups, to_tensor), lengths, attrs)
            return self.grouped(list(map(from_tensor, tensors)), sizes) if self.outputs else None
        inputs = [x.name for x in self.operands(groups, functools.partial(as_node, graph))]
        node, outputs = graph._handle.add(
            self.name, inputs, lengths, attrs, name or self.name.replace(">", "_")
        )
        return (
            self.grouped(list(map(graph.tensor, outputs)), sizes)
            if self.outputs
            else graph.operation(node)
        )


@functools.cache
def function_for(op_name: str) -> Callable[..., Any]:
    op = Op(op_name)
    signature = op.signature()

    def function(*arguments: Any, **keywords: Any) -> Any:
        try:
            bound = signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise ArgumentError(f"{function.__name__}{signature}: {error}") from None
        bound.apply_defaults()
        return op.call(*bound.args)

    function.__name__ = function.__qualname__ = snake_case(op_name)
    function.__doc__ = op.docstring()
    function.__dict__["__signature__"] = signature
    return function
