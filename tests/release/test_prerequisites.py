"""A machine that lacks something is told what to install."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.programs import program


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ("sys.version_info = (3, 10, 13)", "Python 3.11 to 3.14"),
        ("sys.version_info = (3, 15, 0)", "Python 3.11 to 3.14"),
        ("sys.modules['ensurepip'] = None", "apt install python3-venv"),
    ],
)
def test_make_names_the_python_that_it_needs_and_leaves_no_broken_environment(clone, tmp_path, fault, advice):
    (tmp_path / "sitecustomize.py").write_text(f"import sys; {fault}")
    command = [program("make"), "demo", f"PYTHON={sys.executable}"]
    done = subprocess.run(command, cwd=clone, env=os.environ | {"PYTHONPATH": tmp_path}, capture_output=True, text=True)
    assert done.returncode and advice in done.stderr
    assert not (clone / ".venv").exists()


@pytest.mark.parametrize(
    ("java", "package"), [(None, "default-jre-headless"), ("1.8.0_402", "default-jre-headless"), ("21.0.2", "maven")]
)
def test_kafka_names_the_program_that_it_needs(clone, tmp_path, java, package):
    for name in ("bash", "cksum", "cut", "dirname", "ps", "sed"):
        (tmp_path / name).symlink_to(shutil.which(name))
    if java:
        (tmp_path / "java").write_text(f"#!/bin/sh\necho 'openjdk version \"{java}\"' >&2\n")
        (tmp_path / "java").chmod(0o755)
    done = subprocess.run(
        [clone / "ops/kafka/kafka.sh", "start"], env={"PATH": tmp_path}, capture_output=True, text=True
    )
    assert done.returncode == os.EX_UNAVAILABLE
    assert f"apt install {package}" in done.stderr
