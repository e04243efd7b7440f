"""Keys on settings, above all a bone's.

Blender finds no data path to a group of properties on a pose bone, so its key buttons and its Auto
Keying do nothing there, and on 4.3 neither does `keyframe_insert`. The curves play like any others.
"""

import bpy
from bpy.types import FCurve, Keyframe, Object, PoseBone

from ... import settings
from ...errors import SinewError
from ..curves import channels_of, writable_channels, write_keys
from ..typed import action_of, owner_of, present


def curve_of(bone: PoseBone, setting: str) -> FCurve | None:
    path = _path(bone, setting)
    return next(filter(None, (curves.find(path) for curves in channels_of(owner_of(bone)))), None)


def key_at(bone: PoseBone, setting: str, frame: float) -> Keyframe | None:
    """The key on the scene's `frame`, or None."""
    curve = curve_of(bone, setting)
    if curve is None:
        return None
    time = _in_action(owner_of(bone), frame)
    return next((key for key in curve.keyframe_points if abs(key.co.x - time) < 0.01), None)


def insert_key(bone: PoseBone, setting: str, frame: float) -> None:
    """Key the present value of `setting` on the scene's `frame`."""
    _require_editable(owner_of(bone))
    field, value = settings.of(bone).bl_rna.properties[setting], getattr(settings.of(bone), setting)
    number = float(
        field.enum_items[value].value if isinstance(field, bpy.types.EnumProperty) else value
    )
    interpolation = "BEZIER" if field.type == "FLOAT" else "CONSTANT"
    time = _in_action(owner_of(bone), frame)
    if curve := curve_of(bone, setting):
        key = present(curve.keyframe_points.insert(time, number))
        if field.type != "FLOAT":
            key.interpolation = "CONSTANT"
    else:
        write_keys(owner_of(bone), _path(bone, setting), [time], [number], interpolation, bone.name)
    _tag(owner_of(bone))


def remove_key(bone: PoseBone, setting: str, frame: float) -> None:
    if (curve := curve_of(bone, setting)) and (key := key_at(bone, setting, frame)):
        _require_editable(owner_of(bone))
        curve.keyframe_points.remove(key)
        if not len(curve.keyframe_points):
            writable_channels(owner_of(bone)).remove(curve)
        _tag(owner_of(bone))


def key_over(obj: Object, path: str, keys: dict[float, float]) -> None:
    """Put `keys`, by frame, on a property of an object, in place of those that lie among them."""
    _require_editable(obj)
    times, curves = [_in_action(obj, frame) for frame in keys], writable_channels(obj)
    curve = curves.find(path) or curves.new(path)
    points = curve.keyframe_points
    for index in reversed(range(len(points))):
        if min(times) <= points[index].co.x <= max(times):
            points.remove(points[index])
    for time, value in zip(times, keys.values(), strict=True):
        key = present(points.insert(time, value))
        key.interpolation = "BEZIER"
        key.handle_left_type = key.handle_right_type = "AUTO_CLAMPED"
    curve.update()
    _tag(obj)


def _path(bone: PoseBone, setting: str) -> str:
    return f"{bone.path_from_id()}.sinew.{setting}"


def _tag(obj: Object) -> None:
    if action := action_of(obj):
        action.update_tag()


def _in_action(obj: Object, frame: float) -> float:
    animation = obj.animation_data
    return float(
        animation.nla_tweak_strip_time_to_scene(frame, invert=True) if animation else frame
    )


def _require_editable(armature: Object) -> None:
    action = action_of(armature)
    if action and action.library:
        raise SinewError(f'The action "{action.name}" is linked. Make it local to key it')
