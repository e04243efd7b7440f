"""Numbers that change when, and only when, something that a bake reads has changed.

Blender's own notices cannot tell that: selecting a bone raises the same one as posing it. Animated
values are left out, since they change with the frame, and their keys are counted instead.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import bpy
import numpy as np

from ..aircraft import aircraft_in
from ..scene import cast
from ..scene.backstage import read_array
from ..scene.blasts import blasts_in
from ..scene.curves import channels, curves_of
from ..scene.outside import played_frames
from ..scene.timing import GRAVITY, frame_range, frame_rate, key_times, metres_per_unit

_CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
_NO_INPUT = {
    *("rna_type", "name", "active", "is_active", "select", "show_expanded"),
    *("physics_rig", "view", "hidden_as", "fitted", "known_as", "report", "version", "live"),
    *("recipe", "takes", "take_row", "variations"),
}
_SHAPING = ("is_body", "shape", "shape_scale", "joint", "joint_offset", "joint_rotation")

# How often each mesh or curve has been edited, by `session_uid`: they are too large to read.
revisions: Counter[int] = Counter()


def of_shot(scene: Any) -> int:
    colliders, sources = cast.colliders(scene), [*cast.characters(scene), *cast.props(scene)]
    players = [*sources, *colliders, *cast.hits(scene), *cast.fields(scene), *aircraft_in(scene)]
    players += blasts_in(scene)
    players += cast.holds(scene)
    skins = [obj for source in sources for obj in cast.followers(scene, source)]
    world = (frame_rate(scene), metres_per_unit(scene), float(key_times(scene, 1)))
    reader = _Reader()
    reader.read_scene(scene)
    if scene.rigidbody_world and scene.rigidbody_world.collection:  # any of them may push another
        skins += scene.rigidbody_world.collection.all_objects
    for obj in players:
        reader.read_settings(obj)
    for owner in (scene, *(settings.id_data for settings in colliders.values())):
        reader.read(owner.sinew, "sinew.", _animated(owner))
    frames = frame_range(scene, allow_empty=True)
    played = played_frames(scene, frames, sources) if frames else None
    return hash((frames, played, world, reader.finish([*players, *skins])))


def of_motion(scene: Any, armature: Any) -> int:
    """Of its bones, its skin and their animation."""
    moving = [armature, *cast.followers(scene, armature)]
    return hash((frame_range(scene, allow_empty=True), _Reader().finish(moving)))


def of_bodies(armature: Any) -> int:
    """Of the settings that shape its bodies."""
    owns = (bone.sinew for bone in armature.pose.bones)
    return hash(
        tuple(own.is_body and tuple(_plain(getattr(own, n)) for n in _SHAPING) for own in owns)
    )


class _Reader:
    """Collects values, and the objects that they point at, whose motion matters too."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self.objects: list[Any] = []

    def finish(self, objects: Iterable[Any]) -> int:
        self.objects += objects
        seen = set()
        while self.objects:
            obj = self.objects.pop()
            if obj not in seen and not cast.is_copy(obj):
                seen.add(obj)
                self._read_motion(obj)
        return hash(tuple(self.values))

    def read_scene(self, scene: Any) -> None:
        animated = _animated(scene)
        self.read(scene, "", animated, GRAVITY)
        self.values += _custom_values(scene, "", animated)
        if scene.animation_data:
            self._read_animation(scene)

    def read_settings(self, obj: Any) -> None:
        animated = _animated(obj)
        self.read(obj.sinew, "sinew.", animated)
        for bone in obj.pose.bones if obj.pose else ():
            if bone.sinew.is_body:
                self.values.append(bone.name)
                self.read(bone.sinew, f"{bone.path_from_id()}.sinew.", animated)

    def read(self, struct: Any, prefix: str, animated: set[str], names: Iterable[str] = ()) -> None:
        for name in names or _editable(struct.__class__):
            if prefix + name not in animated:
                self._add(getattr(struct, name), prefix + name, animated)

    def _add(self, value: Any, path: str, animated: set[str]) -> None:
        if isinstance(value, bpy.types.ID):
            if isinstance(value, bpy.types.Object):
                value = cast.source_of(value)  # each bake replaces the copies
                self.objects.append(value)
            elif isinstance(value, bpy.types.Action) and path.startswith("sinew."):
                self.values.append(value.frame_range[:])
                self._read_curves(curve for curves in channels(value) for curve in curves)
            elif isinstance(value, bpy.types.Collection) and path.endswith("sinew.ignore"):
                members = (obj for obj in value.all_objects if not cast.is_copy(obj))
                self.values += [obj.session_uid for obj in members]
            self.values.append((value.session_uid, revisions[value.session_uid]))
        elif isinstance(value, bpy.types.PropertyGroup):
            self.read(value, f"{path}.", animated)
        elif isinstance(value, bpy.types.bpy_prop_collection):
            for index, item in enumerate(value):
                self._add(item, f"{path}[{index}]", animated)
        elif not isinstance(value, bpy.types.bpy_struct):
            self.values.append(_plain(value))

    def _read_motion(self, obj: Any) -> None:
        animated, bones = _animated(obj), list(obj.pose.bones) if obj.pose else []
        self.read(obj, "", animated, ("parent", "parent_bone", "data", "instance_collection"))
        parts = [obj.field, obj.rigid_body, *obj.modifiers]
        for holder in (obj, *bones):
            path = "" if holder == obj else holder.path_from_id()
            self.read(holder, path and f"{path}.", animated, _CHANNELS)
            self.values += _custom_values(holder, path, animated)
            parts += holder.constraints
        for part in filter(None, parts):
            self.read(part, f"{part.path_from_id()}.", animated)
        if bones:
            rest = read_array(obj.data.bones, "matrix_local", 16).tobytes()
            self.values += [rest, obj.data.pose_position, *obj.data.bones.keys()]
        for owner in (obj, getattr(obj.data, "shape_keys", None)):
            if owner and owner.animation_data:
                self._read_animation(owner)

    def _read_animation(self, owner: Any) -> None:
        animation = owner.animation_data
        self._read_curves((*curves_of(owner, nla=True), *animation.drivers))
        for track in animation.nla_tracks:
            self.values += [track.mute, track.is_solo]
            for strip in track.strips:
                self.read(strip, "", {"influence", "strip_time"})

    def _read_curves(self, curves: Iterable[Any]) -> None:
        for curve in curves:
            keys = curve.keyframe_points
            self.values += [curve.data_path, curve.array_index, curve.mute, curve.extrapolation]
            self.values += [read_array(keys, name, 2).tobytes() for name in _KEY_POINTS]
            self.values.append(read_array(keys, "interpolation", 1, np.int32).tobytes())
            for part in filter(None, (*curve.modifiers, curve.driver)):
                self.read(part, "", set())


_KEY_POINTS = ("co", "handle_left", "handle_right")


@cache
def _editable(kind: Any) -> tuple[str, ...]:
    is_group = issubclass(kind, bpy.types.PropertyGroup)
    fields = (field for field in kind.bl_rna.properties if is_group or not field.is_readonly)
    return tuple(field.identifier for field in fields if field.identifier not in _NO_INPUT)


def forget() -> None:
    revisions.clear()
    _editable.cache_clear()


def _animated(owner: Any) -> set[str]:
    drivers = owner.animation_data.drivers if owner.animation_data else ()
    return {curve.data_path for curve in (*curves_of(owner, nla=True), *drivers)}


def _custom_values(holder: Any, path: str, animated: set[str]) -> Iterator[float]:
    """Such as a rig's switch between IK and FK."""
    for key, value in holder.items():
        is_animated = f'{path}["{bpy.utils.escape_identifier(key)}"]' in animated
        if isinstance(value, int | float) and not is_animated:
            yield value


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return value if value == value else "NaN"  # no two of them hash alike
    if value is None or isinstance(value, str | bytes | int):
        return value
    return frozenset(value) if isinstance(value, set) else tuple(map(_plain, value))
