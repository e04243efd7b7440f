"""Apply to Rig after a limp fall, which moves every control."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy

import sinew
from sinew.addon.demos import stage
from sinew.addon.demos.meshes import box
from sinew.addon.scene.curves import assign, write_keys

from . import scenes

_CONTROL_RIGS = Path(__file__).resolve().parents[2] / "shared" / "rigs" / "m2m"


def figures(nla_bake: Callable[[Any], float]) -> Iterator[tuple[str, float]]:
    for frames in (20, 150):
        armature = scenes.rigify_runner(frames)
        for side in "LR":  # no control moves these apart from the spine
            armature.pose.bones[f"DEF-pelvis.{side}"].sinew.is_body = False
        yield (
            f"Apply, Rigify, {frames} frames / nla.bake",
            _apply_a_fall(armature) / nla_bake(armature),
        )
    armature = scenes.rigify_runner(20)
    seconds = _apply_a_fall(armature)
    yield (
        "Apply, Rigify with bodies out of reach / nla.bake",
        seconds / nla_bake(armature),
    )
    if not _CONTROL_RIGS.is_dir():
        print(f"Skipped the control rig: {_CONTROL_RIGS} is not there")
        return
    armature = _backflip()
    yield (
        "Apply, control rig / nla.bake",
        _apply_a_fall(armature) / nla_bake(armature),
    )


def _apply_a_fall(armature: Any) -> float:
    """CPU seconds. The rig is left with its own animation."""
    scene: Any = bpy.context.scene
    armature.sinew.reflexes = True
    write_keys(armature, "sinew.strength", [scene.frame_start + 1, scene.frame_start + 2], [1, 0])
    sinew.bake()
    animation, start = armature.animation_data.action, time.process_time()
    sinew.apply(armature)
    seconds = time.process_time() - start
    assign(armature, animation)
    return seconds


def _backflip() -> Any:
    bpy.ops.wm.open_mainfile(filepath=str(_CONTROL_RIGS / "human/animation-human-backflip.blend"))
    bpy.data.libraries[0].filepath = str(_CONTROL_RIGS / "rig-human.blend")
    bpy.data.libraries[0].reload()
    bpy.ops.object.mode_set(mode="OBJECT")
    scene: Any = bpy.context.scene
    armature = next(obj for obj in scene.objects if obj.type == "ARMATURE")
    sinew.setup(armature, reflexes=False)
    stage.add_collider(scene, "Floor", box((40, 40, 0.4)), at=(0, 0, -0.2))
    return armature
