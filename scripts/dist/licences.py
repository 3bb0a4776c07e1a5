"""Gathers the licences of what an installation holds of other projects."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_PREFACE = """\
graphrun holds parts of these projects. The folders beside this file have their licences.

Each conda-forge package names its source in info/recipe/. The others are built by graphrun's
scripts/build_library.sh, which names theirs. The shared libraries are in lib/graphrun/, under other
names. graphrun's scripts/dist/ has all that is done to them.

"""


def _packages(prefixes: list[Path]) -> list[tuple[Path, dict[str, Any]]]:
    return [
        (prefix, json.loads(record.read_text()))
        for prefix in prefixes
        for record in sorted(prefix.glob("conda-meta/*.json"))
    ]


def _texts_of(package: dict[str, Any]) -> Path:
    unpacked = Path(package["extracted_package_dir"])
    # GCC's libraries install theirs.
    for texts in (unpacked / "info/licenses", unpacked / "share/licenses"):
        if texts.is_dir():
            return texts
    raise SystemExit(
        f"the licence of {package['name']} is not in {unpacked}; if micromamba's cache was "
        "cleaned, remove dist-work/ from the build folder"
    )


def gather(
    folder: Path, prefixes: list[Path], libraries: Iterable[Path], compiled_in: list[str]
) -> None:
    """Covers the packages that have `libraries`, those named, and all that is from source."""
    packages = _packages(prefixes)
    owners = {prefix / file: each for prefix, each in packages for file in each["files"]}
    by_name = {each["name"]: each for _, each in reversed(packages)}
    held = [by_name[name] for name in compiled_in]
    held += [owners[library] for library in libraries if library in owners]

    lines = set()
    for package in held:
        shutil.copytree(_texts_of(package), folder / package["name"], dirs_exist_ok=True)
        lines.add("{name} {version}: {license}, from conda-forge's {fn}\n".format(**package))
    for prefix in prefixes:
        if not (prefix / "conda-meta").exists():
            shutil.copytree(prefix / "share/licenses", folder, dirs_exist_ok=True)
            lines |= {f"{each.name}: from source\n" for each in prefix.glob("share/licenses/*")}
    (folder / "README").write_text(_PREFACE + "".join(sorted(lines)))
