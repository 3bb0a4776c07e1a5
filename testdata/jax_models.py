"""The functions that make_jax_cases.py exports. The docstring of each is its case's `about`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax


@dataclass
class Model:
    function: Callable[..., Any]
    shapes: tuple[tuple[int, ...], ...]  # Of its float inputs.
    polymorphic: tuple[str, ...] = ()  # Their shapes as they are exported, if those are not fixed.
    platforms: tuple[str, ...] = ("cpu",)
    has_gradient: bool = False  # Of its first result by its first input.


MODELS: dict[str, Model] = {}


def model(*shapes: tuple[int, ...], **options: Any) -> Callable[[Any], Model]:
    return lambda f: MODELS.setdefault(f.__name__, Model(f, shapes, **options))


def whole(x: Any, dtype: Any = np.int32) -> Any:
    return (x * 4).astype(np.int32).astype(dtype)


@model((2, 3), (3, 4), (4,), has_gradient=True)
def dense(x: Any, w: Any, b: Any) -> Any:
    """A dense layer with a softmax."""
    return jax.nn.log_softmax(jax.nn.relu(x @ w + b))


@model((1, 5, 5, 2), (3, 3, 2, 4))
def conv_net(x: Any, w: Any) -> Any:
    """A strided convolution, a max pool with its gradient, and an average pool."""

    def pooled(y: Any) -> Any:
        return lax.reduce_window(y, -np.inf, lax.max, (1, 2, 2, 1), (1, 1, 1, 1), "SAME").sum()

    y = lax.conv_general_dilated(x, w, (2, 2), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC"))
    return jax.grad(pooled)(y), lax.reduce_window(y, 0.0, lax.add, (1, 2, 2, 1), (1,) * 4, "VALID")


@model((5,), (5,))
def floats(x: Any, y: Any) -> Any:
    """Element-wise operations on floats and complex numbers."""
    unary = [lax.ceil, lax.floor, lax.round, jnp.rint, lax.sign, lax.neg, lax.cbrt, lax.sin]
    unary += [lax.cos, lax.tan, lax.tanh, lax.exp, lax.expm1, lax.erf, lax.logistic]
    of_positive = [lax.log, lax.log1p, lax.sqrt, lax.rsqrt, lambda a: a**y]
    binary = [lax.div, lax.rem, lax.atan2, lax.min, lambda a, b: lax.clamp(-0.5, a, abs(b))]
    z = lax.complex(x, y) ** 2
    rows = [f(x) for f in unary] + [f(abs(x)) for f in of_positive] + [f(x, y) for f in binary]
    rows += [z.real, z.imag, abs(z), lax.reduce_precision(x, 5, 3)]
    return jnp.stack([*rows, jnp.where(lax.is_finite(1 / jnp.trunc(x)), x, y)])


@model((6,), (6,))
def integers(x: Any, y: Any) -> Any:
    """Arithmetic on integers and their bits, with zero divisors and long shifts."""
    a, b = whole(x * 9), whole(y)
    binary = [lax.div, lax.rem, lax.bitwise_and, lax.bitwise_or, lax.bitwise_xor, lax.shift_left]
    binary += [lax.shift_right_logical, lax.shift_right_arithmetic]
    rows = [f(a, b) for f in binary] + [lax.div(a, b - b), ~a, lax.clz(a), lax.population_count(a)]
    return jnp.stack([*rows, lax.bitcast_convert_type(x, np.int32), (x * 1e10).astype(np.int32)])


@model((3, 4), (2,), has_gradient=True)
def arrays(x: Any, at: Any) -> Any:
    """Padding, slicing, joining and reversing, with starts that are out of range."""
    padded = lax.pad(x.T, 7.0, [(1, -1, 1), (0, 2, 0)])[::-1, 1::2]
    window = lax.dynamic_slice(x, whole(at * 3), (2, 2))
    updated = lax.dynamic_update_slice(x, -window, whole(at))
    return jnp.concatenate([padded.ravel(), updated.ravel(), jnp.arange(3.0)])


@model((4, 3), (5,))
def indexing(x: Any, at: Any) -> Any:
    """Gathers and scatters with repeated indices and some out of range."""
    i = whole(at)
    rows = x.at[i].get(mode="clip")
    return jnp.concatenate([rows, x.at[i].add(rows), x.at[i].mul(2.0), x.at[i, i % 3].max(at)])


@model((2, 6))
def sorting(x: Any) -> Any:
    """Sorts with ties and NaN, the largest elements, and running sums."""
    x = jnp.rint(x)
    y = x.at[0, 2].set(np.nan)
    order = [jnp.argsort(y), lax.top_k(x, 3)[1], jnp.argmax(y, 1, keepdims=True)]
    return jnp.concatenate(order, 1), jnp.stack([jnp.sort(y), jnp.cumsum(x, 1), lax.cummin(x, 1)])


@model((4, 2))
def control_flow(x: Any) -> Any:
    """A scan whose step branches, and a loop that runs until a sum is large."""

    def step(state: Any, row: Any) -> Any:
        branches = [lambda: state + row, lambda: state * row, lambda: -state]
        return lax.switch(whole(row[0]), branches), state

    _, states = lax.scan(step, jnp.ones(2), x)
    return lax.while_loop(lambda y: abs(y).sum() < 50, lambda y: y * 2 + x, states)


@model((2, 8))
def fourier(x: Any) -> Any:
    """Real and complex transforms."""
    return jnp.fft.irfft(jnp.fft.rfft(x)[:, :3]), jnp.fft.ifft(jnp.fft.fft2(x))


@model((5,))
def narrow_types(x: Any) -> Any:
    """Rounding to types for which TensorFlow has no kernels."""
    types = [jnp.bfloat16, jnp.float8_e4m3fn, jnp.float8_e5m2]
    return jnp.stack([lax.optimization_barrier(x.astype(t)).astype(np.float32) for t in types])


@model((3,))
def random(x: Any) -> Any:
    """Noise from JAX's own generator."""
    return x + jax.random.uniform(jax.random.PRNGKey(7), x.shape)


