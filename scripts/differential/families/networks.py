"""Normalisation, losses, recurrent cells and connectionist temporal classification."""

from typing import Any

import numpy as np
import tensorflow as tf

from .. import Array, Call, Draw, array, draws
from ..calls import Results


def weights(d: Draw, *shape: int) -> Array:
    return d.uniform(d.dtype(), shape, -1, 1)


def batch_norm_operands(d: Draw) -> tuple[Array, list[Array], dict[str, object]]:
    layouts = ["NHWC", "NCHW"] + ["NDHWC", "NCDHW"] * d.op.endswith("V3")
    layout = d.choice(*layouts)
    x = d.tensor(d.dtype(), [d.size(2, 3) for _ in layout], special=False)
    vectors = [d.uniform("float32", [x.shape[layout.index("C")]], 0.5, 2) for _ in range(4)]
    is_training = d.flip() or ("Grad" in d.op and layout.startswith("NC"))
    attrs = {"data_format": layout, "is_training": is_training, "epsilon": d.choice(None, 0.01)}
    return x, vectors, attrs


@draws("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
def batch_norm(d: Draw) -> Results:
    x, vectors, attrs = batch_norm_operands(d)
    factor = d.choice(1.0, 0.3)
    if attrs["is_training"] and factor == 1 and d.flip():
        vectors[2:] = [array([], "float32")] * 2
    call = d.call(x, *vectors, exponential_avg_factor=factor, **attrs)
    # What the reserved outputs hold is up to the implementation. TensorFlow passes no gradient
    # through the statistics.
    return call.output(0), *(Call("StopGradient", call.output(i)) for i in (1, 2))


@draws("FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3", gradient=False)
def batch_norm_gradient(d: Draw) -> Results:
    x, vectors, attrs = batch_norm_operands(d)
    forward = Call(d.op.replace("Grad", ""), x, *vectors, **attrs)
    reserved = [forward.output(i) for i in range(3, 6 if d.op.endswith("V3") else 5)]
    if not attrs["is_training"]:
        reserved[:2] = vectors[2:]
    call = d.call(weights(d, *x.shape), x, vectors[0], *reserved, **attrs)
    return tuple(call.output(i) for i in range(3))


# An infinity spreads over all channels in TensorFlow, and a spoiled input may hold one.
@draws("LRN", "LRNGrad", spoil=False)
def local_response(d: Draw) -> Call:
    x = weights(d, *d.shape(3, 3), d.size(1, 8))
    attrs = {"bias": d.real(1, 2), "alpha": d.real(0, 2), "beta": d.choice(0.5, 0.75, 1.0)}
    forward = Call("LRN", x, depth_radius=d.integer(0, 5), **attrs)
    return forward if d.op == "LRN" else d.call(weights(d, *x.shape), x, forward, **forward.attrs)


@draws("SoftmaxCrossEntropyWithLogits")
def cross_entropy(d: Draw) -> Results:
    shape = [d.choice(0, 2, 3, 4), d.size(2)]
    logits = d.tensor(d.dtype(), shape)
    if d.flip(0.7):
        # TensorFlow's gradient is right only for labels that sum to 1.
        labels = d.uniform(d.dtype(), shape, 0.1, 1)
        call = d.call(logits, labels / labels.sum(axis=1, keepdims=True))
        # Through the second output, TensorFlow gives the labels no gradient.
        return call.output(0), Call("StopGradient", call.output(1))
    # TensorFlow's gradient does not undo broadcasting.
    return Call("StopGradient", d.call(logits, d.uniform(d.dtype(), [1, shape[1]], 0, 1)))


@draws("SparseSoftmaxCrossEntropyWithLogits")
def sparse_cross_entropy(d: Draw) -> Call:
    batch, classes = d.size(), d.size(1)
    logits = d.tensor(d.dtype(), [batch, classes])
    return d.call(logits, d.integers([batch], 0, classes - 1, d.dtype("Tlabels")))


def lstm_operands(d: Draw, *steps: int) -> list[Array]:
    batch, inputs, cells = (d.size(1) for _ in range(3))
    states = [weights(d, batch, cells) for _ in range(2)]
    peepholes = [weights(d, cells) for _ in range(3)]
    matrix, bias = weights(d, inputs + cells, 4 * cells), weights(d, 4 * cells)
    return [weights(d, *steps, batch, inputs), *states, matrix, *peepholes, bias]


# docs/gradients.md says why the gradients of the recurrent ops differ from TensorFlow's.
@draws("LSTMBlockCell", "LSTMBlockCellGrad", gradient=False)
def lstm_cell(d: Draw) -> Call:
    inputs, peephole = lstm_operands(d), d.flip()
    attrs = {"forget_bias": d.real(0, 1), "cell_clip": d.choice(-1.0, 0.3, 3.0)}
    forward = Call("LSTMBlockCell", *inputs, use_peephole=peephole, **attrs)
    if d.op == forward.op:
        return forward
    gradients = [weights(d, *inputs[1].shape) for _ in range(2)]
    return d.call(*inputs, *map(forward.output, range(6)), *gradients, use_peephole=peephole)


@draws("BlockLSTM", "BlockLSTMV2", "BlockLSTMGrad", gradient=False)
def lstm_sequence(d: Draw) -> Results:
    steps, peephole = d.size(1), d.flip()
    length = d.integer(1, steps)
    inputs = [array(length, "int64"), *lstm_operands(d, steps)]
    clip = d.choice(-1.0, 0.3, 3.0)
    forward = Call(d.op.replace("Grad", ""), *inputs, use_peephole=peephole, cell_clip=clip)
    if d.op == forward.op:
        # Past the length, TensorFlow clears only the two states.
        return forward if length == steps else (forward.output(1), forward.output(6))
    gradients = [weights(d, steps, *inputs[2].shape) for _ in range(2)]
    return d.call(*inputs, *map(forward.output, range(7)), *gradients, use_peephole=peephole)


@draws("GRUBlockCell", "GRUBlockCellGrad", gradient=False)
def gru_cell(d: Draw) -> Call:
    batch, size, cells = (d.size(1) for _ in range(3))
    matrices = [weights(d, size + cells, count * cells) for count in (2, 1)]
    biases = [weights(d, count * cells) for count in (2, 1)]
    inputs = [weights(d, batch, size), weights(d, batch, cells), *matrices, *biases]
    forward = Call("GRUBlockCell", *inputs)
    if d.op == forward.op:
        return forward
    return d.call(*inputs, *map(forward.output, range(3)), weights(d, batch, cells))


def sequences(d: Draw) -> tuple[Array, Array]:
    """Logits without ties, and lengths."""
    steps, batch = d.size(2, 8), d.size(1, 3)
    logits = d.uniform(d.dtype(), [steps, batch, d.integer(2, 5)], -3, 3)
    return logits, d.integers([batch], steps - 2, steps)


# Here and in the beam search, TensorFlow adds logarithms in float, also for double.
@draws("CTCLoss", rtol=1e-6)
def ctc_loss(d: Draw) -> Results:
    logits, lengths = sequences(d)
    indices = [[b, i] for b in range(len(lengths)) for i in range(d.integer(1, 3))]
    labels = d.integers([len(indices)], 0, logits.shape[2] - d.choice(2, 2, 2, 1))
    call = d.call(
        logits,
        np.array(indices),
        labels,
        lengths,
        preprocess_collapse_repeated=d.flip(),
        ctc_merge_repeated=d.flip(),
        ignore_longer_outputs_than_inputs=d.flip(),
    )
    # TensorFlow passes no gradient through the second output, and graphrun refuses to.
    return call.output(0), Call("StopGradient", call.output(1))


def with_blank_last(inputs: list[Any], attrs: dict[str, Any]) -> list[Any]:
    logits, indices, labels, lengths = inputs
    loss, gradient = tf.raw_ops.CTCLoss(
        inputs=tf.roll(logits, -1, 2),
        labels_indices=indices,
        labels_values=labels - 1,
        sequence_length=lengths,
        **attrs,
    )
    return [loss, tf.roll(gradient, 1, 2)]


# Only cuDNN runs it. The oracle is CTCLoss, with the blank moved.
@draws("CTCLossV2", equivalent=with_blank_last, spoil=False)
def ctc_loss_with_blank_first(d: Draw) -> Results:
    steps, batch, classes = d.size(6, 9), d.size(1, 3), d.size(2, 5)
    indices = [[b, i] for b in range(batch) for i in range(d.integer(1, 3))]
    call = d.call(
        d.uniform("float32", [steps, batch, classes], -3, 3),
        indices,
        d.integers([len(indices)], 1, classes - 1),
        d.integers([batch], 5, steps),
        **d.flags(),
    )
    return call.output(0), Call("StopGradient", call.output(1))


@draws("CTCGreedyDecoder")
def ctc_greedy(d: Draw) -> Call:
    return d.call(*sequences(d), merge_repeated=d.flip(), blank_index=d.integer(-2, 1))


@draws("CTCBeamSearchDecoder", rtol=1e-6)
def ctc_beam(d: Draw) -> Call:
    attrs = {"beam_width": d.integer(2, 6), "top_paths": d.integer(1, 2)}
    return d.call(*sequences(d), merge_repeated=d.flip(), **attrs)
