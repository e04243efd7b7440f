"""Digests that change when, and only when, something that a bake reads has changed.

Blender's own notices cannot tell that: selecting a bone raises the same one as posing it. Animated
values are left out, since they change with the frame, and their keys are counted instead. A digest
is of contents alone, so it is the same after an undo, and in another process.
"""

import marshal
from collections.abc import Generator, Iterable, Iterator
from functools import cache
from hashlib import blake2b

import bpy
import numpy as np
from bpy.types import (
    ID,
    Action,
    Armature,
    Collection,
    Curve,
    FCurve,
    Key,
    Lattice,
    Mesh,
    MetaBall,
    Object,
    PoseBone,
    PropertyGroup,
    Scene,
    bpy_prop_collection,
    bpy_struct,
)
from mathutils import Euler, Quaternion, Vector

from ... import settings
from ...progress import finish
from .. import cast
from ..curves import channels, curves_of
from ..evaluate.private_scene import read_array, read_vertices
from ..read.outside import played_frames
from ..recipe import BOOKKEEPING, SETTING, cues
from ..timing import GRAVITY, frame_range, frame_rate, key_times, metres_per_unit

_CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
_OF_OBJECTS = (
    *("parent", "parent_type", "parent_bone", "matrix_parent_inverse", "instance_collection"),
    *("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"),
)
_OF_CURVES = ("dimensions", "resolution_u", "bevel_depth", "extrude", "eval_time", "path_duration")
_NO_INPUT = {*BOOKKEEPING, "active", "is_active", "select", "show_expanded"}
_SHAPING = ("is_body", "part", "shape", "shape_scale", "joint", "joint_offset", "joint_rotation")
_WEIGHED = 500  # vertices of a mesh whose weights are read: Blender gives them only one by one

_PLAIN, _VECTORS = (float, int, str, type(None)), (Vector, Euler, Quaternion)

Holder = Object | PoseBone | Scene
Animated = Object | Scene | Key | Curve


def of_shot(scene: Scene) -> str:
    return finish(shot_steps(scene))


def shot_steps(scene: Scene) -> Generator[float, None, str]:
    colliders, sources = cast.colliders(scene), [*cast.characters(scene), *cast.props(scene)]
    aircraft = (obj for obj in cast.originals(scene) if settings.of(obj).aircraft.is_aircraft)
    players = [*sources, *colliders, *cues(scene), *cast.fields(scene), *aircraft]
    skins = [obj for source in sources for obj in cast.followers(scene, source)]
    if scene.rigidbody_world and scene.rigidbody_world.collection:  # any of them may push another
        members = scene.rigidbody_world.collection.all_objects
        skins += [obj for obj in members if obj.get(cast.RIGID_PART) is None]
    frames = frame_range(scene, allow_empty=True)
    played = played_frames(scene, frames, sources) if frames else None
    reader = _Reader(frames, played, frame_rate(scene), metres_per_unit(scene), key_times(scene, 1))
    yield 0.0
    reader.read_scene(scene)
    reader.values += [cast.seed_of(scene, obj) for obj in cast.characters(scene)]
    for obj in players:
        reader.read_settings(obj)
    for own in colliders.values():
        reader.read(own, "sinew.", _animated(own.id_data))
    return (yield from reader.finish([*players, *skins]))


def of_motion(scene: Scene, armature: Object) -> str:
    """Of its bones, its skin and their animation."""
    reader = _Reader(frame_range(scene, allow_empty=True))
    return finish(reader.finish([armature, *cast.followers(scene, armature)]))


def of_bodies(armature: Object) -> str:
    """Of the settings that shape its bodies."""
    reader = _Reader()
    for bone in _bodies(armature):
        reader.values.append(bone.name)
        reader.read(settings.of(bone), "", set(), _SHAPING)
    return finish(reader.finish(()))


def forget() -> None:
    _editable.cache_clear()


