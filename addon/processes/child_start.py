"""The first thing that a child process runs, by path: it cannot import Sinew yet."""

import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from multiprocessing.connection import Connection
from pathlib import Path

PACKAGE: str  # both given by the parent
PIPE: Connection


class SinewFinder:
    """Finds Sinew under the name that it has in Blender, which the parent's pickles use."""

    def __init__(self, package: str) -> None:
        self._package, self._file = package, Path(__file__).parents[2] / "__init__.py"

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name == self._package:
            return spec_from_file_location(name, self._file)
        is_above = self._package.startswith(f"{name}.")  # as in bl_ext.REPOSITORY.sinew
        return ModuleSpec(name, None, is_package=True) if is_above else None


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl+C the parent cancels the job
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy starts one for each core
    sys.meta_path.insert(0, SinewFinder(PACKAGE))  # noqa: F821
    with suppress(EOFError, ConnectionError):  # Blender is gone
        import_module(f"{PACKAGE}.addon.processes.child").serve(PIPE)  # noqa: F821
