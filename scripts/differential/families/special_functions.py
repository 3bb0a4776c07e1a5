"""Bessel functions of further kinds, and the functions that are defined by an integral."""

import numpy as np

from .. import Call, Draw, array, draws


@draws("BesselJ0", "BesselJ1", "BesselK0", "BesselK0e", "BesselK1", "BesselK1e", "BesselY0")
@draws("Dawsn", "FresnelCos", "FresnelSin")
def anywhere(d: Draw) -> Call:
    return d.call(d.tensor(d.dtype()) if d.flip() else d.uniform(d.dtype(), d.shape(), 0, 12))


# TensorFlow makes NaN of infinity in the last two, and of zero in BesselY1 for float.
@draws("BesselY1", "Expint", "Spence")
def away_from_the_ends(d: Draw) -> Call:
    x = np.exp(d.uniform("float64", d.shape(), -4, 4))
    return d.call(array(x if d.flip(0.8) else -x, d.dtype()))