class _Reader:
    """Collects values, and the objects that they point at, whose motion matters too."""

    def __init__(self, *values: object) -> None:
        self.values, self.objects = list[object](map(str, values)), list[Object]()
        self._digest = blake2b(digest_size=8)

    def finish(self, objects: Iterable[Object]) -> Generator[float, None, str]:
        self.objects += objects
        seen = set()
        while self.objects:
            obj = self.objects.pop()
            if obj not in seen and not cast.is_copy(obj):
                seen.add(obj)
                yield 0.0
                self._read_motion(obj)
        self._digest.update(marshal.dumps(self.values, 2))  # later versions mark shared strings
        return self._digest.hexdigest()

    def read_scene(self, scene: Scene) -> None:
        animated = _animated(scene)
        self.read(scene, "", animated, GRAVITY)
        self.read(settings.of(scene), "sinew.", animated)
        self.values += _custom_values(scene, "", animated)
        self._read_animation(scene)

    def read_settings(self, obj: Object) -> None:
        animated = _animated(obj)
        self.read(settings.of(obj), "sinew.", animated)
        for bone in _bodies(obj):
            self.values.append(bone.name)
            self.read(settings.of(bone), f"{bone.path_from_id()}.sinew.", animated)

    def read(
        self, struct: object, prefix: str, animated: set[str], names: Iterable[str] = ()
    ) -> None:
        kind: type = type(struct)
        for name in names or _editable(kind):
            if (path := prefix + name) not in animated:
                value = getattr(struct, name)
                if isinstance(value, _PLAIN):
                    self.values.append(value)
                elif isinstance(value, _VECTORS):
                    self.values += value[:]
                else:
                    self._add(value, path, animated)

    def _add(self, value: object, path: str, animated: set[str]) -> None:
        if isinstance(value, Object):
            self.objects.append(cast.source_of(value))  # each bake replaces the copies
            self.values.append(self.objects[-1].name)
        elif isinstance(value, Action) and path.startswith("sinew."):
            self.values.append(value.frame_range[:])
            self._read_curves(curve for curves in channels(value) for curve in curves)
        elif isinstance(value, Collection) and path.endswith("sinew.ignore"):
            self.values += [obj.name for obj in value.all_objects if not cast.is_copy(obj)]
        elif isinstance(value, ID):
            self.values.append(value.name)
        elif isinstance(value, PropertyGroup):
            self.read(value, f"{path}.", animated)
        elif isinstance(value, bpy_prop_collection):
            for index, item in enumerate(value):
                self._add(item, f"{path}[{index}]", animated)
        elif isinstance(value, set):
            self.values.append(sorted(value))
        elif not isinstance(value, bpy_struct):
            self._digest.update(np.array(value).tobytes())

    def _read_motion(self, obj: Object) -> None:
        animated = _animated(obj)
        self.read(obj, "", animated, _OF_OBJECTS)
        for prefix, part in (("field.", obj.field), ("rigid_body.", obj.rigid_body)):
            if part:
                self.read(part, prefix, animated)
        for modifier in obj.modifiers:
            self.read(modifier, f"{modifier.path_from_id()}.", animated)
        for holder in (obj, *(obj.pose.bones if obj.pose else ())):
            path = "" if holder == obj else holder.path_from_id()
            prefix = path and f"{path}."
            self.read(holder, prefix, animated, (*_CHANNELS, "rotation_mode"))
            self.values += _custom_values(holder, path, animated)
            for constraint in holder.constraints:  # its own `path_from_id` searches every bone
                name = bpy.utils.escape_identifier(constraint.name)
                self.read(constraint, f'{prefix}constraints["{name}"].', animated)
        self._read_data(obj.data)
        if isinstance(obj.data, Mesh) and obj.vertex_groups:
            vertices, count = obj.data.vertices, len(obj.data.vertices)
            weighed = (vertices[row] for row in range(0, count, count // _WEIGHED + 1))
            self.values += [each.weight for vertex in weighed for each in vertex.groups[:]]
        self._read_animation(obj)

    def _read_data(self, data: ID | None) -> None:
        if isinstance(data, Armature):
            self._read_arrays(data.bones, matrix_local=16)
            self.values += [data.pose_position, data.bones.keys()]
        elif isinstance(data, Mesh):
            self._digest.update(read_vertices(data).tobytes())
            self.values.append(len(data.loops))
        elif isinstance(data, Curve):
            self.read(data, "", _animated(data), _OF_CURVES)
            self._read_animation(data)
            self.values.append(getattr(data, "body", ""))
            for spline in data.splines:
                self._read_arrays(spline.points, co=4, tilt=1)
                self._read_arrays(spline.bezier_points, co=3, handle_left=3, handle_right=3, tilt=1)
        elif isinstance(data, Lattice):
            self._read_arrays(data.points, co_deform=3)
        elif isinstance(data, MetaBall):
            self._read_arrays(data.elements, co=3, radius=1)
        if isinstance(keys := getattr(data, "shape_keys", None), Key):
            animated = _animated(keys)
            self._read_animation(keys)
            for block in keys.key_blocks:
                self.read(block, f"{block.path_from_id()}.", animated, ("value", "mute"))
                if isinstance(data, Mesh) and (block.value or animated):
                    self._read_arrays(block.points, co=3)

    def _read_arrays(self, items: object, **widths: int) -> None:
        for name, width in widths.items():
            self._digest.update(read_array(items, name, width).tobytes())

    def _read_animation(self, owner: Animated) -> None:
        if not (animation := owner.animation_data):
            return
        curves = (curve for curve in curves_of(owner, nla=True) if not _is_applied(curve))
        self._read_curves((*curves, *animation.drivers))
        for track in animation.nla_tracks:
            self.values += [track.mute, track.is_solo]
            for strip in track.strips:
                self.read(strip, "", {"influence", "strip_time"})

    def _read_curves(self, curves: Iterable[FCurve]) -> None:
        for curve in curves:
            self.values += [curve.data_path, curve.array_index, curve.mute, curve.extrapolation]
            keys, (first, last) = curve.keyframe_points, curve.range()[:]
            self._read_arrays(keys, co=2)
            if len(keys) <= last - first:  # with a key on every frame, nothing lies between
                self._read_arrays(keys, handle_left=2, handle_right=2)
                self._digest.update(read_array(keys, "interpolation", 1, np.int32).tobytes())
            for part in filter(None, (*curve.modifiers, curve.driver)):
                self.read(part, "", {"is_valid"})


@cache
def _editable(kind: type) -> tuple[str, ...]:
    assert issubclass(kind, bpy_struct)
    is_group, fields = issubclass(kind, PropertyGroup), kind.bl_rna.properties
    names = (field.identifier for field in fields if is_group or not field.is_readonly)
    return tuple(name for name in names if name not in _NO_INPUT)


def _bodies(obj: Object) -> list[PoseBone]:
    return [bone for bone in obj.pose.bones if settings.of(bone).is_body] if obj.pose else []


def _is_applied(curve: FCurve) -> bool:
    """A bake reads the animation from before Apply, so polishing the result changes nothing."""
    action = curve.id_data
    assert isinstance(action, Action)
    return bool(settings.of(action).is_result and not SETTING.search(curve.data_path))


def _animated(owner: Animated | Collection) -> set[str]:
    if isinstance(owner, Collection) or not owner.animation_data:
        return set()
    curves = (*curves_of(owner, nla=True), *owner.animation_data.drivers)
    return {curve.data_path for curve in curves}


def _custom_values(holder: Holder, path: str, animated: set[str]) -> Iterator[float]:
    """Such as a rig's switch between IK and FK."""
    for key, value in holder.items():
        is_animated = f'{path}["{bpy.utils.escape_identifier(key)}"]' in animated
        if isinstance(value, int | float) and not is_animated:
            yield value
