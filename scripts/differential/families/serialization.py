"""Ops that put tensors into strings, variants or the session, and take them out again."""

from .. import Call, Draw, draws, dtype_of
from ..dtypes import NUMBERS
from .sparse import sparse

VALUES = (*NUMBERS, "bool", "string")


def in_full(strings: Call) -> Call:
    """A .npy file would drop the zero bytes at their ends."""
    return Call("EncodeBase64", strings)


@draws("SerializeTensor")
def serialize_tensor(d: Draw) -> Call:
    return in_full(d.call(d.tensor(d.dtype())))


@draws("SerializeSparse", "SerializeManySparse")
def serialize(d: Draw) -> Call:
    is_batch = "Many" in d.op
    parts = sparse(d, d.shape(1 + is_batch), d.dtype(among=VALUES), shuffled=d.flip(0.2))
    return in_full(d.call(*parts))


@draws("DeserializeSparse", "DeserializeManySparse")
def deserialize(d: Draw) -> Call:
    dtype, rank = d.dtype("dtype", among=VALUES), d.integer(1, 3)
    is_batch = "Many" in d.op
    holder = "string" if is_batch else d.choice("string", "variant")

    def serialized(op: str) -> Call:
        parts = sparse(d, d.shape(rank + ("Many" in op), rank + ("Many" in op), low=1), dtype)
        return Call(op, *parts, out_type=holder)

    if d.flip(0.3):
        return d.call(serialized("SerializeManySparse"), dtype=dtype)
    if not is_batch and d.flip(0.3):
        return d.call(serialized("SerializeSparse"), dtype=dtype)
    stacked = Call("Pack", [serialized("SerializeSparse") for _ in range(d.integer(1, 3))])
    return d.call(stacked if is_batch or d.flip() else Call("Pack", [stacked] * 2), dtype=dtype)


@draws("AddSparseToTensorsMap", "AddManySparseToTensorsMap", "TakeManySparseFromTensorsMap")
def through_map(d: Draw) -> tuple[Call, ...]:
    dtype = d.dtype(d.signature.attr[0].name, among=VALUES)
    name = f"map{d.integer(0, 2**40)}"
    if d.op == "AddManySparseToTensorsMap" or ("Take" in d.op and d.flip()):
        parts = sparse(d, d.shape(2, low=1), dtype)
        handles = Call("AddManySparseToTensorsMap", *parts, shared_name=name)
    else:
        added: list[Call] = []
        for _ in range(d.integer(1, 3)):
            parts = sparse(d, d.shape(2, 2), dtype, shuffled=True)
            added.append(Call("AddSparseToTensorsMap", *parts, shared_name=name).after(*added))
        handles = Call("Pack", added[::-1])
    return handles, Call("TakeManySparseFromTensorsMap", handles, dtype=dtype, shared_name=name)


@draws("CompositeTensorVariantFromComponents", "CompositeTensorVariantToComponents", spoil=False)
def through_composite(d: Draw) -> Call:
    components = [d.tensor(d.choice("float32", *VALUES)) for _ in range(d.integer(1, 3))]
    specs = (b"", b"\n\x02\x08\x01", b"\n\x05\x08\x0d\x1a\x01a")
    metadata = d.choice(*specs)
    return Call(
        "CompositeTensorVariantToComponents",
        Call("CompositeTensorVariantFromComponents", components, metadata=metadata),
        metadata=d.choice(*specs) if d.flip(0.2) else metadata,
        Tcomponents=[dtype_of(component) for component in components],
    )
