"""Keys on a bone's settings.

Blender finds no data path to a group of properties on a pose bone, so its own key buttons and its
Auto Keying do nothing there. Keys set from the armature work like any others.
"""

from typing import Any

import bpy

from ..errors import SinewError
from ..scene.curves import channels_of
from .words import say


def curve_of(bone: Any, setting: str) -> Any:
    path = _path(bone, setting)
    return next(filter(None, (curves.find(path) for curves in channels_of(bone.id_data))), None)


def has_key(bone: Any, setting: str, frame: float) -> bool:
    curve, animation = curve_of(bone, setting), bone.id_data.animation_data
    if curve is None:
        return False
    in_action = animation.nla_tweak_strip_time_to_scene(frame, invert=True)
    return any(abs(key.co.x - in_action) < 0.01 for key in curve.keyframe_points)


def insert(bone: Any, setting: str) -> None:
    _require_editable(bone.id_data)
    bone.id_data.keyframe_insert(_path(bone, setting), group=bone.name)


def toggle(bones: list[Any], setting: str, frame: float) -> None:
    """Key all of `bones` on the current frame, or if they all have a key there, remove it."""
    is_keyed = all(has_key(bone, setting, frame) for bone in bones)
    for bone in bones:
        if is_keyed:
            _require_editable(bone.id_data)
            bone.id_data.keyframe_delete(_path(bone, setting))
        else:
            insert(bone, setting)


def auto_key(bone: Any, setting: str) -> None:
    """As Blender does for its own: with Auto Keying on, key a setting that has keys."""
    tools: Any = bpy.context.tool_settings
    if tools.use_keyframe_insert_auto and (curve := curve_of(bone, setting)):  # noqa: SIM102
        if not curve.id_data.library:
            insert(bone, setting)


def _path(bone: Any, setting: str) -> str:
    return f"{bone.path_from_id()}.sinew.{setting}"


def _require_editable(armature: Any) -> None:
    action = armature.animation_data and armature.animation_data.action
    if action and action.library:
        raise SinewError(
            say('The action "{name}" is linked. Make it local first', name=action.name)
        )
