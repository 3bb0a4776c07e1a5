"""Packs a folder that holds the package graphrun as a wheel. Run it in the checkout's root.

pack_wheel.py FOLDER TAG DESTINATION
"""

import subprocess
import sys
from pathlib import Path

from scikit_build_core.build import prepare_metadata_for_build_wheel


def replace_links(package: Path) -> None:
    """A wheel has no links, and would hold each library twice. A linker script does as well."""
    for link in [path for path in package.rglob("*") if path.is_symlink()]:
        target = link.readlink()
        link.unlink()
        link.write_text(f"INPUT({target})\n")


def main() -> None:
    folder, tag, destination = sys.argv[1:]
    replace_links(Path(folder))
    information = Path(folder, prepare_metadata_for_build_wheel(folder))
    (information / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: graphrun\nRoot-Is-Purelib: false\nTag: {tag}\n"
    )
    subprocess.run([sys.executable, "-m", "wheel", "pack", "-d", destination, folder], check=True)


if __name__ == "__main__":
    main()
