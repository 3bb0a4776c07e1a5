"""The cases, by family."""

from collections.abc import Callable, Iterator

from ..case import Case
from . import arrays, elementwise, linear_algebra, media, networks, records, reductions

FAMILIES: dict[str, Callable[[], Iterator[Case]]] = {
    "unary": elementwise.unary,
    "binary": elementwise.binary,
    "casts": elementwise.casts,
    "random": elementwise.random,
    "reductions": reductions.reductions,
    "segments": reductions.segments,
    "searches": reductions.searches,
    "movement": arrays.movement,
    "indexing": arrays.indexing,
    "products": linear_algebra.products,
    "decompositions": linear_algebra.decompositions,
    "convolutions": networks.convolutions,
    "layers": networks.layers,
    "signal": media.signal,
    "image": media.image,
    "records": records.records,
    "text": records.text,
}
