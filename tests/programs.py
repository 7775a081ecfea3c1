"""The programs that tests run: ours, and those that a machine may lack."""

import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
COMMAND = str(Path(sys.executable).with_name("adrwatch"))


def lacking(reason):
    """The test skips, except in CI, which installs everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(*names):
    """The first of these programs on PATH."""
    return next(filter(None, map(shutil.which, names)), None) or lacking(f"needs {names[0]} on PATH")
