"""Copies into an installation the shared libraries that it needs beyond glibc's, and makes them
private: no other library in a process stands in for one of them, nor one of them for another.

STRIP names the program that strips.
"""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import licences
from elf_file import Exports, is_elf, needs_of

# glibc, and GCC's unwinder, which glibc itself needs and of which a process must have only one.
SYSTEM_LIBRARY = re.compile(r"(ld-linux-x86-64|lib(c|dl|m|mvec|pthread|rt|gcc_s))\.so\.\d")
NEWEST_VERSIONS = {"GLIBC": (2, 28), "GCC": (7, 0, 0)}

CXX_LIBRARY = "libstdc++.so.6"
# One has an interface that is the same in every copy. The other's licence lets users replace it.
KEEP_THEIR_SYMBOLS = (CXX_LIBRARY, "libunistring.so.2")


def private_name(soname: str) -> str:
    return "libgraphrun-" + soname.removeprefix("lib")


def is_foreign(soname: str) -> bool:
    return not SYSTEM_LIBRARY.fullmatch(soname) and not soname.startswith("libgraphrun")


def closure(sonames: Iterable[str], prefixes: list[Path]) -> dict[str, Path]:
    """The files of these libraries, and of all that they need."""
    found: dict[str, Path] = {}
    pending = list(sonames)
    while pending:
        soname = pending.pop()
        if soname in found or not is_foreign(soname):
            continue
        files = [prefix / "lib" / soname for prefix in prefixes]
        file = next((file for file in files if file.exists()), None)
        if file is None:
            raise SystemExit(f"{soname} is needed, but is in none of {list(map(str, prefixes))}")
        found[soname] = file.resolve()
        pending += needs_of(file).libraries
    return found


def needed_by(files: Iterable[Path]) -> list[str]:
    return [soname for file in files for soname in needs_of(file).libraries]


def copy_library(source: Path, copy: Path) -> None:
    # conda writes its prefix into some, and OpenSSL would read its settings from there.
    prefix = bytes(source.parents[1])
    copy.write_bytes(source.read_bytes().replace(prefix, b"/dev/null".ljust(len(prefix), b"/")))
    shutil.copymode(source, copy)


def run(*words: str | Path) -> None:
    subprocess.run(words, check=True)


def rename_symbols(file: Path, names: set[str]) -> None:
    with tempfile.NamedTemporaryFile("w") as table:
        table.writelines(f"{name} graphrun.{name}\n" for name in sorted(names))
        table.flush()
        run("patchelf", "--rename-dynamic-symbols", table.name, file)


def link_privately(file: Path, folders: list[Path]) -> None:
    """Has the file find the private libraries, and ours, wherever the installation is."""
    foreign = filter(is_foreign, needs_of(file).libraries)
    words = [word for name in foreign for word in ("--replace-needed", name, private_name(name))]
    if words:
        run("patchelf", *words, file)
    paths = [f"$ORIGIN/{os.path.relpath(folder, file.parent)}" for folder in folders]
    run("patchelf", "--set-rpath", ":".join(paths), file)


def check_versions(file: Path) -> None:
    for version in needs_of(file).versions:
        family, _, number = version.partition("_")
        if family not in NEWEST_VERSIONS:
            continue
        is_number = re.fullmatch(r"[\d.]+", number)
        if not is_number or tuple(map(int, number.split("."))) > NEWEST_VERSIONS[family]:
            raise SystemExit(f"{file} needs {version}, which a system with glibc 2.28 may lack")


def check_resolves(file: Path) -> None:
    report = subprocess.run(["ldd", "-r", file], capture_output=True, text=True, check=True).stdout
    # A Python module gets Python's functions from the interpreter.
    if faults := re.findall(r"undefined symbol: (?!_?Py).*|.*not found.*", report):
        raise SystemExit(f"{file} would not load: {faults[0]}")


def bundle(installation: Path, prefixes: list[Path], on_demand: list[str]) -> list[Path]:
    """Returns the files that it has copied."""
    ours = sorted(filter(is_elf, installation.rglob("*")))
    sources = closure(needed_by(ours) + on_demand, prefixes)
    folder = installation / "lib/graphrun"
    copies = {soname: folder / private_name(soname) for soname in sources}
    for soname, copy in copies.items():
        copy_library(sources[soname], copy)
    files = ours + list(copies.values())
    run(os.environ["STRIP"], "--strip-unneeded", *files)

    # TensorFlow exports its own oneDNN, RE2, Snappy, zlib and more. What is opened on demand has a
    # scope of its own, and is searched by name. What our libraries link joins the program's scope.
    for copy in copies.values():
        Exports(copy).make_unique_ones_weak()
    for soname in on_demand:
        Exports(copies[soname]).protect()
    linked = closure(needed_by(file for file in ours if file.parent.name != "bin"), prefixes)
    standard = Exports(copies[CXX_LIBRARY]).names()
    renamed = {
        soname: Exports(copies[soname]).names() - standard
        for soname in linked
        if soname not in KEEP_THEIR_SYMBOLS
    }

    soname_of = {copy: soname for soname, copy in copies.items()}
    for file in files:
        seen = [*needs_of(file).libraries, soname_of.get(file)]
        if names := {name for soname in renamed if soname in seen for name in renamed[soname]}:
            rename_symbols(file, names)
        if file in soname_of:
            run("patchelf", "--set-soname", file.name, file)
        link_privately(file, [folder] if file in soname_of else [folder.parent, folder])
    for file in files:
        check_versions(file)
        check_resolves(file)
    return list(sources.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("installation", type=Path)
    parser.add_argument(
        "--from", dest="prefixes", type=Path, nargs="+", required=True, help="where libraries are"
    )
    parser.add_argument("--on-demand", nargs="*", default=[], help="libraries that are only opened")
    parser.add_argument("--compiled-in", nargs="*", default=[], help="packages, for their licences")
    arguments = parser.parse_args()
    prefixes = [prefix.resolve() for prefix in arguments.prefixes]
    copied = bundle(arguments.installation, prefixes, arguments.on_demand)
    folder = arguments.installation / "share/doc/graphrun/licences"
    licences.gather(folder, prefixes, copied, arguments.compiled_in)


if __name__ == "__main__":
    main()
