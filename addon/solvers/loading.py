"""Where MuJoCo can run on this machine: in Blender, only in a child process, or nowhere, and why.

A fault is worded to follow the name, as in "MuJoCo is not installed".
"""

import sys
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from ..processes.child import Child, Job, Stopped
from ..progress import finish

SERIES = "4.2"  # another extension can put its own MuJoCo in the place of the bundled one
_PATIENCE = 120  # seconds: a virus scanner reads every library on its first load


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
    except TimeoutError:
        return Verdict("hangs as it loads")
    except Stopped as stop:
        return Verdict(f"crashes as it loads (code {stop.code})")
    if not (fault := fault_here()):
        return Verdict()
    return Verdict(needs_child=True) if fault_apart == "" else Verdict(fault_apart or fault)


def fault_here() -> str:
    """Loads MuJoCo in this process."""
    try:
        version = import_module("mujoco").__version__
    except Exception as error:  # a library that is half loaded can raise anything
        return f"does not load here ({type(error).__name__}: {error})"
    is_right = version.startswith(f"{SERIES}.")
    return "" if is_right else f"is version {version}, and Sinew needs {SERIES}"


def _fault_apart() -> str | None:
    """In a child of its own. None if no child can start."""
    child: Child | None = None

    def pause(_share: float) -> None:
        assert child
        if not child.pipe.poll(_PATIENCE):
            raise TimeoutError

    try:
        with closing(child := Child()):
            return finish(child.do(Job(fault_here)), pause)
    except Stopped:
        if child and child.has_started:
            raise
        return None


@cache
def _lacks_avx() -> bool:
    """Python cannot ask the processor, but numpy has. Only Intel's and AMD's have SSE2."""
    is_old = import_module("numpy").__version__.startswith("1.")
    core = import_module(f"numpy.{'core' if is_old else '_core'}._multiarray_umath")
    return bool(core.__cpu_features__["SSE2"] and not core.__cpu_features__["AVX"])
