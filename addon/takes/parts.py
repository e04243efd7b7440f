"""One character's or prop's share of a take: taken off a physics rig, and played on one."""

import json

import bpy
import numpy as np
from bpy.types import Armature, Object

from ..native.steering import release_bones
from ..scene.curves import assign, remove_action, writable_channels, write_keys
from ..scene.write.physics_rig import MARKS
from ..settings.takes import TakePart

_AT_REST = {"location": (0, 0, 0), "rotation_quaternion": (1, 0, 0, 0), "scale": (1, 1, 1)}


def store(part: TakePart, rig: Object) -> None:
    assert rig.animation_data and rig.animation_data.action
    played = rig.animation_data.action
    part.action = played.copy()
    part.action.use_fake_user = True  # so that it stays in a file that is saved without Sinew
    part.marks = json.dumps({name: list(rig[name]) for name in MARKS if rig.get(name)})
    if isinstance(rig.data, Armature):
        part.skeleton = _own_copy(rig.data)
        _key_every_bone(part, rig)


def play(part: TakePart, rig: Object) -> None:
    """On copies, which the user may edit and the next bake deletes."""
    remove_action(rig)  # first, as a copy of a rig shares it
    release_bones(rig)
    action = part.action.copy()
    action.name, action.use_fake_user = rig.name, False
    assign(rig, action)
    if part.skeleton:
        old, rig.data = rig.data, _own_copy(part.skeleton)
        _remove_skeleton(old)
        rig.data.name = rig.name
    for name in MARKS:
        rig.pop(name, None)
    for name, rows in json.loads(part.marks).items():
        rig[name] = rows


def discard(part: TakePart) -> None:
    """An action that the user has put to use stays."""
    action, skeleton = part.action, part.skeleton
    part.action = part.skeleton = None
    if action:
        action.use_fake_user = False
        if not action.users:
            bpy.data.actions.remove(action)
    _remove_skeleton(skeleton)


def _own_copy(skeleton: Armature) -> Armature:
    copy = skeleton.copy()
    assert copy
    if copy.animation_data and copy.animation_data.action:  # of bendy bones
        assign(copy, copy.animation_data.action.copy())
    return copy


def _remove_skeleton(skeleton: object) -> None:
    if isinstance(skeleton, Armature) and not skeleton.users:
        remove_action(skeleton)
        bpy.data.armatures.remove(skeleton)


def _key_every_bone(part: TakePart, rig: Object) -> None:
    """A bake leaves out the bones at rest, which would stay as the take before left them."""
    assert rig.pose
    holder = bpy.data.objects.new(rig.name, None)
    try:
        assign(holder, part.action)
        curves = writable_channels(holder)
        for curve in [curve for curve in curves if '"].constraints["' in curve.data_path]:
            curves.remove(curve)  # they belong to its rigid bodies
        keyed = {curve.data_path for curve in curves}
        for bone in rig.pose.bones:
            for name, value in _AT_REST.items():
                if (path := bone.path_from_id(name)) not in keyed:
                    write_keys(holder, path, [0], np.array([value]), group=bone.name)
    finally:
        bpy.data.objects.remove(holder)
