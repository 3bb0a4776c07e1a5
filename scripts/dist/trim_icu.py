"""Writes a libicudata with only what the text module reads: 0.1 MB of 31.

    trim_icu.py CONDA_PREFIX FOLDER

The properties of characters, and NFC, are in ICU's code. CC names the compiler. ICU's own tool for
this, icupkg, is not in conda-forge's package.
"""

import os
import struct
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

from elftools.elf.elffile import ELFFile

KEPT = (b"/nfkc.nrm", b"/nfkc_cf.nrm")
ALIGNMENT = 16


def bytes_from_symbol(library: Path, name: str) -> bytes:
    with library.open("rb") as stream:
        elf = ELFFile(stream)
        (symbol,) = elf.get_section_by_name(".dynsym").get_symbol_by_name(name)
        section = elf.get_section(symbol["st_shndx"])
        return bytes(section.data()[symbol["st_value"] - section["sh_addr"] :])


def trimmed(package: bytes) -> bytes:
    """After its header, a package has a count, then the offsets of each item's name and data."""
    (header_size,) = struct.unpack_from("<H", package)
    body = package[header_size:]
    (count,) = struct.unpack_from("<I", body)
    entries = struct.iter_unpack("<II", body[4 : 4 + 8 * count])
    items = [
        (name, body[start:end])
        for (name_start, start), (_, end) in pairwise(entries)
        if (name := body[name_start : body.index(0, name_start)]).endswith(KEPT)
    ]
    if len(items) != len(KEPT):
        raise SystemExit(f"ICU's data lacks one of {KEPT}")

    new = bytearray(struct.pack("<I", len(items)) + bytes(8 * len(items)))
    for index, (name, data) in enumerate(items):
        name_start = len(new)
        new += name + b"\0"
        new += bytes(-(header_size + len(new)) % ALIGNMENT)
        struct.pack_into("<II", new, 4 + 8 * index, name_start, len(new))
        new += data
    return package[:header_size] + new


def main() -> None:
    prefix, folder = map(Path, sys.argv[1:])
    library = (prefix / "lib/libicudata.so").resolve()
    major = library.name.split(".")[2]
    soname, symbol = f"libicudata.so.{major}", f"icudt{major}_dat"
    numbers = ",".join(map(str, trimmed(bytes_from_symbol(library, symbol))))
    subprocess.run(
        [os.environ["CC"], "-shared", f"-Wl,-soname,{soname}", "-xc", "-", "-o", folder / soname],
        input=f"_Alignas({ALIGNMENT}) const unsigned char {symbol}[] = {{{numbers}}};",
        text=True,
        check=True,
    )


if __name__ == "__main__":
    main()
