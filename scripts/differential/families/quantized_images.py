"""The ops that normalise or resize quantised images."""

from .. import Call, Draw, draws
from .quantization import levels, limits


@draws("QuantizedBatchNormWithGlobalNormalization", spoil=False, excuse="at least a mean value")
def batch_norm(d: Draw) -> Call:
    shape = d.shape(4, 4, low=1)
    inputs = [levels(d, shape, "Tinput"), *limits(d, [])]
    for name in ("m", "v", "beta", "gamma"):
        bounds = [d.real(0.1, 1), d.real(2, 4)] if name == "v" else limits(d, [])
        inputs += [levels(d, shape[3:], "Tinput"), *bounds]
    return d.call(*inputs, out_type="qint32", variance_epsilon=d.real(0, 0.1), **d.flags())


@draws("QuantizedInstanceNorm")
def instance_norm(d: Draw) -> Call:
    # Spoiling leaves it some elements, without which TensorFlow gives an infinite range.
    x = levels(d, d.shape(4, 4, low=2))
    given = {"given_y_min": d.real(-3, 0), "given_y_max": d.real(0.1, 3), **d.flags()}
    attrs = {"variance_epsilon": d.real(1e-5, 0.1), "min_separation": d.choice(0.001, 7.0)}
    return d.call(x, *limits(d, []), **given, **attrs)


@draws("QuantizedResizeBilinear")
def resize(d: Draw) -> Call:
    shape = [d.size(1, 2), d.size(1, 6), d.size(1, 6), d.size(1, 3)]
    x = d.tensor("float32", shape, special=False) if d.dtype() == "float32" else levels(d, shape)
    alignment = d.choice({}, {"align_corners": True}, {"half_pixel_centers": True})
    return d.call(x, [d.size(1, 12), d.size(1, 12)], *limits(d, []), **alignment)
