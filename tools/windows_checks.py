"""What `try_windows.py` runs in Windows' Python: install the zip, then one check."""

import ctypes
import faulthandler
import json
import os
import sys
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any

PACKAGE = "bl_ext.user_default.sinew"
FORMATS = ("blend", "glb", "fbx", "bvh")
PATIENCE = 600  # seconds, after which a check says where it hangs

archive, runtime, check = sys.argv[1:]
faulthandler.dump_traceback_later(PATIENCE, exit=True)
ctypes.CDLL(runtime)  # first, as blender.exe does: whatever loads later gets this one
bpy: Any = import_module("bpy")


def part(name: str) -> Any:
    return import_module(f"{PACKAGE}.addon.{name}")


def bake_demo() -> Any:
    """A runner clips a post and stops at a wall."""
    bpy.ops.wm.read_homefile(use_empty=True)
    report = part("demos").build("wall", bpy.context.scene)
    assert report.first_contact and report.departure.value > 0.5, report
    assert not report.penetration or report.penetration.value < 0.01, report
    print(bpy.context.scene.sinew.solver, report.departure.text)
    return report


def in_blender() -> None:
    bake_demo()
    assert bpy.context.scene.sinew.solver == "MUJOCO" and "mujoco" in sys.modules


def in_child() -> None:
    first = bake_demo()
    assert bpy.context.scene.sinew.solver == "MUJOCO" and "mujoco" not in sys.modules
    print("In Blender, MuJoCo", part("solvers.loading").fault_here())
    bpy.context.scene.sinew.quality = "HIGH"
    cancelled = part("commands.bake").bake_steps(bpy.context.scene)
    assert next(share for share in cancelled if share > 0.31) < 0.95
    cancelled.close()
    bpy.context.scene.sinew.quality = "NORMAL"
    assert part("api").bake().departure == first.departure


def nowhere() -> None:
    bake_demo()
    assert bpy.context.scene.sinew.solver == "BLENDER"
    print(reason := part("solvers.abilities").standing_in("BLENDER"))
    assert "does not load here" in reason


def files() -> None:
    """The command line, with its workers, writes each format over an older file and reads it."""
    bake_demo()
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("镜头 1.blend").resolve()))
    for suffix in FORMATS:
        result = Path(f"结果 1.{suffix}")
        result.write_text("older")
        command("镜头 1.blend", result)
        command(result, Path(f"again/{suffix}.blend"))
    left = {path.name for path in Path().iterdir() if path.is_file()}
    assert left == {"镜头 1.blend", "report.json", *(f"结果 1.{end}" for end in FORMATS)}, left


def command(source: object, result: Path) -> None:
    code = part("cli").main(["bake", str(source), "-o", str(result), "--report=report.json", "-q"])
    (shot,) = json.loads(Path("report.json").read_bytes())["shots"]
    assert (code, shot["status"]) == (0, "done") and result.stat().st_size > 10_000, shot
    print(ascii(f"{source} to {result}"))  # the console is cp1252


try:
    bpy.ops.extensions.package_install_files(
        filepath=archive, repo="user_default", enable_on_install=True
    )
    globals()[check]()
    status = 0
except Exception:
    traceback.print_exc()
    status = 1
os._exit(status)  # as in a crash: the child must end by itself
