"""A game's whole set of reactions, by the command, on every core."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from sinew.addon.processes.cores import CORES

from .scenes import RIGS

_BARBARIAN = RIGS / "kaykit_Barbarian.glb"


def figures() -> Iterator[tuple[str, float]]:
    if not _BARBARIAN.is_file():
        print(f"Skipped: there is no {_BARBARIAN}")
        return
    unlimited = {name: value for name, value in os.environ.items() if name != CORES}
    with TemporaryDirectory() as folder:
        command = ["reactions", str(_BARBARIAN), "-o", f"{folder}/set.glb", "-q", "-j", "2"]
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "sinew.addon.cli", *command], env=unlimited, check=True
        )
        yield "The barbarian's set of reactions on two cores, seconds", time.perf_counter() - start
