#!/usr/bin/env python3
"""Has NumPy write the files in this folder, which the tests of runtime/io read."""

import os
from pathlib import Path

import numpy as np


def main() -> None:
    os.chdir(Path(__file__).parent)
    cube = np.arange(24, dtype="<i2").reshape(2, 3, 4)
    for major in (1, 2, 3):
        with open(f"version_{major}.npy", "wb") as file:
            np.lib.format.write_array(file, cube, version=(major, 0))
    np.save("fortran_big_endian.npy", np.asfortranarray(cube.astype(">i2")))
    np.save("complex_big_endian.npy", np.array([1 + 2j, -3.5j], ">c8"))
    np.save("half.npy", np.array([0.5, -65504, np.inf], "<f2"))
    np.save("bool_scalar.npy", np.array(True))
    np.save("empty.npy", np.zeros((0, 3), "<f8"))
    np.save("bytes.npy", np.array([b"a\0b", b"", b"\xff"]))
    text = np.array([["a", "\xe9"], ["\u20ac1", "\U0001f600"]], ">U2")
    np.save("unicode_fortran_big_endian.npy", np.asfortranarray(text))
    np.save("objects.npy", np.array(["a", None], object))
    np.save("structured.npy", np.zeros(2, [("a", "<f4"), ("b", "<i4")]))
    np.save("dates.npy", np.array(["2020-01-01"], "M8[D]"))

    np.savez("one_array.npz", cube)
    np.savez("no_arrays.npz")
    x, y = np.array([[1, 2]], "<f8"), np.array([3], "<f4")
    np.savez("stored.npz", allow_pickle=False, **{"x": x, "scope/y:0": y})
    np.savez_compressed("deflated.npz", allow_pickle=False, **{"x": x, "scope/y:0": y})
    np.savez_compressed(
        "customers.npz",
        id=["007", "8"],
        age=[40.5, 31],
        city=["Paris", "Oslo, NO"],
        visits=[2, 0],
        weights=np.ones(3),
        version=1,
    )


if __name__ == "__main__":
    main()
