"""One character's or prop's share of a take: taken off a physics rig, and played on one."""

import json
from collections.abc import Sequence

import bpy
from bpy.types import Armature, Object, Scene

from .. import settings
from ..apply import original_animation
from ..native.steering import release_bones
from ..scene.curves import assign, curves_of, play_a_copy, remove_action, write_keys
from ..scene.typed import action_of, animation_of, bones_of, skeleton_of
from ..scene.write.copies import unlinked_copy
from ..scene.write.drivers import LAG
from ..scene.write.keys import AT_REST
from ..scene.write.motion import has_layers, key_like, mark_unedited, remove_layers
from ..scene.write.physics_rig import MARKS
from ..settings.takes import TakePart


def store(scene: Scene, part: TakePart, rig: Object, frames: Sequence[int]) -> None:
    """As plain keys, which hold what NLA tracks and constraints add on `frames`."""
    part.marks = json.dumps({name: list(rig[name]) for name in MARKS if rig.get(name)})
    copy = unlinked_copy(rig)
    try:
        settings.of(copy).source = settings.of(rig).source
        if rig.pose:
            part.skeleton = copy.data = _own_copy(skeleton_of(rig))
        play_a_copy(animation_of(copy))
        release_bones(copy)
        if has_layers(rig):
            key_like(scene, copy, rig, frames)
        _key_every_bone(copy)
        part.action = action_of(copy)
        part.action.use_fake_user = True  # so that it stays in a file that is saved without Sinew
    finally:
        bpy.data.objects.remove(copy)


def play(part: TakePart, rig: Object) -> None:
    """On copies, which the user may edit and the next bake deletes."""
    remove_layers(rig)
    remove_action(rig)  # before its keys are changed, as a copy of a rig shares it
    release_bones(rig)
    action = part.action.copy()
    action.name, action.use_fake_user = rig.name, False
    assign(rig, action)
    if part.skeleton:
        old, rig.data = rig.data, _own_copy(part.skeleton)
        _remove_skeleton(old)
        rig.data.name = rig.name
    _forget_marks(rig)
    for name, rows in json.loads(part.marks).items():
        rig[name] = rows
    mark_unedited(rig)


def play_animation(scene: Scene, source: Object, frames: Sequence[int]) -> None:
    """Have the physics rig of `source`, which has no part in a take, move as it is animated."""
    rig = settings.of(source).physics_rig
    if rig.pose and set(rig.pose.bones.keys()) != set(bones_of(source).keys()):
        settings.of(source).view = "ANIMATED"
        return
    remove_layers(rig)
    remove_action(rig)
    release_bones(rig)
    with original_animation(source):
        key_like(scene, rig, source, frames)
    _forget_marks(rig)
    mark_unedited(rig)


def discard(part: TakePart) -> None:
    """An action stays if the user has put it to use, or if a copy of the scene has that take."""
    action, skeleton = part.action, part.skeleton
    part.action = part.skeleton = None
    takes = (take for scene in bpy.data.scenes for take in settings.of(scene).takes)
    if action and not any(each.action == action for take in takes for each in take.parts):
        action.use_fake_user = False
        if not action.users:
            bpy.data.actions.remove(action)
    _remove_skeleton(skeleton)


def _forget_marks(rig: Object) -> None:
    for name in MARKS:
        rig.pop(name, None)
    if rig.pose:
        rig[LAG] = 0.0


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


def _key_every_bone(rig: Object) -> None:
    """A bake leaves out the bones at rest, which would stay as the take before left them."""
    keyed = {curve.data_path for curve in curves_of(rig)}
    for bone in rig.pose.bones if rig.pose else ():
        for name in AT_REST:
            if (path := bone.path_from_id(name)) not in keyed:
                write_keys(rig, path, [0], [getattr(bone, name)], group=bone.name)
