"""What bundle.py reads from programs and shared libraries, and changes where patchelf cannot."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile

# Of an Elf64_Sym.
_SYMBOL_BYTES = 24
_INFO, _OTHER, _SECTION = 4, 5, 6
_WEAK, _GNU_UNIQUE = 2, 10
_PROTECTED = 3
_UNDEFINED, _ABSOLUTE = 0, 0xFFF1


def is_elf(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


@dataclass(frozen=True)
class Needs:
    libraries: list[str]
    versions: list[str]  # Such as GLIBC_2.17.


def needs_of(path: Path) -> Needs:
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        tags = elf.get_section_by_name(".dynamic").iter_tags("DT_NEEDED")
        table = elf.get_section_by_name(".gnu.version_r")
        entries = table.iter_versions() if table else []
        return Needs(
            [tag.needed for tag in tags], [each.name for _, names in entries for each in names]
        )


class Exports:
    """The symbols that a library defines for the loader."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._bytes = bytearray(path.read_bytes())
        with path.open("rb") as stream:
            table = ELFFile(stream).get_section_by_name(".dynsym")
            self._start, self._size = table["sh_offset"], table["sh_size"]
            self._strings = table.stringtable["sh_offset"]

    def _number(self, offset: int, size: int) -> int:
        return int.from_bytes(self._bytes[offset : offset + size], "little")

    def _entries(self) -> Iterator[int]:
        for entry in range(self._start, self._start + self._size, _SYMBOL_BYTES):
            if self._number(entry + _SECTION, 2) not in (_UNDEFINED, _ABSOLUTE):
                yield entry

    def names(self) -> set[str]:
        starts = (self._strings + self._number(entry, 4) for entry in self._entries())
        return {self._bytes[start : self._bytes.index(0, start)].decode() for start in starts}

    def make_unique_ones_weak(self) -> None:
        """The loader merges unique symbols with those of any other copy, whatever its scope."""
        for entry in self._entries():
            binding, kind = divmod(self._bytes[entry + _INFO], 16)
            if binding == _GNU_UNIQUE:
                self._bytes[entry + _INFO] = _WEAK * 16 + kind
        self._path.write_bytes(self._bytes)

    def protect(self) -> None:
        """Binds the library's references to its own definitions, whatever else is loaded."""
        for entry in self._entries():
            self._bytes[entry + _OTHER] = _PROTECTED
        self._path.write_bytes(self._bytes)
