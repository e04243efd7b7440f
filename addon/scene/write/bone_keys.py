"""Keys on settings, above all a bone's.

Blender finds no data path to a group of properties on a pose bone, so its key buttons and its Auto
Keying do nothing there, and on 4.3 neither does `keyframe_insert`. The curves play like any others.
"""

from typing import Any

from ...errors import SinewError
from ..curves import channels_of, writable_channels, write_keys


def curve_of(bone: Any, setting: str) -> Any:
    path = _path(bone, setting)
    return next(filter(None, (curves.find(path) for curves in channels_of(bone.id_data))), None)


def key_at(bone: Any, setting: str, frame: float) -> Any:
    """The key on the scene's `frame`, or None."""
    curve = curve_of(bone, setting)
    if curve is None:
        return None
    time = _in_action(bone, frame)
    return next((key for key in curve.keyframe_points if abs(key.co.x - time) < 0.01), None)


def insert_key(bone: Any, setting: str, frame: float) -> None:
    """Key the present value of `setting` on the scene's `frame`."""
    _require_editable(bone.id_data)
    field, value = bone.sinew.bl_rna.properties[setting], getattr(bone.sinew, setting)
    number = float(field.enum_items[value].value if field.type == "ENUM" else value)
    interpolation = "BEZIER" if field.type == "FLOAT" else "CONSTANT"
    time = _in_action(bone, frame)
    if curve := curve_of(bone, setting):
        key = curve.keyframe_points.insert(time, number)
        if field.type != "FLOAT":
            key.interpolation = interpolation
    else:
        write_keys(bone.id_data, _path(bone, setting), [time], [number], interpolation, bone.name)
    bone.id_data.animation_data.action.update_tag()


def remove_key(bone: Any, setting: str, frame: float) -> None:
    if key := key_at(bone, setting, frame):
        _require_editable(bone.id_data)
        curve = curve_of(bone, setting)
        curve.keyframe_points.remove(key)
        if not len(curve.keyframe_points):
            writable_channels(bone.id_data).remove(curve)
        bone.id_data.animation_data.action.update_tag()


def key_over(obj: Any, path: str, keys: dict[float, float]) -> None:
    """Put `keys`, by frame, on a property of an object, in place of those that lie among them."""
    _require_editable(obj)
    times, curves = [_in_action(obj, frame) for frame in keys], writable_channels(obj)
    curve = curves.find(path) or curves.new(path)
    points = curve.keyframe_points
    for index in reversed(range(len(points))):
        if min(times) <= points[index].co.x <= max(times):
            points.remove(points[index])
    for time, value in zip(times, keys.values(), strict=True):
        key = points.insert(time, value)
        key.interpolation = "BEZIER"
        key.handle_left_type = key.handle_right_type = "AUTO_CLAMPED"
    curve.update()
    obj.animation_data.action.update_tag()


def _path(bone: Any, setting: str) -> str:
    return f"{bone.path_from_id()}.sinew.{setting}"


def _in_action(bone: Any, frame: float) -> float:
    animation = bone.id_data.animation_data
    return float(
        animation.nla_tweak_strip_time_to_scene(frame, invert=True) if animation else frame
    )


def _require_editable(armature: Any) -> None:
    action = armature.animation_data and armature.animation_data.action
    if action and action.library:
        raise SinewError(f'The action "{action.name}" is linked. Make it local to key it')
