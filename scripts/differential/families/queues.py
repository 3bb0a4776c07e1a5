"""Queues: each is filled and closed, and then read in steps."""

from typing import Any

from .. import Call, Draw, draws
from ..calls import constant

KINDS = ("FIFOQueue", "PaddingFIFOQueue", "RandomShuffleQueue")


# A spoiled call could leave TensorFlow waiting for ever.
@draws(*KINDS, *(f"{kind}V2" for kind in KINDS), gradient=False, spoil=False)
def queue(d: Draw) -> tuple[Call, ...]:
    version = "V2" if d.op.endswith("V2") else ""
    dtypes = [
        d.choice("float32", "int32", "int64", "string", "bool") for _ in range(d.integer(1, 3))
    ]
    shapes = [d.shape(0, 2) for _ in dtypes]
    if "Padding" in d.op:
        shapes = [[-1 if d.flip() else size for size in shape] for shape in shapes]
    attrs: dict[str, Any] = {"component_types": dtypes, "shapes": shapes}
    kept = 0
    if "Shuffle" in d.op:
        kept = d.integer(0, 2)
        attrs |= {"seed": d.integer(1, 99), "seed2": d.integer(0, 99), "min_after_dequeue": kept}
    handle = d.call(**attrs)
    steps: list[Call] = []

    def then(op: str, *inputs: Any, **step_attrs: Any) -> None:
        steps.append(Call(f"Queue{op}{version}", handle, *inputs, **step_attrs).after(*steps[-1:]))

    def elements(*batch: int) -> list[Any]:
        sizes = [[d.size(1) if size < 0 else size for size in shape] for shape in shapes]
        return [d.tensor(dtype, [*batch, *size]) for dtype, size in zip(dtypes, sizes, strict=True)]

    count = d.integer(kept + 1, 6)
    then("EnqueueMany", elements(count))
    then("Enqueue", elements())
    then("Dequeue", component_types=dtypes)
    then("DequeueMany", constant(d.integer(0, count - kept)), component_types=dtypes)
    then("Size")
    then("IsClosed")
    then("Enqueue", elements())
    then("Close")
    then(d.choice("DequeueUpTo", "DequeueMany"), constant(d.integer(1, 4)), component_types=dtypes)
    then("IsClosed")
    return tuple(step for step in steps if "Enqueue" not in step.op and "QueueClose" not in step.op)
