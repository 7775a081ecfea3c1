import os
import shutil
import subprocess

import pytest

from tests.programs import ROOT, lacking, program


@pytest.fixture(scope="session")
def project_files():
    """What a clone would hold if the work tree were committed."""
    if not (ROOT / ".git").exists():
        lacking("needs a git checkout")
    command = [program("git"), "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    return [
        name for name in subprocess.check_output(command, cwd=ROOT, text=True).split("\0") if (ROOT / name).is_file()
    ]


@pytest.fixture(scope="module")
def clone(project_files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    for name in project_files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.fixture(autouse=True)
def outside_make(monkeypatch):
    """What this run was started with must not reach the make, pytest and Python that it starts."""
    for name in [name for name in os.environ if name.startswith("MAKE")] + ["PYTEST_ADDOPTS", "PYTHONPATH"]:
        monkeypatch.delenv(name, raising=False)
