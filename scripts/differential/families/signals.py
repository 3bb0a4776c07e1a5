"""Fourier transforms and audio."""

import functools
from typing import Any

import tensorflow as tf

from .. import Call, Draw, draws


def transformed_axes(d: Draw) -> int:
    return int(d.op[-2]) if d.op.endswith("D") else 1


@draws("FFT", "FFT2D", "FFT3D", "IFFT", "IFFT2D", "IFFT3D")
def fourier(d: Draw) -> Call:
    shape = d.shape(0, 2) + [d.size(0, 7) for _ in range(transformed_axes(d))]
    return d.call(d.tensor(d.dtype("Tcomplex"), shape, special=False))


@draws("RFFT", "RFFT2D", "RFFT3D", "IRFFT", "IRFFT2D", "IRFFT3D", spoil=False)
def real_fourier(d: Draw) -> Call:
    real, imaginary = d.choice(("float32", "complex64"), ("float64", "complex128"))
    lengths = [d.size(1, 7) for _ in range(transformed_axes(d))]
    is_inverse = d.op.startswith("I")
    needed = [*lengths[:-1], lengths[-1] // 2 + 1] if is_inverse else lengths
    shape = d.shape(0, 2) + [size + d.choice(0, 0, 2) for size in needed]
    x = d.tensor(imaginary if is_inverse else real, shape, special=False)
    call = d.call(x, lengths, Treal=real, Tcomplex=imaginary)
    # TensorFlow's gradient does not undo cropping.
    return call if shape[-len(needed) :] == needed else Call("StopGradient", call)


@draws("AudioSpectrogram")
def spectrogram(d: Draw) -> Call:
    audio = d.uniform("float32", [d.size(0, 100), d.size(1, 2)], -1, 1)
    window = {"window_size": d.integer(2, 40), "stride": d.integer(1, 50)}
    return d.call(audio, magnitude_squared=d.flip(), **window)


@draws("Mfcc")
def cepstrum(d: Draw) -> Call:
    channels = d.integer(4, 40)
    return d.call(
        d.uniform("float32", [d.size(1, 2), d.size(), d.choice(33, 129, 257)], 0, 5),
        d.choice(8000, 16000, 44100),
        upper_frequency_limit=d.real(2000, 4000),
        lower_frequency_limit=d.real(0, 200),
        filterbank_channel_count=channels,
        dct_coefficient_count=d.integer(1, channels),
    )


@draws("EncodeWav", "DecodeWav")
def wave_file(d: Draw) -> Call:
    audio = d.uniform("float32", [d.size(1, 20), d.size(1, 3)], -1.2, 1.2)
    encoded = Call("EncodeWav", audio, d.choice(8000, 44100))
    wanted = {"desired_channels": d.choice(-1, 1, 4), "desired_samples": d.choice(-1, 3, 30)}
    return Call("DecodeWav", encoded, **wanted)


def axis_by_axis(op: str, inputs: list[Any], _attrs: dict[str, Any]) -> list[Any]:
    x = inputs[0]
    lengths, axes = (tf.get_static_value(t).tolist() for t in inputs[1:])
    steps = [(tf.signal.ifft if op[0] == "I" else tf.signal.fft, n) for n in lengths]
    if op == "RFFTND":
        steps[-1] = (tf.signal.rfft, lengths[-1])
    elif op == "IRFFTND":
        steps[-1] = (lambda x: tf.signal.irfft(x, lengths[-1:]), lengths[-1] // 2 + 1)
    passes = list(zip(axes, steps, strict=True))
    for axis, (transform, size) in passes[:: -1 if op == "RFFTND" else 1]:
        order = list(range(x.shape.rank))
        order[axis], order[-1] = order[-1], order[axis]
        lines = tf.transpose(x, order)[..., :size]
        lines = tf.pad(lines, [[0, 0]] * (len(order) - 1) + [[0, size - lines.shape[-1]]])
        x = tf.transpose(transform(lines), order)
    return [x]


def along_axes(d: Draw) -> Call:
    real, imaginary = d.choice(("float32", "complex64"), ("float64", "complex128"))
    x = d.tensor(real if d.op == "RFFTND" else imaginary, d.shape(1, 4, low=1), special=False)
    axes = d.axes(x.ndim) or [-1]
    lengths = [d.choice(x.shape[axis], d.size(1, 7)) for axis in axes]
    return d.call(x, lengths, axes, Treal=real if "R" in d.op else None, Tcomplex=imaginary)


# TensorFlow runs these on a GPU alone. The oracle is its transform of one axis after another.
for name in ("FFTND", "IFFTND", "RFFTND", "IRFFTND"):
    draws(name, equivalent=functools.partial(axis_by_axis, name), spoil=False)(along_axes)
