import os
import subprocess
import sys
from pathlib import Path

import pytest
from desk import Installation

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def zips(tmp_path_factory):
    """By the end of their names. `.ci/real-blender` makes the chroot that these tests need."""
    if "SINEW_CHROOT" not in os.environ:
        pytest.skip("run .ci/real-blender for the tests in Blender's own binary")
    folder = tmp_path_factory.mktemp("dist")
    command = [sys.executable, ROOT / "tools" / "build_extension.py", "--output", folder]
    subprocess.run(command, check=True, timeout=400)
    return {path.stem.split("-", 2)[2]: path for path in folder.glob("*.zip")}


@pytest.fixture(scope="session")
def installation(zips):
    made = Installation(os.environ["SINEW_CHROOT"], zips["linux-x64"])
    yield made
    made.remove()
