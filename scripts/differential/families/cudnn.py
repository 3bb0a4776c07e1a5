"""The CudnnRNN ops. TensorFlow has no CPU kernel, so the oracle is the unrolled network."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from .. import Call, Draw, Output, draws

GATES = {"rnn_relu": 1, "rnn_tanh": 1, "gru": 3, "lstm": 4}


@dataclass
class Network:
    attrs: dict[str, Any]
    layers: int
    units: int
    inputs: int

    def __post_init__(self) -> None:
        self.mode: str = self.attrs["rnn_mode"]
        self.gates = GATES[self.mode]
        self.directions = directions_of(self.attrs)
        self.projection: int = self.attrs.get("num_proj", 0)
        self.state = self.projection or self.units
        self.skips = self.attrs["input_mode"] != "linear_input" and self.inputs == self.units

    def weight_shapes(self) -> list[list[int]]:
        shapes = []
        for layer in range(self.layers):
            width = self.directions * self.state if layer else 0 if self.skips else self.inputs
            own = [[self.units, width]] * self.gates + [[self.units, self.state]] * self.gates
            shapes += (own + [[self.state, self.units]] * bool(self.projection)) * self.directions
        return shapes

    def bias_shapes(self) -> list[list[int]]:
        return [[self.units]] * (2 * self.gates * self.directions * self.layers)

    def size(self) -> int:
        return sum(map(math.prod, self.weight_shapes() + self.bias_shapes()))

    def parts(self, params: Any) -> list[Any]:
        shapes = self.weight_shapes() + self.bias_shapes()
        return list(map(tf.reshape, tf.split(params, list(map(math.prod, shapes))), shapes))


def directions_of(attrs: dict[str, Any]) -> int:
    return 2 if attrs["direction"] == "bidirectional" else 1


def network(d: Draw) -> Network:
    mode = d.choice("lstm", *GATES)
    attrs: dict[str, Any] = {
        "rnn_mode": mode,
        "input_mode": d.choice("linear_input", "linear_input", "skip_input", "auto_select"),
        "direction": d.choice("unidirectional", "bidirectional"),
    }
    units = d.integer(1, 4)
    if mode == "lstm" and any(attr.name == "num_proj" for attr in d.signature.attr):
        attrs["num_proj"] = d.integer(0, units - 1)
    inputs = units if attrs["input_mode"] == "skip_input" else d.integer(1, 4)
    return Network(attrs, d.choice(1, 1, 2, 3, 9 if GATES[mode] == 1 else 2), units, inputs)


def sweep(
    net: Network, weights: Iterator[Any], biases: Iterator[Any], xs: list[Any], h: Any, c: Any
) -> Iterator[tuple[Any, Any]]:
    """Yields the states after each of the inputs."""
    matrices = [next(weights) for _ in range(2 * net.gates + bool(net.projection))]
    offsets = [next(biases) for _ in range(2 * net.gates)]

    def term(x: Any, i: int) -> Any:
        is_skipped = matrices[i].shape[1] == 0
        return (x if is_skipped else tf.matmul(x, matrices[i], transpose_b=True)) + offsets[i]

    for x in xs:
        sums = [term(x, i) + term(h, net.gates + i) for i in range(net.gates)]
        if net.mode == "lstm":
            c = tf.sigmoid(sums[1]) * c + tf.sigmoid(sums[0]) * tf.tanh(sums[2])
            h = tf.sigmoid(sums[3]) * tf.tanh(c)
        elif net.mode == "gru":
            candidate = tf.tanh(term(x, 2) + tf.sigmoid(sums[0]) * term(h, 5))
            h = candidate + tf.sigmoid(sums[1]) * (h - candidate)
        else:
            h = tf.nn.relu(sums[0]) if net.mode == "rnn_relu" else tf.tanh(sums[0])
        if net.projection:
            h = tf.matmul(h, matrices[-1], transpose_b=True)
        yield h, c


def unrolled(inputs: list[Any], attrs: dict[str, Any]) -> list[Any]:
    dtype = inputs[0].dtype
    x, given_h, given_c, params = (tf.cast(x, "float64") for x in inputs[:4])
    order = [0, 1, 2] if attrs.get("time_major", True) else [1, 0, 2]
    x = tf.transpose(x, order)
    steps, batch, size = x.shape
    lengths = inputs[4] if len(inputs) > 4 else tf.fill([batch], steps)
    is_lstm = attrs["rnn_mode"] == "lstm"
    # Whatever their shape says, cuDNN reads the states layer by layer.
    h, c = (
        tf.reshape(s, [-1, batch, s.shape[2]]) for s in (given_h, given_c if is_lstm else given_h)
    )
    net = Network(attrs, h.shape[0] // directions_of(attrs), c.shape[2], size)
    parts = net.parts(params)
    weights, biases = iter(parts), iter(parts[len(net.weight_shapes()) :])
    last_h, last_c = [], []
    for layer in range(net.layers):
        outputs = []
        for direction in range(net.directions):
            row = layer * net.directions + direction
            ends = lengths * direction
            xs = tf.unstack(tf.reverse_sequence(x, ends, 0, 1))
            states = [(h[row], c[row]), *sweep(net, weights, biases, xs, h[row], c[row])]
            all_h, all_c = (tf.stack(series, 1) for series in zip(*states, strict=True))
            last_h.append(tf.gather(all_h, lengths, batch_dims=1))
            last_c.append(tf.gather(all_c, lengths, batch_dims=1))
            outputs.append(tf.reverse_sequence(tf.transpose(all_h[:, 1:], [1, 0, 2]), ends, 0, 1))
        x = tf.concat(outputs, 2)
    x *= tf.transpose(tf.sequence_mask(lengths, steps, x.dtype))[..., None]
    final_c = tf.reshape(last_c, given_c.shape) if is_lstm else 0.0
    results = [tf.transpose(x, order), tf.reshape(last_h, given_h.shape), final_c]
    return [tf.cast(result, dtype) for result in results]


@draws("CudnnRNN", "CudnnRNNV2", "CudnnRNNV3", equivalent=unrolled, spoil=False)
def recurrent(d: Draw) -> tuple[Output, ...]:
    net, steps, batch = network(d), d.integer(1, 4), d.integer(1, 3)
    attrs = net.attrs | d.flags()
    order = 1 if attrs.get("time_major", True) else -1
    states = [net.layers * net.directions, batch][::order]
    shapes = [[*[steps, batch][::order], net.inputs], [*states, net.state]]
    shapes += [[*states, net.units] if net.mode == "lstm" else [], [net.size()]]
    inputs = [d.uniform(d.dtype(), shape, -0.8, 0.8) for shape in shapes]
    lengths = [d.integers([batch], 0, steps)] if d.op == "CudnnRNNV3" else []
    call = d.call(*inputs, *lengths, dropout=0 if attrs["is_training"] else 0.5, **attrs)
    return tuple(map(call.output, range(3)))


def converted(inputs: list[Any], attrs: dict[str, Any]) -> list[Any]:
    layers, units, size = (int(tf.get_static_value(x)) for x in inputs[:3])
    net = Network(attrs, layers, units, size)
    if len(inputs) == 3:
        return [tf.constant([net.size()], attrs["S"])]
    if len(inputs) == 4:
        return net.parts(inputs[3])
    return [tf.concat([tf.reshape(part, [-1]) for part in inputs[3:]], 0)]


@draws("CudnnRNNParamsSize", equivalent=converted, spoil=False)
def params_size(d: Draw) -> Call:
    net = network(d)
    return d.call(net.layers, net.units, net.inputs, T=d.dtype(), S=d.dtype("S"), **net.attrs)


@draws(
    "CudnnRNNCanonicalToParams", "CudnnRNNCanonicalToParamsV2", equivalent=converted, spoil=False
)
def to_params(d: Draw) -> Call:
    net = network(d)
    weights = [d.tensor(d.dtype(), shape) for shape in net.weight_shapes()]
    biases = [d.tensor(d.dtype(), shape) for shape in net.bias_shapes()]
    return d.call(net.layers, net.units, net.inputs, weights, biases, **net.attrs)


@draws(
    "CudnnRNNParamsToCanonical", "CudnnRNNParamsToCanonicalV2", equivalent=converted, spoil=False
)
def to_canonical(d: Draw) -> Call:
    net = network(d)
    weights, biases = len(net.weight_shapes()), len(net.bias_shapes())
    counts = {"num_params": weights}
    if d.op.endswith("V2"):
        counts = {"num_params_weights": weights, "num_params_biases": biases}
    params = d.tensor(d.dtype(), [net.size()])
    return d.call(net.layers, net.units, net.inputs, params, **counts, **net.attrs)