@model((3, 4), polymorphic=("b, n",), has_gradient=True)
def polymorphic(x: Any) -> Any:
    """Operations on sizes that are not known until it runs."""
    padded = jnp.pad(x, ((0, x.shape[1]), (1, 0))) + jnp.arange(x.shape[1] + 1)
    return jnp.cumsum(padded[1:], 0).reshape(-1) / x.shape[0], lax.top_k(x, x.shape[1])[0]


@model((3, 4), polymorphic=("b, 4",))
def best_of_each(x: Any) -> Any:
    """An approximate top-k and random bits, with a batch of any size."""
    bits = lax.rng_bit_generator(whole(x[0], np.uint32), x.shape)[1]
    return lax.approx_max_k(x, 2), bits


@model((4, 3))
def not_numbers(x: Any) -> Any:
    """NaN and minus infinity in maxima of windows and of rows."""
    x = x.at[0, 0].set(np.nan).at[2:, 1].set(-np.inf)
    return lax.reduce_window(x, -np.inf, lax.max, (2, 1), (1, 1), "SAME"), x.max(1), x.min(0)


@model((6,))
def narrow_bits(x: Any) -> Any:
    """The bits of small floats and of integers of four bits, and rounding to powers of two."""
    codes = lax.bitcast_convert_type(x.astype(jnp.float8_e5m2), np.uint8)
    halves = lax.bitcast_convert_type(codes, jnp.int4)
    kept = [lax.bitcast_convert_type(codes, jnp.float8_e4m3fn), x.astype(jnp.float8_e8m0fnu)]
    return jnp.concatenate([y.astype(np.float32).ravel() for y in (codes, halves, *kept)])


@model((3,), platforms=("cuda", "cpu"))
def platforms(x: Any) -> Any:
    """A module for two platforms, with a branch for each."""
    return lax.platform_dependent(x, cpu=jnp.sin, default=jnp.cos)


@model((2, 3, 3), (2, 3, 2))
def solvers(a: Any, b: Any) -> Any:
    """LAPACK's Cholesky and LU decompositions, of a matrix that is not positive definite too."""
    positive = a @ a.swapaxes(1, 2) + jnp.eye(3)
    factors = [jnp.linalg.cholesky(positive), jnp.linalg.cholesky(positive.at[0].mul(-1))]
    return jnp.concatenate([*factors, jnp.linalg.solve(a, b)], 2), jnp.linalg.det(a.at[0, 1].set(0))


@model((2, 4, 3))
def decompositions(a: Any) -> Any:
    """LAPACK's QR, singular value and eigenvalue decompositions, without their arbitrary signs."""
    square = a[:, :3]
    q, r = jnp.linalg.qr(a)
    u, s, vt = jnp.linalg.svd(a, full_matrices=False)
    w, v = jnp.linalg.eigh(square)
    general = jnp.sort(abs(jnp.linalg.eigvals(square)))
    return jnp.concatenate([q, r, u @ vt, abs(v), jnp.stack([s, w, general], 1)], 1)


@model((4,))
def random_bits(x: Any) -> Any:
    """XLA's generators of random bits."""
    state = whole(x, np.uint32)
    algorithms = [lax.RandomAlgorithm.RNG_THREE_FRY, lax.RandomAlgorithm.RNG_PHILOX]
    drawn = [lax.rng_bit_generator(state, (3, 3), algorithm=each) for each in algorithms]
    return jnp.concatenate([part.ravel() for pair in drawn for part in pair])
