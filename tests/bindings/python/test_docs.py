"""Runs the docs' unmarked Python blocks. tests/cli/docs_test.cc covers the other blocks."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BLOCK = re.compile(r"(?<!-->\n)^ *```(python|pycon)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
PAGES = [
    str(page.relative_to(ROOT))
    for pattern in ("README.md", "docs/*.md", "examples/*/README.md", "testdata/README.md")
    for page in sorted(ROOT.glob(pattern))
    if BLOCK.search(page.read_text())
]


def test_both_kinds_of_block_are_found():
    assert {"README.md", "docs/python.md"} <= set(PAGES)


# In processes of their own, since what a page registers would outlast it.
@pytest.mark.parametrize("page", PAGES)
def test_the_blocks_run_and_print_what_they_show(page, plugins, tmp_path):
    (tmp_path / "testdata").symlink_to(ROOT / "testdata")
    (tmp_path / "tensor_pair.so").symlink_to(plugins / "tensor_pair/tensor_pair.so")
    blocks = BLOCK.findall((ROOT / page).read_text())
    for language, runner in ("python", []), ("pycon", ["-m", "doctest"]):
        (tmp_path / language).write_text(
            "\n".join(code for kind, code in blocks if kind == language)
        )
        subprocess.run([sys.executable, *runner, language], cwd=tmp_path, check=True)
