"""Where MuJoCo can run on this machine: in Blender, only in a child process, or nowhere, and why.

A fault is worded to follow the name, as in "MuJoCo is not installed".
"""

import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

SERIES = "4.2"  # another extension can put its own MuJoCo in the place of the bundled one
_PATIENCE = 120  # seconds: a virus scanner reads every library on its first load
_TRIAL = str(Path(__file__).with_name("trial.py"))


@dataclass(frozen=True)
class Verdict:
    fault: str = ""
    needs_child: bool = False


def known_fault() -> str:
    """As far as is known without loading anything, so quick enough for start-up and for drawing."""
    if find_spec("mujoco") is None:
        return "is not installed"
    if _lacks_avx():
        return "needs a processor with AVX"
    return _tried().fault if _tried.cache_info().currsize else ""


def examine() -> Verdict:
    """The first call loads MuJoCo to find out."""
    return Verdict(fault) if (fault := known_fault()) else _tried()


@cache
def _tried() -> Verdict:
    if "mujoco" in sys.modules and not fault_here():
        return Verdict()
    try:
        fault_apart = _fault_apart()  # first, since a crash here would take the user's work with it
    except subprocess.TimeoutExpired:
        return Verdict("hangs as it loads")
    except subprocess.CalledProcessError as crash:
        return Verdict(f"crashes as it loads (code {crash.returncode})")
    return Verdict(fault_apart, needs_child=not fault_apart) if fault_here() else Verdict()


def fault_here() -> str:
    try:
        return _version_fault(import_module("mujoco").__version__)
    except Exception as error:  # a library that is half loaded can raise anything
        return _load_fault(error)


def _fault_apart() -> str:
    command = [sys.executable or "", "-I", "-X", "utf8", _TRIAL, *map(str, sys.path)]
    try:
        trial = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE,
        )
    except OSError as error:
        return _load_fault(error)
    if trial.returncode == 1:  # an exception
        return _load_fault(_last_line(trial.stderr))
    trial.check_returncode()
    return _version_fault(_last_line(trial.stdout))


def _version_fault(version: str) -> str:
    is_right = version.startswith(f"{SERIES}.")
    return "" if is_right else f"is version {version}, and Sinew needs {SERIES}"


def _load_fault(cause: object) -> str:
    return f"does not load here ({cause})"


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


@cache
def _lacks_avx() -> bool:
    """Python cannot ask the processor, but numpy has. Only Intel's and AMD's have SSE2."""
    is_old = import_module("numpy").__version__.startswith("1.")
    core = import_module(f"numpy.{'core' if is_old else '_core'}._multiarray_umath")
    return bool(core.__cpu_features__["SSE2"] and not core.__cpu_features__["AVX"])
