"""A worker process: reads one job from standard input, starts Blender and does it.

It ends as soon as that input is closed, as it is however the command ends.
"""

import json
import os
import re
import shutil
import threading
import traceback
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import BinaryIO, NoReturn

from .. import atomic
from .jobs import MARK, BakeJob, ClipResult, Exit

_DEBIAN_PACKAGES = {
    "libGL": "libgl1",
    "libOpenGL": "libopengl0",
    "libSM": "libsm6",
    "libICE": "libice6",
    "libX11": "libx11-6",
    "libXext": "libxext6",
    "libXfixes": "libxfixes3",
    "libXi": "libxi6",
    "libXrender": "libxrender1",
    "libXt": "libxt6",
    "libxkbcommon": "libxkbcommon0",
    "libXxf86vm": "libxxf86vm1",
}


def serve() -> NoReturn:
    # On Windows, a read that waits on the standard input itself would hold up loading libraries.
    lifeline = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    fields, scratch = json.loads(lifeline.readline())
    job, drafts = BakeJob(**fields), list[Path]()
    atomic.watchers += [drafts.append, lambda draft: _send("draft", str(draft))]
    threading.Thread(target=_watch, args=(lifeline, drafts, scratch), daemon=True).start()
    try:
        _work(job)
        _send("finished", None)
    finally:
        _leave(drafts, scratch)


def _watch(lifeline: BinaryIO, drafts: list[Path], scratch: str) -> NoReturn:
    lifeline.read()
    _leave(drafts, scratch)


def _leave(drafts: list[Path], scratch: str) -> NoReturn:
    shutil.rmtree(scratch, ignore_errors=True)
    for draft in drafts:
        atomic.discard(draft)
    os._exit(0)  # freeing Blender takes long, and can hang


def advice(error: ImportError) -> str:
    """What to do about a failed `import bpy`."""
    lacking = re.search(r"(lib[\w+-]+)\.so[.\d]*(?=: cannot open)", str(error))
    if not lacking:
        return f"Blender's Python module cannot start: {error}. Install Sinew again, with bpy"
    own = _DEBIAN_PACKAGES.get(lacking[1])
    return (
        f"Blender needs the system library {lacking[0]}"
        + (f", from the package {own}" if own else "")
        + f". On Debian or Ubuntu, run: sudo apt-get install {' '.join(_DEBIAN_PACKAGES.values())}"
    )


def _work(job: BakeJob) -> None:
    try:
        import_module("bpy")
    except ImportError as error:
        _send("result", asdict(ClipResult(job.source, error=advice(error), status=Exit.NO_BLENDER)))
        return
    try:
        import addon_utils

        package = __package__.removesuffix(".addon.cli")
        if not addon_utils.check(package)[1]:
            addon_utils.enable(package, default_set=True, handle_error=_raise)
        from .shots import do

        for result in do(job, lambda stage, fraction: _send("progress", [stage, fraction])):
            _send("result", asdict(result))
    except Exception as error:  # a fault of Sinew's own must not end in a bare traceback either
        traceback.print_exc()
        message = f'Sinew failed on "{job.source}": {error!r}. Please report it, with --verbose'
        _send("result", asdict(ClipResult(job.source, error=message, status=Exit.FAILED)))


def _raise(error: BaseException | None) -> None:
    raise error or RuntimeError("the add-on could not be enabled")


def _send(kind: str, content: object) -> None:
    # On a line of its own, in case Blender is half-way through one.
    print(f"\n{MARK}{json.dumps([kind, content], default=float)}", flush=True)


if __name__ == "__main__":
    serve()
