"""Characters with an idle, and their sets of reactions."""

import json

import bpy
import lookalikes
import numpy as np
from mathutils import Quaternion
from rigging import key_turn, timing

import sinew
from sinew.addon.files import notes_path
from sinew.addon.reactions import making

SIDES = ("Front", "Back", "Left", "Right")
NAMES = [
    "Idle",
    *(f"{kind}_{side}" for kind in ("Hit", "Stagger", "Death") for side in SIDES),
    *("GetUp_Back", "GetUp_Face"),
]


def idle_mixamo():
    """It faces -Y with its arms down, and turns its chest a little, for a second."""
    bpy.context.scene.frame_end = 31
    armature = lookalikes.mixamo()
    bpy.data.actions.remove(armature.animation_data.action)
    for bone in armature.pose.bones:
        bone.matrix_basis.identity()
    _, phases = timing()
    key_turn(armature, "mixamorig:Chest", [Quaternion((0, 0, 1), 0.1 * np.sin(p)) for p in phases])
    for side, sign in (("Left", 1), ("Right", -1)):
        key_turn(armature, f"mixamorig:{side}Arm", [Quaternion((0, 1, 0), 1.3 * sign)] * 31)
        key_turn(armature, f"mixamorig:{side}ForeArm", [Quaternion((0, 0, 1), -0.3 * sign)] * 31)
    armature.animation_data.action.name = "Breathe"
    return armature


def only(monkeypatch, *names):
    wanted = [each for each in making.all_reactions(2) if each.name in names]
    monkeypatch.setattr(making, "all_reactions", lambda _legs: wanted)


def made(armature, path, monkeypatch, **options):
    """The JSON, and the hips (frames, 3) of each take as it was baked."""
    hips, find_takes = {}, making.find_takes

    def watched(*arguments):
        found = yield from find_takes(*arguments)
        for name, each in found.items():
            motion = each.clip.motion
            hips[name] = motion.footage.joints(motion.figure.ragdoll.bodies.names[:1])[:, 0]
        return found

    monkeypatch.setattr(making, "find_takes", watched)
    assert sinew.reactions(armature, path, **options) == []
    return json.loads(notes_path(path).read_text("utf-8")), hips
