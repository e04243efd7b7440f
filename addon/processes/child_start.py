"""The first thing that the child process runs, by path: it cannot import Sinew yet."""

import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from types import ModuleType

PACKAGE: str  # both given by the parent
PIPE: Connection


def import_as(package: str) -> None:
    """Pickles name their classes by module, and only Blender knows `bl_ext.REPOSITORY.sinew`."""
    above = package
    while above := above.rpartition(".")[0]:
        sys.modules[above] = ModuleType(above)
    spec = spec_from_file_location(package, Path(__file__).parents[2] / "__init__.py")
    assert spec and spec.loader
    sys.modules[package] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[package])


def end_with_parent() -> None:
    """A Blender that crashes or is killed tells a child that is at work nothing."""
    parent = parent_process()
    assert parent
    parent.join()
    os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl+C the parent cancels the run
    Thread(target=end_with_parent, daemon=True).start()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy starts one for each core
    import_as(PACKAGE)  # noqa: F821
    with suppress(EOFError, ConnectionError):  # Blender is gone
        import_module(f"{PACKAGE}.addon.processes.child").serve(PIPE)  # noqa: F821
