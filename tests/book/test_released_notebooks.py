"""Notebooks that a student saved from release a74462d still run, with the same outputs.

The two in released/ are that commit's own, unchanged. Never rewrite them.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from _tools.pages import BOOK


@pytest.mark.parametrize("name", ["roc-space", "gaussians"])
def test_a_released_notebook_passes_nbval(name, tmp_path):
    shutil.copy(Path(__file__).with_name("released") / f"{name}.ipynb", tmp_path)
    shutil.copy(BOOK / "conftest.py", tmp_path)
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", f"{name}.ipynb"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
