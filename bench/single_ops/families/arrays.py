"""Ops that move elements."""

from collections.abc import Iterator

from ..case import Case, Fed, cases, indices, normal, uniform

SIZES = "float32 float64 uint8"
MATRIX = uniform(0, 99, 1024, 1024)
IMAGES = uniform(0, 99, 4, 64, 64, 64)
PHOTO = uniform(0, 99, 1, 600, 600, 3)


def movement() -> Iterator[Case]:
    yield from cases("Transpose", f"{SIZES} float16 complex128", x=MATRIX, perm=[1, 0])
    yield from cases("Transpose to NCHW", SIZES, x=IMAGES, perm=[0, 3, 1, 2])
    yield from cases("Transpose of 3 channels", SIZES, x=PHOTO, perm=[0, 3, 1, 2])
    yield from cases("Transpose of heads", "float32", x=IMAGES, perm=[0, 2, 1, 3])
    yield from cases("ConjugateTranspose", "complex64", x=MATRIX, perm=[1, 0])
    yield from cases("ConcatV2", SIZES, values=[IMAGES, IMAGES], axis=3)
    yield from cases("ConcatV2 of 3 channels", SIZES, values=[PHOTO, PHOTO], axis=3)
    yield from cases("Pack", SIZES, values=[MATRIX, MATRIX], axis=2)
    yield from cases("Unpack", SIZES, value=PHOTO, num=3, axis=3)
    yield from cases("Split", "float32", value=IMAGES, num_split=4, axis=3)
    yield from cases("Tile", SIZES, input=uniform(0, 99, 256, 256), multiples=[4, 4])
    yield from cases("BroadcastTo", SIZES, input=uniform(0, 99, 1024, 1), shape=[1024, 1024])
    paddings = [[0, 0], [2, 2], [2, 2], [0, 0]]
    yield from cases("Pad", SIZES, input=IMAGES, paddings=paddings)
    yield from cases("MirrorPad", SIZES, input=PHOTO, paddings=paddings, mode="REFLECT")
    yield from cases("Slice", SIZES, input=MATRIX, begin=[1, 1], size=[1000, 1000])
    every_other = {"begin": [0, 0], "end": [1024, 1024], "strides": [1, 2]}
    yield from cases("StridedSlice", SIZES, input=MATRIX, **every_other)
    yield from cases("ReverseV2 of rows", SIZES, tensor=MATRIX, axis=[1])
    yield from cases("ReverseV2 of pixels", SIZES, tensor=PHOTO, axis=[2])
    yield from cases("ReverseV2 of channels", SIZES, tensor=PHOTO, axis=[3])
    lengths = indices(64, 4)
    yield from cases("ReverseSequence", "float32", input=IMAGES, seq_lengths=lengths, seq_dim=1)
    yield from cases("Roll", "float32", input=IMAGES, shift=[3, 3], axis=[1, 2])
    for op in ("SpaceToDepth", "DepthToSpace"):
        yield from cases(op, "float32", input=IMAGES, block_size=2)
    blocks = {"block_shape": [2, 2], "paddings": [[0, 0], [0, 0]]}
    yield from cases("SpaceToBatchND", "float32", input=IMAGES, **blocks)
    yield from cases("Fill", SIZES, dims=[1024, 1024], value=uniform(1, 9))
    yield from cases("Range", "float32 int32", start=uniform(0, 0), limit=1 << 20, delta=1)
    yield from cases("MatrixBandPart", SIZES, input=MATRIX, num_lower=-1, num_upper=0)
    yield from cases("MatrixDiag", "float32", diagonal=normal(64, 128))
    yield from cases("MatrixSetDiag", "float32", input=MATRIX, diagonal=normal(1024))


def indexing() -> Iterator[Case]:
    many = 1 << 18
    yield from cases("GatherV2 of rows", SIZES, params=MATRIX, indices=indices(1024, 999), axis=0)
    columns = {"params": MATRIX, "indices": indices(1024, 999), "axis": 1}
    yield from cases("GatherV2 of columns", SIZES, **columns)
    batched = {"indices": indices(1024, 1024, 256), "axis": 1, "batch_dims": 1}
    yield from cases("GatherV2 in a batch", "float32", params=MATRIX, **batched)
    places = indices(1024, many, 2)
    yield from cases("GatherNd", "float32", params=MATRIX, indices=places)
    updates = {"indices": places, "updates": normal(many)}
    yield from cases("ScatterNd", "float32 float64", shape=[1024, 1024], **updates)
    for op in ("TensorScatterUpdate", "TensorScatterAdd"):
        yield from cases(op, "float32", tensor=MATRIX, **updates)
    rows = {"indices": indices(1024, 999, 1), "updates": normal(999, 1024)}
    yield from cases("TensorScatterAdd of rows", "float32 float64", tensor=MATRIX, **rows)
    hot = {"depth": 256, "on_value": 1.0, "off_value": 0.0}
    yield from cases("OneHot", "float32", indices=indices(256, 4096), **hot)
    parts = {"partitions": indices(4, many), "num_partitions": 4}
    yield from cases("DynamicPartition", "float32", data=normal(many), **parts)
    order = Fed(lambda random: random.permutation(many), "int32")
    yield from cases("DynamicStitch", "float32", indices=[order], data=[normal(many)])
    sparse = {
        "a_indices": uniform(0, 1024, 20000, 2, dtype="int64"),
        "a_values": normal(20000),
        "a_shape": [1024, 1024],
    }
    yield from cases("SparseTensorDenseMatMul", "float32", b=normal(1024, 128), **sparse)
