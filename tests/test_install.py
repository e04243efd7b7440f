"""Sinew runs from where a user installs it, and `tools/run` says what it lacks."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PYTHON = "{}.{}".format(*sys.version_info)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix", reason="the commands are a POSIX shell's"),
    pytest.mark.skipif(not shutil.which("uv"), reason="uv is not on the path; use tools/run test"),
]


def run(*command, cwd, code=0, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SINEW_")}
    environment = inherited | {"PYTHONPATH": ""} | variables
    done = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def checkout(tmp_path):
    """A copy of the project as it is now, in a folder that is not named after the package."""
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "*.blend")
    return shutil.copytree(ROOT, tmp_path / "my checkout", ignore=ignored)


def wheel_of(checkout):
    run("uv", "build", "--wheel", "--python", sys.executable, "-o", "../dist", cwd=checkout)
    (wheel,) = checkout.parent.glob("dist/*.whl")
    return wheel


def url_of(checkout):
    git = ("git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    for command in (("init",), ("add", "."), ("commit", "-m", "Test")):
        run(*git, *command, cwd=checkout)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("package_of", [wheel_of, url_of])
def test_the_demo_runs_when_installed_outside_the_checkout(package_of, checkout, tmp_path):
    venv, python = tmp_path / "venv", tmp_path / "venv/bin/python"
    run("uv", "venv", "--python", sys.executable, venv, cwd=tmp_path)
    run("uv", "pip", "install", "--python", python, "--no-deps", package_of(checkout), cwd=tmp_path)
    shutil.rmtree(checkout)
    # Borrow this environment's bpy, which is too large to fetch again. Its Sinew stays hidden,
    # because Python does not read the .pth files of a folder that a .pth file names.
    packages = venv / f"lib/python{PYTHON}/site-packages"
    (packages / "borrowed.pth").write_text(sysconfig.get_path("platlib"))

    found = run(python, "-c", "import sinew; print(sinew.__file__)", cwd=tmp_path)
    assert Path(found.strip()).samefile(packages / "sinew/__init__.py")
    said = run(venv / "bin/sinew", "demo", "wall", cwd=tmp_path)
    assert 'First contact: "upper_arm.L" of "Runner" with "Post"' in said
    assert (tmp_path / "wall.blend").stat().st_size > 50_000


def test_run_sets_up_once_and_names_the_package_of_a_missing_library(checkout, tmp_path):
    # In the place of the real dependencies, a bpy that fails as it does on a bare server.
    project = checkout / "pyproject.toml"
    heavy = ('    "bpy', '    "mujoco')
    lines = [line for line in project.read_text().splitlines() if not line.startswith(heavy)]
    project.write_text(re.sub(r"(?s)\ndev = \[.*?\n\]", "\ndev = []", "\n".join(lines)))
    failure = "libXi.so.6: cannot open shared object file: No such file or directory"
    (tmp_path / "bpy.py").write_text(f"raise ImportError({failure!r})")

    options = {"SINEW_PYTHON": sys.executable, "SINEW_VENV": "venv", "PYTHONPATH": str(tmp_path)}
    first, second = (
        run(checkout / "tools/run", *arguments, cwd=tmp_path, code=4, **options)
        for arguments in (["test"], ["demo", "wall"])
    )
    assert "from the package libxi6" in first
    assert "from the package libxi6" in second
    assert "Installing" in first
    assert "Installing" not in second

    options["SINEW_PYTHON"] = "3.11" if PYTHON == "3.13" else "3.13"
    assert "another Python" in run(checkout / "tools/run", "test", cwd=tmp_path, code=1, **options)


def test_the_tests_run_whatever_the_checkout_is_called(checkout):
    test = "tests/test_package.py::test_every_package_is_listed_for_installing"
    installed = os.environ.get("PYTHONPATH", "")
    assert "1 passed" in run(
        sys.executable, "-m", "pytest", test, cwd=checkout, PYTHONPATH=installed
    )


def test_run_refuses_a_python_that_has_no_blender(checkout):
    said = run("tools/run", "demo", "wall", cwd=checkout, code=1, SINEW_PYTHON="3.12")
    assert "not Python 3.11 or 3.13" in said
    assert not (checkout / ".venv").exists()
